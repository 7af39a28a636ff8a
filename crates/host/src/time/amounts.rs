//! `Duration` and `Period`.

use std::fmt::Write;

use clj_runtime::error::throw_new;
use clj_runtime::{Class, Object, Ref, Result, Text, Value, Visitor, builtins, heap_type, number, throw};

use super::moment::{Kind, Moment};
use super::*;

/// Whole seconds, and the nanoseconds after them.
struct Duration(i64, i32);

heap_type!(Duration);

/// Years, months and days.
struct Period([i32; 3]);

heap_type!(Period);

fn duration(nanos: i128) -> Result<Value> {
    let seconds = nanos.div_euclid(SECOND).try_into().map_err(|_| number::long_overflow())?;
    Ok(Ref::new(Duration(seconds, nanos.rem_euclid(SECOND) as i32)).into())
}

/// The nanoseconds in a `Duration`.
pub(crate) fn nanos(value: &Value) -> Result<i128> {
    value
        .expect::<Duration>(&DURATION)
        .map(|duration| i128::from(duration.0) * SECOND + i128::from(duration.1))
}

fn of(amount: i64, unit: Unit) -> Result<Value> {
    duration(i128::from(amount) * unit.nanos()?)
}

fn shifted(this: &Value, sign: i128, amount: i64, unit: Unit) -> Result<Value> {
    duration(nanos(this)? + sign * i128::from(amount) * unit.nanos()?)
}

fn whole(this: &Value, unit: Unit) -> Result<i64> {
    (nanos(this)? / unit.nanos()?).try_into().map_err(|_| number::long_overflow())
}

fn period(parts: [i32; 3]) -> Value {
    Ref::new(Period(parts)).into()
}

fn parts(this: &Value) -> Result<[i32; 3]> {
    Ok(this.expect::<Period>(&PERIOD)?.0)
}

/// `moment` moved by a `Duration` or `Period`, forwards or backwards as `sign` says.
pub(super) fn add(moment: &Moment, sign: i128, amount: &Value) -> Result<Moment> {
    let Some(period) = amount.downcast::<Period>() else { return moment.plus(sign * nanos(amount)?, NANOS) };
    let [years, months, days] = period.0.map(|part| sign * i128::from(part));
    let months = years * 12 + months;
    if months == 0 { moment.plus(days, DAYS) } else { moment.plus(months, MONTHS)?.plus(days, DAYS) }
}

/// The amounts in text like `3H4.5S`, in billionths, for those of `letters` that it has in that order.
fn amounts<const N: usize>(mut text: &str, letters: [char; N]) -> Option<[i128; N]> {
    let mut found = [0; N];
    for (slot, letter) in found.iter_mut().zip(letters) {
        let Some((amount, rest)) = text.split_once(letter) else { continue };
        let (whole, fraction) =
            amount.split_once(['.', ',']).filter(|_| letter == 'S').unwrap_or((amount, ""));
        whole.parse::<i64>().ok().filter(|_| fraction.len() <= 9)?;
        (*slot, text) = (format!("{whole}{fraction:0<9}").parse().ok()?, rest);
    }
    text.is_empty().then_some(found)
}

/// The sign of an ISO amount, and what follows its `P`.
fn signed_body(text: &str) -> Option<(i128, String)> {
    let body = text.strip_prefix(['+', '-']).unwrap_or(text).strip_prefix(['P', 'p'])?.to_uppercase();
    (!body.is_empty() && !body.ends_with('T')).then_some((if text.starts_with('-') { -1 } else { 1 }, body))
}

fn parse_duration(text: &str) -> Option<i128> {
    let (sign, body) = signed_body(text)?;
    let (date, time) = body.split_once('T').unwrap_or((&body, ""));
    let ([days], [hours, minutes, seconds]) = (amounts(date, ['D'])?, amounts(time, ['H', 'M', 'S'])?);
    Some(sign * (((days * 24 + hours) * 60 + minutes) * 60 + seconds))
}

fn parse_period(text: &str) -> Option<[i32; 3]> {
    let (sign, body) = signed_body(text)?;
    let [years, months, weeks, days] =
        amounts(&body, ['Y', 'M', 'W', 'D'])?.map(|amount| sign * amount / SECOND);
    Some([years.try_into().ok()?, months.try_into().ok()?, (weeks * 7 + days).try_into().ok()?])
}

