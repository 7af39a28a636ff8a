//! Equality, order and hashes.

use clj_runtime::equality::{self, equiv};
use clj_runtime::{Rest, Result, Value, builtins, collection, murmur, number, order};

fn all_equal(x: &Value, mut y: Value, more: Rest) -> Result<bool> {
    if !equiv(x, &y)? {
        return Ok(false);
    }
    for z in more {
        let previous = std::mem::replace(&mut y, z?);
        if !equiv(&previous, &y)? {
            return Ok(false);
        }
    }
    Ok(true)
}

builtins! { pub static TABLE in "clojure.core";
    /// Returns whether the arguments are all the same value. Collections compare by their contents,
    /// and numbers by size within one category: integers and ratios, floats, or decimals.
    "=" {
        fn(x: &Value) -> bool { true }
        fn(x: &Value, y: &Value) -> Result<bool> { equiv(x, y) }
        fn(x: &Value, y: &Value, z: &Value) -> Result<bool> { Ok(equiv(x, y)? && equiv(y, z)?) }
        fn(x: &Value, y: Value, more: Rest) -> Result<bool> { all_equal(x, y, more) }
    }

    /// Returns whether any of the arguments differ, by =.
    "not=" {
        fn(x: &Value) -> bool { false }
        fn(x: &Value, y: &Value) -> Result<bool> { Ok(!equiv(x, y)?) }
        fn(x: &Value, y: &Value, z: &Value) -> Result<bool> { Ok(!(equiv(x, y)? && equiv(y, z)?)) }
        fn(x: &Value, y: Value, more: Rest) -> Result<bool> { Ok(!all_equal(x, y, more)?) }
    }

    /// Returns whether x and y are the very same object.
    "identical?" { fn(x: &Value, y: &Value) -> bool { x.is(y) } }

    /// Returns a negative number if x sorts before y, a positive one if after, and else zero.
    /// nil sorts before everything. Throws if the two have no common order.
    "compare" { fn(x: &Value, y: &Value) -> Result<i64> { order::compare(x, y).map(i64::from) } }

    /// Returns a 32-bit hash of x. Values that are = have the same one.
    "hash" { fn(x: &Value) -> Result<i64> { equality::hash(x).map(i64::from) } }

    /// Returns the hash that a sequential collection of the items of coll has.
    "hash-ordered-coll" { fn(coll: &Value) -> Result<i64> { collection::hash_sequence(coll).map(i64::from) } }

    /// Returns the hash that a set of the items of coll has, or a map if they are its entries.
    "hash-unordered-coll" {
        fn(coll: &Value) -> Result<i64> {
            equality::hash_unordered(coll.iter().map(|item| equality::hash(&item?))).map(i64::from)
        }
    }

    /// Returns a collection's hash, from the combined hashes of its items and their count.
    "mix-collection-hash" {
        fn(hash_basis: &Value, count: &Value) -> Result<i64> {
            Ok(murmur::mix_collection(number::to_int(hash_basis)?, number::to_int(count)?).into())
        }
    }

    /// Returns a hash that mixes the hash x with the hashCode of y.
    "hash-combine" {
        fn(x: &Value, y: &Value) -> Result<i64> {
            Ok(murmur::combine(number::to_int(x)?, y.hash_code()?).into())
        }
    }
}
