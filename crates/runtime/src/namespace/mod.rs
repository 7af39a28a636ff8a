//! Namespaces: from names to vars and classes.
//!
//! A name that is not in the table yet is sought in the namespace's [`Library`]s, then in
//! `clojure.core` if that was referred, then among the default imports. So making a namespace, or
//! loading a built-in one, does no work for each name.
//!
//! A namespace and its vars refer to each other. They are rooted while their names lead to them, and after
//! that the cycle collector may free them.

mod tables;

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex};

use tables::Tables;

use crate::heap::{Shared, lock};
use crate::var::core::{self, CoreVars};
use crate::var::{Definition, Var, roots};
use crate::{
    Class, Guarded, Object, Ref, Result, Symbol, Text, Trace, Value, class, classes, heap_type, map, throw,
};

/// The name of the namespace that all others start from.
pub const CORE: &str = "clojure.core";

/// Built-in vars of one namespace, made as they are asked for.
pub trait Library: Sync {
    /// The definition of `name`, if there is one.
    fn find(&self, name: &str) -> Option<Box<dyn Definition>>;
    /// Every name defined.
    fn names(&self) -> Vec<&str>;
}

/// What a name means in a namespace.
#[derive(Clone)]
pub enum Mapping {
    /// A var, its own or referred.
    Var(Ref<Var>),
    /// An imported class.
    Class(&'static Class),
}

impl From<Mapping> for Value {
    fn from(mapping: Mapping) -> Value {
        match mapping {
            Mapping::Var(var) => var.into(),
            Mapping::Class(class) => class.into(),
        }
    }
}

/// A `clojure.lang.Namespace`.
#[derive(Trace)]
pub struct Namespace {
    name: Ref<Symbol>,
    tables: Guarded<Tables>,
    /// What [`as_map`](Ref::as_map) last gave, or `nil`, and the lock under which that is brought up to date.
    last_map: Guarded<Value>,
    mapping: Mutex<()>,
    /// A map or `nil`.
    pub meta: Guarded<Value>,
}

heap_type!(Namespace);

static NAMESPACES: Mutex<BTreeMap<Box<str>, Shared<Ref<Namespace>>>> = Mutex::new(BTreeMap::new());

/// Loads the namespace with this name.
type Loader = fn(&str) -> Result<()>;

/// The namespaces that count as loaded from the start, but whose loading is still put off.
static PROMISED: Mutex<Vec<(&str, Loader)>> = Mutex::new(Vec::new());

/// Has `load` called for each of `names` when that namespace is first sought.
pub fn on_first_use(names: &[&'static str], load: Loader) {
    lock(&PROMISED).extend(names.iter().map(|&name| (name, load)));
}

/// Gives the namespace that a qualifier means in another, if it is neither an alias nor a namespace.
pub type Shorthands = fn(&str, &Namespace) -> Option<Ref<Namespace>>;

static SHORTHANDS: Mutex<Option<Shorthands>> = Mutex::new(None);

/// Replaces the [`Shorthands`] of every namespace.
pub fn set_shorthands(shorthands: Option<Shorthands>) {
    *lock(&SHORTHANDS) = shorthands;
}

impl Namespace {
    fn by_shorthand(&self, name: &str) -> Option<Ref<Namespace>> {
        let shorthands = *lock(&SHORTHANDS);
        shorthands?(name, self)
    }

    /// The namespace called `name`, if there is one.
    pub fn find(name: &str) -> Option<Ref<Namespace>> {
        roots::claim();
        let promised = lock(&PROMISED).extract_if(.., |(promised, _)| *promised == name).next();
        if let Some(Err(thrown)) = promised.map(|(name, load)| load(name)) {
            thrown.take();
        }
        lock(&NAMESPACES).get(name).map(|namespace| Ref::clone(namespace))
    }

    /// The namespace called `name`, made empty if there is none.
    pub fn find_or_create(name: &str) -> Ref<Namespace> {
        roots::claim();
        let create = || {
            let namespace = roots::add(Namespace {
                name: Symbol::new(None, name),
                tables: Guarded::default(),
                last_map: Guarded::default(),
                mapping: Mutex::default(),
                meta: Guarded::default(),
            });
            namespace.set_rooted(true);
            Shared::new(namespace)
        };
        Ref::clone(lock(&NAMESPACES).entry(name.into()).or_insert_with(create))
    }

    /// `remove-ns`.
    pub fn remove(name: &str) -> Result<Option<Ref<Namespace>>> {
        if name == CORE {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Cannot remove clojure namespace"));
        }
        let removed = lock(&NAMESPACES).remove(name).map(Shared::into_inner);
        Ok(removed.inspect(|namespace| {
            namespace.tables.read(|tables| {
                namespace.set_rooted(false);
                let own = tables.vars().filter(|(name, var)| namespace.owns(name, var));
                own.for_each(|(_, var)| var.set_rooted(false));
            });
        }))
    }

    /// Every namespace, by name.
    pub fn all() -> Vec<Ref<Namespace>> {
        roots::claim();
        lock(&NAMESPACES).values().map(|namespace| Ref::clone(namespace)).collect()
    }

    /// `clojure.core`.
    pub fn core() -> Ref<Namespace> {
        static NAMESPACE: LazyLock<Shared<Ref<Namespace>>> = LazyLock::new(|| {
            let namespace = Namespace::find_or_create(CORE);
            namespace.add_library(&CoreVars);
            Shared::new(namespace)
        });
        roots::claim();
        Ref::clone(&NAMESPACE)
    }

    /// The value of `*ns*`.
    pub fn current() -> Result<Ref<Namespace>> {
        core::NS.get().try_cast().map_err(|other| other.cast_error(&classes::NAMESPACE))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.name.name()
    }

    /// Its name as a symbol.
    pub fn symbol(&self) -> &Ref<Symbol> {
        &self.name
    }

    /// Adds built-in vars.
    pub fn add_library(&self, library: &'static dyn Library) {
        self.tables.update(|tables| tables.add_library(library));
    }

    /// Whether `library` was added.
    pub fn has_library(&self, library: &'static dyn Library) -> bool {
        self.tables.read(|tables| tables.libraries().iter().any(|&known| std::ptr::addr_eq(known, library)))
    }

    /// Refers every public var of `clojure.core` but `excluded`, at no cost for each.
    pub fn refer_core<'a>(&self, excluded: impl IntoIterator<Item = &'a str>) {
        let excluded = excluded.into_iter().map(Box::from).collect();
        if self.name() != CORE {
            self.tables.update(|tables| tables.refer_core(excluded));
        }
    }

    /// Its aliases.
    pub fn aliases(&self) -> Vec<(String, Ref<Namespace>)> {
        self.tables.read(|tables| {
            tables.aliases.iter().map(|(alias, target)| (alias.to_string(), Ref::clone(target))).collect()
        })
    }

    /// The namespace that `alias` stands for here.
    pub fn alias(&self, alias: &str) -> Option<Ref<Namespace>> {
        self.tables.read(|tables| tables.aliases.get(alias).map(|target| Ref::clone(target)))
    }

    /// `alias`.
    pub fn add_alias(&self, alias: &str, target: &Ref<Namespace>) -> Result<()> {
        let new = Shared::new(target.clone());
        let current = self.tables.update(|tables| tables.aliases.entry(alias.into()).or_insert(new).clone());
        if current.as_value().is(target.as_value()) {
            return Ok(());
        }
        let (name, current) = (self.name(), current.name());
        Err(throw!(
            ILLEGAL_STATE_EXCEPTION,
            "Alias {alias} already exists in namespace {name}, aliasing {current}"
        ))
    }

    /// `ns-unalias`.
    pub fn remove_alias(&self, alias: &str) {
        self.tables.update(|tables| tables.aliases.remove(alias));
    }

    /// The namespace that the part of a symbol before its slash means here.
    pub fn qualifier(&self, name: &str) -> Option<Ref<Namespace>> {
        self.alias(name).or_else(|| Namespace::find(name)).or_else(|| self.by_shorthand(name))
    }
}

impl Ref<Namespace> {
    /// Makes `name` mean `mapping`, whatever it meant before.
    pub fn map(&self, name: &str, mapping: Mapping) {
        self.tables.update(|tables| self.change(tables, name, Some(mapping)));
    }

