//! JVM classes as names with ancestors. `catch`, `instance?` and the predicates dispatch on them.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Mutex, OnceLock};

use crate::heap::{Header, Kind, lock};
use crate::user::{self, UserType};
use crate::{Object, Ref, Result, Text, Thrown, Value, Visitor, array, classes, murmur, throw};

/// A `java.lang.Class`. Classes are immortal, and most are `static`s that cost nothing at start-up.
#[repr(C)]
pub struct Class {
    /// A class carries its own header, so that any `&'static Class` is also a value.
    header: Header,
    name: &'static str,
    supers: &'static [&'static Class],
    is_interface: bool,
    /// The bit that stands for this class in `quick_ancestors`, or zero.
    quick_bit: u64,
    quick_ancestors: u64,
    user_type: Option<&'static UserType>,
}

/// What a class value points to: the part of a [`Class`] after its header.
pub struct ClassObject(());

impl Class {
    /// A class whose direct superclass and interfaces are `supers`.
    pub const fn new(name: &'static str, supers: &'static [&'static Class], is_interface: bool) -> Class {
        let (mut quick_ancestors, mut index) = (0, 0);
        while index < supers.len() {
            quick_ancestors |= supers[index].quick_ancestors;
            index += 1;
        }
        let header = Header::new(0, Kind::Class as u16, 0);
        Class { header, name, supers, is_interface, quick_bit: 0, quick_ancestors, user_type: None }
    }

    /// Makes a test for this class one `and`. There are 64 such bits.
    pub(crate) const fn with_quick_bit(mut self, bit: u32) -> Class {
        self.quick_bit = 1 << bit;
        self.quick_ancestors |= self.quick_bit;
        self
    }

    pub(crate) fn defined_by(self, definition: &'static UserType) -> Class {
        Class { user_type: Some(definition), ..self }
    }

    /// Its definition, if it is a `deftype`, `defrecord` or `reify`.
    #[inline]
    pub fn user_type(&self) -> Option<&'static UserType> {
        self.user_type
    }

    /// The full name, such as `java.lang.String`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The name without its package or enclosing class.
    pub fn simple_name(&self) -> &'static str {
        self.name.rsplit(['.', '$']).next().unwrap_or(self.name)
    }

    /// The direct superclass, if any, then the direct interfaces.
    pub fn supers(&self) -> &'static [&'static Class] {
        self.supers
    }

    /// Whether this is an interface.
    pub fn is_interface(&self) -> bool {
        self.is_interface
    }

    /// Whether an instance of this class is an instance of `ancestor`.
    #[inline]
    pub fn extends(&self, ancestor: &Class) -> bool {
        if ancestor.quick_bit != 0 {
            self.quick_ancestors & ancestor.quick_bit != 0
        } else {
            self.descends_from(ancestor)
        }
    }

    fn descends_from(&self, ancestor: &Class) -> bool {
        self == ancestor
            || self.quick_ancestors & ancestor.quick_ancestors == ancestor.quick_ancestors
                && self.supers.iter().any(|parent| parent.descends_from(ancestor))
    }
}

/// How to find the classes that are declared outside the runtime.
pub struct ClassPath {
    /// A class by its full name.
    pub by_name: fn(&str) -> Option<&'static Class>,
    /// The classes that every namespace knows by their simple names.
    pub default_imports: fn() -> Vec<&'static Class>,
}

static CLASS_PATH: OnceLock<&ClassPath> = OnceLock::new();

/// Sets where classes are found. Only the first call counts.
pub fn install(class_path: &'static ClassPath) {
    CLASS_PATH.get_or_init(|| class_path);
}

/// The class with this full name.
pub fn by_name(name: &str) -> Option<&'static Class> {
    user::by_name(name).or_else(|| array::class::by_name(name)).or_else(|| (CLASS_PATH.get()?.by_name)(name))
}

pub(crate) fn default_imports() -> &'static [&'static Class] {
    static IMPORTS: OnceLock<Vec<&Class>> = OnceLock::new();
    CLASS_PATH.get().map_or(&[], |class_path| IMPORTS.get_or_init(class_path.default_imports))
}

pub(crate) fn default_import(simple_name: &str) -> Option<&'static Class> {
    let is_named =
        |class: &&Class| class.name.strip_suffix(simple_name).is_some_and(|package| package.ends_with('.'));
    default_imports().iter().copied().find(is_named)
}

/// The class called `name` that extends `supers`, made on first use. Redefining a function over and
/// over therefore leaves one class behind, not one each time.
pub(crate) fn named(name: String, supers: &'static [&'static Class]) -> &'static Class {
    static MADE: Mutex<BTreeMap<(&str, usize), &Class>> = Mutex::new(BTreeMap::new());
    let mut made = lock(&MADE);
    let existing =
        (&*made as &BTreeMap<(&str, usize), &'static Class>).get(&(&name, supers.as_ptr().addr())).copied();
    existing.unwrap_or_else(|| {
        let class = Box::leak(Box::new(Class::new(name.leak(), supers, false)));
        made.insert((class.name, supers.as_ptr().addr()), class);
        class
    })
}

