//! `java.io`, `java.nio.file`, compression, processes, and the primitives of sockets and XML.

mod abstract_streams;
mod attributes;
mod copying;
mod deflate;
mod descriptor;
mod file;
mod files;
mod gzip;
mod launch;
mod path;
mod process;
mod readers;
mod runtime;
mod sockets;
mod standard;
mod streams;
mod url;
mod writers;
mod xml;

use std::ops::Range;

use clj_runtime::classes::*;
use clj_runtime::{Result, Value, array, throw};

use clj_host::{slice, window};
use clj_java_lang::charset;

clj_runtime::classes! {
    FILE = "java.io.File";
    FILE_DESCRIPTOR = "java.io.FileDescriptor";
    FILE_INPUT_STREAM = "java.io.FileInputStream";
    PUSHBACK_INPUT_STREAM = "java.io.PushbackInputStream";
    DATA_INPUT_STREAM = "java.io.DataInputStream";
    FILE_OUTPUT_STREAM = "java.io.FileOutputStream";
    BUFFERED_OUTPUT_STREAM = "java.io.BufferedOutputStream";
    PRINT_STREAM = "java.io.PrintStream";
    INPUT_STREAM_READER = "java.io.InputStreamReader";
    FILE_READER = "java.io.FileReader";
    CHAR_ARRAY_READER = "java.io.CharArrayReader";
    LINE_NUMBER_READER = "java.io.LineNumberReader";
    BUFFERED_WRITER = "java.io.BufferedWriter";
    FILE_WRITER = "java.io.FileWriter";
    UNCHECKED_IO_EXCEPTION = "java.io.UncheckedIOException";
    FILE_FILTER = "java.io.FileFilter";
    FILENAME_FILTER = "java.io.FilenameFilter";
    GZIP_INPUT_STREAM = "java.util.zip.GZIPInputStream";
    GZIP_OUTPUT_STREAM = "java.util.zip.GZIPOutputStream";
    ZIP_EXCEPTION = "java.util.zip.ZipException";
    PATH = "java.nio.file.Path";
    UNIX_PATH = "sun.nio.fs.UnixPath": OBJECT, PATH;
    PATHS = "java.nio.file.Paths";
    FILES = "java.nio.file.Files";
    OPEN_OPTION = "java.nio.file.OpenOption";
    COPY_OPTION = "java.nio.file.CopyOption";
    FILE_ATTRIBUTE = "java.nio.file.attribute.FileAttribute";
    LINK_OPTION = "java.nio.file.LinkOption";
    FILE_VISIT_OPTION = "java.nio.file.FileVisitOption";
    STANDARD_OPEN_OPTION = "java.nio.file.StandardOpenOption";
    STANDARD_COPY_OPTION = "java.nio.file.StandardCopyOption";
    FILE_SYSTEM_EXCEPTION = "java.nio.file.FileSystemException";
    NO_SUCH_FILE_EXCEPTION = "java.nio.file.NoSuchFileException";
    FILE_ALREADY_EXISTS_EXCEPTION = "java.nio.file.FileAlreadyExistsException";
    DIRECTORY_NOT_EMPTY_EXCEPTION = "java.nio.file.DirectoryNotEmptyException";
    ACCESS_DENIED_EXCEPTION = "java.nio.file.AccessDeniedException";
    ATOMIC_MOVE_NOT_SUPPORTED_EXCEPTION = "java.nio.file.AtomicMoveNotSupportedException";
    NOT_DIRECTORY_EXCEPTION = "java.nio.file.NotDirectoryException";
    NOT_LINK_EXCEPTION = "java.nio.file.NotLinkException";
    FILE_VISIT_RESULT = "java.nio.file.FileVisitResult";
    POSIX_FILE_PERMISSION = "java.nio.file.attribute.PosixFilePermission";
    DATA_FORMAT_EXCEPTION = "java.util.zip.DataFormatException";
    SOCKET_EXCEPTION = "java.net.SocketException";
    SOCKET_TIMEOUT_EXCEPTION = "java.net.SocketTimeoutException";
    CONNECT_EXCEPTION = "java.net.ConnectException";
    UNKNOWN_HOST_EXCEPTION = "java.net.UnknownHostException";
    SSL_HANDSHAKE_EXCEPTION = "javax.net.ssl.SSLHandshakeException";
    BIND_EXCEPTION = "java.net.BindException";
    CONSOLE = "java.io.Console";
    REDIRECT_TYPE = "java.lang.ProcessBuilder$Redirect$Type";
    RUNTIME = "java.lang.Runtime";
    PROCESS = "java.lang.Process";
    PROCESS_BUILDER = "java.lang.ProcessBuilder";
    REDIRECT = "java.lang.ProcessBuilder$Redirect";
}

/// Stores the array `read` in the `window` of `target`, and answers as `read` does: how many, or -1 for the end.
fn deliver(read: &Value, target: &Value, window: Range<usize>) -> Result<i32> {
    let count = array::length(read)?;
    array::copy(read, 0, target, window.start, count)?;
    Ok(if count == 0 && !window.is_empty() { -1 } else { count as i32 })
}
