//! The GZIP streams.

use std::io::{self, BufRead, BufReader, Read, Write};

use clj_runtime::error::throw_new;
use clj_runtime::io::{Available, ByteInput, ByteOutput, Filter, Sink, io_error};
use clj_runtime::{Ref, Result, Value, classes, members, throw};
use flate2::Compression;
use flate2::bufread::GzDecoder;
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

/// As in Java, it has one byte available until a read has found its end, and what follows the last member is ignored.
struct Decompressed {
    /// The member that is being read, or `None` at the end.
    decoder: Option<GzDecoder<BufReader<Compressed>>>,
}

impl Read for Decompressed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            let count = decoder.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_another = decoder.get_mut().fill_buf()?.first() == MAGIC.first();
            let next =
                self.decoder.take().filter(|_| has_another).map(|ended| GzDecoder::new(ended.into_inner()));
            self.decoder = next.filter(|next| next.header().is_some());
        }
        Ok(0)
    }
}

impl Available for Decompressed {
    fn available(&mut self) -> io::Result<usize> {
        Ok(self.decoder.is_some().into())
    }
}

fn decompressing(source: &Value) -> Result<Ref<ByteInput>> {
    let source = ByteInput::of(source)?;
    match source.read_fully(MAGIC.len())? {
        start if start == MAGIC => source.unread(&start),
        start if start.len() < MAGIC.len() => return Err(throw!(EOF_EXCEPTION)),
        _ => return Err(throw_new(&ZIP_EXCEPTION, "Not in GZIP format".into())),
    }
    let decoder = Some(GzDecoder::new(BufReader::new(Compressed(ByteInput::clone(&source)))));
    Ok(ByteInput::new(&GZIP_INPUT_STREAM, BufReader::new(Decompressed { decoder })))
}

struct Compressor {
    encoder: GzEncoder<Vec<u8>>,
    target: ByteOutput,
    /// Whether a flush also sends what the encoder holds back.
    flushes_fully: bool,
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
        if self.flushes_fully && !self.is_finished {
            let encoded = self.encoder.flush();
            self.send(encoded)?;
        }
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

fn compressing(target: &Value, flushes_fully: bool) -> Result<Ref<ByteOutput>> {
    let target = ByteOutput::of(target)?.view(&classes::OUTPUT_STREAM, false);
    let compressor = Compressor {
        encoder: GzEncoder::new(Vec::new(), Compression::default()),
        target,
        flushes_fully,
        is_finished: false,
    };
    Ok(ByteOutput::new(&GZIP_OUTPUT_STREAM, Sink::Filter(Box::new(compressor))))
}

#[members]
impl java::util::zip::GZIPInputStream {
    fn new(source: &Value) -> Result<Ref<ByteInput>> {
        decompressing(source)
    }

    #[overload]
    fn new_with_size(source: &Value, _size: i32) -> Result<Ref<ByteInput>> {
        decompressing(source)
    }

    fn available(this: &Value) -> Result<i32> {
        Ok((ByteInput::of(this)?.available()? > 0).into())
    }
}

#[members]
impl java::util::zip::GZIPOutputStream {
    fn new(target: &Value) -> Result<Ref<ByteOutput>> {
        compressing(target, false)
    }

    #[overload]
    fn new_with_size_or_flush(target: &Value, size_or_flush: &Value) -> Result<Ref<ByteOutput>> {
        compressing(target, size_or_flush.is(&Value::TRUE))
    }

    #[overload]
    fn new_with_size_and_flush(target: &Value, _size: i32, flushes_fully: bool) -> Result<Ref<ByteOutput>> {
        compressing(target, flushes_fully)
    }

    fn finish(this: &Value) -> Result<()> {
        ByteOutput::of(this)?.finish()
    }
}
