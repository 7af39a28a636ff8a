//! Transients.

use clj_runtime::{Rest, Result, Value, builtins, transient, vector};

builtins! { pub static TABLE in "clojure.core";
    /// Returns a transient with the contents of coll: a vector, or an unsorted map or set. It changes
    /// in place, for one thread at a time, and coll is unaffected.
    "transient" { fn(coll: Value) -> Result<Value> { transient::transient(coll) } }

    /// Returns the contents of the transient coll as a persistent collection. Using coll again throws.
    "persistent!" { fn(coll: &Value) -> Result<Value> { transient::persistent(coll) } }

    /// Adds x to the transient coll as conj would, and returns the transient to go on with.
    "conj!" {
        fn() -> Result<Value> { transient::transient(vector::empty()) }
        fn(coll: Value) -> Value { coll }
        fn(coll: Value, x: Value) -> Result<Value> { transient::conj(coll, x) }
    }

    /// Puts each val under its key in a transient map or vector, and returns the transient to go on with.
    "assoc!" {
        fn(coll: Value, key: Value, val: Value) -> Result<Value> { transient::assoc(coll, key, val) }
        fn(coll: Value, key: Value, val: Value, kvs: Rest) -> Result<Value> {
            let (mut coll, mut kvs) = (transient::assoc(coll, key, val)?, kvs.into_iter());
            while let Some(key) = kvs.next().transpose()? {
                coll = transient::assoc(coll, key, kvs.next().transpose()?.into())?;
            }
            Ok(coll)
        }
    }

    /// Takes the keys out of a transient map, and returns the transient to go on with.
    "dissoc!" {
        fn(map: Value, key: &Value) -> Result<Value> { transient::dissoc(map, key) }
        fn(map: Value, key: &Value, ks: Rest) -> Result<Value> {
            ks.into_iter().try_fold(transient::dissoc(map, key)?, |map, key| transient::dissoc(map, &key?))
        }
    }

    /// Takes the members out of a transient set, and returns the transient to go on with.
    "disj!" {
        fn(set: Value) -> Value { set }
        fn(set: Value, key: &Value) -> Result<Value> { transient::disj(set, key) }
        fn(set: Value, key: &Value, ks: Rest) -> Result<Value> {
            ks.into_iter().try_fold(transient::disj(set, key)?, |set, key| transient::disj(set, &key?))
        }
    }

    /// Takes the last item off a transient vector, and returns the transient to go on with.
    "pop!" { fn(coll: Value) -> Result<Value> { transient::pop(coll) } }
}
