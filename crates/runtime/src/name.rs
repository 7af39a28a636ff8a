//! Symbols and keywords. Keywords are interned, so one compares by its word.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::FxBuildHasher;

use crate::heap::{Shared, make_permanent};
use crate::interner::{Interner, Spelt};
use crate::string::utf16;
use crate::{Class, Object, Ref, Result, Str, Text, Trace, Value, classes, murmur, throw};

/// A `clojure.lang.Symbol`.
#[derive(Clone, Trace)]
pub struct Symbol {
    namespace: Option<Ref<Str>>,
    name: Ref<Str>,
    meta: Value,
    hash: i32,
    /// A one and then the bytes of a short name with no namespace, to compare as one word; else zero.
    packed: u64,
}

/// A `clojure.lang.Keyword`.
#[derive(Trace)]
pub struct Keyword {
    hash: i32,
    hash_code: i32,
    symbol: Ref<Symbol>,
    /// What `str` gives.
    text: OnceLock<Shared<Ref<Str>>>,
}

/// Splits `a/b` at its first slash; a lone `/` is a name.
fn split(text: &str) -> (Option<&str>, &str) {
    match text.split_once('/') {
        Some((namespace, name)) if text != "/" => (Some(namespace), name),
        _ => (None, text),
    }
}

fn java_hash(text: Option<&str>) -> i32 {
    text.map_or(0, |text| murmur::java_string_hash(utf16::units(text)))
}

impl Symbol {
    /// The symbol `namespace/name`.
    pub fn new(namespace: Option<&str>, name: &str) -> Ref<Symbol> {
        Symbol::from_strings(namespace.map(Str::new), Str::new(name))
    }

    /// The same for a constant in code, whose strings are those of equal literals.
    pub fn literal(namespace: Option<&str>, name: &str) -> Ref<Symbol> {
        Symbol::from_strings(namespace.map(Str::literal), Str::literal(name))
    }

