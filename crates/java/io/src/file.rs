//! `File`.

use std::fs::{self, OpenOptions};
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, UNIX_EPOCH};

use clj_java_net::uri;
use clj_runtime::concurrent::call_as;
use clj_runtime::heap::lock;
use clj_runtime::io::{describe, io_error};
use clj_runtime::{
    Class, Object, Ref, Result, Str, Text, Trace, Value, array, classes, heap_type, members, process, throw,
};
use rustix::fs::{Access, access};

use super::FILE;

/// A path with no repeated or trailing slash, as a `File` or a `Path`.
#[derive(Trace)]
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

/// Opening a named pipe waits for its other end.
pub(crate) fn open_patiently(options: &OpenOptions, path: &Path) -> std::io::Result<fs::File> {
    clj_runtime::heap::blocking(|| options.open(path))
}

/// Opens a file, failing as Java's streams do.
pub(crate) fn open(file: &Value, options: &OpenOptions) -> Result<fs::File> {
    let path = path(file)?;
    match open_patiently(options, path.as_ref()) {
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

/// The bytes in some `blocks` of the file's disk, which are none if there is no such file.
fn space(this: &Value, blocks: fn(&rustix::fs::StatVfs) -> u64) -> Result<i64> {
    let bytes =
        rustix::fs::statvfs(on_disk(this)?).map_or(0, |disk| blocks(&disk).saturating_mul(disk.f_frsize));
    Ok(bytes.try_into().unwrap_or(i64::MAX))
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
    for name in clj_host::items_of(&names)? {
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
    let directory =
        if directory.is_nil() { clj_java_lang::system::temporary_folder() } else { path(directory)?.into() };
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

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other
            .downcast::<File>()
            .is_some_and(|other| this.1 == other.1 && this.0.as_str() == other.0.as_str()))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(this.0.as_value().hash_code()? ^ if this.1 == &FILE { 1_234_321 } else { 0 })
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        Ok(this.0.compare(&other.expect::<File>(&FILE)?.0))
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        this.0.as_value().write_string(out)
    }
}

#[members]
impl java::io::File {
    #[field]
    #[name("separator")]
    fn separator() -> Value {
        "/".into()
    }

    #[field]
    #[name("separatorChar")]
    fn separator_char() -> u16 {
        b'/'.into()
    }

    #[field]
    #[name("pathSeparator")]
    fn path_separator() -> Value {
        ":".into()
    }

    #[field]
    #[name("pathSeparatorChar")]
    fn path_separator_char() -> u16 {
        b':'.into()
    }

    fn new(name: &Value) -> Result<Value> {
        Ok(new_file(&uri::file_path(name).map_or_else(|| path(name).map(String::from), Ok)?))
    }

    #[overload]
    fn new_with_directory(directory: &Value, name: &str) -> Result<Value> {
        Ok(if directory.is_nil() { new_file(name) } else { child(path(directory)?, name) })
    }

    fn create_temp_file(prefix: &str, suffix: &Value) -> Result<Value> {
        create_temporary(prefix, suffix, &Value::NIL)
    }

    #[overload]
    fn create_temp_file_directory(prefix: &str, suffix: &Value, directory: &Value) -> Result<Value> {
        create_temporary(prefix, suffix, directory)
    }

    fn get_path(this: &Value) -> Result<Ref<Str>> {
        this.to_str()
    }

    fn get_name(this: &Value) -> Result<Value> {
        Ok(path(this)?.rsplit('/').next().into())
    }

    fn get_parent(this: &Value) -> Result<Value> {
        parent(this).map(Value::from)
    }

    fn get_parent_file(this: &Value) -> Result<Option<Value>> {
        Ok(parent(this)?.map(new_file))
    }

    fn is_absolute(this: &Value) -> Result<bool> {
        Ok(path(this)?.starts_with('/'))
    }

    fn get_absolute_file(this: &Value) -> Result<Value> {
        absolute(this)
    }

    fn get_absolute_path(this: &Value) -> Result<Ref<Str>> {
        absolute(this)?.to_str()
    }

    fn get_canonical_file(this: &Value) -> Result<Value> {
        canonical(this)
    }

    fn get_canonical_path(this: &Value) -> Result<Ref<Str>> {
        canonical(this)?.to_str()
    }

    #[name("toURI")]
    fn to_uri(this: &Value) -> Result<Value> {
        uri_of(this)
    }

    fn to_path(this: &Value) -> Result<Value> {
        path(this).map(super::path::new_path)
    }

    fn exists(this: &Value) -> Result<bool> {
        Ok(metadata(this)?.is_some())
    }

    fn is_file(this: &Value) -> Result<bool> {
        Ok(on_disk(this)?.is_file())
    }

    fn is_directory(this: &Value) -> Result<bool> {
        Ok(on_disk(this)?.is_dir())
    }

    fn is_hidden(this: &Value) -> Result<bool> {
        Ok(path(this)?.rsplit('/').next().is_some_and(|name| name.starts_with('.')))
    }

    fn can_read(this: &Value) -> Result<bool> {
        Ok(access(on_disk(this)?, Access::READ_OK).is_ok())
    }

    fn can_write(this: &Value) -> Result<bool> {
        Ok(access(on_disk(this)?, Access::WRITE_OK).is_ok())
    }

    fn can_execute(this: &Value) -> Result<bool> {
        Ok(access(on_disk(this)?, Access::EXEC_OK).is_ok())
    }

    fn set_readable(this: &Value, is_granted: bool) -> Result<bool> {
        set_permission(this, 0o400, is_granted)
    }

    fn set_writable(this: &Value, is_granted: bool) -> Result<bool> {
        set_permission(this, 0o200, is_granted)
    }

    fn set_executable(this: &Value, is_granted: bool) -> Result<bool> {
        set_permission(this, 0o100, is_granted)
    }

    fn length(this: &Value) -> Result<i64> {
        Ok(metadata(this)?.map_or(0, |metadata| metadata.len() as i64))
    }

    fn get_total_space(this: &Value) -> Result<i64> {
        space(this, |disk| disk.f_blocks)
    }

    fn get_free_space(this: &Value) -> Result<i64> {
        space(this, |disk| disk.f_bfree)
    }

    fn get_usable_space(this: &Value) -> Result<i64> {
        space(this, |disk| disk.f_bavail)
    }

    fn last_modified(this: &Value) -> Result<i64> {
        let age =
            metadata(this)?.and_then(|metadata| metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok());
        Ok(age.map_or(0, |age| age.as_millis() as i64))
    }

    fn set_last_modified(this: &Value, millis: i64) -> Result<bool> {
        let since = Duration::from_millis(
            millis.try_into().map_err(|_| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Negative time"))?,
        );
        Ok(fs::File::open(on_disk(this)?).and_then(|file| file.set_modified(UNIX_EPOCH + since)).is_ok())
    }

    fn list(this: &Value) -> Result<Option<Value>> {
        list(this, &classes::STRING, |name| name.into())
    }

    #[overload]
    fn list_filter(this: &Value, filter: &Value) -> Result<Option<Value>> {
        filtered(this, &classes::STRING, filter)
    }

    fn list_files(this: &Value, filter: &Value) -> Result<Option<Value>> {
        filtered(this, &FILE, filter)
    }

    #[overload]
    fn list_all_files(this: &Value) -> Result<Option<Value>> {
        let directory = path(this)?;
        list(this, &FILE, |name| if directory.is_empty() { new_file(name) } else { child(directory, name) })
    }

    fn mkdir(this: &Value) -> Result<bool> {
        Ok(fs::create_dir(on_disk(this)?).is_ok())
    }

    fn mkdirs(this: &Value) -> Result<bool> {
        Ok(metadata(this)?.is_none() && fs::create_dir_all(on_disk(this)?).is_ok())
    }

    fn create_new_file(this: &Value) -> Result<bool> {
        create(path(this)?)
    }

    fn rename_to(this: &Value, target: &Value) -> Result<bool> {
        Ok(fs::rename(path(this)?, path(target)?).is_ok())
    }

    fn delete(this: &Value) -> Result<bool> {
        path(this).map(delete)
    }

    fn delete_on_exit(this: &Value) -> Result<()> {
        path(this).map(delete_on_exit)
    }
}
