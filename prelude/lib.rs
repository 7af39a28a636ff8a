//! The standard library that is written in Clojure, as the images that the build script bakes.

// Its code calls these.
use clj_http as _;
use clj_java as _;
use clj_scripting as _;

/// The images, for `clj_engine::Prelude::baked`.
pub static IMAGES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/prelude.images"));
