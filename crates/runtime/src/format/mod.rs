//! `java.util.Formatter`, in the root locale.

mod numbers;
mod specifier;
mod time;

use std::fmt::Write;

use specifier::{Specifier, is_among};

use crate::heap::check_capacity;
use crate::string::utf16;
use crate::value::View;
use crate::{Result, Text, Value, throw};

/// `template` with each `%` specifier replaced by its argument.
pub fn format(mut template: &str, arguments: &[Value]) -> Result<Text> {
    let mut out = Text::with_capacity(template.len() + 16);
    let mut next = 0..;
    let mut previous = None;
    while let Some(at) = template.find('%') {
        out.push_str(&template[..at]);
        let specifier = Specifier::parse(&template[at..])?;
        template = &template[at + specifier.source.len()..];
        // Only a fraction is padded to its precision.
        let places = specifier.precision.filter(|_| is_among(specifier.conversion, "efga"));
        check_capacity(out.as_str().len() + specifier.width.max(places).unwrap_or(0))?;
        match specifier.conversion {
            'n' => out.push('\n'),
            '%' => specifier.justify("%", &mut out),
            _ => {
                if !specifier.has('<') {
                    previous = specifier.index.or_else(|| next.next());
                }
                let missing =
                    || throw!(MISSING_FORMAT_ARGUMENT_EXCEPTION, "Format specifier '{}'", specifier.source);
                let argument = previous.and_then(|index| arguments.get(index)).ok_or_else(missing)?;
                specifier.justify(convert(&specifier, argument)?.as_str(), &mut out);
            }
        }
    }
    out.push_str(template);
    Ok(out)
}

fn convert(specifier: &Specifier, argument: &Value) -> Result<Text> {
    let mut text = Text::new();
    match specifier.conversion {
        'b' => text.push_str(if argument.is_truthy() { "true" } else { "false" }),
        _ if argument.is_nil() => text.push_str("null"),
        's' => argument.write_string(&mut text)?,
        'h' => drop(write!(text, "{:x}", argument.hash_code()?)),
        'c' => character(specifier, argument, &mut text)?,
        't' => time::write(specifier, argument, &mut text)?,
        'd' | 'o' | 'x' => return numbers::integer(specifier, argument),
        _ => return numbers::floating(specifier, argument),
    }
    Ok(match specifier.precision {
        Some(most) => utf16::units(text.as_str()).take(most).collect(),
        None => text,
    })
}

fn character(specifier: &Specifier, argument: &Value, out: &mut Text) -> Result<()> {
    let code: i32 = match argument.view() {
        View::Char(unit) => unit.into(),
        View::Int(n) => n,
        View::Short(n) => n.into(),
        View::Byte(n) => n.into(),
        _ => return Err(specifier.wrong_type(argument)),
    };
    let is_valid = out.push_code_point(code.into());
    is_valid
        .then_some(())
        .ok_or_else(|| throw!(ILLEGAL_FORMAT_CODE_POINT_EXCEPTION, "Code point = {code:#x}"))
}
