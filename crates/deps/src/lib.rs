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
use anyhow::{Context, Result, bail};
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
    /// Whether to leave out the project's own folders and libraries.
    pub is_tool: bool,
    /// Whether to leave out the user's own `deps.edn`.
    pub is_reproducible: bool,
}

/// What a project amounts to under some aliases.
#[derive(Default, Serialize, Deserialize)]
pub struct Basis {
    /// The project's own folders, as they are written.
    pub paths: Vec<PathBuf>,
    /// The folders and jars of its dependencies, nearest first.
    pub libraries: Vec<PathBuf>,
    /// Those that have to be built before use.
    pub preparations: Vec<Preparation>,
    /// Which library needs which, and the versions that lost, as lines of text.
    pub tree: String,
    /// What the aliases say beyond the class path.
    pub launch: Launch,
}

/// How the aliases would have a program started.
#[derive(Default, Serialize, Deserialize)]
pub struct Launch {
    /// The `:main-opts` of the last alias that has any.
    pub main_options: Vec<String>,
    /// The `:jvm-opts` of them all.
    pub jvm_options: Vec<String>,
    /// For each, a map of its keys for `-X`, as EDN.
    pub execution: Vec<String>,
    /// The names that no `deps.edn` declares.
    pub unknown_aliases: Vec<String>,
}

/// A library's `:deps/prep-lib`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Preparation {
    /// Where the library is.
    pub folder: PathBuf,
    /// Its alias that has the tool.
    pub alias: String,
    /// The function to call.
    pub function: String,
    /// What exists once it is prepared.
    pub result: PathBuf,
}

impl Basis {
    /// Fails if some library has yet to be prepared.
    pub fn check_prepared(&self) -> Result<()> {
        let pending = self.preparations.iter().find(|preparation| !preparation.result.exists());
        pending.map_or(Ok(()), |Preparation { folder, .. }| {
            bail!(
                "The library in {} must be prepared first. clj-jit -X:deps prep runs its code to do so",
                folder.display()
            )
        })
    }
}

/// The basis of the current folder, which is empty if it has no `deps.edn` and nothing is asked for.
/// `progress` is given a line for each thing fetched. Call it on a thread that can hold Clojure values.
pub fn resolve(request: &Request, progress: &dyn Fn(&str)) -> Result<Basis> {
    let own = Path::new(manifest::FILE);
    if request.aliases.is_empty() && request.extra.is_none() && !request.is_tool && !own.exists() {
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
    let user = user_folder()
        .filter(|_| !request.is_reproducible)
        .map_or(Ok(Edn::Nil), |folder| read(&folder.join(manifest::FILE)))?;
    let extra = request.extra.as_ref().map_or(Ok(Edn::Nil), |text| Edn::read_map(text, "-Sdeps"))?;
    let layers = [Edn::read_map(DEFAULTS, "the defaults")?, user, read(own)?, extra];
    let settings = maven::Settings::read(&inputs)?;
    let manifest = Manifest::of_project(layers, request, &settings, &folder).context("In deps.edn")?;
    let procurer = procure::Procurer::new(&manifest, &inputs, request.force, progress);
    let expand::Libraries { paths: libraries, preparations, tree } = expand::libraries(&manifest, &procurer)?;
    drop(procurer);
    libraries.iter().filter(|path| path.exists()).for_each(|path| inputs.need(path));
    let basis = Basis { paths: manifest.paths, libraries, preparations, tree, launch: manifest.launch };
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
