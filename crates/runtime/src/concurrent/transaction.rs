//! Refs and `dosync`: optimistic transactions over a short history of versions.
//!
//! A transaction reads each ref as it was when the attempt began, and keeps its writes to itself. To
//! commit, it locks the refs that it wrote or ensured, in a fixed order, and starts again if any has
//! changed. One that keeps losing holds off all other commits for an attempt, so none starves.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicI32, AtomicU64};
use std::sync::{Mutex, RwLock};

use super::agent::Message;
use crate::heap::{blocking, lock, lock_patiently};
use crate::observers::Observers;
use crate::{
    Class, Guarded, Object, Ref, Result, Thrown, Trace, Value, classes, heap_type, poll, seq, throw,
};

const FAIR_ATTEMPTS: usize = 16;

/// The number of the latest commit.
static CLOCK: AtomicU64 = AtomicU64::new(0);
/// Held for reading by every commit, and for writing by an attempt that must not lose.
static TURN: RwLock<()> = RwLock::new(());

/// A `clojure.lang.Ref`.
#[derive(Trace)]
pub struct Transactional {
    /// Its metadata, validator and watches.
    pub observers: Observers,
    /// How many old versions it keeps in any case.
    pub min_history: AtomicI32,
    /// How many old versions it may come to keep.
    pub max_history: AtomicI32,
    history: Guarded<History>,
    /// Held to read the history, and by a commit while it records its versions.
    recording: Mutex<()>,
    committing: Mutex<()>,
}

heap_type!(Transactional);

#[derive(Trace)]
struct History {
    latest: (u64, Value),
    /// Newest first.
    older: VecDeque<(u64, Value)>,
    /// A reader found no version old enough, so the next commit keeps one more.
    fell_short: bool,
}

/// What one attempt has done with one ref.
#[derive(Clone)]
struct Use {
    target: Ref<Transactional>,
    value: Value,
    is_set: bool,
    is_ensured: bool,
    /// Each function with its other arguments, to apply again at the commit.
    commutes: Vec<(Value, Value)>,
}

#[derive(Default)]
struct Attempt {
    start: u64,
    /// By address, which is the order of locking.
    uses: BTreeMap<u64, Use>,
    sends: Vec<Message>,
    /// Set with the throw that ends the attempt, in case the program catches that.
    is_doomed: bool,
}

thread_local! {
    static ATTEMPT: RefCell<Option<Attempt>> = const { RefCell::new(None) };
}

/// Whether the calling thread is in a transaction.
pub fn is_running() -> bool {
    ATTEMPT.with_borrow(Option::is_some)
}

/// Keeps `send` until the commit, or gives it back outside a transaction.
pub(super) fn defer(send: Message) -> Option<Message> {
    ATTEMPT.with_borrow_mut(|attempt| match attempt {
        Some(attempt) => {
            attempt.sends.push(send);
            None
        }
        None => Some(send),
    })
}

fn in_attempt<T>(action: impl FnOnce(&mut Attempt) -> Result<T>) -> Result<T> {
    ATTEMPT.with_borrow_mut(|attempt| {
        action(attempt.as_mut().ok_or_else(|| throw!(ILLEGAL_STATE_EXCEPTION, "No transaction running"))?)
    })
}

impl Attempt {
    fn abandon(&mut self) -> Thrown {
        self.is_doomed = true;
        throw!(RETRY)
    }

    /// The record of `target`. Unless `may_be_newer`, the ref must not have changed since the start.
    fn use_of(&mut self, target: &Ref<Transactional>, may_be_newer: bool) -> Result<&mut Use> {
        let (version, value) = target.latest();
        if version > self.start && !may_be_newer {
            return Err(self.abandon());
        }
        let unused =
            || Use { target: target.clone(), value, is_set: false, is_ensured: false, commutes: Vec::new() };
        Ok(self.uses.entry(target.as_value().bits()).or_insert_with(unused))
    }

    fn read(&mut self, target: &Ref<Transactional>) -> Result<Value> {
        if let Some(used) = self.uses.get(&target.as_value().bits()) {
            return Ok(used.value.clone());
        }
        let _recording = lock(&target.recording);
        let value = target.history.update(|history| {
            let found = [&history.latest]
                .into_iter()
                .chain(&history.older)
                .find(|(version, _)| *version <= self.start);
            let value = found.map(|(_, value)| value.clone());
            history.fell_short |= value.is_none();
            value
        });
        value.ok_or_else(|| self.abandon())
    }
}

impl Transactional {
    /// A ref with no metadata, validator or watch.
    pub fn new(value: Value) -> Ref<Transactional> {
        Ref::new(Transactional {
            observers: Observers::default(),
            min_history: 0.into(),
            max_history: 10.into(),
            history: Guarded::new(History { latest: (0, value), older: VecDeque::new(), fell_short: false }),
            recording: Mutex::new(()),
            committing: Mutex::new(()),
        })
    }

    /// The ref that `value` is.
    pub fn of(value: &Value) -> Result<&Ref<Transactional>> {
        value.expect(&classes::REF)
    }

    /// How many old versions it has.
    pub fn history_count(&self) -> usize {
        self.history.read(|history| history.older.len())
    }

    fn latest(&self) -> (u64, Value) {
        let _recording = lock(&self.recording);
        self.history.read(|history| history.latest.clone())
    }

