//! The primitives of `clojure.core` and its neighbours, as tables of [`Builtin`]s split by subject.
//! It knows no compiler. Primitives that only the prelude uses are in the namespace `clj-jit.rt`.

use clj_runtime::Builtin;

// Collections and seqs.
mod arrays;
mod collections;
mod comparing;
mod constructors;
mod seqs;
mod sorting;
mod transients;

// Numbers, text and printing.
mod arithmetic;
mod bits;
mod clojure_string;
mod literals;
mod numbers;
mod patterns;
mod printing;
mod reading;
mod strings;
mod threads;

// References, namespaces and classes.
mod clock;
mod eductions;
mod exceptions;
mod in_place;
mod names;
mod namespaces;
mod polymorphism;
mod references;
mod types;
mod vars;

/// Every table of builtins.
pub static TABLES: &[&[Builtin]] = &[
    // Collections and seqs.
    arrays::TABLE,
    collections::TABLE,
    collections::PREDICATES,
    comparing::TABLE,
    constructors::TABLE,
    constructors::INTERNAL,
    seqs::TABLE,
    seqs::INTERNAL,
    sorting::TABLE,
    sorting::INTERNAL,
    transients::TABLE,
    // Numbers, text and printing.
    arithmetic::TABLE,
    bits::TABLE,
    numbers::TABLE,
    numbers::INTERNAL,
    printing::TABLE,
    printing::INTERNAL,
    strings::TABLE,
    threads::TABLE,
    threads::INTERNAL,
    clojure_string::TABLE,
    literals::TABLE,
    literals::INTERNAL,
    patterns::TABLE,
    reading::TABLE,
    reading::EDN,
    // References, namespaces and classes.
    clock::INTERNAL,
    eductions::INTERNAL,
    exceptions::TABLE,
    exceptions::INTERNAL,
    in_place::TABLE,
    in_place::INTERNAL,
    names::TABLE,
    namespaces::TABLE,
    namespaces::INTERNAL,
    polymorphism::TABLE,
    polymorphism::INTERNAL,
    references::TABLE,
    references::INTERNAL,
    types::TABLE,
    types::INTERNAL,
    vars::TABLE,
    vars::INTERNAL,
];
