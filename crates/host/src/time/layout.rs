//! The patterns of `DateTimeFormatter`, in English: writing by them and reading by them.

use std::fmt::Write;

use clj_runtime::literal::{MONTHS as MONTH_NAMES, WEEKDAYS};
use clj_runtime::{Result, Text, poll, throw};

use super::moment::{Kind, Moment, civil, write_fraction};
use super::zone::{Zone, split_offset};
use super::{Thrown, UNSUPPORTED_TEMPORAL_TYPE_EXCEPTION, invalid};

const LETTERS: &str = "yuMLdDEaHhmsSnXxZzV";
/// Letters that only the standard layouts have: a fraction as short as can be, one in groups of three
/// digits, an offset that is "GMT" at zero, and a region in brackets if there is one.
const PRIVATE_LETTERS: &str = "fiTr";

enum Item {
    Literal(char),
    /// A letter, and how often it is repeated.
    Field(char, usize),
    Optional(Layout),
}

pub(super) struct Layout(Vec<Item>);

/// What has been read of a moment.
#[derive(Clone, Default)]
pub(super) struct Reading {
    /// As [`civil`] takes them.
    fields: [Option<i64>; 7],
    day_of_year: Option<i64>,
    is_afternoon: Option<bool>,
    offset: Option<i64>,
    region: Option<String>,
}

fn name_in(names: &[&'static str], index: usize, count: usize) -> &'static str {
    &names[index][..match count {
        4 => names[index].len(),
        5 => 1,
        _ => 3,
    }]
}

fn write_offset(seconds: i32, letter: char, count: usize, out: &mut Text) {
    let (sign, hours, minutes) =
        (if seconds < 0 { '-' } else { '+' }, seconds.abs() / 3600, seconds.abs() / 60 % 60);
    let _ = match (letter, count) {
        ('X', _) | ('Z', 5) if seconds == 0 => out.write_str("Z"),
        ('T', _) if seconds == 0 => out.write_str("GMT"),
        ('X' | 'x', 1) if minutes == 0 => write!(out, "{sign}{hours:02}"),
        ('X' | 'x', 3) | (_, 5) => write!(out, "{sign}{hours:02}:{minutes:02}"),
        _ => write!(out, "{sign}{hours:02}{minutes:02}"),
    };
}

fn write_field(letter: char, count: usize, moment: &Moment, out: &mut Text) -> Result<()> {
    let (has, name): (fn(Kind) -> bool, _) = match letter {
        'y' | 'u' | 'M' | 'L' | 'd' | 'D' | 'E' => (Kind::has_date, "YearOfEra"),
        'X' | 'x' | 'Z' | 'T' | 'z' | 'V' | 'r' => (Kind::has_zone, "OffsetSeconds"),
        _ => (Kind::has_time, "HourOfDay"),
    };
    let (at, [year, month, day, hour, minute, second, nano]) = (moment.having(has, name)?, moment.fields());
    let _ = match letter {
        'y' | 'u' => write!(out, "{:0count$}", if count == 2 { year.rem_euclid(100) } else { year }),
        'M' | 'L' if count > 2 => out.write_str(name_in(&MONTH_NAMES, month as usize - 1, count)),
        'M' | 'L' => write!(out, "{month:0count$}"),
        'd' => write!(out, "{day:0count$}"),
        'D' => write!(out, "{:0count$}", at.day_of_year()),
        'E' => out.write_str(name_in(&WEEKDAYS, at.weekday().to_monday_zero_offset() as usize, count)),
        'a' => out.write_str(if hour < 12 { "AM" } else { "PM" }),
        'H' => write!(out, "{hour:0count$}"),
        'h' => write!(out, "{:0count$}", (hour + 11) % 12 + 1),
        'm' => write!(out, "{minute:0count$}"),
        's' => write!(out, "{second:0count$}"),
        'n' => write!(out, "{nano:0count$}"),
        'S' => write!(out, "{:.count$}", format!("{nano:09}")),
        'f' => out.write_str(format!(".{nano:09}").trim_end_matches('0').trim_end_matches('.')),
        'r' if moment.zone.id == Zone::fixed(at.offset()).id => Ok(()),
        'r' => write!(out, "[{}]", moment.zone.id),
        'z' if moment.zone.rules.iana_name().is_some()
            && &*moment.zone.id != "GMT"
            && &*moment.zone.id != "Z" =>
        {
            out.write_str(moment.zone.rules.to_offset_info(at.timestamp()).abbreviation())
        }
        'z' | 'V' => out.write_str(&moment.zone.id),
        _ => {
            if letter == 'i' {
                write_fraction(nano, out)
            } else {
                write_offset(at.offset().seconds(), letter, count, out)
            }
            Ok(())
        }
    };
    Ok(())
}

fn read_digits<'a>(text: &mut &'a str, least: usize, most: usize) -> Option<&'a str> {
    let length = text.bytes().take(most).take_while(u8::is_ascii_digit).count();
    text.split_at_checked(length).filter(|_| length >= least).map(|(digits, rest)| {
        *text = rest;
        digits
    })
}

