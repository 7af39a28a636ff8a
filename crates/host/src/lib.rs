//! How a program reaches the members of a class. It knows no compiler, and none of the classes themselves.
//!
//! A member is named by a key, as [`clj_jdk`] describes them. One more sort, `^read`, is the method that a proxy
//! inherits. What the JDK lists says which members a class has, and by which types a call chooses among them.
//! The declarations in Rust and in the prelude say which of them work. An instance member takes its instance
//! first, and serves each descendant of its class that has it in Java.

mod arrays;
mod enumeration;
mod interceptors;
mod lookup;
mod overloads;
mod properties;
mod reflection;
mod signatures;
mod site;
mod target;
mod throwable;

pub use arrays::{items_of, slice, window};
pub use clj_runtime::error::not_available;
pub use enumeration::{ENUM, Enumeration};
pub use interceptors::{INTERCEPTORS, Interceptor};
pub use lookup::Request;
pub use properties::{add_properties, added_properties};
pub use reflection::{class_named, declared_keys, working_classes};
pub use signatures::{Inferred, infer, is_listed, listed_keys};
pub use site::{Seen, Site};
pub use target::{Body, Target};
pub use throwable::new_throwable;
