//! `GregorianCalendar`, which is always lenient.

use std::fmt::Write;
use std::sync::{Mutex, MutexGuard};

use clj_runtime::heap::lock;
use clj_runtime::literal::{Civil, Date, day_number};
use clj_runtime::print::Printer;
use clj_runtime::{Class, Object, Ref, Rest, Result, Value, Visitor, builtins, heap_type, number, throw};
use jiff::Timestamp;
use jiff::tz::Offset;

use super::zone::Zone;
use super::*;
use crate::util::items_of;

const MILLIS_PER_DAY: i64 = 86_400_000;

/// The year, the month from zero, the day, hour, minute, second and millisecond.
type Fields = [i32; 7];

#[derive(Clone, Copy)]
enum Time {
    Instant(i64),
    /// Fields that were set. They become an instant, in the zone of that moment, when something is read.
    Pending(Fields),
}

struct State {
    time: Time,
    zone: Zone,
}

struct Calendar(Mutex<State>);

heap_type!(Calendar);

fn nearest(millis: i64) -> Timestamp {
    Timestamp::from_millisecond(millis).unwrap_or(if millis < 0 { Timestamp::MIN } else { Timestamp::MAX })
}

fn instant_of(fields: Fields, zone: &Zone) -> i64 {
    let [year, month, day, hour, minute, second, millisecond] = fields.map(i64::from);
    let days = day_number(year + month.div_euclid(12), month.rem_euclid(12) + 1, 1) + day - 1;
    let clock = ((hour * 60 + minute) * 60 + second) * 1000 + millisecond;
    let local = days.wrapping_mul(MILLIS_PER_DAY).wrapping_add(clock);
    let shown = nearest(local);
    let meant = zone.rules.to_ambiguous_timestamp(Offset::UTC.to_datetime(shown)).later().unwrap_or(shown);
    local.wrapping_add(meant.as_millisecond() - shown.as_millisecond())
}

/// The `Date` of a local time whose year counts from 1900 and whose month counts from zero.
pub(crate) fn legacy_date([year, month, day, hour, minute, second]: [i32; 6]) -> Ref<Date> {
    Ref::new(Date(instant_of(
        [year.wrapping_add(1900), month, day, hour, minute, second, 0],
        &Zone::legacy_system(),
    )))
}

impl State {
    fn millis(&mut self) -> i64 {
        let millis = match self.time {
            Time::Instant(millis) => millis,
            Time::Pending(fields) => instant_of(fields, &self.zone),
        };
        self.time = Time::Instant(millis);
        millis
    }

    fn millis_ahead(&mut self) -> i64 {
        let instant = nearest(self.millis());
        i64::from(self.zone.rules.to_offset(instant).seconds()) * 1000
    }

    fn civil(&mut self) -> Civil {
        Civil::of(self.millis().saturating_add(self.millis_ahead()))
    }

    /// Hours and less are lengths of time. A later month keeps the day, if it has that many.
    fn add(&mut self, field: i32, amount: i32) -> Result<()> {
        let place = place_of(match field {
            6 | 7 => 5,
            10 => 11,
            other => other,
        })?;
        let millis = self.millis();
        if let Some(unit) = place.checked_sub(3).map(|index| [3_600_000, 60_000, 1000, 1][index]) {
            self.time = Time::Instant(millis.wrapping_add(unit * i64::from(amount)));
            return Ok(());
        }
        let mut fields = self.fields();
        fields[place] = fields[place].wrapping_add(amount);
        if place < 2 {
            let first_of = |month: i64| {
                day_number(i64::from(fields[0]) + month.div_euclid(12), month.rem_euclid(12) + 1, 1)
            };
            fields[2] =
                fields[2].min((first_of(i64::from(fields[1]) + 1) - first_of(fields[1].into())) as i32);
        }
        self.time = Time::Instant(instant_of(fields, &self.zone));
        Ok(())
    }

    fn fields(&mut self) -> Fields {
        if let Time::Pending(fields) = self.time {
            return fields;
        }
        let Civil { year, month, day, hour, minute, second, millisecond, .. } = self.civil();
        [year, month - 1, day, hour, minute, second, millisecond].map(|field| field as i32)
    }
}

