//! The way back to a peer: for one response, which may stream, or for a WebSocket.

use std::mem;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use clj_runtime::heap::{Shared, lock};
use clj_runtime::io::ByteInput;
use clj_runtime::{Class, Keyword, Object, Ref, Result, Trace, Value, builtins, heap_type, keyword, throw};
use http_body_util::{Either, Full};
use hyper::StatusCode;
use hyper::header::{CONTENT_LENGTH, HeaderMap, TRANSFER_ENCODING};
use tokio::sync::oneshot;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;

use crate::body::{Piped, bytes_of};
use crate::pipe::{Inlet, Outlet, pipe};
use crate::pool::Pool;
use crate::{ASYNC_CHANNEL, headers};

pub type Response = hyper::Response<Either<Full<Bytes>, Piped>>;

/// The most that a ping, a pong or a close may carry.
const CONTROL_BYTES: usize = 125;

/// A response, and for a WebSocket what will be sent after it.
pub struct Reply(pub Response, pub Option<Outlet>);

/// Why a channel is closed.
#[derive(Clone)]
pub enum Ending {
    /// This side closed it.
    Here,
    /// The connection was lost.
    Lost,
    /// The peer closed a WebSocket, or broke its rules, with this code and reason.
    Coded(u16, String),
}

impl Ending {
    fn tell(self, callback: &Value) -> Result<()> {
        let arguments = match self {
            Ending::Here => [keyword!("here").clone(), "".into()],
            Ending::Lost => [keyword!("lost").clone(), "".into()],
            Ending::Coded(code, reason) => [i64::from(code).into(), reason.into()],
        };
        callback.call(arguments).map(drop)
    }
}

/// States: unanswered → streaming or socket → closed, or unanswered → closed.
enum State {
    Unanswered(oneshot::Sender<Reply>),
    Streaming(Inlet),
    Socket(Inlet),
    Closed(Ending),
}

#[derive(Clone, Copy)]
pub enum Event {
    Message,
    Ping,
    Pong,
    Close,
}

struct Inner {
    state: State,
    /// By event. They often refer to the channel, so closing lets go of them.
    callbacks: [Option<Shared>; 4],
}

pub struct Channel {
    inner: Mutex<Inner>,
    pub pool: Arc<Pool>,
    is_websocket: bool,
}

pub fn response(status: StatusCode, headers: HeaderMap, body: Either<Full<Bytes>, Piped>) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    *response.headers_mut() = headers;
    response
}

impl Channel {
    fn new(state: State, pool: Arc<Pool>, is_websocket: bool) -> Arc<Channel> {
        let inner = Mutex::new(Inner { state, callbacks: Default::default() });
        Arc::new(Channel { inner, pool, is_websocket })
    }

    pub fn of_request(pool: Arc<Pool>, is_websocket: bool) -> (Arc<Channel>, oneshot::Receiver<Reply>) {
        let (sender, reply) = oneshot::channel();
        (Channel::new(State::Unanswered(sender), pool, is_websocket), reply)
    }

    pub fn of_socket(pool: Arc<Pool>, inlet: Inlet) -> Arc<Channel> {
        Channel::new(State::Socket(inlet), pool, true)
    }

    pub fn of(value: &Value) -> Result<&Arc<Channel>> {
        value.expect::<AsyncChannel>(&ASYNC_CHANNEL).map(|channel| &channel.0)
    }

    pub fn is_websocket(&self) -> bool {
        self.is_websocket
    }

    pub fn callback(&self, event: Event) -> Option<Shared> {
        lock(&self.inner).callbacks[event as usize].clone()
    }

    /// Moves to `next` from a state that `is_due`, and gives that state.
    fn advance(&self, is_due: fn(&State) -> bool, next: State) -> Option<State> {
        let mut inner = lock(&self.inner);
        if !is_due(&inner.state) {
            return None;
        }
        let before = mem::replace(&mut inner.state, next);
        if let State::Closed(ending) = &inner.state {
            let ending = ending.clone();
            let [.., on_close] = &mem::take(&mut inner.callbacks);
            drop(inner);
            if let Some(on_close) = on_close.clone() {
                self.pool.run(move || ending.tell(&on_close));
            }
        }
        Some(before)
    }

