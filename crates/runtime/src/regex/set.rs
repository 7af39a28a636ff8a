//! The members of a character class.

use regex_syntax::hir::{Class, HirKind};

pub(super) struct Set {
    ascii: [bool; 128],
    /// The first and last of each run of members that goes beyond ASCII, in order.
    others: Box<[(char, char)]>,
}

impl Set {
    /// The members of a class in the syntax of `regex-syntax`.
    pub fn parse(class: &str) -> Result<Set, Box<regex_syntax::Error>> {
        Ok(match regex_syntax::parse(class)?.kind() {
            HirKind::Class(Class::Unicode(class)) => {
                Set::of(class.iter().map(|range| (range.start(), range.end())).collect())
            }
            HirKind::Literal(only) => {
                Set::of(String::from_utf8_lossy(&only.0).chars().map(|c| (c, c)).collect())
            }
            _ => Set::of(Vec::new()),
        })
    }

    /// The same for a class that is written in this crate.
    pub fn known(class: &'static str) -> Set {
        Set::parse(class).expect("the class is well formed")
    }

    pub fn of(mut ranges: Vec<(char, char)>) -> Set {
        let mut ascii = [false; 128];
        for &(first, last) in &ranges {
            (first..=last.min('\x7f')).for_each(|c| ascii[c as usize] = true);
        }
        ranges.retain(|(_, last)| !last.is_ascii());
        Set { ascii, others: ranges.into() }
    }

    #[inline]
    pub fn contains(&self, c: char) -> bool {
        match self.ascii.get(c as usize) {
            Some(&is_member) => is_member,
            None => {
                let index = self.others.partition_point(|&(_, last)| last < c);
                self.others.get(index).is_some_and(|&(first, _)| first <= c)
            }
        }
    }

    /// Whether the UTF-8 of a member may start with `byte`.
    pub fn may_start_with(&self, byte: u8) -> bool {
        self.ascii.get(usize::from(byte)).copied().unwrap_or(byte >= 0xc0 && !self.others.is_empty())
    }
}
