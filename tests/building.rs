//! `build` and `emit`.

mod common;

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use common::Sandbox;

/// Builds with `arguments`, then moves the executable to an empty folder. Also gives what building printed.
fn built(sandbox: Sandbox, arguments: &[&str]) -> (Sandbox, String) {
    let printed = sandbox.run(&[&["build", "-o", "app"], arguments].concat()).output().to_owned();
    let empty = Sandbox::new();
    fs::rename(sandbox.path("app"), empty.path("app")).unwrap();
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
    assert_eq!(printed, ":lib\nPacked 2 files from src\n  my/app.clj\n  my/lib.clj\n");
    assert_eq!(run(&empty, &["a"]).output(), ":lib\n:app\n[\"a\" \"a\"] [1 1]\n");
}

#[test]
fn a_damaged_program_is_not_run() {
    let (empty, _) = built(Sandbox::new().file("s.clj", r#"(println "in the image")"#), &["s.clj"]);
    let mut bytes = fs::read(empty.path("app")).unwrap();
    let place = memchr::memmem::rfind(&bytes, b"in the image").unwrap();
    bytes[place] ^= 1;
    empty.write("app", &bytes);
    assert!(run(&empty, &[]).error().contains("This executable is damaged"));
    empty.write("app", &bytes[..place]);
    assert!(run(&empty, &["-e", "1"]).error().contains("This executable is damaged"));
}

#[test]
fn a_stripped_program_runs_and_one_without_its_sections_refuses() {
    let script = r#"(print (slurp (clojure.java.io/resource "note.txt")))"#;
    let sandbox = Sandbox::new().file("s.clj", script).file("resources/note.txt", "kept");
    let empty = built(sandbox, &["-cp", "resources", "s.clj"]).0.input("(println :evaluated)");
    empty.run_program("strip", &["app"]).output();
    assert_eq!(run(&empty, &[]).output(), "kept");
    empty.run_program("strip", &["--remove-section=.clj-jit.*", "app"]).output();
    let refusal = run(&empty, &[]);
    assert!(
        refusal.error().contains("This executable is damaged") && refusal.stdout.is_empty(),
        "{refusal:?}"
    );
}

#[test]
fn a_file_that_a_test_has_written_can_run_while_other_tests_fork() {
    let write_and_run = || {
        let sandbox = Sandbox::new().file("script", "");
        fs::set_permissions(sandbox.path("script"), Permissions::from_mode(0o755)).unwrap();
        for _ in 0..50 {
            sandbox.write("script", format!("#!/bin/sh\necho ran\n#{}", "-".repeat(100_000)));
            assert_eq!(sandbox.run_program(sandbox.path("script"), &[]).output(), "ran\n");
        }
    };
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(write_and_run))));
}

/// A project with every kind of file that should stay out of an executable.
fn untidy_project() -> Sandbox {
    let names = [
        "lib.cljc",
        "secret.txt",
        "earlier-app",
        ".env",
        "lib.clj~",
        "#lib.clj#",
        "public/a.css",
        "public/a.css.bak",
        "public/.hidden",
        ".well-known/id",
        "resources/note.txt",
        "resources/note.txt~",
        "resources/A.class",
    ];
    let sandbox =
        Sandbox::new().file("outside/far.clj", "").file("own/main.clj", "(ns main) (defn -main [])");
    names.iter().for_each(|name| sandbox.write(&format!("own/{name}"), name));
    for (link, target) in [
        ("resources/same.txt", "note.txt"),
        ("resources/leak.txt", "../secret.txt"),
        ("resources/folder", "../../outside"),
        ("far.clj", "../outside/far.clj"),
        ("env.clj", ".env"),
    ] {
        symlink(target, sandbox.path("own").join(link)).unwrap();
    }
    sandbox
}

