//! Decides when a body is optimised, and keeps each version of its code.
//!
//! A body starts in its first tier. When that is hot, calls go to optimised code instead. When a
//! guard there fails, they go back to the first tier until it is hot again, with one guess fewer.
//! No version is freed before its lambda is, since any may still be running.

use std::ops::Range;
use std::sync::OnceLock;
use std::time::Instant;

use clj_analyzer::ir::{BlockId, Body};
use clj_analyzer::optimise::{self, Cause, Optimised, Oracle, Point, Source};
use clj_backend::Code;
use clj_runtime::function::{Arity, Closure, CodeAddress, CodeSource, Lambda};
use clj_runtime::support::Sites;
use clj_runtime::{Guarded, Ref, Result, Thrown, Trace, Value, Visitor, context, throw};

use crate::engine;
use crate::function::{FirstTier, Origin, Provenance, SameAs, compile};
use crate::timings::{Phase, timed};

/// After this many failed guards, a body is optimised with no guesses.
const MAX_FAILURES: u32 = 8;
/// Beyond this many locals, compiling a body again would take longer than it is likely to save.
const MAX_LOCALS: usize = 4000;

/// The source of code for every function written in Clojure.
pub(crate) struct Compiled {
    pub origin: Box<dyn FirstTier>,
    pub bodies: Box<[Versions]>,
}

#[derive(Default)]
pub(crate) struct Versions {
    pub first: OnceLock<(Code, Provenance)>,
    pub later: Guarded<Later>,
}

#[derive(Default)]
pub(crate) struct Later {
    pub optimised: Vec<Code>,
    /// Whether calls go to the last of those.
    pub is_current: bool,
    /// What the optimiser said of it.
    pub remarks: Vec<String>,
    pub provenance: Option<Provenance>,
    pub failures: u32,
    /// The continuation of each loop that was hot.
    loops: Vec<(BlockId, Value)>,
}

impl Trace for Later {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.all(&self.optimised);
        self.loops.iter().for_each(|(_, continuation)| visitor.value(continuation));
    }

    fn forget(&mut self) {
        *self = Later::default();
    }
}

impl Compiled {
    /// A lambda whose first-tier code comes from `origin`.
    pub fn lambda(
        name: std::sync::Arc<str>,
        arities: &[Arity],
        in_letfn: bool,
        origin: Box<dyn FirstTier>,
    ) -> Ref<Lambda> {
        let source = Compiled { origin, bodies: arities.iter().map(|_| Versions::default()).collect() };
        Lambda::new(name, arities.iter().copied(), in_letfn, Box::new(source))
    }

    /// The IR that the optimiser makes of a body now, if calls go to optimised code.
    pub fn optimised_body(&self, lambda: &Ref<Lambda>, index: usize) -> Result<Option<Body>> {
        let body = BodyRef { lambda: lambda.clone(), index };
        let source = body.source()?.filter(|_| self.bodies[index].later.read(|later| later.is_current));
        Ok(source
            .map(|source| optimise::optimise(source, None, &body))
            .transpose()?
            .flatten()
            .map(|optimised| optimised.body))
    }

    /// Optimises one body of `lambda`, whose source this is, and sends its calls to the new code.
    pub fn reoptimise(&self, lambda: &Ref<Lambda>, index: usize) -> Result<()> {
        self.link(index)?;
        let (body, started) = (BodyRef { lambda: lambda.clone(), index }, Instant::now());
        let (code, remarks) = body.optimise(&body, None)?;
        let (entry, provenance) = (code.entry(), Provenance { origin: Origin::Jit, took: started.elapsed() });
        self.bodies[index].later.update(|later| {
            later.optimised.push(code);
            (later.is_current, later.remarks, later.provenance) = (true, remarks, Some(provenance));
        });
        lambda.replace_code(index, entry);
        // The code's continuations refer to the lambda.
        lambda.may_close_cycle();
        Ok(())
    }
}

/// One body of a function written in Clojure.
#[derive(Clone)]
struct BodyRef {
    lambda: Ref<Lambda>,
    index: usize,
}

impl BodyRef {
    /// Its versions and its first-tier code, if it has been run.
    fn parts(&self) -> Option<(&Compiled, &Versions, &Code)> {
        let compiled = self.lambda.source_as::<Compiled>()?;
        let versions = compiled.bodies.get(self.index)?;
        Some((compiled, versions, &versions.first.get()?.0))
    }

    fn source(&self) -> Result<Option<Source>> {
        let Some((compiled, _, code)) = self.parts() else { return Ok(None) };
        let (body, file) = (compiled.origin.body(self.index)?, compiled.origin.file());
        Ok(Some(Source::new(self.lambda.clone(), self.index, file, body, code.profile().cells())))
    }

    /// Optimises `body` for the sake of this one: all of it, or the continuation from `start`.
    fn optimise(&self, body: &BodyRef, start: Option<Point>) -> Result<(Code, Vec<String>)> {
        let unsettled = || throw!(INTERNAL_ERROR, "{} cannot be optimised", body.lambda.name());
        let work = || {
            let source = body.source()?.ok_or_else(unsettled)?;
            let (function, file) = (body.lambda.name().clone(), source.file().clone());
            let Optimised { body, style, inlined, remarks } =
                optimise::optimise(source, start, self)?.ok_or_else(unsettled)?;
            let artifact = compile(&body, style)?;
            let sites = Sites { function, file, positions: body.sites.raw.into(), inlined: inlined.into() };
            Ok((Code::link(&artifact, body.slots.raw, sites, 0)?, remarks))
        };
        // A continuation stands in for its frame's handlers, so nothing may be thrown on the way to it.
        timed(Phase::Generating, || context::uninterrupted(work))
    }

