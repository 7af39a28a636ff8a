//! `clj-jit test`: finds and runs `clojure.test` namespaces.

use std::path::{Path, PathBuf};

use clj_engine::Script;
use clj_engine::session::{call, require_lib, requiring_resolve};
use clj_runtime::{Namespace, Result, Value, keyword, list, throw};

use crate::Success;

pub fn class_path(folders: &[PathBuf]) -> Vec<PathBuf> {
    folders.iter().cloned().chain([PathBuf::from("src")]).collect()
}

/// Loads one file, as its namespace if it is where `require` would look, so that it is loaded only once.
fn load(folder: &Path, file: &Path) -> Result<()> {
    let text = clj_engine::read_source(file.display(), std::fs::File::open(file))?;
    let expected = file
        .strip_prefix(folder)
        .unwrap_or(file)
        .with_extension("")
        .to_string_lossy()
        .replace('/', ".")
        .replace('_', "-");
    let declared = crate::syntax::tokens(&text, 0).any(|token| text[token.span] == expected);
    if declared { require_lib(&expected) } else { Script::open(file)?.load().map(drop) }
}

fn has_tests(namespace: &clj_runtime::Ref<Namespace>) -> Result<bool> {
    if namespace.name().starts_with("clojure.") || namespace.name().starts_with("clj-jit.") {
        return Ok(false);
    }
    let mut vars = namespace.mappings().into_iter().filter_map(|(name, _)| namespace.interned(&name));
    vars.try_fold(false, |found, var| Ok(found || var.metadata()?.get(keyword!("test"))?.is_some()))
}

pub fn run(folders: &[PathBuf]) -> Result<Success> {
    for folder in folders {
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let file =
                entry.map_err(|error| throw!(IO_EXCEPTION, "Cannot look for tests: {error}"))?.into_path();
            if file.extension().is_some_and(|extension| extension == "clj" || extension == "cljc") {
                load(folder, &file)?;
            }
        }
    }
    let mut tested = Vec::new();
    for namespace in Namespace::all() {
        tested.extend(has_tests(&namespace)?.then(|| Value::from(namespace)));
    }
    if tested.is_empty() {
        let folders: Vec<_> = folders.iter().map(|folder| folder.display().to_string()).collect();
        return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No tests were found in {}", folders.join(", ")));
    }
    let summary = requiring_resolve("clojure.test", "run-tests")?.as_value().apply(list::from_vec(tested))?;
    Ok(call("clojure.test", "successful?", [summary])?.is_truthy())
}
