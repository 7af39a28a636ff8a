//! The names of one namespace. All that is stored is shared, so a change costs the barrier nothing.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Library, Mapping, Namespace};
use crate::heap::Shared;
use crate::{Ref, Trace, Value, Var};

/// With more changes than this, it is as quick to list every name again.
const MAX_CHANGES: usize = 256;

#[derive(Default, Trace)]
pub(super) struct Tables {
    /// A var or a class, or `nil` to hide a name that would otherwise be found lazily.
    mappings: FxHashMap<Box<str>, Shared>,
    pub aliases: BTreeMap<Box<str>, Shared<Ref<Namespace>>>,
    #[trace(plain)]
    libraries: SmallVec<[&'static dyn Library; 3]>,
    /// If `clojure.core` is referred, the names left out.
    #[trace(plain)]
    core_exclusions: Option<FxHashSet<Box<str>>>,
    /// The names whose meaning has changed since that was last asked, unless any may have.
    changes: Option<Vec<String>>,
}

impl Tables {
    /// `None` if the table says nothing of `name`.
    pub fn get(&self, name: &str) -> Option<Option<Mapping>> {
        let meaning = self.mappings.get(name)?;
        Some(meaning.downcast().cloned().map(Mapping::Var).or_else(|| meaning.as_class().map(Mapping::Class)))
    }

    pub fn insert(&mut self, name: &str, mapping: Option<Mapping>) {
        self.mappings.insert(name.into(), Shared::new(Value::from(mapping)));
    }

    pub fn forget_name(&mut self, name: &str) {
        self.mappings.remove(name);
    }

    pub fn vars(&self) -> impl Iterator<Item = (&str, &Ref<Var>)> {
        self.mappings.iter().filter_map(|(name, meaning)| Some((&**name, meaning.downcast()?)))
    }

    /// Those in the table, and those of its libraries.
    pub fn names(&self) -> Vec<String> {
        let built_in = self.libraries.iter().flat_map(|library| library.names());
        self.mappings.keys().map(|name| &**name).chain(built_in).map(String::from).collect()
    }

    pub fn libraries(&self) -> SmallVec<[&'static dyn Library; 3]> {
        self.libraries.clone()
    }

    pub fn add_library(&mut self, library: &'static dyn Library) {
        self.libraries.push(library);
        self.changes = None;
    }

    pub fn refer_core(&mut self, mut excluded: FxHashSet<Box<str>>) {
        if let Some(before) = &self.core_exclusions {
            excluded.retain(|name| before.contains(name));
        }
        self.core_exclusions = Some(excluded);
        self.changes = None;
    }

    pub fn refers_to_any_of_core(&self) -> bool {
        self.core_exclusions.is_some()
    }

    pub fn refers_to_core(&self, name: &str) -> bool {
        self.core_exclusions.as_ref().is_some_and(|excluded| !excluded.contains(name))
    }

    pub fn note_change(&mut self, name: &str) {
        match &mut self.changes {
            Some(changes) if changes.len() < MAX_CHANGES => changes.push(name.into()),
            changes => *changes = None,
        }
    }

    pub fn take_changes(&mut self) -> Option<Vec<String>> {
        self.changes.replace(Vec::new())
    }
}