/// The place in [`Fields`] of the field that Java gives this number.
fn place_of(field: i32) -> Result<usize> {
    let place = [1, 2, 5, 11, 12, 13, 14].iter().position(|&known| known == field);
    place.ok_or_else(|| throw!(UNSUPPORTED_OPERATION_EXCEPTION, "Calendar field {field} is not supported"))
}

fn state(this: &Value) -> Result<MutexGuard<'_, State>> {
    Ok(lock(&this.expect::<Calendar>(&CALENDAR)?.0))
}

fn calendar(time: Time, zone: Zone) -> Ref<Calendar> {
    Ref::new(Calendar(Mutex::new(State { time, zone })))
}

fn now(zone: Zone) -> Ref<Calendar> {
    calendar(Time::Instant(Date::now().0), zone)
}

fn construct(args: &[Value]) -> Result<Ref<Calendar>> {
    match args {
        [] => Ok(now(Zone::legacy_system())),
        [zone] => Ok(now(Zone::of(zone)?.clone())),
        _ if matches!(args.len(), 3 | 5 | 6) => {
            let mut fields = Fields::default();
            for (field, arg) in fields.iter_mut().zip(args) {
                *field = number::to_int(arg)?;
            }
            Ok(calendar(Time::Pending(fields), Zone::legacy_system()))
        }
        _ => {
            let name = GREGORIAN_CALENDAR.name();
            Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No matching ctor found for class {name}"))
        }
    }
}

impl Object for Calendar {
    fn class(_: &Ref<Self>) -> &'static Class {
        &GREGORIAN_CALENDAR
    }

    fn visit(&self, _: &mut Visitor) {}

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        let key = |calendar: &Ref<Calendar>| {
            let mut state = lock(&calendar.0);
            (state.millis(), state.zone.id.clone())
        };
        Ok(other.downcast().is_some_and(|other| key(this) == key(other)))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(number::fold_halves(lock(&this.0).millis()))
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        let own = lock(&this.0).millis();
        Ok(own.cmp(&state(other)?.millis()) as i32)
    }

    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        let mut state = lock(&this.0);
        let (civil, ahead) = (state.civil(), state.millis_ahead() / 60_000);
        let Civil { month, day, hour, minute, second, millisecond, .. } = civil;
        let (year, sign, ahead) = (civil.year_of_era(), if ahead < 0 { '-' } else { '+' }, ahead.abs());
        let date = format!("{year:04}-{month:02}-{day:02}");
        let time = format!("{hour:02}:{minute:02}:{second:02}.{millisecond:03}");
        let _ = write!(printer.text(), "#inst \"{date}T{time}{sign}{:02}:{:02}\"", ahead / 60, ahead % 60);
        Ok(())
    }
}

builtins! { pub static GREGORIAN in "java.util.GregorianCalendar";
    "new" { fn(args: Rest) -> Result<Ref<Calendar>> { construct(&items_of(&args.0)?) } }
}

