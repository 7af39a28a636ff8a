//! The places that `^`, `$`, `\b` and their like match.

use std::sync::LazyLock;

use super::set::Set;

#[derive(Clone, Copy)]
pub(super) enum Anchor {
    /// `\A`.
    Start,
    /// `\z`.
    End,
    /// `\Z`: the end, or before a line ending that is last.
    LastLineEnd(Endings),
    /// `(?m)^`.
    LineStart(Endings),
    /// `(?m)$`.
    LineEnd(Endings),
    /// `\G`.
    LastMatchEnd,
    /// `\b`, or else `\B`.
    Word { is_boundary: bool, is_unicode: bool },
}

/// What ends a line.
#[derive(Clone, Copy)]
pub(super) enum Endings {
    Newline,
    /// Five characters, and `\r\n` as one ending.
    All,
}

impl Endings {
    pub fn characters(self) -> &'static [char] {
        match self {
            Endings::Newline => &['\n'],
            Endings::All => &['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'],
        }
    }

    /// What follows the line ending that `text` starts with.
    fn strip(self, text: &str) -> Option<&str> {
        let after_pair = text.strip_prefix("\r\n").filter(|_| matches!(self, Endings::All));
        after_pair.or_else(|| text.strip_prefix(self.characters()))
    }

    fn is_split(self, before: &str, after: &str) -> bool {
        matches!(self, Endings::All) && before.ends_with('\r') && after.starts_with('\n')
    }
}

impl Anchor {
    pub fn holds(self, text: &str, at: usize, last_match_end: usize) -> bool {
        let (before, after) = text.split_at(at);
        match self {
            Anchor::Start => before.is_empty(),
            Anchor::End => after.is_empty(),
            Anchor::LastMatchEnd => at == last_match_end,
            Anchor::LastLineEnd(endings) => {
                endings.strip(after).unwrap_or(after).is_empty() && !endings.is_split(before, after)
            }
            Anchor::LineStart(endings) => {
                (before.is_empty() || before.ends_with(endings.characters()))
                    && !after.is_empty()
                    && !endings.is_split(before, after)
            }
            Anchor::LineEnd(endings) => {
                (after.is_empty() || after.starts_with(endings.characters()))
                    && !endings.is_split(before, after)
            }
            Anchor::Word { is_boundary, is_unicode } => {
                let next = after.chars().next().map_or(0, char::len_utf8);
                let is_before_word = next > 0 && ends_in_word(&text[..at + next], is_unicode);
                (ends_in_word(before, is_unicode) != is_before_word) == is_boundary
            }
        }
    }
}

/// An accent is part of a word if it sits on any letter or digit, even where that letter is not.
fn ends_in_word(text: &str, is_unicode: bool) -> bool {
    static WORD: LazyLock<Set> = LazyLock::new(|| Set::known(r"\w"));
    static ACCENT: LazyLock<Set> = LazyLock::new(|| Set::known(r"\p{Mn}"));
    static BASE: LazyLock<Set> = LazyLock::new(|| Set::known(r"[\p{L}\d]"));
    match text.chars().next_back() {
        None => false,
        Some(c) if c.is_ascii() => c.is_ascii_alphanumeric() || c == '_',
        Some(c) if is_unicode => WORD.contains(c),
        Some(c) => {
            ACCENT.contains(c)
                && text.trim_end_matches(|c| ACCENT.contains(c)).ends_with(|c| BASE.contains(c))
        }
    }
}
