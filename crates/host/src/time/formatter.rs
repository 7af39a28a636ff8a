//! `DateTimeFormatter` and `SimpleDateFormat`.

use std::sync::{Arc, Mutex};

use clj_runtime::error::{Throwable, throw_new};
use clj_runtime::heap::lock;
use clj_runtime::literal::Date;
use clj_runtime::{Class, Object, Ref, Result, Text, Value, Visitor, builtins, heap_type};

use super::layout::{Layout, Reading};
use super::moment::{Kind, Moment};
use super::zone::Zone;
use super::*;

const ISO_DATE: &str = "uuuu-MM-dd";
const ISO_TIME: &str = "HH:mm[:ssf]";
const ISO_DATE_TIME: &str = "uuuu-MM-dd'T'HH:mm[:ssf]";
const ISO_OFFSET: &str = "uuuu-MM-dd'T'HH:mm[:ssf]XXX";
const ISO_ZONED: &str = "uuuu-MM-dd'T'HH:mm[:ssf]XXXr";
const ISO_INSTANT: &str = "uuuu-MM-dd'T'HH:mm:ssiXXX";

pub(super) struct Formatter {
    class: &'static Class,
    layout: Arc<Layout>,
    /// The zone that an instant is shown in, and that text without one is read in.
    zone: Mutex<Option<Zone>>,
}

heap_type!(Formatter);

fn new_formatter(
    class: &'static Class,
    layout: impl Into<Arc<Layout>>,
    zone: Option<Zone>,
) -> Ref<Formatter> {
    Ref::new(Formatter { class, layout: layout.into(), zone: Mutex::new(zone) })
}

fn standard(pattern: &str) -> Result<Ref<Formatter>> {
    Ok(new_formatter(
        &DATE_TIME_FORMATTER,
        Layout::standard(pattern)?,
        (pattern == ISO_INSTANT).then(Zone::utc),
    ))
}

impl Formatter {
    pub(super) fn of(value: &Value) -> Result<&Ref<Formatter>> {
        value.expect(&DATE_TIME_FORMATTER)
    }

    /// The one that reads what a `kind` prints as.
    pub(super) fn iso(kind: Kind) -> Result<Ref<Formatter>> {
        standard([ISO_INSTANT, ISO_DATE, ISO_TIME, ISO_DATE_TIME, ISO_OFFSET, ISO_ZONED][kind as usize])
    }

    fn zone(&self) -> Option<Zone> {
        lock(&self.zone).clone()
    }

    pub(super) fn format(&self, moment: &Moment) -> Result<Text> {
        match self.zone().filter(|_| moment.kind.is_absolute()) {
            Some(zone) => self.layout.write(&Moment::from_instant(Kind::Zoned, moment.nanos(), &zone)?),
            None => self.layout.write(moment),
        }
    }

    /// What `text` gives, as a `kind` if one is asked for.
    pub(super) fn parse(&self, text: &str, kind: Option<Kind>) -> Result<Moment> {
        let mut reading = Reading::default();
        let fault = match self.layout.read(text, &mut reading) {
            Ok("") => match reading
                .into_moment(self.zone().as_ref())
                .and_then(|moment| moment.to_kind(kind.unwrap_or(moment.kind)))
            {
                Ok(moment) => return Ok(moment),
                Err(thrown) => format!(
                    ": {}",
                    Value::from(thrown.take().downcast::<Throwable>().map(|cause| cause.message.clone()))
                ),
            },
            Ok(rest) => format!(", unparsed text found at index {}", text.len() - rest.len()),
            Err(rest) => format!(" at index {}", text.len() - rest.len()),
        };
        Err(throw_new(&DATE_TIME_PARSE_EXCEPTION, format!("Text '{text}' could not be parsed{fault}").into()))
    }
}

impl Object for Formatter {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, _: &mut Visitor) {}
}

