//! The command line.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use clj_engine::listing::Stage;

use crate::reporting::ErrorFormat;

/// Clojure as one native program.
///
/// With no script it is a REPL: an interactive one in a terminal, and otherwise one that prints the
/// value of each form on standard input.
#[derive(Parser)]
#[command(name = "clj-jit", version, disable_help_subcommand = true)]
pub struct Arguments {
    #[command(flatten)]
    pub options: Options,

    #[command(subcommand)]
    pub command: Option<Command>,

    /// Evaluate the forms in EXPR, and print each value that is not nil
    #[arg(short = 'e', long = "eval", value_name = "EXPR", allow_hyphen_values = true)]
    expressions: Vec<String>,

    /// Load FILE first, or the resource @NAME
    #[arg(short, long, value_name = "FILE")]
    init: Vec<String>,

    /// Those two kinds, in their order.
    #[arg(skip)]
    pub steps: Vec<Step>,

    /// Start the REPL even after -e
    #[arg(short, long)]
    pub repl: bool,

    /// Call a function with a map of the keys and values that follow. -X:ALIASES and -T:ALIASES do this too
    #[arg(long, value_name = "WORDS", num_args = 0.., allow_hyphen_values = true)]
    pub exec: Option<Vec<String>>,

    /// Make *input* the lazy seq of the lines of standard input
    #[arg(long)]
    pub lines: bool,

    /// Require NAMESPACE and call its -main with the arguments that follow
    #[arg(short, long, value_name = "NAMESPACE", num_args = 1.., allow_hyphen_values = true)]
    pub main: Vec<String>,

    /// A script to run, or - for standard input, then its arguments
    #[arg(value_name = "SCRIPT", trailing_var_arg = true)]
    pub script: Vec<String>,
}

/// What is done before the program runs.
pub enum Step {
    Evaluate(String),
    Load(String),
}

impl Arguments {
    pub fn read(words: &[OsString]) -> Result<Arguments, clap::Error> {
        let matches = Arguments::command().try_get_matches_from(words)?;
        let mut arguments = Arguments::from_arg_matches(&matches)?;
        let places = |name| matches.indices_of(name).into_iter().flatten();
        let evaluated = places("expressions").zip(arguments.expressions.drain(..).map(Step::Evaluate));
        let steps: BTreeMap<_, _> =
            evaluated.chain(places("init").zip(arguments.init.drain(..).map(Step::Load))).collect();
        Ok(Arguments { steps: steps.into_values().collect(), ..arguments })
    }
}

#[derive(Args, Default)]
pub struct Options {
    /// Folders and jars to find namespaces in, separated by colons; FOLDER/* is its jars (also spelled -cp)
    #[arg(short = 'p', long = "classpath", value_name = "PATHS", global = true)]
    pub class_path: Option<String>,

    /// With `-p`, this spells `-cp`.
    #[arg(short = 'c', hide = true, global = true, requires = "class_path")]
    java_spelling: bool,

    /// Apply aliases of deps.edn, as in -A:dev:test or -M:dev:test, and run their :main-opts
    #[arg(short = 'A', value_name = ":ALIASES", global = true)]
    pub aliases: Vec<String>,

    /// Merge EDN over deps.edn (also spelled -Sdeps)
    #[arg(long = "deps", value_name = "EDN", global = true)]
    pub extra_deps: Option<String>,

    /// Resolve deps.edn afresh, and look for newer snapshots (also spelled -Sforce)
    #[arg(long, global = true)]
    pub refresh: bool,

    /// Fetch the dependencies, print the class path and stop (also spelled -Spath)
    #[arg(long = "print-classpath", global = true)]
    pub print_class_path: bool,

    /// Fetch the dependencies, print which needs which and stop (also spelled -Stree)
    #[arg(long, global = true)]
    pub print_tree: bool,

    /// Fetch the dependencies and stop
    #[arg(short = 'P', global = true)]
    pub fetch_only: bool,

    /// Build the libraries that have a :deps/prep-lib and stop (also spelled -X:deps prep)
    #[arg(long)]
    pub prepare: bool,

    /// Leave out your own ~/.clojure/deps.edn (also spelled -Srepro)
    #[arg(long, global = true)]
    pub reproducible: bool,

    /// With `--exec`, this spells `-T`.
    #[arg(long, hide = true)]
    pub tool: bool,

    /// Set a system property with -J-Dname=value, or the heap's limit with -J-Xmx2g. Other options are ignored
    #[arg(short = 'J', value_name = "OPTION", global = true, allow_hyphen_values = true)]
    jvm_options: Vec<String>,

    /// What deps.edn amounts to.
    #[arg(skip)]
    pub basis: clj_deps::Basis,

    /// Neither read nor write the code cache
    #[arg(long, global = true)]
    no_cache: bool,

    /// Optimise each function at its second call, instead of once it is hot
    #[arg(long, env = "CLJ_JIT_OPTIMISE_EAGERLY", global = true, value_parser = clap::builder::FalseyValueParser::new())]
    optimise_eagerly: bool,

    /// Throw OutOfMemoryError past SIZE, such as 512m or 2g; half of the machine's memory by default
    #[arg(long, value_name = "SIZE", global = true)]
    max_heap: Option<bytesize::ByteSize>,

    /// Name generated code for perf, in /tmp/perf-PID.map
    #[arg(long, global = true)]
    pub perf_map: bool,

