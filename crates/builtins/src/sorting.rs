//! Sorting, and sorted maps and sets.

use clj_runtime::builtins;
use clj_runtime::order::{self, Comparator};
use clj_runtime::{Rest, Result, Value, array, classes, list, sorted};

/// The seq that `sort` gives for `coll`. An array of objects takes that order, and the seq is its own.
fn rearrange(coll: Value, sort: impl FnOnce(Value) -> Result<Value>) -> Result<Value> {
    if !coll.is_a::<array::Objects>() {
        return sort(coll);
    }
    for (index, item) in (0..).zip(sort(coll.clone())?.into_items()) {
        array::set(&coll, index, item?)?;
    }
    coll.seq().map(list::or_empty)
}

/// `nil` in place of what is no comparator, if `coll` has at most `few` items, which the JVM lets pass.
fn unless_unused(comp: Value, coll: &Value, few: usize) -> Value {
    let is_checked =
        comp.is_nil() || comp.is_instance(&classes::COMPARATOR) || coll.iter().nth(few).is_some();
    is_checked.then_some(comp).into()
}

#[builtins]
impl clojure::core {
    /// Returns a seq of the items of coll in the order of comp, which defaults to compare. comp
    /// gives a number as compare does, or says whether its first argument comes first.
    /// Items that tie keep their order. An array of objects is sorted in place.
    fn sort(coll: Value) -> Result<Value> {
        rearrange(coll, |coll| order::sort(coll, &Comparator::NATURAL))
    }

    #[overload]
    fn sort_comp(comp: Value, coll: Value) -> Result<Value> {
        let comparator = Comparator::new(unless_unused(comp, &coll, 0))?;
        rearrange(coll, |coll| order::sort(coll, &comparator))
    }

    /// Returns a seq of the items of coll in the order of (keyfn item), by comp or else compare. Items
    /// with equal keys keep their order. An array of objects is sorted in place.
    fn sort_by(keyfn: &Value, coll: Value) -> Result<Value> {
        rearrange(coll, |coll| order::sort_by(coll, keyfn, &Comparator::NATURAL))
    }

    #[overload]
    fn sort_by_comp(keyfn: &Value, comp: Value, coll: Value) -> Result<Value> {
        let comparator = Comparator::required(unless_unused(comp, &coll, 1))?;
        rearrange(coll, |coll| order::sort_by(coll, keyfn, &comparator))
    }

    /// Returns a map of alternating keys and values that keeps its keys in the order of compare.
    fn sorted_map(keyvals: Rest) -> Result<Value> {
        sorted::map(Comparator::NATURAL, keyvals.0)
    }

    /// Returns a map of alternating keys and values that keeps its keys in the order of comparator.
    /// Keys that tie are the same key.
    fn sorted_map_by(comparator: Value, keyvals: Rest) -> Result<Value> {
        sorted::map(Comparator::required(comparator)?, keyvals.0)
    }

    /// Returns a set of the arguments that keeps its members in the order of compare.
    fn sorted_set(keys: Rest) -> Result<Value> {
        sorted::set(Comparator::NATURAL, keys.0)
    }

    /// Returns a set of keys that keeps its members in the order of comparator.
    /// Members that tie are the same member.
    fn sorted_set_by(comparator: Value, keys: Rest) -> Result<Value> {
        sorted::set(Comparator::required(comparator)?, keys.0)
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns the seq of the sorted collection coll, in either direction.
    fn sorted_seq(coll: &Value, ascending: bool) -> Result<Value> {
        sorted::seq(coll, ascending)
    }

    /// Returns the seq of the sorted collection coll from key on, in either direction.
    fn sorted_seq_from(coll: &Value, key: &Value, ascending: bool) -> Result<Value> {
        sorted::seq_from(coll, key, ascending)
    }

    /// Compares an item of the seq of the sorted collection coll with key, in the order of coll.
    fn sorted_compare(coll: &Value, item: &Value, key: &Value) -> Result<i64> {
        sorted::comparator(coll)?.compare(&sorted::key_of(coll, item)?, key).map(i64::from)
    }
}
