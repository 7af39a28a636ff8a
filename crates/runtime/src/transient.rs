//! Transients. A persistent collection with one reference already changes in place, so a transient
//! is only a cell that holds that reference.

use crate::map::{self, ArrayMap, HashMap};
use crate::set::HashSet;
use crate::{Class, Guarded, Object, Ref, Result, Thrown, Value, Visitor, classes, throw, vector};

/// A transient vector, map or set.
///
/// Its cell holds the collection, or `nil` after `persistent!`. It is also `nil` while an update
/// has the collection out, since hashing a key may run Clojure code.
pub struct Transient {
    coll: Guarded<Value>,
    shape: Shape,
}

#[derive(Clone, Copy)]
enum Shape {
    Vector,
    /// With the most entries that it may have as an array map.
    Map(u32),
    Set,
}

#[cold]
fn used_up() -> Thrown {
    throw!(ILLEGAL_ACCESS_ERROR, "Transient used after persistent! call")
}

/// `transient`.
pub fn transient(coll: Value) -> Result<Value> {
    if !coll.is_instance(&classes::I_EDITABLE_COLLECTION) {
        return Err(coll.cast_error(&classes::I_EDITABLE_COLLECTION));
    }
    let shape = if coll.is_vector() {
        Shape::Vector
    } else if coll.is_set() {
        Shape::Set
    } else {
        Shape::Map(coll.count()?.max(map::ARRAY_LIMIT) as u32)
    };
    Ok(Ref::new(Transient { coll: Guarded::new(coll.with_meta(Value::NIL)?), shape }).into())
}

/// `persistent!`.
pub fn persistent(transient: &Value) -> Result<Value> {
    transient.expect::<Transient>(&classes::I_TRANSIENT_COLLECTION)?.take()
}

/// `conj!`.
#[inline]
pub fn conj(transient: &Value, item: Value) -> Result<()> {
    let transient = transient.expect::<Transient>(&classes::I_TRANSIENT_COLLECTION)?;
    transient.edit(|coll| match (transient.shape, coll.downcast_mut::<HashSet>()) {
        (_, Some(set)) => HashSet::insert(set, item),
        (Shape::Map(limit), _) => {
            map::for_each_added(&item, |key, value| map::insert(coll, key, value, limit as usize))
        }
        _ => coll.take().conj(item).map(|vector| *coll = vector),
    })
}

/// `assoc!`.
#[inline]
pub fn assoc(transient: &Value, key: Value, value: Value) -> Result<()> {
    let class = &classes::I_TRANSIENT_ASSOCIATIVE;
    let this = transient.expect::<Transient>(class)?;
    this.edit(|coll| match this.shape {
        Shape::Map(limit) => map::insert(coll, key, value, limit as usize),
        Shape::Vector => {
            vector::assoc_index(&key, coll.count()?)?;
            coll.take().assoc(key, value).map(|vector| *coll = vector)
        }
        Shape::Set => Err(transient.cast_error(class)),
    })
}

/// `dissoc!`.
pub fn dissoc(transient: &Value, key: &Value) -> Result<()> {
    let class = &classes::I_TRANSIENT_MAP;
    transient.expect::<Transient>(class)?.edit(|coll| match coll.downcast_mut::<HashMap>() {
        Some(map) => HashMap::remove(map, key),
        None => ArrayMap::swap_remove(coll.downcast_mut().ok_or_else(|| transient.cast_error(class))?, key),
    })
}

/// `disj!`.
pub fn disj(transient: &Value, item: &Value) -> Result<()> {
    let class = &classes::I_TRANSIENT_SET;
    let this = transient.expect::<Transient>(class)?;
    this.edit(|coll| HashSet::remove(coll.downcast_mut().ok_or_else(|| transient.cast_error(class))?, item))
}

/// `pop!`.
pub fn pop(transient: &Value) -> Result<()> {
    let class = &classes::I_TRANSIENT_VECTOR;
    let this = transient.expect::<Transient>(class)?;
    this.edit(|coll| match this.shape {
        Shape::Vector if coll.count()? == 0 => Err(vector::cannot_pop()),
        Shape::Vector => coll.take().pop().map(|vector| *coll = vector),
        Shape::Map(_) | Shape::Set => Err(transient.cast_error(class)),
    })
}

impl Transient {
    #[inline(always)]
    fn take(&self) -> Result<Value> {
        self.coll.replace(Value::NIL).non_nil().ok_or_else(used_up)
    }

    #[inline(always)]
    fn contents(&self) -> Result<Value> {
        self.coll.get().non_nil().ok_or_else(used_up)
    }

    /// Runs `change` on the collection, which it must leave whole if it throws.
    #[inline(always)]
    fn edit(&self, change: impl FnOnce(&mut Value) -> Result<()>) -> Result<()> {
        let mut coll = self.take()?;
        let outcome = change(&mut coll);
        self.coll.set(coll);
        outcome
    }
}

impl Object for Transient {
    fn class(this: &Ref<Self>) -> &'static Class {
        match this.shape {
            Shape::Vector => &classes::TRANSIENT_VECTOR,
            Shape::Map(_) if this.coll.read(Value::is_a::<HashMap>) => &classes::TRANSIENT_HASH_MAP,
            Shape::Map(_) => &classes::TRANSIENT_ARRAY_MAP,
            Shape::Set => &classes::TRANSIENT_HASH_SET,
        }
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.coll);
    }

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        match this.shape {
            Shape::Vector => vector::invoke(this.as_value(), args),
            Shape::Map(_) | Shape::Set => map::invoke(this.as_value(), args),
        }
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        this.contents()?.count()
    }

    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        this.contents()?.nth(index)
    }

    fn get(this: &Ref<Self>, key: &Value) -> Result<Option<Value>> {
        this.contents()?.get(key)
    }

    fn contains(this: &Ref<Self>, key: &Value) -> Result<bool> {
        this.contents()?.contains(key)
    }

    fn find(this: &Ref<Self>, key: &Value) -> Result<Value> {
        this.contents()?.find(key)
    }
}
