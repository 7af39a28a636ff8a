//! The requests that run a program's code, on a session's thread.

use clj_engine::diagnostic::{Diagnostic, Rendering};
use clj_engine::session::{remember_value, typed};
use clj_engine::{NO_FILE, Position, Script};
use clj_runtime::error::Throwable;
use clj_runtime::var::binding;
use clj_runtime::var::core::{DATA_READERS, ERR, FILE, LAST_EXCEPTION, NS, OUT};
use clj_runtime::{Namespace, Result, Thrown, Value, classes, io};

use crate::bencode::Item;
use crate::connection::Request;
use crate::{printing, tools};

fn flush() -> Result<()> {
    [&OUT, &ERR].into_iter().try_for_each(|stream| io::flush(&stream.get()))
}

fn answer(value: Value, request: &Request) -> Result<()> {
    remember_value(&value)?;
    let printed = match request.field("inspect") {
        Some(_) => vec![("value", tools::ask("inspect", request, value)?.to_string().into())],
        None => printing::entries(&value, request)?,
    };
    flush()?;
    request.reply(printed.into_iter().chain([("ns", Namespace::current()?.name().into())]));
    Ok(())
}

fn complain(exception: Value, request: &Request) -> Result<()> {
    let cause = |outer: &Value| outer.downcast::<Throwable>()?.cause().non_nil();
    let root = std::iter::successors(Some(exception.clone()), cause).take(64).last().unwrap_or_default();
    let class = |exception: &Value| Item::from(Value::from(exception.class()).to_string());
    flush()?;
    // Editors find the place of a compile error in the line that the JVM prints for it.
    let place =
        exception.downcast::<Throwable>().filter(|_| exception.is_instance(&classes::COMPILER_EXCEPTION));
    let place = place.map(|error| format!("{}\n", error.message)).unwrap_or_default();
    request.reply([("err", (place + &Diagnostic::of(&exception).render(Rendering::Plain)).into())]);
    request.reply([
        ("ex", class(&exception)),
        ("root-ex", class(&root)),
        ("status", ["eval-error"].into_iter().collect()),
    ]);
    LAST_EXCEPTION.set(exception)
}

/// The binding that lets `source` use the debugger's tags, if it may.
fn debugging(request: &Request, source: &str) -> Result<Vec<binding::Binding>> {
    if !["#dbg", "#break"].iter().any(|tag| source.contains(tag)) {
        return Ok(Vec::new());
    }
    Ok(vec![(DATA_READERS.clone(), tools::ask("with-debug-readers", request, DATA_READERS.get())?)])
}

/// Sends all that the request gives rise to, but for its last status.
pub fn evaluate(request: &Request, is_interrupted: impl Fn() -> bool) -> Result<()> {
    let recover = |outcome: Result<()>| match outcome {
        Err(thrown) if is_interrupted() => Err(thrown),
        outcome => outcome.map_err(Thrown::take).or_else(|exception| complain(exception, request)),
    };
    match request.operation() {
        "eval" => {}
        "load-file" => {
            let name = request.text("file-path").or(request.text("file-name")).unwrap_or(NO_FILE);
            let text = request.text("file").unwrap_or_default();
            let load = || Script::new(name, text.into()).load().and_then(|value| answer(value, request));
            return recover(binding::with(debugging(request, text)?, load));
        }
        _ => return recover(tools::perform(request).and_then(|()| flush())),
    }
    let (Some(code), file) = (request.text("code"), request.text("file").unwrap_or(NO_FILE)) else {
        request.status(&["error", "no-code"]);
        return Ok(());
    };
    let mut bindings = debugging(request, code)?;
    bindings.push((FILE.clone(), file.into()));
    if let Some(name) = request.text("ns") {
        let Some(namespace) = Namespace::find(name) else {
            request.reply([
                ("ns", name.into()),
                ("status", ["error", "namespace-not-found"].into_iter().collect()),
            ]);
            return Ok(());
        };
        bindings.push((NS.clone(), namespace.into()));
    }
    let [line, column] = ["line", "column"].map(|name| request.number(name).unwrap_or(1).max(1));
    let script = match (file, request.number("line")) {
        (NO_FILE, None) => typed(code),
        _ => Script::new(file, code.into()).typed_at(Position { line, column }),
    };
    let each = |form, origin: &_| {
        recover(clj_engine::eval(form, origin).and_then(|value| answer(value, request))).map(Value::from)
    };
    binding::with(bindings, || recover(script.for_each_form(each).map(drop)))
}
