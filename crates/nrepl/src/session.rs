//! Sessions: a thread that holds bindings and evaluates in order, and the operations on it.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufReader, Read, Write};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Condvar, Mutex};

use clj_engine::session::requiring_resolve;
use clj_runtime::context::{self, Interrupter};
use clj_runtime::heap::{Shared, lock, resting};
use clj_runtime::var::binding::{self, Binding};
use clj_runtime::var::core::{ERR, IN, OUT};
use clj_runtime::{Namespace, Ref, Result, Value, Var, throw};

use crate::connection::Request;
use crate::evaluation;

static SESSIONS: Mutex<BTreeMap<String, Arc<Session>>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct State {
    /// Where requests go. The thread ends once this is dropped.
    queue: Option<Sender<Request>>,
    running: Option<(Request, Interrupter)>,
    is_interrupted: bool,
    /// What `stdin` has sent and the program has not read. An empty text is the end of the input.
    input: VecDeque<String>,
    /// As they were after the last evaluation, for a clone to start from.
    bindings: Vec<(Shared<Ref<Var>>, Shared)>,
    namespace: String,
}

#[derive(Default)]
pub struct Session {
    state: Mutex<State>,
    changed: Condvar,
}

impl Session {
    /// The session that `request` names.
    pub fn of(request: &Request) -> Option<Arc<Session>> {
        lock(&SESSIONS).get(request.text("session")?).cloned()
    }

    pub fn namespace(&self) -> String {
        lock(&self.state).namespace.clone()
    }

    fn start(parent: Option<&Session>) -> Result<Arc<Session>> {
        let (queue, requests) = channel();
        let (bindings, namespace) = parent
            .map(|parent| lock(&parent.state))
            .map(|state| (state.bindings.clone(), state.namespace.clone()))
            .unwrap_or_default();
        let session = Arc::new(Session {
            state: Mutex::new(State { queue: Some(queue), bindings, namespace, ..State::default() }),
            ..Session::default()
        });
        let own = session.clone();
        let serve = move || {
            let inherited = lock(&own.state)
                .bindings
                .clone()
                .into_iter()
                .map(|(var, value)| (var.into_inner(), value.into_inner()));
            let input = (
                IN.clone(),
                clj_runtime::io::reader_from(BufReader::new(Input(own.clone(), VecDeque::new()))),
            );
            let bindings: Vec<Binding> =
                clj_engine::session::user_bindings().into_iter().chain(inherited).chain([input]).collect();
            let requests = Mutex::new(requests);
            let mut arriving = std::iter::from_fn(|| resting(|| lock(&requests).recv().ok()));
            binding::with(bindings, || arriving.try_for_each(|request| own.run(&request)))
                .map_err(|thrown| drop(thrown.take()))
        };
        context::spawn(serve)
            .map_err(|error| throw!(OUT_OF_MEMORY_ERROR, "Cannot start a session: {error}"))?;
        Ok(session)
    }

    fn run(&self, request: &Request) -> Result<()> {
        let stream = |var: &Ref<Var>, key| {
            (var.clone(), clj_runtime::io::writer_to(Box::new(Output(request.clone(), key))))
        };
        lock(&self.state).running = Some((request.clone(), Interrupter::current()));
        let out = stream(&OUT, "out");
        let reports = requiring_resolve("clojure.test", "*test-out*")?;
        let outcome = binding::with(vec![(reports, out.1.clone()), out, stream(&ERR, "err")], || {
            evaluation::evaluate(request, || lock(&self.state).is_interrupted)
        });
        let mut state = lock(&self.state);
        state.running = None;
        context::clear_interrupt();
        outcome.unwrap_or_else(|thrown| drop(thrown.take()));
        state.bindings = binding::current()
            .into_iter()
            .map(|(var, value): (_, Value)| (Shared::new(var), Shared::new(value)))
            .collect();
        state.namespace = Namespace::current()
            .map_or_else(|thrown| thrown.take().class_name().into(), |here| here.name().into());
        if std::mem::take(&mut state.is_interrupted) {
            request.status(&["interrupted"]);
        }
        request.status(&["done"]);
        Ok(())
    }

