//! One client's requests, and the way back to it.

use std::io::{BufReader, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex};

use clj_runtime::heap::{blocking, lock, resting};

use crate::bencode::{Dictionary, Item, read_message};
use crate::operations;

pub const CIDER: &str = "cider/";

/// A message from a client.
#[derive(Clone)]
pub struct Request {
    fields: Arc<Dictionary>,
    client: Arc<Mutex<TcpStream>>,
}

impl Request {
    pub fn fields(&self) -> &Dictionary {
        &self.fields
    }

    /// The name of its operation. CIDER's own are known with and without their prefix.
    pub fn operation(&self) -> &str {
        let name = self.text("op").unwrap_or_default();
        name.strip_prefix(CIDER).unwrap_or(name)
    }

    pub fn field(&self, name: &str) -> Option<&Item> {
        self.fields.get(name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        if let Item::Text(text) = self.field(name)? { Some(text) } else { None }
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        if let Item::Integer(n) = self.field(name)? { (*n).try_into().ok() } else { None }
    }

    /// Sends one message that carries this one's `id` and `session`.
    pub fn reply<'a>(&self, entries: impl IntoIterator<Item = (&'a str, Item)>) {
        let echoed = ["id", "session"].into_iter().filter_map(|name| Some((name, self.field(name)?.clone())));
        let mut bytes = Vec::new();
        Item::dictionary(echoed.chain(entries)).encode(&mut bytes);
        // Evaluation goes on after a client has left, as its effects may still be wanted.
        let _client_gone = blocking(|| lock(&self.client).write_all(&bytes));
    }

    pub fn status(&self, words: &[&str]) {
        self.reply([("status", words.iter().copied().collect())]);
    }

    /// Sends the last message, which holds the answer.
    pub fn finish<'a>(&self, entries: impl IntoIterator<Item = (&'a str, Item)>) {
        self.reply(entries.into_iter().chain([("status", ["done"].into_iter().collect())]));
    }
}

pub fn serve(stream: TcpStream) {
    let Ok(writing) = stream.set_nodelay(true).and_then(|()| stream.try_clone()) else { return };
    let client = Arc::new(Mutex::new(writing));
    let mut input = BufReader::new(&stream);
    while let Ok(fields) = resting(|| read_message(&mut input)) {
        operations::perform(Request { fields: fields.into(), client: client.clone() });
    }
    let _already_closed = stream.shutdown(Shutdown::Both);
}
