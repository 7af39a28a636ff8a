//! The class loader, and `java.lang.reflect.Array`. The rest of reflection is written in Clojure.

use clj_host::class_named;
use clj_runtime::{Class, Object, Ref, Result, Trace, Value, array, heap_type, members, number, throw};

use crate::DYNAMIC_CLASS_LOADER;

/// The class loader. All its instances are equal, since there is one class path.
#[derive(Trace)]
struct Loader;

heap_type!(Loader);

impl Object for Loader {
    const CLASS: Option<&'static Class> = Some(&DYNAMIC_CLASS_LOADER);

    fn equals(_: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Loader>().is_some())
    }

    fn hash_code(_: &Ref<Self>) -> Result<i32> {
        Ok(0)
    }
}

/// The one class loader.
pub fn loader() -> Value {
    Ref::new(Loader).into()
}

#[members]
impl java::lang::ClassLoader {
    fn get_system_class_loader() -> Value {
        loader()
    }

    fn load_class(_this: &Value, name: &str) -> Result<&'static Class> {
        class_named(name)
    }

    fn get_parent(_this: &Value) {}
}

/// An array of arrays of `element`, with a length for each level.
fn nested_array(element: &'static Class, lengths: &[i64]) -> Result<Value> {
    const MOST_DIMENSIONS: usize = 255;
    let levels = lengths.split_first().filter(|_| lengths.len() <= MOST_DIMENSIONS);
    let (&length, inner) =
        levels.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Wrong number of dimensions"))?;
    let outer = array::new(array::class::nested(element, inner.len()), length)?;
    for index in (0..length).take_while(|_| !inner.is_empty()) {
        array::set(&outer, index, nested_array(element, inner)?)?;
    }
    Ok(outer)
}

#[members]
impl java::lang::reflect::Array {
    fn new_instance(component: &'static Class, lengths: &Value) -> Result<Value> {
        if lengths.as_array().is_none() {
            return array::new(component, number::to_long(lengths)?);
        }
        nested_array(
            component,
            &lengths.iter().map(|length| number::to_long(&length?)).collect::<Result<Vec<_>>>()?,
        )
    }

    fn get_length(items: &Value) -> Result<i32> {
        Ok(array::length(items)? as i32)
    }

    fn get(items: &Value, index: i64) -> Result<Value> {
        array::get(items, index)
    }

    fn set(items: &Value, index: i64, item: Value) -> Result<()> {
        array::set(items, index, item).map(drop)
    }
}
