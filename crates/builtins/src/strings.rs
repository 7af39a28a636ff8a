//! The string functions of `clojure.core`.

use std::cell::Cell;

use clj_runtime::builtins;
use clj_runtime::format::format;
use clj_runtime::heap::check_capacity;
use clj_runtime::{Ref, Rest, Result, Str, Text, Value, number};

const MAX_SPARE_BYTES: usize = 16 << 10;

thread_local! {
    /// The buffer of the last `str`, so that the next need not allocate and grow one.
    static SPARE: Cell<Text> = const { Cell::new(Text::new()) };
}

/// Appends what `str` makes of `value`.
#[inline]
pub(crate) fn push_value(text: &mut Text, value: &Value) -> Result<()> {
    if let Some(string) = value.as_str() {
        check_capacity(text.as_str().len() + string.len())?;
        text.push_str(string);
    } else if let Some(n) = value.as_fixnum() {
        number::write_long(n, text);
    } else if let Some(unit) = value.as_char() {
        text.push_unit(unit);
    } else if !value.is_nil() {
        value.write_string(text)?;
    }
    Ok(())
}

/// `first` followed by what `write` gives. A string that nothing else refers to grows in place.
#[inline]
fn concatenate(first: Value, write: impl FnOnce(&mut Text) -> Result<()>) -> Result<Ref<Str>> {
    let mut text = SPARE.take();
    let result = match first.try_cast::<Str>() {
        Ok(string) => write(&mut text).and_then(|()| string.append(text.as_str())),
        Err(other) => {
            push_value(&mut text, &other)?;
            write(&mut text).map(|()| Str::new(text.as_str()))
        }
    };
    if text.as_str().len() <= MAX_SPARE_BYTES {
        text.clear();
        SPARE.set(text);
    }
    result
}

#[inline]
fn concatenate_all<const N: usize>(first: Value, others: [&Value; N]) -> Result<Ref<Str>> {
    concatenate(first, |text| others.into_iter().try_for_each(|value| push_value(text, value)))
}

#[builtins]
impl clojure::core {
    /// Joins the text of its arguments into one string. nil has no text; anything else gives its toString.
    fn str() -> Ref<Str> {
        Str::new("")
    }

    #[overload]
    fn str_one(x: &Value) -> Result<Ref<Str>> {
        if x.is_nil() { Ok(Str::new("")) } else { x.to_str() }
    }

    #[overload]
    fn str_two(x: Value, y: &Value) -> Result<Ref<Str>> {
        match (x.try_cast::<Str>(), y.as_str()) {
            (Ok(front), Some(back)) => front.append(back),
            (x, _) => concatenate_all(x.map_or_else(|other| other, Value::from), [y]),
        }
    }

    #[overload]
    fn str_three(x: Value, y: &Value, z: &Value) -> Result<Ref<Str>> {
        concatenate_all(x, [y, z])
    }

    #[overload]
    fn str_four(a: Value, b: &Value, c: &Value, d: &Value) -> Result<Ref<Str>> {
        concatenate_all(a, [b, c, d])
    }

    #[overload]
    fn str_e(a: Value, b: &Value, c: &Value, d: &Value, e: &Value) -> Result<Ref<Str>> {
        concatenate_all(a, [b, c, d, e])
    }

    #[overload]
    fn str_more(x: Value, y: &Value, z: &Value, more: Rest) -> Result<Ref<Str>> {
        concatenate(x, |text| {
            push_value(text, y)?;
            push_value(text, z)?;
            more.into_iter().try_for_each(|value| push_value(text, &value?))
        })
    }

    /// The part of s from index start up to, but not including, end or else the end of s.
    fn subs(s: &Ref<Str>, start: i64) -> Result<Ref<Str>> {
        s.substring(start, s.len_utf16() as i64)
    }

    #[overload]
    fn subs_end(s: &Ref<Str>, start: i64, end: i64) -> Result<Ref<Str>> {
        s.substring(start, end)
    }

    /// fmt with each % specifier replaced by one of args, as java.util.Formatter does it.
    fn format(fmt: &str, args: Rest) -> Result<Text> {
        format(fmt, &args.into_iter().collect::<Result<Vec<_>>>()?)
    }

    /// True when x is a string.
    #[compiler(pure, intrinsic = Is(Family::String))]
    fn is_string(x: &Value) -> bool {
        x.is_a::<Str>()
    }

    /// True when x is a character.
    #[compiler(pure)]
    fn is_char(x: &Value) -> bool {
        x.as_char().is_some()
    }
}
