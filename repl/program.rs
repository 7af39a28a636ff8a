//! Runs a script, a namespace's `-main`, or a function.

use std::path::Path;

use clj_engine::session::call;
use clj_engine::{NO_FILE, Script};
use clj_runtime::var::core::COMMAND_LINE_ARGS;
use clj_runtime::{Namespace, Result, Value, list, throw};

/// What to run, and its arguments.
pub enum Program {
    Script(String, Vec<String>),
    Main(String, Vec<String>),
    /// What each alias says of `-X`, as EDN, and the words after that option.
    Function(Vec<String>, Vec<String>),
}

/// The script at `path`, or on standard input if that is a dash.
pub fn open(path: &str) -> Result<Script> {
    if path.starts_with('(') && !Path::new(path).exists() {
        return Err(throw!(
            ILLEGAL_ARGUMENT_EXCEPTION,
            "There is no script called {path}. To evaluate it, put -e before it"
        ));
    }
    if path != "-" {
        return Script::open(Path::new(path));
    }
    Ok(Script::new(NO_FILE, clj_engine::read_source("Standard input", Ok(std::io::stdin()))?))
}

pub fn strings(texts: Vec<String>) -> Value {
    list::from_iter(texts.into_iter().map(Value::from))
}

/// Sets `*command-line-args*`, and returns them.
pub fn set_arguments(arguments: Vec<String>) -> Result<Value> {
    let arguments = strings(arguments).seq()?;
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
            Program::Function(aliases, words) => {
                call("clj-jit.execute", "run", [strings(aliases), strings(words)]).map(drop)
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
