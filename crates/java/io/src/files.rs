//! `Files`, and its options.

use std::fmt::Display;
use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, BufReader, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use clj_java_lang::string::text_of;
use clj_java_util::stream;
use clj_runtime::error;
use clj_runtime::io::{ByteInput, ByteOutput, Charset, Encoder, Input, Sink, Writer, describe};
use clj_runtime::{Class, Ref, Result, Thrown, Value, array, members, throw, vector};
use rustix::fs::{Access, OFlags, access};

use super::attributes::initial_mode;
use super::charset::charset;
use super::copying::{copy_file, copy_stream, move_file};
use super::file::{on_disk, path};
use super::path::{new_path, resolve};
use super::streams::transfer;
use super::*;

/// Throws a `FileSystemException` of `class` about one file, or a source and a target.
pub(super) fn file_exception(
    class: &'static Class,
    files: &[&dyn Display],
    reason: Option<String>,
) -> Thrown {
    let names: Vec<_> = files.iter().map(ToString::to_string).collect();
    let parts =
        vector::from_iter([names.first(), names.get(1), reason.as_ref()].map(|part| part.cloned().into()));
    let message = [Some(names.join(" -> ")), reason].into_iter().flatten().collect::<Vec<_>>().join(": ");
    error::throw_detailed(class, message.into(), parts)
}

/// Throws `error` as `java.nio.file` does, about those files.
pub(super) fn failure_among(files: &[&dyn Display], error: &io::Error) -> Thrown {
    let class = match error.kind() {
        ErrorKind::NotFound => &NO_SUCH_FILE_EXCEPTION,
        ErrorKind::AlreadyExists => &FILE_ALREADY_EXISTS_EXCEPTION,
        ErrorKind::DirectoryNotEmpty => &DIRECTORY_NOT_EMPTY_EXCEPTION,
        ErrorKind::PermissionDenied => &ACCESS_DENIED_EXCEPTION,
        _ => return file_exception(&FILE_SYSTEM_EXCEPTION, files, Some(describe(error))),
    };
    file_exception(class, files, None)
}

/// The same about one.
pub(super) fn failure(file: &dyn Display, error: &io::Error) -> Thrown {
    failure_among(&[file], error)
}

/// Runs `action` on the path that `file` gives, and throws if it fails.
pub(super) fn attempt<T>(file: &Value, action: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
    action(on_disk(file)?).map_err(|error| failure(file, &error))
}

pub(super) fn has(options: &Value, name: &str) -> bool {
    options.as_array().is_some_and(|options| options.elements().any(|option| option.to_string() == name))
}

fn metadata(file: &Value, options: &Value) -> Result<Option<Metadata>> {
    let file = on_disk(file)?;
    Ok(if has(options, "NOFOLLOW_LINKS") { file.symlink_metadata() } else { file.metadata() }.ok())
}

pub(super) fn open_options(options: &Value) -> Result<OpenOptions> {
    if has(options, "DELETE_ON_CLOSE") {
        return Err(clj_host::not_available("The option DELETE_ON_CLOSE"));
    }
    let flags = [("NOFOLLOW_LINKS", OFlags::NOFOLLOW), ("SYNC", OFlags::SYNC), ("DSYNC", OFlags::DSYNC)];
    let flags: OFlags =
        flags.into_iter().filter(|(name, _)| has(options, name)).map(|(_, flag)| flag).collect();
    let mut settings = OpenOptions::new();
    settings.custom_flags(flags.bits() as i32);
    Ok(settings)
}

fn open_to_read(file: &Value, options: &Value) -> Result<Ref<ByteInput>> {
    let mut settings = open_options(options)?;
    let opened = attempt(file, |path| file::open_patiently(settings.read(true), path))?;
    Ok(ByteInput::new(&INPUT_STREAM, BufReader::new(clj_runtime::io::OpenFile(opened))))
}

fn reader(file: &Value, charset: Charset) -> Result<Ref<Input>> {
    Ok(Input::decoding_strictly(&BUFFERED_READER, &*open_to_read(file, &Value::NIL)?, charset))
}

