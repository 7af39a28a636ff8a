//! The byte offsets that generated code uses, each computed from the Rust type that it describes.

use std::mem::offset_of;

use crate::array::{Objects, Primitives};
use crate::context::Context;
use crate::function::{Closure, Lambda};
use crate::hashes::Hashes;
use crate::heap::{FreeLists, Header, HeapType, Kind};
use crate::list::List;
use crate::map::ArrayMap;
use crate::reference::Volatile;
use crate::seq::{ArrayCursor, ChunkedCons, Cons, LazySeq, LazyState, Slab, Walk};
use crate::user::{Instance, Record};
use crate::vector::{ChunkedCursor, Tuple, Vector};
use crate::{Guarded, Ref, Str, Value, Var};

/// The size of a value, and the unit of allocation.
pub const WORD: usize = size_of::<Value>();

/// An object's `i32` count.
pub const COUNT: usize = offset_of!(Header, count);
/// An object's `u16` kind.
pub const KIND: usize = offset_of!(Header, kind);
/// An object's `u8` marks.
pub const MARKS: usize = offset_of!(Header, marks);
/// The one of them which says that the cycle collector has listed it.
pub const LISTED: u8 = crate::heap::mark::LISTED;
/// The `u32` number of an object's items, which its capacity follows.
pub const LENGTH: usize = Ref::<Slab>::LEN;

/// The `u32` number of items that fit.
pub const CAPACITY: usize = LENGTH + size_of::<u32>();
/// What [some kinds](Kind::has_inline_hash) have there instead: an `i32` hash, which a change must zero.
pub const INLINE_HASH: usize = CAPACITY;

/// The address below which a context's stack pointer must not be.
pub const LIMIT: usize = offset_of!(Context, limit);

/// The head of a context's list of free blocks of this many words, if it keeps one.
pub fn free_list(words: usize) -> Option<usize> {
    let heads = offset_of!(Context, free_lists) + offset_of!(FreeLists, heads);
    (words <= crate::heap::MAX_POOLED_WORDS).then_some(heads + words * WORD)
}

/// How many more words a context's lists may take. While that is short, only the runtime may free a block.
pub const FREE_BUDGET: usize = offset_of!(Context, free_lists) + offset_of!(FreeLists, words_until_flush);

/// The closure that calls through a var jump to.
pub const VAR_CALLEE: usize = Ref::<Var>::BODY + offset_of!(Var, callee);
/// A var's root.
pub const VAR_ROOT: usize = Ref::<Var>::BODY + offset_of!(Var, root.cell.contents);
/// The same while it is lent, and otherwise zero.
pub const VAR_LOAN: usize = Ref::<Var>::BODY + offset_of!(Var, root.loan);
/// The context of the thread that keeps a var's root, if one does.
pub const VAR_KEEPER: usize = Ref::<Var>::BODY + offset_of!(Var, kept.keeper);
/// The root that it keeps.
pub const VAR_KEPT_ROOT: usize = Ref::<Var>::BODY + offset_of!(Var, kept.root);
/// A byte that is zero while a var's root may be read without its lock.
pub const VAR_ROOT_STATE: usize = Ref::<Var>::BODY + offset_of!(Var, root.cell.state);
/// A byte that is zero while a var holds the function it was built with.
pub const VAR_OVERRIDDEN: usize = Ref::<Var>::BODY + offset_of!(Var, overridden);

/// A closure's lambda.
pub const CLOSURE_LAMBDA: usize = Ref::<Closure>::BODY + offset_of!(Closure, lambda);

/// The class of an instance of any user type, which is the whole of its struct.
pub const INSTANCE_CLASS: usize = Ref::<Instance>::BODY;

/// A lambda's entry for this many arguments.
pub const fn lambda_entry(count: usize) -> usize {
    Ref::<Lambda>::BODY + offset_of!(Lambda, entries) + count * WORD
}

/// A type with values for items, which generated code may build.
#[derive(Clone, Copy)]
pub struct Container {
    /// Its kind.
    pub kind: Kind,
    /// Where its items start.
    pub items: usize,
}

/// A function value: its lambda, then its captures.
pub const CLOSURE: Container = Container::of::<Closure>();
/// A plain run of values.
pub const SLAB: Container = Container::of::<Slab>();
/// An instance of a `deftype` or `reify`: its class, then its items.
pub const INSTANCE: Container = Container::of::<Instance>();
/// An instance of a `defrecord`: its class, then its items.
pub const RECORD: Container = Container::of::<Record>();
/// A small vector: its metadata, then its items.
pub const TUPLE: Container = Container::of::<Tuple>();
/// A small map: its metadata, then its keys and values in turn.
pub const ARRAY_MAP: Container = Container::of::<ArrayMap>();

