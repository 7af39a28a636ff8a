//! Where Java's charsets depart from the web's of the same name, which `encoding_rs` has.

/// The departures of one charset.
pub(super) struct Departures {
    /// A character of the web's, and the one that Java has for the same bytes.
    swaps: &'static [(char, char)],
    /// Whether these bytes are a vendor's addition, which Java leaves out. `None` if there are none.
    is_addition: Option<fn(&[u8]) -> bool>,
}

/// The signs of JIS X 0208 that Windows reads as others.
const JIS_SWAPS: &[(char, char)] = &[
    ('\u{2015}', '\u{2014}'),
    ('\u{ff5e}', '\u{301c}'),
    ('\u{2225}', '\u{2016}'),
    ('\u{ff0d}', '\u{2212}'),
    ('\u{ffe0}', '\u{a2}'),
    ('\u{ffe1}', '\u{a3}'),
    ('\u{ffe2}', '\u{ac}'),
];

impl Departures {
    pub(super) fn of(charset: &str) -> &'static Departures {
        match charset {
            "Shift_JIS" => &Departures {
                swaps: JIS_SWAPS,
                is_addition: Some(|bytes| matches!(bytes, [0x80] | [0x87 | 0xed.., _])),
            },
            "EUC-JP" => {
                &Departures { swaps: JIS_SWAPS, is_addition: Some(|bytes| matches!(bytes, [0xad, _])) }
            }
            "EUC-KR" => {
                &Departures { swaps: &[], is_addition: Some(|bytes| bytes.iter().any(|&byte| byte < 0xa1)) }
            }
            "KOI8-U" => {
                &Departures { swaps: &[('\u{45e}', '\u{255d}'), ('\u{40e}', '\u{256c}')], is_addition: None }
            }
            _ => &Departures { swaps: &[], is_addition: None },
        }
    }

    /// Java's bytes for `c`, given the web's for any character.
    pub(super) fn encode(&self, c: char, web_bytes: impl Fn(char) -> Option<Vec<u8>>) -> Option<Vec<u8>> {
        match self.swaps.iter().find(|&&(web, java)| c == web || c == java) {
            Some(&(web, java)) => web_bytes(web).filter(|_| c == java),
            None => web_bytes(c).filter(|bytes| !self.is_addition.is_some_and(|test| test(bytes))),
        }
    }

    /// What Java reads where the web reads `c`.
    pub(super) fn decode(&self, c: char, web_bytes: impl Fn(char) -> Option<Vec<u8>>) -> Option<char> {
        let is_added = || self.is_addition.is_some_and(|test| web_bytes(c).is_some_and(|bytes| test(&bytes)));
        let swapped = self.swaps.iter().find(|(web, _)| c == *web).map(|&(_, java)| java);
        swapped.or_else(|| (!is_added()).then_some(c))
    }
}
