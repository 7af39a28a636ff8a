//! What a `defnz` or a `defc` says, checked.

use clj_runtime::heap::Shared;
use clj_runtime::{Keyword, Ref, Result, Symbol, Value, keyword, print, throw};

use crate::artifact;
use crate::signature::{Language, Signature, identifier, keyword_name, refuse};

/// Zig's build modes, by the keywords that choose them. The first is the default.
const MODES: [(&str, &str); 3] =
    [("safe", "ReleaseSafe"), ("fast", "ReleaseFast"), ("small", "ReleaseSmall")];

/// A native function, before it has any code.
pub struct Definition {
    pub(crate) namespace: String,
    pub(crate) name: String,
    /// The signature's vector.
    pub(crate) written: Shared,
    pub(crate) signature: Signature,
    /// The name that its library exports.
    pub(crate) symbol: String,
    pub(crate) code: Code,
}

pub(crate) enum Code {
    Zig(Zig),
    /// In the library of this name, or else in the process.
    C(Option<String>),
}

pub(crate) struct Zig {
    pub body: String,
    /// The name and the source of each `defz` that it can see.
    pub declarations: Vec<(String, String)>,
    /// One of [`MODES`].
    pub mode: (&'static str, &'static str),
}

fn text(value: &Value) -> Result<String> {
    value.as_str().map(String::from).ok_or_else(|| refuse(value, "is not a string"))
}

/// Source as Zig takes it, and the same whichever editor saved it.
fn zig_source(value: &Value) -> Result<String> {
    Ok(text(value)?.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

fn check_keys(options: &Value, known: &[&str]) -> Result<()> {
    options.entries().try_for_each(|entry| match entry? {
        (key, _) if keyword_name(&key).is_some_and(|name| known.contains(&name)) => Ok(()),
        (key, _) => Err(refuse(&key, &format!("is not an option; there is :{}", known.join(" and :")))),
    })
}

impl Definition {
    /// The function `var`, written in Zig. `declarations` maps names to sources.
    pub fn zig(
        var: &Symbol,
        options: &Value,
        signature: &Value,
        body: &Value,
        declarations: &Value,
    ) -> Result<Definition> {
        check_keys(options, &["optimize"])?;
        let named = |chosen: Value| {
            let mode = MODES.into_iter().find(|(name, _)| keyword_name(&chosen) == Some(name));
            mode.ok_or_else(|| refuse(&chosen, "is not :safe, :fast or :small"))
        };
        let mode = options.get(keyword!("optimize"))?.map_or(Ok(MODES[0]), named)?;
        let declaration = |entry: Result<(Value, Value)>| {
            let (name, source) = entry?;
            Ok((name.to_string(), zig_source(&source)?))
        };
        let mut declarations = declarations.entries().map(declaration).collect::<Result<Vec<_>>>()?;
        declarations.sort();
        let symbol = format!("clj_fn_{}_{}", var.namespace().unwrap_or_default(), var.name());
        let symbol = symbol.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        Definition::new(
            var,
            signature,
            symbol,
            Code::Zig(Zig { body: zig_source(body)?, declarations, mode }),
        )
    }

    /// The function `var`, which is in a C library.
    pub fn c(var: &Symbol, options: &Value, signature: &Value) -> Result<Definition> {
        check_keys(options, &["library", "symbol"])?;
        let option = |key| options.get(key)?.and_then(Value::non_nil).as_ref().map(text).transpose();
        let symbol = option(keyword!("symbol"))?.unwrap_or_else(|| identifier(var.name()));
        Definition::new(var, signature, symbol, Code::C(option(keyword!("library"))?))
    }

    fn new(var: &Symbol, written: &Value, symbol: String, code: Code) -> Result<Definition> {
        let namespace =
            var.namespace().ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{var} has no namespace"))?;
        let signature = Signature::parse(written, code.language())?;
        let (namespace, name) = (namespace.into(), var.name().into());
        Ok(Definition { namespace, name, written: Shared::new(written.clone()), signature, symbol, code })
    }

    /// The var's full name.
    pub fn var(&self) -> Ref<Symbol> {
        Symbol::new(Some(&self.namespace), &self.name)
    }

    /// The signature's vector, as written.
    pub fn written_signature(&self) -> &Value {
        &self.written
    }

    /// The Zig body, as written.
    pub fn body(&self) -> Option<&str> {
        if let Code::Zig(zig) = &self.code { Some(&zig.body) } else { None }
    }

    /// The name that its library exports.
    pub fn symbol(&self) -> &str {
        &self.symbol
    }

    /// The whole of what Zig compiles.
    pub fn generated_source(&self) -> Option<String> {
        if let Code::Zig(zig) = &self.code { Some(crate::wrapper::source(self, zig)) } else { None }
    }

    /// A hash of all that decides its code, whichever machine of this target computes it.
    pub fn hash(&self) -> String {
        let code = match &self.code {
            Code::Zig(zig) => {
                let flags = crate::toolchain::flags(zig).join(" ");
                format!("{}\n{flags}\n{}", crate::toolchain::VERSION, crate::wrapper::source(self, zig))
            }
            Code::C(library) => library.clone().unwrap_or_default(),
        };
        artifact::digest(
            format!("{}\n{}\n{}\n{code}", artifact::target(), self.symbol, self.signature).as_bytes(),
        )
    }

    /// The normalised description, as keywords' names and values.
    pub fn description(&self) -> Result<Vec<(&'static str, Value)>> {
        let word = |name| Value::from(Keyword::new(None, name));
        let (language, options, declarations) = match &self.code {
            Code::Zig(zig) => {
                let names = zig.declarations.iter().map(|(name, _)| Symbol::parse(name).into());
                let options = [
                    word("optimize"),
                    word(zig.mode.0),
                    word("zig-version"),
                    crate::toolchain::VERSION.into(),
                ];
                ("zig", options, clj_runtime::vector::from_iter(names))
            }
            Code::C(library) => (
                "c",
                [word("library"), library.clone().into(), word("symbol"), self.symbol().into()],
                Value::NIL,
            ),
        };
        Ok(vec![
            ("name", self.var().into()),
            ("language", word(language)),
            ("signature", artifact::read_edn(&self.signature.to_string())?),
            ("symbol", self.symbol().into()),
            ("declarations", declarations),
            ("options", clj_runtime::map::from_distinct(&mut { options })?),
            ("target", artifact::target().into()),
            ("hash", self.hash().into()),
        ])
    }

    /// The var and its signature, with which a report begins.
    pub fn heading(&self) -> Result<String> {
        Ok(format!("{} {}", *self.var(), print::pr_str(&self.written)?))
    }
}

impl Code {
    pub fn language(&self) -> Language {
        if let Code::Zig(_) = self { Language::Zig } else { Language::C }
    }
}
