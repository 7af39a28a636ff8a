//! Amounts of time, for the members in Rust that take one.

use clj_host::Site;
use clj_runtime::{Result, Value, class, classes, number};

/// The nanoseconds in a `Duration`.
pub fn nanos(value: &Value) -> Result<i128> {
    let duration = class::by_name("java.time.Duration").unwrap_or(&classes::OBJECT);
    if !value.is_instance(duration) {
        return Err(value.cast_error(duration));
    }
    let part = |name| number::to_long(&Value::from(Site::of_method(name)).call([value.clone()])?);
    Ok(i128::from(part("getSeconds")?) * 1_000_000_000 + i128::from(part("getNano")?))
}
