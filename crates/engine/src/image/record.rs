//! Loads sources while keeping each top-level step, to make an image of them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use clj_analyzer::{Evaluation, TopLevel};
use clj_runtime::namespace::CORE;
use clj_runtime::{Result, Value, throw};

use super::write::encode;
use crate::eval::Step;
use crate::load::resource_of;
use crate::rehearsal::rehearse;
use crate::{Mode, Script, Settings};

#[derive(Default)]
pub(super) struct Recording {
    /// What is made on first use, by namespace and name.
    pub definitions: BTreeMap<(String, String), TopLevel>,
    /// What is run in order, by resource.
    pub units: BTreeMap<String, Vec<TopLevel>>,
    /// The resource whose effects wait until the program runs.
    entry: Option<String>,
}

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

/// Where a built program starts.
pub enum Entry<'a> {
    /// A script, which the image holds as the namespace [`Entry::SCRIPT`].
    Script(&'a Script),
    /// A namespace.
    Namespace(&'a str),
}

impl Entry<'_> {
    /// What to [`require`](crate::require) in order to run a built script.
    pub const SCRIPT: &'static str = "<script>";
}

fn record(entry: Option<String>, build: u128, load: impl FnOnce() -> Result<()>) -> Result<Vec<u8>> {
    RECORDING.set(Some(Recording { entry, ..Recording::default() }));
    let loaded = load();
    let recording = RECORDING.take().unwrap_or_default();
    loaded.and_then(|()| encode(&recording, build))
}

/// Starts the engine on the prelude's sources, and makes an image of `clojure.core` and `namespaces`.
/// `compiler` is any bytes that identify this build.
pub fn bake(settings: Settings, namespaces: &[String], compiler: &[u8]) -> Result<Vec<u8>> {
    record(None, xxhash_rust::xxh3::xxh3_128(compiler), || {
        crate::start(settings)?;
        namespaces.iter().try_for_each(|name| crate::require(name, false))
    })
}

/// Makes an image of a program and all that it requires from the class path.
pub fn build(entry: Entry) -> Result<Vec<u8>> {
    match entry {
        Entry::Script(script) => {
            record(Some(Entry::SCRIPT.into()), 0, || load_and_record(Entry::SCRIPT, script))
        }
        Entry::Namespace(name) => record(Some(resource_of(name)), 0, || crate::require(name, false)),
    }
}

/// Loads `script`, keeping its steps if an image is being made.
pub(crate) fn load_and_record(resource: &str, script: &Script) -> Result<()> {
    let role = RECORDING.with_borrow_mut(|recording| {
        let recording = recording
            .as_mut()
            .filter(|recording| recording.is_library() == (script.mode() == Mode::Library))?;
        recording.units.insert(resource.into(), Vec::new());
        Some(recording.entry.as_deref() == Some(resource))
    });
    let Some(is_entry) = role else { return script.load().map(drop) };
    let keep_and_run = |form: &Value, step: Step| {
        RECORDING.with_borrow_mut(|recording| {
            recording.as_mut().map_or(Ok(()), |recording| recording.keep(resource, &step))
        })?;
        if is_entry { rehearse(form, step) } else { step.run() }
    };
    script.perform(keep_and_run).map(drop)
}

impl Recording {
    pub fn is_library(&self) -> bool {
        self.entry.is_none()
    }

    fn keep(&mut self, resource: &str, step: &Step) -> Result<()> {
        let is_library = step.mode == Mode::Library;
        let is_core = !crate::load::is_loaded(CORE);
        match &step.action {
            TopLevel::Definition { var, root, .. } if is_core || is_library && is_pure(root) => {
                let namespace = var.namespace().map_or("", |namespace| namespace.name());
                self.definitions.insert((namespace.into(), var.name().into()), step.action.clone());
            }
            // All that `clojure/core` itself does is load its parts.
            TopLevel::Expression(evaluation) if is_core => {
                if resource != resource_of(CORE) && !matches!(evaluation, Evaluation::Constant(_)) {
                    return Err(throw!(
                        ILLEGAL_STATE_EXCEPTION,
                        "{resource} may hold only definitions, so that start-up runs nothing"
                    ));
                }
            }
            action => self.units.entry(resource.into()).or_default().push(action.clone()),
        }
        Ok(())
    }
}

fn is_pure(root: &Option<Evaluation>) -> bool {
    matches!(root, None | Some(Evaluation::Constant(_)))
}
