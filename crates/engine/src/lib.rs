//! Evaluation: it joins the reader, the analyzer and the backend, and decides where code comes from.
//! That is an [`Image`], else the cache, else the compiler. It knows no terminal and no prelude.
//!
//! Namespaces belong to the process, so there is one engine, which [`start`] sets up.

mod builtins;
mod cache;
mod class_path;
mod companions;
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
mod package;
mod prelude;
pub mod profiler;
mod rehearsal;
mod script;
pub mod session;
mod sources;
pub mod stored;
mod tiers;
pub mod timings;

use std::path::PathBuf;
use std::sync::OnceLock;

pub use clj_analyzer::ir::Position;
use clj_backend::Compiler;
pub use clj_backend::{Cpu, write_perf_map};
use clj_builtins as _; // The linker gathers its declarations.
pub use clj_jar::Jar;
pub use clj_native::bake_into;
use clj_runtime::concurrent::Thread;
use clj_runtime::namespace::CORE;
use clj_runtime::{Result, throw};
use diagnostic::{Diagnostic, Rendering};
pub use eval::{Mode, Origin, eval};
use image::{Baked, Image};
pub use load::require;
pub use package::Package;
pub use prelude::JAVA;
pub use script::{Script, not_utf8, read_form, read_source};

/// The file of a form that came from none.
pub const NO_FILE: &str = "NO_SOURCE_PATH";

/// By about this many calls, optimising a function would have paid for itself.
pub const HOT_CALLS: i64 = 20_000;

/// Where the built-in library comes from.
pub struct Prelude {
    /// The images of its parts.
    pub baked: Option<&'static Baked>,
    /// A folder of the sources of the others.
    pub sources: Option<PathBuf>,
}

impl Prelude {
    /// The library that is baked whole in `bytes`, unless they are damaged.
    pub fn baked(bytes: &'static [u8]) -> Option<Prelude> {
        Some(Prelude { baked: Some(Baked::open(bytes)?), sources: None })
    }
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

fn baked() -> Option<&'static Baked> {
    engine().settings.prelude.baked
}

fn engine() -> &'static Engine {
    ENGINE.get().expect("the engine is started before anything is evaluated")
}

/// Sets up the engine and `clojure.core`. Call it once, on a thread from [`clj_runtime::context::spawn`].
pub fn start(settings: Settings) -> Result<()> {
    let cache = settings.prelude.baked.zip(settings.cache.clone());
    let cache = cache.map(|(baked, folder)| cache::Cache::new(folder, baked.core.build()));
    let compiler = Compiler::new(settings.cpu);
    ENGINE
        .set(Engine { settings, compiler, cache })
        .map_err(|_| throw!(ILLEGAL_STATE_EXCEPTION, "Already started"))?;
    clj_runtime::prelude::install(&prelude::SOURCE);
    clj_runtime::context::make_attendant_with(|| engine().compiler.attendant());
    clj_host::add_properties(|| {
        let class_path = ("java.class.path".into(), class_path_text());
        engine().settings.properties.iter().cloned().chain([class_path]).collect()
    });
    clj_runtime::process::before_exit(save_cache);
    Thread::report_with(|thread, exception| {
        Diagnostic::of(exception).render_on_thread(thread, Rendering::Plain)
    });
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
