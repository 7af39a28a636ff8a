//! Text to forms, in Clojure's syntax or EDN's. It knows no evaluator: what depends on the running
//! program is asked of a [`Resolver`].
//!
//! ```
//! use clj_reader::{CurrentNamespace, ReadOptions, Reader};
//!
//! let mut reader = Reader::new("'a (b", &CurrentNamespace, ReadOptions::default());
//! assert_eq!(reader.read().unwrap().unwrap().to_string(), "(quote a)");
//! assert!(reader.read().unwrap_err().is_incomplete());
//! ```

mod conditional;
mod cursor;
mod dispatch;
mod error;
mod forms;
mod literals;
mod resolver;
mod syntax_quote;

use std::collections::VecDeque;

use clj_runtime::Value;
pub use clj_runtime::io::Position;
use cursor::Cursor;
pub use error::ReadError;
use forms::Item;
pub use resolver::{CurrentNamespace, Resolver};
pub use syntax_quote::{is_special, next_id, skip_ids_to};

/// How to read. The default suits a `.clj` file.
#[derive(Clone)]
pub struct ReadOptions {
    /// Read EDN, which has none of the syntax for code.
    pub edn: bool,
    /// Allow `#?` and `#?@`.
    pub conditionals: bool,
    /// Give allowed conditionals as data instead of choosing a branch.
    pub preserve_conditionals: bool,
    /// A set of features beyond `:clj-jit`, `:clj` and `:default`, or `nil`.
    pub features: Value,
    /// Give lists `:line` and `:column`, and read every line ending as a newline.
    pub line_numbers: bool,
    /// The position of the first character.
    pub origin: Position,
}

impl Default for ReadOptions {
    fn default() -> ReadOptions {
        ReadOptions {
            edn: false,
            conditionals: false,
            preserve_conditionals: false,
            features: Value::NIL,
            line_numbers: true,
            origin: Position::START,
        }
    }
}

/// Reads the forms of one text in turn.
pub struct Reader<'a> {
    source: &'a str,
    cursor: Cursor<'a>,
    resolver: &'a dyn Resolver,
    options: ReadOptions,
    start: Position,
    start_offset: usize,
    nesting: Nesting,
}

/// What the enclosing forms mean for the one being read.
#[derive(Default)]
struct Nesting {
    depth: usize,
    /// The offset of the innermost collection or string that is being read.
    opened: Option<usize>,
    /// Forms from `#?@` that come before any more text.
    spliced: VecDeque<Value>,
    /// Inside `#(...)`, the parameters used so far.
    parameters: Option<dispatch::Parameters>,
    /// Inside a conditional's branch that is not taken, where tags stay data.
    keeps_tags: bool,
}

impl<'a> Reader<'a> {
    /// A reader at the start of `source`, past any byte order mark.
    pub fn new(source: &'a str, resolver: &'a dyn Resolver, options: ReadOptions) -> Reader<'a> {
        let cursor = Cursor::new(source, options.origin, options.line_numbers);
        Reader {
            source,
            cursor,
            resolver,
            start: options.origin,
            start_offset: 0,
            options,
            nesting: Nesting::default(),
        }
    }

    /// The next form, or `None` if only blanks and comments are left.
    pub fn read(&mut self) -> Result<Option<Value>, ReadError> {
        self.nesting = Nesting::default();
        match self.item(None) {
            Ok(Item::Form(form)) => Ok(Some(form)),
            Ok(Item::Closer | Item::End) => Ok(None),
            Err(thrown) => {
                let opened = self
                    .nesting
                    .opened
                    .map(|offset| self.start.after(self.source, self.start_offset..offset));
                Err(ReadError::new(thrown.take(), self.cursor.position(), opened, self.cursor.ran_out()))
            }
        }
    }

    /// Where the last form started, whether or not it could be read.
    pub fn start(&self) -> Position {
        self.start
    }

    /// The bytes of the last form, or as much of it as could be read.
    pub fn span(&self) -> std::ops::Range<usize> {
        self.start_offset..self.offset()
    }

    /// Whether the source ended within the last form.
    pub fn ran_out(&self) -> bool {
        self.cursor.ran_out()
    }

    /// How many bytes of the source have been read.
    pub fn offset(&self) -> usize {
        self.cursor.offset()
    }
}
