//! `File`.

use std::fs::{self, OpenOptions};
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, UNIX_EPOCH};

use clj_runtime::concurrent::call_as;
use clj_runtime::heap::lock;
use clj_runtime::io::{describe, io_error};
use clj_runtime::{
    Class, Object, Ref, Result, Str, Text, Value, Visitor, array, builtins, classes, heap_type, process,
    throw,
};
use rustix::fs::{Access, access};

use super::FILE;
use crate::net::uri;

/// A path with no repeated or trailing slash, as a `File` or a `Path`.
struct File(Ref<Str>, &'static Class);

heap_type!(File);

pub(crate) fn new_file(path: &str) -> Value {
    of_class(&FILE, path)
}

pub(super) fn of_class(class: &'static Class, path: &str) -> Value {
    let names = path.split('/').filter(|name| !name.is_empty()).collect::<Vec<_>>().join("/");
    Ref::new(File(Str::new(&if path.starts_with('/') { format!("/{names}") } else { names }), class)).into()
}

/// The path that a `File`, a `Path` or a string gives.
pub(crate) fn path(value: &Value) -> Result<&str> {
    value.as_str().map_or_else(|| Ok(value.expect::<File>(&FILE)?.0.as_str()), Ok)
}

/// Opens a file, failing as Java's streams do.
pub(crate) fn open(file: &Value, options: &OpenOptions) -> Result<fs::File> {
    let path = path(file)?;
    match options.open(path) {
        Ok(_) if Path::new(path).is_dir() => Err(throw!(FILE_NOT_FOUND_EXCEPTION, "{path} (Is a directory)")),
        opened => opened.map_err(|error| throw!(FILE_NOT_FOUND_EXCEPTION, "{path} ({})", describe(&error))),
    }
}

pub(crate) fn open_to_read(file: &Value) -> Result<fs::File> {
    open(file, OpenOptions::new().read(true))
}

pub(crate) fn open_to_write(file: &Value, appends: bool) -> Result<fs::File> {
    open(file, OpenOptions::new().create(true).write(true).append(appends).truncate(!appends))
}

/// The path on disk, where the empty one is the working directory.
pub(super) fn on_disk(this: &Value) -> Result<&Path> {
    path(this).map(|path| Path::new(if path.is_empty() { "." } else { path }))
}

fn metadata(this: &Value) -> Result<Option<fs::Metadata>> {
    Ok(on_disk(this)?.metadata().ok())
}

fn child(parent: &str, name: &str) -> Value {
    new_file(&format!("{parent}/{name}"))
}

pub(super) fn parent(this: &Value) -> Result<Option<&str>> {
    let split = path(this)?.rsplit_once('/').filter(|(_, name)| !name.is_empty());
    Ok(split.map(|(parent, _)| if parent.is_empty() { "/" } else { parent }))
}

pub(super) fn absolute(this: &Value) -> Result<Value> {
    let whole = std::env::current_dir().map_err(io_error)?.join(path(this)?);
    Ok(new_file(&whole.to_string_lossy()))
}

/// Follows links as far as the path exists, and dots all the way.
pub(super) fn canonical(this: &Value) -> Result<Value> {
    let mut resolved = PathBuf::new();
    for component in Path::new(path(&absolute(this)?)?).components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    Ok(new_file(&resolved.to_string_lossy()))
}

pub(super) fn uri_of(this: &Value) -> Result<Value> {
    let whole = absolute(this)?;
    let is_open = on_disk(&whole)?.is_dir() && path(&whole)? != "/";
    uri::of_file(&[path(&whole)?, if is_open { "/" } else { "" }].concat())
}

/// The items of a listing that a `FileFilter` or `FilenameFilter` accepts.
fn filtered(this: &Value, class: &'static Class, filter: &Value) -> Result<Option<Value>> {
    let Some(names) = list(this, &classes::STRING, |name| name.into())? else { return Ok(None) };
    let mut kept = Vec::new();
    for name in crate::util::items_of(&names)? {
        let file = child(path(this)?, path(&name)?);
        let verdict = match filter.is_instance(&super::FILENAME_FILTER) || class != &FILE {
            true => call_as("accept", filter, [this.clone(), name.clone()])?,
            false => call_as("accept", filter, [file.clone()])?,
        };
        kept.extend(verdict.is_truthy().then_some(if class == &FILE { file } else { name }));
    }
    array::from_items(class, kept.into_iter()).map(Some)
}

/// An array of what `entry` makes of each name in a directory, or `nil` if it is none.
fn list(this: &Value, class: &'static Class, entry: impl Fn(&str) -> Value) -> Result<Option<Value>> {
    let Ok(entries) = on_disk(this)?.read_dir() else { return Ok(None) };
    let entries: Vec<_> =
        entries.flatten().map(|found| entry(&found.file_name().to_string_lossy())).collect();
    array::from_items(class, entries.into_iter()).map(Some)
}

fn delete(path: &str) -> bool {
    fs::remove_file(path).or_else(|_| fs::remove_dir(path)).is_ok()
}

fn create(path: &str) -> Result<bool> {
    match fs::File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        created => created.map(|_| true).map_err(io_error),
    }
}

