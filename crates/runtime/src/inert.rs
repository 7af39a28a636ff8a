//! Tells which updates of a large collection can neither throw nor run Clojure code. Nothing can look
//! at a reference during one of those, so it may lend its collection to be changed in place.

use crate::map::HashMap;
use crate::set::HashSet;
use crate::vector::Vector;
use crate::{Keyword, Str, Symbol, Value, seq};

/// Whether hashing `key`, and comparing it with another such, is the runtime's own work.
pub(crate) fn is_plain_key(key: &Value) -> bool {
    let is_scalar = |item: &Value| {
        !item.is_heap() || item.is_a::<Keyword>() || item.is_a::<Str>() || item.is_a::<Symbol>()
    };
    is_scalar(key) || seq::at_hand(key).is_some_and(|items| items.iter().all(is_scalar))
}

/// Whether `assoc` of `key` is such an update.
pub fn assoc(coll: &Value, key: &Value) -> bool {
    match (coll.downcast::<Vector>(), coll.downcast::<HashMap>()) {
        (Some(vector), _) => key.as_fixnum().is_some_and(|index| index as usize <= vector.count),
        (_, Some(map)) => map.trie.meets_only_plain_keys(key),
        _ => false,
    }
}

/// Whether `conj` of `item` is.
pub fn conj(coll: &Value, item: &Value) -> bool {
    coll.is_a::<Vector>()
        || coll.downcast::<HashSet>().is_some_and(|set| set.trie.meets_only_plain_keys(item))
}
