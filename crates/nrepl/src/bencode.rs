//! The wire format. The decoder reads a stream, and stops at the first byte that cannot belong to a
//! message, so that a request from a web page is dropped before its body is seen.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read};

/// The most bytes in one message.
const MAX_MESSAGE_BYTES: u64 = 32 << 20;
const MAX_DEPTH: usize = 32;
const MAX_DIGITS: usize = 20;

/// Items by name, as a message is.
pub type Dictionary = BTreeMap<String, Item>;

/// Any part of a message.
#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// `i1e`.
    Integer(i64),
    /// `1:a`, in UTF-8.
    Text(String),
    /// `l…e`.
    List(Vec<Item>),
    /// `d…e`.
    Dictionary(Dictionary),
}

impl From<&str> for Item {
    fn from(text: &str) -> Item {
        Item::Text(text.into())
    }
}

impl From<String> for Item {
    fn from(text: String) -> Item {
        Item::Text(text)
    }
}

impl<T: Into<Item>> FromIterator<T> for Item {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Item {
        Item::List(items.into_iter().map(Into::into).collect())
    }
}

impl Item {
    /// A dictionary of `entries`.
    pub fn dictionary<'a>(entries: impl IntoIterator<Item = (&'a str, Item)>) -> Item {
        Item::Dictionary(entries.into_iter().map(|(key, item)| (key.into(), item)).collect())
    }

    /// Appends its bytes to `out`.
    pub fn encode(&self, out: &mut Vec<u8>) {
        let text = |text: &str, out: &mut Vec<u8>| out.extend(format!("{}:{text}", text.len()).bytes());
        match self {
            Item::Integer(n) => return out.extend(format!("i{n}e").bytes()),
            Item::Text(own) => return text(own, out),
            Item::List(items) => {
                out.push(b'l');
                items.iter().for_each(|item| item.encode(out));
            }
            Item::Dictionary(entries) => {
                out.push(b'd');
                for (key, item) in entries {
                    text(key, out);
                    item.encode(out);
                }
            }
        }
        out.push(b'e');
    }
}

fn malformed() -> io::Error {
    io::ErrorKind::InvalidData.into()
}

struct Decoder<R>(io::Take<R>);

/// The next message.
pub fn read_message(input: impl BufRead) -> io::Result<Dictionary> {
    let mut decoder = Decoder(input.take(MAX_MESSAGE_BYTES));
    if decoder.skip(b'd')? { decoder.entries(1) } else { Err(malformed()) }
}

impl<R: BufRead> Decoder<R> {
    fn peek(&mut self) -> io::Result<u8> {
        self.0.fill_buf()?.first().copied().ok_or(io::ErrorKind::UnexpectedEof.into())
    }

    fn skip(&mut self, wanted: u8) -> io::Result<bool> {
        let is_next = self.peek()? == wanted;
        self.0.consume(usize::from(is_next));
        Ok(is_next)
    }

    fn number(&mut self, end: u8) -> io::Result<i64> {
        let mut digits = String::new();
        while !self.skip(end)? {
            match self.peek()? {
                digit @ (b'0'..=b'9' | b'-') if digits.len() < MAX_DIGITS => digits.push(digit.into()),
                _ => return Err(malformed()),
            }
            self.0.consume(1);
        }
        digits.parse().map_err(|_| malformed())
    }

    fn text(&mut self) -> io::Result<String> {
        let length = u64::try_from(self.number(b':')?)
            .ok()
            .filter(|&length| length <= self.0.limit())
            .ok_or_else(malformed)?;
        let text = io::read_to_string(self.0.by_ref().take(length))?;
        if text.len() as u64 == length { Ok(text) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    fn entries(&mut self, depth: usize) -> io::Result<Dictionary> {
        let mut entries = Dictionary::new();
        while !self.skip(b'e')? {
            entries.insert(self.text()?, self.item(depth)?);
        }
        Ok(entries)
    }

    fn item(&mut self, depth: usize) -> io::Result<Item> {
        if depth > MAX_DEPTH {
            Err(malformed())
        } else if self.skip(b'i')? {
            self.number(b'e').map(Item::Integer)
        } else if self.skip(b'd')? {
            self.entries(depth + 1).map(Item::Dictionary)
        } else if self.skip(b'l')? {
            let mut items = Vec::new();
            while !self.skip(b'e')? {
                items.push(self.item(depth + 1)?);
            }
            Ok(Item::List(items))
        } else {
            self.text().map(Item::Text)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_item(random: &mut fastrand::Rng, depth: usize) -> Item {
        match random.u8(..if depth == 0 { 2 } else { 4 }) {
            0 => Item::Integer(random.i64(..)),
            1 => Item::Text((0..random.usize(..6)).map(|_| random.char(..)).collect()),
            2 => (0..random.usize(..4)).map(|_| random_item(random, depth - 1)).collect(),
            _ => Item::dictionary(["a", "é", ""].map(|key| (key, random_item(random, depth - 1)))),
        }
    }

    #[test]
    fn a_message_reads_back_and_no_part_of_one_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let message = Item::dictionary([("op", random_item(&mut random, 3))]);
            let mut bytes = Vec::new();
            message.encode(&mut bytes);
            assert_eq!(Item::Dictionary(read_message(&bytes[..]).unwrap()), message);
            assert!(read_message(&bytes[..random.usize(..bytes.len())]).is_err());
        }
    }

    #[test]
    fn what_is_no_message_is_refused_without_waiting_for_more() {
        let deep = format!("d1:a{}", "l".repeat(40));
        for start in ["POST / HTTP/1.1", "download /", "l", "d99999999999:", "d-1:", "d1:ai1x", &deep] {
            assert_eq!(
                read_message(start.as_bytes()).unwrap_err().kind(),
                io::ErrorKind::InvalidData,
                "{start}"
            );
        }
    }
}
