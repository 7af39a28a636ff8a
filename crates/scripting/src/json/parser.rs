//! Builds values from `jiter`'s tokens. What is open is on a stack of ours, so parsing can stop after any token
//! to wait for more text, and holds none that it has passed.

use std::fmt::Display;

use clj_runtime::classes::OBJECT;
use clj_runtime::io::Input;
use clj_runtime::number::{BigInteger, Decimal, parse_big};
use clj_runtime::{
    Guarded, Object, Ref, Result, Text, Thrown, Trace, Value, builtins, heap_type, keyword, map, poll, vector,
};
use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType as Problem, NumberAny, NumberInt, Peek};

use super::{MOST_DEPTH, strings};
use crate::{JSON_EOF_EXCEPTION, JSON_PARSE_EXCEPTION, Window, failure_at, option, read_with};

#[derive(Trace)]
struct Parser {
    input: Ref<Input>,
    /// `true` for keywords, a function, or neither for strings.
    key_fn: Value,
    array_fn: Value,
    has_decimals: bool,
    allows_non_numbers: bool,
    allows_controls: bool,
    refuses_duplicates: bool,
    recent_keys: Guarded<Vec<Value>>,
}

heap_type!(Parser);

impl Object for Parser {}

/// An array or object whose end has not been met.
struct Open {
    /// Where its contents start among the builder's items.
    start: usize,
    is_object: bool,
    /// The collection that an array goes into, or `nil` for a vector.
    target: Value,
}

/// Why a step was not taken. It has then changed nothing.
enum Stop {
    Starved,
    Thrown(Thrown),
}

impl From<Thrown> for Stop {
    fn from(thrown: Thrown) -> Stop {
        Stop::Thrown(thrown)
    }
}

type Step<T = ()> = std::result::Result<T, Stop>;

struct Tokens<'a> {
    window: Window<'a>,
    jiter: Jiter<'a>,
    /// Where in the window `jiter` started.
    base: usize,
    parser: &'a Parser,
}

