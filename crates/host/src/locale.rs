//! `Locale`. Only those that format as the root locale does exist, so no member looks at its argument.

use clj_runtime::classes::{OBJECT, SERIALIZABLE};
use clj_runtime::{Class, Object, Ref, Result, Text, Value, Visitor, builtins, heap_type};

clj_runtime::classes! { pub(crate) static CLASSES;
    class LOCALE = "java.util.Locale": OBJECT, SERIALIZABLE;
}

struct Locale(&'static str);

heap_type!(Locale);

impl Object for Locale {
    fn class(_: &Ref<Self>) -> &'static Class {
        &LOCALE
    }

    fn visit(&self, _: &mut Visitor) {}

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Locale>().is_some_and(|other| this.0 == other.0))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Value::from(this.0).hash_code()
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(this.0);
        Ok(())
    }
}

builtins! { pub static MEMBERS in "java.util.Locale";
    "-ROOT" { fn() -> Ref<Locale> { Ref::new(Locale("")) } }
    "-ENGLISH" { fn() -> Ref<Locale> { Ref::new(Locale("en")) } }
    "-US" { fn() -> Ref<Locale> { Ref::new(Locale("en_US")) } }
    "getDefault" { fn() -> Ref<Locale> { Ref::new(Locale("en_US")) } }
    ".getLanguage" { fn(this: &Value) -> Result<Value> { Ok(this.expect::<Locale>(&LOCALE)?.0.split('_').next().into()) } }
    ".getCountry" { fn(this: &Value) -> Result<Value> { Ok(this.expect::<Locale>(&LOCALE)?.0.split('_').nth(1).unwrap_or_default().into()) } }
}
