//! Lazy seqs under contention, after a throw, and in long chains.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use clj_runtime::heap::Shared;
use clj_runtime::{Result, Value, function, list, seq, throw};

#[test]
fn threads_that_race_run_the_thunk_once() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    let lazy = Shared::new(seq::lazy(function::from_fn(Value::NIL, |_, _| {
        RUNS.fetch_add(1, SeqCst);
        std::thread::sleep(Duration::from_millis(20));
        Ok(list::from_iter(["done".into()]))
    })));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(lazy.first().unwrap().as_str(), Some("done")));
        }
    });
    assert_eq!(RUNS.load(SeqCst), 1);
}

#[test]
fn a_thunk_that_threw_runs_again() -> Result<()> {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    let lazy = seq::lazy(function::from_fn(Value::NIL, |_, _| match RUNS.fetch_add(1, SeqCst) {
        0 => Err(throw!(EXCEPTION)),
        runs => Ok(list::from_iter([runs.into()])),
    }));
    lazy.first().unwrap_err().take();
    assert!(!lazy.is_realized()?);
    assert_eq!([lazy.first()?.as_long(), lazy.first()?.as_long()], [Some(1), Some(1)]);
    Ok(())
}

fn wrap(inner: Value) -> Value {
    seq::lazy(function::from_fn(inner, |inner, _| Ok(inner.clone())))
}

#[test]
fn long_chains_are_realised_and_freed_without_recursion() -> Result<()> {
    let nested = (0..200_000).fold(list::from_iter([Value::TRUE]), |inner, _| wrap(inner));
    assert!(nested.first()?.is(&Value::TRUE));
    let linked = (0..200_000).try_fold(Value::NIL, |more, _| seq::cons(Value::NIL, more).map(wrap))?;
    assert_eq!(linked.count()?, 200_000);
    Ok(())
}