    /// Returns false if the request has had its answer, or the client has gone.
    fn answer(&self, next: State, reply: impl FnOnce() -> Reply) -> bool {
        match self.advance(|state| matches!(state, State::Unanswered(_)), next) {
            Some(State::Unanswered(sender)) => sender.send(reply()).is_ok(),
            _ => false,
        }
    }

    pub fn respond(&self, status: StatusCode, headers: HeaderMap, body: Bytes) -> bool {
        let reply = || Reply(response(status, headers, Either::Left(body.into())), None);
        self.answer(State::Closed(Ending::Here), reply)
    }

    /// Closes it at once. A body that was streaming is seen to be cut short.
    pub fn end(&self, ending: Ending) -> bool {
        self.advance(|state| !matches!(state, State::Closed(_)), State::Closed(ending)).is_some()
    }

    pub fn inlet(&self) -> Option<Inlet> {
        match &lock(&self.inner).state {
            State::Streaming(inlet) | State::Socket(inlet) => Some(inlet.clone()),
            _ => None,
        }
    }

    /// Has the peer told of the end, after all that was sent before.
    pub fn finish(&self, code: u16, reason: &str) -> bool {
        let farewell = CloseFrame { code: code.into(), reason: reason.into() };
        self.inlet().is_some_and(|inlet| inlet.finish(Some(farewell)))
    }
}

/// Held by what serves a channel in one state. If that is dropped in that state, the connection was lost.
pub struct Presence(Arc<Channel>, fn(&State) -> bool);

impl Presence {
    pub fn until_answered(channel: Arc<Channel>) -> Presence {
        Presence(channel, |state| matches!(state, State::Unanswered(_)))
    }

    pub fn until_closed(channel: Arc<Channel>) -> Presence {
        Presence(channel, |state| !matches!(state, State::Closed(_)))
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        self.0.advance(self.1, State::Closed(Ending::Lost));
    }
}

/// A channel as a value.
#[derive(Trace)]
#[trace(plain)]
pub struct AsyncChannel(pub Arc<Channel>);

heap_type!(AsyncChannel);

impl Object for AsyncChannel {
    const CLASS: Option<&'static Class> = Some(&ASYNC_CHANNEL);
}

/// The status and the headers of a response. How its body is framed is not the handler's to say.
fn head(status: i64, headers: &Value) -> Result<(StatusCode, HeaderMap)> {
    let code = u16::try_from(status).ok().filter(|&code| code >= 200);
    let code = code.and_then(|code| StatusCode::from_u16(code).ok());
    let code = code.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Invalid status: {status}"))?;
    let mut headers = headers::from_pairs(headers)?;
    headers.remove(TRANSFER_ENCODING);
    Ok((code, headers))
}

fn check_control(size: usize, most: usize) -> Result<()> {
    if size <= most {
        return Ok(());
    }
    Err(throw!(
        ILLEGAL_ARGUMENT_EXCEPTION,
        "A WebSocket's control message holds at most {most} bytes, not {size}"
    ))
}

#[builtins]
impl clj_jit::rt {
    /// Returns :unanswered, :streaming, :socket or :closed.
    fn channel_state(channel: &Value) -> Result<Value> {
        let state = match lock(&Channel::of(channel)?.inner).state {
            State::Unanswered(_) => keyword!("unanswered"),
            State::Streaming(_) => keyword!("streaming"),
            State::Socket(_) => keyword!("socket"),
            State::Closed(_) => keyword!("closed"),
        };
        Ok(state.clone())
    }

    /// Returns true if channel is a WebSocket, or its request asks to become one.
    fn is_websocket_channel(channel: &Value) -> Result<bool> {
        Ok(Channel::of(channel)?.is_websocket)
    }

