//! A request to a server: its limits, its body, and its Ring map.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Seek, Write};
use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use clj_runtime::heap::{Shared, make_permanent};
use clj_runtime::io::{ByteInput, OpenFile};
use clj_runtime::{Keyword, Ref, Result, Value, classes, keyword, map, vector};
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::header::{CONTENT_TYPE, HOST};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use tokio::time::{Instant, timeout_at};

use crate::channel::{AsyncChannel, Channel};
use crate::headers;

/// A longer body waits for its handler in a temporary file.
const BODY_IN_MEMORY: usize = 256 << 10;
/// Each byte of a body earns its client this much time, so a trickle runs out of it.
const TIME_FOR_BYTE: Duration = Duration::from_millis(2);

pub struct Limits {
    pub line: usize,
    pub body: usize,
    pub message: usize,
    pub waiting: usize,
    pub patience: Duration,
}

/// The answer to a request that no handler will see.
pub struct Refusal(pub StatusCode, pub String);

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Refusal {
        Refusal(StatusCode::INSUFFICIENT_STORAGE, format!("The body could not be stored: {}", error.kind()))
    }
}

impl Limits {
    pub fn check_head(&self, head: &Parts, body: &Incoming) -> std::result::Result<(), Refusal> {
        let too_long =
            |status, what| Err(Refusal(status, format!("{what} is longer than {} bytes", self.line)));
        if head.uri.path_and_query().is_some_and(|target| target.as_str().len() > self.line) {
            return too_long(StatusCode::URI_TOO_LONG, "The URI");
        }
        if head.headers.iter().any(|(name, value)| name.as_str().len() + value.len() > self.line) {
            return too_long(StatusCode::REQUEST_HEADER_FIELDS_TOO_LARGE, "A header");
        }
        self.check_body(body.size_hint().lower())
    }

    fn check_body(&self, length: u64) -> std::result::Result<(), Refusal> {
        if length <= self.body as u64 {
            return Ok(());
        }
        Err(Refusal(StatusCode::PAYLOAD_TOO_LARGE, format!("The body is longer than {} bytes", self.body)))
    }
}

/// A whole body. A handler starts only once it has come, so a slow client holds no thread.
#[derive(Default)]
pub struct Content {
    length: u64,
    /// All of it, unless there is a file.
    bytes: Vec<u8>,
    file: Option<File>,
}

impl Content {
    pub async fn receive(body: &mut Incoming, limits: &Limits) -> std::result::Result<Content, Refusal> {
        let late = |_| Refusal(StatusCode::REQUEST_TIMEOUT, "The body came too slowly".into());
        let mut content = Content::default();
        let mut deadline = Instant::now() + limits.patience;
        while let Some(frame) = timeout_at(deadline, body.frame()).await.map_err(late)? {
            let frame =
                frame.map_err(|_| Refusal(StatusCode::BAD_REQUEST, "The body is malformed".into()))?;
            let Some(data) = frame.data_ref() else { continue };
            content.length += data.len() as u64;
            limits.check_body(content.length)?;
            content.append(data)?;
            deadline = (deadline + TIME_FOR_BYTE * data.len() as u32).min(Instant::now() + limits.patience);
        }
        content.file.as_mut().map(File::rewind).transpose()?;
        Ok(content)
    }

    fn append(&mut self, data: &[u8]) -> io::Result<()> {
        if self.file.is_none() && self.bytes.len() + data.len() > BODY_IN_MEMORY {
            self.file.insert(tempfile::tempfile()?).write_all(&std::mem::take(&mut self.bytes))?;
        }
        match &mut self.file {
            Some(file) => file.write_all(data),
            None => self.bytes.write_all(data),
        }
    }

    fn into_stream(self) -> Value {
        match self.file {
            Some(file) => {
                ByteInput::new(&classes::INPUT_STREAM, BufReader::with_capacity(64 << 10, OpenFile(file)))
                    .into()
            }
            None => ByteInput::new(&classes::BYTE_ARRAY_INPUT_STREAM, Cursor::new(self.bytes)).into(),
        }
    }
}

/// The two ends of a connection.
pub struct Ends {
    pub remote_address: String,
    pub local: SocketAddr,
    /// Which of the network's threads serves it.
    pub lane: usize,
}

/// The name and the port in a Host.
fn split_host(host: &str) -> (&str, u16) {
    host.rsplit_once(':').and_then(|(name, port)| Some((name, port.parse().ok()?))).unwrap_or((host, 80))
}

/// The media type and the character set in a Content-Type.
fn media_type(header: &str) -> (&str, Option<&str>) {
    let mut parts = header.split(';').map(str::trim);
    let kind = parts.next().unwrap_or_default();
    let charset =
        parts.filter_map(|part| part.split_once('=')).find(|(name, _)| name.eq_ignore_ascii_case("charset"));
    (kind, charset.map(|(_, charset)| charset.trim_matches('"')))
}

/// The map of a bare GET. Copying it and setting what differs costs far less than building each map anew.
fn bare_request() -> Result<Value> {
    static BARE: OnceLock<Shared> = OnceLock::new();
    if let Some(bare) = BARE.get() {
        return Ok(Value::clone(bare));
    }
    let keyword = |name| Value::from(Keyword::permanent(None, name));
    let entries = [
        ("request-method", keyword("get")),
        ("uri", Value::NIL),
        ("query-string", Value::NIL),
        ("headers", Value::NIL),
        ("async-channel", Value::NIL),
        ("body", Value::NIL),
        ("server-name", Value::NIL),
        ("server-port", Value::NIL),
        ("remote-addr", Value::NIL),
        ("scheme", keyword("http")),
        ("content-length", Value::int(0)),
        ("content-type", Value::NIL),
        ("character-encoding", make_permanent("utf8".into())),
        ("websocket?", false.into()),
    ];
    let items = entries.into_iter().flat_map(|(name, value)| [keyword(name), value]);
    let bare = Shared::new(map::array_map(vector::from_iter(items))?);
    Ok(Value::clone(BARE.get_or_init(|| bare)))
}

pub fn ring_map(head: &Parts, content: Content, ends: &Ends, channel: Arc<Channel>) -> Result<Value> {
    let mut request = bare_request()?;
    let mut set =
        |key: &Value, value: Value| request.take().assoc(key.clone(), value).map(|more| request = more);
    let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
    let (name, port) = match header(HOST).map(split_host) {
        Some((name, port)) => (Value::from(name), port),
        None => (ends.local.ip().to_string().into(), ends.local.port()),
    };
    set(keyword!("uri"), head.uri.path().into())?;
    set(keyword!("query-string"), head.uri.query().into())?;
    set(keyword!("headers"), headers::to_map(&head.headers)?)?;
    set(keyword!("server-name"), name)?;
    set(keyword!("server-port"), i64::from(port).into())?;
    set(keyword!("remote-addr"), ends.remote_address.as_str().into())?;
    if head.method != Method::GET {
        set(
            keyword!("request-method"),
            Keyword::new(None, &head.method.as_str().to_ascii_lowercase()).into(),
        )?;
    }
    if let Some((kind, charset)) = header(CONTENT_TYPE).map(media_type) {
        set(keyword!("content-type"), kind.into())?;
        set(keyword!("character-encoding"), charset.unwrap_or("utf8").into())?;
    }
    if content.length > 0 {
        set(keyword!("content-length"), (content.length as i64).into())?;
        set(keyword!("body"), content.into_stream())?;
    }
    if channel.is_websocket() {
        set(keyword!("websocket?"), true.into())?;
    }
    set(keyword!("async-channel"), Ref::new(AsyncChannel(channel)).into())?;
    Ok(request)
}
