//! `ConcurrentHashMap`: a hash table, each of whose steps is atomic, and in which the writers of a key take turns.

use std::ops::ControlFlow;
use std::thread::{self, ThreadId};

use clj_runtime::concurrent::{Thread, Watched, call_as};
use clj_runtime::{Class, Guarded, Object, Ref, Result, Trace, Value, classes, heap_type, members, number};

use super::buckets::Buckets;
use super::dictionary::{self, Dictionary, End, Entry, dictionary_methods};
use super::hashed::Table;
use super::{CONCURRENT_HASH_MAP, initial_items, present};

/// The hash of a key that a thread is computing, and that thread.
type Claim = (i32, ThreadId);

const SHARDS: usize = 8;
/// Its order is the JVM's if it grows on reaching three quarters, where a `HashMap` does on passing them.
const LOAD: f32 = 0.7499;

#[derive(Trace)]
pub(super) struct ConcurrentMap {
    class: &'static Class,
    entries: Ref<Table>,
    /// The hashes of the keys that are being changed, each with the thread that is doing so.
    #[trace(plain)]
    claims: Box<[Watched<Vec<Claim>>; SHARDS]>,
}

heap_type!(ConcurrentMap);

impl ConcurrentMap {
    fn value_of(&self, key: &Value) -> Result<Option<Value>> {
        self.entries.value_of(&present(key.clone())?)
    }

    fn look_up(&self, key: &Value) -> Result<Option<Value>> {
        self.value_of(key)
    }
}

/// Keeps one walk of a map in the order that it started in, so that growing makes it neither miss nor repeat an entry.
#[derive(Trace)]
pub(super) struct Course {
    entries: Ref<Table>,
    width: usize,
    /// The entries that were left when the table was found to have grown, last first.
    leftover: Guarded<Option<Vec<Entry>>>,
}

impl Course {
    pub(super) fn through(map: &ConcurrentMap) -> Course {
        let width = map.entries.with_buckets(Buckets::width);
        Course { entries: map.entries.clone(), width, leftover: Guarded::new(None) }
    }

    /// The entry after the one that was last `given`.
    pub(super) fn after(&self, given: Option<&Entry>) -> Option<Entry> {
        self.leftover.update(|leftover| {
            if leftover.is_none() {
                let step = |buckets: &Buckets| match buckets.width() == self.width {
                    true => ControlFlow::Break(buckets.placed_after(given).cloned()),
                    false => ControlFlow::Continue(buckets.all_placed_after(given, self.width)),
                };
                match self.entries.with_buckets(step) {
                    ControlFlow::Break(next) => return next,
                    ControlFlow::Continue(rest) => *leftover = Some(rest),
                }
            }
            let rest = leftover.as_mut()?;
            rest.pop_if(|entry| given.is_some_and(|given| given.serial == entry.serial));
            rest.last().cloned()
        })
    }
}

fn expect(this: &Value) -> Result<&Ref<ConcurrentMap>> {
    this.expect(&CONCURRENT_HASH_MAP)
}

/// Runs `body` while no other thread changes `key`.
fn claiming<T>(this: &Value, key: &Value, body: impl FnOnce() -> Result<T>) -> Result<T> {
    let claim = (present(key.clone())?.hash_code()?, thread::current().id());
    let claims = &expect(this)?.claims[claim.0 as usize % SHARDS];
    let try_claim = |claims: &mut Vec<Claim>| {
        let is_free = claims.iter().all(|&(hash, thread)| hash != claim.0 || thread == claim.1);
        is_free.then(|| claims.push(claim))
    };
    // Java's writers cannot be interrupted, so an interrupt that ends the wait is kept for later.
    let mut was_interrupted = false;
    while let Err(thrown) = claims.wait_for(try_claim) {
        match thrown.take() {
            failure if failure.is_instance(&classes::INTERRUPTED_EXCEPTION) && !was_interrupted => {
                was_interrupted = true
            }
            failure => return Err(clj_runtime::error::throw(failure)),
        }
    }
    was_interrupted.then(|| Thread::current().interrupt());
    let outcome = body();
    claims
        .update(|claims| claims.iter().position(|own| *own == claim).map(|place| claims.swap_remove(place)));
    outcome
}

/// Replaces what is under `key` by what `change` makes of it, where `nil` is no entry. Gives both.
fn compute(this: &Value, key: &Value, change: impl FnOnce(&Value) -> Result<Value>) -> Result<[Value; 2]> {
    claiming(this, key, || {
        let old = expect(this)?.look_up(key)?.unwrap_or_default();
        let new = change(&old)?;
        let entries = &expect(this)?.entries;
        if new.is_nil() {
            entries.remove(key)?
        } else {
            entries.put(key.clone(), new.clone())?
        };
        Ok([old, new])
    })
}

/// Stores `new` if `applies` to the old value, and gives the old value.
fn put_if(this: &Value, key: &Value, new: Value, applies: impl FnOnce(&Value) -> bool) -> Result<Value> {
    compute(this, key, |old| Ok(if applies(old) { new } else { old.clone() })).map(|[old, _]| old)
}

