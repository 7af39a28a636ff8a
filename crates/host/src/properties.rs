//! The system properties that the engine knows and `java.lang.System` does not.

use std::sync::OnceLock;

type Properties = Vec<(String, String)>;

static SOURCE: OnceLock<fn() -> Properties> = OnceLock::new();

/// Gives their source, which is asked when a program first uses any property.
pub fn add_properties(source: fn() -> Properties) {
    SOURCE.get_or_init(|| source);
}

/// What that source gives.
pub fn added_properties() -> Properties {
    SOURCE.get().map_or_else(Vec::new, |source| source())
}