    /// `ns-unmap`.
    pub fn unmap(&self, name: &str) {
        let is_implied = self.implied_mapping(name).is_some();
        self.tables.update(|tables| {
            self.change(tables, name, None);
            if !is_implied {
                tables.forget_name(name);
            }
        });
    }

    fn change(&self, tables: &mut Tables, name: &str, mapping: Option<Mapping>) {
        self.enter(tables, name, mapping);
        tables.note_change(name);
    }

    fn enter(&self, tables: &mut Tables, name: &str, mapping: Option<Mapping>) {
        let set_rooted = |mapping: Option<&Mapping>, is_rooted| {
            if let Some(Mapping::Var(var)) = mapping
                && self.owns(name, var)
            {
                var.set_rooted(is_rooted);
            }
        };
        set_rooted(tables.get(name).flatten().as_ref(), false);
        set_rooted(mapping.as_ref(), self.is_rooted());
        tables.insert(name, mapping);
    }

    /// What the unqualified `name` means here.
    pub fn mapping(&self, name: &str) -> Option<Mapping> {
        if let Some(known) = self.tables.read(|tables| tables.get(name)) {
            return known;
        }
        let implied = self.implied_mapping(name)?;
        self.tables.update(|tables| {
            tables.get(name).unwrap_or_else(|| {
                self.enter(tables, name, Some(implied.clone()));
                Some(implied)
            })
        })
    }

