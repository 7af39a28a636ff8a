//! JVM classes as names with ancestors. `catch`, `instance?` and the predicates dispatch on them.

use std::fmt::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use clj_jdk::{self as jdk, Entry};

use crate::heap::{Header, Holdings, Kind, Trace, Visitor};
use crate::user::{self, UserType};
use crate::{Object, Ref, Result, Text, Thrown, Value, array, classes, murmur, prelude, throw};

/// A `java.lang.Class`. Its description lasts for ever. Those that Rust code names are `static`s, and any other
/// of the JDK's is made when it is first asked for. A type that a program has defined again is counted as well,
/// so that its methods can be freed.
#[repr(C)]
pub struct Class {
    /// A class carries its own header, so that any `&'static Class` is also a value.
    header: Header,
    object: ClassObject,
    name: &'static str,
    /// `None` if they are those of its entry.
    supers: Option<&'static [&'static Class]>,
    entry: Option<Entry>,
    is_interface: bool,
    /// Whether it is a user type that nothing can extend.
    is_leaf: bool,
    /// The bit that stands for this class in `common_ancestors`, or zero.
    common_bit: u64,
    common_ancestors: u64,
    /// The addresses of other classes that it was lately tested against, each with the answer in its low bit.
    verdicts: [AtomicUsize; 8],
}

/// What a class value points to: the part of a [`Class`] just after its header.
pub struct ClassObject {
    user_type: Option<&'static UserType>,
}

/// The JDK's class with this name. While compiling, it is an error if there is none.
pub const fn entry_named(name: &str) -> Entry {
    jdk::find(name).expect("the JDK has no public class with this name")
}

impl Class {
    /// A class whose direct superclass and interfaces are `supers`.
    pub const fn new(name: &'static str, supers: &'static [&'static Class], is_interface: bool) -> Class {
        let (mut common_ancestors, mut index) = (0, 0);
        while index < supers.len() {
            common_ancestors |= supers[index].common_ancestors;
            index += 1;
        }
        let header = Header::new(0, Kind::Class as u16, 0);
        let object = ClassObject { user_type: None };
        Class {
            header,
            object,
            name,
            supers: Some(supers),
            entry: None,
            is_interface,
            is_leaf: false,
            common_bit: 0,
            common_ancestors,
            verdicts: [const { AtomicUsize::new(0) }; _],
        }
    }

    #[doc(hidden)]
    pub const fn described_by(entry: Entry) -> Class {
        let is_interface = entry.flags() & jdk::flag::INTERFACE != 0;
        Class {
            supers: None,
            entry: Some(entry),
            common_bit: entry.common_bit(),
            common_ancestors: entry.common_ancestors(),
            ..Class::new(entry.name(), &[], is_interface)
        }
    }

    /// The one class for an entry of the JDK.
    pub fn of(entry: Entry) -> &'static Class {
        static MADE: [OnceLock<&Class>; jdk::COUNT] = [const { OnceLock::new() }; jdk::COUNT];
        MADE[entry.index()].get().copied().unwrap_or_else(|| {
            let known =
                declared().find(|class| class.entry == Some(entry)).or_else(|| prelude::class(entry.name()));
            MADE[entry.index()]
                .get_or_init(|| known.unwrap_or_else(|| Box::leak(Box::new(Class::described_by(entry)))))
        })
    }

    /// Moves the class of a user type to the heap, and gives the first reference to it.
    #[allow(unsafe_code)]
    pub(crate) fn defined_by(self, definition: &'static UserType) -> ClassRef {
        let header = Header::new(if definition.is_counted() { -1 } else { 0 }, Kind::Class as u16, 0);
        let object = ClassObject { user_type: Some(definition) };
        let entry = jdk::find(self.name);
        let is_leaf = entry.is_none_or(|entry| entry.flags() & jdk::flag::FINAL != 0);
        let class: &Class = Box::leak(Box::new(Class { header, object, entry, is_leaf, ..self }));
        // SAFETY: a class starts with a header, which counts this reference if it counts any.
        ClassRef(unsafe { Value::from_header(std::ptr::from_ref(class).cast()) })
    }

