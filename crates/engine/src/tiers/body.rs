//! Optimising one body, and the continuations that its code hands over to.

use std::time::{Duration, Instant};

use clj_analyzer::ir::{Slot, Style};
use clj_analyzer::optimise::{self, Cause, Optimised, Oracle, Point, Source, Speculation};
use clj_backend::Code;
use clj_runtime::function::{Arity, Captures, Closure, CodeAddress, CodeSource, Lambda, MachineCode};
use clj_runtime::heap::Once;
use clj_runtime::stack::Sites;
use clj_runtime::{Ref, Result, Trace, Value, context, throw};

use super::worker::Job;
use super::{Compiled, Versions};
use crate::engine;
use crate::function::{CodeOrigin, Provenance, lowered};
use crate::timings::{Phase, timed};

/// Each continuation runs inside the call that it continues, so the last of this many makes no guess.
const MAX_HANDOVERS: u8 = 16;

/// One body of a function written in Clojure.
#[derive(Clone, Trace)]
pub(super) struct BodyRef {
    pub lambda: Ref<Lambda>,
    pub index: usize,
}

impl BodyRef {
    /// Its versions and its first-tier code, if it has been run.
    fn parts(&self) -> Option<(&Compiled, &Versions, &Code)> {
        let compiled = self.lambda.source_as::<Compiled>()?;
        let versions = compiled.bodies.get(self.index)?;
        Some((compiled, versions, &versions.first.get()?.0))
    }

    pub fn source(&self) -> Result<Option<Source>> {
        let Some((compiled, _, code)) = self.parts() else { return Ok(None) };
        let (body, file) = (compiled.first_tier.body(self.index)?, compiled.first_tier.file());
        Ok(Some(Source::new(self.lambda.clone(), self.index, file, body, code.profile().cells())))
    }

    /// Sends calls back to the first tier.
    fn demote(&self, cause: Cause) -> Result<()> {
        let Some((_, versions, first)) = self.parts() else { return Ok(()) };
        let _discarded = versions.later.update(|later| {
            later.failures.note(cause);
            (std::mem::take(&mut later.tier), std::mem::take(&mut later.loops))
        });
        first.profile().set_budget(engine().settings.hot_calls);
        self.lambda.restore_code(self.index)
    }
}

/// The body that optimised code is made for, which answers for that code's guesses.
#[derive(Clone, Trace)]
pub(super) struct Owner {
    body: BodyRef,
    /// How many continuations a call has gone through to reach the code.
    handovers: u8,
}

impl Owner {
    pub fn new(body: BodyRef) -> Owner {
        Owner { body, handovers: 0 }
    }

    /// Optimises `body`: all of it, or the continuation from `start`.
    pub fn draft(&self, body: &BodyRef, start: Option<Point>) -> Result<Draft> {
        let started = Instant::now();
        let unsettled = || throw!(INTERNAL_ERROR, "{} cannot be optimised", body.lambda.name());
        let work = || {
            let source = body.source()?.ok_or_else(unsettled)?;
            let (function, file) = (body.lambda.name().clone(), source.file().clone());
            let Optimised { body, style, inlined, remarks, strangers } =
                optimise::optimise(source, start, self)?.ok_or_else(unsettled)?;
            let job = Job::new(lowered(&body, style)?);
            let sites = Sites { function, file, positions: body.sites.raw.into(), inlined: inlined.into() };
            let is_in_clojure = |callee: &Ref<Lambda>| callee.source_as::<Compiled>().is_some();
            let strangers = strangers.into_iter().filter(is_in_clojure).map(Value::from).collect();
            Ok(Draft {
                job,
                slots: body.slots.raw,
                sites,
                style,
                remarks,
                strangers,
                took: started.elapsed(),
            })
        };
        // A continuation stands in for its frame's handlers, so nothing may be thrown on the way to it.
        timed(Phase::Generating, || context::uninterrupted(work))
    }

