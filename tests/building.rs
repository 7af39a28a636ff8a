//! `build` and `emit`.

mod common;

use common::Sandbox;

/// Builds with `arguments`, then moves the executable to an empty folder. Also gives what building printed.
fn built(sandbox: Sandbox, arguments: &[&str]) -> (Sandbox, String) {
    let printed = sandbox.run(&[&["build", "-o", "app"], arguments].concat()).output().to_owned();
    let empty = Sandbox::new();
    std::fs::rename(sandbox.path("app"), empty.path("app")).unwrap();
    (empty, printed)
}

fn run(empty: &Sandbox, arguments: &[&str]) -> common::Run {
    empty.run_program(empty.path("app"), arguments)
}

#[test]
fn a_script_runs_from_an_empty_folder_and_not_while_building() {
    let script = r#"
        (ns tally (:require [clojure.set :as set] [clojure.string :as str]))
        (def ^:dynamic *unit* "kg")
        (def factor (+ 1 2))
        (defmacro scaled [x] `(* ~factor ~x))
        (def weight (parse-long (first *command-line-args*)))
        (println (scaled weight) (binding [*unit* "g"] (eval `*unit*)) (rest *command-line-args*))
        (prn (set/union #{1} #{1}) (str/split "a,b" #",") 1/2 10N 1e300 (meta ^:m [weight]) '(a {:b \c}))"#;
    let (empty, printed) = built(Sandbox::new().file("s.clj", script), &["s.clj"]);
    assert_eq!(printed, "");
    let expected = "42 g (--help)\n#{1} [\"a\" \"b\"] 1/2 10N 1.0E300 {:m true} (a {:b \\c})\n";
    assert_eq!(run(&empty, &["14", "--help"]).output(), expected);
    assert!(run(&empty, &["x"]).error().contains("s.clj:7:"));
    assert!(!empty.path("cache").exists());
}

#[test]
fn a_namespace_takes_what_it_requires_with_it() {
    let sandbox = Sandbox::new()
        .file("src/my/app.clj", "(ns my.app (:require [my.lib :refer [twice]])) (println :app) (defn -main [x] (prn (twice x) (eval '(my.lib/twice 1))))")
        .file("src/my/lib.clj", "(ns my.lib) (println :lib) (defmacro twice [x] [x x])");
    let (empty, printed) = built(sandbox, &["-cp", "src", "-m", "my.app"]);
    assert_eq!(printed, ":lib\n");
    assert_eq!(run(&empty, &["a"]).output(), ":lib\n:app\n[\"a\" \"a\"] [1 1]\n");
}

#[test]
fn a_damaged_program_is_not_run() {
    let (empty, _) = built(Sandbox::new().file("s.clj", "(println (inc 1))"), &["s.clj"]);
    let mut bytes = std::fs::read(empty.path("app")).unwrap();
    *bytes.iter_mut().nth_back(150).unwrap() ^= 1;
    empty.write("app", bytes);
    assert!(run(&empty, &[]).error().contains("This executable is damaged"));
}

#[test]
fn a_constant_that_cannot_be_serialised_is_named() {
    let sandbox =
        Sandbox::new().file("s.clj", "(defmacro state [] (atom 0)) (defn counter [] (deref (state)))");
    let run = sandbox.run(&["build", "s.clj", "-o", "app"]);
    assert!(run.error().contains("clojure.lang.Atom") && run.error().contains("user/counter"), "{run:?}");
    assert!(!sandbox.path("app").exists());
}

#[test]
fn building_refuses_to_overwrite_its_source_or_to_lack_a_main() {
    let sandbox = Sandbox::new().file("s.clj", "(ns s)");
    assert!(sandbox.run(&["build", "s.clj", "-o", "./s.clj"]).error().contains("overwrite"));
    assert!(sandbox.run(&["build", "-cp", ".", "-m", "s", "-o", "app"]).error().contains("has no -main"));
}

#[test]
fn emit_prints_each_function_under_its_name_without_running_it() {
    let sandbox = Sandbox::new().file("s.clj", "(defn f ([x] x) ([x y] #(+ x y))) (println \"ran\")");
    for (stage, sign) in [("--ir", "make-closure"), ("--clif", "block0("), ("--asm", "ret")] {
        let run = sandbox.run(&["emit", stage, "s.clj"]);
        for expected in ["; user/f (arity 1)", "; user/f (arity 2)", "; user/f/fn (arity 0)", sign] {
            assert!(run.output().contains(expected), "{stage} lacks {expected}: {}", run.stdout);
        }
        assert!(!run.stdout.lines().any(|line| line == "ran"));
    }
}

#[test]
fn the_ir_matches_its_snapshot() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/snapshots/functions.clj");
    assert_eq!(
        Sandbox::new().run(&["emit", "--ir", source]).output(),
        include_str!("snapshots/functions.ir")
    );
}