#[rustfmt::skip]
const SPELLINGS: [(char, &str); 23] = [
    (':', "COLON"), ('+', "PLUS"), ('>', "GT"), ('<', "LT"), ('=', "EQ"), ('~', "TILDE"), ('!', "BANG"),
    ('@', "CIRCA"), ('#', "SHARP"), ('\'', "SINGLEQUOTE"), ('"', "DOUBLEQUOTE"), ('%', "PERCENT"),
    ('^', "CARET"), ('&', "AMPERSAND"), ('*', "STAR"), ('|', "BAR"), ('{', "LBRACE"), ('}', "RBRACE"),
    ('[', "LBRACK"), (']', "RBRACK"), ('/', "SLASH"), ('\\', "BSLASH"), ('?', "QMARK"),
];

/// The characters that [`munge`] changes.
pub fn munged_characters() -> impl Iterator<Item = char> {
    SPELLINGS.iter().map(|&(special, _)| special).chain(['-'])
}

/// Spells a Clojure name with the characters that a Java name may have.
pub fn munge(name: &str) -> String {
    let mut munged = String::with_capacity(name.len());
    for c in name.chars() {
        match SPELLINGS.iter().find(|(special, _)| *special == c) {
            Some((_, spelling)) => munged.extend(["_", spelling, "_"]),
            None => munged.push(if c == '-' { '_' } else { c }),
        }
    }
    munged
}

/// The Clojure spelling of a function's class name.
pub fn demunge(mut name: &str) -> String {
    let mut plain = String::with_capacity(name.len());
    while let Some(c) = name.chars().next() {
        let rest = &name[c.len_utf8()..];
        let spelt =
            |&(special, spelling)| Some((special, rest.strip_prefix::<&str>(spelling)?.strip_prefix('_')?));
        let original;
        (original, name) = match c {
            '_' => SPELLINGS.iter().find_map(spelt).unwrap_or(('-', rest)),
            '$' => ('/', rest),
            _ => (c, rest),
        };
        plain.push(original);
    }
    plain
}

impl PartialEq for Class {
    #[inline]
    fn eq(&self, other: &Class) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Class {}

#[allow(unsafe_code)]
impl From<&'static Class> for Value {
    #[inline]
    fn from(class: &'static Class) -> Value {
        // SAFETY: a class starts with the header of an immortal object.
        unsafe { Value::from_header((class as *const Class).cast()) }
    }
}

impl Value {
    /// The class that this value is, if it is one.
    #[inline]
    #[allow(unsafe_code)]
    pub fn as_class(&self) -> Option<&'static Class> {
        // SAFETY: values of this kind are made only from a `&'static Class`.
        self.is_a::<ClassObject>().then(|| unsafe { &*self.address().cast() })
    }

    /// `instance?`.
    #[inline]
    pub fn is_instance(&self, class: &Class) -> bool {
        self.class().extends(class)
    }

    /// This value, if it is an instance of `class`.
    pub fn checked_instance(self, class: &Class) -> Result<Value> {
        if self.is_instance(class) { Ok(self) } else { Err(self.cast_error(class)) }
    }

    /// A Java cast, which lets `nil` through.
    pub fn nil_or_instance(self, class: &Class) -> Result<Value> {
        if self.is_nil() { Ok(self) } else { self.checked_instance(class) }
    }

    /// The name of this value's class.
    pub fn class_name(&self) -> &'static str {
        self.class().name
    }

    /// Throws what the JVM does on using this value as a `class`: a `NullPointerException` for
    /// `nil`, else a `ClassCastException`.
    #[cold]
    pub fn cast_error(&self, class: &Class) -> Thrown {
        if self.is_nil() {
            throw!(NULL_POINTER_EXCEPTION, "Cannot use nil as a {}", class.name)
        } else {
            throw!(CLASS_CAST_EXCEPTION, "class {} cannot be cast to class {}", self.class_name(), class.name)
        }
    }
}

impl Object for ClassObject {
    const CLASS: Option<&'static Class> = Some(&classes::CLASS);

    fn visit(&self, _: &mut Visitor) {}

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        let name = this.as_value().as_class().map_or("", Class::name);
        Ok(murmur::java_string_hash(name.encode_utf16()) & i32::MAX)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        if let Some(class) = this.as_value().as_class() {
            let sort = match class.is_interface {
                true => "interface ",
                false if array::class::primitive(class.name).is_some() => "",
                false => "class ",
            };
            let _ = write!(out, "{sort}{}", class.name);
        }
        Ok(())
    }
}

/// Declares classes as `static`s, and a table of them all:
///
/// ```text
/// classes! { pub static ALL;
///     interface APPENDABLE = "java.lang.Appendable";
///     class WRITER = "java.io.Writer": OBJECT, APPENDABLE;
/// }
/// ```
#[macro_export]
macro_rules! classes {
    (@is interface) => { true };
    (@is class) => { false };
    ($visibility:vis static $table:ident;
     $($sort:ident $id:ident $([$bit:literal])? = $name:literal $(: $($parent:path),+)?;)*) => {
        $(
            #[doc = concat!("`", $name, "`.")]
            pub static $id: $crate::Class =
                $crate::Class::new($name, &[$($(&$parent),+)?], $crate::classes!(@is $sort))$(.with_quick_bit($bit))?;
        )*
        /// The classes declared together here.
        $visibility static $table: &[&$crate::Class] = &[$(&$id),*];
    };
}
