//! Atoms.

use crate::heap::Lendable;
use crate::observers::Observers;
use crate::{Class, Object, Ref, Result, Trace, Value, classes, context, heap_type, inert, poll};

/// A `clojure.lang.Atom`.
#[derive(Trace)]
pub struct Atom {
    state: Lendable,
    observers: Observers,
}

heap_type!(Atom);

impl Atom {
    /// An atom with no metadata, validator or watch.
    pub fn new(state: Value) -> Ref<Atom> {
        Ref::new(Atom { state: Lendable::new(state), observers: Observers::default() })
    }

    /// Its metadata, validator and watches.
    pub fn observers(&self) -> &Observers {
        &self.observers
    }
}

impl Ref<Atom> {
    /// Stores `new` if the state is identical to `expected`, and says whether it did.
    #[inline]
    pub fn compare_and_set(&self, expected: &Value, new: &Value) -> Result<bool> {
        self.observers.validate(new)?;
        let replaced =
            self.state.update(|state| state.is(expected).then(|| std::mem::replace(state, new.clone())));
        if replaced.is_some() {
            self.observers.notify(self.as_value(), expected, new)?;
        }
        Ok(replaced.is_some())
    }

    /// Stores `new`, and returns the state before it.
    #[inline]
    pub fn reset(&self, new: &Value) -> Result<Value> {
        self.observers.validate(new)?;
        let old = self.state.replace(new.clone());
        self.observers.notify(self.as_value(), &old, new)?;
        Ok(old)
    }

    /// What `change` gives, if only this thread could see the state change, and only by looking at it afterwards.
    #[inline(always)]
    fn in_private<R>(&self, change: impl FnOnce(&mut Value) -> Option<R>) -> Option<R> {
        let is_private = !self.state.cell.is_shared() && self.observers.are_absent();
        is_private.then(|| context::unpolled(|| self.state.cell.while_local(change)))?
    }

    /// Does `swap` with `conj`, and gives the new state, if the old one can be changed in place.
    #[inline]
    pub fn conj_in_place(&self, item: &Value) -> Option<Result<Value>> {
        self.in_private(|state| Some(inert::conj(state, item)?.map(|()| state.clone())))
    }

    /// The same with `update-in`. It gives `None` too if `successor` has changed the atom, so that `swap` would
    /// start again.
    #[inline]
    pub fn update_in_place(
        &self,
        path: &[Value],
        successor: impl FnOnce(Value) -> Result<Value>,
    ) -> Result<Option<Value>> {
        let look = |state: &mut Value| Some((inert::value_at(state, path)?, state.clone()));
        let Some((old, seen)) = self.in_private(look) else { return Ok(None) };
        let new = successor(old.clone())?;
        let mut change = Some((seen, new));
        let stored = self.in_private(|state| {
            let (seen, new) = change.take_if(|(seen, new)| state.is(seen) && !new.is(&old))?;
            drop(seen);
            Some(inert::store(state, path, new).map(|()| state.clone()))
        });
        let Some((seen, new)) = change else { return stored.transpose() };
        let changed = assoc_in(seen.clone(), path, new)?;
        Ok(self.compare_and_set(&seen, &changed)?.then_some(changed))
    }

    /// Stores the successor of the state, starting again whenever another store came first.
    /// Returns the old state and the new.
    #[inline]
    pub fn swap(&self, successor: impl Fn(Value) -> Result<Value>) -> Result<[Value; 2]> {
        loop {
            let old = self.state.get();
            let new = successor(old.clone())?;
            if self.compare_and_set(&old, &new)? {
                return Ok([old, new]);
            }
            poll()?;
        }
    }
}

fn assoc_in(coll: Value, path: &[Value], value: Value) -> Result<Value> {
    let [key, deeper @ ..] = path else { return Ok(value) };
    let inner = assoc_in(coll.get(key)?.unwrap_or_default(), deeper, value)?;
    coll.assoc(key.clone(), inner)
}

impl Object for Atom {
    const CLASS: Option<&'static Class> = Some(&classes::ATOM);

    fn meta(this: &Ref<Self>) -> Result<Value> {
        Ok(this.observers.meta.get())
    }

    fn dereference(this: &Ref<Self>) -> Result<Value> {
        Ok(this.state.get())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::heap::Shared;

    #[test]
    fn no_swap_is_lost_between_threads() {
        let atom = Atom::new(0_i64.into());
        let count_up = |atom: Shared<Ref<Atom>>| {
            move || {
                for _ in 0..20_000 {
                    atom.swap(|n| Ok(n.as_long().map(|n| n + 1).into())).unwrap();
                }
            }
        };
        let threads = [(); 2].map(|()| context::spawn(count_up(Shared::new(atom.clone()))).unwrap());
        threads.into_iter().for_each(|thread| thread.join().unwrap());
        assert_eq!(atom.state.get().as_long(), Some(40_000));
    }
}
