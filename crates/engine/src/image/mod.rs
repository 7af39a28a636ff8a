//! Images: precompiled namespaces, as the prelude is baked and as `build` packs a program.
//!
//! An image is no heap snapshot. It holds definitions, each made when its var is first used, and for
//! each source file a unit of ordered steps, run when the file is loaded. A function's record is
//! decoded when its var is used and each body when it is first called, so opening an image costs
//! the same however large it is.

mod baked;
mod format;
mod read;
mod record;
mod write;

pub use baked::Baked;
pub use read::Image;
pub(crate) use record::load_and_record;
pub use record::{BakedLibrary, Entry, bake, build};
