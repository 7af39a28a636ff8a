//! The primitives of `clojure.core` and its neighbours, split by subject.
//! It knows no compiler. Primitives that only the prelude uses are in the namespace `clj-jit.rt`.

mod agents;
mod arithmetic;
mod arrays;
mod bits;
mod clojure_string;
mod collections;
mod comparing;
mod constructors;
mod eductions;
mod exceptions;
mod in_place;
mod literals;
mod memo;
mod names;
mod namespaces;
mod numbers;
mod patterns;
mod polymorphism;
mod printing;
mod reading;
mod references;
mod seqs;
mod sorting;
mod strings;
mod threads;
mod transactions;
mod transients;
mod types;
mod vars;
