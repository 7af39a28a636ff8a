//! Symbols and keywords. Keywords are interned and immortal, so one compares by its word.

use std::fmt::{self, Write};
use std::sync::Mutex;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::heap::{Shared, lock, make_immortal};
use crate::{Class, Object, Ref, Result, Str, Text, Value, Visitor, classes, murmur, throw};

/// A `clojure.lang.Symbol`.
#[derive(Clone)]
pub struct Symbol {
    namespace: Option<Ref<Str>>,
    name: Ref<Str>,
    meta: Value,
    hash: i32,
    /// A one and then the bytes of a short name with no namespace, to compare as one word; else zero.
    packed: u64,
}

/// A `clojure.lang.Keyword`.
pub struct Keyword {
    hash: i32,
    symbol: Ref<Symbol>,
}

/// Splits `a/b` at its first slash; a lone `/` is a name.
fn split(text: &str) -> (Option<&str>, &str) {
    match text.split_once('/') {
        Some((namespace, name)) if text != "/" => (Some(namespace), name),
        _ => (None, text),
    }
}

fn java_hash(text: Option<&str>) -> i32 {
    text.map_or(0, |text| murmur::java_string_hash(text.encode_utf16()))
}

impl Symbol {
    /// The symbol `namespace/name`.
    pub fn new(namespace: Option<&str>, name: &str) -> Ref<Symbol> {
        Symbol::from_strings(namespace.map(Str::new), Str::new(name))
    }

    /// The same, from strings that already exist.
    pub fn from_strings(namespace: Option<Ref<Str>>, name: Ref<Str>) -> Ref<Symbol> {
        let name_hash = murmur::hash_units(name.as_str().encode_utf16());
        let hash = murmur::combine(name_hash, java_hash(namespace.as_ref().map(Ref::as_str)));
        let is_short = namespace.is_none() && name.items().len() < 8;
        let pack = || name.items().iter().fold(1, |packed, &byte| packed << 8 | u64::from(byte));
        Ref::new(Symbol {
            packed: if is_short { pack() } else { 0 },
            namespace,
            name,
            meta: Value::NIL,
            hash,
        })
    }

    /// The symbol written as `text`.
    pub fn parse(text: &str) -> Ref<Symbol> {
        let (namespace, name) = split(text);
        Symbol::new(namespace, name)
    }

    /// The part before the slash.
    pub fn namespace(&self) -> Option<&str> {
        self.namespace.as_ref().map(Ref::as_str)
    }

    /// The part after the slash.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    /// The name, if there is no namespace.
    pub fn simple_name(&self) -> Option<&str> {
        self.namespace.is_none().then(|| self.name())
    }

    /// The namespace as a string object.
    pub fn namespace_string(&self) -> Option<&Ref<Str>> {
        self.namespace.as_ref()
    }

    /// The name as a string object.
    pub fn name_string(&self) -> &Ref<Str> {
        &self.name
    }

    /// The metadata map, or `nil`.
    pub fn metadata(&self) -> &Value {
        &self.meta
    }

    /// Clojure's `hash`.
    #[inline(always)]
    pub fn hash(&self) -> i32 {
        self.hash
    }

    /// Whether both are written the same.
    #[inline(always)]
    pub fn is_spelt_as(&self, other: &Symbol) -> bool {
        self.packed == other.packed
            && (self.packed != 0 || self.hash == other.hash && self.has_parts_of(other))
    }

    fn has_parts_of(&self, other: &Symbol) -> bool {
        self.name() == other.name() && self.namespace() == other.namespace()
    }

    /// Symbols without a namespace sort first.
    fn compare(&self, other: &Symbol) -> Result<i32> {
        let by_namespace = match (&self.namespace, &other.namespace) {
            (Some(ours), Some(theirs)) => ours.as_value().compare_to(theirs.as_value())?,
            (ours, theirs) => ours.is_some().cmp(&theirs.is_some()) as i32,
        };
        if by_namespace != 0 {
            Ok(by_namespace)
        } else {
            self.name.as_value().compare_to(other.name.as_value())
        }
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(namespace) = self.namespace() {
            write!(f, "{namespace}/")?;
        }
        f.write_str(self.name())
    }
}

type Spelling<'a> = (Option<&'a str>, &'a str);

static KEYWORDS: Mutex<FxHashMap<Spelling<'static>, Shared<Ref<Keyword>>>> =
    Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

