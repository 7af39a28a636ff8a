//! Large maps.

use super::hamt::Trie;
use super::{Part, map_methods};
use crate::hashes::Hashes;
use crate::heap::Static;
use crate::{Class, Object, Ref, Result, Trace, Value, classes, equality};

/// A `clojure.lang.PersistentHashMap`.
#[derive(Clone, Trace)]
pub struct HashMap {
    pub(crate) trie: Trie,
    pub(super) meta: Value,
}

impl HashMap {
    pub(super) fn empty_map() -> Ref<HashMap> {
        static EMPTY: Static<HashMap> = Static::new(HashMap { trie: Trie::new(), meta: Value::NIL });
        EMPTY.get()
    }

    #[inline]
    pub(super) fn insert(this: &mut Ref<Self>, key: Value, value: Value) -> Result<()> {
        let hash = equality::hash(&key)?;
        if !this.is_unique() && this.trie.lookup(hash, &key)?.is_some_and(|(_, old)| old.is(&value)) {
            return Ok(());
        }
        this.make_unique(0).trie.insert(hash, key, value)
    }

    pub(crate) fn remove(this: &mut Ref<Self>, key: &Value) -> Result<()> {
        let hash = equality::hash(key)?;
        if this.trie.lookup(hash, key)?.is_none() {
            Ok(())
        } else {
            this.make_unique(0).trie.remove(hash, key)
        }
    }
}

impl Ref<HashMap> {
    fn hashes(&self) -> &Hashes {
        &self.trie.hashes
    }

    fn pairs(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.trie.pairs()
    }

    #[inline(always)]
    fn lookup(&self, key: &Value) -> Result<Option<(&Value, &Value)>> {
        self.trie.lookup(equality::hash(key)?, key)
    }

    pub(super) fn seq_of(&self, part: Part) -> Value {
        self.trie.seq_of(part)
    }
}

impl Object for HashMap {
    map_methods!();

    const CLASS: Option<&'static Class> = Some(&classes::PERSISTENT_HASH_MAP);

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(super::is_comparable(other)
            && super::same_entries(this.trie.count(), this.pairs(), other, equality::equiv)?)
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.trie.count())
    }

    fn empty(this: &Ref<Self>) -> Result<Value> {
        Self::with_meta(HashMap::empty_map(), this.meta.clone())
    }

    fn assoc(mut this: Ref<Self>, key: Value, value: Value) -> Result<Value> {
        HashMap::insert(&mut this, key, value)?;
        Ok(this.into())
    }

    fn dissoc(mut this: Ref<Self>, key: &Value) -> Result<Value> {
        HashMap::remove(&mut this, key)?;
        Ok(this.into())
    }
}