fn create_temporary(prefix: &str, suffix: &Value, directory: &Value) -> Result<Value> {
    if prefix.len() < 3 {
        return Err(throw!(
            ILLEGAL_ARGUMENT_EXCEPTION,
            "Prefix string \"{prefix}\" too short: length must be at least 3"
        ));
    }
    let default = std::env::temp_dir();
    let directory = if directory.is_nil() { default.to_string_lossy() } else { path(directory)?.into() };
    loop {
        let file =
            child(&directory, &format!("{prefix}{}{}", fastrand::u64(..), suffix.as_str().unwrap_or(".tmp")));
        if create(path(&file)?)? {
            return Ok(file);
        }
    }
}

fn delete_on_exit(path: &str) {
    static DOOMED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut doomed = lock(&DOOMED);
    if doomed.is_empty() {
        process::before_exit(|| lock(&DOOMED).iter().rev().for_each(|path| _ = delete(path)));
    }
    doomed.push(path.into());
}

fn set_permission(this: &Value, bit: u32, is_granted: bool) -> Result<bool> {
    let Some(mode) = metadata(this)?.map(|metadata| metadata.permissions().mode()) else { return Ok(false) };
    Ok(fs::set_permissions(
        on_disk(this)?,
        PermissionsExt::from_mode(if is_granted { mode | bit } else { mode & !bit }),
    )
    .is_ok())
}

impl Object for File {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.1
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        if this.1 == &FILE {
            return Err(throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "Don't know how to create ISeq from: {}",
                FILE.name()
            ));
        }
        clj_runtime::vector::from_iter(
            super::path::names(this.as_value())?.into_iter().map(super::path::new_path),
        )
        .seq()
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.0);
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other
            .downcast::<File>()
            .is_some_and(|other| this.1 == other.1 && this.0.as_str() == other.0.as_str()))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(this.0.as_value().hash_code()? ^ 1_234_321)
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        Ok(this.0.compare(&other.expect::<File>(&FILE)?.0))
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        this.0.as_value().write_string(out)
    }
}

