//! `UUID`.

use clj_runtime::literal::Uuid;
use clj_runtime::{Ref, Result, Value, array, classes, members};
use md5::Digest;

fn uuid(value: &Value) -> Result<&Ref<Uuid>> {
    value.expect(&classes::UUID)
}

fn version(uuid: &Uuid) -> i32 {
    (uuid.high >> 12 & 0xf) as i32
}

fn time_based(this: &Value) -> Result<&Ref<Uuid>> {
    Some(uuid(this)?)
        .filter(|uuid| version(uuid) == 1)
        .ok_or_else(|| clj_runtime::throw!(UNSUPPORTED_OPERATION_EXCEPTION, "Not a time-based UUID"))
}

#[members]
impl java::util::UUID {
    fn new(high: i64, low: i64) -> Ref<Uuid> {
        Ref::new(Uuid { high, low })
    }

    #[name("randomUUID")]
    fn random_uuid() -> Result<Ref<Uuid>> {
        Uuid::random()
    }

    #[name("nameUUIDFromBytes")]
    fn name_uuid_from_bytes(name: &Value) -> Result<Ref<Uuid>> {
        Ok(Uuid::of_version(3, md5::Md5::digest(array::to_bytes(name)?).into()))
    }

    fn from_string(text: &str) -> Result<Ref<Uuid>> {
        Uuid::parse(text)
    }

    fn get_most_significant_bits(this: &Value) -> Result<i64> {
        Ok(uuid(this)?.high)
    }

    fn get_least_significant_bits(this: &Value) -> Result<i64> {
        Ok(uuid(this)?.low)
    }

    fn version(this: &Value) -> Result<i32> {
        Ok(version(uuid(this)?))
    }

    fn timestamp(this: &Value) -> Result<i64> {
        let high = time_based(this)?.high.cast_unsigned();
        Ok(((high & 0xfff) << 48 | (high >> 16 & 0xffff) << 32 | high >> 32).cast_signed())
    }

    fn clock_sequence(this: &Value) -> Result<i32> {
        Ok((time_based(this)?.low >> 48 & 0x3fff) as i32)
    }

    fn node(this: &Value) -> Result<i64> {
        Ok(time_based(this)?.low & 0xffff_ffff_ffff)
    }

    fn variant(this: &Value) -> Result<i32> {
        Ok([0, 0, 0, 0, 2, 2, 6, 7][(uuid(this)?.low as u64 >> 61) as usize])
    }
}
