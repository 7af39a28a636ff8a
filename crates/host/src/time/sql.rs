//! `java.sql.Date` and `Timestamp`, the subclasses of `java.util.Date`.

use std::fmt::Write;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use clj_runtime::literal::{Civil, Date};
use clj_runtime::print::Printer;
use clj_runtime::{Class, Object, Ref, Result, Text, Value, Visitor, builtins, heap_type, number, throw};

use super::moment::{Kind, Moment};
use super::zone::Zone;
use super::*;

pub(crate) struct SqlTime {
    class: &'static Class,
    seconds: i64,
    nanos: AtomicI32,
}

heap_type!(SqlTime);

impl SqlTime {
    fn new(class: &'static Class, millis: i64) -> Ref<SqlTime> {
        let nanos = AtomicI32::new(millis.rem_euclid(1000) as i32 * 1_000_000);
        Ref::new(SqlTime { class, seconds: millis.div_euclid(1000), nanos })
    }

    fn of(value: &Value) -> Result<&Ref<SqlTime>> {
        value.expect(&SQL_TIMESTAMP)
    }

    fn since_epoch(&self) -> i128 {
        i128::from(self.seconds) * SECOND + i128::from(self.nanos.load(Relaxed))
    }

    pub(crate) fn millis(&self) -> i64 {
        self.since_epoch().div_euclid(1_000_000) as i64
    }

    fn local(&self, kind: Kind) -> Result<Moment> {
        Moment::from_instant(kind, self.since_epoch(), &Zone::system())
    }
}

fn at_nanos(class: &'static Class, nanos: i128) -> Ref<SqlTime> {
    let (seconds, nanos) = (nanos.div_euclid(SECOND) as i64, nanos.rem_euclid(SECOND) as i32);
    Ref::new(SqlTime { class, seconds, nanos: AtomicI32::new(nanos) })
}

/// `valueOf`, of a local date or time or of its text.
fn of_local(class: &'static Class, local: &Value) -> Result<Ref<SqlTime>> {
    let local: jiff::civil::DateTime =
        local.to_string().parse().map_err(|_| throw!(ILLEGAL_ARGUMENT_EXCEPTION))?;
    Ok(at_nanos(class, Moment::from_local(Kind::Zoned, local, &Zone::system())?.nanos()))
}

impl Object for SqlTime {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, _: &mut Visitor) {}

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(match other.downcast::<SqlTime>() {
            Some(other) => this.since_epoch() == other.since_epoch(),
            None => {
                this.class == &SQL_DATE
                    && other.downcast::<Date>().is_some_and(|date| date.0 == this.millis())
            }
        })
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(number::fold_halves(this.millis()))
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        let other = match other.downcast::<SqlTime>() {
            Some(other) => other.since_epoch(),
            None => i128::from(crate::literals::millis(other)?) * 1_000_000,
        };
        Ok(this.since_epoch().cmp(&other) as i32)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let civil @ Civil { month, day, hour, minute, second, .. } = Date(this.millis()).local().0;
        let _ = write!(out, "{:04}-{month:02}-{day:02}", civil.year_of_era());
        if this.class == &SQL_TIMESTAMP {
            let digits = format!("{:09}", this.nanos.load(Relaxed));
            let _ = write!(out, " {hour:02}:{minute:02}:{second:02}.{:0<1}", digits.trim_end_matches('0'));
        }
        Ok(())
    }

    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        if this.class == &SQL_DATE {
            return Date::print(&Ref::new(Date(this.millis())), printer);
        }
        let civil @ Civil { month, day, hour, minute, second, .. } = Civil::of(this.millis());
        let (year, nanos) = (civil.year_of_era(), this.nanos.load(Relaxed));
        let _ = write!(
            printer.text(),
            "#inst \"{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{nanos:09}-00:00\""
        );
        Ok(())
    }
}

builtins! { pub static DATES in "java.sql.Date";
    "new" {
        fn(millis: i64) -> Ref<SqlTime> { SqlTime::new(&SQL_DATE, millis) }
        fn(year: i32, month: i32, day: i32) -> Ref<SqlTime> {
            SqlTime::new(&SQL_DATE, calendar::legacy_date([year, month, day, 0, 0, 0]).0)
        }
    }
    ".toLocalDate" { fn(this: &Value) -> Result<Moment> { SqlTime::of(this)?.local(Kind::Date) } }
    "valueOf" { fn(local: &Value) -> Result<Ref<SqlTime>> { of_local(&SQL_DATE, local) } }
}

builtins! { pub static TIMESTAMPS in "java.sql.Timestamp";
    "new" { fn(millis: i64) -> Ref<SqlTime> { SqlTime::new(&SQL_TIMESTAMP, millis) } }
    ".getNanos" { fn(this: &Value) -> Result<i32> { Ok(SqlTime::of(this)?.nanos.load(Relaxed)) } }
    ".setNanos" {
        fn(this: &Value, nanos: i32) -> Result<()> {
            if !(0..1_000_000_000).contains(&nanos) {
                return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "nanos > 999999999 or < 0"));
            }
            SqlTime::of(this).map(|timestamp| timestamp.nanos.store(nanos, Relaxed))
        }
    }
    ".toInstant" { fn(this: &Value) -> Result<Moment> { Moment::instant(SqlTime::of(this)?.since_epoch()) } }
    ".toLocalDateTime" { fn(this: &Value) -> Result<Moment> { SqlTime::of(this)?.local(Kind::DateTime) } }
    "valueOf" { fn(local: &Value) -> Result<Ref<SqlTime>> { of_local(&SQL_TIMESTAMP, local) } }
    "from" { fn(instant: &Value) -> Result<Ref<SqlTime>> { Ok(at_nanos(&SQL_TIMESTAMP, Moment::of(instant)?.nanos())) } }
}
