//! The methods through which the runtime uses an object of a user type.

use super::{Instance, UserType};
use crate::classes::*;
use crate::heap::Shared;
use crate::{Class, Object, Result, Thrown, Value, poll, throw};

/// What one type has for one [`Method`].
pub(super) enum Slot {
    /// The type does not implement the method's interface.
    Absent,
    /// It does, but left the method out.
    Abstract,
    /// It has the method at this index.
    Defined(usize),
    /// It has this method, and is never freed.
    Permanent(Shared),
}

macro_rules! methods {
    ($($($interface:ident)|+ { $($method:ident = $name:literal / $count:literal),+ })*) => {
        /// A method of a well-known interface, at one arity. Each is looked up once for each type.
        #[derive(Clone, Copy)]
        pub enum Method {
            $($(#[doc = concat!("`", $name, "` with ", $count, " arguments, the object included.")] $method,)+)*
        }

        /// For each interface or set of them, its methods in the order of [`Method`].
        static SIGNATURES: &[(&[&Class], &[(&str, usize)])] = &[$((&[$(&$interface),+], &[$(($name, $count)),+])),*];
    };
}

methods! {
    OBJECT { ToString = "toString"/1, HashCode = "hashCode"/1, Equals = "equals"/2 }
    I_HASH_EQ { Hasheq = "hasheq"/1 }
    COMPARABLE { CompareTo = "compareTo"/2 }
    COMPARATOR { Compare = "compare"/3 }
    I_META { Meta = "meta"/1 }
    I_OBJ { WithMeta = "withMeta"/2 }
    I_FN {
        ApplyTo = "applyTo"/2,
        Invoke0 = "invoke"/1, Invoke1 = "invoke"/2, Invoke2 = "invoke"/3, Invoke3 = "invoke"/4, Invoke4 = "invoke"/5
    }
    I_DEREF { Deref = "deref"/1 }
    FUTURE { Await = "get"/1 }
    I_ATOM {
        Swap = "swap"/2, SwapWith1 = "swap"/3, SwapWith2 = "swap"/4, SwapWithMore = "swap"/5,
        Reset = "reset"/2, CompareAndSet = "compareAndSet"/3
    }
    I_ATOM2 {
        SwapVals = "swapVals"/2, SwapValsWith1 = "swapVals"/3, SwapValsWith2 = "swapVals"/4,
        SwapValsWithMore = "swapVals"/5, ResetVals = "resetVals"/2
    }
    THROWABLE { GetMessage = "getMessage"/1, GetCause = "getCause"/1 }
    I_EXCEPTION_INFO { GetData = "getData"/1 }
    NAMED { GetName = "getName"/1, GetNamespace = "getNamespace"/1 }
    I_PENDING { IsRealized = "isRealized"/1 }
    SEQABLE { Seq = "seq"/1 }
    I_SEQ { First = "first"/1, Next = "next"/1, More = "more"/1 }
    I_CHUNKED_SEQ { ChunkedFirst = "chunkedFirst"/1, ChunkedMore = "chunkedMore"/1 }
    REVERSIBLE { Rseq = "rseq"/1 }
    I_REDUCE_INIT { ReduceInit = "reduce"/3 }
    I_REDUCE { Reduce = "reduce"/2 }
    I_KV_REDUCE { KvReduce = "kvreduce"/3 }
    COUNTED { Count = "count"/1 }
    INDEXED { Nth = "nth"/2, NthOr = "nth"/3 }
    I_LOOKUP { ValAt = "valAt"/2, ValAtOr = "valAt"/3 }
    I_PERSISTENT_COLLECTION { Cons = "cons"/2, Empty = "empty"/1, Equiv = "equiv"/2 }
    I_PERSISTENT_STACK { Peek = "peek"/1, Pop = "pop"/1 }
    ASSOCIATIVE { Assoc = "assoc"/3 }
    ASSOCIATIVE | I_TRANSIENT_ASSOCIATIVE2 { EntryAt = "entryAt"/2 }
    ASSOCIATIVE | I_TRANSIENT_ASSOCIATIVE2 | MAP { ContainsKey = "containsKey"/2 }
    I_PERSISTENT_MAP { Without = "without"/2 }
    I_PERSISTENT_SET { Disjoin = "disjoin"/2 }
    I_PERSISTENT_SET | I_TRANSIENT_SET | SET { Contains = "contains"/2 }
    I_PERSISTENT_SET | I_TRANSIENT_SET | MAP { Get = "get"/2 }
    SORTED { Comparator = "comparator"/1, EntryKey = "entryKey"/2, SortedSeq = "seq"/2, SeqFrom = "seqFrom"/3 }
    I_EDITABLE_COLLECTION { AsTransient = "asTransient"/1 }
    I_TRANSIENT_COLLECTION { TransientConj = "conj"/2, Persistent = "persistent"/1 }
    I_TRANSIENT_ASSOCIATIVE { TransientAssoc = "assoc"/3 }
    I_TRANSIENT_MAP { TransientWithout = "without"/2 }
    I_TRANSIENT_SET { TransientDisjoin = "disjoin"/2 }
    I_TRANSIENT_VECTOR { TransientPop = "pop"/1 }
    ITERABLE { Iterator = "iterator"/1 }
    ITERATOR { HasNext = "hasNext"/1, TakeNext = "next"/1 }
    COLLECTION | MAP { Size = "size"/1 }
    RANDOM_ACCESS { ListGet = "get"/2 }
    MAP { EntrySet = "entrySet"/1 }
    JAVA_MAP_ENTRY { GetKey = "getKey"/1, GetValue = "getValue"/1 }
    CHAR_SEQUENCE { Length = "length"/1, CharAt = "charAt"/2 }
}

fn signatures() -> impl Iterator<Item = (&'static [&'static Class], &'static str, usize)> {
    SIGNATURES
        .iter()
        .flat_map(|&(owners, methods)| methods.iter().map(move |&(name, count)| (owners, name, count)))
}

#[cold]
fn resolve(class: &Class, user_type: &UserType) -> Box<[Slot]> {
    let slots = signatures().map(|(owners, name, count)| match user_type.method_index(name, count) {
        _ if !owners.iter().any(|owner| class.extends(owner)) => Slot::Absent,
        Some(index) => match user_type.method_at(index).filter(|_| !user_type.is_counted()) {
            Some(method) => Slot::Permanent(Shared::new(method)),
            None => Slot::Defined(index),
        },
        None => Slot::Abstract,
    });
    slots.collect()
}

/// Throws for calling a method of `interface` that the class of `object` left out.
#[cold]
pub(super) fn abstract_method(object: &Value, name: &str, interface: &Class) -> Thrown {
    throw!(
        ABSTRACT_METHOD_ERROR,
        "Receiver class {} does not define or inherit an implementation of the resolved method '{name}' of interface {}.",
        object.class_name(),
        interface.name()
    )
}

impl Method {
    #[inline(always)]
    fn slot(self, object: &Value) -> Option<(&'static UserType, &'static Slot)> {
        let class = object.downcast::<Instance>().map_or_else(|| object.class(), Object::class);
        let user_type = class.user_type()?;
        Some((user_type, &user_type.slots.get_or_init(|| resolve(class, user_type))[self as usize]))
    }

    /// The function for this method, if `object` is of a user type that defines it.
    #[inline]
    pub fn defined_by(self, object: &Value) -> Option<Value> {
        match self.slot(object)? {
            (_, Slot::Permanent(method)) => Some(Value::clone(method)),
            (user_type, &Slot::Defined(index)) => user_type.method_at(index),
            (_, Slot::Abstract | Slot::Absent) => None,
        }
    }

    /// The same, but it throws if the type has the interface and left the method out.
    #[inline]
    pub fn of(self, object: &Value) -> Result<Option<Value>> {
        poll()?;
        match self.defined_by(object) {
            None if matches!(self.slot(object), Some((_, Slot::Abstract))) => Err(self.missing(object)),
            method => Ok(method),
        }
    }

    /// Calls this method of the first of `args`, or throws as a cast to its interface would.
    #[inline(always)]
    pub fn call<const N: usize>(self, args: [Value; N]) -> Result<Value> {
        self.defined_by(&args[0]).ok_or_else(|| self.missing(&args[0]))?.call(args)
    }

    #[cold]
    fn missing(self, object: &Value) -> Thrown {
        let (owners, name, _) = signatures().nth(self as usize).expect("each method has a signature");
        match owners.iter().find(|owner| object.is_instance(owner)) {
            Some(owner) => abstract_method(object, name, owner),
            None => object.cast_error(owners[0]),
        }
    }
}
