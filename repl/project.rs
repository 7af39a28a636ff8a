//! The `deps.edn` of the current folder, and the options that the Clojure CLI has for it.

use std::ffi::OsString;
use std::process::Command;

use clap::error::ErrorKind;
use clj_deps::{Basis, Preparation, Request};
use clj_runtime::{Result, throw};

use crate::arguments::{Arguments, Options};
use crate::reporting::complain;

/// The command line, with the place where an alias's `:main-opts` go.
pub struct CommandLine {
    /// Until it is resolved, perhaps only what comes before that place.
    pub arguments: Arguments,
    words: Vec<OsString>,
    /// How many of the words come before it.
    main_options_at: Option<usize>,
}

/// What is to be made of the words after one of the Clojure CLI's options.
#[derive(PartialEq)]
enum Sequel {
    /// They may be more of its options.
    Options,
    /// They follow the `:main-opts`.
    Main,
    /// They are a function's.
    Exec,
}

/// Our own spelling of the Clojure CLI's option that `words` start with, and how many of them it takes.
fn respelled(words: &[OsString]) -> Option<(Vec<OsString>, usize, Sequel)> {
    let (word, next) = (words.first()?.to_str()?, words.get(1).and_then(|next| next.to_str()));
    let flag = |name: &str, length| (vec![name.into()], length, Sequel::Options);
    let applying = |aliases: &str, flags: &[&str], sequel| {
        let aliases = (!aliases.is_empty()).then(|| format!("-A{aliases}").into());
        (aliases.into_iter().chain(flags.iter().map(OsString::from)).collect(), 1, sequel)
    };
    Some(match (word, next, word.split_at_checked(2)?) {
        ("-Sdeps", Some(edn), _) => flag(&format!("--deps={edn}"), 2),
        ("-Scp", Some(paths), _) => flag(&format!("--classpath={paths}"), 2),
        ("-Spath", ..) => flag("--print-classpath", 1),
        ("-Stree", ..) => flag("--print-tree", 1),
        ("-Sforce", ..) => flag("--refresh", 1),
        ("-Srepro", ..) => flag("--reproducible", 1),
        ("-X:deps", Some("prep"), _) => flag("--prepare", 2),
        ("-X:deps", Some("tree"), _) => flag("--print-tree", 2),
        (.., ("-P", "")) => flag(word, 1),
        (.., ("-A" | "-J", value)) if !value.is_empty() => flag(word, 1),
        (.., (_, aliases)) if !aliases.is_empty() && !aliases.starts_with(':') => return None,
        (.., ("-M", aliases)) => applying(aliases, &[], Sequel::Main),
        (.., ("-X", aliases)) => applying(aliases, &["--exec"], Sequel::Exec),
        (.., ("-T", aliases)) => applying(aliases, &["--tool", "--exec"], Sequel::Exec),
        _ => return None,
    })
}

/// Whether a word that follows these is still ours, and not a program's or an option's value.
fn leaves_room(words: &[OsString]) -> bool {
    Arguments::read(&[words, &["--help".into()]].concat())
        .is_err_and(|error| error.kind() == ErrorKind::DisplayHelp)
}

fn read_or_exit(words: &[OsString]) -> Arguments {
    Arguments::read(words).unwrap_or_else(|error| error.exit())
}

impl CommandLine {
    /// Exits with a message if it is not valid.
    pub fn parse() -> CommandLine {
        let given: Vec<_> = std::env::args_os().collect();
        let mut words = Vec::new();
        let mut rest = given.as_slice();
        let mut place = None;
        let mut sequel = Sequel::Options;
        while sequel == Sequel::Options
            && let Some(word) = rest.first()
        {
            let own = respelled(rest).filter(|_| leaves_room(&words));
            let is_own = own.is_some();
            let (spelling, length, next) = own.unwrap_or((vec![word.clone()], 1, sequel));
            let is_at_place = place.is_none_or(|place| place == words.len());
            words.extend(spelling);
            if is_own && (is_at_place || next == Sequel::Main) {
                place = Some(words.len());
            }
            (rest, sequel) = (&rest[length..], next);
        }
        words.extend_from_slice(rest);
        let main_options_at = place.filter(|_| sequel != Sequel::Exec);
        // What follows the place may be meant for the program that the aliases name.
        let whole = Arguments::read(&words).ok().filter(|_| sequel != Sequel::Main);
        let arguments =
            whole.unwrap_or_else(|| read_or_exit(&words[..main_options_at.unwrap_or(words.len())]));
        CommandLine { arguments, words, main_options_at }
    }

    /// Works out the project's class path, fetching what it lacks, and then applies `:main-opts` unless there is a command.
    pub fn resolve(&mut self) -> Result<()> {
        let mut basis = basis(&self.arguments.options)?;
        if let Some(place) = self.main_options_at.filter(|_| self.arguments.command.is_none()) {
            self.words.splice(place..place, basis.launch.main_options.drain(..).map(OsString::from));
            self.arguments = read_or_exit(&self.words);
        }
        self.arguments.options.basis = basis;
        Ok(())
    }
}

fn failure(error: clj_deps::Error) -> clj_runtime::Thrown {
    throw!(ILLEGAL_STATE_EXCEPTION, "{error:#}")
}

/// A class path that is spelt out stands in for `deps.edn`, unless the command line asks for that too.
fn basis(options: &Options) -> Result<Basis> {
    let Options { aliases, extra_deps, refresh, tool, reproducible, .. } = options;
    if options.class_path.is_some() && aliases.is_empty() && extra_deps.is_none() {
        return Ok(Basis::default());
    }
    let aliases = aliases.iter().flat_map(|names| names.split(':')).filter(|name| !name.is_empty());
    let request = Request {
        aliases: aliases.map(String::from).collect(),
        extra: extra_deps.clone(),
        force: *refresh,
        is_tool: *tool,
        is_reproducible: *reproducible,
    };
    let basis = clj_deps::resolve(&request, &|line| complain(&format!("{line}\n"))).map_err(failure)?;
    for name in &basis.launch.unknown_aliases {
        complain(&format!("Warning: no deps.edn has the alias :{name}, so it is left out\n"));
    }
    if options.prepare {
        // A library comes before those that it needs.
        basis.preparations.iter().rev().filter(|library| !library.result.exists()).try_for_each(prepare)?;
    }
    basis.check_prepared().map(|()| basis).map_err(failure)
}

fn prepare(Preparation { folder, alias, function, .. }: &Preparation) -> Result<()> {
    complain(&format!("Preparing {}\n", folder.display()));
    let run =
        |program| Command::new(program).args([&format!("-T:{alias}"), function]).current_dir(folder).status();
    match std::env::current_exe().and_then(run) {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(throw!(ILLEGAL_STATE_EXCEPTION, "{function} ended with {status}")),
        Err(error) => Err(throw!(IO_EXCEPTION, "Cannot run {function}: {error}")),
    }
}
