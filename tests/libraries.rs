//! What the library does with the class path, and what it offers beyond the JVM, which no recorded
//! case can show.

mod common;

use common::Sandbox;

fn output(sandbox: Sandbox, script: &str) -> String {
    sandbox.file("s.clj", script).run(&["-cp", "src", "s.clj"]).output().to_owned()
}

#[test]
fn data_readers_files_add_tags() {
    let sandbox = Sandbox::new()
        .file("src/data_readers.cljc", "{unit/km #?(:cljs other/km :clj units/km)}")
        .file("src/units.clj", "(ns units) (defn km [n] (* n 1000))");
    assert_eq!(
        output(sandbox, "(require 'units) (prn #unit/km 2 *data-readers*)"),
        "2000 #:unit{km #'units/km}\n"
    );
}

#[test]
fn a_malformed_data_readers_file_is_reported() {
    let run = Sandbox::new().file("src/data_readers.clj", "[1]").run(&["-cp", "src", "-e", "1"]);
    assert!(run.error().contains("Not a valid data-reader map"), "{run:?}");
}

#[test]
fn reload_all_loads_each_dependency_once_more() {
    let sandbox = Sandbox::new()
        .file("src/top.clj", "(ns top (:require middle base)) (print :top)")
        .file("src/middle.clj", "(ns middle (:require base)) (print :middle)")
        .file("src/base.clj", "(ns base) (print :base)");
    let script = "(doseq [flags [[] [] [:reload] [:reload-all]]] (apply require 'top flags) (println))";
    assert_eq!(output(sandbox, script), ":base:middle:top\n\n:top\n:base:middle:top\n");
}

#[test]
fn load_is_relative_to_the_namespace_unless_it_starts_with_a_slash() {
    let sandbox = Sandbox::new()
        .file("src/my_app/core.clj", r#"(ns my-app.core (:load "near")) (load "/far") (prn near far)"#)
        .file("src/my_app/near.clj", "(def near 1)")
        .file("src/far.clj", "(def far 2)");
    assert_eq!(output(sandbox, "(require 'my-app.core)"), "1 2\n");
}

#[test]
fn a_lib_that_failed_to_load_is_tried_again() {
    let sandbox = Sandbox::new().file("src/flaky.clj", "(ns flaky) (print :loading) (/ 1 0)");
    let script = "(dotimes [_ 2] (try (require 'flaky) (catch Exception _ (prn (find-ns 'flaky)))))";
    assert_eq!(output(sandbox, script), ":loadingnil\n:loadingnil\n");
}

#[test]
fn the_class_path_cannot_replace_clojures_own_namespaces() {
    let sandbox = ["edn", "string", "set"].iter().fold(Sandbox::new(), |sandbox, name| {
        sandbox.file(&format!("clojure/{name}.clj"), "(throw (Exception. \"replaced\"))")
    });
    let script = "(require 'clojure.edn 'clojure.string 'clojure.set :reload)
                  (prn (clojure.edn/read-string (clojure.string/trim \" 1 \")) (clojure.set/union))";
    assert_eq!(sandbox.run(&["-cp", ".", "-e", script]).output(), "1 #{}\n");
}

#[test]
fn an_existing_type_can_be_made_seqable() {
    let script = "(require '[clj-jit.protocols :as p])
        (prn (seqable? 3))
        (extend-type Long p/ISeqable (-seq [n] (range n)))
        (prn (seqable? 3) (seq 0) (map inc 3) (reduce + 4) (let [[a & more] 2] [a more]) (seqable? 1.5))";
    assert_eq!(output(Sandbox::new(), script), "false\ntrue nil (1 2 3) 6 [0 (1)] false\n");
}

#[test]
fn types_protocols_and_multimethods_survive_a_build() {
    let sandbox = Sandbox::new().file(
        "s.clj",
        "(require '[clojure.pprint :refer [pprint]])
        (defprotocol Shape (area [s]))
        (defrecord Square [side] Shape (area [_] (* side side)))
        (extend-type Long Shape (area [n] n))
        (defmulti kind class)
        (defmethod kind Square [_] :square)
        (pprint [(map area [(map->Square {:side 2}) 3 (reify Shape (area [_] 5))]) (kind (Square. 1))])",
    );
    sandbox.run(&["build", "s.clj", "-o", "app"]).output();
    assert_eq!(sandbox.run_program(sandbox.path("app"), &[]).output(), "[(4 3 5) :square]\n");
}

#[test]
fn what_only_java_has_throws_when_it_is_reached() {
    let script = r#"(import javax.swing.JFrame)
        (defn window [x] (if (instance? JFrame x) x (JFrame. x)))
        (defn native [] (System/loadLibrary "z"))
        (doseq [f [#(window "a") native #(Class/forName "javax.swing.JFrame")]]
          (try (f) (catch Exception e (println (str e)))))"#;
    let expected = "java.lang.UnsupportedOperationException: javax.swing.JFrame/new is not available in clj-jit\n\
        java.lang.UnsupportedOperationException: java.lang.System/loadLibrary is not available in clj-jit\n\
        java.lang.ClassNotFoundException: javax.swing.JFrame\n";
    assert_eq!(output(Sandbox::new(), script), expected);
}

#[test]
fn reloading_all_that_a_namespace_needs_keeps_what_was_made_with_spec() {
    let spec = "(ns clojure.spec.alpha) (defprotocol Spec (conform* [spec]))
                (defonce registered (reify Spec (conform* [_] :conformed)))";
    let run = Sandbox::new()
        .file("lib/clojure/spec/alpha.clj", spec)
        .file(
            "lib/app.clj",
            "(ns app (:require [clojure.spec.alpha :as s])) (println (s/conform* s/registered))",
        )
        .run(&["-cp", "lib", "-e", "(require 'app) (require 'app :reload-all)"]);
    assert_eq!(run.output(), ":conformed\n:conformed\n");
}

#[test]
fn arithmetic_on_a_number_outside_the_tower_says_that_it_is_not_available() {
    let script = "(print (try (inc (java.util.concurrent.atomic.DoubleAdder.))
                           (catch UnsupportedOperationException e (ex-message e))))";
    let expected = "Arithmetic on a java.util.concurrent.atomic.DoubleAdder is not available in clj-jit";
    assert_eq!(output(Sandbox::new(), script), expected);
}
