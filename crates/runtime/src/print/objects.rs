//! Objects that do not print themselves: names, big numbers, `#object[...]` and `#error {...}`.

use std::fmt::Write;

use super::Printer;
use crate::error::Throwable;
use crate::number::Decimal;
use crate::stack::Element;
use crate::value::View;
use crate::{Keyword, Ref, Result, Symbol, Value, Var, classes, keyword, poll};

impl Printer<'_> {
    /// Prints a value whose type has no form of its own.
    pub(crate) fn by_class(&mut self, value: &Value) -> Result<()> {
        if value.view() != View::Object {
            self.scalar(value);
        } else if value.is_a::<Keyword>() || value.is_a::<Symbol>() || value.is_a::<Var>() {
            value.write_string(self.out)?;
        } else if value.is_instance(&classes::NUMBER) {
            value.write_string(self.out)?;
            self.out.extend((value.class() == &classes::BIG_INT).then_some('N'));
            self.out.extend(value.is_a::<Decimal>().then_some('M'));
        } else if let Some(class) = value.as_class() {
            let _ = match crate::array::class::element(class) {
                (element, 0) => write!(self.out, "{}", element.name()),
                (element, dimensions) => write!(self.out, "{}/{dimensions}", element.name()),
            };
        } else if let Some(printed) = self.collection(value) {
            printed?;
        } else if let Some(throwable) = value.downcast() {
            self.error(throwable)?;
        } else {
            self.object(value)?;
        }
        Ok(())
    }

    fn object(&mut self, value: &Value) -> Result<()> {
        let class = value.class_name();
        let quote = if value.as_array().is_some() && self.readably { "\"" } else { "" };
        let _ = write!(self.out, "#object[{quote}{class}{quote} {:#x} ", value.identity_hash());
        if value.is_instance(&classes::I_DEREF) {
            let (status, contents) = state_of(value)?;
            let entries = [(keyword!("status").clone(), status.clone()), (keyword!("val").clone(), contents)];
            self.entries("{", entries.into_iter().map(Ok))?;
        } else {
            self.string(value.to_str()?.as_str());
        }
        self.out.push(']');
        Ok(())
    }

    fn field(&mut self, label: &str, value: &Value) -> Result<()> {
        self.out.push_str(label);
        self.value(value)
    }

    fn error(&mut self, outermost: &Ref<Throwable>) -> Result<()> {
        let (mut chain, mut root) = (vec![outermost.clone()], outermost.clone());
        while let Ok(cause) = root.cause().try_cast::<Throwable>()
            && !chain.iter().any(|seen| seen.as_value().is(cause.as_value()))
        {
            poll()?;
            chain.push(cause.clone());
            root = cause;
        }
        self.field("#error {\n :cause ", &root.message)?;
        if !root.data.is_nil() {
            self.field("\n :data ", &root.data)?;
        }
        self.out.push_str("\n :via\n [");
        for (index, link) in chain.iter().enumerate() {
            self.out.push_str(if index == 0 { "" } else { "\n  " });
            self.link(link)?;
        }
        self.out.push_str("]\n :trace\n [");
        for (index, frame) in root.trace.get().elements().iter().enumerate() {
            self.out.push_str(if index == 0 { "" } else { "\n  " });
            self.frame(frame);
        }
        self.out.push_str("]}");
        Ok(())
    }

    /// One exception in a chain of causes.
    fn link(&mut self, link: &Ref<Throwable>) -> Result<()> {
        self.field("{:type ", &link.as_value().class().into())?;
        self.field("\n   :message ", &link.message)?;
        if !link.data.is_nil() {
            self.field("\n   :data ", &link.data)?;
        }
        if let Some(frame) = link.trace.get().elements().first() {
            self.out.push_str("\n   :at ");
            self.frame(frame);
        }
        self.out.push('}');
        Ok(())
    }

    fn frame(&mut self, Element { class, method, file, line }: &Element) {
        let _ = write!(self.out, "[{class} {method} ");
        match file {
            Some(file) => self.string(file),
            None => self.out.push_str("nil"),
        }
        let _ = write!(self.out, " {line}]");
    }
}

/// The status and value of a reference, without waiting for one that is pending.
fn state_of(reference: &Value) -> Result<(&'static Value, Value)> {
    if reference.is_instance(&classes::I_PENDING) && !reference.is_realized()? {
        return Ok((keyword!("pending"), Value::NIL));
    }
    Ok(match reference.dereference() {
        Ok(value) => (keyword!("ready"), value),
        Err(thrown) => (keyword!("failed"), thrown.take()),
    })
}
