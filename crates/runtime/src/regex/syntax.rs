//! From Java's regex syntax to the engine's.
//!
//! The two agree on structure and differ in meaning: Java's classes and case rules are ASCII by
//! default, and it has five line endings. So the output carries no flags, and spells each of those out.

use super::classes::{self, push_literal};
use super::flag::*;
use crate::{Result, Thrown, poll, throw};

/// What is known of the text to search. Anchors need slow look-around only where they cannot know it.
#[derive(Clone, Copy, Default)]
pub(super) struct Subject {
    pub(super) is_ascii: bool,
    pub(super) is_one_line: bool,
}

/// What a pattern has in it.
#[derive(Default)]
pub(super) struct Outline {
    pub(super) groups: usize,
    names: Vec<(String, usize)>,
    pub(super) has_word_boundary: bool,
    pub(super) has_line_anchor: bool,
}

impl Outline {
    pub(super) fn group_named(&self, name: &str) -> Option<usize> {
        self.names.iter().find(|(known, _)| known == name).map(|(_, number)| *number)
    }
}

/// What follows a backslash, where it means the same inside a class and outside.
pub(super) enum Escape {
    CodePoint(u32),
    /// A bracketed class.
    Class(String),
}

/// What a quantifier finds before it.
#[derive(PartialEq)]
enum Atom {
    Consuming,
    ZeroWidth,
    /// A change of flags, which no quantifier may follow.
    Flags,
}

pub(super) struct Translator<'a> {
    source: &'a str,
    rest: &'a str,
    pub(super) flags: u32,
    /// Whether this is between `\Q` and `\E`.
    pub(super) is_quoting: bool,
    subject: Subject,
    outline: Outline,
    pub(super) out: String,
}

pub(super) fn translate(source: &str, flags: u32, subject: Subject) -> Result<(String, Outline)> {
    let (is_quoting, outline) = (flags & LITERAL != 0, Outline::default());
    let mut translator =
        Translator { source, rest: source, flags, is_quoting, subject, outline, out: String::new() };
    translator.alternatives()?;
    if !translator.rest.is_empty() {
        return Err(translator.error_behind("Unmatched closing ')'"));
    }
    Ok((translator.out, translator.outline))
}

impl<'a> Translator<'a> {
    fn error_at(&self, description: &str, back: usize) -> Thrown {
        let source = self.source;
        match source[..source.len() - self.rest.len()].chars().count().checked_sub(back) {
            None => throw!(PATTERN_SYNTAX_EXCEPTION, "{description}\n{source}"),
            Some(index) => {
                let caret = if index < source.chars().count() {
                    format!("\n{}^", " ".repeat(index))
                } else {
                    String::new()
                };
                throw!(PATTERN_SYNTAX_EXCEPTION, "{description} near index {index}\n{source}{caret}")
            }
        }
    }

    /// Blames the next character.
    pub(super) fn error(&self, description: &str) -> Thrown {
        self.error_at(description, 0)
    }

    /// Blames the character just passed.
    pub(super) fn error_behind(&self, description: &str) -> Thrown {
        self.error_at(description, 1)
    }

