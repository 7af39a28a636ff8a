//! Equality, order and hashes.

use clj_runtime::builtins;
use clj_runtime::equality::{self, equiv};
use clj_runtime::{Rest, Result, Value, collection, murmur, number, order};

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

#[builtins]
impl clojure::core {
    /// Returns whether the arguments are all the same value. Collections compare by their contents,
    /// and numbers by size within one category: integers and ratios, floats, or decimals.
    #[name("=")]
    fn equal(_x: &Value) -> bool {
        true
    }

    #[overload]
    #[compiler(inlined, intrinsic = Equal)]
    fn equal_two(x: &Value, y: &Value) -> Result<bool> {
        equiv(x, y)
    }

    #[overload]
    fn equal_three(x: &Value, y: &Value, z: &Value) -> Result<bool> {
        Ok(equiv(x, y)? && equiv(y, z)?)
    }

    #[overload]
    fn equal_more(x: &Value, y: Value, more: Rest) -> Result<bool> {
        all_equal(x, y, more)
    }

    /// Returns whether any of the arguments differ, by =.
    #[name("not=")]
    fn not_equal(_x: &Value) -> bool {
        false
    }

    #[overload]
    #[compiler(intrinsic = NotEqual)]
    fn not_equal_two(x: &Value, y: &Value) -> Result<bool> {
        Ok(!equiv(x, y)?)
    }

    #[overload]
    fn not_equal_three(x: &Value, y: &Value, z: &Value) -> Result<bool> {
        Ok(!(equiv(x, y)? && equiv(y, z)?))
    }

    #[overload]
    fn not_equal_more(x: &Value, y: Value, more: Rest) -> Result<bool> {
        Ok(!all_equal(x, y, more)?)
    }

    /// Returns whether x and y are the very same object.
    #[compiler(pure, inlined, intrinsic = Identical)]
    fn is_identical(x: &Value, y: &Value) -> bool {
        x.is(y)
    }

    /// Returns a negative number if x sorts before y, a positive one if after, and else zero.
    /// nil sorts before everything. Throws if the two have no common order.
    #[compiler(inlined)]
    fn compare(x: &Value, y: &Value) -> Result<i64> {
        order::compare(x, y).map(i64::from)
    }

    /// Returns a 32-bit hash of x. Values that are = have the same one.
    fn hash(x: &Value) -> Result<i32> {
        equality::hash(x)
    }

    /// Returns the hash that a sequential collection of the items of coll has.
    fn hash_ordered_coll(coll: &Value) -> Result<i64> {
        collection::hash_sequence(coll).map(i64::from)
    }

    /// Returns the hash that a set of the items of coll has, or a map if they are its entries.
    fn hash_unordered_coll(coll: &Value) -> Result<i64> {
        equality::hash_unordered(coll.iter().map(|item| equality::hash(&item?))).map(i64::from)
    }

    /// Returns a collection's hash, from the combined hashes of its items and their count.
    fn mix_collection_hash(hash_basis: &Value, count: &Value) -> Result<i64> {
        Ok(murmur::mix_collection(number::to_int(hash_basis)?, number::to_int(count)?).into())
    }

    /// Returns a hash that mixes the hash x with the hashCode of y.
    fn hash_combine(x: &Value, y: &Value) -> Result<i64> {
        Ok(murmur::combine(number::to_int(x)?, y.hash_code()?).into())
    }
}
