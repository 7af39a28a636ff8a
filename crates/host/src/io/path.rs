//! `Path` and `Paths`.

use clj_runtime::{Result, Value, builtins, throw};

use super::UNIX_PATH;
use super::file::{self, path};
use crate::net::uri;

pub(super) fn new_path(text: &str) -> Value {
    file::of_class(&UNIX_PATH, text)
}

/// The names between its slashes. The empty path has one empty name.
pub(super) fn names(this: &Value) -> Result<Vec<&str>> {
    let text = path(this)?;
    Ok(text.split('/').filter(|name| !name.is_empty() || text.is_empty()).collect())
}

fn is_absolute(this: &Value) -> Result<bool> {
    Ok(path(this)?.starts_with('/'))
}

fn joined(first: &str, more: Value) -> Result<Value> {
    let mut parts = vec![first.to_owned()];
    for part in more.into_items() {
        parts.push(path(&part?)?.into());
    }
    parts.retain(|part| !part.is_empty());
    Ok(new_path(&parts.join("/")))
}

fn of_uri(address: &Value) -> Result<Value> {
    let text = uri::file_path(address)
        .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{address} is no file: URI"))?;
    Ok(new_path(&text))
}

pub(super) fn resolve(base: &str, other: &str) -> Value {
    if base.is_empty() || other.starts_with('/') {
        new_path(other)
    } else {
        new_path(&format!("{base}/{other}"))
    }
}

/// Its names without `.`, and without each `..` that can be undone.
fn plain_names(this: &Value) -> Result<Vec<&str>> {
    let mut kept = Vec::new();
    for name in names(this)? {
        match name {
            "" | "." => {}
            ".." if kept.last().is_some_and(|last| *last != "..") => _ = kept.pop(),
            ".." if is_absolute(this)? => {}
            _ => kept.push(name),
        }
    }
    Ok(kept)
}

fn relativize(this: &Value, other: &Value) -> Result<Value> {
    if is_absolute(this)? != is_absolute(other)? {
        return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "'other' is different type of Path"));
    }
    let (from, to) = (plain_names(this)?, plain_names(other)?);
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    Ok(new_path(&[&vec![".."; from.len() - shared], &to[shared..]].concat().join("/")))
}

fn part(this: &Value, start: i64, end: i64) -> Result<Value> {
    let names = names(this)?;
    let part = names.get(start as usize..end as usize).filter(|part| !part.is_empty());
    Ok(new_path(&part.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION))?.join("/")))
}

builtins! { pub static FACTORY in "java.nio.file.Paths";
    "get" {
        fn(address: &Value) -> Result<Value> { of_uri(address) }
        fn(first: &str, more: Value) -> Result<Value> { joined(first, more) }
    }
}

builtins! { pub static MEMBERS in "java.nio.file.Path";
    "of" {
        fn(address: &Value) -> Result<Value> { of_uri(address) }
        fn(first: &str, more: Value) -> Result<Value> { joined(first, more) }
    }
    ".toFile" { fn(this: &Value) -> Result<Value> { path(this).map(file::new_file) } }
    ".toUri" {
        fn(this: &Value) -> Result<Value> { uri::create(&file::uri_of(this)?.to_string().replacen(':', "://", 1)) }
    }
    ".isAbsolute" { fn(this: &Value) -> Result<bool> { is_absolute(this) } }
    ".toAbsolutePath" { fn(this: &Value) -> Result<Value> { path(&file::absolute(this)?).map(new_path) } }
    ".toRealPath" {
        fn(this: &Value, options: &Value) -> Result<Value> {
            let real = super::files::attempt(this, |path| path.canonicalize())?;
            Ok(new_path(&real.to_string_lossy()))
        }
    }
    ".getRoot" { fn(this: &Value) -> Result<Option<Value>> { Ok(is_absolute(this)?.then(|| new_path("/"))) } }
    ".getParent" { fn(this: &Value) -> Result<Option<Value>> { Ok(file::parent(this)?.map(new_path)) } }
    ".getFileName" { fn(this: &Value) -> Result<Option<Value>> { Ok(names(this)?.pop().map(new_path)) } }
    ".getNameCount" { fn(this: &Value) -> Result<i32> { Ok(names(this)?.len() as i32) } }
    ".getName" { fn(this: &Value, index: i32) -> Result<Value> { part(this, index.into(), i64::from(index) + 1) } }
    ".subpath" { fn(this: &Value, start: i64, end: i64) -> Result<Value> { part(this, start, end) } }
    ".resolve" { fn(this: &Value, other: &Value) -> Result<Value> { Ok(resolve(path(this)?, path(other)?)) } }
    ".resolveSibling" {
        fn(this: &Value, other: &Value) -> Result<Value> { Ok(resolve(file::parent(this)?.unwrap_or_default(), path(other)?)) }
    }
    ".relativize" { fn(this: &Value, other: &Value) -> Result<Value> { relativize(this, other) } }
    ".normalize" {
        fn(this: &Value) -> Result<Value> { Ok(resolve(if is_absolute(this)? { "/" } else { "" }, &plain_names(this)?.join("/"))) }
    }
    ".startsWith" {
        fn(this: &Value, other: &Value) -> Result<bool> {
            Ok(is_absolute(this)? == is_absolute(other)? && names(this)?.starts_with(&names(other)?))
        }
    }
    ".endsWith" {
        fn(this: &Value, other: &Value) -> Result<bool> {
            let (own, end) = (names(this)?, names(other)?);
            Ok(if is_absolute(other)? { is_absolute(this)? && own == end } else { own.ends_with(&end) })
        }
    }
}
