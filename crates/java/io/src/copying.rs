//! `Files/copy` and `Files/move`. They replace a target's name, and never write through it.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, lchown, symlink};
use std::path::Path;

use clj_runtime::io::{ByteInput, ByteOutput, Sink, describe};
use clj_runtime::{Result, Value, throw};
use rustix::fs::{AtFlags, CWD, Mode, Timespec, Timestamps, mknodat, utimensat};

use super::file::on_disk;
use super::files::{attempt, delete, failure_among, file_exception, has};
use super::streams::transfer;
use super::*;

/// The first of `options` that is not among those `supported`.
fn unsupported(options: &Value, supported: &[&str]) -> Option<String> {
    let mut names = options.as_array()?.elements().map(|option| option.to_string());
    names.find(|name| !supported.contains(&name.as_str()))
}

/// Whether the name `target` is itself the file with this status.
fn is_at(status: &Metadata, target: &Value) -> Result<bool> {
    let identity = |status: &Metadata| (status.dev(), status.ino());
    Ok(on_disk(target)?.symlink_metadata().is_ok_and(|found| identity(&found) == identity(status)))
}

/// Whether something is at `target`. Throws if it may not be replaced.
fn is_to_replace(target: &Value, options: &Value) -> Result<bool> {
    attempt(target, |path| match path.symlink_metadata() {
        Ok(_) if !has(options, "REPLACE_EXISTING") => Err(ErrorKind::AlreadyExists.into()),
        found => Ok(found.is_ok()),
    })
}

fn make_way(target: &Value, options: &Value) -> Result<()> {
    if is_to_replace(target, options)? { attempt(target, delete) } else { Ok(()) }
}

/// Puts at `target` a file like `source`, which has this status. A folder's contents are left out.
fn duplicate(source: &Value, status: &Metadata, target: &Value, options: &Value) -> Result<()> {
    if status.is_file() {
        // A source that cannot be read must not cost the target.
        let mut contents = attempt(source, |path| fs::File::open(path))?;
        make_way(target, options)?;
        return attempt(target, |path| {
            let mut copy =
                fs::OpenOptions::new().write(true).create_new(true).mode(status.mode()).open(path)?;
            io::copy(&mut contents, &mut copy).map(drop).inspect_err(|_| drop(fs::remove_file(path)))
        });
    }
    let link = status.is_symlink().then(|| attempt(source, Path::read_link)).transpose()?;
    make_way(target, options)?;
    attempt(target, |path| match link {
        Some(link) => symlink(link, path),
        None if status.is_dir() => fs::DirBuilder::new().mode(status.mode()).create(path),
        None => {
            let kind = rustix::fs::FileType::from_raw_mode(status.mode());
            Ok(mknodat(CWD, path, kind, Mode::from_raw_mode(status.mode()), status.rdev())?)
        }
    })
}

/// Gives `path` the times of `status`, and its owner and permissions if this process may.
fn copy_attributes(status: &Metadata, path: &Path) -> io::Result<()> {
    if lchown(path, Some(status.uid()), Some(status.gid())).is_ok() && !status.is_symlink() {
        let _not_every_file_system_has_them = fs::set_permissions(path, status.permissions());
    }
    let times = Timestamps {
        last_access: Timespec { tv_sec: status.atime(), tv_nsec: status.atime_nsec() },
        last_modification: Timespec { tv_sec: status.mtime(), tv_nsec: status.mtime_nsec() },
    };
    Ok(utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}

pub(super) fn copy_file(source: &Value, target: &Value, options: &Value) -> Result<()> {
    if let Some(option) = unsupported(options, &["REPLACE_EXISTING", "COPY_ATTRIBUTES", "NOFOLLOW_LINKS"]) {
        return Err(throw!(UNSUPPORTED_OPERATION_EXCEPTION, "Unsupported copy option: {option}"));
    }
    let status = attempt(
        source,
        if has(options, "NOFOLLOW_LINKS") { Path::symlink_metadata } else { Path::metadata },
    )?;
    if is_at(&status, target)? {
        return Ok(());
    }
    duplicate(source, &status, target, options)?;
    if has(options, "COPY_ATTRIBUTES") {
        attempt(target, |path| copy_attributes(&status, path))
    } else {
        Ok(())
    }
}

/// Gives the number of bytes.
pub(super) fn copy_stream(source: &Value, target: &Value, options: &Value) -> Result<usize> {
    if let Some(option) = unsupported(options, &["REPLACE_EXISTING"]) {
        return Err(throw!(UNSUPPORTED_OPERATION_EXCEPTION, "{option} not supported"));
    }
    let source = ByteInput::of(source)?;
    make_way(target, options)?;
    let file = attempt(target, |path| fs::File::create_new(path))?;
    transfer(&source, &ByteOutput::new(&OUTPUT_STREAM, Sink::Device(Box::new(file))))
}

pub(super) fn move_file(source: &Value, target: &Value, options: &Value) -> Result<()> {
    if let Some(option) = unsupported(options, &["REPLACE_EXISTING", "ATOMIC_MOVE", "NOFOLLOW_LINKS"]) {
        return Err(throw!(UNSUPPORTED_OPERATION_EXCEPTION, "Unsupported option: {option}"));
    }
    let (from, to) = (on_disk(source)?, on_disk(target)?);
    let both: [&dyn std::fmt::Display; 2] = [source, target];
    if has(options, "ATOMIC_MOVE") {
        return fs::rename(from, to).map_err(|error| match error.kind() {
            ErrorKind::CrossesDevices => {
                file_exception(&ATOMIC_MOVE_NOT_SUPPORTED_EXCEPTION, &both, Some(describe(&error)))
            }
            _ => failure_among(&both, &error),
        });
    }
    let status = attempt(source, Path::symlink_metadata)?;
    if is_at(&status, target)? {
        return Ok(());
    }
    // Renaming replaces a file by a file in one step, so a failure leaves the target as it was.
    if is_to_replace(target, options)?
        && (status.is_dir() || attempt(target, Path::symlink_metadata)?.is_dir())
    {
        attempt(target, delete)?;
    }
    match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            move_by_copying(source, &status, target, options)
        }
        renamed => renamed.map_err(|error| failure_among(&both, &error)),
    }
}

fn move_by_copying(source: &Value, status: &Metadata, target: &Value, options: &Value) -> Result<()> {
    attempt(source, |path| match status.is_dir() && path.read_dir()?.next().is_some() {
        true => Err(ErrorKind::DirectoryNotEmpty.into()),
        false => Ok(()),
    })?;
    duplicate(source, status, target, options)?;
    let copy = on_disk(target)?;
    attempt(target, |path| copy_attributes(status, path))
        .and_then(|()| attempt(source, delete))
        .inspect_err(|_| drop(delete(copy)))
}
