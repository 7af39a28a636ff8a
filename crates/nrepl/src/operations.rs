//! The operations, by name.

use clj_engine::diagnostic::{Diagnostic, Rendering};
use clj_runtime::error::guard;
use clj_runtime::{Namespace, Result};

use crate::bencode::Item;
use crate::connection::{CIDER, Request};
use crate::session::{self, Session};
use crate::{lookup, tools};

type Operation = fn(&Request) -> Result<()>;

const OPERATIONS: &[(&str, Operation)] = &[
    ("classpath", classpath),
    ("clone", session::clone),
    ("close", session::close),
    ("complete", lookup::completions),
    ("completions", lookup::completions),
    ("debug-input", debug_input),
    ("describe", describe),
    ("eldoc", lookup::eldoc),
    ("eval", session::evaluate),
    ("info", lookup::info),
    ("init-debugger", tools::perform),
    ("interrupt", session::interrupt),
    ("load-file", session::evaluate),
    ("lookup", lookup::lookup),
    ("ls-sessions", session::list),
    ("ns-list", namespaces),
    ("stdin", session::stdin),
];

pub fn perform(request: Request) {
    if request.text("session").is_some() && Session::of(&request).is_none() {
        return request.status(&["error", "unknown-session", "done"]);
    }
    if let Err(thrown) = guard(|| dispatch(&request)) {
        request.reply([("err", Diagnostic::of(&thrown.take()).render(Rendering::Plain).into())]);
        request.status(&["error", "done"]);
    }
}

fn dispatch(request: &Request) -> Result<()> {
    if let Some((_, operation)) = OPERATIONS.iter().find(|(name, _)| request.operation() == *name) {
        return operation(request);
    }
    if tools::names()?.iter().any(|name| name == request.operation()) {
        return session::evaluate(request);
    }
    let op = request.field("op").map(|op| ("op", op.clone()));
    request.reply(op.into_iter().chain([("status", ["error", "unknown-op", "done"].into_iter().collect())]));
    Ok(())
}

/// The session's thread is the one that is waiting for this.
fn debug_input(request: &Request) -> Result<()> {
    tools::perform(request).map(|()| request.status(&["done"]))
}

fn version(text: &str) -> Item {
    let parts = text.split('.').filter_map(|part| part.parse().ok().map(Item::Integer));
    Item::dictionary(
        ["major", "minor", "incremental"].into_iter().zip(parts).chain([("version-string", text.into())]),
    )
}

fn describe(request: &Request) -> Result<()> {
    let clojure = clj_engine::session::call("clojure.core", "clojure-version", [])?;
    let versions = [("clojure", clojure.to_string().as_str()), ("clj-jit", env!("CARGO_PKG_VERSION"))]
        .map(|(name, text)| (name, version(text)));
    let names = OPERATIONS.iter().map(|(name, _)| name.to_string()).chain(tools::names()?);
    let names = names.flat_map(|name| [format!("{CIDER}{name}"), name]);
    request.finish([
        ("ops", Item::Dictionary(names.map(|name| (name, Item::dictionary([]))).collect())),
        ("versions", Item::dictionary(versions)),
        ("aux", Item::dictionary([("current-ns", lookup::namespace(request).name().into())])),
    ]);
    Ok(())
}

fn namespaces(request: &Request) -> Result<()> {
    request.finish([("ns-list", Namespace::all().iter().map(|namespace| namespace.name()).collect())]);
    Ok(())
}

fn classpath(request: &Request) -> Result<()> {
    let absolute = clj_engine::class_path().iter().filter_map(|folder| std::path::absolute(folder).ok());
    request.finish([("classpath", absolute.map(|folder| folder.display().to_string()).collect())]);
    Ok(())
}
