//! `java.util.Date`, which `#inst` reads as, and its subclasses in `java.sql`.

use std::cmp::Ordering;
use std::fmt::Write;
use std::sync::atomic::{AtomicI32, AtomicI64, Ordering::Relaxed};

use super::calendar::{Civil, day_number};
use crate::print::Printer;
use crate::{Class, Object, Ref, Result, Text, Trace, Value, classes, heap_type, number, prelude, throw};

/// An instant, which can be moved.
#[derive(Trace)]
#[trace(plain)]
pub struct Date {
    class: &'static Class,
    millis: AtomicI64,
    /// What a `java.sql.Timestamp` has beyond its millisecond.
    nanos: AtomicI32,
}

heap_type!(Date);

/// The fields of an RFC 3339 timestamp, any tail of which may be left out.
pub struct Timestamp {
    /// From the year to the second.
    clock: [i64; 6],
    nanosecond: i64,
    /// Its sign, hours and minutes.
    offset: [i64; 3],
}

/// Passes `prefix` and `count` digits, if that is how `text` starts.
fn field(text: &mut &str, prefix: &str, count: usize) -> Option<i64> {
    let (digits, rest) = text.strip_prefix(prefix)?.split_at_checked(count)?;
    let number = digits.chars().try_fold(0, |number, c| Some(number * 10 + i64::from(c.to_digit(10)?)))?;
    *text = rest;
    Some(number)
}

impl Timestamp {
    /// The timestamp that `form` spells. Its fields may be out of range.
    pub fn read(form: &Value) -> Result<Timestamp> {
        let text = form.char_sequence()?;
        Timestamp::parse(text.as_str())
            .ok_or_else(|| throw!(RUNTIME_EXCEPTION, "Unrecognized date/time syntax: {}", text.as_str()))
    }

    /// The clock, the nanosecond and the offset.
    pub fn fields(&self) -> impl Iterator<Item = i64> {
        self.clock.into_iter().chain([self.nanosecond]).chain(self.offset)
    }

    /// The timestamp with these [`fields`](Self::fields).
    pub fn of([year, month, day, hour, minute, second, nanosecond, offset @ ..]: [i64; 10]) -> Timestamp {
        Timestamp { clock: [year, month, day, hour, minute, second], nanosecond, offset }
    }

    fn parse(text: &str) -> Option<Timestamp> {
        let zone = text.len().checked_sub(6).and_then(|at| text.split_at_checked(at)).and_then(
            |(front, mut zone)| {
                let (sign, prefix) = if zone.starts_with('-') { (-1, "-") } else { (1, "+") };
                Some((front, [sign, field(&mut zone, prefix, 2)?, field(&mut zone, ":", 2)?]))
            },
        );
        let (mut text, offset) = zone.unwrap_or((text.strip_suffix('Z').unwrap_or(text), [0; 3]));
        let mut clock = [field(&mut text, "", 4)?, 1, 1, 0, 0, 0];
        for (slot, prefix) in clock[1..].iter_mut().zip(["-", "-", "T", ":", ":"]) {
            if !text.is_empty() {
                *slot = field(&mut text, prefix, 2)?;
            }
        }
        let is_digits =
            |digits: &&str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        let fraction = if text.is_empty() { "0" } else { text.strip_prefix('.').filter(is_digits)? };
        Some(Timestamp { clock, nanosecond: format!("{fraction:0<9.9}").parse().ok()?, offset })
    }