builtins! { pub static MEMBERS in "java.time.format.DateTimeFormatter";
    "-ISO_LOCAL_DATE" { fn() -> Result<Ref<Formatter>> { standard(ISO_DATE) } }
    "-ISO_LOCAL_TIME" { fn() -> Result<Ref<Formatter>> { standard(ISO_TIME) } }
    "-ISO_LOCAL_DATE_TIME" { fn() -> Result<Ref<Formatter>> { standard(ISO_DATE_TIME) } }
    "-ISO_OFFSET_DATE_TIME" { fn() -> Result<Ref<Formatter>> { standard(ISO_OFFSET) } }
    "-ISO_ZONED_DATE_TIME" { fn() -> Result<Ref<Formatter>> { standard(ISO_ZONED) } }
    "-ISO_INSTANT" { fn() -> Result<Ref<Formatter>> { standard(ISO_INSTANT) } }
    "-ISO_DATE" { fn() -> Result<Ref<Formatter>> { standard("uuuu-MM-dd[XXX]") } }
    "-ISO_TIME" { fn() -> Result<Ref<Formatter>> { standard("HH:mm[:ssf][XXX]") } }
    "-ISO_DATE_TIME" { fn() -> Result<Ref<Formatter>> { standard("uuuu-MM-dd'T'HH:mm[:ssf][XXXr]") } }
    "-BASIC_ISO_DATE" { fn() -> Result<Ref<Formatter>> { standard("uuuuMMdd[XX]") } }
    "-RFC_1123_DATE_TIME" { fn() -> Result<Ref<Formatter>> { standard("[EEE, ]d MMM uuuu HH:mm[:ss] T") } }
    "ofPattern" {
        fn(pattern: &str) -> Result<Ref<Formatter>> {
            Ok(new_formatter(&DATE_TIME_FORMATTER, Layout::of(pattern)?, None))
        }
        fn(pattern: &str, locale: &Value) -> Result<Ref<Formatter>> {
            Ok(new_formatter(&DATE_TIME_FORMATTER, Layout::of(pattern)?, None))
        }
    }
    ".withZone" {
        fn(this: &Value, zone: &Value) -> Result<Ref<Formatter>> {
            let zone = (!zone.is_nil()).then(|| Zone::of(zone).cloned()).transpose()?;
            Ok(new_formatter(&DATE_TIME_FORMATTER, Formatter::of(this)?.layout.clone(), zone))
        }
    }
    ".getZone" {
        fn(this: &Value) -> Result<Option<Ref<Zone>>> { Ok(Formatter::of(this)?.zone().map(Ref::new)) }
    }
    ".format" {
        fn(this: &Value, moment: &Value) -> Result<Text> { Formatter::of(this)?.format(Moment::of(moment)?) }
    }
    ".parse" { fn(this: &Value, text: &str) -> Result<Moment> { Formatter::of(this)?.parse(text, None) } }
}

builtins! { pub static SIMPLE in "java.text.SimpleDateFormat";
    "new" {
        fn(pattern: &str) -> Result<Ref<Formatter>> {
            Ok(new_formatter(&SIMPLE_DATE_FORMAT, Layout::of(pattern)?, Some(Zone::system())))
        }
        fn(pattern: &str, locale: &Value) -> Result<Ref<Formatter>> {
            Ok(new_formatter(&SIMPLE_DATE_FORMAT, Layout::of(pattern)?, Some(Zone::system())))
        }
    }
    ".setTimeZone" {
        fn(this: &Value, zone: &Value) -> Result<()> {
            *lock(&Formatter::of(this)?.zone) = Some(Zone::of(zone)?.clone());
            Ok(())
        }
    }
    ".format" {
        fn(this: &Value, date: &Value) -> Result<Text> {
            let millis =
                date.as_long().map_or_else(|| crate::literals::millis(date), Ok)?;
            Formatter::of(this)?.format(&Moment::instant(i128::from(millis) * 1_000_000)?)
        }
    }
    ".parse" {
        fn(this: &Value, text: &str) -> Result<Ref<Date>> {
            let (formatter, mut reading) = (Formatter::of(this)?, Reading::default());
            let unparsable = |_| throw_new(&PARSE_EXCEPTION, format!("Unparseable date: \"{text}\"").into());
            formatter.layout.read(text, &mut reading).map_err(unparsable)?;
            Ok(Ref::new(Date(
                reading.with_defaults().into_moment(formatter.zone().as_ref())?.nanos().div_euclid(1_000_000)
                    as i64,
            )))
        }
    }
}
