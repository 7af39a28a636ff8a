//! The members of the points in time. The instance members are shared, and each checks that it applies.

use clj_runtime::literal::Date;
use clj_runtime::{Ref, Rest, Result, Text, Value, builtins, classes, number};

use super::formatter::Formatter;
use super::moment::{Kind, Moment, civil};
use super::zone::Zone;
use super::*;

fn now(kind: Kind, zone: &Zone) -> Result<Moment> {
    Moment::from_instant(kind, jiff::Timestamp::now().as_nanosecond(), zone)
}

/// A moment from its fields, a date, a time and a zone, in any of the mixtures that `of` takes.
fn assemble(kind: Kind, parts: impl IntoIterator<Item = Result<Value>>) -> Result<Moment> {
    let (mut fields, mut zone) =
        (if kind == Kind::Time { vec![1970, 1, 1] } else { Vec::new() }, Zone::utc());
    for part in parts {
        let part = part?;
        if let Some(moment) = part.downcast::<Moment>() {
            let (has_date, has_time) = (moment.kind.has_date(), moment.kind.has_time());
            fields.extend(&moment.fields()[if has_date { 0 } else { 3 }..if has_time { 7 } else { 3 }]);
        } else if let Some(given) = part.downcast::<Zone>() {
            zone = Zone::clone(given);
        } else if part.is_instance(&MONTH) {
            fields.push(MONTHS_OF_YEAR.ordinal(&part)? as i64 + 1);
        } else {
            fields.push(number::to_long(&part)?);
        }
    }
    Moment::from_local(
        kind,
        civil(std::array::from_fn(|index| fields.get(index).copied().unwrap_or(0)))?,
        &zone,
    )
}

/// The same moment of a clock in `zone`, or for an instant what that clock shows.
fn placed(this: &Value, kind: Kind, zone: &Value) -> Result<Moment> {
    match Moment::of(this)? {
        instant if instant.kind == Kind::Instant => {
            Moment::from_instant(kind, instant.nanos(), Zone::of(zone)?)
        }
        local => Moment::from_local(kind, local.at.datetime(), Zone::of(zone)?),
    }
}

fn seen_from(this: &Value, kind: Kind, zone: &Value) -> Result<Moment> {
    Moment::from_instant(kind, since_epoch(this)?, Zone::of(zone)?)
}

fn since_epoch(this: &Value) -> Result<i128> {
    Ok(Moment::of(this)?.having(Kind::is_absolute, "InstantSeconds")?.timestamp().as_nanosecond())
}

fn date_of<'a>(this: &'a Value, field: &str) -> Result<&'a jiff::ZonedDateTime> {
    Moment::of(this)?.having(Kind::has_date, field)
}

fn order(this: &Value, other: &Value) -> Result<std::cmp::Ordering> {
    let this = Moment::of(this)?;
    Ok(this.nanos().cmp(&Moment::of(other)?.to_kind(this.kind)?.nanos()))
}

macro_rules! moment_class {
    ($table:ident in $class:literal = $kind:ident; $($more:tt)*) => {
        builtins! { pub static $table in $class;
            "now" {
                fn() -> Result<Moment> { now(Kind::$kind, &Zone::system()) }
                fn(zone: &Value) -> Result<Moment> { now(Kind::$kind, Zone::of(zone)?) }
            }
            "of" { fn(parts: Rest) -> Result<Moment> { assemble(Kind::$kind, parts) } }
            "ofInstant" {
                fn(instant: &Value, zone: &Value) -> Result<Moment> { seen_from(instant, Kind::$kind, zone) }
            }
            "from" { fn(moment: &Value) -> Result<Moment> { Moment::of(moment)?.to_kind(Kind::$kind) } }
            "parse" {
                fn(text: &str) -> Result<Moment> {
                    Formatter::iso(Kind::$kind)?.parse(text, Some(Kind::$kind))
                }
                fn(text: &str, formatter: &Value) -> Result<Moment> {
                    Formatter::of(formatter)?.parse(text, Some(Kind::$kind))
                }
            }
            $($more)*
        }
    };
}

