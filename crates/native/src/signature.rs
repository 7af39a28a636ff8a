//! The types of native functions, read from a vector such as `[x :i64 y :i64 :ret :i64]`.

use std::fmt;

use clj_backend::Scalar;
use clj_runtime::function::MAX_PARAMETERS;
use clj_runtime::{Keyword, Result, Symbol, Thrown, Value, poll, print, throw};

/// A number or a boolean.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Primitive {
    /// Its name, in Zig and as a keyword.
    pub name: &'static str,
    pub scalar: Scalar,
}

/// An address, or a length.
pub(crate) const SIZE: Scalar = Scalar::Unsigned(usize::BITS as u8);

const PRIMITIVES: [(&str, Scalar); 13] = [
    ("i8", Scalar::Signed(8)),
    ("i16", Scalar::Signed(16)),
    ("i32", Scalar::Signed(32)),
    ("i64", Scalar::Signed(64)),
    ("isize", Scalar::Signed(isize::BITS as u8)),
    ("u8", Scalar::Unsigned(8)),
    ("u16", Scalar::Unsigned(16)),
    ("u32", Scalar::Unsigned(32)),
    ("u64", Scalar::Unsigned(64)),
    ("usize", SIZE),
    ("f32", Scalar::Float),
    ("f64", Scalar::Double),
    ("bool", Scalar::Bool),
];

/// The type of a parameter or a result.
#[derive(Clone, PartialEq)]
pub(crate) enum Type {
    Void,
    Primitive(Primitive),
    String,
    Slice {
        element: Primitive,
        is_const: bool,
    },
    /// With the name of what it points to, if that is given.
    Pointer(Option<String>),
    Optional(Box<Type>),
    ErrorUnion(Errors, Box<Type>),
}

/// A Zig error set.
#[derive(Clone, PartialEq)]
pub(crate) enum Errors {
    /// `anyerror`, or one that is declared.
    Named(String),
    /// In alphabetical order.
    Listed(Vec<String>),
}

/// What a function is written in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    Zig,
    C,
}

pub(crate) struct Parameter {
    pub name: String,
    pub ty: Type,
}

/// What follows the `&` of a C function.
pub(crate) enum Variadic {
    /// The parameters from this index on.
    Declared(usize),
    /// Any number of arguments, under this name. Their values give their types.
    Open(String),
}

pub(crate) struct Signature {
    pub parameters: Vec<Parameter>,
    pub variadic: Option<Variadic>,
    pub result: Type,
}

/// Refuses `form`, which is a part of a definition.
pub(crate) fn refuse(form: &Value, problem: &str) -> Thrown {
    print::pr_str(form)
        .map_or_else(|thrown| thrown, |form| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{form} {problem}"))
}

fn items(form: &Value) -> Result<Vec<Value>> {
    form.clone().into_items().collect()
}

pub(crate) fn keyword_name(form: &Value) -> Option<&str> {
    form.downcast::<Keyword>().and_then(|keyword| keyword.symbol().simple_name())
}

/// A name as Zig and C spell it.
pub(crate) fn identifier(name: &str) -> String {
    name.replace('-', "_")
}

/// The name of a symbol or keyword that can go into Zig source.
fn zig_name(form: &Value) -> Result<String> {
    let name = form.downcast::<Symbol>().and_then(|name| name.simple_name()).or(keyword_name(form));
    let is_valid = |name: &&str| {
        !name.starts_with(|c: char| c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    let name = name.filter(is_valid).map(String::from);
    name.ok_or_else(|| refuse(form, "is not a name of ASCII letters, digits, hyphens and underscores"))
}

impl Primitive {
    fn parse(form: &Value) -> Option<Primitive> {
        let (name, scalar) = PRIMITIVES.into_iter().find(|(name, _)| keyword_name(form) == Some(name))?;
        Some(Primitive { name, scalar })
    }
}

impl Errors {
    fn parse(form: &Value) -> Result<Errors> {
        if !form.is_vector() && !form.is_set() {
            return zig_name(form).map(Errors::Named);
        }
        let mut names = items(form)?.iter().map(zig_name).collect::<Result<Vec<_>>>()?;
        names.sort();
        names.dedup();
        Ok(Errors::Listed(names))
    }
}

impl Type {
    fn parse(form: &Value) -> Result<Type> {
        poll()?;
        let unknown = || refuse(form, "is not a native type");
        if !form.is_vector() {
            return match keyword_name(form) {
                Some("void") => Ok(Type::Void),
                Some("string") => Ok(Type::String),
                Some("pointer") => Ok(Type::Pointer(None)),
                _ => Primitive::parse(form).map(Type::Primitive).ok_or_else(unknown),
            };
        }
        let slice = |element, is_const| match Primitive::parse(element) {
            Some(element) => Ok(Type::Slice { element, is_const }),
            None => Err(refuse(form, "is not a slice of numbers or booleans")),
        };
        let parts = items(form)?;
        let (head, parts) = parts.split_first().ok_or_else(unknown)?;
        match (keyword_name(head), parts) {
            (Some("slice"), [element]) => slice(element, false),
            (Some("slice"), [mark, element]) if keyword_name(mark) == Some("const") => slice(element, true),
            (Some("pointer"), [target]) => Ok(Type::Pointer(Some(zig_name(target)?))),
            (Some("optional"), [inner]) => match Type::parse(inner)? {
                Type::Void | Type::Optional(_) | Type::ErrorUnion(..) => {
                    Err(refuse(inner, "cannot be optional"))
                }
                inner => Ok(Type::Optional(inner.into())),
            },
            (Some("error-union"), [errors, inner]) => match Type::parse(inner)? {
                Type::ErrorUnion(..) => Err(refuse(inner, "cannot be inside another error union")),
                inner => Ok(Type::ErrorUnion(Errors::parse(errors)?, inner.into())),
            },
            _ => Err(unknown()),
        }
    }

    /// What is left when there is no error and no null.
    pub fn payload(&self) -> &Type {
        match self {
            Type::Optional(inner) | Type::ErrorUnion(_, inner) => inner.payload(),
            _ => self,
        }
    }

    /// The C parameters that carry an argument of this type.
    pub fn scalars(&self, language: Language) -> Vec<Scalar> {
        match (self, language) {
            (Type::Void | Type::ErrorUnion(..), _) => Vec::new(),
            (Type::Primitive(primitive), _) => vec![primitive.scalar],
            (Type::Pointer(_), _) | (_, Language::C) => vec![SIZE],
            (Type::String | Type::Slice { .. }, Language::Zig) => vec![SIZE, SIZE],
            (Type::Optional(inner), Language::Zig) => [vec![Scalar::Bool], inner.scalars(language)].concat(),
        }
    }

    /// Why a function cannot have this type in that place, if so.
    fn objection(&self, language: Language, is_result: bool) -> Option<&'static str> {
        match (self, self.payload(), language) {
            (Type::Void | Type::ErrorUnion(..), ..) if !is_result => Some("can only be a result"),
            (Type::ErrorUnion(..), _, Language::C) => Some("is not a C type"),
            (Type::Optional(_), Type::Primitive(_), Language::C) => {
                Some("is not a C type: only a pointer can be null")
            }
            (_, Type::Slice { .. }, Language::C) if is_result => {
                Some("cannot be a C result, which has no length")
            }
            _ => None,
        }
    }
}

/// The type as a signature writes it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Void => write!(f, ":void"),
            Type::Primitive(primitive) => write!(f, ":{}", primitive.name),
            Type::String => write!(f, ":string"),
            Type::Slice { element, is_const: true } => write!(f, "[:slice :const :{}]", element.name),
            Type::Slice { element, .. } => write!(f, "[:slice :{}]", element.name),
            Type::Pointer(None) => write!(f, ":pointer"),
            Type::Pointer(Some(target)) => write!(f, "[:pointer :{target}]"),
            Type::Optional(inner) => write!(f, "[:optional {inner}]"),
            Type::ErrorUnion(Errors::Named(name), inner) => write!(f, "[:error-union :{name} {inner}]"),
            Type::ErrorUnion(Errors::Listed(names), inner) => {
                let names: Vec<_> = names.iter().map(|name| format!(":{name}")).collect();
                write!(f, "[:error-union [{}] {inner}]", names.join(" "))
            }
        }
    }
}

