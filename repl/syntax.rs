//! Splits text that may be unfinished or wrong into tokens. Unlike the reader it never fails and has
//! no effects, so it can run at every key.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Open,
    Close,
    String,
    UnfinishedString,
    Comment,
    Keyword,
    /// A number or a character.
    Literal,
    Symbol,
    /// A quote or the like, which needs a form after it.
    Prefix,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | '\u{feff}')
}

/// Whether `c` cannot be part of a name.
pub fn ends_name(c: char) -> bool {
    is_blank(c) || "()[]{}\";@^`~\\".contains(c)
}

fn string_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    let closes = |&byte: &u8| {
        let is_closing = !is_escaped && byte == b'"';
        is_escaped = !is_escaped && byte == b'\\';
        is_closing
    };
    text.as_bytes()[1..].iter().position(closes).map(|inside| inside + 2)
}

/// The tokens of `text` from the offset `start` on.
pub fn tokens(text: &str, mut start: usize) -> impl Iterator<Item = Token> {
    std::iter::from_fn(move || {
        let rest = text[start..].trim_start_matches(is_blank);
        let (first, second) = (rest.chars().next()?, rest.chars().nth(1));
        let name_from = |from: usize| rest[from..].find(ends_name).map_or(rest.len(), |length| from + length);
        let (kind, length) = match (first, second) {
            ('(' | '[' | '{', _) => (Kind::Open, 1),
            (')' | ']' | '}', _) => (Kind::Close, 1),
            ('"', _) => string_length(rest)
                .map_or((Kind::UnfinishedString, rest.len()), |length| (Kind::String, length)),
            (';', _) | ('#', Some('!')) => (Kind::Comment, rest.find(['\n', '\r']).unwrap_or(rest.len())),
            ('\\', _) => (Kind::Literal, name_from(1 + second.map_or(0, char::len_utf8))),
            ('#', Some('#')) | ('0'..='9', _) | ('+' | '-', Some('0'..='9')) => (Kind::Literal, name_from(1)),
            ('#', Some('_' | '?')) => (Kind::Prefix, 2),
            ('#' | '\'' | '`' | '~' | '@' | '^', _) => (Kind::Prefix, 1),
            (':', _) => (Kind::Keyword, name_from(1)),
            _ => (Kind::Symbol, name_from(first.len_utf8())),
        };
        let from = text.len() - rest.len();
        start = from + length;
        Some(Token { kind, span: from..start })
    })
}

/// What is left open in a text that may grow. Each part of it is scanned once.
#[derive(Default)]
pub struct Nesting {
    scanned: usize,
    /// The offsets of the open delimiters, outermost first.
    pub open: Vec<usize>,
    awaits_form: bool,
    is_mismatched: bool,
    /// Whether some top-level form has ended.
    has_closed: bool,
}

impl Nesting {
    /// Takes in what `text` has gained.
    pub fn scan(&mut self, text: &str) -> &mut Nesting {
        self.scan_until(text, |_| false)
    }

    /// The same, but no further than the end of the first form.
    pub fn scan_first_form(&mut self, text: &str) -> &mut Nesting {
        self.scan_until(text, Nesting::is_worth_reading)
    }

    /// Where the last scan stopped, if that is the end of a well-nested form.
    pub fn end_of_form(&self) -> Option<usize> {
        (self.has_closed && !self.is_mismatched).then_some(self.scanned)
    }

    fn scan_until(&mut self, text: &str, is_enough: impl Fn(&Nesting) -> bool) -> &mut Nesting {
        for Token { kind, span } in tokens(text, self.scanned) {
            if is_enough(self) {
                break;
            }
            match kind {
                Kind::Open => self.open.push(span.start),
                Kind::Close => {
                    let pair =
                        self.open.pop().map(|open| [text.as_bytes()[open], text.as_bytes()[span.start]]);
                    self.is_mismatched |= !pair.is_some_and(|pair| [b"()", b"[]", b"{}"].contains(&&pair));
                }
                _ => {}
            }
            if kind != Kind::Comment {
                self.awaits_form = matches!(kind, Kind::Prefix | Kind::UnfinishedString);
                self.has_closed |= self.open.is_empty() && !self.awaits_form;
            }
            self.scanned = if kind == Kind::UnfinishedString { span.start } else { span.end };
        }
        self
    }

    /// Whether the last form needs more text, and could be right with it.
    pub fn is_unfinished(&self) -> bool {
        !self.is_mismatched && (self.awaits_form || !self.open.is_empty())
    }

    /// Whether the reader may find a form or an error.
    pub fn is_worth_reading(&self) -> bool {
        self.has_closed || self.is_mismatched
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delimiters_in_strings_comments_and_characters_do_not_count() {
        for unfinished in ["(a", "(a \")\"", "(a ; )", "(a \\)", "\"a\\\"", "1 '", "#{", "[#\"]\""] {
            assert!(Nesting::default().scan(unfinished).is_unfinished(), "{unfinished}");
        }
        for finished in ["", "(a \\()", "\"a\\\\\"", "; (", "(a [b)", "a'", "é\\é", "##Inf"] {
            assert!(!Nesting::default().scan(finished).is_unfinished(), "{finished}");
        }
    }

    #[test]
    fn a_string_may_arrive_in_parts() {
        let mut nesting = Nesting::default();
        assert!(!nesting.scan("(a \"b\n").is_worth_reading());
        assert!(!nesting.scan("(a \"b\n)\"\n").is_worth_reading());
        assert!(nesting.scan("(a \"b\n)\"\n)").is_worth_reading());
    }
}
