//! The classes of functions. Redefining one over and over uses its classes again.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::Arity;
use crate::class::munge;
use crate::heap::lock;
use crate::{Class, classes};

/// A class, and the arities of all its functions.
struct FunctionClass {
    class: &'static Class,
    arities: Vec<Arity>,
}

static BY_NAME: Mutex<BTreeMap<String, Vec<FunctionClass>>> = Mutex::new(BTreeMap::new());

/// Tells an anonymous function from the living ones of the same name. It is used again once it is dropped.
pub(super) struct Ordinal {
    function: Arc<str>,
    number: usize,
}

#[derive(Default)]
struct Ordinals {
    issued: usize,
    returned: Vec<usize>,
}

static ORDINALS: Mutex<BTreeMap<Arc<str>, Ordinals>> = Mutex::new(BTreeMap::new());

impl Ordinal {
    pub(super) fn take(function: &Arc<str>) -> Ordinal {
        let mut by_function = lock(&ORDINALS);
        let ordinals = by_function.entry(function.clone()).or_default();
        let number = ordinals.returned.pop().unwrap_or(ordinals.issued);
        ordinals.issued = ordinals.issued.max(number + 1);
        Ordinal { function: function.clone(), number }
    }
}

impl Drop for Ordinal {
    fn drop(&mut self) {
        lock(&ORDINALS).entry(self.function.clone()).or_default().returned.push(self.number);
    }
}

/// The class of the functions with this name, these arities and these interfaces.
pub(super) fn class_for(
    ordinal: &Ordinal,
    arities: Vec<Arity>,
    interfaces: &[&'static Class],
) -> &'static Class {
    let parent =
        if arities.iter().any(|arity| arity.variadic) { &classes::REST_FN } else { &classes::A_FUNCTION };
    let (name, supers) = (class_name(ordinal), [&[parent], interfaces].concat());
    let mut by_name = lock(&BY_NAME);
    let namesakes = by_name.entry(name.clone()).or_default();
    let known = namesakes.iter().find(|it| it.arities == arities && it.class.supers() == supers);
    known.map(|it| it.class).unwrap_or_else(|| {
        let class = Box::leak(Box::new(Class::new(name.leak(), supers.leak(), false)));
        namesakes.push(FunctionClass { class, arities });
        class
    })
}

/// The arities of the functions of `class`. Any other class has none.
pub fn arities_of(class: &Class) -> Vec<Arity> {
    let by_name = lock(&BY_NAME);
    let own = by_name.get(class.name()).into_iter().flatten().find(|it| it.class == class);
    own.map(|it| it.arities.clone()).unwrap_or_default()
}

/// The JVM's name for the class of a function: `user$add`, or `user$eval1$fn__1` for one that no `def` names.
/// The JVM counts its classes there. Here a number is the depth, and the last one has the ordinal added.
fn class_name(ordinal: &Ordinal) -> String {
    let function = &*ordinal.function;
    let (namespace, name) = function.split_once('/').unwrap_or(("", function));
    let parts = if name == "/" { vec![name] } else { name.split('/').collect() };
    let mut class_name = munge(namespace);
    for (depth, part) in parts.iter().enumerate() {
        let number = match depth {
            0 if *part == "eval" && parts.len() > 1 => "1".into(),
            0 => String::new(),
            _ if depth + 1 == parts.len() => format!("__{}", depth + ordinal.number),
            _ => format!("__{depth}"),
        };
        class_name.extend(["$", &munge(part).replace('.', "_DOT_"), &number]);
    }
    class_name
}