impl Signature {
    pub fn parse(form: &Value, language: Language) -> Result<Signature> {
        let malformed = || refuse(form, "is not a vector of names and types, such as [x :i64 :ret :i64]");
        if !form.is_vector() {
            return Err(malformed());
        }
        let parse_type = |form, is_result| {
            let ty = Type::parse(form)?;
            ty.objection(language, is_result).map_or(Ok(ty), |objection| Err(refuse(form, objection)))
        };
        let all = items(form)?;
        let (pairs, result) = match &all[..] {
            [pairs @ .., mark, result] if keyword_name(mark) == Some("ret") => {
                (pairs, parse_type(result, true)?)
            }
            pairs => (pairs, Type::Void),
        };
        let is_ampersand =
            |form: &Value| form.downcast::<Symbol>().is_some_and(|it| it.simple_name() == Some("&"));
        let (pairs, variadic) = match pairs.split(is_ampersand).collect::<Vec<_>>()[..] {
            [pairs] => (pairs.to_vec(), None),
            _ if language == Language::Zig => {
                return Err(refuse(form, "has an &, which only a C function can"));
            }
            [fixed, [rest]] if rest.is_a::<Symbol>() => {
                (fixed.to_vec(), Some(Variadic::Open(zig_name(rest)?)))
            }
            [fixed, rest] if !rest.is_empty() && rest.len().is_multiple_of(2) => {
                ([fixed, rest].concat(), Some(Variadic::Declared(fixed.len() / 2)))
            }
            _ => return Err(refuse(form, "must have one name, or names and types, after one &")),
        };
        if !pairs.len().is_multiple_of(2) {
            return Err(malformed());
        }
        if pairs.len() > 2 * MAX_PARAMETERS {
            return Err(throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "A function has at most {MAX_PARAMETERS} parameters"
            ));
        }
        let mut parameters: Vec<Parameter> = Vec::new();
        for [written, ty] in pairs.as_chunks().0 {
            if !written.is_a::<Symbol>() {
                return Err(refuse(written, "is not a parameter's name; :ret and its type come last"));
            }
            let name = zig_name(written)?;
            if parameters.iter().any(|earlier| identifier(&earlier.name) == identifier(&name)) {
                return Err(refuse(written, "names two parameters"));
            }
            parameters.push(Parameter { name, ty: parse_type(ty, false)? });
        }
        Ok(Signature { parameters, variadic, result })
    }

    /// Whether it takes any number of arguments.
    pub fn is_open(&self) -> bool {
        matches!(self.variadic, Some(Variadic::Open(_)))
    }
}

/// The normal form of the vector.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[")?;
        for (index, Parameter { name, ty }) in self.parameters.iter().enumerate() {
            let is_first_variadic =
                matches!(self.variadic, Some(Variadic::Declared(first)) if first == index);
            write!(f, "{}{name} {ty} ", if is_first_variadic { "& " } else { "" })?;
        }
        if let Some(Variadic::Open(name)) = &self.variadic {
            write!(f, "& {name} ")?;
        }
        write!(f, ":ret {}]", self.result)
    }
}
