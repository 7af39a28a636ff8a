//! The `deps.edn` of the current folder, and the options that the Clojure CLI has for it.

use std::ffi::OsString;

use clap::Parser;
use clap::error::ErrorKind;
use clj_deps::{Basis, Request};
use clj_runtime::{Result, throw};

use crate::arguments::{Arguments, Options};
use crate::reporting::complain;

/// The command line, with the place where an alias's `:main-opts` go.
pub struct CommandLine {
    /// Until it is resolved, only what comes up to a `-M`.
    pub arguments: Arguments,
    /// If there is a `-M`, the words up to it and the words after it.
    around_main_options: Option<(Vec<OsString>, Vec<OsString>)>,
}

/// Our own spelling of one of the Clojure CLI's options.
fn respelled(word: &OsString) -> Option<Vec<OsString>> {
    let word = word.to_str()?;
    let spelling = match word {
        "-Sdeps" => "--deps".into(),
        "-Spath" => "--print-classpath".into(),
        "-Sforce" => "--refresh".into(),
        "-M" => return Some(Vec::new()),
        _ => format!("-A:{}", word.strip_prefix("-M:")?),
    };
    Some(vec![spelling.into()])
}

/// Whether a word that follows these is still ours, and not a program's or an option's value.
fn leaves_room(words: &[OsString]) -> bool {
    let probe = Arguments::try_parse_from(words.iter().cloned().chain(["--help".into()]));
    probe.is_err_and(|error| error.kind() == ErrorKind::DisplayHelp)
}

impl CommandLine {
    /// Exits with a message if it is not valid.
    pub fn parse() -> CommandLine {
        let (mut words, mut rest) = (Vec::new(), std::env::args_os());
        while let Some(word) = rest.next() {
            let Some(spelling) = respelled(&word).filter(|_| leaves_room(&words)) else {
                words.push(word);
                continue;
            };
            words.extend(spelling);
            if word.as_encoded_bytes().starts_with(b"-M") {
                let arguments = Arguments::parse_from(&words);
                return CommandLine { arguments, around_main_options: Some((words, rest.collect())) };
            }
        }
        CommandLine { arguments: Arguments::parse_from(words), around_main_options: None }
    }

    /// Works out the project's class path, fetching what it lacks, and then applies `:main-opts`.
    pub fn resolve(&mut self) -> Result<()> {
        let mut basis = basis(&self.arguments)?;
        if let Some((before, after)) = self.around_main_options.take() {
            let given = std::mem::take(&mut basis.main_options).into_iter().map(OsString::from);
            self.arguments = Arguments::parse_from(before.into_iter().chain(given).chain(after));
        }
        self.arguments.options.basis = basis;
        Ok(())
    }
}

/// A class path that is spelt out stands in for `deps.edn`, unless the command line asks for that too.
fn basis(arguments: &Arguments) -> Result<Basis> {
    let Options { aliases, extra_deps, refresh, .. } = &arguments.options;
    if arguments.options.class_path.is_some() && aliases.is_empty() && extra_deps.is_none() {
        return Ok(Basis::default());
    }
    let aliases = aliases.iter().flat_map(|names| names.split(':')).filter(|name| !name.is_empty());
    let request =
        Request { aliases: aliases.map(String::from).collect(), extra: extra_deps.clone(), force: *refresh };
    clj_deps::resolve(&request, &|line| complain(&format!("{line}\n")))
        .map_err(|error| throw!(ILLEGAL_STATE_EXCEPTION, "{error:#}"))
}
