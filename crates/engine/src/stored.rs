//! Machine code on disk. It is sealed with a checksum, since damaged code would run as anything.

use clj_backend::Artifact;
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use xxhash_rust::xxh3::xxh3_128;

/// A hash that stands for its value.
pub type Key = u128;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("a vector takes any output")
}

/// `contents` after their checksum.
pub fn seal(contents: &[u8]) -> Vec<u8> {
    [&xxh3_128(contents).to_le_bytes(), contents].concat()
}

/// What was sealed, if it is intact.
pub fn unseal(bytes: &[u8]) -> Option<&[u8]> {
    let (checksum, contents) = bytes.split_first_chunk()?;
    (u128::from_le_bytes(*checksum) == xxh3_128(contents)).then_some(contents)
}

/// One file of the code cache.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Batch<'a> {
    /// Its own key, so that a file under another's name is noticed.
    pub key: Key,
    /// Encoded artifacts, by the key of their graph.
    #[serde(borrow)]
    pub entries: Vec<(Key, &'a Bytes)>,
}

impl Batch<'_> {
    /// The bytes of its file.
    pub fn encode(&self) -> Vec<u8> {
        seal(&encode(self))
    }

    /// The batch in a file's bytes, if it is intact.
    pub fn decode(bytes: &[u8]) -> Option<Batch<'_>> {
        postcard::from_bytes(unseal(bytes)?).ok()
    }
}

/// The artifact in an entry of a batch.
pub fn decode_artifact(bytes: &[u8]) -> Option<Artifact<'_>> {
    postcard::from_bytes(bytes).ok()
}
