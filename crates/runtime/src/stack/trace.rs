//! Stack traces. One is recorded as places in code, and turned into names only if it is looked at.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::thread::ThreadId;

use super::inspection::{Whom, inspect};
use super::sites::{Atlas, Place};
use super::walk::{self, Walker};
use crate::class::munge;
use crate::heap::lock;
use crate::{Trace, user};

/// The JVM keeps as many.
const MAX_FRAMES: usize = 1024;

/// A place in a Clojure function that a call was made from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The function's name, such as `user/add`.
    pub function: Arc<str>,
    /// Its source file.
    pub file: Arc<str>,
    /// The line of the form, or zero if unknown.
    pub line: u32,
    /// Its column, or zero.
    pub column: u32,
}

/// A frame as Java describes it: a `StackTraceElement`.
#[derive(Clone, PartialEq, Eq)]
pub struct Element {
    /// The full name of its class.
    pub class: String,
    /// The name of its method.
    pub method: String,
    /// Its file, without the directory.
    pub file: Option<String>,
    /// Its line. A negative one is unknown.
    pub line: i32,
}

impl Element {
    /// Whether it says that its method is native.
    pub fn is_native(&self) -> bool {
        self.line == -2
    }
}

impl From<Frame> for Element {
    fn from(Frame { function, file, line, .. }: Frame) -> Element {
        let of_type = |(owner, name): &(&str, &str)| !name.contains('/') && user::is_type_name(owner);
        let (class, method) = match function.split_once('/').filter(of_type) {
            Some((owner, name)) => (owner.into(), munge(name)),
            None => (munge(&function.replace('/', "$").replace("$$", "$/")), "invoke".into()),
        };
        Element { class, method, file: file.rsplit('/').next().map(String::from), line: line as i32 }
    }
}

impl From<&Element> for Frame {
    fn from(Element { class, file, line, .. }: &Element) -> Frame {
        let file = file.as_deref().unwrap_or_default().into();
        Frame { function: class.as_str().into(), file, line: (*line).max(0) as u32, column: 0 }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Element { class, method, file, line } = self;
        match file {
            _ if self.is_native() => write!(f, "{class}.{method}(Native Method)"),
            Some(file) if *line >= 0 => write!(f, "{class}.{method}({file}:{line})"),
            Some(file) => write!(f, "{class}.{method}({file})"),
            None => write!(f, "{class}.{method}(Unknown Source)"),
        }
    }
}

/// The calls that were under way on a thread, innermost first.
#[derive(Clone, Trace)]
#[trace(plain)]
pub struct StackTrace(Calls);

#[derive(Clone)]
enum Calls {
    Recorded(Vec<Place>),
    /// By a program, which may say anything.
    Given(Vec<Element>),
}

impl StackTrace {
    /// That of the calling thread.
    #[inline(never)]
    pub fn here() -> StackTrace {
        let atlas = Atlas::open();
        let mut places = Vec::with_capacity(16);
        walk::own_stack(|address| {
            places.extend(atlas.place_of(address));
            go_on_below_limit(places.len())
        });
        StackTrace(Calls::Recorded(places))
    }

    /// That of any thread. It is empty if the thread has ended, or cannot be looked at now.
    pub fn of_thread(thread: ThreadId) -> StackTrace {
        let found = Mutex::new((Walker::new(), Vec::with_capacity(MAX_FRAMES)));
        let record = |stopped: &walk::Stopped| {
            let (walker, addresses) = &mut *lock(&found);
            walker.walk(stopped, |address| {
                addresses.push(address);
                go_on_below_limit(addresses.len())
            });
        };
        // SAFETY: nothing else has the lock, the walker allocates nothing, and the addresses have their room.
        unsafe { inspect(Whom::One(thread), &record) };
        let atlas = Atlas::open();
        let places = lock(&found).1.iter().filter_map(|&address| atlas.place_of(address)).collect();
        StackTrace(Calls::Recorded(places))
    }

    /// One that has just these elements.
    pub fn given(elements: Vec<Element>) -> StackTrace {
        StackTrace(Calls::Given(elements))
    }

    /// Its calls.
    pub fn frames(&self) -> Vec<Frame> {
        match &self.0 {
            Calls::Recorded(places) => places.iter().flat_map(Place::frames).take(MAX_FRAMES).collect(),
            Calls::Given(elements) => elements.iter().map(Frame::from).collect(),
        }
    }

    /// The same, as Java describes them.
    pub fn elements(&self) -> Vec<Element> {
        match &self.0 {
            Calls::Recorded(_) => self.frames().into_iter().map(Element::from).collect(),
            Calls::Given(elements) => elements.clone(),
        }
    }

    /// Says where the innermost generated code was, if it called from a path that several sites share.
    pub(crate) fn set_innermost_site(&mut self, site: Option<u32>) {
        if let Calls::Recorded(places) = &mut self.0
            && let Some(innermost) = places.first_mut()
        {
            innermost.site = site;
        }
    }

    /// Adds `frame` as if the calling code, which this trace passes through, were a Clojure function.
    pub(crate) fn insert_caller(&mut self, frame: Frame) {
        if let (Calls::Recorded(places), Calls::Recorded(outer)) = (&mut self.0, StackTrace::here().0) {
            places.insert(places.len().saturating_sub(outer.len()), Place::made_up(frame));
        }
    }
}

fn go_on_below_limit(frames: usize) -> ControlFlow<()> {
    if frames < MAX_FRAMES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}
