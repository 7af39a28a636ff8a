//! The `%t` conversions, in the system's time zone.

use std::fmt::Write;

use super::specifier::{Specifier, unknown_conversion};
use crate::literal::{Civil, Date};
use crate::{Result, Text, Value};

struct Moment {
    millis: i64,
    civil: Civil,
    seconds_ahead: i64,
    zone: String,
}

pub(super) fn write(specifier: &Specifier, argument: &Value, out: &mut Text) -> Result<()> {
    let millis = argument.as_long().or_else(|| argument.downcast::<Date>().map(|date| date.0));
    let millis = millis.ok_or_else(|| specifier.wrong_type(argument))?;
    let (civil, seconds_ahead, zone) = Date(millis).local();
    Moment { millis, civil, seconds_ahead, zone }.field(specifier.time_field.unwrap_or_default(), out)
}

impl Moment {
    /// Appends `layout` with each letter in it taken as a field.
    fn fields(&self, layout: &str, out: &mut Text) -> Result<()> {
        for c in layout.chars() {
            if c.is_ascii_alphabetic() { self.field(c, out)? } else { out.push(c) }
        }
        Ok(())
    }

    fn field(&self, letter: char, out: &mut Text) -> Result<()> {
        let Civil { month, day, hour, minute, second, millisecond, .. } = self.civil;
        let (year, clock_hour, minutes_ahead) =
            (self.civil.year_of_era(), (hour + 11) % 12 + 1, self.seconds_ahead / 60);
        let _ = match letter {
            'H' => write!(out, "{hour:02}"),
            'k' => write!(out, "{hour}"),
            'I' => write!(out, "{clock_hour:02}"),
            'l' => write!(out, "{clock_hour}"),
            'M' => write!(out, "{minute:02}"),
            'S' => write!(out, "{second:02}"),
            'L' => write!(out, "{millisecond:03}"),
            'N' => write!(out, "{millisecond:03}000000"),
            'p' => out.write_str(if hour < 12 { "am" } else { "pm" }),
            'z' => write!(out, "{:+05}", minutes_ahead / 60 * 100 + minutes_ahead % 60),
            'Z' => out.write_str(&self.zone),
            's' => write!(out, "{}", self.millis / 1000),
            'Q' => write!(out, "{}", self.millis),
            'B' => out.write_str(self.civil.month_name()),
            'b' | 'h' => write!(out, "{:.3}", self.civil.month_name()),
            'A' => out.write_str(self.civil.weekday_name()),
            'a' => write!(out, "{:.3}", self.civil.weekday_name()),
            'C' => write!(out, "{:02}", year / 100),
            'Y' => write!(out, "{year:04}"),
            'y' => write!(out, "{:02}", year % 100),
            'j' => write!(out, "{:03}", self.civil.day_of_year()),
            'm' => write!(out, "{month:02}"),
            'd' => write!(out, "{day:02}"),
            'e' => write!(out, "{day}"),
            'r' => {
                write!(out, "{clock_hour:02}:{minute:02}:{second:02} {}", if hour < 12 { "AM" } else { "PM" })
            }
            'R' => return self.fields("H:M", out),
            'T' => return self.fields("H:M:S", out),
            'D' => return self.fields("m/d/y", out),
            'F' => return self.fields("Y-m-d", out),
            'c' => return self.fields("a b d T Z Y", out),
            _ => return Err(unknown_conversion(format_args!("t{letter}"))),
        };
        Ok(())
    }
}
