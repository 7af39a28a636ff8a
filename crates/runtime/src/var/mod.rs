//! Vars: the cells that compiled code reads and calls through.
//!
//! A call loads `callee`, which is always a closure: the root itself, or one that forwards to a root of
//! another type. The call borrows it, so a replaced closure is [retired](retired) rather than released.

pub mod binding;
pub mod core;
pub(crate) mod retired;
mod root;
pub(crate) mod roots;

use std::fmt::Write;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};

use crate::function::{self, Closure};
use crate::heap::{Kept, Lendable, Shared, lock, make_permanent};
use crate::namespace::Namespace;
use crate::observers::Observers;
use crate::{
    Builtin, Class, Guarded, Object, Ref, Result, Symbol, Text, Trace, Value, classes, heap_type, keyword,
    throw,
};

/// What the compiler asks of a var without reading its metadata.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize, Trace)]
#[trace(plain)]
pub struct Flags {
    /// It may be rebound per thread.
    pub dynamic: bool,
    /// Its root is a macro.
    pub is_macro: bool,
    /// Other namespaces may not use it.
    pub private: bool,
    /// Its value is compiled into its users.
    pub constant: bool,
}

/// A built-in var's root and metadata, each made only when first wanted.
pub trait Definition: Send + Sync {
    /// The var's flags.
    fn flags(&self) -> Flags;
    /// Its root, or `None` if it is unbound.
    fn root(&self) -> Result<Option<Value>>;
    /// Its metadata.
    fn meta(&self) -> Result<Value>;
    /// The builtin that its root is, if it is one.
    fn builtin(&self) -> Option<&'static Builtin> {
        None
    }
}

/// A `clojure.lang.Var`.
#[derive(Trace)]
#[repr(C)]
pub struct Var {
    /// The word of the closure that calls jump through; zero until code that calls this var is linked.
    pub(crate) callee: AtomicU64,
    /// An [`Unbound`] if there is none, and the placeholder while it is kept.
    pub(crate) root: Lendable,
    pub(crate) kept: Kept,
    /// Whether the root is not the one this var was built with, which calls may then not bypass.
    pub(crate) overridden: AtomicBool,
    was_thread_bound: AtomicBool,
    /// Whether code may be using the root without counting it.
    is_borrowed: AtomicBool,
    /// Whether a root has had to be published. Later ones are not kept.
    is_public: AtomicBool,
    root_pending: AtomicBool,
    meta_pending: AtomicBool,
    /// The reference that keeps `callee`, or `nil`. It changes only under the lock of `root`.
    called: Guarded<Value>,
    flags: Guarded<Flags>,
    name: Option<(Ref<Namespace>, Ref<Symbol>)>,
    observers: Observers,
    definition: Mutex<Option<Arc<dyn Definition>>>,
    original: OnceLock<Shared<Ref<Closure>>>,
    forwarder: OnceLock<Shared<Ref<Closure>>>,
}

heap_type!(Var);

impl Var {
    fn unbound(name: Option<(Ref<Namespace>, Ref<Symbol>)>, definition: Option<Box<dyn Definition>>) -> Var {
        Var {
            callee: AtomicU64::new(0),
            root: Lendable::new(Ref::new(Unbound { var: describe(name.as_ref()) }).into()),
            kept: Kept::default(),
            overridden: AtomicBool::new(false),
            was_thread_bound: AtomicBool::new(false),
            is_borrowed: AtomicBool::new(false),
            is_public: AtomicBool::new(false),
            root_pending: AtomicBool::new(definition.is_some()),
            meta_pending: AtomicBool::new(definition.is_some()),
            called: Guarded::default(),
            flags: Guarded::new(definition.as_ref().map(|definition| definition.flags()).unwrap_or_default()),
            name,
            observers: Observers::default(),
            definition: Mutex::new(definition.map(Arc::from)),
            original: OnceLock::new(),
            forwarder: OnceLock::new(),
        }
    }

    /// A dynamic var in no namespace, as `with-local-vars` makes.
    pub fn anonymous() -> Ref<Var> {
        let var = Ref::new(Var::unbound(None, None));
        var.set_dynamic(true);
        var
    }

    pub(crate) fn interned(
        namespace: Ref<Namespace>,
        name: &str,
        definition: Option<Box<dyn Definition>>,
    ) -> Ref<Var> {
        roots::add(Var::unbound(Some((namespace, Symbol::new(None, name))), definition))
    }

    /// The namespace it is interned in.
    pub fn namespace(&self) -> Option<&Ref<Namespace>> {
        self.name.as_ref().map(|(namespace, _)| namespace)
    }

    /// Its unqualified name.
    pub fn symbol(&self) -> Option<&Ref<Symbol>> {
        self.name.as_ref().map(|(_, symbol)| symbol)
    }

    /// Its unqualified name, or "" if it has none.
    pub fn name(&self) -> &str {
        self.symbol().map_or("", |symbol| symbol.name())
    }

    /// Its name with its namespace's.
    pub fn qualified_symbol(&self) -> Option<Ref<Symbol>> {
        self.name.as_ref().map(|(namespace, symbol)| Symbol::new(Some(namespace.name()), symbol.name()))
    }

    /// Its flags.
    pub fn flags(&self) -> Flags {
        self.flags.get()
    }

    /// Allows or forbids thread bindings.
    pub fn set_dynamic(&self, dynamic: bool) {
        self.flags.update(|flags| flags.dynamic = dynamic);
    }

