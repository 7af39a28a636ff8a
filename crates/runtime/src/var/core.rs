//! The dynamic vars of `clojure.core` that Rust code reads.

use std::ops::Deref;
use std::sync::OnceLock;

use super::{Definition, Flags, Var};
use crate::heap::Shared;
use crate::namespace::{Library, Namespace};
use crate::{Ref, Result, Value, keyword, map};

/// One of these vars. It dereferences to the [`Var`], which is made on first use.
pub struct CoreVar {
    name: &'static str,
    doc: &'static str,
    initial: fn() -> Value,
    var: OnceLock<Shared<Ref<Var>>>,
}

macro_rules! core_vars {
    ($($(#[doc = $doc:literal])+ $id:ident = $name:literal, $initial:expr;)*) => {
        $(
            $(#[doc = $doc])+
            pub static $id: CoreVar = CoreVar {
                name: $name,
                doc: concat!($($doc, "\n"),+),
                initial: || $initial.into(),
                var: OnceLock::new(),
            };
        )*
        static ALL: &[&CoreVar] = &[$(&$id),*];
    };
}

core_vars! {
    /// The namespace in which forms are read and evaluated.
    NS = "*ns*", Namespace::core();
    /// The writer that printing goes to.
    OUT = "*out*", crate::io::stdout();
    /// The writer for errors and warnings.
    ERR = "*err*", crate::io::stderr();
    /// The reader that read and read-line take their input from.
    IN = "*in*", crate::io::stdin();
    /// The path of the file being loaded.
    FILE = "*file*", "NO_SOURCE_PATH";
    /// The arguments that followed the script on the command line, or nil if there were none.
    COMMAND_LINE_ARGS = "*command-line-args*", ();
    /// When false, assert and pre- and postconditions compile to nothing.
    ASSERT = "*assert*", true;
    /// When true, arithmetic on longs compiled meanwhile wraps instead of throwing on overflow.
    UNCHECKED_MATH = "*unchecked-math*", false;
    /// Accepted for compatibility. Host calls need no reflection, so nothing is reported.
    WARN_ON_REFLECTION = "*warn-on-reflection*", false;
    /// The most items of each collection to print, or nil for all.
    PRINT_LENGTH = "*print-length*", ();
    /// The most levels of nesting to print, or nil for all.
    PRINT_LEVEL = "*print-level*", ();
    /// When true, values print with their metadata.
    PRINT_META = "*print-meta*", false;
    /// When true, strings and characters print as the reader would take them.
    PRINT_READABLY = "*print-readably*", true;
    /// When true, values print in a form that reads back as the same type.
    PRINT_DUP = "*print-dup*", false;
    /// When true, a map whose keys share a namespace prints as #:ns{...}.
    PRINT_NAMESPACE_MAPS = "*print-namespace-maps*", false;
    /// When true, prn and println flush their writer.
    FLUSH_ON_NEWLINE = "*flush-on-newline*", true;
    /// A map from reader tags to the functions that read them.
    DATA_READERS = "*data-readers*", map::empty();
    /// The function of a tag and a form that reads a tag with no reader, or nil.
    DEFAULT_DATA_READER_FN = "*default-data-reader-fn*", ();
    /// When true, the reader leaves each tagged literal as data instead of calling its reader.
    SUPPRESS_READ = "*suppress-read*", ();
    /// A clojure.lang.LispReader$Resolver that the reader asks about names instead of *ns*, or nil.
    READER_RESOLVER = "*reader-resolver*", ();
    /// When false, the reader refuses #= forms.
    READ_EVAL = "*read-eval*", true;
    /// The precision and rounding of BigDecimal arithmetic, or nil for exact results.
    MATH_CONTEXT = "*math-context*", ();
    /// During an action, the agent that it was sent to.
    AGENT = "*agent*", ();
    /// At the REPL, the last value printed.
    LAST_VALUE = "*1", ();
    /// At the REPL, the value before *1.
    SECOND_LAST_VALUE = "*2", ();
    /// At the REPL, the value before *2.
    THIRD_LAST_VALUE = "*3", ();
    /// At the REPL, the last exception that was not caught.
    LAST_EXCEPTION = "*e", ();
}

impl Deref for CoreVar {
    type Target = Ref<Var>;

    #[inline]
    fn deref(&self) -> &Ref<Var> {
        self.var.get_or_init(|| Shared::new(Namespace::core().intern_unchecked(self.name)))
    }
}

impl Definition for &'static CoreVar {
    fn flags(&self) -> Flags {
        Flags { dynamic: true, ..Flags::default() }
    }

    fn root(&self) -> Result<Option<Value>> {
        Ok(Some((self.initial)()))
    }

    fn meta(&self) -> Result<Value> {
        let doc = self.doc.trim().replace('\n', "\n ").into();
        map::from_distinct(&mut [keyword!("doc").clone(), doc, keyword!("dynamic").clone(), Value::TRUE])
    }
}

pub(crate) struct CoreVars;

impl Library for CoreVars {
    fn find(&self, name: &str) -> Option<Box<dyn Definition>> {
        ALL.iter().find(|var| var.name == name).map(|&var| Box::new(var) as _)
    }

    fn names(&self) -> Vec<&str> {
        ALL.iter().map(|var| var.name).collect()
    }
}
