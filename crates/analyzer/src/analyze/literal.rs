//! Quoted forms, and vector, map and set literals.

use clj_runtime::function::Closure;
use clj_runtime::map::ARRAY_LIMIT;
use clj_runtime::{Keyword, Result, Str, Symbol, Value, classes, list, poll, throw};

use super::{Analyzer, Operand, items};
use crate::ir::{Collection, Op};

/// The most items that are held in locals at once. Register allocation is quadratic in them, so a
/// wider literal or call gathers its items in a vector as they are evaluated.
pub(super) const MAX_LIVE_ITEMS: usize = 32;

pub(super) fn quotation(args: &[Value]) -> Result<Operand> {
    match args {
        [form] => as_constant(form).map(Operand::Constant),
        _ => Err(throw!(EXCEPTION_INFO, "Wrong number of args ({}) passed to quote", args.len())),
    }
}

/// `form` as compiled code holds it. Each string and name in it is the one that all equal literals are. Each seq is a
/// list, so what a macro left lazy runs now, with the compiler's bindings.
fn as_constant(form: &Value) -> Result<Value> {
    poll()?;
    let each = |parts: Vec<Value>| parts.iter().map(as_constant).collect::<Result<Vec<_>>>();
    let class = form.class();
    let copy = if let Some(text) = form.as_str() {
        return Ok(Str::literal(text).into());
    } else if let Some(symbol) = form.downcast::<Symbol>() {
        Symbol::literal(symbol.namespace(), symbol.name()).into()
    } else if class.user_type().is_some() {
        return Ok(form.clone());
    } else if form.is_seq() {
        list::from_vec(each(items(form)?)?)
    } else if class.extends(&classes::A_PERSISTENT_VECTOR) && form.count()? > 0 {
        Collection::Vector.of(&mut each(items(form)?)?)?
    } else if class == &classes::PERSISTENT_HASH_SET && form.count()? > 0 {
        Collection::Set.of(&mut each(items(form)?)?)?
    } else if [&classes::PERSISTENT_ARRAY_MAP, &classes::PERSISTENT_HASH_MAP].contains(&class)
        && form.count()? > 0
    {
        let entries = form.entries().collect::<Result<Vec<_>>>()?;
        let sort =
            if class == &classes::PERSISTENT_ARRAY_MAP { Collection::ArrayMap } else { Collection::Map };
        sort.of(&mut each(entries.into_iter().flat_map(<[Value; 2]>::from).collect())?)?
    } else {
        return Ok(form.clone());
    };
    match form.meta()?.non_nil() {
        Some(meta) => copy.with_meta(as_constant(&meta)?),
        None => Ok(copy),
    }
}

fn constants(operands: &[Operand]) -> Option<Vec<Value>> {
    let constant =
        |operand: &Operand| if let Operand::Constant(value) = operand { Some(value.clone()) } else { None };
    operands.iter().map(constant).collect()
}

impl Analyzer<'_> {
    /// Any form but a symbol or a call.
    pub(super) fn literal(&mut self, form: &Value) -> Result<Operand> {
        let (collection, forms) = if form.is_vector() {
            (Collection::Vector, items(form)?)
        } else if form.is_instance(&classes::I_RECORD) || form.is_instance(&classes::I_TYPE) {
            return Ok(Operand::Constant(form.clone()));
        } else if form.is_map() {
            let entries = form.entries().collect::<Result<Vec<_>>>()?;
            let is_simple =
                entries.len() <= ARRAY_LIMIT && entries.iter().all(|(key, _)| key.is_a::<Keyword>());
            let collection = if is_simple { Collection::ArrayMap } else { Collection::Map };
            (collection, entries.into_iter().flat_map(<[Value; 2]>::from).collect())
        } else if form.is_set() {
            (Collection::Set, items(form)?)
        } else {
            return as_constant(form).map(Operand::Constant);
        };
        let value = self.collection(collection, &forms)?;
        self.with_evaluated_meta(value, &form.meta()?)
    }

    pub(super) fn collection(&mut self, collection: Collection, forms: &[Value]) -> Result<Operand> {
        let mut operands = Vec::new();
        let mut live = 0;
        for (index, form) in forms.iter().enumerate() {
            let operand = self.value(form)?;
            live += usize::from(matches!(operand, Operand::Local(..)));
            operands.push(operand);
            if live > 0 && operands.len() >= MAX_LIVE_ITEMS && index + 1 < forms.len() {
                return self.wide_collection(collection, &operands, &forms[index + 1..]);
            }
        }
        // Constants that turn out equal must throw when the literal is evaluated, not now.
        match constants(&operands).map(|mut items| collection.of(&mut items).map_err(|thrown| thrown.take()))
        {
            Some(Ok(constant)) => Ok(Operand::Constant(constant)),
            _ if operands.len() > MAX_LIVE_ITEMS => self.wide_collection(collection, &operands, &[]),
            _ => Ok(self.emit(Op::Make(collection), &operands)),
        }
    }

    fn wide_collection(
        &mut self,
        collection: Collection,
        evaluated: &[Operand],
        rest: &[Value],
    ) -> Result<Operand> {
        let mut vector = Operand::Constant(clj_runtime::vector::empty());
        for item in evaluated {
            vector = self.call_core("conj", &[vector, item.clone()])?;
        }
        for form in rest {
            let item = self.value(form)?;
            vector = self.call_core("conj", &[vector, item])?;
        }
        match collection {
            Collection::Vector | Collection::Arguments => Ok(vector),
            Collection::Map | Collection::ArrayMap => self.primitive("wide-map", &[vector]),
            Collection::Set => self.primitive("wide-set", &[vector]),
        }
    }

    pub(super) fn with_evaluated_meta(&mut self, value: Operand, meta: &Value) -> Result<Operand> {
        if meta.count()? == 0 {
            return Ok(value);
        }
        match [value, self.literal(meta)?] {
            [Operand::Constant(value), Operand::Constant(meta)] if !value.is_a::<Closure>() => {
                value.with_meta(meta).map(Operand::Constant)
            }
            operands => self.call_core("with-meta", &operands),
        }
    }
}
