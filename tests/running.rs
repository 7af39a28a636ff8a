//! Each way to run a program, other than the terminal.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use common::{CLJ_JIT, Sandbox};

#[test]
fn a_script_prints_only_what_it_prints() {
    let sandbox = Sandbox::new().file("s.clj", "#!/usr/bin/env clj-jit\n(+ 1 2)\n(prn *command-line-args*)");
    assert_eq!(sandbox.run(&["s.clj"]).output(), "nil\n");
    assert_eq!(sandbox.run(&["s.clj", "a b", "--help", "-e"]).output(), "(\"a b\" \"--help\" \"-e\")\n");
    assert_eq!(sandbox.run(&["s.clj", "build"]).output(), "(\"build\")\n");
    assert_eq!(sandbox.run(&["run", "s.clj", "--x"]).output(), "(\"--x\")\n");
}

#[test]
fn a_script_reads_lines_of_its_input() {
    let sandbox =
        Sandbox::new().file("s.clj", "(prn (read-line) (read-line) (read-line))").input("one\r\ntwo");
    assert_eq!(sandbox.run(&["s.clj"]).output(), "\"one\" \"two\" nil\n");
}

#[test]
fn a_dash_reads_the_script_from_standard_input() {
    let sandbox = Sandbox::new().input("(+ 1 2) (println (first *command-line-args*))");
    assert_eq!(sandbox.run(&["-", "x"]).output(), "x\n");
}

#[test]
fn an_uncaught_error_names_its_file_and_line() {
    let source = "(println :before)\n(defn half [n]\n  (/ n 0))\n(mapv half [1])\n(println :after)";
    let run = Sandbox::new().file("s.clj", source).run(&["s.clj"]);
    assert_eq!(run.stdout, ":before\n");
    assert!(
        run.error().starts_with("ArithmeticException in user/half: Divide by zero\n --> s.clj:3:3\n"),
        "{run:?}"
    );
    assert!(run.error().contains("  at user/eval (s.clj:4)"), "{run:?}");
}

#[test]
fn errors_of_reading_and_compiling_say_where() {
    let fail = |source: &str| Sandbox::new().file("s.clj", source).run(&["s.clj"]).error().to_owned();
    let unresolved = fail("(def a 1)\n(defn f []\n  (inc b))");
    assert!(
        unresolved.contains("s.clj:3:8") && unresolved.contains("Unable to resolve symbol: b"),
        "{unresolved}"
    );
    let unclosed = fail("1\n(println [1 2)");
    assert!(unclosed.contains("s.clj:2:") && unclosed.contains("Unmatched delimiter: )"), "{unclosed}");
}

#[test]
fn expressions_print_each_value_but_nil() {
    assert_eq!(
        Sandbox::new().run(&["-e", "1 nil \"s\" (def x 2)", "-e", "-3"]).output(),
        "1\n\"s\"\n#'user/x\n-3\n"
    );
    assert!(Sandbox::new().run(&["-e", "(throw (Exception. \"no\"))"]).error().contains("no"));
}

#[test]
fn piped_forms_print_every_value_and_go_on_after_an_error() {
    assert_eq!(Sandbox::new().input("(+ 1\n2) nil\n[*1 *2]").run(&[]).output(), "3\nnil\n[nil 3]\n");
    let run = Sandbox::new().input("(/ 1 0)\n)\n(ex-message (ex-info \"m\" {}))\n(+ 1").run(&[]);
    assert_eq!(run.stdout, "\"m\"\n");
    for cause in ["Divide by zero", "Unmatched delimiter", "EOF while reading"] {
        assert!(run.error().contains(cause), "{run:?}");
    }
}

