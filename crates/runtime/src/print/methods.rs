//! Printing through `print-method` and `print-dup`. Until a program changes the one or turns on the
//! other, it costs one test for each value.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::{Printer, limit};
use crate::var::binding;
use crate::var::core::{PRINT_DUP, PRINT_LEVEL, PRINT_READABLY};
use crate::{Result, Value, io, prelude};

static METHODS_CHANGED: AtomicBool = AtomicBool::new(false);

/// Makes every later printer ask the prelude for each value's method.
pub fn consult_methods() {
    METHODS_CHANGED.store(true, Relaxed);
}

pub(super) fn are_consulted() -> bool {
    METHODS_CHANGED.load(Relaxed) || PRINT_DUP.get().is_truthy()
}

impl Printer<'_> {
    /// Prints `value` with its method, which sees this printer's state in the `*print-...*` vars.
    pub(super) fn by_method(&mut self, value: &Value) -> Result<()> {
        let class = value.class();
        let has_no_meta = value.meta()?.is_nil();
        if has_no_meta && self.native_classes.contains(&class) {
            return self.natively(value);
        }
        let Some(method) = prelude::custom_printer(value)?.non_nil() else {
            self.native_classes.extend(has_no_meta.then_some(class));
            return self.natively(value);
        };
        let levels_left = limit(PRINT_LEVEL.get())?.map(|level| level - self.depth);
        let state =
            vec![(PRINT_READABLY.clone(), self.readably.into()), (PRINT_LEVEL.clone(), levels_left.into())];
        self.drain()?;
        let writer = self.writer.cloned().unwrap_or_else(io::string_writer);
        binding::with(state, || method.call([value.clone(), writer.clone()]))?;
        if self.writer.is_none() { writer.write_string(self.out) } else { Ok(()) }
    }
}
