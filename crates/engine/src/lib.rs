//! Evaluation: it joins the reader, the analyzer and the backend, and decides where code comes from.
//! That is an [`Image`], else the cache, else the compiler. It knows no terminal and no prelude.
//!
//! Namespaces belong to the process, so there is one engine, which [`start`] sets up.

mod builtins;
mod cache;
mod class_path;
pub mod completion;
pub mod diagnostic;
mod eval;
mod failures;
mod function;
pub mod image;
mod inspect;
mod library;
pub mod listing;
mod load;
mod native;
mod rehearsal;
mod script;
pub mod session;
mod sources;
pub mod stored;
mod tiers;
pub mod timings;

use std::path::PathBuf;
use std::sync::OnceLock;

pub use class_path::files_to_pack;
pub use clj_analyzer::ir::Position;
use clj_backend::Compiler;
pub use clj_backend::{Cpu, write_perf_map};
pub use clj_host::Jar;
pub use clj_native::bake_into;
use clj_runtime::namespace::CORE;
use clj_runtime::{Result, throw};
pub use eval::{Mode, Origin, eval};
use image::Image;
pub use load::require;
pub use script::{Script, not_utf8, read_form, read_source};

/// The file of a form that came from none.
pub const NO_FILE: &str = "NO_SOURCE_PATH";

/// By about this many calls, optimising a function would have paid for itself.
pub const HOT_CALLS: i64 = 20_000;

/// Where the built-in library comes from.
pub enum Prelude {
    /// An image of it.
    Baked(&'static Image),
    /// A folder of its sources.
    Source(PathBuf),
}

/// How to set up the engine.
pub struct Settings {
    /// The built-in library.
    pub prelude: Prelude,
    /// A program's own precompiled namespaces.
    pub program: Option<&'static Image>,
    /// The folders and jars that `require` searches.
    pub class_path: Vec<PathBuf>,
    /// System properties, beyond those that every program has.
    pub properties: Vec<(String, String)>,
    /// The folder of the code cache. It is used only beside a baked prelude, which identifies the build.
    pub cache: Option<PathBuf>,
    /// The processors that new code is for.
    pub cpu: Cpu,
    /// How many calls make a function hot. [`HOT_CALLS`] suits most programs.
    pub hot_calls: i64,
}

struct Engine {
    settings: Settings,
    compiler: Compiler,
    cache: Option<cache::Cache>,
}

static ENGINE: OnceLock<Engine> = OnceLock::new();

fn engine() -> &'static Engine {
    ENGINE.get().expect("the engine is started before anything is evaluated")
}

/// Sets up the engine and `clojure.core`. Call it once, on a thread from [`clj_runtime::context::spawn`].
pub fn start(settings: Settings) -> Result<()> {
    let cache = match (&settings.prelude, &settings.cache) {
        (Prelude::Baked(image), Some(folder)) => Some(cache::Cache::new(folder.clone(), image.build())),
        _ => None,
    };
    let compiler = Compiler::new(settings.cpu);
    ENGINE
        .set(Engine { settings, compiler, cache })
        .map_err(|_| throw!(ILLEGAL_STATE_EXCEPTION, "Already started"))?;
    clj_runtime::class::install(&library::CLASSES);
    clj_host::add_properties(|| {
        let class_path = ("java.class.path".into(), class_path_text());
        engine().settings.properties.iter().cloned().chain([class_path]).collect()
    });
    clj_runtime::process::before_exit(save_cache);
    library::install();
    require(CORE, false)?;
    load::data_readers()
}

fn save_cache() {
    if let Some(cache) = ENGINE.get().and_then(|engine| engine.cache.as_ref()) {
        cache.save();
    }
}

/// The folders and jars that `require` searches.
pub fn class_path() -> &'static [PathBuf] {
    &engine().settings.class_path
}

/// The same, separated by colons.
pub fn class_path_text() -> String {
    class_path().iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(":")
}
