//! Clojure values as a Rust program sees them.

use std::fmt;

use clj_runtime::{Str, Thrown, classes, number, print, vector};

use super::Result;

/// Any Clojure value. It is cheap to clone, and stays on its thread.
///
/// Make one with `into` from a number, a boolean, a string, an `Option` or `()`, or `collect` some into a
/// vector. It displays as `pr` would print it.
#[derive(Clone, Default)]
pub struct Value(pub(super) clj_runtime::Value);

impl Value {
    /// Whether it is `nil`.
    pub fn is_nil(&self) -> bool {
        self.0.is_nil()
    }

    /// Whether it is neither `nil` nor `false`.
    pub fn is_truthy(&self) -> bool {
        self.0.is_truthy()
    }

    /// The number, as `long` converts it.
    pub fn to_i64(&self) -> Result<i64> {
        Ok(number::to_long(&self.0)?)
    }

    /// The number, as `double` converts it.
    pub fn to_f64(&self) -> Result<f64> {
        Ok(number::to_double(&self.0)?)
    }

    /// The text of a string.
    pub fn as_str(&self) -> Result<&str> {
        Ok(self.0.expect::<Str>(&classes::STRING)?.as_str())
    }

    /// What a collection has under `key`.
    pub fn get(&self, key: &Value) -> Result<Option<Value>> {
        Ok(self.0.get(&key.0)?.map(Value))
    }

    /// The items of its seq, each computed as it is asked for.
    pub fn items(&self) -> impl Iterator<Item = Result<Value>> + use<> {
        self.0.clone().into_items().map(|item| Ok(Value(item?)))
    }

    /// Calls it as a function.
    pub fn call(&self, args: impl IntoIterator<Item = Value>) -> Result<Value> {
        let mut args: Vec<_> = args.into_iter().map(|arg| arg.0).collect();
        Ok(Value(self.0.invoke(&mut args)?))
    }
}

macro_rules! conversions {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            fn from(plain: $type) -> Value {
                Value(plain.into())
            }
        }
    )*};
}

conversions!((), bool, i64, f64, &str, String);

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Value {
        option.map(Into::into).unwrap_or_default()
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Value {
        Value(vector::from_iter(items.into_iter().map(|item| item.into().0)))
    }
}

/// A value that throws when it is printed shows its class.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(print::pr_str(&self.0).map_err(Thrown::take).as_deref().unwrap_or(self.0.class_name()))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
