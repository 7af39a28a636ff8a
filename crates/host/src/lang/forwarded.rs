//! The members that are a function of `clojure.core` under another name.

use clj_runtime::{Result, Value};

macro_rules! forwarded {
    ($($table:ident in $class:literal { $($member:literal = $function:literal $(($($arg:ident),*))+;)* })*) => {
        super::tables! { $($table in $class {
            $($member { $(fn($($arg: Value),*) -> Result<Value> { crate::call_core($function, [$($arg),*]) })+ })*
        })* }
    };
}

forwarded! {
    I_ATOM in "clojure.lang.IAtom" {
        ".reset" = "reset!" (this, value);
        ".compareAndSet" = "compare-and-set!" (this, old, new);
        ".swap" = "swap!" (this, f) (this, f, x) (this, f, x, y);
    }
    I_ATOM2 in "clojure.lang.IAtom2" {
        ".resetVals" = "reset-vals!" (this, value);
        ".swapVals" = "swap-vals!" (this, f) (this, f, x) (this, f, x, y);
    }
    I_REF in "clojure.lang.IRef" {
        ".addWatch" = "add-watch" (this, key, f);
        ".removeWatch" = "remove-watch" (this, key);
        ".getValidator" = "get-validator" (this);
        ".setValidator" = "set-validator!" (this, f);
    }
    I_REFERENCE in "clojure.lang.IReference" {
        ".resetMeta" = "reset-meta!" (this, meta);
    }
    I_BLOCKING_DEREF in "clojure.lang.IBlockingDeref" {
        ".deref" = "deref" (this, millis, fallback);
    }
    ATOM in "clojure.lang.Atom" {
        "new" = "atom" (value);
    }
    VOLATILE in "clojure.lang.Volatile" {
        "new" = "volatile!" (value);
        ".reset" = "vreset!" (this, value);
    }
    REDUCED in "clojure.lang.Reduced" {
        "new" = "reduced" (value);
    }
    DELAY in "clojure.lang.Delay" {
        "force" = "force" (value);
    }
    REF in "clojure.lang.Ref" {
        "new" = "ref" (value);
        ".set" = "ref-set" (this, value);
        ".getHistoryCount" = "ref-history-count" (this);
    }
    AGENT in "clojure.lang.Agent" {
        ".getError" = "agent-error" (this);
        ".getErrorHandler" = "error-handler" (this);
        ".getErrorMode" = "error-mode" (this);
    }
    KEYWORD in "clojure.lang.Keyword" {
        "intern" = "keyword" (name) (namespace, name);
        "find" = "find-keyword" (name) (namespace, name);
    }
    SYMBOL in "clojure.lang.Symbol" {
        "intern" = "symbol" (name) (namespace, name);
        "create" = "symbol" (name) (namespace, name);
    }
    VAR in "clojure.lang.Var" {
        "find" = "find-var" (name);
        "intern" = "intern" (namespace, name) (namespace, name, root);
        "pushThreadBindings" = "push-thread-bindings" (bindings);
        "popThreadBindings" = "pop-thread-bindings" ();
        "getThreadBindings" = "get-thread-bindings" ();
        "getThreadBindingFrame" = "get-thread-bindings" ();
        "cloneThreadBindingFrame" = "get-thread-bindings" ();
        ".set" = "var-set" (this, value);
    }
    NAMESPACE in "clojure.lang.Namespace" {
        "all" = "all-ns" ();
        "find" = "find-ns" (name);
        "findOrCreate" = "create-ns" (name);
        "remove" = "remove-ns" (name);
        ".intern" = "intern" (this, name);
        ".getAliases" = "ns-aliases" (this);
        ".getMappings" = "ns-map" (this);
        ".unmap" = "ns-unmap" (this, name);
        ".removeAlias" = "ns-unalias" (this, name);
    }
    MULTI_FN in "clojure.lang.MultiFn" {
        ".getPreferTable" = "prefers" (this);
        ".preferMethod" = "prefer-method" (this, x, y);
        ".reset" = "remove-all-methods" (this);
    }
    CHUNK_BUFFER in "clojure.lang.ChunkBuffer" {
        "new" = "chunk-buffer" (size);
        ".add" = "chunk-append" (this, item);
        ".chunk" = "chunk" (this);
    }
    TAGGED_LITERAL in "clojure.lang.TaggedLiteral" {
        "create" = "tagged-literal" (tag, form);
    }
    READER_CONDITIONAL in "clojure.lang.ReaderConditional" {
        "create" = "reader-conditional" (form, splices);
    }
    COMPILER in "clojure.lang.Compiler" {
        "loadFile" = "load-file" (name);
        "load" = "load-reader" (reader);
        "macroexpand1" = "macroexpand-1" (form);
    }
    RT in "clojure.lang.RT" {
        "second" = "second" (coll);
        "peek" = "peek" (coll);
        "pop" = "pop" (coll);
        "contains" = "contains?" (coll, key);
        "find" = "find" (coll, key);
        "dissoc" = "dissoc" (coll, key);
        "meta" = "meta" (x);
        "isReduced" = "reduced?" (x);
        "canSeq" = "seqable?" (x);
        "keyword" = "keyword" (namespace, name);
        "readString" = "read-string" (text);
        "subvec" = "subvec" (vector, start, end);
        "alength" = "alength" (array);
        "aclone" = "aclone" (array);
        "aget" = "aget" (array, index);
        "aset" = "aset" (array, index, value);
        "object_array" = "object-array" (source);
        "booleanCast" = "boolean" (x);
        "byteCast" = "byte" (x);
        "charCast" = "char" (x);
        "shortCast" = "short" (x);
        "intCast" = "int" (x);
        "longCast" = "long" (x);
        "floatCast" = "float" (x);
        "doubleCast" = "double" (x);
        "uncheckedByteCast" = "unchecked-byte" (x);
        "uncheckedCharCast" = "unchecked-char" (x);
        "uncheckedShortCast" = "unchecked-short" (x);
        "uncheckedIntCast" = "unchecked-int" (x);
        "uncheckedLongCast" = "unchecked-long" (x);
        "uncheckedFloatCast" = "unchecked-float" (x);
        "uncheckedDoubleCast" = "unchecked-double" (x);
    }
    NUMBERS in "clojure.lang.Numbers" {
        "add" = "+" (x, y);
        "addP" = "+'" (x, y);
        "minus" = "-" (x) (x, y);
        "minusP" = "-'" (x) (x, y);
        "multiply" = "*" (x, y);
        "multiplyP" = "*'" (x, y);
        "divide" = "/" (x, y);
        "quotient" = "quot" (x, y);
        "remainder" = "rem" (x, y);
        "inc" = "inc" (x);
        "dec" = "dec" (x);
        "abs" = "abs" (x);
        "max" = "max" (x, y);
        "min" = "min" (x, y);
        "equiv" = "==" (x, y);
        "compare" = "compare" (x, y);
        "lt" = "<" (x, y);
        "lte" = "<=" (x, y);
        "gt" = ">" (x, y);
        "gte" = ">=" (x, y);
        "isZero" = "zero?" (x);
        "isPos" = "pos?" (x);
        "isNeg" = "neg?" (x);
        "and" = "bit-and" (x, y);
        "or" = "bit-or" (x, y);
        "xor" = "bit-xor" (x, y);
        "not" = "bit-not" (x);
        "shiftLeft" = "bit-shift-left" (x, n);
        "shiftRight" = "bit-shift-right" (x, n);
        "unsignedShiftRight" = "unsigned-bit-shift-right" (x, n);
        "unchecked_add" = "unchecked-add" (x, y);
        "unchecked_multiply" = "unchecked-multiply" (x, y);
        "unchecked_inc" = "unchecked-inc" (x);
        "unchecked_dec" = "unchecked-dec" (x);
        "rationalize" = "rationalize" (x);
    }
}
