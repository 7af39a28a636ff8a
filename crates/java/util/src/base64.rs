//! `Base64`.

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{DecodeError, Engine, alphabet};
use clj_runtime::{
    Class, Object, Ref, Result, Trace, Value, array, builtins, heap_type, members, throw, vector,
};

use super::buffer::{self, BYTE, Buffer};
use super::int;

clj_runtime::classes! {
    BASE64 = "java.util.Base64";
    ENCODER = "java.util.Base64$Encoder";
    DECODER = "java.util.Base64$Decoder";
}

const MIME_LINE: usize = 76;

#[derive(Clone)]
enum Dialect {
    Basic,
    Url,
    /// It writes lines of a length, apart by a separator, and skips what is not of its alphabet.
    Mime(usize, Vec<u8>),
}

/// An encoder or a decoder.
#[derive(Clone, Trace)]
#[trace(plain)]
struct Codec {
    class: &'static Class,
    dialect: Dialect,
    pads: bool,
}

heap_type!(Codec);

impl Object for Codec {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }
}

fn new_codec(class: &'static Class, dialect: Dialect) -> Ref<Codec> {
    Ref::new(Codec { class, dialect, pads: true })
}

fn codec(this: &Value) -> Result<&Ref<Codec>> {
    this.expect(&ENCODER)
}

#[builtins]
impl clj_jit::rt {
    /// Returns the length of a line and the bytes between lines, if the encoder or decoder is for MIME, and else nil.
    fn base64_lines(coder: &Value) -> Result<Option<Value>> {
        let Dialect::Mime(length, separator) = &codec(coder)?.dialect else { return Ok(None) };
        Ok(Some(vector::from_iter([(*length).into(), array::from_bytes(separator)])))
    }
}

fn is_of_alphabet(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(byte)
}

impl Codec {
    fn engine(&self) -> GeneralPurpose {
        let lenient = GeneralPurposeConfig::new()
            .with_decode_allow_trailing_bits(true)
            .with_decode_padding_mode(DecodePaddingMode::Indifferent);
        let alphabet =
            if matches!(self.dialect, Dialect::Url) { &alphabet::URL_SAFE } else { &alphabet::STANDARD };
        GeneralPurpose::new(alphabet, lenient.with_encode_padding(self.pads))
    }

    fn encode(&self, bytes: &[u8]) -> Vec<u8> {
        let digits = self.engine().encode(bytes).into_bytes();
        match &self.dialect {
            Dialect::Mime(length, separator) => {
                digits.chunks(*length).collect::<Vec<_>>().join(&separator[..])
            }
            _ => digits,
        }
    }

    fn decode(&self, mut digits: Vec<u8>) -> Result<Vec<u8>> {
        if matches!(self.dialect, Dialect::Mime(..)) {
            digits.retain(is_of_alphabet);
        }
        let fault = |message: &str| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{message}");
        match self.engine().decode(&digits) {
            Ok(_) if digits.ends_with(b"=") && !digits.len().is_multiple_of(4) => {
                Err(fault("Input byte array has wrong 4-byte ending unit"))
            }
            Ok(bytes) => Ok(bytes),
            Err(DecodeError::InvalidByte(_, byte)) => {
                Err(fault(&format!("Illegal base64 character {byte:x}")))
            }
            Err(_) => Err(fault("Last unit does not have enough valid bits")),
        }
    }
}

/// What `convert` makes of the bytes of an array, a string or a buffer. For a buffer it gives a buffer.
fn converted(source: &Value, convert: impl FnOnce(Vec<u8>) -> Result<Vec<u8>>) -> Result<Value> {
    if source.is_a::<Buffer>() {
        let bytes = array::from_bytes(&convert(buffer::take_bytes(source)?)?);
        return Buffer::over(&BYTE, bytes, |shape| shape).map(Value::from);
    }
    let bytes = source.as_str().map_or_else(|| array::to_bytes(source), |text| Ok(text.into()))?;
    Ok(array::from_bytes(&convert(bytes)?))
}

fn write_into(target: &Value, bytes: &[u8], doing: &str) -> Result<i32> {
    if array::length(target)? < bytes.len() {
        return Err(throw!(
            ILLEGAL_ARGUMENT_EXCEPTION,
            "Output byte array is too small for {doing} all input bytes"
        ));
    }
    array::copy(&array::from_bytes(bytes), 0, target, 0, bytes.len()).map(|()| int(bytes.len()))
}

#[members]
impl java::util::Base64 {
    fn get_encoder() -> Ref<Codec> {
        new_codec(&ENCODER, Dialect::Basic)
    }

    fn get_url_encoder() -> Ref<Codec> {
        new_codec(&ENCODER, Dialect::Url)
    }

    fn get_mime_encoder() -> Ref<Codec> {
        new_codec(&ENCODER, Dialect::Mime(MIME_LINE, b"\r\n".into()))
    }

    #[overload]
    fn get_mime_encoder_with_lines(length: i32, separator: &Value) -> Result<Ref<Codec>> {
        let separator = array::to_bytes(separator)?;
        if let Some(byte) = separator.iter().find(|byte| is_of_alphabet(byte)) {
            return Err(throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "Illegal base64 line separator character 0x{byte:x}"
            ));
        }
        let dialect =
            if length < 4 { Dialect::Basic } else { Dialect::Mime(length as usize / 4 * 4, separator) };
        Ok(new_codec(&ENCODER, dialect))
    }

    fn get_decoder() -> Ref<Codec> {
        new_codec(&DECODER, Dialect::Basic)
    }

    fn get_url_decoder() -> Ref<Codec> {
        new_codec(&DECODER, Dialect::Url)
    }

    fn get_mime_decoder() -> Ref<Codec> {
        new_codec(&DECODER, Dialect::Mime(MIME_LINE, Vec::new()))
    }
}

#[members]
impl java::util::Base64::Encoder {
    fn without_padding(this: &Value) -> Result<Ref<Codec>> {
        Ok(Ref::new(Codec { pads: false, ..Codec::clone(codec(this)?) }))
    }

    fn encode_to_string(this: &Value, bytes: &Value) -> Result<String> {
        Ok(codec(this)?.encode(&array::to_bytes(bytes)?).into_iter().map(char::from).collect())
    }

    fn encode(this: &Value, source: &Value) -> Result<Value> {
        converted(source, |bytes| Ok(codec(this)?.encode(&bytes)))
    }

    #[overload]
    fn encode_into(this: &Value, bytes: &Value, target: &Value) -> Result<i32> {
        write_into(target, &codec(this)?.encode(&array::to_bytes(bytes)?), "encoding")
    }
}

#[members]
impl java::util::Base64::Decoder {
    fn decode(this: &Value, source: &Value) -> Result<Value> {
        converted(source, |digits| codec(this)?.decode(digits))
    }

    #[overload]
    fn decode_into(this: &Value, digits: &Value, target: &Value) -> Result<i32> {
        write_into(target, &codec(this)?.decode(array::to_bytes(digits)?)?, "decoding")
    }
}