builtins! { pub static INSTANTS in "java.time.Instant";
    "-EPOCH" { fn() -> Result<Moment> { Moment::instant(0) } }
    "now" { fn() -> Result<Moment> { now(Kind::Instant, &Zone::utc()) } }
    "from" { fn(moment: &Value) -> Result<Moment> { Moment::of(moment)?.to_kind(Kind::Instant) } }
    "parse" {
        fn(text: &str) -> Result<Moment> { Formatter::iso(Kind::Instant)?.parse(text, Some(Kind::Instant)) }
    }
    "ofEpochMilli" { fn(millis: i64) -> Result<Moment> { Moment::instant(i128::from(millis) * 1_000_000) } }
    "ofEpochSecond" {
        fn(seconds: i64) -> Result<Moment> { Moment::instant(i128::from(seconds) * SECOND) }
        fn(seconds: i64, nanos: i64) -> Result<Moment> {
            Moment::instant(i128::from(seconds) * SECOND + i128::from(nanos))
        }
    }
    ".toEpochMilli" {
        fn(this: &Value) -> Result<i64> { Ok(since_epoch(this)?.div_euclid(1_000_000) as i64) }
    }
    ".getEpochSecond" { fn(this: &Value) -> Result<i64> { Ok(since_epoch(this)?.div_euclid(SECOND) as i64) } }
}

moment_class! { DATES in "java.time.LocalDate" = Date;
    "-EPOCH" { fn() -> Result<Moment> { Moment::from_instant(Kind::Date, 0, &Zone::utc()) } }
    "ofEpochDay" {
        fn(days: i64) -> Result<Moment> {
            Moment::from_instant(Kind::Date, i128::from(days) * DAY, &Zone::utc())
        }
    }
    ".toEpochDay" { fn(this: &Value) -> Result<i64> { Ok((Moment::of(this)?.nanos() / DAY) as i64) } }
    ".isLeapYear" { fn(this: &Value) -> Result<bool> { Ok(date_of(this, "Year")?.in_leap_year()) } }
    ".lengthOfMonth" {
        fn(this: &Value) -> Result<i32> { Ok(date_of(this, "MonthOfYear")?.days_in_month().into()) }
    }
    ".lengthOfYear" { fn(this: &Value) -> Result<i32> { Ok(date_of(this, "Year")?.days_in_year().into()) } }
    ".atTime" {
        fn(this: Value, parts: Rest) -> Result<Moment> {
            assemble(Kind::DateTime, [Ok(this)].into_iter().chain(parts))
        }
    }
    ".atStartOfDay" {
        fn(this: Value) -> Result<Moment> { assemble(Kind::DateTime, [Ok(this)]) }
        fn(this: &Value, zone: &Value) -> Result<Moment> { placed(this, Kind::Zoned, zone) }
    }
}

moment_class! { TIMES in "java.time.LocalTime" = Time;
    "-MIDNIGHT" { fn() -> Result<Moment> { assemble(Kind::Time, []) } }
    "-NOON" { fn() -> Result<Moment> { assemble(Kind::Time, [Ok(Value::int(12))]) } }
    ".toSecondOfDay" { fn(this: &Value) -> Result<i32> { Ok((Moment::of(this)?.nanos() / SECOND) as i32) } }
    ".atDate" {
        fn(this: Value, date: Value) -> Result<Moment> { assemble(Kind::DateTime, [Ok(date), Ok(this)]) }
    }
}

moment_class! { DATE_TIMES in "java.time.LocalDateTime" = DateTime;
    ".toInstant" {
        fn(this: &Value, offset: &Value) -> Result<Moment> { placed(this, Kind::Instant, offset) }
    }
    ".toEpochSecond" {
        fn(this: &Value, offset: &Value) -> Result<i64> {
            Ok(placed(this, Kind::Instant, offset)?.nanos().div_euclid(SECOND) as i64)
        }
    }
}

