//! Has threads look at their own stacks, whatever they are doing.
//!
//! A thread may be asleep, blocked in a read or deep in a loop that calls nothing, so it is asked with a
//! signal. The handler runs an errand and returns: no thread waits for another but the one that asked.
//!
//! States of a thread's mailbox: empty → holding an errand → empty, once the handler or the asker takes it out.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Mutex, Once};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::walk::Stopped;
use crate::heap::lock;

/// It is ignored by default, debuggers pass it on, and programs hardly use it.
const SIGNAL: c_int = libc::SIGURG;
/// How long a thread has to answer. Native code may have blocked the signal.
const PATIENCE: Duration = Duration::from_secs(1);

struct Errand<'a> {
    look: &'a (dyn Fn(&Stopped) + Sync),
    unanswered: AtomicUsize,
    is_incomplete: AtomicBool,
}

type Mailbox = AtomicPtr<Errand<'static>>;

thread_local! {
    static MAILBOX: Mailbox = const { AtomicPtr::new(null_mut()) };
}

struct Enrolled {
    native: libc::pthread_t,
    /// It lasts as long as its thread, which takes this entry out before it ends.
    mailbox: &'static Mailbox,
}

/// The threads that evaluate. An inspection holds this lock throughout.
static THREADS: Mutex<FxHashMap<ThreadId, Enrolled>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

/// Lets the calling thread be inspected until this is dropped, which must be on that thread.
pub(crate) struct Enrolment(std::marker::PhantomData<*const ()>);

impl Enrolment {
    pub fn new() -> Enrolment {
        // SAFETY: the set is initialised before it is used, and the mailbox outlasts its entry.
        let enrolled = unsafe {
            let mut signals = std::mem::zeroed();
            libc::sigemptyset(&mut signals);
            libc::sigaddset(&mut signals, SIGNAL);
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &signals, null_mut());
            Enrolled { native: libc::pthread_self(), mailbox: &*MAILBOX.with(std::ptr::from_ref) }
        };
        lock(&THREADS).insert(thread::current().id(), enrolled);
        Enrolment(std::marker::PhantomData)
    }
}

impl Drop for Enrolment {
    fn drop(&mut self) {
        lock(&THREADS).remove(&thread::current().id());
    }
}

/// How many threads an inspection of all would ask.
pub(crate) fn enrolled_threads() -> usize {
    lock(&THREADS).len()
}

extern "C" fn answer(_: c_int, _: *mut libc::siginfo_t, saved: *mut c_void) {
    // SAFETY: the asker keeps an errand until every thread that took it has answered.
    let Some(errand) = (unsafe { MAILBOX.with(|mailbox| mailbox.swap(null_mut(), SeqCst)).as_ref() }) else {
        return;
    };
    // SAFETY: the kernel passes the context that it saved.
    match Stopped::by_signal(unsafe { &*saved.cast() }) {
        Some(stopped) => (errand.look)(&stopped),
        None => errand.is_incomplete.store(true, SeqCst),
    }
    errand.unanswered.fetch_sub(1, SeqCst);
}

fn install_handler() {
    // SAFETY: `answer` has the signature for `SA_SIGINFO`, and does only what a handler may.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = (answer as *const ()).expose_provenance();
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        libc::sigaction(SIGNAL, &action, null_mut());
    }
}

/// The threads to ask.
#[derive(Clone, Copy)]
pub(super) enum Whom {
    One(ThreadId),
    All,
}

/// Has each thread call `look` on itself, and says whether all did.
///
/// # Safety
/// `look` runs in a signal handler, so it must not allocate, wait for a lock or panic.
pub(super) unsafe fn inspect(whom: Whom, look: &(dyn Fn(&Stopped) + Sync)) -> bool {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(install_handler);
    let threads = lock(&THREADS);
    let asked: Vec<_> = match whom {
        Whom::One(thread) => threads.get(&thread).into_iter().collect(),
        Whom::All => threads.values().collect(),
    };
    let errand = Errand { look, unanswered: asked.len().into(), is_incomplete: false.into() };
    for Enrolled { native, mailbox } in &asked {
        mailbox.store((&raw const errand).cast_mut().cast(), SeqCst);
        // SAFETY: an enrolled thread has not ended.
        unsafe { libc::pthread_kill(*native, SIGNAL) };
    }
    let started = Instant::now();
    while errand.unanswered.load(SeqCst) != 0 {
        if started.elapsed() > PATIENCE {
            let taken_back = asked.iter().filter(|thread| !thread.mailbox.swap(null_mut(), SeqCst).is_null());
            errand.unanswered.fetch_sub(taken_back.count(), SeqCst);
            errand.is_incomplete.store(true, SeqCst);
        }
        thread::yield_now();
    }
    !errand.is_incomplete.load(SeqCst)
}

/// For each of the sorted `ranges`, whether an address in it may be on the stack or in a register of a thread that evaluates.
pub(crate) fn find_on_stacks(ranges: &[std::ops::Range<usize>]) -> Vec<bool> {
    let found: Vec<_> = ranges.iter().map(|_| AtomicBool::new(false)).collect();
    let search = |stopped: &Stopped| {
        let holding = |word: usize| {
            let place = ranges.partition_point(|range| range.end <= word);
            ranges.get(place).filter(|range| range.contains(&word)).map(|_| place)
        };
        let matches = stopped.words().filter_map(|word| holding(word as usize));
        matches.for_each(|index| found[index].store(true, Relaxed));
    };
    // SAFETY: the search only compares words and sets flags.
    let is_complete = unsafe { inspect(Whom::All, &search) };
    found.into_iter().map(|flag| flag.into_inner() || !is_complete).collect()
}
