//! Choosing among overloads by the types of the arguments, which are static types or the classes of values.

use clj_runtime::Class;
use clj_runtime::array::class::{BOOLEAN, BYTE, CHAR, DOUBLE, FLOAT, INT, LONG, SHORT};
use clj_runtime::classes::{self, NIL, OBJECT};

/// How well an argument suits a parameter, the best first.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fit {
    Exact,
    Descendant,
    /// A primitive for an `Object`. Java has an overload for it, which ours stands for.
    Boxed,
    Converted,
}

/// The other types that each primitive parameter takes.
static CONVERSIONS: [(&Class, &[&Class]); 8] = [
    (&LONG, &[&classes::LONG, &INT, &SHORT, &BYTE]),
    (&INT, &[&classes::LONG, &classes::INTEGER, &LONG, &SHORT, &BYTE]),
    (&DOUBLE, &[&classes::DOUBLE]),
    (&FLOAT, &[&classes::FLOAT, &DOUBLE]),
    (&CHAR, &[&classes::CHARACTER]),
    (&BOOLEAN, &[&classes::BOOLEAN]),
    (&SHORT, &[&classes::SHORT]),
    (&BYTE, &[&classes::BYTE]),
];

fn is_assignable(parameter: &Class, argument: &Class) -> bool {
    parameter == &OBJECT || argument == &NIL || argument.extends(parameter)
}

pub(crate) fn fit(parameter: &Class, argument: &Class) -> Option<Fit> {
    if parameter == argument {
        Some(Fit::Exact)
    } else if parameter.is_primitive() {
        let (_, others) = CONVERSIONS.iter().find(|(primitive, _)| *primitive == parameter)?;
        others.contains(&argument).then_some(Fit::Converted)
    } else if argument.is_primitive() {
        (parameter == &OBJECT).then_some(Fit::Boxed)
    } else {
        is_assignable(parameter, argument).then_some(Fit::Descendant)
    }
}

/// Whether each of `these` is as specific as its counterpart.
fn are_within(these: &[&Class], those: &[&Class]) -> bool {
    these
        .iter()
        .zip(those)
        .all(|(this, that)| this == that || !this.is_primitive() && is_assignable(that, this))
}

/// The place of an overload.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub index: usize,
    /// Whether a later one suits as well.
    pub is_tied: bool,
}

/// The overload that `arguments` suit best, if they suit any.
pub(crate) fn choose<'a>(
    overloads: impl Iterator<Item = &'a [&'static Class]>,
    arguments: &[&Class],
    may_box: bool,
) -> Option<Choice> {
    let cost = |parameters: &[&Class]| {
        let fits = parameters.iter().zip(arguments).map(|(parameter, argument)| fit(parameter, argument));
        fits.map(|fit| fit.filter(|&fit| may_box || fit != Fit::Boxed).map(|fit| fit as u32))
            .sum::<Option<u32>>()
    };
    let suited = overloads.enumerate().filter_map(|(index, parameters)| {
        Some((Choice { index, is_tied: false }, cost(parameters)?, parameters))
    });
    let best = suited.reduce(|best, other| match other.1.cmp(&best.1) {
        std::cmp::Ordering::Less => other,
        std::cmp::Ordering::Equal if are_within(other.2, best.2) => other,
        std::cmp::Ordering::Equal if !are_within(best.2, other.2) => {
            (Choice { is_tied: true, ..best.0 }, best.1, best.2)
        }
        _ => best,
    });
    best.map(|(choice, ..)| choice)
}
