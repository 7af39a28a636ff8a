//! `ListIterator`, which walks a list both ways.

use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Trace, Value, heap_type, members, seq, throw, vector,
};

use super::changes::{check_stamp, stamp_of};
use super::interfaces::item_at;
use super::{LIST_CURSOR, check_index, sequence};

#[derive(Trace)]
struct Cursor {
    list: Value,
    place: Guarded<Place>,
}

heap_type!(Cursor);

#[derive(Clone, Copy, Trace)]
struct Place {
    next: i64,
    /// The index of the item last given, while that may be set or removed.
    given: Option<i64>,
    stamp: usize,
}

/// The iterator whose next item is that at `index`.
pub(super) fn at(list: Value, index: i64) -> Result<Value> {
    let list = if list.is_seq() { vector::from_collection(list)? } else { list };
    let length = list.count()?;
    check_index(index, length + 1, length)?;
    let place = Guarded::new(Place { next: index, given: None, stamp: stamp_of(&list)? });
    Ok(Ref::new(Cursor { list, place }).into())
}

impl Cursor {
    fn next_index(&self) -> i64 {
        self.place.get().next
    }

    fn move_to(&self, next: i64, given: Option<i64>) -> Result<()> {
        stamp_of(&self.list).map(|stamp| self.place.set(Place { next, given, stamp }))
    }

    fn check_unchanged(&self) -> Result<()> {
        check_stamp(stamp_of(&self.list)?, self.place.get().stamp)
    }

    fn give(&self, index: i64, next: i64) -> Result<Value> {
        self.check_unchanged()?;
        if index as usize >= self.list.count()? {
            return Err(seq::no_such_element());
        }
        self.move_to(next, Some(index))?;
        item_at(&self.list, index)
    }

    fn given(&self) -> Result<i64> {
        let given = self.place.get().given.ok_or_else(|| throw!(ILLEGAL_STATE_EXCEPTION))?;
        self.check_unchanged().map(|()| given)
    }
}

impl Object for Cursor {
    const CLASS: Option<&'static Class> = Some(&LIST_CURSOR);

    fn has_next(this: &Ref<Self>) -> Result<bool> {
        Ok(this.next_index() < this.list.count()? as i64)
    }

    fn take_next(this: &Ref<Self>) -> Result<Value> {
        let index = this.next_index();
        this.give(index, index + 1)
    }
}

fn cursor(this: &Value) -> Result<&Ref<Cursor>> {
    this.expect(&LIST_CURSOR)
}

#[members]
impl java::util::ListIterator {
    fn has_previous(this: &Value) -> Result<bool> {
        Ok(cursor(this)?.next_index() > 0)
    }

    fn next_index(this: &Value) -> Result<i32> {
        Ok(cursor(this)?.next_index() as i32)
    }

    fn previous_index(this: &Value) -> Result<i32> {
        Ok(cursor(this)?.next_index() as i32 - 1)
    }

    fn previous(this: &Value) -> Result<Value> {
        let index = cursor(this)?.next_index() - 1;
        cursor(this)?.give(index, index)
    }

    fn set(this: &Value, item: Value) -> Result<()> {
        let this = cursor(this)?;
        sequence::expect(&this.list)?.set(this.given()?, item).map(drop)
    }

    fn add(this: &Value, item: Value) -> Result<()> {
        let this = cursor(this)?;
        let index = this.next_index();
        this.check_unchanged()?;
        sequence::expect(&this.list)?.insert(index, item).and_then(|()| this.move_to(index + 1, None))
    }

    fn remove(this: &Value) -> Result<()> {
        let this = cursor(this)?;
        let list = sequence::expect(&this.list)?;
        let index = this.given()?;
        list.remove(index).and_then(|_| this.move_to(index, None))
    }
}
