//! From the IR to running machine code. It alone names Cranelift, and it knows no forms or macros.
//!
//! A [`Compiler`] makes an [`Artifact`], which holds no address and so may be stored. [`Code::link`]
//! has `cranelift-jit` put one into executable memory, with the addresses of this run.

mod artifact;
mod attendant;
mod compiler;
mod foreign;
mod link;
mod memory;
mod module;
mod translate;

pub use artifact::Artifact;
pub use compiler::{Compiler, Cpu};
pub use foreign::{Foreign, Handlers, Scalar, Stub};
pub use link::{Code, write_perf_map};
