//! The members of `clojure.lang`, and the classes of the primitive types.

mod compiler;
mod forwarded;
mod interfaces;
mod names;
mod primitives;
mod statics;

use clj_runtime::Builtin;
use clj_runtime::classes::{A_FN, A_SEQ, OBJECT};

pub(crate) static TABLES: &[&[&[Builtin]]] = &[
    compiler::TABLES,
    forwarded::TABLES,
    interfaces::TABLES,
    names::TABLES,
    primitives::TABLES,
    statics::TABLES,
];

clj_runtime::classes! { pub(crate) static CLASSES;
    class RT = "clojure.lang.RT": OBJECT;
    class COMPILER = "clojure.lang.Compiler": OBJECT;
    class STRING_READER = "clojure.lang.LispReader$StringReader": A_FN;
    class NUMBERS = "clojure.lang.Numbers": OBJECT;
    class UTIL = "clojure.lang.Util": OBJECT;
    class MURMUR3 = "clojure.lang.Murmur3": OBJECT;
    class LOCKING_TRANSACTION = "clojure.lang.LockingTransaction": OBJECT;
    class ITERATOR_SEQ = "clojure.lang.IteratorSeq": A_SEQ;
    class BOX = "clojure.lang.Box": OBJECT;
    class LAZILY_PERSISTENT_VECTOR = "clojure.lang.LazilyPersistentVector": OBJECT;
    interface I_KEYWORD_LOOKUP = "clojure.lang.IKeywordLookup";
}

/// Declares the members of several classes, and `TABLES` to list them.
macro_rules! tables {
    ($($table:ident in $class:literal { $($member:tt)* })*) => {
        $(clj_runtime::builtins! { static $table in $class; $($member)* })*
        pub(super) static TABLES: &[&[clj_runtime::Builtin]] = &[$($table),*];
    };
}

use tables;
