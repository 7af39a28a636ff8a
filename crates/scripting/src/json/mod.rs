//! JSON, for `cheshire`.

mod generator;
mod layout;
mod parser;
mod strings;

/// How many arrays and objects may be open at once, in reading and in writing.
const MOST_DEPTH: usize = 1000;
