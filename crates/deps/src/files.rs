//! Reads and writes files so that neither a stale nor a half-written one is ever trusted.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use clj_runtime::heap::lock;
use serde::{Deserialize, Serialize};
use sha2::Digest;

/// What a class path was worked out from, and so what can outdate it.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Inputs {
    /// The files that people edit, each with its digest.
    files: Mutex<Vec<(PathBuf, Option<String>)>>,
    /// The files and folders that were fetched or made for it.
    needed: Mutex<Vec<PathBuf>>,
    /// When to look for newer versions.
    expiry: Mutex<Option<SystemTime>>,
}

impl Inputs {
    /// The contents of a file, if it exists. Its absence is an input too.
    pub(crate) fn bytes(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        let bytes = read_if_present(path)?;
        lock(&self.files).push((path.into(), bytes.as_deref().map(digest::<sha1::Sha1>)));
        Ok(bytes)
    }

    /// The same as text.
    pub(crate) fn read(&self, path: &Path) -> Result<Option<String>> {
        let text = self.bytes(path)?.map(String::from_utf8).transpose();
        text.ok().with_context(|| format!("{} is not UTF-8 text; save it as UTF-8", path.display()))
    }

    pub(crate) fn need(&self, path: &Path) {
        lock(&self.needed).push(path.into());
    }

    pub(crate) fn expire_at(&self, time: SystemTime) {
        let mut expiry = lock(&self.expiry);
        *expiry = Some(expiry.map_or(time, |earlier| earlier.min(time)));
    }

    pub(crate) fn are_unchanged(&self) -> bool {
        lock(&self.expiry).is_none_or(|time| SystemTime::now() < time)
            && lock(&self.needed).iter().all(|path| path.exists())
            && lock(&self.files).iter().all(|(path, seen)| {
                read_if_present(path).is_ok_and(|bytes| bytes.as_deref().map(digest::<sha1::Sha1>) == *seen)
            })
    }
}

pub(crate) fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("Cannot read {}", path.display())),
    }
}

/// Writes the whole file or none of it, making its folder if need be.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file =
            tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
        file.write_all(bytes)?;
        Ok(file.persist(path).map(drop)?)
    };
    attempt().with_context(|| format!("Cannot write {}", path.display()))
}

/// Makes the folder `path` all at once, from what `fill` puts in a temporary one.
pub(crate) fn make_folder(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let cannot = || format!("Cannot write {}", path.display());
    let parent = path.parent().unwrap_or(path);
    let folder =
        fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent)).with_context(cannot)?;
    fill(folder.path())?;
    // Another process may have made it meanwhile.
    fs::rename(folder.path(), path)
        .or_else(|error| path.is_dir().then_some(()).ok_or(error))
        .with_context(cannot)
}

/// A name from a manifest, given that it stays within the folder or URL that it is joined to.
pub(crate) fn segment(name: &str) -> Result<&str> {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "._-+~".contains(c));
    ensure!(is_plain && name.chars().any(|c| c != '.'), "{name:?} is not a valid name or version");
    Ok(name)
}

/// In lower-case hexadecimal.
pub(crate) fn digest<D: Digest>(bytes: &[u8]) -> String {
    D::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
