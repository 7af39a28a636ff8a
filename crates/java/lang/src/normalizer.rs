//! `Normalizer`.

use clj_host::Enumeration;
use clj_runtime::{Result, Text, Value, members};
use unicode_normalization::UnicodeNormalization;

clj_runtime::classes! {
    NORMALIZER = "java.text.Normalizer";
    FORM = "java.text.Normalizer$Form";
}

static FORMS: Enumeration = Enumeration(&FORM);

fn normalize(text: &Value, form: &Value) -> Result<Text> {
    let text = text.char_sequence()?;
    Ok(match FORMS.ordinal(form)? {
        0 => text.as_str().nfd().collect(),
        1 => text.as_str().nfc().collect(),
        2 => text.as_str().nfkd().collect(),
        _ => text.as_str().nfkc().collect(),
    })
}

#[members]
impl java::text::Normalizer {
    fn normalize(text: &Value, form: &Value) -> Result<Text> {
        normalize(text, form)
    }

    fn is_normalized(text: &Value, form: &Value) -> Result<bool> {
        Ok(normalize(text, form)?.as_str() == text.char_sequence()?.as_str())
    }
}
