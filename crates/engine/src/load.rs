//! Loads namespaces, from an image or from the class path.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Mutex;

use clj_runtime::heap::lock;
use clj_runtime::{Result, Thrown, throw};

use crate::class_path::{self, Source, find, sources_named};
use crate::companions::Companion;
use crate::script::{Script, in_file_scope};
use crate::{image, library};

static LOADED: Mutex<BTreeSet<Box<str>>> = Mutex::new(BTreeSet::new());

thread_local! {
    /// The resources being loaded, outermost first.
    static LOADING: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    /// The namespace that was required last, of those being loaded.
    static REQUIRED: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub(crate) fn library_being_loaded() -> Option<String> {
    REQUIRED.with_borrow(Clone::clone)
}

pub(crate) fn is_loaded(name: &str) -> bool {
    lock(&LOADED).contains(name)
}

/// Where the namespace `name` is kept, relative to the class path and without an extension.
pub(crate) fn resource_of(name: &str) -> String {
    name.replace('-', "_").replace('.', "/")
}

/// Loads the namespace `name`, unless it is loaded already and `reload` is false.
pub fn require(name: &str, reload: bool) -> Result<()> {
    let resource = resource_of(name);
    let source = find(&resource).or_else(|| {
        class_path::add(&Companion::of(name)?.local_jar()?);
        find(&resource)
    });
    let is_built_in = library::has_builtins(name) || source.as_ref().is_some_and(Source::is_built_in);
    // On the JVM a companion is compiled already, so loading it again keeps its protocols and the specs made with them.
    if is_loaded(name) && (is_built_in || !reload || Companion::of(name).is_some()) {
        return Ok(());
    }
    if is_built_in {
        library::attach(name);
    }
    match source {
        Some(source) => {
            let outer = REQUIRED.replace(Some(name.into()));
            let loaded = load(&resource, source);
            REQUIRED.set(outer);
            loaded?;
        }
        None if is_built_in => {}
        None => return Err(not_found(&resource)),
    }
    lock(&LOADED).insert(name.into());
    Ok(())
}

pub(crate) fn load_resource(resource: &str) -> Result<()> {
    load(resource, find(resource).ok_or_else(|| not_found(resource))?)
}

/// Adds the tags of the class path's `data_readers` files to the root of `*data-readers*`.
pub(crate) fn data_readers() -> Result<()> {
    let mut sources = class_path::DATA_READERS.into_iter().flat_map(sources_named);
    sources.try_for_each(|text| clj_runtime::prelude::add_data_readers(&text.into()).map(drop))
}

fn not_found(resource: &str) -> Thrown {
    let advice = match Companion::of(&resource.replace('/', ".")) {
        Some(companion) => companion.advice(),
        None if resource.contains('_') => {
            " Please check that namespaces with dashes use underscores in the Clojure file name.".into()
        }
        None => String::new(),
    };
    throw!(
        FILE_NOT_FOUND_EXCEPTION,
        "Could not locate {resource}__init.class, {resource}.clj or {resource}.cljc on classpath.{advice}"
    )
}

fn load(resource: &str, source: Source) -> Result<()> {
    LOADING.with_borrow_mut(|loading| {
        if let Some(start) = loading.iter().position(|pending| pending == resource) {
            let between: String =
                loading[start + 1..].iter().rev().map(|pending| format!("/{pending}->")).collect();
            return Err(throw!(
                EXCEPTION,
                "Cyclic load dependency: [ /{resource} ]->{between}[ /{resource} ]"
            ));
        }
        loading.push(resource.into());
        Ok(())
    })?;
    let result = match source {
        Source::Image(image, mode) => {
            in_file_scope(&format!("{resource}.clj"), || image.run_unit(resource, mode))
        }
        Source::File { root, name, mode } => root
            .read(&name)
            .and_then(|text| image::load_and_record(resource, &Script::new(&name, text).in_mode(mode))),
    };
    LOADING.with_borrow_mut(Vec::pop);
    result
}
