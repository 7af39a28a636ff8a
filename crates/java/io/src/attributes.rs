//! The status of a file, from which the prelude makes `java.nio.file.attribute`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use clj_host::{Enumeration, Site};
use clj_runtime::{Result, Value, builtins, number, throw, vector};
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_OMIT, utimensat};

use super::POSIX_FILE_PERMISSION;
use super::files::attempt;

const SECOND: i64 = 1_000_000_000;

fn mode_of(permissions: &Value) -> Result<u32> {
    let bit = |permission: Value| Ok(0o400 >> Enumeration(&POSIX_FILE_PERMISSION).ordinal(&permission)?);
    permissions.iter().try_fold(0, |mode, permission| Ok(mode | bit(permission?)?))
}

/// The mode that an array of `FileAttribute`s gives a new file, or else `default`.
pub(super) fn initial_mode(attributes: &Value, default: u32) -> Result<u32> {
    attributes.iter().try_fold(default, |_, attribute| {
        let attribute = attribute?;
        let ask = |method| Site::of_method(method).as_value().call([attribute.clone()]);
        match &*ask("name")?.to_string() {
            "posix:permissions" | "unix:permissions" => mode_of(&ask("value")?),
            other => {
                Err(throw!(UNSUPPORTED_OPERATION_EXCEPTION, "'{other}' not supported as initial attribute"))
            }
        }
    })
}

fn timespec(nanos: &Value) -> Result<Timespec> {
    if nanos.is_nil() {
        return Ok(Timespec { tv_sec: 0, tv_nsec: UTIME_OMIT });
    }
    let nanos = number::to_long(nanos)?;
    Ok(Timespec { tv_sec: nanos.div_euclid(SECOND), tv_nsec: nanos.rem_euclid(SECOND) })
}

#[builtins]
impl clj_jit::rt {
    /// Returns [mode size user group device inode links modified accessed created] for the file at path. The times
    /// are nanoseconds since 1970.
    fn file_status(path: &Value, follows_links: bool) -> Result<Value> {
        let status = attempt(path, if follows_links { Path::metadata } else { Path::symlink_metadata })?;
        let nanos = |seconds: i64, nanos: i64| seconds.saturating_mul(SECOND).saturating_add(nanos);
        let modified = nanos(status.mtime(), status.mtime_nsec());
        let created = status.created().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        let numbers = [
            status.mode().into(),
            status.size() as i64,
            status.uid().into(),
            status.gid().into(),
            status.dev() as i64,
            status.ino() as i64,
            status.nlink() as i64,
            modified,
            nanos(status.atime(), status.atime_nsec()),
            created.map_or(modified, |time| time.as_nanos() as i64),
        ];
        Ok(vector::from_iter(numbers.map(Value::from)))
    }

    /// Gives the file at path just the PosixFilePermissions in the set permissions.
    fn set_file_permissions(path: &Value, permissions: &Value) -> Result<()> {
        let permissions = Permissions::from_mode(mode_of(permissions)?);
        attempt(path, |path| fs::set_permissions(path, permissions))
    }

    /// Sets the times of the file at path that are not nil.
    fn set_file_times(path: &Value, modified: &Value, accessed: &Value, follows_links: bool) -> Result<()> {
        let times = Timestamps { last_modification: timespec(modified)?, last_access: timespec(accessed)? };
        let flags = if follows_links { AtFlags::empty() } else { AtFlags::SYMLINK_NOFOLLOW };
        attempt(path, |path| Ok(utimensat(CWD, path, &times, flags)?))
    }
}
