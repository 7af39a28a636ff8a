//! One `%[index$][flags][width][.precision]conversion`, and the rules on how its parts combine.

use std::iter::repeat_n;

use crate::string::utf16;
use crate::{Result, Text, Thrown, Value, throw};

const FLAGS: &str = "-#+ 0,(<";

pub(super) struct Specifier<'a> {
    pub(super) source: &'a str,
    /// From zero.
    pub(super) index: Option<usize>,
    flags: &'a str,
    pub(super) width: Option<usize>,
    pub(super) precision: Option<usize>,
    /// In lower case.
    pub(super) conversion: char,
    /// The letter after a `t`.
    pub(super) time_field: Option<char>,
    is_upper_case: bool,
}

/// For such short sets of ASCII, this is several times as quick as `str::contains`.
#[inline]
pub(super) fn is_among(letter: char, set: &str) -> bool {
    set.bytes().any(|member| char::from(member) == letter)
}

fn take<'a>(text: &mut &'a str, keeps: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *text) = text.split_at(text.find(|c| !keeps(c)).unwrap_or(text.len()));
    taken
}

fn digits<'a>(text: &mut &'a str) -> &'a str {
    take(text, |c| c.is_ascii_digit())
}

/// The number that `digits` spell, unless there are none.
fn size(digits: &str, too_large: fn() -> Thrown) -> Result<Option<usize>> {
    (!digits.is_empty())
        .then(|| digits.parse::<i32>().map(|n| n as usize).map_err(|_| too_large()))
        .transpose()
}

pub(super) fn unknown_conversion(name: impl std::fmt::Display) -> Thrown {
    throw!(UNKNOWN_FORMAT_CONVERSION_EXCEPTION, "Conversion = '{name}'")
}

impl<'a> Specifier<'a> {
    /// The specifier at the start of `text`.
    pub(super) fn parse(text: &'a str) -> Result<Specifier<'a>> {
        let malformed = || unknown_conversion(text[1..].chars().next().unwrap_or('%'));
        let mut rest = &text[1..];
        let index = digits(&mut rest);
        let (index, mut rest) = rest
            .strip_prefix('$')
            .filter(|_| !index.is_empty())
            .map_or(("", &text[1..]), |rest| (index, rest));
        let flags = take(&mut rest, |c| is_among(c, FLAGS));
        let width = digits(&mut rest);
        let mut precision = "";
        if let Some(after_point) = rest.strip_prefix('.') {
            rest = after_point;
            precision = Some(digits(&mut rest)).filter(|digits| !digits.is_empty()).ok_or_else(malformed)?;
        }
        let mut rest = rest.chars();
        let letter = rest.next().filter(|&c| c.is_ascii_alphabetic() || c == '%').ok_or_else(malformed)?;
        let time_field =
            matches!(letter, 't' | 'T').then(|| rest.next().ok_or_else(malformed)).transpose()?;
        if !is_among(letter, "bBhHsScCdoxXeEfgGaAtTn%") {
            return Err(unknown_conversion(letter));
        }
        let bad_index =
            || throw!(ILLEGAL_FORMAT_ARGUMENT_INDEX_EXCEPTION, "Illegal format argument index = 0");
        let specifier = Specifier {
            source: &text[..text.len() - rest.as_str().len()],
            index: size(index, bad_index)?
                .map(|index| index.checked_sub(1).ok_or_else(bad_index))
                .transpose()?,
            flags,
            width: size(width, || throw!(ILLEGAL_FORMAT_WIDTH_EXCEPTION, "{}", i32::MIN))?,
            precision: size(precision, || throw!(ILLEGAL_FORMAT_PRECISION_EXCEPTION, "{}", i32::MIN))?,
            conversion: letter.to_ascii_lowercase(),
            time_field,
            is_upper_case: letter.is_ascii_uppercase(),
        };
        specifier.check().map(|()| specifier)
    }

    fn check(&self) -> Result<()> {
        if let Some(flag) = self.flags.chars().find(|&flag| self.flags.matches(flag).count() > 1) {
            return Err(throw!(DUPLICATE_FORMAT_FLAGS_EXCEPTION, "Flags = '{flag}'"));
        }
        if let Some(precision) = self.precision.filter(|_| is_among(self.conversion, "cdoxtn%")) {
            return Err(throw!(ILLEGAL_FORMAT_PRECISION_EXCEPTION, "{precision}"));
        }
        let is_numeric = is_among(self.conversion, "doxefga");
        match self.width {
            Some(width) if self.conversion == 'n' => {
                return Err(throw!(ILLEGAL_FORMAT_WIDTH_EXCEPTION, "{width}"));
            }
            None if self.has('-') || is_numeric && self.has('0') => {
                return Err(throw!(MISSING_FORMAT_WIDTH_EXCEPTION, "{}", self.source));
            }
            _ => {}
        }
        if is_numeric && (self.has('+') && self.has(' ') || self.has('-') && self.has('0')) {
            return Err(throw!(
                ILLEGAL_FORMAT_FLAGS_EXCEPTION,
                "Flags = '{}'",
                FLAGS.replace(|flag| !self.has(flag), "")
            ));
        }
        self.refuse(match self.conversion {
            'f' => "",
            'd' | 'g' => "#",
            'o' | 'x' | 'e' => ",",
            'a' => "(,",
            _ => "#+ 0,(",
        })
    }

    pub(super) fn has(&self, flag: char) -> bool {
        is_among(flag, self.flags)
    }

    /// Throws if any of `flags` was given.
    pub(super) fn refuse(&self, flags: &str) -> Result<()> {
        flags.bytes().map(char::from).find(|&flag| self.has(flag)).map_or(Ok(()), |flag| {
            Err(throw!(
                FORMAT_FLAGS_CONVERSION_MISMATCH_EXCEPTION,
                "Conversion = {}, Flags = {flag}",
                self.conversion
            ))
        })
    }

    pub(super) fn wrong_type(&self, argument: &Value) -> Thrown {
        let conversion = self.time_field.unwrap_or(self.conversion);
        throw!(ILLEGAL_FORMAT_CONVERSION_EXCEPTION, "{conversion} != {}", argument.class_name())
    }

    /// Appends `text` in the case and to the width that are asked for.
    pub(super) fn justify(&self, text: &str, out: &mut Text) {
        let upper = self.is_upper_case.then(|| text.to_uppercase());
        let text = upper.as_deref().unwrap_or(text);
        let padding = self.width.map_or(0, |width| width.saturating_sub(utf16::len(text)));
        let before = if self.has('-') { 0 } else { padding };
        out.extend(repeat_n(' ', before));
        out.push_str(text);
        out.extend(repeat_n(' ', padding - before));
    }
}
