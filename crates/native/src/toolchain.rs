//! Finds Zig and runs it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

use clj_runtime::heap::huge_pages::output_of;
use clj_runtime::{Keyword, Result, Thrown, Value, poll};

use crate::definition::{Definition, Zig};
use crate::{artifact, throw_info};

/// The Zig that wrappers are written for.
pub(crate) const VERSION: &str = "0.15.2";

/// The variable that names the program.
const SETTING: &str = "CLJ_JIT_ZIG";
/// What it is called on the PATH otherwise. The second is the name that PyPI's package gives it.
const NAMES: [&str; 2] = ["zig", "python-zig"];

/// The arguments that decide the code. A panic needs the unwind tables.
pub(crate) fn flags(zig: &Zig) -> Vec<String> {
    let mode = zig.mode.1;
    let target = artifact::target();
    let flags = format!(
        "build-lib -dynamic -lc -O {mode} -target {target} -mcpu baseline \
         -fstrip -fomit-frame-pointer -funwind-tables --eh-frame-hdr"
    );
    flags.split(' ').map(String::from).collect()
}

/// Throws the failure to compile `definition`.
fn failure(definition: &Definition, code: &str, report: &str, details: Vec<(&'static str, Value)>) -> Thrown {
    let data = [
        ("error/code", Keyword::parse(code).into()),
        ("var", definition.var().into()),
        ("signature", definition.written_signature().clone()),
    ];
    match definition.heading() {
        Ok(heading) => {
            throw_info(format!("Could not compile {heading}\n{report}"), data.into_iter().chain(details))
        }
        Err(thrown) => thrown,
    }
}

/// The program, if it is the right version.
pub(crate) fn find(definition: &Definition) -> Result<&'static OsString> {
    static FOUND: OnceLock<OsString> = OnceLock::new();
    if let Some(found) = FOUND.get() {
        return Ok(found);
    }
    let chosen = std::env::var_os(SETTING).filter(|program| !program.is_empty());
    let mut problem = match &chosen {
        Some(program) => ("zig/not-found", format!("{SETTING} is {}, which does not run", program.display())),
        None => ("zig/not-found", "there is no zig on the PATH".into()),
    };
    for program in chosen.map_or_else(|| NAMES.map(OsString::from).into(), |program| vec![program]) {
        let answer = output_of(Command::new(&program).arg("version"));
        let Some(answer) = answer.ok().filter(|answer| answer.status.success()) else { continue };
        match String::from_utf8_lossy(&answer.stdout).trim() {
            VERSION => return Ok(FOUND.get_or_init(|| program)),
            other => problem = ("zig/wrong-version", format!("{} is version {other}", program.display())),
        }
    }
    let (code, problem) = problem;
    let report = format!(
        "It needs Zig {VERSION}, but {problem}.\n\
         Install it with `pip install ziglang=={VERSION}` or `conda install -c conda-forge zig={VERSION}`, \
         and put it on the PATH or name it in {SETTING}."
    );
    Err(failure(definition, code, &report, Vec::new()))
}

/// Compiles `source` in the empty folder `workspace`, and gives the library's path.
pub(crate) fn compile(
    definition: &Definition,
    zig: &Zig,
    source: &Path,
    workspace: &Path,
) -> Result<PathBuf> {
    let program = find(definition)?;
    let library = workspace.join(artifact::LIBRARY);
    let mut output = OsString::from("-femit-bin=");
    output.push(&library);
    let mut command = Command::new(program);
    command.args(flags(zig)).args(["--color", "off", "--cache-dir"]).arg(workspace).arg(output).arg(source);
    let outcome = output_of(&mut command);
    // Ctrl-C ends Zig too, which is no fault of the source.
    poll()?;
    let Output { status, stderr, .. } = outcome.map_err(|error| {
        failure(
            definition,
            "zig/not-found",
            &format!("Cannot run {}: {error}", program.display()),
            Vec::new(),
        )
    })?;
    if status.success() {
        return Ok(library);
    }
    let (path, stderr) = (source.to_string_lossy(), String::from_utf8_lossy(&stderr));
    let details = vec![
        ("zig/source-path", Value::from(&*path)),
        ("zig/stderr", Value::from(&*stderr)),
        ("zig/exit-code", status.code().map(i64::from).into()),
    ];
    let report = format!("Generated source: {path}\n{}", stderr.trim_end());
    Err(failure(definition, "zig/compile-failed", &report, details))
}
