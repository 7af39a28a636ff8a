//! Between UTF-16 indices and byte offsets, in strings that are not ASCII.

use super::{Str, utf16};
use crate::Ref;

/// The most units that a look-up walks over.
const STRIDE: usize = 16;

/// Where a character starts.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub(super) unit: usize,
    pub(super) byte: usize,
}

/// The unit and byte at which the character holding every [`STRIDE`]th unit starts.
pub(super) struct Index(Box<[(u32, u32)]>);

impl Index {
    fn of(text: &str) -> Box<Index> {
        let (mut marks, mut unit) = (Vec::new(), 0);
        for (byte, c) in text.char_indices() {
            let next = unit + utf16::width(c);
            if next > marks.len() * STRIDE {
                marks.push((unit as u32, byte as u32));
            }
            unit = next;
        }
        Box::new(Index(marks.into()))
    }
}

impl Ref<Str> {
    /// The mark that `choose` picks, or the start of a string too short to need an index.
    fn mark(&self, choose: impl FnOnce(&[(u32, u32)]) -> usize) -> Place {
        if self.len_utf16() <= STRIDE {
            return Place::default();
        }
        let marks = &self.index.get_or_init(|| Index::of(self.as_str())).0;
        let (unit, byte) = marks[choose(marks).min(marks.len() - 1)];
        Place { unit: unit as usize, byte: byte as usize }
    }

    /// The start of the character that holds the unit at `index`, or the end of the string.
    pub(super) fn place_of(&self, index: usize) -> Place {
        // Cutting a string near its start, or up to its end, builds no index.
        let mut place = match index {
            ..STRIDE => Place::default(),
            _ if index >= self.len_utf16() => {
                return Place { unit: self.len_utf16(), byte: self.as_str().len() };
            }
            _ => self.mark(|_| index / STRIDE),
        };
        for c in self.as_str()[place.byte..].chars() {
            if place.unit + utf16::width(c) > index {
                break;
            }
            place = Place { unit: place.unit + utf16::width(c), byte: place.byte + c.len_utf8() };
        }
        place
    }

    /// The offset of the character that holds the unit at `index`, or of the end.
    #[inline]
    pub fn byte_offset(&self, index: usize) -> usize {
        if self.is_ascii() { index.min(self.len_utf16()) } else { self.place_of(index).byte }
    }

    /// The UTF-16 index of the character that starts at `offset`.
    #[inline]
    pub fn unit_index(&self, offset: usize) -> usize {
        if self.is_ascii() {
            return offset;
        }
        let place = self.mark(|marks| marks.partition_point(|mark| mark.1 as usize <= offset) - 1);
        place.unit + utf16::len(&self.as_str()[place.byte..offset])
    }
}
