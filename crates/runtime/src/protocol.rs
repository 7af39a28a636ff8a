//! Protocol functions. Rust remembers the implementation for each class; the prelude chooses it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use rustc_hash::FxHashMap;

use crate::heap::{Lendable, Once};
use crate::{Class, Object, Ref, Result, Trace, Value, classes, heap_type};

/// Counts the changes to all protocols. What a method learnt before the latest is out of date.
static EXTENSIONS: AtomicU64 = AtomicU64::new(0);

/// Makes every protocol function resolve its implementations again.
pub fn forget_extensions() {
    EXTENSIONS.fetch_add(1, Release);
}

const FIXED_CLASSES: usize = 16;

#[inline(always)]
fn address(class: &Class) -> u64 {
    std::ptr::from_ref(class).addr() as u64
}

#[inline(always)]
fn places(class: &Class) -> impl Iterator<Item = usize> {
    let first = (address(class).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 60) as usize;
    (first..first + 4).map(|place| place % FIXED_CLASSES)
}

/// The implementations that were found by extension.
#[derive(Trace)]
struct Cache {
    /// The value of [`EXTENSIONS`] that the entries are for.
    generation: u64,
    /// By the address of a class.
    implementations: FxHashMap<u64, Value>,
}

heap_type!(Cache);

impl Object for Cache {}

impl Cache {
    /// Those of `cache`, if it is one for this generation.
    #[inline(always)]
    fn entries(cache: &Value, generation: u64) -> Option<&FxHashMap<u64, Value>> {
        cache
            .downcast::<Cache>()
            .filter(|cache| cache.generation == generation)
            .map(|cache| &cache.implementations)
    }
}

/// The dispatch of one protocol function.
#[derive(Trace)]
pub struct ProtocolMethod {
    /// The function from a class or `nil` to its implementation.
    resolve: Value,
    interface: &'static Class,
    /// Where a value that is not of the interface may carry an implementation in its metadata.
    metadata_key: Option<Value>,
    /// Classes that were defined with the protocol, each at one of its [`places`]. No extension can change these.
    fixed: [Once<(&'static Class, Value)>; FIXED_CLASSES],
    /// A [`Cache`], or `nil`.
    cache: Lendable,
}

heap_type!(ProtocolMethod);

impl ProtocolMethod {
    /// One that has resolved nothing yet.
    pub fn new(
        resolve: Value,
        interface: &'static Class,
        metadata_key: Option<Value>,
    ) -> Ref<ProtocolMethod> {
        let cache = Lendable::new(Value::NIL);
        Ref::new(ProtocolMethod { resolve, interface, metadata_key, fixed: Default::default(), cache })
    }

    /// The classes that it has met whose implementations never change.
    pub fn fixed_classes(&self) -> impl Iterator<Item = &'static Class> {
        self.fixed.iter().filter_map(Once::get).map(|&(class, _)| class)
    }

    /// The implementation for `class`, if it is known never to change.
    #[inline]
    pub fn fixed_implementation(&self, class: &Class) -> Option<&Value> {
        places(class)
            .map_while(|place| self.fixed[place].get())
            .find(|(own, _)| *own == class)
            .map(|(_, method)| method)
    }

    /// The implementation for `target`.
    #[inline]
    pub fn implementation(&self, target: &Value) -> Result<Value> {
        let class = target.class();
        match self.fixed_implementation(class) {
            Some(fixed) => Ok(fixed.clone()),
            None => self.extension(target, class),
        }
    }

    #[inline(never)]
    fn extension(&self, target: &Value, class: &'static Class) -> Result<Value> {
        if let Some(key) = &self.metadata_key
            && !class.extends(self.interface)
            && let Some(carried) = target.meta()?.get(key)?.filter(Value::is_truthy)
        {
            return Ok(carried);
        }
        let generation = EXTENSIONS.load(Acquire);
        let known = self.cache.peek(|cache| Cache::entries(cache, generation)?.get(&address(class)).cloned());
        known.map_or_else(|| self.resolve_for(class, generation), Ok)
    }

    #[cold]
    fn resolve_for(&self, class: &'static Class, generation: u64) -> Result<Value> {
        let mut implementations = Cache::entries(&self.cache.get(), generation).cloned().unwrap_or_default();
        let implementation = self.resolve.call([(class != &classes::NIL).then_some(class).into()])?;
        if class.extends(self.interface)
            && let Some(vacant) =
                places(class).map(|place| &self.fixed[place]).find(|entry| entry.get().is_none())
        {
            vacant.get_or_insert((class, implementation.clone()));
            return Ok(implementation);
        }
        implementations.insert(address(class), implementation.clone());
        self.cache.replace(Ref::new(Cache { generation, implementations }).into());
        Ok(implementation)
    }
}

impl Object for ProtocolMethod {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);
}
