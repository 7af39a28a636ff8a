//! `java.time`, over `jiff`, for the years -9999 to 9999.

pub(crate) mod amounts;
pub(crate) mod calendar;
pub(crate) mod formatter;
mod layout;
pub(crate) mod members;
mod moment;
pub(crate) mod sql;
pub(crate) mod zone;

use clj_runtime::classes::{COMPARABLE, DATE, EXCEPTION, OBJECT, RUNTIME_EXCEPTION, SERIALIZABLE};
use clj_runtime::error::throw_new;
use clj_runtime::{Result, Thrown, Value};

use crate::enumeration::{ENUM, enumeration};

clj_runtime::classes! { pub(crate) static CLASSES;
    interface TEMPORAL_ACCESSOR = "java.time.temporal.TemporalAccessor";
    interface TEMPORAL = "java.time.temporal.Temporal": TEMPORAL_ACCESSOR;
    interface TEMPORAL_AMOUNT = "java.time.temporal.TemporalAmount";
    class INSTANT = "java.time.Instant": OBJECT, TEMPORAL, COMPARABLE, SERIALIZABLE;
    class LOCAL_DATE = "java.time.LocalDate": OBJECT, TEMPORAL, COMPARABLE, SERIALIZABLE;
    class LOCAL_TIME = "java.time.LocalTime": OBJECT, TEMPORAL, COMPARABLE, SERIALIZABLE;
    class LOCAL_DATE_TIME = "java.time.LocalDateTime": OBJECT, TEMPORAL, COMPARABLE, SERIALIZABLE;
    class OFFSET_DATE_TIME = "java.time.OffsetDateTime": OBJECT, TEMPORAL, COMPARABLE, SERIALIZABLE;
    class ZONED_DATE_TIME = "java.time.ZonedDateTime": OBJECT, TEMPORAL, COMPARABLE, SERIALIZABLE;
    class DURATION = "java.time.Duration": OBJECT, TEMPORAL_AMOUNT, COMPARABLE, SERIALIZABLE;
    class PERIOD = "java.time.Period": OBJECT, TEMPORAL_AMOUNT, SERIALIZABLE;
    class ZONE_ID = "java.time.ZoneId": OBJECT, SERIALIZABLE;
    class ZONE_REGION = "java.time.ZoneRegion": ZONE_ID;
    class ZONE_OFFSET = "java.time.ZoneOffset": ZONE_ID;
    class MONTH = "java.time.Month": ENUM;
    class DAY_OF_WEEK = "java.time.DayOfWeek": ENUM;
    class CHRONO_UNIT = "java.time.temporal.ChronoUnit": ENUM;
    class DATE_TIME_FORMATTER = "java.time.format.DateTimeFormatter": OBJECT;
    class TIME_ZONE = "java.util.TimeZone": OBJECT, SERIALIZABLE;
    class CALENDAR = "java.util.Calendar": OBJECT, COMPARABLE, SERIALIZABLE;
    class GREGORIAN_CALENDAR = "java.util.GregorianCalendar": CALENDAR;
    class SQL_DATE = "java.sql.Date": DATE;
    class SQL_TIMESTAMP = "java.sql.Timestamp": DATE;
    class DATE_FORMAT = "java.text.DateFormat": OBJECT;
    class SIMPLE_DATE_FORMAT = "java.text.SimpleDateFormat": DATE_FORMAT;
    class PARSE_EXCEPTION = "java.text.ParseException": EXCEPTION;
    class DATE_TIME_EXCEPTION = "java.time.DateTimeException": RUNTIME_EXCEPTION;
    class DATE_TIME_PARSE_EXCEPTION = "java.time.format.DateTimeParseException": DATE_TIME_EXCEPTION;
    class UNSUPPORTED_TEMPORAL_TYPE_EXCEPTION = "java.time.temporal.UnsupportedTemporalTypeException": DATE_TIME_EXCEPTION;
    class ZONE_RULES_EXCEPTION = "java.time.zone.ZoneRulesException": DATE_TIME_EXCEPTION;
}

const SECOND: i128 = 1_000_000_000;
const DAY: i128 = 86_400 * SECOND;

/// A `ChronoUnit`, as a multiple of one of the three lengths that do not convert to each other.
#[derive(Clone, Copy)]
enum Unit {
    Nanos(i128),
    Days(i64),
    Months(i64),
}

