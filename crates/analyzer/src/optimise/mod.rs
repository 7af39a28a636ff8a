//! The optimising tier: rewrites a hot body with what its profile has seen.
//!
//! It is a partial evaluator. One walk runs the body over what is [`Known`] of each local, and emits
//! only the work that is left. That inlines calls, unboxes numbers, and removes the closures, tuples,
//! records and rest arguments that do not escape. Where the walk finds that it assumed too much of a loop or an
//! object, it notes a decision and starts again.
//!
//! Each guess sits behind a guard. A guard that fails never rejoins, so that the code after it may
//! rely on the guess. It hands the live values to a *continuation*: the rest of the original body
//! from that point, as a function, which this same walk compiles if it is ever called. A hot loop
//! leaves its first-tier code in the same way.

mod arguments;
mod bounds;
mod call;
mod closure;
mod dispatch;
mod flow;
mod guard;
mod instruction;
mod known;
mod look_up;
mod member;
mod source;

use std::rc::Rc;

use clj_runtime::function::{Arity, Lambda};
use clj_runtime::stack::Inlined;
use clj_runtime::{Ref, Result, Value, Var};
use flow::{Frame, LoopType};
use guard::Guess;
use known::{Facts, Instance, Known};
use rustc_hash::{FxHashMap, FxHashSet};
pub(crate) use source::Liveness;
pub use source::{Point, Source};

use crate::ir::{BlockId, Body, Builder, Graph, Local, Op, Position, Shape, Site, Style, Type};

/// A decision is never taken back, so the walk settles long before this.
const MAX_WALKS: usize = 32;

/// Why control goes to a continuation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A var no longer holds what was compiled in.
    Redefinition,
    /// The guess from this local's cell of the profile was wrong.
    WrongGuess(Local),
    /// The branch at the end of this block went where it had never gone.
    NewPath(BlockId),
    /// Nothing is wrong here: a loop is hot, or a call inlined here has left for its own continuation.
    Handover,
}

/// The sorts of guess.
#[derive(Clone, Copy, PartialEq)]
pub enum Speculation {
    /// That values are of the types that were seen.
    Types,
    /// That vars stay as they are.
    Roots,
    /// That branches go only where they have gone.
    Paths,
}

/// What the optimiser needs from the running system.
pub trait Oracle {
    /// The body of `lambda` that a call with `count` arguments runs, if it has been run.
    fn source(&self, lambda: &Ref<Lambda>, count: usize) -> Result<Option<Source>>;
    /// A function of the `count` locals that are live at `point`, which runs the rest of `source`.
    fn continuation(&self, source: &Source, point: Point, count: usize, cause: Cause) -> Value;
    /// Whether a guess of this sort may be made. After too many wrong ones it may not.
    fn may_guess(&self, sort: Speculation) -> bool;
}

/// The result of optimising.
pub struct Optimised {
    /// The new body, ready for the passes.
    pub body: Body,
    /// What to lower it for.
    pub style: Style,
    /// For each of its sites, the inlined function that it is in.
    pub inlined: Vec<Option<Inlined>>,
    /// What was done, for people to read.
    pub remarks: Vec<String>,
    /// The functions that it would have looked into, had they been run.
    pub strangers: Vec<Ref<Lambda>>,
}

/// An instruction or parameter in one inlined copy of a body.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    copy: u64,
    local: Local,
}

/// What lasts from one walk to the next.
#[derive(Default)]
struct Decisions {
    /// The objects that must really be made.
    escaping: FxHashSet<Key>,
    /// The reads of a var whose root is taken to stay as it is.
    guessed_callees: FxHashSet<Key>,
    /// The reads of a capture whose class is taken to be as it was seen.
    guessed_classes: FxHashMap<Key, Instance>,
    loop_types: FxHashMap<Key, LoopType>,
    /// By the copy of a body and the header of a loop in it.
    guesses_before_loops: FxHashMap<(u64, BlockId), Vec<(Local, Guess)>>,
    /// By lambda and number of arguments.
    sources: FxHashMap<(u64, usize), Option<Rc<Source>>>,
    strangers: Vec<Ref<Lambda>>,
}

