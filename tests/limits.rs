//! Recursion goes deep, and past the end of the stack it is an error that a program can catch.

mod common;

use common::Sandbox;

fn run(script: &str) -> String {
    Sandbox::new().file("s.clj", script).run(&["s.clj"]).output().into()
}

const ON_EVERY_THREAD: &str = "
    (defn down [n] (if (zero? n) 0 (inc (down (dec n)))))
    (defn on-every-thread [work]
      (let [pool (java.util.concurrent.Executors/newFixedThreadPool 1)]
        (doseq [start [#(%) future-call #(.start (Thread. %)) #(.execute pool %) #(dorun (pmap (fn [f] (f)) [%]))
                       #(send (agent 0) (fn [_] (%))) #(send-off (agent 0) (fn [_] (%)))]
                :let [result (promise)]]
          (start #(deliver result (work)))
          (println @result))
        (.shutdown pool)))";

#[test]
fn recursion_goes_a_hundred_thousand_deep_on_every_thread() {
    assert_eq!(run(&format!("{ON_EVERY_THREAD} (on-every-thread #(down 100000))")), "100000\n".repeat(7));
}

#[test]
fn functions_of_any_size_recur_as_deep() {
    let script = "
        (doseq [size [4 8 16 64 256]
                :let [steps (for [i (range size)] `(when (< ~'n ~(- i)) (str [(inc ~'n) {:n ~'n}])))]]
          (print ((eval `(fn ~'down [~'n] ~@steps (if (zero? ~'n) 0 (inc (~'down (dec ~'n)))))) 100000) \"\"))";
    assert_eq!(run(script), "100000 ".repeat(5));
}

#[test]
fn endless_recursion_is_caught_on_every_thread() {
    let script = "(on-every-thread #(try (down -1) (catch StackOverflowError _ (down 3))))";
    assert_eq!(run(&format!("{ON_EVERY_THREAD} {script}")), "3\n".repeat(7));
}

/// Each of `works` is given `setup`'s definitions, and must overflow. A stack holds far more than
/// these recursions, so they start when it is all but full.
fn overflows(setup: &str, works: &[&str]) {
    let harness = "
        (defn nest [wrap] (nth (iterate wrap nil) 50000))
        (defn text [open close] (apply str (concat (repeat 50000 open) [1] (repeat 50000 close))))
        (def todo (volatile! nil))
        (defn descend [] (let [height (inc (try (descend) (catch StackOverflowError _ 0)))]
                           (when (== height 5000) (@todo))
                           height))
        (defn attempt [work]
          (try (work) :finished
               (catch Throwable e (class (last (take-while some? (iterate ex-cause e)))))))
        (defn check [& works]
          (vreset! todo #(run! (comp println attempt) (cons (fn [] (eval '(pr-str [[1]]))) works)))
          (descend))";
    let thunks: String = works.iter().map(|work| format!("(fn [] {work})")).collect();
    let output = run(&format!("{harness} {setup} (check {thunks})"));
    let mut lines = output.lines();
    assert_eq!(lines.next(), Some(":finished"), "shallow work has room");
    for work in works {
        assert_eq!(lines.next(), Some("java.lang.StackOverflowError"), "{work}");
    }
}

#[test]
fn reading_overflows() {
    overflows(
        "",
        &[
            r#"(read-string (text "[" "]"))"#,
            r#"(read-string (text "{1 " "}"))"#,
            r#"(read-string (text "'" ""))"#,
            r#"(read-string (text "^:a " ""))"#,
            r##"(read-string (text "#_" " 1"))"##,
            r##"(read-string {:read-cond :allow} (text "#?(:clj " ")"))"##,
            r#"(clojure.edn/read-string (text "(" ")"))"#,
        ],
    );
}

#[test]
fn analysis_overflows() {
    overflows(
        "(defmacro forever [] '(forever))",
        &[
            "(eval (nest #(list 'inc %)))",
            "(eval (nest #(list 'do %)))",
            "(eval (nest #(list 'fn* [] %)))",
            "(eval (nest vector))",
            "(eval (list 'let [(nest vector) 1]))",
            "(eval '(forever))",
        ],
    );
}

#[test]
fn printing_hashing_and_comparing_overflow() {
    let wrappers = ["vector", "list", "#(do {:k %})", "#(lazy-seq [%])", "->Box", "#(sorted-map 1 %)"];
    let mut setup = "(defrecord Box [item])".to_owned();
    let mut works = vec!["(compare a0 b0)".to_owned()];
    for (n, wrap) in wrappers.iter().enumerate() {
        setup += &format!("(def a{n} (nest {wrap})) (def b{n} (nest {wrap}))");
        works.extend(["pr-str", "hash", ".hashCode"].map(|operation| format!("({operation} a{n})")));
        works.extend(["=", ".equals"].map(|operation| format!("({operation} a{n} b{n})")));
    }
    overflows(&setup, &works.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn data_that_holds_itself_overflows() {
    overflows(
        "(defn knot [] (doto (java.util.ArrayList.) (as-> l (.add l [l]))))",
        &[
            "(pr-str (knot))",
            "(hash (knot))",
            "(= (knot) (knot))",
            "(let [a (atom 0)] (pr-str (reset! a a)))",
        ],
    );
}

#[test]
fn nested_seqs_and_functions_overflow() {
    overflows(
        "",
        &[
            "(first (nest #(concat % [1])))",
            "(first (nest #(map inc %)))",
            "(first (nest #(filter odd? %)))",
            "(into [] (nest #(eduction (map inc) %)))",
            "@(nest #(delay @%))",
            "((nest #(comp inc %)) 1)",
            "((nest #(partial % 1)))",
        ],
    );
}

#[test]
fn a_huge_function_is_compiled() {
    let script = "
        (def f (eval `(fn [~'x] ~(mapv (fn [i] `(try (+ ~'x ~i) (catch Exception ~'_ ~(str i)))) (range 2000)))))
        (prn (= (f 1) (range 1 2001)) (= (f :a) (map str (range 2000))))";
    assert_eq!(run(script), "true true\n");
}

#[test]
fn an_absurd_size_is_refused() {
    let script = r#"
        (doseq [make [#(format "%2000000000s" 1) #(format "%.2000000000f" 1.0)
                      #(.setLength (StringBuilder.) 2000000000)]]
          (println (try (make) (catch OutOfMemoryError e (ex-message e)))))"#;
    let run = Sandbox::new().file("s.clj", script).run(&["--max-heap", "100m", "s.clj"]);
    assert_eq!(run.output(), "Requested size exceeds the limit\n".repeat(3));
}

#[test]
fn a_huge_function_runs_unless_its_frame_would_be_too_large() {
    let script = "
        (doseq [size [40000 140000] :let [f (eval `(fn [~'x] ~@(repeat size `(inc ~'x))))]]
          (println (try (f 1) (catch LinkageError e (ex-message e)))))";
    assert_eq!(run(script), "2\nFunction too large: its stack frame would be over 4 MB\n");
}
