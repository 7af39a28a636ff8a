//! The lock that every object has. Objects pay nothing for it: a table lists the ones that are held.

use std::cell::RefCell;

use super::watched::Manner;
use super::{Deadline, Thread, Watched};
use crate::context::Context;
use crate::{Result, Thrown, Value, classes, throw};

const SHARDS: usize = 64;

/// An object's word and a thread.
type Claim = (u64, usize);

struct Shard {
    /// Each with how many times it was entered.
    held: Vec<(Claim, usize)>,
    /// Those in `wait`, oldest first.
    waiting: Vec<Claim>,
}

static TABLE: [Watched<Shard, true>; SHARDS] =
    [const { Watched::new(Shard { held: Vec::new(), waiting: Vec::new() }) }; SHARDS];

fn locate(object: &Value) -> (&'static Watched<Shard, true>, Claim) {
    (&TABLE[object.identity_hash() as usize % SHARDS], (object.bits(), Context::current().thread_id()))
}

impl Shard {
    fn try_enter(&mut self, claim: Claim, times: usize) -> Option<()> {
        match self.held.iter_mut().find(|((object, _), _)| *object == claim.0) {
            Some((holder, depth)) if *holder == claim => *depth += times,
            Some(_) => return None,
            None => self.held.push((claim, times)),
        }
        Some(())
    }

    fn position(&self, claim: Claim) -> Result<usize> {
        self.held.iter().position(|(holder, _)| *holder == claim).ok_or_else(not_owner)
    }
}

fn not_owner() -> Thrown {
    throw!(ILLEGAL_MONITOR_STATE_EXCEPTION, "current thread is not owner")
}

fn enter_times(object: &Value, times: usize, manner: Manner, deadline: Deadline) -> Result<bool> {
    let (shard, claim) = locate(object);
    Ok(shard.wait_as(manner, deadline, |shard| shard.try_enter(claim, times))?.is_some())
}

/// Takes the lock of `object`, which the caller must keep alive.
pub fn enter(object: &Value) -> Result<()> {
    if object.is_nil() {
        return Err(object.cast_error(&classes::OBJECT));
    }
    enter_times(object, 1, Manner::Entering, Deadline::NEVER).map(drop)
}

/// The same for an object that is itself a lock, whose users are waiting rather than blocked. False at the deadline.
pub fn enter_by(lock: &Value, deadline: Deadline) -> Result<bool> {
    enter_times(lock, 1, Manner::Steadfast, deadline)
}

/// Undoes one [`enter`].
pub fn exit(object: &Value) -> Result<()> {
    let (shard, claim) = locate(object);
    shard.update(|shard| {
        let index = shard.position(claim)?;
        shard.held[index].1 -= 1;
        if shard.held[index].1 == 0 {
            shard.held.swap_remove(index);
        }
        Ok(())
    })
}

thread_local! {
    static KEPT: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) };
}

/// The same as [`enter`], for a caller that may let go of the object before it exits.
pub fn enter_and_keep(object: Value) -> Result<()> {
    enter(&object).map(|()| KEPT.with_borrow_mut(|kept| kept.push(object)))
}

/// Undoes one [`enter_and_keep`].
pub fn exit_kept(object: &Value) -> Result<()> {
    exit(object)?;
    KEPT.with_borrow_mut(|kept| kept.iter().rposition(|own| own.is(object)).map(|index| kept.remove(index)));
    Ok(())
}

/// Runs `body` with the lock of `object` held.
pub fn holding<T>(object: &Value, body: impl FnOnce() -> Result<T>) -> Result<T> {
    enter(object)?;
    let outcome = body();
    exit(object).and(outcome)
}

/// Whether the calling thread holds the lock of `object`.
pub fn is_held(object: &Value) -> bool {
    let (shard, claim) = locate(object);
    shard.with(|shard| shard.held.iter().any(|(holder, _)| *holder == claim))
}

/// `Object.wait`: lets go of the lock until notified, interrupted or late.
pub fn wait(object: &Value, deadline: Deadline) -> Result<()> {
    Thread::check_interrupt()?;
    let (shard, claim) = locate(object);
    let (_, depth) = shard.update(|shard| {
        let index = shard.position(claim)?;
        shard.waiting.push(claim);
        Ok(shard.held.swap_remove(index))
    })?;
    let outcome = shard.wait(deadline, |shard| (!shard.waiting.contains(&claim)).then_some(()));
    shard.with(|shard| shard.waiting.retain(|waiter| *waiter != claim));
    enter_times(object, depth, Manner::Entering, Deadline::NEVER).and(outcome).map(drop)
}

/// `notify` and `notifyAll`: ends the waits of up to `most` threads.
pub fn notify(object: &Value, most: usize) -> Result<()> {
    let (shard, claim) = locate(object);
    shard.update(|shard| {
        shard.position(claim)?;
        shard.waiting.extract_if(.., |(awaited, _)| *awaited == claim.0).take(most).for_each(drop);
        Ok(())
    })
}
