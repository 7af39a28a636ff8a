//! The code that closures of one `fn` form share.

use std::any::Any;
use std::ops::Range;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, OnceLock};

use super::call::{ADAPTERS, CodeAddress, MAX_DIRECT_ARGS};
use super::variants::Variant;
use crate::{Class, Guarded, Object, Ref, Result, Value, Visitor, classes};

/// The parameters of one body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Arity {
    /// How many come before any `&`.
    pub required: u8,
    /// Whether one more takes the rest as a seq.
    pub variadic: bool,
}

impl Arity {
    /// How many values the body's code receives.
    pub fn parameters(self) -> usize {
        usize::from(self.required) + usize::from(self.variadic)
    }
}

/// Where a lambda's machine code comes from. It owns that code and the constants the code refers to.
pub trait CodeSource: Any {
    /// The code of one body, made now if need be.
    fn link(&self, body: usize) -> Result<CodeAddress>;

    /// Hears that a body of `lambda` is hot, and may [replace](Lambda::replace_code) its code.
    fn promote(&self, _lambda: &Ref<Lambda>, _body: usize) {}

    /// The function that runs the rest of a body from the header of a hot loop.
    fn continuation(&self, _lambda: &Ref<Lambda>, _body: usize, _header: usize) -> Result<Value> {
        Err(crate::throw!(INTERNAL_ERROR, "This code has no profile"))
    }

    /// Another lambda with the bodies of `lambda`, whose source this is, and code of its own.
    fn duplicate(&self, _lambda: &Ref<Lambda>) -> Option<Ref<Lambda>> {
        None
    }

    /// Shows `visitor` the values held.
    fn visit(&self, _visitor: &mut Visitor) {}

    /// The addresses of the code made so far. A closure whose source reports none must be immortal.
    fn code_ranges(&self) -> Vec<Range<usize>> {
        Vec::new()
    }
}

struct Body {
    arity: Arity,
    /// Null until it is linked.
    code: AtomicPtr<u8>,
}

/// The bodies of a function, and an entry for each small number of arguments.
#[repr(C)]
pub struct Lambda {
    pub(crate) entries: [AtomicPtr<u8>; MAX_DIRECT_ARGS + 1],
    name: Arc<str>,
    bodies: Box<[Body]>,
    source: Box<dyn CodeSource>,
    class: OnceLock<&'static Class>,
    /// Whether its closures are made afresh at each mention, so that equal captures mean the same function.
    pub in_letfn: bool,
    pub(super) variant: Option<Variant>,
    /// The variants, of any lambda, that this one keeps.
    pub(super) variants: Guarded<Vec<Ref<Lambda>>>,
}

impl Lambda {
    /// A lambda called `name`, such as `user/add`, with one body for each arity.
    pub fn new(
        name: Arc<str>,
        arities: impl IntoIterator<Item = Arity>,
        in_letfn: bool,
        source: Box<dyn CodeSource>,
    ) -> Ref<Lambda> {
        let bodies = arities.into_iter().map(|arity| Body { arity, code: AtomicPtr::default() }).collect();
        let entries = ADAPTERS.map(|adapter| AtomicPtr::new(adapter.as_ptr()));
        let (class, variant, variants) = Default::default();
        Ref::new(Lambda { entries, name, bodies, source, class, in_letfn, variant, variants })
    }

    /// The name that errors and traces show.
    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// The arity of each body.
    pub fn arities(&self) -> impl Iterator<Item = Arity> {
        self.bodies.iter().map(|body| body.arity)
    }

    /// Where the code comes from.
    pub fn source(&self) -> &dyn CodeSource {
        &*self.source
    }

    /// The same, if it is a `T`.
    pub fn source_as<T: CodeSource>(&self) -> Option<&T> {
        (self.source() as &dyn Any).downcast_ref()
    }

    #[inline(always)]
    pub(super) fn entry(&self, count: usize) -> *mut u8 {
        self.entries[count].load(Acquire)
    }

    /// The body that a call with `count` arguments runs. A fixed arity wins over a variadic one.
    #[inline]
    pub fn select(&self, count: usize) -> Option<(usize, Arity)> {
        let mut variadic = None;
        for (index, Body { arity, .. }) in self.bodies.iter().enumerate() {
            if !arity.variadic && usize::from(arity.required) == count {
                return Some((index, *arity));
            } else if arity.variadic && usize::from(arity.required) <= count {
                variadic = Some((index, *arity));
            }
        }
        variadic
    }

    #[inline]
    pub(super) fn code(&self, body: usize) -> Result<*mut u8> {
        let code = self.bodies[body].code.load(Acquire);
        if code.is_null() { self.link(body) } else { Ok(code) }
    }

    #[cold]
    fn link(&self, body: usize) -> Result<*mut u8> {
        let code = crate::error::guard(|| self.source.link(body))?;
        self.replace_code(body, code);
        Ok(code.as_ptr())
    }

    /// Sends calls of one body to `code`, which its source must keep for as long as it lives.
    pub fn replace_code(&self, body: usize, code: CodeAddress) {
        let body = &self.bodies[body];
        body.code.store(code.as_ptr(), Release);
        if let Some(entry) = self.entries.get(body.arity.parameters()).filter(|_| !body.arity.variadic) {
            entry.store(code.as_ptr(), Release);
        }
    }

    /// The class of its closures, named as the JVM would: `user$add`.
    pub(super) fn closure_class(&self) -> &'static Class {
        static FIXED: [&Class; 1] = [&classes::A_FUNCTION];
        static VARIADIC: [&Class; 1] = [&classes::REST_FN];
        self.class.get_or_init(|| {
            let (namespace, name) = self.name.split_once('/').unwrap_or(("", &self.name));
            let parts = if name == "/" { vec![name] } else { name.split('/').collect() };
            let parts: Vec<_> =
                parts.into_iter().map(|part| crate::class::munge(part).replace('.', "_DOT_")).collect();
            let name = format!("{}${}", crate::class::munge(namespace), parts.join("$"));
            crate::class::named(
                name,
                if self.arities().any(|arity| arity.variadic) { &VARIADIC } else { &FIXED },
            )
        })
    }
}

impl Object for Lambda {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);

    fn visit(&self, visitor: &mut Visitor) {
        self.source.visit(visitor);
        visitor.all(&self.variant);
        visitor.all(&self.variants);
    }
}
