//! `clj-jit test`: finds and runs `clojure.test` namespaces.

use std::path::{Path, PathBuf};

use clj_engine::Script;
use clj_engine::session::{call, require_lib};
use clj_runtime::{Keyword, Result, Value, function, map, throw};

use crate::Success;
use crate::program::strings;

#[derive(clap::Args)]
pub struct Choices {
    /// The folders, which also go on the class path with src
    #[arg(default_value = "test")]
    folders: Vec<PathBuf>,
    /// Run only the tests of this namespace
    #[arg(short, long = "namespace", value_name = "NAME")]
    namespaces: Vec<String>,
    /// Run only this test
    #[arg(short, long = "var", value_name = "NAMESPACE/NAME")]
    vars: Vec<String>,
    /// Run only the tests that have this key in their metadata, or in their namespace's
    #[arg(short, long, value_name = "KEY")]
    include: Vec<String>,
    /// Leave out the tests that have this key
    #[arg(short, long, value_name = "KEY")]
    exclude: Vec<String>,
    /// Stop after the first test that fails
    #[arg(long)]
    fail_fast: bool,
    /// Also write the results as JUnit's XML
    #[arg(long, value_name = "FILE")]
    junit: Option<String>,
    /// Keep running: reload each file that changes, and rerun the tests that depend on it
    #[arg(long)]
    watch: bool,
}

impl Choices {
    pub fn class_path(&self) -> Vec<PathBuf> {
        self.folders.iter().cloned().chain([PathBuf::from("src")]).collect()
    }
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

fn load_all(folders: &[PathBuf]) -> Result<()> {
    for folder in folders {
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let file =
                entry.map_err(|error| throw!(IO_EXCEPTION, "Cannot look for tests: {error}"))?.into_path();
            if file.extension().is_some_and(|extension| extension == "clj" || extension == "cljc") {
                load(folder, &file)?;
            }
        }
    }
    Ok(())
}

pub fn run(choices: Choices) -> Result<Success> {
    let Choices { folders, namespaces, vars, include, exclude, fail_fast, junit, watch } = choices;
    let folders = strings(folders.iter().map(|folder| folder.display().to_string()).collect());
    let load = function::from_fn(folders.clone(), |folders, _| {
        let folders =
            folders.iter().map(|folder| Ok(folder?.to_string().into())).collect::<Result<Vec<_>>>()?;
        load_all(&folders).map(|()| Value::NIL)
    });
    let report = function::from_fn(Value::NIL, |_, exceptions| {
        exceptions.iter().for_each(crate::reporting::report);
        Ok(Value::NIL)
    });
    let entries = [
        ("folders", folders),
        ("load", load),
        ("report", report),
        ("namespaces", strings(namespaces)),
        ("vars", strings(vars)),
        ("include", strings(include)),
        ("exclude", strings(exclude)),
        ("fail-fast?", fail_fast.into()),
        ("junit", junit.into()),
    ];
    let options = entries
        .into_iter()
        .try_fold(map::empty(), |all, (key, value)| all.assoc(Keyword::parse(key).into(), value))?;
    Ok(call("clj-jit.test-runner", if watch { "watch" } else { "run" }, [options])?.is_truthy())
}
