//! The code that closures of one `fn` form share.

use std::any::Any;
use std::ops::Range;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, OnceLock};

use super::call::{ADAPTERS, CodeAddress, MAX_DIRECT_ARGS};
use super::variants::Variant;
use crate::{Class, Guarded, Object, Ref, Result, Trace, Value, classes};

/// How many versions that calls no longer go to may gather before the stacks are searched for them.
const SPARE_REPLACEMENTS: usize = 4;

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

/// What the closures of a lambda hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Captures {
    /// This many values.
    Kept(usize),
    /// This many values, which a call moves out: the closure is meant to run once.
    Taken(usize),
    /// The group that the functions of a `letfn` share. They are made afresh at each mention, so closures
    /// with the same group are the same function.
    Group,
}

impl Captures {
    /// Nothing.
    pub const NONE: Captures = Captures::Kept(0);
}

/// The code of one body, with all that it refers to.
pub trait MachineCode: Trace {
    /// Where it starts.
    fn entry(&self) -> CodeAddress<'_>;
    /// The addresses of its instructions.
    fn addresses(&self) -> Range<usize>;
}

/// Where a lambda's machine code comes from. It owns that code and the constants the code refers to.
pub trait CodeSource: Any + Trace {
    /// The code of one body, made now if need be.
    fn link(&self, body: usize) -> Result<CodeAddress<'_>>;

    /// Hears that a body of `lambda` is hot, and may [replace](Ref::replace_code) its code.
    fn promote(&self, _lambda: &Ref<Lambda>, _body: usize) {}

    /// The function that runs the rest of a body from the header of a hot loop.
    fn continuation(&self, _lambda: &Ref<Lambda>, _body: usize, _header: usize) -> Result<Value> {
        Err(crate::throw!(INTERNAL_ERROR, "This code has no profile"))
    }

    /// Another lambda with the bodies of `lambda`, whose source this is, and code of its own.
    fn duplicate(&self, _lambda: &Ref<Lambda>) -> Option<Ref<Lambda>> {
        None
    }
}

struct Body {
    arity: Arity,
    /// Null until it is linked.
    code: AtomicPtr<u8>,
}

/// The bodies of a function, and an entry for each small number of arguments.
#[derive(Trace)]
#[repr(C)]
pub struct Lambda {
    pub(crate) entries: [AtomicPtr<u8>; MAX_DIRECT_ARGS + 1],
    name: Arc<str>,
    #[trace(plain)]
    bodies: Box<[Body]>,
    source: Box<dyn CodeSource>,
    class: OnceLock<&'static Class>,
    #[trace(plain)]
    captures: Captures,
    /// The code that has replaced the source's. Any of it may still be running.
    replacements: Guarded<Vec<Box<dyn MachineCode>>>,
    pub(super) variant: Option<Variant>,
    /// The variants, of any lambda, that this one keeps.
    pub(super) variants: Guarded<Vec<Ref<Lambda>>>,
    #[trace(plain)]
    ordinal: OnceLock<super::class::Ordinal>,
}

impl Lambda {
    /// A lambda called `name`, such as `user/add`, with one body for each arity.
    pub fn new(
        name: Arc<str>,
        arities: impl IntoIterator<Item = Arity>,
        captures: Captures,
        source: Box<dyn CodeSource>,
    ) -> Ref<Lambda> {
        let bodies = arities.into_iter().map(|arity| Body { arity, code: AtomicPtr::default() }).collect();
        let entries = ADAPTERS.map(|adapter| AtomicPtr::new(adapter.as_ptr()));
        Ref::new(Lambda {
            entries,
            name,
            ordinal: OnceLock::new(),
            bodies,
            source,
            class: OnceLock::new(),
            captures,
            replacements: Guarded::default(),
            variant: None,
            variants: Guarded::default(),
        })
    }

    /// What its closures hold.
    #[inline]
    pub fn captures(&self) -> Captures {
        self.captures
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
        self.point_to(body, code);
        Ok(code.as_ptr())
    }

    /// Sends calls of one body back to the code of its source.
    pub fn restore_code(&self, body: usize) -> Result<()> {
        self.link(body).map(drop)
    }

    /// `code` must be borrowed from something that this lambda keeps.
    fn point_to(&self, body: usize, code: CodeAddress) {
        let body = &self.bodies[body];
        body.code.store(code.as_ptr(), Release);
        if let Some(entry) = self.entries.get(body.arity.parameters()).filter(|_| !body.arity.variadic) {
            entry.store(code.as_ptr(), Release);
        }
    }

    /// The class of its closures.
    pub(super) fn closure_class(&self) -> &'static Class {
        match &self.variant {
            Some(variant) => variant.base.closure_class(),
            None => self.class.get_or_init(|| self.class_with(&[])),
        }
    }

    /// Throws for a call with `count` arguments. A function within another goes by its class, as on the JVM.
    #[cold]
    pub(super) fn arity_error(&self, count: usize) -> crate::Thrown {
        match self.name.matches('/').count() {
            ..=1 => super::arity_error(count, &self.name),
            _ => super::arity_error(count, &crate::class::demunge(self.closure_class().name())),
        }
    }

    /// Gives the class of its closures these interfaces. Call it before any closure is made.
    pub fn implement(&self, interfaces: &[&'static Class]) {
        self.class.get_or_init(|| self.class_with(interfaces));
    }

    fn class_with(&self, interfaces: &[&'static Class]) -> &'static Class {
        let ordinal = self.ordinal.get_or_init(|| super::class::Ordinal::take(&self.name));
        super::class::class_for(ordinal, self.arities().collect(), interfaces)
    }
}

impl Ref<Lambda> {
    /// Sends calls of one body to `code`, and keeps that for as long as any thread may run it.
    pub fn replace_code(&self, body: usize, code: Box<dyn MachineCode>) {
        self.may_close_cycle();
        let start = code.addresses().start;
        let count = self.replacements.update(|kept| {
            kept.push(code);
            kept.len()
        });
        // Only now has what the code refers to passed the barrier.
        self.replacements.read(|kept| {
            kept.iter()
                .filter(|code| code.addresses().start == start)
                .for_each(|code| self.point_to(body, code.entry()))
        });
        if count > self.bodies.len() + SPARE_REPLACEMENTS {
            self.free_stale_code();
        }
    }

    /// Code that calls no longer go to can be reached only by a thread that has one of its addresses.
    fn free_stale_code(&self) {
        let is_current =
            |code: &Range<usize>| self.bodies.iter().any(|body| body.code.load(Acquire).addr() == code.start);
        let mut stale: Vec<_> =
            self.replacements.read(|kept| kept.iter().map(|code| code.addresses()).collect());
        stale.retain(|code| !is_current(code));
        stale.sort_by_key(|code| code.start);
        let mut is_running = crate::stack::find_on_stacks(&stale).into_iter();
        stale.retain(|code| is_running.next() == Some(false) && !is_current(code));
        let _freed: Vec<_> = self
            .replacements
            .update(|kept| kept.extract_if(.., |code| stale.contains(&code.addresses())).collect());
    }
}

impl Object for Lambda {
    const LISTS_ITSELF: bool = true;

    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);
}
