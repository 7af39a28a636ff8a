//! Loads sources while keeping each top-level step, to make an image of them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use clj_analyzer::{Evaluation, TopLevel};
use clj_runtime::namespace::CORE;
use clj_runtime::{Class, Result, class, throw};

use super::write::encode;
use crate::eval::Step;
use crate::load::resource_of;
use crate::prelude::JAVA;
use crate::{Mode, Script, Settings};

/// What an image is being made of.
enum Subject {
    /// The namespace of the prelude with this name, and the parts that it loads.
    Library(String),
    /// A program. The effects of this resource wait until it runs.
    Program(String),
}

pub(super) struct Recording {
    subject: Subject,
    /// What is made on first use, by namespace and name.
    pub definitions: BTreeMap<(String, String), TopLevel>,
    /// What is run in order, by resource.
    pub units: BTreeMap<String, Vec<TopLevel>>,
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

fn record(subject: Subject, build: u128, load: impl FnOnce() -> Result<()>) -> Result<Vec<u8>> {
    RECORDING.set(Some(Recording { subject, definitions: BTreeMap::new(), units: BTreeMap::new() }));
    let loaded = load();
    let recording = RECORDING.take().expect("it was set above");
    loaded.and_then(|()| encode(&recording, build))
}

/// One library's image.
pub struct BakedLibrary {
    /// The image.
    pub bytes: Vec<u8>,
    /// The source files that were loaded to make it.
    pub files: Vec<String>,
}

/// Starts the engine, and makes an image of the prelude's namespace `name` from its source.
/// `build` identifies this compiler. The symbols that the library makes up are numbered from `first_id`.
pub fn bake(settings: Settings, name: &str, build: u128, first_id: u64) -> Result<BakedLibrary> {
    let bytes = record(Subject::Library(name.into()), build, || {
        clj_reader::skip_ids_to(first_id);
        crate::start(settings)?;
        crate::require(name, false)
    })?;
    Ok(BakedLibrary {
        bytes,
        files: crate::sources::all().iter().map(|(file, _)| file.to_string()).collect(),
    })
}

/// Makes an image of a program and all that it requires from the class path.
pub fn build(entry: Entry) -> Result<Vec<u8>> {
    match entry {
        Entry::Script(script) => {
            record(Subject::Program(Entry::SCRIPT.into()), 0, || load_and_record(Entry::SCRIPT, script))
        }
        Entry::Namespace(name) => {
            record(Subject::Program(resource_of(name)), 0, || crate::require(name, false))
        }
    }
}

/// Loads `script`, keeping its steps if an image is being made.
pub(crate) fn load_and_record(resource: &str, script: &Script) -> Result<()> {
    let role = RECORDING.with_borrow_mut(|recording| {
        let recording = recording.as_mut().filter(|recording| recording.owns(script))?;
        recording.units.insert(resource.into(), Vec::new());
        Some(matches!(&recording.subject, Subject::Program(entry) if entry == resource))
    });
    let Some(is_entry) = role else { return script.load().map(drop) };
    let keep = |step: &Step| {
        RECORDING.with_borrow_mut(|recording| {
            recording.as_mut().map_or(Ok(()), |recording| recording.keep(resource, step))
        })
    };
    if is_entry { script.rehearse(keep) } else { script.load_noting(keep) }.map(drop)
}

impl Recording {
    fn owns(&self, script: &Script) -> bool {
        match &self.subject {
            Subject::Program(_) => script.mode() != Mode::Library,
            Subject::Library(name) => crate::load::library_being_loaded().as_deref() == Some(name),
        }
    }

    /// Whether the image holds this source file, for `source` and for reports.
    pub fn keeps_text_of(&self, file: &str) -> bool {
        let is_own = file.strip_suffix(".clj").is_some_and(|resource| self.units.contains_key(resource));
        is_own && matches!(self.subject, Subject::Library(_))
    }

    /// Whether the image defines this user type, rather than finding it by its name.
    pub fn owns_type(&self, class: &Class) -> bool {
        let is_named_for =
            |name: &str| [CORE, JAVA].contains(&name) || class.name().starts_with(&class::munge(name));
        !crate::baked().is_some_and(|baked| baked.defines(class))
            && if let Subject::Library(name) = &self.subject { is_named_for(name) } else { true }
    }

    fn keep(&mut self, resource: &str, step: &Step) -> Result<()> {
        let library = if let Subject::Library(name) = &self.subject { name.as_str() } else { "" };
        // Nothing is run to load these two.
        let is_lazy = [CORE, JAVA].contains(&library);
        match &step.action {
            TopLevel::Definition { var, root, .. }
                if let Some(namespace) = var.namespace().map(|home| home.name())
                    && (is_lazy || namespace == library && needs_no_running(root)) =>
            {
                self.definitions.insert((namespace.into(), var.name().into()), step.action.clone());
            }
            // All that their first files do is load their parts.
            TopLevel::Expression(evaluation) if is_lazy => {
                if resource != resource_of(library) && !matches!(evaluation, Evaluation::Constant(_)) {
                    return Err(throw!(
                        ILLEGAL_STATE_EXCEPTION,
                        "{resource} may hold only definitions, since it is never run"
                    ));
                }
            }
            action => self.units.entry(resource.into()).or_default().push(action.clone()),
        }
        Ok(())
    }
}

fn needs_no_running(root: &Option<Evaluation>) -> bool {
    matches!(root, None | Some(Evaluation::Constant(_)))
}
