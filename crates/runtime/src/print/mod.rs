//! The printer. A type with a literal form overrides [`Object::print`](crate::Object::print) and
//! builds on the helpers here, which apply the `*print-...*` vars.

mod collections;
mod methods;
mod objects;
mod scalars;

pub use methods::consult_methods;
pub use scalars::CHARACTER_NAMES;

use crate::name::symbol_of;
use crate::var::core::{
    PRINT_DUP, PRINT_LENGTH, PRINT_LEVEL, PRINT_META, PRINT_NAMESPACE_MAPS, PRINT_READABLY,
};
use crate::{Keyword, Ref, Result, Str, Symbol, Text, Value, io, keyword, number, poll};

/// Whom the output is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// The reader, as with `pr`, unless `*print-readably*` is off.
    Readable,
    /// People, as with `print`.
    Plain,
}

/// One call of `pr` or `print`.
pub struct Printer<'a> {
    out: &'a mut Text,
    /// Where `out` is emptied to, if the output is not wanted as a string.
    writer: Option<&'a Value>,
    readably: bool,
    with_meta: bool,
    by_methods: bool,
    /// The classes that have been found to have no method of a program's.
    native_classes: Vec<&'static crate::Class>,
    /// How many collections are open.
    depth: i64,
}

/// The value of `*print-length*` or `*print-level*`.
fn limit(setting: Value) -> Result<Option<i64>> {
    setting.is_truthy().then(|| number::to_long(&setting)).transpose()
}

impl<'a> Printer<'a> {
    /// A printer that appends to `out`.
    pub fn new(out: &'a mut Text, style: Style) -> Printer<'a> {
        let readably =
            style == Style::Readable && PRINT_READABLY.get().is_truthy() || PRINT_DUP.get().is_truthy();
        let with_meta = readably && (PRINT_META.get().is_truthy() || PRINT_DUP.get().is_truthy());
        Printer {
            out,
            writer: None,
            readably,
            with_meta,
            by_methods: methods::are_consulted(),
            native_classes: Vec::new(),
            depth: 0,
        }
    }

    /// Runs `body` with a printer to `writer`, which also gets what was printed before a throw.
    pub fn to_writer(
        writer: &Value,
        style: Style,
        body: impl FnOnce(&mut Printer) -> Result<()>,
    ) -> Result<()> {
        let mut text = Text::with_capacity(64);
        let mut printer = Printer { writer: Some(writer), ..Printer::new(&mut text, style) };
        let outcome = body(&mut printer);
        printer.drain().and(outcome)
    }

    fn drain(&mut self) -> Result<()> {
        let Some(writer) = self.writer.filter(|_| !self.out.as_str().is_empty()) else { return Ok(()) };
        let written = io::write(writer, self.out.as_str());
        self.out.clear();
        written
    }

    /// Where the output goes.
    pub fn text(&mut self) -> &mut Text {
        self.out
    }

    /// Prints a value.
    pub fn value(&mut self, value: &Value) -> Result<()> {
        poll()?;
        if self.by_methods { self.by_method(value) } else { self.natively(value) }
    }

    /// Prints a value as its type does, whatever methods a program has added for it.
    pub fn natively(&mut self, value: &Value) -> Result<()> {
        if self.with_meta {
            self.metadata(&value.meta()?)?;
        }
        value.print(self)
    }

    fn metadata(&mut self, meta: &Value) -> Result<()> {
        let tag = match meta.iter().take(2).collect::<Result<Vec<_>>>()?.len() {
            0 => return Ok(()),
            1 => meta.get(keyword!("tag"))?.filter(Value::is_truthy),
            _ => None,
        };
        self.out.push('^');
        self.value(tag.as_ref().unwrap_or(meta))?;
        self.out.push(' ');
        Ok(())
    }

    /// Prints `items` with spaces between them.
    pub fn sequence(
        &mut self,
        open: &str,
        close: &str,
        items: impl IntoIterator<Item = Result<Value>>,
    ) -> Result<()> {
        self.delimited([open, " ", close], items.into_iter(), |printer, item| printer.value(&item))
    }

    /// Prints a map, as `#:ns{...}` if that is asked for and its keys allow it.
    pub fn map(&mut self, entries: impl IntoIterator<Item = Result<(Value, Value)>>) -> Result<()> {
        let mut entries = entries.into_iter().fuse();
        if !PRINT_NAMESPACE_MAPS.get().is_truthy() {
            return self.entries("{", entries);
        }
        let mut seen = Vec::new();
        let mut shared = None::<Ref<Str>>;
        for entry in entries.by_ref() {
            let (key, value) = entry?;
            shared = symbol_of(&key)
                .and_then(|symbol| symbol.namespace_string().cloned())
                .filter(|namespace| shared.is_none_or(|shared| shared.as_str() == namespace.as_str()));
            seen.push((key, value));
            if shared.is_none() {
                break;
            }
        }
        match shared {
            Some(namespace) => {
                let bare = seen.into_iter().map(|(key, value)| Ok((without_namespace(key), value)));
                self.entries(&format!("#:{}{{", namespace.as_str()), bare)
            }
            None => self.entries("{", seen.into_iter().map(Ok).chain(entries)),
        }
    }

    /// Prints keys and values as they are, between `open` and a closing brace.
    pub fn entries(
        &mut self,
        open: &str,
        entries: impl Iterator<Item = Result<(Value, Value)>>,
    ) -> Result<()> {
        self.delimited([open, ", ", "}"], entries, |printer, (key, value)| {
            printer.value(&key)?;
            printer.out.push(' ');
            printer.value(&value)
        })
    }

    fn delimited<T>(
        &mut self,
        [open, separator, close]: [&str; 3],
        mut items: impl Iterator<Item = Result<T>>,
        print_item: impl Fn(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        if limit(PRINT_LEVEL.get())?.is_some_and(|level| self.depth >= level) {
            self.out.push('#');
            return Ok(());
        }
        let length = limit(PRINT_LENGTH.get())?;
        self.out.push_str(open);
        self.depth += 1;
        for count in 0.. {
            // A step through a lazy seq may print too, or never end.
            self.drain()?;
            let Some(item) = items.next().transpose()? else { break };
            if count > 0 {
                self.out.push_str(separator);
            }
            if length == Some(count) {
                self.out.push_str("...");
                break;
            }
            print_item(self, item)?;
        }
        self.depth -= 1;
        self.out.push_str(close);
        Ok(())
    }
}

fn without_namespace(key: Value) -> Value {
    match symbol_of(&key) {
        Some(symbol) if key.is_a::<Keyword>() => Keyword::new(None, symbol.name()).into(),
        Some(symbol) => Symbol::from_strings(None, symbol.name_string().clone()).into(),
        None => key,
    }
}

/// Appends what a collection's `toString` gives.
pub fn write_readably(value: &Value, out: &mut Text) -> Result<()> {
    Printer::new(out, Style::Readable).value(value)
}

/// `pr-str` of one value.
pub fn pr_str(value: &Value) -> Result<String> {
    let mut text = Text::new();
    write_readably(value, &mut text)?;
    Ok(text.into())
}