/// A stream's own failures are unchecked.
fn stream_of_lines(file: &Value, charset: Charset) -> Result<Value> {
    clj_java_lang::string::lines(&*reader(file, charset)?).map_err(|thrown| match thrown.take() {
        cause if cause.is_instance(&IO_EXCEPTION) => {
            error::throw(clj_host::new_throwable(&UNCHECKED_IO_EXCEPTION, &mut [cause]).into())
        }
        other => error::throw(other),
    })
}

fn all_lines(file: &Value, charset: Charset) -> Result<Value> {
    let reader = reader(file, charset)?;
    let lines = std::iter::from_fn(|| reader.read_line().transpose()).collect::<Result<Vec<_>>>()?;
    clj_java_util::array_list(vector::from_iter(lines.into_iter().map(Value::from)))
}

/// With no options, it makes the file or empties it.
fn open_to_write(file: &Value, options: &Value) -> Result<fs::File> {
    if has(options, "READ") {
        return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "READ not allowed"));
    }
    if has(options, "APPEND") && has(options, "TRUNCATE_EXISTING") {
        return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "APPEND + TRUNCATE_EXISTING not allowed"));
    }
    let is_default = options.count()? == 0;
    let wants = |name| is_default || has(options, name);
    let mut settings = open_options(options)?;
    settings.write(true).append(has(options, "APPEND")).create_new(has(options, "CREATE_NEW"));
    attempt(file, |path| {
        file::open_patiently(settings.create(wants("CREATE")).truncate(wants("TRUNCATE_EXISTING")), path)
    })
}

fn output(file: &Value, options: &Value) -> Result<Ref<ByteOutput>> {
    Ok(ByteOutput::new(&OUTPUT_STREAM, Sink::Device(Box::new(open_to_write(file, options)?))))
}

fn write(file: &Value, bytes: &[u8], options: &Value) -> Result<Value> {
    let mut opened = open_to_write(file, options)?;
    attempt(file, |_| opened.write_all(bytes)).map(|()| file.clone())
}

fn writer(file: &Value, charset: Charset, options: &Value) -> Result<Value> {
    Ok(Writer::encoding(&BUFFERED_WRITER, &*output(file, options)?, Encoder::strict(charset)))
}

/// Leaves the file alone if `charset` cannot encode all of `text`.
fn write_text(file: &Value, text: &str, mut charset: Charset, options: &Value) -> Result<Value> {
    charset.check_encodable(text)?;
    write(file, &charset.encode(text), options)
}

fn write_lines(file: &Value, lines: &Value, charset: Charset, options: &Value) -> Result<Value> {
    let mut text = String::new();
    for line in lines.iter() {
        text.extend([text_of(&line?)?.as_str(), "\n"]);
    }
    write_text(file, &text, charset, options)
}

pub(super) fn delete(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) }
}

fn is_same_file(a: &Value, b: &Value) -> Result<bool> {
    use std::os::unix::fs::MetadataExt;
    let identity =
        |file| metadata(file, &Value::NIL).map(|found| found.map(|found| (found.dev(), found.ino())));
    Ok(path(a)? == path(b)? || identity(a)?.is_some() && identity(a)? == identity(b)?)
}

