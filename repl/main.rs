//! The `clj-jit` command.

mod arguments;
mod editing;
mod keyboard;
mod piped;
mod program;
mod project;
mod reporting;
mod session;
mod standalone;
mod syntax;
mod terminal;
mod testing;

use std::io::IsTerminal;
use std::process::ExitCode;

use arguments::{Arguments, Command, Options};
use clj_engine::image::Image;
use clj_engine::{Cpu, Prelude, Settings, listing, timings};
use clj_runtime::{Result, Thrown, concurrent, context, heap, io, throw};
use program::Program;
use project::CommandLine;
use reporting::complain;

#[global_allocator]
static ALLOCATOR: heap::usage::Allocator = heap::usage::Allocator;

/// Whether everything that was asked for worked.
type Success = bool;

fn main() -> ExitCode {
    if std::env::var_os("CLJ_JIT_CHECK_HEAP").is_some() {
        heap::checking::enable();
    }
    let evaluator = match standalone::own_program() {
        Some(program) => context::spawn(|| {
            finish(standalone::run(program).and_then(|success| concurrent::wait_for_work().map(|()| success)))
        }),
        None => {
            let command_line = CommandLine::parse();
            context::spawn(|| finish(run(command_line)))
        }
    };
    match evaluator {
        // It ends the process itself, unless it panics.
        Ok(evaluator) => _ = evaluator.join(),
        Err(error) => eprintln!("clj-jit: cannot start a thread: {error}"),
    }
    ExitCode::FAILURE
}

fn start(options: &Options, program: Option<&'static Image>, cpu: Cpu) -> Result<()> {
    reporting::choose(options.error_format);
    if options.perf_map {
        clj_engine::write_perf_map()
            .map_err(|error| throw!(IO_EXCEPTION, "Cannot write the perf map: {error}"))?;
    }
    if let Some(limit) = options.max_heap {
        heap::usage::set_limit(limit.as_u64() as usize);
    }
    if options.timings {
        timings::enable();
    }
    let prelude = match &options.prelude {
        Some(folder) => Prelude::Source(folder.clone()),
        None => Prelude::Baked(
            Image::open(clj_prelude::IMAGE).ok_or_else(|| throw!(LINKAGE_ERROR, "The prelude is damaged"))?,
        ),
    };
    clj_engine::start(Settings {
        prelude,
        program,
        class_path: options.class_path(),
        properties: options.basis.properties.clone(),
        cache: options.cache(),
        hot_calls: options.hot_calls(),
        cpu,
    })
}

fn run(mut command_line: CommandLine) -> Result<Success> {
    // Only a started engine can report an error.
    let resolved = command_line.resolve().map_err(Thrown::take);
    let Arguments { mut options, command, expressions, main, script } = command_line.arguments;
    if let Some(Command::Test { folders }) = &command {
        options.extra_folders = testing::class_path(folders);
    }
    let is_build = matches!(command, Some(Command::Build { .. }));
    start(&options, None, if is_build { Cpu::Baseline } else { Cpu::Host })?;
    resolved.map_err(clj_runtime::error::throw)?;
    if options.print_class_path {
        return io::write_out(&format!("{}\n", clj_engine::class_path_text())).map(|()| true);
    }
    clj_engine::session::in_user_scope(|| {
        expressions.iter().try_for_each(|source| program::evaluate_and_print(source))?;
        match (command, Program::from_words(main, script)) {
            (Some(Command::Run { script }), _) => {
                Program::from_words(Vec::new(), script).map_or(Ok(()), Program::run)?
            }
            (Some(Command::Build { script, main, output }), _) => {
                standalone::build(script.as_deref(), main, &output)?
            }
            (Some(Command::Bake { namespaces, output }), _) => program::bake(&namespaces, &output)?,
            (Some(Command::Emit { stage, file }), _) => {
                listing::list(&program::open(&file)?, stage.into(), io::write_out)?
            }
            (Some(Command::Test { folders }), _) => return testing::run(&folders),
            (Some(Command::Nrepl { bind, port }), _) => clj_nrepl::serve((bind, port).into())?,
            (None, Some(program)) => program.run()?,
            (None, None) if !expressions.is_empty() => {}
            (None, None) if std::io::stdin().is_terminal() => return terminal::run().map(|()| true),
            (None, None) => return piped::run(),
        }
        concurrent::wait_for_work().map(|()| true)
    })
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
