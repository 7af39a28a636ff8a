//! `Normalizer`.

use clj_runtime::classes::OBJECT;
use clj_runtime::{Result, Text, Value, builtins};
use unicode_normalization::UnicodeNormalization;

use crate::enumeration::{ENUM, enumeration};

clj_runtime::classes! { pub(crate) static CLASSES;
    class NORMALIZER = "java.text.Normalizer": OBJECT;
    class FORM = "java.text.Normalizer$Form": ENUM;
}

enumeration! { FORMS = FORM, FORM_MEMBERS in "java.text.Normalizer$Form" ["-NFD" "-NFC" "-NFKD" "-NFKC"] }

fn normalize(text: &Value, form: &Value) -> Result<Text> {
    let text = text.char_sequence()?;
    Ok(match FORMS.ordinal(form)? {
        0 => text.as_str().nfd().collect(),
        1 => text.as_str().nfc().collect(),
        2 => text.as_str().nfkd().collect(),
        _ => text.as_str().nfkc().collect(),
    })
}

builtins! { pub static MEMBERS in "java.text.Normalizer";
    "normalize" { fn(text: &Value, form: &Value) -> Result<Text> { normalize(text, form) } }
    "isNormalized" {
        fn(text: &Value, form: &Value) -> Result<bool> { Ok(normalize(text, form)?.as_str() == text.char_sequence()?.as_str()) }
    }
}
