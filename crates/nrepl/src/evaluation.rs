//! `eval` and `load-file`, on a session's thread.

use clj_engine::diagnostic::{Diagnostic, Rendering};
use clj_engine::session::{remember_value, requiring_resolve};
use clj_engine::{NO_FILE, Position, Script};
use clj_runtime::error::Throwable;
use clj_runtime::var::binding;
use clj_runtime::var::core::{FILE, LAST_EXCEPTION, NS, OUT};
use clj_runtime::{Namespace, Result, Thrown, Value, io, print};

use crate::bencode::Item;
use crate::connection::Request;

const PRINTER: &str = "nrepl.middleware.print/print";
const PRINTER_OPTIONS: &str = "nrepl.middleware.print/options";

/// Editors name printers that exist only on the JVM, so any that is not `pr` by name means `pprint`.
fn printed(value: &Value, request: &Request) -> Result<String> {
    if request.text(PRINTER).is_none_or(|printer| printer.ends_with("/pr"))
        && request.field("pprint").is_none()
    {
        return Ok(print::pr_str(value)?.to_string());
    }
    let (text, margin) = (io::string_writer(), requiring_resolve("clojure.pprint", "*print-right-margin*")?);
    let width = match request.field(PRINTER_OPTIONS) {
        Some(Item::Dictionary(options))
            if let Some(Item::Integer(width)) = options.get("right-margin").or(options.get("width")) =>
        {
            (*width).into()
        }
        _ => margin.get(),
    };
    let pretty = || requiring_resolve("clojure.pprint", "pprint")?.as_value().call([value.clone()]);
    binding::with(vec![(OUT.clone(), text.clone()), (margin, width)], pretty)?;
    Ok(text.to_string().trim_end_matches('\n').into())
}

fn flush() -> Result<()> {
    [&OUT, &clj_runtime::var::core::ERR].into_iter().try_for_each(|stream| io::flush(&stream.get()))
}

fn answer(value: Value, request: &Request) -> Result<()> {
    remember_value(&value)?;
    let text = printed(&value, request)?;
    flush()?;
    request.reply([("value", text.into()), ("ns", Namespace::current()?.name().into())]);
    Ok(())
}

fn complain(exception: Value, request: &Request) -> Result<()> {
    let cause = |outer: &Value| outer.downcast::<Throwable>()?.cause.get().non_nil();
    let root = std::iter::successors(Some(exception.clone()), cause).take(64).last().unwrap_or_default();
    let class = |exception: &Value| Item::from(Value::from(exception.class()).to_string());
    flush()?;
    request.reply([("err", Diagnostic::of(&exception).render(Rendering::Plain).into())]);
    request.reply([
        ("ex", class(&exception)),
        ("root-ex", class(&root)),
        ("status", ["eval-error"].into_iter().collect()),
    ]);
    LAST_EXCEPTION.set(exception)
}

/// Sends all that the request gives rise to, but for its last status.
pub fn evaluate(request: &Request, is_interrupted: impl Fn() -> bool) -> Result<()> {
    let recover = |outcome: Result<()>| match outcome {
        Err(thrown) if is_interrupted() => Err(thrown),
        outcome => outcome.map_err(Thrown::take).or_else(|exception| complain(exception, request)),
    };
    if request.text("op") == Some("load-file") {
        let name = request.text("file-path").or(request.text("file-name")).unwrap_or(NO_FILE);
        let script = Script::new(name, request.text("file").unwrap_or_default().into());
        return recover(script.load().and_then(|value| answer(value, request)));
    }
    let (Some(code), file) = (request.text("code"), request.text("file").unwrap_or(NO_FILE)) else {
        request.status(&["error", "no-code"]);
        return Ok(());
    };
    let mut bindings = vec![(FILE.clone(), file.into())];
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
    let script = Script::new(file, code.into()).typed_at(Position { line, column });
    let each = |form, origin: &_| {
        recover(clj_engine::eval(form, origin).and_then(|value| answer(value, request))).map(Value::from)
    };
    binding::with(bindings, || recover(script.for_each_form(each).map(drop)))
}
