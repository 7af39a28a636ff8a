//! Runs every case under `tests/conformance` as its own process, and compares what it prints with
//! what JVM Clojure printed, both as usual and with every function optimised at once.
//! The format is described in `tests/tools/conform`.

mod common;

use std::path::Path;

use common::Sandbox;
use libtest_mimic::{Arguments, Failed, Trial};

fn check(script: &str, expected: &str, check_heap: bool, optimise: bool) -> Result<(), Failed> {
    let sandbox = Sandbox::new().file("case.clj", script);
    let sandbox = if check_heap { sandbox.env("CLJ_JIT_CHECK_HEAP", "1") } else { sandbox };
    let sandbox = sandbox.env("CLJ_JIT_OPTIMISE_EAGERLY", &optimise.to_string());
    // The cases that are too large to be checked are those that must stay within a small heap.
    let limit: &[_] = if check_heap { &[] } else { &["--max-heap", "200m"] };
    let run = sandbox.run(&[limit, &["--no-cache", "case.clj"]].concat());
    if run.status != Some(0) {
        return Err(format!("exit {:?}\n{}", run.status, run.stderr).into());
    }
    let (expected, actual) = (expected.trim_end_matches('\n'), run.stdout.trim_end_matches('\n'));
    if expected == actual { Ok(()) } else { Err(format!("expected:\n{expected}\nactual:\n{actual}").into()) }
}

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/conformance");
    let mut trials = Vec::new();
    for entry in walkdir::WalkDir::new(&root).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|extension| extension != "cases") {
            continue;
        }
        let group = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
        // The checking allocator is too slow for the cases that allocate billions of objects.
        let check_heap = !group.starts_with("scale/");
        for case in format!("\n{}", std::fs::read_to_string(&path).unwrap()).split("\n### ").skip(1) {
            let (name, body) = case.split_once('\n').unwrap();
            let (script, expected) = body.split_once("--- stdout\n").expect("a case with no recorded output");
            for (suffix, optimise) in [("", false), (" (optimised)", true)] {
                let (script, expected) = (script.to_owned(), expected.to_owned());
                let run = move || check(&script, &expected, check_heap, optimise);
                trials.push(Trial::test(format!("{group}/{name}{suffix}"), run));
            }
        }
    }
    assert!(!trials.is_empty());
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
