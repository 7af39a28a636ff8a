//! The GZIP streams.

use std::io::{self, BufReader, Read, Write};

use clj_runtime::error::throw_new;
use clj_runtime::io::{ByteInput, ByteOutput, Filter, Sink, io_error};
use clj_runtime::{Ref, Result, Value, builtins, classes, throw};
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;

use super::{GZIP_INPUT_STREAM, GZIP_OUTPUT_STREAM, ZIP_EXCEPTION};

const MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The compressed bytes.
struct Compressed(ByteInput);

impl Read for Compressed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut bytes = Vec::new();
        self.0
            .read(buffer.len(), &mut bytes)
            .map_err(|thrown| io::Error::other(thrown.take().to_string()))?;
        bytes.as_slice().read(buffer)
    }
}

fn decompressing(source: &Value) -> Result<Ref<ByteInput>> {
    let source = ByteInput::of(source)?;
    match source.read_fully(MAGIC.len())? {
        start if start == MAGIC => source.unread(&start),
        start if start.len() < MAGIC.len() => return Err(throw!(EOF_EXCEPTION)),
        _ => return Err(throw_new(&ZIP_EXCEPTION, "Not in GZIP format".into())),
    }
    Ok(ByteInput::new(
        &GZIP_INPUT_STREAM,
        BufReader::new(MultiGzDecoder::new(Compressed(ByteInput::clone(&source)))),
    ))
}

struct Compressor {
    encoder: GzEncoder<Vec<u8>>,
    target: ByteOutput,
    is_finished: bool,
}

impl Compressor {
    fn send(&mut self, encoded: io::Result<()>) -> Result<()> {
        encoded.map_err(io_error)?;
        self.target.write(&std::mem::take(self.encoder.get_mut()))
    }
}

impl Filter for Compressor {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        if self.is_finished {
            return Err(throw!(IO_EXCEPTION, "write beyond end of stream"));
        }
        let encoded = self.encoder.write_all(bytes);
        self.send(encoded)
    }

    fn flush(&mut self) -> Result<()> {
        self.target.flush()
    }

    fn finish(&mut self) -> Result<()> {
        self.is_finished = true;
        let encoded = self.encoder.try_finish();
        self.send(encoded)
    }

    fn close(&mut self) -> Result<()> {
        self.target.close()
    }
}

fn compressing(target: &Value) -> Result<Ref<ByteOutput>> {
    let target = ByteOutput::of(target)?.view(&classes::OUTPUT_STREAM, false);
    let compressor = Compressor {
        encoder: GzEncoder::new(Vec::new(), Compression::default()),
        target,
        is_finished: false,
    };
    Ok(ByteOutput::new(&GZIP_OUTPUT_STREAM, Sink::Filter(Box::new(compressor))))
}

builtins! { pub static INPUT in "java.util.zip.GZIPInputStream";
    "new" {
        fn(source: &Value) -> Result<Ref<ByteInput>> { decompressing(source) }
        fn(source: &Value, size: i32) -> Result<Ref<ByteInput>> { decompressing(source) }
    }
}

builtins! { pub static OUTPUT in "java.util.zip.GZIPOutputStream";
    "new" {
        fn(target: &Value) -> Result<Ref<ByteOutput>> { compressing(target) }
        fn(target: &Value, size: i32) -> Result<Ref<ByteOutput>> { compressing(target) }
    }
    ".finish" { fn(this: &Value) -> Result<()> { ByteOutput::of(this)?.finish() } }
}
