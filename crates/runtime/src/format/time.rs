//! The `%t` conversions. They need calendars and time zones, so the prelude does them.

use super::specifier::{Specifier, is_among, unknown_conversion};
use crate::{Result, Text, Value, classes, prelude};

pub(super) fn write(specifier: &Specifier, argument: &Value, out: &mut Text) -> Result<()> {
    let letter = specifier.time_field.unwrap_or_default();
    if !is_among(letter, "HkIlMSLNpzZsQBbhAaCYyjmderRTDFc") {
        return Err(unknown_conversion(format_args!("t{letter}")));
    }
    let text = prelude::call_member(&classes::DATE, "%t", [Value::char(letter as u16), argument.clone()])?;
    text.non_nil().ok_or_else(|| specifier.wrong_type(argument))?.write_string(out)
}
