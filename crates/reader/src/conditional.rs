//! Reader conditionals: `#?(...)` and `#?@(...)`.

use clj_runtime::{Keyword, Result, Value, classes, literal, throw};

use crate::{Position, Reader};

const FEATURES: [&str; 3] = ["clj-jit", "clj", "default"];

impl Reader<'_> {
    /// Gives no form if no branch is taken, or if the branch is spliced.
    pub(crate) fn conditional(&mut self) -> Result<Option<Value>> {
        self.cursor.next();
        if !self.options.conditionals {
            return Err(throw!(RUNTIME_EXCEPTION, "Conditional read not allowed"));
        }
        let is_splicing = self.cursor.eat('@');
        self.cursor.skip_blanks();
        if self.cursor.peek().ok_or_else(|| self.cursor.end_error(" character"))? != '(' {
            return Err(throw!(RUNTIME_EXCEPTION, "read-cond body must be a list"));
        }
        if self.options.preserve_conditionals {
            return Ok(Some(literal::conditional(self.keeping_tags(Reader::list)?, is_splicing)));
        }
        match self.chosen_branch()? {
            Some(forms) if is_splicing => self.splice(forms).map(|()| None),
            chosen => Ok(chosen),
        }
    }

    fn keeping_tags<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = std::mem::replace(&mut self.nesting.keeps_tags, true);
        let outcome = read(self);
        self.nesting.keeps_tags = outer;
        outcome
    }

    fn chosen_branch(&mut self) -> Result<Option<Value>> {
        let opened = self.cursor.position();
        self.cursor.next();
        while let Some(feature) = self.member(')', opened)? {
            if self.has_feature(&feature)? {
                let chosen = self.branch(opened)?;
                while self.skip_member(opened)? {}
                return Ok(Some(chosen));
            }
            if !self.skip_member(opened)? {
                break;
            }
        }
        Ok(None)
    }

    fn branch(&mut self, opened: Position) -> Result<Value> {
        self.member(')', opened)?.ok_or_else(|| match self.options.line_numbers {
            true => throw!(
                RUNTIME_EXCEPTION,
                "read-cond starting on line {} requires an even number of forms",
                opened.line
            ),
            false => throw!(RUNTIME_EXCEPTION, "read-cond requires an even number of forms."),
        })
    }

    /// Returns false if the conditional closed instead.
    fn skip_member(&mut self, opened: Position) -> Result<bool> {
        Ok(self.keeping_tags(|reader| reader.member(')', opened))?.is_some())
    }

    fn has_feature(&self, feature: &Value) -> Result<bool> {
        match feature.downcast::<Keyword>().map(|keyword| keyword.symbol().simple_name()) {
            None => Err(throw!(RUNTIME_EXCEPTION, "Feature should be a keyword: {feature}")),
            Some(Some("else" | "none")) => {
                Err(throw!(RUNTIME_EXCEPTION, "Feature name {feature} is reserved."))
            }
            Some(Some(name)) if FEATURES.contains(&name) => Ok(true),
            Some(_) => self.options.features.contains(feature),
        }
    }

    fn splice(&mut self, forms: Value) -> Result<()> {
        if !forms.is_instance(&classes::LIST) {
            return Err(throw!(
                RUNTIME_EXCEPTION,
                "Spliced form list in read-cond-splicing must implement java.util.List"
            ));
        }
        if self.nesting.depth == 1 {
            return Err(throw!(
                RUNTIME_EXCEPTION,
                "Reader conditional splicing not allowed at the top level."
            ));
        }
        self.nesting.spliced = forms.into_items().collect::<Result<_>>()?;
        Ok(())
    }
}
