//! The steps of compressing and checksumming, on which the prelude builds `java.util.zip`.

use std::sync::Mutex;

use clj_runtime::error::throw_new;
use clj_runtime::heap::lock;
use clj_runtime::{Class, Object, Ref, Result, Trace, Value, array, builtins, heap_type, vector};
use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

use super::*;

/// The most that a step reads or writes.
const CHUNK: i32 = 64 << 10;

#[derive(Trace)]
#[trace(plain)]
enum Codec {
    Deflating(Mutex<Compress>),
    Inflating(Mutex<Decompress>),
}

heap_type!(Codec);

impl Object for Codec {
    const CLASS: Option<&'static Class> = Some(&OBJECT);
}

impl Codec {
    /// Gives how much of `input` it has used, how much of `output` it has filled, and whether the data has ended.
    fn step(
        &self,
        input: &[u8],
        output: &mut [u8],
        flush: FlushCompress,
    ) -> std::result::Result<(u64, u64, bool), String> {
        match self {
            Codec::Deflating(state) => {
                let state = &mut *lock(state);
                let (used, made) = (state.total_in(), state.total_out());
                let status = state.compress(input, output, flush).map_err(|error| error.to_string())?;
                Ok((state.total_in() - used, state.total_out() - made, status == Status::StreamEnd))
            }
            Codec::Inflating(state) => {
                let state = &mut *lock(state);
                let (used, made) = (state.total_in(), state.total_out());
                let status = (state.decompress(input, output, FlushDecompress::None))
                    .map_err(|error| error.message().unwrap_or("invalid compressed data").to_owned())?;
                Ok((state.total_in() - used, state.total_out() - made, status == Status::StreamEnd))
            }
        }
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns a codec that compresses at level, or decompresses if that is nil. Raw data has no zlib header.
    fn new_codec(level: &Value, is_raw: bool) -> Result<Ref<Codec>> {
        if level.is_nil() {
            return Ok(Ref::new(Codec::Inflating(Mutex::new(Decompress::new(!is_raw)))));
        }
        let level = match clj_runtime::number::to_int(level)? {
            level @ 0..=9 => Compression::new(level as u32),
            _ => Compression::default(),
        };
        Ok(Ref::new(Codec::Deflating(Mutex::new(Compress::new(level, !is_raw)))))
    }

    /// Passes some of a range of the array input through codec, making at most room bytes. flush is zlib's number.
    /// Returns how many bytes it used, an array of those that it made, and whether the data has ended.
    fn run_codec(
        codec: &Value,
        input: &Value,
        start: i32,
        count: i32,
        room: i32,
        flush: i32,
    ) -> Result<Value> {
        let flush = match flush {
            _ if count > CHUNK => FlushCompress::None,
            2 => FlushCompress::Sync,
            3 => FlushCompress::Full,
            4 => FlushCompress::Finish,
            _ => FlushCompress::None,
        };
        let input = array::to_bytes(&slice(input, start, count.min(CHUNK))?)?;
        let mut output = vec![0; room.clamp(0, CHUNK) as usize];
        let (used, made, has_ended) = (codec.expect::<Codec>(&OBJECT)?.step(&input, &mut output, flush))
            .map_err(|problem| throw_new(&DATA_FORMAT_EXCEPTION, problem.into()))?;
        Ok(vector::from_iter([
            (used as i64).into(),
            array::from_bytes(&output[..made as usize]),
            has_ended.into(),
        ]))
    }

    /// Returns the CRC-32 of some data and then a range of the array bytes, given that of the data.
    fn crc32(sum: i64, bytes: &Value, start: i32, count: i32) -> Result<i64> {
        let mut hasher = crc32fast::Hasher::new_with_initial(sum as u32);
        hasher.update(&array::to_bytes(&slice(bytes, start, count)?)?);
        Ok(hasher.finalize().into())
    }

    /// The same for Adler-32.
    fn adler32(sum: i64, bytes: &Value, start: i32, count: i32) -> Result<i64> {
        let mut hasher = adler2::Adler32::from_checksum(sum as u32);
        hasher.write_slice(&array::to_bytes(&slice(bytes, start, count)?)?);
        Ok(hasher.checksum().into())
    }
}
