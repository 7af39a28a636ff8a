//! What editors ask about names.

use clj_engine::completion::{Meaning, complete};
use clj_engine::session::call;
use clj_runtime::namespace::Mapping;
use clj_runtime::{Keyword, Namespace, Ref, Result, Symbol, Value, Var, number};

use crate::bencode::Item;
use crate::connection::Request;
use crate::session::Session;

/// The namespace that the request names, or else its session's.
pub fn namespace(request: &Request) -> Ref<Namespace> {
    let of_session = || Namespace::find(&Session::of(request)?.namespace());
    request
        .text("ns")
        .and_then(Namespace::find)
        .or_else(of_session)
        .unwrap_or_else(|| Namespace::find_or_create("user"))
}

fn subject(request: &Request) -> Option<&str> {
    ["prefix", "sym", "symbol"].into_iter().find_map(|name| request.text(name))
}

fn kind(var: &Var) -> &'static str {
    match var.flags().is_macro {
        true => "macro",
        false if var.root_at_hand().is_some_and(|root| root.is_instance(&clj_runtime::classes::FN)) => {
            "function"
        }
        false => "var",
    }
}

pub fn completions(request: &Request) -> Result<()> {
    let candidate = |(name, meaning): (String, Meaning)| {
        let (kind, home) = match &meaning {
            Meaning::Var(var) => (kind(var), var.namespace().map(|home| ("ns", home.name().into()))),
            Meaning::Class => ("class", None),
            Meaning::Namespace => ("namespace", None),
            Meaning::Keyword => ("keyword", None),
            Meaning::SpecialForm => ("special-form", None),
            Meaning::Member => ("method", None),
        };
        Item::dictionary([("candidate", name.into()), ("type", kind.into())].into_iter().chain(home))
    };
    let found = complete(subject(request).unwrap_or_default(), &namespace(request));
    request.finish([("completions", found.into_iter().map(candidate).collect())]);
    Ok(())
}

fn var(request: &Request) -> Option<Ref<Var>> {
    if let Mapping::Var(var) = namespace(request).resolve(&Symbol::parse(subject(request)?))? {
        Some(var)
    } else {
        None
    }
}

fn field(meta: &Value, key: &str) -> Result<Value> {
    meta.get(Keyword::new(None, key).as_value()).map(Option::unwrap_or_default)
}

/// The metadata of the var, special form or namespace that the request names.
fn metadata(request: &Request) -> Result<Option<Value>> {
    let Some(name) = subject(request) else { return Ok(None) };
    let name = namespace(request)
        .qualifier(name)
        .map_or_else(|| Symbol::parse(name), |found| found.symbol().clone());
    let entry = var(request)
        .map_or_else(|| call("clojure.repl", "entry-of-no-var", [name.into()]), |var| var.metadata())?;
    Ok(call("clj-jit.editor.sources", "with-file", [entry])?.non_nil())
}

fn description(meta: &Value) -> Result<Vec<(&'static str, Item)>> {
    let mut entries = Vec::new();
    for key in ["ns", "name", "doc", "arglists", "file", "line", "column", "macro", "special-form"] {
        let mut value = field(meta, key)?;
        if key == "file" && !value.is_nil() {
            value = call("clj-jit.editor.sources", "url", [value.clone()])?.non_nil().unwrap_or(value);
        }
        let item =
            |value: Value| number::as_integer(&value).map_or_else(|| value.to_string().into(), Item::Integer);
        entries.extend(value.non_nil().map(|value| (key, item(value))));
    }
    for (key, source) in [("arglists-str", "arglists"), ("forms-str", "forms")] {
        let lines = field(meta, source)?.into_items().map(|line| line.map(|line| line.to_string()));
        let lines = lines.collect::<Result<Vec<_>>>()?;
        entries.extend((!lines.is_empty()).then(|| (key, lines.join("\n").into())));
    }
    Ok(entries)
}

pub fn lookup(request: &Request) -> Result<()> {
    let entries = metadata(request)?.as_ref().map(description).transpose()?;
    request.finish([("info", Item::dictionary(entries.unwrap_or_default()))]);
    Ok(())
}

pub fn info(request: &Request) -> Result<()> {
    match metadata(request)? {
        Some(meta) => request.finish(description(&meta)?),
        None => request.status(&["no-info", "done"]),
    }
    Ok(())
}

pub fn eldoc(request: &Request) -> Result<()> {
    let Some(var) = var(request) else {
        request.status(&["no-eldoc", "done"]);
        return Ok(());
    };
    let meta = var.metadata()?;
    let names = |arglist: Result<Value>| {
        arglist?.into_items().map(|name| name.map(|name| name.to_string())).collect::<Result<Item>>()
    };
    let kind = if kind(&var) == "var" { "variable" } else { "function" };
    let own = [
        ("eldoc", field(&meta, "arglists")?.into_items().map(names).collect::<Result<Item>>()?),
        ("type", kind.into()),
    ];
    let shared = description(&meta)?.into_iter().filter_map(|(key, item)| match key {
        "doc" => Some(("docstring", item)),
        "ns" | "name" => Some((key, item)),
        _ => None,
    });
    request.finish(own.into_iter().chain(shared));
    Ok(())
}
