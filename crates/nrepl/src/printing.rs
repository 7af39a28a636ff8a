//! A result as text, in the way that its request asks for.

use std::io::Write;
use std::sync::{Arc, Mutex};

use clj_engine::session::pprint;
use clj_runtime::heap::lock;
use clj_runtime::print::{Printer, Style};
use clj_runtime::var::binding;
use clj_runtime::var::core::{OUT, PRINT_LENGTH, PRINT_LEVEL};
use clj_runtime::{Result, Value, io};

use crate::bencode::Item;
use crate::connection::Request;

const PRINTER: &str = "nrepl.middleware.print/print";
const OPTIONS: &str = "nrepl.middleware.print/options";
const QUOTA: &str = "nrepl.middleware.print/quota";
const TRUNCATED: &str = "nrepl.middleware.print/truncated";
const TRUNCATED_KEYS: &str = "nrepl.middleware.print/truncated-keys";

/// Collects text, and fails once that is past its quota, which stops the printing of an endless seq.
#[derive(Clone)]
struct Page {
    bytes: Arc<Mutex<Vec<u8>>>,
    quota: usize,
}

impl Page {
    fn is_overfull(&self) -> bool {
        lock(&self.bytes).len() > self.quota
    }
}

impl Write for Page {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        lock(&self.bytes).extend(bytes);
        if self.is_overfull() { Err(std::io::ErrorKind::QuotaExceeded.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// A printer's option, which editors know by two names.
fn option(request: &Request, names: [&str; 2]) -> Option<i64> {
    let Item::Dictionary(options) = request.field(OPTIONS)? else { return None };
    names.into_iter().find_map(|name| if let Item::Integer(n) = options.get(name)? { Some(*n) } else { None })
}

/// Editors name printers that exist only on the JVM, so any that is not `pr` by name means `pprint`.
fn is_pretty(request: &Request) -> bool {
    request.text(PRINTER).is_some_and(|printer| !printer.ends_with("/pr"))
        || request
            .field("pprint")
            .is_some_and(|wish| *wish != Item::Integer(0) && *wish != Item::List(Vec::new()))
}

/// A page with what `print` writes, given its writer, up to the request's quota.
fn fill_page(request: &Request, print: impl FnOnce(&Value) -> Result<()>) -> Result<Page> {
    let quota = request.number(QUOTA).map_or(usize::MAX, |quota| quota as usize);
    let page = Page { bytes: Arc::default(), quota };
    let writer = io::writer_to(Box::new(page.clone()));
    let limits = [(&PRINT_LENGTH, ["length", "print-length"]), (&PRINT_LEVEL, ["level", "print-level"])];
    let limits =
        limits.into_iter().filter_map(|(var, names)| Some(((**var).clone(), option(request, names)?.into())));
    match binding::with(limits.collect(), || print(&writer).and_then(|()| io::flush(&writer))) {
        Err(thrown) if page.is_overfull() => drop(thrown.take()),
        outcome => outcome?,
    }
    Ok(page)
}

/// The entries of the reply that carries `value`.
pub fn entries(value: &Value, request: &Request) -> Result<Vec<(&'static str, Item)>> {
    let plainly =
        |writer: &Value| Printer::to_writer(writer, Style::Readable, |printer| printer.value(value));
    let mut page = fill_page(request, plainly)?;
    // `pprint` writes nothing until it has seen the whole value, so no quota could stop it.
    if is_pretty(request) && !page.is_overfull() {
        let pretty = || pprint(value, option(request, ["right-margin", "width"]));
        page = fill_page(request, |writer| binding::with(vec![(OUT.clone(), writer.clone())], pretty))?;
    }
    let text = String::from_utf8_lossy(&lock(&page.bytes)).into_owned();
    let mut entries =
        vec![("value", text[..text.floor_char_boundary(page.quota)].trim_end_matches('\n').into())];
    if page.is_overfull() {
        entries
            .extend([("status", Item::from_iter([TRUNCATED])), (TRUNCATED_KEYS, Item::from_iter(["value"]))]);
    }
    Ok(entries)
}
