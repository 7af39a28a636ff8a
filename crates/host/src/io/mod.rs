//! `java.io`, `java.nio.file`, charsets and processes.

pub(crate) mod charset;
pub(crate) mod file;
pub(crate) mod files;
pub(crate) mod gzip;
pub(crate) mod path;
pub(crate) mod process;
pub(crate) mod readers;
pub(crate) mod streams;
pub(crate) mod writers;

use std::ops::Range;

use clj_runtime::classes::*;
use clj_runtime::{Result, Value, array, throw};

use crate::enumeration::ENUM;

clj_runtime::classes! { pub(crate) static CLASSES;
    class FILE = "java.io.File": OBJECT, SERIALIZABLE, COMPARABLE;
    class FILE_INPUT_STREAM = "java.io.FileInputStream": INPUT_STREAM;
    class PUSHBACK_INPUT_STREAM = "java.io.PushbackInputStream": INPUT_STREAM;
    class FILE_OUTPUT_STREAM = "java.io.FileOutputStream": OUTPUT_STREAM;
    class BUFFERED_OUTPUT_STREAM = "java.io.BufferedOutputStream": OUTPUT_STREAM;
    class PRINT_STREAM = "java.io.PrintStream": OUTPUT_STREAM, APPENDABLE;
    class INPUT_STREAM_READER = "java.io.InputStreamReader": READER;
    class FILE_READER = "java.io.FileReader": INPUT_STREAM_READER;
    class CHAR_ARRAY_READER = "java.io.CharArrayReader": READER;
    class LINE_NUMBER_READER = "java.io.LineNumberReader": BUFFERED_READER;
    class BUFFERED_WRITER = "java.io.BufferedWriter": WRITER;
    class FILE_WRITER = "java.io.FileWriter": OUTPUT_STREAM_WRITER;
    class UNSUPPORTED_ENCODING_EXCEPTION = "java.io.UnsupportedEncodingException": IO_EXCEPTION;
    class UNCHECKED_IO_EXCEPTION = "java.io.UncheckedIOException": RUNTIME_EXCEPTION;
    interface FILE_FILTER = "java.io.FileFilter";
    interface FILENAME_FILTER = "java.io.FilenameFilter";
    class GZIP_INPUT_STREAM = "java.util.zip.GZIPInputStream": INPUT_STREAM;
    class GZIP_OUTPUT_STREAM = "java.util.zip.GZIPOutputStream": OUTPUT_STREAM;
    class ZIP_EXCEPTION = "java.util.zip.ZipException": IO_EXCEPTION;
    interface PATH = "java.nio.file.Path": COMPARABLE, ITERABLE;
    class UNIX_PATH = "sun.nio.fs.UnixPath": OBJECT, PATH;
    class PATHS = "java.nio.file.Paths": OBJECT;
    class FILES = "java.nio.file.Files": OBJECT;
    interface OPEN_OPTION = "java.nio.file.OpenOption";
    interface COPY_OPTION = "java.nio.file.CopyOption";
    interface FILE_ATTRIBUTE = "java.nio.file.attribute.FileAttribute";
    class LINK_OPTION = "java.nio.file.LinkOption": ENUM, OPEN_OPTION, COPY_OPTION;
    class FILE_VISIT_OPTION = "java.nio.file.FileVisitOption": ENUM;
    class STANDARD_OPEN_OPTION = "java.nio.file.StandardOpenOption": ENUM, OPEN_OPTION;
    class STANDARD_COPY_OPTION = "java.nio.file.StandardCopyOption": ENUM, COPY_OPTION;
    class FILE_SYSTEM_EXCEPTION = "java.nio.file.FileSystemException": IO_EXCEPTION;
    class NO_SUCH_FILE_EXCEPTION = "java.nio.file.NoSuchFileException": FILE_SYSTEM_EXCEPTION;
    class FILE_ALREADY_EXISTS_EXCEPTION = "java.nio.file.FileAlreadyExistsException": FILE_SYSTEM_EXCEPTION;
    class DIRECTORY_NOT_EMPTY_EXCEPTION = "java.nio.file.DirectoryNotEmptyException": FILE_SYSTEM_EXCEPTION;
    class ACCESS_DENIED_EXCEPTION = "java.nio.file.AccessDeniedException": FILE_SYSTEM_EXCEPTION;
    class CHARSET = "java.nio.charset.Charset": OBJECT, COMPARABLE;
    class STANDARD_CHARSETS = "java.nio.charset.StandardCharsets": OBJECT;
    class UNSUPPORTED_CHARSET_EXCEPTION = "java.nio.charset.UnsupportedCharsetException": ILLEGAL_ARGUMENT_EXCEPTION;
    class RUNTIME = "java.lang.Runtime": OBJECT;
    class PROCESS = "java.lang.Process": OBJECT;
    class PROCESS_BUILDER = "java.lang.ProcessBuilder": OBJECT;
    class REDIRECT = "java.lang.ProcessBuilder$Redirect": OBJECT;
}

/// The `count` places from `start` in an array.
pub(crate) fn window(items: &Value, start: i32, count: i32) -> Result<Range<usize>> {
    let length = array::length(items)?;
    match (usize::try_from(start), usize::try_from(count)) {
        (Ok(start), Ok(count)) if start + count <= length => Ok(start..start + count),
        _ => Err(throw!(
            INDEX_OUT_OF_BOUNDS_EXCEPTION,
            "Range [{start}, {start} + {count}) out of bounds for length {length}"
        )),
    }
}

/// A copy of that part of an array.
pub(crate) fn slice(items: &Value, start: i32, count: i32) -> Result<Value> {
    window(items, start, count).and_then(|window| array::copy_of(items, window.start, count.into()))
}

/// Stores the array `read` in the `window` of `target`, and answers as `read` does: how many, or -1 for the end.
fn deliver(read: &Value, target: &Value, window: Range<usize>) -> Result<i32> {
    let count = array::length(read)?;
    array::copy(read, 0, target, window.start, count)?;
    Ok(if count == 0 && !window.is_empty() { -1 } else { count as i32 })
}