struct Walk<'a> {
    oracle: &'a dyn Oracle,
    decisions: &'a mut Decisions,
    style: Style,
    /// Whether it starts within a body, whose profile may then stop short of the end.
    is_continuation: bool,
    /// Whether a decision has changed, so that this walk's output is of no use.
    is_stale: bool,
    builder: Builder,
    inlined: Vec<Option<Inlined>>,
    remarks: Vec<String>,
    /// The body being walked, and those it is inlined into, outermost first.
    frame: Frame,
    callers: Vec<Frame>,
    facts: Facts,
    /// The locals that are closures of known code.
    closures: FxHashMap<Local, Ref<Lambda>>,
    /// The locals that were read from a var to be called, with where that was.
    unguessed_callees: FxHashMap<Local, (Key, Ref<Var>)>,
    /// Those that were read from a var which held a hash map with scalar keys.
    called_maps: FxHashSet<Local>,
    /// The captures that have a profile, with where they were read and that cell.
    observed: FxHashMap<Local, (Key, u64)>,
    /// How many more instructions may be inlined.
    budget: usize,
}

/// Optimises `source` as a whole, or as the continuation from `start`. `None` if the walk does not settle.
pub fn optimise(source: Source, start: Option<Point>, oracle: &dyn Oracle) -> Result<Option<Optimised>> {
    let (source, mut decisions) = (Rc::new(source), Decisions::default());
    let (received, arity) = match start {
        None => (source.body.graph.blocks[Graph::ENTRY].parameters.to_vec(), source.body.arity),
        Some(point) => {
            let live = source.live_at(point);
            let arity = Arity { required: live.len() as u8, variadic: false };
            (live, arity)
        }
    };
    // With no loop ahead, a continuation only finishes the calls that were under way.
    let style = if start.is_some_and(|point| !source.may_loop_after(point)) {
        Style::Brief
    } else {
        Style::Optimised
    };
    for _ in 0..MAX_WALKS {
        let mut walk = Walk {
            oracle,
            decisions: &mut decisions,
            style,
            is_continuation: start.is_some(),
            is_stale: false,
            builder: Builder::new(arity.parameters()),
            inlined: Vec::new(),
            remarks: Vec::new(),
            frame: Frame::outermost(source.clone()),
            callers: Vec::new(),
            facts: Facts::default(),
            closures: FxHashMap::default(),
            unguessed_callees: FxHashMap::default(),
            called_maps: FxHashSet::default(),
            observed: FxHashMap::default(),
            budget: call::INLINING_BUDGET,
        };
        walk.receive(&received);
        walk.run_from(start.unwrap_or(Point::ENTRY))?;
        if !walk.is_stale {
            if bounds::hoist_checks(&mut walk.builder)? {
                walk.remark("a loop over arrays checks its bounds once, before it starts".into());
            }
            return Ok(Some(Optimised {
                style,
                body: walk.builder.finish(arity),
                inlined: walk.inlined,
                remarks: walk.remarks,
                strangers: decisions.strangers,
            }));
        }
    }
    Ok(None)
}

impl Walk<'_> {
    /// Binds `locals` to the parameters. A continuation has a closure of its own, and gets numbers boxed.
    fn receive(&mut self, locals: &[Local]) {
        let parameters = self.builder.parameters(Graph::ENTRY);
        for (index, &parameter) in parameters.iter().enumerate() {
            self.builder
                .set_type(parameter, if index == 0 { Type::Object(Shape::Closure) } else { Type::Any });
        }
        for (&local, &parameter) in locals.iter().zip(&parameters[usize::from(self.is_continuation)..]) {
            self.frame.values[local] = Known::Local(match self.frame.source.types[local] {
                ty @ (Type::Long | Type::Double | Type::Small(_)) => {
                    self.emit(Op::Unbox { ty, is_immediate: false }, &[parameter], None)
                }
                _ => parameter,
            });
            if local == self.frame.source.body.graph.closure() {
                self.closures.insert(parameter, self.frame.source.lambda.clone());
            }
        }
    }

    fn emit(&mut self, op: Op, args: &[Local], site: Option<Site>) -> Local {
        if op.may_run_clojure() {
            self.facts.roots.clear();
        }
        self.builder.emit_typed(op, args, site)
    }

    /// The new body's site for one of the current frame's.
    fn site(&mut self, site: Option<Site>) -> Option<Site> {
        let Frame { source, call_site, .. } = &self.frame;
        let position: Position = source.body.sites[site?];
        let caller = call_site.map(|site| site.index());
        self.inlined.push(caller.map(|caller| Inlined {
            function: source.name.clone(),
            file: source.file.clone(),
            caller,
        }));
        Some(self.builder.new_site(position))
    }

    fn key(&self, local: Local) -> Key {
        Key { copy: self.frame.copy, local }
    }

    fn remark(&mut self, remark: String) {
        if !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }
}