    /// The same, from strings that already exist.
    pub fn from_strings(namespace: Option<Ref<Str>>, name: Ref<Str>) -> Ref<Symbol> {
        let name_hash = match name.as_str() {
            ascii if ascii.is_ascii() => murmur::hash_units(ascii.bytes().map(u16::from)),
            other => murmur::hash_units(utf16::units(other)),
        };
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

    /// The same, from a string that is its name unless it has a namespace.
    pub fn from_text(text: &Ref<Str>) -> Ref<Symbol> {
        match split(text.as_str()) {
            (None, _) => Symbol::from_strings(None, text.clone()),
            (namespace, name) => Symbol::new(namespace, name),
        }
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

    /// What `str` gives, which is the same string each time.
    pub fn text(&self) -> Ref<Str> {
        if self.namespace.is_none() { self.name.clone() } else { Str::interned(&self.to_string()) }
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

    fn java_hash(&self) -> i32 {
        murmur::combine(java_hash(Some(self.name())), java_hash(self.namespace()))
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

/// How many bytes of keywords are permanent from the start, and how many may be once code names them.
const ALLOWANCE: usize = 4 << 20;
const ALLOWANCE_FOR_CODE: usize = 12 << 20;

/// What a keyword adds to the hashes of its symbol.
const HASH_OFFSET: i32 = 0x9e37_79b9_u32 as i32;

static KEYWORDS: Interner<Keyword> = Interner::new();
/// Permanent keywords that were asked for again, which are found with no lock. The first to want a place keeps it.
static FAMILIAR: [OnceLock<Shared<Ref<Keyword>>>; 2048] = [const { OnceLock::new() }; _];

impl Spelt for Keyword {
    fn spelling_hash(this: &Ref<Keyword>) -> u64 {
        spelling_hash(this.namespace(), this.name())
    }

    fn weight(this: &Ref<Keyword>) -> usize {
        160 + this.namespace().map_or(0, str::len) + this.name().len()
    }
}

#[inline]
fn spelling_hash(namespace: Option<&str>, name: &str) -> u64 {
    FxBuildHasher.hash_one((namespace, name))
}

impl Keyword {
    /// The keyword `:namespace/name`.
    pub fn new(namespace: Option<&str>, name: &str) -> Ref<Keyword> {
        let hash = spelling_hash(namespace, name);
        let place = &FAMILIAR[hash as usize % FAMILIAR.len()];
        if let Some(familiar) = place.get().filter(|known| known.is_spelt(namespace, name)) {
            return Ref::clone(familiar);
        }
        let mut table = KEYWORDS.lock();
        let Some(known) = table.find(hash, |known| known.is_spelt(namespace, name)) else {
            return table.add(Keyword::of(Symbol::new(namespace, name)), ALLOWANCE);
        };
        if known.as_value().is_permanent() {
            place.get_or_init(|| Shared::new(known.clone()));
        }
        known
    }

    fn of(symbol: Ref<Symbol>) -> Ref<Keyword> {
        let [hash, hash_code] = [symbol.hash, symbol.java_hash()].map(|hash| hash.wrapping_add(HASH_OFFSET));
        Ref::new(Keyword { hash, hash_code, symbol, text: OnceLock::new() })
    }

    #[inline]
    fn is_spelt(&self, namespace: Option<&str>, name: &str) -> bool {
        self.name() == name && self.namespace() == namespace
    }

    /// The same, for code that was compiled not to count it.
    pub fn permanent(namespace: Option<&str>, name: &str) -> Ref<Keyword> {
        let keyword = Keyword::new(namespace, name);
        if !keyword.as_value().is_permanent() {
            keyword.stop_counting();
        }
        keyword
    }

    /// Says whether code need not count `keyword`, after making it so if the allowance lasts.
    pub fn try_make_permanent(keyword: &Ref<Keyword>) -> bool {
        let is_permanent = keyword.as_value().is_permanent();
        is_permanent
            || KEYWORDS.lock().spend(keyword, ALLOWANCE_FOR_CODE).then(|| keyword.stop_counting()).is_some()
    }

    /// What `str` gives, which is the same string each time.
    pub fn text(keyword: &Ref<Keyword>) -> Ref<Str> {
        Ref::clone(keyword.text.get_or_init(|| {
            let text = Str::new(&format!(":{}", *keyword.symbol));
            if keyword.as_value().is_permanent() {
                make_permanent(text.to_value());
            }
            Shared::new(text)
        }))
    }

    /// The keyword written as `text`, without its colon.
    pub fn parse(text: &str) -> Ref<Keyword> {
        let (namespace, name) = split(text);
        Keyword::new(namespace, name)
    }

    /// The keyword, if it is in use.
    pub fn find(namespace: Option<&str>, name: &str) -> Option<Ref<Keyword>> {
        KEYWORDS.lock().find(spelling_hash(namespace, name), |known| known.is_spelt(namespace, name))
    }

    /// Every keyword in use.
    pub fn all() -> Vec<Ref<Keyword>> {
        KEYWORDS.lock().all()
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

/// A symbol itself, or the one that spells a keyword.
#[inline]
pub fn symbol_of(name: &Value) -> Option<&Ref<Symbol>> {
    name.downcast::<Keyword>().map(|keyword| keyword.symbol()).or_else(|| name.downcast())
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
        Ok(this.java_hash())
    }

    fn compare_to(this: &Ref<Self>, other: &Value) -> Result<i32> {
        this.compare(other.expect::<Symbol>(&classes::SYMBOL)?)
    }

    fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
        if let Some(namespace) = this.namespace() {
            out.extend([namespace, "/"]);
        }
        out.push_str(this.name());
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

    fn outlives_its_references(this: &Ref<Self>) -> bool {
        this.is_rooted()
    }

    fn hasheq(this: &Ref<Self>) -> Result<i32> {
        Ok(this.hash)
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        Ok(this.hash_code)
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