fn unparsable(class: &Class) -> Thrown {
    throw_new(
        &DATE_TIME_PARSE_EXCEPTION,
        format!("Text cannot be parsed to a {}", class.simple_name()).into(),
    )
}

impl Object for Duration {
    fn class(_: &Ref<Self>) -> &'static Class {
        &DURATION
    }

    fn visit(&self, _: &mut Visitor) {}

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Duration>().is_some_and(|other| (this.0, this.1) == (other.0, other.1)))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(number::fold_halves(this.0).wrapping_add(this.1.wrapping_mul(51)))
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        Ok(nanos(this.as_value())?.cmp(&nanos(other)?) as i32)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let total = nanos(this.as_value())?;
        let (sign, seconds, nano) =
            (if total < 0 { "-" } else { "" }, total.abs() / SECOND, total.abs() % SECOND);
        out.push_str("PT");
        for (amount, letter) in
            [(seconds / 3600, 'H'), (seconds / 60 % 60, 'M')].into_iter().filter(|part| part.0 != 0)
        {
            let _ = write!(out, "{sign}{amount}{letter}");
        }
        if total == 0 || total % (60 * SECOND) != 0 {
            let fraction = format!(".{nano:09}");
            let _ = write!(
                out,
                "{sign}{}{}S",
                seconds % 60,
                fraction.trim_end_matches('0').trim_end_matches('.')
            );
        }
        Ok(())
    }
}

impl Object for Period {
    fn class(_: &Ref<Self>) -> &'static Class {
        &PERIOD
    }

    fn visit(&self, _: &mut Visitor) {}

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Period>().is_some_and(|other| this.0 == other.0))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(this.0[0].wrapping_add(this.0[1].rotate_left(8)).wrapping_add(this.0[2].rotate_left(16)))
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(if this.0 == [0; 3] { "P0D" } else { "P" });
        for (amount, letter) in this.0.into_iter().zip(['Y', 'M', 'D']).filter(|part| part.0 != 0) {
            let _ = write!(out, "{amount}{letter}");
        }
        Ok(())
    }
}

macro_rules! duration_members {
    (units { $($unit:ident: $of:literal $to:literal $plus:literal $minus:literal;)* } $($more:tt)*) => {
        builtins! { pub static DURATIONS in "java.time.Duration";
            $(
                $of { fn(amount: i64) -> Result<Value> { of(amount, $unit) } }
                $to { fn(this: &Value) -> Result<i64> { whole(this, $unit) } }
                $plus { fn(this: &Value, amount: i64) -> Result<Value> { shifted(this, 1, amount, $unit) } }
                $minus { fn(this: &Value, amount: i64) -> Result<Value> { shifted(this, -1, amount, $unit) } }
            )*
            $($more)*
        }
    };
}

