//! Instants, UUIDs, and tagged literals and reader conditionals as data.

use clj_runtime::builtins;
use clj_runtime::literal::{self, Date, Timestamp, Uuid};
use clj_runtime::{Ref, Result, Symbol, Thrown, Value, classes, number, vector};

#[builtins]
impl clojure::core {
    /// True when x is a UUID.
    #[compiler(pure)]
    fn is_uuid(x: &Value) -> bool {
        x.is_a::<Uuid>()
    }

    /// A new version 4 UUID, from a secure source of randomness.
    fn random_uuid() -> Result<Ref<Uuid>> {
        Uuid::random()
    }

    /// The UUID that s spells, or nil if it spells none.
    fn parse_uuid(s: &str) -> Option<Ref<Uuid>> {
        Uuid::parse(s).map_err(Thrown::take).ok()
    }

    /// #tag form as data, with its parts under :tag and :form.
    fn tagged_literal(tag: &Ref<Symbol>, form: Value) -> Value {
        literal::tagged(tag.clone(), form)
    }

    /// True when value is a tagged literal kept as data.
    #[compiler(pure)]
    fn is_tagged_literal(value: &Value) -> bool {
        value.is_instance(&classes::TAGGED_LITERAL)
    }

    /// A reader conditional as data, with its parts under :form and :splicing?.
    fn reader_conditional(form: Value, splicing: bool) -> Value {
        literal::conditional(form, splicing)
    }

    /// True when value is a reader conditional kept as data.
    #[compiler(pure)]
    fn is_reader_conditional(value: &Value) -> bool {
        value.is_instance(&classes::READER_CONDITIONAL)
    }
}

#[builtins]
impl clj_jit::rt {
    /// The value of #inst form.
    fn read_instant(form: &Value) -> Result<Value> {
        Date::read(form)
    }

    /// The value of #uuid form.
    fn read_uuid(form: &Value) -> Result<Value> {
        Uuid::read(form)
    }

    /// The ten fields of the timestamp text.
    fn timestamp_fields(text: &Value) -> Result<Value> {
        Ok(vector::from_iter(Timestamp::read(text)?.fields().map(Value::from)))
    }

    /// Throws unless each of the ten fields is in range.
    fn check_timestamp(fields: Value) -> Result<()> {
        let fields = fields.into_items().map(|field| number::to_long(&field?)).collect::<Result<Vec<_>>>()?;
        let count = fields.len();
        Timestamp::of(
            fields
                .try_into()
                .map_err(|_| clj_runtime::function::arity_error(count, "clojure.instant/validated"))?,
        )
        .check()
    }
}
