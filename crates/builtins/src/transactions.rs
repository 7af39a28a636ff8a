//! Refs, and the transactions that change them.

use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::builtins;
use clj_runtime::concurrent::transaction::{self, Transactional};
use clj_runtime::{Ref, Rest, Result, Value, keyword, map, number};

use crate::references::apply_options;

fn transactional(state: Value, options: Rest) -> Result<Ref<Transactional>> {
    let target = Transactional::new(state);
    let options = map::hash_map(options.0)?;
    apply_options(target.as_value(), &options)?;
    for (key, bound) in
        [(keyword!("min-history"), &target.min_history), (keyword!("max-history"), &target.max_history)]
    {
        if let Some(count) = options.get(key)?.filter(Value::is_truthy) {
            bound.store(number::to_int(&count)?, Relaxed);
        }
    }
    Ok(target)
}

#[builtins]
impl clojure::core {
    /// Returns a ref that holds x. The options are :meta, :validator, :min-history and :max-history.
    fn r#ref(x: Value) -> Ref<Transactional> {
        Transactional::new(x)
    }

    #[overload]
    fn ref_options(x: Value, options: Rest) -> Result<Ref<Transactional>> {
        transactional(x, options)
    }

    /// In a transaction, sets the ref to val and returns val.
    fn ref_set(reference: &Value, val: Value) -> Result<Value> {
        Transactional::of(reference)?.set(val)
    }

    /// In a transaction, sets the ref to (f its-value args...) and returns that.
    fn alter(reference: &Value, f: &Value, args: Rest) -> Result<Value> {
        Transactional::of(reference)?.alter(f, args.0)
    }

    /// Like alter, but f is applied again to the latest value at the commit, so other commits cause no retry.
    fn commute(reference: &Value, f: Value, args: Rest) -> Result<Value> {
        Transactional::of(reference)?.commute(f, args.0)
    }

    /// Returns the ref's value, and lets the transaction commit only if the ref still has it.
    fn ensure(reference: &Value) -> Result<Value> {
        Transactional::of(reference)?.ensure()
    }

    /// How many old values the ref keeps for transactions that began before them.
    fn ref_history_count(reference: &Value) -> Result<i32> {
        Ok(Transactional::of(reference)?.history_count() as i32)
    }

    /// The least number of old values that the ref keeps. Given n, sets that and returns the ref.
    fn ref_min_history(reference: &Value) -> Result<i32> {
        Ok(Transactional::of(reference)?.min_history.load(Relaxed))
    }

    #[overload]
    fn ref_min_history_n(reference: Value, n: i32) -> Result<Value> {
        Transactional::of(&reference)?.min_history.store(n, Relaxed);
        Ok(reference)
    }

    /// The greatest number of old values that the ref keeps. Given n, sets that and returns the ref.
    fn ref_max_history(reference: &Value) -> Result<i32> {
        Ok(Transactional::of(reference)?.max_history.load(Relaxed))
    }

    #[overload]
    fn ref_max_history_n(reference: Value, n: i32) -> Result<Value> {
        Transactional::of(&reference)?.max_history.store(n, Relaxed);
        Ok(reference)
    }
}

#[builtins]
impl clj_jit::rt {
    /// Calls body in a transaction.
    fn transact(body: &Value) -> Result<Value> {
        transaction::run(body)
    }

    /// True in a transaction.
    fn is_in_transaction() -> bool {
        transaction::is_running()
    }
}
