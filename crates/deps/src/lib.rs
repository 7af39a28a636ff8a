//! Turns a `deps.edn` into a class path, fetching what is missing. It knows no evaluator.

mod cache;
mod edn;
mod expand;
mod files;
mod git;
mod library;
mod manifest;
mod maven;
mod procure;

use std::env;
use std::path::{Path, PathBuf};

pub use anyhow::Error;
use anyhow::{Context, Result};
use edn::Edn;
use files::Inputs;
use manifest::Manifest;
use serde::{Deserialize, Serialize};

/// What every project starts from.
const DEFAULTS: &str = r#"{:paths ["src"] :aliases {:test {:extra-paths ["test"]}}}"#;

/// What the command line asks for, of the project in the current folder.
#[derive(Default)]
pub struct Request {
    /// The names of the aliases, without their colons.
    pub aliases: Vec<String>,
    /// EDN to merge over the project's own.
    pub extra: Option<String>,
    /// Whether to work the class path out afresh, and look for newer snapshots.
    pub force: bool,
}

/// What a project amounts to under some aliases.
#[derive(Default, Serialize, Deserialize)]
pub struct Basis {
    /// The project's own folders, as they are written.
    pub paths: Vec<PathBuf>,
    /// The folders and jars of its dependencies, nearest first.
    pub libraries: Vec<PathBuf>,
    /// The `:main-opts` of the last alias that has any.
    pub main_options: Vec<String>,
    /// The system properties that `-D` sets in the aliases' `:jvm-opts`.
    pub properties: Vec<(String, String)>,
}

/// The basis of the current folder, which is empty if it has no `deps.edn` and nothing is asked for.
/// `progress` is given a line for each thing fetched. Call it on a thread that can hold Clojure values.
pub fn resolve(request: &Request, progress: &dyn Fn(&str)) -> Result<Basis> {
    let own = Path::new(manifest::FILE);
    if request.aliases.is_empty() && request.extra.is_none() && !own.exists() {
        return Ok(Basis::default());
    }
    let folder = env::current_dir().context("Cannot find the current folder")?;
    let slot = cache::Slot::new(&folder, request);
    if let Some(basis) = slot.load().filter(|_| !request.force) {
        return Ok(basis);
    }
    let inputs = Inputs::default();
    let read = |path: &Path| -> Result<Edn> {
        let text = inputs.read(path)?;
        text.map_or(Ok(Edn::Nil), |text| Edn::read_map(&text, path.display()))
    };
    let user = user_folder().map_or(Ok(Edn::Nil), |folder| read(&folder.join(manifest::FILE)))?;
    let extra = request.extra.as_ref().map_or(Ok(Edn::Nil), |text| Edn::read_map(text, "-Sdeps"))?;
    let layers = [Edn::read_map(DEFAULTS, "the defaults")?, user, read(own)?, extra];
    let manifest = Manifest::of_project(layers, &request.aliases, &folder).context("In deps.edn")?;
    let procurer = procure::Procurer::new(&manifest, &inputs, request.force, progress);
    let libraries = expand::class_path(&manifest, &procurer)?;
    drop(procurer);
    let Manifest { paths, main_options, properties, .. } = manifest;
    let basis = Basis { paths, libraries, main_options, properties };
    if !basis.libraries.is_empty() && own.exists() {
        slot.store(&basis, inputs);
    }
    Ok(basis)
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn in_home(name: &str) -> Option<PathBuf> {
    Some(env::home_dir()?.join(name))
}

/// Where the user's own `deps.edn` is.
fn user_folder() -> Option<PathBuf> {
    let configured = || Some(variable("XDG_CONFIG_HOME")?.join("clojure"));
    variable("CLJ_CONFIG").or_else(configured).or_else(|| in_home(".clojure"))
}
