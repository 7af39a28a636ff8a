//! Data on its way to a socket. A pipe holds a bounded number of bytes, so a fast writer waits for a slow reader.
//!
//! It carries WebSocket messages. A streamed body is the same: binary messages, and then a close if it is whole.

use std::sync::Arc;
use std::task::{Context, Poll};

use clj_runtime::Result;
use clj_runtime::concurrent::Deadline;
use clj_runtime::io::ByteInput;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::CloseFrame;

use crate::network::wait;

const CAPACITY: usize = 1 << 20;
/// What a message counts for beyond its bytes, so that empty ones fill a pipe too.
const OVERHEAD: usize = 64;
const CHUNK: usize = 64 << 10;

type Parcel = (Message, Option<OwnedSemaphorePermit>);

#[derive(Clone)]
pub struct Inlet {
    parcels: UnboundedSender<Parcel>,
    room: Arc<Semaphore>,
}

pub struct Outlet(UnboundedReceiver<Parcel>);

pub fn pipe() -> (Inlet, Outlet) {
    let (parcels, receiver) = unbounded_channel();
    (Inlet { parcels, room: Arc::new(Semaphore::new(CAPACITY)) }, Outlet(receiver))
}

impl Inlet {
    /// Waits for room. Returns false if the reader has gone.
    pub fn send(&self, message: Message) -> Result<bool> {
        let size = (message.len() + OVERHEAD).min(CAPACITY) as u32;
        let room = wait(Deadline::NEVER, self.room.clone().acquire_many_owned(size))?;
        Ok(self.parcels.send((message, room.and_then(|room| room.ok()))).is_ok())
    }

    /// Sends the rest of `source`, each part as it comes. Returns false if the reader has gone.
    pub fn send_all(&self, source: &ByteInput) -> Result<bool> {
        loop {
            let mut chunk = Vec::new();
            if source.read(CHUNK, &mut chunk)? == 0 {
                return Ok(true);
            }
            if !self.send(Message::binary(chunk))? {
                return Ok(false);
            }
        }
    }

    /// Marks the end, without waiting.
    pub fn finish(&self, farewell: Option<CloseFrame>) -> bool {
        self.parcels.send((Message::Close(farewell), None)).is_ok()
    }
}

impl Outlet {
    pub fn poll_next(&mut self, context: &mut Context) -> Poll<Option<Message>> {
        self.0.poll_recv(context).map(|parcel| parcel.map(|(message, _room)| message))
    }
}
