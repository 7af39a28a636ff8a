//! Standalone executables. One is a copy of `clj-jit` with its [`ROLE`] changed and three more sections:
//! the name of its main namespace, the program's image, and a jar of its class path.

mod elf;

use std::collections::BTreeMap;
use std::fs::{File, Permissions};
use std::io::{self, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use clj_engine::image::{self, Entry, Image};
use clj_engine::{Cpu, Jar, Package, session, stored};
use clj_runtime::{Result, throw};
use elf::Elf;

use crate::Success;
use crate::arguments::Options;
use crate::program::{self, Program};

const ENTRY: &str = ".clj-jit.entry";
const IMAGE: &str = ".clj-jit.image";
const FILES: &str = ".clj-jit.files";

/// `build` finds this in the executable by its text, and changes the last byte to [`BUILT`]. It is part of what
/// the system loads, so a built program knows what it is even if a tool has removed its sections.
static ROLE: [u8; 32] = *b"The role of this clj-jit file: -";
const BUILT: u8 = b'B';

/// The compiler must neither assume its contents nor make a second copy of them.
fn role() -> &'static [u8; 32] {
    std::hint::black_box(&ROLE)
}

/// Whether this executable was made by `build`.
pub fn is_built() -> bool {
    role().ends_with(&[BUILT])
}

/// What `build` added.
struct Packed {
    entry: String,
    image: &'static Image,
    /// The executable, which is also the jar.
    path: PathBuf,
}

fn own_program() -> io::Result<Packed> {
    let path = std::env::current_exe()?;
    let file = File::open(&path)?;
    let elf = Elf::open(&file)?;
    let changed = || io::Error::other("its program fails its checksum");
    let unsealed = |name| stored::unseal(elf.section(name)?.leak()).ok_or_else(changed);
    let entry = String::from_utf8_lossy(unsealed(ENTRY)?).into();
    Ok(Packed { entry, image: Image::open(unsealed(IMAGE)?).ok_or_else(changed)?, path })
}

/// Runs the program that this executable carries.
pub fn run() -> Result<Success> {
    let Packed { entry, image, path } = own_program()
        .map_err(|error| throw!(IO_EXCEPTION, "This executable is damaged or unreadable: {error}"))?;
    crate::start(&Options::standalone(path), Some(image), Cpu::Host)?;
    let arguments =
        std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
    session::in_user_scope(|| match entry.as_str() {
        Entry::SCRIPT => program::set_arguments(arguments).and_then(|_| clj_engine::require(&entry, false)),
        _ => Program::Main(entry, arguments).run(),
    })?;
    Ok(true)
}

/// Runs a command that loads a program only to make something of it. If the program ends the process
/// meanwhile, that is a failure. The caller need not wait for the threads that the program has started.
pub fn despite_program(command: impl FnOnce() -> Result<()>) -> Result<Success> {
    let complaint = "The process was ended before this command was done. \
                     If a namespace calls System/exit as it loads, move that call into a function.\n";
    clj_runtime::process::must_finish(complaint, command).map(|()| true)
}

/// Builds `script`, or else the namespace `main`. `included` names more of the class path to pack.
pub fn build(script: Option<&str>, main: Option<String>, output: &Path, included: &[PathBuf]) -> Result<()> {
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
    let Package { files, report } = Package::gather(output, included)?;
    write(output, entry, &image, files)
        .map_err(|error| throw!(IO_EXCEPTION, "Cannot write {}: {error}", output.display()))?;
    clj_runtime::io::write_out(&report)
}

/// The bytes of this executable, in the role of a built program.
fn runtime() -> io::Result<Vec<u8>> {
    let mut bytes = std::fs::read(std::env::current_exe()?)?;
    let places: Vec<_> = memchr::memmem::find_iter(&bytes, role()).collect();
    let [place] = places[..] else { return Err(io::Error::other("this clj-jit is compressed or damaged")) };
    bytes[place + ROLE.len() - 1] = BUILT;
    Ok(bytes)
}

fn write(output: &Path, entry: &str, image: &[u8], files: BTreeMap<String, Vec<u8>>) -> io::Result<()> {
    let output = std::path::absolute(output)?;
    let folder = output.parent().unwrap_or(&output);
    // The jar's offsets count from its own start, so that it can be read wherever `strip` moves it.
    let mut jar = tempfile::tempfile_in(folder)?;
    Jar::append(&mut jar, files)?;
    jar.rewind()?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(&runtime()?)?;
    Elf::open(file.as_file())?.add_sections(&mut [
        (ENTRY, &mut &stored::seal(entry.as_bytes())[..]),
        (IMAGE, &mut &stored::seal(image)[..]),
        (FILES, &mut jar),
    ])?;
    file.as_file().set_permissions(Permissions::from_mode(0o755))?;
    file.persist(&output).map(drop).map_err(|failure| failure.error)
}
