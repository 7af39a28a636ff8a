//! Reads Java's regex syntax into a [tree](super::tree).

use super::anchor::{Anchor, Endings};
use super::classes::{self, push_literal};
use super::flag::*;
use super::tree::{Case, Greed, Look, Node, Repeat, UNBOUNDED};
use crate::{Result, Thrown, poll, throw};

/// How deep groups may nest. It bounds the stack that every walk of the tree needs.
const MAX_DEPTH: usize = 1000;

/// A pattern's groups.
#[derive(Default)]
pub(super) struct Outline {
    pub(super) groups: usize,
    names: Vec<(String, usize)>,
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

pub(super) struct Parser<'a> {
    source: &'a str,
    rest: &'a str,
    pub(super) flags: u32,
    /// Whether this is between `\Q` and `\E`.
    pub(super) is_quoting: bool,
    depth: usize,
    outline: Outline,
    /// The class that is being read, in the syntax of `regex-syntax`.
    pub(super) out: String,
}

pub(super) fn parse(source: &str, flags: u32) -> Result<(Node, Outline)> {
    let is_quoting = flags & LITERAL != 0;
    let flags = if flags & UNICODE_CHARACTER_CLASS == 0 { flags } else { flags | UNICODE_CASE };
    let outline = Outline::default();
    let mut parser =
        Parser { source, rest: source, flags, is_quoting, depth: 0, outline, out: String::new() };
    let tree = parser.alternatives()?;
    if !parser.rest.is_empty() {
        return Err(parser.error_behind("Unmatched closing ')'"));
    }
    Ok((tree, parser.outline))
}

impl<'a> Parser<'a> {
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

    /// Reads up to a closing parenthesis or the end.
    fn alternatives(&mut self) -> Result<Node> {
        let first = self.sequence()?;
        if !self.rest.starts_with('|') {
            return Ok(first);
        }
        let mut branches = vec![first];
        while self.eat("|") {
            branches.push(self.sequence()?);
        }
        Ok(Node::Choice(branches))
    }

    fn sequence(&mut self) -> Result<Node> {
        poll()?;
        let mut nodes = Vec::new();
        loop {
            self.skip_ignored();
            if self.rest.is_empty() || !self.is_quoting && self.rest.starts_with([')', '|']) {
                return Ok(Node::Sequence(nodes));
            }
            if let Some(atom) = self.atom()? {
                self.skip_ignored();
                nodes.push(if self.is_quoting { atom } else { self.quantified(atom)? });
            }
        }
    }

    /// `None` for a change of flags, which no quantifier may follow.
    fn atom(&mut self) -> Result<Option<Node>> {
        // Java lets a count follow nothing, and repeats the nothing.
        if !self.is_quoting && self.rest.starts_with('{') {
            return Ok(Some(Node::Sequence(Vec::new())));
        }
        Ok(Some(match self.next().unwrap_or_default() {
            c if self.is_quoting => self.literal(c),
            '(' => return self.group(),
            '\\' => self.escape()?,
            '[' => self.class().map(|()| self.take_class())?,
            '.' if self.has(DOTALL) => Node::Class("(?s:.)".into()),
            '.' => Node::Class(format!("[^{}]", String::from_iter(self.endings().characters()))),
            '^' if self.has(MULTILINE) => Node::Anchor(Anchor::LineStart(self.endings())),
            '^' => Node::Anchor(Anchor::Start),
            '$' if self.has(MULTILINE) => Node::Anchor(Anchor::LineEnd(self.endings())),
            '$' => Node::Anchor(Anchor::LastLineEnd(self.endings())),
            c @ ('*' | '+' | '?') => return Err(self.error_behind(&format!("Dangling meta character '{c}'"))),
            c => self.literal(c),
        }))
    }

    fn case(&self) -> Case {
        match (self.has(CASE_INSENSITIVE), self.has(UNICODE_CASE)) {
            (false, _) => Case::Exact,
            (true, false) => Case::Ascii,
            (true, true) => Case::Unicode,
        }
    }

    fn endings(&self) -> Endings {
        if self.has(UNIX_LINES) { Endings::Newline } else { Endings::All }
    }

    fn take_class(&mut self) -> Node {
        let class = std::mem::take(&mut self.out);
        Node::Class(if let Case::Unicode = self.case() { format!("(?i:{class})") } else { class })
    }

    fn literal(&mut self, c: char) -> Node {
        match self.case() {
            Case::Ascii if c.is_ascii_alphabetic() => {
                Node::Class(format!("[{}{}]", c.to_ascii_lowercase(), c.to_ascii_uppercase()))
            }
            Case::Unicode => {
                push_literal(&mut self.out, c);
                self.take_class()
            }
            _ => Node::Literal(c),
        }
    }

