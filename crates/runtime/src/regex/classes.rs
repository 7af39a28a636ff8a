//! Character classes, properties, and the escapes that stand for one character.

use unicode_blocks::find_unicode_block;

use std::fmt::Write;

use super::flag::*;
use super::syntax::{Escape, Parser};
use crate::string::utf16;
use crate::{Result, poll};

const WORD: &str = "0-9A-Za-z_";
pub(super) const VERTICAL_SPACE: &str = r"\n-\r\x{85}\x{2028}\x{2029}";
const HORIZONTAL_SPACE: &str = r" \t\x{a0}\x{1680}\x{180e}\x{2000}-\x{200a}\x{202f}\x{205f}\x{3000}";

/// Each name with its ASCII members and its Unicode ones.
const POSIX: &[(&str, &str, &str)] = &[
    ("Lower", "a-z", r"\p{Lowercase}"),
    ("Upper", "A-Z", r"\p{Uppercase}"),
    ("Alpha", "A-Za-z", r"\p{Alphabetic}"),
    ("Digit", "0-9", r"\d"),
    ("Alnum", "0-9A-Za-z", r"\p{Alphabetic}\d"),
    ("Punct", r"!-/:-@\x{5b}-`\x{7b}-\x{7e}", r"\p{P}"),
    ("Graph", r"!-\x{7e}", r"[^\s\p{Cc}\p{Cn}]"),
    ("Print", r" -\x{7e}", r"[^\p{Zl}\p{Zp}\p{Cc}\p{Cn}]"),
    ("Blank", r" \t", r"\p{Zs}\t"),
    ("Cntrl", r"\x{0}-\x{1f}\x{7f}", r"\p{Cc}"),
    ("XDigit", "0-9A-Fa-f", r"\d\p{Hex_Digit}"),
    ("Space", r" \t-\r", r"\s"),
];

/// The names that are Java's own.
const NAMED: &[(&str, &str)] = &[
    ("javaLowerCase", r"\p{Lowercase}"),
    ("javaUpperCase", r"\p{Uppercase}"),
    ("javaAlphabetic", r"\p{Alphabetic}"),
    ("javaLetter", r"\p{L}"),
    ("javaDigit", r"\d"),
    ("javaLetterOrDigit", r"\p{L}\d"),
    ("javaSpaceChar", r"\p{Z}"),
    ("javaISOControl", r"\p{Cc}"),
    ("javaWhitespace", r"\t-\r\x{1c}-\x{1f}[\p{Z}&&[^\x{a0}\x{2007}\x{202f}]]"),
    ("javaJavaIdentifierStart", r"\p{L}\p{Nl}\p{Sc}\p{Pc}"),
    ("javaJavaIdentifierPart", r"\p{L}\p{Nl}\p{Sc}\p{Pc}\d\p{Mn}\p{Mc}\p{Cf}"),
    ("InGreek", r"\x{370}-\x{3ff}"),
];

/// The members of the Unicode block that `name` stands for, as `InThai` and `block=Thai` do.
fn block_named(name: &str) -> Option<String> {
    let spelling = |name: &str| name.replace([' ', '_', '-'], "").to_lowercase();
    let wanted = spelling(["In", "block=", "blk="].iter().find_map(|prefix| name.strip_prefix(prefix))?);
    let block_from =
        |code: u32| (code..=char::MAX.into()).find_map(|code| find_unicode_block(char::from_u32(code)?));
    let mut blocks = std::iter::successors(block_from(0), |block| block_from(block.end() + 1));
    let block = blocks.find(|block| spelling(block.name()) == wanted)?;
    Some(format!(r"\x{{{:x}}}-\x{{{:x}}}", block.start(), block.end()))
}

/// The character that a string holds for a code point.
pub(super) fn stored(code: u32) -> char {
    char::from_u32(code).unwrap_or_else(|| utf16::char_of(code as u16))
}

/// Appends what matches `c` and nothing else, inside a class or outside.
pub(super) fn push_literal(out: &mut String, c: char) {
    if c.is_ascii_alphanumeric() {
        out.push(c);
    } else {
        let _ = write!(out, r"\x{{{:x}}}", u32::from(c));
    }
}

fn bracketed(members: &str, is_negated: bool) -> Escape {
    Escape::Class(format!("[{}{members}]", if is_negated { "^" } else { "" }))
}

