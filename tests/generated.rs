//! Generated programs print the same in every execution mode. `tools/generate.clj` makes longer runs.

mod common;

use common::{CLJ_JIT, Sandbox};

const TOOLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools");

#[test]
fn execution_modes_agree() {
    let run = Sandbox::new().run(&["-cp", TOOLS, "-m", "generate", "--binary", CLJ_JIT, "--count", "12"]);
    assert_eq!(run.output(), "12 programs, 0 failed\n");
}

#[test]
fn execution_modes_agree_on_programs_with_threads() {
    let options = ["--threads", "--binary", CLJ_JIT, "--count", "60", "--shrink", "false"];
    let run = Sandbox::new().run(&[&["-cp", TOOLS, "-m", "generate"], &options[..]].concat());
    assert_eq!(run.output(), "60 programs, 0 failed\n");
}
