//! The six classes of point in time, as one type.
//!
//! Each is held as a zoned time. Those without a zone are in UTC, a date is at midnight and a time of
//! day is on the first day of 1970, so all share their arithmetic.

use std::fmt::Write;

use clj_runtime::error::throw_new;
use clj_runtime::function::Outcome;
use clj_runtime::literal::MONTHS as MONTH_NAMES;
use clj_runtime::{Class, Object, Ref, Result, Text, Value, Visitor, heap_type, number};
use jiff::civil::{Date, DateTime, Time};
use jiff::{Span, Timestamp, ZonedDateTime};

use super::zone::Zone;
use super::*;

const EPOCH: Date = Date::constant(1970, 1, 1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Instant,
    Date,
    Time,
    DateTime,
    Offset,
    Zoned,
}

impl Kind {
    pub(super) fn class(self) -> &'static Class {
        [&INSTANT, &LOCAL_DATE, &LOCAL_TIME, &LOCAL_DATE_TIME, &OFFSET_DATE_TIME, &ZONED_DATE_TIME]
            [self as usize]
    }

    pub(super) fn has_date(self) -> bool {
        !matches!(self, Kind::Instant | Kind::Time)
    }

    pub(super) fn has_time(self) -> bool {
        !matches!(self, Kind::Instant | Kind::Date)
    }

    pub(super) fn has_zone(self) -> bool {
        matches!(self, Kind::Offset | Kind::Zoned)
    }

    pub(super) fn is_absolute(self) -> bool {
        self.has_zone() || self == Kind::Instant
    }
}

#[derive(Clone)]
pub(super) struct Moment {
    pub(super) kind: Kind,
    pub(super) at: ZonedDateTime,
    pub(super) zone: Zone,
}

heap_type!(Moment);

pub(super) fn unsupported(field: &str) -> Thrown {
    throw_new(&UNSUPPORTED_TEMPORAL_TYPE_EXCEPTION, format!("Unsupported field: {field}").into())
}

/// A date and time from its year, month, day, hour, minute, second and nanosecond.
pub(super) fn civil([year, month, day, hour, minute, second, nano]: [i64; 7]) -> Result<DateTime> {
    let (year, month) = (in_range("Year", year, -9999, 9999)?, in_range("MonthOfYear", month, 1, 12)?);
    let date = Date::new(year as i16, month as i8, in_range("DayOfMonth", day, 1, 31)? as i8).map_err(
        |_| match day {
            29 => invalid(format!("Invalid date 'February 29' as '{year}' is not a leap year")),
            _ => invalid(format!("Invalid date '{} {day}'", MONTH_NAMES[month as usize - 1].to_uppercase())),
        },
    )?;
    let time = Time::new(
        in_range("HourOfDay", hour, 0, 23)? as i8,
        in_range("MinuteOfHour", minute, 0, 59)? as i8,
        in_range("SecondOfMinute", second, 0, 59)? as i8,
        in_range("NanoOfSecond", nano, 0, 999_999_999)? as i32,
    );
    Ok(date.to_datetime(time.map_err(invalid)?))
}

impl Moment {
    pub(super) fn of(value: &Value) -> Result<&Moment> {
        Ok(value.expect::<Moment>(&TEMPORAL)?)
    }

    /// What `kind` keeps of the reading `local` of a clock in `zone`.
    pub(super) fn from_local(kind: Kind, local: DateTime, zone: &Zone) -> Result<Moment> {
        let local = match kind {
            Kind::Date => local.date().to_datetime(Time::midnight()),
            Kind::Time => EPOCH.to_datetime(local.time()),
            _ => local,
        };
        let zone = if kind.is_absolute() { zone.clone() } else { Zone::utc() };
        let at = local.to_zoned_datetime(zone.rules.clone()).map_err(invalid)?;
        if kind.is_absolute() {
            Moment::from_instant(kind, at.timestamp().as_nanosecond(), &zone)
        } else {
            Ok(Moment { kind, at, zone })
        }
    }

    /// What `kind` keeps of the instant `nanos` after 1970, seen from `zone`.
    pub(super) fn from_instant(kind: Kind, nanos: i128, zone: &Zone) -> Result<Moment> {
        let is_in_range = (Timestamp::MIN.as_nanosecond()..=Timestamp::MAX.as_nanosecond()).contains(&nanos);
        let nanos = is_in_range
            .then_some(nanos)
            .ok_or_else(|| invalid("Instant exceeds minimum or maximum instant"))?;
        let at = Timestamp::from_nanosecond(nanos).map_err(invalid)?.to_zoned_datetime(zone.rules.clone());
        let zone = match kind {
            Kind::Zoned => zone.clone(),
            Kind::Offset => Zone::fixed(at.offset()),
            Kind::Instant => Zone::utc(),
            _ => return Moment::from_local(kind, at.datetime(), zone),
        };
        Ok(Moment { kind, at: at.with_time_zone(zone.rules.clone()), zone })
    }

    pub(super) fn instant(nanos: i128) -> Result<Moment> {
        Moment::from_instant(Kind::Instant, nanos, &Zone::utc())
    }

    pub(super) fn nanos(&self) -> i128 {
        self.at.timestamp().as_nanosecond()
    }

    /// It, if it `has` the field that Java calls `name`.
    pub(super) fn having(&self, has: fn(Kind) -> bool, name: &str) -> Result<&ZonedDateTime> {
        has(self.kind).then_some(&self.at).ok_or_else(|| unsupported(name))
    }

