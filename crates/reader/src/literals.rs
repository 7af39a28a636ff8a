//! Numbers, symbols, keywords, characters and strings.

use clj_runtime::print::CHARACTER_NAMES;
use clj_runtime::string::utf16;
use clj_runtime::{Keyword, Result, Symbol, Text, Thrown, Value, number, throw};

use crate::Reader;
use crate::cursor::is_blank;

/// Whether `c` ends a symbol.
fn ends_token(c: char, edn: bool) -> bool {
    match c {
        '"' | ';' | '^' | '(' | ')' | '[' | ']' | '{' | '}' | '\\' => true,
        '@' | '`' | '~' => !edn,
        _ => is_blank(c),
    }
}

/// Whether `c` ends a number, which cannot hold all that a symbol can.
fn ends_number(c: char, edn: bool) -> bool {
    ends_token(c, edn) || c == '#' || !edn && matches!(c, '\'' | '%')
}

fn starts_name(text: &str) -> bool {
    text.starts_with(|c: char| c != '/' && !c.is_ascii_digit())
}

/// Whether `text` is a name, alone or after a namespace and a slash.
fn is_name(text: &str) -> bool {
    match text.strip_suffix("//").map(|namespace| (namespace, "/")).or_else(|| text.rsplit_once('/')) {
        Some((namespace, name)) if text != "/" => {
            starts_name(namespace) && !namespace.ends_with(':') && (name == "/" || starts_name(name))
        }
        _ => text == "/" || starts_name(text),
    }
}

/// Whether `text` is like `String/2`.
fn is_array_class(text: &str) -> bool {
    matches!(text.as_bytes(), [.., b'/', b'1'..=b'9']) && starts_name(text) && !text.starts_with(':')
}

/// The number that `digits` spell, all of which must be digits in `radix`.
fn code(digits: &str, radix: u32) -> Result<u16> {
    digits.chars().try_fold(0, |code, c| match c.to_digit(radix) {
        Some(digit) => Ok(code * radix as u16 + digit as u16),
        None => Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Invalid digit: {c}")),
    })
}

fn octal(digits: &str) -> Result<u16> {
    match code(digits, 8)? {
        code @ 0..=0o377 => Ok(code),
        _ => Err(throw!(RUNTIME_EXCEPTION, "Octal escape sequence must be in range [0, 377].")),
    }
}

/// The character that is written as a backslash, `first` and then `rest`.
fn character_named(first: char, rest: &str) -> Result<u16> {
    let name = format!("{first}{rest}");
    if let Some((code, _)) = CHARACTER_NAMES.iter().find(|(_, known)| *known == name) {
        return Ok((*code).into());
    }
    match (first, utf16::len(rest)) {
        (_, 0) if utf16::width(first) == 1 => Ok(utf16::code_point(first) as u16),
        ('u', 4) => match code(rest, 16)? {
            half @ 0xd800..=0xdfff => {
                Err(throw!(RUNTIME_EXCEPTION, "Invalid character constant: \\u{half:x}"))
            }
            unit => Ok(unit),
        },
        ('u', _) => Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Invalid unicode character: \\{name}")),
        ('o', ..=3) => octal(rest),
        ('o', length) => Err(throw!(RUNTIME_EXCEPTION, "Invalid octal escape sequence length: {length}")),
        _ => Err(throw!(RUNTIME_EXCEPTION, "Unsupported character: \\{name}")),
    }
}

#[cold]
fn invalid_token(token: &str) -> Thrown {
    throw!(RUNTIME_EXCEPTION, "Invalid token: {token}")
}

