//! Joins native functions to the engine's cache, class path and compiler.

use clj_native::{Definition, Function, Origin, Store};
use clj_runtime::{Keyword, Ref, Result, Symbol, Value, Var, builtins, keyword};

use crate::listing::Stage;
use crate::{cache, engine, failures};

pub(crate) fn store() -> Store<'static> {
    let settings = &engine().settings;
    Store {
        cache: settings.cache.clone().and_then(cache::private_folder),
        class_path: &settings.class_path,
        packed: settings.program.map_or(&[], |image| image.native_libraries()),
    }
}

/// Whether a var with this metadata is a `defnz`, whose library a built program must carry.
pub(crate) fn is_zig_definition(meta: &Value) -> Result<bool> {
    meta.contains(keyword!("clj-jit.native/zig"))
}

/// The failure is noted here, since the `def` around it need not be a top-level form.
fn define(name: &Symbol, definition: impl FnOnce() -> Result<Definition>) -> Result<Value> {
    failures::noting_for(name.to_string(), || definition()?.load(&store(), &engine().compiler))
}

/// The stub's assembly, or else its Cranelift IR.
pub(crate) fn listing(function: &Function, stage: Stage) -> Result<String> {
    let [clif, assembly] = engine().compiler.stub_listings(function.foreign())?;
    let (definition, listing) =
        (function.definition(), if stage == Stage::Assembly { assembly } else { clif });
    Ok(format!("; {} (the stub that calls {})\n{listing}\n", *definition.var(), definition.symbol()))
}

pub(crate) fn status(function: &Function) -> Vec<(&'static str, Value)> {
    let origin = match function.origin() {
        Origin::Compiled => "jit",
        Origin::Cache => "cache",
        Origin::Baked => "baked",
        Origin::Foreign => "library",
    };
    vec![
        ("origin", Keyword::new(None, origin).into()),
        ("tier", keyword!("native").clone()),
        ("code-size", function.stub_size().into()),
        ("compile-ms", (function.took().as_secs_f64() * 1e3).into()),
    ]
}

pub(crate) fn explanation(function: &Function) -> String {
    let (definition, library) =
        (function.definition(), function.library().unwrap_or("this process".as_ref()));
    let conversion = if function.foreign().is_plain {
        "the stub checks and unboxes its numbers and booleans inline"
    } else {
        "its arguments and result are converted by a call, since not all are numbers or booleans"
    };
    let (var, signature, symbol) = (definition.var(), definition.written_signature(), definition.symbol());
    format!("; {} {signature}\n  calls {symbol} in {}\n  {conversion}\n", *var, library.display())
}

pub(crate) fn recompile(var: &Ref<Var>, function: &Function) -> Result<()> {
    let name = (*function.definition().var()).to_string();
    var.bind_root(failures::noting_for(name, || function.recompiled(&store(), &engine().compiler))?)
}

builtins! { pub static PRIMITIVES in "clj-jit.rt";
    /// Returns the function called name, compiled from Zig. declarations maps names to sources.
    "zig-function" {
        fn(name: &Ref<Symbol>, options: &Value, signature: &Value, body: &Value, declarations: &Value) -> Result<Value> {
            define(name, || Definition::zig(name, options, signature, body, declarations))
        }
    }
    /// Returns the function called name, from a C library.
    "c-function" {
        fn(name: &Ref<Symbol>, options: &Value, signature: &Value) -> Result<Value> {
            define(name, || Definition::c(name, options, signature))
        }
    }
}
