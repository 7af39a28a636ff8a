//! Vectors. Up to 32 items make a [`Tuple`], which is one allocation, and more make a [`Vector`],
//! which is a trie. Both are `PersistentVector`s, and each turns into the other as its count changes.

mod seqs;
mod subvec;
mod trie;
mod tuple;
mod typed;

pub(crate) use seqs::ChunkedCursor;
pub use seqs::VectorSeq;
pub use subvec::subvec;
pub use trie::Vector;
pub use tuple::Tuple;
pub use typed::typed;

use crate::seq::out_of_bounds;
use crate::{Result, Thrown, Value, classes, collection, function, number, order, poll, reduce, throw};

/// The most items in a tuple, and in a node of a trie.
pub const WIDTH: usize = 32;

/// `[]`.
#[inline]
pub fn empty() -> Value {
    Tuple::empty_vector().into()
}

/// The vector of `items`.
#[inline]
pub fn from_iter(items: impl IntoIterator<Item = Value>) -> Value {
    let mut items = items.into_iter();
    let Some(first) = items.next() else { return empty() };
    let mut tuple = Tuple::with_capacity(items.size_hint().0.min(WIDTH - 1) + 1);
    tuple.push(first);
    items.by_ref().take(WIDTH - 1).for_each(|item| tuple.push(item));
    let Some(next) = items.next() else { return tuple.into() };
    let mut vector = Vector::from_full_tuple(tuple.into_ref(), next);
    items.for_each(|item| vector.append(item));
    vector.into()
}

/// The vector of `args`, which are moved out.
#[inline(always)]
pub fn from_arguments(args: &mut [Value]) -> Value {
    let items = args.iter_mut().map(Value::take);
    if (1..=WIDTH).contains(&items.len()) { Tuple::of(items) } else { from_iter(items) }
}

/// `vec`.
pub fn from_collection(coll: Value) -> Result<Value> {
    if coll.is_vector() && coll.is_instance(&classes::I_OBJ) {
        return coll.with_meta(Value::NIL);
    }
    if coll.is_instance(&classes::I_REDUCE_INIT) && !coll.is_collection() {
        return coll.reduce(&reduce::conj_function(), empty());
    }
    let coll = collection::expect_convertible(coll)?;
    let mut failure = Ok(());
    let vector =
        from_iter(coll.into_items().map_while(|item| item.map_err(|thrown| failure = Err(thrown)).ok()));
    failure.map(|()| vector)
}

/// The index that `key` stands for, if it is an integer. Like the JVM, it keeps the low 32 bits.
#[inline(always)]
fn as_index(key: &Value) -> Option<i64> {
    let of_big = || number::is_integer(key).then(|| number::unchecked_long(key).ok()).flatten();
    number::as_integer(key).or_else(of_big).map(|index| (index as i32).into())
}

#[inline(always)]
fn expect_index(key: &Value) -> Result<i64> {
    as_index(key).ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Key must be integer"))
}

/// Where `assoc` puts a value in a vector of `count` items: over one of them, or at the end.
#[inline(always)]
pub(crate) fn assoc_index(key: &Value, count: usize) -> Result<usize> {
    Some(expect_index(key)? as usize).filter(|&index| index <= count).ok_or_else(out_of_bounds)
}

#[cold]
pub(crate) fn cannot_pop() -> Thrown {
    throw!(ILLEGAL_STATE_EXCEPTION, "Can't pop empty vector")
}

/// Calling a vector looks an index up.
#[inline(always)]
pub(crate) fn invoke(this: &Value, args: &[Value]) -> Result<Value> {
    let [key] = args else { return Err(function::arity_error(args.len(), this.class_name())) };
    this.nth(expect_index(key)?)?.ok_or_else(out_of_bounds)
}

/// Shorter vectors sort first, and those of one length by their first items that differ.
fn compare(this: &Value, other: &Value) -> Result<i32> {
    poll()?;
    if let (Some(ours), Some(theirs)) = (this.downcast::<Tuple>(), other.downcast::<Tuple>())
        && ours.items().len() == theirs.items().len()
    {
        return first_difference(ours.items().iter().zip(theirs.items()).map(|(a, b)| order::compare(a, b)));
    }
    if !other.is_vector() {
        return Err(other.cast_error(&classes::I_PERSISTENT_VECTOR));
    }
    let by_count = this.count()?.cmp(&other.count()?);
    if by_count.is_ne() {
        return Ok(by_count as i32);
    }
    first_difference(this.iter().zip(other.iter()).map(|(a, b)| order::compare(&a?, &b?)))
}

#[inline(always)]
fn first_difference(mut orders: impl Iterator<Item = Result<i32>>) -> Result<i32> {
    orders.find(|order| !matches!(order, Ok(0))).unwrap_or(Ok(0))
}

/// The methods that follow from a vector type's `count` and `nth`.
macro_rules! vector_methods {
    () => {
        $crate::collection::shared_methods!(java_sequence_equality, string_as_printed);

        fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
            super::compare(this.as_value(), other)
        }

        fn print(this: &Ref<Self>, printer: &mut $crate::print::Printer) -> Result<()> {
            printer.sequence("[", "]", this.as_value().iter())
        }

        fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
            super::invoke(this.as_value(), args)
        }

        #[inline]
        fn first(this: &Ref<Self>) -> Result<Value> {
            Self::nth(this, 0).map(Value::from)
        }

        fn rseq(this: Ref<Self>) -> Result<Value> {
            Ok(super::seqs::backwards(Self::count(&this)?, this.into()))
        }

        fn reduce_kv(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
            let items = Value::from(this).into_items().enumerate();
            $crate::reduce::fold(items, init, |acc, (index, item)| f.call([acc, index.into(), item?]))
        }

        fn get(this: &Ref<Self>, key: &Value) -> Result<Option<Value>> {
            super::as_index(key).map_or(Ok(None), |index| Self::nth(this, index))
        }

        fn peek(this: &Ref<Self>) -> Result<Value> {
            Self::nth(this, Self::count(this)? as i64 - 1).map(Value::from)
        }
    };
}

use vector_methods;
