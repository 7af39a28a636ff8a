//! The standard streams that `System` has, which a program may replace, and its console.

use std::io::IsTerminal;
use std::sync::{LazyLock, Mutex};

use clj_runtime::classes::INPUT_STREAM;
use clj_runtime::heap::{Shared, lock};
use clj_runtime::io::{ByteInput, ByteOutput, Sink};
use clj_runtime::{Class, Object, Ref, Result, Trace, Value, builtins, heap_type, members};

use super::{CONSOLE, PRINT_STREAM};

type Slot = LazyLock<Mutex<Shared>>;

static IN: Slot = LazyLock::new(|| Mutex::new(Shared::new(ByteInput::standard().into())));
static OUT: Slot =
    LazyLock::new(|| Mutex::new(Shared::new(ByteOutput::new(&PRINT_STREAM, Sink::Stdout).into())));
static ERR: Slot =
    LazyLock::new(|| Mutex::new(Shared::new(ByteOutput::new(&PRINT_STREAM, Sink::Stderr).into())));

fn replace(slot: &Slot, stream: Value, class: &'static Class) -> Result<()> {
    let stream = Shared::new(stream.nil_or_instance(class)?);
    let _replaced = std::mem::replace(&mut *lock(slot), stream);
    Ok(())
}

/// Its members are in the prelude.
#[derive(Trace)]
struct Console;

heap_type!(Console);

impl Object for Console {
    const CLASS: Option<&'static Class> = Some(&CONSOLE);
}

#[builtins]
impl clj_jit::rt {
    /// Returns the process's own stream with this number, whatever System has been given in its place.
    fn standard_stream(number: i64) -> Value {
        match number {
            0 => ByteInput::standard().into(),
            1 => ByteOutput::new(&PRINT_STREAM, Sink::Stdout).into(),
            _ => ByteOutput::new(&PRINT_STREAM, Sink::Stderr).into(),
        }
    }
}

#[members]
impl java::lang::System {
    #[field]
    #[name("in")]
    fn r#in() -> Value {
        Value::clone(&lock(&IN))
    }

    #[field]
    #[name("out")]
    fn out() -> Value {
        Value::clone(&lock(&OUT))
    }

    #[field]
    #[name("err")]
    fn err() -> Value {
        Value::clone(&lock(&ERR))
    }

    fn set_in(stream: Value) -> Result<()> {
        replace(&IN, stream, &INPUT_STREAM)
    }

    fn set_out(stream: Value) -> Result<()> {
        replace(&OUT, stream, &PRINT_STREAM)
    }

    fn set_err(stream: Value) -> Result<()> {
        replace(&ERR, stream, &PRINT_STREAM)
    }

    fn console() -> Option<Ref<Console>> {
        (std::io::stdin().is_terminal() && std::io::stdout().is_terminal()).then(|| Ref::new(Console))
    }
}
