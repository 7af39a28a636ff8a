//! The records of an image. Each is encoded with `postcard`, and refers to others by [`Offset`].
//! The last four bytes are the offset of the [`Index`].

use std::borrow::Cow;

use clj_analyzer::ir::Position;
use clj_backend::Artifact;
use clj_runtime::function::{Arity, Captures};
use clj_runtime::user::{Field, Sort};
use clj_runtime::var::Flags;
use serde::{Deserialize, Serialize};

/// Where a record starts.
pub(super) type Offset = u32;

pub(super) type Name<'a> = Cow<'a, str>;

/// Records by name, in the order of the names.
pub(super) type Table<'a> = Vec<(&'a str, Offset)>;

#[derive(Serialize, Deserialize)]
pub(super) struct Index<'a> {
    /// Identifies the compiler that made the code.
    pub build: u128,
    /// For each namespace, a [`Table`] of [`Definition`]s.
    #[serde(borrow)]
    pub namespaces: Table<'a>,
    /// For each source file, a list of the offsets of its [`Step`]s.
    #[serde(borrow)]
    pub units: Table<'a>,
    /// For each source file of a library, its [`Text`].
    #[serde(borrow)]
    pub texts: Table<'a>,
    /// Each a [`UserType`], in the order that they were met.
    #[serde(borrow)]
    pub types: Vec<(&'a str, Offset)>,
    /// The first number that the reader has not used in a made-up symbol.
    pub next_id: u64,
}

/// A source file, and the start and span of each top-level form.
pub(super) type Text<'a> = (&'a str, Vec<(Position, std::ops::Range<usize>)>);

#[derive(Serialize, Deserialize)]
pub(super) struct Definition {
    pub flags: Flags,
    /// An [`Evaluation`].
    pub root: Option<Offset>,
    /// An [`Evaluation`].
    pub meta: Offset,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Step<'a> {
    /// An [`Evaluation`].
    Expression(Offset),
    Definition(#[serde(borrow)] VarName<'a>, Definition),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Evaluation<'a> {
    Constant(#[serde(borrow)] Constant<'a>),
    Read(#[serde(borrow)] VarName<'a>),
    /// A [`Function`].
    Run(Offset),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Function<'a> {
    pub name: &'a str,
    pub file: &'a str,
    pub captures: Captures,
    /// Each a [`Body`].
    pub bodies: Vec<(Arity, Offset)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct UserType<'a> {
    pub name: &'a str,
    pub supers: Vec<&'a str>,
    pub sort: Sort,
    pub fields: Vec<Field>,
    /// Each a [`Function`].
    pub methods: Vec<(&'a str, Offset)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Body<'a> {
    #[serde(borrow)]
    pub artifact: Artifact<'a>,
    #[serde(borrow)]
    pub slots: Vec<Slot<'a>>,
    pub sites: Vec<Position>,
    /// The graph as analysed, for the optimiser.
    pub graph: Offset,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Slot<'a> {
    Constant(#[serde(borrow)] Constant<'a>),
    Var(#[serde(borrow)] VarName<'a>),
    Callee(#[serde(borrow)] VarName<'a>),
    Original(#[serde(borrow)] VarName<'a>),
    /// A builtin's owner and name, and the place of one of its overloads.
    Builtin(&'a str, &'a str, u8),
}

#[derive(Serialize, Deserialize)]
pub(super) struct VarName<'a> {
    #[serde(borrow)]
    pub namespace: Name<'a>,
    #[serde(borrow)]
    pub name: Name<'a>,
    pub dynamic: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Constant<'a> {
    Immediate(u64),
    String(#[serde(borrow)] Name<'a>),
    Keyword(Option<Name<'a>>, #[serde(borrow)] Name<'a>),
    Symbol(Option<Name<'a>>, #[serde(borrow)] Name<'a>),
    List(#[serde(borrow)] Vec<Constant<'a>>),
    Collection(clj_analyzer::ir::Collection, #[serde(borrow)] Vec<Constant<'a>>),
    /// A value and its metadata.
    Annotated(#[serde(borrow)] Box<[Constant<'a>; 2]>),
    Var(#[serde(borrow)] VarName<'a>),
    Namespace(#[serde(borrow)] Name<'a>),
    Class(&'a str),
    /// A place in [`Index::types`].
    UserType(usize),
    /// A [`Function`].
    Lambda(Offset),
    /// A [`Function`], and its captures.
    Closure(Offset, #[serde(borrow)] Vec<Constant<'a>>),
    Builtin(&'a str, &'a str),
    /// A call of a member: its key, its class, and the names of the types that choose an overload.
    Site(Name<'a>, #[serde(borrow)] Option<Box<Constant<'a>>>, Option<Vec<&'a str>>),
    /// Any other value that reads back as it prints: a big number, a regex, an instant.
    Printed(String),
}