    /// Has callback told of event: of :message, :ping or :pong with the data, and of :close with the cause and
    /// the reason. The cause is :here, :lost or a WebSocket's code.
    fn channel_listen(channel: &Value, event: &Ref<Keyword>, callback: Value) -> Result<()> {
        let event = match event.name() {
            "message" => Event::Message,
            "ping" => Event::Ping,
            "pong" => Event::Pong,
            _ => Event::Close,
        };
        let callback = Shared::new(callback);
        let mut inner = lock(&Channel::of(channel)?.inner);
        let State::Closed(ending) = &inner.state else {
            let _replaced = inner.callbacks[event as usize].replace(callback);
            drop(inner);
            return Ok(());
        };
        let ending = ending.clone();
        drop(inner);
        if matches!(event, Event::Close) { ending.tell(&callback) } else { Ok(()) }
    }

    /// Sends a whole response, whose body is a string, bytes or nil. Returns false if it is too late for one.
    fn channel_respond(channel: &Value, status: i64, headers: &Value, body: &Value) -> Result<bool> {
        let (status, mut headers) = head(status, headers)?;
        let body = bytes_of(body)?;
        // With no body, it may be the answer to a HEAD.
        if !body.is_empty() {
            headers.remove(CONTENT_LENGTH);
        }
        Ok(Channel::of(channel)?.respond(status, headers, body))
    }

    /// Sends the head of a response whose body follows, of length bytes unless that is negative. Returns false
    /// if it is too late for one.
    fn channel_begin(channel: &Value, status: i64, headers: &Value, length: i64) -> Result<bool> {
        let (status, mut headers) = head(status, headers)?;
        headers.remove(CONTENT_LENGTH);
        if length >= 0 {
            let _full = headers.try_insert(CONTENT_LENGTH, length.into());
        }
        let channel = Channel::of(channel)?;
        let (inlet, outlet) = pipe();
        Ok(channel.answer(State::Streaming(inlet), || {
            let body = Piped { outlet, _presence: Some(Presence::until_closed(channel.clone())) };
            Reply(response(status, headers, Either::Right(body)), None)
        }))
    }

    /// Agrees to a WebSocket, with these headers. Returns false if it is too late for that.
    fn channel_upgrade(channel: &Value, headers: &Value) -> Result<bool> {
        let headers = headers::from_pairs(headers)?;
        let response = response(StatusCode::SWITCHING_PROTOCOLS, headers, Either::Left(Full::default()));
        let channel = Channel::of(channel)?;
        let (inlet, outlet) = pipe();
        Ok(channel.is_websocket && channel.answer(State::Socket(inlet), || Reply(response, Some(outlet))))
    }

    /// Sends a string or bytes as a part of a body, or as a WebSocket's :message, :ping or :pong. Returns false if
    /// the channel is closed.
    fn channel_send(channel: &Value, kind: &Ref<Keyword>, data: &Value) -> Result<bool> {
        let message = match (kind.name(), data.as_str()) {
            ("ping", _) => Message::Ping(bytes_of(data)?),
            ("pong", _) => Message::Pong(bytes_of(data)?),
            (_, Some(text)) => Message::text(text),
            (_, None) => Message::Binary(bytes_of(data)?),
        };
        if message.is_ping() || message.is_pong() {
            check_control(message.len(), CONTROL_BYTES)?;
        }
        Channel::of(channel)?.inlet().map_or(Ok(false), |inlet| inlet.send(message))
    }

    /// Sends the rest of an input stream as parts of a body. Returns false if the channel is closed.
    fn channel_send_all(channel: &Value, stream: &Value) -> Result<bool> {
        let stream = ByteInput::of(stream)?;
        Channel::of(channel)?.inlet().map_or(Ok(false), |inlet| inlet.send_all(&stream))
    }

    /// Sends the end of a body, or a WebSocket's close with this code and reason. Returns false if that is past.
    fn channel_finish(channel: &Value, code: i64, reason: &str) -> Result<bool> {
        check_control(reason.len(), CONTROL_BYTES - 2)?;
        let valid = u16::try_from(code).ok().filter(|code| (1000..5000).contains(code));
        let code = valid.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Invalid close code: {code}"))?;
        Ok(Channel::of(channel)?.finish(code, reason))
    }

    /// Closes channel, which the peer sees as a failure unless it was finished. Returns false if it was closed.
    fn channel_end(channel: &Value) -> Result<bool> {
        Ok(Channel::of(channel)?.end(Ending::Here))
    }
}
