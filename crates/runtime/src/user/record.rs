//! Instances of a `defrecord`.

use super::instance::open_operations;
use super::{Method, UserType};
use crate::class::ClassRef;
use crate::collection::all;
use crate::hashes::InlineHashes;
use crate::object::fallback;
use crate::print::Printer;
use crate::{
    Class, Object, Ref, Result, Symbol, Text, Trace, Unique, Value, classes, equality, map, number, poll,
    seq, throw,
};

/// A map with fixed fields. Its items follow it, laid out as an [`Instance`](super::Instance)'s are:
/// the fields, the metadata, and a map of any other keys, which is `nil` rather than empty.
#[derive(Clone, Trace)]
#[repr(C)]
pub struct Record {
    class: ClassRef,
}

impl Record {
    pub(super) fn new(class: &'static Class, items: Vec<Value>) -> Unique<Record> {
        Unique::with_items(Record { class: class.into() }, items.into_iter())
    }

    #[inline(always)]
    fn definition(&self) -> &'static UserType {
        self.class.get().user_type().expect("a record's class is a user type")
    }

    /// Which field `key` names.
    #[inline(always)]
    fn index_of(&self, key: &Value) -> Option<usize> {
        self.definition().keywords.iter().position(|keyword| keyword.as_value().is(key))
    }
}

impl Ref<Record> {
    fn fields(&self) -> &[Value] {
        &self.items()[..self.meta_index()]
    }

    pub(crate) fn under_keyword(&self, keyword: &Value) -> Option<&Value> {
        let field = self.index_of(keyword).map(|index| &self.items()[index]);
        field.or_else(|| map::under_keyword(self.extras(), keyword))
    }

    fn meta_index(&self) -> usize {
        self.items().len() - 2
    }

    fn extras(&self) -> &Value {
        &self.items()[self.meta_index() + 1]
    }

    fn update_extras(mut self, change: impl FnOnce(Value) -> Result<Value>) -> Result<Value> {
        let index = self.meta_index() + 1;
        let extras = &mut self.make_unique(0).items_mut()[index];
        let changed = change(extras.take())?;
        *extras = (changed.count()? > 0).then_some(changed).into();
        Ok(self.into())
    }

    fn pairs(&self) -> impl Iterator<Item = Result<(Value, Value)>> {
        let fields = self.definition().keywords.iter().zip(self.fields());
        fields.map(|(keyword, value)| Ok((keyword.to_value(), value.clone()))).chain(self.extras().entries())
    }

    fn to_map(&self) -> Result<Value> {
        self.pairs().try_fold(map::empty(), |map, pair| pair.and_then(|(key, value)| map.assoc(key, value)))
    }
}

impl Object for Record {
    open_operations!();

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        let Some(other) = other.downcast::<Record>().filter(|other| other.class.get() == this.class.get())
        else {
            return Ok(false);
        };
        poll()?;
        Ok(all(this.fields().iter().zip(other.fields()), |(a, b)| equality::equiv(a, b))?
            && equality::equiv(this.extras(), other.extras())?)
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        this.to_map()?.equals(other)
    }

    fn hasheq(this: &Ref<Self>) -> Result<i32> {
        InlineHashes(this).hasheq(|| {
            let of_type = this
                .definition()
                .name_hash
                .get_or(|| Symbol::new(None, this.class.get().name()).as_value().hasheq())?;
            let entries =
                this.pairs().map(|pair| pair.and_then(|(key, value)| map::hash_entry(&key, &value)));
            Ok(of_type ^ equality::hash_unordered(entries)?)
        })
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        InlineHashes(this).hash_code(|| this.to_map()?.hash_code())
    }

    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        printer.text().push('#');
        printer.text().push_str(this.class.get().name());
        printer.entries("{", this.pairs())
    }

    fn meta(this: &Ref<Self>) -> Result<Value> {
        Ok(this.items()[this.meta_index()].clone())
    }

    fn with_meta(mut this: Ref<Self>, meta: Value) -> Result<Value> {
        let index = this.meta_index();
        this.make_unique(0).items_mut()[index] = meta;
        Ok(this.into())
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        let entries = this.pairs().map(|pair| pair.map(|(key, value)| map::entry(key, value)));
        Ok(seq::from_arguments(&mut entries.collect::<Result<Vec<_>>>()?))
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        Ok(this.fields().len() + this.extras().count()?)
    }

    #[inline]
    fn get(this: &Ref<Self>, key: &Value) -> Result<Option<Value>> {
        match this.index_of(key) {
            Some(index) => Ok(Some(this.items()[index].clone())),
            None => this.extras().get(key),
        }
    }

    fn empty(this: &Ref<Self>) -> Result<Value> {
        Err(throw!(UNSUPPORTED_OPERATION_EXCEPTION, "Can't create empty: {}", this.class.get().name()))
    }

    fn conj(this: Ref<Self>, item: Value) -> Result<Value> {
        map::conj(this.into(), &item)
    }

    fn assoc(mut this: Ref<Self>, key: Value, value: Value) -> Result<Value> {
        let Some(index) = this.index_of(&key) else {
            return this.update_extras(|extras| extras.assoc(key, value));
        };
        let field = &this.definition().fields[index];
        this.make_unique(0).items_mut()[index] = field.item(value)?;
        Ok(this.into())
    }

    fn dissoc(this: Ref<Self>, key: &Value) -> Result<Value> {
        if this.index_of(key).is_none() {
            return this.update_extras(|extras| extras.dissoc(key));
        }
        this.to_map()?.with_meta(Self::meta(&this)?)?.dissoc(key)
    }
}
