//! Updates of nested collections that can neither throw nor run Clojure code. Nothing can look at a reference
//! during one of those, so its collection may be changed in place.

use crate::map::{ArrayMap, HashMap};
use crate::set::HashSet;
use crate::support::Kinds;
use crate::user::Record;
use crate::vector::{Tuple, Vector};
use crate::{Keyword, Result, Value, equality, map, seq, vector};

/// Whether hashing `key`, and comparing it with another such, is the runtime's own work.
pub(crate) fn is_plain_key(key: &Value) -> bool {
    let is_scalar = |item: &Value| Kinds::of(item).is_within(Kinds::SCALARS);
    is_scalar(key) || seq::at_hand(key).is_some_and(|items| items.iter().all(is_scalar))
}

/// What `coll` has under `key`, which is `nil` if it has nothing, provided that storing there is inert.
#[inline]
fn plainly_under<'a>(coll: &'a Value, key: &Value) -> Option<Option<&'a Value>> {
    let index = |count: usize| key.as_fixnum().map(|index| index as usize).filter(|&index| index <= count);
    if let Some(map) = coll.downcast::<HashMap>() {
        map.trie.plainly_under(key)
    } else if let Some(map) = coll.downcast::<ArrayMap>() {
        let pairs = map.items().as_chunks::<2>().0;
        let is_same = |[own, _]: &&[Value; 2]| equality::equiv(key, own).is_ok_and(|is_same| is_same);
        let are_plain = is_plain_key(key) && pairs.iter().all(|[key, _]| is_plain_key(key));
        are_plain.then(|| pairs.iter().find(is_same).map(|[_, value]| value))
    } else if let Some(vector) = coll.downcast::<Vector>() {
        index(vector.count)
            .map(|index| (index < vector.count).then(|| &vector.leaf(index).items()[index % vector::WIDTH]))
    } else if let Some(tuple) = coll.downcast::<Tuple>() {
        index(tuple.items().len()).map(|index| tuple.items().get(index))
    } else if coll.is_a::<Record>() {
        map::under_keyword(coll, key.downcast::<Keyword>()?.as_value()).map(Some)
    } else {
        (coll.is_nil() && is_plain_key(key)).then_some(None)
    }
}

/// What is at `path` in `coll`, if [`store`] there is inert.
#[inline]
pub(crate) fn value_at(coll: &Value, path: &[Value]) -> Option<Value> {
    let nil = Value::NIL;
    path.iter().try_fold(coll, |coll, key| Some(plainly_under(coll, key)?.unwrap_or(&nil))).cloned()
}

/// `assoc-in`, at a path for which that is inert. The collection stays where it is throughout.
pub(crate) fn store(coll: &mut Value, path: &[Value], value: Value) -> Result<()> {
    let [key, deeper @ ..] = path else {
        *coll = value;
        return Ok(());
    };
    if let Some(map) = coll.downcast_mut::<HashMap>() {
        let hash = equality::hash(key)?;
        return store(map.make_unique(0).trie.place_of(hash, key.clone())?, deeper, value);
    }
    if deeper.is_empty() {
        return replace(coll, key, value);
    }
    let mut inner = coll.get(key)?.unwrap_or_default();
    replace(coll, key, Value::NIL)?;
    let stored = store(&mut inner, deeper, value);
    replace(coll, key, inner).and(stored)
}

fn replace(coll: &mut Value, key: &Value, value: Value) -> Result<()> {
    if let Some(vector) = coll.downcast_mut::<Vector>() {
        Vector::store(vector, vector::assoc_index(key, vector.count)?, value);
    } else if coll.is_a::<ArrayMap>() || coll.is_a::<HashMap>() {
        map::insert(coll, key.clone(), value, map::ARRAY_LIMIT)?;
    } else {
        *coll = coll.clone().assoc(key.clone(), value)?;
    }
    Ok(())
}

/// Does `conj` if that is inert and `coll` is large.
#[inline]
pub(crate) fn conj(coll: &mut Value, item: &Value) -> Option<Result<()>> {
    if let Some(vector) = coll.downcast_mut::<Vector>() {
        Vector::store(vector, vector.count, item.clone());
        return Some(Ok(()));
    }
    let set = coll.downcast_mut::<HashSet>().filter(|set| set.trie.plainly_under(item).is_some())?;
    Some(HashSet::insert(set, item.clone()))
}