    fn submit(&self, request: &Request) {
        if lock(&self.state).queue.as_ref().is_none_or(|queue| queue.send(request.clone()).is_err()) {
            request.status(&["error", "unknown-session", "done"]);
        }
    }

    /// Stops the running evaluation, if it has the id `wanted`. Gives the status to answer with.
    fn interrupt(&self, wanted: Option<&str>) -> &'static [&'static str] {
        let mut state = lock(&self.state);
        let Some((request, thread)) = &state.running else { return &["session-idle", "done"] };
        if wanted.is_some_and(|id| request.text("id") != Some(id)) {
            return &["error", "interrupt-id-mismatch", "done"];
        }
        thread.interrupt();
        state.is_interrupted = true;
        self.changed.notify_all();
        &["done"]
    }
}

/// Sends what is written to it as the field with this name.
struct Output(Request, &'static str);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.reply([(self.1, String::from_utf8_lossy(bytes).as_ref().into())]);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Asks the client for input when what it has sent is used up.
struct Input(Arc<Session>, VecDeque<u8>);

impl clj_runtime::io::Available for Input {
    fn available(&mut self) -> io::Result<usize> {
        let Input(session, unread) = self;
        Ok(unread.len() + lock(&session.state).input.front().map_or(0, String::len))
    }
}

impl Input {
    fn wait_for_more(&mut self) {
        let Input(session, unread) = self;
        let state = lock(&session.state);
        if let Some((request, _)) = state.running.as_ref().filter(|_| state.input.is_empty()) {
            request.status(&["need-input"]);
        }
        let is_waiting =
            |state: &mut State| state.input.is_empty() && !state.is_interrupted && state.queue.is_some();
        let mut state =
            session.changed.wait_while(state, is_waiting).unwrap_or_else(std::sync::PoisonError::into_inner);
        unread.extend(state.input.pop_front().unwrap_or_default().bytes());
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.is_empty() {
            resting(|| self.wait_for_more());
        }
        self.1.read(buffer)
    }
}

pub fn clone(request: &Request) -> Result<()> {
    let session = Session::start(Session::of(request).as_deref())?;
    let id = format!("{:032x}", fastrand::u128(..));
    lock(&SESSIONS).insert(id.clone(), session);
    request.finish([("new-session", id.into())]);
    Ok(())
}

pub fn close(request: &Request) -> Result<()> {
    if let Some(session) = request.text("session").and_then(|id| lock(&SESSIONS).remove(id)) {
        lock(&session.state).queue = None;
        session.interrupt(None);
    }
    request.status(&["session-closed", "done"]);
    Ok(())
}

pub fn list(request: &Request) -> Result<()> {
    let ids = lock(&SESSIONS).keys().cloned().collect();
    request.finish([("sessions", ids)]);
    Ok(())
}

pub fn evaluate(request: &Request) -> Result<()> {
    match Session::of(request) {
        Some(session) => session.submit(request),
        None => {
            let passing = Session::start(None)?;
            passing.submit(request);
            lock(&passing.state).queue = None;
        }
    }
    Ok(())
}

pub fn interrupt(request: &Request) -> Result<()> {
    let status = Session::of(request).map(|session| session.interrupt(request.text("interrupt-id")));
    request.status(status.unwrap_or(&["error", "session-ephemeral", "done"]));
    Ok(())
}

pub fn stdin(request: &Request) -> Result<()> {
    if let Some(session) = Session::of(request) {
        lock(&session.state).input.push_back(request.text("stdin").unwrap_or_default().into());
        session.changed.notify_all();
    }
    request.status(&["done"]);
    Ok(())
}
