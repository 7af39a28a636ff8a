//! Replaces this process with another program.

use std::os::unix::process::CommandExt;
use std::process::Command;

use clj_runtime::heap::huge_pages;
use clj_runtime::{Result, Value, builtins, io, throw};

#[builtins]
impl clj_jit::rt {
    /// Becomes program, which is told that it is called name, with the strings args and just the variables of the map
    /// environment. It returns only by throwing.
    fn exec(program: &str, name: &str, args: &Value, environment: &Value) -> Result<()> {
        let mut command = Command::new(program);
        command.arg0(name).env_clear();
        for argument in args.iter() {
            command.arg(argument?.to_str()?.as_str());
        }
        for entry in environment.entries() {
            let (variable, value) = entry?;
            command.env(variable.to_str()?.as_str(), value.to_str()?.as_str());
        }
        io::flush_standard_streams();
        let failure = huge_pages::as_at_start(|| command.exec());
        Err(throw!(IO_EXCEPTION, "Cannot run program \"{program}\": {}", io::describe(&failure)))
    }
}