    /// Its definition, if it is a `deftype`, `defrecord` or `reify`.
    #[inline]
    pub fn user_type(&self) -> Option<&'static UserType> {
        self.object.user_type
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
        static FOUND: [OnceLock<&[&Class]>; jdk::COUNT] = [const { OnceLock::new() }; jdk::COUNT];
        let of_entry = |entry: Entry| {
            *FOUND[entry.index()].get_or_init(|| Vec::from_iter(entry.supers().map(Class::of)).leak())
        };
        self.supers.or_else(|| self.entry.map(of_entry)).unwrap_or_default()
    }

    /// The direct superclass.
    pub fn superclass(&self) -> Option<&'static Class> {
        self.supers().iter().copied().find(|parent| !parent.is_interface)
    }

    /// Itself and its ancestors: each class before its interfaces, and those before its superclass.
    pub fn lineage(&'static self) -> Vec<&'static Class> {
        fn add(mut known: Vec<&'static Class>, class: &'static Class) -> Vec<&'static Class> {
            if known.contains(&class) {
                return known;
            }
            known.push(class);
            let parents =
                |are_interfaces| class.supers().iter().filter(move |it| it.is_interface == are_interfaces);
            parents(true).chain(parents(false)).copied().fold(known, add)
        }
        add(Vec::new(), self)
    }

    /// What the JDK says of it.
    pub fn entry(&self) -> Option<Entry> {
        self.entry
    }

    /// Whether this is `long` or one of its kin.
    pub fn is_primitive(&self) -> bool {
        self.supers.is_some_and(<[_]>::is_empty) && !self.is_interface && self != &classes::NIL
    }

    /// Whether this is an interface.
    pub fn is_interface(&self) -> bool {
        self.is_interface
    }

    /// Whether an instance of this class is an instance of `ancestor`.
    #[inline]
    pub fn extends(&self, ancestor: &Class) -> bool {
        if ancestor.common_bit != 0 {
            self.common_ancestors & ancestor.common_bit != 0
        } else if ancestor.is_leaf {
            self == ancestor
        } else {
            let address = std::ptr::from_ref(ancestor).addr();
            let verdict = &self.verdicts[(address >> 4 ^ address >> 7) % self.verdicts.len()];
            match verdict.load(Relaxed) ^ address {
                answer @ (0 | 1) => answer == 1,
                _ => self.settle(ancestor, verdict),
            }
        }
    }

    #[cold]
    fn settle(&self, ancestor: &Class, verdict: &AtomicUsize) -> bool {
        let answer = self.descends_from(ancestor);
        verdict.store(std::ptr::from_ref(ancestor).addr() | usize::from(answer), Relaxed);
        answer
    }

    fn descends_from(&self, ancestor: &Class) -> bool {
        match (self.supers, self.entry.zip(ancestor.entry)) {
            _ if self == ancestor => true,
            _ if ancestor.supers.is_none()
                && self.common_ancestors & ancestor.common_ancestors != ancestor.common_ancestors =>
            {
                false
            }
            (Some(supers), _) => supers.iter().any(|parent| parent.descends_from(ancestor)),
            (None, entries) => entries.is_some_and(|(own, other)| own.extends(other)),
        }
    }
}

/// The classes that Rust code names.
pub fn declared() -> impl Iterator<Item = &'static Class> {
    crate::builtin::DECLARED.iter().copied().flatten().copied()
}

/// The class with this full name.
pub fn by_name(name: &str) -> Option<&'static Class> {
    let unlisted = || declared().find(|class| class.entry.is_none() && class.name == name);
    (user::by_name(name).or_else(|| array::class::by_name(name)))
        .or_else(|| jdk::find(name).map(Class::of))
        .or_else(unlisted)
        .or_else(|| prelude::class(name))
}

