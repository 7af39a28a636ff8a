//! Protocol functions. Rust remembers the implementation for each class; the prelude chooses it.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use rustc_hash::FxHashMap;

use crate::heap::Shared;
use crate::{Class, Guarded, Object, Ref, Result, Trace, Value, Visitor, classes, heap_type};

/// Counts the changes to all protocols. What a method learnt before the latest is out of date.
static EXTENSIONS: AtomicU64 = AtomicU64::new(0);

/// Makes every protocol function resolve its implementations again.
pub fn forget_extensions() {
    EXTENSIONS.fetch_add(1, Release);
}

#[derive(Default)]
struct Cache {
    /// The value of [`EXTENSIONS`] that the entries are for.
    generation: u64,
    /// By the word of a class.
    implementations: FxHashMap<u64, Value>,
}

impl Trace for Cache {
    fn trace(&self, visitor: &mut Visitor) {
        self.implementations.values().for_each(|implementation| visitor.value(implementation));
    }
}

/// The dispatch of one protocol function.
pub struct ProtocolMethod {
    /// The function from a class or `nil` to its implementation.
    resolve: Value,
    interface: &'static Class,
    /// Where a value that is not of the interface may carry an implementation in its metadata.
    metadata_key: Option<Value>,
    /// The first classes seen that were defined with the protocol. No extension can change these.
    fixed: [OnceLock<(&'static Class, Shared)>; 4],
    cache: Guarded<Cache>,
}

heap_type!(ProtocolMethod);

impl ProtocolMethod {
    /// One that has resolved nothing yet.
    pub fn new(
        resolve: Value,
        interface: &'static Class,
        metadata_key: Option<Value>,
    ) -> Ref<ProtocolMethod> {
        let (fixed, cache) = Default::default();
        Ref::new(ProtocolMethod { resolve, interface, metadata_key, fixed, cache })
    }

    /// The implementation for `class`, if it is known never to change.
    #[inline]
    pub fn fixed_implementation(&self, class: &Class) -> Option<&Value> {
        self.fixed.iter().map_while(OnceLock::get).find(|(own, _)| *own == class).map(|(_, method)| &**method)
    }

    /// The implementation for `target`.
    #[inline]
    pub fn implementation(&self, target: &Value) -> Result<Value> {
        let class = target.class();
        if let Some(fixed) = self.fixed_implementation(class) {
            return Ok(fixed.clone());
        }
        if let Some(key) = &self.metadata_key
            && !class.extends(self.interface)
            && let Some(carried) = target.meta()?.get(key)?.filter(Value::is_truthy)
        {
            return Ok(carried);
        }
        let (generation, word) = (EXTENSIONS.load(Acquire), Value::from(class).bits());
        let cached = self.cache.read(|cache| {
            cache.implementations.get(&word).filter(|_| cache.generation == generation).cloned()
        });
        cached.map_or_else(|| self.resolve_for(class, generation), Ok)
    }

    #[cold]
    fn resolve_for(&self, class: &'static Class, generation: u64) -> Result<Value> {
        let implementation = self.resolve.call([(class != &classes::NIL).then_some(class).into()])?;
        if class.extends(self.interface)
            && let Some(vacant) = self.fixed.iter().find(|entry| entry.get().is_none())
        {
            vacant.get_or_init(|| (class, Shared::new(implementation.clone())));
            return Ok(implementation);
        }
        self.cache.update(|cache| {
            if cache.generation != generation {
                *cache = Cache { generation, ..Cache::default() };
            }
            cache.implementations.insert(Value::from(class).bits(), implementation.clone());
        });
        Ok(implementation)
    }
}

impl Object for ProtocolMethod {
    const CLASS: Option<&'static Class> = Some(&classes::OBJECT);

    fn visit(&self, visitor: &mut Visitor) {
        visitor.value(&self.resolve);
        visitor.all(&self.metadata_key);
        visitor.all(&self.cache);
    }
}