builtins! { pub static MEMBERS in "java.util.Calendar";
    "-YEAR" { fn() -> i32 { 1 } }
    "-MONTH" { fn() -> i32 { 2 } }
    "-DATE" { fn() -> i32 { 5 } }
    "-DAY_OF_MONTH" { fn() -> i32 { 5 } }
    "-HOUR_OF_DAY" { fn() -> i32 { 11 } }
    "-MINUTE" { fn() -> i32 { 12 } }
    "-SECOND" { fn() -> i32 { 13 } }
    "-MILLISECOND" { fn() -> i32 { 14 } }
    "-DAY_OF_YEAR" { fn() -> i32 { 6 } }
    "-DAY_OF_WEEK" { fn() -> i32 { 7 } }
    "-AM_PM" { fn() -> i32 { 9 } }
    "-HOUR" { fn() -> i32 { 10 } }
    "-JANUARY" { fn() -> i32 { 0 } }
    "-FEBRUARY" { fn() -> i32 { 1 } }
    "-MARCH" { fn() -> i32 { 2 } }
    "-APRIL" { fn() -> i32 { 3 } }
    "-MAY" { fn() -> i32 { 4 } }
    "-JUNE" { fn() -> i32 { 5 } }
    "-JULY" { fn() -> i32 { 6 } }
    "-AUGUST" { fn() -> i32 { 7 } }
    "-SEPTEMBER" { fn() -> i32 { 8 } }
    "-OCTOBER" { fn() -> i32 { 9 } }
    "-NOVEMBER" { fn() -> i32 { 10 } }
    "-DECEMBER" { fn() -> i32 { 11 } }
    "-SUNDAY" { fn() -> i32 { 1 } }
    "-MONDAY" { fn() -> i32 { 2 } }
    "-TUESDAY" { fn() -> i32 { 3 } }
    "-WEDNESDAY" { fn() -> i32 { 4 } }
    "-THURSDAY" { fn() -> i32 { 5 } }
    "-FRIDAY" { fn() -> i32 { 6 } }
    "-SATURDAY" { fn() -> i32 { 7 } }
    "getInstance" {
        fn() -> Ref<Calendar> { now(Zone::legacy_system()) }
        fn(zone: &Value) -> Result<Ref<Calendar>> { Ok(now(Zone::of(zone)?.clone())) }
    }
    ".get" {
        fn(this: &Value, field: i32) -> Result<i32> {
            let mut state = state(this)?;
            let civil = state.civil();
            let days = day_number(civil.year, civil.month, civil.day);
            Ok(match field {
                1 => civil.year_of_era() as i32,
                6 => (days - day_number(civil.year, 1, 1)) as i32 + 1,
                7 => (days + 4).rem_euclid(7) as i32 + 1,
                9 => civil.hour as i32 / 12,
                10 => civil.hour as i32 % 12,
                _ => state.fields()[place_of(field)?],
            })
        }
    }
    ".set" {
        fn(this: &Value, field: i32, value: i32) -> Result<()> {
            let (place, mut state) = (place_of(field)?, state(this)?);
            let mut fields = state.fields();
            fields[place] = value;
            state.time = Time::Pending(fields);
            Ok(())
        }
        fn(this: &Value, year: i32, month: i32, day: i32, time: Rest) -> Result<()> {
            let time = items_of(&time.0)?.iter().map(number::to_int).collect::<Result<Vec<_>>>()?;
            let mut state = state(this)?;
            let mut fields = state.fields();
            fields.iter_mut().zip([year, month, day].into_iter().chain(time)).for_each(|(field, value)| *field = value);
            state.time = Time::Pending(fields);
            Ok(())
        }
    }
    ".getTimeInMillis" { fn(this: &Value) -> Result<i64> { Ok(state(this)?.millis()) } }
    ".setTimeInMillis" {
        fn(this: &Value, millis: i64) -> Result<()> {
            state(this).map(|mut state| state.time = Time::Instant(millis))
        }
    }
    ".getTime" { fn(this: &Value) -> Result<Ref<Date>> { Ok(Ref::new(Date(state(this)?.millis()))) } }
    ".setTime" {
        fn(this: &Value, date: &Value) -> Result<()> {
            let millis = crate::literals::millis(date)?;
            state(this).map(|mut state| state.time = Time::Instant(millis))
        }
    }
    ".getTimeZone" { fn(this: &Value) -> Result<Zone> { Ok(state(this)?.zone.clone()) } }
    ".setTimeZone" {
        fn(this: &Value, zone: &Value) -> Result<()> {
            let zone = Zone::of(zone)?.clone();
            state(this).map(|mut state| state.zone = zone)
        }
    }
    ".add" { fn(this: &Value, field: i32, amount: i32) -> Result<()> { state(this)?.add(field, amount) } }
    ".clear" { fn(this: &Value) -> Result<()> { state(this).map(|mut state| state.time = Time::Pending([1970, 0, 1, 0, 0, 0, 0])) } }
    ".clone" { fn(this: &Value) -> Result<Ref<Calendar>> { state(this).map(|state| calendar(state.time, state.zone.clone())) } }
    ".before" { fn(this: &Value, other: &Value) -> Result<bool> { Ok(this.compare_to(other)? < 0) } }
    ".after" { fn(this: &Value, other: &Value) -> Result<bool> { Ok(this.compare_to(other)? > 0) } }
    ".toInstant" {
        fn(this: &Value) -> Result<moment::Moment> { moment::Moment::instant(i128::from(state(this)?.millis()) * 1_000_000) }
    }
}