    /// Its validator and watches. Its metadata is not there, but at [`Var::metadata`].
    pub fn observers(&self) -> &Observers {
        &self.observers
    }

    /// Its metadata.
    pub fn metadata(&self) -> Result<Value> {
        if let Some(definition) = self.meta_pending.load(Acquire).then(|| self.definition()).flatten() {
            self.define_meta(definition.meta()?)?;
        }
        Ok(self.observers.meta.get())
    }

    /// Replaces its metadata, and the flags that follow from it.
    pub fn reset_meta(&self, meta: Value) -> Result<()> {
        let has = |key| Ok(meta.get(key)?.is_some_and(|flag| flag.is_truthy()));
        let (is_macro, private, constant) =
            (has(keyword!("macro"))?, has(keyword!("private"))?, has(keyword!("const"))?);
        self.flags.update(|flags| *flags = Flags { dynamic: flags.dynamic, is_macro, private, constant });
        self.observers.meta.set(meta);
        self.meta_pending.store(false, Release);
        Ok(())
    }

    /// Replaces its metadata as `def` does, adding `:name` and `:ns`.
    pub fn define_meta(&self, meta: Value) -> Result<()> {
        let namespace = self.namespace().cloned().into();
        let named = meta.assoc(keyword!("name").clone(), self.symbol().cloned().into())?;
        self.reset_meta(named.assoc(keyword!("ns").clone(), namespace)?)
    }

    fn definition(&self) -> Option<Arc<dyn Definition>> {
        lock(&self.definition).clone()
    }

    /// Leaves it to `definition` to make the root, if that is ever read.
    pub fn defer_root(&self, definition: Box<dyn Definition>) {
        *lock(&self.definition) = Some(definition.into());
        self.root_pending.store(true, Release);
    }

    /// Whether it is one of the library's, whose root and metadata are made when they are first read.
    pub fn is_built_in(&self) -> bool {
        lock(&self.definition).is_some()
    }

    /// The builtin this var was built with, if any.
    pub fn builtin(&self) -> Option<&'static Builtin> {
        lock(&self.definition).as_ref()?.builtin()
    }

    /// Whether its root is no longer the function it was built with.
    pub fn is_overridden(&self) -> bool {
        self.overridden.load(Relaxed)
    }

    /// The function this var was built with, if it is a built-in one.
    pub fn original(&self) -> Option<&Ref<Closure>> {
        self.original.get().map(|original| &**original)
    }

    /// Takes the root, if it is a function, as the one that the library's own calls use for good.
    pub fn seal(&self) {
        if let Ok(closure) = self.root.get().try_cast::<Closure>() {
            self.original.get_or_init(|| permanent(closure));
        }
    }
}

impl Ref<Var> {
    /// Its value on this thread.
    #[inline]
    pub fn get(&self) -> Value {
        self.thread_value().unwrap_or_else(|| self.root())
    }

    #[inline]
    fn thread_value(&self) -> Option<Value> {
        if self.was_thread_bound.load(Relaxed) { binding::value_of(self) } else { None }
    }

    /// Whether this thread has a binding for it.
    pub fn is_thread_bound(&self) -> bool {
        self.thread_value().is_some()
    }

    /// `set!`: changes this thread's innermost binding.
    pub fn set(&self, value: Value) -> Result<()> {
        self.observers.validate(&value)?;
        binding::assign(self, value)
    }

    /// The closure that the library's own calls of this var use. If it was built with none, that calls
    /// whatever its root is at the time.
    pub fn original_callee(&self) -> &Ref<Closure> {
        let forwarder = || &**self.forwarder.get_or_init(|| permanent(function::forwarder(self.to_value())));
        self.original().unwrap_or_else(forwarder)
    }
}

fn permanent(closure: Ref<Closure>) -> Shared<Ref<Closure>> {
    make_permanent(closure.to_value());
    Shared::new(closure)
}

fn describe(name: Option<&(Ref<Namespace>, Ref<Symbol>)>) -> String {
    name.map_or_else(
        || "#<Var: --unnamed-->".into(),
        |(namespace, name)| format!("#'{}/{}", namespace.name(), name.name()),
    )
}

impl Object for Var {
    const CLASS: Option<&'static Class> = Some(&classes::VAR);

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(&describe(this.name.as_ref()));
        Ok(())
    }

    fn meta(this: &Ref<Self>) -> Result<Value> {
        this.metadata()
    }

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        crate::poll()?;
        this.get().call_with(args)
    }

    fn apply(this: &Ref<Self>, args: Value) -> Result<Value> {
        crate::poll()?;
        this.get().apply(args)
    }

    fn dereference(this: &Ref<Self>) -> Result<Value> {
        this.realize()?;
        Ok(this.get())
    }
}

/// The root of a var that has none.
#[derive(Trace)]
#[trace(plain)]
struct Unbound {
    var: String,
}

heap_type!(Unbound);

impl Object for Unbound {
    const CLASS: Option<&'static Class> = Some(&classes::VAR_UNBOUND);

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let _ = write!(out, "Unbound: {}", this.var);
        Ok(())
    }

    fn invoke(this: &Ref<Self>, _: &mut [Value]) -> Result<Value> {
        Err(throw!(ILLEGAL_STATE_EXCEPTION, "Attempting to call unbound fn: {}", this.var))
    }
}
