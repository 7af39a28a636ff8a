//! Walks Clojure's own data into a [`Layout`]. Any other value goes to a function of the prelude, which writes it
//! through the same generator.

use std::sync::Mutex;

use clj_runtime::classes::OBJECT;
use clj_runtime::heap::{check_capacity, lock};
use clj_runtime::map::ArrayMap;
use clj_runtime::value::View;
use clj_runtime::vector::Tuple;
use clj_runtime::{Keyword, Object, Ref, Result, Trace, Value, builtins, heap_type, io, keyword, poll};

use super::layout::{Bracket, Layout, refusal};
use crate::{BATCH, option, text_of};

#[derive(Trace)]
struct Generator {
    /// `nil` if the text is gathered for a string.
    writer: Value,
    key_fn: Value,
    /// A map whose keys are the classes that have encoders, or `nil`.
    encoders: Value,
    /// Is given this generator, and a value that is not Clojure's own data or has an encoder.
    encode_other: Value,
    /// A walk takes it out, and puts it back while an encoder runs.
    layout: Mutex<Layout>,
}

heap_type!(Generator);

impl Object for Generator {}

struct Walk<'a> {
    generator: &'a Ref<Generator>,
    layout: Layout,
}

impl Drop for Walk<'_> {
    fn drop(&mut self) {
        self.exchange();
    }
}

