//! Exceptions. A throw stores its exception in the thread's context and returns [`Thrown`]; nothing
//! unwinds. Each compiled function that the exception leaves adds a [`Frame`] to its trace.

use std::fmt::Write;
use std::sync::Arc;

use crate::context::Context;
use crate::{Class, Guarded, Object, Ref, Text, Trace, Value, Visitor, classes, heap_type};

/// The JVM keeps as many.
const MAX_FRAMES: usize = 1024;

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

    /// Records that the exception is leaving a function.
    pub fn add_frame(&self, frame: Frame) {
        self.inspect(|exception| {
            if let Some(throwable) = Throwable::of(exception) {
                throwable.frames.update(|frames| frames.extend((frames.len() < MAX_FRAMES).then_some(frame)));
            }
        });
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

/// A place in a Clojure function that an exception passed through.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The function's name, such as `user/add`.
    pub function: Arc<str>,
    /// Its source file.
    pub file: Arc<str>,
    /// The line of the failing form, or zero if unknown.
    pub line: u32,
    /// Its column, or zero.
    pub column: u32,
}

impl Frame {
    /// The name that the function's class would have on the JVM.
    pub fn class_name(&self) -> String {
        crate::class::munge(&self.function.replace('/', "$").replace("$$", "$/"))
    }

    /// The source file without its directory.
    pub fn file_name(&self) -> &str {
        self.file.rsplit('/').next().unwrap_or_default()
    }
}

impl Trace for Frame {
    fn trace(&self, _: &mut Visitor) {}
}

/// A `java.lang.Throwable` of any class.
pub struct Throwable {
    class: &'static Class,
    /// A string or `nil`.
    pub message: Value,
    /// The `ex-data` map or `nil`.
    pub data: Value,
    /// Another throwable or `nil`.
    pub cause: Guarded<Value>,
    /// The exceptions that were passed over to throw this one.
    pub suppressed: Guarded<Vec<Value>>,
    /// Innermost first.
    pub frames: Guarded<Vec<Frame>>,
}

heap_type!(Throwable);

impl Throwable {
    /// An exception that has not been thrown yet.
    pub fn new(class: &'static Class, message: Value, data: Value, cause: Value) -> Ref<Throwable> {
        Ref::new(Throwable {
            class,
            message,
            data,
            cause: Guarded::new(cause),
            suppressed: Guarded::default(),
            frames: Guarded::default(),
        })
    }

    /// The exception that `value` is, or is a proxy of.
    pub fn of(value: &Value) -> Option<Ref<Throwable>> {
        value.downcast().cloned().or_else(|| crate::user::base_of(value)?.try_cast().ok())
    }
}

impl Object for Throwable {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.message);
        visitor.value(&self.data);
        visitor.all(&self.cause);
        visitor.all(&self.suppressed);
        visitor.all(&self.frames);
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