/// Builds from within `folder`.
fn build_in(sandbox: &Sandbox, folder: &str, arguments: &str) -> common::Run {
    let line = format!(r#"cd {folder} && exec "$0" --no-cache build -o "$HOME/app" {arguments}"#);
    sandbox.run_program("sh", &["-c", &line, common::CLJ_JIT])
}

/// The names in the jar of a program that is built from within `folder`.
fn packed(sandbox: &Sandbox, folder: &str, arguments: &str) -> String {
    build_in(sandbox, folder, arguments).output();
    let mut jar = zip::ZipArchive::new(fs::File::open(sandbox.path("app")).unwrap()).unwrap();
    let names = (0..jar.len()).map(|index| jar.by_index(index).unwrap().name().unwrap().to_string());
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_projects_own_folder_gives_only_sources() {
    let sandbox = untidy_project();
    assert_eq!(packed(&sandbox, "own", "-cp . -m main"), "lib.cljc main.clj");
    assert_eq!(packed(&sandbox, "own/public", "-cp .. -m main"), "lib.cljc main.clj");
    sandbox.write("own/deps.edn", r#"{:paths ["." "resources"]}"#);
    assert_eq!(packed(&sandbox, ".", "-cp own -m main"), "lib.cljc main.clj");
    assert_eq!(packed(&sandbox, "own", "-m main"), "lib.cljc main.clj note.txt same.txt");
}

#[test]
fn more_is_packed_by_name_but_never_a_backup_or_a_link_out() {
    let sandbox = untidy_project();
    assert_eq!(
        packed(&sandbox, "own", "-cp . -m main --include ./public/ --include .well-known/id"),
        ".well-known/id lib.cljc main.clj public/a.css"
    );
    assert_eq!(
        packed(&sandbox, "own", "-cp . -m main --include ."),
        "earlier-app lib.cljc main.clj public/a.css resources/leak.txt resources/note.txt resources/same.txt secret.txt"
    );
    for name in ["absent", "lib.clj~", "far.clj", "../outside", "resources/folder"] {
        let run = build_in(&sandbox, "own", &format!("-cp . -m main --include {name}"));
        assert!(run.error().contains(&format!("--include {name} names nothing")), "{run:?}");
    }
}

#[test]
fn building_says_what_it_packed() {
    let expected = "\
Packed 2 files from resources
  note.txt
  same.txt
Left out resources/folder: it links to what is not packed
Left out resources/leak.txt: it links to what is not packed
Packed 2 files from .
  lib.cljc
  main.clj
Left out 4 files from .: it gives only sources, and what --include names
Left out ./env.clj: it links to what is not packed
Left out ./far.clj: it links to what is not packed
Left out ./resources/folder: it links to what is not packed
";
    assert_eq!(build_in(&untidy_project(), "own", "-cp resources:. -m main").output(), expected);
}

#[test]
fn a_thread_that_a_namespace_starts_holds_nothing_up() {
    let sandbox = Sandbox::new()
        .file("src/lib.clj", "(ns lib) (.start (Thread. (fn [] @(promise)))) (future @(promise))")
        .file("s.clj", "(require 'lib) (println :ran) (System/exit 0)");
    sandbox.run(&["-cp", "src", "emit", "s.clj"]).output();
    let (empty, _) = built(sandbox, &["-cp", "src", "s.clj"]);
    assert_eq!(run(&empty, &[]).output(), ":ran\n");
}

#[test]
fn a_namespace_that_exits_as_it_loads_is_a_failure() {
    for lib in ["(ns lib) (System/exit 0)", "(ns lib) (.halt (Runtime/getRuntime) 0)"] {
        let sandbox = Sandbox::new().file("src/lib.clj", lib).file("s.clj", "(require 'lib)");
        for command in
            [&["build", "s.clj", "-o", "app"][..], &["emit", "s.clj"], &["bake", "lib", "-o", "app"]]
        {
            assert!(sandbox.run(&[&["-cp", "src"], command].concat()).error().contains("System/exit"));
            assert!(!sandbox.path("app").exists());
        }
    }
}

#[test]
fn declarations_count_inside_do_and_macros_and_nothing_else_runs() {
    let script = r#"
        (ns s (:refer-clojure :exclude [load]))
        (defmacro need [lib alias] `(do (println :effect) (require '[~lib :as ~alias])))
        (defmacro need-sets [] '(need clojure.set sets))
        (defmacro defpoint [name] `(defrecord ~name [~'x]))
        (defn load [] (println :own))
        (need-sets)
        (do (clojure.core/require '[clojure.string :refer [upper-case]]) (defpoint P))
        (load)
        (prn (sets/union #{1}) (upper-case "a") (.x (P. 2)))"#;
    let (empty, printed) = built(Sandbox::new().file("s.clj", script), &["s.clj"]);
    assert_eq!(printed, "");
    assert_eq!(run(&empty, &[]).output(), ":effect\n:own\n#{1} \"A\" 2\n");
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
