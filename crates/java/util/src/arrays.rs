//! `Arrays`, and `System/arraycopy`.

use std::ops::Range;

use clj_runtime::array::Ranked;
use clj_runtime::order::{self, Comparator};
use clj_runtime::{
    Result, Text, Value, array, builtins, classes, collection, equality, function, members, number, poll,
    throw, vector,
};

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

fn elements_at(array: &Value, places: Range<usize>) -> Result<impl Iterator<Item = Value>> {
    let array = array.expect_array("aget")?;
    Ok(places.filter_map(move |index| array.load(index)))
}

/// The order of two floating-point numbers in which every NaN is last, and -0.0 comes before 0.0.
pub fn compare_floats(x: f64, y: f64) -> i32 {
    x.rank().cmp(&y.rank()) as i32
}

/// `compareTo`, for the elements of arrays of one primitive type.
pub(super) fn compare_elements(a: &Value, b: &Value) -> Result<i32> {
    if a.is_instance(&classes::DOUBLE) || a.is_instance(&classes::FLOAT) {
        return Ok(compare_floats(number::to_double(a)?, number::to_double(b)?));
    }
    if a.is_instance(&classes::BYTE) || a.is_instance(&classes::SHORT) {
        return Ok(i32::from(number::to_short(a)?) - i32::from(number::to_short(b)?));
    }
    a.compare_to(b)
}

/// The order of `comparator`, or the natural one. Clojure's has no place for NaN, and one for both zeros.
fn order_for(array: &Value, comparator: Value) -> Result<Comparator> {
    let component = array.expect_array("sort")?.component();
    if comparator.is_nil() && [&array::class::DOUBLE, &array::class::FLOAT].contains(&component) {
        return Comparator::new(function::from_fn(Value::NIL, |_, args| match args {
            [a, b] => compare_elements(a, b).map(Value::int),
            _ => Err(function::arity_error(args.len(), "java.lang.Double/compare")),
        }));
    }
    Comparator::new(comparator)
}

fn search(array: &Value, places: Range<usize>, key: &Value, comparator: Value) -> Result<i32> {
    binary_search(array, places, key, &order_for(array, comparator)?)
}

fn store(array: &Value, places: Range<usize>, items: impl Iterator<Item = Result<Value>>) -> Result<()> {
    let array = array.expect_array("aset")?;
    places.zip(items).try_for_each(|(index, item)| array.store(index, item?).map(drop))
}

fn fill(array: &Value, places: Range<usize>, item: &Value) -> Result<()> {
    store(array, places, std::iter::repeat_with(|| Ok(item.clone())))
}

fn sort(array: &Value, places: Range<usize>, comparator: Value) -> Result<()> {
    if comparator.is_nil() && array.expect_array("sort")?.sort_primitives(places.clone()) {
        return Ok(());
    }
    let elements = elements_at(array, places.clone())?;
    store(
        array,
        places,
        order::sort(vector::from_iter(elements), &order_for(array, comparator)?)?.into_items(),
    )
}

