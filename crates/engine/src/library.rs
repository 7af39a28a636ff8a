//! Gives each built-in namespace its builtins and baked definitions, none of which is made until
//! its name is looked up.

use std::collections::BTreeSet;
use std::sync::Mutex;

use clj_runtime::class::ClassPath;
use clj_runtime::heap::lock;
use clj_runtime::namespace::{self, CORE, Library};
use clj_runtime::var::{Definition, Flags};
use clj_runtime::{Builtin, Namespace, Ref, Result, Symbol, Value, keyword, list, map, vector};

use crate::{Prelude, engine};

/// The namespace of the primitives that only the prelude uses. The prelude knows it as `rt`.
pub(crate) const PRIMITIVES: &str = "clj-jit.rt";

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

/// The emulated classes, and those of `clojure.lang` that the prelude defines.
pub(crate) static CLASSES: ClassPath = ClassPath {
    by_name: |name| {
        (clj_host::CLASS_PATH.by_name)(name).or_else(|| match engine().settings.prelude {
            Prelude::Baked(image) if name.starts_with("clojure.lang.") => {
                image.class_named(name).map_err(clj_runtime::Thrown::take).ok()?
            }
            _ => None,
        })
    },
    default_imports: || (clj_host::CLASS_PATH.default_imports)(),
};

fn tables() -> impl Iterator<Item = &'static [Builtin]> {
    clj_builtins::TABLES.iter().copied().chain([
        crate::builtins::CORE,
        crate::builtins::PRIMITIVES,
        crate::inspect::TABLE,
        crate::native::PRIMITIVES,
    ])
}

fn in_namespace(
    tables: impl Iterator<Item = &'static [Builtin]>,
    name: &str,
) -> impl Iterator<Item = &'static Builtin> {
    tables.filter(move |table| table.first().is_some_and(|first| first.namespace == name)).flatten()
}

/// Any builtin, whether a var, a class or the compiler holds it.
pub(crate) fn find_builtin(namespace: &str, name: &str) -> Option<&'static Builtin> {
    let all = tables().chain([clj_analyzer::primitives::TABLE]).chain(clj_host::tables());
    in_namespace(all, namespace).find(|builtin| builtin.name == name)
}

pub(crate) fn has_builtins(namespace: &str) -> bool {
    in_namespace(tables(), namespace).next().is_some()
}

/// The built-in namespaces, whether or not they are loaded.
pub(crate) fn namespaces() -> impl Iterator<Item = String> {
    let baked =
        if let Prelude::Baked(image) = engine().settings.prelude { Some(image.namespaces()) } else { None };
    let native = tables().filter_map(|table| Some(table.first()?.namespace));
    native.chain(baked.into_iter().flatten()).map(String::from)
}

pub(crate) fn install() {
    attach(CORE);
    attach(PRIMITIVES);
    namespace::on_first_use(PRELOADED, |name| crate::require(name, false));
}

/// The namespace called `name`, with whatever is built in for it.
pub(crate) fn attach(name: &str) -> Ref<Namespace> {
    static ATTACHED: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());
    let namespace = if name == CORE { Namespace::core() } else { Namespace::find_or_create(name) };
    let mut attached = lock(&ATTACHED);
    if attached.insert(namespace.as_value().bits()) {
        if let Prelude::Baked(image) = engine().settings.prelude
            && let Some(definitions) = image.definitions(name)
        {
            namespace.add_library(Box::leak(Box::new(definitions)));
        }
        if let Some(first) = in_namespace(tables(), name).next() {
            namespace.add_library(Box::leak(Box::new(Builtins(first.namespace))));
        }
    }
    namespace
}

/// The builtins of the namespace with this name.
struct Builtins(&'static str);

impl Library for Builtins {
    fn find(&self, name: &str) -> Option<Box<dyn Definition>> {
        in_namespace(tables(), self.0)
            .find(|builtin| builtin.name == name)
            .map(|builtin| Box::new(BuiltinVar(builtin)) as _)
    }

    fn names(&self) -> Vec<&str> {
        in_namespace(tables(), self.0).map(|builtin| builtin.name).collect()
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
        let arglists = self.0.arities.iter().map(|body| {
            let names = body.parameters.iter().flat_map(|parameter| {
                let name = parameter.name.trim_start_matches("r#").trim_matches('_').replace('_', "-");
                parameter.is_rest.then(|| "&".into()).into_iter().chain([name])
            });
            vector::from_iter(names.map(|name| Symbol::new(None, &name).into()))
        });
        let doc = self.0.doc.lines().map(str::trim).collect::<Vec<_>>().join("\n  ");
        let meta = map::empty().assoc(keyword!("arglists").clone(), list::from_vec(arglists.collect()))?;
        meta.assoc(keyword!("doc").clone(), doc.into())
    }
}