/// The most items in a tuple, or in a node of a vector's trie.
pub const VECTOR_WIDTH: usize = crate::vector::WIDTH;
/// A large vector's number of items.
pub const VECTOR_COUNT: usize = Ref::<Vector>::BODY + offset_of!(Vector, count);
/// The `u32` by which an index is shifted to choose a child of its root.
pub const VECTOR_SHIFT: usize = Ref::<Vector>::BODY + offset_of!(Vector, shift);
/// The slab at the root of its trie.
pub const VECTOR_ROOT: usize = Ref::<Vector>::BODY + offset_of!(Vector, root);
/// The slab of its last items.
pub const VECTOR_TAIL: usize = Ref::<Vector>::BODY + offset_of!(Vector, tail);

/// The item of a cons cell or a list.
pub const LINK_FIRST: usize = Ref::<Cons>::BODY + offset_of!(Cons, first);
/// The seq after it, or `nil`.
pub const LINK_MORE: usize = Ref::<Cons>::BODY + offset_of!(Cons, more);

/// The size of a cons cell, in words.
pub const CONS_WORDS: usize = Ref::<Cons>::ITEMS / WORD;

/// The kinds from the first of these to the second.
pub type Stretch = [Kind; 2];

/// The seqs that hold an item and the seq after it.
pub const LINKS: Stretch = [Kind::Cons, Kind::List];
/// The seqs that are an index into a run of items, which is a slab or a tuple.
pub const RUN_SEQS: Stretch = [Kind::ChunkedCons, Kind::ArraySeq];
/// Seqs that always have an item.
pub const NONEMPTY_SEQS: Stretch = [Kind::Cons, Kind::StringSeq];
/// Those, and the ones that may have none.
pub const SEQS: Stretch = [Kind::LazySeq, Kind::EmptyList];

/// The run of any of them.
pub const RUN: usize = Ref::<ChunkedCons>::BODY + offset_of!(ChunkedCons, chunk);
/// The index of its first item there.
pub const RUN_INDEX: usize = Ref::<ChunkedCons>::BODY + offset_of!(ChunkedCons, index);
/// The word of its hashes, which a step must zero.
pub const RUN_HASHES: usize = Ref::<ChunkedCons>::BODY + offset_of!(ChunkedCons, hashes);

const _: () = {
    let cursor = offset_of!(Walk<ArrayCursor>, cursor);
    assert!(offset_of!(Walk<ChunkedCursor>, cursor) == cursor && size_of::<Hashes>() == WORD);
    assert!(offset_of!(Walk<ArrayCursor>, hashes) == offset_of!(ChunkedCons, hashes));
    // Generated code makes a cons from its item, the seq after it, and a zero for its hashes.
    assert!(size_of::<Cons>() == 3 * WORD);
    let (run, index) = (offset_of!(ChunkedCons, chunk) - cursor, offset_of!(ChunkedCons, index) - cursor);
    assert!(offset_of!(ArrayCursor, slab) == run && offset_of!(ArrayCursor, index) == index);
    assert!(offset_of!(ChunkedCursor, run) == run && offset_of!(ChunkedCursor, index) == index);
    assert!(
        offset_of!(Cons, first) == offset_of!(List, first)
            && offset_of!(Cons, more) == offset_of!(List, more)
    );
    assert!(offset_of!(LazySeq, state) + offset_of!(Guarded<LazyState>, contents) == 0);
};

/// How many words of zeros follow the thunk in a new lazy seq.
pub const LAZY_ZEROS: usize = size_of::<LazySeq>() / WORD - 1;

/// The first word of a new object of this many words.
pub fn header(kind: Kind, words: usize) -> u64 {
    let pooled_words = free_list(words).map_or(0, |_| words as u64);
    1 | (kind as u64) << (8 * KIND) | pooled_words << (8 * offset_of!(Header, words))
}

const VOLATILE_CELL: usize = Ref::<Volatile>::BODY + offset_of!(Volatile, cell);
/// A volatile's value.
pub const VOLATILE_VALUE: usize = VOLATILE_CELL + offset_of!(Guarded<Value>, contents);
/// A byte that is zero while that may be used without its lock.
pub const VOLATILE_STATE: usize = VOLATILE_CELL + offset_of!(Guarded<Value>, state);

/// A string's `u32` number of UTF-16 units, which equals its [`LENGTH`] if it is ASCII.
pub const STRING_UNITS: usize = Ref::<Str>::BODY + offset_of!(Str, units);
/// Where its bytes start.
pub const STRING_BYTES: usize = Ref::<Str>::ITEMS;

/// The size of each cell in an array of objects.
pub const CELL: usize = size_of::<Guarded<Value>>();
/// A byte that is not zero if it may hold any value.
pub const HOLDS_ANY: usize = Ref::<Objects>::BODY + offset_of!(Objects, holds_any);
/// The value in its first cell.
pub const CELL_VALUE: usize = Ref::<Objects>::ITEMS + offset_of!(Guarded<Value>, contents);
/// A byte that is zero while that may be read without its lock.
pub const CELL_STATE: usize = Ref::<Objects>::ITEMS + offset_of!(Guarded<Value>, state);

