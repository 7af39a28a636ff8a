//! Classes that take part in each call of their members, as the synchronized collections do.

#![allow(unsafe_code, reason = "linkme puts the list in a section of its own")]

use clj_runtime::{Class, Result};
use linkme::distributed_slice;

use crate::{Request, Target};

/// Gives the target of a call with this many arguments on an instance of a class, if it is one that it answers for.
pub type Interceptor = fn(&Request, &'static Class, usize) -> Option<Result<Target>>;

/// For the classes that do something around each of their methods.
#[distributed_slice]
pub static INTERCEPTORS: [Interceptor];
