//! The threads that serve sockets, and how other threads wait for them.

use std::pin::pin;
use std::sync::{Arc, LazyLock};
use std::task::{Context, Poll, Wake, Waker};
use std::{future, io, mem, thread};

use clj_runtime::concurrent::{Deadline, Watched, processors};
use clj_runtime::{Result, throw};
use tokio::runtime::{Builder, Handle};

const MOST_LANES: usize = 4;

fn start() -> io::Result<Handle> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    let handle = runtime.handle().clone();
    thread::Builder::new().name("http".into()).spawn(move || runtime.block_on(future::pending::<()>()))?;
    Ok(handle)
}

/// How many threads a server spreads its connections over.
pub fn lanes() -> usize {
    processors().min(MOST_LANES)
}

/// The runtime of one of those, which starts at first use. Each has its own, so a connection never changes thread.
pub fn lane(index: usize) -> Result<&'static Handle> {
    static LANES: [LazyLock<io::Result<Handle>>; MOST_LANES] = [const { LazyLock::new(start) }; MOST_LANES];
    LANES[index].as_ref().map_err(|error| throw!(IO_EXCEPTION, "Cannot start a thread for HTTP: {error}"))
}

/// The one that also serves clients, and accepts connections.
pub fn runtime() -> Result<&'static Handle> {
    lane(0)
}

/// Wakes one thread, now or at its next wait.
#[derive(Default)]
pub struct Bell(Watched<bool>);

impl Bell {
    /// Returns false if the deadline came first.
    pub fn wait(&self, deadline: Deadline) -> Result<bool> {
        Ok(self.0.wait(deadline, |has_rung| mem::take(has_rung).then_some(()))?.is_some())
    }
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.0.update(|has_rung| *has_rung = true);
    }
}

/// Drives `work` from a thread that evaluates, or gives `None` at the deadline. The thread rests meanwhile, and an
/// interrupt drops the work.
pub fn wait<T>(deadline: Deadline, work: impl Future<Output = T>) -> Result<Option<T>> {
    let _entered = runtime()?.enter();
    let bell = Arc::new(Bell::default());
    let waker = Waker::from(bell.clone());
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(outcome) = work.as_mut().poll(&mut Context::from_waker(&waker)) {
            return Ok(Some(outcome));
        }
        if !bell.wait(deadline)? {
            return Ok(None);
        }
    }
}

/// The deadline for a time limit of which zero means none.
pub fn within(millis: i64) -> Deadline {
    if millis > 0 { Deadline::after_millis(millis) } else { Deadline::NEVER }
}
