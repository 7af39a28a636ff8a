//! The types that programs define with `deftype`, `defrecord` and `reify`, and their interfaces.
//!
//! An instance is its class and a run of values. The first are its fields, or for a `reify` the
//! locals that it closes over. Items never change, so a mutable field's item is a
//! [`Volatile`](crate::reference::Volatile).

mod instance;
mod method;
mod record;

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

pub use instance::Instance;
pub use method::Method;
pub use record::Record;
use serde::{Deserialize, Serialize};

use crate::equality::CachedHash;
use crate::function::Closure;
use crate::heap::{Shared, lock, make_permanent};
use crate::reference::Volatile;
use crate::{Class, Keyword, Ref, Result, Value, class, number};

/// The form that made a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sort {
    /// `deftype`. Its instances are [`Instance`]s.
    Type,
    /// `defrecord`. Its instances are [`Record`]s, whose last two items are the metadata and the map of other keys.
    Record,
    /// `reify`. Its instances are [`Instance`]s, whose last item is the metadata.
    Reify,
    /// `proxy`. Its instances are [`Instance`]s, whose last item is a volatile that holds their [base](base_of).
    Proxy,
}

impl Sort {
    /// Whether its types have fields and a constructor, rather than the locals they close over.
    pub fn has_fields(self) -> bool {
        matches!(self, Sort::Type | Sort::Record)
    }

    /// How many items follow the fields or captures. They start as `nil`.
    pub fn trailing_items(self) -> usize {
        match self {
            Sort::Type => 0,
            Sort::Reify | Sort::Proxy => 1,
            Sort::Record => 2,
        }
    }
}

/// A primitive type that a hint promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Primitive {
    /// `^long`.
    Long,
    /// `^double`.
    Double,
}

/// One field of a type.
#[derive(Clone, Serialize, Deserialize)]
pub struct Field {
    /// Its name as written.
    pub name: String,
    /// Whether methods may `set!` it. Only they can read it then.
    pub mutable: bool,
    /// What a value stored in it is converted to.
    pub primitive: Option<Primitive>,
}

impl Field {
    /// The item that holds `value` in this field.
    pub fn item(&self, value: Value) -> Result<Value> {
        let value = match self.primitive {
            Some(Primitive::Long) => number::to_long(&value)?.into(),
            Some(Primitive::Double) => number::to_double(&value)?.into(),
            None => value,
        };
        Ok(if self.mutable { Volatile::new(value).into() } else { value })
    }
}

/// What a program said of a type. It lasts as long as its class, which is for ever.
pub struct UserType {
    /// The form that made it.
    pub sort: Sort,
    /// Its fields, in order.
    pub fields: Vec<Field>,
    /// Their names as keywords.
    pub keywords: Vec<Shared<Ref<Keyword>>>,
    methods: OnceLock<Vec<(String, Shared)>>,
    /// What it has for each [`Method`].
    slots: OnceLock<Box<[method::Slot]>>,
    /// The hash of its name as a symbol, which is part of a record's hash.
    name_hash: CachedHash,
}

static DEFINED: Mutex<BTreeMap<&str, &Class>> = Mutex::new(BTreeMap::new());

/// The class that a program last defined with this name.
pub(crate) fn by_name(name: &str) -> Option<&'static Class> {
    lock(&DEFINED).get(name).copied()
}

static BY_ADDRESS: Mutex<BTreeMap<u64, &Class>> = Mutex::new(BTreeMap::new());

/// The class, defined by a program, whose value is this word.
pub(crate) fn at_address(word: u64) -> Option<&'static Class> {
    lock(&BY_ADDRESS).get(&word).copied()
}

fn register(class: Class) -> &'static Class {
    let class: &'static Class = Box::leak(Box::new(class));
    lock(&BY_ADDRESS).insert(Value::from(class).bits(), class);
    lock(&DEFINED).insert(class.name(), class);
    class
}