impl<'a> Reader<'a> {
    pub(crate) fn token(&mut self) -> Result<&'a str> {
        let edn = self.options.edn;
        let token = self.cursor.until(|c| ends_token(c, edn));
        match token.chars().find(|c| edn && matches!(c, '@' | '`' | '~')) {
            Some(c) => Err(throw!(RUNTIME_EXCEPTION, "Invalid constituent character: {c}")),
            None => Ok(token),
        }
    }

    /// A number, a symbol, a keyword, `nil` or a boolean.
    pub(crate) fn atom(&mut self) -> Result<Value> {
        if let [b'0'..=b'9', ..] | [b'+' | b'-', b'0'..=b'9', ..] = self.cursor.rest().as_bytes() {
            let token = self.cursor.until(|c| ends_number(c, self.options.edn));
            return number::parse_literal(token)?
                .ok_or_else(|| throw!(NUMBER_FORMAT_EXCEPTION, "Invalid number: {token}"));
        }
        match self.token()? {
            "nil" => Ok(Value::NIL),
            "true" => Ok(Value::TRUE),
            "false" => Ok(Value::FALSE),
            token => self.name(token),
        }
    }

    fn name(&self, token: &str) -> Result<Value> {
        let keyword = token.strip_prefix(':');
        let is_well_formed =
            is_name(token) || keyword == Some("/") || !self.options.edn && is_array_class(token);
        if !is_well_formed || token.ends_with(':') || keyword.unwrap_or(token).contains("::") {
            return Err(invalid_token(token));
        }
        let Some(keyword) = keyword else { return Ok(Symbol::parse(token).into()) };
        let Some(relative) = keyword.strip_prefix(':') else { return Ok(Keyword::parse(keyword).into()) };
        let (namespace, name) = match relative.split_once('/') {
            _ if self.options.edn => (None, relative),
            Some((alias, name)) => (self.resolver.alias(alias)?, name),
            None => (Some(self.resolver.current_namespace()?), relative),
        };
        Ok(Keyword::new(Some(namespace.ok_or_else(|| invalid_token(token))?.name()), name).into())
    }

    pub(crate) fn character(&mut self) -> Result<Value> {
        self.cursor.next();
        let first = self.cursor.next().ok_or_else(|| self.cursor.end_error(" character"))?;
        character_named(first, self.token()?).map(Value::char)
    }

    pub(crate) fn string(&mut self) -> Result<Value> {
        self.quoted(" string", Reader::escape).map(Value::from)
    }

    /// The text between double quotes. `escape` deals with what follows each backslash.
    pub(crate) fn quoted(
        &mut self,
        what: &str,
        escape: fn(&mut Self, char, &mut Text) -> Result<()>,
    ) -> Result<Text> {
        self.cursor.next();
        let mut text = Text::new();
        loop {
            text.push_str(self.cursor.until(|c| matches!(c, '"' | '\\' | '\r')));
            match self.cursor.next().ok_or_else(|| self.cursor.end_error(what))? {
                '"' => return Ok(text),
                '\\' => {
                    let c = self.cursor.next().ok_or_else(|| self.cursor.end_error(what))?;
                    escape(self, c, &mut text)?;
                }
                line_ending => text.push(line_ending),
            }
        }
    }

    fn escape(&mut self, c: char, text: &mut Text) -> Result<()> {
        text.push_unit(match c {
            't' => 0x09,
            'n' => 0x0a,
            'r' => 0x0d,
            'b' => 0x08,
            'f' => 0x0c,
            '\\' | '"' => c as u16,
            'u' => self.unicode_escape()?,
            '0'..='9' => octal(&format!("{c}{}", self.escape_digits(2)))?,
            _ => return Err(throw!(RUNTIME_EXCEPTION, "Unsupported escape character: \\{c}")),
        });
        Ok(())
    }

    fn unicode_escape(&mut self) -> Result<u16> {
        let first = self.cursor.peek().ok_or_else(|| self.cursor.end_error(" string"))?;
        if !first.is_ascii_hexdigit() {
            return Err(throw!(RUNTIME_EXCEPTION, "Invalid unicode escape: \\u{first}"));
        }
        let digits = self.escape_digits(4);
        match (code(digits, 16)?, digits.len()) {
            (unit, 4) => Ok(unit),
            (_, length) => {
                Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Invalid character length: {length}, should be: 4"))
            }
        }
    }

    /// Up to `most` characters of a numeric escape, which ends early where a number would.
    fn escape_digits(&mut self, most: usize) -> &'a str {
        let mut allowance = 0..most;
        self.cursor.until(|c| allowance.next().is_none() || ends_number(c, self.options.edn))
    }
}
