//! Wrong arguments give a value or an exception. `tools/hostile.clj` makes longer runs.

mod common;

use common::{CLJ_JIT, Sandbox};

const TOOLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools");

#[test]
fn no_call_panics_or_hangs() {
    let only = r"^(special-forms|clojure\.(core|string|set|edn)|java\.lang\.(String|Math|Long))$";
    let arguments = ["-cp", TOOLS, "-m", "hostile", "--binary", CLJ_JIT, "--calls", "10", "--only", only];
    let run = Sandbox::new().run(&arguments);
    assert!(run.output().ends_with(" calls, 0 failed\n"), "{run:?}");
}
