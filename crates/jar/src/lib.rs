//! The files in a jar, for the class path, for `jar:` URLs and for packaged programs.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// An open jar.
pub struct Jar(Mutex<ZipArchive<BufReader<File>>>);

impl Jar {
    fn archive(&self) -> MutexGuard<'_, ZipArchive<BufReader<File>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Opens the jar at `path`, and reads only its index.
    pub fn open(path: &Path) -> io::Result<Jar> {
        Ok(Jar(Mutex::new(ZipArchive::new(BufReader::new(File::open(path)?))?)))
    }

    /// Whether it has an entry called `name`. A folder's name ends in a slash.
    pub fn contains(&self, name: &str) -> bool {
        self.archive().index_for_name(name).is_some()
    }

    /// The name and size of each entry that is a file.
    pub fn files(&self) -> io::Result<Vec<(String, u64)>> {
        let mut archive = self.archive();
        let mut files = Vec::new();
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index)?;
            if entry.is_file() {
                files.push((entry.name()?.into(), entry.size()));
            }
        }
        Ok(files)
    }

    /// The contents of the entry called `name`.
    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.archive().by_name(name)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Writes a jar of `entries` from where `file` is, so that the whole file can be opened as one.
    pub fn append(file: &mut File, entries: impl IntoIterator<Item = (String, Vec<u8>)>) -> io::Result<()> {
        let mut jar = ZipWriter::new(BufWriter::new(file));
        for (name, bytes) in entries {
            jar.start_file(name, SimpleFileOptions::default())?;
            jar.write_all(&bytes)?;
        }
        jar.finish()?.flush()
    }
}
