//! Refs, and the transactions that change them.

use std::sync::atomic::Ordering::Relaxed;

use clj_runtime::concurrent::transaction::{self, Transactional};
use clj_runtime::{Ref, Rest, Result, Value, builtins, keyword, map, number};

use crate::references::apply_options;

fn transactional(state: Value, options: Rest) -> Result<Ref<Transactional>> {
    let (target, options) = (Transactional::new(state), map::hash_map(options.0)?);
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

builtins! { pub static TABLE in "clojure.core";
    /// Returns a ref that holds x. The options are :meta, :validator, :min-history and :max-history.
    "ref" {
        fn(x: Value) -> Ref<Transactional> { Transactional::new(x) }
        fn(x: Value, options: Rest) -> Result<Ref<Transactional>> { transactional(x, options) }
    }
    /// In a transaction, sets the ref to val and returns val.
    "ref-set" {
        fn(reference: &Value, val: Value) -> Result<Value> { Transactional::of(reference)?.set(val) }
    }
    /// In a transaction, sets the ref to (f its-value args...) and returns that.
    "alter" {
        fn(reference: &Value, f: &Value, args: Rest) -> Result<Value> {
            Transactional::of(reference)?.alter(f, args.0)
        }
    }
    /// Like alter, but f is applied again to the latest value at the commit, so other commits cause no retry.
    "commute" {
        fn(reference: &Value, f: Value, args: Rest) -> Result<Value> {
            Transactional::of(reference)?.commute(f, args.0)
        }
    }
    /// Returns the ref's value, and lets the transaction commit only if the ref still has it.
    "ensure" { fn(reference: &Value) -> Result<Value> { Transactional::of(reference)?.ensure() } }
    /// How many old values the ref keeps for transactions that began before them.
    "ref-history-count" {
        fn(reference: &Value) -> Result<i32> { Ok(Transactional::of(reference)?.history_count() as i32) }
    }
    /// The least number of old values that the ref keeps. Given n, sets that and returns the ref.
    "ref-min-history" {
        fn(reference: &Value) -> Result<i32> { Ok(Transactional::of(reference)?.min_history.load(Relaxed)) }
        fn(reference: Value, n: i32) -> Result<Value> {
            Transactional::of(&reference)?.min_history.store(n, Relaxed);
            Ok(reference)
        }
    }
    /// The greatest number of old values that the ref keeps. Given n, sets that and returns the ref.
    "ref-max-history" {
        fn(reference: &Value) -> Result<i32> { Ok(Transactional::of(reference)?.max_history.load(Relaxed)) }
        fn(reference: Value, n: i32) -> Result<Value> {
            Transactional::of(&reference)?.max_history.store(n, Relaxed);
            Ok(reference)
        }
    }
}

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Calls body in a transaction.
    "transact" { fn(body: &Value) -> Result<Value> { transaction::run(body) } }
    /// True in a transaction.
    "in-transaction?" { fn() -> bool { transaction::is_running() } }
}
