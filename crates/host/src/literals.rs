//! `UUID` and `Date`.

use clj_runtime::literal::{Civil, Date, Uuid};
use clj_runtime::{Ref, Result, Value, builtins, classes};

use crate::time::calendar::legacy_date;

fn uuid(value: &Value) -> Result<&Ref<Uuid>> {
    value.expect(&classes::UUID)
}

/// The time of a `Date`, or of an instance of one of its subclasses.
pub(crate) fn millis(value: &Value) -> Result<i64> {
    match value.downcast::<crate::time::sql::SqlTime>() {
        Some(time) => Ok(time.millis()),
        None => Ok(value.expect::<Date>(&classes::DATE)?.0),
    }
}

fn local(date: &Value) -> Result<Civil> {
    Ok(Date(millis(date)?).local().0)
}

builtins! { pub static UUID in "java.util.UUID";
    "new" { fn(high: i64, low: i64) -> Ref<Uuid> { Ref::new(Uuid { high, low }) } }
    "randomUUID" { fn() -> Result<Ref<Uuid>> { Uuid::random() } }
    "fromString" { fn(text: &str) -> Result<Ref<Uuid>> { Uuid::parse(text) } }
    ".getMostSignificantBits" { fn(this: &Value) -> Result<i64> { Ok(uuid(this)?.high) } }
    ".getLeastSignificantBits" { fn(this: &Value) -> Result<i64> { Ok(uuid(this)?.low) } }
    ".version" { fn(this: &Value) -> Result<i32> { Ok((uuid(this)?.high >> 12 & 0xf) as i32) } }
    ".variant" { fn(this: &Value) -> Result<i32> { Ok([0, 0, 0, 0, 2, 2, 6, 7][(uuid(this)?.low as u64 >> 61) as usize]) } }
}

builtins! { pub static DATE in "java.util.Date";
    "new" {
        fn() -> Ref<Date> { Ref::new(Date::now()) }
        fn(millis: i64) -> Ref<Date> { Ref::new(Date(millis)) }
        fn(year: i32, month: i32, day: i32) -> Ref<Date> { legacy_date([year, month, day, 0, 0, 0]) }
        fn(year: i32, month: i32, day: i32, hour: i32, minute: i32) -> Ref<Date> { legacy_date([year, month, day, hour, minute, 0]) }
        fn(year: i32, month: i32, day: i32, hour: i32, minute: i32, second: i32) -> Ref<Date> {
            legacy_date([year, month, day, hour, minute, second])
        }
    }
    ".getTime" { fn(this: &Value) -> Result<i64> { millis(this) } }
    ".before" { fn(this: &Value, other: &Value) -> Result<bool> { Ok(millis(this)? < millis(other)?) } }
    ".after" { fn(this: &Value, other: &Value) -> Result<bool> { Ok(millis(this)? > millis(other)?) } }
    ".clone" { fn(this: &Value) -> Result<Ref<Date>> { Ok(Ref::new(Date(this.expect::<Date>(&classes::DATE)?.0))) } }
    ".getYear" { fn(this: &Value) -> Result<i32> { Ok(local(this)?.year_of_era() as i32 - 1900) } }
    ".getMonth" { fn(this: &Value) -> Result<i32> { Ok(local(this)?.month as i32 - 1) } }
    ".getDate" { fn(this: &Value) -> Result<i32> { Ok(local(this)?.day as i32) } }
    ".getHours" { fn(this: &Value) -> Result<i32> { Ok(local(this)?.hour as i32) } }
    ".getMinutes" { fn(this: &Value) -> Result<i32> { Ok(local(this)?.minute as i32) } }
    ".getSeconds" { fn(this: &Value) -> Result<i32> { Ok(local(this)?.second as i32) } }
}