    /// Sample the run, and write a flame graph to FILE
    #[arg(long, value_name = "FILE.svg")]
    pub profile: Option<PathBuf>,

    /// How to print an error
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t, global = true)]
    pub error_format: ErrorFormat,

    /// What a command adds to the class path.
    #[arg(skip)]
    pub extra_folders: Vec<PathBuf>,

    /// At exit, print where the time went
    #[arg(long, global = true)]
    pub timings: bool,

    /// Load the standard library from its sources in FOLDER, to try out changes to it
    #[arg(long, value_name = "FOLDER", env = "CLJ_JIT_PRELUDE", global = true)]
    pub prelude: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a script
    Run {
        /// The script, or - for standard input, then its arguments
        #[arg(value_name = "SCRIPT", required = true, trailing_var_arg = true)]
        script: Vec<String>,
    },
    /// Make a standalone executable of a script or a namespace
    Build {
        /// The script
        #[arg(required_unless_present = "main", conflicts_with = "main")]
        script: Option<String>,
        /// The namespace whose -main it calls
        #[arg(short, long, value_name = "NAMESPACE")]
        main: Option<String>,
        /// The executable to write
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
        /// Also pack this file or folder of the class path. The project's own folder gives only sources without it
        #[arg(long, value_name = "NAME")]
        include: Vec<PathBuf>,
    },
    /// Store the libraries of some namespaces' defnz functions, so that their users need no Zig
    Bake {
        /// The namespaces to load
        #[arg(value_name = "NAMESPACE", required = true)]
        namespaces: Vec<String>,
        /// The folder to store them in, which those users put on their class path
        #[arg(short, long, value_name = "FOLDER")]
        output: PathBuf,
    },
    /// Run the clojure.test namespaces in some folders
    Test(crate::testing::Choices),
    /// Serve editors over nREPL
    Nrepl {
        /// The port; any free one by default
        #[arg(long, default_value_t = 0)]
        port: u16,
        /// The address to listen on. Anyone who can reach it can run code as you
        #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
        bind: std::net::IpAddr,
    },
    /// Print each function of a script at one stage of compilation
    Emit {
        #[command(flatten)]
        stage: StageFlags,
        /// The script
        file: String,
    },
}

#[derive(Args)]
#[group(multiple = false)]
pub struct StageFlags {
    /// The typed IR (the default)
    #[arg(long)]
    ir: bool,
    /// Cranelift's IR
    #[arg(long)]
    clif: bool,
    /// Machine instructions
    #[arg(long)]
    asm: bool,
}

impl From<StageFlags> for Stage {
    fn from(flags: StageFlags) -> Stage {
        match flags {
            StageFlags { clif: true, .. } => Stage::Clif,
            StageFlags { asm: true, .. } => Stage::Assembly,
            _ => Stage::Ir,
        }
    }
}

/// An item of the class path, or the jars of its folder if it ends in `*`.
fn with_jars_listed(path: PathBuf) -> Vec<PathBuf> {
    if !path.ends_with("*") {
        return vec![path];
    }
    let entries = std::fs::read_dir(path.with_file_name(".")).into_iter().flatten().flatten();
    let mut jars: Vec<_> = entries.map(|entry| path.with_file_name(entry.file_name())).collect();
    jars.retain(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar")));
    jars.sort();
    jars
}

impl Options {
    /// For a built program, whose command line is all its own.
    pub fn standalone(jar: PathBuf) -> Options {
        Options { no_cache: true, extra_folders: vec![jar], ..Options::default() }
    }

    pub fn class_path(&self) -> Vec<PathBuf> {
        let mut seen = std::collections::BTreeSet::new();
        self.class_path
            .iter()
            .flat_map(std::env::split_paths)
            .flat_map(with_jars_listed)
            .chain(
                [&self.extra_folders, &self.basis.paths, &self.basis.libraries]
                    .into_iter()
                    .flatten()
                    .cloned(),
            )
            .filter(|path| seen.insert(path.clone()))
            .collect()
    }

    fn jvm_options<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.basis
            .launch
            .jvm_options
            .iter()
            .chain(&self.jvm_options)
            .filter_map(move |option| option.strip_prefix(prefix))
    }

    pub fn properties(&self) -> Vec<(String, String)> {
        let pairs = self.jvm_options("-D").map(|setting| setting.split_once('=').unwrap_or((setting, "")));
        pairs.map(|(name, value)| (name.into(), value.into())).collect()
    }

    pub fn max_heap(&self) -> Result<Option<bytesize::ByteSize>, String> {
        let Some(size) = self.jvm_options("-Xmx").last().filter(|_| self.max_heap.is_none()) else {
            return Ok(self.max_heap);
        };
        let unit = if size.ends_with(char::is_alphabetic) { "iB" } else { "" };
        format!("{size}{unit}")
            .parse()
            .map(Some)
            .map_err(|_| format!("-Xmx{size} gives no size, such as 512m or 2g"))
    }

    pub fn hot_calls(&self) -> i64 {
        if self.optimise_eagerly { 1 } else { clj_engine::HOT_CALLS }
    }

    pub fn cache(&self) -> Option<PathBuf> {
        let chosen =
            std::env::var_os("CLJ_JIT_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        chosen.or_else(|| Some(dirs::cache_dir()?.join("clj-jit"))).filter(|_| !self.no_cache)
    }
}
