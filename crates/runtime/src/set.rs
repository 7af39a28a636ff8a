//! Hash sets, and what they share with sorted sets.

use crate::collection::all;
use crate::hashes::Hashes;
use crate::heap::Static;
use crate::map::Part;
use crate::map::hamt::Trie;
use crate::{Class, Object, Ref, Result, Trace, Value, classes, equality, function, poll};

/// A `clojure.lang.PersistentHashSet`: the keys of a trie whose values are all `nil`.
#[derive(Clone, Trace)]
pub struct HashSet {
    pub(crate) trie: Trie,
    meta: Value,
}

/// `#{}`.
pub fn empty() -> Value {
    HashSet::empty_set().into()
}

/// The set for a literal, whose items are moved out. It throws if two are equal.
pub fn from_literal(items: &mut [Value]) -> Result<Value> {
    if items.is_empty() {
        return Ok(empty());
    }
    let trie = Trie::of_literal(items.as_chunks_mut().0, |[member]| [member.take(), Value::NIL])?;
    Ok(Ref::new(HashSet { trie, meta: Value::NIL }).into())
}

/// The hash set of the items of a seqable value.
pub fn from_collection(coll: Value) -> Result<Value> {
    if coll.is_instance(&classes::I_REDUCE_INIT) && !coll.is_collection() {
        return coll.reduce(&crate::reduce::conj_function(), empty());
    }
    let mut set = HashSet::empty_set();
    coll.into_items().try_for_each(|item| HashSet::insert(&mut set, item?))?;
    Ok(set.into())
}

impl HashSet {
    fn empty_set() -> Ref<HashSet> {
        static EMPTY: Static<HashSet> = Static::new(HashSet { trie: Trie::new(), meta: Value::NIL });
        EMPTY.get()
    }

    #[inline]
    pub(crate) fn insert(this: &mut Ref<Self>, item: Value) -> Result<()> {
        let hash = equality::hash(&item)?;
        if !this.is_unique() && this.trie.lookup(hash, &item)?.is_some() {
            return Ok(());
        }
        this.make_unique(0).trie.insert(hash, item, Value::NIL)
    }

    pub(crate) fn remove(this: &mut Ref<Self>, item: &Value) -> Result<()> {
        let hash = equality::hash(item)?;
        if this.trie.lookup(hash, item)?.is_none() {
            Ok(())
        } else {
            this.make_unique(0).trie.remove(hash, item)
        }
    }
}

impl Ref<HashSet> {
    fn hashes(&self) -> &Hashes {
        &self.trie.hashes
    }

    fn members(&self) -> impl Iterator<Item = &Value> {
        self.trie.pairs().map(|(member, _)| member)
    }

    #[inline(always)]
    fn lookup(&self, item: &Value) -> Result<Option<&Value>> {
        Ok(self.trie.lookup(equality::hash(item)?, item)?.map(|(member, _)| member))
    }
}

/// Whether `other` is a set with the members of `this`.
pub fn same_members(this: &Value, other: &Value) -> Result<bool> {
    poll()?;
    Ok(other.is_instance(&classes::SET)
        && other.count()? == this.count()?
        && all(other.iter(), |member| this.contains(&member?))?)
}

/// Calling a set looks a member up.
#[inline]
pub(crate) fn invoke<T: Object>(this: &Ref<T>, args: &[Value]) -> Result<Value> {
    let [item] = args else { return Err(function::arity_error(args.len(), this.as_value().class_name())) };
    T::get(this, item).map(Value::from)
}

/// The methods that follow from `members`, `hashes` and `lookup` on a reference to a set type.
macro_rules! set_methods {
    () => {
        $crate::collection::shared_methods!(string_as_printed, meta_field);

        fn hasheq(this: &Ref<Self>) -> Result<i32> {
            let hashes = || this.members().map($crate::equality::hash);
            this.hashes().hasheq(|| $crate::equality::hash_unordered(hashes()))
        }

        fn hash_code(this: &Ref<Self>) -> Result<i32> {
            let hashes = || this.members().map(Value::hash_code);
            this.hashes().hash_code(|| $crate::equality::hash_code_unordered(hashes()))
        }

        fn print(this: &Ref<Self>, printer: &mut $crate::print::Printer) -> Result<()> {
            printer.sequence("#{", "}", this.members().cloned().map(Ok))
        }

        fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
            $crate::set::invoke(this, args)
        }

        fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
            $crate::reduce::items(this.members().cloned(), f, init)
        }

        #[inline]
        fn get(this: &Ref<Self>, key: &Value) -> Result<Option<Value>> {
            Ok(this.lookup(key)?.cloned())
        }

        fn contains(this: &Ref<Self>, key: &Value) -> Result<bool> {
            Ok(this.lookup(key)?.is_some())
        }
    };
}

pub(crate) use set_methods;

impl Object for HashSet {
    set_methods!();

    const CLASS: Option<&'static Class> = Some(&classes::PERSISTENT_HASH_SET);

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        same_members(this.as_value(), other)
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        Ok(this.trie.seq_of(Part::Key))
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.trie.count())
    }

    fn empty(this: &Ref<Self>) -> Result<Value> {
        empty().with_meta(this.meta.clone())
    }

    fn conj(mut this: Ref<Self>, item: Value) -> Result<Value> {
        HashSet::insert(&mut this, item)?;
        Ok(this.into())
    }

    fn disj(mut this: Ref<Self>, key: &Value) -> Result<Value> {
        HashSet::remove(&mut this, key)?;
        Ok(this.into())
    }
}