fn interned<'a>(
    table: &FxHashMap<Spelling<'a>, Shared<Ref<Keyword>>>,
    key: Spelling<'a>,
) -> Option<Ref<Keyword>> {
    table.get(&key).map(|keyword| Ref::clone(keyword))
}

impl Keyword {
    /// The keyword `:namespace/name`.
    pub fn new(namespace: Option<&str>, name: &str) -> Ref<Keyword> {
        let mut table = lock(&KEYWORDS);
        interned(&table, (namespace, name)).unwrap_or_else(|| {
            let symbol = Symbol::new(namespace, name);
            let hash = symbol.hash.wrapping_add(0x9e37_79b9_u32 as i32);
            let keyword = make_immortal(Ref::new(Keyword { hash, symbol }));
            table.insert((keyword.namespace(), keyword.name()), Shared::new(keyword.clone()));
            keyword.clone()
        })
    }

    /// The keyword written as `text`, without its colon.
    pub fn parse(text: &str) -> Ref<Keyword> {
        let (namespace, name) = split(text);
        Keyword::new(namespace, name)
    }

    /// The keyword, if it was ever made.
    pub fn find(namespace: Option<&str>, name: &str) -> Option<Ref<Keyword>> {
        interned(&lock(&KEYWORDS), (namespace, name))
    }

    /// Every keyword made so far.
    pub fn all() -> Vec<Ref<Keyword>> {
        lock(&KEYWORDS).values().map(|keyword| Ref::clone(keyword)).collect()
    }

    /// The symbol with the same spelling.
    pub fn symbol(&self) -> &Ref<Symbol> {
        &self.symbol
    }

    /// The part before the slash.
    pub fn namespace(&self) -> Option<&str> {
        self.symbol.namespace()
    }

    /// The part after the slash.
    pub fn name(&self) -> &str {
        self.symbol.name()
    }

    /// Clojure's `hash`.
    #[inline(always)]
    pub fn hash(&self) -> i32 {
        self.hash
    }
}

/// A `&'static Value` for a literal keyword, interned on first use: `keyword!("line")`.
#[macro_export]
macro_rules! keyword {
    ($text:literal) => {{
        static KEYWORD: ::std::sync::LazyLock<$crate::heap::Shared> =
            ::std::sync::LazyLock::new(|| $crate::heap::Shared::new($crate::Keyword::parse($text).into()));
        let keyword: &'static $crate::Value = &KEYWORD;
        keyword
    }};
}

/// Calling a name looks it up in the first argument.
fn look_up(name: &Value, args: &mut [Value]) -> Result<Value> {
    match args {
        [collection] => Ok(collection.get(name)?.unwrap_or_default()),
        [collection, default] => collection.get_or(name, default),
        _ if name.is_a::<Keyword>() => {
            Err(throw!(ARITY_EXCEPTION, "Wrong number of args ({}) passed to: {name}", args.len()))
        }
        _ => Err(crate::function::arity_error(args.len(), name.class_name())),
    }
}

impl Object for Symbol {
    const CLASS: Option<&'static Class> = Some(&classes::SYMBOL);

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.namespace);
        visitor.all(&self.name);
        visitor.value(&self.meta);
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Ok(other.downcast::<Symbol>().is_some_and(|other| this.is_spelt_as(other)))
    }

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        Self::equals(this, other)
    }

    fn hasheq(this: &Ref<Self>) -> Result<i32> {
        Ok(this.hash)
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(murmur::combine(java_hash(Some(this.name())), java_hash(this.namespace())))
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        this.compare(other.expect::<Symbol>(&classes::SYMBOL)?)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        let _ = write!(out, "{}", **this);
        Ok(())
    }

    fn meta(this: &Ref<Self>) -> Result<Value> {
        Ok(this.meta.clone())
    }

    fn with_meta(mut this: Ref<Self>, meta: Value) -> Result<Value> {
        this.make_unique(0).meta = meta;
        Ok(this.into())
    }

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        look_up(this.as_value(), args)
    }
}

impl Object for Keyword {
    const CLASS: Option<&'static Class> = Some(&classes::KEYWORD);

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.symbol);
    }

    fn hasheq(this: &Ref<Self>) -> Result<i32> {
        Ok(this.hash)
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(Symbol::hash_code(&this.symbol)?.wrapping_add(0x9e37_79b9_u32 as i32))
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        this.symbol.compare(&other.expect::<Keyword>(&classes::KEYWORD)?.symbol)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        out.push_str(":");
        Symbol::write_string(&this.symbol, out)
    }

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        look_up(this.as_value(), args)
    }
}
