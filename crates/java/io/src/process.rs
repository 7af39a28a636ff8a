//! `ProcessBuilder` and `Process`.

use std::io::BufReader;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Child;
use std::sync::{Arc, Mutex};

use clj_java_concurrent::deadline;
use clj_java_util::new_concurrent_map;
use clj_runtime::concurrent::{Deadline, Watched};
use clj_runtime::heap::lock;
use clj_runtime::io::{self, ByteInput, ByteOutput, Sink, io_error};
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Text, Thrown, Trace, Value, builtins, classes, heap_type, members,
    throw, vector,
};
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};

use super::launch::Launch;
use super::*;

/// Where one of a child's standard streams leads.
#[derive(Clone, PartialEq, Trace)]
enum Redirect {
    Pipe,
    Inherit,
    Read(String),
    Write { path: String, appends: bool },
}

heap_type!(Redirect);

#[derive(Clone, Trace)]
struct Redirects {
    /// Input, output and error.
    streams: [Redirect; 3],
    /// Whether error joins output instead.
    merges: bool,
}

#[derive(Trace)]
struct Builder {
    command: Guarded<Value>,
    directory: Guarded<Value>,
    environment: Value,
    redirects: Mutex<Redirects>,
}

heap_type!(Builder);

#[derive(Trace)]
struct Process {
    pid: u32,
    /// Its input, output and error.
    streams: [Value; 3],
    /// The child until it is reaped, and then its exit value.
    life: Arc<Watched<std::result::Result<i32, Child>>>,
}

heap_type!(Process);

impl Object for Redirect {
    const CLASS: Option<&'static Class> = Some(&REDIRECT);

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Redirect>().is_some_and(|other| **other == **this))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        this.file().hash_code()
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(&match &**this {
            Redirect::Pipe | Redirect::Inherit => this.kind().into(),
            Redirect::Read(path) => format!("redirect to read from file \"{path}\""),
            Redirect::Write { path, .. } => {
                format!("redirect to {} to file \"{path}\"", this.kind().to_lowercase())
            }
        });
        Ok(())
    }
}

impl Object for Process {
    const CLASS: Option<&'static Class> = Some(&PROCESS);
}

impl Object for Builder {
    const CLASS: Option<&'static Class> = Some(&PROCESS_BUILDER);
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
    lock(&builder(&this)?.redirects).streams[stream] =
        Redirect::clone(&*to.downcast().cloned().map_or_else(of_file, Ok)?);
    Ok(this)
}

impl Redirect {
    /// The name of its `Type`.
    fn kind(&self) -> &'static str {
        match self {
            Redirect::Pipe => "PIPE",
            Redirect::Inherit => "INHERIT",
            Redirect::Read(_) => "READ",
            Redirect::Write { appends: false, .. } => "WRITE",
            Redirect::Write { appends: true, .. } => "APPEND",
        }
    }

    fn file(&self) -> Value {
        match self {
            Redirect::Pipe | Redirect::Inherit => Value::NIL,
            Redirect::Read(path) | Redirect::Write { path, .. } => file::new_file(path),
        }
    }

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

fn cannot_run(launch: &Launch, error: &std::io::Error) -> Thrown {
    let place =
        launch.directory.as_ref().map(|directory| format!(" (in directory \"{}\")", directory.display()));
    throw!(
        IO_EXCEPTION,
        "Cannot run program \"{}\"{}: Exec failed, error: {} ({}) ",
        launch.program,
        place.unwrap_or_default(),
        error.raw_os_error().unwrap_or(0),
        io::describe(error)
    )
}

impl Builder {
    fn launch(&self) -> Result<Launch> {
        let text = |value: Value| Ok(value.char_sequence()?.as_str().to_owned());
        let mut words = self.command.get().into_items().map(|word| text(word?));
        let program =
            words.next().ok_or_else(|| throw!(INDEX_OUT_OF_BOUNDS_EXCEPTION, "The command is empty"))??;
        let variable = |(name, value)| Ok((text(name)?, text(value)?));
        let directory = self.directory.get().non_nil();
        Ok(Launch {
            program,
            arguments: words.collect::<Result<_>>()?,
            environment: self.environment.entries().map(|entry| variable(entry?)).collect::<Result<_>>()?,
            directory: directory.as_ref().map(file::path).transpose()?.map(PathBuf::from),
        })
    }

