//! `Files`, and its options.

use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, BufReader, ErrorKind, Write};
use std::path::Path;

use clj_runtime::error::throw_new;
use clj_runtime::io::{ByteInput, ByteOutput, Charset, Input, Sink, Writer, describe};
use clj_runtime::{Ref, Result, Value, array, builtins, vector};
use rustix::fs::{Access, access};

use super::charset::charset;
use super::file::{on_disk, path};
use super::path::{new_path, resolve};
use super::*;
use crate::enumeration::enumeration;
use crate::util::stream;

enumeration! { LINK_OPTIONS = LINK_OPTION, LINKING in "java.nio.file.LinkOption" ["-NOFOLLOW_LINKS"] }

enumeration! { VISIT_OPTIONS = FILE_VISIT_OPTION, VISITING in "java.nio.file.FileVisitOption" ["-FOLLOW_LINKS"] }

enumeration! { COPY_OPTIONS = STANDARD_COPY_OPTION, COPYING in "java.nio.file.StandardCopyOption"
    ["-REPLACE_EXISTING" "-COPY_ATTRIBUTES" "-ATOMIC_MOVE"]
}

enumeration! { OPEN_OPTIONS = STANDARD_OPEN_OPTION, OPENING in "java.nio.file.StandardOpenOption"
    ["-READ" "-WRITE" "-APPEND" "-TRUNCATE_EXISTING" "-CREATE" "-CREATE_NEW"]
}

/// Runs `action` on the path that `file` gives, and throws as `java.nio.file` does if it fails.
pub(super) fn attempt<T>(file: &Value, action: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
    action(on_disk(file)?).map_err(|error| {
        let class = match error.kind() {
            ErrorKind::NotFound => &NO_SUCH_FILE_EXCEPTION,
            ErrorKind::AlreadyExists => &FILE_ALREADY_EXISTS_EXCEPTION,
            ErrorKind::DirectoryNotEmpty => &DIRECTORY_NOT_EMPTY_EXCEPTION,
            ErrorKind::PermissionDenied => &ACCESS_DENIED_EXCEPTION,
            _ => return throw_new(&FILE_SYSTEM_EXCEPTION, format!("{file}: {}", describe(&error)).into()),
        };
        throw_new(class, file.to_string().into())
    })
}

fn has(options: &Value, name: &str) -> bool {
    options.as_array().is_some_and(|options| options.elements().any(|option| option.to_string() == name))
}

fn metadata(file: &Value, options: &Value) -> Result<Option<Metadata>> {
    let file = on_disk(file)?;
    Ok(if has(options, "NOFOLLOW_LINKS") { file.symlink_metadata() } else { file.metadata() }.ok())
}

fn open_to_read(file: &Value) -> Result<Ref<ByteInput>> {
    Ok(ByteInput::new(&INPUT_STREAM, BufReader::new(attempt(file, |path| fs::File::open(path))?)))
}

fn reader(file: &Value, charset: Charset) -> Result<Ref<Input>> {
    Ok(Input::decoding(&BUFFERED_READER, &*open_to_read(file)?, charset))
}

fn all_lines(file: &Value, charset: Charset) -> Result<Value> {
    let reader = reader(file, charset)?;
    let lines = std::iter::from_fn(|| reader.read_line().transpose()).collect::<Result<Vec<_>>>()?;
    crate::util::array_list(vector::from_iter(lines.into_iter().map(Value::from)))
}

/// With no options, it makes the file or empties it.
fn open_to_write(file: &Value, options: &Value) -> Result<fs::File> {
    let is_default = options.count()? == 0;
    let wants = |name| is_default || has(options, name);
    let mut settings = OpenOptions::new();
    settings.write(true).append(has(options, "APPEND")).create_new(has(options, "CREATE_NEW"));
    attempt(file, |path| settings.create(wants("CREATE")).truncate(wants("TRUNCATE_EXISTING")).open(path))
}

fn output(file: &Value, options: &Value) -> Result<Ref<ByteOutput>> {
    Ok(ByteOutput::new(&OUTPUT_STREAM, Sink::Device(Box::new(open_to_write(file, options)?))))
}

fn write(file: &Value, bytes: &[u8], options: &Value) -> Result<Value> {
    let mut opened = open_to_write(file, options)?;
    attempt(file, |_| opened.write_all(bytes)).map(|()| file.clone())
}

fn write_lines(file: &Value, lines: &Value, mut charset: Charset, options: &Value) -> Result<Value> {
    let text = lines.iter().map(|line| Ok(line?.to_string() + "\n")).collect::<Result<String>>()?;
    write(file, &charset.encode(&text), options)
}

fn delete(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) }
}

/// Throws if `target` exists and may not be replaced.
fn check_target(target: &Value, options: &Value) -> Result<()> {
    let replaces = has(options, "REPLACE_EXISTING") || has(options, "ATOMIC_MOVE");
    attempt(target, |path| match path.symlink_metadata() {
        Ok(_) if !replaces => Err(ErrorKind::AlreadyExists.into()),
        _ => Ok(()),
    })
}