impl Walk<'_> {
    fn of(generator: &Value) -> Result<Walk<'_>> {
        let mut walk = Walk { generator: generator.expect(&OBJECT)?, layout: Layout::default() };
        walk.exchange();
        Ok(walk)
    }

    fn exchange(&mut self) {
        std::mem::swap(&mut self.layout, &mut lock(&self.generator.layout));
    }

    fn pass_on(&mut self) -> Result<()> {
        if self.generator.writer.is_nil() {
            return check_capacity(self.layout.out.len()).map(drop);
        }
        io::write(&self.generator.writer, text_of(&self.layout.out)?).map(|()| self.layout.out.clear())
    }

    /// Comes between the items of a collection that may be long.
    #[inline]
    fn pause(&mut self) -> Result<()> {
        poll()?;
        if self.layout.out.len() < BATCH { Ok(()) } else { self.pass_on() }
    }

    fn other(&mut self, value: Value) -> Result<()> {
        self.exchange();
        let result = self.generator.encode_other.call([self.generator.clone().into(), value]);
        self.exchange();
        result.map(drop)
    }

    #[inline]
    fn has_encoder(&self, value: &Value) -> Result<bool> {
        let encoders = &self.generator.encoders;
        Ok(!encoders.is_nil()
            && encoders.contains(&if value.is_nil() { Value::NIL } else { value.class().into() })?)
    }

    /// Writes `value` and says so, if it is a common scalar.
    #[inline]
    fn scalar(&mut self, value: &Value) -> Result<bool> {
        match value.view() {
            View::Nil => self.layout.scalar(&()),
            View::Bool(truth) => self.layout.scalar(&truth),
            View::Long(n) => self.layout.scalar(&n),
            View::Int(n) => self.layout.scalar(&n),
            View::Double(x) => self.layout.double(x),
            _ if let Some(text) = value.as_str() => self.layout.scalar(text),
            _ if let Some(key) = value.downcast::<Keyword>() => spell(key, |name| self.layout.scalar(name)),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    #[inline]
    fn borrowed(&mut self, value: &Value) -> Result<()> {
        if self.generator.encoders.is_nil() && self.scalar(value)? {
            Ok(())
        } else {
            self.value(value.clone())
        }
    }

    /// It owns `value`, so that a lazy seq is let go of as it is written.
    fn value(&mut self, value: Value) -> Result<()> {
        if self.has_encoder(&value)? {
            self.other(value)
        } else if self.scalar(&value)? {
            Ok(())
        } else if value.class().user_type().is_some() || !value.is_collection() {
            self.other(value)
        } else if value.is_map() {
            self.object(value)
        } else {
            self.array(value)
        }
    }

    fn array(&mut self, items: Value) -> Result<()> {
        self.layout.begin(Bracket::Array)?;
        self.contents(items, false)?;
        self.layout.end(Bracket::Array)
    }

    fn object(&mut self, entries: Value) -> Result<()> {
        self.layout.begin(Bracket::Object)?;
        self.contents(entries, true)?;
        self.layout.end(Bracket::Object)
    }

    fn contents(&mut self, coll: Value, are_entries: bool) -> Result<()> {
        self.pause()?;
        if are_entries && let Some(map) = coll.downcast::<ArrayMap>() {
            map.items().as_chunks().0.iter().try_for_each(|[key, value]| self.entry(key, value))
        } else if are_entries {
            coll.entries().try_for_each(|entry| {
                let (key, value) = entry?;
                self.entry(&key, &value)?;
                self.pause()
            })
        } else if let Some(tuple) = coll.downcast::<Tuple>() {
            tuple.items().iter().try_for_each(|item| self.borrowed(item))
        } else {
            coll.into_items().try_for_each(|item| self.value(item?).and_then(|()| self.pause()))
        }
    }

    #[inline]
    fn entry(&mut self, key: &Value, value: &Value) -> Result<()> {
        let key_fn = &self.generator.key_fn;
        match key.downcast::<Keyword>() {
            Some(_) if key_fn.is_truthy() => self.key(&key_fn.call([key.clone()])?),
            Some(key) => spell(key, |name| self.layout.key(name)),
            None => self.key(key),
        }?;
        self.borrowed(value)
    }

    fn key(&mut self, key: &Value) -> Result<()> {
        match key.as_str() {
            Some(name) => self.layout.key(name),
            None if key.is_nil() => self.layout.key(""),
            None => self.layout.key(key.to_text()?.as_str()),
        }
    }
}

/// Gives `write` a keyword's text without the colon.
#[inline]
fn spell(key: &Keyword, write: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    match key.symbol().simple_name() {
        Some(name) => write(name),
        None => write(key.symbol().text().as_str()),
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns a generator of JSON for writer, or for a string if that is nil. It calls (encode-other generator x) for
    /// each x that is not Clojure's own data, or whose class is a key of encoders.
    fn json_generator(writer: Value, options: &Value, encoders: Value, encode_other: Value) -> Result<Value> {
        let key_fn = option(options, keyword!("key-fn"))?;
        let layout = Mutex::new(Layout::new(options)?);
        Ok(Ref::new(Generator { writer, key_fn, encoders, encode_other, layout }).into())
    }

    /// Writes x to generator as the keyword kind says: a :value, a :plain scalar whatever its encoder, an :array or
    /// :object, just their :items or :entries, a :key, a value that is :verbatim JSON, or :raw text. :begin-array,
    /// :end-array, :begin-object and :end-object ignore x.
    fn json_write(generator: &Value, kind: &Ref<Keyword>, x: Value) -> Result<()> {
        let mut walk = Walk::of(generator)?;
        match kind.name() {
            "value" => walk.value(x),
            "plain" if walk.scalar(&x)? => Ok(()),
            "array" => walk.array(x),
            "object" => walk.object(x),
            "items" => walk.contents(x, false),
            "entries" => walk.contents(x, true),
            "key" => walk.key(&x),
            "verbatim" => walk.layout.verbatim(x.to_str()?.as_str()),
            "raw" => x.to_str().map(|text| walk.layout.out.extend(text.as_str().as_bytes())),
            "begin-array" => walk.layout.begin(Bracket::Array),
            "end-array" => walk.layout.end(Bracket::Array),
            "begin-object" => walk.layout.begin(Bracket::Object),
            "end-object" => walk.layout.end(Bracket::Object),
            _ => Err(refusal(&format!("Cannot write {x} as JSON"))),
        }?;
        walk.pause()
    }

    /// Passes the text of generator on to its writer, or returns that text if it has none.
    fn json_drain(generator: &Value) -> Result<Value> {
        let mut walk = Walk::of(generator)?;
        if walk.generator.writer.is_nil() {
            text_of(&walk.layout.out).map(Value::from)
        } else {
            walk.pass_on().map(Value::from)
        }
    }
}
