//! Runs Cranelift beside the program. A graph holds no values, so the worker's thread shares no object, and
//! the program stays single-threaded as far as the heap knows.

use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};

use clj_analyzer::ir::Graph;
use clj_backend::Artifact;
use clj_runtime::error::guard;
use clj_runtime::heap::lock;
use clj_runtime::{Result, throw};

use crate::engine;

const STACK_SIZE: usize = 16 << 20;

/// The code and how long it took, or else why there is none.
type Outcome = std::result::Result<(Artifact<'static>, Duration), String>;

/// One graph on its way to machine code. Whichever thread wants it first compiles it.
#[derive(Clone)]
pub(crate) struct Job(Arc<Shared>);

struct Shared {
    graph: Mutex<Graph>,
    outcome: OnceLock<Outcome>,
}

/// `None` if the system refused a thread.
static QUEUE: LazyLock<Option<Sender<Job>>> = LazyLock::new(|| {
    let (queue, jobs) = channel::<Job>();
    let is_wanted = |job: &Job| Arc::strong_count(&job.0) > 1;
    let work = move || jobs.into_iter().filter(is_wanted).for_each(|job| _ = job.outcome());
    std::thread::Builder::new().name("compiler".into()).stack_size(STACK_SIZE).spawn(work).ok().map(|_| queue)
});

impl Job {
    /// A job that waits to be waited for.
    pub fn new(graph: Graph) -> Job {
        Job(Arc::new(Shared { graph: Mutex::new(graph), outcome: OnceLock::new() }))
    }

    /// Does the work here if there is no worker.
    pub fn start_on_worker(&self) {
        if QUEUE.as_ref().is_none_or(|queue| queue.send(self.clone()).is_err()) {
            self.outcome();
        }
    }

    fn outcome(&self) -> &Outcome {
        self.0.outcome.get_or_init(|| {
            let (graph, started) = (std::mem::take(&mut *lock(&self.0.graph)), Instant::now());
            let artifact = guard(|| engine().compiler.compile(&graph));
            artifact.map(|artifact| (artifact, started.elapsed())).map_err(|thrown| thrown.take().to_string())
        })
    }

    pub fn is_done(&self) -> bool {
        self.0.outcome.get().is_some()
    }

    pub fn wait(self) -> Result<(Artifact<'static>, Duration)> {
        self.outcome().clone().map_err(|failure| throw!(LINKAGE_ERROR, "{failure}"))
    }
}
