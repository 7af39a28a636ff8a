//! The table behind `memoize`. No program can see it, so it need not be persistent.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use clj_runtime::heap::Bulk;
use clj_runtime::map::ARRAY_LIMIT;
use clj_runtime::{
    Class, Guarded, Object, Ref, Result, Trace, Value, builtins, classes, equality, heap_type,
};
use rustc_hash::FxHashMap;

#[derive(Clone, Trace)]
struct Entry {
    arguments: Value,
    result: Value,
    /// The place of the entry before it that has the same hash.
    #[trace(plain)]
    older: Option<u32>,
}

#[derive(Default, Trace)]
struct Table {
    entries: Bulk<Entry>,
    #[trace(plain)]
    newest_by_hash: FxHashMap<i32, u32>,
}

impl Table {
    fn add(&mut self, hash: i32, arguments: Value, result: Value) {
        let older = self.newest_by_hash.insert(hash, self.entries.len() as u32);
        self.entries.push(Entry { arguments, result, older });
    }
}

/// Hashing and comparing may run Clojure code, so they are done outside the cell. A thread that races with
/// another may miss a result, and compute it again.
#[derive(Default, Trace)]
struct Memo {
    table: Guarded<Table>,
    /// As in a map, the first few arguments are not hashed: they may be endless seqs.
    is_hashed: AtomicBool,
}

heap_type!(Memo);

impl Object for Memo {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);
}

impl Memo {
    fn hash(&self, arguments: &Value) -> Result<i32> {
        if self.is_hashed.load(Acquire) { equality::hash(arguments) } else { Ok(0) }
    }

    #[cold]
    fn start_hashing(&self) -> Result<()> {
        let mut hashed = Table::default();
        for entry in self.table.read(|table| Vec::from_iter(table.entries.iter().cloned())) {
            hashed.add(equality::hash(&entry.arguments)?, entry.arguments, entry.result);
        }
        if !self.is_hashed.swap(true, Release) {
            self.table.set(hashed);
        }
        Ok(())
    }
}

#[builtins]
impl clj_jit::rt {
    /// Returns an empty table of results.
    fn memo() -> Ref<Memo> {
        Ref::new(Memo::default())
    }

    /// Returns the result that memo has for the seq arguments, or else memo itself.
    fn recall(memo: &Value, arguments: &Value) -> Result<Value> {
        let this = memo.expect::<Memo>(&classes::OBJECT)?;
        let hash = this.hash(arguments)?;
        let at = |table: &Table, place: Option<u32>| table.entries.get(place? as usize).cloned();
        let mut candidate = this.table.read(|table| at(table, table.newest_by_hash.get(&hash).copied()));
        while let Some(entry) = candidate {
            if equality::equiv(arguments, &entry.arguments)? {
                return Ok(entry.result);
            }
            candidate = this.table.read(|table| at(table, entry.older));
        }
        Ok(memo.clone())
    }

    /// Has memo give result for the seq arguments from now on, and returns result.
    #[name("remember!")]
    fn remember(memo: &Value, arguments: Value, result: Value) -> Result<Value> {
        let this = memo.expect::<Memo>(&classes::OBJECT)?;
        if !this.is_hashed.load(Acquire) && this.table.read(|table| table.entries.len()) >= ARRAY_LIMIT {
            this.start_hashing()?;
        }
        let hash = this.hash(&arguments)?;
        this.table.update(|table| table.add(hash, arguments, result.clone()));
        Ok(result)
    }
}
