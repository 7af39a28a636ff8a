//! Instances of a `deftype` or a `reify`. Each operation tries the interfaces in the JVM's order.

use super::Sort;
use super::method::{Method, abstract_method};
use crate::class::ClassRef;
use crate::function::MAX_PARAMETERS;
use crate::object::fallback;
use crate::{Class, Object, Ref, Result, Text, Trace, Unique, Value, array, classes, number, reduce, seq};

/// An object whose behaviour is its class's methods. Its items follow it.
#[derive(Clone, Trace)]
#[repr(C)]
pub struct Instance {
    class: ClassRef,
}

impl Instance {
    pub(super) fn new(class: &'static Class, items: Vec<Value>) -> Unique<Instance> {
        Unique::with_items(Instance { class: class.into() }, items.into_iter())
    }

    /// Whether its last item is its metadata.
    fn is_reified(&self) -> bool {
        self.class.get().user_type().is_some_and(|user_type| user_type.sort == Sort::Reify)
    }
}

/// Defines operations that call one method if the type has its interface, and else do as for any object.
macro_rules! by_method {
    ($($name:ident($this:ty $(, $arg:ident: $type:ty)*) -> $output:ty = $method:ident $(=> $convert:expr)?;)*) => {$(
        fn $name(this: $this $(, $arg: $type)*) -> Result<$output> {
            use $crate::user::instance::Receiver;
            match Method::$method.of(this.as_value())? {
                Some(method) => method.call([this.receiver() $(, Value::clone(&$arg))*])$(.and_then(|answer| $convert(&answer)))?,
                None => fallback::$name(this.erased() $(, $arg)*),
            }
        }
    )*};
}

/// Defines the operations that a record leaves to its methods, as any other user type does.
macro_rules! open_operations {
    () => {
        $crate::user::instance::by_method! {
            compare_to(&Ref<Self>, other: &Value) -> i32 = CompareTo => number::to_int;
            is_realized(&Ref<Self>) -> bool = IsRealized => $crate::user::instance::truth;
            rseq(Ref<Self>) -> Value = Rseq;
            peek(&Ref<Self>) -> Value = Peek;
            pop(Ref<Self>) -> Value = Pop;
            has_next(&Ref<Self>) -> bool = HasNext => $crate::user::instance::truth;
            take_next(&Ref<Self>) -> Value = TakeNext;
        }

        fn class(this: &Ref<Self>) -> &'static Class {
            this.class.get()
        }

        fn write_string(this: &Ref<Self>, out: &mut Text) -> Result<()> {
            match Method::ToString.defined_by(this.as_value()) {
                Some(method) => method.call([this.to_value()])?.write_string(out),
                None => match $crate::user::base_of(this.as_value()) {
                    Some(base) => base.write_string(out),
                    None => fallback::write_string(this.as_value(), out),
                },
            }
        }

        fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
            $crate::user::instance::invoke(this.as_value(), args)
        }

        fn apply(this: &Ref<Self>, args: Value) -> Result<Value> {
            match Method::ApplyTo.defined_by(this.as_value()) {
                Some(method) => method.call([this.to_value(), args.seq()?]),
                None => fallback::apply(this.as_value(), args),
            }
        }

        fn dereference(this: &Ref<Self>) -> Result<Value> {
            let method =
                if this.class.get().extends(&classes::I_DEREF) { Method::Deref } else { Method::Await };
            method.call([this.to_value()])
        }
    };
}

pub(super) use {by_method, open_operations};

/// An object or argument as an operation receives it, owned or borrowed.
pub(super) trait Receiver: Sized {
    type Erased;

    fn erased(self) -> Self::Erased;

    fn receiver(self) -> Value;
}

impl<T> Receiver for Ref<T> {
    type Erased = Value;

    fn erased(self) -> Value {
        self.into()
    }

    fn receiver(self) -> Value {
        self.into()
    }
}

impl<'a, T: Object> Receiver for &'a Ref<T> {
    type Erased = &'a Value;

    fn erased(self) -> &'a Value {
        self.as_value()
    }

    fn receiver(self) -> Value {
        self.to_value()
    }
}

