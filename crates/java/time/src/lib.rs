//! What `java.time`, `java.text` and the older date classes need from Rust. The classes themselves are in the
//! prelude, where they cost nothing until they are used.

pub mod amounts;
mod calendar;
mod date;
mod failures;
mod graphemes;
mod system;
mod tables;
mod text;
