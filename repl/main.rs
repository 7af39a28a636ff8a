//! The `clj-jit` command.

mod arguments;
mod one_liners;
mod piped;
mod program;
mod project;
mod reporting;
mod session;
mod signals;
mod standalone;
mod syntax;
mod terminal;
mod testing;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;

use arguments::{Arguments, Command, Options, Step};
use clj_engine::image::Image;
use clj_engine::profiler::Profiler;
use clj_engine::{Cpu, Prelude, Settings, listing, timings};
use clj_runtime::{Result, Thrown, concurrent, heap, io, throw};
use one_liners::with_aliases;
use program::Program;
use project::CommandLine;
use reporting::complain;
use standalone::despite_program;

#[global_allocator]
static ALLOCATOR: heap::usage::Allocator = heap::usage::Allocator;

/// Whether everything that was asked for worked.
type Success = bool;

fn main() -> ExitCode {
    if std::env::var_os("CLJ_JIT_CHECK_HEAP").is_some() {
        heap::checking::enable();
    }
    // The evaluator ends the process itself, unless it panics.
    let started = if standalone::is_built() {
        signals::answer_during(|| {
            finish(standalone::run().and_then(|success| concurrent::wait_for_work().map(|()| success)))
        })
    } else {
        let command_line = CommandLine::parse();
        signals::answer_during(|| finish(run(command_line)))
    };
    if let Err(error) = started {
        eprintln!("clj-jit: cannot start: {error}");
    }
    ExitCode::FAILURE
}

fn start(options: &Options, program: Option<&'static Image>, cpu: Cpu) -> Result<()> {
    reporting::choose(options.error_format);
    if options.perf_map {
        clj_engine::write_perf_map()
            .map_err(|error| throw!(IO_EXCEPTION, "Cannot write the perf map: {error}"))?;
    }
    let max_heap = options.max_heap();
    if let Ok(Some(limit)) = max_heap {
        heap::usage::set_limit(limit.as_u64() as usize);
    }
    if options.timings {
        timings::enable();
    }
    let prelude = match &options.prelude {
        Some(folder) => Prelude { baked: None, sources: Some(folder.clone()) },
        None => Prelude::baked(clj_prelude::IMAGES)
            .ok_or_else(|| throw!(LINKAGE_ERROR, "The prelude is damaged"))?,
    };
    clj_engine::start(Settings {
        prelude,
        program,
        class_path: options.class_path(),
        properties: options.properties(),
        cache: options.cache(),
        hot_calls: options.hot_calls(),
        cpu,
    })?;
    if options.prelude.is_some() {
        // With no image to find them in by name, its classes must exist before a program names one.
        clj_engine::require(clj_engine::JAVA, false)?;
    }
    max_heap.map(drop).map_err(|message| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{message}"))
}

fn run(mut command_line: CommandLine) -> Result<Success> {
    // Only a started engine can report an error.
    let resolved = command_line.resolve().map_err(Thrown::take);
    let Arguments { mut options, command, steps, repl, exec, lines, main, script, .. } =
        command_line.arguments;
    if let Some(Command::Test(choices)) = &command {
        options.extra_folders = choices.class_path();
    }
    let is_build = matches!(command, Some(Command::Build { .. }));
    start(&options, None, if is_build { Cpu::Baseline } else { Cpu::Host })?;
    resolved.map_err(clj_runtime::error::throw)?;
    if options.print_class_path {
        return io::write_out(&format!("{}\n", clj_engine::class_path_text())).map(|()| true);
    }
    if options.print_tree {
        return io::write_out(&options.basis.tree).map(|()| true);
    }
    if options.fetch_only || options.prepare {
        return Ok(true);
    }
    if let Some(path) = options.profile {
        profile_until_exit(path)?;
    }
    clj_engine::session::in_user_scope(|| {
        if matches!(command, None | Some(Command::Run { .. } | Command::Test(_) | Command::Nrepl { .. })) {
            clj_engine::session::load_user_file()?;
        }
        let function = exec.map(|words| Program::Function(options.basis.launch.execution, words));
        let program = function.or_else(|| Program::from_words(main, script));
        let has_evaluated = steps.iter().any(|step| matches!(step, Step::Evaluate(_)));
        one_liners::evaluate(&steps, lines, program.is_some() || command.is_some())?;
        match (command, program) {
            (Some(Command::Run { script }), _) => {
                Program::from_words(Vec::new(), script).map_or(Ok(()), Program::run)?
            }
            (Some(Command::Build { script, main, output, include }), _) => {
                return despite_program(|| standalone::build(script.as_deref(), main, &output, &include));
            }
            (Some(Command::Bake { namespaces, output }), _) => {
                return despite_program(|| program::bake(&namespaces, &output));
            }
            (Some(Command::Emit { stage, file }), _) => {
                return despite_program(|| {
                    listing::list(&program::open(&file)?, stage.into(), io::write_out)
                });
            }
            (Some(Command::Test(choices)), _) => return testing::run(choices),
            (Some(Command::Nrepl { bind, port }), _) => {
                with_aliases(|| clj_nrepl::serve((bind, port).into()))?
            }
            (None, Some(program)) => program.run()?,
            (None, None) if has_evaluated && !repl => {}
            (None, None) if std::io::stdin().is_terminal() => {
                return with_aliases(terminal::run).map(|()| true);
            }
            (None, None) => return with_aliases(piped::run),
        }
        concurrent::wait_for_work().map(|()| true)
    })
}

/// The picture is drawn however the program ends.
fn profile_until_exit(path: PathBuf) -> Result<()> {
    static RUNNING: Mutex<Option<(Profiler, PathBuf)>> = Mutex::new(None);
    *heap::lock(&RUNNING) = Some((Profiler::start()?, path));
    clj_runtime::process::before_exit(|| {
        if let Some(Err(thrown)) =
            heap::lock(&RUNNING).take().map(|(profiler, path)| profiler.stop().draw(&path))
        {
            reporting::report(&thrown.take());
        }
    });
    Ok(())
}

fn finish(outcome: Result<Success>) -> ! {
    let success = outcome.map_err(Thrown::take).unwrap_or_else(|exception| {
        // Like any other tool in a pipeline, stop quietly once no one is reading.
        if !io::stdout_is_closed() {
            reporting::report(&exception);
        }
        false
    });
    if let Some(timings) = timings::report() {
        complain(&timings.to_string());
    }
    clj_runtime::process::exit(i32::from(!success))
}