    /// Starts it, reading from `piped_in` if that is given. With `pipes_out`, also gives the pipe of its output, which
    /// the process then lacks.
    fn start(&self, piped_in: Option<OwnedFd>, pipes_out: bool) -> Result<(Ref<Process>, Option<OwnedFd>)> {
        let launch = self.launch()?;
        let Redirects { streams: [input, output, error], merges } = lock(&self.redirects).clone();
        if piped_in.is_some() && input != Redirect::Pipe || pipes_out && output != Redirect::Pipe {
            return Err(throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "The builders of a pipeline must be joined by PIPE"
            ));
        }
        let input = piped_in.map_or_else(|| input.open(0), |pipe| Ok((pipe, None)))?;
        let mut output = output.open(1)?;
        let piped_out = output.1.take_if(|_| pipes_out).map(OwnedFd::from);
        let error = if merges { (output.0.try_clone().map_err(io_error)?, None) } else { error.open(2)? };
        io::flush_standard_streams();
        let spawned =
            launch.start(&[input.0, output.0, error.0]).map_err(|error| cannot_run(&launch, &error))?;
        let incoming = |pipe: Option<std::fs::File>| match pipe {
            Some(pipe) => ByteInput::new(
                &classes::BUFFERED_INPUT_STREAM,
                BufReader::new(clj_runtime::io::OpenFile(pipe)),
            )
            .into(),
            None => ByteInput::new(&classes::INPUT_STREAM, std::io::empty()).into(),
        };
        let sink = input.1.map_or(Sink::Closed, |pipe| Sink::Device(Box::new(pipe)));
        let streams =
            [ByteOutput::new(&BUFFERED_OUTPUT_STREAM, sink).into(), incoming(output.1), incoming(error.1)];
        let process = Process { pid: spawned.id(), streams, life: Arc::new(Watched::new(Err(spawned))) };
        process.watch().map(|()| (Ref::new(process), piped_out))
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

#[members]
impl java::lang::ProcessBuilder::Redirect {
    #[field]
    fn pipe() -> Ref<Redirect> {
        Ref::new(Redirect::Pipe)
    }

    #[field]
    fn inherit() -> Ref<Redirect> {
        Ref::new(Redirect::Inherit)
    }

    #[field]
    fn discard() -> Result<Ref<Redirect>> {
        writing(&"/dev/null".into(), false)
    }

    fn from(file: &Value) -> Result<Ref<Redirect>> {
        reading(file)
    }

    fn to(file: &Value) -> Result<Ref<Redirect>> {
        writing(file, false)
    }

    fn r#type(this: &Value) -> Result<Value> {
        clj_host::Enumeration(&REDIRECT_TYPE).named(this.expect::<Redirect>(&REDIRECT)?.kind())
    }

    fn file(this: &Value) -> Result<Value> {
        Ok(this.expect::<Redirect>(&REDIRECT)?.file())
    }

    fn append_to(file: &Value) -> Result<Ref<Redirect>> {
        writing(file, true)
    }
}

#[members]
impl java::lang::ProcessBuilder {
    fn new(command: Value) -> Result<Ref<Builder>> {
        Ok(Ref::new(Builder {
            command: Guarded::new(command),
            directory: Guarded::default(),
            environment: new_concurrent_map(clj_java_lang::system::environment()?)?,
            redirects: Mutex::new(Redirects {
                streams: [Redirect::Pipe, Redirect::Pipe, Redirect::Pipe],
                merges: false,
            }),
        }))
    }

    fn command(this: &Value) -> Result<Value> {
        Ok(vector::from_iter(builder(this)?.command.get().into_items().collect::<Result<Vec<_>>>()?))
    }

    #[overload]
    fn set_command(this: Value, command: Value) -> Result<Value> {
        builder(&this)?.command.set(command);
        Ok(this)
    }

    fn directory(this: &Value) -> Result<Value> {
        Ok(builder(this)?.directory.get())
    }

    #[overload]
    fn set_directory(this: Value, directory: Value) -> Result<Value> {
        builder(&this)?.directory.set(directory);
        Ok(this)
    }

    fn environment(this: &Value) -> Result<Value> {
        Ok(builder(this)?.environment.clone())
    }

