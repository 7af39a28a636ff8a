//! Analysed functions, whose bodies get their code when first called.

use std::any::Any;
use std::sync::Arc;

use clj_analyzer::ir::{Body, Function, Graph, Style, verify};
use clj_analyzer::{Environment, passes};
use clj_backend::{Artifact, Code};
use clj_runtime::function::Lambda;
use clj_runtime::heap::{checking, make_immortal};
use clj_runtime::stack::Sites;
use clj_runtime::{Ref, Result, Trace, throw};

use crate::tiers::Compiled;
use crate::timings::{Phase, timed};
use crate::{Mode, engine};

/// Where some code came from, the readiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum CodeOrigin {
    Baked,
    Cache,
    Jit,
}

/// How some code was got.
#[derive(Clone, Copy, Trace)]
#[trace(plain)]
pub(crate) struct Provenance {
    pub origin: CodeOrigin,
    pub took: std::time::Duration,
}

/// Where a function's IR and first-tier code come from: analysis, or an image.
pub(crate) trait FirstTier: Any + Trace {
    fn file(&self) -> Arc<str>;
    fn link(&self, body: usize) -> Result<(Code, CodeOrigin)>;
    /// The IR of a body, as analysed.
    fn body(&self, body: usize) -> Result<Body>;
    /// Where its code will come from, if that is known before it is linked.
    fn known_origin(&self) -> Option<CodeOrigin> {
        None
    }
}

/// The analysed form of `lambda`, unless it is precompiled or built in.
pub(crate) fn analysed(lambda: &Ref<Lambda>) -> Option<&Function> {
    (&*lambda.base().source_as::<Compiled>()?.first_tier as &dyn Any).downcast_ref()
}

/// The compiler checks itself in debug builds, and while the heap is checked.
pub(crate) fn is_verifying() -> bool {
    cfg!(debug_assertions) || checking::is_enabled()
}

/// A body's graph after the passes.
pub(crate) fn lowered(body: &Body, style: Style) -> Result<Graph> {
    let mut graph = body.graph.clone();
    passes::lower(&mut graph, style);
    if is_verifying() {
        verify(&graph).map_err(|fault| throw!(INTERNAL_ERROR, "The IR is invalid at {fault}"))?;
    }
    Ok(graph)
}

pub(crate) fn compile(body: &Body, style: Style) -> Result<Artifact<'static>> {
    engine().compiler.compile(&lowered(body, style)?)
}

impl FirstTier for Function {
    fn file(&self) -> Arc<str> {
        self.file.clone()
    }

    fn link(&self, index: usize) -> Result<(Code, CodeOrigin)> {
        let body = &self.bodies[index];
        let link = |artifact: &Artifact| {
            let (function, positions) = (self.name.clone(), body.sites.raw[..].into());
            let sites = Sites { function, file: self.file(), positions, inlined: Box::default() };
            Code::link(artifact, body.slots.raw.clone(), sites, index)
        };
        timed(Phase::Generating, || match &engine().cache {
            Some(cache) => {
                cache.with_artifact(&self.file, &body.graph, || compile(body, Style::Compact), link)
            }
            None => Ok((link(&compile(body, Style::Compact)?)?, CodeOrigin::Jit)),
        })
    }

    fn body(&self, body: usize) -> Result<Body> {
        Ok(self.bodies[body].clone())
    }
}

/// The first tier of a variant: that of its base, linked again so that it has its own profile.
#[derive(Trace)]
pub(crate) struct SameAs(pub Ref<Lambda>);

impl SameAs {
    fn base(&self) -> &dyn FirstTier {
        &*self.0.source_as::<Compiled>().expect("only a compiled lambda is duplicated").first_tier
    }
}

impl FirstTier for SameAs {
    fn file(&self) -> Arc<str> {
        self.base().file()
    }

    fn link(&self, body: usize) -> Result<(Code, CodeOrigin)> {
        self.base().link(body)
    }

    fn body(&self, body: usize) -> Result<Body> {
        self.base().body(body)
    }
}

/// What the analyzer sees of the engine, and the lambdas that it has made.
pub(crate) struct Lambdas {
    mode: Mode,
    pub made: std::cell::RefCell<Vec<Ref<Lambda>>>,
}

impl Lambdas {
    pub fn new(mode: Mode) -> Lambdas {
        Lambdas { mode, made: Default::default() }
    }
}

impl Environment for Lambdas {
    fn lambda(&self, function: Function) -> Ref<Lambda> {
        let (name, captures) = (function.name.clone(), function.captures);
        let arities: Vec<_> = function.bodies.iter().map(|body| body.arity).collect();
        let mut lambda = Compiled::lambda(name, &arities, captures, Box::new(function));
        if self.mode == Mode::Library {
            lambda = make_immortal(lambda).clone();
        }
        self.made.borrow_mut().push(lambda.clone());
        lambda
    }
}
