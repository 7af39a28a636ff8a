//! Opening a `URL` of a local file.

use std::io::{Cursor, ErrorKind};
use std::path::Path;

use clj_jar::Jar;
use clj_java_net::encoding::unescape;
use clj_java_net::uri::file_path;
use clj_runtime::io::{ByteInput, Charset};
use clj_runtime::{Ref, Result, Value, builtins, throw};

use crate::streams::file_input;

#[builtins]
impl clj_jit::rt {
    /// Returns the stream of a file: or jar:file: URL.
    fn open_local_url(url: &Value) -> Result<Ref<ByteInput>> {
        if let Some(path) = file_path(url) {
            return file_input(&path.into());
        }
        let text = url.to_str()?;
        let (jar, entry) = (text.as_str().strip_prefix("jar:file:").and_then(|rest| rest.split_once("!/")))
            .ok_or_else(|| {
            throw!(IO_EXCEPTION, "Only file:, jar:file:, http: and https: URLs can be opened, not {url}")
        })?;
        let [jar, entry] = [jar, entry].map(|part| unescape(part, Charset::Utf8));
        let bytes = Jar::open(Path::new(&jar)).and_then(|jar| jar.read(&entry));
        let bytes = bytes.map_err(|error| match error.kind() {
            ErrorKind::NotFound => throw!(FILE_NOT_FOUND_EXCEPTION, "JAR entry {entry} not found in {jar}"),
            _ => throw!(IO_EXCEPTION, "Cannot read {url}: {error}"),
        })?;
        Ok(ByteInput::new(&clj_runtime::classes::INPUT_STREAM, Cursor::new(bytes)))
    }
}
