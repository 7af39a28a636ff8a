//! An open WebSocket, the same for a server and a client.

use std::future::{pending, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use clj_runtime::{Value, array, builtins};
use futures_util::future::select;
use futures_util::{Sink, SinkExt, Stream, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::oneshot;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::error::ProtocolError;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};

use crate::channel::{Channel, Ending, Event};
use crate::pipe::Outlet;

/// How long the peer has to answer a close.
const LINGER: Duration = Duration::from_secs(2);
/// Small, since most sockets are quiet.
const READ_BUFFER: usize = 4096;

/// Ends when the job that holds the sender has.
pub type Turn = oneshot::Receiver<()>;

pub struct Conversation {
    pub channel: Arc<Channel>,
    pub outlet: Outlet,
    /// No message is delivered until the code that opened the socket has returned.
    pub opening: Turn,
    pub most_bytes: usize,
}

impl Conversation {
    pub async fn hold(self, connection: impl AsyncRead + AsyncWrite + Unpin, role: Role) {
        let config = WebSocketConfig::default()
            .read_buffer_size(READ_BUFFER)
            .max_message_size(Some(self.most_bytes))
            .max_frame_size(Some(self.most_bytes));
        let (sink, source) = WebSocketStream::from_raw_socket(connection, role, Some(config)).await.split();
        select(pin!(read(&self.channel, source, self.opening)), pin!(write(self.outlet, sink))).await;
    }
}

async fn write(mut outlet: Outlet, mut sink: impl Sink<Message> + Unpin) {
    while let Some(message) = poll_fn(|context| outlet.poll_next(context)).await {
        let is_last = message.is_close();
        if sink.send(message).await.is_err() {
            break;
        }
        if is_last {
            drop(outlet);
            return tokio::time::sleep(LINGER).await;
        }
    }
    // The answer to the peer's close may be waiting.
    let _gone = sink.flush().await;
}

/// The next message is read once the last has been dealt with, which keeps their order and bounds their memory.
async fn read(
    channel: &Channel,
    mut source: impl Stream<Item = Result<Message, Error>> + Unpin,
    opening: Turn,
) {
    let _ = opening.await;
    let (code, reason) = loop {
        match source.next().await {
            Some(Ok(Message::Close(farewell))) => {
                let (code, reason) =
                    farewell.map_or((CloseCode::Status, "".into()), |it| (it.code, it.reason));
                channel.end(Ending::Coded(code.into(), reason.as_str().into()));
            }
            Some(Ok(message)) => deliver(channel, message).await,
            Some(Err(Error::Capacity(_))) => break (CloseCode::Size, "Message too big"),
            Some(Err(Error::Utf8(_))) => break (CloseCode::Invalid, "Text is not UTF-8"),
            Some(Err(Error::Protocol(fault))) if fault != ProtocolError::ResetWithoutClosingHandshake => {
                break (CloseCode::Protocol, "Protocol error");
            }
            Some(Err(_)) | None => return,
        }
    };
    channel.finish(code.into(), reason);
    channel.end(Ending::Coded(code.into(), reason.into()));
    pending().await
}

async fn deliver(channel: &Channel, message: Message) {
    let event = match message {
        Message::Ping(_) => Event::Ping,
        Message::Pong(_) => Event::Pong,
        _ => Event::Message,
    };
    let Some(callback) = channel.callback(event) else { return };
    let (busy, turn) = oneshot::channel::<()>();
    channel.pool.run(move || {
        let _busy = busy;
        let data = match message {
            Message::Text(text) => Value::from(text.as_str()),
            other => array::from_bytes(&other.into_data()),
        };
        callback.call([data]).map(drop)
    });
    let _ = turn.await;
}

#[builtins]
impl clj_jit::rt {
    /// Returns the Sec-WebSocket-Accept that answers a Sec-WebSocket-Key.
    fn websocket_accept_key(key: &str) -> String {
        derive_accept_key(key.as_bytes())
    }
}
