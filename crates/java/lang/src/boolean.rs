//! `Boolean`.

use clj_runtime::{Result, Value, classes, members};

fn boolean(value: &Value) -> Result<bool> {
    match value.as_str() {
        Some(text) => Ok(text.eq_ignore_ascii_case("true")),
        None if value.is_nil() || value.is_instance(&classes::BOOLEAN) => Ok(value.is_truthy()),
        None => Err(value.cast_error(&classes::STRING)),
    }
}

#[members]
impl java::lang::Boolean {
    const TRUE: bool = true;
    const FALSE: bool = false;

    fn new(value: &Value) -> Result<bool> {
        boolean(value)
    }

    fn value_of(value: &Value) -> Result<bool> {
        boolean(value)
    }

    fn parse_boolean(text: &Value) -> Result<bool> {
        boolean(text)
    }

    fn to_string(value: bool) -> String {
        value.to_string()
    }

    fn boolean_value(this: bool) -> bool {
        this
    }

    fn compare(x: bool, y: bool) -> i32 {
        x.cmp(&y) as i32
    }

    fn logical_and(x: bool, y: bool) -> bool {
        x && y
    }

    fn logical_or(x: bool, y: bool) -> bool {
        x || y
    }

    fn logical_xor(x: bool, y: bool) -> bool {
        x != y
    }

    fn hash_code(value: bool) -> Result<i32> {
        Value::from(value).hash_code()
    }

    fn get_boolean(property: &str) -> Result<bool> {
        boolean(&crate::system::property(property)?)
    }
}
