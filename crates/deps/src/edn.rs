//! EDN as plain data, whose accessors say what they expected.

use std::fmt::{self, Display};

use anyhow::{Result, anyhow, bail, ensure};
use clj_reader::{ReadOptions, Reader, Resolver};
use clj_runtime::{Keyword, Ref, Symbol, Value, classes, function, print};

#[derive(Clone, Default, PartialEq)]
pub(crate) enum Edn {
    #[default]
    Nil,
    String(String),
    /// Without its colon.
    Keyword(String),
    Symbol(String),
    /// With the delimiters around them.
    Items(Vec<Edn>, [&'static str; 2]),
    Map(Vec<(Edn, Edn)>),
    /// Anything else, as it prints.
    Other(String),
}

/// Drops tags, which only the tools that some alias runs would understand.
struct Untagged;

impl Resolver for Untagged {
    fn data_reader(&self, _: &Ref<Symbol>) -> clj_runtime::Result<Option<Value>> {
        Ok(Some(function::from_fn(Value::NIL, |_, args| Ok(args.first().cloned().into()))))
    }
}

impl Edn {
    /// The one map that `text` holds, or `nil` if it holds nothing.
    pub(crate) fn read_map(text: &str, source: impl Display) -> Result<Edn> {
        let mut reader = Reader::new(text, &Untagged, ReadOptions { edn: true, ..ReadOptions::default() });
        let mut read = || {
            reader.read().map_err(|error| {
                let at = error.opened.filter(|_| error.is_incomplete()).unwrap_or(error.position);
                anyhow!("Cannot read {source}, at line {}, column {}: {error}", at.line, at.column)
            })
        };
        let edn = Edn::of(&read()?.unwrap_or_default());
        let edn = edn.map_err(|thrown| anyhow!("Cannot read {source}: {}", thrown.take()))?;
        ensure!(matches!(edn, Edn::Nil | Edn::Map(_)) && read()?.is_none(), "{source} must hold one map");
        Ok(edn)
    }

    fn of(value: &Value) -> clj_runtime::Result<Edn> {
        Ok(if value.is_nil() {
            Edn::Nil
        } else if let Some(text) = value.as_str() {
            Edn::String(text.into())
        } else if let Some(keyword) = value.downcast::<Keyword>() {
            Edn::Keyword(keyword.symbol().as_value().to_string())
        } else if value.downcast::<Symbol>().is_some() {
            Edn::Symbol(value.to_string())
        } else if value.is_instance(&classes::MAP) {
            let entries =
                value.entries().map(|entry| entry.and_then(|(k, v)| Ok((Edn::of(&k)?, Edn::of(&v)?))));
            Edn::Map(entries.collect::<clj_runtime::Result<_>>()?)
        } else if value.is_instance(&classes::COLLECTION) {
            let delimiters = match value {
                _ if value.is_instance(&classes::SET) => ["#{", "}"],
                _ if value.is_instance(&classes::I_SEQ) => ["(", ")"],
                _ => ["[", "]"],
            };
            Edn::Items(
                value.iter().map(|item| Edn::of(&item?)).collect::<clj_runtime::Result<_>>()?,
                delimiters,
            )
        } else {
            Edn::Other(print::pr_str(value)?.to_string())
        })
    }

    /// What this map has under the keyword `key`, or `nil`.
    pub(crate) fn get(&self, key: &str) -> &Edn {
        let Edn::Map(entries) = self else { return &Edn::Nil };
        let found = entries.iter().find(|(name, _)| matches!(name, Edn::Keyword(name) if name == key));
        found.map_or(&Edn::Nil, |(_, value)| value)
    }

    pub(crate) fn non_nil(&self) -> Option<&Edn> {
        Some(self).filter(|edn| **edn != Edn::Nil)
    }

    pub(crate) fn entries(&self) -> Result<&[(Edn, Edn)]> {
        match self {
            Edn::Nil => Ok(&[]),
            Edn::Map(entries) => Ok(entries),
            other => bail!("expected a map, not {other}"),
        }
    }

    pub(crate) fn items(&self) -> Result<&[Edn]> {
        match self {
            Edn::Nil => Ok(&[]),
            Edn::Items(items, _) => Ok(items),
            other => bail!("expected a vector, not {other}"),
        }
    }

    pub(crate) fn string(&self) -> Result<&str> {
        let Edn::String(text) = self else { bail!("expected a string, not {self}") };
        Ok(text)
    }

    /// The string under the first of `keys` that this map has.
    pub(crate) fn string_at(&self, keys: &[&str]) -> Result<Option<&str>> {
        keys.iter().find_map(|key| self.get(key).non_nil()).map(Edn::string).transpose()
    }

    /// Lays `later` over this. Maps within `depth` levels are merged, and anything else is replaced.
    pub(crate) fn merge(&mut self, later: Edn, depth: usize) {
        match (self, later) {
            (Edn::Map(entries), Edn::Map(later)) if depth > 0 => {
                for (key, value) in later {
                    match entries.iter_mut().find(|(known, _)| *known == key) {
                        Some((_, old)) => old.merge(value, depth - 1),
                        None => entries.push((key, value)),
                    }
                }
            }
            (Edn::Map(_), Edn::Nil) if depth > 0 => {}
            (this, later) => *this = later,
        }
    }
}

impl Display for Edn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Edn::Nil => f.write_str("nil"),
            Edn::String(text) => write!(f, "\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            Edn::Keyword(name) => write!(f, ":{name}"),
            Edn::Symbol(text) | Edn::Other(text) => f.write_str(text),
            Edn::Items(items, [open, close]) => {
                write!(f, "{open}{}{close}", items.iter().map(Edn::to_string).collect::<Vec<_>>().join(" "))
            }
            Edn::Map(entries) => {
                let entries: Vec<_> = entries.iter().map(|(key, value)| format!("{key} {value}")).collect();
                write!(f, "{{{}}}", entries.join(", "))
            }
        }
    }
}