impl<'a> Tokens<'a> {
    fn new(parser: &'a Parser, window: Window<'a>, base: usize) -> Tokens<'a> {
        let jiter = Jiter::new(&window.text.as_bytes()[base..]);
        let jiter = if parser.allows_non_numbers { jiter.with_allow_inf_nan() } else { jiter };
        Tokens { window, jiter, base, parser }
    }

    fn offset(&self) -> usize {
        self.base + self.jiter.current_index()
    }

    #[cold]
    fn invalid(&self, problem: impl Display, offset: usize) -> Stop {
        failure_at(
            &JSON_PARSE_EXCEPTION,
            format_args!("Invalid JSON: {problem}"),
            self.window.place_of(offset),
        )
        .into()
    }

    #[cold]
    fn at_end(&self) -> Stop {
        if !self.window.is_last {
            return Stop::Starved;
        }
        let end = self.window.place_of(self.window.text.len());
        failure_at(&JSON_EOF_EXCEPTION, "Invalid JSON: unexpected end of input", end).into()
    }

    #[cold]
    fn stop(&self, error: JiterError) -> Stop {
        match error.error_type {
            JiterErrorType::JsonError(
                Problem::EofWhileParsingList
                | Problem::EofWhileParsingObject
                | Problem::EofWhileParsingString
                | Problem::EofWhileParsingValue,
            ) => self.at_end(),
            JiterErrorType::JsonError(Problem::NumberOutOfRange) => {
                self.invalid("a number has more than 4300 digits", self.base + error.index)
            }
            JiterErrorType::WrongType { .. } => self.invalid("expected value", self.base + error.index),
            problem => self.invalid(problem, self.base + error.index),
        }
    }

    /// Reads the first string after `from` again, if `error` is only that it holds what cheshire allows.
    #[cold]
    fn recover(&mut self, error: JiterError, from: usize, is_key: bool) -> Step<Text> {
        match error.error_type {
            JiterErrorType::JsonError(Problem::ControlCharacterWhileParsingString)
                if self.parser.allows_controls => {}
            JiterErrorType::JsonError(
                Problem::LoneLeadingSurrogateInHexEscape
                | Problem::UnexpectedEndOfHexEscape
                | Problem::InvalidUnicodeCodePoint,
            ) => {}
            _ => return Err(self.stop(error)),
        }
        let text = self.window.text;
        let start = from + text[from..].find('"').unwrap_or_default();
        let (string, mut end) = match strings::read_leniently(&text[start..]) {
            Some(Ok((string, length))) => (string, start + length),
            Some(Err(error)) if !error.is_eof() => {
                return Err(self.invalid("invalid escape in the string", start));
            }
            _ => return Err(self.at_end()),
        };
        if is_key {
            end = text.len() - text[end..].trim_ascii_start().len();
            match text.as_bytes().get(end) {
                Some(b':') => end += 1,
                Some(_) => return Err(self.invalid(Problem::ExpectedColon, end)),
                None => return Err(self.at_end()),
            }
        }
        *self = Tokens::new(self.parser, self.window, end);
        Ok(string)
    }

    #[inline]
    fn number(&mut self, peek: Peek) -> Step<Value> {
        let start = self.offset();
        let number = match self.jiter.known_number(peek) {
            Ok(NumberAny::Int(NumberInt::Int(n))) => n.into(),
            Ok(NumberAny::Float(x)) if !self.parser.has_decimals => x.into(),
            _ => self.exact_number(peek, start)?,
        };
        // More digits may be on their way.
        if self.offset() == self.window.text.len() && !self.window.is_last {
            Err(Stop::Starved)
        } else {
            Ok(number)
        }
    }

    fn exact_number(&mut self, peek: Peek, start: usize) -> Step<Value> {
        *self = Tokens::new(self.parser, self.window, start);
        self.jiter.known_number_bytes(peek).map(drop).map_err(|error| self.stop(error))?;
        let text = &self.window.text[start..self.offset()];
        Ok(match text.parse::<i64>() {
            Ok(n) => n.into(),
            _ if text.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit()) => {
                BigInteger::java(parse_big(text, 10)?)
            }
            _ if self.parser.has_decimals && !text.contains(['N', 'I']) => Decimal::parse(text)?.into(),
            _ => text.parse::<f64>().map_err(|_| self.invalid(Problem::InvalidNumber, start))?.into(),
        })
    }
}

struct Builder<'a> {
    parser: &'a Parser,
    items: Vec<Value>,
    open: Vec<Open>,
    /// Whether a value comes next, rather than what follows one.
    expects_value: bool,
    /// The last key as it was written, if there is an `array_fn` to give it to.
    field: Value,
    recent_keys: Vec<Value>,
    /// How many items of the outermost array to stop after, if that is read in parts.
    part: Option<usize>,
}

