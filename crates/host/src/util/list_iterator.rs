//! `ListIterator`, which walks a list both ways.

use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Value, Visitor, builtins, heap_type, seq, throw, vector,
};

use super::interfaces::item_at;
use super::{LIST_CURSOR, Plain, check_index, sequence};

struct Cursor {
    list: Value,
    place: Guarded<Plain<Place>>,
}

heap_type!(Cursor);

#[derive(Clone, Copy)]
struct Place {
    next: i64,
    /// The index of the item last given, while that may be set or removed.
    given: Option<i64>,
}

/// The iterator whose next item is that at `index`.
pub(super) fn at(list: Value, index: i64) -> Result<Value> {
    let list = if list.is_seq() { vector::from_collection(list)? } else { list };
    let length = list.count()?;
    check_index(index, length + 1, length)?;
    Ok(Ref::new(Cursor { list, place: Guarded::new(Plain(Place { next: index, given: None })) }).into())
}

impl Cursor {
    fn next_index(&self) -> i64 {
        self.place.get().0.next
    }

    fn move_to(&self, next: i64, given: Option<i64>) {
        self.place.set(Plain(Place { next, given }));
    }

    fn give(&self, index: i64, next: i64) -> Result<Value> {
        if index as usize >= self.list.count()? {
            return Err(seq::no_such_element());
        }
        self.move_to(next, Some(index));
        item_at(&self.list, index)
    }

    fn given(&self) -> Result<i64> {
        self.place.get().0.given.ok_or_else(|| throw!(ILLEGAL_STATE_EXCEPTION))
    }
}

impl Object for Cursor {
    fn class(_: &Ref<Self>) -> &'static Class {
        &LIST_CURSOR
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.list);
        visitor.all(&self.place);
    }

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

builtins! { pub static MEMBERS in "java.util.ListIterator";
    ".hasPrevious" { fn(this: &Value) -> Result<bool> { Ok(cursor(this)?.next_index() > 0) } }
    ".nextIndex" { fn(this: &Value) -> Result<i32> { Ok(cursor(this)?.next_index() as i32) } }
    ".previousIndex" { fn(this: &Value) -> Result<i32> { Ok(cursor(this)?.next_index() as i32 - 1) } }
    ".previous" {
        fn(this: &Value) -> Result<Value> {
            let index = cursor(this)?.next_index() - 1;
            cursor(this)?.give(index, index)
        }
    }
    ".set" {
        fn(this: &Value, item: Value) -> Result<()> {
            let this = cursor(this)?;
            sequence::expect(&this.list)?.set(this.given()?, item).map(drop)
        }
    }
    ".add" {
        fn(this: &Value, item: Value) -> Result<()> {
            let (this, index) = (cursor(this)?, cursor(this)?.next_index());
            sequence::expect(&this.list)?.insert(index, item).map(|()| this.move_to(index + 1, None))
        }
    }
    ".remove" {
        fn(this: &Value) -> Result<()> {
            let this = cursor(this)?;
            let (list, index) = (sequence::expect(&this.list)?, this.given()?);
            list.remove(index).map(|_| this.move_to(index, None))
        }
    }
}
