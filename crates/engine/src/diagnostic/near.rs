//! Hints for a class or member that does not exist. The exceptions have the JVM's messages and no data,
//! so what was asked for is read back from the message.

use std::collections::BTreeSet;

use clj_runtime::error::Throwable;
use clj_runtime::{Class, Ref, class, classes};

const MOST_NAMES: usize = 5;

pub(super) fn hint(error: &Ref<Throwable>) -> Option<String> {
    let message = error.message.as_str()?;
    if error.as_value().is_instance(&classes::CLASS_NOT_FOUND_EXCEPTION) {
        return Some(for_class(message));
    }
    if let Some(name) = message.strip_prefix("Unable to resolve classname: ") {
        return Some(for_class(name));
    }
    if let Some(qualifier) = message.strip_prefix("No such namespace: ") {
        return near_classes(qualifier).filter(|_| qualifier.contains(char::is_uppercase));
    }
    let openings = ["No matching field found: ", "No matching method ", "Unable to find static field: "];
    let name = openings.into_iter().find_map(|opening| message.strip_prefix(opening)?.split(' ').next())?;
    for_member(class::by_name(message.rsplit_once(" class ")?.1)?, name)
}

/// The closest of `candidates`, each a name to compare and how to show it.
fn nearest(wanted: &str, candidates: impl Iterator<Item = (String, String)>) -> Option<String> {
    let wanted = wanted.to_lowercase();
    let ranked = candidates.filter_map(|(name, shown)| {
        let name = name.to_lowercase();
        let distance = strsim::damerau_levenshtein(&wanted, &name);
        let is_part = wanted.len() > 3 && name.contains(&wanted);
        (distance <= wanted.len() / 3 || is_part).then_some((distance, shown))
    });
    let ranked: BTreeSet<_> = ranked.collect();
    let is_exact = ranked.first()?.0 == 0;
    let best = ranked.into_iter().filter(|(distance, _)| *distance == 0 || !is_exact).take(MOST_NAMES);
    Some(format!("did you mean {}?", best.map(|(_, shown)| shown).collect::<Vec<_>>().join(" or ")))
}

fn near_classes(name: &str) -> Option<String> {
    let unqualified = |name: &str| name.rsplit('.').next().unwrap_or(name).to_owned();
    let among = |names: Vec<String>| {
        nearest(&unqualified(name), names.into_iter().map(|name| (unqualified(&name), name)))
    };
    among(Vec::from_iter(clj_host::working_classes()))
        .or_else(|| among(clj_jdk::all().map(|class| class.name().into()).collect()))
}

fn for_class(name: &str) -> String {
    near_classes(name)
        .unwrap_or_else(|| "clj-jit has some of Java's classes built in, and loads no others".into())
}

fn for_member(class: &'static Class, wanted: &str) -> Option<String> {
    let mut members = clj_host::declared_keys(class).map_err(clj_runtime::Thrown::take).ok()?;
    members.extend(clj_host::listed_keys(class).map(String::from));
    let bare = |member: &str| member.trim_start_matches(['.', '-']).to_owned();
    let shown = |member: &str| match member.starts_with('.') {
        true => member.to_owned(),
        false => format!("{}/{}", class.simple_name(), bare(member)),
    };
    match members.iter().find(|member| bare(member) == wanted) {
        Some(member) => Some(format!("there is {}, but not with these arguments", shown(member))),
        None => nearest(wanted, members.iter().map(|member| (bare(member), shown(member)))),
    }
}