impl Builder<'_> {
    fn new(parser: &Parser, part: Option<usize>) -> Builder<'_> {
        let mut recent_keys = parser.recent_keys.replace(Vec::new());
        recent_keys.resize(strings::KEY_SLOTS, Value::NIL);
        let items = Vec::with_capacity(64);
        Builder { parser, items, open: Vec::new(), expects_value: true, field: Value::NIL, recent_keys, part }
    }

    #[inline]
    fn add(&mut self, value: Value) {
        self.items.push(value);
        self.expects_value = false;
    }

    #[inline]
    fn add_key(&mut self, name: &str) -> Result<()> {
        let key_fn = &self.parser.key_fn;
        let key = strings::key(&mut self.recent_keys, name, key_fn.is(&Value::TRUE));
        self.items.push(if key_fn.is_truthy() && !key_fn.is(&Value::TRUE) {
            key_fn.call([key])?
        } else {
            key
        });
        if self.parser.array_fn.is_truthy() {
            self.field = name.into();
        }
        self.expects_value = true;
        Ok(())
    }

    /// Takes an object's next key, and says whether there was one.
    #[inline]
    fn key(&mut self, tokens: &mut Tokens, is_first: bool) -> Step<bool> {
        let from = tokens.offset();
        match if is_first { tokens.jiter.known_object() } else { tokens.jiter.next_key() } {
            Ok(None) => return Ok(false),
            Ok(Some(name)) => self.add_key(name)?,
            Err(error) => self.add_key(tokens.recover(error, from, true)?.as_str())?,
        }
        Ok(true)
    }

    fn array_target(&self) -> Result<Value> {
        match self.open.last() {
            _ if !self.parser.array_fn.is_truthy() => Ok(Value::NIL),
            None if self.part.is_some() => Ok(Value::NIL),
            Some(Open { is_object: true, .. }) => self.parser.array_fn.call([self.field.clone()]),
            _ => self.parser.array_fn.call([Value::NIL]),
        }
    }

    fn begin(&mut self, tokens: &mut Tokens, is_object: bool) -> Step {
        if self.open.len() == MOST_DEPTH {
            return Err(tokens.invalid(format_args!("nested more than {MOST_DEPTH} deep"), tokens.offset()));
        }
        poll()?;
        let start = self.items.len();
        let (has_contents, target) = if is_object {
            (self.key(tokens, true)?, Value::NIL)
        } else {
            (tokens.jiter.known_array().map_err(|error| tokens.stop(error))?.is_some(), self.array_target()?)
        };
        self.open.push(Open { start, is_object, target });
        if has_contents { Ok(()) } else { self.end(tokens) }
    }

    fn end(&mut self, tokens: &Tokens) -> Step {
        let Some(Open { start, is_object, target }) = self.open.pop() else { return Ok(()) };
        let contents = &mut self.items[start..];
        let value = if is_object {
            object(contents, tokens)?
        } else if target.is_nil() {
            vector::from_arguments(contents)
        } else {
            contents.iter_mut().map(Value::take).try_fold(target, Value::conj)?
        };
        self.items.truncate(start);
        self.add(value);
        Ok(())
    }

    #[inline]
    fn value(&mut self, tokens: &mut Tokens) -> Step {
        let peek = tokens.jiter.peek().map_err(|error| tokens.stop(error))?;
        let value = match peek {
            Peek::Array | Peek::Object => return self.begin(tokens, peek == Peek::Object),
            Peek::Null => tokens.jiter.known_null().map_err(|error| tokens.stop(error))?.into(),
            Peek::True | Peek::False => {
                tokens.jiter.known_bool(peek).map_err(|error| tokens.stop(error))?.into()
            }
            Peek::String => {
                let from = tokens.offset();
                match tokens.jiter.known_str() {
                    Ok(text) => text.into(),
                    Err(error) => tokens.recover(error, from, false)?.into(),
                }
            }
            _ => tokens.number(peek)?,
        };
        if self.open.is_empty() && peek != Peek::String {
            let is_joined =
                |next: char| if peek.is_num() { !next.is_ascii_whitespace() } else { next.is_alphanumeric() };
            if tokens.window.text[tokens.offset()..].starts_with(is_joined) {
                return Err(tokens.invalid(Problem::TrailingCharacters, tokens.offset()));
            }
        }
        self.add(value);
        Ok(())
    }

    /// Takes one token, and says whether there is more to do.
    #[inline]
    fn step(&mut self, tokens: &mut Tokens) -> Step<bool> {
        match self.open.last() {
            _ if self.expects_value => self.value(tokens)?,
            None => return Ok(false),
            Some(Open { is_object: true, .. }) => {
                if !self.key(tokens, false)? {
                    self.end(tokens)?;
                }
            }
            Some(_) if self.open.len() == 1 && self.part == Some(self.items.len()) => self.end(tokens)?,
            Some(_) => match tokens.jiter.array_step().map_err(|error| tokens.stop(error))? {
                Some(_) => self.expects_value = true,
                None => self.end(tokens)?,
            },
        }
        Ok(true)
    }

    fn build(mut self) -> Result<Value> {
        let parser = self.parser;
        let value = read_with(&parser.input, |window| {
            let mut tokens = Tokens::new(parser, window, 0);
            loop {
                let used = tokens.offset();
                match self.step(&mut tokens) {
                    Ok(true) => {}
                    Ok(false) => return Ok((used, Some(self.items.pop().unwrap_or_default()))),
                    Err(Stop::Starved) => return Ok((used, None)),
                    Err(Stop::Thrown(thrown)) => return Err(thrown),
                }
            }
        });
        parser.recent_keys.set(self.recent_keys);
        value
    }
}

