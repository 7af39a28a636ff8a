//! Making collections.

use clj_runtime::{Rest, Result, Value, builtins, list, map, set, vector};

fn map_of_arguments(arguments: Value) -> Result<Value> {
    if clj_runtime::seq::at_hand(&arguments).is_some_and(|items| items.len().is_multiple_of(2)) {
        return map::array_map(arguments);
    }
    let mut items = arguments.into_items().collect::<Result<Vec<_>>>()?;
    match items.len() {
        0 => return Ok(map::empty()),
        1 => return Ok(items.remove(0)),
        count if count % 2 == 1 => {
            for entry in map::empty().conj(items.remove(count - 1))?.entries() {
                items.extend(<[Value; 2]>::from(entry?));
            }
        }
        _ => {}
    }
    map::array_map(clj_runtime::seq::from_arguments(&mut items))
}

builtins! { pub static TABLE in "clojure.core";
    /// Returns the map that a map pattern sees in the seq s: its one item, or else its alternating keys
    /// and values, with the entries of a trailing map added.
    "seq-to-map-for-destructuring" { fn(s: Value) -> Result<Value> { map_of_arguments(s) } }

    /// Returns a vector of the arguments.
    "vector" {
        fn() -> Value { vector::empty() }
        fn(a: Value) -> Value { vector::from_iter([a]) }
        fn(a: Value, b: Value) -> Value { vector::from_iter([a, b]) }
        fn(a: Value, b: Value, c: Value) -> Value { vector::from_iter([a, b, c]) }
        fn(a: Value, b: Value, c: Value, d: Value) -> Value { vector::from_iter([a, b, c, d]) }
        fn(a: Value, b: Value, c: Value, d: Value, args: Rest) -> Result<Value> {
            args.into_iter().try_fold(vector::from_iter([a, b, c, d]), |vector, item| vector.conj(item?))
        }
    }

    /// Returns a vector of the items of coll, without metadata.
    "vec" { fn(coll: Value) -> Result<Value> { vector::from_collection(coll) } }

    /// Returns a list of the arguments.
    "list" {
        fn() -> Value { list::empty() }
        fn(a: Value) -> Value { list::from_iter([a]) }
        fn(a: Value, b: Value) -> Value { list::from_iter([a, b]) }
        fn(a: Value, b: Value, c: Value) -> Value { list::from_iter([a, b, c]) }
        fn(a: Value, b: Value, c: Value, items: Rest) -> Result<Value> {
            [a, b, c].into_iter().map(Ok).chain(items).collect::<Result<_>>().map(list::from_vec)
        }
    }

    /// Returns a hash map of alternating keys and values. The last value for a key wins.
    "hash-map" {
        fn() -> Value { map::empty() }
        fn(keyvals: Rest) -> Result<Value> { map::hash_map(keyvals.0) }
    }

    /// Returns a map of alternating keys and values that keeps them in the order given. The last
    /// value for a key wins. It is searched from end to end, and adding a key to one with eight or
    /// more entries gives a hash map.
    "array-map" { fn(keyvals: Rest) -> Result<Value> { map::array_map(keyvals.0) } }

    /// Returns a hash set of the arguments.
    "hash-set" { fn(keys: Rest) -> Result<Value> { set::from_collection(keys.0) } }

    /// Returns a set of the items of coll, without metadata.
    "set" {
        fn(coll: Value) -> Result<Value> {
            if coll.is_set() { coll.with_meta(Value::NIL) } else { set::from_collection(coll) }
        }
    }
}

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Returns what a map pattern takes apart when it is given x.
    "as-map" { fn(x: Value) -> Result<Value> { if x.is_seq() { map_of_arguments(x) } else { Ok(x) } } }

    /// Returns an empty vector that passes each item it is given through convert.
    "typed-vector" { fn(convert: Value) -> Value { vector::typed(convert) } }

    /// Returns the map entry of key and val.
    "map-entry" { fn(key: Value, val: Value) -> Value { map::entry(key, val) } }
}
