//! Finds for the runtime what it needs from the prelude.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clj_runtime::namespace::{CORE, Library};
use clj_runtime::prelude::Source;
use clj_runtime::{Namespace, Ref, Result, Thrown, Value};

use crate::library::{PRIMITIVES, attach};
use crate::{baked, load};

/// The namespace of the Java members that are written in Clojure. Each class has a var, with the class's name.
pub const JAVA: &str = "clj-jit.java";

pub(crate) static SOURCE: Source = Source {
    function: |name| {
        let var = Namespace::find(PRIMITIVES)?.interned(name)?;
        var.realize().map_err(Thrown::take).ok()?;
        var.original().map(Ref::to_value)
    },
    class: |name| baked()?.class_named(name).map_err(Thrown::take).ok()?,
    members,
    classes_with_members: || {
        let names = match baked().and_then(|baked| baked.java()) {
            Some(definitions) => definitions.names().into_iter().map(String::from).collect(),
            None => Vec::from_iter(
                Namespace::find(JAVA).into_iter().flat_map(|home| home.mappings()).map(|(name, _)| name),
            ),
        };
        names.into_iter().filter(|name| clj_jdk::find(name).is_some()).collect()
    },
};

fn members(class: &str) -> Result<Value> {
    static IS_REQUIRED: AtomicBool = AtomicBool::new(false);
    let home = match baked().and_then(|baked| baked.java()) {
        Some(definitions) => definitions.find(class).map(|_| attach(JAVA)),
        None => {
            if load::is_loaded(CORE) && Namespace::find(JAVA).is_none() && !IS_REQUIRED.swap(true, Relaxed) {
                load::require(JAVA, false)?;
            }
            Namespace::find(JAVA)
        }
    };
    Ok(home.and_then(|home| home.interned(class)).filter(|var| var.has_root()).map(|var| var.root()).into())
}
