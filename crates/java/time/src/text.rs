//! The pieces of a date's or a time's text.

use clj_runtime::literal::Civil;
use clj_runtime::{Ref, Result, Str, Text, Value, builtins, heap, number};

const NANOS_PER_SECOND: i64 = 1_000_000_000;

fn push_padded(text: &mut Text, n: i64, width: u32) {
    let digits = n.checked_ilog10().unwrap_or(0) + 1;
    text.extend((digits..width).map(|_| '0'));
    number::write_long(n, text);
}

/// Each of the `parts` in two digits, after `mark`.
fn push_pairs(text: &mut Text, mark: char, parts: impl IntoIterator<Item = i64>) {
    for part in parts {
        text.push(mark);
        push_padded(text, part, 2);
    }
}

#[builtins]
impl clj_jit::rt {
    /// The text of n, after as many zeros as bring it to width.
    fn zero_padded(n: &Value, width: i64) -> Result<Ref<Str>> {
        let digits = n.to_str()?;
        match heap::check_capacity((width.max(0) as usize).saturating_sub(digits.len_utf16()))? {
            0 => Ok(digits),
            missing => Str::of_units(std::iter::repeat_n(b'0'.into(), missing)).append(digits.as_str()),
        }
    }

    /// A day since 1970 as ISO 8601 has it.
    fn date_text(day: i64) -> Text {
        let ([year, month, day], mut text) = (Civil::date_in(true, day), Text::with_capacity(16));
        text.extend((!(0..=9999).contains(&year)).then_some(if year < 0 { '-' } else { '+' }));
        push_padded(&mut text, year.abs(), 4);
        push_pairs(&mut text, '-', [month, day]);
        text
    }

    /// The same for a nanosecond of a day. Its fraction has as many threes of digits as it needs. Seconds that are
    /// zero are left out, unless they are wanted.
    fn clock_text(nano: i64, wants_seconds: bool) -> Text {
        let (seconds, fraction) = (nano / NANOS_PER_SECOND, nano % NANOS_PER_SECOND);
        let has_seconds = wants_seconds || seconds % 60 > 0 || fraction > 0;
        let mut text = Text::with_capacity(24);
        push_padded(&mut text, seconds / 3600, 2);
        push_pairs(
            &mut text,
            ':',
            [seconds / 60 % 60].into_iter().chain(has_seconds.then_some(seconds % 60)),
        );
        if fraction > 0 {
            let spare = [6, 3].into_iter().find(|&digits| fraction % 10_i64.pow(digits) == 0).unwrap_or(0);
            text.push('.');
            push_padded(&mut text, fraction / 10_i64.pow(spare), 9 - spare);
        }
        text
    }
}