    fn redirect_input(this: &Value) -> Result<Ref<Redirect>> {
        Ok(Ref::new(lock(&builder(this)?.redirects).streams[0].clone()))
    }

    #[overload]
    fn set_redirect_input(this: Value, from: &Value) -> Result<Value> {
        redirect(this, 0, from)
    }

    fn redirect_output(this: &Value) -> Result<Ref<Redirect>> {
        Ok(Ref::new(lock(&builder(this)?.redirects).streams[1].clone()))
    }

    #[overload]
    fn set_redirect_output(this: Value, to: &Value) -> Result<Value> {
        redirect(this, 1, to)
    }

    fn redirect_error(this: &Value) -> Result<Ref<Redirect>> {
        Ok(Ref::new(lock(&builder(this)?.redirects).streams[2].clone()))
    }

    #[overload]
    fn set_redirect_error(this: Value, to: &Value) -> Result<Value> {
        redirect(this, 2, to)
    }

    fn redirect_error_stream(this: &Value) -> Result<bool> {
        Ok(lock(&builder(this)?.redirects).merges)
    }

    #[overload]
    fn set_redirect_error_stream(this: Value, merges: bool) -> Result<Value> {
        lock(&builder(&this)?.redirects).merges = merges;
        Ok(this)
    }

    #[name("inheritIO")]
    fn inherit_io(this: Value) -> Result<Value> {
        lock(&builder(&this)?.redirects).streams.fill(Redirect::Inherit);
        Ok(this)
    }

    fn start(this: &Value) -> Result<Ref<Process>> {
        Ok(builder(this)?.start(None, false)?.0)
    }

    fn start_pipeline(builders: &Value) -> Result<Value> {
        let builders = clj_host::items_of(builders)?;
        let mut processes: Vec<Ref<Process>> = Vec::new();
        let mut pipe = None;
        for (index, next) in builders.iter().enumerate() {
            let started = builder(next).and_then(|next| next.start(pipe.take(), index + 1 < builders.len()));
            let (process, output) =
                started.inspect_err(|_| processes.iter().for_each(|it| it.signal(Signal::KILL)))?;
            processes.push(process);
            pipe = output;
        }
        Ok(vector::from_iter(processes.into_iter().map(Value::from)))
    }
}

#[members]
impl java::lang::Process {
    fn pid(this: &Value) -> Result<i64> {
        Ok(child(this)?.pid.into())
    }

    fn get_output_stream(this: &Value) -> Result<Value> {
        Ok(child(this)?.streams[0].clone())
    }

    fn get_input_stream(this: &Value) -> Result<Value> {
        Ok(child(this)?.streams[1].clone())
    }

    fn get_error_stream(this: &Value) -> Result<Value> {
        Ok(child(this)?.streams[2].clone())
    }

    fn wait_for(this: &Value) -> Result<Option<Value>> {
        Ok(child(this)?.wait(Deadline::NEVER)?.map(Value::int))
    }

    #[overload]
    fn wait_for_unit(this: &Value, time: i64, unit: &Value) -> Result<bool> {
        Ok(child(this)?.wait(deadline(time, unit)?)?.is_some())
    }

    fn is_alive(this: &Value) -> Result<bool> {
        Ok(child(this)?.life.with(|life| life.is_err()))
    }

    fn exit_value(this: &Value) -> Result<i32> {
        let value = child(this)?.life.with(|life| life.as_ref().ok().copied());
        value.ok_or_else(|| throw!(ILLEGAL_THREAD_STATE_EXCEPTION, "process hasn't exited"))
    }

    fn destroy(this: &Value) -> Result<()> {
        child(this).map(|process| process.signal(Signal::TERM))
    }

    fn destroy_forcibly(this: Value) -> Result<Value> {
        child(&this)?.signal(Signal::KILL);
        Ok(this)
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns the number of this process.
    fn own_pid() -> i64 {
        std::process::id().into()
    }

    /// Asks the process with this number to end, or forces it to. Returns whether it could be told.
    fn end_process(pid: i32, forces: bool) -> bool {
        let signal = if forces { Signal::KILL } else { Signal::TERM };
        Pid::from_raw(pid.max(0)).is_some_and(|pid| kill_process(pid, signal).is_ok())
    }
}
