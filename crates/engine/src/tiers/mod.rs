//! Decides when a body is optimised.
//!
//! | Tier | Calls go to | Next |
//! | --- | --- | --- |
//! | first | the first tier | compiling, once that is hot |
//! | compiling | the first tier, which looks now and then for the worker's code | optimised |
//! | optimised | that code | first, when a guard fails. It then has one guess fewer to make |

mod body;
mod failures;
mod worker;

use std::collections::BTreeMap;
use std::time::Instant;

use body::{BodyRef, Draft, Owner};
use clj_analyzer::ir::{BlockId, Body};
use clj_analyzer::optimise::{self, Cause, Oracle, Point};
use clj_backend::Code;
use clj_runtime::function::{Arity, Captures, CodeAddress, CodeSource, Lambda, MachineCode};
use clj_runtime::heap::Once;
use clj_runtime::{Guarded, Ref, Result, Thrown, Trace, Value, context, throw};
use failures::Failures;

use crate::engine;
use crate::function::{FirstTier, Provenance, SameAs};

/// Beyond this many cells of profile, compiling a body again would take longer than it is likely to save.
const MAX_CELLS: usize = 6000;
/// How many calls pass between two looks for the worker's code.
const CALLS_BETWEEN_LOOKS: i64 = 500;

/// The source of code for every function written in Clojure.
#[derive(Trace)]
pub(crate) struct Compiled {
    pub first_tier: Box<dyn FirstTier>,
    pub bodies: Box<[Versions]>,
}

#[derive(Default, Trace)]
pub(crate) struct Versions {
    pub first: Once<(Code, Provenance)>,
    pub later: Guarded<Later>,
}

#[derive(Default, Trace)]
pub(crate) struct Later {
    pub tier: Tier,
    /// The size of all the optimised code that was made.
    pub bytes: usize,
    pub failures: Failures,
    /// The strangers in the last draft. Optimising is put off once for each, so that it can be run first.
    awaited: Vec<Value>,
    /// The continuation of each loop that was hot.
    loops: BTreeMap<BlockId, Value>,
}

#[derive(Default, Trace)]
pub(crate) enum Tier {
    #[default]
    First,
    Compiling {
        draft: Draft,
    },
    Optimised {
        /// What the optimiser said of it.
        remarks: Vec<String>,
        provenance: Provenance,
    },
}

impl Later {
    pub fn is_optimised(&self) -> bool {
        matches!(self.tier, Tier::Optimised { .. })
    }

    /// Takes out the draft, if there is one that `is_wanted`.
    fn take_draft(&mut self, is_wanted: fn(&Draft) -> bool) -> Option<Draft> {
        match std::mem::take(&mut self.tier) {
            Tier::Compiling { draft } if is_wanted(&draft) => Some(draft),
            other => {
                self.tier = other;
                None
            }
        }
    }
}

impl Compiled {
    /// A lambda whose first-tier code comes from `origin`.
    pub fn lambda(
        name: std::sync::Arc<str>,
        arities: &[Arity],
        captures: Captures,
        first_tier: Box<dyn FirstTier>,
    ) -> Ref<Lambda> {
        let source = Compiled { first_tier, bodies: arities.iter().map(|_| Versions::default()).collect() };
        Lambda::new(name, arities.iter().copied(), captures, Box::new(source))
    }

    /// The IR that the optimiser makes of a body now, if calls go to optimised code.
    pub fn optimised_body(&self, lambda: &Ref<Lambda>, index: usize) -> Result<Option<Body>> {
        let body = BodyRef { lambda: lambda.clone(), index };
        let source = body.source()?.filter(|_| self.bodies[index].later.read(Later::is_optimised));
        Ok(source
            .map(|source| optimise::optimise(source, None, &Owner::new(body)))
            .transpose()?
            .flatten()
            .map(|optimised| optimised.body))
    }

    /// Optimises one body of `lambda`, whose source this is, and sends its calls to the new code.
    pub fn reoptimise(&self, lambda: &Ref<Lambda>, index: usize) -> Result<()> {
        self.link(index)?;
        let body = BodyRef { lambda: lambda.clone(), index };
        self.install(lambda, index, Owner::new(body.clone()).draft(&body, None)?)
    }

