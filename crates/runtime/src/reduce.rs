//! `reduced`, and the loop that every collection's `reduce` runs.

use crate::{Class, Object, Ref, Result, Thrown, Trace, Value, classes, poll};

/// A result that stops a reduction.
#[derive(Trace)]
#[repr(C)]
pub struct Reduced {
    pub(crate) value: Value,
}

/// `reduced`.
pub fn reduced(value: Value) -> Value {
    Ref::new(Reduced { value }).into()
}

impl Object for Reduced {
    const CLASS: Option<&'static Class> = Some(&classes::REDUCED);

    fn dereference(this: &Ref<Self>) -> Result<Value> {
        Ok(this.value.clone())
    }
}

/// Passes an accumulator through `step` for each of `items`, until it is `reduced`.
#[inline(always)]
pub fn fold<T>(
    mut items: impl Iterator<Item = T>,
    init: Value,
    mut step: impl FnMut(Value, T) -> Result<Value>,
) -> Result<Value> {
    let outcome = items.try_fold(init, |acc, item| {
        let stop = |thrown: Thrown| Err(thrown);
        poll().map_err(stop)?;
        match step(acc, item).map_err(stop)?.try_cast::<Reduced>() {
            Ok(reduced) => Err(Ok(reduced.value.clone())),
            Err(acc) => Ok(acc),
        }
    });
    outcome.or_else(|stopped| stopped)
}

/// Reduces `items` with the function `f`.
#[inline(always)]
pub fn items(items: impl Iterator<Item = Value>, f: &Value, init: Value) -> Result<Value> {
    fold(items, init, |acc, item| f.call([acc, item]))
}

/// Reduces what a Java iterator has left.
pub fn iterator(iterator: &Value, f: &Value, init: Value) -> Result<Value> {
    let next = || iterator.has_next()?.then(|| iterator.take_next()).transpose();
    fold(std::iter::from_fn(|| next().transpose()), init, |acc, item| f.call([acc, item?]))
}

/// `conj` as a reducing function, for what gives its items only by reducing itself.
pub(crate) fn conj_function() -> Value {
    crate::function::from_fn(Value::NIL, |_, args| match args {
        [coll, item] => coll.take().conj(item.take()),
        _ => Err(crate::function::arity_error(args.len(), "clojure.core/conj")),
    })
}

/// `reduce` without an initial value.
pub fn from_first(coll: Value, f: &Value) -> Result<Value> {
    if let Some(method) = crate::user::Method::Reduce.of(&coll)? {
        return method.call([coll, f.clone()]);
    }
    let Some(seq) = coll.seq()?.non_nil() else { return f.call([]) };
    let init = seq.first()?;
    seq.rest()?.reduce(f, init)
}
