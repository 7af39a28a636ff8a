//! Character streams: the process's own three, and writers and readers over strings.

mod input;
mod output;

pub use input::{Input, Position, stdin, string_reader};
pub use output::{
    flush, flush_standard_streams, stderr, stdout, stdout_is_closed, string_writer, take_written, write,
    write_err, write_out,
};
