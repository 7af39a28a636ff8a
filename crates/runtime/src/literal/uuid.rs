//! `java.util.UUID`, which `#uuid` reads as.

use std::fmt::Write;

use crate::print::Printer;
use crate::{Class, Object, Ref, Result, Text, Value, Visitor, classes, heap_type, number, throw};

/// How many hexadecimal digits each group has.
const GROUPS: [u32; 5] = [8, 4, 4, 4, 12];

/// A UUID. Java orders them by their halves, signed.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Uuid {
    /// The most significant half.
    pub high: i64,
    /// The least significant half.
    pub low: i64,
}

heap_type!(Uuid);

impl Uuid {
    fn from_bits(bits: u128) -> Ref<Uuid> {
        Ref::new(Uuid { high: (bits >> 64) as i64, low: bits as i64 })
    }

    /// A version 4 UUID from the system's secure source.
    pub fn random() -> Result<Ref<Uuid>> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)
            .map_err(|error| throw!(INTERNAL_ERROR, "No source of randomness: {error}"))?;
        Ok(Uuid::of_version(4, bytes))
    }

    /// The UUID of `bytes`, with the bits set that give its version and variant.
    pub fn of_version(version: u8, mut bytes: [u8; 16]) -> Ref<Uuid> {
        bytes[6] = bytes[6] & 0x0f | version << 4;
        bytes[8] = bytes[8] & 0x3f | 0x80;
        Uuid::from_bits(u128::from_be_bytes(bytes))
    }

    /// `UUID.fromString`, which pads a short group and cuts a long one.
    pub fn parse(text: &str) -> Result<Ref<Uuid>> {
        if text.len() > 36 {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "UUID string too large"));
        }
        if text.split('-').count() != GROUPS.len() {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Invalid UUID string: {text}"));
        }
        let bits = text.split('-').zip(GROUPS).try_fold(0, |bits, (group, digits)| {
            let number = i64::from_str_radix(group, 16).map_err(|_| {
                let index = group.find(|c: char| !c.is_ascii_hexdigit()).unwrap_or(0);
                throw!(NUMBER_FORMAT_EXCEPTION, "Error at index {index} in: \"{group}\"")
            })?;
            Ok(bits << (4 * digits) | number as u128 & ((1 << (4 * digits)) - 1))
        });
        bits.map(Uuid::from_bits)
    }

    /// The value of `#uuid form`.
    pub fn read(form: &Value) -> Result<Value> {
        let text = form
            .as_str()
            .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "#uuid data reader expected string"))?;
        Uuid::parse(text).map(Value::from)
    }
}

impl Object for Uuid {
    const CLASS: Option<&'static Class> = Some(&classes::UUID);

    fn visit(&self, _: &mut Visitor) {}

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Uuid>().is_some_and(|other| **this == **other))
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(number::fold_halves(this.high ^ this.low))
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        Ok(Uuid::cmp(this, other.expect::<Uuid>(&classes::UUID)?) as i32)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let hex = format!("{:016x}{:016x}", this.high, this.low);
        let _ = write!(out, "{}-{}-{}-{}-{}", &hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]);
        Ok(())
    }

    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        let _ = write!(printer.text(), "#uuid \"{}\"", this.as_value());
        Ok(())
    }
}
