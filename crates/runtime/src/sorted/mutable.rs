//! The storage of a `TreeMap`.

use super::SortedMap;
use super::tree::{Route, Tree};
use crate::order::Comparator;
use crate::{Guarded, Ref, Result, Trace, Value, poll};

/// A sorted map in a cell. A comparator may run Clojure code, so a search goes through a snapshot, outside the cell.
/// The change then follows its route in place, unless another has come first.
#[derive(Trace)]
pub struct MutableTree(Guarded<Value>);

fn tree_of(map: &Value) -> Option<&Tree> {
    map.downcast::<SortedMap>().map(|map| &map.tree)
}

impl MutableTree {
    /// An empty one.
    pub fn new(order: Comparator) -> Result<MutableTree> {
        super::map(order, Value::NIL).map(Guarded::new).map(MutableTree)
    }

    /// How many entries it has.
    pub fn count(&self) -> usize {
        self.0.read(|map| tree_of(map).map_or(0, |tree| tree.count))
    }

    /// The value under `key`.
    pub fn get(&self, key: &Value) -> Result<Option<Value>> {
        self.0.get().get(key)
    }

    /// The first entry in one direction: of all, or from a key on, which may be included.
    pub fn nearest(&self, start: Option<(&Value, bool)>, ascending: bool) -> Result<Option<(Value, Value)>> {
        let snapshot = self.0.get();
        let Some(tree) = tree_of(&snapshot) else { return Ok(None) };
        Ok(tree.nearest(start, ascending)?.map(|(key, value)| (key.clone(), value.clone())))
    }

    /// Gives the value that was under the key.
    pub fn put(&self, key: &Value, value: &Value) -> Result<Option<Value>> {
        self.change_at(key, |tree, route, _| tree.insert_at(route, key.clone(), value.clone()))
    }

    /// Gives the value that was under the key.
    pub fn remove(&self, key: &Value) -> Result<Option<Value>> {
        self.change_at(key, |tree, route, is_there| {
            if is_there {
                tree.remove_at(route);
            }
        })
    }

    /// Removes every entry.
    pub fn clear(&self) -> Result<()> {
        self.0.get().empty().map(|empty| self.0.set(empty))
    }

    #[inline]
    fn change_at(&self, key: &Value, change: impl Fn(&mut Tree, Route, bool)) -> Result<Option<Value>> {
        loop {
            let mut snapshot = self.0.get();
            let Some(tree) = tree_of(&snapshot) else { return Ok(None) };
            let (route, found) = tree.search(key)?;
            // This keeps what the change lets go of until the cell is left.
            let found = found.map(|(key, value)| (key.clone(), value.clone()));
            let is_done = self.0.update(|map| {
                let is_current = map.is(&snapshot);
                if let Some(map) = map.downcast_mut::<SortedMap>().filter(|_| is_current) {
                    snapshot.take();
                    change(&mut Ref::make_unique(map, 0).tree, route, found.is_some());
                }
                is_current
            });
            if is_done {
                return Ok(found.map(|(_, value)| value));
            }
            poll()?;
        }
    }
}
