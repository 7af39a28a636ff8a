//! The primitives of `clojure.core` and its neighbours, as tables of [`Builtin`]s split by subject.
//! It knows no compiler. Primitives that only the prelude uses are in the namespace `clj-jit.rt`.

use clj_runtime::Builtin;

// Collections and seqs.

// Numbers, text and printing.
mod arithmetic;
mod bits;
mod numbers;
mod printing;
mod strings;

// References, namespaces and classes.

/// Every table of builtins.
pub static TABLES: &[&[Builtin]] = &[
    // Collections and seqs.

    // Numbers, text and printing.
    arithmetic::TABLE,
    bits::TABLE,
    numbers::TABLE,
    numbers::INTERNAL,
    printing::TABLE,
    printing::INTERNAL,
    strings::TABLE,
    // References, namespaces and classes.
];
