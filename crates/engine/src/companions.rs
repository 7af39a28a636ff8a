//! The libraries that come with Clojure on the JVM, and that others therefore use without declaring them.

use std::env;
use std::path::PathBuf;

use clj_runtime::namespace::CORE;
use clj_runtime::{Namespace, Ref, Result, Value, Var};

const SPEC: &str = "clojure.spec.alpha";

/// How the names of its namespaces start, and its artifact in the group `org.clojure`.
const COMPANIONS: [(&str, &str); 2] =
    [("clojure.spec.", "spec.alpha"), ("clojure.core.specs.", "core.specs.alpha")];

/// One of those libraries.
pub(crate) struct Companion(&'static str);

impl Companion {
    /// The one that would have this namespace.
    pub(crate) fn of(namespace: &str) -> Option<Companion> {
        COMPANIONS
            .iter()
            .find(|(start, _)| namespace.starts_with(start))
            .map(|(_, artifact)| Companion(artifact))
    }

    /// Its newest jar in the local Maven repository.
    pub(crate) fn local_jar(&self) -> Option<PathBuf> {
        let folder = env::home_dir()?.join(".m2/repository/org/clojure").join(self.0);
        let jars = folder.read_dir().ok()?.filter_map(|entry| {
            let version = entry.ok()?.file_name().into_string().ok()?;
            let numbers: Vec<u32> =
                version.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
            let jar = folder.join(&version).join(format!("{}-{version}.jar", self.0));
            jar.is_file().then_some((numbers, jar))
        });
        jars.max().map(|(_, jar)| jar)
    }

    /// How to get it.
    pub(crate) fn advice(&self) -> String {
        let library = format!("org.clojure/{} {{:mvn/version \"RELEASE\"}}", self.0);
        format!(" To get it, run once: clj-jit -Sdeps '{{:deps {{{library}}}}}' -Spath")
    }
}

/// Once spec is loaded, throws if a macro has a spec that its call breaks. `args` start with `&form` and `&env`.
/// The macros of `clojure.core` check their own calls.
pub(crate) fn check_macro_call(var: &Ref<Var>, args: &Value) -> Result<()> {
    if !crate::load::is_loaded(SPEC)
        || var.qualified_symbol().is_some_and(|name| name.namespace() == Some(CORE))
    {
        return Ok(());
    }
    match Namespace::find(SPEC).and_then(|spec| spec.interned("macroexpand-check")) {
        Some(check) => check.as_value().call([var.to_value(), args.clone().next()?.next()?]).map(drop),
        None => Ok(()),
    }
}