    /// What `name` means unless the table says otherwise.
    fn implied_mapping(&self, name: &str) -> Option<Mapping> {
        let (libraries, is_from_core) =
            self.tables.read(|tables| (tables.libraries(), tables.refers_to_core(name)));
        let own = libraries.iter().find_map(|library| library.find(name));
        let referred =
            || is_from_core.then(Namespace::core)?.interned(name).filter(|var| !var.flags().private);
        let var = own.map(|definition| Var::interned(self.clone(), name, Some(definition))).or_else(referred);
        var.map(Mapping::Var).or_else(|| clj_jdk::default_import(name).map(Class::of).map(Mapping::Class))
    }

    /// `ns-map`. It costs only what has changed since the last call.
    pub fn as_map(&self) -> Result<Value> {
        let _alone = lock(&self.mapping);
        let changed = self.tables.update(Tables::take_changes);
        let (mut all, names) = match (self.last_map.replace(Value::NIL).non_nil(), changed) {
            (Some(last), Some(changed)) => (last, changed),
            _ => (map::empty(), self.candidate_names().into_iter().collect()),
        };
        for name in names {
            let key = Value::from(Symbol::new(None, &name));
            all = match self.mapping(&name) {
                Some(meaning) => all.assoc(key, meaning.into())?,
                None => all.dissoc(&key)?,
            };
        }
        self.last_map.set(all.clone());
        Ok(all)
    }

    /// Every name and its meaning.
    pub fn mappings(&self) -> Vec<(String, Mapping)> {
        self.candidate_names()
            .into_iter()
            .filter_map(|name| self.mapping(&name).map(|found| (name, found)))
            .collect()
    }

    fn candidate_names(&self) -> std::collections::BTreeSet<String> {
        let (own, refers_core) = self.tables.read(|tables| (tables.names(), tables.refers_to_any_of_core()));
        let mut names = if refers_core { Namespace::core().candidate_names() } else { Default::default() };
        names.extend(own);
        names.extend(
            clj_jdk::default_imports().map(|class| clj_jdk::without_package(class.name()).to_string()),
        );
        names
    }

    fn owns(&self, name: &str, var: &Var) -> bool {
        var.namespace().is_some_and(|home| home.as_value().is(self.as_value())) && var.name() == name
    }

    /// The var interned here as `name`, not one that is only referred.
    pub fn interned(&self, name: &str) -> Option<Ref<Var>> {
        match self.mapping(name)? {
            Mapping::Var(var) if self.owns(name, &var) => Some(var),
            _ => None,
        }
    }