pub(super) fn truth(answer: &Value) -> Result<bool> {
    Ok(answer.is_truthy())
}

fn size(answer: Value) -> Result<usize> {
    number::to_int(&answer).map(|size| size.max(0) as usize)
}

/// Passes on what a method gave for an `ISeq`.
fn seq_or_nil(answer: &Value) -> Result<Value> {
    answer.clone().nil_or_instance(&classes::I_SEQ)
}

pub(super) fn invoke(this: &Value, args: &mut [Value]) -> Result<Value> {
    match args {
        [] => Method::Invoke0.call([this.clone()]),
        [a] => Method::Invoke1.call([this.clone(), a.take()]),
        [a, b] => Method::Invoke2.call([this.clone(), a.take(), b.take()]),
        [a, b, c] => Method::Invoke3.call([this.clone(), a.take(), b.take(), c.take()]),
        [a, b, c, d] => Method::Invoke4.call([this.clone(), a.take(), b.take(), c.take(), d.take()]),
        _ => invoke_with_many(this, args),
    }
}

fn invoke_with_many(this: &Value, args: &mut [Value]) -> Result<Value> {
    if !this.is_instance(&classes::I_FN) {
        return Err(this.cast_error(&classes::I_FN));
    }
    let (fixed, more) = args.split_at_mut(args.len().min(MAX_PARAMETERS));
    let mut all: smallvec::SmallVec<[Value; 8]> =
        [this.clone()].into_iter().chain(fixed.iter_mut().map(Value::take)).collect();
    if !more.is_empty() {
        all.push(array::from_items(&classes::OBJECT, more.iter_mut().map(Value::take))?);
    }
    let method = this.class().user_type().and_then(|user_type| user_type.method("invoke", all.len()));
    method.ok_or_else(|| abstract_method(this, "invoke", &classes::I_FN))?.invoke(&mut all)
}

/// The item at `index` by `method`, if the type has it.
fn item_by(method: Method, this: &Value, index: i64) -> Result<Option<Option<Value>>> {
    let Some(method) = method.of(this)? else { return Ok(None) };
    let is_within = (index as usize) < this.count()?;
    is_within.then(|| method.call([this.clone(), index.into()])).transpose().map(Some)
}

impl Object for Instance {
    open_operations!();

    by_method! {
        first(&Ref<Self>) -> Value = First;
        next(Ref<Self>) -> Value = Next => seq_or_nil;
        rest(Ref<Self>) -> Value = More => seq_or_nil;
        chunk_first(&Ref<Self>) -> Value = ChunkedFirst;
        chunk_rest(Ref<Self>) -> Value = ChunkedMore => seq_or_nil;
        reduce_kv(Ref<Self>, f: &Value, init: Value) -> Value = KvReduce;
        empty(&Ref<Self>) -> Value = Empty;
        conj(Ref<Self>, item: Value) -> Value = Cons;
        assoc(Ref<Self>, key: Value, value: Value) -> Value = Assoc;
        dissoc(Ref<Self>, key: &Value) -> Value = Without;
        disj(Ref<Self>, key: &Value) -> Value = Disjoin;
        equiv(&Ref<Self>, other: &Value) -> bool = Equiv => truth;
        hasheq(&Ref<Self>) -> i32 = Hasheq => number::unchecked_int;
    }

    fn equals(this: &Ref<Self>, other: &Value) -> Result<bool> {
        match Method::Equals.defined_by(this.as_value()) {
            Some(method) => truth(&method.call([this.to_value(), other.clone()])?),
            None => Ok(this.as_value().is(other)),
        }
    }

    fn hash_code(this: &Ref<Self>) -> Result<i32> {
        match Method::HashCode.defined_by(this.as_value()) {
            Some(method) => number::unchecked_int(&method.call([this.to_value()])?),
            None => Ok(this.as_value().identity_hash()),
        }
    }

    fn meta(this: &Ref<Self>) -> Result<Value> {
        if this.is_reified() {
            return Ok(this.items().last().cloned().into());
        }
        Method::Meta.of(this.as_value())?.map_or(Ok(Value::NIL), |method| method.call([this.to_value()]))
    }