fn children(folder: &Value) -> Result<Vec<Value>> {
    if on_disk(folder)?.is_file() {
        return Err(file_exception(&NOT_DIRECTORY_EXCEPTION, &[folder], None));
    }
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

/// Makes a file or folder with a name that nothing has. By default only its owner can use it.
fn temporary(
    folder: Option<&Value>,
    prefix: &Value,
    suffix: Option<&Value>,
    attributes: &Value,
) -> Result<Value> {
    let mode = initial_mode(attributes, if suffix.is_some() { 0o600 } else { 0o700 })?;
    let folder = folder.cloned().unwrap_or_else(|| new_path(&clj_java_lang::system::temporary_folder()));
    let mut builder = tempfile::Builder::new();
    builder
        .prefix(prefix.as_str().unwrap_or_default())
        .permissions(PermissionsExt::from_mode(mode))
        .disable_cleanup(true);
    let made = attempt(&folder, |folder| match suffix {
        Some(suffix) => {
            Ok(builder.suffix(suffix.as_str().unwrap_or(".tmp")).tempfile_in(folder)?.path().to_owned())
        }
        None => Ok(builder.tempdir_in(folder)?.keep()),
    })?;
    Ok(new_path(&Path::new(&folder.to_string()).join(made.file_name().unwrap_or_default()).to_string_lossy()))
}

#[members]
impl java::nio::file::Files {
    fn exists(file: &Value, options: &Value) -> Result<bool> {
        Ok(metadata(file, options)?.is_some())
    }

    fn not_exists(file: &Value, options: &Value) -> Result<bool> {
        Ok(metadata(file, options)?.is_none())
    }

    fn is_directory(file: &Value, options: &Value) -> Result<bool> {
        Ok(metadata(file, options)?.is_some_and(|found| found.is_dir()))
    }

    fn is_regular_file(file: &Value, options: &Value) -> Result<bool> {
        Ok(metadata(file, options)?.is_some_and(|found| found.is_file()))
    }

    fn is_symbolic_link(file: &Value) -> Result<bool> {
        Ok(on_disk(file)?.is_symlink())
    }

    fn is_readable(file: &Value) -> Result<bool> {
        Ok(access(on_disk(file)?, Access::READ_OK).is_ok())
    }

    fn is_writable(file: &Value) -> Result<bool> {
        Ok(access(on_disk(file)?, Access::WRITE_OK).is_ok())
    }

    fn is_executable(file: &Value) -> Result<bool> {
        Ok(access(on_disk(file)?, Access::EXEC_OK).is_ok())
    }

    fn is_same_file(a: &Value, b: &Value) -> Result<bool> {
        is_same_file(a, b)
    }

    fn size(file: &Value) -> Result<i64> {
        Ok(attempt(file, Path::metadata)?.len() as i64)
    }

    fn read_all_bytes(file: &Value) -> Result<Value> {
        Ok(array::from_bytes(&open_to_read(file, &Value::NIL)?.read_fully(usize::MAX)?))
    }

    fn read_string(file: &Value) -> Result<Value> {
        reader(file, Charset::Utf8)?.read_to_end().map(Value::from)
    }

    #[overload]
    fn read_string_encoding(file: &Value, encoding: &Value) -> Result<Value> {
        reader(file, charset(encoding)?)?.read_to_end().map(Value::from)
    }

    fn read_all_lines(file: &Value) -> Result<Value> {
        all_lines(file, Charset::Utf8)
    }

    #[overload]
    fn read_all_lines_encoding(file: &Value, encoding: &Value) -> Result<Value> {
        all_lines(file, charset(encoding)?)
    }

    fn lines(file: &Value) -> Result<Value> {
        stream_of_lines(file, Charset::Utf8)
    }

    #[overload]
    fn lines_encoding(file: &Value, encoding: &Value) -> Result<Value> {
        stream_of_lines(file, charset(encoding)?)
    }

    fn new_input_stream(file: &Value, options: &Value) -> Result<Ref<ByteInput>> {
        open_to_read(file, options)
    }

    fn new_output_stream(file: &Value, options: &Value) -> Result<Ref<ByteOutput>> {
        output(file, options)
    }

    fn new_buffered_reader(file: &Value) -> Result<Ref<Input>> {
        reader(file, Charset::Utf8)
    }

    #[overload]
    fn new_buffered_reader_encoding(file: &Value, encoding: &Value) -> Result<Ref<Input>> {
        reader(file, charset(encoding)?)
    }

    fn new_buffered_writer(file: &Value, options: &Value) -> Result<Value> {
        writer(file, Charset::Utf8, options)
    }

    #[overload]
    fn new_buffered_writer_encoding(file: &Value, encoding: &Value, options: &Value) -> Result<Value> {
        writer(file, charset(encoding)?, options)
    }

    fn write(file: &Value, contents: &Value, options: &Value) -> Result<Value> {
        match contents.as_array() {
            Some(_) => write(file, &array::to_bytes(contents)?, options),
            None => write_lines(file, contents, Charset::Utf8, options),
        }
    }

    #[overload]
    fn write_encoding(file: &Value, lines: &Value, encoding: &Value, options: &Value) -> Result<Value> {
        write_lines(file, lines, charset(encoding)?, options)
    }

    fn write_string(file: &Value, text: &Value, options: &Value) -> Result<Value> {
        write_text(file, text.char_sequence()?.as_str(), Charset::Utf8, options)
    }

    #[overload]
    fn write_string_encoding(file: &Value, text: &Value, encoding: &Value, options: &Value) -> Result<Value> {
        write_text(file, text.char_sequence()?.as_str(), charset(encoding)?, options)
    }

    fn create_file(file: &Value, attributes: &Value) -> Result<Value> {
        let mode = initial_mode(attributes, 0o666)?;
        attempt(file, |path| OpenOptions::new().write(true).create_new(true).mode(mode).open(path))
            .map(|_| file.clone())
    }

    fn create_directory(file: &Value, attributes: &Value) -> Result<Value> {
        let mode = initial_mode(attributes, 0o777)?;
        attempt(file, |path| fs::DirBuilder::new().mode(mode).create(path)).map(|()| file.clone())
    }

    fn create_directories(file: &Value, attributes: &Value) -> Result<Value> {
        let mode = initial_mode(attributes, 0o777)?;
        attempt(file, |path| fs::DirBuilder::new().recursive(true).mode(mode).create(path))
            .map(|()| file.clone())
    }

    fn create_temp_file(prefix: &Value, suffix: &Value, attributes: &Value) -> Result<Value> {
        temporary(None, prefix, Some(suffix), attributes)
    }

    #[overload]
    fn create_temp_file_folder(
        folder: &Value,
        prefix: &Value,
        suffix: &Value,
        attributes: &Value,
    ) -> Result<Value> {
        temporary(Some(folder), prefix, Some(suffix), attributes)
    }

    fn create_temp_directory(prefix: &Value, attributes: &Value) -> Result<Value> {
        temporary(None, prefix, None, attributes)
    }

    #[overload]
    fn create_temp_directory_folder(folder: &Value, prefix: &Value, attributes: &Value) -> Result<Value> {
        temporary(Some(folder), prefix, None, attributes)
    }

    fn create_symbolic_link(link: &Value, target: &Value, _attributes: &Value) -> Result<Value> {
        let target = path(target)?;
        attempt(link, |link| std::os::unix::fs::symlink(target, link)).map(|()| link.clone())
    }

    fn create_link(link: &Value, target: &Value) -> Result<Value> {
        let target = path(target)?;
        attempt(link, |link| fs::hard_link(target, link)).map(|()| link.clone())
    }

    fn read_symbolic_link(link: &Value) -> Result<Value> {
        if !attempt(link, Path::symlink_metadata)?.is_symlink() {
            return Err(file_exception(&NOT_LINK_EXCEPTION, &[link], None));
        }
        Ok(new_path(&attempt(link, Path::read_link)?.to_string_lossy()))
    }

    fn delete(file: &Value) -> Result<()> {
        attempt(file, delete)
    }

    fn delete_if_exists(file: &Value) -> Result<bool> {
        attempt(
            file,
            |path| if path.symlink_metadata().is_ok() { delete(path).map(|()| true) } else { Ok(false) },
        )
    }

    fn copy(file: &Value, target: &Value) -> Result<usize> {
        transfer(&*open_to_read(file, &Value::NIL)?, &*ByteOutput::of(target)?)
    }

    #[overload]
    fn copy_options(source: &Value, target: Value, options: &Value) -> Result<Value> {
        match source.is_instance(&INPUT_STREAM) {
            true => copy_stream(source, &target, options).map(Value::from),
            false => copy_file(source, &target, options).map(|()| target),
        }
    }

    fn r#move(source: &Value, target: Value, options: &Value) -> Result<Value> {
        move_file(source, &target, options).map(|()| target)
    }

    fn list(folder: &Value) -> Result<Value> {
        Ok(stream::of(vector::from_iter(children(folder)?)))
    }

    fn walk(start: &Value, options: &Value) -> Result<Value> {
        walk(start, i32::MAX, options)
    }

    #[overload]
    fn walk_depth(start: &Value, depth: i32, options: &Value) -> Result<Value> {
        walk(start, depth, options)
    }
}
