//! Error reports, and `clj-jit.inspect`.

mod common;

use common::Sandbox;

#[test]
fn reports_match_their_snapshot() {
    let run = Sandbox::new().input(include_str!("snapshots/errors.clj")).run(&[]);
    assert_eq!(run.error(), include_str!("snapshots/errors.txt"));
    assert!(run.stdout.contains(":next-form-runs"));
}

#[test]
fn a_diagnostic_prints_as_edn() {
    let sandbox = Sandbox::new().input("(defn add [x]\n  (+ x typo))");
    let expected = "{:level :error, :error/code :analyze/unresolved-symbol, \
        :message \"Unable to resolve symbol: typo in this context\", :class java.lang.RuntimeException, \
        :var user/add, :file \"NO_SOURCE_PATH\", :line 2, :column 8, :hint \"did you mean type?\"}\n";
    assert_eq!(sandbox.run(&["--error-format", "edn"]).error(), expected);
}

#[test]
fn a_top_level_macro_call_with_the_wrong_arity_has_its_place() {
    let run = Sandbox::new().input("1\n (when)").run(&[]);
    assert!(run.error().contains("REPL:2:2"), "{run:?}");
}

#[test]
fn the_repls_tools_are_pointed_to_from_other_namespaces() {
    let run = Sandbox::new().input("(ns other) (do (doc map)) (zip/root 1)").run(&[]);
    let hints: Vec<_> = run.error().lines().filter_map(|line| Some(line.split_once("hint: ")?.1)).collect();
    let expected = [
        "did you mean clojure.repl/doc?",
        "zip is no alias, class or loaded namespace; is a require missing?",
    ];
    assert_eq!(hints, expected);
}

#[test]
fn every_code_in_the_manual_is_given_by_its_example() {
    let rows = include_str!("../docs/errors.md").split_once("| Code |").unwrap().1.lines();
    let examples: Vec<_> = rows
        .map(|row| row.split('`').collect::<Vec<_>>())
        .filter(|cells| cells.len() > 3 && cells[2].ends_with("| "))
        .collect();
    assert!(examples.len() >= 9);
    for cells in examples {
        let run = Sandbox::new().run(&["--error-format", "edn", "-e", cells[3]]);
        assert!(run.error().contains(&format!(":error/code {},", cells[1])), "{run:?}");
    }
}

#[test]
fn a_trace_is_exact_through_inlined_calls() {
    let source = "(defn inner [x]\n(/ 1 x))\n(defn middle [x]\n(inc (inner x)))\n(defn outer [x]\n(dec (middle x)))\n\
                  (dotimes [i 30000] (outer (if (even? i) 1 2)))\n(jit/explain #'outer)\n(outer 0)";
    let run = Sandbox::new().input(source).run(&[]);
    assert!(run.stdout.contains("user/inner is inlined"), "{run:?}");
    let stack = "  at user/inner (REPL:2)\n  at user/middle (REPL:4)\n  at user/outer (REPL:6)\n  at user/eval (REPL:9)\n";
    assert!(run.error().ends_with(stack), "{run:?}");
}

/// The value of each form but the first `skipped`.
fn values(sandbox: Sandbox, forms: &str, skipped: usize) -> Vec<String> {
    sandbox.input(forms).run(&[]).stdout.lines().skip(skipped).map(String::from).collect()
}