/// Where a primitive array's elements start.
pub const ELEMENTS: usize = Ref::<Primitives<i64>>::ITEMS;

/// The types of element whose arrays generated code reads and writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[expect(missing_docs)]
pub enum Element {
    Long,
    Double,
    Int,
    Short,
    Byte,
    Char,
    Bool,
}

impl Element {
    const ALL: [Element; 7] = {
        use Element::*;
        [Long, Double, Int, Short, Byte, Char, Bool]
    };

    /// The kind of its arrays.
    pub fn kind(self) -> Kind {
        match self {
            Element::Long => Kind::Longs,
            Element::Double => Kind::Doubles,
            Element::Int => Kind::Ints,
            Element::Short => Kind::Shorts,
            Element::Byte => Kind::Bytes,
            Element::Char => Kind::Chars,
            Element::Bool => Kind::Booleans,
        }
    }

    /// The class of its arrays.
    pub fn array_class(self) -> &'static crate::Class {
        use crate::array::class::*;
        match self {
            Element::Long => &LONGS,
            Element::Double => &DOUBLES,
            Element::Int => &INTS,
            Element::Short => &SHORTS,
            Element::Byte => &BYTES,
            Element::Char => &CHARS,
            Element::Bool => &BOOLEANS,
        }
    }

    /// The one that Java spells so.
    pub fn named(name: &str) -> Option<Element> {
        let names = ["long", "double", "int", "short", "byte", "char", "boolean"];
        names.into_iter().position(|own| own == name).map(|index| Element::ALL[index])
    }

    /// The elements of the arrays of this class.
    pub fn of_array_class(class: &crate::Class) -> Option<Element> {
        Element::ALL.into_iter().find(|element| element.array_class() == class)
    }

    pub(super) fn of_kind(kind: u64) -> Option<Element> {
        Element::ALL.into_iter().find(|element| element.kind() as u64 == kind)
    }

    /// The one that `value` is an array of.
    pub fn of_array(value: &Value) -> Option<Element> {
        Element::of_kind(value.header()?.kind().into())
    }
}

impl Container {
    const fn of<T: HeapType>() -> Container {
        assert!(size_of::<T::Item>() == WORD);
        Container {
            kind: T::FIXED_KIND.expect("generated code names only fixed kinds"),
            items: Ref::<T>::ITEMS,
        }
    }

    /// The size in words of its struct.
    pub const fn struct_words(self) -> usize {
        (self.items - SLAB.items) / WORD
    }

    /// Where the item at `index` is.
    pub const fn item(self, index: usize) -> usize {
        self.items + index * WORD
    }

    /// The size in words of one with `count` items.
    pub const fn words(self, count: usize) -> usize {
        self.item(count) / WORD
    }

    /// The first two words of a new one with `count` items.
    pub fn preamble(self, count: usize) -> [u64; 2] {
        let capacity = if self.kind.has_inline_hash() { 0 } else { count as u64 };
        [header(self.kind, self.words(count)), capacity << 32 | count as u64]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layouts_that_code_relies_on_are_pinned() {
        assert_eq!((COUNT, KIND, LENGTH, LIMIT), (0, 4, 8, 0));
        assert_eq!((CLOSURE_LAMBDA, CLOSURE.items, SLAB.items, lambda_entry(0)), (16, 24, 16, 8));
        assert_eq!([SLAB, CLOSURE, INSTANCE, RECORD, TUPLE].map(Container::struct_words), [0, 1, 1, 1, 1]);
        assert_eq!((VECTOR_COUNT, VECTOR_SHIFT, LINK_FIRST, RUN_INDEX), (8, 16, 8, 24));
        assert_eq!((VAR_CALLEE, VAR_ROOT, VAR_ROOT_STATE, VAR_LOAN), (8, 16, 24, 32));
        assert_eq!((VAR_KEEPER, VAR_KEPT_ROOT, VAR_OVERRIDDEN), (48, 56, 64));
        assert_eq!((VOLATILE_VALUE, VOLATILE_STATE, ELEMENTS, Ref::<Primitives<i8>>::ITEMS), (8, 16, 16, 16));
        let size = |[first, last]: Stretch| last as u16 - first as u16 + 1;
        assert_eq!([LINKS, RUN_SEQS, NONEMPTY_SEQS, SEQS].map(size), [2, 3, 7, 9]);
        assert_eq!(SLAB.preamble(3), [1 | (Kind::Slab as u64) << 32 | 5 << 48, 3 << 32 | 3]);
        assert_eq!((TUPLE.preamble(3)[1], INLINE_HASH, RUN_HASHES), (3, 12, 8));
    }
}
