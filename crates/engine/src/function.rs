//! Analysed functions, whose bodies get their code when first called.

use std::ops::Range;
use std::sync::OnceLock;

use clj_analyzer::ir::{Body, Function, Graph, verify};
use clj_analyzer::{Environment, passes};
use clj_backend::{Artifact, Code};
use clj_runtime::function::{CodeAddress, CodeSource, Lambda};
use clj_runtime::heap::{checking, make_immortal};
use clj_runtime::support::Sites;
use clj_runtime::{Builtin, Class, Ref, Result, Value, Visitor, throw};

use crate::timings::{Phase, timed};
use crate::{Mode, engine};

/// The source of an analysed function's code.
pub(crate) struct Analysed {
    pub function: Function,
    code: Box<[OnceLock<Code>]>,
}

/// A body's graph after the passes. They are verified in tests, and while the heap is checked.
pub(crate) fn lowered(body: &Body) -> Result<Graph> {
    let mut graph = body.graph.clone();
    passes::lower(&mut graph);
    if cfg!(debug_assertions) || checking::is_enabled() {
        verify(&graph).map_err(|fault| throw!(INTERNAL_ERROR, "The IR is invalid at {fault}"))?;
    }
    Ok(graph)
}

pub(crate) fn compile(body: &Body) -> Result<Artifact<'static>> {
    engine().compiler.compile(&lowered(body)?)
}

impl Analysed {
    fn make_code(&self, body: &Body) -> Result<Code> {
        let Function { name, file, .. } = &self.function;
        let link = |artifact: &Artifact| {
            let sites =
                Sites { function: name.clone(), file: file.clone(), positions: body.sites.raw[..].into() };
            Code::link(artifact, body.slots.raw.clone(), sites)
        };
        match &engine().cache {
            Some(cache) => cache.with_artifact(file, &body.graph, || compile(body), link),
            None => link(&compile(body)?),
        }
    }
}

impl CodeSource for Analysed {
    fn link(&self, body: usize) -> Result<CodeAddress> {
        if let Some(code) = self.code[body].get() {
            return Ok(code.entry());
        }
        let code = timed(Phase::Generating, || self.make_code(&self.function.bodies[body]))?;
        Ok(self.code[body].get_or_init(|| code).entry())
    }

    fn visit(&self, visitor: &mut Visitor) {
        self.function.bodies.iter().for_each(|body| visitor.all(&body.slots.raw));
    }

    fn code_ranges(&self) -> Vec<Range<usize>> {
        self.code.iter().filter_map(OnceLock::get).map(Code::addresses).collect()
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
        let code = arities.iter().map(|_| OnceLock::new()).collect();
        let mut lambda = Lambda::new(name, arities, in_letfn, Box::new(Analysed { function, code }));
        if self.mode == Mode::Library {
            lambda = make_immortal(lambda).clone();
        }
        self.lambdas.borrow_mut().push(lambda.clone());
        lambda
    }

    fn static_member(&self, class: &'static Class, name: &str) -> Option<&'static Builtin> {
        clj_host::member(class, name)
    }

    fn constructor(&self, class: &'static Class) -> Option<Value> {
        clj_host::constructor(class)
    }

    fn method(&self, name: &str) -> Value {
        clj_host::MethodSite::new(name).into()
    }
}