fn is_same_file(a: &Value, b: &Value) -> Result<bool> {
    use std::os::unix::fs::MetadataExt;
    let identity =
        |file| metadata(file, &Value::NIL).map(|found| found.map(|found| (found.dev(), found.ino())));
    Ok(path(a)? == path(b)? || identity(a)?.is_some() && identity(a)? == identity(b)?)
}

fn copy(source: &Value, target: &Value, options: &Value) -> Result<Value> {
    if source.is_instance(&INPUT_STREAM) {
        check_target(target, options)?;
        let bytes = ByteInput::of(source)?.read_fully(usize::MAX)?;
        return write(target, &bytes, &Value::NIL).map(|_| bytes.len().into());
    }
    let is_folder = attempt(source, Path::metadata)?.is_dir();
    if !is_same_file(source, target)? {
        check_target(target, options)?;
        let source = on_disk(source)?;
        attempt(
            target,
            |path| if is_folder { fs::create_dir(path) } else { fs::copy(source, path).map(drop) },
        )?;
    }
    Ok(target.clone())
}

fn children(folder: &Value) -> Result<Vec<Value>> {
    let entries = attempt(folder, |path| path.read_dir()?.collect::<io::Result<Vec<_>>>())?;
    let folder = path(folder)?;
    Ok(entries.iter().map(|entry| resolve(folder, &entry.file_name().to_string_lossy())).collect())
}

fn walk(start: &Value, depth: i32, options: &Value) -> Result<Value> {
    let walk = walkdir::WalkDir::new(on_disk(start)?).max_depth(depth.max(0) as usize);
    let found = walk.follow_links(has(options, "FOLLOW_LINKS")).into_iter();
    let paths = found.map(|entry| Ok(new_path(&entry?.path().to_string_lossy())));
    Ok(stream::of(vector::from_iter(attempt(start, |_| paths.collect::<io::Result<Vec<_>>>())?)))
}

/// Makes a file or folder that only its owner can use, with a name that nothing has.
fn temporary(folder: Option<&Value>, prefix: &Value, suffix: Option<&Value>) -> Result<Value> {
    let folder = folder.cloned().unwrap_or_else(|| new_path(&std::env::temp_dir().to_string_lossy()));
    let mut builder = tempfile::Builder::new();
    builder.prefix(prefix.as_str().unwrap_or_default()).disable_cleanup(true);
    let made = attempt(&folder, |folder| match suffix {
        Some(suffix) => {
            Ok(builder.suffix(suffix.as_str().unwrap_or(".tmp")).tempfile_in(folder)?.path().to_owned())
        }
        None => {
            let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
            Ok(builder.permissions(private).tempdir_in(folder)?.keep())
        }
    })?;
    Ok(new_path(&made.to_string_lossy()))
}

