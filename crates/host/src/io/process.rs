//! `ProcessBuilder`, `Process` and `Runtime`.

use std::io::BufReader;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};

use clj_runtime::concurrent::{self, Deadline, Future, Thread, Watched};
use clj_runtime::heap::{self, Shared, lock, usage};
use clj_runtime::io::{self, ByteInput, ByteOutput, Sink, io_error};
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Thrown, Value, Visitor, builtins, classes, heap_type, process,
    throw, vector,
};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

use super::*;
use crate::concurrent::deadline;
use crate::concurrent::hash_map::new_map;

/// Where one of a child's standard streams leads.
#[derive(Clone)]
enum Redirect {
    Pipe,
    Inherit,
    Read(String),
    Write { path: String, appends: bool },
}

heap_type!(Redirect);

struct Builder {
    command: Guarded<Value>,
    directory: Guarded<Value>,
    environment: Value,
    /// Input, output and error; and whether error joins output instead.
    redirects: Mutex<([Redirect; 3], bool)>,
}

heap_type!(Builder);

struct Process {
    pid: u32,
    /// Its input, output and error.
    streams: [Value; 3],
    /// The child until it is reaped, and then its exit value.
    life: Arc<Watched<std::result::Result<i32, Child>>>,
}

heap_type!(Process);

struct Runtime;

heap_type!(Runtime);

macro_rules! plain_objects {
    ($($type:ident = $class:ident, |$this:ident, $visitor:ident| $visit:block)*) => {$(
        impl Object for $type {
            fn class(_: &Ref<Self>) -> &'static Class {
                &$class
            }

            fn visit(&self, $visitor: &mut Visitor) {
                let $this = self;
                $visit
            }
        }
    )*};
}

plain_objects! {
    Redirect = REDIRECT, |_this, _visitor| {}
    Runtime = RUNTIME, |_this, _visitor| {}
    Process = PROCESS, |this, visitor| { visitor.all(&this.streams[..]) }
    Builder = PROCESS_BUILDER, |this, visitor| {
        visitor.all(&this.command);
        visitor.all(&this.directory);
        visitor.value(&this.environment);
    }
}

fn builder(this: &Value) -> Result<&Ref<Builder>> {
    this.expect(&PROCESS_BUILDER)
}

fn child(this: &Value) -> Result<&Ref<Process>> {
    this.expect(&PROCESS)
}

fn writing(file: &Value, appends: bool) -> Result<Ref<Redirect>> {
    Ok(Ref::new(Redirect::Write { path: file::path(file)?.into(), appends }))
}

fn reading(file: &Value) -> Result<Ref<Redirect>> {
    Ok(Ref::new(Redirect::Read(file::path(file)?.into())))
}

fn redirect(this: Value, stream: usize, to: &Value) -> Result<Value> {
    let of_file = || if stream == 0 { reading(to) } else { writing(to, false) };
    lock(&builder(&this)?.redirects).0[stream] =
        Redirect::clone(&*to.downcast().cloned().map_or_else(of_file, Ok)?);
    Ok(this)
}

impl Redirect {
    /// The child's end of standard stream number `stream`, and this process's if it is a pipe.
    fn open(&self, stream: usize) -> Result<(OwnedFd, Option<std::fs::File>)> {
        Ok(match self {
            Redirect::Read(path) => (file::open_to_read(&path.as_str().into())?.into(), None),
            Redirect::Write { path, appends } => {
                (file::open_to_write(&path.as_str().into(), *appends)?.into(), None)
            }
            Redirect::Inherit => {
                let own = (std::io::stdin(), std::io::stdout(), std::io::stderr());
                (
                    [own.0.as_fd(), own.1.as_fd(), own.2.as_fd()][stream]
                        .try_clone_to_owned()
                        .map_err(io_error)?,
                    None,
                )
            }
            Redirect::Pipe => {
                let (read, write) = std::io::pipe().map_err(io_error)?;
                let (read, write) = (OwnedFd::from(read), OwnedFd::from(write));
                if stream == 0 { (read, Some(write.into())) } else { (write, Some(read.into())) }
            }
        })
    }
}

