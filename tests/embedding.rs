//! The Rust API. These tests share one process, and so one set of namespaces.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use clj_jit::{Clojure, Error, Result, Value};

fn run(body: impl FnOnce(&Clojure) -> Result<()> + Send + 'static) {
    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(|| clj_jit::start([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools")]).unwrap());
    clj_jit::run(body).unwrap();
}

#[test]
fn a_string_is_evaluated_and_its_value_taken_apart() {
    run(|clojure| {
        let map = clojure.eval(r#"(def half 1/2) {:half half :name "é" :all (range)}"#)?;
        let field = |name| map.get(&clojure.keyword(name)).map(Option::unwrap_or_default);
        assert_eq!((field("half")?.to_f64()?, field("name")?.as_str()?), (0.5, "é"));
        assert_eq!(field("all")?.items().nth(40).unwrap()?.to_i64()?, 40);
        assert!(field("absent")?.is_nil() && field("name")?.to_i64().is_err() && map.as_str().is_err());
        Ok(())
    });
}

#[test]
fn a_function_is_called_by_name_or_by_value() {
    run(|clojure| {
        let items = [Value::from(1), 2.5.into(), "a".into(), true.into(), None::<i64>.into()];
        let vector: Value = items.into_iter().collect();
        assert_eq!(clojure.call("clojure.core/reverse", [vector])?.to_string(), r#"(nil true "a" 2.5 1)"#);
        assert_eq!(clojure.eval("+")?.call((1..=30).map(Value::from))?.to_i64()?, 465);
        assert!(clojure.call("clojure.set/subset?", [().into(), ().into()])?.is_truthy());
        assert!(clojure.call("inc", []).unwrap_err().to_string().contains("with a namespace"));
        Ok(())
    });
}

#[test]
fn the_class_path_is_chosen_once() {
    run(|clojure| {
        assert!(clojure.eval("(require 'generator.random) (find-ns 'generator.random)")?.is_truthy());
        Ok(())
    });
    assert_eq!(clj_jit::start(["src"]).unwrap_err().to_string(), "Clojure is already started");
}

#[test]
fn a_rust_function_is_called_from_any_thread() {
    let sum = Arc::new(AtomicI64::new(0));
    let added = sum.clone();
    run(|clojure| {
        clojure.register("tally/add!", move |_, args| Ok(added.fetch_add(args[0].to_i64()?, Relaxed).into()))
    });
    run(|clojure| clojure.eval("(dorun (pmap tally/add! (range 100)))").map(drop));
    assert_eq!(sum.load(Relaxed), 4950);
}

#[test]
fn failures_cross_in_both_directions() {
    run(|clojure| {
        clojure.register("failing/refuse", |_, _| Err(Error::new("no")))?;
        clojure.register("failing/panic", |_, _| panic!("on purpose"))?;
        clojure.register("failing/relay", |_, args| args[0].call([]))?;
        let caught = "(for [f [failing/refuse failing/panic #(throw (ex-info \"own\" {:n 1}))]]
                        (try (failing/relay f) (catch Exception e [(ex-message e) (ex-data e)])))";
        let expected = r#"(["no" nil] ["A registered Rust function panicked" nil] ["own" {:n 1}])"#;
        assert_eq!(clojure.eval(caught)?.to_string(), expected);

        let error = clojure.eval("(throw (ex-info \"out\" {:n 2}))").unwrap_err();
        assert_eq!(clojure.call("clojure.core/ex-data", error.exception(clojure))?.to_string(), "{:n 2}");
        assert!(clojure.eval("((fn f [] (inc (f))))").unwrap_err().to_string().starts_with("StackOverflow"));
        Ok(())
    });
}
