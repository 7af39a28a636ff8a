//! Delays.

use crate::concurrent::back_off;
use crate::context::Context;
use crate::error::throw;
use crate::{Class, Guarded, Object, Ref, Result, Trace, Value, classes, heap_type, poll};

/// States: pending → running → ready or failed, for good. While one thread runs the thunk, others wait.
#[derive(Clone, Trace)]
enum State {
    Pending { thunk: Value },
    Running { thunk: Value, thread: usize },
    Ready { value: Value },
    Failed { exception: Value },
}

/// A `clojure.lang.Delay`.
#[derive(Trace)]
pub struct Delay {
    state: Guarded<State>,
}

heap_type!(Delay);

impl Delay {
    /// A delay that calls `thunk` when it is first dereferenced.
    pub fn new(thunk: Value) -> Ref<Delay> {
        Ref::new(Delay { state: Guarded::new(State::Pending { thunk }) })
    }
}

impl Ref<Delay> {
    /// Runs the thunk, or waits a while for the thread that does.
    #[cold]
    fn advance(&self, attempts: &mut u32) -> Result<()> {
        poll()?;
        let this_thread = Context::current().thread_id();
        let claimed = self.state.update(|state| {
            if let State::Pending { thunk } = state {
                *state = State::Running { thunk: thunk.take(), thread: this_thread };
            }
            match state {
                State::Running { thunk, thread } if *thread == this_thread => Some(thunk.clone()),
                _ => None,
            }
        });
        match claimed.map(|thunk| thunk.call([])) {
            Some(Ok(value)) => self.settle(State::Ready { value }),
            Some(Err(thrown)) => self.settle(State::Failed { exception: thrown.take() }),
            None => back_off(attempts)?,
        }
        Ok(())
    }

    fn settle(&self, state: State) {
        if !matches!(&state, State::Ready { value } if !value.is_heap()) {
            self.may_close_cycle();
        }
        self.state.set(state);
    }
}

impl Object for Delay {
    const LISTS_ITSELF: bool = true;

    const CLASS: Option<&'static Class> = Some(&classes::DELAY);

    fn dereference(this: &Ref<Self>) -> Result<Value> {
        let mut attempts = 0;
        loop {
            match this.state.get() {
                State::Ready { value } => return Ok(value),
                State::Failed { exception } => return Err(throw(exception)),
                State::Pending { .. } | State::Running { .. } => {}
            }
            this.advance(&mut attempts)?;
        }
    }

    fn is_realized(this: &Ref<Self>) -> Result<bool> {
        Ok(this.state.read(|state| matches!(state, State::Ready { .. } | State::Failed { .. })))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::heap::Shared;
    use crate::reference::Atom;
    use crate::{context, function};

    #[test]
    fn racing_threads_run_the_thunk_once() {
        let runs = Atom::new(0_i64.into());
        let thunk = function::from_fn(runs.to_value(), |runs, _| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            let [_, new] =
                runs.expect::<Atom>(&classes::ATOM)?.swap(|n| Ok(n.as_long().map(|n| n + 1).into()))?;
            Ok(new)
        });
        let delay = Delay::new(thunk);
        let threads = [(); 3].map(|()| {
            let delay = Shared::new(delay.to_value());
            context::spawn(move || delay.dereference().unwrap().as_long()).unwrap()
        });
        assert_eq!(threads.map(|thread| thread.join().unwrap()), [Some(1); 3]);
    }
}
