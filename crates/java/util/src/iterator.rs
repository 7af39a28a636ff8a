//! Iterators and enumerations.

use clj_runtime::user::Method;
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Trace, Value, classes, heap_type, members, seq, throw,
};

use super::changes::{check_stamp, stamp_of};
use super::dictionary::{self, Entry};
use super::view::{Shows, View};
use super::{sequence, unsupported};

/// An iterator over a mutable collection. It sees changes to items, and fails if one is added or removed.
#[derive(Trace)]
struct Live {
    source: Value,
    /// What it gives of a dictionary's entries.
    #[trace(plain)]
    shows: Shows,
    progress: Guarded<Progress>,
}

#[derive(Clone, Trace)]
struct Progress {
    /// The index of the next item.
    index: usize,
    /// The last entry given, of a dictionary.
    entry: Option<Entry>,
    stamp: usize,
    can_remove: bool,
}

heap_type!(Live);

/// The iterator of any collection.
pub(super) fn over(coll: Value) -> Result<Value> {
    let coll = super::synchronized::unwrapped(coll);
    let (source, shows) = match coll.downcast::<View>() {
        Some(view) if view.shows != Shows::Everything => (&view.source, view.shows),
        _ => (&coll, if coll.is_instance(&classes::MAP) { Shows::Entries } else { Shows::Keys }),
    };
    if sequence::find(source).is_none() && dictionary::find(source).is_none() {
        return Method::Iterator
            .defined_by(&coll)
            .map_or_else(|| Ok(seq::iterator(coll.clone())), |own| own.call([coll.clone()]));
    }
    let progress = Progress { index: 0, entry: None, stamp: stamp_of(source)?, can_remove: false };
    Ok(Ref::new(Live { source: source.clone(), shows, progress: Guarded::new(progress) }).into())
}

impl Live {
    fn next_of_dictionary(&self, stamp: usize) -> Result<Option<Value>> {
        let dictionary = dictionary::expect(&self.source)?;
        check_stamp(dictionary.stamp()?, stamp)?;
        let previous = self.progress.read(|progress| progress.entry.clone());
        let Some(entry) = dictionary.entry_after(previous.as_ref())? else { return Ok(None) };
        let item = self.shows.of(&self.source, entry.clone());
        self.progress.update(|progress| progress.entry = Some(entry));
        Ok(Some(item))
    }

    fn remove(&self) -> Result<()> {
        let progress = self.progress.get();
        check_stamp(stamp_of(&self.source)?, progress.stamp)?;
        match &progress.entry {
            _ if !progress.can_remove => return Err(throw!(ILLEGAL_STATE_EXCEPTION)),
            Some(entry) => drop(dictionary::expect(&self.source)?.remove(&entry.key)?),
            None => drop(sequence::expect(&self.source)?.remove(progress.index as i64 - 1)?),
        }
        let (index, stamp) = (progress.index - 1, stamp_of(&self.source)?);
        self.progress.set(Progress { index, stamp, can_remove: false, ..progress });
        Ok(())
    }
}

impl Object for Live {
    const CLASS: Option<&'static Class> = Some(&super::COLLECTION_ITERATOR);

    fn has_next(this: &Ref<Self>) -> Result<bool> {
        Ok(this.progress.read(|progress| progress.index) != this.source.count()?)
    }

    fn take_next(this: &Ref<Self>) -> Result<Value> {
        let (index, stamp) = this.progress.read(|progress| (progress.index, progress.stamp));
        let item = match sequence::find(&this.source) {
            Some(items) => check_stamp(items.stamp()?, stamp).map(|()| items.item(index))?,
            None => this.next_of_dictionary(stamp)?,
        };
        let item = item.ok_or_else(seq::no_such_element)?;
        this.progress.update(|progress| (progress.index, progress.can_remove) = (index + 1, true));
        Ok(item)
    }
}

/// Removes the item that an iterator last gave.
pub(super) fn remove(iterator: &Value) -> Result<()> {
    iterator.downcast::<Live>().ok_or_else(unsupported)?.remove()
}

/// An iterator under the name of another class, such as an `Enumeration`.
#[derive(Trace)]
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

    fn has_next(this: &Ref<Self>) -> Result<bool> {
        this.iterator.has_next()
    }

    fn take_next(this: &Ref<Self>) -> Result<Value> {
        this.iterator.take_next()
    }
}

#[members]
impl java::util::Iterator {
    fn has_next(this: &Value) -> Result<bool> {
        this.has_next()
    }

    fn next(this: &Value) -> Result<Value> {
        this.take_next()
    }

    fn remove(this: &Value) -> Result<()> {
        super::walk::remove(this)
    }

    fn for_each_remaining(this: Value, action: &Value) -> Result<()> {
        seq::from_iterator(this)?
            .into_items()
            .try_for_each(|item| clj_runtime::concurrent::call_as("accept", action, [item?]).map(drop))
    }
}

#[members]
impl java::util::Enumeration {
    fn has_more_elements(this: &Value) -> Result<bool> {
        this.has_next()
    }

    fn next_element(this: &Value) -> Result<Value> {
        this.take_next()
    }
}
