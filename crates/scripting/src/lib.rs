//! What the prelude's scripting libraries need from crates. A crate knows each format's syntax, and this one moves
//! values in and out of it. Text comes from a reader as it arrives, so no input has to fit in memory.

mod csv;
mod exec;
mod json;
mod yaml;

use clj_runtime::classes::{IO_EXCEPTION, RUNTIME_EXCEPTION};
use clj_runtime::io::{Input, Position};
use clj_runtime::{Class, Ref, Result, Thrown, Value, error};

// Programs catch the libraries' failures by these names.
clj_runtime::classes! {
    JACKSON_EXCEPTION = "com.fasterxml.jackson.core.JacksonException": IO_EXCEPTION;
    JSON_PROCESSING_EXCEPTION = "com.fasterxml.jackson.core.JsonProcessingException": JACKSON_EXCEPTION;
    JSON_PARSE_EXCEPTION = "com.fasterxml.jackson.core.JsonParseException": JSON_PROCESSING_EXCEPTION;
    JSON_EOF_EXCEPTION = "com.fasterxml.jackson.core.io.JsonEOFException": JSON_PARSE_EXCEPTION;
    JSON_GENERATION_EXCEPTION = "com.fasterxml.jackson.core.JsonGenerationException": JSON_PROCESSING_EXCEPTION;
    YAML_EXCEPTION = "org.yaml.snakeyaml.error.YAMLException": RUNTIME_EXCEPTION;
    MARKED_YAML_EXCEPTION = "org.yaml.snakeyaml.error.MarkedYAMLException": YAML_EXCEPTION;
    PARSER_EXCEPTION = "org.yaml.snakeyaml.parser.ParserException": MARKED_YAML_EXCEPTION;
    SCANNER_EXCEPTION = "org.yaml.snakeyaml.scanner.ScannerException": MARKED_YAML_EXCEPTION;
    COMPOSER_EXCEPTION = "org.yaml.snakeyaml.composer.ComposerException": MARKED_YAML_EXCEPTION;
    CONSTRUCTOR_EXCEPTION = "org.yaml.snakeyaml.constructor.ConstructorException": MARKED_YAML_EXCEPTION;
    DUPLICATE_KEY_EXCEPTION = "org.yaml.snakeyaml.constructor.DuplicateKeyException": CONSTRUCTOR_EXCEPTION;
}

/// How much text a writer gathers before it passes that on.
const BATCH: usize = 1 << 15;

const BYTE_ORDER_MARK: char = '\u{feff}';

#[cold]
fn failure_at(class: &'static Class, problem: impl std::fmt::Display, place: Position) -> Thrown {
    error::throw_new(class, format!("{problem} at line {}, column {}", place.line, place.column).into())
}

/// The text that has arrived from a reader, and has not been used.
#[derive(Clone, Copy)]
struct Window<'a> {
    text: &'a str,
    start: Position,
    /// Whether the input ends with it.
    is_last: bool,
}

impl Window<'_> {
    fn place_of(&self, offset: usize) -> Position {
        self.start.after(self.text, 0..self.text.floor_char_boundary(offset))
    }
}

/// Shows `parse` more of `input` until it has a result, which it must for the last window. It also says how many
/// bytes it has used. It never sees a byte-order mark that starts the input.
fn read_with<T>(
    input: &Ref<Input>,
    mut parse: impl FnMut(Window) -> Result<(usize, Option<T>)>,
) -> Result<T> {
    let mut is_last = false;
    loop {
        let parsed = input.take(|all, start| {
            let text = all.strip_prefix(BYTE_ORDER_MARK).filter(|_| start == Position::START).unwrap_or(all);
            match parse(Window { text, start, is_last }) {
                Ok((0, result)) => (0, Ok(result)),
                Ok((used, result)) => (all.len() - text.len() + used, Ok(result)),
                Err(thrown) => (0, Err(thrown)),
            }
        });
        match parsed? {
            Some(result) => return Ok(result),
            None => is_last = !input.fill()?,
        }
    }
}

/// The value under `key` in a map of options, or `nil`.
fn option(options: &Value, key: &Value) -> Result<Value> {
    Ok(options.get(key)?.unwrap_or_default())
}

/// The text that a crate has made from text, as bytes.
fn text_of(bytes: &[u8]) -> Result<&str> {
    simdutf8::basic::from_utf8(bytes).map_err(|error| clj_runtime::throw!(IO_EXCEPTION, "{error}"))
}

/// The reader that `source` is, or one of that string.
fn input_of(source: &Value) -> Result<Ref<Input>> {
    match source.as_str() {
        Some(text) => Ok(Input::over(&clj_runtime::classes::READER, text)),
        None => Input::of(source).map(std::borrow::Cow::into_owned),
    }
}
