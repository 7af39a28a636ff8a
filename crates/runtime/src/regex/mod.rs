//! `java.util.regex`, on the `fancy-regex` engine.
//!
//! A pattern's syntax is checked when it is made, which is quick. The engine is built at its first
//! search, and patterns with the same source share it.

mod classes;
mod matcher;
mod replace;
mod search;
mod syntax;

use std::sync::{Arc, Mutex, OnceLock};

use fancy_regex::{Regex, RegexBuilder};
pub use matcher::Matcher;
pub use replace::{quote, quote_replacement};
use rustc_hash::{FxBuildHasher, FxHashMap};
pub use search::Search;
use syntax::{Outline, Subject};

use crate::heap::lock;
use crate::print::Printer;
use crate::{Class, Object, Ref, Result, Str, Text, Value, Visitor, heap_type, throw};

/// The flags of `Pattern.compile`.
pub mod flag {
    /// `(?d)`: only a newline ends a line.
    pub const UNIX_LINES: u32 = 0x01;
    /// `(?i)`: ASCII letters match in either case.
    pub const CASE_INSENSITIVE: u32 = 0x02;
    /// `(?x)`: blanks and `#` comments are ignored.
    pub const COMMENTS: u32 = 0x04;
    /// `(?m)`: `^` and `$` match at each line.
    pub const MULTILINE: u32 = 0x08;
    /// No character is special.
    pub const LITERAL: u32 = 0x10;
    /// `(?s)`: a dot matches line endings too.
    pub const DOTALL: u32 = 0x20;
    /// `(?u)`: ignoring case applies to all letters.
    pub const UNICODE_CASE: u32 = 0x40;
    /// `(?U)`: `\w`, `\d`, `\s` and the POSIX classes go beyond ASCII.
    pub const UNICODE_CHARACTER_CLASS: u32 = 0x100;
}

const MAX_REMEMBERED: usize = 256;
const MAX_ENGINE_BYTES: usize = 256 << 20;

/// A `java.util.regex.Pattern`.
pub struct Pattern {
    source: Ref<Str>,
    program: Arc<Program>,
}

heap_type!(Pattern);

struct Program {
    flags: u32,
    outline: Outline,
    /// One for each sort of [`Subject`], to search it or to match all of it.
    engines: [OnceLock<Box<Regex>>; 8],
}

impl Pattern {
    /// `Pattern.compile`.
    pub fn new(source: Ref<Str>, flags: u32) -> Result<Ref<Pattern>> {
        static RECENT: Mutex<FxHashMap<Box<str>, Arc<Program>>> =
            Mutex::new(FxHashMap::with_hasher(FxBuildHasher));
        let mut recent = lock(&RECENT);
        if let Some(program) = recent.get(source.as_str()).filter(|program| program.flags == flags) {
            return Ok(Ref::new(Pattern { source, program: program.clone() }));
        }
        let (_, outline) = syntax::translate(source.as_str(), flags, Subject::default())?;
        let program = Arc::new(Program { flags, outline, engines: Default::default() });
        if recent.len() == MAX_REMEMBERED {
            recent.clear();
        }
        recent.insert(source.as_str().into(), program.clone());
        Ok(Ref::new(Pattern { source, program }))
    }

    /// The pattern that `value` is.
    pub fn of(value: &Value) -> Result<&Ref<Pattern>> {
        value.expect(&crate::classes::PATTERN)
    }

    /// The text it was made from.
    pub fn source(&self) -> &Ref<Str> {
        &self.source
    }

    /// The [`flag`]s it was made with.
    pub fn flags(&self) -> u32 {
        self.program.flags
    }

    /// How many capturing groups it has.
    pub fn group_count(&self) -> usize {
        self.program.outline.groups
    }

    /// The number of the group called `name`.
    pub fn group_named(&self, name: &str) -> Option<usize> {
        self.program.outline.group_named(name)
    }

    #[inline]
    fn engine(&self, subject: Subject, to_the_end: bool) -> Result<&Regex> {
        let index = usize::from(subject.is_ascii) << 2
            | usize::from(subject.is_one_line) << 1
            | usize::from(to_the_end);
        let slot = &self.program.engines[index];
        match slot.get() {
            Some(engine) => Ok(engine),
            None => self.build(subject, to_the_end).map(|engine| &**slot.get_or_init(|| engine)),
        }
    }

    #[cold]
    fn build(&self, subject: Subject, to_the_end: bool) -> Result<Box<Regex>> {
        let (translated, _) = syntax::translate(self.source.as_str(), self.flags(), subject)?;
        let translated = if to_the_end { format!(r"\A(?:{translated})\z") } else { translated };
        let built = RegexBuilder::new(&translated)
            .backtrack_limit(usize::MAX)
            .delegate_size_limit(MAX_ENGINE_BYTES)
            .build();
        built
            .map(Box::new)
            .map_err(|error| throw!(PATTERN_SYNTAX_EXCEPTION, "{error}\n{}", self.source.as_str()))
    }
}

impl Object for Pattern {
    fn class(_: &Ref<Self>) -> &'static Class {
        &crate::classes::PATTERN
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.source);
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(this.source.as_str());
        Ok(())
    }

    /// Escapes each bare double quote, stepping out of `\Q...\E` to do so.
    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        let (out, mut chars, mut is_quoting) = (printer.text(), this.source.as_str().chars(), false);
        out.push_str("#\"");
        while let Some(c) = chars.next() {
            match c {
                '"' => out.push_str(if is_quoting { r#"\E\"\Q"# } else { r#"\""# }),
                '\\' => {
                    let escaped = chars.next();
                    is_quoting = if is_quoting { escaped != Some('E') } else { escaped == Some('Q') };
                    out.extend([c].into_iter().chain(escaped));
                }
                _ => out.push(c),
            }
        }
        out.push('"');
        Ok(())
    }
}
