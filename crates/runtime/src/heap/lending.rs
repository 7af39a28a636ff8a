//! A cell for a value that is read far more often than it is replaced.

use std::mem::ManuallyDrop;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::visitor::Purpose;
use super::{Guarded, Holdings, Shared, Trace, Visitor, make_permanent};
use crate::context::Context;
use crate::var::retired;
use crate::{Str, Value};

/// A loan costs a search of the stacks when it ends, so a value is lent only after this many reads under the lock.
const READS_BEFORE_LOAN: u32 = 256;

/// A [`Guarded`] value that can be *lent*: its word is then read with no lock, and nothing is written. Whoever
/// ends a loan must [retire](retired) the value, since a reader may have its word and not have counted it yet.
///
/// States: not lent ⇄ lent. They change under the lock.
#[repr(C)]
pub(crate) struct Lendable {
    pub(crate) cell: Guarded<Value>,
    /// The word of the contents while they are lent, and otherwise zero.
    pub(crate) loan: AtomicU64,
    reads: AtomicU32,
}

/// What stands in a cell whose value is [kept](super::Kept) elsewhere. It is never lent.
pub(crate) fn placeholder() -> &'static Value {
    static PLACEHOLDER: LazyLock<Shared> =
        LazyLock::new(|| Shared::new(make_permanent(Str::new("kept").into())));
    &PLACEHOLDER
}

impl Lendable {
    pub(crate) const fn new(contents: Value) -> Lendable {
        Lendable { cell: Guarded::new(contents), loan: AtomicU64::new(0), reads: AtomicU32::new(0) }
    }

    /// A copy of the contents.
    #[inline(always)]
    pub(crate) fn get(&self) -> Value {
        if self.cell.is_shared() { self.get_shared() } else { self.cell.get() }
    }

    /// Shows the contents to `look`, with no count if they are lent.
    #[inline(always)]
    pub(crate) fn peek<R>(&self, look: impl FnOnce(&Value) -> R) -> R {
        let Some(lent) = self.lent() else { return look(&self.get()) };
        let result = look(&lent);
        // The word stays in the frame until here, where a search of the stacks finds it.
        std::hint::black_box(&lent);
        result
    }

    #[inline(always)]
    fn lent(&self) -> Option<ManuallyDrop<Value>> {
        let word = self.loan.load(Acquire);
        // SAFETY: a value that was lent lasts until no enrolled thread has its word.
        (word != 0 && Context::current().is_enrolled())
            .then(|| ManuallyDrop::new(unsafe { std::mem::transmute::<u64, Value>(word) }))
    }

    #[inline(never)]
    fn get_shared(&self) -> Value {
        if let Some(lent) = self.lent() {
            return Value::clone(&lent);
        }
        self.cell.read(|contents| {
            let reads = self.reads.load(Relaxed) + 1;
            self.reads.store(reads % READS_BEFORE_LOAN, Relaxed);
            if reads == READS_BEFORE_LOAN {
                self.start_loan(contents);
            }
            contents.clone()
        })
    }

    fn start_loan(&self, contents: &Value) -> bool {
        let is_here = !contents.is(placeholder());
        self.loan.store(if is_here { contents.bits() } else { 0 }, Release);
        is_here
    }

    /// Lends the contents now, unless they are the placeholder.
    pub(crate) fn lend(&self) -> bool {
        self.cell.read(|contents| self.start_loan(contents))
    }

    #[inline(always)]
    fn end_loan(&self) -> bool {
        let was_lent = self.loan.load(Relaxed) != 0;
        self.loan.store(0, Release);
        self.reads.store(0, Relaxed);
        was_lent
    }

    /// Changes the contents, and retires the old ones if they were lent.
    #[inline(always)]
    pub(crate) fn update<R>(&self, change: impl FnOnce(&mut Value) -> R) -> R {
        let (lent, result) = self.cell.update(|contents| {
            let lent = (self.end_loan() && !contents.is_permanent()).then(|| contents.clone());
            (lent, change(contents))
        });
        lent.into_iter().for_each(retired::retire);
        result
    }

    /// Stores `new` and returns what was there.
    #[inline(always)]
    pub(crate) fn replace(&self, new: Value) -> Value {
        self.update(|contents| std::mem::replace(contents, new))
    }

    /// Moves the contents out of a cell that is not shared, and leaves the placeholder. The caller answers for any loan.
    pub(crate) fn move_out(&self) -> Option<Value> {
        self.cell.while_local(|contents| {
            self.end_loan();
            Some(std::mem::replace(contents, placeholder().clone()))
        })
    }
}

// SAFETY: it shows its cell. A survey ends the loan first, so that its watch on the cell sees every later read.
unsafe impl Trace for Lendable {
    fn trace(&self, visitor: &mut Visitor) {
        if visitor.purpose == Purpose::Survey && self.loan.load(Relaxed) != 0 && !self.cell.is_busy() {
            let lent = self.cell.read(|contents| self.end_loan().then(|| contents.clone()));
            lent.into_iter().for_each(retired::set_aside);
        }
        // A loan may have started again since.
        self.cell.trace(visitor);
        visitor.found_cell_used |= self.loan.load(Acquire) != 0;
    }

    fn forget(&mut self) {
        self.cell.forget();
    }

    #[inline(always)]
    fn holdings() -> Holdings {
        Guarded::<Value>::holdings()
    }
}