    /// Waits for any code of `lambda` that is being compiled, and sends calls to it.
    pub fn settle(&self, lambda: &Ref<Lambda>) -> Result<()> {
        self.bodies.iter().enumerate().try_for_each(|(index, versions)| {
            let draft = versions.later.update(|later| later.take_draft(|_| true));
            draft.map_or(Ok(()), |draft| self.install(lambda, index, draft))
        })
    }

    fn install(&self, lambda: &Ref<Lambda>, index: usize, draft: Draft) -> Result<()> {
        let (code, remarks, provenance) =
            Owner::new(BodyRef { lambda: lambda.clone(), index }).finish(draft)?;
        let _replaced = self.bodies[index].later.update(|later| {
            later.bytes += code.addresses().len();
            std::mem::replace(&mut later.tier, Tier::Optimised { remarks, provenance })
        });
        lambda.replace_code(index, Box::new(code));
        Ok(())
    }

    /// Takes a hot body one step towards optimised code.
    fn advance(&self, lambda: &Ref<Lambda>, index: usize, first: &Code) -> Result<()> {
        let later = &self.bodies[index].later;
        if later.read(Later::is_optimised) {
            return Ok(());
        }
        if engine().settings.hot_calls < CALLS_BETWEEN_LOOKS {
            return self.reoptimise(lambda, index);
        }
        first.profile().set_budget(CALLS_BETWEEN_LOOKS);
        if let Some(draft) = later.update(|later| later.take_draft(|draft| draft.job.is_done())) {
            return self.install(lambda, index, draft);
        }
        if later.read(|later| matches!(later.tier, Tier::First)) {
            let body = BodyRef { lambda: lambda.clone(), index };
            let draft = Owner::new(body.clone()).draft(&body, None)?;
            lambda.may_close_cycle();
            let awaited =
                later.update(|later| std::mem::replace(&mut later.awaited, draft.strangers.clone()));
            if draft.strangers.iter().any(|callee| awaited.iter().all(|known| !known.is(callee))) {
                return Ok(());
            }
            draft.job.start_on_worker();
            let _replaced =
                later.update(|later| std::mem::replace(&mut later.tier, Tier::Compiling { draft }));
        }
        Ok(())
    }
}

impl CodeSource for Compiled {
    fn link(&self, body: usize) -> Result<CodeAddress<'_>> {
        let first = &self.bodies[body].first;
        if let Some((code, _)) = first.get() {
            return Ok(code.entry());
        }
        let started = Instant::now();
        let (code, origin) = self.first_tier.link(body)?;
        code.profile().set_budget(if code.profile().size() > MAX_CELLS {
            i64::MAX
        } else {
            engine().settings.hot_calls
        });
        Ok(first.get_or_insert((code, Provenance { origin, took: started.elapsed() })).0.entry())
    }

    fn promote(&self, lambda: &Ref<Lambda>, index: usize) {
        let Some((first, _)) = self.bodies[index].first.get() else { return };
        if let Err(failure) = self.advance(lambda, index, first).map_err(Thrown::take) {
            assert!(!crate::function::is_verifying(), "{failure}");
            first.profile().set_budget(i64::MAX);
        }
    }

    fn continuation(&self, lambda: &Ref<Lambda>, index: usize, header: usize) -> Result<Value> {
        let (later, point) = (&self.bodies[index].later, Point { block: BlockId::new(header), done: 0 });
        if let Some(known) = later.read(|later| later.loops.get(&point.block).cloned()) {
            return Ok(known);
        }
        let body = BodyRef { lambda: lambda.clone(), index };
        let source = context::uninterrupted(|| body.source())?;
        let source = source.ok_or_else(|| throw!(INTERNAL_ERROR, "{} has not been run", lambda.name()))?;
        let count = source.live_at(point).len();
        let continuation = Owner::new(body).continuation(&source, point, count, Cause::Handover);
        later.update(|later| later.loops.insert(point.block, continuation.clone()));
        lambda.may_close_cycle();
        Ok(continuation)
    }

    fn duplicate(&self, lambda: &Ref<Lambda>) -> Option<Ref<Lambda>> {
        let (arities, first_tier) = (lambda.arities().collect::<Vec<_>>(), Box::new(SameAs(lambda.clone())));
        Some(Compiled::lambda(lambda.name().clone(), &arities, lambda.captures(), first_tier))
    }
}
