//! Links the program at a fixed address on Linux. The loader would otherwise rewrite every table of pointers at each
//! start, also those of the classes and libraries that a script never uses.

fn main() {
    println!("cargo::rerun-if-changed=repl/build.rs");
    let is = |name, value| std::env::var(name).is_ok_and(|own| own == value);
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