moment_class! { OFFSET_TIMES in "java.time.OffsetDateTime" = Offset;
    ".withOffsetSameInstant" {
        fn(this: &Value, offset: &Value) -> Result<Moment> { seen_from(this, Kind::Offset, offset) }
    }
    ".atZoneSameInstant" {
        fn(this: &Value, zone: &Value) -> Result<Moment> { seen_from(this, Kind::Zoned, zone) }
    }
    ".toZonedDateTime" { fn(this: &Value) -> Result<Moment> { Moment::of(this)?.to_kind(Kind::Zoned) } }
}

moment_class! { ZONED_TIMES in "java.time.ZonedDateTime" = Zoned;
    ".getZone" { fn(this: &Value) -> Result<Zone> { Ok(Moment::of(this)?.zone.clone()) } }
    ".withZoneSameInstant" {
        fn(this: &Value, zone: &Value) -> Result<Moment> { seen_from(this, Kind::Zoned, zone) }
    }
    ".withZoneSameLocal" {
        fn(this: &Value, zone: &Value) -> Result<Moment> { placed(this, Kind::Zoned, zone) }
    }
    ".toOffsetDateTime" { fn(this: &Value) -> Result<Moment> { Moment::of(this)?.to_kind(Kind::Offset) } }
}

macro_rules! shared_members {
    (
        units { $($unit:ident: $plus:literal $minus:literal;)* }
        fields { $($index:literal if $has:expr, $name:literal: $get:literal $with:literal;)* }
        $($more:tt)*
    ) => {
        builtins! { pub static SHARED in "java.time.temporal.Temporal";
            $(
                $plus {
                    fn(this: &Value, amount: i64) -> Result<Moment> {
                        Moment::of(this)?.plus(amount.into(), $unit)
                    }
                }
                $minus {
                    fn(this: &Value, amount: i64) -> Result<Moment> {
                        Moment::of(this)?.plus(-i128::from(amount), $unit)
                    }
                }
            )*
            $(
                $get {
                    fn(this: &Value) -> Result<i32> {
                        Moment::of(this)
                            .and_then(|it| it.having($has, $name).map(|_| it.fields()[$index] as i32))
                    }
                }
                $with {
                    fn(this: &Value, n: i64) -> Result<Moment> {
                        Moment::of(this)
                            .and_then(|it| it.having($has, $name).and_then(|_| it.with_field($index, n)))
                    }
                }
            )*
            $($more)*
        }
    };
}

