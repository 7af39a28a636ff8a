//! The builtins that need the compiler.

use std::path::Path;

use clj_runtime::{Builtin, Ref, Result, Symbol, Value, builtins, vector};

use crate::{Origin, Script, load};

builtins! { pub static CORE in "clojure.core";
    /// Compiles form in the current namespace, runs it, and returns its value.
    "eval" {
        fn(form: Value) -> Result<Value> { crate::eval(form, &Origin::of_data()) }
    }
    /// If form is a macro call, returns what the macro makes of it. Otherwise returns form.
    "macroexpand-1" {
        fn(form: Value) -> Result<Value> { clj_analyzer::expand_once(form, &Origin::of_data().options()) }
    }
    /// Returns true if s is the name of a special form.
    "special-symbol?" {
        fn(s: &Value) -> bool {
            s.downcast::<Symbol>().and_then(|name| name.simple_name()).is_some_and(clj_reader::is_special)
        }
    }
    /// Evaluates each form in the string s, and returns the value of the last.
    "load-string" {
        fn(s: &str) -> Result<Value> { Script::new(crate::NO_FILE, s.into()).unremembered().load() }
    }
    /// Evaluates each form in the file called name, and returns the value of the last.
    "load-file" {
        fn(name: &str) -> Result<Value> { Script::open(Path::new(name))?.load() }
    }
}

builtins! { pub static PRIMITIVES in "clj-jit.rt";
    /// Loads the namespace lib, unless it is loaded already and reload is false.
    "load-lib" {
        fn(lib: &Ref<Symbol>, reload: bool) -> Result<()> { load::require(lib.name(), reload) }
    }
    /// Loads the source at path, which is relative to the class path and has no extension.
    "load-resource" {
        fn(path: &str) -> Result<()> { load::load_resource(path) }
    }
    /// Returns the names of the built-in namespaces, whether or not they are loaded.
    "bundled-namespaces" {
        fn() -> Value { vector::from_iter(crate::library::namespaces().map(Value::from)) }
    }
    /// Returns [class-name member-name] for each emulated member of a host class.
    "host-members" {
        fn() -> Value {
            let names = |member: &Builtin| vector::from_iter([member.namespace.into(), member.name.into()]);
            vector::from_iter(clj_host::tables().flatten().map(names))
        }
    }
    /// Returns the URL of each resource on the class path that is called name.
    "resources" {
        fn(name: &str) -> Result<Value> {
            let urls = crate::class_path::resources_named(name).collect::<Result<Vec<_>>>()?;
            Ok(vector::from_iter(urls))
        }
    }
    /// Returns the text of the form that defined var, or nil.
    "source-text" {
        fn(var: &Ref<clj_runtime::Var>) -> Result<Option<String>> { crate::sources::definition_of(var) }
    }
    /// Collects cycles, and returns the number of objects alive if the heap is being checked, else nil.
    "live-objects" {
        fn() -> Option<i64> {
            clj_runtime::heap::collect_cycles();
            clj_runtime::heap::checking::live_objects().map(|count| count as i64)
        }
    }
}
