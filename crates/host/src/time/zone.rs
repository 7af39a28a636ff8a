//! `ZoneId`, `ZoneOffset` and `TimeZone`.

use std::sync::Arc;

use clj_runtime::error::throw_new;
use clj_runtime::function::Outcome;
use clj_runtime::{Class, Object, Ref, Result, Text, Value, Visitor, builtins, heap_type};
use jiff::tz::{Offset, TimeZone};

use super::*;

#[derive(Clone)]
pub(super) struct Zone {
    class: &'static Class,
    pub(super) id: Arc<str>,
    pub(super) rules: TimeZone,
}

heap_type!(Zone);

/// The seconds of the `Z`, `+h`, `+hh`, `+hhmm` or `+hh:mm:ss` that `text` starts with, and the rest.
pub(super) fn split_offset(text: &str) -> Option<(i64, &str)> {
    if let Some(rest) = text.strip_prefix('Z') {
        return Some((0, rest));
    }
    let body = text.strip_prefix(['+', '-'])?;
    let (clock, rest) =
        body.split_at(body.find(|c: char| !c.is_ascii_digit() && c != ':').unwrap_or(body.len()));
    let digits = format!("{:0>2}", clock.replace(':', ""));
    let packed: i64 = format!("{digits:0<6}")
        .parse()
        .ok()
        .filter(|_| !clock.is_empty() && matches!(digits.len(), 2 | 4 | 6))?;
    let seconds = packed / 10_000 * 3600 + packed / 100 % 100 * 60 + packed % 100;
    Some((if text.starts_with('-') { -seconds } else { seconds }, rest))
}

impl Zone {
    pub(super) fn of(value: &Value) -> Result<&Zone> {
        Ok(value.expect::<Zone>(&ZONE_ID)?)
    }

    pub(super) fn utc() -> Zone {
        Zone::fixed(Offset::UTC)
    }

    pub(super) fn fixed(offset: Offset) -> Zone {
        let (sign, seconds) = (if offset.seconds() < 0 { '-' } else { '+' }, offset.seconds().abs());
        let full = format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
        let id = if seconds == 0 { "Z" } else { full.strip_suffix(":00").unwrap_or(&full) };
        Zone { class: &ZONE_OFFSET, id: id.into(), rules: TimeZone::fixed(offset) }
    }

    pub(super) fn of_seconds(seconds: i64) -> Result<Zone> {
        let offset = (seconds.unsigned_abs() <= 18 * 3600)
            .then(|| Offset::from_seconds(seconds as i32).ok())
            .flatten();
        offset.map(Zone::fixed).ok_or_else(|| invalid("Zone offset not in valid range: -18:00 to +18:00"))
    }

    pub(super) fn system() -> Zone {
        let rules = TimeZone::try_system().unwrap_or(TimeZone::UTC);
        Zone { class: &ZONE_REGION, id: rules.iana_name().unwrap_or("UTC").into(), rules }
    }

    pub(super) fn legacy_system() -> Zone {
        Zone { class: &TIME_ZONE, ..Zone::system() }
    }

    pub(super) fn named(id: &str) -> Result<Zone> {
        let region = |rules| Zone { class: &ZONE_REGION, id: id.into(), rules };
        match ["UTC", "GMT", "UT"].iter().find_map(|prefix| id.strip_prefix(prefix)) {
            Some("") => Ok(region(TimeZone::UTC)),
            Some(offset) if offset.starts_with(['+', '-']) => Ok(region(Zone::named(offset)?.rules)),
            _ if let Some((seconds, "")) = split_offset(id) => Zone::of_seconds(seconds),
            _ => TimeZone::get(id)
                .map(region)
                .map_err(|_| throw_new(&ZONE_RULES_EXCEPTION, format!("Unknown time-zone ID: {id}").into())),
        }
    }
}

impl Outcome for Zone {
    fn into_result(self) -> Result<Value> {
        Ok(Ref::new(self).into())
    }
}

impl Object for Zone {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, _: &mut Visitor) {}

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Zone>().is_some_and(|other| this.class == other.class && this.id == other.id))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Value::from(&*this.id).hash_code()
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(&this.id);
        Ok(())
    }
}

builtins! { pub static ID in "java.time.ZoneId";
    "of" { fn(id: &str) -> Result<Zone> { Zone::named(id) } }
    "systemDefault" { fn() -> Zone { Zone::system() } }
    ".getId" { fn(this: &Value) -> Result<Value> { Ok(Value::from(&*Zone::of(this)?.id)) } }
}

builtins! { pub static OFFSET in "java.time.ZoneOffset";
    "-UTC" { fn() -> Zone { Zone::utc() } }
    "of" {
        fn(id: &str) -> Result<Zone> {
            let seconds = split_offset(id).filter(|(_, rest)| rest.is_empty()).map(|(seconds, _)| seconds);
            Zone::of_seconds(
                seconds.ok_or_else(|| invalid(format!("Invalid ID for ZoneOffset, invalid format: {id}")))?,
            )
        }
    }
    "ofHours" { fn(hours: i32) -> Result<Zone> { Zone::of_seconds(i64::from(hours) * 3600) } }
    "ofHoursMinutes" {
        fn(hours: i32, minutes: i32) -> Result<Zone> {
            Zone::of_seconds(i64::from(hours) * 3600 + i64::from(minutes) * 60)
        }
    }
    "ofTotalSeconds" { fn(seconds: i64) -> Result<Zone> { Zone::of_seconds(seconds) } }
    ".getTotalSeconds" {
        fn(this: &Value) -> Result<i32> {
            Ok(Zone::of(this)?.rules.to_offset(jiff::Timestamp::UNIX_EPOCH).seconds())
        }
    }
}

builtins! { pub static LEGACY in "java.util.TimeZone";
    "getDefault" { fn() -> Zone { Zone::legacy_system() } }
    "getTimeZone" {
        fn(id: &Value) -> Result<Zone> {
            let known =
                Zone::named(id.to_str()?.as_str()).map_err(Thrown::take).or_else(|_| Zone::named("GMT"));
            Ok(Zone { class: &TIME_ZONE, ..known? })
        }
    }
    ".getID" { fn(this: &Value) -> Result<Value> { Ok(Value::from(&*Zone::of(this)?.id)) } }
    ".toZoneId" { fn(this: &Value) -> Result<Zone> { Zone::named(&Zone::of(this)?.id) } }
}
