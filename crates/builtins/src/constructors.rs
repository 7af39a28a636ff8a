//! Making collections.

use clj_runtime::builtins;
use clj_runtime::{Rest, Result, Value, list, map, set, vector};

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

#[builtins]
impl clojure::core {
    /// Returns the map that a map pattern sees in the seq s: its one item, or else its alternating keys
    /// and values, with the entries of a trailing map added.
    fn seq_to_map_for_destructuring(s: Value) -> Result<Value> {
        map_of_arguments(s)
    }

    /// Returns a vector of the arguments.
    fn vector() -> Value {
        vector::empty()
    }

    #[overload]
    fn vector_one(a: Value) -> Value {
        vector::from_arguments(&mut [a])
    }

    #[overload]
    fn vector_two(a: Value, b: Value) -> Value {
        vector::from_arguments(&mut [a, b])
    }

    #[overload]
    fn vector_three(a: Value, b: Value, c: Value) -> Value {
        vector::from_arguments(&mut [a, b, c])
    }

    #[overload]
    fn vector_four(a: Value, b: Value, c: Value, d: Value) -> Value {
        vector::from_arguments(&mut [a, b, c, d])
    }

    #[overload]
    fn vector_args(a: Value, b: Value, c: Value, d: Value, args: Rest) -> Result<Value> {
        args.into_iter()
            .try_fold(vector::from_arguments(&mut [a, b, c, d]), |vector, item| vector.conj(item?))
    }

    /// Returns a vector of the items of coll, without metadata.
    fn vec(coll: Value) -> Result<Value> {
        vector::from_collection(coll)
    }

    /// Returns a list of the arguments.
    fn list() -> Value {
        list::empty()
    }

    #[overload]
    fn list_one(a: Value) -> Value {
        list::from_iter([a])
    }

    #[overload]
    fn list_two(a: Value, b: Value) -> Value {
        list::from_iter([a, b])
    }

    #[overload]
    fn list_three(a: Value, b: Value, c: Value) -> Value {
        list::from_iter([a, b, c])
    }

    #[overload]
    fn list_items(a: Value, b: Value, c: Value, items: Rest) -> Result<Value> {
        [a, b, c].into_iter().map(Ok).chain(items).collect::<Result<_>>().map(list::from_vec)
    }

    /// Returns a hash map of alternating keys and values. The last value for a key wins.
    fn hash_map() -> Value {
        map::empty()
    }

    #[overload]
    fn hash_map_keyvals(keyvals: Rest) -> Result<Value> {
        map::hash_map(keyvals.0)
    }

    /// Returns a map of alternating keys and values that keeps them in the order given. The last
    /// value for a key wins. It is searched from end to end, and adding a key to one with eight or
    /// more entries gives a hash map.
    fn array_map(keyvals: Rest) -> Result<Value> {
        map::array_map(keyvals.0)
    }

    /// Returns a hash set of the arguments.
    fn hash_set(keys: Rest) -> Result<Value> {
        set::from_collection(keys.0)
    }

    /// Returns a set of the items of coll, without metadata.
    fn set(coll: Value) -> Result<Value> {
        if coll.is_set() { coll.with_meta(Value::NIL) } else { set::from_collection(coll) }
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns what a map pattern takes apart when it is given x.
    #[compiler(intrinsic = AsMap)]
    fn as_map(x: Value) -> Result<Value> {
        if x.is_seq() { map_of_arguments(x) } else { Ok(x) }
    }

    /// Returns an empty vector that passes each item it is given through convert.
    fn typed_vector(convert: Value) -> Value {
        vector::typed(convert)
    }

    /// Returns the map entry of key and val.
    fn map_entry(key: Value, val: Value) -> Value {
        map::entry(key, val)
    }
}
