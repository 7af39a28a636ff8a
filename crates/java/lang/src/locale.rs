//! What a `Locale` changes in the members of `String`.

use clj_host::not_available;
use clj_runtime::{Result, Value};

/// Whether `locale` is `nil`, or writes numbers and dates as the root locale does.
pub(crate) fn formats_as_root(locale: &Value) -> Result<bool> {
    Ok(locale.is_nil() || matches!(locale.to_str()?.as_str(), "" | "en" | "en_US"))
}

/// Whether `locale` has an i with a dot and one without, in each case.
fn is_turkic(locale: &Value) -> Result<bool> {
    match locale.to_str()?.as_str().split('_').next() {
        Some("lt") => Err(not_available(format_args!("Changing case for the locale {locale}"))),
        language => Ok(matches!(language, Some("tr" | "az"))),
    }
}

pub(crate) fn upper_case(text: &str, locale: &Value) -> Result<String> {
    Ok(if is_turkic(locale)? { text.replace('i', "İ").to_uppercase() } else { text.to_uppercase() })
}

pub(crate) fn lower_case(text: &str, locale: &Value) -> Result<String> {
    if !is_turkic(locale)? {
        return Ok(text.to_lowercase());
    }
    Ok(text.replace("I\u{307}", "i").replace('İ', "i").replace('I', "ı").to_lowercase())
}
