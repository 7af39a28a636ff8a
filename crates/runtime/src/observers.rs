//! What every reference type has beside its value: metadata, a validator and watches.

use crate::error::{Throwable, throw};
use crate::{Guarded, Result, Trace, Value, classes};

/// The metadata, validator and watches of one reference.
#[derive(Default, Trace)]
pub struct Observers {
    /// A map or `nil`.
    pub meta: Guarded<Value>,
    /// A function or `nil`.
    pub validator: Guarded<Value>,
    /// A hash map from keys to functions, or `nil`.
    pub watches: Guarded<Value>,
}

impl Observers {
    /// Whether a change would go unseen: there is no validator and no watch.
    #[inline]
    pub(crate) fn are_absent(&self) -> bool {
        self.validator.non_nil().is_none() && self.watches.non_nil().is_none()
    }

    /// Throws unless the validator accepts `value`.
    #[inline]
    pub fn validate(&self, value: &Value) -> Result<()> {
        self.validator.non_nil().map_or(Ok(()), |validator| validate(&validator, value))
    }

    /// Tells each watch that `reference` went from `old` to `new`.
    #[inline]
    pub fn notify(&self, reference: &Value, old: &Value, new: &Value) -> Result<()> {
        self.watches.non_nil().map_or(Ok(()), |watches| notify(watches, reference, old, new))
    }
}

/// Throws unless `validator` accepts `value`.
pub fn validate(validator: &Value, value: &Value) -> Result<()> {
    let cause = match validator.call([value.clone()]) {
        Ok(verdict) if verdict.is_truthy() => return Ok(()),
        Ok(_) => Value::NIL,
        Err(thrown)
            if thrown.is_instance(&classes::RUNTIME_EXCEPTION) || thrown.is_instance(&classes::ERROR) =>
        {
            return Err(thrown);
        }
        Err(thrown) => thrown.take(),
    };
    let message = "Invalid reference state".into();
    Err(throw(Throwable::new(&classes::ILLEGAL_STATE_EXCEPTION, message, Value::NIL, cause).into()))
}

fn notify(watches: Value, reference: &Value, old: &Value, new: &Value) -> Result<()> {
    for entry in watches.into_items() {
        let entry = entry?;
        let key = entry.first()?;
        entry.next()?.first()?.call([key, reference.clone(), old.clone(), new.clone()])?;
    }
    Ok(())
}
