//! CSV, for `clojure.data.csv`, by `csv_core`. That skips blank lines and accepts any quotes, so here a blank line
//! is made a row, and each quoted field is checked against how it would be written.

use std::sync::Mutex;

use clj_runtime::classes::{EOF_EXCEPTION, EXCEPTION, OBJECT};
use clj_runtime::heap::lock;
use clj_runtime::io::{self, Input};
use clj_runtime::{
    Object, Ref, Result, Thrown, Trace, Value, builtins, heap_type, number, poll, throw, vector,
};
use csv_core::ReadFieldResult;

use crate::{BATCH, Window, failure_at, input_of, read_with, text_of};

/// How many rows are read at once, if they have arrived.
const ROWS: usize = 32;

#[derive(Trace)]
struct Parser {
    input: Ref<Input>,
    rows: Mutex<Rows>,
}

heap_type!(Parser);

impl Object for Parser {}

struct Rows {
    reader: csv_core::Reader,
    quote: u8,
    field: Vec<u8>,
    /// Whether the last row ended with a return, so that a line feed may still belong to it.
    is_after_return: bool,
}

enum Row {
    /// It took this many bytes.
    Whole(usize),
    Unfinished,
    /// The quote at this offset is never closed.
    Unclosed(usize),
    /// What is at this offset follows a closing quote.
    Stray(usize),
}

fn append_quoted(field: &[u8], quote: u8, out: &mut Vec<u8>) {
    let start = out.len() + 1;
    out.resize(start + 2 * field.len() + 1, quote);
    let (_, _, length) = csv_core::quote(field, &mut out[start..], quote, quote, true);
    out.truncate(start + length + 1);
}

impl Rows {
    /// Goes back to the start of a row. A blank line keeps the reader from looking for a byte-order mark.
    fn restart(&mut self) {
        self.reader.reset();
        self.reader.read_field(b"\n", &mut self.field);
    }

    /// What is wrong with the field at `start`, which was written as `raw` and has `length` bytes, if anything.
    fn check_quotes(&self, raw: &[u8], length: usize, start: usize) -> Option<Row> {
        let field = &self.field[..length];
        let quotes = field.iter().filter(|&&byte| byte == self.quote).count();
        if raw.len() == length + quotes + 2 && raw.last() == Some(&self.quote) {
            return None;
        }
        let mut proper = Vec::new();
        append_quoted(field, self.quote, &mut proper);
        let same = raw.iter().zip(&proper).take_while(|(a, b)| a == b).count();
        Some(if same == raw.len() { Row::Unclosed(start) } else { Row::Stray(start + same + 1) })
    }

    /// Reads the row that is at `start` into `fields`.
    fn read(&mut self, window: Window, start: usize, fields: &mut Vec<Value>) -> Result<Row> {
        let bytes = window.text.as_bytes();
        if matches!(bytes[start], b'\n' | b'\r') {
            fields.push("".into());
            return Ok(Row::Whole(1));
        }
        let (mut field_start, mut offset, mut length) = (start, start, 0);
        loop {
            if offset == bytes.len() && !window.is_last {
                return Ok(Row::Unfinished);
            }
            let (result, read, written) = self.reader.read_field(&bytes[offset..], &mut self.field[length..]);
            offset += read;
            length += written;
            match result {
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::OutputFull => self.field.resize(2 * self.field.len(), 0),
                ReadFieldResult::End => return Ok(Row::Whole(offset - start)),
                ReadFieldResult::Field { record_end } => {
                    let raw = &bytes[field_start..offset - usize::from(read > 0)];
                    if raw.first() != Some(&self.quote) {
                        fields.push(window.text.get(field_start..field_start + raw.len()).into());
                    } else if let Some(fault) = self.check_quotes(raw, length, field_start) {
                        return Ok(fault);
                    } else {
                        fields.push(text_of(&self.field[..length])?.into());
                    }
                    if record_end {
                        return Ok(Row::Whole(offset - start));
                    }
                    (field_start, length) = (offset, 0);
                }
            }
        }
    }

