//! `java.util.regex`.
//!
//! A pattern's syntax is checked when it is made, which is quick. It has two engines, each built when a search
//! first needs it, and shared by patterns with the same source. The [automaton] is the faster, and is used
//! wherever it gives Java's answer. The backtracking [machine] does the rest.

mod anchor;
mod automaton;
mod classes;
mod code;
mod machine;
mod matcher;
mod replace;
mod search;
mod set;
mod syntax;
mod tree;

use std::sync::{Arc, Mutex, OnceLock};

use automaton::{Automaton, Demands};
use code::Code;
pub use matcher::Matcher;
pub use replace::{quote, quote_replacement};
use rustc_hash::{FxBuildHasher, FxHashMap};
pub use search::{Bounds, EndUse, Search};
use syntax::Outline;
use tree::Node;

use crate::heap::lock;
use crate::print::Printer;
use crate::{Class, Object, Ref, Result, Str, Text, Trace, Value, heap_type, throw};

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

/// A `java.util.regex.Pattern`.
#[derive(Trace)]
pub struct Pattern {
    source: Ref<Str>,
    program: Arc<Program>,
}

heap_type!(Pattern);

struct Program {
    flags: u32,
    outline: Outline,
    /// What a text must be like for an automaton to search it, if any can be.
    demands: Option<Demands>,
    /// One to search a text and one to match all of it, unless they are too large.
    automata: [OnceLock<Option<Automaton>>; 2],
    code: OnceLock<Box<Code>>,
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
        let (tree, outline) = syntax::parse(source.as_str(), flags)?;
        let demands = Demands::of(&tree);
        let program = Arc::new(Program {
            flags,
            outline,
            demands,
            automata: Default::default(),
            code: OnceLock::new(),
        });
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

    /// The engine in `slot`, which `build` makes the first time.
    #[inline]
    fn engine<'a, T>(&self, slot: &'a OnceLock<T>, build: impl FnOnce(&Node) -> Result<T>) -> Result<&'a T> {
        if let Some(engine) = slot.get() {
            return Ok(engine);
        }
        let (tree, _) = syntax::parse(self.source.as_str(), self.flags())?;
        build(&tree).map(|engine| slot.get_or_init(|| engine))
    }

    #[inline]
    fn automaton(&self, is_whole: bool) -> Result<Option<&Automaton>> {
        let slot = &self.program.automata[usize::from(is_whole)];
        self.engine(slot, |tree| Ok(Automaton::new(tree, is_whole))).map(Option::as_ref)
    }

    fn code(&self) -> Result<&Code> {
        let build = |tree: &Node| {
            Code::new(tree, self.group_count())
                .map(Box::new)
                .map_err(|error| throw!(PATTERN_SYNTAX_EXCEPTION, "{error}\n{}", self.source.as_str()))
        };
        self.engine(&self.program.code, build).map(Box::as_ref)
    }
}

impl Object for Pattern {
    const CLASS: Option<&'static Class> = Some(&crate::classes::PATTERN);

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(this.source.as_str());
        Ok(())
    }

    /// Escapes each bare double quote, stepping out of `\Q...\E` to do so.
    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        let out = printer.text();
        let mut chars = this.source.as_str().chars();
        let mut is_quoting = false;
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