    /// Throws the first rule that a field breaks, as the JVM's message words it.
    pub fn check(&self) -> Result<()> {
        let [year, month, day, hour, minute, second] = self.clock;
        let days_in_month = match month {
            2 => 28 + i64::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        let rules = [
            ((1..=12).contains(&month), "(<= 1 months 12)"),
            ((1..=days_in_month).contains(&day), "(<= 1 days (days-in-month months (leap-year? years)))"),
            ((0..24).contains(&hour), "(<= 0 hours 23)"),
            ((0..60).contains(&minute), "(<= 0 minutes 59)"),
            ((0..60 + i64::from(minute == 59)).contains(&second), "(<= 0 seconds (if (= minutes 59) 60 59))"),
            ((0..1_000_000_000).contains(&self.nanosecond), "(<= 0 nanoseconds 999999999)"),
            ((-1..=1).contains(&self.offset[0]), "(<= -1 offset-sign 1)"),
            ((0..24).contains(&self.offset[1]), "(<= 0 offset-hours 23)"),
            ((0..60).contains(&self.offset[2]), "(<= 0 offset-minutes 59)"),
        ];
        rules
            .into_iter()
            .find(|(holds, _)| !holds)
            .map_or(Ok(()), |(_, rule)| Err(throw!(RUNTIME_EXCEPTION, "failed: {rule}")))
    }

    fn millis(&self) -> i64 {
        let ([year, month, day, hour, minute, second], [sign, hours_ahead, minutes_ahead]) =
            (self.clock, self.offset);
        let minutes = (day_number(year, month, day) * 24 + hour) * 60 + minute
            - sign * (hours_ahead * 60 + minutes_ahead);
        (minutes * 60 + second) * 1000 + self.nanosecond / 1_000_000
    }
}

impl Date {
    /// An instance of `class`, which is `java.util.Date` or a subclass.
    pub fn of(class: &'static Class, millis: i64) -> Date {
        Date { class, millis: millis.into(), nanos: 0.into() }
    }

    /// The present.
    pub fn now() -> Date {
        Date::of(&classes::DATE, jiff::Timestamp::now().as_millisecond())
    }

    /// The value of `#inst form`.
    pub fn read(form: &Value) -> Result<Value> {
        let timestamp = Timestamp::read(form)?;
        timestamp.check().map(|()| Ref::new(Date::of(&classes::DATE, timestamp.millis())).into())
    }

    /// The milliseconds since 1970.
    pub fn millis(&self) -> i64 {
        self.millis.load(Relaxed)
    }

    /// Moves it to the start of a millisecond.
    pub fn set_millis(&self, millis: i64) {
        self.millis.store(millis, Relaxed);
        self.nanos.store(0, Relaxed);
    }

    /// The nanoseconds since its second began.
    pub fn nanos(&self) -> i32 {
        self.millis().rem_euclid(1000) as i32 * 1_000_000 + self.nanos.load(Relaxed)
    }

    /// Moves it within its second.
    pub fn set_nanos(&self, nanos: i32) {
        let second = self.millis().wrapping_sub(self.millis().rem_euclid(1000));
        self.set_millis(second.wrapping_add((nanos / 1_000_000).into()));
        self.nanos.store(nanos % 1_000_000, Relaxed);
    }

    fn is_timestamp(&self) -> bool {
        self.class.name() == "java.sql.Timestamp"
    }

    /// How it compares with `other`. Only a timestamp looks beyond the millisecond.
    pub fn order(&self, other: &Date) -> Ordering {
        let finer = if self.is_timestamp() { self.nanos().cmp(&other.nanos()) } else { Ordering::Equal };
        self.millis().cmp(&other.millis()).then(finer)
    }
}

impl Object for Date {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        let other = other.downcast::<Date>().filter(|other| other.is_timestamp() || !this.is_timestamp());
        Ok(other.is_some_and(|other| this.order(other).is_eq()))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(number::fold_halves(this.millis()))
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        Ok(this.order(other.expect::<Date>(&classes::DATE)?) as i32)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        if this.class != &classes::DATE {
            return prelude::call_member(this.class, ".toString", [this.to_value()])?.write_string(out);
        }
        let ask = |key| prelude::call_member(&classes::DATE, key, [this.millis().into()]);
        let ahead = number::to_long(&ask("%offset")?)?;
        let zone = ask("%zone-name")?;
        let civil @ Civil { day, hour, minute, second, .. } = Civil::of(this.millis().saturating_add(ahead));
        let (weekday, month, year) = (civil.weekday_name(), civil.month_name(), civil.year_of_era());
        let _ =
            write!(out, "{weekday:.3} {month:.3} {day:02} {hour:02}:{minute:02}:{second:02} {zone} {year}");
        Ok(())
    }

    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        let civil @ Civil { month, day, hour, minute, second, .. } = Civil::of(this.millis());
        let year = civil.year_of_era();
        let nanos = format!("{:09}", this.nanos());
        let digits = if this.is_timestamp() { 9 } else { 3 };
        let _ = write!(
            printer.text(),
            "#inst \"{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{nanos:.digits$}-00:00\""
        );
        Ok(())
    }
}
