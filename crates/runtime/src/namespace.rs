//! Namespaces: from names to vars and classes.
//!
//! A name that is not in the table yet is sought in the namespace's [`Library`]s, then in
//! `clojure.core` if that was referred, then among the default imports. So making a namespace, or
//! loading a built-in one, does no work for each name.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::heap::{Shared, lock};
use crate::var::core::{self, CoreVars};
use crate::var::{Definition, Var, roots};
use crate::{
    Class, Guarded, Object, Ref, Result, Symbol, Text, Value, Visitor, class, classes, heap_type, throw,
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

#[derive(Default)]
struct Tables {
    /// `None` hides a name that would otherwise be found lazily.
    mappings: FxHashMap<Box<str>, Option<Mapping>>,
    aliases: BTreeMap<Box<str>, Ref<Namespace>>,
    libraries: Vec<&'static dyn Library>,
    /// If `clojure.core` is referred, the names left out.
    core_exclusions: Option<FxHashSet<Box<str>>>,
}

/// A `clojure.lang.Namespace`. All are immortal, like the vars and classes in their tables.
pub struct Namespace {
    name: Ref<Symbol>,
    tables: Mutex<Tables>,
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

impl Namespace {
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
            let name = Symbol::new(None, name);
            Shared::new(roots::add(Namespace { name, tables: Mutex::default(), meta: Guarded::default() }))
        };
        Ref::clone(lock(&NAMESPACES).entry(name.into()).or_insert_with(create))
    }

    /// `remove-ns`.
    pub fn remove(name: &str) -> Result<Option<Ref<Namespace>>> {
        if name == CORE {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Cannot remove clojure namespace"));
        }
        Ok(lock(&NAMESPACES).remove(name).map(Shared::into_inner))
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
        lock(&self.tables).libraries.push(library);
    }

    /// Refers every public var of `clojure.core` but `excluded`, at no cost for each.
    pub fn refer_core<'a>(&self, excluded: impl IntoIterator<Item = &'a str>) {
        let mut excluded: FxHashSet<Box<str>> = excluded.into_iter().map(Box::from).collect();
        let mut tables = lock(&self.tables);
        if let Some(before) = &tables.core_exclusions {
            excluded.retain(|name| before.contains(name));
        }
        tables.core_exclusions = Some(excluded);
    }

    /// `ns-unmap`.
    pub fn unmap(&self, name: &str) {
        lock(&self.tables).mappings.insert(name.into(), None);
    }

    /// Its aliases.
    pub fn aliases(&self) -> Vec<(String, Ref<Namespace>)> {
        lock(&self.tables).aliases.iter().map(|(alias, target)| (alias.to_string(), target.clone())).collect()
    }

    /// The namespace that `alias` stands for here.
    pub fn alias(&self, alias: &str) -> Option<Ref<Namespace>> {
        lock(&self.tables).aliases.get(alias).cloned()
    }

    /// `alias`.
    pub fn add_alias(&self, alias: &str, target: &Ref<Namespace>) -> Result<()> {
        let current =
            lock(&self.tables).aliases.entry(alias.into()).or_insert_with(|| target.clone()).clone();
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
        lock(&self.tables).aliases.remove(alias);
    }

    /// The namespace that the part of a symbol before its slash means here.
    pub fn qualifier(&self, name: &str) -> Option<Ref<Namespace>> {
        self.alias(name).or_else(|| Namespace::find(name))
    }

    /// Makes `name` mean `mapping`, whatever it meant before.
    pub fn map(&self, name: &str, mapping: Mapping) {
        lock(&self.tables).mappings.insert(name.into(), Some(mapping));
    }
}

impl Ref<Namespace> {
    /// What the unqualified `name` means here.
    pub fn mapping(&self, name: &str) -> Option<Mapping> {
        let mut tables = lock(&self.tables);
        if let Some(known) = tables.mappings.get(name) {
            return known.clone();
        }
        let own = tables.libraries.iter().find_map(|library| library.find(name));
        let referred = || {
            tables
                .core_exclusions
                .as_ref()
                .filter(|excluded| !excluded.contains(name) && self.name() != CORE)?;
            Namespace::core().interned(name).filter(|var| !var.flags().private)
        };
        let var = own.map(|definition| Var::interned(self.clone(), name, Some(definition))).or_else(referred);
        let found = var.map(Mapping::Var).or_else(|| class::default_import(name).map(Mapping::Class))?;
        tables.mappings.insert(name.into(), Some(found.clone()));
        Some(found)
    }

    /// Every name and its meaning.
    pub fn mappings(&self) -> Vec<(String, Mapping)> {
        self.candidate_names()
            .into_iter()
            .filter_map(|name| self.mapping(&name).map(|found| (name, found)))
            .collect()
    }

    fn candidate_names(&self) -> std::collections::BTreeSet<String> {
        let tables = lock(&self.tables);
        let refers_core = tables.core_exclusions.is_some() && self.name() != CORE;
        let mut names = if refers_core { Namespace::core().candidate_names() } else { Default::default() };
        names.extend(tables.mappings.keys().map(|name| name.to_string()));
        names.extend(tables.libraries.iter().flat_map(|library| library.names()).map(String::from));
        names.extend(class::default_imports().iter().map(|class| class.simple_name().to_string()));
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
            let mut tables = lock(&self.tables);
            match tables.mappings.entry(name.into()).or_default() {
                Some(Mapping::Var(raced)) if self.owns(name, raced) => raced.clone(),
                slot => {
                    *slot = Some(Mapping::Var(var.clone()));
                    var
                }
            }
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

/// Calls one of the prelude's `rt/` functions, for behaviour that programs extend. Gives `nil` if
/// there is no prelude.
#[cold]
pub fn ask_prelude(function: &str, argument: &Value) -> Result<Value> {
    let var = Namespace::find("clj-jit.rt").and_then(|primitives| primitives.interned(function));
    var.map_or(Ok(Value::NIL), |var| var.root().call([argument.clone()]))
}

fn warn(message: String) -> Result<()> {
    crate::io::write_err(&(message + "\n"))
}

impl Object for Namespace {
    const CLASS: Option<&'static Class> = Some(&classes::NAMESPACE);

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.name);
        visitor.all(&self.meta);
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(this.name());
        Ok(())
    }

    fn meta(this: &Ref<Self>) -> Result<Value> {
        Ok(this.meta.get())
    }
}
