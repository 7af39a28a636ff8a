//! Looking into a `defnz` or a `defc`.

use std::path::PathBuf;

use clj_native::{Function, Origin};
use clj_runtime::{Ref, Result, Value, Var};

use super::{Entries, Subject, milliseconds, word};
use crate::listing::Stage;
use crate::{engine, failures, native};

impl Subject for Function {
    fn source(&self) -> Option<String> {
        self.definition().body().map(String::from)
    }

    fn signature(&self) -> Result<Value> {
        Ok(self.definition().written_signature().clone())
    }

    fn spec(&self, _: &Var) -> Result<Entries> {
        self.definition().description()
    }

    /// The stub's assembly, or else its Cranelift IR.
    fn listing(&self, stage: Stage) -> Result<String> {
        let [clif, assembly] = engine().compiler.stub_listings(self.foreign())?;
        let listing = if stage == Stage::Assembly { assembly } else { clif };
        Ok(format!("; {} (the stub that calls {})\n{listing}\n", *self.definition().var(), self.symbol()))
    }

    fn generated_source(&self) -> Result<String> {
        self.definition().generated_source().map_or_else(|| self.listing(Stage::Clif), Ok)
    }

    fn library(&self) -> Result<Option<PathBuf>> {
        Ok(self.file().map(PathBuf::from))
    }

    fn symbol(&self) -> String {
        self.definition().symbol().into()
    }

    fn status(&self) -> Entries {
        let origin = match self.origin() {
            Origin::Compiled => "jit",
            Origin::Cache => "cache",
            Origin::Baked => "baked",
            Origin::Foreign => "library",
        };
        vec![
            ("origin", word(origin)),
            ("tier", word("native")),
            ("code-size", self.stub_size().into()),
            ("compile-ms", milliseconds(self.took())),
        ]
    }

    fn explanation(&self) -> Result<String> {
        let conversion = if self.foreign().is_plain {
            "the stub checks and unboxes its numbers and booleans inline"
        } else {
            "its arguments and result are converted by a call, since not all are numbers or booleans"
        };
        let (heading, file) = (self.definition().heading()?, self.file().unwrap_or("this process".as_ref()));
        Ok(format!("; {heading}\n  calls {} in {}\n  {conversion}\n", self.symbol(), file.display()))
    }

    fn recompile(&self, var: &Ref<Var>) -> Result<()> {
        let name = (*self.definition().var()).to_string();
        var.bind_root(failures::noting_for(name, || self.recompiled(&native::store(), &engine().compiler))?)
    }
}