/// The same, or the primitive type with this name.
pub fn type_named(name: &str) -> Option<&'static Class> {
    array::class::primitive(name).or_else(|| by_name(name))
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
        class.header.retain();
        // SAFETY: a class starts with the header of an object that is never freed.
        unsafe { Value::from_header(std::ptr::from_ref(class).cast()) }
    }
}

/// A reference to a class, which keeps its methods.
#[derive(Clone, Trace)]
#[repr(transparent)]
pub struct ClassRef(Value);

impl ClassRef {
    /// The class.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub fn get(&self) -> &'static Class {
        // SAFETY: the value is made only from a class, and that is never freed.
        unsafe { &*self.0.address().cast() }
    }
}

impl From<&'static Class> for ClassRef {
    #[inline]
    fn from(class: &'static Class) -> ClassRef {
        ClassRef(class.into())
    }
}

impl From<ClassRef> for Value {
    fn from(class: ClassRef) -> Value {
        class.0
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
    /// `nil`, else a `ClassCastException`. A `Number` outside the numeric tower is our lack, and says so.
    #[cold]
    pub fn cast_error(&self, class: &Class) -> Thrown {
        if self.is_nil() {
            throw!(NULL_POINTER_EXCEPTION, "Cannot use nil as a {}", class.name)
        } else if class == &crate::classes::NUMBER
            && self.is_instance(class)
            && !crate::number::is_number(self)
        {
            crate::error::not_available(format_args!("Arithmetic on a {}", self.class_name()))
        } else {
            throw!(CLASS_CAST_EXCEPTION, "class {} cannot be cast to class {}", self.class_name(), class.name)
        }
    }
}

#[allow(unsafe_code)]
// SAFETY: a type has one class, which alone shows the reference that the type holds. That is shared.
unsafe impl Trace for ClassObject {
    fn trace(&self, visitor: &mut Visitor) {
        self.user_type.inspect(|user_type| user_type.trace_methods(visitor));
    }

    fn forget(&mut self) {}

    fn holdings() -> Holdings {
        Holdings::VALUES
    }
}

impl Object for ClassObject {
    const CLASS: Option<&'static Class> = Some(&classes::CLASS);

    fn outlives_its_references(_: &Ref<Self>) -> bool {
        true
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        let name = this.as_value().as_class().map_or("", Class::name);
        Ok(murmur::java_string_hash(name.encode_utf16()) & i32::MAX)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        if let Some(class) = this.as_value().as_class() {
            let sort = match class.is_interface {
                true => "interface ",
                false if class.is_primitive() => "",
                false => "class ",
            };
            let _ = write!(out, "{sort}{}", class.name);
        }
        Ok(())
    }
}

/// Declares classes as `static`s, and so as classes that work. A public class of the JDK has the ancestors that
/// it has there. Any other lists its own.
///
/// ```text
/// classes! {
///     WRITER = "java.io.Writer";
///     UNIX_PATH = "sun.nio.fs.UnixPath": OBJECT, PATH;
/// }
/// ```
#[macro_export]
macro_rules! classes {
    (@class $name:literal) => { $crate::Class::described_by($crate::class::entry_named($name)) };
    (@class $name:literal $($parent:path),+) => { $crate::Class::new($name, &[$(&$parent),+], false) };
    ($($id:ident = $name:literal $(: $($parent:path),+)?;)*) => {
        $(
            #[doc = concat!("`", $name, "`.")]
            pub static $id: $crate::Class = $crate::classes!(@class $name $($($parent),+)?);
        )*
        #[allow(unsafe_code, reason = "linkme places the entry")]
        const _: () = {
            use $crate::builtin::expansion::linkme;
            #[linkme::distributed_slice($crate::builtin::DECLARED)]
            #[linkme(crate = linkme)]
            static DECLARED_HERE: &[&$crate::Class] = &[$(&$id),*];
        };
    };
}