duration_members! {
    units {
        NANOS: "ofNanos" ".toNanos" ".plusNanos" ".minusNanos";
        MILLIS: "ofMillis" ".toMillis" ".plusMillis" ".minusMillis";
        SECONDS: "ofSeconds" ".toSeconds" ".plusSeconds" ".minusSeconds";
        MINUTES: "ofMinutes" ".toMinutes" ".plusMinutes" ".minusMinutes";
        HOURS: "ofHours" ".toHours" ".plusHours" ".minusHours";
        DAYS: "ofDays" ".toDays" ".plusDays" ".minusDays";
    }
    "-ZERO" { fn() -> Result<Value> { duration(0) } }
    "of" { fn(amount: i64, unit: &Value) -> Result<Value> { of(amount, Unit::of(unit)?) } }
    "parse" {
        fn(text: &str) -> Result<Value> {
            duration(parse_duration(text).ok_or_else(|| unparsable(&DURATION))?)
        }
    }
    "between" {
        fn(start: &Value, end: &Value) -> Result<Value> {
            let start = Moment::of(start)?.plus(0, SECONDS)?;
            duration(Moment::of(end)?.to_kind(start.kind)?.nanos() - start.nanos())
        }
    }
    ".getSeconds" { fn(this: &Value) -> Result<i64> { Ok(nanos(this)?.div_euclid(SECOND) as i64) } }
    ".getNano" { fn(this: &Value) -> Result<i32> { Ok(nanos(this)?.rem_euclid(SECOND) as i32) } }
    ".toDaysPart" { fn(this: &Value) -> Result<i64> { whole(this, DAYS) } }
    ".toHoursPart" { fn(this: &Value) -> Result<i32> { Ok((whole(this, HOURS)? % 24) as i32) } }
    ".toMinutesPart" { fn(this: &Value) -> Result<i32> { Ok((whole(this, MINUTES)? % 60) as i32) } }
    ".toSecondsPart" { fn(this: &Value) -> Result<i32> { Ok((nanos(this)?.div_euclid(SECOND) % 60) as i32) } }
    ".toMillisPart" {
        fn(this: &Value) -> Result<i32> { Ok((nanos(this)?.rem_euclid(SECOND) / 1_000_000) as i32) }
    }
    ".isZero" { fn(this: &Value) -> Result<bool> { Ok(nanos(this)? == 0) } }
    ".isNegative" { fn(this: &Value) -> Result<bool> { Ok(nanos(this)? < 0) } }
    ".isPositive" { fn(this: &Value) -> Result<bool> { Ok(nanos(this)? > 0) } }
    ".negated" { fn(this: &Value) -> Result<Value> { duration(-nanos(this)?) } }
    ".abs" { fn(this: &Value) -> Result<Value> { duration(nanos(this)?.abs()) } }
    ".plus" {
        fn(this: &Value, other: &Value) -> Result<Value> { duration(nanos(this)? + nanos(other)?) }
        fn(this: &Value, amount: i64, unit: &Value) -> Result<Value> {
            shifted(this, 1, amount, Unit::of(unit)?)
        }
    }
    ".minus" {
        fn(this: &Value, other: &Value) -> Result<Value> { duration(nanos(this)? - nanos(other)?) }
        fn(this: &Value, amount: i64, unit: &Value) -> Result<Value> {
            shifted(this, -1, amount, Unit::of(unit)?)
        }
    }
    ".multipliedBy" {
        fn(this: &Value, factor: i64) -> Result<Value> {
            duration(nanos(this)?.saturating_mul(factor.into()))
        }
    }
    ".dividedBy" {
        fn(this: &Value, divisor: i64) -> Result<Value> {
            duration(
                nanos(this)?
                    .checked_div(divisor.into())
                    .ok_or_else(|| throw!(ARITHMETIC_EXCEPTION, "Cannot divide by zero"))?,
            )
        }
    }
}

builtins! { pub static PERIODS in "java.time.Period";
    "-ZERO" { fn() -> Value { period([0; 3]) } }
    "of" { fn(years: i32, months: i32, days: i32) -> Value { period([years, months, days]) } }
    "ofYears" { fn(years: i32) -> Value { period([years, 0, 0]) } }
    "ofMonths" { fn(months: i32) -> Value { period([0, months, 0]) } }
    "ofWeeks" {
        fn(weeks: i32) -> Result<Value> {
            Ok(period([0, 0, number::to_int(&(i64::from(weeks) * 7).into())?]))
        }
    }
    "ofDays" { fn(days: i32) -> Value { period([0, 0, days]) } }
    "parse" {
        fn(text: &str) -> Result<Value> { parse_period(text).map(period).ok_or_else(|| unparsable(&PERIOD)) }
    }
    "between" {
        fn(start: &Value, end: &Value) -> Result<Value> {
            let (start, end) = (Moment::of(start)?.to_kind(Kind::Date)?, Moment::of(end)?);
            let months = start.until(end, MONTHS)?;
            let days = match i64::from(end.at.day() - start.at.day()) {
                short @ ..=0 if start.nanos() > end.nanos() => short,
                over @ 1.. if start.nanos() > end.nanos() => over - i64::from(end.at.days_in_month()),
                _ => start.plus(months.into(), MONTHS)?.until(end, DAYS)?,
            };
            Ok(period([months / 12, months % 12, days].map(|part| part as i32)))
        }
    }
    ".getYears" { fn(this: &Value) -> Result<i32> { Ok(parts(this)?[0]) } }
    ".getMonths" { fn(this: &Value) -> Result<i32> { Ok(parts(this)?[1]) } }
    ".getDays" { fn(this: &Value) -> Result<i32> { Ok(parts(this)?[2]) } }
    ".toTotalMonths" {
        fn(this: &Value) -> Result<i64> {
            parts(this).map(|[years, months, _]| i64::from(years) * 12 + i64::from(months))
        }
    }
    ".isZero" { fn(this: &Value) -> Result<bool> { Ok(parts(this)? == [0; 3]) } }
    ".isNegative" { fn(this: &Value) -> Result<bool> { Ok(parts(this)?.iter().any(|&part| part < 0)) } }
}
