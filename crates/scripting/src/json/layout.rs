//! Puts JSON's tokens in order, with the white space that cheshire would. `serde_json` spells strings and numbers.

use clj_runtime::error::throw_new;
use clj_runtime::{Result, Text, Thrown, Value, keyword, number};
use serde::Serialize;

use super::MOST_DEPTH;
use super::strings::Escapes;
use crate::{JSON_GENERATION_EXCEPTION, option};

#[cold]
pub(super) fn refusal(problem: &str) -> Thrown {
    throw_new(&JSON_GENERATION_EXCEPTION, problem.into())
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bracket {
    Array,
    Object,
}

/// What was last written in the innermost array or object, or outside them all.
#[derive(Clone, Copy, Default, PartialEq)]
enum Last {
    #[default]
    Nothing,
    Key,
    Value,
}

/// The options of a pretty printer.
struct Pretty {
    indentation: String,
    line_break: String,
    indents_arrays: bool,
    indents_objects: bool,
    before_items: Option<String>,
    after_items: Option<String>,
    after_key: String,
    /// How many of the open brackets indent.
    level: usize,
}

impl Pretty {
    fn of(options: &Value) -> Result<Pretty> {
        let text = |key| option(options, key).map(|value| value.as_str().map(String::from));
        Ok(Pretty {
            indentation: text(keyword!("indentation"))?.unwrap_or_default(),
            line_break: text(keyword!("line-break"))?.unwrap_or_default(),
            indents_arrays: option(options, keyword!("indent-arrays?"))?.is_truthy(),
            indents_objects: option(options, keyword!("indent-objects?"))?.is_truthy(),
            before_items: text(keyword!("before-array-values"))?,
            after_items: text(keyword!("after-array-values"))?,
            after_key: text(keyword!("object-field-value-separator"))?.unwrap_or_else(|| " : ".into()),
            level: 0,
        })
    }

    fn indents(&self, bracket: Bracket) -> bool {
        if bracket == Bracket::Array { self.indents_arrays } else { self.indents_objects }
    }

    /// Writes `chosen`, or else the usual space, inside `bracket`.
    fn gap(&self, bracket: Bracket, chosen: Option<&String>, out: &mut Vec<u8>) {
        match chosen {
            Some(text) if bracket == Bracket::Array => out.extend(text.as_bytes()),
            _ if self.indents(bracket) => {
                out.extend(self.line_break.as_bytes());
                (0..self.level).for_each(|_| out.extend(self.indentation.as_bytes()));
            }
            _ => out.push(b' '),
        }
    }
}

#[derive(Default)]
pub(super) struct Layout {
    pub(super) out: Vec<u8>,
    open: Vec<Bracket>,
    last: Last,
    pretty: Option<Box<Pretty>>,
    is_ascii: bool,
    has_bare_keys: bool,
}

impl Layout {
    pub(super) fn new(options: &Value) -> Result<Layout> {
        let pretty = option(options, keyword!("pretty"))?;
        Ok(Layout {
            out: Vec::with_capacity(512),
            pretty: pretty.is_truthy().then(|| Pretty::of(&pretty).map(Box::new)).transpose()?,
            is_ascii: option(options, keyword!("escape-non-ascii"))?.is_truthy(),
            has_bare_keys: option(options, keyword!("quote-field-names"))?.is(&Value::FALSE),
            ..Layout::default()
        })
    }

    #[inline]
    fn separate(&mut self, bracket: Bracket) {
        if self.last == Last::Value {
            self.out.push(b',');
        }
        if let Some(pretty) = &self.pretty {
            pretty.gap(
                bracket,
                pretty.before_items.as_ref().filter(|_| self.last == Last::Nothing),
                &mut self.out,
            );
        }
    }

    #[inline]
    fn before_value(&mut self) -> Result<()> {
        match self.open.last() {
            _ if self.last == Last::Key => {}
            Some(Bracket::Array) => self.separate(Bracket::Array),
            Some(Bracket::Object) => {
                return Err(refusal("Cannot write a value where a JSON object needs a key"));
            }
            None => self.out.extend((self.last == Last::Value).then_some(b' ')),
        }
        self.last = Last::Value;
        Ok(())
    }

    #[inline]
    fn spell(&mut self, scalar: &(impl Serialize + ?Sized)) -> Result<()> {
        let mut serializer =
            serde_json::Serializer::with_formatter(&mut self.out, Escapes { is_ascii: self.is_ascii });
        scalar.serialize(&mut serializer).map_err(|error| refusal(&error.to_string()))
    }

    #[inline]
    pub(super) fn scalar(&mut self, scalar: &(impl Serialize + ?Sized)) -> Result<()> {
        self.before_value()?;
        self.spell(scalar)
    }

    /// Writes a value that is JSON already.
    pub(super) fn verbatim(&mut self, json: &str) -> Result<()> {
        self.before_value().map(|()| self.out.extend(json.as_bytes()))
    }

    pub(super) fn double(&mut self, x: f64) -> Result<()> {
        // Java and the crate use an exponent at different sizes.
        if x == 0.0 || (1e-3..1e7).contains(&x.abs()) {
            return self.scalar(&x);
        }
        let mut text = Text::new();
        number::write_double(x, &mut text);
        if x.is_finite() { self.verbatim(text.as_str()) } else { self.scalar(text.as_str()) }
    }

    #[inline]
    pub(super) fn key(&mut self, name: &str) -> Result<()> {
        if self.open.last() != Some(&Bracket::Object) || self.last == Last::Key {
            return Err(refusal("Cannot write a key where JSON needs a value"));
        }
        self.separate(Bracket::Object);
        let start = self.out.len();
        self.spell(name)?;
        if self.has_bare_keys {
            self.out.pop();
            self.out.remove(start);
        }
        match &self.pretty {
            Some(pretty) => self.out.extend(pretty.after_key.as_bytes()),
            None => self.out.push(b':'),
        }
        self.last = Last::Key;
        Ok(())
    }

    #[inline]
    pub(super) fn begin(&mut self, bracket: Bracket) -> Result<()> {
        if self.open.len() == MOST_DEPTH {
            return Err(refusal(&format!("Cannot write JSON that is nested more than {MOST_DEPTH} deep")));
        }
        self.before_value()?;
        self.out.push(if bracket == Bracket::Array { b'[' } else { b'{' });
        self.open.push(bracket);
        self.last = Last::Nothing;
        if let Some(pretty) = &mut self.pretty {
            pretty.level += usize::from(pretty.indents(bracket));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn end(&mut self, bracket: Bracket) -> Result<()> {
        if self.last == Last::Key || self.open.pop_if(|open| *open == bracket).is_none() {
            return Err(refusal("Cannot end a JSON array or object here"));
        }
        if let Some(pretty) = &mut self.pretty {
            pretty.level -= usize::from(pretty.indents(bracket));
            if self.last == Last::Value || bracket == Bracket::Array && pretty.after_items.is_some() {
                pretty.gap(bracket, pretty.after_items.as_ref(), &mut self.out);
            } else {
                self.out.push(b' ');
            }
        }
        self.out.push(if bracket == Bracket::Array { b']' } else { b'}' });
        self.last = Last::Value;
        Ok(())
    }
}
