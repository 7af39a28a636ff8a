//! Headers to and from Clojure's data. Every header that is sent is checked here.

use clj_runtime::{Keyword, Result, Value, map, throw, vector};
use hyper::header::{HeaderMap, HeaderName, HeaderValue};

fn name_of(key: &Value) -> Result<HeaderName> {
    let name = key.as_str().or_else(|| key.downcast::<Keyword>().map(|keyword| keyword.name()));
    name.and_then(|name| HeaderName::from_bytes(name.as_bytes()).ok())
        .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Invalid header name: {:?}", key.to_string()))
}

fn append(headers: &mut HeaderMap, name: &HeaderName, value: &Value) -> Result<()> {
    // The message leaves the value out, since it may be a secret.
    let value = HeaderValue::from_bytes(value.to_str()?.as_str().as_bytes()).map_err(|_| {
        throw!(
            ILLEGAL_ARGUMENT_EXCEPTION,
            "The value of header {name} has a line break or a control character"
        )
    })?;
    headers
        .try_append(name, value)
        .map(drop)
        .map_err(|_| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Too many headers"))
}

/// Reads a map or a seq of pairs. A collection gives its header a line for each item, and `nil` none.
pub fn from_pairs(pairs: &Value) -> Result<HeaderMap> {
    let mut headers = HeaderMap::new();
    for pair in pairs.iter() {
        let (key, value) = map::split_entry(&pair?)?;
        let name = name_of(&key)?;
        if value.as_str().is_none() && value.is_seqable() {
            value.iter().try_for_each(|item| append(&mut headers, &name, &item?))?;
        } else {
            append(&mut headers, &name, &value)?;
        }
    }
    Ok(headers)
}

pub fn text(value: &HeaderValue) -> Value {
    Value::from(&*String::from_utf8_lossy(value.as_bytes()))
}

/// A vector of a name and a value for each line.
pub fn to_pairs(headers: &HeaderMap) -> Value {
    vector::from_iter(
        headers.iter().map(|(name, value)| vector::from_iter([name.as_str().into(), text(value)])),
    )
}

/// A map by name, in which the lines of a repeated header are joined as http-kit joins them.
pub fn to_map(headers: &HeaderMap) -> Result<Value> {
    let mut items = Vec::with_capacity(headers.keys_len() * 2);
    if headers.len() == headers.keys_len() {
        items.extend(headers.iter().flat_map(|(name, value)| [name.as_str().into(), text(value)]));
    } else {
        for name in headers.keys() {
            let lines = headers.get_all(name).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
            items.extend([name.as_str().into(), Vec::from_iter(lines).join("\n").into()]);
        }
    }
    map::from_distinct(&mut items)
}
