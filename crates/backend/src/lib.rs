//! From the IR to running machine code. It alone names Cranelift, and it knows no forms or macros.
//!
//! A [`Compiler`] makes an [`Artifact`], which holds no address and so may be stored. [`Code::link`]
//! copies one into executable memory and patches in the addresses of this run.

mod artifact;
mod compiler;
mod foreign;
mod link;
mod memory;
mod translate;

pub use artifact::Artifact;
pub use compiler::{Compiler, Cpu};
pub use foreign::{Foreign, Handlers, Scalar, Stub};
pub use link::{Code, write_perf_map};
