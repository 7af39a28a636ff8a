//! The builtins that need the compiler.

use clj_runtime::builtins;
use std::path::Path;

use clj_runtime::{Ref, Result, Symbol, Thrown, Value, io, throw, vector};

use crate::{Origin, Script, load};

#[builtins]
impl clojure::core {
    /// Compiles form in the current namespace, runs it, and returns its value.
    fn eval(form: Value) -> Result<Value> {
        crate::eval(form, &Origin::of_data())
    }

    /// If form is a macro call, returns what the macro makes of it. Otherwise returns form.
    fn macroexpand_1(form: Value) -> Result<Value> {
        clj_analyzer::expand_once(form, &Origin::of_data().options())
    }

    /// Returns true if s is the name of a special form.
    #[compiler(pure)]
    fn is_special_symbol(s: &Value) -> bool {
        s.downcast::<Symbol>().and_then(|name| name.simple_name()).is_some_and(clj_reader::is_special)
    }

    /// Evaluates each form in the string s, and returns the value of the last.
    fn load_string(s: &str) -> Result<Value> {
        Script::new(crate::NO_FILE, s.into()).unremembered().load()
    }

    /// Evaluates each form in the file called name, and returns the value of the last.
    fn load_file(name: &str) -> Result<Value> {
        Script::open(Path::new(name))?.load()
    }
}

#[builtins]
impl clj_jit::rt {
    /// Loads the namespace lib, unless it is loaded already and reload is false.
    fn load_lib(lib: &Ref<Symbol>, reload: bool) -> Result<()> {
        load::require(lib.name(), reload)
    }

    /// Loads the source at path, which is relative to the class path and has no extension.
    fn load_resource(path: &str) -> Result<()> {
        load::load_resource(path)
    }

    /// Returns the class that the hint tag names in the current namespace, or nil.
    fn type_named(tag: &Value) -> Result<Option<&'static clj_runtime::Class>> {
        Ok(clj_analyzer::type_named_by(tag, &clj_runtime::Namespace::current()?))
    }

    /// Returns the names of the built-in namespaces, whether or not they are loaded.
    fn bundled_namespaces() -> Value {
        vector::from_iter(crate::library::namespaces().map(Value::from))
    }

    /// Returns [file entry] for each resource on the class path that is called name. entry is nil outside a jar.
    fn resource_places(name: &str) -> Value {
        vector::from_iter(crate::class_path::resources_named(name))
    }

    /// Puts the folder or jar at path at the end of the class path.
    fn add_class_path(path: &str) {
        crate::class_path::add(path.as_ref());
    }

    /// Fetches what the project needs with these aliases and with the EDN extra merged over it, and adds that to the
    /// class path. Returns whether any of it was new.
    fn add_dependencies(aliases: &Value, extra: &str) -> Result<bool> {
        let aliases = aliases.iter().map(|alias| Ok(alias?.to_string())).collect::<Result<_>>()?;
        let request = clj_deps::Request { aliases, extra: Some(extra.into()), ..Default::default() };
        let basis = clj_deps::resolve(&request, &|line| {
            drop(io::write_err(&format!("{line}\n")).map_err(Thrown::take))
        })
        .and_then(|basis| basis.check_prepared().map(|()| basis))
        .map_err(|error| throw!(ILLEGAL_STATE_EXCEPTION, "{error:#}"))?;
        Ok(basis
            .libraries
            .iter()
            .fold(false, |has_grown, library| crate::class_path::add(library) | has_grown))
    }

    /// Returns whether the source file with this name is one of the built-in library's.
    fn is_built_in_file(file: &str) -> bool {
        crate::class_path::is_built_in_file(file)
    }

    /// Returns the text of a source file of the built-in library, or nil.
    fn built_in_source(file: &str) -> Option<String> {
        crate::sources::of_built_in_file(file)
    }

    /// Returns the text of the form that defined var, or nil.
    fn source_text(var: &Ref<clj_runtime::Var>) -> Result<Option<String>> {
        crate::sources::definition_of(var)
    }

    /// Collects cycles, and returns the number of objects alive if the heap is being checked, else nil.
    fn live_objects() -> Option<i64> {
        clj_runtime::heap::collect_cycles();
        clj_runtime::heap::checking::live_objects().map(|count| count as i64)
    }
}
