//! The manual's table of classes is made from the declarations, which agree with the tables of members.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const HEADING: &str = "| Package | Classes |\n| --- | --- |\n";

fn table() -> String {
    let mut packages = BTreeMap::<_, BTreeSet<_>>::new();
    for class in clj_host::all_classes() {
        let (package, name) = class.name().rsplit_once('.').unwrap();
        let mark = if clj_host::is_absent(class) { "†" } else { "" };
        packages.entry(package).or_default().insert(format!("`{name}`{mark}"));
    }
    let row =
        |(package, names)| format!("| `{package}` | {} |\n", Vec::from_iter::<BTreeSet<_>>(names).join(" "));
    packages.into_iter().map(row).collect()
}

#[test]
fn the_manual_lists_every_class() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/host.md");
    let manual = std::fs::read_to_string(&path).unwrap();
    let current = [manual.split(HEADING).next().unwrap(), HEADING, &table()].concat();
    if std::env::var_os("UPDATE_MANUAL").is_some() {
        std::fs::write(path, current).unwrap();
    } else {
        assert!(
            manual == current,
            "docs/host.md is out of date: run UPDATE_MANUAL=1 cargo test --test classes"
        );
    }
}

#[test]
fn every_member_is_declared_once_for_a_class_that_is_declared_once() {
    let (mut classes, mut members) = (BTreeSet::new(), BTreeSet::new());
    for class in clj_host::all_classes() {
        assert!(classes.insert(class.name()), "{} is declared twice", class.name());
    }
    for member in clj_host::tables().flatten() {
        assert!(classes.contains(member.namespace), "{} is not declared", member.namespace);
        assert!(
            members.insert((member.namespace, member.name)),
            "{} has {} twice",
            member.namespace,
            member.name
        );
    }
}