    /// Waits for the code, and gives it with the remarks on it.
    pub fn finish(&self, draft: Draft) -> Result<(Code, Vec<String>, Provenance)> {
        let Draft { job, slots, sites, style, remarks, took, .. } = draft;
        let (artifact, compiling) = timed(Phase::Generating, || job.wait())?;
        let code = context::uninterrupted(|| Code::link(&artifact, slots, sites, 0))?;
        if let (Style::Optimised, Some((_, versions, _))) = (style, self.body.parts()) {
            versions.later.update(|later| later.failures.invest(took + compiling));
        }
        Ok((code, remarks, Provenance { origin: CodeOrigin::Jit, took: took + compiling }))
    }
}

impl Oracle for Owner {
    fn source(&self, lambda: &Ref<Lambda>, count: usize) -> Result<Option<Source>> {
        let index = lambda.select(count).map(|(index, _)| index);
        let bodies =
            [lambda, lambda.base()].map(|lambda| Some(BodyRef { lambda: lambda.clone(), index: index? }));
        let was_run = |body: &BodyRef| body.parts().is_some();
        bodies.into_iter().flatten().find(was_run).map_or(Ok(None), |body| body.source())
    }

    fn continuation(&self, source: &Source, point: Point, count: usize, cause: Cause) -> Value {
        let continuation = Continuation {
            owner: Owner { body: self.body.clone(), handovers: self.handovers.saturating_add(1) },
            body: BodyRef { lambda: source.lambda.clone(), index: source.index },
            point,
            cause,
            refuted_cell: match cause {
                Cause::WrongGuess(local) => Some(local.index()),
                Cause::NewPath(block) => Some(source.cell_of(block)),
                Cause::Redefinition | Cause::Handover => None,
            },
            code: Once::default(),
        };
        let (name, arity) = (source.lambda.name().clone(), Arity { required: count as u8, variadic: false });
        Closure::new(Lambda::new(name, [arity], Captures::NONE, Box::new(continuation)), std::iter::empty())
            .into()
    }

    fn may_guess(&self, sort: Speculation) -> bool {
        let allows = |versions: &Versions| versions.later.read(|later| later.failures.allow(sort));
        self.handovers < MAX_HANDOVERS && self.body.parts().is_some_and(|(_, versions, _)| allows(versions))
    }
}

/// An optimised body whose machine code is on its way.
#[derive(Trace)]
pub(crate) struct Draft {
    #[trace(plain)]
    pub(super) job: Job,
    slots: Vec<Slot>,
    #[trace(plain)]
    sites: Sites,
    #[trace(plain)]
    style: Style,
    remarks: Vec<String>,
    /// The functions in Clojure that it calls and that have not been run, such as one that was just redefined.
    pub(super) strangers: Vec<Value>,
    /// How long the optimiser took.
    #[trace(plain)]
    took: Duration,
}

/// The rest of `body` from `point`, which `owner`'s code may hand over to.
#[derive(Trace)]
struct Continuation {
    owner: Owner,
    body: BodyRef,
    #[trace(plain)]
    point: Point,
    #[trace(plain)]
    cause: Cause,
    /// The cell of the profile that led to the wrong guess.
    refuted_cell: Option<usize>,
    code: Once<Code>,
}

impl CodeSource for Continuation {
    /// Only the first call comes here, so this is where a failed guard is learned from.
    fn link(&self, _: usize) -> Result<CodeAddress<'_>> {
        if let Some((_, _, code)) = self.body.parts() {
            self.refuted_cell.inspect(|&cell| code.profile().distrust(cell));
        }
        if self.cause != Cause::Handover {
            self.owner.body.demote(self.cause)?;
        }
        let (code, ..) = self.owner.finish(self.owner.draft(&self.body, Some(self.point))?)?;
        Ok(self.code.get_or_insert(code).entry())
    }
}
