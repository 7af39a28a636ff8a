//! `Path` and `Paths`.

use clj_java_net::uri;
use clj_runtime::{Result, Value, members, throw};

use super::UNIX_PATH;
use super::file::{self, path};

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

#[members]
impl java::nio::file::Paths {
    fn get(address: &Value) -> Result<Value> {
        of_uri(address)
    }

    #[overload]
    fn get_more(first: &str, more: Value) -> Result<Value> {
        joined(first, more)
    }
}

#[members]
impl java::nio::file::Path {
    fn of(address: &Value) -> Result<Value> {
        of_uri(address)
    }

    #[overload]
    fn of_more(first: &str, more: Value) -> Result<Value> {
        joined(first, more)
    }

    fn to_file(this: &Value) -> Result<Value> {
        path(this).map(file::new_file)
    }

    fn to_uri(this: &Value) -> Result<Value> {
        uri::create(&file::uri_of(this)?.to_string().replacen(':', "://", 1))
    }

    fn is_absolute(this: &Value) -> Result<bool> {
        is_absolute(this)
    }

    fn to_absolute_path(this: &Value) -> Result<Value> {
        path(&file::absolute(this)?).map(new_path)
    }

    fn to_real_path(this: &Value, options: &Value) -> Result<Value> {
        let follows_links = !super::files::has(options, "NOFOLLOW_LINKS");
        let real = super::files::attempt(this, |path| {
            if follows_links { path.canonicalize() } else { with_links_kept(path) }
        })?;
        Ok(new_path(&real.to_string_lossy()))
    }

    fn get_root(this: &Value) -> Result<Option<Value>> {
        Ok(is_absolute(this)?.then(|| new_path("/")))
    }

    fn get_parent(this: &Value) -> Result<Option<Value>> {
        Ok(file::parent(this)?.map(new_path))
    }

    fn get_file_name(this: &Value) -> Result<Option<Value>> {
        Ok(names(this)?.pop().map(new_path))
    }

    fn get_name_count(this: &Value) -> Result<i32> {
        Ok(names(this)?.len() as i32)
    }

    fn get_name(this: &Value, index: i32) -> Result<Value> {
        part(this, index.into(), i64::from(index) + 1)
    }

    fn subpath(this: &Value, start: i64, end: i64) -> Result<Value> {
        part(this, start, end)
    }

    fn resolve(this: &Value, other: &Value) -> Result<Value> {
        Ok(resolve(path(this)?, path(other)?))
    }

    fn resolve_sibling(this: &Value, other: &Value) -> Result<Value> {
        Ok(resolve(file::parent(this)?.unwrap_or_default(), path(other)?))
    }

    fn relativize(this: &Value, other: &Value) -> Result<Value> {
        relativize(this, other)
    }

    fn normalize(this: &Value) -> Result<Value> {
        Ok(resolve(if is_absolute(this)? { "/" } else { "" }, &plain_names(this)?.join("/")))
    }

    fn starts_with(this: &Value, other: &Value) -> Result<bool> {
        Ok(is_absolute(this)? == is_absolute(other)? && names(this)?.starts_with(&names(other)?))
    }

    fn ends_with(this: &Value, other: &Value) -> Result<bool> {
        let (own, end) = (names(this)?, names(other)?);
        Ok(if is_absolute(other)? { is_absolute(this)? && own == end } else { own.ends_with(&end) })
    }
}

/// The absolute path of a file that exists, with no `..` but those that come after a link.
fn with_links_kept(path: &std::path::Path) -> std::io::Result<std::path::PathBuf> {
    let mut real = std::path::PathBuf::new();
    for part in std::path::absolute(path)?.components() {
        if part == std::path::Component::ParentDir
            && !real.ends_with("..")
            && !real.symlink_metadata()?.is_symlink()
        {
            real.pop();
        } else {
            real.push(part);
        }
    }
    real.symlink_metadata().map(|_| real)
}