impl Parser<'_> {
    /// Translates a class whose opening bracket was passed.
    pub(super) fn class(&mut self) -> Result<()> {
        poll()?;
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        let start = self.out.len();
        loop {
            self.skip_ignored();
            if self.is_quoting {
                self.class_member()?;
            } else if self.out.len() > start && self.eat("]") {
                self.out.push(']');
                return Ok(());
            } else if self.eat("[") {
                self.class()?;
            } else if self.eat("&&") {
                self.out.push_str(if self.out.len() > start && !self.rest().starts_with(']') {
                    "&&"
                } else {
                    ""
                });
            } else {
                self.class_member()?;
            }
        }
    }

    fn class_member(&mut self) -> Result<()> {
        let first = match self.class_item()? {
            Escape::CodePoint(code) => code,
            Escape::Class(class) => {
                self.out.push_str(&class);
                return Ok(());
            }
        };
        self.skip_ignored();
        let is_range =
            !self.is_quoting && !["-]", "-["].iter().any(|end| self.rest().starts_with(end)) && self.eat("-");
        match if is_range { self.class_item()? } else { Escape::CodePoint(first) } {
            Escape::CodePoint(last) if first <= last => self.range(first, last),
            _ => return Err(self.error_behind("Illegal character range")),
        }
        Ok(())
    }

    fn class_item(&mut self) -> Result<Escape> {
        self.skip_ignored();
        let is_escaped = !self.is_quoting && self.eat("\\");
        let c = self.next().ok_or_else(|| self.error_behind("Unclosed character class"))?;
        if is_escaped { self.common_escape(c) } else { Ok(Escape::CodePoint(utf16::code_point(c))) }
    }

    fn range(&mut self, first: u32, last: u32) {
        // Surrogates are stored out of order, so a range is cut around them.
        let planes = [(0, 0xd7ff, 0), (0xd800, 0xdfff, 0), (0xe000, 0x10_ffff, 0)];
        let other_case = [(0x41, 0x5a, 0x20), (0x61, 0x7a, 0x20)];
        let ignores_case = self.has(CASE_INSENSITIVE);
        for (low, high, flip) in planes.into_iter().chain(other_case.into_iter().filter(|_| ignores_case)) {
            let (low, high) = (first.max(low), last.min(high));
            if low <= high {
                push_literal(&mut self.out, stored(low ^ flip));
                self.out.push('-');
                push_literal(&mut self.out, stored(high ^ flip));
            }
        }
    }

    /// The meaning of a backslash and `c`.
    pub(super) fn common_escape(&mut self, c: char) -> Result<Escape> {
        let is_unicode = self.has(UNICODE_CHARACTER_CLASS);
        let class =
            |ascii, unicode| Ok(bracketed(if is_unicode { unicode } else { ascii }, c.is_uppercase()));
        let code = match c {
            'd' | 'D' => return class("0-9", r"\d"),
            's' | 'S' => return class(r" \t-\r", r"\s"),
            'w' | 'W' => return class(WORD, r"\w"),
            'h' | 'H' => return class(HORIZONTAL_SPACE, HORIZONTAL_SPACE),
            'v' | 'V' => return class(VERTICAL_SPACE, VERTICAL_SPACE),
            'p' | 'P' => return Ok(bracketed(&self.property()?, c == 'P')),
            'a' => 0x07,
            't' => 0x09,
            'n' => 0x0a,
            'f' => 0x0c,
            'r' => 0x0d,
            'e' => 0x1b,
            'c' => {
                u32::from(self.next().ok_or_else(|| self.error_behind("Illegal control escape sequence"))?)
                    ^ 0x40
            }
            '0' => {
                let most = if self.rest().starts_with(['0', '1', '2', '3']) { 3 } else { 2 };
                self.digits(8, 1, most).ok_or_else(|| self.error("Illegal octal escape sequence"))?
            }
            'x' => self.hexadecimal().ok_or_else(|| self.error("Illegal hexadecimal escape sequence"))?,
            'u' => self.unicode_escape()?,
            _ if c.is_ascii_alphanumeric() => {
                return Err(self.error_behind("Illegal/unsupported escape sequence"));
            }
            _ => utf16::code_point(c),
        };
        Ok(Escape::CodePoint(code))
    }

    fn digits(&mut self, radix: u32, least: usize, most: usize) -> Option<u32> {
        let mut allowance = 0..most;
        let digits = self.take_while(|c| c.is_digit(radix) && allowance.next().is_some());
        u32::from_str_radix(digits, radix).ok().filter(|_| digits.len() >= least)
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        if !self.eat("{") {
            return self.digits(16, 2, 2);
        }
        self.digits(16, 1, usize::MAX).filter(|&code| code <= char::MAX.into() && self.eat("}"))
    }

    /// One unit, or two escapes that are a surrogate pair.
    fn unicode_escape(&mut self) -> Result<u32> {
        let unit = self.digits(16, 4, 4).ok_or_else(|| self.error("Illegal Unicode escape sequence"))?;
        let pair = self.rest().get(..6).and_then(|escape| {
            let low = u16::from_str_radix(escape.strip_prefix(r"\u")?, 16).ok()?;
            let joined = char::decode_utf16([unit as u16, low]).next()?.ok()?;
            (joined.len_utf16() == 2 && self.eat(escape)).then_some(joined.into())
        });
        Ok(pair.unwrap_or(unit))
    }

    /// The members of the class named after `\p`.
    fn property(&mut self) -> Result<String> {
        let name = if self.eat("{") {
            let name = self.take_while(|c| c != '}');
            self.eat("}").then(|| name.to_owned()).ok_or_else(|| self.error("Unclosed character family"))?
        } else {
            self.next().into_iter().collect()
        };
        let bare = name.strip_prefix("Is").unwrap_or(&name);
        let is_cased = |name| matches!(name, "Lower" | "Upper" | "Lu" | "Ll" | "Lt");
        let bare = match bare {
            _ if !self.has(CASE_INSENSITIVE) || !is_cased(bare) => bare,
            "Lower" | "Upper" => "Alpha",
            _ => "LC",
        };
        if let Some((_, ascii, unicode)) = POSIX.iter().find(|class| class.0 == bare) {
            return Ok(if self.has(UNICODE_CHARACTER_CLASS) || name.starts_with("Is") {
                unicode
            } else {
                ascii
            }
            .to_string());
        }
        if let Some((_, members)) =
            NAMED.iter().find(|class| class.0.eq_ignore_ascii_case(&bare.replace('_', "")))
        {
            return Ok(members.to_string());
        }
        if let Some(members) = block_named(&name) {
            return Ok(members);
        }
        let members = format!(r"\p{{{bare}}}");
        match regex_syntax::parse(&members) {
            Ok(_) => Ok(members),
            Err(_) => Err(self.error_behind(&format!("Unknown character property name {{{name}}}"))),
        }
    }
}