shared_members! {
    units {
        NANOS: ".plusNanos" ".minusNanos";
        MILLIS: ".plusMillis" ".minusMillis";
        SECONDS: ".plusSeconds" ".minusSeconds";
        MINUTES: ".plusMinutes" ".minusMinutes";
        HOURS: ".plusHours" ".minusHours";
        DAYS: ".plusDays" ".minusDays";
        WEEKS: ".plusWeeks" ".minusWeeks";
        MONTHS: ".plusMonths" ".minusMonths";
        YEARS: ".plusYears" ".minusYears";
    }
    fields {
        0 if Kind::has_date, "Year": ".getYear" ".withYear";
        1 if Kind::has_date, "MonthOfYear": ".getMonthValue" ".withMonth";
        2 if Kind::has_date, "DayOfMonth": ".getDayOfMonth" ".withDayOfMonth";
        3 if Kind::has_time, "HourOfDay": ".getHour" ".withHour";
        4 if Kind::has_time, "MinuteOfHour": ".getMinute" ".withMinute";
        5 if Kind::has_time, "SecondOfMinute": ".getSecond" ".withSecond";
        6 if |kind| kind != Kind::Date, "NanoOfSecond": ".getNano" ".withNano";
    }
    ".getMonth" {
        fn(this: &Value) -> Result<Value> {
            Ok(MONTHS_OF_YEAR.at(date_of(this, "MonthOfYear")?.month() as usize - 1))
        }
    }
    ".getDayOfWeek" {
        fn(this: &Value) -> Result<Value> {
            Ok(DAYS_OF_WEEK.at(date_of(this, "DayOfWeek")?.weekday().to_monday_zero_offset() as usize))
        }
    }
    ".getDayOfYear" {
        fn(this: &Value) -> Result<i32> { Ok(date_of(this, "DayOfYear")?.day_of_year().into()) }
    }
    ".getOffset" {
        fn(this: &Value) -> Result<Zone> {
            Ok(Zone::fixed(Moment::of(this)?.having(Kind::has_zone, "OffsetSeconds")?.offset()))
        }
    }
    ".plus" {
        fn(this: &Value, amount: &Value) -> Result<Moment> { amounts::add(Moment::of(this)?, 1, amount) }
        fn(this: &Value, amount: i64, unit: &Value) -> Result<Moment> {
            Moment::of(this)?.plus(amount.into(), Unit::of(unit)?)
        }
    }
    ".minus" {
        fn(this: &Value, amount: &Value) -> Result<Moment> { amounts::add(Moment::of(this)?, -1, amount) }
        fn(this: &Value, amount: i64, unit: &Value) -> Result<Moment> {
            Moment::of(this)?.plus(-i128::from(amount), Unit::of(unit)?)
        }
    }
    ".until" {
        fn(this: &Value, end: &Value, unit: &Value) -> Result<i64> {
            Moment::of(this)?.until(Moment::of(end)?, Unit::of(unit)?)
        }
    }
    ".truncatedTo" {
        fn(this: &Value, unit: &Value) -> Result<Moment> { Moment::of(this)?.truncated(Unit::of(unit)?) }
    }
    ".isBefore" { fn(this: &Value, other: &Value) -> Result<bool> { Ok(order(this, other)?.is_lt()) } }
    ".isAfter" { fn(this: &Value, other: &Value) -> Result<bool> { Ok(order(this, other)?.is_gt()) } }
    ".isEqual" { fn(this: &Value, other: &Value) -> Result<bool> { Ok(order(this, other)?.is_eq()) } }
    ".format" {
        fn(this: &Value, formatter: &Value) -> Result<Text> {
            Formatter::of(formatter)?.format(Moment::of(this)?)
        }
    }
    ".atZone" { fn(this: &Value, zone: &Value) -> Result<Moment> { placed(this, Kind::Zoned, zone) } }
    ".atOffset" { fn(this: &Value, offset: &Value) -> Result<Moment> { placed(this, Kind::Offset, offset) } }
    ".toInstant" { fn(this: &Value) -> Result<Moment> { Moment::of(this)?.to_kind(Kind::Instant) } }
    ".toEpochSecond" { fn(this: &Value) -> Result<i64> { Ok(since_epoch(this)?.div_euclid(SECOND) as i64) } }
    ".toLocalDate" { fn(this: &Value) -> Result<Moment> { Moment::of(this)?.to_kind(Kind::Date) } }
    ".toLocalTime" { fn(this: &Value) -> Result<Moment> { Moment::of(this)?.to_kind(Kind::Time) } }
    ".toLocalDateTime" { fn(this: &Value) -> Result<Moment> { Moment::of(this)?.to_kind(Kind::DateTime) } }
}

builtins! { pub static LEGACY in "java.util.Date";
    "from" {
        fn(instant: &Value) -> Result<Ref<Date>> {
            Ok(Ref::new(Date(since_epoch(instant)?.div_euclid(1_000_000) as i64)))
        }
    }
    ".toInstant" {
        fn(this: &Value) -> Result<Moment> {
            Moment::instant(i128::from(this.expect::<Date>(&classes::DATE)?.0) * 1_000_000)
        }
    }
}
