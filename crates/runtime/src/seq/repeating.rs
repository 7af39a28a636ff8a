//! Seqs that may never end: `repeat`, `cycle` and `iterate`.

use super::{Cursor, LazySeq, Walk};
use crate::collection::shared_methods;
use crate::{Class, Guarded, Object, Ref, Result, Trace, Value, classes, heap_type, list, reduce};

/// `repeat`, for ever if there is no `count`.
pub fn repeat(count: Option<i64>, item: Value) -> Value {
    if count.is_some_and(|count| count <= 0) {
        list::empty()
    } else {
        RepeatCursor { item, count }.into_seq()
    }
}

#[derive(Clone, Trace)]
struct RepeatCursor {
    item: Value,
    count: Option<i64>,
}

type Repeat = Walk<RepeatCursor>;
heap_type!(Repeat);

impl Cursor for RepeatCursor {
    const CLASS: Option<&'static Class> = Some(&classes::REPEAT);

    fn current(&self) -> Result<Value> {
        Ok(self.item.clone())
    }

    fn advance(&mut self) -> Result<bool> {
        self.skip(1)
    }

    fn skip(&mut self, count: usize) -> Result<bool> {
        self.count = self.count.map(|left| left.saturating_sub_unsigned(count as u64));
        Ok(self.count.is_none_or(|left| left > 0))
    }
}

/// `cycle`.
pub fn cycle(coll: Value) -> Result<Value> {
    let seq = coll.seq()?.non_nil();
    Ok(seq.map_or_else(list::empty, |all| CycleCursor { position: all.clone(), all }.into_seq()))
}

#[derive(Clone, Trace)]
struct CycleCursor {
    all: Value,
    /// What is left of this round, not yet realised. When it is empty the next round starts.
    position: Value,
}

type Cycle = Walk<CycleCursor>;
heap_type!(Cycle);

impl CycleCursor {
    fn seq_at(&self, position: Value) -> Result<Value> {
        crate::poll()?;
        Ok(position.seq()?.non_nil().unwrap_or_else(|| self.all.clone()))
    }
}

impl Cursor for CycleCursor {
    const CLASS: Option<&'static Class> = Some(&classes::CYCLE);

    fn current(&self) -> Result<Value> {
        self.seq_at(self.position.clone())?.first()
    }

    fn advance(&mut self) -> Result<bool> {
        let position = self.position.take();
        self.position = self.seq_at(position)?.rest()?;
        Ok(true)
    }

    fn is_realized(&self) -> Option<bool> {
        Some(!self.position.is_a::<LazySeq>() || self.position.is_realized().is_ok_and(|realized| realized))
    }
}

/// `iterate`.
pub fn iterate(f: Value, seed: Value) -> Value {
    Iterate::cell(f, seed, true)
}

/// A cell of `iterate`. It starts with the item before its own, and calls the function when its own
/// is first wanted. It remembers the cell after it, so the function runs once for each item, unless
/// two threads race for the same one.
#[derive(Trace)]
struct Iterate {
    f: Value,
    state: Guarded<IterateState>,
}

#[derive(Trace)]
struct IterateState {
    item: Value,
    is_own_item: bool,
    next: Option<Value>,
}

heap_type!(Iterate);

impl Iterate {
    fn cell(f: Value, item: Value, is_own_item: bool) -> Value {
        Ref::new(Iterate { f, state: Guarded::new(IterateState { item, is_own_item, next: None }) }).into()
    }
}

impl Object for Iterate {
    const LISTS_ITSELF: bool = true;

    shared_methods!(nonempty_seq, uncached_sequence_hashes, meta_by_wrapping);

    const CLASS: Option<&'static Class> = Some(&classes::ITERATE);

    fn is_realized(this: &Ref<Self>) -> Result<bool> {
        Ok(this.state.read(|state| state.is_own_item))
    }

    fn first(this: &Ref<Self>) -> Result<Value> {
        let (item, is_own_item) = this.state.read(|state| (state.item.clone(), state.is_own_item));
        if is_own_item {
            return Ok(item);
        }
        crate::poll()?;
        let own = this.f.call([item])?;
        if own.is_heap() && !this.is_unique() {
            this.may_close_cycle();
        }
        Ok(this.state.update(|state| {
            if !std::mem::replace(&mut state.is_own_item, true) {
                state.item = own;
            }
            state.item.clone()
        }))
    }

    fn next(mut this: Ref<Self>) -> Result<Value> {
        if let Some(Iterate { f, state }) = this.unique().map(|cell| &mut **cell)
            && let state @ IterateState { next: None, .. } = state.get_mut()
        {
            if !std::mem::replace(&mut state.is_own_item, false) {
                state.item = f.call([state.item.take()])?;
            }
            return Ok(this.into());
        }
        let item = Self::first(&this)?;
        let make = || Iterate::cell(this.f.clone(), item, false);
        Ok(this.state.update(|state| state.next.get_or_insert_with(make).clone()))
    }

    fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
        let (successor, mut item) = (this.f.clone(), Self::first(&this)?);
        drop(this);
        reduce::fold(std::iter::once(false).chain(std::iter::repeat(true)), init, |acc, is_later| {
            if is_later {
                item = successor.call([item.take()])?;
            }
            f.call([acc, item.clone()])
        })
    }
}
