//! The members of `Comparator` that Rust needs too. The prelude has those that combine comparators.

use clj_runtime::order::Comparator;
use clj_runtime::{Result, Value, function, members};

/// The comparator for the opposite order; `nil` stands for the natural one.
pub(super) fn reversed(comparator: Value) -> Value {
    function::from_fn(comparator, |comparator, args| match args {
        [a, b] if comparator.is_nil() => b.compare_to(a).map(Value::int),
        [a, b] => Comparator::new(comparator.clone())?.compare(b, a).map(Value::int),
        _ => Err(function::arity_error(args.len(), "java.util.Comparator/reversed")),
    })
}

#[members]
impl java::util::Comparator {
    fn natural_order() -> Value {
        Comparator::NATURAL.to_value()
    }

    fn reverse_order() -> Value {
        reversed(Value::NIL)
    }

    fn compare(this: Value, a: &Value, b: &Value) -> Result<i32> {
        Comparator::new(this)?.compare(a, b)
    }

    fn reversed(this: Value) -> Value {
        reversed(this)
    }
}
