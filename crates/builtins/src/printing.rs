//! Printing to `*out*` and to strings, and reading lines from `*in*`.

use clj_runtime::builtins;
use clj_runtime::io::{self, Input};
use clj_runtime::print::{Printer, Style};
use clj_runtime::var::core::{IN, OUT};
use clj_runtime::{Ref, Rest, Result, Str, Text, Value};

/// Prints `values` with spaces between them, and then `ending`.
fn print_all(
    printer: &mut Printer,
    values: impl IntoIterator<Item = Result<Value>>,
    ending: &str,
) -> Result<()> {
    for (index, value) in values.into_iter().enumerate() {
        let value = value?;
        if index > 0 {
            printer.text().push(' ');
        }
        printer.value(&value)?;
    }
    printer.text().push_str(ending);
    Ok(())
}

fn to_out(style: Style, values: Rest, ending: &str) -> Result<()> {
    let out = OUT.get();
    Printer::to_writer(&out, style, |printer| print_all(printer, values, ending))?;
    if ending.is_empty() { Ok(()) } else { io::end_line(&out) }
}

fn to_text(style: Style, values: Rest, ending: &str) -> Result<Text> {
    let mut text = Text::new();
    print_all(&mut Printer::new(&mut text, style), values, ending)?;
    Ok(text)
}

#[builtins]
impl clojure::core {
    /// Writes its arguments to *out* with spaces between them, in a form that the reader can read back.
    fn pr(more: Rest) -> Result<()> {
        to_out(Style::Readable, more, "")
    }

    /// Does as pr, then ends the line.
    fn prn(more: Rest) -> Result<()> {
        to_out(Style::Readable, more, "\n")
    }

    /// Writes its arguments to *out* with spaces between them, for people: strings and characters are bare.
    fn print(more: Rest) -> Result<()> {
        to_out(Style::Plain, more, "")
    }

    /// Does as print, then ends the line.
    fn println(more: Rest) -> Result<()> {
        to_out(Style::Plain, more, "\n")
    }

    /// What pr would write, as a string.
    fn pr_str(xs: Rest) -> Result<Text> {
        to_text(Style::Readable, xs, "")
    }

    /// What prn would write, as a string.
    fn prn_str(xs: Rest) -> Result<Text> {
        to_text(Style::Readable, xs, "\n")
    }

    /// What print would write, as a string.
    fn print_str(xs: Rest) -> Result<Text> {
        to_text(Style::Plain, xs, "")
    }

    /// What println would write, as a string.
    fn println_str(xs: Rest) -> Result<Text> {
        to_text(Style::Plain, xs, "\n")
    }

    /// Ends the line on *out*.
    fn newline() -> Result<()> {
        io::write_out("\n")
    }

    /// Sends on any output that *out* is holding back.
    fn flush() -> Result<()> {
        io::flush(&OUT.get())
    }

    /// The next line of *in* without its ending, or nil when the input is used up.
    fn read_line() -> Result<Option<Ref<Str>>> {
        Input::of(&IN.get())?.read_line()
    }
}

#[builtins]
impl clj_jit::rt {
    /// A writer that collects its text, which str then gives.
    fn string_writer() -> Value {
        io::string_writer()
    }

    /// Empties such a writer, and returns its text.
    fn take_written(w: &Value) -> Text {
        io::take_written(w)
    }

    /// Writes the string s to the writer w.
    fn write(w: &Value, s: &str) -> Result<()> {
        io::write(w, s)
    }

    /// Flushes the writer w as println does.
    fn end_line(w: &Value) -> Result<()> {
        io::end_line(w)
    }

    /// A reader of the string s, fit to be *in*.
    fn string_reader(s: &Ref<Str>) -> Value {
        io::string_reader(s.clone())
    }
}
