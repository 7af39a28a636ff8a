//! Standalone executables. One is a copy of `clj-jit` followed by the program's sealed image, the name of
//! its main namespace and a jar of its class path, each with its length after it, and then a mark.

use std::collections::BTreeMap;
use std::fs::{File, Permissions};
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};

use clj_engine::image::{self, Entry, Image};
use clj_engine::{Cpu, Jar, session, stored};
use clj_runtime::{Result, throw};

use crate::Success;
use crate::arguments::Options;
use crate::program::{self, Program};

const MAGIC: &[u8; 16] = b"clj-jit program\n";

/// What `build` appended.
pub struct Packed {
    image: &'static [u8],
    entry: String,
    /// The executable, which is also the jar.
    path: PathBuf,
}

/// The program that this executable carries, if it is a built one.
pub fn own_program() -> Option<Packed> {
    let path = std::env::current_exe().ok()?;
    let file = File::open(&path).ok()?;
    let read = |span: Range<u64>| {
        let mut bytes = vec![0; (span.end - span.start) as usize];
        file.read_exact_at(&mut bytes, span.start).ok().map(|()| bytes)
    };
    let before = |end: u64, length: u64| Some(end.checked_sub(length)?..end);
    let section_before = |end: u64| {
        let length = before(end, 4)?;
        before(length.start, u32::from_le_bytes(read(length)?.try_into().ok()?).into())
    };
    let mark = before(file.metadata().ok()?.len(), MAGIC.len() as u64)?;
    read(mark.clone()).filter(|mark| mark == MAGIC)?;
    let entry = section_before(section_before(mark.start)?.start)?;
    let image = read(section_before(entry.start)?)?.leak();
    Some(Packed { image, entry: String::from_utf8(read(entry)?).ok()?, path })
}

pub fn run(Packed { image, entry, path }: Packed) -> Result<Success> {
    let image = stored::unseal(image)
        .and_then(Image::open)
        .ok_or_else(|| throw!(LINKAGE_ERROR, "This executable is damaged"))?;
    crate::start(&Options::standalone(path), Some(image), Cpu::Host)?;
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
    write(output, &stored::seal(&image), entry, clj_engine::files_to_pack(output)?)
        .map_err(|error| throw!(IO_EXCEPTION, "Cannot write {}: {error}", output.display()))
}

fn write(output: &Path, image: &[u8], entry: &str, files: BTreeMap<String, Vec<u8>>) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(std::path::absolute(output)?.parent().unwrap_or(output))?;
    io::copy(&mut File::open(std::env::current_exe()?)?, file.as_file_mut())?;
    write_section(file.as_file_mut(), |file| file.write_all(image))?;
    write_section(file.as_file_mut(), |file| file.write_all(entry.as_bytes()))?;
    write_section(file.as_file_mut(), |file| Jar::append(file, files))?;
    file.write_all(MAGIC)?;
    file.as_file().set_permissions(Permissions::from_mode(0o755))?;
    file.persist(output).map(drop).map_err(|failure| failure.error)
}

fn write_section(file: &mut File, contents: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let start = file.stream_position()?;
    contents(file)?;
    let length = u32::try_from(file.stream_position()? - start).map_err(io::Error::other)?;
    file.write_all(&length.to_le_bytes())
}
