//! Sorting, and sorted maps and sets.

use clj_runtime::order::{self, Comparator};
use clj_runtime::{Rest, Result, Value, builtins, sorted};

builtins! { pub static TABLE in "clojure.core";
    /// Returns a seq of the items of coll in the order of comp, which defaults to compare. comp
    /// gives a number as compare does, or says whether its first argument comes first.
    /// Items that tie keep their order.
    "sort" {
        fn(coll: Value) -> Result<Value> { order::sort(coll, &Comparator::NATURAL) }
        fn(comp: Value, coll: Value) -> Result<Value> { order::sort(coll, &Comparator::new(comp)?) }
    }

    /// Returns a seq of the items of coll in the order of (keyfn item), by comp or else compare. Items
    /// with equal keys keep their order.
    "sort-by" {
        fn(keyfn: &Value, coll: Value) -> Result<Value> { order::sort_by(coll, keyfn, &Comparator::NATURAL) }
        fn(keyfn: &Value, comp: Value, coll: Value) -> Result<Value> { order::sort_by(coll, keyfn, &Comparator::new(comp)?) }
    }

    /// Returns a map of alternating keys and values that keeps its keys in the order of compare.
    "sorted-map" { fn(keyvals: Rest) -> Result<Value> { sorted::map(Comparator::NATURAL, keyvals.0) } }

    /// Returns a map of alternating keys and values that keeps its keys in the order of comparator.
    /// Keys that tie are the same key.
    "sorted-map-by" {
        fn(comparator: Value, keyvals: Rest) -> Result<Value> {
            sorted::map(Comparator::new(comparator)?, keyvals.0)
        }
    }

    /// Returns a set of the arguments that keeps its members in the order of compare.
    "sorted-set" { fn(keys: Rest) -> Result<Value> { sorted::set(Comparator::NATURAL, keys.0) } }

    /// Returns a set of keys that keeps its members in the order of comparator.
    /// Members that tie are the same member.
    "sorted-set-by" {
        fn(comparator: Value, keys: Rest) -> Result<Value> {
            sorted::set(Comparator::new(comparator)?, keys.0)
        }
    }
}

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Returns the seq of the sorted collection coll, in either direction.
    "sorted-seq" { fn(coll: &Value, ascending: bool) -> Result<Value> { sorted::seq(coll, ascending) } }

    /// Returns the seq of the sorted collection coll from key on, in either direction.
    "sorted-seq-from" {
        fn(coll: &Value, key: &Value, ascending: bool) -> Result<Value> {
            sorted::seq_from(coll, key, ascending)
        }
    }

    /// Compares an item of the seq of the sorted collection coll with key, in the order of coll.
    "sorted-compare" {
        fn(coll: &Value, item: &Value, key: &Value) -> Result<i64> {
            sorted::comparator(coll)?.compare(&sorted::key_of(coll, item)?, key).map(i64::from)
        }
    }
}
