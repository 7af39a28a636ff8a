//! `Base64`, `HexFormat` and `MessageDigest`.

use std::sync::Mutex;

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use clj_runtime::classes::{EXCEPTION, OBJECT};
use clj_runtime::error::throw_new;
use clj_runtime::heap::lock;
use clj_runtime::literal::Uuid;
use clj_runtime::{Class, Object, Ref, Result, Value, Visitor, array, builtins, heap_type, number, throw};
use sha2::digest::{Digest, DynDigest};

clj_runtime::classes! { pub(crate) static CLASSES;
    class BASE64 = "java.util.Base64": OBJECT;
    class ENCODER = "java.util.Base64$Encoder": OBJECT;
    class DECODER = "java.util.Base64$Decoder": OBJECT;
    class HEX_FORMAT = "java.util.HexFormat": OBJECT;
    class MESSAGE_DIGEST = "java.security.MessageDigest": OBJECT;
    class NO_SUCH_ALGORITHM_EXCEPTION = "java.security.NoSuchAlgorithmException": EXCEPTION;
}

/// A Base64 encoder or decoder, or a `HexFormat`.
#[derive(Clone, Copy)]
struct Codec {
    class: &'static Class,
    /// The URL alphabet, or upper case.
    is_variant: bool,
    pads: bool,
}

heap_type!(Codec);

fn new_codec(class: &'static Class, is_variant: bool) -> Ref<Codec> {
    Ref::new(Codec { class, is_variant, pads: true })
}

fn codec(this: &Value) -> Result<Codec> {
    Ok(**this.expect::<Codec>(&ENCODER)?)
}

fn engine(this: &Value) -> Result<GeneralPurpose> {
    let Codec { is_variant, pads, .. } = codec(this)?;
    let lenient = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent);
    Ok(GeneralPurpose::new(
        if is_variant { &alphabet::URL_SAFE } else { &alphabet::STANDARD },
        lenient.with_encode_padding(pads),
    ))
}

impl Object for Codec {
    fn class(this: &Ref<Self>) -> &'static Class {
        this.class
    }

    fn visit(&self, _: &mut Visitor) {}
}

builtins! { pub static BASE64_CODECS in "java.util.Base64";
    "getEncoder" { fn() -> Ref<Codec> { new_codec(&ENCODER, false) } }
    "getUrlEncoder" { fn() -> Ref<Codec> { new_codec(&ENCODER, true) } }
    "getDecoder" { fn() -> Ref<Codec> { new_codec(&DECODER, false) } }
    "getUrlDecoder" { fn() -> Ref<Codec> { new_codec(&DECODER, true) } }
}

builtins! { pub static ENCODING in "java.util.Base64$Encoder";
    ".withoutPadding" {
        fn(this: &Value) -> Result<Ref<Codec>> { Ok(Ref::new(Codec { pads: false, ..codec(this)? })) }
    }
    ".encodeToString" {
        fn(this: &Value, bytes: &Value) -> Result<String> {
            Ok(engine(this)?.encode(array::to_bytes(bytes)?))
        }
    }
    ".encode" {
        fn(this: &Value, bytes: &Value) -> Result<Value> {
            Ok(array::from_bytes(engine(this)?.encode(array::to_bytes(bytes)?).as_bytes()))
        }
    }
}

builtins! { pub static DECODING in "java.util.Base64$Decoder";
    ".decode" {
        fn(this: &Value, encoded: &Value) -> Result<Value> {
            let encoded =
                encoded.as_str().map_or_else(|| array::to_bytes(encoded), |text| Ok(text.into()))?;
            engine(this)?.decode(encoded).map(|bytes| array::from_bytes(&bytes)).map_err(
                |error| match error {
                    base64::DecodeError::InvalidByte(_, byte) => {
                        throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Illegal base64 character {byte:x}")
                    }
                    _ => throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Last unit does not have enough valid bits"),
                },
            )
        }
    }
}