/// `toArray` with a target: the items go in it if they fit, and else in a new array of its class.
pub fn fill_or_replace(target: Value, items: Vec<Value>) -> Result<Value> {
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
    if let Some(is_equal) = ours.equals_primitives(b).or_else(|| theirs.equals_primitives(a)) {
        return Ok(is_equal);
    }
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

#[members]
impl java::util::Arrays {
    fn as_list(array: Value) -> Result<Value> {
        sequence::list_of_array(array)
    }

    fn stream(array: Value) -> Result<Value> {
        stream::of_array(array)
    }

    #[overload]
    fn stream_range(array: &Value, from: i64, to: i64) -> Result<Value> {
        if from > to {
            return Err(throw!(ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION, "origin({from}) > fence({to})"));
        }
        stream::of_array(array::copy_of(array, range(array, from, Some(to))?.start, to - from)?)
    }

    fn copy_of(array: &Value, length: i64) -> Result<Value> {
        array::copy_of(array, 0, length)
    }

    fn copy_of_range(array: &Value, from: i64, to: i64) -> Result<Value> {
        if from > to {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{from} > {to}"));
        }
        array::copy_of(array, range(array, from, Some(from))?.start, to - from)
    }

    fn fill(array: &Value, item: &Value) -> Result<()> {
        fill(array, range(array, 0, None)?, item)
    }

    #[overload]
    fn fill_range(array: &Value, from: i64, to: i64, item: &Value) -> Result<()> {
        fill(array, range(array, from, Some(to))?, item)
    }

    fn sort(array: &Value) -> Result<()> {
        sort(array, range(array, 0, None)?, Value::NIL)
    }

    #[overload]
    fn sort_comparator(array: &Value, comparator: Value) -> Result<()> {
        sort(array, range(array, 0, None)?, comparator)
    }

    #[overload]
    fn sort_range(array: &Value, from: i64, to: i64) -> Result<()> {
        sort(array, range(array, from, Some(to))?, Value::NIL)
    }

    #[overload]
    fn sort_range_comparator(array: &Value, from: i64, to: i64, comparator: Value) -> Result<()> {
        sort(array, range(array, from, Some(to))?, comparator)
    }

    fn binary_search(array: &Value, key: &Value) -> Result<i32> {
        search(array, range(array, 0, None)?, key, Value::NIL)
    }

    #[overload]
    fn binary_search_comparator(array: &Value, key: &Value, comparator: Value) -> Result<i32> {
        search(array, range(array, 0, None)?, key, comparator)
    }

    #[overload]
    fn binary_search_range(array: &Value, from: i64, to: i64, key: &Value) -> Result<i32> {
        search(array, range(array, from, Some(to))?, key, Value::NIL)
    }

    #[overload]
    fn binary_search_range_comparator(
        array: &Value,
        from: i64,
        to: i64,
        key: &Value,
        comparator: Value,
    ) -> Result<i32> {
        search(array, range(array, from, Some(to))?, key, comparator)
    }

    fn equals(a: &Value, b: &Value) -> Result<bool> {
        equals(a, b, Depth::Shallow)
    }

    fn deep_equals(a: &Value, b: &Value) -> Result<bool> {
        equals(a, b, Depth::Deep)
    }

    fn hash_code(array: &Value) -> Result<i32> {
        hash_code(array, Depth::Shallow)
    }

    fn deep_hash_code(array: &Value) -> Result<i32> {
        hash_code(array, Depth::Deep)
    }

    fn to_string(array: &Value) -> Result<Text> {
        to_string(array, Depth::Shallow)
    }

    fn deep_to_string(array: &Value) -> Result<Text> {
        to_string(array, Depth::Deep)
    }
}

/// Checks one side of an `arraycopy`, and gives where it starts.
fn check_copy(side: &str, array: &Value, start: i64, count: i64) -> Result<usize> {
    let elements = array.expect_array("arraycopy")?;
    let class = elements.component().name();
    let length = elements.length();
    let end = start.saturating_add(count);
    let problem = match (start, count) {
        (..0, _) => format!("{side} index {start} out of bounds for {class}[{length}]"),
        (_, ..0) => format!("length {count} is negative"),
        _ if end as usize > length => format!("last {side} index {end} out of bounds for {class}[{length}]"),
        _ => return Ok(start as usize),
    };
    Err(throw!(ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION, "arraycopy: {problem}"))
}

#[members]
impl java::lang::System {
    fn arraycopy(source: &Value, from: i64, target: &Value, to: i64, count: i64) -> Result<()> {
        let (from, to) =
            (check_copy("source", source, from, count)?, check_copy("destination", target, to, count)?);
        array::copy(source, from, target, to, count as usize)
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns a vector of the elements of array from one index up to another, which it checks as Arrays does.
    fn array_range(array: &Value, from: i64, to: i64) -> Result<Value> {
        Ok(vector::from_iter(elements_at(array, range(array, from, Some(to))?)?))
    }
}