/// Whether the keys among `pairs` are strings or keywords that all differ.
#[inline]
fn has_distinct_names(pairs: &[[Value; 2]]) -> bool {
    pairs.iter().enumerate().all(|(index, [key, _])| match key.as_str() {
        Some(name) => pairs[..index].iter().all(|[other, _]| other.as_str() != Some(name)),
        None => key.is_a::<clj_runtime::Keyword>() && pairs[..index].iter().all(|[other, _]| !other.is(key)),
    })
}

/// The map of the keys and values that alternate in `contents`.
fn object(contents: &mut [Value], tokens: &Tokens) -> Step<Value> {
    let (pairs, _) = contents.as_chunks_mut();
    let is_small = pairs.len() <= map::ARRAY_LIMIT;
    if is_small && has_distinct_names(pairs) {
        return Ok(map::from_distinct(contents)?);
    }
    let mut object = if is_small { map::empty() } else { map::empty_hash_map() };
    for [key, value] in pairs {
        if tokens.parser.refuses_duplicates && object.contains(key)? {
            return Err(tokens.invalid(
                format_args!("Duplicate field {key} in the object that ends"),
                tokens.offset() - 1,
            ));
        }
        object = object.assoc(key.take(), value.take())?;
    }
    Ok(object)
}

#[builtins]
impl clj_jit::rt {
    /// Returns a parser of the JSON in source, which is a string or a reader. features is a map of cheshire's factory
    /// options.
    fn json_parser(
        source: &Value,
        key_fn: Value,
        array_fn: Value,
        has_decimals: bool,
        features: &Value,
    ) -> Result<Value> {
        let has = |feature| option(features, feature).map(|value| value.is_truthy());
        let parser = Parser {
            input: crate::input_of(source)?,
            key_fn,
            array_fn,
            has_decimals,
            allows_non_numbers: has(keyword!("allow-non-numeric-numbers"))?,
            allows_controls: has(keyword!("allow-unquoted-control-chars"))?,
            refuses_duplicates: has(keyword!("strict-duplicate-detection"))?,
            recent_keys: Guarded::default(),
        };
        Ok(Ref::new(parser).into())
    }

    /// Skips white space, and returns :array or :value for what parser has next, or nil at the end of its input.
    fn json_peek(parser: &Value) -> Result<Value> {
        read_with(&parser.expect::<Parser>(&OBJECT)?.input, |window| {
            let mut jiter = Jiter::new(window.text.as_bytes());
            Ok(match jiter.peek() {
                Ok(Peek::Array) => (jiter.current_index(), Some(keyword!("array").clone())),
                Ok(_) => (jiter.current_index(), Some(keyword!("value").clone())),
                Err(_) => (window.text.len(), window.is_last.then_some(Value::NIL)),
            })
        })
    }

    /// Returns the next value of parser.
    fn json_value(parser: &Value) -> Result<Value> {
        Builder::new(parser.expect::<Parser>(&OBJECT)?, None).build()
    }

    /// Returns a vector of the next n items of the array that parser has next, or else is within. It has fewer
    /// if the array has ended.
    fn json_items(parser: &Value, n: i64, is_within: bool) -> Result<Value> {
        let mut builder = Builder::new(parser.expect::<Parser>(&OBJECT)?, Some(n.max(1) as usize));
        if is_within {
            builder.open.push(Open { start: 0, is_object: false, target: Value::NIL });
            builder.expects_value = false;
        }
        builder.build()
    }

    /// Throws unless parser has only white space left.
    fn json_finish(parser: &Value) -> Result<()> {
        read_with(&parser.expect::<Parser>(&OBJECT)?.input, |window| {
            match Jiter::new(window.text.as_bytes()).finish() {
                Ok(()) => Ok((window.text.len(), window.is_last.then_some(()))),
                Err(error) => Err(failure_at(
                    &clj_runtime::classes::ILLEGAL_ARGUMENT_EXCEPTION,
                    "Invalid JSON: text follows the value",
                    window.place_of(error.index),
                )),
            }
        })
    }
}
