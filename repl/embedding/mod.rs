//! Starts the engine for a Rust program, and lets each language call the other.

mod error;
mod value;

use std::marker::PhantomData;
use std::path::PathBuf;
use std::sync::Mutex;

use clj_engine::session::{in_user_scope, requiring_resolve};
use clj_engine::{Cpu, HOT_CALLS, NO_FILE, Prelude, Script, Settings};
use clj_runtime::heap::lock;
use clj_runtime::{Class, Keyword, Namespace, Object, Ref, Trace, classes, context, function, heap_type, io};
pub use error::{Error, Result};
pub use value::Value;

static IS_STARTED: Mutex<bool> = Mutex::new(false);

/// Waits for `work` to finish on a thread that can evaluate. A panic there goes on here.
fn on_own_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    context::spawn(work).map_err(Error::new)?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Returns false if the engine was started already.
fn start_once(class_path: Vec<PathBuf>) -> Result<bool> {
    let mut is_started = lock(&IS_STARTED);
    if std::mem::replace(&mut *is_started, true) {
        return Ok(false);
    }
    // The Rust program may wait for anything while it holds a thread that evaluates.
    clj_runtime::heap::stop_keeping_roots();
    on_own_thread(|| {
        let prelude =
            Prelude::baked(clj_prelude::IMAGES).ok_or_else(|| Error::new("The prelude is damaged"))?;
        clj_engine::start(Settings {
            prelude,
            program: None,
            class_path,
            properties: Vec::new(),
            cache: None,
            cpu: Cpu::Host,
            hot_calls: HOT_CALLS,
        })?;
        // The vars are this thread's alone until it starts another.
        on_own_thread(|| Ok(true))
    })
}

/// Chooses the folders and jars that `require` searches. Without this there are none.
///
/// It fails unless it comes before any other `start` or [`run`].
pub fn start(class_path: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<()> {
    let is_first = start_once(class_path.into_iter().map(Into::into).collect())?;
    if is_first { Ok(()) } else { Err(Error::new("Clojure is already started")) }
}

/// Calls `body` on a thread that can evaluate, in the namespace `user`, and waits for its result.
///
/// Any thread may call this, any number of times.
pub fn run<T: Send + 'static>(body: impl FnOnce(&Clojure) -> Result<T> + Send + 'static) -> Result<T> {
    start_once(Vec::new())?;
    on_own_thread(|| {
        let outcome = in_user_scope(|| Ok(body(&Clojure(PhantomData))));
        io::flush_standard_streams();
        outcome?
    })
}

/// Proof that this thread can evaluate.
pub struct Clojure(PhantomData<*const ()>);

fn split_name(name: &str) -> Result<(&str, &str)> {
    let parts = name.split_once('/').filter(|(namespace, name)| !namespace.is_empty() && !name.is_empty());
    parts.ok_or_else(|| Error::new(format_args!("{name} is not a name with a namespace, such as user/f")))
}

impl Clojure {
    /// Evaluates each form in `source`, and returns the value of the last.
    /// As at the REPL, an `ns` form holds for later calls.
    pub fn eval(&self, source: &str) -> Result<Value> {
        Ok(Value(Script::new(NO_FILE, source.into()).for_each_form(clj_engine::eval)?))
    }

    /// Calls the function with a full name such as `clojure.string/join`, after requiring its namespace
    /// if need be.
    pub fn call(&self, name: &str, args: impl IntoIterator<Item = Value>) -> Result<Value> {
        let (namespace, name) = split_name(name)?;
        Value(requiring_resolve(namespace, name)?.into()).call(args)
    }

    /// Defines the var with a full name such as `host/log` as a Rust function. Clojure may call it from
    /// any thread, with any number of arguments. An error or a panic in it is thrown as an exception.
    pub fn register(
        &self,
        name: &str,
        function: impl Fn(&Clojure, &[Value]) -> Result<Value> + Send + Sync + 'static,
    ) -> Result<()> {
        let (namespace, name) = split_name(name)?;
        let function = function::from_fn(Ref::new(Registered(Box::new(function))).into(), Registered::call);
        Ok(Namespace::find_or_create(namespace).intern(name)?.bind_root(function)?)
    }

    /// The keyword with this name, which has no colon.
    pub fn keyword(&self, name: &str) -> Value {
        Value(Keyword::parse(name).into())
    }
}

type Function = dyn Fn(&Clojure, &[Value]) -> Result<Value> + Send + Sync;

/// A Rust function on the Clojure heap. Being `Send`, it holds no [`Value`].
#[derive(Trace)]
#[trace(plain)]
struct Registered(Box<Function>);

heap_type!(Registered);

impl Object for Registered {
    fn class(_: &Ref<Self>) -> &'static Class {
        &classes::OBJECT
    }
}

impl Registered {
    fn call(
        this: &clj_runtime::Value,
        args: &mut [clj_runtime::Value],
    ) -> clj_runtime::Result<clj_runtime::Value> {
        let function = &this.expect::<Registered>(&classes::OBJECT)?.0;
        let args: Vec<_> = args.iter_mut().map(|arg| Value(arg.take())).collect();
        let call = || function(&Clojure(PhantomData), &args).map(|value| value.0).map_err(Error::throw);
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(call))
            .unwrap_or_else(|_| Err(Error::new("A registered Rust function panicked").throw()))
    }
}