    /// Sends calls back to the first tier.
    fn demote(&self) {
        let Some((_, versions, first)) = self.parts() else { return };
        versions.later.update(|later| {
            later.failures += 1;
            later.is_current = false;
            later.loops.clear();
        });
        first.profile().set_budget(engine().settings.hot_calls);
        self.lambda.replace_code(self.index, first.entry());
    }

    fn continuation_of(&self, body: BodyRef, point: Point, count: usize, cause: Cause) -> Value {
        let name = body.lambda.name().clone();
        let source = Continuation { owner: self.clone(), body, point, cause, code: Guarded::default() };
        let lambda =
            Lambda::new(name, [Arity { required: count as u8, variadic: false }], false, Box::new(source));
        Closure::new(lambda, std::iter::empty()).into()
    }
}

impl Oracle for BodyRef {
    fn source(&self, lambda: &Ref<Lambda>, count: usize) -> Result<Option<Source>> {
        let index = lambda.select(count).map(|(index, _)| index);
        let bodies =
            [lambda, lambda.base()].map(|lambda| Some(BodyRef { lambda: lambda.clone(), index: index? }));
        bodies
            .into_iter()
            .flatten()
            .find(|body| body.parts().is_some())
            .map_or(Ok(None), |body| body.source())
    }

    fn continuation(&self, source: &Source, point: Point, count: usize, cause: Cause) -> Value {
        self.continuation_of(
            BodyRef { lambda: source.lambda.clone(), index: source.index },
            point,
            count,
            cause,
        )
    }

    fn may_guess(&self) -> bool {
        self.parts()
            .is_some_and(|(_, versions, _)| versions.later.read(|later| later.failures < MAX_FAILURES))
    }
}

impl CodeSource for Compiled {
    fn link(&self, body: usize) -> Result<CodeAddress> {
        let first = &self.bodies[body].first;
        if let Some((code, _)) = first.get() {
            return Ok(code.entry());
        }
        let started = Instant::now();
        let (code, origin) = self.origin.link(body)?;
        code.profile().set_budget(if code.profile().locals() > MAX_LOCALS {
            i64::MAX
        } else {
            engine().settings.hot_calls
        });
        Ok(first.get_or_init(|| (code, Provenance { origin, took: started.elapsed() })).0.entry())
    }

    fn promote(&self, lambda: &Ref<Lambda>, index: usize) {
        let Versions { first, later } = &self.bodies[index];
        if !later.read(|later| later.is_current)
            && let Err(failure) = self.reoptimise(lambda, index).map_err(Thrown::take)
        {
            assert!(!crate::function::is_verifying(), "{failure}");
            first.get().inspect(|(code, _)| code.profile().set_budget(i64::MAX));
        }
    }

    fn continuation(&self, lambda: &Ref<Lambda>, index: usize, header: usize) -> Result<Value> {
        let (later, point) = (&self.bodies[index].later, Point { block: BlockId::new(header), done: 0 });
        if let Some((_, known)) =
            later.read(|later| later.loops.iter().find(|(block, _)| *block == point.block).cloned())
        {
            return Ok(known);
        }
        let body = BodyRef { lambda: lambda.clone(), index };
        let count = context::uninterrupted(|| body.source())?.map_or(0, |source| source.live_at(point).len());
        let continuation = body.continuation_of(body.clone(), point, count, Cause::Handover);
        later.update(|later| later.loops.push((point.block, continuation.clone())));
        lambda.may_close_cycle();
        Ok(continuation)
    }

    fn duplicate(&self, lambda: &Ref<Lambda>) -> Option<Ref<Lambda>> {
        let (arities, origin) = (lambda.arities().collect::<Vec<_>>(), Box::new(SameAs(lambda.clone())));
        Some(Compiled::lambda(lambda.name().clone(), &arities, lambda.in_letfn, origin))
    }

    fn visit(&self, visitor: &mut Visitor) {
        self.origin.visit(visitor);
        self.bodies.iter().for_each(|versions| visitor.all(&versions.later));
    }

    fn code_ranges(&self) -> Vec<Range<usize>> {
        let of_body = |Versions { first, later }: &Versions| {
            later.read(|later| {
                later
                    .optimised
                    .iter()
                    .chain(first.get().map(|(code, _)| code))
                    .map(Code::addresses)
                    .collect::<Vec<_>>()
            })
        };
        self.bodies.iter().flat_map(of_body).collect()
    }
}

/// The rest of `body` from `point`, which `owner`'s code may hand over to.
struct Continuation {
    owner: BodyRef,
    body: BodyRef,
    point: Point,
    cause: Cause,
    /// More than one only if threads raced to make it.
    code: Guarded<Vec<Code>>,
}

impl CodeSource for Continuation {
    /// Only the first call comes here, so this is where a failed guard is learned from.
    fn link(&self, _: usize) -> Result<CodeAddress> {
        if let (Cause::WrongGuess(local), Some((_, _, code))) = (self.cause, self.body.parts()) {
            code.profile().distrust(local.index());
        }
        if self.cause != Cause::Handover {
            self.owner.demote();
        }
        let (code, _) = self.owner.optimise(&self.body, Some(self.point))?;
        let entry = code.entry();
        self.code.update(|versions| versions.push(code));
        Ok(entry)
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.owner.lambda);
        visitor.all(&self.body.lambda);
        visitor.all(&self.code);
    }
}