    fn with_meta(mut this: Ref<Self>, meta: Value) -> Result<Value> {
        if !this.is_reified() {
            return Method::WithMeta.call([this.into(), meta]);
        }
        let copy = this.make_unique(0);
        copy.pop();
        copy.push(meta);
        Ok(this.into())
    }

    fn seq(this: Ref<Self>) -> Result<Value> {
        let this = Value::from(this);
        if let Some(method) = Method::Seq.of(&this)? {
            seq_or_nil(&method.call([this])?)
        } else if let Some(method) = Method::Iterator.of(&this)? {
            seq::from_iterator(method.call([this])?)?.seq()
        } else if this.is_instance(&classes::CHAR_SEQUENCE) {
            let units = (0..this.count()?).map(|index| Method::CharAt.call([this.clone(), index.into()]));
            Ok(seq::from_arguments(&mut units.collect::<Result<Vec<_>>>()?))
        } else if let Some(method) = Method::EntrySet.of(&this)? {
            method.call([this])?.seq()
        } else {
            fallback::seq(this)
        }
    }

    fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
        let this = Value::from(this);
        if let Some(method) = Method::ReduceInit.of(&this)? {
            method.call([this, f.clone(), init])
        } else if let Some(method) = Method::Iterator.defined_by(&this) {
            reduce::iterator(&method.call([this])?, f, init)
        } else {
            fallback::reduce(this, f, init)
        }
    }

    fn count(this: &Ref<Self>) -> Result<usize> {
        let this = this.as_value();
        let ways: &[_] = if this.is_collection() {
            &[Method::Count]
        } else {
            &[Method::Count, Method::Length, Method::Size]
        };
        for way in ways {
            if let Some(method) = way.of(this)? {
                return size(method.call([this.clone()])?);
            }
        }
        if this.is_instance(&classes::JAVA_MAP_ENTRY) { Ok(2) } else { fallback::count(this) }
    }

    fn nth(this: &Ref<Self>, index: i64) -> Result<Option<Value>> {
        let this = this.as_value();
        if this.is_instance(&classes::JAVA_MAP_ENTRY) && Method::Nth.defined_by(this).is_none() {
            let part = [Method::GetKey, Method::GetValue].get(index as usize).copied();
            return part.map(|part| part.call([this.clone()])).transpose();
        }
        for way in [Method::Nth, Method::CharAt, Method::ListGet] {
            if let Some(item) = item_by(way, this, index)? {
                return Ok(item);
            }
        }
        fallback::nth(this, index)
    }

    fn get(this: &Ref<Self>, key: &Value) -> Result<Option<Value>> {
        let this = this.as_value();
        let method =
            Method::ValAt.of(this)?.map_or_else(|| Method::Get.of(this), |method| Ok(Some(method)))?;
        method.map_or(Ok(None), |method| method.call([this.clone(), key.clone()]).map(Some))
    }

    fn contains(this: &Ref<Self>, key: &Value) -> Result<bool> {
        for way in [Method::ContainsKey, Method::Contains] {
            if let Some(method) = way.of(this.as_value())? {
                return truth(&method.call([this.to_value(), key.clone()])?);
            }
        }
        fallback::contains(this.as_value(), key)
    }

    fn find(this: &Ref<Self>, key: &Value) -> Result<Value> {
        match Method::EntryAt.of(this.as_value())? {
            Some(method) => method.call([this.to_value(), key.clone()]),
            None => fallback::find(this.as_value(), key),
        }
    }
}

impl Value {
    /// `get` with a default. A user type's `get` cannot say that a key is missing, so it is handed the default.
    #[inline(always)]
    pub fn get_or(&self, key: &Value, default: &Value) -> Result<Value> {
        if self.is_a::<Instance>() {
            return get_or(self, key, default);
        }
        Ok(self.get(key)?.unwrap_or_else(|| default.clone()))
    }
}

fn get_or(this: &Value, key: &Value, default: &Value) -> Result<Value> {
    if let Some(method) = Method::ValAtOr.of(this)? {
        method.call([this.clone(), key.clone(), default.clone()])
    } else if Method::Get.of(this)?.is_some() && this.contains(key)? {
        this.get(key).map(Value::from)
    } else {
        Ok(default.clone())
    }
}