impl Builder {
    fn command(&self) -> Result<Command> {
        let words =
            self.command.get().into_items().map(|word| Ok(word?.char_sequence()?.as_str().to_owned()));
        let words = words.collect::<Result<Vec<_>>>()?;
        let mut command = Command::new(
            words.first().ok_or_else(|| throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION, "The command is empty"))?,
        );
        command.args(&words[1..]).env_clear();
        for entry in self.environment.entries() {
            let (name, value) = entry?;
            command.env(name.char_sequence()?.as_str(), value.char_sequence()?.as_str());
        }
        if let Some(directory) = self.directory.get().non_nil() {
            command.current_dir(file::path(&directory)?);
        }
        Ok(command)
    }

    fn start(&self) -> Result<Ref<Process>> {
        let (mut command, ([input, output, error], merges)) =
            (self.command()?, lock(&self.redirects).clone());
        let (input, output) = (input.open(0)?, output.open(1)?);
        let error = if merges { (output.0.try_clone().map_err(io_error)?, None) } else { error.open(2)? };
        io::flush_standard_streams();
        let spawned = command.stdin(Stdio::from(input.0)).stdout(output.0).stderr(error.0).spawn().map_err(
            |error| {
                let (program, code) = (command.get_program().display(), error.raw_os_error().unwrap_or(0));
                throw!(
                    IO_EXCEPTION,
                    "Cannot run program \"{program}\": Exec failed, error: {code} ({}) ",
                    io::describe(&error)
                )
            },
        )?;
        let incoming = |pipe: Option<std::fs::File>| match pipe {
            Some(pipe) => ByteInput::new(&classes::BUFFERED_INPUT_STREAM, BufReader::new(pipe)).into(),
            None => ByteInput::new(&classes::INPUT_STREAM, std::io::empty()).into(),
        };
        let sink = input.1.map_or(Sink::Closed, |pipe| Sink::Device(Box::new(pipe)));
        let streams =
            [ByteOutput::new(&BUFFERED_OUTPUT_STREAM, sink).into(), incoming(output.1), incoming(error.1)];
        let process = Process { pid: spawned.id(), streams, life: Arc::new(Watched::new(Err(spawned))) };
        process.watch().map(|()| Ref::new(process))
    }
}

impl Process {
    fn id(&self) -> Option<Pid> {
        Pid::from_raw(self.pid as i32)
    }

    /// Reaps the child under the lock, so that no signal can reach a process that took over its number.
    fn watch(&self) -> Result<()> {
        let (life, id) = (self.life.clone(), self.id());
        let reap = move || {
            let await_exit = |id| {
                rustix::io::retry_on_intr(|| {
                    waitid(WaitId::Pid(id), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)
                })
            };
            let _ = id.map(await_exit);
            life.update(|life| {
                let status = life.as_mut().err().and_then(|child| child.wait().ok());
                *life = Ok(status
                    .and_then(|status| status.code().or(status.signal().map(|signal| 128 + signal)))
                    .unwrap_or(-1));
            });
        };
        std::thread::Builder::new().spawn(reap).map(drop).map_err(io_error)
    }

    fn wait(&self, deadline: Deadline) -> Result<Option<i32>> {
        self.life.wait(deadline, |life| life.as_ref().ok().copied())
    }

    fn signal(&self, signal: Signal) {
        self.life.with(|life| _ = self.id().filter(|_| life.is_err()).map(|id| kill_process(id, signal)));
    }
}

builtins! { pub static REDIRECTS in "java.lang.ProcessBuilder$Redirect";
    "-PIPE" { fn() -> Ref<Redirect> { Ref::new(Redirect::Pipe) } }
    "-INHERIT" { fn() -> Ref<Redirect> { Ref::new(Redirect::Inherit) } }
    "-DISCARD" { fn() -> Result<Ref<Redirect>> { writing(&"/dev/null".into(), true) } }
    "from" { fn(file: &Value) -> Result<Ref<Redirect>> { reading(file) } }
    "to" { fn(file: &Value) -> Result<Ref<Redirect>> { writing(file, false) } }
    "appendTo" { fn(file: &Value) -> Result<Ref<Redirect>> { writing(file, true) } }
}

builtins! { pub static BUILDER in "java.lang.ProcessBuilder";
    "new" {
        fn(command: Value) -> Result<Ref<Builder>> {
            Ok(Ref::new(Builder {
                command: Guarded::new(command),
                directory: Guarded::default(),
                environment: new_map(crate::system::environment()?)?,
                redirects: Mutex::new(([Redirect::Pipe, Redirect::Pipe, Redirect::Pipe], false)),
            }))
        }
    }
    ".command" {
        fn(this: &Value) -> Result<Value> {
            Ok(vector::from_iter(builder(this)?.command.get().into_items().collect::<Result<Vec<_>>>()?))
        }
        fn(this: Value, command: Value) -> Result<Value> { builder(&this)?.command.set(command); Ok(this) }
    }
    ".directory" {
        fn(this: &Value) -> Result<Value> { Ok(builder(this)?.directory.get()) }
        fn(this: Value, directory: Value) -> Result<Value> {
            builder(&this)?.directory.set(directory);
            Ok(this)
        }
    }
    ".environment" { fn(this: &Value) -> Result<Value> { Ok(builder(this)?.environment.clone()) } }
    ".redirectInput" { fn(this: Value, from: &Value) -> Result<Value> { redirect(this, 0, from) } }
    ".redirectOutput" { fn(this: Value, to: &Value) -> Result<Value> { redirect(this, 1, to) } }
    ".redirectError" { fn(this: Value, to: &Value) -> Result<Value> { redirect(this, 2, to) } }
    ".redirectErrorStream" {
        fn(this: Value, merges: bool) -> Result<Value> {
            lock(&builder(&this)?.redirects).1 = merges;
            Ok(this)
        }
    }
    ".inheritIO" {
        fn(this: Value) -> Result<Value> {
            lock(&builder(&this)?.redirects).0.fill(Redirect::Inherit);
            Ok(this)
        }
    }
    ".start" { fn(this: &Value) -> Result<Ref<Process>> { builder(this)?.start() } }
}

