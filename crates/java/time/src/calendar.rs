//! Days and dates in both calendars, and the shell of a `GregorianCalendar`.

use clj_runtime::literal::Civil;
use clj_runtime::print::Printer;
use clj_runtime::{Class, Object, Ref, Result, Text, Trace, Value, builtins, heap_type, number, prelude};

clj_runtime::classes! {
    GREGORIAN_CALENDAR = "java.util.GregorianCalendar";
}

/// The prelude has its state and all its behaviour. It is no `defclass` only because it prints as `#inst`.
#[derive(Trace)]
struct Calendar(Value);

heap_type!(Calendar);

fn ask<const N: usize>(key: &str, arguments: [Value; N]) -> Result<Value> {
    prelude::call_member(&GREGORIAN_CALENDAR, key, arguments)
}

impl Object for Calendar {
    const CLASS: Option<&'static Class> = Some(&GREGORIAN_CALENDAR);

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(ask(".equals", [this.to_value(), other.clone()])?.is_truthy())
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        number::to_int(&ask(".hashCode", [this.to_value()])?)
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        number::to_int(&ask(".compareTo", [this.to_value(), other.clone()])?)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        ask(".toString", [this.to_value()])?.write_string(out)
    }

    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        ask("%literal", [this.to_value()])?.write_string(printer.text())
    }
}

#[builtins]
impl clj_jit::rt {
    /// A new GregorianCalendar with this state.
    fn new_calendar(state: Value) -> Ref<Calendar> {
        Ref::new(Calendar(state))
    }

    /// The state of a GregorianCalendar.
    fn calendar_state(calendar: &Value) -> Result<Value> {
        Ok(calendar.expect::<Calendar>(&GREGORIAN_CALENDAR)?.0.clone())
    }

    /// The days from 1970 to a Gregorian date. The month and the day may run over.
    #[compiler(pure)]
    fn gregorian_day(year: i64, month: i64, day: i64) -> i64 {
        Civil::day_in(true, [year, month, day])
    }

    /// The same for a Julian date.
    #[compiler(pure)]
    fn julian_day(year: i64, month: i64, day: i64) -> i64 {
        Civil::day_in(false, [year, month, day])
    }

    /// The Gregorian year (0), month (1) or day of the month (2) of a day since 1970.
    #[compiler(pure)]
    fn gregorian_part(day: i64, part: i64) -> i64 {
        Civil::date_in(true, day).get(part as usize).copied().unwrap_or_default()
    }

    /// The same in the Julian calendar.
    #[compiler(pure)]
    fn julian_part(day: i64, part: i64) -> i64 {
        Civil::date_in(false, day).get(part as usize).copied().unwrap_or_default()
    }
}
