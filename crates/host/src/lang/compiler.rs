//! The parts of Clojure's compiler and reader that libraries reach into.

use std::sync::OnceLock;

use clj_runtime::heap::Shared;
use clj_runtime::io::Input;
use clj_runtime::{Class, Object, Ref, Result, Symbol, Value, Var, Visitor, class, function, heap_type, map};

/// The reader's macro for `"`: a function of a stream that is just past an opening quote.
struct StringReader;

heap_type!(StringReader);

impl Object for StringReader {
    fn class(_: &Ref<Self>) -> &'static Class {
        &super::STRING_READER
    }

    fn visit(&self, _: &mut Visitor) {}

    fn invoke(_: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        let [stream, _quote, _options, _pending] = args else {
            return Err(function::arity_error(args.len(), "clojure.lang.LispReader/StringReader"));
        };
        Input::of(stream)?.unread(&[u16::from(b'"')]);
        crate::call_core("read", [stream.clone()])
    }
}

fn spellings() -> Result<Value> {
    class::munged_characters().try_fold(map::empty_hash_map(), |spellings, c| {
        let character = Value::from(c.to_string()).first()?;
        spellings.assoc(character, class::munge(&c.to_string()).into())
    })
}

fn specials() -> Result<Value> {
    let mut names = clj_runtime::SPECIAL_FORMS.iter();
    names.try_fold(map::empty_hash_map(), |specials, name| {
        specials.assoc(Symbol::new(None, name).into(), Value::NIL)
    })
}

/// The analyzer keeps its loops to itself, so this var is never bound.
fn loop_locals() -> Ref<Var> {
    static VAR: OnceLock<Shared<Ref<Var>>> = OnceLock::new();
    let var = VAR.get_or_init(|| Shared::new(Var::anonymous()));
    Ref::clone(var)
}

super::tables! {
    COMPILER in "clojure.lang.Compiler" {
        "munge" { fn(name: &str) -> String { class::munge(name) } }
        "demunge" { fn(name: &str) -> String { class::demunge(name) } }
        "eval" { fn(form: Value) -> Result<Value> { crate::call_core("eval", [form]) } }
        "-CHAR_MAP" { fn() -> Result<Value> { spellings() } }
        "-specials" { fn() -> Result<Value> { specials() } }
        "-LOOP_LOCALS" { fn() -> Ref<Var> { loop_locals() } }
    }
    STRING_READER in "clojure.lang.LispReader$StringReader" {
        "new" { fn() -> Ref<StringReader> { Ref::new(StringReader) } }
    }
}
