//! Writers.
//!
//! Standard output is flushed line by line only on a terminal. Otherwise it waits for a full buffer,
//! an explicit flush, a use of either other standard stream, or the end of the program.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, Mutex};

use crate::heap::{check_capacity, lock};
use crate::string::utf16;
use crate::var::core::{ERR, OUT};
use crate::{Class, Guarded, Object, Ref, Result, Text, Thrown, Value, Visitor, classes, heap_type, throw};

const BUFFER_SIZE: usize = 32 << 10;

static PENDING: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// A `java.io.Writer`.
enum Writer {
    Stdout,
    Stderr,
    String(Guarded<Text>),
}

heap_type!(Writer);

/// The writer to standard output.
pub fn stdout() -> Value {
    Ref::new(Writer::Stdout).into()
}

/// The writer to standard error.
pub fn stderr() -> Value {
    Ref::new(Writer::Stderr).into()
}

/// A `StringWriter`, whose `toString` is all that was written.
pub fn string_writer() -> Value {
    Ref::new(Writer::String(Guarded::default())).into()
}

/// Writes `text` to `writer`.
pub fn write(writer: &Value, text: &str) -> Result<()> {
    match &**writer.expect::<Writer>(&classes::WRITER)? {
        Writer::Stdout => write_stdout(text).map_err(io_error),
        Writer::Stderr => {
            flush_standard_streams();
            // There is nowhere left to report a failure.
            let _ = io::stderr().write_all(utf16::well_formed(text).as_bytes());
            Ok(())
        }
        Writer::String(written) => {
            check_capacity(written.read(|written| written.as_str().len()) + text.len())?;
            written.update(|written| written.push_str(text));
            Ok(())
        }
    }
}

/// Empties a [`string_writer`], and returns what it held. Other writers hold nothing.
pub fn take_written(writer: &Value) -> Text {
    match writer.downcast::<Writer>().map(|writer| &**writer) {
        Some(Writer::String(written)) => written.replace(Text::new()),
        _ => Text::new(),
    }
}

/// Writes `text` to `*out*`.
pub fn write_out(text: &str) -> Result<()> {
    write(&OUT.get(), text)
}

/// Writes `text` to `*err*`.
pub fn write_err(text: &str) -> Result<()> {
    write(&ERR.get(), text)
}

/// Sends on whatever `writer` holds back.
pub fn flush(writer: &Value) -> Result<()> {
    match &**writer.expect::<Writer>(&classes::WRITER)? {
        Writer::Stdout => send(&mut lock(&PENDING)).map_err(io_error),
        Writer::Stderr | Writer::String(_) => Ok(()),
    }
}

/// Flushes standard output, ignoring failure. Call it before exiting or blocking.
pub fn flush_standard_streams() {
    let _ = send(&mut lock(&PENDING));
}

/// Whether the reader of standard output has gone. Writes then throw, which ends most programs.
pub fn stdout_is_closed() -> bool {
    IS_CLOSED.load(Relaxed)
}

fn write_stdout(text: &str) -> io::Result<()> {
    let mut pending = lock(&PENDING);
    pending.extend_from_slice(utf16::well_formed(text).as_bytes());
    if pending.len() >= BUFFER_SIZE || *IS_TERMINAL && text.contains('\n') {
        send(&mut pending)
    } else {
        Ok(())
    }
}

fn send(pending: &mut Vec<u8>) -> io::Result<()> {
    if pending.is_empty() {
        return Ok(());
    }
    let mut stdout = io::stdout().lock();
    let outcome = stdout.write_all(pending).and_then(|()| stdout.flush());
    pending.clear();
    if outcome.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        IS_CLOSED.store(true, Relaxed);
    }
    outcome
}

#[cold]
pub(super) fn io_error(error: io::Error) -> Thrown {
    throw!(IO_EXCEPTION, "{error}")
}

impl Object for Writer {
    fn class(this: &Ref<Self>) -> &'static Class {
        match **this {
            Writer::Stdout => &classes::OUTPUT_STREAM_WRITER,
            Writer::Stderr => &classes::PRINT_WRITER,
            Writer::String(_) => &classes::STRING_WRITER,
        }
    }

    fn visit(&self, visitor: &mut Visitor) {
        if let Writer::String(written) = self {
            visitor.all(written);
        }
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        match &**this {
            Writer::String(written) => written.read(|written| out.push_str(written.as_str())),
            _ => out.push_str(&format!("{}@{:x}", Self::class(this).name(), this.as_value().identity_hash())),
        }
        Ok(())
    }
}
