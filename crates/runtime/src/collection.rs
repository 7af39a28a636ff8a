//! What all collections have in common. The sort of a collection is a matter of its class's
//! ancestors, never of its Rust type, so types that a program defines take part too.

use crate::{Result, Value, classes, equality, poll, seq};

macro_rules! class_tests {
    ($($(#[$doc:meta])* $name:ident = $class:ident;)*) => {
        impl Value {$(
            $(#[$doc])*
            #[inline]
            pub fn $name(&self) -> bool {
                self.is_instance(&classes::$class)
            }
        )*}
    };
}

class_tests! {
    /// `coll?`.
    is_collection = I_PERSISTENT_COLLECTION;
    /// `seq?`.
    is_seq = I_SEQ;
    /// `chunked-seq?`.
    is_chunked_seq = I_CHUNKED_SEQ;
    /// `list?`.
    is_list = I_PERSISTENT_LIST;
    /// `vector?`.
    is_vector = I_PERSISTENT_VECTOR;
    /// `map?`.
    is_map = I_PERSISTENT_MAP;
    /// `set?`.
    is_set = I_PERSISTENT_SET;
    /// `sequential?`.
    is_sequential = SEQUENTIAL;
    /// `counted?`.
    is_counted = COUNTED;
}

impl Value {
    /// `seqable?`.
    pub fn is_seqable(&self) -> bool {
        let seqable = [&classes::SEQABLE, &classes::ITERABLE, &classes::CHAR_SEQUENCE, &classes::MAP];
        self.is_nil() || self.as_array().is_some() || seqable.iter().any(|class| self.is_instance(class))
    }
}

/// Passes on `coll` if `vec` and `to-array` can take its items.
pub(crate) fn expect_convertible(coll: Value) -> Result<Value> {
    if coll.is_seqable() {
        return Ok(coll);
    }
    Err(crate::throw!(RUNTIME_EXCEPTION, "Unable to convert: class {} to Object[]", coll.class_name()))
}

/// How to compare the parts of two collections: [`equality::equiv`] or [`equality::equals`].
pub trait Sameness: Fn(&Value, &Value) -> Result<bool> {}

impl<F: Fn(&Value, &Value) -> Result<bool>> Sameness for F {}

/// Whether all of `items` pass a test that may throw.
#[inline(always)]
pub fn all<T>(items: impl Iterator<Item = T>, mut test: impl FnMut(T) -> Result<bool>) -> Result<bool> {
    for item in items {
        if !test(item)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether `other` is sequential and has the items of `this`, in order.
#[inline]
pub fn same_sequence(this: &Value, other: &Value, same: impl Sameness) -> Result<bool> {
    if let (Some(ours), Some(theirs)) = (seq::at_hand(this), seq::at_hand(other)) {
        poll()?;
        return Ok(ours.len() == theirs.len() && all(ours.iter().zip(theirs), |(a, b)| same(a, b))?);
    }
    same_by_walking(this, other, same)
}

fn same_by_walking(this: &Value, other: &Value, same: impl Sameness) -> Result<bool> {
    if !other.is_sequential() && !other.is_instance(&classes::LIST)
        || this.is_counted() && other.is_counted() && this.count()? != other.count()?
    {
        return Ok(false);
    }
    poll()?;
    let (mut ours, mut theirs) = (this.iter(), other.iter());
    loop {
        match (ours.next().transpose()?, theirs.next().transpose()?) {
            (Some(a), Some(b)) if same(&a, &b)? => {}
            (a, b) => return Ok(a.is_none() && b.is_none()),
        }
    }
}

/// `hash-ordered-coll`.
pub fn hash_sequence(this: &Value) -> Result<i32> {
    match seq::at_hand(this) {
        Some(items) => equality::hash_ordered(items.iter().map(equality::hash)),
        None => equality::hash_ordered(this.iter().map(|item| equality::hash(&item?))),
    }
}

/// The `hashCode` of a `java.util.List`.
pub fn hash_code_of_sequence(this: &Value) -> Result<i32> {
    equality::hash_code_ordered(this.iter().map(|item| item?.hash_code()))
}

/// Defines [`Object`](crate::Object) methods that many collections share. Name those wanted.
macro_rules! shared_methods {
    ($($group:ident),+) => { $($crate::collection::shared_methods!(@$group);)+ };
    (@sequence_equality) => {
        $crate::collection::shared_methods!(@java_sequence_equality);

        fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
            $crate::collection::same_sequence(this.as_value(), other, $crate::equality::equiv)
        }
    };
    (@java_sequence_equality) => {
        fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
            $crate::collection::same_sequence(this.as_value(), other, $crate::equality::equals)
        }
    };
    (@sequence_hashes) => {
        fn hasheq(this: &Ref<Self>) -> Result<i32> {
            this.hashes.hasheq(|| $crate::collection::hash_sequence(this.as_value()))
        }

        fn hash_code(this: &Ref<Self>) -> Result<i32> {
            this.hashes.hash_code(|| $crate::collection::hash_code_of_sequence(this.as_value()))
        }
    };
    (@uncached_sequence_hashes) => {
        fn hasheq(this: &Ref<Self>) -> Result<i32> {
            $crate::collection::hash_sequence(this.as_value())
        }

        fn hash_code(this: &Ref<Self>) -> Result<i32> {
            $crate::collection::hash_code_of_sequence(this.as_value())
        }
    };
    (@print_in_parentheses) => {
        fn print(this: &Ref<Self>, printer: &mut $crate::print::Printer) -> Result<()> {
            printer.sequence("(", ")", this.as_value().iter())
        }
    };
    (@string_as_printed) => {
        fn write_string(this: &Ref<Self>, out: &mut $crate::Text) -> Result<()> {
            $crate::print::write_readably(this.as_value(), out)
        }
    };
    (@meta_field) => {
        fn meta(this: &Ref<Self>) -> Result<Value> {
            Ok(this.meta.clone())
        }

        fn with_meta(mut this: Ref<Self>, meta: Value) -> Result<Value> {
            if !this.meta.is(&meta) {
                this.make_unique(0).meta = meta;
            }
            Ok(this.into())
        }
    };
    (@meta_by_wrapping) => {
        fn with_meta(this: Ref<Self>, meta: Value) -> Result<Value> {
            Ok($crate::seq::annotate(this.into(), meta))
        }
    };
    (@nonempty_seq) => {
        $crate::collection::shared_methods!(sequence_equality, print_in_parentheses, string_as_printed);

        #[inline(always)]
        fn seq(this: Ref<Self>) -> Result<Value> {
            Ok(this.into())
        }
    };
}

pub(crate) use shared_methods;
