//! The diagnostic for programs: one map.

use clj_runtime::error::Throwable;
use clj_runtime::stack::Frame;
use clj_runtime::{Keyword, Ref, Result, Symbol, Thrown, Value, keyword, map, print, vector};

use super::Diagnostic;

/// What a failed `defnz` adds, from its exception's data.
const ZIG_KEYS: [&str; 4] = ["signature", "zig/source-path", "zig/stderr", "zig/exit-code"];

impl Diagnostic {
    /// The map that `--error-format edn` prints. Keys with nothing to say are left out.
    pub fn to_value(&self) -> Result<Value> {
        let symbol = |name: &str| Value::from(Symbol::parse(name));
        let place = |file: &str, line: u32, column: u32| {
            [("file", file.into()), ("line", i64::from(line).into()), ("column", i64::from(column).into())]
        };
        let describe = |error: &Ref<Throwable>| {
            [
                ("message", error.message.clone()),
                ("class", symbol(error.as_value().class_name())),
                ("data", error.data.clone()),
            ]
        };
        let frame = |frame: &Frame| {
            map_of([("function", Value::from(&*frame.function))].into_iter().chain(place(
                &frame.file,
                frame.line,
                frame.column,
            )))
        };
        let list = |items: Result<Vec<Value>>| {
            items.map(|items| (!items.is_empty()).then(|| vector::from_iter(items)))
        };
        let heading =
            [("level", keyword!("error").clone()), ("error/code", Keyword::parse(&self.code).into())];
        let entries = heading.into_iter().chain(self.chain.first().into_iter().flat_map(describe));
        let entries = entries.chain([("var", self.var.as_deref().map(symbol).into())]);
        let zig_details =
            ZIG_KEYS.into_iter().filter(|_| self.is_from_zig()).map(|key| Ok((key, self.datum(key)?)));
        let entries = entries
            .chain(zig_details.collect::<Result<Vec<_>>>()?)
            .chain(self.location.iter().flat_map(|at| place(&at.file, at.position.line, at.position.column)));
        map_of(entries.chain([
            ("hint", self.hint.clone().into()),
            (
                "causes",
                list(self.chain.iter().skip(1).map(|cause| map_of(describe(cause))).collect())?.into(),
            ),
            ("stack", list(self.stack.iter().map(frame).collect())?.into()),
        ]))
    }

    /// The same as one line of text.
    pub fn to_edn(&self) -> String {
        let text = self.to_value().and_then(|value| print::pr_str(&value)).map_err(Thrown::take);
        text.map_or_else(
            |_| format!("{{:level :error, :error/code :{}}}\n", self.code),
            |text| text.to_string() + "\n",
        )
    }
}

/// A map from keywords, in the order given and without the entries that are `nil`.
pub(crate) fn map_of(entries: impl IntoIterator<Item = (&'static str, Value)>) -> Result<Value> {
    let present = entries.into_iter().filter(|(_, value)| !value.is_nil());
    let mut items: Vec<_> = present.flat_map(|(key, value)| [Keyword::parse(key).into(), value]).collect();
    map::array_map(clj_runtime::seq::from_arguments(&mut items))
}
