//! An artifact: a folder `<target>/<namespace>/<name>-<hash>` with a wrapper's source, its library and a
//! manifest. The manifest is written last and holds the library's checksum, so an artifact that is
//! unfinished or damaged counts as missing.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use clj_reader::{CurrentNamespace, ReadOptions, Reader};
use clj_runtime::var::binding;
use clj_runtime::var::core::{PRINT_LENGTH, PRINT_LEVEL, PRINT_META};
use clj_runtime::{Result, Thrown, Value, keyword, print};

use crate::definition::Definition;

pub(crate) const SOURCE: &str = "source.zig";
pub(crate) const LIBRARY: &str = "library.so";
const MANIFEST: &str = "manifest.edn";

/// A name is cut to this many bytes in a path. The hash still tells it from others.
const MAX_NAME: usize = 120;

pub(crate) struct Artifact {
    source: Vec<u8>,
    pub library: Vec<u8>,
    manifest: String,
}

impl Artifact {
    pub fn new(definition: &Definition, source: String, library: Vec<u8>) -> Result<Artifact> {
        Ok(Artifact { source: source.into(), manifest: manifest(definition, &library)?, library })
    }

    /// The artifact whose files `read` gives by name, if it is intact.
    pub fn read(read: impl Fn(&str) -> io::Result<Vec<u8>>) -> Option<Artifact> {
        let manifest = String::from_utf8(read(MANIFEST).ok()?).ok()?;
        let (source, library) = (read(SOURCE).ok()?, read(LIBRARY).ok()?);
        let checksum = read_edn(&manifest).and_then(|manifest| manifest.get(keyword!("library-checksum")));
        let is_intact = checksum.map_err(Thrown::take).ok()??.as_str()? == digest(&library);
        is_intact.then_some(Artifact { source, library, manifest })
    }

    /// Each file's name and contents, in the order to write them.
    pub fn files(&self) -> [(&str, &[u8]); 3] {
        [(SOURCE, &self.source), (LIBRARY, &self.library), (MANIFEST, self.manifest.as_bytes())]
    }

    pub fn write(&self, folder: &Path) -> io::Result<()> {
        self.files().into_iter().try_for_each(|(name, contents)| put(folder, name, contents))
    }
}

/// Zig's name for this platform.
pub(crate) fn target() -> String {
    format!("{}-{}-gnu", std::env::consts::ARCH, std::env::consts::OS)
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}

pub(crate) fn read_edn(text: &str) -> Result<Value> {
    let options = ReadOptions { edn: true, line_numbers: false, ..ReadOptions::default() };
    Ok(Reader::new(text, &CurrentNamespace, options).read()?.unwrap_or_default())
}

/// A name as one component of a path.
fn component(name: &str) -> String {
    let escape = |(index, byte): (usize, u8)| match byte {
        b'.' if index > 0 => ".".into(),
        b'-' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let mut escaped: String = name.bytes().enumerate().map(escape).collect();
    escaped.truncate(MAX_NAME);
    escaped
}

pub(crate) fn relative_path(definition: &Definition) -> String {
    let [namespace, name] = [&definition.namespace, &definition.name].map(|name| component(name));
    format!("{}/{namespace}/{name}-{}", target(), definition.hash())
}

/// Replaces a file at one stroke, so that a process that has loaded the old one is not harmed.
pub(crate) fn put(folder: &Path, name: &str, contents: &[u8]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut file =
        tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o644)).tempfile_in(folder)?;
    file.write_all(contents)?;
    file.persist(folder.join(name)).map(drop).map_err(|failure| failure.error)
}

fn manifest(definition: &Definition, library: &[u8]) -> Result<String> {
    let files = [
        ("source", SOURCE.into()),
        ("library", LIBRARY.into()),
        ("library-checksum", digest(library).into()),
    ];
    let entries = definition.description()?.into_iter().chain(files);
    let in_full = [&PRINT_LENGTH, &PRINT_LEVEL, &PRINT_META].map(|var| ((**var).clone(), Value::NIL));
    let lines = binding::with(in_full.into(), || {
        entries
            .map(|(key, value)| Ok(format!(":{key} {}", print::pr_str(&value)?)))
            .collect::<Result<Vec<_>>>()
    })?;
    Ok(format!("{{{}}}\n", lines.join("\n ")))
}