    pub(crate) fn intern_unchecked(&self, name: &str) -> Ref<Var> {
        self.interned(name).unwrap_or_else(|| {
            let var = Var::interned(self.clone(), name, None);
            self.tables.update(|tables| match tables.get(name).flatten() {
                Some(Mapping::Var(raced)) if self.owns(name, &raced) => raced,
                _ => {
                    self.change(tables, name, Some(Mapping::Var(var.clone())));
                    var
                }
            })
        })
    }

    /// The var interned here as `name`, made if need be. Replacing another meaning prints a warning.
    pub fn intern(&self, name: &str) -> Result<Ref<Var>> {
        let before = self.mapping(name).map(Value::from);
        let var = self.intern_unchecked(name);
        if let Some(before) = before.filter(|before| !before.is(var.as_value())) {
            self.warn_of_replacement(name, &before, var.as_value())?;
        }
        Ok(var)
    }

    /// Makes `name` mean another namespace's var, unless a var is interned here by that name.
    pub fn refer(&self, name: &str, var: &Ref<Var>) -> Result<()> {
        match self.mapping(name) {
            Some(Mapping::Var(before)) if before.as_value().is(var.as_value()) => return Ok(()),
            Some(Mapping::Var(before)) if self.owns(name, &before) => {
                let (before, var, here) = (before.as_value(), var.as_value(), self.name());
                return warn(format!(
                    "REJECTED: attempt to replace interned var {before} with {var} in {here}, you must ns-unmap first"
                ));
            }
            Some(before) => self.warn_of_replacement(name, &before.into(), var.as_value())?,
            None => {}
        }
        self.map(name, Mapping::Var(var.clone()));
        Ok(())
    }

    /// Makes `name` mean `class`. It may replace only a class of the same full name.
    pub fn import(&self, name: &str, class: &'static Class) -> Result<()> {
        match self.mapping(name).map(Value::from) {
            Some(before) if before.as_class().is_none_or(|before| before.name() != class.name()) => {
                Err(throw!(
                    ILLEGAL_STATE_EXCEPTION,
                    "{name} already refers to: {before} in namespace: {}",
                    self.name()
                ))
            }
            _ => {
                self.map(name, Mapping::Class(class));
                Ok(())
            }
        }
    }

    /// What `symbol` means here, as `ns-resolve` answers. Privacy is not checked.
    pub fn resolve(&self, symbol: &Symbol) -> Option<Mapping> {
        match symbol.namespace() {
            Some(element) if let &[digit @ b'1'..=b'9'] = symbol.name().as_bytes() => {
                let element = crate::array::class::primitive(element).or_else(|| {
                    match self.resolve_name(element)? {
                        Mapping::Class(class) => Some(class),
                        Mapping::Var(_) => None,
                    }
                })?;
                Some(Mapping::Class(crate::array::class::nested(element, (digit - b'0').into())))
            }
            Some(qualifier) => self.qualifier(qualifier)?.interned(symbol.name()).map(Mapping::Var),
            None => self.resolve_name(symbol.name()),
        }
    }

    /// The same for a name without a namespace, which may be a class's full name.
    pub fn resolve_name(&self, name: &str) -> Option<Mapping> {
        match name {
            "ns" | "in-ns" => Namespace::core().mapping(name),
            _ if name.find('.').is_some_and(|dot| dot > 0) && !name.ends_with('.') => {
                class::by_name(name).map(Mapping::Class).or_else(|| self.mapping(name))
            }
            _ => self.mapping(name),
        }
    }

    fn warn_of_replacement(&self, name: &str, before: &Value, after: &Value) -> Result<()> {
        let here = self.name();
        warn(format!(
            "WARNING: {name} already refers to: {before} in namespace: {here}, being replaced by: {after}"
        ))
    }
}

fn warn(message: String) -> Result<()> {
    crate::io::write_err(&(message + "\n"))
}

impl Object for Namespace {
    const CLASS: Option<&'static Class> = Some(&classes::NAMESPACE);

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(this.name());
        Ok(())
    }

    fn meta(this: &Ref<Self>) -> Result<Value> {
        Ok(this.meta.get())
    }
}
