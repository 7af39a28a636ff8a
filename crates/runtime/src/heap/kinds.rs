//! From the kind in an object's header to its type's table of operations.
//!
//! The types listed here have fixed kinds, so that a test for one compares with a constant and
//! generated code can name them. Any other type declares itself with [`heap_type!`](crate::heap_type)
//! and gets a kind when it is first allocated.

use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use super::{Header, Holdings, Ref, Trace, Visitor, checking, lock};
use crate::object::Operations;
use crate::{Class, Object, Value};

const MAX_KINDS: usize = 512;

/// A Rust type whose values can live on the counted heap.
///
/// # Safety
/// No two types may report the same kind. Use [`heap_type!`](crate::heap_type).
pub unsafe trait HeapType: Trace + Sized + 'static {
    /// What follows the struct in the same allocation: `()` for nothing.
    type Item: Trace;
    /// The kind of this type's objects.
    fn kind() -> u16;
    /// The same, or a kind that no object has if none was ever allocated.
    fn kind_if_used() -> u16;
    /// The kind, if it is fixed.
    const FIXED_KIND: Option<Kind> = None;
    /// The opposite of [`Object::LISTS_ITSELF`].
    const IS_LISTED_WHEN_MADE: bool;
}

/// What the runtime can do with any object of one kind.
pub(crate) struct Type {
    pub(super) destroy: unsafe extern "C" fn(*mut Header),
    pub(super) visit: unsafe fn(&Value, &mut Visitor),
    pub(crate) operations: Operations,
}

impl Type {
    const fn of<T: Object>() -> Type {
        Type {
            destroy: Ref::<T>::destroy,
            visit: Ref::<T>::visit_children,
            operations: Operations::of::<T>(),
        }
    }
}

impl Kind {
    /// Whether its objects keep their hash where others keep their capacity, and so need no word for it.
    pub const fn has_inline_hash(self) -> bool {
        matches!(self, Kind::Tuple | Kind::ArrayMap | Kind::Record)
    }
}

