//! The order of Maven's versions, and its ranges.

use std::cmp::Ordering;

use anyhow::{Context, Result};

/// The parts of a version, in their order among each other.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    /// A word that Maven knows. A release is zero, and what comes before it is negative.
    Stage(i8),
    Word(String),
    Number(u128),
}

pub(crate) struct Version(Vec<Part>);

impl Part {
    fn parse(token: &str, precedes_number: bool) -> Part {
        match token {
            "alpha" => Part::Stage(-5),
            "beta" => Part::Stage(-4),
            "milestone" => Part::Stage(-3),
            "a" if precedes_number => Part::Stage(-5),
            "b" if precedes_number => Part::Stage(-4),
            "m" if precedes_number => Part::Stage(-3),
            "rc" | "cr" => Part::Stage(-2),
            "snapshot" => Part::Stage(-1),
            "ga" | "final" | "release" => Part::Stage(0),
            "sp" => Part::Stage(1),
            _ => token.parse().map_or_else(|_| Part::Word(token.into()), Part::Number),
        }
    }

    /// How a version with this part compares with one that has ended.
    fn sign(&self) -> Ordering {
        match self {
            Part::Stage(stage) => stage.cmp(&0),
            Part::Number(0) => Ordering::Equal,
            _ => Ordering::Greater,
        }
    }
}

impl Version {
    pub(crate) fn parse(text: &str) -> Version {
        let mut parts = Vec::new();
        for piece in text.to_ascii_lowercase().split(['.', '-', '_']) {
            let piece = if piece.is_empty() { "0" } else { piece };
            let mut runs =
                piece.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).peekable();
            while let Some(run) = runs.next() {
                let part = Part::parse(&String::from_utf8_lossy(run), runs.peek().is_some());
                // `1.0-rc` is `1-rc`.
                while !matches!(part, Part::Number(_)) && parts.last() == Some(&Part::Number(0)) {
                    parts.pop();
                }
                parts.push(part);
            }
        }
        while parts.last().is_some_and(|last| last.sign().is_eq()) {
            parts.pop();
        }
        Version(parts)
    }

    /// Whether it is in a range such as `[1.0,2.0)`, `[1.5]` or `(,1],[2,)`.
    pub(super) fn is_in(&self, range: &str) -> Result<bool> {
        let holds = |interval: &str| {
            let interval = interval.trim_start_matches([',', ' ']);
            let bounds = interval.strip_prefix(['[', '('])?.strip_suffix([']', ')'])?;
            let (low, high) = bounds.split_once(',').unwrap_or((bounds, bounds));
            let is_within = |bound: &str, side: Ordering, is_closed: bool| {
                let order = self.cmp(&Version::parse(bound.trim()));
                bound.trim().is_empty() || order == side || order.is_eq() && is_closed
            };
            Some(
                is_within(low, Ordering::Greater, interval.starts_with('['))
                    && is_within(high, Ordering::Less, interval.ends_with(']')),
            )
        };
        let found = range
            .split_inclusive([']', ')'])
            .try_fold(false, |found, interval| Some(holds(interval)? || found));
        found.with_context(|| format!("{range} is not a range of versions"))
    }
}

impl Ord for Version {
    fn cmp(&self, other: &Version) -> Ordering {
        let shared = self.0.len().min(other.0.len());
        let sign = |rest: &[Part]| rest.iter().fold(Ordering::Equal, |sign, part| sign.then(part.sign()));
        self.0[..shared].cmp(&other.0[..shared]).then(sign(&self.0[shared..]).cmp(&sign(&other.0[shared..])))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Version) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Version) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn versions_are_in_mavens_order() {
        let ascending =
            "0.9 1-alpha2 1.0-alpha10 1.0b1 1.0-M1 1.0.0-RC1 1-SNAPSHOT 1.0 1-sp 1.0.0-jre 1..1 1.2 1.10";
        let versions: Vec<_> = ascending.split(' ').collect();
        for (index, lower) in versions.iter().enumerate() {
            for higher in &versions[index + 1..] {
                assert!(Version::parse(lower) < Version::parse(higher), "{lower} < {higher}");
            }
        }
        assert!(Version::parse("1.0.0.Final") == Version::parse("1"));
    }

    #[test]
    fn ranges_have_open_and_closed_ends() {
        let holds = |range| Version::parse("1.5").is_in(range).unwrap();
        assert_eq!(["[1.5]", "[1,2)", "(,1.5]", "(,1],[1.5,)"].map(holds), [true; 4]);
        assert_eq!(["[1.4]", "(1.5,2)", "[1,1.5)", "(,1],[2,)"].map(holds), [false; 4]);
        assert!(Version::parse("1").is_in("[1,2").is_err());
    }
}
