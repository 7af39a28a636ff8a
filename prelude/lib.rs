//! The standard library that is written in Clojure, as the image that the build script bakes.

/// The image, for `clj_engine::image::Image::open`.
pub static IMAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/prelude.image"));
