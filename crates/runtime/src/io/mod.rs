//! Streams of bytes and of characters.
//!
//! Java's many stream classes come down to four types here, each of which remembers the class it was
//! made as. Wrapping a stream in a buffer or a pushback reader gives another view of the same state.

mod arrived;
mod available;
mod byte_input;
mod byte_output;
mod charset;
mod decoder;
mod departures;
mod encoder;
mod input;
mod output;
mod position;
mod proxied;
mod standard;

pub use available::{Available, Device, OpenFile, waiting_in};
pub use byte_input::ByteInput;
pub use byte_output::{ByteOutput, Filter, Sink};
pub use charset::Charset;
pub use encoder::Encoder;
pub use input::{Input, reader_from, stdin, string_reader};
pub use output::{
    Writer, auto_flush, close, end_line, flush, stderr, stdout, string_writer, take_written, write,
    write_err, write_out, write_unit, writer_to,
};
pub use position::Position;
pub use standard::{divert_terminal_output, flush_standard_streams, stdout_is_closed};
pub(crate) use standard::{finish_output, limit_flushes};

use crate::{Thrown, throw};

/// The system's words for an error, as Java gives them.
pub fn describe(error: &std::io::Error) -> String {
    let mut text = error.to_string();
    text.truncate(text.find(" (os error").unwrap_or(text.len()));
    text
}

/// Throws `error` as an `IOException`.
#[cold]
pub fn io_error(error: std::io::Error) -> Thrown {
    throw!(IO_EXCEPTION, "{}", describe(&error))
}

#[cold]
fn closed() -> Thrown {
    throw!(IO_EXCEPTION, "Stream closed")
}
