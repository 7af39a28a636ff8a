//! The types that programs define with `deftype`, `defrecord` and `reify`, and their interfaces.
//!
//! An instance is its class and a run of values. The first are its fields, or for a `reify` the
//! locals that it closes over. Items never change, so a mutable field's item is a
//! [`Volatile`](crate::reference::Volatile).

mod instance;
mod method;
mod methods;
mod record;
mod registry;

use std::sync::OnceLock;

pub use instance::Instance;
pub use method::Method;
pub use record::Record;
pub use registry::{Lifetime, define_interface, define_type};
pub(crate) use registry::{at_address, by_name, is_type_name};
use serde::{Deserialize, Serialize};

use crate::hashes::CachedHash;
use crate::heap::Shared;
use crate::reference::Volatile;
use crate::support::Kinds;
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

    /// The names by which a program may read the items that follow the fields.
    pub fn implied_fields(self) -> &'static [&'static str] {
        if self == Sort::Record { &["__meta", "__extmap"] } else { &[] }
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

/// A numeric type that a hint gives a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs)]
pub enum Primitive {
    Long,
    Int,
    Short,
    Byte,
    Double,
    Float,
}

impl Primitive {
    /// The one that a hint spells so.
    pub fn named(name: &str) -> Option<Primitive> {
        use Primitive::*;
        [Long, Int, Short, Byte, Double, Float].into_iter().find(|primitive| primitive.class().name() == name)
    }

    /// Its class, whose name is also that of the function which converts to it.
    pub fn class(self) -> &'static Class {
        use crate::array::class::{BYTE, DOUBLE, FLOAT, INT, LONG, SHORT};
        [&LONG, &INT, &SHORT, &BYTE, &DOUBLE, &FLOAT][self as usize]
    }

    fn convert(self, value: &Value) -> Result<Value> {
        match self {
            Primitive::Long => number::to_long(value).map(Value::from),
            Primitive::Int => number::to_int(value).map(Value::int),
            Primitive::Short => number::to_short(value).map(Value::short),
            Primitive::Byte => number::to_byte(value).map(Value::byte),
            Primitive::Double => number::to_double(value).map(Value::from),
            Primitive::Float => number::to_float(value).map(Value::float),
        }
    }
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
            Some(primitive) => primitive.convert(&value)?,
            None => value,
        };
        Ok(if self.mutable { Volatile::new(value).into() } else { value })
    }
}

/// What a program said of a type. It lasts as long as its class's description, which is for ever.
pub struct UserType {
    /// The form that made it.
    pub sort: Sort,
    /// Its fields, in order.
    pub fields: Vec<Field>,
    /// Their names as keywords.
    pub keywords: Vec<Shared<Ref<Keyword>>>,
    lifetime: Lifetime,
    methods: OnceLock<methods::Methods>,
    /// What it has for each [`Method`].
    slots: OnceLock<Box<[method::Slot]>>,
    /// The hash of its name as a symbol, which is part of a record's hash.
    name_hash: CachedHash,
}

impl UserType {
    /// The index of the field with this name, munged or not.
    pub fn field_named(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name || class::munge(&field.name) == name)
    }

    /// The index of the item that any code may read by this name.
    pub fn public_field(&self, name: &str) -> Option<usize> {
        let implied = || self.sort.implied_fields().iter().position(|&own| own == name);
        match self.field_named(name) {
            Some(index) => (!self.fields[index].mutable).then_some(index),
            None => implied().map(|index| self.fields.len() + index),
        }
    }
}

/// The items of an instance of any user type; none for other values.
#[inline]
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
    value.class().user_type().is_some_and(|user_type| user_type.method_index(method, count).is_some())
}

/// Calls the method that the user type of `this` defines, or throws.
pub fn call<const N: usize>(method: &str, this: &Value, args: [Value; N]) -> Result<Value> {
    let class = this.class();
    let own = class.user_type().and_then(|user_type| user_type.method(method, N + 1));
    let own = own.ok_or_else(|| crate::throw!(UNSUPPORTED_OPERATION_EXCEPTION, "{method}"))?;
    own.invoke(&mut [this.clone()].into_iter().chain(args).collect::<Vec<_>>())
}

/// An instance of `class`, from a value for each field. A record may be given its trailing items too, and
/// then two hashes, which it works out for itself.
/// `None` if the class has no such constructor.
pub fn construct(class: &'static Class, values: &mut [Value]) -> Result<Option<Value>> {
    let Some(UserType { sort, fields, .. }) = class.user_type().filter(|ty| ty.sort.has_fields()) else {
        return Ok(None);
    };
    let length = fields.len() + sort.trailing_items();
    let with_hashes = if *sort == Sort::Record { length + 2 } else { length };
    if ![fields.len(), length, with_hashes].contains(&values.len()) {
        return Ok(None);
    }
    let mut items = Vec::with_capacity(length);
    for (index, value) in values.iter_mut().map(Value::take).enumerate() {
        items.push(if let Some(field) = fields.get(index) { field.item(value)? } else { value });
    }
    items.resize(length, Value::NIL);
    if let (Sort::Record, Some(extras)) = (sort, items.last_mut().filter(|extras| !extras.is_nil())) {
        let plain = crate::map::empty().conj(extras.take())?;
        *extras = (plain.count()? > 0).then_some(plain).into();
    }
    Ok(Some(if *sort == Sort::Record {
        Record::new(class, items).into()
    } else {
        Instance::new(class, items).into()
    }))
}

fn field_keys(class: &'static Class) -> impl Iterator<Item = &'static Ref<Keyword>> {
    class.user_type().into_iter().flat_map(|user_type| &user_type.keywords).map(|key| &**key)
}

/// A vector of the names of the fields of `class`.
pub fn basis(class: &'static Class) -> Value {
    crate::vector::from_iter(field_keys(class).map(|key| key.symbol().to_value()))
}

/// The record of `class` that has the entries of a map.
pub fn record_of(class: &'static Class, entries: &Value) -> Result<Value> {
    let (mut fields, mut found) = (Vec::new(), 0);
    for key in field_keys(class) {
        fields.push(entries.get(key.as_value())?.inspect(|_| found += 1).unwrap_or_default());
    }
    let mut record = Value::from(construct(class, &mut fields)?);
    if Kinds::of(entries).is_within(Kinds::BUILT_IN_MAPS) && entries.count()? == found {
        return Ok(record);
    }
    for entry in entries.entries() {
        let (key, value) = entry?;
        if !field_keys(class).any(|field| key.is(field.as_value())) {
            record = record.assoc(key, value)?;
        }
    }
    Ok(record)
}
