//! Gives each built-in namespace its builtins and baked definitions, none of which is made until
//! its name is looked up.

use std::collections::BTreeMap;
use std::sync::Mutex;

pub(crate) use clj_analyzer::PRIMITIVES;
use clj_analyzer::primitives;
use clj_runtime::builtin::{self, OF_NAMESPACES};
use clj_runtime::heap::lock;
use clj_runtime::namespace::{self, CORE, Library};
use clj_runtime::var::{Definition, Flags};
use clj_runtime::{Builtin, Namespace, Ref, Result, Symbol, Thrown, Value, keyword, list, map, vector};

use crate::baked;
use crate::prelude::JAVA;

/// The namespaces that a program may use without requiring them, as it may on the JVM.
const PRELOADED: &[&str] = &[
    "clojure.string",
    "clojure.walk",
    "clojure.edn",
    "clojure.java.io",
    "clojure.instant",
    "clojure.core.protocols",
    "clojure.main",
];

/// The docstrings of the namespaces that have no `ns` form.
const DOCSTRINGS: [(&str, &str); 3] = [
    (CORE, "The functions and macros that every namespace starts with."),
    ("clojure.edn", "Reading data in the edn notation, which runs no code."),
    ("clojure.string", "Searching, splitting, joining and changing strings."),
];

fn builtins_of(namespace: &str) -> impl Iterator<Item = &'static Builtin> {
    builtin::declared_in(&OF_NAMESPACES, namespace)
}

pub(crate) fn has_builtins(namespace: &str) -> bool {
    builtins_of(namespace).next().is_some()
}

/// The built-in namespaces that a program may use, whether or not they are loaded.
pub(crate) fn namespaces() -> impl Iterator<Item = String> {
    let native = OF_NAMESPACES.iter().map(|table| table.owner);
    let all = native.chain(baked().into_iter().flat_map(|baked| baked.namespaces()));
    all.filter(|&name| name != JAVA && name != primitives::NAMESPACE).map(String::from)
}

pub(crate) fn install() {
    attach(CORE);
    attach(PRIMITIVES);
    namespace::on_first_use(PRELOADED, |name| crate::require(name, false));
}

/// The namespace called `name`, with whatever is built in for it.
pub(crate) fn attach(name: &str) -> Ref<Namespace> {
    /// Kept by name, since a namespace may be removed and made again.
    static LIBRARIES: Mutex<BTreeMap<String, Vec<&dyn Library>>> = Mutex::new(BTreeMap::new());
    let namespace = if name == CORE { Namespace::core() } else { Namespace::find_or_create(name) };
    let mut libraries = lock(&LIBRARIES);
    if !libraries.contains_key(name) {
        libraries.insert(name.into(), libraries_of(name));
    }
    for &library in libraries[name].iter().filter(|&&library| !namespace.has_library(library)) {
        namespace.add_library(library);
        if let Some(&(_, doc)) = DOCSTRINGS.iter().find(|&&(documented, _)| documented == name) {
            let meta = map::empty().assoc(keyword!("doc").clone(), doc.into());
            namespace.meta.set(meta.map_err(Thrown::take).unwrap_or_default());
        }
    }
    namespace
}

fn libraries_of(namespace: &str) -> Vec<&'static dyn Library> {
    let images = baked().into_iter().flat_map(|baked| baked.definitions(namespace));
    let native =
        builtins_of(namespace).next().map(|first| Box::new(Builtins(first.owner)) as Box<dyn Library>);
    images
        .map(|definitions| Box::new(definitions) as _)
        .chain(native)
        .map(|library| &*Box::leak(library))
        .collect()
}

/// The builtins of the namespace with this name.
struct Builtins(&'static str);

impl Library for Builtins {
    fn find(&self, name: &str) -> Option<Box<dyn Definition>> {
        builtin::find_in(&OF_NAMESPACES, self.0, name).map(|builtin| Box::new(BuiltinVar(builtin)) as _)
    }

    fn names(&self) -> Vec<&str> {
        builtins_of(self.0).map(|builtin| builtin.name).collect()
    }
}

struct BuiltinVar(&'static Builtin);

impl Definition for BuiltinVar {
    fn flags(&self) -> Flags {
        Flags::default()
    }

    fn builtin(&self) -> Option<&'static Builtin> {
        Some(self.0)
    }

    fn root(&self) -> Result<Option<Value>> {
        Ok(Some(self.0.to_function()))
    }

    fn meta(&self) -> Result<Value> {
        let arglists = self.0.overloads.iter().map(|body| {
            let names = body.parameter_names.split(' ').zip(body.parameters);
            let names = names
                .flat_map(|(name, parameter)| parameter.is_rest.then_some("&").into_iter().chain([name]));
            vector::from_iter(names.map(|name| Symbol::new(None, name).into()))
        });
        let meta = map::empty().assoc(keyword!("arglists").clone(), list::from_vec(arglists.collect()))?;
        meta.assoc(keyword!("doc").clone(), self.0.doc.into())
    }
}
