//! The classes that programs have defined.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, Hash};
use std::sync::{Mutex, OnceLock};

use rustc_hash::FxBuildHasher;

use super::{Field, Sort, UserType};
use crate::class::ClassRef;
use crate::hashes::CachedHash;
use crate::heap::{Shared, lock};
use crate::{Class, Keyword, Value, protocol};

/// How long a type keeps its methods, and through them the vars and namespace that they use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    /// For ever, so that its instances and its methods need no counting.
    Permanent,
    /// While an instance, some code or its name refers to it.
    Counted,
}

impl Lifetime {
    /// That of a type defined at `place`. Only one that is defined again and again can add up, so the first
    /// at each place is permanent.
    pub fn at(place: impl Hash) -> Lifetime {
        static PLACES: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());
        if lock(&PLACES).insert(FxBuildHasher.hash_one(place)) {
            Lifetime::Permanent
        } else {
            Lifetime::Counted
        }
    }
}

static BY_NAME: Mutex<BTreeMap<&str, Shared>> = Mutex::new(BTreeMap::new());
static BY_ADDRESS: Mutex<BTreeMap<u64, &Class>> = Mutex::new(BTreeMap::new());

/// The class that a program last defined with this name.
pub(crate) fn by_name(name: &str) -> Option<&'static Class> {
    lock(&BY_NAME).get(name)?.as_class()
}

/// Whether functions whose names start with `prefix` are the methods of a type.
pub(crate) fn is_type_name(prefix: &str) -> bool {
    prefix.contains("$reify__") || by_name(prefix).is_some_and(|class| !class.is_interface())
}

/// The type, defined by a program, whose value is this word.
pub(crate) fn at_address(word: u64) -> Option<&'static Class> {
    lock(&BY_ADDRESS).get(&word).copied()
}

fn give_name(class: &'static Class) {
    let _replaced = lock(&BY_NAME).insert(class.name(), Shared::new(class.into()));
}

/// A new interface, which takes over its name.
pub fn define_interface(name: &str, supers: Vec<&'static Class>) -> &'static Class {
    let class = Box::leak(Box::new(Class::new(name.to_owned().leak(), supers.leak(), true)));
    give_name(class);
    class
}

/// A new class with no methods yet, which takes over its name. `supers` starts with `Object`.
pub fn define_type(
    name: &str,
    supers: Vec<&'static Class>,
    sort: Sort,
    fields: Vec<Field>,
    lifetime: Lifetime,
) -> ClassRef {
    let keywords = fields.iter().map(|field| Shared::new(Keyword::new(None, &field.name))).collect();
    let definition = Box::leak(Box::new(UserType {
        sort,
        fields,
        keywords,
        lifetime,
        methods: OnceLock::new(),
        slots: OnceLock::new(),
        name_hash: CachedHash::unknown(),
    }));
    let class = Class::new(name.to_owned().leak(), supers.leak(), false).defined_by(definition);
    lock(&BY_ADDRESS).insert(Value::from(class.get()).bits(), class.get());
    // A reify's name is never used again, so nothing would take it over.
    if lifetime == Lifetime::Permanent || sort.has_fields() {
        give_name(class.get());
    }
    if lifetime == Lifetime::Counted {
        // Their caches would keep the methods of the type that this replaces.
        protocol::forget_extensions();
    }
    class
}
