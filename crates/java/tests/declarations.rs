//! The declarations agree with what the JDK lists.

use std::collections::BTreeSet;

use clj_java as _;
use clj_jdk::Member;
use clj_jdk::flag::INTERFACE;
use clj_runtime::builtin::{Builtin, OF_CLASSES, Overload};
use clj_runtime::{Class, class};

fn members() -> impl Iterator<Item = &'static Builtin> {
    OF_CLASSES.iter().flat_map(|table| table.builtins)
}

/// What Java has under the key of `member`, in its class, an ancestor or a descendant.
fn namesakes(member: &Builtin) -> Vec<Member> {
    let owner = clj_jdk::find(member.owner).unwrap();
    let key = member.name.replacen('^', ".", 1);
    let is_kin = |other: clj_jdk::Entry| match key.as_str() {
        "new" => other == owner,
        // A hint makes a function any functional interface.
        _ if member.owner == "clojure.lang.IFn" && other.flags() & INTERFACE != 0 => true,
        _ => owner.extends(other) || other.extends(owner),
    };
    let listed = clj_jdk::all().filter(|&other| is_kin(other)).flat_map(clj_jdk::Entry::members);
    listed.filter(|listed| listed.key == key).collect()
}

fn suits(member: &Builtin, overload: &Overload, listed: &Member) -> bool {
    let is_field = member.name.trim_start_matches('.').starts_with('-');
    let count = usize::from(overload.arity().required) - usize::from(member.name.starts_with(['.', '^']));
    is_field || listed.arity() == count || overload.arity().variadic && listed.arity() > count
}

fn complaints(complain: impl Fn(&Builtin, &Overload, &[Member]) -> bool) -> Vec<String> {
    let mut found = Vec::new();
    for member in members() {
        let namesakes = namesakes(member);
        for overload in member.overloads {
            let listed: Vec<_> = namesakes.iter().copied().filter(|it| suits(member, overload, it)).collect();
            if complain(member, overload, &listed) {
                found.push(format!("{}/{} [{}]", member.owner, member.name, overload.parameter_names));
            }
        }
    }
    found
}

#[test]
fn java_has_each_member() {
    assert_eq!(complaints(|_, _, listed| listed.is_empty()), [""; 0]);
}

/// A box stands for its primitive, and a Rust function that gives nothing gives `nil`.
#[test]
fn a_primitive_result_is_the_one_that_java_gives() {
    let is_wrong = |member: &Builtin, overload: &Overload, listed: &[Member]| {
        let may_be = |ours: &Class, theirs: &Member| {
            let theirs = class::type_named(&theirs.result());
            member.name == "new" || theirs.is_some_and(|theirs| theirs == ours || !theirs.is_primitive())
        };
        let ours = overload.result.class.filter(|class| class.is_primitive());
        ours.is_some_and(|ours| !listed.is_empty() && !listed.iter().any(|theirs| may_be(ours, theirs)))
    };
    assert_eq!(complaints(is_wrong), [""; 0]);
}

#[test]
fn each_class_and_member_is_declared_once() {
    let mut classes = BTreeSet::new();
    for class in class::declared() {
        assert!(classes.insert(class.name()), "{} is declared twice", class.name());
    }
    let mut keys = BTreeSet::new();
    for member in members() {
        assert!(keys.insert((member.owner, member.name)), "{} has {} twice", member.owner, member.name);
    }
}
