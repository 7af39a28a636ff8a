//! `Writer` and `StringWriter`.

use clj_runtime::{Ref, Result, Str, Value, builtins, io, number};

use crate::string::text_of;

builtins! { pub static WRITER in "java.io.Writer";
    ".write" {
        fn(this: &Value, text_or_code: &Value) -> Result<()> {
            match text_or_code.as_str() {
                Some(text) => io::write(this, text),
                None => io::write(this, Value::char(number::to_int(text_or_code)? as u16).to_str()?.as_str()),
            }
        }
        fn(this: &Value, text: &Ref<Str>, start: i32, length: i32) -> Result<()> {
            io::write(this, text.substring(start.into(), i64::from(start) + i64::from(length))?.as_str())
        }
    }
    ".append" {
        fn(this: Value, text: &Value) -> Result<Value> { io::write(&this, text_of(text)?.as_str()).map(|()| this) }
        fn(this: Value, text: &Value, start: i64, end: i64) -> Result<Value> {
            io::write(&this, text_of(text)?.substring(start, end)?.as_str()).map(|()| this)
        }
    }
    ".flush" { fn(this: &Value) -> Result<()> { io::flush(this) } }
    ".close" { fn(this: &Value) -> Result<()> { io::flush(this) } }
}

builtins! { pub static STRING_WRITER in "java.io.StringWriter";
    "new" { fn() -> Value { io::string_writer() } }
}