#[test]
fn a_piped_form_is_answered_as_soon_as_it_is_complete() {
    let sandbox = Sandbox::new();
    let mut child =
        sandbox.command(CLJ_JIT, &[]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (form, answer) in
        [("(def n\n20)", "#'user/n"), ("(inc n)", "21"), ("(read-line)\nplain text", "\"plain text\"")]
    {
        writeln!(input, "{form}").unwrap();
        assert_eq!(output.next().unwrap().unwrap(), answer);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_failed_definition_leaves_the_last_good_one() {
    let forms = "(defn f [] 1)\n(defn g [] (f))\n(defn f [] typo)\n(def f (/ 1 0))\n(g)\n(defn f [] 2)\n(g)\n(defn map [] typo)\n(map inc [1])";
    assert_eq!(Sandbox::new().input(forms).run(&[]).stdout, "#'user/f\n#'user/g\n1\n#'user/f\n2\n(2)\n");
}

#[test]
fn main_is_required_from_the_class_path_and_called() {
    let sandbox = Sandbox::new()
        .file(
            "src/my/app.clj",
            "(ns my.app (:require [my.text-tools :as t])) (defn -main [& args] (prn (map t/shout args)))",
        )
        .file(
            "lib/my/text_tools.cljc",
            "(ns my.text-tools) (defn shout [s] (str s #?(:clj \"!\" :cljs \"?\")))",
        );
    assert_eq!(sandbox.run(&["-cp", "src:lib", "-m", "my.app", "a", "--b"]).output(), "(\"a!\" \"--b!\")\n");
    assert!(sandbox.run(&["-cp", "src", "-m", "my.app"]).error().contains("my/text_tools.clj"));
    assert!(sandbox.run(&["-cp", "lib", "-m", "my.text-tools"]).error().contains("has no -main"));
}

#[test]
fn a_cyclic_load_is_named() {
    let sandbox = Sandbox::new().file("a.clj", "(ns a (:require b))").file("b.clj", "(ns b (:require a))");
    assert!(
        sandbox
            .run(&["-cp", ".", "-e", "(require 'a)"])
            .error()
            .contains("Cyclic load dependency: [ /a ]->/b->[ /a ]")
    );
}

const SUITE: &str = "(ns a-test (:use clojure.test))
(deftest ^:slow one (is (= 1 1)))
(deftest two (is (= {:a #{1 2} :b [1] :c 0} {:a #{1 3} :b [1 2]})))
(deftest three (is (= 1 2)))";

#[test]
fn test_selects_stops_early_and_writes_junit() {
    let sandbox = Sandbox::new()
        .file("test/a_test.clj", SUITE)
        .file("test/b_test.clj", "(ns ^:slow b-test (:use clojure.test)) (deftest four (is true))");
    for (options, status, count) in [
        (&["--namespace", "b-test"][..], 0, 1),
        (&["--var", "a-test/one", "--var", "a-test/three"], 1, 2),
        (&["--include", ":slow"], 0, 2),
        (&["--exclude", "slow"], 1, 2),
        (&["--fail-fast"], 1, 2),
        (&["--junit", "out/results.xml"], 1, 4),
    ] {
        let run = sandbox.run(&[&["test"], options].concat());
        assert!(
            run.status == Some(status) && run.stdout.contains(&format!("Ran {count} tests")),
            "{options:?} {run:?}"
        );
    }
    let results = std::fs::read_to_string(sandbox.path("out/results.xml")).unwrap();
    assert_eq!(
        (results.matches("<testcase").count(), results.matches("<failure").count()),
        (4, 2),
        "{results}"
    );
    let report = sandbox.run(&["test", "--var", "a-test/two"]).stdout;
    let differences =
        "    diff: [:a] -2\n    diff: [:a] +3\n    diff: [:b 1] +2\n    diff: [:c] -0\n --> a_test.clj:3\n";
    assert!(report.contains(differences), "{report}");
    assert!(sandbox.run(&["test", "--var", "a-test/absent"]).error().contains("a-test/absent"));
    assert!(sandbox.run(&["test", "--include", "absent"]).error().contains("No tests were found"));
}

#[test]
fn test_watches_for_changes() {
    let sandbox = Sandbox::new()
        .file("src/sum.clj", "(ns sum) (def total 1)")
        .file("test/other_test.clj", "(ns other-test (:use clojure.test)) (deftest other (is true))")
        .file("test/sum_test.clj", "(ns sum-test (:use clojure.test sum)) (deftest adds (is (= 22 total)))");
    let mut watcher =
        rexpect::session::spawn_command(sandbox.command(common::CLJ_JIT, &["test", "--watch"]), Some(60_000))
            .unwrap();
    let mut report = || watcher.exp_string("Watching for changes").unwrap();
    assert!(report().contains("Ran 2 tests containing 2 assertions.\r\n1 failures"));
    sandbox.write("new", "(ns sum) (def total 22)");
    std::fs::rename(sandbox.path("new"), sandbox.path("src/sum.clj")).unwrap();
    assert!(report().contains("Ran 1 tests containing 1 assertions.\r\n0 failures"));
}

#[test]
fn the_clojure_clis_options_work() {
    let sandbox =
        Sandbox::new().file("a.clj", "(def a 1)").file("src/user.clj", "(def from-user 5)").input("(+ a 2)");
    assert_eq!(sandbox.run(&["-e", ":first", "-i", "a.clj", "-e", "a", "-r"]).output(), ":first\n1\n3\n");
    assert_eq!(sandbox.run(&["-cp", "src", "-e", "from-user"]).output(), "5\n");
    let settings = r#"[(System/getProperty "k") (.maxMemory (Runtime/getRuntime))]"#;
    assert_eq!(
        sandbox.run(&["-J-Dk=v", "-J-Xmx64m", "-J-server", "-e", settings]).output(),
        "[\"v\" 67108864]\n"
    );
    assert!(sandbox.run(&["-J-Xmxlots", "-e", "1"]).error().contains("-Xmxlots gives no size"));
    assert!(sandbox.run(&["(+ 1 2)"]).error().contains("put -e before it"));
}

#[test]
fn a_profile_names_inlined_functions_and_draws_them() {
    let script = "(defn inner [x] (loop [i 0 s x] (if (< i 100000) (recur (inc i) (bit-xor s i)) s)))
                  (defn outer [] (let [end (+ (System/currentTimeMillis) 500)] (while (< (System/currentTimeMillis) end) (inner 1))))";
    let sandbox = Sandbox::new().file("s.clj", format!("{script} (outer)"));
    assert_eq!(sandbox.run(&["--profile", "out.svg", "s.clj"]).output(), "");
    assert!(std::fs::read_to_string(sandbox.path("out.svg")).unwrap().contains("user/inner"));
    let run = sandbox.run(&["-e", script, "-e", "(jit/profile (outer))"]);
    let hottest = run.output().split_once("In the function itself:\n").unwrap().1.lines().next().unwrap();
    assert!(hottest.ends_with("%  user/inner"), "{run:?}");
}

#[test]
fn test_runs_the_tests_in_a_folder() {
    let sandbox = Sandbox::new()
        .file("src/sum.clj", "(ns sum) (defn add [a b] (+ a b))")
        .file(
            "test/sum_test.clj",
            "(ns sum-test (:require [clojure.test :refer :all] sum)) (deftest adds (is (= 3 (sum/add 1 2))))",
        )
        .file("more/wrong.clj", "(ns elsewhere (:use clojure.test)) (deftest fails (is (= 1 2)))")
        .file("none/notes.txt", "");
    assert!(sandbox.run(&["test"]).output().contains("Ran 1 tests containing 1 assertions.\n0 failures"));
    let both = sandbox.run(&["test", "test", "more"]);
    assert!(both.status == Some(1) && both.stdout.contains("Ran 2 tests"), "{both:?}");
    assert!(sandbox.run(&["test", "none"]).error().contains("No tests were found in none"));
    assert!(sandbox.run(&["test", "absent"]).error().contains("absent"));
}

#[test]
fn help_and_version_answer() {
    assert!(Sandbox::new().run(&["--help"]).output().contains("--eval"));
    assert_eq!(
        Sandbox::new().run(&["--version"]).output(),
        concat!("clj-jit ", env!("CARGO_PKG_VERSION"), "\n")
    );
    assert_eq!(Sandbox::new().run(&["--no-such-flag"]).status, Some(2));
}

#[test]
fn the_prelude_loads_from_source() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/prelude");
    assert_eq!(
        Sandbox::new().run(&["--prelude", folder, "-e", "(for [x (range 3)] (* x x))"]).output(),
        "(0 1 4)\n"
    );
}

#[test]
fn the_tour_runs() {
    let tour = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples/tour.clj");
    assert!(Sandbox::new().run(&[tour]).output().contains("fib(32) = 2178309"));
}

#[test]
fn typed_forms_have_aliases_and_scripts_do_not() {
    let shout = "(str/upper-case (first (set/union #{\"a\"})))";
    assert_eq!(Sandbox::new().run(&["-e", shout]).output(), "\"A\"\n");
    assert_eq!(Sandbox::new().input("(async/<!! (async/go 1))").run(&[]).output(), "1\n");
    let own = "(require '[clojure.walk :as str]) (str/keywordize-keys {\"a\" 1})";
    assert_eq!(Sandbox::new().run(&["-e", own]).output(), "{:a 1}\n");
    let script =
        Sandbox::new().file("shout.clj", shout).run(&["-e", "(edn/read-string \"nil\")", "shout.clj"]);
    assert!(script.error().contains("No such namespace: str"), "{script:?}");
}

#[test]
fn input_is_the_lines_however_they_were_saved() {
    for text in ["a\nb\n", "a\nb", "\u{feff}a\r\nb\r\n"] {
        for source in ["(vec *input*)", "(when (seq *input*) nil) (vec *input*)"] {
            assert_eq!(
                Sandbox::new().input(text).run(&["--lines", "-e", source]).output(),
                "[\"a\" \"b\"]\n"
            );
        }
    }
}

#[test]
fn input_that_is_named_once_streams() {
    let lines = Sandbox::new().input("a line of some length\n".repeat(1_000_000));
    assert_eq!(lines.run(&["--max-heap", "30m", "--lines", "-e", "(count *input*)"]).output(), "1000000\n");
}

#[test]
fn a_copy_of_a_plain_library_wins_and_one_of_any_other_does_not() {
    let sandbox = Sandbox::new()
        .file("lib/clojure/data/csv.clj", "(ns clojure.data.csv) (def own true)")
        .file("lib/clojure/core/async.clj", "(ns clojure.core.async) (def own true)");
    let source = "(require 'clojure.data.csv 'clojure.core.async) \
                  (mapv #(some? (ns-resolve % 'own)) '[clojure.data.csv clojure.core.async])";
    assert_eq!(sandbox.run(&["-cp", "lib", "-e", source]).output(), "[true false]\n");
}
