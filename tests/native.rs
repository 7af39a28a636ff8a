//! `clj-jit.native`, with the real Zig. Without one, the tests that need it are listed as ignored.

mod common;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use common::Sandbox;
use libtest_mimic::{Arguments, Trial};

const CALLS: &str = include_str!("native/calls.clj");

const ADD: &str = r#"(defnz add [x :i64 y :i64 :ret :i64] "return x + y;")"#;

const LIBRARY: &str = r#"(ns my.lib (:require [clj-jit.native :refer :all] [clj-jit.inspect :as jit]))
    (defz step "const step = 2;")
    (defnz up [x :u8 :ret :u8] "return x + step;")
    (defnz down [x :u8 :ret :u8] "return x - step;")
    (defn -main [] (prn (up 1) (try (down 1) (catch Exception _ :panic)) (:origin (jit/status #'up))))"#;

fn without_zig(sandbox: Sandbox) -> Sandbox {
    sandbox.env("CLJ_JIT_ZIG", "").env("PATH", "")
}

/// The lines that the REPL prints for `forms`, but for the vars that they define.
fn values(run: &common::Run) -> Vec<&str> {
    run.stdout.lines().filter(|line| !line.starts_with("#'")).collect()
}

fn check_call(name: &str) {
    let sandbox = Sandbox::new().file("calls.clj", CALLS).env("CLJ_JIT_CHECK_HEAP", "1");
    let run =
        sandbox.run(&["-cp", ".", "-e", &format!("(require 'calls) (clojure.test/run-test calls/{name})")]);
    assert!(run.output().contains("\n0 failures, 0 errors."), "{}", run.stdout);
}

fn a_redefinition_reaches_callers_that_are_optimised() {
    let forms = format!(
        r#"{ADD} (defn use-it [x] (add x 2)) (dotimes [i 30000] (use-it i)) (:tier (jit/status #'use-it))
        (defnz add "Adds more." [x :i64 y :i64 :ret :i64] "return x + y + 10;") (use-it 1) (:doc (meta #'add))"#
    );
    assert_eq!(values(&Sandbox::new().input(forms).run(&[])), ["nil", ":optimised", "13", "\"Adds more.\""]);
}

fn a_failed_compile_is_reported_and_keeps_the_last_good_function() {
    let forms = format!(
        r#"{ADD} (defnz add [x :i64 :ret :i64] "return x + typo;") (add 1 2)
        (let [{{:keys [state last-failure]}} (jit/status #'add)]
          [state (map last-failure [:error/code :var :signature :zig/exit-code])
           (re-find #"undeclared identifier" (:zig/stderr last-failure))
           (re-find #"x \+ typo" (slurp (:zig/source-path last-failure)))])
        (subs (with-out-str (jit/explain #'add)) 0 26) {ADD} (:state (jit/status #'add))"#
    );
    let run = Sandbox::new().input(forms).run(&[]);
    let failure =
        r#"[:failed (:zig/compile-failed user/add [x :i64 :ret :i64] 1) "undeclared identifier" "x + typo"]"#;
    assert_eq!(values(&run), ["3", failure, "\"Could not compile user/add\"", ":compiled"], "{run:?}");
    let report: Vec<_> = run.error().lines().collect();
    assert_eq!(report[0], "Could not compile user/add [x :i64 :ret :i64]");
    assert!(report[1].starts_with("Generated source: /") && report[2].contains("error: use of"), "{run:?}");
}

fn every_inspection_works() {
    let forms = r#"(defnz add [x :i64 y :i64] "_ = x + y;")
        (jit/source #'add) (jit/signature #'add) (jit/symbol #'add) ((juxt :signature :options) (jit/spec #'add))
        (map #(some? (re-find %2 (%1 #'add))) [jit/generated-source jit/ir jit/disassemble #(with-out-str (jit/explain %))]
             [#"(?s)_ = x \+ y;.*export fn clj_fn_user_add" #"call_indirect" #"ret" #"library\.so"])
        (def folder (.getParentFile (java.io.File. (jit/library #'add)))) (sort (.list folder))
        (= (:hash (jit/spec #'add)) (:hash (read-string (slurp (str folder "/manifest.edn")))))
        (.endsWith (str folder) (str "/cache/" (:target (jit/spec #'add)) "/user/add-" (:hash (jit/spec #'add))))
        (defnz add [x :i64 y :i64] "_ = x + y;") (:origin (jit/status #'add)) (:origin (jit/recompile! #'add))
        (jit/clean!) (.exists folder) (add 1 2)"#;
    let expected = [
        "\"_ = x + y;\"",
        "[x :i64 y :i64]",
        "\"clj_fn_user_add\"",
        r#"[[x :i64 y :i64 :ret :void] {:optimize :safe, :zig-version "0.15.2"}]"#,
        "(true true true true)",
        r#"("library.so" "manifest.edn" "source.zig")"#,
        "true",
        "true",
        ":cache",
        ":jit",
        "nil",
        "false",
        "nil",
    ];
    let run = Sandbox::new().input(forms).run(&[]);
    assert_eq!(values(&run), expected, "{run:?}");
}

fn the_hash_covers_all_that_decides_the_code() {
    let forms = r#"(defn seen [v] [(v) (:origin (jit/status v))])
        (defz k "const k = 1;") (seen (defnz f [:ret :i64] "return k;")) (seen (defnz f "Doc." [:ret :i64] "return k;"))
        (seen (defnz f [:ret :i32] "return k;")) (seen (defnz f [:ret :i64] "return -k;"))
        (seen (defnz f {:optimize :fast} [:ret :i64] "return k;"))
        (defz k "const k = 2;") (seen (defnz f [:ret :i64] "return k;"))"#;
    let expected = ["[1 :jit]", "[1 :cache]", "[1 :jit]", "[-1 :jit]", "[1 :jit]", "[2 :jit]"];
    assert_eq!(values(&Sandbox::new().input(forms).run(&[])), expected);
}

fn the_cache_needs_no_zig_and_a_damaged_library_is_made_again() {
    let sandbox = Sandbox::new().file("my/lib.clj", LIBRARY);
    let run = |sandbox: &Sandbox| sandbox.run(&["-cp", ".", "-m", "my.lib"]).output().to_owned();
    assert_eq!(run(&sandbox), "3 :panic :jit\n");
    let files = walkdir::WalkDir::new(sandbox.path("cache")).into_iter().flatten();
    files
        .filter(|file| file.file_name() == "library.so")
        .for_each(|file| fs::write(file.path(), "").unwrap());
    assert_eq!(run(&sandbox), "3 :panic :jit\n");
    assert_eq!(run(&without_zig(sandbox)), "3 :panic :cache\n");
}

fn baked_libraries_need_no_zig() {
    let author = Sandbox::new().file("src/my/lib.clj", LIBRARY).file("s.clj", format!("{LIBRARY} (-main)"));
    assert_eq!(author.run(&["-cp", "src", "bake", "my.lib", "-o", "src"]).output().lines().count(), 2);
    author.run(&["-cp", "src", "build", "-m", "my.lib", "-o", "app"]).output();
    author.run(&["build", "s.clj", "-o", "script"]).output();
    assert_eq!(author.run(&["-cp", "src", "-m", "my.lib"]).output(), "3 :panic :cache\n");

    let user = without_zig(Sandbox::new());
    for name in ["src", "app", "script"] {
        fs::rename(author.path(name), user.path(name)).unwrap();
    }
    drop(author);
    assert_eq!(user.run(&["-cp", "src", "-m", "my.lib"]).output(), "3 :panic :baked\n");
    // A built program is also a jar of its class path.
    assert_eq!(user.run(&["-cp", "app", "-m", "my.lib"]).output(), "3 :panic :baked\n");
    for executable in ["app", "script"] {
        assert_eq!(user.run_program(user.path(executable), &[]).output(), "3 :panic :baked\n");
    }
}

/// A baked library is found by its hash, so a change to that would orphan those that are published.
fn the_hash_of_a_baked_library_stays_the_same() {
    let source = r#"(ns fast (:require [clj-jit.native :refer [defnz]]))
        (defnz ones [n :u64 :ret :u8] "return @popCount(n);")"#;
    let run = Sandbox::new().file("src/fast.clj", source).run(&["-cp", "src", "bake", "fast", "-o", "out"]);
    assert_eq!(
        run.output(),
        "out/clj-jit/native/x86_64-linux-gnu/fast/ones-d9480f29bdbccae9bf4df91459ae6335\n"
    );
}

fn a_missing_or_different_toolchain_says_what_to_install() {
    let missing = without_zig(Sandbox::new().input(ADD));
    let different =
        Sandbox::new().input(ADD).file("old", "#!/bin/sh\necho 0.14.1\n").env("CLJ_JIT_ZIG", "./old");
    fs::set_permissions(different.path("old"), fs::Permissions::from_mode(0o755)).unwrap();
    for (sandbox, code, problem) in [
        (missing, ":zig/not-found", "no zig on the PATH"),
        (different, ":zig/wrong-version", "version 0.14.1"),
    ] {
        let run = sandbox.run(&["--error-format", "edn"]);
        let wanted = [code, problem, "pip install ziglang==0.15.2"];
        assert!(wanted.iter().all(|part| run.error().contains(part)), "{run:?}");
    }
}

fn trial(name: &str, is_ignored: bool, test: impl FnOnce() + Send + 'static) -> Trial {
    let run = || {
        test();
        Ok(())
    };
    Trial::test(name, run).with_ignored_flag(is_ignored)
}

fn main() {
    let lacks_zig = common::zig_is_missing().inspect(|advice| eprintln!("{advice}")).is_some();
    macro_rules! trials {
        ($is_ignored:expr; $($test:ident),*) => { [$(trial(stringify!($test), $is_ignored, $test)),*] };
    }
    let mut trials = Vec::from(trials![lacks_zig;
        a_redefinition_reaches_callers_that_are_optimised,
        a_failed_compile_is_reported_and_keeps_the_last_good_function,
        every_inspection_works,
        the_hash_covers_all_that_decides_the_code,
        the_cache_needs_no_zig_and_a_damaged_library_is_made_again,
        baked_libraries_need_no_zig
    ]);
    let is_other_target = !cfg!(all(target_arch = "x86_64", target_env = "gnu"));
    trials.extend(trials![lacks_zig || is_other_target; the_hash_of_a_baked_library_stays_the_same]);
    trials.extend(trials![false; a_missing_or_different_toolchain_says_what_to_install]);
    let calls = CALLS.lines().filter_map(|line| line.strip_prefix("(deftest "));
    trials.extend(
        calls.map(|name| trial(name, lacks_zig && !name.ends_with("need-no-zig"), || check_call(name))),
    );
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