builtins! { pub static MEMBERS in "java.nio.file.Files";
    "exists" { fn(file: &Value, options: &Value) -> Result<bool> { Ok(metadata(file, options)?.is_some()) } }
    "notExists" { fn(file: &Value, options: &Value) -> Result<bool> { Ok(metadata(file, options)?.is_none()) } }
    "isDirectory" { fn(file: &Value, options: &Value) -> Result<bool> { Ok(metadata(file, options)?.is_some_and(|found| found.is_dir())) } }
    "isRegularFile" { fn(file: &Value, options: &Value) -> Result<bool> { Ok(metadata(file, options)?.is_some_and(|found| found.is_file())) } }
    "isSymbolicLink" { fn(file: &Value) -> Result<bool> { Ok(on_disk(file)?.is_symlink()) } }
    "isReadable" { fn(file: &Value) -> Result<bool> { Ok(access(on_disk(file)?, Access::READ_OK).is_ok()) } }
    "isWritable" { fn(file: &Value) -> Result<bool> { Ok(access(on_disk(file)?, Access::WRITE_OK).is_ok()) } }
    "isExecutable" { fn(file: &Value) -> Result<bool> { Ok(access(on_disk(file)?, Access::EXEC_OK).is_ok()) } }
    "isSameFile" { fn(a: &Value, b: &Value) -> Result<bool> { is_same_file(a, b) } }
    "size" { fn(file: &Value) -> Result<i64> { Ok(attempt(file, Path::metadata)?.len() as i64) } }
    "readAllBytes" { fn(file: &Value) -> Result<Value> { Ok(array::from_bytes(&open_to_read(file)?.read_fully(usize::MAX)?)) } }
    "readString" {
        fn(file: &Value) -> Result<Value> { reader(file, Charset::Utf8)?.read_to_end().map(Value::from) }
        fn(file: &Value, encoding: &Value) -> Result<Value> { reader(file, charset(encoding)?)?.read_to_end().map(Value::from) }
    }
    "readAllLines" {
        fn(file: &Value) -> Result<Value> { all_lines(file, Charset::Utf8) }
        fn(file: &Value, encoding: &Value) -> Result<Value> { all_lines(file, charset(encoding)?) }
    }
    "lines" { fn(file: &Value) -> Result<Value> { all_lines(file, Charset::Utf8).map(stream::of) } }
    "newInputStream" { fn(file: &Value, options: &Value) -> Result<Ref<ByteInput>> { open_to_read(file) } }
    "newOutputStream" { fn(file: &Value, options: &Value) -> Result<Ref<ByteOutput>> { output(file, options) } }
    "newBufferedReader" {
        fn(file: &Value) -> Result<Ref<Input>> { reader(file, Charset::Utf8) }
        fn(file: &Value, encoding: &Value) -> Result<Ref<Input>> { reader(file, charset(encoding)?) }
    }
    "newBufferedWriter" {
        fn(file: &Value, options: &Value) -> Result<Value> { Ok(Writer::encoding(&BUFFERED_WRITER, &*output(file, options)?, Charset::Utf8)) }
        fn(file: &Value, encoding: &Value, options: &Value) -> Result<Value> {
            let charset = charset(encoding)?;
            Ok(Writer::encoding(&BUFFERED_WRITER, &*output(file, options)?, charset))
        }
    }
    "write" {
        fn(file: &Value, contents: &Value, options: &Value) -> Result<Value> {
            match contents.as_array() {
                Some(_) => write(file, &array::to_bytes(contents)?, options),
                None => write_lines(file, contents, Charset::Utf8, options),
            }
        }
        fn(file: &Value, lines: &Value, encoding: &Value, options: &Value) -> Result<Value> { write_lines(file, lines, charset(encoding)?, options) }
    }
    "writeString" {
        fn(file: &Value, text: &Value, options: &Value) -> Result<Value> { write(file, &Charset::Utf8.encode(text.char_sequence()?.as_str()), options) }
        fn(file: &Value, text: &Value, encoding: &Value, options: &Value) -> Result<Value> {
            write(file, &charset(encoding)?.encode(text.char_sequence()?.as_str()), options)
        }
    }
    "createFile" { fn(file: &Value, attributes: &Value) -> Result<Value> { attempt(file, |path| fs::File::create_new(path)).map(|_| file.clone()) } }
    "createDirectory" { fn(file: &Value, attributes: &Value) -> Result<Value> { attempt(file, |path| fs::create_dir(path)).map(|()| file.clone()) } }
    "createDirectories" {
        fn(file: &Value, attributes: &Value) -> Result<Value> { attempt(file, |path| fs::create_dir_all(path)).map(|()| file.clone()) }
    }
    "createTempFile" {
        fn(prefix: &Value, suffix: &Value, attributes: &Value) -> Result<Value> { temporary(None, prefix, Some(suffix)) }
        fn(folder: &Value, prefix: &Value, suffix: &Value, attributes: &Value) -> Result<Value> { temporary(Some(folder), prefix, Some(suffix)) }
    }
    "createTempDirectory" {
        fn(prefix: &Value, attributes: &Value) -> Result<Value> { temporary(None, prefix, None) }
        fn(folder: &Value, prefix: &Value, attributes: &Value) -> Result<Value> { temporary(Some(folder), prefix, None) }
    }
    "createSymbolicLink" {
        fn(link: &Value, target: &Value, attributes: &Value) -> Result<Value> {
            let target = path(target)?;
            attempt(link, |link| std::os::unix::fs::symlink(target, link)).map(|()| link.clone())
        }
    }
    "createLink" {
        fn(link: &Value, target: &Value) -> Result<Value> {
            let target = path(target)?;
            attempt(link, |link| fs::hard_link(target, link)).map(|()| link.clone())
        }
    }
    "readSymbolicLink" { fn(link: &Value) -> Result<Value> { Ok(new_path(&attempt(link, Path::read_link)?.to_string_lossy())) } }
    "delete" { fn(file: &Value) -> Result<()> { attempt(file, delete) } }
    "deleteIfExists" {
        fn(file: &Value) -> Result<bool> { attempt(file, |path| if path.symlink_metadata().is_ok() { delete(path).map(|()| true) } else { Ok(false) }) }
    }
    "copy" {
        fn(file: &Value, target: &Value) -> Result<usize> {
            let bytes = open_to_read(file)?.read_fully(usize::MAX)?;
            ByteOutput::of(target)?.write(&bytes).map(|()| bytes.len())
        }
        fn(source: &Value, target: &Value, options: &Value) -> Result<Value> { copy(source, target, options) }
    }
    "move" {
        fn(source: &Value, target: &Value, options: &Value) -> Result<Value> {
            let destination = on_disk(target)?;
            check_target(target, options)?;
            attempt(source, |path| match fs::rename(path, destination) {
                Err(error) if error.kind() == ErrorKind::CrossesDevices => fs::copy(path, destination).and_then(|_| fs::remove_file(path)),
                renamed => renamed,
            })?;
            Ok(target.clone())
        }
    }
    "list" { fn(folder: &Value) -> Result<Value> { Ok(stream::of(vector::from_iter(children(folder)?))) } }
    "walk" {
        fn(start: &Value, options: &Value) -> Result<Value> { walk(start, i32::MAX, options) }
        fn(start: &Value, depth: i32, options: &Value) -> Result<Value> { walk(start, depth, options) }
    }
}
