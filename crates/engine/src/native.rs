//! Joins native functions to the engine's cache, class path and compiler.

use clj_native::{Definition, Store};
use clj_runtime::builtins;
use clj_runtime::{Ref, Result, Symbol, Value, keyword};

use crate::{cache, class_path, engine, failures};

pub(crate) fn store() -> Store {
    Store {
        cache: engine().settings.cache.clone().and_then(cache::private_folder),
        class_path: class_path::roots().map(|root| Box::new(root) as _).collect(),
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

#[builtins]
impl clj_jit::rt {
    /// Returns the function called name, compiled from Zig. declarations maps names to sources.
    fn zig_function(
        name: &Ref<Symbol>,
        options: &Value,
        signature: &Value,
        body: &Value,
        declarations: &Value,
    ) -> Result<Value> {
        define(name, || Definition::zig(name, options, signature, body, declarations))
    }

    /// Returns the function called name, from a C library.
    fn c_function(name: &Ref<Symbol>, options: &Value, signature: &Value) -> Result<Value> {
        define(name, || Definition::c(name, options, signature))
    }
}