fn read_name(text: &mut &str, names: &[&'static str], count: usize) -> Option<i64> {
    let index = (0..names.len()).find(|&index| text.starts_with(name_in(names, index, count)))?;
    *text = &text[name_in(names, index, count).len()..];
    Some(index as i64)
}

impl Reading {
    fn field(&mut self, letter: char, count: usize, text: &mut &str) -> Option<()> {
        let number = |text: &mut &str| {
            read_digits(text, count, if count == 1 { 9 } else { count })?.parse::<i64>().ok()
        };
        let fraction = |digits: &str| format!("{digits:0<9}").parse().ok();
        match letter {
            'y' | 'u' => self.fields[0] = Some(number(text)? + if count == 2 { 2000 } else { 0 }),
            'M' | 'L' if count > 2 => self.fields[1] = Some(read_name(text, &MONTH_NAMES, count)? + 1),
            'M' | 'L' => self.fields[1] = Some(number(text)?),
            'd' => self.fields[2] = Some(number(text)?),
            'D' => self.day_of_year = Some(number(text)?),
            'E' => _ = read_name(text, &WEEKDAYS, count)?,
            'a' => self.is_afternoon = Some(read_name(text, &["AM", "PM"], 4)? == 1),
            'H' => self.fields[3] = Some(number(text)?),
            'h' => self.fields[3] = number(text).map(|hour| Some(if hour == 12 { 0 } else { hour }))?,
            'm' => self.fields[4] = Some(number(text)?),
            's' => self.fields[5] = Some(number(text)?),
            'n' => self.fields[6] = Some(number(text)?),
            'S' => self.fields[6] = fraction(read_digits(text, count, count)?),
            'f' | 'i' if let Some(rest) = text.strip_prefix('.') => {
                *text = rest;
                self.fields[6] = fraction(read_digits(text, 1, 9)?);
            }
            'r' if let Some((region, rest)) =
                text.strip_prefix('[').and_then(|rest| rest.split_once(']')) =>
            {
                (self.region, *text) = (Some(region.into()), rest);
            }
            'f' | 'i' | 'r' => {}
            'z' | 'V' => {
                let (region, rest) = text.split_at(
                    text.find(|c: char| !c.is_ascii_alphanumeric() && !"/_+-:".contains(c))
                        .unwrap_or(text.len()),
                );
                (self.region, *text) = (Some(region.to_owned()).filter(|region| !region.is_empty()), rest);
            }
            _ => {
                let (seconds, rest) =
                    text.strip_prefix("GMT").map_or_else(|| split_offset(text), |rest| Some((0, rest)))?;
                (self.offset, *text) = (Some(seconds), rest);
            }
        }
        Some(())
    }

    /// Fills in the fields that were not read from the start of 1970.
    pub(super) fn with_defaults(mut self) -> Reading {
        self.fields =
            [0, 1, 2, 3, 4, 5, 6].map(|index| self.fields[index].or(Some([1970, 1, 1, 0, 0, 0, 0][index])));
        self
    }

    /// The most complete moment that it gives. `zone` serves if it names none.
    pub(super) fn into_moment(self, zone: Option<&Zone>) -> Result<Moment> {
        let [year, month, day, hour, minute, second, nano] = self.fields;
        let has_date = year.is_some() && (month.and(day).is_some() || self.day_of_year.is_some());
        let clock = hour.unwrap_or(0) + if self.is_afternoon == Some(true) { 12 } else { 0 };
        let [minute, second, nano] = [minute, second, nano].map(Option::unwrap_or_default);
        let mut local =
            civil([year.unwrap_or(1970), month.unwrap_or(1), day.unwrap_or(1), clock, minute, second, nano])?;
        if let Some(day) = self.day_of_year {
            local = local.with().day_of_year(day.min(i16::MAX.into()) as i16).build().map_err(invalid)?;
        }
        let (offset, region) = (
            self.offset.map(Zone::of_seconds).transpose()?,
            self.region.as_deref().map(Zone::named).transpose()?,
        );
        match (has_date, hour.is_some(), offset.as_ref().or(region.as_ref()).or(zone)) {
            (true, true, Some(zone)) => {
                let moment = Moment::from_local(Kind::Zoned, local, zone)?;
                Moment::from_instant(Kind::Zoned, moment.nanos(), region.as_ref().unwrap_or(zone))
            }
            (true, true, None) => Moment::from_local(Kind::DateTime, local, &Zone::utc()),
            (true, false, _) => Moment::from_local(Kind::Date, local, &Zone::utc()),
            (false, true, _) => Moment::from_local(Kind::Time, local, &Zone::utc()),
            (false, false, _) => Err(invalid("Unable to obtain a date or a time from the text")),
        }
    }
}

impl Layout {
    /// The layout that a program's pattern describes.
    pub(super) fn of(pattern: &str) -> Result<Layout> {
        Layout::parse(&mut pattern.chars().peekable(), LETTERS)
    }

    /// One of Java's own.
    pub(super) fn standard(pattern: &str) -> Result<Layout> {
        Layout::parse(&mut pattern.chars().peekable(), &[LETTERS, PRIVATE_LETTERS].concat())
    }

    fn parse(chars: &mut std::iter::Peekable<std::str::Chars>, letters: &str) -> Result<Layout> {
        poll()?;
        let (mut items, mut is_quoted) = (Vec::new(), false);
        while let Some(c) = chars.next() {
            match c {
                '\'' if chars.next_if_eq(&c).is_none() => is_quoted = !is_quoted,
                _ if is_quoted => items.push(Item::Literal(c)),
                '[' => items.push(Item::Optional(Layout::parse(chars, letters)?)),
                ']' => break,
                _ if letters.contains(c) => match 1 + std::iter::from_fn(|| chars.next_if_eq(&c)).count() {
                    20.. => return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Too many pattern letters: {c}")),
                    count => items.push(Item::Field(c, count)),
                },
                _ if c.is_ascii_alphabetic() => {
                    return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Unknown pattern letter: {c}"));
                }
                _ => items.push(Item::Literal(c)),
            }
        }
        Ok(Layout(items))
    }

    pub(super) fn write(&self, moment: &Moment) -> Result<Text> {
        let mut out = Text::new();
        for item in &self.0 {
            match item {
                Item::Literal(c) => out.push(*c),
                Item::Field(letter, count) => write_field(*letter, *count, moment, &mut out)?,
                Item::Optional(section) => match section.write(moment) {
                    Err(thrown) if thrown.is_instance(&UNSUPPORTED_TEMPORAL_TYPE_EXCEPTION) => {
                        drop(Thrown::take(thrown))
                    }
                    written => out.push_str(written?.as_str()),
                },
            }
        }
        Ok(out)
    }

    /// Reads on from `reading`. Gives the text that is left, or as an error the text that did not fit.
    pub(super) fn read<'a>(
        &self,
        mut text: &'a str,
        reading: &mut Reading,
    ) -> std::result::Result<&'a str, &'a str> {
        for item in &self.0 {
            let before = text;
            match item {
                Item::Literal(c) => text = text.strip_prefix(*c).ok_or(before)?,
                Item::Field(letter, count) => reading.field(*letter, *count, &mut text).ok_or(before)?,
                Item::Optional(section) => {
                    let mut attempt = reading.clone();
                    if let Ok(rest) = section.read(text, &mut attempt) {
                        (text, *reading) = (rest, attempt);
                    }
                }
            }
        }
        Ok(text)
    }
}