    /// The next rows. One that is wrong throws only when it is the first.
    fn read_some(&mut self, window: Window) -> Result<(usize, Option<Value>)> {
        let bytes = window.text.as_bytes();
        let mut rows = Vec::with_capacity(ROWS);
        let mut fields = Vec::new();
        let mut used = 0;
        self.restart();
        while used < bytes.len() && rows.len() < ROWS {
            if std::mem::take(&mut self.is_after_return) && bytes[used] == b'\n' {
                used += 1;
                continue;
            }
            match self.read(window, used, &mut fields)? {
                Row::Whole(length) => used += length,
                Row::Unclosed(offset) if rows.is_empty() => return Err(unclosed(window, offset)),
                Row::Stray(offset) if rows.is_empty() => return Err(stray(window, offset)),
                _ => break,
            }
            self.is_after_return = bytes[used - 1] == b'\r';
            rows.push(vector::from_arguments(&mut fields));
            fields.clear();
        }
        Ok((used, (window.is_last || !rows.is_empty()).then(|| vector::from_arguments(&mut rows))))
    }
}

fn unclosed(window: Window, offset: usize) -> Thrown {
    failure_at(
        &EOF_EXCEPTION,
        "CSV error (unexpected end of file) in the quotes that open",
        window.place_of(offset),
    )
}

fn stray(window: Window, offset: usize) -> Thrown {
    let found = window.text.get(offset..).and_then(|rest| rest.chars().next()).unwrap_or_default();
    failure_at(&EXCEPTION, format_args!("CSV error (unexpected character: {found})"), window.place_of(offset))
}

/// The separator and the quote, each given as a character or its code.
fn punctuation(separator: &Value, quote: &Value) -> Result<(u8, u8)> {
    let byte = |value: &Value| {
        let code = value.as_char().map(i64::from).or_else(|| number::as_fixed_integer(value));
        code.and_then(|code| u8::try_from(code).ok())
            .filter(|byte| byte.is_ascii() && !b"\r\n".contains(byte))
    };
    byte(separator).zip(byte(quote)).filter(|(separator, quote)| separator != quote).ok_or_else(|| {
        throw!(
            ILLEGAL_ARGUMENT_EXCEPTION,
            "A CSV separator and quote must be two ASCII characters that end no line, not {separator} and {quote}"
        )
    })
}

#[builtins]
impl clj_jit::rt {
    /// Returns a parser of the CSV in source, which is a string or a reader.
    fn csv_parser(source: &Value, separator: &Value, quote: &Value) -> Result<Value> {
        let (separator, quote) = punctuation(separator, quote)?;
        let reader = csv_core::ReaderBuilder::new().delimiter(separator).quote(quote).build();
        let rows = Mutex::new(Rows { reader, quote, field: vec![0; 256], is_after_return: false });
        Ok(Ref::new(Parser { input: input_of(source)?, rows }).into())
    }

    /// Returns a vector of the next few rows of parser, which is empty only at the end of its input.
    fn csv_rows(parser: &Value) -> Result<Value> {
        let parser = parser.expect::<Parser>(&OBJECT)?;
        read_with(&parser.input, |window| lock(&parser.rows).read_some(window))
    }

    /// Writes rows to writer, each followed by newline. A cell is quoted if its text satisfies should-quote, or if
    /// it must be when that is nil.
    fn csv_write(
        writer: &Value,
        rows: Value,
        separator: &Value,
        quote: &Value,
        should_quote: &Value,
        newline: &str,
    ) -> Result<()> {
        let (separator, quote) = punctuation(separator, quote)?;
        let rules = csv_core::WriterBuilder::new().delimiter(separator).quote(quote).build();
        let mut out = Vec::new();
        for row in rows.into_items() {
            poll()?;
            for (index, cell) in row?.into_items().enumerate() {
                let text =
                    cell?.non_nil().map_or_else(|| Ok(clj_runtime::Str::new("")), |cell| cell.to_text())?;
                let field = text.as_str().as_bytes();
                out.extend((index > 0).then_some(separator));
                let is_quoted = if should_quote.is_nil() {
                    rules.should_quote(field)
                } else {
                    should_quote.call([text.clone().into()])?.is_truthy()
                };
                if is_quoted {
                    append_quoted(field, quote, &mut out)
                } else {
                    out.extend(field)
                }
                if out.len() > BATCH {
                    io::write(writer, text_of(&out)?).map(|()| out.clear())?;
                }
            }
            // Each row goes at once, since making the next may be slow or may fail.
            out.extend(newline.as_bytes());
            io::write(writer, text_of(&out)?).map(|()| out.clear())?;
        }
        Ok(())
    }
}