builtins! { pub static MEMBERS in "java.io.File";
    "-separator" { fn() -> Value { "/".into() } }
    "-separatorChar" { fn() -> u16 { b'/'.into() } }
    "-pathSeparator" { fn() -> Value { ":".into() } }
    "-pathSeparatorChar" { fn() -> u16 { b':'.into() } }
    "new" {
        fn(name: &Value) -> Result<Value> {
            Ok(new_file(&uri::file_path(name).map_or_else(|| path(name).map(String::from), Ok)?))
        }
        fn(directory: &Value, name: &str) -> Result<Value> {
            Ok(if directory.is_nil() { new_file(name) } else { child(path(directory)?, name) })
        }
    }
    "createTempFile" {
        fn(prefix: &str, suffix: &Value) -> Result<Value> { create_temporary(prefix, suffix, &Value::NIL) }
        fn(prefix: &str, suffix: &Value, directory: &Value) -> Result<Value> {
            create_temporary(prefix, suffix, directory)
        }
    }
    ".getPath" { fn(this: &Value) -> Result<Ref<Str>> { this.to_str() } }
    ".getName" { fn(this: &Value) -> Result<Value> { Ok(path(this)?.rsplit('/').next().into()) } }
    ".getParent" { fn(this: &Value) -> Result<Value> { parent(this).map(Value::from) } }
    ".getParentFile" { fn(this: &Value) -> Result<Option<Value>> { Ok(parent(this)?.map(new_file)) } }
    ".isAbsolute" { fn(this: &Value) -> Result<bool> { Ok(path(this)?.starts_with('/')) } }
    ".getAbsoluteFile" { fn(this: &Value) -> Result<Value> { absolute(this) } }
    ".getAbsolutePath" { fn(this: &Value) -> Result<Ref<Str>> { absolute(this)?.to_str() } }
    ".getCanonicalFile" { fn(this: &Value) -> Result<Value> { canonical(this) } }
    ".getCanonicalPath" { fn(this: &Value) -> Result<Ref<Str>> { canonical(this)?.to_str() } }
    ".toURI" { fn(this: &Value) -> Result<Value> { uri_of(this) } }
    ".toPath" { fn(this: &Value) -> Result<Value> { path(this).map(super::path::new_path) } }
    ".exists" { fn(this: &Value) -> Result<bool> { Ok(metadata(this)?.is_some()) } }
    ".isFile" { fn(this: &Value) -> Result<bool> { Ok(on_disk(this)?.is_file()) } }
    ".isDirectory" { fn(this: &Value) -> Result<bool> { Ok(on_disk(this)?.is_dir()) } }
    ".isHidden" {
        fn(this: &Value) -> Result<bool> {
            Ok(path(this)?.rsplit('/').next().is_some_and(|name| name.starts_with('.')))
        }
    }
    ".canRead" { fn(this: &Value) -> Result<bool> { Ok(access(on_disk(this)?, Access::READ_OK).is_ok()) } }
    ".canWrite" { fn(this: &Value) -> Result<bool> { Ok(access(on_disk(this)?, Access::WRITE_OK).is_ok()) } }
    ".canExecute" { fn(this: &Value) -> Result<bool> { Ok(access(on_disk(this)?, Access::EXEC_OK).is_ok()) } }
    ".setReadable" {
        fn(this: &Value, is_granted: bool) -> Result<bool> { set_permission(this, 0o400, is_granted) }
    }
    ".setWritable" {
        fn(this: &Value, is_granted: bool) -> Result<bool> { set_permission(this, 0o200, is_granted) }
    }
    ".setExecutable" {
        fn(this: &Value, is_granted: bool) -> Result<bool> { set_permission(this, 0o100, is_granted) }
    }
    ".length" {
        fn(this: &Value) -> Result<i64> { Ok(metadata(this)?.map_or(0, |metadata| metadata.len() as i64)) }
    }
    ".lastModified" {
        fn(this: &Value) -> Result<i64> {
            let age = metadata(this)?
                .and_then(|metadata| metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok());
            Ok(age.map_or(0, |age| age.as_millis() as i64))
        }
    }
    ".setLastModified" {
        fn(this: &Value, millis: i64) -> Result<bool> {
            let since = Duration::from_millis(
                millis.try_into().map_err(|_| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Negative time"))?,
            );
            Ok(fs::File::open(on_disk(this)?).and_then(|file| file.set_modified(UNIX_EPOCH + since)).is_ok())
        }
    }
    ".list" {
        fn(this: &Value) -> Result<Option<Value>> { list(this, &classes::STRING, |name| name.into()) }
        fn(this: &Value, filter: &Value) -> Result<Option<Value>> { filtered(this, &classes::STRING, filter) }
    }
    ".listFiles" {
        fn(this: &Value, filter: &Value) -> Result<Option<Value>> { filtered(this, &FILE, filter) }
        fn(this: &Value) -> Result<Option<Value>> {
            let directory = path(this)?;
            list(
                this,
                &FILE,
                |name| if directory.is_empty() { new_file(name) } else { child(directory, name) },
            )
        }
    }
    ".mkdir" { fn(this: &Value) -> Result<bool> { Ok(fs::create_dir(on_disk(this)?).is_ok()) } }
    ".mkdirs" {
        fn(this: &Value) -> Result<bool> {
            Ok(metadata(this)?.is_none() && fs::create_dir_all(on_disk(this)?).is_ok())
        }
    }
    ".createNewFile" { fn(this: &Value) -> Result<bool> { create(path(this)?) } }
    ".renameTo" {
        fn(this: &Value, target: &Value) -> Result<bool> {
            Ok(fs::rename(path(this)?, path(target)?).is_ok())
        }
    }
    ".delete" { fn(this: &Value) -> Result<bool> { path(this).map(delete) } }
    ".deleteOnExit" { fn(this: &Value) -> Result<()> { path(this).map(delete_on_exit) } }
}