/// A new interface, which takes over its name.
pub fn define_interface(name: &str, supers: Vec<&'static Class>) -> &'static Class {
    register(Class::new(name.to_owned().leak(), supers.leak(), true))
}

/// A new class with no methods yet, which takes over its name. `supers` starts with `Object`.
pub fn define_type(
    name: &str,
    supers: Vec<&'static Class>,
    sort: Sort,
    fields: Vec<Field>,
) -> &'static Class {
    let keywords = fields.iter().map(|field| Shared::new(Keyword::new(None, &field.name))).collect();
    let definition = Box::leak(Box::new(UserType {
        sort,
        fields,
        keywords,
        methods: OnceLock::new(),
        slots: OnceLock::new(),
        name_hash: CachedHash::unknown(),
    }));
    register(Class::new(name.to_owned().leak(), supers.leak(), false).defined_by(definition))
}

impl UserType {
    /// Gives the type its methods, by their munged names. Only the first call counts.
    pub fn set_methods(&self, methods: impl Iterator<Item = (String, Ref<Closure>)>) {
        self.methods.get_or_init(|| {
            methods.map(|(name, method)| (name, Shared::new(make_permanent(method.into())))).collect()
        });
    }

    /// Its methods, by their munged names. Each takes an instance first.
    pub fn methods(&self) -> &[(String, Shared)] {
        self.methods.get().map_or(&[], Vec::as_slice)
    }

    /// The method with this munged name, if it has a body for `count` arguments, the instance included.
    pub fn method(&self, name: &str, count: usize) -> Option<&Value> {
        let (_, method) = self.methods().iter().find(|(own, _)| own == name)?;
        let takes_these =
            |closure: &Ref<Closure>| closure.lambda().arities().any(|arity| arity.parameters() == count);
        method.downcast().is_some_and(takes_these).then_some(method)
    }

    /// The index of the field that other code may read by this name, munged or not.
    pub fn public_field(&self, name: &str) -> Option<usize> {
        self.fields
            .iter()
            .position(|field| !field.mutable && (field.name == name || class::munge(&field.name) == name))
    }
}

/// The items of an instance of any user type; none for other values.
pub fn items(value: &Value) -> &[Value] {
    value
        .downcast::<Record>()
        .map(Ref::items)
        .or_else(|| value.downcast::<Instance>().map(Ref::items))
        .unwrap_or_default()
}

/// The volatile in which a proxy keeps its base.
pub fn base_cell(value: &Value) -> Option<&Value> {
    value.class().user_type().filter(|user_type| user_type.sort == Sort::Proxy).and(items(value).last())
}

/// For a proxy of a class that is not abstract, the instance of that class which has its state and
/// answers the methods that it does not define.
pub fn base_of(value: &Value) -> Option<Value> {
    base_cell(value)?.dereference().map_err(crate::Thrown::take).ok()?.non_nil()
}

/// Whether `value` is of a user type with this method for `count` arguments, itself included.
pub fn defines(value: &Value, method: &str, count: usize) -> bool {
    value.class().user_type().is_some_and(|user_type| user_type.method(method, count).is_some())
}

/// Calls the method that the user type of `this` defines, or throws.
pub fn call<const N: usize>(method: &str, this: &Value, args: [Value; N]) -> Result<Value> {
    let class = this.class();
    let own = class.user_type().and_then(|user_type| user_type.method(method, N + 1));
    let own = own.ok_or_else(|| crate::throw!(UNSUPPORTED_OPERATION_EXCEPTION, "{method}"))?;
    own.invoke(&mut [this.clone()].into_iter().chain(args).collect::<Vec<_>>())
}

/// An instance of `class`, from a value for each field. A record may be given its trailing items too.
/// `None` if the class has no such constructor.
pub fn construct(class: &'static Class, values: &mut [Value]) -> Result<Option<Value>> {
    let Some(UserType { sort, fields, .. }) = class.user_type().filter(|ty| ty.sort.has_fields()) else {
        return Ok(None);
    };
    let length = fields.len() + sort.trailing_items();
    if values.len() != fields.len() && values.len() != length {
        return Ok(None);
    }
    let mut items = Vec::with_capacity(length);
    for (index, value) in values.iter_mut().map(Value::take).enumerate() {
        items.push(if let Some(field) = fields.get(index) { field.item(value)? } else { value });
    }
    items.resize(length, Value::NIL);
    Ok(Some(if *sort == Sort::Record {
        Record::new(class, items).into()
    } else {
        Instance::new(class, items).into()
    }))
}
