//! The members of `java.util.Date` that need no time zone. Its subclasses in `java.sql` share them.

use clj_runtime::literal::Date;
use clj_runtime::{Class, Ref, Result, Value, builtins, classes, members, prelude, throw};

fn date(value: &Value) -> Result<&Ref<Date>> {
    value.expect(&classes::DATE)
}

#[members]
impl java::util::Date {
    fn new() -> Ref<Date> {
        Ref::new(Date::now())
    }

    #[overload]
    fn new_with_millis(millis: i64) -> Ref<Date> {
        Ref::new(Date::of(&classes::DATE, millis))
    }

    #[overload]
    fn new_with_text(#[of(classes::STRING)] text: Value) -> Result<Value> {
        prelude::call_member(&classes::DATE, "%read", [text])
    }

    fn get_time(this: &Value) -> Result<i64> {
        Ok(date(this)?.millis())
    }

    fn set_time(this: &Value, millis: i64) -> Result<()> {
        date(this).map(|date| date.set_millis(millis))
    }

    fn before(this: &Value, other: &Value) -> Result<bool> {
        Ok(date(this)?.order(date(other)?).is_lt())
    }

    fn after(this: &Value, other: &Value) -> Result<bool> {
        Ok(date(this)?.order(date(other)?).is_gt())
    }

    fn clone(this: &Value) -> Result<Ref<Date>> {
        let original = date(this)?;
        let copy = Date::of(this.class(), 0);
        copy.set_millis(original.millis());
        copy.set_nanos(original.nanos());
        Ok(Ref::new(copy))
    }
}

#[members]
impl java::sql::Timestamp {
    fn get_nanos(this: &Value) -> Result<i32> {
        Ok(date(this)?.nanos())
    }

    fn set_nanos(this: &Value, nanos: i32) -> Result<()> {
        if !(0..1_000_000_000).contains(&nanos) {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "nanos > 999999999 or < 0"));
        }
        date(this).map(|date| date.set_nanos(nanos))
    }
}

#[builtins]
impl clj_jit::rt {
    /// A new instance of Date, or of one of its subclasses in java.sql.
    fn new_date(class: &'static Class, millis: i64) -> Ref<Date> {
        Ref::new(Date::of(class, millis))
    }
}
