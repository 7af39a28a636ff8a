//! The primitives of `clojure.core` and its neighbours, as tables of [`Builtin`]s split by subject.
//! It knows no compiler. Primitives that only the prelude uses are in the namespace `clj-jit.rt`.

use clj_runtime::Builtin;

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

/// Every table of builtins.
pub static TABLES: &[&[Builtin]] = &[
    agents::TABLE,
    arithmetic::TABLE,
    arrays::TABLE,
    bits::TABLE,
    clojure_string::TABLE,
    collections::TABLE,
    collections::PREDICATES,
    comparing::TABLE,
    constructors::TABLE,
    constructors::INTERNAL,
    eductions::INTERNAL,
    exceptions::TABLE,
    exceptions::INTERNAL,
    in_place::TABLE,
    in_place::INTERNAL,
    literals::TABLE,
    literals::INTERNAL,
    names::TABLE,
    namespaces::TABLE,
    namespaces::INTERNAL,
    numbers::TABLE,
    numbers::INTERNAL,
    patterns::TABLE,
    polymorphism::TABLE,
    polymorphism::INTERNAL,
    printing::TABLE,
    printing::INTERNAL,
    reading::TABLE,
    reading::EDN,
    references::TABLE,
    references::INTERNAL,
    seqs::TABLE,
    seqs::INTERNAL,
    sorting::TABLE,
    sorting::INTERNAL,
    strings::TABLE,
    threads::TABLE,
    threads::INTERNAL,
    transactions::TABLE,
    transactions::INTERNAL,
    transients::TABLE,
    types::TABLE,
    types::INTERNAL,
    vars::TABLE,
    vars::INTERNAL,
];
