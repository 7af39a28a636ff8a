//! `keys` and `vals`.

use super::{ArrayMap, HashMap, entry, entry_key, entry_value};
use crate::seq::{Cursor, Walk};
use crate::{Class, Result, Trace, Value, classes, heap_type, poll};

/// What a seq over a map gives for each pair.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Entry,
    Key,
    Value,
}

impl Part {
    #[inline]
    pub(crate) fn of(self, key: &Value, value: &Value) -> Value {
        match self {
            Part::Entry => entry(key.clone(), value.clone()),
            Part::Key => key.clone(),
            Part::Value => value.clone(),
        }
    }

    /// The class of such a seq, given the class of the map's seq of entries.
    pub(crate) fn class(self, of_entries: &'static Class) -> &'static Class {
        match self {
            Part::Entry => of_entries,
            Part::Key => &classes::KEY_SEQ,
            Part::Value => &classes::VAL_SEQ,
        }
    }
}

/// `keys`.
pub fn keys(map: Value) -> Result<Value> {
    project(map, Part::Key)
}

/// `vals`.
pub fn vals(map: Value) -> Result<Value> {
    project(map, Part::Value)
}

fn project(map: Value, part: Part) -> Result<Value> {
    match map.try_cast::<ArrayMap>().map_err(Value::try_cast::<HashMap>) {
        Ok(array) => Ok(array.seq_of(part)),
        Err(Ok(hashed)) => Ok(hashed.seq_of(part)),
        Err(Err(other)) => {
            Ok(other.seq()?.non_nil().map(|entries| Projection { entries, part }.into_seq()).into())
        }
    }
}

/// A position in any seq of map entries.
#[derive(Clone, Trace)]
struct Projection {
    entries: Value,
    #[trace(plain)]
    part: Part,
}

type ProjectedSeq = Walk<Projection>;
heap_type!(ProjectedSeq);

impl Cursor for Projection {
    fn class(&self) -> &'static Class {
        self.part.class(&classes::A_SEQ)
    }

    fn current(&self) -> Result<Value> {
        poll()?;
        let entry = self.entries.first()?;
        match self.part {
            Part::Entry => Ok(entry),
            Part::Key => entry_key(&entry),
            Part::Value => entry_value(&entry),
        }
    }

    fn advance(&mut self) -> Result<bool> {
        poll()?;
        self.entries = self.entries.take().next()?;
        Ok(!self.entries.is_nil())
    }
}
