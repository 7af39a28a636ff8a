//! The operations that any value may be asked for, each declared once.
//!
//! A declaration gives a method of [`Object`] for types to override, a slot in the type's table, and
//! a method of [`Value`] that dispatches through it. Its body is what a type that does not override
//! it does, and what immediates do, so that is where `nil` is handled.

#![allow(unsafe_code)]

mod collection_fallback;
pub(crate) mod fallback;

use crate::heap::{HeapType, Ref, type_of};
use crate::{Class, Result, Text, Value};

macro_rules! receiver {
    (type borrowed $type:ty) => {
        &$type
    };
    (type owned $type:ty) => {
        $type
    };
    (erase borrowed $this:ident) => {
        $this.as_value()
    };
    (erase owned $this:ident) => {
        Value::from($this)
    };
    (cast borrowed $this:ident $type:ty) => {
        &*($this as *const Value).cast::<Ref<$type>>()
    };
    (cast owned $this:ident $type:ty) => {
        Ref::<$type>::from_value($this)
    };
}

macro_rules! operations {
    ($($(#[$doc:meta])* fn $name:ident($mode:ident $(, $arg:ident: $type:ty)*) -> $output:ty;)*) => {
        /// The behaviour of a heap type. What it leaves out does as [`Value`]'s method of the same
        /// name does for a plain `java.lang.Object`.
        pub trait Object: HeapType {
            /// The JVM class of all its objects, if they have the same. Asking for it then takes no call.
            const CLASS: Option<&'static Class> = None;

            /// The object's JVM class, for a type that has several.
            fn class(_: &Ref<Self>) -> &'static Class {
                Self::CLASS.unwrap_or(&crate::classes::OBJECT)
            }

            /// Where the struct keeps its `&'static Class`, if it does. Optimised code then tests that inline.
            const CLASS_FIELD: Option<usize> = None;

            /// Where it keeps the `usize` that [`Object::count`] gives, if it does. Optimised code then reads that.
            const COUNT_FIELD: Option<usize> = None;

            /// An object with a cell for values is listed for the cycle collector when it is made. A type that
            /// is made too often for that sets this, and calls [`Ref::may_close_cycle`] when it stores one.
            const LISTS_ITSELF: bool = false;

            /// Whether the object stays, with no count from then on, when its count reaches zero.
            #[inline(always)]
            fn outlives_its_references(_: &Ref<Self>) -> bool {
                false
            }

            $(
                $(#[$doc])*
                fn $name(this: receiver!(type $mode Ref<Self>) $(, $arg: $type)*) -> $output {
                    fallback::$name(receiver!(erase $mode this) $(, $arg)*)
                }
            )*
        }

        /// One type's [`Object`] methods. Each may be called only with a value of that type.
        pub(crate) struct Operations {
            pub(crate) sole_class: Option<&'static Class>,
            /// These two count from the start of the object.
            pub(crate) class_offset: Option<u16>,
            pub(crate) count_offset: Option<u16>,
            class: unsafe fn(&Value) -> &'static Class,
            $($name: unsafe fn(receiver!(type $mode Value) $(, $type)*) -> $output,)*
        }

        static IMMEDIATE: Operations = Operations { sole_class: None, class_offset: None, count_offset: None, class: fallback::class, $($name: fallback::$name,)* };

        impl Operations {
            pub(crate) const fn of<T: Object>() -> Operations {
                Operations {
                    sole_class: T::CLASS,
                    class_offset: offset_of_word::<T>(T::CLASS_FIELD),
                    count_offset: offset_of_word::<T>(T::COUNT_FIELD),
                    // SAFETY: the table is reached only through the kind of a `T`.
                    class: |this| T::class(unsafe { receiver!(cast borrowed this T) }),
                    // SAFETY: as above.
                    $($name: |this $(, $arg)*| T::$name(unsafe { receiver!(cast $mode this T) } $(, $arg)*),)*
                }
            }
        }

        impl Value {
            $(
                $(#[$doc])*
                #[inline(always)]
                #[allow(clippy::should_implement_trait, reason = "these are Clojure's names")]
                pub fn $name(self: receiver!(type $mode Self) $(, $arg: $type)*) -> $output {
                    // SAFETY: the table is that of this value's type.
                    unsafe { (self.operations().$name)(self $(, $arg)*) }
                }
            )*
        }
    };
}

/// Generated code reads a word there, which is harmless wherever in the object it is.
const fn offset_of_word<T: Object>(field: Option<usize>) -> Option<u16> {
    let Some(field) = field else { return None };
    assert!(field.is_multiple_of(size_of::<usize>()) && field < size_of::<T>());
    Some((Ref::<T>::BODY + field) as u16)
}

impl Value {
    /// The kind in its header, unless it is an immediate.
    pub fn kind(&self) -> Option<u16> {
        self.header().map(|header| header.kind())
    }

    #[inline(always)]
    fn operations(&self) -> &'static Operations {
        self.header().map_or(&IMMEDIATE, |header| &type_of(header.kind()).operations)
    }

    /// The value's JVM class. For `nil` it is [`crate::classes::NIL`], which has no ancestors.
    #[inline(always)]
    pub fn class(&self) -> &'static Class {
        let operations = self.operations();
        // SAFETY: the table is that of this value's type.
        operations.sole_class.unwrap_or_else(|| unsafe { (operations.class)(self) })
    }
}

operations! {
    /// Clojure's `=`. [`crate::equality::equiv`] is the quick way to ask.
    fn equiv(borrowed, other: &Value) -> Result<bool>;
    /// Java's `equals`.
    fn equals(borrowed, other: &Value) -> Result<bool>;
    /// Clojure's `hash`. [`crate::equality::hash`] is the quick way to ask.
    fn hasheq(borrowed) -> Result<i32>;
    /// Java's `hashCode`.
    fn hash_code(borrowed) -> Result<i32>;
    /// Java's `compareTo`.
    fn compare_to(borrowed, other: &Value) -> Result<i32>;
    /// Appends Java's `toString`.
    fn write_string(borrowed, out: &mut Text) -> Result<()>;
    /// The same as a string, for a type that can make one directly. [`Value::to_str`] is the quick way to ask.
    fn to_text(borrowed) -> Result<Ref<crate::Str>>;
    /// Prints the value as `pr` does. Only a type with a literal form of its own overrides it.
    fn print(borrowed, printer: &mut crate::print::Printer) -> Result<()>;
    /// `meta`.
    fn meta(borrowed) -> Result<Value>;
    /// `with-meta`.
    fn with_meta(owned, meta: Value) -> Result<Value>;

    /// Calls the value as a function. The callee may take the arguments out of the slice.
    /// [`Value::call`] is the quick way to ask.
    fn invoke(borrowed, args: &mut [Value]) -> Result<Value>;
    /// Calls the value with the items of the seqable `args`.
    fn apply(borrowed, args: Value) -> Result<Value>;
    /// `deref`.
    fn dereference(borrowed) -> Result<Value>;
    /// `realized?`.
    fn is_realized(borrowed) -> Result<bool>;

    /// `seq`.
    fn seq(owned) -> Result<Value>;
    /// `first`.
    fn first(borrowed) -> Result<Value>;
    /// `next`.
    fn next(owned) -> Result<Value>;
    /// `rest`.
    fn rest(owned) -> Result<Value>;
    /// `nthnext`.
    fn nth_next(owned, count: usize) -> Result<Value>;
    /// `rseq`.
    fn rseq(owned) -> Result<Value>;
    /// `chunk-first`.
    fn chunk_first(borrowed) -> Result<Value>;
    /// `chunk-rest`.
    fn chunk_rest(owned) -> Result<Value>;
    /// `reduce` with an initial value. The result is never the `reduced` that stopped it.
    fn reduce(owned, f: &Value, init: Value) -> Result<Value>;
    /// `reduce-kv`.
    fn reduce_kv(owned, f: &Value, init: Value) -> Result<Value>;

    /// `count`. [`crate::seq::count`] does not hold the head of a seq.
    fn count(borrowed) -> Result<usize>;
    /// `nth`, with `None` for an index out of range. [`crate::seq::nth_or`] does not hold the head of a seq.
    fn nth(borrowed, index: i64) -> Result<Option<Value>>;
    /// `get`, with `None` for a missing key.
    fn get(borrowed, key: &Value) -> Result<Option<Value>>;
    /// `contains?`.
    fn contains(borrowed, key: &Value) -> Result<bool>;
    /// `find`.
    fn find(borrowed, key: &Value) -> Result<Value>;
    /// `peek`.
    fn peek(borrowed) -> Result<Value>;
    /// `empty`.
    fn empty(borrowed) -> Result<Value>;
    /// `conj`.
    fn conj(owned, item: Value) -> Result<Value>;
    /// `assoc`.
    fn assoc(owned, key: Value, value: Value) -> Result<Value>;
    /// `dissoc`.
    fn dissoc(owned, key: &Value) -> Result<Value>;
    /// `disj`.
    fn disj(owned, key: &Value) -> Result<Value>;
    /// `pop`.
    fn pop(owned) -> Result<Value>;

    /// A Java iterator's `hasNext`.
    fn has_next(borrowed) -> Result<bool>;
    /// A Java iterator's `next`.
    fn take_next(borrowed) -> Result<Value>;
}
