//! Finds a program and starts it, by the JVM's rules.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use clj_runtime::heap::huge_pages;
use rustix::fs::{Access, access};
use rustix::io::Errno;

const DEFAULT_PATH: &str = "/bin:/usr/bin";
const SHELL: &str = "/bin/sh";

/// A command, and the surroundings to run it in.
pub(super) struct Launch {
    pub(super) program: String,
    pub(super) arguments: Vec<String>,
    pub(super) environment: Vec<(String, String)>,
    pub(super) directory: Option<PathBuf>,
}

impl Launch {
    /// Starts it with this input, output and error. A program in no format that the system knows is a shell script.
    pub(super) fn start(&self, streams: &[OwnedFd; 3]) -> io::Result<Child> {
        let file = self.find()?;
        match self.spawn(Command::new(&file).arg0(&self.program), streams) {
            Err(error) if Errno::from_io_error(&error) == Some(Errno::NOEXEC) => {
                self.spawn(Command::new(SHELL).arg(&file), streams)
            }
            started => started,
        }
    }

    /// The program's file. A bare name is looked for on this process's `PATH`, whatever the child's is.
    fn find(&self) -> io::Result<PathBuf> {
        if self.program.contains('/') {
            return Ok(PathBuf::from(&self.program));
        }
        let start = self.directory.as_deref().unwrap_or(Path::new("."));
        let mut failure = Errno::NOENT;
        for folder in std::env::split_paths(&std::env::var_os("PATH").unwrap_or(DEFAULT_PATH.into())) {
            let file = Path::new(".").join(folder).join(&self.program);
            let on_disk = start.join(&file);
            if on_disk.is_file() {
                match access(&on_disk, Access::EXEC_OK) {
                    Ok(()) => return Ok(file),
                    Err(refusal) => failure = refusal,
                }
            }
        }
        Err(failure.into())
    }

    fn spawn(&self, command: &mut Command, [input, output, error]: &[OwnedFd; 3]) -> io::Result<Child> {
        command.stdin(input.try_clone()?).stdout(output.try_clone()?).stderr(error.try_clone()?);
        command.args(&self.arguments).env_clear().envs(self.environment.iter().cloned());
        if let Some(directory) = &self.directory {
            command.current_dir(directory);
        }
        huge_pages::as_at_start(|| command.spawn())
    }
}