builtins! { pub static HEX in "java.util.HexFormat";
    "of" { fn() -> Ref<Codec> { new_codec(&HEX_FORMAT, false) } }
    ".withUpperCase" { fn(this: &Value) -> Ref<Codec> { new_codec(&HEX_FORMAT, true) } }
    ".formatHex" {
        fn(this: &Value, bytes: &Value) -> Result<String> {
            let digits: String = array::to_bytes(bytes)?.iter().map(|byte| format!("{byte:02x}")).collect();
            Ok(if codec(this)?.is_variant { digits.to_uppercase() } else { digits })
        }
    }
    ".parseHex" {
        fn(this: &Value, text: &str) -> Result<Value> {
            let digit = |c: char| {
                c.to_digit(16).ok_or_else(|| {
                    throw!(NUMBER_FORMAT_EXCEPTION, "not a hexadecimal digit: \"{c}\" = {}", c as u32)
                })
            };
            match text.chars().map(digit).collect::<Result<Vec<_>>>()?.as_chunks() {
                (pairs, []) => Ok(array::from_bytes(
                    &pairs.iter().map(|[high, low]| (high * 16 + low) as u8).collect::<Vec<_>>(),
                )),
                _ => Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "string length not even: {}", text.len())),
            }
        }
    }
}

struct Hasher {
    algorithm: String,
    state: Mutex<Box<dyn DynDigest + Send>>,
}

heap_type!(Hasher);

fn hasher(this: &Value) -> Result<&Ref<Hasher>> {
    this.expect(&MESSAGE_DIGEST)
}

fn update(this: &Value, bytes: &Value) -> Result<()> {
    let bytes =
        if number::is_number(bytes) { vec![number::to_byte(bytes)? as u8] } else { array::to_bytes(bytes)? };
    hasher(this).map(|hasher| lock(&hasher.state).update(&bytes))
}

fn digest(this: &Value) -> Result<Value> {
    Ok(array::from_bytes(&lock(&hasher(this)?.state).finalize_reset()))
}

impl Object for Hasher {
    fn class(_: &Ref<Self>) -> &'static Class {
        &MESSAGE_DIGEST
    }

    fn visit(&self, _: &mut Visitor) {}
}

builtins! { pub static DIGESTS in "java.security.MessageDigest";
    "getInstance" {
        fn(algorithm: &str) -> Result<Ref<Hasher>> {
            let state: Box<dyn DynDigest + Send> = match algorithm.to_uppercase().replace('-', "").as_str() {
                "MD5" => Box::new(md5::Md5::new()),
                "SHA" | "SHA1" => Box::new(sha1::Sha1::new()),
                "SHA224" => Box::new(sha2::Sha224::new()),
                "SHA256" => Box::new(sha2::Sha256::new()),
                "SHA384" => Box::new(sha2::Sha384::new()),
                "SHA512" => Box::new(sha2::Sha512::new()),
                _ => {
                    return Err(throw_new(
                        &NO_SUCH_ALGORITHM_EXCEPTION,
                        format!("{algorithm} MessageDigest not available").into(),
                    ));
                }
            };
            Ok(Ref::new(Hasher { algorithm: algorithm.into(), state: Mutex::new(state) }))
        }
    }
    "isEqual" {
        fn(ours: &Value, theirs: &Value) -> Result<bool> {
            // It looks at every byte, so that its time does not show where they differ.
            let (ours, theirs) = (array::to_bytes(ours)?, array::to_bytes(theirs)?);
            Ok(ours.len() == theirs.len()
                && ours.iter().zip(&theirs).fold(0, |difference, (x, y)| difference | (x ^ y)) == 0)
        }
    }
    ".getAlgorithm" { fn(this: &Value) -> Result<String> { Ok(hasher(this)?.algorithm.clone()) } }
    ".getDigestLength" {
        fn(this: &Value) -> Result<i32> { Ok(lock(&hasher(this)?.state).output_size() as i32) }
    }
    ".reset" { fn(this: &Value) -> Result<()> { digest(this).map(drop) } }
    ".update" {
        fn(this: &Value, bytes: &Value) -> Result<()> { update(this, bytes) }
        fn(this: &Value, bytes: &Value, start: i32, count: i32) -> Result<()> {
            update(this, &crate::io::slice(bytes, start, count)?)
        }
    }
    ".digest" {
        fn(this: &Value) -> Result<Value> { digest(this) }
        fn(this: &Value, bytes: &Value) -> Result<Value> { update(this, bytes).and_then(|()| digest(this)) }
    }
}

builtins! { pub static NAMED_UUIDS in "java.util.UUID";
    "nameUUIDFromBytes" {
        fn(name: &Value) -> Result<Ref<Uuid>> {
            Ok(Uuid::of_version(3, md5::Md5::digest(array::to_bytes(name)?).into()))
        }
    }
}
