//! What Java has, whether or not clj-jit does: the public classes of the JDK and of `clojure.lang`, with
//! their ancestors and the signatures of their members. It knows no values.
//!
//! `tests/tools/jdk_classes.clj` writes `classes.txt` by asking a JVM. A class's line is followed by an
//! indented one for each public or protected member that it declares:
//!
//! ```text
//! name flags superclass interfaces...
//!  key flags result parameters... ! exceptions...
//! ```
//!
//! Flags are the JVM's modifiers, in hexadecimal. Types leave out `java.lang.`. A *key* says what sort of
//! member it names: `parseLong` is a static method, `-MAX_VALUE` a static field, `new` a constructor,
//! `.length` an instance method and `.-x` an instance field.

use std::borrow::Cow;
use std::cmp::Ordering;

include!("text.rs");
include!(concat!(env!("OUT_DIR"), "/tables.rs"));

static TEXT: &str = include_str!("../classes.txt");

/// Some of the JVM's modifiers.
#[expect(missing_docs)]
pub mod flag {
    pub const PUBLIC: u16 = 0x1;
    pub const FINAL: u16 = 0x10;
    pub const INTERFACE: u16 = 0x200;
    pub const ABSTRACT: u16 = 0x400;
    pub const ENUM: u16 = 0x4000;
}

/// A start and a length.
type Span = [u32; 2];

struct Row {
    name: Span,
    members: Span,
    /// The direct ones come first.
    ancestors: Span,
    supers: u8,
    flags: u16,
    common_ancestors: u64,
}

const fn row(
    name: Span,
    members: Span,
    ancestors: Span,
    supers: u8,
    flags: u16,
    common_ancestors: u64,
) -> Row {
    Row { name, members, ancestors, supers, flags, common_ancestors }
}

const fn part(text: &'static str, [start, length]: Span) -> &'static str {
    text.split_at(start as usize).1.split_at(length as usize).0
}

const fn compare(a: &[u8], b: &[u8]) -> Ordering {
    let mut index = 0;
    while index < a.len() && index < b.len() && a[index] == b[index] {
        index += 1;
    }
    match (index < a.len(), index < b.len()) {
        (false, false) => Ordering::Equal,
        (true, true) if a[index] < b[index] => Ordering::Less,
        (false, true) => Ordering::Less,
        (true, _) => Ordering::Greater,
    }
}

/// One class or interface.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Entry(u16);

/// The class with this full name.
pub const fn find(name: &str) -> Option<Entry> {
    let (mut low, mut high) = (0, COUNT as u16);
    while low < high {
        let middle = Entry(low.midpoint(high));
        match compare(middle.name().as_bytes(), name.as_bytes()) {
            Ordering::Less => low = middle.0 + 1,
            Ordering::Equal => return Some(middle),
            Ordering::Greater => high = middle.0,
        }
    }
    None
}

/// Every class, in the order of their names.
pub fn all() -> impl Iterator<Item = Entry> {
    (0..COUNT as u16).map(Entry)
}

/// The classes that every namespace knows by their simple names.
pub fn default_imports() -> impl Iterator<Item = Entry> {
    IMPORTS.iter().copied().map(Entry)
}

/// The one of those with this simple name.
pub fn default_import(name: &str) -> Option<Entry> {
    let place = IMPORTS.binary_search_by_key(&name, |&number| without_package(Entry(number).name()));
    place.ok().map(|place| Entry(IMPORTS[place]))
}

impl Entry {
    const fn row(self) -> &'static Row {
        &ROWS[self.index()]
    }

    /// A number below [`COUNT`].
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Its full name.
    pub const fn name(self) -> &'static str {
        part(NAMES, self.row().name)
    }

    /// Its modifiers.
    pub const fn flags(self) -> u16 {
        self.row().flags & !IMPORTED
    }

    /// The bit that stands for it in [`Entry::common_ancestors`], or zero if it is not often tested for.
    pub const fn common_bit(self) -> u64 {
        let mut bit = 0;
        while bit < COMMON.len() && COMMON[bit] != self.0 {
            bit += 1;
        }
        if bit < COMMON.len() { 1 << bit } else { 0 }
    }

    /// The bits of itself and of its ancestors.
    pub const fn common_ancestors(self) -> u64 {
        self.row().common_ancestors
    }

    #[inline]
    fn ancestors(self) -> &'static [u16] {
        let [start, length] = self.row().ancestors;
        &ANCESTORS[start as usize..][..length as usize]
    }

    /// Its superclass, if it has one, and then the interfaces that it names.
    pub fn supers(self) -> impl Iterator<Item = Entry> {
        self.ancestors()[..self.row().supers.into()].iter().copied().map(Entry)
    }

    /// Whether it is `ancestor`, or descends from it.
    #[inline]
    pub fn extends(self, ancestor: Entry) -> bool {
        self == ancestor || self.ancestors().contains(&ancestor.0)
    }

    /// The members that it declares itself. An enum's constants come first, in order.
    pub fn members(self) -> impl Iterator<Item = Member> {
        let lines = part(TEXT, self.row().members).lines();
        lines.filter_map(|line| line[1..].split_once(' ')).map(|(key, rest)| Member { key, rest })
    }
}

/// A field, a method or a constructor.
#[derive(Clone, Copy)]
pub struct Member {
    /// Its name, marked with its sort.
    pub key: &'static str,
    rest: &'static str,
}

impl Member {
    fn words(self) -> impl Iterator<Item = &'static str> {
        self.rest.split(' ')
    }

    /// Its modifiers.
    pub fn flags(self) -> u16 {
        self.words().next().and_then(|flags| u16::from_str_radix(flags, 16).ok()).unwrap_or(0)
    }

    /// The name of a field's type, or of a method's result.
    pub fn result(self) -> Cow<'static, str> {
        full_name(self.words().nth(1).unwrap_or("void"))
    }

    /// How many parameters it has.
    pub fn arity(self) -> usize {
        self.words().skip(2).take_while(|&word| word != "!").count()
    }

    /// The names of its parameters' types.
    pub fn parameters(self) -> impl Iterator<Item = Cow<'static, str>> {
        self.words().skip(2).take(self.arity()).map(full_name)
    }

    /// The names of the exceptions that it declares.
    pub fn exceptions(self) -> impl Iterator<Item = Cow<'static, str>> {
        self.words().skip(3 + self.arity()).map(full_name)
    }
}
