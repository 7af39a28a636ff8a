//! Bodies that stream: from a pipe to the network, and from the network to an `InputStream`.

use std::error::Error;
use std::io::{self, BufRead, Read};
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::{Buf, Bytes};
use clj_runtime::io::{Available, Charset};
use clj_runtime::{Result, Thrown, Value, array};
use futures_util::FutureExt;
use hyper::body::{Body, Frame};
use tokio_tungstenite::tungstenite::Message;

use crate::channel::Presence;
use crate::network::{wait, within};
use crate::pipe::Outlet;

/// The bytes of a byte array, or of a string in UTF-8. `nil` has none.
pub fn bytes_of(data: &Value) -> Result<Bytes> {
    match data.as_str() {
        Some(text) => Ok(Charset::Utf8.encode(text).into_owned().into()),
        None if data.is_nil() => Ok(Bytes::new()),
        None => array::to_bytes(data).map(Bytes::from),
    }
}

/// The error that lies beneath all of these.
pub fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    let wrapped = error.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
    wrapped.map(|inner| inner as _).or_else(|| error.source()).map_or(error, root_cause)
}

/// A body that fails if its writer gives up, so that the peer never takes a part for the whole.
pub struct Piped {
    pub outlet: Outlet,
    pub _presence: Option<Presence>,
}

impl Body for Piped {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        self.outlet.poll_next(context).map(|message| match message {
            Some(Message::Close(_)) => None,
            Some(data) => Some(Ok(Frame::data(data.into_data()))),
            None => Some(Err(io::Error::other("The body could not be read to its end"))),
        })
    }
}

/// The body of a response, which is fetched as it is read.
pub struct Download {
    response: reqwest::Response,
    arrived: Bytes,
    read_millis: i64,
    /// Why it broke off. A later read must not look like a clean end.
    failure: Option<String>,
}

impl Download {
    pub fn new(response: reqwest::Response, read_millis: i64) -> Download {
        Download { response, arrived: Bytes::new(), read_millis, failure: None }
    }

    /// Returns false at the end.
    fn accept(&mut self, chunk: reqwest::Result<Option<Bytes>>) -> bool {
        match chunk {
            Ok(chunk) => chunk.map(|chunk| self.arrived = chunk).is_some(),
            Err(error) => {
                self.failure = Some(format!("The response broke off: {}", root_cause(&error)));
                false
            }
        }
    }
}

impl BufRead for Download {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.arrived.is_empty() && self.failure.is_none() {
            let chunk = wait(within(self.read_millis), self.response.chunk()).map_err(Thrown::take);
            let chunk = chunk.map_err(|_| io::Error::other("The read was interrupted"))?;
            if !self.accept(chunk.ok_or_else(|| io::Error::other("Read timed out"))?) {
                break;
            }
        }
        self.failure.as_deref().map_or(Ok(&self.arrived), |failure| Err(io::Error::other(failure)))
    }

    fn consume(&mut self, amount: usize) {
        self.arrived.advance(amount);
    }
}

impl Read for Download {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(into)?;
        self.consume(count);
        Ok(count)
    }
}

impl Available for Download {
    fn available(&mut self) -> io::Result<usize> {
        if self.arrived.is_empty()
            && let Some(chunk) = self.response.chunk().now_or_never()
        {
            self.accept(chunk);
        }
        Ok(self.arrived.len())
    }
}
