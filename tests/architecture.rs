//! The code keeps to what `docs/architecture.md` says of it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const PAGE: &str = include_str!("../docs/architecture.md");

/// The dependencies that a phrase of the map's last column rules out, by how their names start.
fn packages_meant_by(phrase: &str) -> &'static [&'static str] {
    match phrase {
        "" => &[],
        "any compiler" | "the compiler" | "evaluation" => &["clj-analyzer", "clj-backend", "clj-engine"],
        "compiler internals" => &["clj-analyzer", "clj-backend"],
        "Cranelift" => &["cranelift", "clj-backend"],
        "the IR" => &["clj-analyzer"],
        "values" => &["clj-runtime"],
        "any Java class" => &["clj-java"],
        "forms" => &["clj-reader"],
        "macros" => &["clj-engine"],
        "the prelude" => &["clj-prelude"],
        "the terminal" => &["rustyline", "terminal_size"],
        _ => panic!("say here which packages {phrase:?} means"),
    }
}

/// A row of the map that is a package.
struct Package {
    name: String,
    dependencies: Vec<String>,
    must_not_know: &'static str,
}

fn packages() -> Vec<Package> {
    let map = PAGE.split("\n## ").find(|section| section.starts_with("Map")).unwrap();
    let package = |row: &'static str| {
        let cells: Vec<_> = row.strip_prefix("| `")?.split('|').map(str::trim).collect();
        let folder = cells[0].trim_end_matches('`').replace("repl/", "");
        let manifest = fs::read_to_string(Path::new(ROOT).join(folder).join("Cargo.toml")).ok()?;
        let is_used =
            |table: &&str| table.starts_with("dependencies]") || table.starts_with("build-dependencies]");
        let lines = manifest.split("\n[").filter(is_used).flat_map(|table| table.lines().skip(1));
        Some(Package {
            name: manifest.split('"').nth(1)?.into(),
            dependencies: lines.filter_map(|line| Some(line.split_once([' ', '.'])?.0.into())).collect(),
            must_not_know: cells[2],
        })
    };
    map.lines().filter_map(package).collect()
}

#[test]
fn the_map_has_every_crate() {
    let crates =
        fs::read_dir(Path::new(ROOT).join("crates")).unwrap().map(|entry| entry.unwrap().file_name());
    let crates = crates.map(|folder| format!("clj-{}", folder.display()));
    let all: BTreeSet<_> = crates.chain(["clj-prelude".into(), "clj-jit".into()]).collect();
    assert_eq!(packages().into_iter().map(|package| package.name).collect::<BTreeSet<_>>(), all);
}

#[test]
fn a_crate_uses_only_those_above_it_and_nothing_that_it_must_not_know() {
    let packages = packages();
    for (row, Package { name, dependencies, must_not_know }) in packages.iter().enumerate() {
        assert!(!dependencies.is_empty() || name == "clj-jdk", "{name}");
        let forbidden: Vec<_> = must_not_know.split(", ").flat_map(packages_meant_by).collect();
        for used in dependencies {
            assert!(packages[row..].iter().all(|below| below.name != *used), "{name} is above {used}");
            assert!(!forbidden.iter().any(|start| used.starts_with(**start)), "{name} must not know {used}");
            assert!(!used.starts_with("cranelift") || name == "clj-backend", "{name} uses {used}");
        }
    }
}

#[test]
fn the_unsafe_modules_are_those_named() {
    let sentence = PAGE.split_once("`unsafe` is denied").unwrap().1.split_once('.').unwrap().0;
    let modules_in = |clause: &str| {
        let (owner, modules) = clause.split_once("'s").unwrap();
        let owner = owner.split_whitespace().last().unwrap();
        modules.split('`').skip(1).step_by(2).map(|module| format!("{owner}/{module}")).collect::<Vec<_>>()
    };
    let named: BTreeSet<_> = sentence.split(';').flat_map(modules_in).collect();

    let folders =
        ["crates", "prelude", "repl"].map(|folder| walkdir::WalkDir::new(Path::new(ROOT).join(folder)));
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().into_path());
    let module_of = |path: &Path| {
        let relative = path.strip_prefix(ROOT).unwrap().with_extension("");
        let parts =
            relative.iter().filter_map(|part| part.to_str()).filter(|part| !["crates", "src"].contains(part));
        parts.take(2).collect::<Vec<_>>().join("/")
    };
    let allowing =
        files.filter(|path| fs::read_to_string(path).is_ok_and(|text| text.contains("allow(unsafe_code")));
    assert_eq!(allowing.map(|path| module_of(&path)).collect::<BTreeSet<_>>(), named);
}

/// They share one namespace, in which a second definition would silently replace the first.
#[test]
fn the_java_classes_in_the_prelude_define_no_name_twice() {
    let files = walkdir::WalkDir::new(Path::new(ROOT).join("prelude/clj_jit/java"));
    let texts = files.into_iter().filter_map(|entry| fs::read_to_string(entry.unwrap().path()).ok());
    let mut names = BTreeSet::new();
    for line in texts.collect::<String>().lines() {
        let mut words = line.split(' ').filter(|word| !word.starts_with('^'));
        if let (Some("(def" | "(defn" | "(defn-" | "(defmacro"), Some(name)) = (words.next(), words.next()) {
            assert!(names.insert(name.to_owned()), "{name} is defined twice");
        }
    }
    assert!(names.contains("required"));
}

/// `cargo install --git` looks in every folder that is not hidden, and must find one program to install.
#[test]
fn only_the_root_package_has_an_executable() {
    let is_searched = |entry: &walkdir::DirEntry| {
        entry.file_name() != "target" && !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let folders = walkdir::WalkDir::new(ROOT).min_depth(1).into_iter().filter_entry(is_searched);
    for folder in folders.map(|entry| entry.unwrap().into_path()) {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        assert!(!manifest.contains("[[bin]]") && !folder.join("src/main.rs").exists(), "{folder:?}");
    }
}

/// The specification names these, and each must be used by the code as well as listed.
#[test]
fn the_workspace_uses_the_specified_packages() {
    let specified = [
        ("cranelift-codegen", "crates/backend", "src/compiler.rs"),
        ("cranelift-frontend", "crates/backend", "src/translate/mod.rs"),
        ("cranelift-jit", "crates/backend", "src/module.rs"),
        ("cranelift-module", "crates/backend", "src/module.rs"),
        ("target-lexicon", "crates/backend", "src/compiler.rs"),
        ("im", "crates/analyzer", "src/optimise/known.rs"),
        ("mimalloc", "crates/runtime", "src/heap/usage.rs"),
        ("rustyline", ".", "repl/terminal/mod.rs"),
    ];
    for (package, folder, user) in specified {
        let read = |file| fs::read_to_string(Path::new(ROOT).join(folder).join(file)).unwrap();
        let is_listed = |line: &str| line.split([' ', '.']).next() == Some(package);
        assert!(read("Cargo.toml").lines().any(is_listed), "{folder} does not list {package}");
        assert!(read(user).contains(&format!("{}::", package.replace('-', "_"))), "{user} lacks {package}");
    }
}