    pub(super) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub(super) fn rest(&self) -> &'a str {
        self.rest
    }

    pub(super) fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    pub(super) fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub(super) fn take_while(&mut self, mut keeps: impl FnMut(char) -> bool) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.find(|c| !keeps(c)).unwrap_or(self.rest.len()));
        taken
    }

    /// Passes `\Q`, `\E`, and in comments mode blanks and comments.
    pub(super) fn skip_ignored(&mut self) {
        while !self.has(LITERAL) {
            if self.eat(if self.is_quoting { r"\E" } else { r"\Q" }) {
                self.is_quoting = !self.is_quoting;
            } else if self.is_quoting || !self.has(COMMENTS) {
                return;
            } else if self.eat("#") {
                self.take_while(|c| !matches!(c, '\n' | '\r'));
            } else if self.take_while(|c| matches!(c, ' ' | '\t'..='\r')).is_empty() {
                return;
            }
        }
    }

    /// Translates up to a closing parenthesis or the end.
    fn alternatives(&mut self) -> Result<()> {
        poll()?;
        loop {
            self.skip_ignored();
            if self.rest.is_empty() || !self.is_quoting && self.rest.starts_with(')') {
                return Ok(());
            }
            if !self.is_quoting && self.eat("|") {
                self.out.push('|');
                continue;
            }
            let start = self.out.len();
            let atom = self.atom()?;
            self.skip_ignored();
            if atom != Atom::Flags && !self.is_quoting {
                self.quantifier(start, atom)?;
            }
        }
    }

    fn atom(&mut self) -> Result<Atom> {
        // Java lets a count follow nothing, and repeats the nothing.
        if !self.is_quoting && self.rest.starts_with('{') {
            return Ok(Atom::ZeroWidth);
        }
        match self.next().unwrap_or_default() {
            c if self.is_quoting => self.literal(c),
            '(' => return self.group(),
            '\\' => return self.escape(),
            '[' => self.case_scoped(Translator::class)?,
            '.' if self.has(DOTALL) => self.out.push_str("(?s:.)"),
            '.' => self.out.extend(["[^", self.line_endings(), "]"]),
            c @ ('^' | '$') => return Ok(self.line_anchor(c == '^', self.has(MULTILINE))),
            c @ ('*' | '+' | '?') => return Err(self.error_behind(&format!("Dangling meta character '{c}'"))),
            c => self.literal(c),
        }
        Ok(Atom::Consuming)
    }

    pub(super) fn folds_unicode_case(&self) -> bool {
        self.has(CASE_INSENSITIVE) && self.has(UNICODE_CASE | UNICODE_CHARACTER_CLASS)
    }

    fn case_scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let (open, close) = if self.folds_unicode_case() { ("(?i:", ")") } else { ("", "") };
        self.out.push_str(open);
        let outcome = emit(self);
        self.out.push_str(close);
        outcome
    }

    fn literal(&mut self, c: char) {
        if self.has(CASE_INSENSITIVE) && !self.folds_unicode_case() && c.is_ascii_alphabetic() {
            self.out.extend(['[', c.to_ascii_lowercase(), c.to_ascii_uppercase(), ']']);
        } else {
            self.case_scoped(|this| push_literal(&mut this.out, c));
        }
    }

    fn quantifier(&mut self, start: usize, atom: Atom) -> Result<()> {
        let (count, is_optional) = match ["*", "?", "+", "{"].into_iter().find(|sign| self.eat(sign)) {
            None => return Ok(()),
            Some("{") => self.count()?,
            Some(sign) => (sign.into(), sign != "+"),
        };
        let manner = ["?", "+"].into_iter().find(|sign| self.eat(sign)).unwrap_or_default();
        if atom == Atom::Consuming {
            self.out.extend([&count, manner]);
        } else if is_optional && self.out.len() > start {
            self.out.insert_str(start, "(?:");
            self.out.push_str("|)");
        }
        Ok(())
    }

    /// `{n}`, `{n,}` or `{n,m}`, and whether it allows none.
    fn count(&mut self) -> Result<(String, bool)> {
        let least = self.take_while(|c| c.is_ascii_digit());
        if least.is_empty() {
            return Err(self.error("Illegal repetition"));
        }
        let most = if self.eat(",") { self.take_while(|c| c.is_ascii_digit()) } else { least };
        if !self.eat("}") {
            return Err(self.error("Unclosed counted closure"));
        }
        match (least.parse::<i32>(), most.parse::<i32>()) {
            (Ok(least), _) if most.is_empty() => Ok((format!("{{{least},}}"), least == 0)),
            (Ok(least), Ok(most)) if least <= most => Ok((format!("{{{least},{most}}}"), least == 0)),
            _ => Err(self.error_behind("Illegal repetition range")),
        }
    }

    fn group(&mut self) -> Result<Atom> {
        let outer_flags = self.flags;
        let look_around = ["?=", "?!", "?<=", "?<!"].into_iter().find(|sort| self.eat(sort));
        let sort = if let Some(sort) = look_around.or_else(|| self.eat("?>").then_some("?>")) {
            sort
        } else if self.eat("?<") {
            let name = self.group_name()?;
            if self.outline.group_named(name).is_some() {
                return Err(self.error_behind(&format!("Named capturing group <{name}> is already defined")));
            }
            self.outline.names.push((name.into(), self.outline.groups + 1));
            ""
        } else if self.eat("?") {
            self.inline_flags();
            if self.eat(")") {
                return Ok(Atom::Flags);
            }
            self.eat(":").then_some("?:").ok_or_else(|| self.error("Unknown inline modifier"))?
        } else {
            ""
        };
        self.outline.groups += usize::from(sort.is_empty());
        self.out.extend(["(", sort]);
        let body = self.out.len();
        self.alternatives()?;
        if !self.eat(")") {
            return Err(self.error("Unclosed group"));
        }
        let is_zero_width = look_around.is_some() || self.out.len() == body;
        self.out.push(')');
        self.flags = outer_flags;
        Ok(if is_zero_width { Atom::ZeroWidth } else { Atom::Consuming })
    }

    fn group_name(&mut self) -> Result<&'a str> {
        if !self.rest.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return Err(self.error("capturing group name does not start with a Latin letter"));
        }
        let name = self.take_while(|c| c.is_ascii_alphanumeric());
        self.eat(">")
            .then_some(name)
            .ok_or_else(|| self.error("named capturing group is missing trailing '>'"))
    }

    fn inline_flags(&mut self) {
        let mut turns_on = true;
        for letter in self.take_while(|c| "idmsuxU-".contains(c)).chars() {
            let flag = match letter {
                'i' => CASE_INSENSITIVE,
                'd' => UNIX_LINES,
                'm' => MULTILINE,
                's' => DOTALL,
                'u' => UNICODE_CASE,
                'x' => COMMENTS,
                'U' => UNICODE_CHARACTER_CLASS,
                _ => 0,
            };
            turns_on &= letter != '-';
            self.flags = if turns_on { self.flags | flag } else { self.flags & !flag };
        }
    }

    fn escape(&mut self) -> Result<Atom> {
        match self.next().ok_or_else(|| self.error("Unescaped trailing backslash"))? {
            c @ ('A' | 'z' | 'G') => {
                self.out.extend(['\\', c]);
                return Ok(Atom::ZeroWidth);
            }
            'Z' => return Ok(self.line_anchor(false, false)),
            c @ ('b' | 'B') => return Ok(self.word_boundary(c)),
            'R' => self.out.extend([r"(?:\r\n|[", classes::VERTICAL_SPACE, "])"]),
            'k' if self.eat("<") => {
                let name = self.group_name()?;
                let missing = || self.error_behind(&format!("named capturing group <{name}> does not exist"));
                self.back_reference(self.outline.group_named(name).ok_or_else(missing)?);
            }
            first @ '1'..='9' => {
                // Further digits count only while they name a group that has opened.
                let (mut number, groups) = (first as usize - '0' as usize, self.outline.groups);
                self.take_while(|c| {
                    let longer = c.to_digit(10).map(|digit| number * 10 + digit as usize);
                    longer.filter(|&longer| longer <= groups).map(|longer| number = longer).is_some()
                });
                self.back_reference(number);
            }
            c => match self.common_escape(c)? {
                Escape::CodePoint(code) => self.literal(classes::stored(code)),
                Escape::Class(class) => self.out.push_str(&class),
            },
        }
        Ok(Atom::Consuming)
    }

    fn back_reference(&mut self, number: usize) {
        if number > self.outline.groups {
            return self.out.push_str(r"[^\s\S]");
        }
        let case = if self.has(CASE_INSENSITIVE) { "i" } else { "" };
        self.out.push_str(&format!(r"(?{case}:\k<{number}>)"));
    }

    fn line_endings(&self) -> &'static str {
        if self.has(UNIX_LINES) { r"\n" } else { r"\n\r\x{85}\x{2028}\x{2029}" }
    }

    fn line_anchor(&mut self, is_start: bool, each_line: bool) -> Atom {
        self.outline.has_line_anchor |= each_line || !is_start;
        let endings = self.line_endings();
        let (pair, outside_pair) = if self.has(UNIX_LINES) { ("", "") } else { (r"\r\n|", r"(?!(?<=\r)\n)") };
        self.out.push_str(&match (is_start, each_line) {
            (true, false) => r"\A".into(),
            _ if self.subject.is_one_line => if is_start { r"\A" } else { r"\z" }.into(),
            (true, true) => format!(r"(?<![^{endings}]){outside_pair}(?!\z)"),
            (false, true) => format!("(?![^{endings}]){outside_pair}"),
            (false, false) => format!(r"(?=(?:{pair}[{endings}])?\z){outside_pair}"),
        });
        Atom::ZeroWidth
    }

    fn word_boundary(&mut self, letter: char) -> Atom {
        self.outline.has_word_boundary = true;
        if self.subject.is_ascii || self.has(UNICODE_CHARACTER_CLASS) {
            self.out.extend(['\\', letter]);
        } else {
            let (word, (after_word, after_other)) =
                (classes::WORD, if letter == 'b' { ('!', '=') } else { ('=', '!') });
            self.out.push_str(&format!(
                "(?:(?<=[{word}])(?{after_word}[{word}])|(?<![{word}])(?{after_other}[{word}]))"
            ));
        }
        Atom::ZeroWidth
    }
}
