//! `MessageDigest`.

use std::sync::Mutex;

use clj_runtime::error::throw_new;
use clj_runtime::heap::lock;
use clj_runtime::{
    Class, Object, Ref, Result, Trace, Value, array, builtins, heap_type, members, number, throw, vector,
};
use sha2::digest::{Digest, DynDigest};

use super::buffer;

clj_runtime::classes! {
    MESSAGE_DIGEST = "java.security.MessageDigest";
    NO_SUCH_ALGORITHM_EXCEPTION = "java.security.NoSuchAlgorithmException";
}

pub(super) fn no_such_algorithm(algorithm: &str, service: &str) -> clj_runtime::Thrown {
    throw_new(&NO_SUCH_ALGORITHM_EXCEPTION, format!("{algorithm} {service} not available").into())
}

/// A digest under way, which may be copied and passed to another thread.
trait State: DynDigest + Send {
    fn copy(&self) -> Box<dyn State>;
}

impl<T: DynDigest + Send + Clone + 'static> State for T {
    fn copy(&self) -> Box<dyn State> {
        Box::new(self.clone())
    }
}

type Start = fn() -> Box<dyn State>;

fn start<T: Digest + State + 'static>() -> Box<dyn State> {
    Box::new(T::new())
}

const ALGORITHMS: [(&str, Start); 13] = [
    ("MD2", start::<md2::Md2>),
    ("MD5", start::<md5::Md5>),
    ("SHA-1", start::<sha1::Sha1>),
    ("SHA-224", start::<sha2::Sha224>),
    ("SHA-256", start::<sha2::Sha256>),
    ("SHA-384", start::<sha2::Sha384>),
    ("SHA-512", start::<sha2::Sha512>),
    ("SHA-512/224", start::<sha2::Sha512_224>),
    ("SHA-512/256", start::<sha2::Sha512_256>),
    ("SHA3-224", start::<sha3::Sha3_224>),
    ("SHA3-256", start::<sha3::Sha3_256>),
    ("SHA3-384", start::<sha3::Sha3_384>),
    ("SHA3-512", start::<sha3::Sha3_512>),
];

#[derive(Trace)]
#[trace(plain)]
struct Hasher {
    algorithm: String,
    state: Mutex<Box<dyn State>>,
}

heap_type!(Hasher);

fn hasher(this: &Value) -> Result<&Ref<Hasher>> {
    this.expect(&MESSAGE_DIGEST)
}

fn update(this: &Value, bytes: &Value) -> Result<()> {
    let bytes = if number::is_number(bytes) {
        vec![number::to_byte(bytes)? as u8]
    } else if bytes.is_instance(&buffer::BYTE_BUFFER) {
        buffer::take_bytes(bytes)?
    } else {
        array::to_bytes(bytes)?
    };
    hasher(this).map(|hasher| lock(&hasher.state).update(&bytes))
}

fn digest(this: &Value) -> Result<Value> {
    Ok(array::from_bytes(&lock(&hasher(this)?.state).finalize_reset()))
}

impl Object for Hasher {
    const CLASS: Option<&'static Class> = Some(&MESSAGE_DIGEST);
}

#[members]
impl java::security::MessageDigest {
    fn get_instance(algorithm: &str) -> Result<Ref<Hasher>> {
        let spelling = |name: &str| name.to_uppercase().replace('-', "");
        let wanted = Some(spelling(algorithm)).filter(|name| name != "SHA").unwrap_or("SHA1".into());
        let (_, start) = ALGORITHMS
            .iter()
            .find(|(name, _)| spelling(name) == wanted)
            .ok_or_else(|| no_such_algorithm(algorithm, "MessageDigest"))?;
        Ok(Ref::new(Hasher { algorithm: algorithm.into(), state: Mutex::new(start()) }))
    }

    fn is_equal(ours: &Value, theirs: &Value) -> Result<bool> {
        // It looks at every byte, so that its time does not show where they differ.
        let (ours, theirs) = (array::to_bytes(ours)?, array::to_bytes(theirs)?);
        Ok(ours.len() == theirs.len()
            && ours.iter().zip(&theirs).fold(0, |difference, (x, y)| difference | (x ^ y)) == 0)
    }

    fn get_algorithm(this: &Value) -> Result<String> {
        Ok(hasher(this)?.algorithm.clone())
    }

    fn clone(this: &Value) -> Result<Ref<Hasher>> {
        let Hasher { algorithm, state } = &**hasher(this)?;
        Ok(Ref::new(Hasher { algorithm: algorithm.clone(), state: Mutex::new(lock(state).copy()) }))
    }

    fn get_digest_length(this: &Value) -> Result<i32> {
        Ok(lock(&hasher(this)?.state).output_size() as i32)
    }

    fn reset(this: &Value) -> Result<()> {
        digest(this).map(drop)
    }

    fn update(this: &Value, bytes: &Value) -> Result<()> {
        update(this, bytes)
    }

    #[overload]
    fn update_count(this: &Value, bytes: &Value, start: i32, count: i32) -> Result<()> {
        if i64::from(start) + i64::from(count) > array::length(bytes)? as i64 {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Input buffer too short"));
        }
        update(this, &clj_host::slice(bytes, start, count)?)
    }

    fn digest(this: &Value) -> Result<Value> {
        digest(this)
    }

    #[overload]
    fn digest_bytes(this: &Value, bytes: &Value) -> Result<Value> {
        update(this, bytes).and_then(|()| digest(this))
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns the names of the algorithms that MessageDigest has.
    fn digest_algorithms() -> Value {
        vector::from_iter(ALGORITHMS.map(|(name, _)| name.into()))
    }
}
