//! The values of tagged literals, and literals that the reader keeps as data.

mod calendar;
mod date;
mod uuid;

pub use calendar::{Civil, day_number};
pub use date::{Date, Timestamp};
pub use uuid::Uuid;

use crate::print::Printer;
use crate::{Class, Object, Ref, Result, Symbol, Trace, Value, classes, heap_type, keyword};

/// A `TaggedLiteral` or a `ReaderConditional`.
#[derive(Trace)]
struct Unread {
    form: Value,
    /// The tag's symbol, or for a conditional whether it splices.
    prefix: Value,
}

heap_type!(Unread);

/// `#tag form`, as data.
pub fn tagged(tag: Ref<Symbol>, form: Value) -> Value {
    Ref::new(Unread { form, prefix: tag.into() }).into()
}

/// `#?form` or `#?@form`, as data.
pub fn conditional(form: Value, is_splicing: bool) -> Value {
    Ref::new(Unread { form, prefix: is_splicing.into() }).into()
}

impl Unread {
    fn is_tagged(&self) -> bool {
        self.prefix.is_a::<Symbol>()
    }
}

impl Object for Unread {
    fn class(this: &Ref<Self>) -> &'static Class {
        if this.is_tagged() { &classes::TAGGED_LITERAL } else { &classes::READER_CONDITIONAL }
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        crate::poll()?;
        let Some(other) = other.downcast::<Unread>() else { return Ok(false) };
        Ok(this.prefix.equals(&other.prefix)? && this.form.equals(&other.form)?)
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        crate::poll()?;
        let (first, second) =
            if this.is_tagged() { (&this.prefix, &this.form) } else { (&this.form, &this.prefix) };
        Ok(first.hash_code()?.wrapping_mul(31).wrapping_add(second.hash_code()?))
    }

    fn get(this: &Ref<Self>, key: &Value) -> Result<Option<Value>> {
        let prefix_key = if this.is_tagged() { keyword!("tag") } else { keyword!("splicing?") };
        Ok(key
            .is(keyword!("form"))
            .then_some(&this.form)
            .or(key.is(prefix_key).then_some(&this.prefix))
            .cloned())
    }

    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        if this.is_tagged() {
            printer.text().push('#');
            printer.value(&this.prefix)?;
            printer.text().push(' ');
        } else {
            printer.text().push_str(if this.prefix.is_truthy() { "#?@" } else { "#?" });
        }
        printer.value(&this.form)
    }
}
