//! The names that start with a prefix, for the terminal and for editors.

use std::collections::BTreeMap;

use clj_runtime::namespace::Mapping;
use clj_runtime::{Class, Keyword, Namespace, Ref, Thrown, Var, class};

/// What a completed name is.
#[derive(Clone)]
pub enum Meaning {
    /// A var.
    Var(Ref<Var>),
    /// A class.
    Class,
    /// A namespace, or an alias of one.
    Namespace,
    /// A keyword.
    Keyword,
    /// A special form.
    SpecialForm,
    /// A static member of a class, or an instance member of any.
    Member,
}

const SPECIAL_FORMS: [&str; 12] =
    ["def", "if", "do", "quote", "var", "recur", "throw", "try", "catch", "finally", "new", "set!"];

fn keywords(prefix: &str, here: &Ref<Namespace>) -> Vec<String> {
    let spell = |keyword: &Ref<Keyword>| match keyword.namespace() {
        _ if !prefix.starts_with("::") => vec![keyword.as_value().to_string()],
        Some(own) if own == here.name() => vec![format!("::{}", keyword.name())],
        other => {
            let aliases = here.aliases().into_iter().filter(|(_, target)| Some(target.name()) == other);
            aliases.map(|(alias, _)| format!("::{alias}/{}", keyword.name())).collect()
        }
    };
    Keyword::all().iter().flat_map(spell).collect()
}

fn qualified(qualifier: &str, here: &Ref<Namespace>) -> Vec<(String, Meaning)> {
    if let Some(home) = here.qualifier(qualifier) {
        let public = |(name, _): (String, _)| home.interned(&name).filter(|var| !var.flags().private);
        let vars = home.mappings().into_iter().filter_map(public);
        return vars.map(|var| (format!("{qualifier}/{}", var.name()), Meaning::Var(var))).collect();
    }
    let Some(Mapping::Class(class)) = here.resolve_name(qualifier) else { return Vec::new() };
    let statics = keys_of(class).filter(|key| !key.starts_with('.'));
    statics.map(|key| (format!("{qualifier}/{}", key.trim_start_matches('-')), Meaning::Member)).collect()
}

fn keys_of(class: &'static Class) -> impl Iterator<Item = String> {
    clj_host::declared_keys(class).map_err(Thrown::take).into_iter().flatten()
}

fn instance_members() -> Vec<(String, Meaning)> {
    let classes = clj_host::working_classes().into_iter().filter_map(|name| class::by_name(&name));
    classes.flat_map(keys_of).map(|key| (key, Meaning::Member)).collect()
}

fn unqualified(prefix: &str, here: &Ref<Namespace>) -> Vec<(String, Meaning)> {
    let meaning = |mapping| if let Mapping::Var(var) = mapping { Meaning::Var(var) } else { Meaning::Class };
    let mapped = here.mappings().into_iter().map(|(name, mapping)| (name, meaning(mapping)));
    let loaded = Namespace::all().into_iter().map(|namespace| namespace.name().to_owned());
    let namespaces =
        loaded.chain(here.aliases().into_iter().map(|(alias, _)| alias)).chain(crate::library::namespaces());
    let namespaces = namespaces
        .chain(crate::class_path::namespaces_like(prefix))
        .filter(|name| name != crate::library::PRIMITIVES);
    let special = SPECIAL_FORMS.map(|name| (name.into(), Meaning::SpecialForm));
    namespaces.map(|name| (name, Meaning::Namespace)).chain(mapped).chain(special).collect()
}

/// Each way to finish `prefix` in the namespace `here`, in order.
pub fn complete(prefix: &str, here: &Ref<Namespace>) -> BTreeMap<String, Meaning> {
    let candidates = match prefix.split_once('/') {
        _ if prefix.starts_with(':') => {
            keywords(prefix, here).into_iter().map(|name| (name, Meaning::Keyword)).collect()
        }
        _ if prefix.starts_with('.') => instance_members(),
        Some((qualifier, _)) => qualified(qualifier, here),
        None => unqualified(prefix, here),
    };
    candidates.into_iter().filter(|(name, _)| name.starts_with(prefix)).collect()
}
