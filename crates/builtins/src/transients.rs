//! Transients.

use clj_runtime::builtins;
use clj_runtime::{Rest, Result, Value, transient, vector};

#[builtins]
impl clojure::core {
    /// Returns a transient with the contents of coll: a vector, or an unsorted map or set. It changes
    /// in place, for one thread at a time, and coll is unaffected.
    fn transient(coll: Value) -> Result<Value> {
        transient::transient(coll)
    }

    /// Returns the contents of the transient coll as a persistent collection. Using coll again throws.
    #[name("persistent!")]
    fn persistent(coll: &Value) -> Result<Value> {
        transient::persistent(coll)
    }

    /// Adds x to the transient coll as conj would, and returns the transient to go on with.
    #[name("conj!")]
    fn conj() -> Result<Value> {
        transient::transient(vector::empty())
    }

    #[overload]
    fn conj_coll(coll: Value) -> Value {
        coll
    }

    #[overload]
    fn conj_two(coll: Value, x: Value) -> Result<Value> {
        transient::conj(coll, x)
    }

    /// Puts each val under its key in a transient map or vector, and returns the transient to go on with.
    #[name("assoc!")]
    fn assoc(coll: Value, key: Value, val: Value) -> Result<Value> {
        transient::assoc(coll, key, val)
    }

    #[overload]
    fn assoc_kvs(coll: Value, key: Value, val: Value, kvs: Rest) -> Result<Value> {
        let (mut coll, mut kvs) = (transient::assoc(coll, key, val)?, kvs.into_iter());
        while let Some(key) = kvs.next().transpose()? {
            coll = transient::assoc(coll, key, kvs.next().transpose()?.into())?;
        }
        Ok(coll)
    }

    /// Takes the keys out of a transient map, and returns the transient to go on with.
    #[name("dissoc!")]
    fn dissoc(map: Value, key: &Value) -> Result<Value> {
        transient::dissoc(map, key)
    }

    #[overload]
    fn dissoc_ks(map: Value, key: &Value, ks: Rest) -> Result<Value> {
        ks.into_iter().try_fold(transient::dissoc(map, key)?, |map, key| transient::dissoc(map, &key?))
    }

    /// Takes the members out of a transient set, and returns the transient to go on with.
    #[name("disj!")]
    fn disj(set: Value) -> Value {
        set
    }

    #[overload]
    fn disj_key(set: Value, key: &Value) -> Result<Value> {
        transient::disj(set, key)
    }

    #[overload]
    fn disj_ks(set: Value, key: &Value, ks: Rest) -> Result<Value> {
        ks.into_iter().try_fold(transient::disj(set, key)?, |set, key| transient::disj(set, &key?))
    }

    /// Takes the last item off a transient vector, and returns the transient to go on with.
    #[name("pop!")]
    fn pop(coll: Value) -> Result<Value> {
        transient::pop(coll)
    }
}
