//! Runs a script, a namespace's `-main`, or the expressions of `-e`.

use std::path::Path;

use clj_engine::{NO_FILE, Script};
use clj_runtime::var::core::COMMAND_LINE_ARGS;
use clj_runtime::{Namespace, Result, Value, list, throw};

use crate::session::print_value;

/// What to run, and its arguments.
pub enum Program {
    Script(String, Vec<String>),
    Main(String, Vec<String>),
}

/// The script at `path`, or on standard input if that is a dash.
pub fn open(path: &str) -> Result<Script> {
    if path != "-" {
        return Script::open(Path::new(path));
    }
    Ok(Script::new(NO_FILE, clj_engine::read_source("Standard input", Ok(std::io::stdin()))?))
}

pub fn evaluate_and_print(source: &str) -> Result<()> {
    let print_unless_nil = |form, origin: &_| {
        clj_engine::eval(form, origin)?.non_nil().map_or(Ok(()), |value| print_value(&value))
    };
    Script::new(NO_FILE, source.into())
        .for_each_form(|form, origin| print_unless_nil(form, origin).map(Value::from))
        .map(drop)
}

/// Sets `*command-line-args*`, and returns them.
pub fn set_arguments(arguments: Vec<String>) -> Result<Value> {
    let arguments = list::from_vec(arguments.into_iter().map(Value::from).collect()).seq()?;
    COMMAND_LINE_ARGS.bind_root(arguments.clone()).map(|()| arguments)
}

impl Program {
    /// From the words after `-m`, or else those of a script.
    pub fn from_words(main: Vec<String>, script: Vec<String>) -> Option<Program> {
        let split = |words: Vec<String>| {
            words.split_first().map(|(name, arguments)| (name.clone(), arguments.to_vec()))
        };
        let main = split(main).map(|(name, arguments)| Program::Main(name, arguments));
        main.or_else(|| split(script).map(|(path, arguments)| Program::Script(path, arguments)))
    }

    pub fn run(self) -> Result<()> {
        match self {
            Program::Script(path, arguments) => {
                set_arguments(arguments)?;
                open(&path)?.load().map(drop)
            }
            Program::Main(name, arguments) => {
                let arguments = set_arguments(arguments)?;
                clj_engine::require(&name, false)?;
                main_of(&name)?.apply(arguments).map(drop)
            }
        }
    }
}

/// The `-main` of a namespace that is loaded.
pub fn main_of(namespace: &str) -> Result<Value> {
    let main = Namespace::find(namespace).and_then(|namespace| namespace.mapping("-main"));
    main.map(Value::from)
        .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "The namespace {namespace} has no -main function"))
}

/// Loads `namespaces`, and copies the native libraries that they use into `output`.
pub fn bake(namespaces: &[String], output: &Path) -> Result<()> {
    namespaces.iter().try_for_each(|name| clj_engine::require(name, false))?;
    let baked = clj_engine::bake_into(output)?;
    if baked.is_empty() {
        return Err(throw!(
            ILLEGAL_ARGUMENT_EXCEPTION,
            "There is no defnz to bake in {}",
            namespaces.join(", ")
        ));
    }
    baked.iter().try_for_each(|folder| clj_runtime::io::write_out(&format!("{}\n", folder.display())))
}
