//! `java.util.UUID`, which `#uuid` reads as.

use std::fmt::Write;

use crate::print::Printer;
use crate::{Class, Object, Ref, Result, Text, Trace, Value, classes, heap_type, number, throw};

/// How many hexadecimal digits each group has.
const GROUPS: [u32; 5] = [8, 4, 4, 4, 12];

/// A UUID. Java orders them by their halves, signed.
#[derive(PartialEq, Eq, PartialOrd, Ord, Trace)]
#[trace(plain)]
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
        thread_local! {
            /// The system is asked for many at once, since a call takes longer than all the rest.
            static UNUSED: std::cell::RefCell<Vec<[u8; 16]>> = const { std::cell::RefCell::new(Vec::new()) };
        }
        UNUSED.with_borrow_mut(|unused| {
            if unused.is_empty() {
                let mut batch = vec![[0; 16]; 32];
                getrandom::fill(batch.as_flattened_mut())
                    .map_err(|error| throw!(INTERNAL_ERROR, "No source of randomness: {error}"))?;
                *unused = batch;
            }
            Ok(Uuid::of_version(4, unused.pop().unwrap_or_default()))
        })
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
        let bytes = [this.high, this.low].map(i64::to_be_bytes);
        let mut digits = bytes.as_flattened().iter().flat_map(|byte| [byte >> 4, byte & 15]);
        for (index, length) in GROUPS.into_iter().enumerate() {
            out.extend((index > 0).then_some('-'));
            out.extend(digits.by_ref().take(length as usize).flat_map(|it| char::from_digit(it.into(), 16)));
        }
        Ok(())
    }

    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        let _ = write!(printer.text(), "#uuid \"{}\"", this.as_value());
        Ok(())
    }
}
