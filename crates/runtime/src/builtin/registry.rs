//! The lists that the linker gathers from every crate, so that none is kept by hand or built at start-up.

#![allow(unsafe_code, reason = "linkme puts each list in a section of its own")]

use linkme::distributed_slice;

use super::Table;
use crate::Class;

/// Every block of builtins in the program, as the linker has gathered them.
#[distributed_slice]
pub static OF_NAMESPACES: [Table];

/// Every block of members.
#[distributed_slice]
pub static OF_CLASSES: [Table];

/// Every class that [`classes!`](crate::classes!) declares, as the linker has gathered them.
#[distributed_slice]
pub static DECLARED: [&'static [&'static Class]];
