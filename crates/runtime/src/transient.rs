//! Transients. A persistent collection with one reference already changes in place, so a transient
//! is only a cell that holds that reference.

use crate::map::{self, ArrayMap, HashMap};
use crate::set::HashSet;
use crate::user::{Instance, Method};
use crate::{Class, Guarded, Object, Ref, Result, Thrown, Trace, Value, classes, throw, vector};

/// A transient vector, map or set.
///
/// Its cell holds the collection, or `nil` after `persistent!`. It is also `nil` while an update
/// has the collection out, since hashing a key may run Clojure code.
#[derive(Trace)]
pub struct Transient {
    coll: Guarded<Value>,
    #[trace(plain)]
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
    if coll.is_a::<Instance>() || !coll.is_instance(&classes::I_EDITABLE_COLLECTION) {
        return Method::AsTransient.call([coll]);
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
pub fn persistent(this: &Value) -> Result<Value> {
    this.downcast::<Transient>().map_or_else(|| Method::Persistent.call([this.clone()]), |own| own.take())
}

/// `conj!`.
#[inline]
pub fn conj(this: Value, item: Value) -> Result<Value> {
    let Some(own) = this.downcast::<Transient>() else { return Method::TransientConj.call([this, item]) };
    own.before_storing();
    own.edit(|coll| match (own.shape, coll.downcast_mut::<HashSet>()) {
        (_, Some(set)) => HashSet::insert(set, item),
        (Shape::Map(limit), _) => {
            map::for_each_added(&item, |key, value| map::insert(coll, key, value, limit as usize))
        }
        _ => coll.take().conj(item).map(|vector| *coll = vector),
    })?;
    Ok(this)
}

/// `assoc!`.
#[inline]
pub fn assoc(this: Value, key: Value, value: Value) -> Result<Value> {
    let Some(own) = this.downcast::<Transient>() else {
        return Method::TransientAssoc.call([this, key, value]);
    };
    own.before_storing();
    own.edit(|coll| match own.shape {
        Shape::Map(limit) => map::insert(coll, key, value, limit as usize),
        Shape::Vector => {
            vector::assoc_index(&key, coll.count()?)?;
            coll.take().assoc(key, value).map(|vector| *coll = vector)
        }
        Shape::Set => Err(this.cast_error(&classes::I_TRANSIENT_ASSOCIATIVE)),
    })?;
    Ok(this)
}

/// `dissoc!`.
pub fn dissoc(this: Value, key: &Value) -> Result<Value> {
    let Some(own) = this.downcast::<Transient>() else {
        return Method::TransientWithout.call([this, key.clone()]);
    };
    let not_a_map = || this.cast_error(&classes::I_TRANSIENT_MAP);
    own.edit(|coll| match coll.downcast_mut::<HashMap>() {
        Some(map) => HashMap::remove(map, key),
        None => ArrayMap::swap_remove(coll.downcast_mut().ok_or_else(not_a_map)?, key),
    })?;
    Ok(this)
}

/// `disj!`.
pub fn disj(this: Value, item: &Value) -> Result<Value> {
    let Some(own) = this.downcast::<Transient>() else {
        return Method::TransientDisjoin.call([this, item.clone()]);
    };
    let not_a_set = || this.cast_error(&classes::I_TRANSIENT_SET);
    own.edit(|coll| HashSet::remove(coll.downcast_mut().ok_or_else(not_a_set)?, item))?;
    Ok(this)
}

/// `pop!`.
pub fn pop(this: Value) -> Result<Value> {
    let Some(own) = this.downcast::<Transient>() else { return Method::TransientPop.call([this]) };
    own.edit(|coll| match own.shape {
        Shape::Vector if coll.count()? == 0 => Err(vector::cannot_pop()),
        Shape::Vector => coll.take().pop().map(|vector| *coll = vector),
        Shape::Map(_) | Shape::Set => Err(this.cast_error(&classes::I_TRANSIENT_VECTOR)),
    })?;
    Ok(this)
}

impl Ref<Transient> {
    /// Nothing that is stored can lead back to a transient that only its caller refers to.
    #[inline(always)]
    fn before_storing(&self) {
        if !self.is_unique() {
            self.may_close_cycle();
        }
    }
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
    const LISTS_ITSELF: bool = true;

    fn class(this: &Ref<Self>) -> &'static Class {
        match this.shape {
            Shape::Vector => &classes::TRANSIENT_VECTOR,
            Shape::Map(_) if this.coll.read(Value::is_a::<HashMap>) => &classes::TRANSIENT_HASH_MAP,
            Shape::Map(_) => &classes::TRANSIENT_ARRAY_MAP,
            Shape::Set => &classes::TRANSIENT_HASH_SET,
        }
    }

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        match this.shape {
            Shape::Vector => vector::invoke(this.as_value(), args),
            Shape::Map(_) | Shape::Set => map::invoke(this, args),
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
