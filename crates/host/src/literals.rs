//! `UUID` and `Date`.

use clj_runtime::literal::{Date, Uuid};
use clj_runtime::{Ref, Result, Value, builtins, classes};

fn uuid(value: &Value) -> Result<&Ref<Uuid>> {
    value.expect(&classes::UUID)
}

fn millis(value: &Value) -> Result<i64> {
    Ok(value.expect::<Date>(&classes::DATE)?.0)
}

builtins! { pub static UUID in "java.util.UUID";
    "new" { fn(high: i64, low: i64) -> Ref<Uuid> { Ref::new(Uuid { high, low }) } }
    "randomUUID" { fn() -> Result<Ref<Uuid>> { Uuid::random() } }
    "fromString" { fn(text: &str) -> Result<Ref<Uuid>> { Uuid::parse(text) } }
    ".getMostSignificantBits" { fn(this: &Value) -> Result<i64> { Ok(uuid(this)?.high) } }
    ".getLeastSignificantBits" { fn(this: &Value) -> Result<i64> { Ok(uuid(this)?.low) } }
    ".version" { fn(this: &Value) -> Result<i32> { Ok((uuid(this)?.high >> 12 & 0xf) as i32) } }
}

builtins! { pub static DATE in "java.util.Date";
    "new" {
        fn() -> Ref<Date> { Ref::new(Date::now()) }
        fn(millis: i64) -> Ref<Date> { Ref::new(Date(millis)) }
    }
    ".getTime" { fn(this: &Value) -> Result<i64> { millis(this) } }
    ".before" { fn(this: &Value, other: &Value) -> Result<bool> { Ok(millis(this)? < millis(other)?) } }
    ".after" { fn(this: &Value, other: &Value) -> Result<bool> { Ok(millis(this)? > millis(other)?) } }
}
