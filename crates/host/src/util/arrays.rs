//! `Arrays`, and `System/arraycopy`.

use std::ops::Range;

use clj_runtime::order::{self, Comparator};
use clj_runtime::{Result, Text, Value, array, builtins, collection, equality, poll, throw, vector};

use super::collections::binary_search;
use super::{sequence, stream};

/// The elements of `array` from `from` up to `to`, which defaults to its length.
fn range(array: &Value, from: i64, to: Option<i64>) -> Result<Range<usize>> {
    let length = array::length(array)?;
    let to = to.unwrap_or(length as i64);
    if from > to {
        return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "fromIndex({from}) > toIndex({to})"));
    }
    match [from, to].into_iter().find(|&bound| bound as usize > length) {
        Some(bound) => Err(throw!(ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION, "Array index out of range: {bound}")),
        None => Ok(from as usize..to as usize),
    }
}

fn store(array: &Value, places: Range<usize>, items: impl Iterator<Item = Result<Value>>) -> Result<()> {
    let array = array.expect_array("aset")?;
    places.zip(items).try_for_each(|(index, item)| array.store(index, item?).map(drop))
}

fn fill(array: &Value, places: Range<usize>, item: &Value) -> Result<()> {
    store(array, places, std::iter::repeat_with(|| Ok(item.clone())))
}

fn sort(array: &Value, places: Range<usize>, comparator: Value) -> Result<()> {
    let elements = array.expect_array("sort")?.elements().take(places.end).skip(places.start);
    store(
        array,
        places,
        order::sort(vector::from_iter(elements), &Comparator::new(comparator)?)?.into_items(),
    )
}

/// `toArray` with a target: the items go in it if they fit, and else in a new array of its class.
pub(crate) fn fill_or_replace(target: Value, items: Vec<Value>) -> Result<Value> {
    let array = target.expect_array("toArray")?;
    if array.length() < items.len() {
        return array::from_items(array.component(), items.into_iter());
    }
    store(&target, 0..array.length(), items.into_iter().chain([Value::NIL]).map(Ok)).map(|()| target)
}

/// Whether arrays inside an array count as their elements, or as objects.
#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Shallow,
    Deep,
}

impl Depth {
    fn opens(self, element: &Value) -> bool {
        self == Depth::Deep && element.as_array().is_some()
    }
}

fn equals(a: &Value, b: &Value, depth: Depth) -> Result<bool> {
    poll()?;
    let (Some(ours), Some(theirs)) = (a.as_array(), b.as_array()) else { return Ok(a.is(b)) };
    let same = |(a, b): (Value, Value)| {
        if depth.opens(&a) { equals(&a, &b, depth) } else { equality::equals(&a, &b) }
    };
    Ok(ours.length() == theirs.length() && collection::all(ours.elements().zip(theirs.elements()), same)?)
}

fn hash_code(array: &Value, depth: Depth) -> Result<i32> {
    let hash =
        |element: Value| if depth.opens(&element) { hash_code(&element, depth) } else { element.hash_code() };
    array.as_array().map_or(Ok(0), |array| equality::hash_code_ordered(array.elements().map(hash)))
}

fn write(array: &Value, depth: Depth, out: &mut Text) -> Result<()> {
    poll()?;
    let Some(elements) = array.as_array() else { return array.write_string(out) };
    out.push('[');
    for (index, element) in elements.elements().enumerate() {
        out.push_str(if index == 0 { "" } else { ", " });
        if depth.opens(&element) { write(&element, depth, out)? } else { element.write_string(out)? }
    }
    out.push(']');
    Ok(())
}

fn to_string(array: &Value, depth: Depth) -> Result<Text> {
    let mut text = Text::new();
    write(array, depth, &mut text).map(|()| text)
}

builtins! { pub static ARRAYS in "java.util.Arrays";
    "asList" { fn(array: Value) -> Result<Value> { sequence::list_of_array(array) } }
    "stream" { fn(array: Value) -> Value { stream::of(array) } }
    "copyOf" { fn(array: &Value, length: i64) -> Result<Value> { array::copy_of(array, 0, length) } }
    "copyOfRange" {
        fn(array: &Value, from: i64, to: i64) -> Result<Value> {
            if from > to {
                return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{from} > {to}"));
            }
            array::copy_of(array, range(array, from, Some(from))?.start, to - from)
        }
    }
    "fill" {
        fn(array: &Value, item: &Value) -> Result<()> { fill(array, range(array, 0, None)?, item) }
        fn(array: &Value, from: i64, to: i64, item: &Value) -> Result<()> { fill(array, range(array, from, Some(to))?, item) }
    }
    "sort" {
        fn(array: &Value) -> Result<()> { sort(array, range(array, 0, None)?, Value::NIL) }
        fn(array: &Value, comparator: Value) -> Result<()> { sort(array, range(array, 0, None)?, comparator) }
        fn(array: &Value, from: i64, to: i64) -> Result<()> { sort(array, range(array, from, Some(to))?, Value::NIL) }
        fn(array: &Value, from: i64, to: i64, comparator: Value) -> Result<()> { sort(array, range(array, from, Some(to))?, comparator) }
    }
    "binarySearch" {
        fn(array: &Value, key: &Value) -> Result<Value> { binary_search(array, key, Value::NIL) }
        fn(array: &Value, key: &Value, comparator: Value) -> Result<Value> { binary_search(array, key, comparator) }
    }
    "equals" { fn(a: &Value, b: &Value) -> Result<bool> { equals(a, b, Depth::Shallow) } }
    "deepEquals" { fn(a: &Value, b: &Value) -> Result<bool> { equals(a, b, Depth::Deep) } }
    "hashCode" { fn(array: &Value) -> Result<Value> { hash_code(array, Depth::Shallow).map(Value::int) } }
    "deepHashCode" { fn(array: &Value) -> Result<Value> { hash_code(array, Depth::Deep).map(Value::int) } }
    "toString" { fn(array: &Value) -> Result<Text> { to_string(array, Depth::Shallow) } }
    "deepToString" { fn(array: &Value) -> Result<Text> { to_string(array, Depth::Deep) } }
}

/// Checks one side of an `arraycopy`, and gives where it starts.
fn check_copy(side: &str, array: &Value, start: i64, count: i64) -> Result<usize> {
    let elements = array.expect_array("arraycopy")?;
    let (class, length, end) = (elements.component().name(), elements.length(), start.saturating_add(count));
    let problem = match (start, count) {
        (..0, _) => format!("{side} index {start} out of bounds for {class}[{length}]"),
        (_, ..0) => format!("length {count} is negative"),
        _ if end as usize > length => format!("last {side} index {end} out of bounds for {class}[{length}]"),
        _ => return Ok(start as usize),
    };
    Err(throw!(ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION, "arraycopy: {problem}"))
}

builtins! { pub static SYSTEM in "java.lang.System";
    "arraycopy" {
        fn(source: &Value, from: i64, target: &Value, to: i64, count: i64) -> Result<()> {
            let (from, to) = (check_copy("source", source, from, count)?, check_copy("destination", target, to, count)?);
            array::copy(source, from, target, to, count as usize)
        }
    }
}