    fn quantified(&mut self, atom: Node) -> Result<Node> {
        let (least, most) = match ["*", "?", "+", "{"].into_iter().find(|sign| self.eat(sign)) {
            None => return Ok(atom),
            Some("*") => (0, UNBOUNDED),
            Some("?") => (0, 1),
            Some("+") => (1, UNBOUNDED),
            Some(_) => self.count()?,
        };
        self.skip_ignored();
        let greed = match ["?", "+"].into_iter().find(|sign| !self.is_quoting && self.eat(sign)) {
            None => Greed::Greedy,
            Some("?") => Greed::Lazy,
            Some(_) => Greed::Possessive,
        };
        // With a quantifier of its own, `\R` never gives back half of a pair.
        let body = if let Node::LineBreak = atom { Node::Atomic(atom.into()) } else { atom };
        Ok(Node::Repeat(Repeat { least, most, greed }, body.into()))
    }

    /// The bounds of `{n}`, `{n,}` or `{n,m}`.
    fn count(&mut self) -> Result<(u32, u32)> {
        let least = self.take_while(|c| c.is_ascii_digit());
        if least.is_empty() {
            return Err(self.error("Illegal repetition"));
        }
        let most = if self.eat(",") { self.take_while(|c| c.is_ascii_digit()) } else { least };
        if !self.eat("}") {
            return Err(self.error("Unclosed counted closure"));
        }
        match (least.parse(), if most.is_empty() { Ok(UNBOUNDED) } else { most.parse() }) {
            (Ok(least), Ok(most)) if least <= most && most <= UNBOUNDED => Ok((least, most)),
            _ => Err(self.error_behind("Illegal repetition range")),
        }
    }

    fn group(&mut self) -> Result<Option<Node>> {
        let outer_flags = self.flags;
        let node = if let Some(sort) = ["?=", "?!", "?<=", "?<!"].into_iter().find(|sort| self.eat(sort)) {
            let look = Look { is_behind: sort.contains('<'), is_negated: sort.contains('!') };
            let body = self.group_body()?;
            if look.is_behind && !body.has_obvious_width() {
                return Err(self.error_behind("Look-behind group does not have an obvious maximum length"));
            }
            Node::Look(look, body)
        } else if self.eat("?>") {
            Node::Atomic(self.group_body()?)
        } else if self.eat("?<") {
            let name = self.group_name()?;
            if self.outline.group_named(name).is_some() {
                return Err(self.error_behind(&format!("Named capturing group <{name}> is already defined")));
            }
            self.outline.names.push((name.into(), self.outline.groups + 1));
            self.capture()?
        } else if self.eat("?") {
            self.inline_flags();
            if self.eat(")") {
                return Ok(None);
            }
            if !self.eat(":") {
                return Err(self.error("Unknown inline modifier"));
            }
            Node::Group(None, self.group_body()?)
        } else {
            self.capture()?
        };
        if !self.eat(")") {
            return Err(self.error("Unclosed group"));
        }
        self.flags = outer_flags;
        Ok(Some(node))
    }

    fn capture(&mut self) -> Result<Node> {
        self.outline.groups += 1;
        Ok(Node::Group(Some(self.outline.groups), self.group_body()?))
    }

    fn group_body(&mut self) -> Result<Box<Node>> {
        if self.depth == MAX_DEPTH {
            return Err(self.error("Stack overflow during pattern compilation"));
        }
        self.depth += 1;
        let body = self.alternatives()?;
        self.depth -= 1;
        Ok(body.into())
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
                'U' => UNICODE_CHARACTER_CLASS | UNICODE_CASE,
                _ => 0,
            };
            turns_on &= letter != '-';
            self.flags = if turns_on { self.flags | flag } else { self.flags & !flag };
        }
    }

    fn escape(&mut self) -> Result<Node> {
        Ok(match self.next().ok_or_else(|| self.error("Unescaped trailing backslash"))? {
            'A' => Node::Anchor(Anchor::Start),
            'z' => Node::Anchor(Anchor::End),
            'Z' => Node::Anchor(Anchor::LastLineEnd(self.endings())),
            'G' => Node::Anchor(Anchor::LastMatchEnd),
            c @ ('b' | 'B') => Node::Anchor(Anchor::Word {
                is_boundary: c == 'b',
                is_unicode: self.has(UNICODE_CHARACTER_CLASS),
            }),
            'R' => Node::LineBreak,
            'X' => Node::Grapheme,
            'k' if self.eat("<") => {
                let name = self.group_name()?;
                let missing = || self.error_behind(&format!("named capturing group <{name}> does not exist"));
                Node::BackReference(self.outline.group_named(name).ok_or_else(missing)?, self.case())
            }
            first @ '1'..='9' => {
                // Further digits count only while they name a group that has opened.
                let (mut number, groups) = (first as usize - '0' as usize, self.outline.groups);
                self.take_while(|c| {
                    let longer = c.to_digit(10).map(|digit| number * 10 + digit as usize);
                    longer.filter(|&longer| longer <= groups).map(|longer| number = longer).is_some()
                });
                Node::BackReference(number, self.case())
            }
            c => match self.common_escape(c)? {
                Escape::CodePoint(code) => self.literal(classes::stored(code)),
                Escape::Class(class) => Node::Class(class),
            },
        })
    }
}
