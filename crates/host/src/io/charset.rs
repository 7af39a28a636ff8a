//! `Charset` and `StandardCharsets`.

use clj_runtime::error::throw_new;
use clj_runtime::io::Charset;
use clj_runtime::{Class, Object, Ref, Result, Text, Value, Visitor, builtins, heap_type};

use super::{CHARSET, UNSUPPORTED_CHARSET_EXCEPTION, UNSUPPORTED_ENCODING_EXCEPTION};

struct Encoding(Charset);

heap_type!(Encoding);

/// The charset that an argument is or names.
pub(crate) fn charset(value: &Value) -> Result<Charset> {
    match value.as_str() {
        Some(name) => {
            Charset::named(name).ok_or_else(|| throw_new(&UNSUPPORTED_ENCODING_EXCEPTION, value.clone()))
        }
        None => Ok(value.expect::<Encoding>(&CHARSET)?.0),
    }
}

fn object(charset: Charset) -> Value {
    Ref::new(Encoding(charset)).into()
}

impl Object for Encoding {
    fn class(_: &Ref<Self>) -> &'static Class {
        &CHARSET
    }

    fn visit(&self, _: &mut Visitor) {}

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Encoding>().is_some_and(|other| this.0 == other.0))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Value::from(this.0.name()).hash_code()
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(this.0.name());
        Ok(())
    }
}

builtins! { pub static MEMBERS in "java.nio.charset.Charset";
    "defaultCharset" { fn() -> Value { object(Charset::Utf8) } }
    "isSupported" { fn(name: &str) -> bool { Charset::named(name).is_some() } }
    "forName" {
        fn(name: &str) -> Result<Value> {
            Charset::named(name)
                .map(object)
                .ok_or_else(|| throw_new(&UNSUPPORTED_CHARSET_EXCEPTION, name.into()))
        }
    }
    ".name" { fn(this: &Value) -> Result<Value> { Ok(charset(this)?.name().into()) } }
}

builtins! { pub static STANDARD in "java.nio.charset.StandardCharsets";
    "-UTF_8" { fn() -> Value { object(Charset::Utf8) } }
    "-ISO_8859_1" { fn() -> Value { object(Charset::Latin1) } }
    "-US_ASCII" { fn() -> Value { object(Charset::Ascii) } }
    "-UTF_16" { fn() -> Value { object(Charset::Utf16) } }
    "-UTF_16BE" { fn() -> Value { object(Charset::Utf16Big) } }
    "-UTF_16LE" { fn() -> Value { object(Charset::Utf16Little) } }
}