#[test]
fn status_follows_a_function_through_its_life() {
    let forms =
        "(defn state [v] ((juxt :state :origin :tier (comp :error/code :last-failure)) (jit/status v)))
        (defn f [x] (* 2 x)) (state #'f) (f 1) (state #'f) (pos? (:code-size (jit/status #'f)))
        (defn f [x] typo) (state #'f) (f 2)
        (defn f [x] (* 3 x)) (:tier (jit/recompile! #'f)) (f 2) (state #'f) (:origin (jit/status #'map))";
    let expected = [
        "[:pending nil nil nil]",
        "2",
        "[:compiled :jit :first nil]",
        "true",
        "[:failed :jit :first :analyze/unresolved-symbol]",
        "4",
        "#'user/f",
        ":optimised",
        "6",
        "[:compiled :jit :optimised nil]",
        ":baked",
    ];
    assert_eq!(values(Sandbox::new(), forms, 2), expected);
}

#[test]
fn a_function_can_be_looked_into() {
    let forms = "(defn f  [^long n x] ; twice\n  (* 2.0 n))\n(defn g [^long a b] (* 2.0 a))
        (jit/source #'f) (jit/signature #'f) (apply = (map (comp :hash jit/spec) [#'f #'g])) (jit/symbol #'f)
        (map #(boolean (re-find %2 (%1 #'f))) [jit/ir jit/generated-source jit/disassemble] [#\"double = inline\" #\"fmul\" #\"ret\"])
        (subs (jit/source #'every?) 0 12) (jit/library #'f) (with-out-str (jit/explain #'f))";
    let found = values(Sandbox::new(), forms, 2);
    let expected = [
        r#""(defn f  [^long n x] ; twice\n  (* 2.0 n))""#,
        "[{:params [:long :any], :variadic? false, :returns :double}]",
        "true",
        "\"user/f\"",
        "(true true true)",
        "\"(defn every?\"",
        "nil",
    ];
    assert_eq!(found[..7], expected);
    assert!(found[7].contains("2:3 clojure.core/* is unboxed"), "{found:?}");
}

#[test]
fn cached_code_names_its_file_until_the_cache_is_cleaned() {
    let script = "(require '[clj-jit.inspect :as jit]) (defn f [] 1) (f)
        (prn (:origin (jit/status #'f)) (some-> (jit/library #'f) java.io.File. .exists))
        (when *command-line-args* (jit/clean!))";
    let sandbox = Sandbox::new().file("s.clj", script);
    assert_eq!(sandbox.run(&["s.clj"]).output(), ":jit nil\n");
    assert_eq!(sandbox.run(&["s.clj", "clean"]).output(), ":cache true\n");
    assert_eq!(sandbox.run(&["s.clj"]).output(), ":jit nil\n");
}

#[test]
fn an_unknown_class_or_member_is_given_with_near_ones() {
    for (form, hint) in [
        ("(java.util.ArayList.)", "did you mean java.util.ArrayList?"),
        ("(import java.io.UUID)", "did you mean java.util.UUID?"),
        ("(HashMap.)", "did you mean java.util.HashMap?"),
        ("(Instant/now)", "did you mean java.time.Instant?"),
        ("(import org.example.Widget)", "loads no others"),
        ("(.toUppercase \"a\")", "did you mean .toUpperCase?"),
        ("(.containKey {} 1)", "did you mean .containsKey?"),
        ("(Math/sqr 4)", "did you mean Math/sqrt?"),
        ("Long/MAX_VAL", "did you mean Long/MAX_VALUE?"),
        ("(.charAt \"a\")", "there is .charAt, but not with these arguments"),
        ("(deftype Box [width]) (.widht (Box. 1))", "did you mean .-width?"),
    ] {
        let run = Sandbox::new().run(&["-e", form]);
        assert!(run.error().contains(hint), "{form}: {run:?}");
    }
}

#[test]
fn an_error_that_ends_a_thread_gets_the_full_report() {
    let script = "(defn inner [] (/ 1 0))\n(doto (Thread. #(vector (inner)) \"worker\") .start .join)";
    let run = Sandbox::new().file("s.clj", script).run(&["s.clj"]);
    assert!(
        run.stderr.starts_with(
            "Exception in thread \"worker\" ArithmeticException in user/inner: Divide by zero\n --> s.clj:1:16\n"
        ),
        "{run:?}"
    );
    assert!(run.stderr.ends_with("  at user/inner (s.clj:1)\n  at user/eval/fn (s.clj:2)\n"), "{run:?}");
}
