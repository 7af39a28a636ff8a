//! Which of a POM's profiles apply on this machine.

use std::env::consts::{ARCH, FAMILY, OS};
use std::path::Path;

use super::version::Version;
use super::xml::Element;

/// The release of Java whose behaviour programs get.
const JAVA: &str = "25";

/// Whether `condition` holds, where a leading `!` asks for the opposite.
fn holds(condition: &str, test: impl Fn(&str) -> bool) -> bool {
    condition.strip_prefix('!').map_or_else(|| test(condition), |opposite| !test(opposite))
}

fn property(name: &str) -> Option<String> {
    let architecture = if ARCH == "x86_64" { "amd64" } else { ARCH };
    match name {
        "java.version" | "java.specification.version" => Some(JAVA.into()),
        "os.name" => Some(if OS == "macos" { "Mac OS X" } else { "Linux" }.into()),
        "os.arch" => Some(architecture.into()),
        _ => std::env::var(name.strip_prefix("env.")?).ok(),
    }
}

fn is_this_system(feature: &Element) -> bool {
    let own = |name| property(name).unwrap_or_default().to_lowercase();
    holds(&feature.text.to_lowercase(), |wanted| match feature.name.as_str() {
        "family" => wanted == FAMILY || own("os.name").contains(wanted),
        "name" => wanted == own("os.name"),
        "arch" => wanted == own("os.arch"),
        _ => false,
    })
}

fn is_met(condition: &Element) -> bool {
    match (condition.name.as_str(), condition.text_at("name").unwrap_or_default()) {
        ("jdk", _) => holds(&condition.text, |wanted| {
            if wanted.starts_with(['[', '(']) {
                Version::parse(JAVA).is_in(wanted).unwrap_or(false)
            } else {
                JAVA.starts_with(wanted)
            }
        }),
        ("os", _) => condition.children.iter().all(is_this_system),
        ("property", name) => match condition.text_at("value") {
            Some(value) => holds(value, |value| property(name).is_some_and(|own| own == value)),
            None => holds(name, |name| property(name).is_some()),
        },
        // A published POM has no folder for a relative path to start from.
        ("file", _) => condition.children.iter().all(|file| {
            let path = Path::new(&file.text);
            path.is_absolute() && path.exists() == (file.name == "exists")
        }),
        _ => false,
    }
}

/// The profiles whose conditions are all met, or else those that are active by default.
pub(super) fn active_profiles(pom: &Element) -> Vec<&Element> {
    let is_triggered = |profile: &&Element| {
        let mut conditions =
            profile.children_at("activation").iter().filter(|each| each.name != "activeByDefault").peekable();
        conditions.peek().is_some() && conditions.all(is_met)
    };
    let profiles = pom.children_at("profiles").iter();
    let triggered: Vec<_> = profiles.clone().filter(is_triggered).collect();
    let by_default = profiles.filter(|profile| profile.text_at("activation/activeByDefault") == Some("true"));
    if triggered.is_empty() { by_default.collect() } else { triggered }
}
