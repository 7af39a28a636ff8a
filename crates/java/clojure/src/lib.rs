//! The members of `clojure.lang` that are written in Rust.

mod compiler;
mod interfaces;
mod names;
mod statics;

clj_runtime::classes! {
    RT = "clojure.lang.RT";
    COMPILER = "clojure.lang.Compiler";
    STRING_READER = "clojure.lang.LispReader$StringReader";
    NUMBERS = "clojure.lang.Numbers";
    UTIL = "clojure.lang.Util";
    MURMUR3 = "clojure.lang.Murmur3";
    LOCKING_TRANSACTION = "clojure.lang.LockingTransaction";
    ITERATOR_SEQ = "clojure.lang.IteratorSeq";
    BOX = "clojure.lang.Box";
    LAZILY_PERSISTENT_VECTOR = "clojure.lang.LazilyPersistentVector";
    I_KEYWORD_LOOKUP = "clojure.lang.IKeywordLookup";
}
