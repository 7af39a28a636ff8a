//! `compare`, functions as comparators, and sorting.

use crate::user::{Instance, Method};
use crate::value::View;
use crate::{Result, Trace, Value, classes, function, list, number, poll, seq};

/// `compare`.
#[inline(always)]
pub fn compare(a: &Value, b: &Value) -> Result<i32> {
    if let (Some(a), Some(b)) = (a.as_fixnum(), b.as_fixnum()) {
        return Ok(a.cmp(&b) as i32);
    }
    compare_any(a, b)
}

fn compare_any(a: &Value, b: &Value) -> Result<i32> {
    if a.is(b) {
        Ok(0)
    } else if a.is_nil() || b.is_nil() {
        Ok(if a.is_nil() { -1 } else { 1 })
    } else if number::is_number(a) {
        Ok(number::compare(a, b)? as i32)
    } else {
        a.compare_to(b)
    }
}

/// An order: that of `compare`, or that of a function which gives a number or says "less than".
#[derive(Clone, Trace)]
pub struct Comparator(Option<Value>);

impl Comparator {
    /// The order of `compare`.
    pub const NATURAL: Comparator = Comparator(None);

    /// The order of `function`; `nil` stands for `compare`.
    pub fn new(function: Value) -> Result<Comparator> {
        function.nil_or_instance(&classes::COMPARATOR).map(|function| Comparator(function.non_nil()))
    }

    /// The same, but `nil` is no order: it throws when it is first asked.
    pub fn required(function: Value) -> Result<Comparator> {
        function.nil_or_instance(&classes::COMPARATOR).map(|function| Comparator(Some(function)))
    }

    /// The order as a `java.util.Comparator`.
    pub fn to_value(&self) -> Value {
        self.0.clone().unwrap_or_else(|| {
            function::from_fn(Value::NIL, |_, args| match args {
                [a, b] => compare(a, b).map(Value::int),
                _ => Err(function::arity_error(args.len(), "clojure.core/compare")),
            })
        })
    }

    pub(crate) fn is_natural(&self) -> bool {
        self.0.is_none()
    }

    /// A negative number if `a` comes before `b`, a positive one if after, and else zero.
    #[inline]
    pub fn compare(&self, a: &Value, b: &Value) -> Result<i32> {
        let Some(function) = &self.0 else { return compare(a, b) };
        let answer = ask(function, a, b)?;
        match answer.view() {
            View::Bool(true) => Ok(-1),
            View::Bool(false) => Ok(function.call([b.clone(), a.clone()])?.is_truthy().into()),
            _ => int_value(&answer),
        }
    }

    /// Whether `a` comes before `b`, which takes only one call of a predicate.
    #[inline]
    pub fn is_before(&self, a: &Value, b: &Value) -> Result<bool> {
        let Some(function) = &self.0 else { return Ok(compare(a, b)? < 0) };
        let answer = ask(function, a, b)?;
        match answer.view() {
            View::Bool(is_before) => Ok(is_before),
            _ => Ok(int_value(&answer)? < 0),
        }
    }
}

#[inline(always)]
fn ask(comparator: &Value, a: &Value, b: &Value) -> Result<Value> {
    if comparator.is_a::<Instance>() {
        return Method::Compare.call([comparator.clone(), a.clone(), b.clone()]);
    }
    comparator.call([a.clone(), b.clone()])
}

#[inline]
fn int_value(answer: &Value) -> Result<i32> {
    if let Some(n) = answer.as_small_integer() {
        Ok(n as i32)
    } else if number::is_number(answer) {
        number::unchecked_int(answer)
    } else {
        Err(answer.cast_error(&classes::NUMBER))
    }
}

/// `sort`.
pub fn sort(coll: Value, comparator: &Comparator) -> Result<Value> {
    rearranged(coll, |items| sort_by_key(items, |item| item, comparator))
}

/// `sort-by`. It asks for each item's key once, and not at all if there is nothing to compare.
pub fn sort_by(coll: Value, keyfn: &Value, comparator: &Comparator) -> Result<Value> {
    rearranged(coll, |items| {
        let with_key = |item: &mut Value| Ok((keyfn.call([item.clone()])?, item.take()));
        let mut keyed = items.iter_mut().map(with_key).collect::<Result<Vec<_>>>()?;
        sort_by_key(&mut keyed, |(key, _)| key, comparator)?;
        items.iter_mut().zip(keyed).for_each(|(place, (_, item))| *place = item);
        Ok(())
    })
}

fn rearranged(coll: Value, arrange: impl FnOnce(&mut [Value]) -> Result<()>) -> Result<Value> {
    let meta = coll.meta()?;
    let mut items = coll.into_items().collect::<Result<Vec<_>>>()?;
    match items.len() {
        0 => return Ok(list::empty()),
        1 => {}
        _ => arrange(&mut items)?,
    }
    seq::from_arguments(&mut items).with_meta(meta)
}

fn sort_by_key<T: Default>(
    items: &mut [T],
    key: impl Fn(&T) -> &Value,
    comparator: &Comparator,
) -> Result<()> {
    if comparator.is_natural() && items.iter().all(|item| key(item).as_fixnum().is_some()) {
        items.sort_by_key(|item| key(item).bits() as i64);
        return Ok(());
    }
    merge_sort(items, &mut Vec::new(), &|a, b| comparator.is_before(key(a), key(b)))
}

/// A stable sort. The standard library's may panic if the order is inconsistent, and cannot stop
/// at a throw.
fn merge_sort<T: Default>(
    items: &mut [T],
    scratch: &mut Vec<T>,
    is_before: &impl Fn(&T, &T) -> Result<bool>,
) -> Result<()> {
    let middle = items.len() / 2;
    if middle == 0 {
        return Ok(());
    }
    poll()?;
    merge_sort(&mut items[..middle], scratch, is_before)?;
    merge_sort(&mut items[middle..], scratch, is_before)?;
    if items.len() > 8 && !is_before(&items[middle], &items[middle - 1])? {
        return Ok(());
    }
    scratch.extend(items[..middle].iter_mut().map(std::mem::take));
    let (mut merged, mut right) = (0, middle);
    for left in scratch.drain(..) {
        while right < items.len() && is_before(&items[right], &left)? {
            items.swap(merged, right);
            (merged, right) = (merged + 1, right + 1);
        }
        items[merged] = left;
        merged += 1;
    }
    Ok(())
}
