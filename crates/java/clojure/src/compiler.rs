//! The parts of Clojure's compiler and reader that libraries reach into.

use std::sync::OnceLock;

use clj_runtime::heap::Shared;
use clj_runtime::io::Input;
use clj_runtime::{
    Class, Object, Ref, Result, Symbol, Trace, Value, Var, builtins, class, function, heap_type, keyword,
    map, members, user,
};

/// The reader's macro for `"`: a function of a stream that is just past an opening quote.
#[derive(Trace)]
struct StringReader;

heap_type!(StringReader);

impl Object for StringReader {
    const CLASS: Option<&'static Class> = Some(&super::STRING_READER);

    fn invoke(_: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        let [stream, _quote, _options, _pending] = args else {
            return Err(function::arity_error(args.len(), "clojure.lang.LispReader/StringReader"));
        };
        Input::of(stream)?.unread(&[u16::from(b'"')])?;
        clj_runtime::prelude::read_form(stream)
    }
}

#[members]
impl clojure::lang::Compiler {
    fn munge(name: &str) -> String {
        class::munge(name)
    }

    fn demunge(name: &str) -> String {
        class::demunge(name)
    }

    #[field]
    fn char_map() -> Result<Value> {
        class::munged_characters().try_fold(map::empty_hash_map(), |spellings, c| {
            let character = Value::from(c.to_string()).first()?;
            spellings.assoc(character, class::munge(&c.to_string()).into())
        })
    }

    #[field]
    #[name("specials")]
    fn specials() -> Result<Value> {
        let mut names = clj_runtime::SPECIAL_FORMS.iter();
        names.try_fold(map::empty_hash_map(), |specials, name| {
            specials.assoc(Symbol::new(None, name).into(), Value::NIL)
        })
    }

    /// The analyzer keeps its loops to itself, so this var is never bound.
    #[field]
    fn loop_locals() -> Ref<Var> {
        static VAR: OnceLock<Shared<Ref<Var>>> = OnceLock::new();
        let var = VAR.get_or_init(|| Shared::new(Var::anonymous()));
        Ref::clone(var)
    }
}

#[members]
impl clojure::lang::LispReader::StringReader {
    fn new() -> Ref<StringReader> {
        Ref::new(StringReader)
    }
}

fn classes_in(classes: &Value) -> Result<Vec<&'static Class>> {
    let class = |value: Value| value.as_class().ok_or_else(|| value.cast_error(&clj_runtime::classes::CLASS));
    classes.iter().map(|value| class(value?)).collect()
}

#[builtins]
impl clj_jit::rt {
    /// Makes a new interface that extends parents, which takes over the full name.
    fn new_interface_under(name: &str, parents: &Value) -> Result<&'static Class> {
        Ok(user::define_interface(name, classes_in(parents)?))
    }

    /// Returns that interface, which precompiled code may be the first to want.
    fn interface_under(name: &str, parents: &Value) -> Result<&'static Class> {
        let known = class::by_name(name).filter(|class| class.is_interface());
        known.map_or_else(|| Ok(user::define_interface(name, classes_in(parents)?)), Ok)
    }
}

#[members]
impl clojure::lang::LineNumberingPushbackReader {
    fn capture_string(this: &Value) -> Result<()> {
        Input::of(this).map(|input| input.mark())
    }

    /// Reads again from the mark, as far as it had come.
    fn get_string(this: &Value) -> Result<Option<Value>> {
        let input = Input::of(this)?;
        let unread = || input.take(|rest, _| (0, rest.len()));
        let end = unread();
        Ok(input.reset().then(|| {
            input.take(|text, _| {
                let captured = text.get(..text.len().saturating_sub(end)).unwrap_or_default();
                (captured.len(), captured.into())
            })
        }))
    }
}

#[members]
impl clojure::lang::TaggedLiteral {
    #[field]
    fn tag(this: &Value) -> Result<Option<Value>> {
        this.get(keyword!("tag"))
    }

    #[field]
    fn form(this: &Value) -> Result<Option<Value>> {
        this.get(keyword!("form"))
    }
}

#[members]
impl clojure::lang::ReaderConditional {
    #[field]
    fn form(this: &Value) -> Result<Option<Value>> {
        this.get(keyword!("form"))
    }

    #[field]
    fn splicing(this: &Value) -> Result<Option<Value>> {
        this.get(keyword!("splicing?"))
    }
}