const NANOS: Unit = Unit::Nanos(1);
const MILLIS: Unit = Unit::Nanos(1_000_000);
const SECONDS: Unit = Unit::Nanos(SECOND);
const MINUTES: Unit = Unit::Nanos(60 * SECOND);
const HOURS: Unit = Unit::Nanos(3600 * SECOND);
const DAYS: Unit = Unit::Days(1);
const WEEKS: Unit = Unit::Days(7);
const MONTHS: Unit = Unit::Months(1);
const YEARS: Unit = Unit::Months(12);

impl Unit {
    fn of(value: &Value) -> Result<Unit> {
        let (micros, half_days) = (Unit::Nanos(1000), Unit::Nanos(DAY / 2));
        let short = [NANOS, micros, MILLIS, SECONDS, MINUTES, HOURS, half_days, DAYS, WEEKS, MONTHS, YEARS];
        let ordinal = UNITS.ordinal(value)?;
        Ok(short
            .get(ordinal)
            .copied()
            .unwrap_or_else(|| Unit::Months(120 * 10i64.pow((ordinal - short.len()) as u32))))
    }

    /// Its length, with a day as 24 hours.
    fn nanos(self) -> Result<i128> {
        match self {
            Unit::Nanos(nanos) => Ok(nanos),
            Unit::Days(1) => Ok(DAY),
            _ => Err(self.unsupported()),
        }
    }

    fn unsupported(self) -> Thrown {
        let name = match self {
            Unit::Nanos(_) => "Seconds",
            Unit::Days(1) => "Days",
            Unit::Days(_) => "Weeks",
            Unit::Months(1) => "Months",
            Unit::Months(_) => "Years",
        };
        throw_new(&UNSUPPORTED_TEMPORAL_TYPE_EXCEPTION, format!("Unsupported unit: {name}").into())
    }
}

fn invalid(reason: impl ToString) -> Thrown {
    throw_new(&DATE_TIME_EXCEPTION, reason.to_string().into())
}

/// `value`, if the field that Java calls `name` may have it.
fn in_range(name: &str, value: i64, least: i64, most: i64) -> Result<i64> {
    let shown = if name == "DayOfMonth" { "28/31".into() } else { most.to_string() };
    (least..=most)
        .contains(&value)
        .then_some(value)
        .ok_or_else(|| invalid(format!("Invalid value for {name} (valid values {least} - {shown}): {value}")))
}

enumeration! { UNITS = CHRONO_UNIT, UNIT_MEMBERS in "java.time.temporal.ChronoUnit" [
        "-NANOS" "-MICROS" "-MILLIS" "-SECONDS" "-MINUTES" "-HOURS" "-HALF_DAYS" "-DAYS" "-WEEKS" "-MONTHS"
        "-YEARS" "-DECADES" "-CENTURIES" "-MILLENNIA"
    ]
    ".between" {
        fn(this: &Value, start: &Value, end: &Value) -> Result<i64> {
            moment::Moment::of(start)?.until(moment::Moment::of(end)?, Unit::of(this)?)
        }
    }
}

enumeration! { MONTHS_OF_YEAR = MONTH, MONTH_MEMBERS in "java.time.Month" [
        "-JANUARY" "-FEBRUARY" "-MARCH" "-APRIL" "-MAY" "-JUNE"
        "-JULY" "-AUGUST" "-SEPTEMBER" "-OCTOBER" "-NOVEMBER" "-DECEMBER"
    ]
    "of" {
        fn(number: i64) -> Result<Value> {
            Ok(MONTHS_OF_YEAR.at(in_range("MonthOfYear", number, 1, 12)? as usize - 1))
        }
    }
    ".getValue" { fn(this: &Value) -> Result<i32> { Ok(MONTHS_OF_YEAR.ordinal(this)? as i32 + 1) } }
}

enumeration! { DAYS_OF_WEEK = DAY_OF_WEEK, WEEKDAY_MEMBERS in "java.time.DayOfWeek"
    ["-MONDAY" "-TUESDAY" "-WEDNESDAY" "-THURSDAY" "-FRIDAY" "-SATURDAY" "-SUNDAY"]
    "of" {
        fn(number: i64) -> Result<Value> {
            Ok(DAYS_OF_WEEK.at(in_range("DayOfWeek", number, 1, 7)? as usize - 1))
        }
    }
    ".getValue" { fn(this: &Value) -> Result<i32> { Ok(DAYS_OF_WEEK.ordinal(this)? as i32 + 1) } }
}