    /// The part of it that is a `kind`.
    pub(super) fn to_kind(&self, kind: Kind) -> Result<Moment> {
        if [Kind::has_date, Kind::has_time, Kind::has_zone, Kind::is_absolute]
            .iter()
            .any(|has| has(kind) && !has(self.kind))
        {
            return Err(invalid(format!(
                "Unable to obtain {} from {}",
                kind.class().simple_name(),
                self.kind.class().name()
            )));
        }
        Moment::from_instant(kind, self.nanos(), &self.zone)
    }

    /// As [`civil`] takes them.
    pub(super) fn fields(&self) -> [i64; 7] {
        let at = &self.at;
        let [month, day, hour, minute, second] =
            [at.month(), at.day(), at.hour(), at.minute(), at.second()].map(i64::from);
        [at.year().into(), month, day, hour, minute, second, at.subsec_nanosecond().into()]
    }

    /// It with one of its [`fields`](Self::fields) changed. A day that the new month lacks becomes its last.
    pub(super) fn with_field(&self, index: usize, value: i64) -> Result<Moment> {
        let mut fields = self.fields();
        fields[index] = value;
        if index < 2 {
            fields[2] = fields[2].min(civil([fields[0], fields[1], 1, 0, 0, 0, 0])?.days_in_month().into());
        }
        Moment::from_local(self.kind, civil(fields)?, &self.zone)
    }

    pub(super) fn plus(&self, amount: i128, unit: Unit) -> Result<Moment> {
        let narrow = |each: i64| (amount * i128::from(each)).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let span = match (unit, self.kind) {
            (Unit::Nanos(_), Kind::Date) | (Unit::Days(_) | Unit::Months(_), Kind::Time) => {
                return Err(unit.unsupported());
            }
            (Unit::Nanos(each), Kind::Time) => {
                return Moment::from_instant(self.kind, self.nanos() + amount * each % DAY, &self.zone);
            }
            (Unit::Nanos(_), _) | (_, Kind::Instant) => {
                return Moment::from_instant(self.kind, self.nanos() + amount * unit.nanos()?, &self.zone);
            }
            (Unit::Days(each), _) => Span::new().try_days(narrow(each)),
            (Unit::Months(each), _) => Span::new().try_months(narrow(each)),
        };
        Ok(Moment { at: span.and_then(|span| self.at.checked_add(span)).map_err(invalid)?, ..self.clone() })
    }

    /// How many whole `unit`s lie between it and `end`.
    pub(super) fn until(&self, end: &Moment, unit: Unit) -> Result<i64> {
        self.plus(0, unit)?;
        let end = end.to_kind(self.kind)?;
        let (from, to) = (self.at.datetime(), end.at.with_time_zone(self.zone.rules.clone()).datetime());
        let whole = match unit {
            Unit::Nanos(each) => (end.nanos() - self.nanos()) / each,
            Unit::Days(each) => to.duration_since(from).as_nanos() / DAY / i128::from(each),
            Unit::Months(each) => {
                let months = |at: DateTime| i64::from(at.year()) * 12 + i64::from(at.month());
                let (apart, within) =
                    (months(to) - months(from), (to.day(), to.time()).cmp(&(from.day(), from.time())) as i64);
                ((apart + if apart.signum() == -within { within } else { 0 }) / each).into()
            }
        };
        whole.try_into().map_err(|_| number::long_overflow())
    }

    pub(super) fn truncated(&self, unit: Unit) -> Result<Moment> {
        let since_midnight = self.at.time().duration_since(Time::midnight()).as_nanos();
        let local = self
            .at
            .datetime()
            .checked_sub(jiff::SignedDuration::from_nanos((since_midnight % unit.nanos()?) as i64));
        Moment::from_local(self.kind, local.map_err(invalid)?, &self.zone)
    }
}

/// Appends a fraction of a second in as few groups of three digits as it takes.
pub(super) fn write_fraction(nano: i64, out: &mut Text) {
    let digits = format!("{nano:09}");
    let length = digits.trim_end_matches('0').len().next_multiple_of(3);
    out.extend([if length > 0 { "." } else { "" }, &digits[..length]]);
}

impl Outcome for Moment {
    fn into_result(self) -> Result<Value> {
        Ok(Ref::new(self).into())
    }
}

impl Object for Moment {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.kind.class()
    }

    fn visit(&self, _: &mut Visitor) {}

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Moment>().is_some_and(|other| {
            (this.kind, this.nanos(), &this.zone.id) == (other.kind, other.nanos(), &other.zone.id)
        }))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        let (seconds, nano) =
            (this.nanos().div_euclid(SECOND) as i64, this.nanos().rem_euclid(SECOND) as i32);
        Ok(number::fold_halves(seconds).wrapping_add(nano.wrapping_mul(51)))
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        let same = other.downcast::<Moment>().filter(|other| other.kind == this.kind);
        Ok(this.nanos().cmp(&same.ok_or_else(|| other.cast_error(this.kind.class()))?.nanos()) as i32)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let [year, month, day, hour, minute, second, nano] = this.fields();
        if this.kind != Kind::Time {
            let _ = write!(out, "{}{:04}-{month:02}-{day:02}", if year < 0 { "-" } else { "" }, year.abs());
        }
        if this.kind != Kind::Date {
            let _ = write!(out, "{}{hour:02}:{minute:02}", if this.kind == Kind::Time { "" } else { "T" });
            if second != 0 || nano != 0 || this.kind == Kind::Instant {
                let _ = write!(out, ":{second:02}");
                write_fraction(nano, out);
            }
        }
        if this.kind.is_absolute() {
            let offset = Zone::fixed(this.at.offset()).id;
            let _ = if offset == this.zone.id {
                write!(out, "{offset}")
            } else {
                write!(out, "{offset}[{}]", this.zone.id)
            };
        }
        Ok(())
    }
}