macro_rules! fixed_kinds {
    ($($name:ident = $type:ty $([$item:ty])?,)*) => {
        /// The kinds that are known when compiling.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u16)]
        pub enum Kind {
            $(#[doc = concat!("`", stringify!($type), "`.")] $name,)*
        }

        impl Kind {
            /// Each kind, with the class of its objects if they all have the same.
            pub(crate) const CLASSES: &[(Kind, Option<&'static Class>)] = &[$((Kind::$name, <$type>::CLASS)),*];
        }

        const FIXED_KINDS: usize = Kind::CLASSES.len();

        static TYPES: [AtomicPtr<Type>; MAX_KINDS] = {
            let mut types = [const { AtomicPtr::new(std::ptr::null_mut()) }; MAX_KINDS];
            $(types[Kind::$name as usize] = {
                static TYPE: Type = Type::of::<$type>();
                AtomicPtr::new((&raw const TYPE).cast_mut())
            };)*
            types
        };

        $(
            // SAFETY: each type in the list has its own variant.
            unsafe impl HeapType for $type {
                type Item = $crate::item_type!($($item)?);
                const FIXED_KIND: Option<Kind> = Some(Kind::$name);
                const IS_LISTED_WHEN_MADE: bool = !<$type>::LISTS_ITSELF;
                #[inline(always)]
                fn kind() -> u16 {
                    Kind::$name as u16
                }
                #[inline(always)]
                fn kind_if_used() -> u16 {
                    Kind::$name as u16
                }
            }
        )*
    };
}

fixed_kinds! {
    Freed = Freed,
    BoxedLong = crate::value::BoxedLong,
    BoxedDouble = crate::value::BoxedDouble,
    Class = crate::class::ClassObject,
    Closure = crate::function::Closure[super::Capture],
    Lambda = crate::function::Lambda,
    Instance = crate::user::Instance[Value],
    Record = crate::user::Record[Value],
    Volatile = crate::reference::Volatile,
    Keyword = crate::Keyword,
    Symbol = crate::Symbol,
    Str = crate::Str[u8],

    Slab = crate::seq::Slab[Value],
    ChunkBuffer = crate::seq::ChunkBuffer,
    // Generated code tests for stretches of the seqs.
    LazySeq = crate::seq::LazySeq,
    Cons = crate::seq::Cons,
    List = crate::list::List,
    ChunkedCons = crate::seq::ChunkedCons,
    VectorSeq = crate::vector::VectorSeq,
    ArraySeq = crate::seq::ArraySeq,
    LongRange = crate::seq::LongRange,
    StringSeq = crate::seq::StringSeq,
    EmptyList = crate::list::EmptyList,
    Tuple = crate::vector::Tuple[Value],
    Vector = crate::vector::Vector,
    ArrayMap = crate::map::ArrayMap[Value],
    HashMap = crate::map::HashMap,
    HashNode = crate::map::hamt::Node[Value],
    HashSet = crate::set::HashSet,
    Transient = crate::transient::Transient,
    Reduced = crate::reduce::Reduced,
    Longs = crate::array::Primitives<i64>[AtomicU64],
    Ints = crate::array::Primitives<i32>[AtomicU32],
    Shorts = crate::array::Primitives<i16>[AtomicU16],
    Bytes = crate::array::Primitives<i8>[AtomicU8],
    Doubles = crate::array::Primitives<f64>[AtomicU64],
    Floats = crate::array::Primitives<f32>[AtomicU32],
    Chars = crate::array::Primitives<u16>[AtomicU16],
    Booleans = crate::array::Primitives<bool>[AtomicU8],
    Objects = crate::array::Objects[crate::Guarded<Value>],
}

/// The table for the kind in a live object's header.
#[inline(always)]
pub(crate) fn type_of(kind: u16) -> &'static Type {
    // SAFETY: a kind is registered before the first object that has it is made.
    unsafe { &*TYPES.get_unchecked(kind as usize).load(Relaxed) }
}

/// The operations of a kind, if any type has it.
pub(crate) fn operations_of(kind: u16) -> Option<&'static Operations> {
    // SAFETY: an entry is null, or points to a table that lasts for ever.
    unsafe { TYPES.get(usize::from(kind))?.load(Acquire).as_ref() }.map(|table| &table.operations)
}

/// The kind of one type declared with [`heap_type!`](crate::heap_type).
#[doc(hidden)]
pub struct LazyKind(AtomicU16);

impl LazyKind {
    const UNUSED: u16 = u16::MAX;

    #[expect(clippy::new_without_default, reason = "only made in statics")]
    pub const fn new() -> LazyKind {
        LazyKind(AtomicU16::new(Self::UNUSED))
    }

    #[inline(always)]
    pub fn peek(&self) -> u16 {
        self.0.load(Acquire)
    }

    #[inline(always)]
    pub fn get<T: Object>(&self) -> u16 {
        match self.peek() {
            Self::UNUSED => self.register(const { &Type::of::<T>() }),
            kind => kind,
        }
    }

    #[cold]
    fn register(&self, table: &'static Type) -> u16 {
        static NEXT: Mutex<usize> = Mutex::new(FIXED_KINDS);
        let mut next = lock(&NEXT);
        if self.peek() == Self::UNUSED {
            TYPES[*next].store((table as *const Type).cast_mut(), Release);
            self.0.store(*next as u16, Release);
            *next += 1;
        }
        self.peek()
    }
}

/// Lets a type that implements [`Object`] live on the heap: `heap_type!(Atom)`, or
/// `heap_type!(Node[Value])` for one with items after it.
#[macro_export]
macro_rules! heap_type {
    ($type:ident $([$item:ty])?) => {
        const _: () = {
            static KIND: $crate::heap::LazyKind = $crate::heap::LazyKind::new();
            #[allow(unsafe_code)]
            // SAFETY: `KIND` belongs to this type alone.
            unsafe impl $crate::heap::HeapType for $type {
                type Item = $crate::item_type!($($item)?);
                const IS_LISTED_WHEN_MADE: bool = !<$type as $crate::Object>::LISTS_ITSELF;
                #[inline(always)]
                fn kind() -> u16 {
                    KIND.get::<$type>()
                }
                #[inline(always)]
                fn kind_if_used() -> u16 {
                    KIND.peek()
                }
            }
        };
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! item_type {
    () => {
        ()
    };
    ($item:ty) => {
        $item
    };
}

/// What the checking allocator turns a freed object into.
pub struct Freed;

impl Object for Freed {
    fn class(_: &Ref<Self>) -> &'static Class {
        checking::fail("a freed object was used")
    }
}

// SAFETY: it holds nothing.
unsafe impl Trace for Freed {
    fn trace(&self, _: &mut Visitor) {
        checking::fail("a freed object is still reachable")
    }

    fn forget(&mut self) {}

    #[inline(always)]
    fn holdings() -> Holdings {
        Holdings::NOTHING
    }
}

impl Drop for Freed {
    fn drop(&mut self) {
        checking::fail("a freed object was released")
    }
}
