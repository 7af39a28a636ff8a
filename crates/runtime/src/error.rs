//! Exceptions. A throw stores its exception in the thread's context and returns [`Thrown`]; nothing
//! unwinds. An exception records the stack when it is made.

use std::fmt::Write;

use crate::context::Context;
use crate::stack::{Frame, StackTrace};
use crate::{Class, Guarded, Object, Ref, Text, Trace, Value, classes, heap_type};

/// The outcome of anything that can throw.
pub type Result<T> = std::result::Result<T, Thrown>;

/// Proof that an exception is pending on this thread.
#[derive(Debug)]
#[must_use]
pub struct Thrown(());

impl Thrown {
    /// Catches the exception.
    pub fn take(self) -> Value {
        Context::current().replace_exception(None).unwrap_or_default()
    }

    /// Whether the exception is an instance of `class`.
    pub fn is_instance(&self, class: &Class) -> bool {
        self.inspect(|exception| exception.is_instance(class))
    }

    fn inspect<R>(&self, look: impl FnOnce(&Value) -> R) -> R {
        let exception = Thrown(()).take();
        let result = look(&exception);
        Context::current().replace_exception(Some(exception));
        result
    }

    /// Has the trace show the calling Rust code as `frame`.
    pub fn add_frame(&self, frame: Frame) {
        self.edit_trace(|trace| trace.insert_caller(frame));
    }

    pub(crate) fn edit_trace(&self, edit: impl FnOnce(&mut StackTrace)) {
        self.inspect(|exception| Throwable::of(exception).map(|throwable| throwable.trace.update(edit)));
    }

    /// For generated code's helpers, which are called only while an exception is pending.
    pub(crate) fn pending() -> Thrown {
        Thrown(())
    }
}

/// Throws `exception`, or the cast error if it is no `Throwable`.
#[cold]
pub fn throw(exception: Value) -> Thrown {
    if !exception.is_instance(&classes::THROWABLE) {
        return exception.cast_error(&classes::THROWABLE);
    }
    Context::current().replace_exception(Some(exception));
    Thrown(())
}

/// Throws a new exception of `class`; `message` is a string or `nil`.
#[cold]
#[inline(never)]
pub fn throw_new(class: &'static Class, message: Value) -> Thrown {
    throw(Throwable::new(class, message, Value::NIL, Value::NIL).into())
}

/// The same for a class that says more than its message, in these [details](Throwable::details).
#[cold]
pub fn throw_detailed(class: &'static Class, message: Value, details: Value) -> Thrown {
    let exception = Throwable::new(class, message, Value::NIL, Value::NIL);
    exception.details.set(details);
    throw(exception.into())
}

#[doc(hidden)]
#[cold]
#[inline(never)]
pub fn throw_formatted(class: &'static Class, message: std::fmt::Arguments) -> Thrown {
    throw_new(class, message.to_string().into())
}

/// Throws a new exception of one of the [`classes`](mod@crate::classes), and gives the [`Thrown`]:
/// `Err(throw!(ARITHMETIC_EXCEPTION, "Divide by zero"))`.
#[macro_export]
macro_rules! throw {
    ($class:ident) => {
        $crate::error::throw_new(&$crate::classes::$class, $crate::Value::NIL)
    };
    ($class:ident, $($message:tt)+) => {
        $crate::error::throw_formatted(&$crate::classes::$class, format_args!($($message)+))
    };
}

/// Runs Rust code on behalf of generated code, turning a panic into an `InternalError`.
#[inline(always)]
pub fn guard<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(body))
        .unwrap_or_else(|panic| Err(internal_error(panic)))
}

#[cold]
#[inline(never)]
fn internal_error(panic: Box<dyn std::any::Any + Send>) -> Thrown {
    let message =
        panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    throw!(INTERNAL_ERROR, "A fault in clj-jit: {}", message.unwrap_or("unknown"))
}

/// A `java.lang.Throwable` of any class.
#[derive(Trace)]
pub struct Throwable {
    class: &'static Class,
    /// A string or `nil`.
    pub message: Value,
    /// The `ex-data` map or `nil`.
    pub data: Value,
    /// What a subclass says beyond its message, such as where parsing stopped: a collection or `nil`.
    pub details: Guarded<Value>,
    /// Another throwable or `nil`.
    cause: Guarded<Value>,
    /// The exceptions that were passed over to throw this one.
    suppressed: Guarded<Vec<Value>>,
    /// The calls that were under way when it was made.
    pub trace: Guarded<StackTrace>,
}

heap_type!(Throwable);

impl Throwable {
    /// An exception that has not been thrown yet.
    pub fn new(class: &'static Class, message: Value, data: Value, cause: Value) -> Ref<Throwable> {
        Ref::new(Throwable {
            class,
            message,
            data,
            details: Guarded::default(),
            cause: Guarded::new(cause),
            suppressed: Guarded::default(),
            trace: Guarded::new(StackTrace::here()),
        })
    }

    /// The exception that `value` is, or is a proxy of.
    pub fn of(value: &Value) -> Option<Ref<Throwable>> {
        value.downcast().cloned().or_else(|| crate::user::base_of(value)?.try_cast().ok())
    }

    /// The exception that led to it, or `nil`.
    pub fn cause(&self) -> Value {
        self.cause.get()
    }

    /// The exceptions that were passed over to throw it.
    pub fn suppressed(&self) -> Vec<Value> {
        self.suppressed.get()
    }
}

impl Ref<Throwable> {
    /// Replaces its cause.
    pub fn set_cause(&self, cause: Value) {
        self.may_close_cycle();
        self.cause.set(cause);
    }

    /// Notes that `other` was passed over to throw it.
    pub fn suppress(&self, other: Value) {
        self.may_close_cycle();
        self.suppressed.update(|all| all.push(other));
    }
}

impl Object for Throwable {
    const CLASS_FIELD: Option<usize> = Some(std::mem::offset_of!(Throwable, class));

    const LISTS_ITSELF: bool = true;

    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(this.class.name());
        if this.class.extends(&classes::EXCEPTION_INFO) {
            let _ = write!(out, ": {} ", this.message);
            this.data.write_string(out)?;
        } else if !this.message.is_nil() {
            let _ = write!(out, ": {}", this.message);
        }
        Ok(())
    }
}

/// Throws for a use of something that Java has and clj-jit does not.
#[cold]
pub fn not_available(what: impl std::fmt::Display) -> Thrown {
    crate::throw!(UNSUPPORTED_OPERATION_EXCEPTION, "{what} is not available in clj-jit")
}
