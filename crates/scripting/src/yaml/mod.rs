//! YAML's syntax, for `clj-yaml`. The prelude turns nodes into data and data into nodes.

mod dashes;
mod emitter;
mod parser;
