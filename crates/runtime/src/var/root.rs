//! Reading and replacing a var's root, which may be yet to be made, [kept] by one thread, or lent.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::{Unbound, Var, describe, retired};
use crate::function;
use crate::heap::{self, Kept, kept, placeholder};
use crate::{Ref, Result, Value, classes, context, keyword};

/// Whether `root` is an object that is neither a function nor absent.
fn is_data(root: &Value) -> bool {
    root.is_heap()
        && !root.is_instance(&classes::FN)
        && !root.is_instance(&classes::MULTI_FN)
        && !root.is_a::<Unbound>()
}

fn relay_behind(forwarder: &Value) -> Option<&Ref<Var>> {
    forwarder.downcast::<function::Closure>()?.captures().first()?.downcast()
}

impl Var {
    /// Makes the root of a built-in var, if that is still to do.
    #[inline]
    pub fn realize(&self) -> Result<()> {
        if self.root_pending.load(Acquire) { self.make_root() } else { Ok(()) }
    }

    #[cold]
    fn make_root(&self) -> Result<()> {
        let root = self.definition().map_or(Ok(None), |definition| definition.root())?;
        self.root.update(|slot| {
            if let Some(root) = root.filter(|_| self.root_pending.load(Acquire) && !slot.is(placeholder())) {
                *slot = root;
            }
            self.root_pending.store(false, Release);
        });
        self.seal();
        Ok(())
    }

    /// Its root, unless another thread keeps that.
    #[inline]
    pub fn root_at_hand(&self) -> Option<Value> {
        // Only an overflow or an interrupt stops a built-in root being made. It is tried again next time.
        if let Err(thrown) = self.realize() {
            thrown.take();
        }
        self.kept.get().or_else(|| Some(self.root.get()).filter(|root| !root.is(placeholder())))
    }

    /// Its root, ignoring thread bindings. An unbound var gives an object that says so.
    #[inline]
    pub fn root(&self) -> Value {
        loop {
            match self.root_at_hand() {
                Some(root) => return root,
                None => kept::fetch(self),
            }
        }
    }

    /// Whether it has a root.
    pub fn has_root(&self) -> bool {
        self.root_at_hand().is_none_or(|root| !root.is_a::<Unbound>())
    }

    /// Lets code read the root with no lock and no count, if it keeps the address in its frame. Says whether it may.
    pub fn allow_borrowing(&self) -> bool {
        retired::prepare();
        self.root.cell.read(|_| self.is_borrowed.store(true, Relaxed));
        context::has_attendant()
    }

    /// Puts the root where such code looks.
    pub(crate) fn lend_root(&self) {
        while !self.kept.is_own() && !self.root.lend() {
            kept::fetch(self);
        }
    }

    /// Takes back its kept root from `take`, and shares it.
    pub(crate) fn receive_root(&self, take: impl FnOnce(&Kept) -> Value) {
        self.is_public.store(true, Relaxed);
        self.root.update(|slot| *slot = take(&self.kept));
    }
}

impl Ref<Var> {
    /// Readies the calling thread to keep `root`, and says whether it should.
    fn prepares_to_keep(&self, root: &Value) -> bool {
        root.is_unshared()
            && is_data(root)
            && self.is_rooted()
            && !self.is_public.load(Relaxed)
            && !self.flags().dynamic
            && !self.is_built_in()
            && context::has_attendant()
            && kept::prepare_to_keep(self)
    }

    /// Keeps the root from the barrier that readies all vars for a second thread.
    pub(super) fn keep_first_root(&self) {
        if self.prepares_to_keep(&self.root.get()) {
            let _vacant = self.kept.replace(self.root.move_out());
        }
    }

    /// Gives the var a value of its own, so that it stops being a macro.
    pub fn rebind(&self, root: Value) -> Result<()> {
        self.bind_root(root)?;
        if self.flags().is_macro {
            self.reset_meta(self.metadata()?.dissoc(keyword!("macro"))?)
        } else {
            Ok(())
        }
    }

    /// Takes its root away.
    pub fn unbind_root(&self) -> Result<()> {
        self.bind_root(Ref::new(Unbound { var: describe(self.name.as_ref()) }).into())
    }

    /// Replaces the root, if the validator allows, and tells the watches.
    pub fn bind_root(&self, root: Value) -> Result<()> {
        self.realize()?;
        self.observers.validate(&root)?;
        let (old, replaced) = loop {
            match self.store_root(&root) {
                Some(replaced) => break replaced,
                None => kept::fetch(self),
            }
        };
        if let Some(replaced) = replaced {
            // A call that is still evaluating its arguments holds `replaced`, and must reach the old root.
            if let Some(relay) = relay_behind(&replaced).filter(|_| is_data(&old)) {
                relay.store_root(&old);
            }
            retired::retire(replaced);
        }
        let notified = self.observers.notify(self.as_value(), &old, &root);
        if self.is_borrowed.load(Relaxed) && !old.is_permanent() {
            retired::retire_data(old);
        }
        notified
    }

    /// Gives the old root and the closure that calls went to, unless another thread keeps the root.
    fn store_root(&self, root: &Value) -> Option<(Value, Option<Value>)> {
        let is_kept = self.root.cell.is_shared() && self.prepares_to_keep(root);
        // Code that guards on the root sees it as soon as it is stored.
        if self.root.cell.is_shared() && !is_kept {
            heap::share(root);
        }
        self.root.update(|slot| {
            let was_kept = self.kept.replace(is_kept.then(|| root.clone())).ok()?;
            let is_overridden = self.original().is_some_and(|original| !root.is(original.as_value()));
            self.overridden.store(is_overridden, Relaxed);
            let old = std::mem::replace(slot, if is_kept { placeholder() } else { root }.clone());
            let replaced = (self.callee.load(Relaxed) != 0).then(|| self.send_calls_to(slot));
            Some((was_kept.unwrap_or(old), replaced))
        })
    }

    /// Gives back the closure that calls went to before. Data is called through the var, so that it can be kept.
    fn send_calls_to(&self, root: &Value) -> Value {
        let target = if is_data(root) { self.relay().into() } else { root.clone() };
        let callee = Value::from(target.try_cast().unwrap_or_else(function::forwarder));
        let word = callee.bits();
        let replaced = self.called.replace(callee);
        self.callee.store(word, Release);
        replaced
    }

    /// A nameless var that leads calls here until this var's root is replaced.
    fn relay(&self) -> Ref<Var> {
        let relay = Ref::new(Var::unbound(None, None));
        relay.store_root(self.as_value());
        relay
    }

    /// Readies the var for generated code to call through.
    pub fn prepare_for_calls(&self) -> Result<()> {
        self.realize()?;
        self.root.cell.read(|root| (self.callee.load(Relaxed) == 0).then(|| self.send_calls_to(root)));
        Ok(())
    }
}