    /// Makes `latest` the newest version, and gives the value before it.
    fn record(&self, history: &mut History, latest: (u64, Value)) -> Value {
        let kept = history.older.len();
        let previous = std::mem::replace(&mut history.latest, latest);
        let grows = std::mem::take(&mut history.fell_short) && (kept as i32) < self.max_history.load(Relaxed)
            || (kept as i32) < self.min_history.load(Relaxed);
        history.older.push_front(previous.clone());
        history.older.truncate(kept + usize::from(grows));
        previous.1
    }
}

impl Ref<Transactional> {
    /// `ref-set`.
    pub fn set(&self, value: Value) -> Result<Value> {
        in_attempt(|attempt| {
            if attempt.uses.get(&self.as_value().bits()).is_some_and(|used| !used.commutes.is_empty()) {
                return Err(throw!(ILLEGAL_STATE_EXCEPTION, "Can't set after commute"));
            }
            let used = attempt.use_of(self, false)?;
            (used.value, used.is_set) = (value.clone(), true);
            Ok(value)
        })
    }

    /// `alter`.
    pub fn alter(&self, f: &Value, args: Value) -> Result<Value> {
        self.set(f.apply(seq::cons(in_attempt(|attempt| attempt.read(self))?, args)?)?)
    }

    /// `commute`.
    pub fn commute(&self, f: Value, args: Value) -> Result<Value> {
        let before = in_attempt(|attempt| Ok(attempt.use_of(self, true)?.value.clone()))?;
        let after = f.apply(seq::cons(before, args.clone())?)?;
        in_attempt(|attempt| {
            let used = attempt.use_of(self, true)?;
            used.commutes.push((f, args));
            used.value = after.clone();
            Ok(after)
        })
    }

    /// `ensure`.
    pub fn ensure(&self) -> Result<Value> {
        in_attempt(|attempt| {
            let used = attempt.use_of(self, false)?;
            used.is_ensured = true;
            Ok(used.value.clone())
        })
    }
}

/// A ref with its old value and its new one.
type Change = (Ref<Transactional>, Value, Value);

fn commit() -> Result<Vec<Change>> {
    let (start, uses) = in_attempt(|attempt| match attempt.is_doomed {
        true => Err(attempt.abandon()),
        false => Ok((attempt.start, attempt.uses.values().cloned().collect::<Vec<_>>())),
    })?;
    let _committing: Vec<_> = uses.iter().map(|used| lock_patiently(&used.target.committing)).collect();
    if uses.iter().any(|used| (used.is_set || used.is_ensured) && used.target.latest().0 > start) {
        return in_attempt(|attempt| Err(attempt.abandon()));
    }
    let mut writes = Vec::new();
    for used in uses.iter().filter(|used| used.is_set || !used.commutes.is_empty()) {
        let value = match used.is_set {
            true => used.value.clone(),
            false => (used.commutes.iter()).try_fold(used.target.latest().1, |value, (f, args)| {
                f.apply(seq::cons(value, args.clone())?)
            })?,
        };
        used.target.observers.validate(&value)?;
        writes.push((&used.target, value));
    }
    // Every history is locked before the clock moves, so no reader sees half of the commit.
    let _recording: Vec<_> = writes.iter().map(|(target, _)| lock(&target.recording)).collect();
    let version = CLOCK.fetch_add(1, SeqCst) + 1;
    let record = |(target, value): (&Ref<Transactional>, Value)| {
        let old = target.history.update(|history| target.record(history, (version, value.clone())));
        (target.clone(), old, value)
    };
    Ok(writes.into_iter().map(record).collect())
}

/// Calls `body` in a transaction, again and again until it commits. Within one, it just calls it.
pub fn run(body: &Value) -> Result<Value> {
    if is_running() {
        return body.call([]);
    }
    let mut losses = 0;
    loop {
        poll()?;
        let whole_turn = (losses >= FAIR_ATTEMPTS).then(|| blocking(|| TURN.write()));
        ATTEMPT.set(Some(Attempt { start: CLOCK.load(SeqCst), ..Attempt::default() }));
        let outcome = body.call([]).and_then(|result| {
            let _turn = whole_turn.is_none().then(|| TURN.try_read().or_else(|_| blocking(|| TURN.read())));
            Ok((result, commit()?))
        });
        drop(whole_turn);
        let attempt = ATTEMPT.take().unwrap_or_default();
        match outcome {
            Ok((result, changes)) => {
                changes.iter().try_for_each(|(target, old, new)| {
                    target.observers.notify(target.as_value(), old, new)
                })?;
                attempt.sends.into_iter().for_each(Message::dispatch);
                return Ok(result);
            }
            Err(thrown) if attempt.is_doomed => drop(thrown.take()),
            Err(thrown) => return Err(thrown),
        }
        losses += 1;
    }
}

impl Object for Transactional {
    const CLASS: Option<&'static Class> = Some(&classes::REF);

    fn meta(this: &Ref<Self>) -> Result<Value> {
        Ok(this.observers.meta.get())
    }

    fn dereference(this: &Ref<Self>) -> Result<Value> {
        if is_running() { in_attempt(|attempt| attempt.read(this)) } else { Ok(this.latest().1) }
    }

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        poll()?;
        Self::dereference(this)?.invoke(args)
    }
}
