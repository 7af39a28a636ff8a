//! Iterators and enumerations.

use clj_runtime::user::Method;
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Trace, Value, Visitor, builtins, classes, heap_type, map, seq,
    throw, vector,
};

use super::dictionary::{self, Entry};
use super::view::{Shows, View};
use super::{int, sequence, unsupported};

/// An iterator over a mutable collection. It sees changes to items, and fails if the size changes.
struct Live {
    source: Value,
    /// What it gives of a dictionary's entries.
    shows: Shows,
    progress: Guarded<Progress>,
}

#[derive(Clone)]
struct Progress {
    /// The index of the next item.
    index: usize,
    /// The last entry given, of a dictionary.
    entry: Option<Entry>,
    expected_size: usize,
    can_remove: bool,
}

heap_type!(Live);

impl Trace for Progress {
    fn trace(&self, visitor: &mut Visitor) {
        visitor.all(&self.entry);
    }
}

/// The iterator of any collection.
pub(super) fn over(coll: Value) -> Result<Value> {
    let (source, shows) = match coll.downcast::<View>() {
        Some(view) if view.shows != Shows::Everything => (&view.source, view.shows),
        _ => (&coll, if coll.is_instance(&classes::MAP) { Shows::Entries } else { Shows::Keys }),
    };
    if sequence::find(source).is_none() && dictionary::find(source).is_none() {
        return Method::Iterator
            .defined_by(&coll)
            .map_or_else(|| Ok(seq::iterator(coll.clone())), |own| own.call([coll.clone()]));
    }
    let progress = Progress { index: 0, entry: None, expected_size: source.count()?, can_remove: false };
    Ok(Ref::new(Live { source: source.clone(), shows, progress: Guarded::new(progress) }).into())
}

impl Live {
    fn checked_progress(&self) -> Result<Progress> {
        let progress = self.progress.get();
        let is_unchanged = self.source.count()? == progress.expected_size;
        is_unchanged.then_some(progress).ok_or_else(|| throw!(CONCURRENT_MODIFICATION_EXCEPTION))
    }

    fn remove(&self) -> Result<()> {
        let progress = self.checked_progress()?;
        match &progress.entry {
            _ if !progress.can_remove => return Err(throw!(ILLEGAL_STATE_EXCEPTION)),
            Some(entry) => drop(dictionary::expect(&self.source)?.remove(&entry.key)?),
            None => drop(sequence::expect(&self.source)?.remove(progress.index as i64 - 1)?),
        }
        let (index, expected_size) = (progress.index - 1, self.source.count()?);
        self.progress.set(Progress { index, expected_size, can_remove: false, ..progress });
        Ok(())
    }
}

impl Object for Live {
    fn class(_: &Ref<Self>) -> &'static Class {
        &super::COLLECTION_ITERATOR
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.source);
        visitor.all(&self.progress);
    }

    fn has_next(this: &Ref<Self>) -> Result<bool> {
        Ok(this.progress.read(|progress| progress.index) != this.source.count()?)
    }

    fn take_next(this: &Ref<Self>) -> Result<Value> {
        let mut progress = this.checked_progress()?;
        let item = match dictionary::find(&this.source) {
            Some(dictionary) => {
                progress.entry = dictionary.entry_after(progress.entry.as_ref())?;
                progress.entry.clone().map(|Entry { key, value, .. }| match this.shows {
                    Shows::Keys => key,
                    Shows::Values => value,
                    Shows::Entries | Shows::Everything => map::entry(key, value),
                })
            }
            None => sequence::expect(&this.source)?.item(progress.index),
        };
        let item = item.ok_or_else(seq::no_such_element)?;
        this.progress.set(Progress { index: progress.index + 1, can_remove: true, ..progress });
        Ok(item)
    }
}

/// Removes the item that an iterator last gave.
pub(super) fn remove(iterator: &Value) -> Result<()> {
    iterator.downcast::<Live>().ok_or_else(unsupported)?.remove()
}

/// An iterator under the name of another class, such as an `Enumeration`.
struct Enumeration {
    class: &'static Class,
    iterator: Value,
}

heap_type!(Enumeration);

pub(super) fn enumeration(class: &'static Class, coll: Value) -> Result<Value> {
    Ok(Ref::new(Enumeration { class, iterator: over(coll)? }).into())
}

impl Object for Enumeration {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.iterator);
    }

    fn has_next(this: &Ref<Self>) -> Result<bool> {
        this.iterator.has_next()
    }

    fn take_next(this: &Ref<Self>) -> Result<Value> {
        this.iterator.take_next()
    }
}

fn tokenizer(text: &str, delimiters: &str) -> Result<Value> {
    let tokens = text.split(|c| delimiters.contains(c)).filter(|token| !token.is_empty());
    let tokens = sequence::new_list(&super::ARRAY_LIST, vector::from_iter(tokens.map(Value::from)))?;
    enumeration(&super::STRING_TOKENIZER, tokens.into())
}

builtins! { pub static ITERATOR in "java.util.Iterator";
    ".hasNext" { fn(this: &Value) -> Result<bool> { this.has_next() } }
    ".next" { fn(this: &Value) -> Result<Value> { this.take_next() } }
    ".remove" { fn(this: &Value) -> Result<()> { remove(this) } }
    ".forEachRemaining" {
        fn(this: Value, action: &Value) -> Result<()> {
            seq::from_iterator(this)?.into_items().try_for_each(|item| clj_runtime::concurrent::call_as("accept", action, [item?]).map(drop))
        }
    }
}

builtins! { pub static ENUMERATION in "java.util.Enumeration";
    ".hasMoreElements" { fn(this: &Value) -> Result<bool> { this.has_next() } }
    ".nextElement" { fn(this: &Value) -> Result<Value> { this.take_next() } }
}

builtins! { pub static TOKENIZER in "java.util.StringTokenizer";
    "new" {
        fn(text: &str) -> Result<Value> { tokenizer(text, " \t\n\r\x0c") }
        fn(text: &str, delimiters: &str) -> Result<Value> { tokenizer(text, delimiters) }
    }
    ".hasMoreTokens" { fn(this: &Value) -> Result<bool> { this.has_next() } }
    ".nextToken" { fn(this: &Value) -> Result<Value> { this.take_next() } }
    ".countTokens" {
        fn(this: &Value) -> Result<Value> {
            let tokens = this.expect::<Enumeration>(&super::STRING_TOKENIZER)?.iterator.expect::<Live>(&classes::ITERATOR)?;
            Ok(int(tokens.progress.read(|progress| progress.expected_size - progress.index)))
        }
    }
}
