//! Bakes the Clojure sources beside this file into an image, by loading them with the engine.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use clj_engine::diagnostic::{Diagnostic, Rendering};
use clj_engine::{Cpu, Prelude, Settings, image};

const SOURCE_FOLDERS: [&str; 2] = ["clojure", "clj_jit"];

/// The namespace that a file declares. A file with no `ns` form is a part that another one loads.
fn namespace_of(path: &Path) -> Option<String> {
    let source = fs::read_to_string(path).ok()?;
    source.lines().find(|line| line.starts_with('('))?.starts_with("(ns ").then_some(())?;
    Some(path.with_extension("").to_str()?.replace('/', ".").replace('_', "-"))
}

fn main() -> Result<(), Box<dyn Error>> {
    if env::var("TARGET")? != env::var("HOST")? {
        return Err("the prelude is baked by running it, so clj-jit cannot be cross-compiled".into());
    }
    let folders = SOURCE_FOLDERS.into_iter().filter(|folder| Path::new(folder).exists());
    let folders = folders.inspect(|folder| println!("cargo::rerun-if-changed={folder}"));
    let files = folders.flat_map(|folder| walkdir::WalkDir::new(folder).sort_by_file_name()).flatten();
    let namespaces: Vec<_> = files.filter_map(|file| namespace_of(file.path())).collect();
    // This program holds the whole compiler and runtime, so its bytes identify them.
    let compiler = fs::read(env::current_exe()?)?;
    let prelude = Prelude::Source(env::current_dir()?);
    let settings = Settings {
        prelude,
        program: None,
        class_path: Vec::new(),
        properties: Vec::new(),
        cache: None,
        cpu: Cpu::Baseline,
        hot_calls: i64::MAX,
    };
    let bake = move || {
        image::bake(settings, &namespaces, &compiler)
            .map_err(|thrown| Diagnostic::of(&thrown.take()).render(Rendering::Plain))
    };
    let image = clj_runtime::context::spawn(bake)?.join().map_err(|_| "the engine panicked")?;
    let image =
        image.inspect_err(|report| eprintln!("{report}")).map_err(|_| "the prelude failed to load")?;
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("prelude.image"), image)?)
}
