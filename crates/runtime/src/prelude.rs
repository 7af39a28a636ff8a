//! All that Rust needs from the part of the library that is written in Clojure. The engine supplies it, and a
//! program's redefinitions do not change it.

use std::sync::OnceLock;

use crate::heap::Shared;
use crate::{Class, Result, Value};

/// Where the prelude's definitions are found.
pub struct Source {
    /// The function that the var with this name in `clj-jit.rt` was built with, once that is defined.
    pub function: fn(&str) -> Option<Value>,
    /// The class with this name, if `clojure.core` or the prelude's Java classes define it.
    pub class: fn(&str) -> Option<&'static Class>,
    /// A map from key to function, of the members that it gives the class with this name; or `nil`.
    pub members: fn(&str) -> Result<Value>,
    /// The names of the classes that it gives members.
    pub classes_with_members: fn() -> Vec<String>,
}

static SOURCE: OnceLock<&Source> = OnceLock::new();

/// Sets the source. Only the first call counts.
pub fn install(source: &'static Source) {
    SOURCE.get_or_init(|| source);
}

pub(crate) fn class(name: &str) -> Option<&'static Class> {
    (SOURCE.get()?.class)(name)
}

/// A map from key to function, of the members of `class` that are written in Clojure; or `nil`.
pub fn members(class: &Class) -> Result<Value> {
    SOURCE
        .get()
        .filter(|_| class.entry().is_some())
        .map_or(Ok(Value::NIL), |source| (source.members)(class.name()))
}

/// Calls the one of those that is under `key`.
pub fn call_member<const N: usize>(class: &Class, key: &str, arguments: [Value; N]) -> Result<Value> {
    members(class)?.get(&key.into())?.unwrap_or_default().call(arguments)
}

/// The names of the classes that have such members.
pub fn classes_with_members() -> Vec<String> {
    SOURCE.get().map_or_else(Vec::new, |source| (source.classes_with_members)())
}

#[cold]
fn find(found: &'static OnceLock<Shared>, name: &str) -> Option<&'static Shared> {
    let function = (SOURCE.get()?.function)(name)?;
    Some(found.get_or_init(|| Shared::new(function)))
}

macro_rules! functions {
    ($($(#[$doc:meta])* fn $function:ident($($parameter:ident),*) = $name:literal;)*) => {$(
        $(#[$doc])*
        ///
        /// It gives `nil` while there is no prelude.
        pub fn $function($($parameter: &Value),*) -> Result<Value> {
            static FOUND: OnceLock<Shared> = OnceLock::new();
            let function = FOUND.get().or_else(|| find(&FOUND, $name));
            function.map_or(Ok(Value::NIL), |function| function.call([$($parameter.clone()),*]))
        }
    )*};
}

functions! {
    /// The method by which a program has made `coll` seqable.
    fn seq_method(coll) = "seq-method";
    /// The `print-method` that a program has added for `value`.
    fn custom_printer(value) = "custom-printer";
    /// The next form in a reader.
    fn read_form(reader) = "read-form";
    /// Adds the tags in the text of a `data_readers` file to the root of `*data-readers*`.
    fn add_data_readers(text) = "add-data-readers";
}