fn exchange(this: &Value, key: &Value, expected: &Value, new: Value) -> Result<bool> {
    let mut matched = false;
    compute(this, key, |old| {
        matched = !old.is_nil() && old.equals(expected)?;
        Ok(if matched { new } else { old.clone() })
    })?;
    Ok(matched)
}

fn computed(this: &Value, key: &Value, change: impl FnOnce(&Value) -> Result<Value>) -> Result<Value> {
    compute(this, key, change).map(|[_, new]| new)
}

/// A `ConcurrentHashMap` with this capacity, or of the entries of a map.
pub fn new_concurrent_map(start: Value) -> Result<Value> {
    let items = initial_items(start.clone())?;
    let capacity = if items.is_nil() { number::as_integer(&start) } else { Some(items.count()? as i64) };
    let width = capacity.map(|capacity| Value::from(capacity * 4 / 3 + 1));
    let entries = Ref::new(Table::sized_for(&super::HASH_MAP, &width.into(), LOAD)?);
    let map = Ref::new(ConcurrentMap { class: &CONCURRENT_HASH_MAP, entries, claims: Box::default() }).into();
    dictionary::put_all(&map, &items).map(|()| map)
}

impl Dictionary for Ref<ConcurrentMap> {
    fn size(&self) -> Result<usize> {
        self.entries.size()
    }

    /// Its iterators go on whatever changes.
    fn stamp(&self) -> Result<usize> {
        Ok(0)
    }

    fn put(&self, key: Value, value: Value) -> Result<Option<Value>> {
        put_if(self.as_value(), &key, present(value)?, |_| true).map(Value::non_nil)
    }

    fn remove(&self, key: &Value) -> Result<Option<Value>> {
        put_if(self.as_value(), key, Value::NIL, |_| true).map(Value::non_nil)
    }

    fn clear(&self) -> Result<()> {
        self.entries.clear()
    }

    fn rewrite(&self, entry: &Entry, value: Value) -> Result<()> {
        self.put(entry.key.clone(), value).map(drop)
    }

    fn step(&self, from: Option<&Entry>, towards: End) -> Result<Option<Entry>> {
        self.entries.step(from, towards)
    }

    fn reversed(&self) -> Value {
        self.to_value()
    }
}

impl Object for ConcurrentMap {
    dictionary_methods!();
}

#[members]
impl java::util::concurrent::ConcurrentHashMap {
    fn new() -> Result<Value> {
        new_concurrent_map(Value::NIL)
    }

    #[overload]
    fn new_with_capacity_or_map(capacity_or_map: Value) -> Result<Value> {
        new_concurrent_map(present(capacity_or_map)?)
    }

    /// On the JVM, one that has entries grows well ahead of the new ones, and its order shows that.
    fn put_all(this: &Value, map: &Value) -> Result<()> {
        let entries = &expect(this)?.entries;
        if entries.size()? > 0 {
            let total = entries.size()? + map.count()?;
            entries.widen_to(2 * (total + total / 2 + 1).next_power_of_two());
        }
        dictionary::put_all(this, map)
    }

    fn put_if_absent(this: &Value, key: &Value, value: Value) -> Result<Value> {
        let value = present(value)?;
        expect(this)?.look_up(key)?.map_or_else(|| put_if(this, key, value, Value::is_nil), Ok)
    }

    fn remove(this: &Value, key: &Value) -> Result<Value> {
        put_if(this, key, Value::NIL, |_| true)
    }

    #[overload]
    fn remove_expected(this: &Value, key: &Value, expected: &Value) -> Result<bool> {
        exchange(this, key, expected, Value::NIL)
    }

    fn replace(this: &Value, key: &Value, value: Value) -> Result<Value> {
        put_if(this, key, present(value)?, |old| !old.is_nil())
    }

    #[overload]
    fn replace_expected(this: &Value, key: &Value, expected: &Value, value: Value) -> Result<bool> {
        exchange(this, key, expected, present(value)?)
    }

    fn compute(this: &Value, key: &Value, f: &Value) -> Result<Value> {
        computed(this, key, |old| call_as("apply", f, [key.clone(), old.clone()]))
    }

    fn compute_if_absent(this: &Value, key: &Value, f: &Value) -> Result<Value> {
        let fill = |old: &Value| old.clone().non_nil().map_or_else(|| call_as("apply", f, [key.clone()]), Ok);
        expect(this)?.look_up(key)?.map_or_else(|| computed(this, key, fill), Ok)
    }

    fn compute_if_present(this: &Value, key: &Value, f: &Value) -> Result<Value> {
        computed(this, key, |old| {
            if old.is_nil() { Ok(Value::NIL) } else { call_as("apply", f, [key.clone(), old.clone()]) }
        })
    }

    fn merge(this: &Value, key: &Value, value: Value, f: &Value) -> Result<Value> {
        computed(this, key, |old| {
            if old.is_nil() { present(value) } else { call_as("apply", f, [old.clone(), value]) }
        })
    }
}