builtins! { pub static CHILD in "java.lang.Process";
    ".pid" { fn(this: &Value) -> Result<i64> { Ok(child(this)?.pid.into()) } }
    ".getOutputStream" { fn(this: &Value) -> Result<Value> { Ok(child(this)?.streams[0].clone()) } }
    ".getInputStream" { fn(this: &Value) -> Result<Value> { Ok(child(this)?.streams[1].clone()) } }
    ".getErrorStream" { fn(this: &Value) -> Result<Value> { Ok(child(this)?.streams[2].clone()) } }
    ".waitFor" {
        fn(this: &Value) -> Result<Option<Value>> { Ok(child(this)?.wait(Deadline::NEVER)?.map(Value::int)) }
        fn(this: &Value, time: i64, unit: &Value) -> Result<bool> {
            Ok(child(this)?.wait(deadline(time, unit)?)?.is_some())
        }
    }
    ".isAlive" { fn(this: &Value) -> Result<bool> { Ok(child(this)?.life.with(|life| life.is_err())) } }
    ".exitValue" {
        fn(this: &Value) -> Result<i32> {
            let value = child(this)?.life.with(|life| life.as_ref().ok().copied());
            value.ok_or_else(|| throw!(ILLEGAL_THREAD_STATE_EXCEPTION, "process hasn't exited"))
        }
    }
    ".onExit" {
        fn(this: Value) -> Result<Ref<Future>> {
            let process = Shared::new(this);
            let exit = Future::new(&classes::FUTURE_TASK, move || {
                child(&process)?.wait(Deadline::NEVER).map(|_| Value::clone(&process))
            });
            Thread::new(exit.task(), "process reaper".into(), true).start().map(|()| exit)
        }
    }
    ".destroy" { fn(this: &Value) -> Result<()> { child(this).map(|process| process.signal(Signal::TERM)) } }
    ".destroyForcibly" { fn(this: Value) -> Result<Value> { child(&this)?.signal(Signal::KILL); Ok(this) } }
}

static HOOKS: Mutex<Vec<Shared<Ref<Thread>>>> = Mutex::new(Vec::new());

fn run_hooks() {
    let hooks = std::mem::take(&mut *lock(&HOOKS));
    let started: Vec<_> = hooks.iter().filter(|hook| hook.start().map_err(Thrown::take).is_ok()).collect();
    started.into_iter().for_each(|hook| _ = hook.join(Deadline::NEVER).map_err(Thrown::take));
}

builtins! { pub static OWN in "java.lang.Runtime";
    "getRuntime" { fn() -> Ref<Runtime> { Ref::new(Runtime) } }
    ".availableProcessors" { fn(this: &Value) -> i32 { concurrent::processors() as i32 } }
    ".gc" { fn(this: &Value) -> () { heap::collect_cycles(); } }
    ".maxMemory" { fn(this: &Value) -> usize { usage::limit() } }
    ".totalMemory" { fn(this: &Value) -> usize { usage::limit() } }
    ".freeMemory" { fn(this: &Value) -> usize { usage::limit().saturating_sub(usage::in_use()) } }
    ".exit" { fn(this: &Value, status: i32) -> () { process::exit(status) } }
    ".addShutdownHook" {
        fn(this: &Value, hook: &Value) -> Result<()> {
            lock(&HOOKS).push(Shared::new(hook.expect::<Thread>(&classes::THREAD)?.clone()));
            process::before_exit(run_hooks);
            Ok(())
        }
    }
    ".removeShutdownHook" {
        fn(this: &Value, hook: &Value) -> bool {
            lock(&HOOKS).extract_if(.., |known| known.as_value().is(hook)).count() > 0
        }
    }
}
