//! Threads' stacks: the calls that are on them, and the objects that they mention.
//!
//! Running code keeps no record for this. Its frames are found when they are wanted, by frame pointers in
//! generated code and by the unwinding tables in Rust's.

#![allow(unsafe_code)]

mod inspection;
mod sites;
mod trace;
mod walk;

pub(crate) use inspection::{Enrolment, enrolled_threads, find_on_stacks};
pub use sites::{Inlined, Registration, Sites, Span};
pub use trace::{Element, Frame, StackTrace};
