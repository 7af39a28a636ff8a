//! The main loop, collections and the prefixes that wrap a form.

use clj_runtime::{Keyword, Result, Str, Symbol, Value, classes, keyword, list, map, poll, throw, vector};

use crate::error::position_map;
use crate::{Position, Reader};

/// What comes next in the text.
pub(crate) enum Item {
    Form(Value),
    /// The delimiter that closes the enclosing collection.
    Closer,
    End,
}

pub(crate) const UNQUOTE: &str = "clojure.core/unquote";
pub(crate) const UNQUOTE_SPLICING: &str = "clojure.core/unquote-splicing";

/// The form `(operator arguments...)`.
pub(crate) fn call(operator: &str, arguments: Vec<Value>) -> Result<Value> {
    list::from_vec(arguments).conj(Symbol::parse(operator).into())
}

impl Reader<'_> {
    /// The next item, passing over comments and whatever else gives no form.
    pub(crate) fn item(&mut self, closer: Option<char>) -> Result<Item> {
        loop {
            poll()?;
            if let Some(form) = self.nesting.spliced.pop_front() {
                return Ok(Item::Form(form));
            }
            self.cursor.skip_blanks();
            let Some(c) = self.cursor.peek() else { return Ok(Item::End) };
            if Some(c) == closer {
                self.cursor.next();
                return Ok(Item::Closer);
            }
            if self.nesting.depth == 0 {
                (self.start, self.start_offset) = (self.cursor.position(), self.cursor.offset());
            }
            self.nesting.depth += 1;
            let outer = self.nesting.opened;
            if matches!(c, '(' | '[' | '{' | '"' | '#') {
                self.nesting.opened = Some(self.cursor.offset());
            }
            let form = self.starting_with(c)?;
            self.nesting.opened = outer;
            self.nesting.depth -= 1;
            if let Some(form) = form {
                return Ok(Item::Form(form));
            }
        }
    }

    /// A form that has to be there.
    pub(crate) fn form(&mut self) -> Result<Value> {
        match self.item(None)? {
            Item::Form(form) => Ok(form),
            Item::Closer | Item::End => Err(self.cursor.end_error("")),
        }
    }

    /// The next form of a collection that opened at `opened`, or `None` once `closer` is passed.
    pub(crate) fn member(&mut self, closer: char, opened: Position) -> Result<Option<Value>> {
        match self.item(Some(closer))? {
            Item::Form(form) => Ok(Some(form)),
            Item::Closer => Ok(None),
            Item::End if self.options.line_numbers => {
                Err(self.cursor.end_error(&format!(", starting at line {}", opened.line)))
            }
            Item::End => Err(self.cursor.end_error("")),
        }
    }

    /// The forms between the delimiter that is next and `closer`.
    pub(crate) fn members(&mut self, closer: char) -> Result<Vec<Value>> {
        let opened = self.cursor.position();
        self.cursor.next();
        std::iter::from_fn(|| self.member(closer, opened).transpose()).collect()
    }

    fn starting_with(&mut self, c: char) -> Result<Option<Value>> {
        let is_code = !self.options.edn;
        let form = match c {
            '(' => self.list(),
            '[' => self.members(']').map(vector::from_iter),
            '{' => self.map(),
            '%' if self.nesting.parameters.is_some() => self.parameter(),
            '^' => self.annotated(),
            '\'' | '@' | '~' | '`' if is_code => self.prefixed(c),
            ')' | ']' | '}' | '@' | '~' | '`' => {
                self.cursor.next();
                let complaint =
                    if ")]}".contains(c) { "Unmatched delimiter" } else { "Invalid leading character" };
                Err(throw!(RUNTIME_EXCEPTION, "{complaint}: {c}"))
            }
            '"' => self.string(),
            '\\' => self.character(),
            ';' => {
                self.cursor.skip_line();
                return Ok(None);
            }
            '#' => return self.dispatch(),
            _ => self.atom(),
        };
        form.map(Some)
    }

    pub(crate) fn list(&mut self) -> Result<Value> {
        let opened = self.cursor.position();
        let members = self.members(')')?;
        if members.is_empty() || !self.numbers_lists() {
            return Ok(list::from_vec(members));
        }
        list::from_vec(members).with_meta(position_map([keyword!("line"), keyword!("column")], opened)?)
    }

    fn numbers_lists(&self) -> bool {
        self.options.line_numbers && !self.options.edn
    }

    fn map(&mut self) -> Result<Value> {
        let mut members = self.members('}')?;
        if members.len() % 2 == 1 {
            return Err(throw!(RUNTIME_EXCEPTION, "Map literal must contain an even number of forms"));
        }
        map::from_literal(&mut members)
    }

    fn prefixed(&mut self, prefix: char) -> Result<Value> {
        self.cursor.next();
        let operator = match prefix {
            '`' => return crate::syntax_quote::expand(&self.form()?, self.resolver),
            '\'' => "quote",
            '@' => "clojure.core/deref",
            _ if self.cursor.peek().is_none() => return Err(self.cursor.end_error(" character")),
            _ if self.cursor.eat('@') => UNQUOTE_SPLICING,
            _ => UNQUOTE,
        };
        call(operator, vec![self.form()?])
    }

    /// `^metadata form`. What is written further out overrides what is further in.
    pub(crate) fn annotated(&mut self) -> Result<Value> {
        let at = self.cursor.position();
        self.cursor.next();
        let mut added = self.metadata()?;
        let target = self.form()?;
        if !target.is_instance(&classes::I_META) {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Metadata can only be applied to IMetas"));
        }
        if self.numbers_lists() && target.is_seq() {
            for (key, number) in [(keyword!("line"), at.line), (keyword!("column"), at.column)] {
                if added.get(key)?.is_none() {
                    added = added.assoc(key.clone(), Value::int(number as i32))?;
                }
            }
        }
        let merged = target.meta()?.non_nil().unwrap_or_else(map::empty).conj(added)?;
        target.with_meta(merged)
    }

    /// The map that the form after `^` is short for.
    fn metadata(&mut self) -> Result<Value> {
        let form = self.form()?;
        let mut entry = if form.is_a::<Symbol>() || form.is_a::<Str>() {
            [keyword!("tag").clone(), form]
        } else if form.is_a::<Keyword>() {
            [form, Value::TRUE]
        } else if form.is_vector() && !self.options.edn {
            [keyword!("param-tags").clone(), form]
        } else if form.is_map() {
            return Ok(form);
        } else {
            let vector = if self.options.edn { "" } else { ",Vector" };
            return Err(throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "Metadata must be Symbol,Keyword,String{vector} or Map"
            ));
        };
        map::from_distinct(&mut entry)
    }
}
