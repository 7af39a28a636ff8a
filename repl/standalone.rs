//! Standalone executables. One is a copy of `clj-jit` followed by the program's sealed image, the name of
//! its main namespace, and a footer that gives their lengths.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::Path;

use clj_engine::image::{self, Entry, Image};
use clj_engine::{Cpu, session, stored};
use clj_runtime::{Result, throw};

use crate::Success;
use crate::arguments::Options;
use crate::program::{self, Program};

const MAGIC: &[u8; 16] = b"clj-jit program\n";

/// What `build` appended.
pub struct Packed {
    image: &'static [u8],
    entry: String,
}

/// The program that this executable carries, if it is a built one.
pub fn own_program() -> Option<Packed> {
    let file = File::open(std::env::current_exe().ok()?).ok()?;
    let mut end = file.metadata().ok()?.len();
    let mut read_back = |length: usize| {
        end = end.checked_sub(length as u64)?;
        let mut bytes = vec![0; length];
        file.read_exact_at(&mut bytes, end).ok().map(|()| bytes)
    };
    read_back(MAGIC.len()).filter(|magic| magic == MAGIC)?;
    let mut read_section = || {
        let length = u32::from_le_bytes(read_back(4)?.try_into().ok()?);
        read_back(length as usize)
    };
    let entry = String::from_utf8(read_section()?).ok()?;
    Some(Packed { image: read_section()?.leak(), entry })
}

pub fn run(Packed { image, entry }: Packed) -> Result<Success> {
    let image = stored::unseal(image)
        .and_then(Image::open)
        .ok_or_else(|| throw!(LINKAGE_ERROR, "This executable is damaged"))?;
    crate::start(&Options::standalone(), Some(image), Cpu::Host)?;
    let arguments =
        std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
    session::in_user_scope(|| match entry.as_str() {
        Entry::SCRIPT => program::set_arguments(arguments).and_then(|_| clj_engine::require(&entry, false)),
        _ => Program::Main(entry, arguments).run(),
    })?;
    Ok(true)
}

/// Builds `script`, or else the namespace `main`.
pub fn build(script: Option<&str>, main: Option<String>, output: &Path) -> Result<()> {
    let is_output = |script: &&str| {
        Path::new(script)
            .canonicalize()
            .is_ok_and(|path| output.canonicalize().is_ok_and(|output| output == path))
    };
    if let Some(script) = script.filter(is_output) {
        return Err(throw!(
            ILLEGAL_ARGUMENT_EXCEPTION,
            "The executable would overwrite its own source, {script}"
        ));
    }
    let entry = main.as_deref().unwrap_or(Entry::SCRIPT);
    let image = match script {
        Some(script) => image::build(Entry::Script(&program::open(script)?))?,
        None => {
            image::build(Entry::Namespace(entry)).and_then(|image| program::main_of(entry).map(|_| image))?
        }
    };
    write(output, &[&stored::seal(&image), entry.as_bytes()])
        .map_err(|error| throw!(IO_EXCEPTION, "Cannot write {}: {error}", output.display()))
}

fn write(output: &Path, sections: &[&[u8]]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(std::path::absolute(output)?.parent().unwrap_or(output))?;
    io::copy(&mut File::open(std::env::current_exe()?)?, file.as_file_mut())?;
    for section in sections {
        file.write_all(section)?;
        file.write_all(&u32::try_from(section.len()).map_err(io::Error::other)?.to_le_bytes())?;
    }
    file.write_all(MAGIC)?;
    file.as_file().set_permissions(Permissions::from_mode(0o755))?;
    file.persist(output).map(drop).map_err(|failure| failure.error)
}
