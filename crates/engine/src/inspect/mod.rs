//! `clj-jit.inspect`: what the compiler made of a var's function.

mod clojure;
mod native;

use clj_runtime::builtins;
use std::path::PathBuf;
use std::time::Duration;

use clj_runtime::function::Closure;
use clj_runtime::{Builtin, Keyword, Ref, Result, Value, Var, io, throw};
use clojure::ClojureFunction;

use crate::cache::Cache;
use crate::diagnostic::{Diagnostic, Rendering, map_of};
use crate::listing::Stage;
use crate::{engine, failures, sources};

/// Those of a map, by their keywords' names.
type Entries = Vec<(&'static str, Value)>;

/// A function that can be looked into. The builtins below say what each method gives.
trait Subject {
    /// Its text, where that is not the whole of its defining form.
    fn source(&self) -> Option<String> {
        None
    }
    fn signature(&self) -> Result<Value>;
    fn spec(&self, var: &Var) -> Result<Entries>;
    fn listing(&self, stage: Stage) -> Result<String>;
    fn generated_source(&self) -> Result<String> {
        self.listing(Stage::Clif)
    }
    fn library(&self) -> Result<Option<PathBuf>>;
    fn symbol(&self) -> String;
    fn is_pending(&self) -> bool {
        false
    }
    fn status(&self) -> Entries;
    fn explanation(&self) -> Result<String>;
    fn recompile(&self, var: &Ref<Var>) -> Result<()>;
}

fn word(name: &str) -> Value {
    Keyword::new(None, name).into()
}

fn milliseconds(time: Duration) -> Value {
    (time.as_nanos() as f64 / 1e6).into()
}

/// What `look` makes of var's function, unless it has none or a builtin.
fn find<T>(var: &Var, look: impl FnOnce(&dyn Subject) -> T) -> Option<T> {
    let root = var.root();
    match clj_native::Function::of(&root) {
        Some(native) => Some(look(native)),
        None => Some(look(&ClojureFunction::of(root.downcast::<Closure>()?.lambda())?)),
    }
}

fn ask<T>(var: &Ref<Var>, look: impl FnOnce(&dyn Subject) -> Result<T>) -> Result<T> {
    find(var, look).unwrap_or_else(|| {
        let what =
            Builtin::of(&var.root()).map_or("holds no compiled function", |_| "is built in, and has no IR");
        Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{} {what}", var.as_value()))
    })
}

fn status(var: &Ref<Var>) -> Result<Value> {
    let failure =
        failures::last_failure(var).map(|exception| Diagnostic::of(&exception).to_value()).transpose()?;
    let state = match (&failure, find(var, |subject| subject.is_pending())) {
        (Some(_), _) => "failed",
        (None, Some(true)) => "pending",
        (None, _) => "compiled",
    };
    let of_builtin = || vec![("origin", var.builtin().map(|_| word("baked")).into())];
    let details = find(var, |subject| subject.status()).unwrap_or_else(of_builtin);
    map_of([("state", word(state))].into_iter().chain(details).chain([("last-failure", failure.into())]))
}

#[builtins]
impl clj_jit::inspect {
    /// Returns the text of the form that defined var, as it was written, or nil if there is none.
    /// For a defnz it is the body.
    fn source(var: &Ref<Var>) -> Result<Option<String>> {
        let body = find(var, |subject| subject.source()).flatten();
        if body.is_some() { Ok(body) } else { sources::definition_of(var) }
    }

    /// Returns a map for each arity of var's function, with the types inferred for its :params and what it
    /// :returns. For a native function it returns the signature as written.
    fn signature(var: &Ref<Var>) -> Result<Value> {
        ask(var, |subject| subject.signature())
    }

    /// Returns a description of var's function: its :name, its :arities or native :signature, the :options
    /// it is compiled with, and a :hash of what decides its code.
    fn spec(var: &Ref<Var>) -> Result<Value> {
        map_of(ask(var, |subject| subject.spec(var))?)
    }

    /// Returns the typed IR of var's function, or the Cranelift IR of a native one's stub, as a string.
    fn ir(var: &Ref<Var>) -> Result<String> {
        ask(var, |subject| subject.listing(Stage::Ir))
    }

    /// Returns the Cranelift IR of var's function, or all the Zig that a defnz compiles, as a string.
    fn generated_source(var: &Ref<Var>) -> Result<String> {
        ask(var, |subject| subject.generated_source())
    }

    /// Returns the assembly listing of var's function, or of a native one's stub, as a string.
    fn disassemble(var: &Ref<Var>) -> Result<String> {
        ask(var, |subject| subject.listing(Stage::Assembly))
    }

    /// Returns the path of the file that var's code was loaded from, or nil if it is only in memory.
    fn library(var: &Ref<Var>) -> Result<Option<String>> {
        let of_builtin = || Ok(var.builtin().and_then(|_| std::env::current_exe().ok()));
        let path = find(var, |subject| subject.library()).unwrap_or_else(of_builtin)?;
        Ok(path.map(|path| path.display().to_string()))
    }

    /// Returns the name that a profiler shows for var's code.
    fn symbol(var: &Ref<Var>) -> Result<String> {
        ask(var, |subject| Ok(subject.symbol()))
    }

    /// Returns a map of var's :state (:pending, :compiled or :failed), the :origin of its code (:jit, :cache,
    /// :baked, or :library for a defc), its :tier, :code-size in bytes and :compile-ms, and the
    /// :last-failure to define it.
    fn status(var: &Ref<Var>) -> Result<Value> {
        status(var)
    }

    /// Prints the last failure to define var, or else what was unboxed, inlined or left generic in it.
    fn explain(var: &Ref<Var>) -> Result<()> {
        io::write_out(&match failures::last_failure(var) {
            Some(exception) => Diagnostic::of(&exception).render(Rendering::Plain),
            None => ask(var, |subject| subject.explanation())?,
        })
    }

    /// Compiles var's function afresh, past the cache, with the optimiser or with Zig. Returns its status.
    #[name("recompile!")]
    fn recompile(var: &Ref<Var>) -> Result<Value> {
        ask(var, |subject| subject.recompile(var))?;
        status(var)
    }

    /// Empties the cache of code and native libraries. Returns nil.
    #[name("clean!")]
    fn clean() -> Result<()> {
        let cleared = engine().cache.as_ref().map_or(Ok(()), Cache::clear);
        let cleared = cleared.and_then(|()| crate::native::store().clear());
        cleared.map_err(|error| throw!(IO_EXCEPTION, "Cannot empty the cache: {error}"))
    }
}
