//! Atoms.

use crate::observers::Observers;
use crate::{Class, Guarded, Object, Ref, Result, Value, Visitor, classes, context, heap_type, poll};

/// A `clojure.lang.Atom`.
pub struct Atom {
    state: Guarded<Value>,
    observers: Observers,
}

heap_type!(Atom);

impl Atom {
    /// An atom with no metadata, validator or watch.
    pub fn new(state: Value) -> Ref<Atom> {
        Ref::new_cyclic(Atom { state: Guarded::new(state), observers: Observers::default() })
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

    /// Does what `swap` would and gives the new state, if the old one can be changed in place: nothing else
    /// can see it, and `is_inert` finds that its `successor` is [inert](crate::inert).
    #[inline]
    pub fn swap_in_place(
        &self,
        is_inert: impl FnOnce(&Value) -> bool,
        successor: impl FnOnce(Value) -> Result<Value>,
    ) -> Option<Result<Value>> {
        let is_unseen = |state: &Value| state.is_unique() && is_inert(state) && self.observers.are_absent();
        (!self.state.is_shared() && self.state.read(is_unseen)).then(|| {
            let new = context::uninterrupted(|| successor(self.state.replace(Value::NIL)));
            new.inspect(|new| self.state.set(new.clone()))
        })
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

impl Object for Atom {
    const CLASS: Option<&'static Class> = Some(&classes::ATOM);

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.state);
        visitor.all(&self.observers);
    }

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
