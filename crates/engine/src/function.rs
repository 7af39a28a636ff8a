//! Analysed functions, whose bodies get their code when first called.

use std::any::Any;
use std::sync::Arc;

use clj_analyzer::ir::{Body, Function, Graph, Style, verify};
use clj_analyzer::{Environment, passes};
use clj_backend::{Artifact, Code};
use clj_runtime::function::Lambda;
use clj_runtime::heap::{checking, make_immortal};
use clj_runtime::support::Sites;
use clj_runtime::{Builtin, Class, Ref, Result, Value, Visitor, throw};

use crate::tiers::Compiled;
use crate::timings::{Phase, timed};
use crate::{Mode, engine};

/// Where some code came from, the readiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Baked,
    Cache,
    Jit,
}

/// How some code was got.
#[derive(Clone, Copy)]
pub(crate) struct Provenance {
    pub origin: Origin,
    pub took: std::time::Duration,
}

/// Where a function's IR and first-tier code come from: analysis, or an image.
pub(crate) trait FirstTier: Any {
    fn file(&self) -> Arc<str>;
    fn link(&self, body: usize) -> Result<(Code, Origin)>;
    /// The IR of a body, as analysed.
    fn body(&self, body: usize) -> Result<Body>;
    /// Where its code will come from, if that is known before it is linked.
    fn known_origin(&self) -> Option<Origin> {
        None
    }
    fn visit(&self, _visitor: &mut Visitor) {}
}

/// The analysed form of `lambda`, unless it is precompiled or built in.
pub(crate) fn analysed(lambda: &Ref<Lambda>) -> Option<&Function> {
    (&*lambda.base().source_as::<Compiled>()?.origin as &dyn Any).downcast_ref()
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

    fn link(&self, index: usize) -> Result<(Code, Origin)> {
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
            None => Ok((link(&compile(body, Style::Compact)?)?, Origin::Jit)),
        })
    }

    fn body(&self, body: usize) -> Result<Body> {
        Ok(self.bodies[body].clone())
    }

    fn visit(&self, visitor: &mut Visitor) {
        self.bodies.iter().for_each(|body| visitor.all(&body.slots.raw));
    }
}

/// The first tier of a variant: that of its base, linked again so that it has its own profile.
pub(crate) struct SameAs(pub Ref<Lambda>);

impl SameAs {
    fn base(&self) -> &dyn FirstTier {
        &*self.0.source_as::<Compiled>().expect("only a compiled lambda is duplicated").origin
    }
}

impl FirstTier for SameAs {
    fn file(&self) -> Arc<str> {
        self.base().file()
    }

    fn link(&self, body: usize) -> Result<(Code, Origin)> {
        self.base().link(body)
    }

    fn body(&self, body: usize) -> Result<Body> {
        self.base().body(body)
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.0);
    }
}

/// What the analyzer sees of the engine, and the lambdas that it has made.
pub(crate) struct Host {
    mode: Mode,
    pub lambdas: std::cell::RefCell<Vec<Ref<Lambda>>>,
}

impl Host {
    pub fn new(mode: Mode) -> Host {
        Host { mode, lambdas: Default::default() }
    }
}

impl Environment for Host {
    fn lambda(&self, function: Function) -> Ref<Lambda> {
        let (name, in_letfn) = (function.name.clone(), function.in_letfn);
        let arities: Vec<_> = function.bodies.iter().map(|body| body.arity).collect();
        let mut lambda = Compiled::lambda(name, &arities, in_letfn, Box::new(function));
        if self.mode == Mode::Library {
            lambda = make_immortal(lambda).clone();
        }
        self.lambdas.borrow_mut().push(lambda.clone());
        lambda
    }

    fn static_member(&self, class: &'static Class, name: &str) -> Option<&'static Builtin> {
        clj_host::member(class, name)
    }

    fn is_absent(&self, class: &'static Class, name: &str) -> bool {
        clj_host::is_absent_member(class, name)
    }

    fn constructor(&self, class: &'static Class) -> Option<Value> {
        clj_host::constructor(class)
    }

    fn method(&self, name: &str) -> Value {
        clj_host::MethodSite::new(name).into()
    }
}
