//! The iterators that cannot go by an index and a size: a range of a tree has no size at hand, a concurrent or weak
//! map may change size at any time, and a priority queue moves its items about as one is removed.

use clj_runtime::{Class, Guarded, Object, Ref, Result, Trace, Value, classes, heap_type, seq, throw};

use super::changes::check_stamp;
use super::concurrent_map::{ConcurrentMap, Course};
use super::dictionary::{self, End, Entry};
use super::priority_queue::{self, Heap};
use super::tree::Tree;
use super::view::{self, Shows};
use super::weak_map::WeakTable;
use super::{iterator, synchronized};

clj_runtime::classes! {
    WALK = "java.util.HashMap$HashIterator": classes::OBJECT, classes::ITERATOR;
}

#[derive(Trace)]
struct Walk {
    source: Value,
    #[trace(plain)]
    shows: Shows,
    progress: Guarded<Progress>,
    /// Only a concurrent map needs one.
    course: Option<Course>,
}

#[derive(Clone, Trace)]
struct Progress {
    given: Option<Entry>,
    /// What `hasNext` has found, for `next` to give.
    found: Option<Entry>,
    stamp: usize,
    can_remove: bool,
}

heap_type!(Walk);

fn has_no_steady_size(dictionary: &Value) -> bool {
    dictionary.is_a::<Tree>() || dictionary.is_a::<ConcurrentMap>() || dictionary.is_a::<WeakTable>()
}

/// The iterator of any collection.
pub(super) fn over(coll: Value) -> Result<Value> {
    let coll = synchronized::unwrapped(coll);
    if let Some(heap) = coll.downcast::<Heap>() {
        return priority_queue::iterator(heap.clone());
    }
    match view::of_dictionary(&coll) {
        Some((source, shows)) if has_no_steady_size(source) => {
            let stamp = dictionary::expect(source)?.stamp()?;
            let progress = Guarded::new(Progress { given: None, found: None, stamp, can_remove: false });
            let course = source.downcast::<ConcurrentMap>().map(|map| Course::through(map));
            Ok(Ref::new(Walk { source: source.clone(), shows, progress, course }).into())
        }
        _ => iterator::over(coll),
    }
}

impl Walk {
    fn remove(&self) -> Result<()> {
        let progress = self.progress.get();
        let source = dictionary::expect(&self.source)?;
        check_stamp(source.stamp()?, progress.stamp)?;
        let given = progress.given.as_ref().filter(|_| progress.can_remove);
        source.remove(&given.ok_or_else(|| throw!(ILLEGAL_STATE_EXCEPTION))?.key)?;
        self.progress.set(Progress { stamp: source.stamp()?, can_remove: false, ..progress });
        Ok(())
    }

    fn look_ahead(&self) -> Result<Option<Entry>> {
        let given = self.progress.read(|progress| progress.given.clone());
        match &self.course {
            Some(course) => Ok(course.after(given.as_ref())),
            None => dictionary::expect(&self.source)?.step(given.as_ref(), End::Last),
        }
    }
}

impl Object for Walk {
    const CLASS: Option<&'static Class> = Some(&WALK);

    fn has_next(this: &Ref<Self>) -> Result<bool> {
        let found = this.look_ahead()?;
        let has_next = found.is_some();
        this.progress.update(|progress| progress.found = found);
        Ok(has_next)
    }

    fn take_next(this: &Ref<Self>) -> Result<Value> {
        let (found, stamp) = this.progress.update(|progress| (progress.found.take(), progress.stamp));
        check_stamp(dictionary::expect(&this.source)?.stamp()?, stamp)?;
        let entry =
            if found.is_some() { found } else { this.look_ahead()? }.ok_or_else(seq::no_such_element)?;
        this.progress.update(|progress| (progress.given, progress.can_remove) = (Some(entry.clone()), true));
        Ok(this.shows.of(&this.source, entry))
    }
}

/// Removes the item that an iterator from [`over`] last gave.
pub(super) fn remove(iterator: &Value) -> Result<()> {
    match iterator.downcast::<Walk>() {
        Some(walk) => walk.remove(),
        None if iterator.class() == &WALK => priority_queue::remove_given(iterator),
        None => iterator::remove(iterator),
    }
}

/// The same for an iterator of any class, which may have a `remove` of its own.
pub(super) fn remove_by_any(iterator: &Value) -> Result<()> {
    let is_ours = [&WALK, &super::COLLECTION_ITERATOR].contains(&iterator.class());
    if is_ours { remove(iterator) } else { super::call("remove", [iterator.clone()]).map(drop) }
}
