//! What the JDK says of a class's members, whether or not they work here.

use clj_jdk::Member;
use clj_runtime::{Class, class, classes};

use crate::overloads::choose;

/// `class` and its ancestors, each before its own, and `Object` last.
pub(crate) fn search_order(class: &'static Class) -> Vec<&'static Class> {
    fn add(order: &mut Vec<&'static Class>, class: &'static Class) {
        if !order.contains(&class) {
            class.supers().iter().rev().for_each(|parent| add(order, parent));
            order.push(class);
        }
    }
    let mut order = vec![&classes::OBJECT];
    add(&mut order, class);
    order.reverse();
    order
}

/// Those of them from which `class` has members of the sort of `key`.
pub(crate) fn sources(class: &'static Class, key: &str) -> Vec<&'static Class> {
    if key == "new" {
        return vec![class];
    }
    let mut order = search_order(class);
    // An interface keeps its static methods to itself.
    order.retain(|&source| key.starts_with(['.', '-', '^']) || source == class || !source.is_interface());
    order
}

pub(crate) fn declared_by(class: &Class) -> impl Iterator<Item = Member> {
    class.entry().into_iter().flat_map(clj_jdk::Entry::members)
}

fn listed(class: &'static Class, key: &str) -> impl Iterator<Item = Member> {
    sources(class, key).into_iter().flat_map(declared_by).filter(move |member| member.key == key)
}

/// Whether Java gives `class` a member with this key, and with this many parameters if that is given.
pub fn is_listed(class: &'static Class, key: &str, arity: Option<usize>) -> bool {
    listed(class, key).any(|member| arity.is_none_or(|arity| member.arity() == arity))
}

/// The keys of all the members that Java gives `class`.
pub fn listed_keys(class: &'static Class) -> impl Iterator<Item = &'static str> {
    let keys_from = move |source| {
        declared_by(source)
            .map(|member| member.key)
            .filter(move |key| source == class || key.starts_with('.'))
    };
    search_order(class).into_iter().flat_map(keys_from)
}

/// A type that is not public is as good as `Object`.
pub(crate) fn type_named(name: impl AsRef<str>) -> &'static Class {
    class::type_named(name.as_ref()).unwrap_or(&classes::OBJECT)
}

pub(crate) struct Signature {
    pub parameters: Vec<&'static Class>,
    pub result: &'static Class,
}

/// The overloads of a member that have this many parameters. One that is overridden is left out.
pub(crate) fn signatures(class: &'static Class, key: &str, arity: usize) -> Vec<Signature> {
    let mut found: Vec<Signature> = Vec::new();
    for member in listed(class, key).filter(|member| member.arity() == arity) {
        let parameters: Vec<_> = member.parameters().map(type_named).collect();
        if found.iter().all(|nearer| nearer.parameters != parameters) {
            found.push(Signature { parameters, result: type_named(member.result()) });
        }
    }
    found
}

/// What the JVM's compiler knows of a call.
#[derive(Default)]
pub struct Inferred {
    /// The types of the parameters, unless it leaves the choice of an overload until the call runs.
    pub parameters: Option<Vec<&'static Class>>,
    /// The type of the result.
    pub result: Option<&'static Class>,
    /// Whether the types of the arguments mattered.
    pub is_overloaded: bool,
}

/// What follows for a call of a member of `class`, from the static types of its `arguments`.
pub fn infer(class: &'static Class, key: &str, arguments: &[&'static Class]) -> Inferred {
    let mut overloads = signatures(class, key, arguments.len());
    let is_overloaded = overloads.len() > 1;
    let chosen = match overloads.len() {
        1 => Some(0),
        _ => choose(overloads.iter().map(|overload| &overload.parameters[..]), arguments, false)
            .filter(|choice| !choice.is_tied)
            .map(|choice| choice.index),
    };
    let (parameters, result) =
        chosen.map(|index| overloads.swap_remove(index)).map(|it| (it.parameters, it.result)).unzip();
    Inferred { parameters, result: if key == "new" { Some(class) } else { result }, is_overloaded }
}
