//! The type that the JVM's compiler would give a form. It chooses among the overloads of a member, as it does there.

use clj_runtime::array::class::{self, BYTE, DOUBLE, FLOAT, INT, LONG, OBJECTS, SHORT};
use clj_runtime::classes::NIL;
use clj_runtime::namespace::Mapping;
use clj_runtime::{Class, Namespace, Ref, Result, Symbol, Value, Var, keyword};

use super::scope::Frame;
use super::{Analyzer, Hint, Operand, hint_of};
use crate::ir::{BlockId, Type};

/// The type that a hint names, in the namespace `home`. One that names nothing is ignored.
pub fn type_named_by(tag: &Value, home: &Ref<Namespace>) -> Option<&'static Class> {
    if let Some(name) = tag.as_str() {
        return type_named_by(&Symbol::new(None, name).into(), home).or_else(|| class::by_name(name));
    }
    let Some(symbol) = tag.downcast::<Symbol>() else { return tag.as_class() };
    let built_in = symbol.simple_name().and_then(|name| match name {
        "objects" => Some(&OBJECTS),
        "voids" => None,
        _ => class::primitive(name).or_else(|| class::primitive(name.strip_suffix('s')?).map(class::of)),
    });
    built_in.or_else(|| if let Mapping::Class(class) = home.resolve(symbol)? { Some(class) } else { None })
}

fn tag_in(meta: &Value, home: &Ref<Namespace>) -> Result<Option<&'static Class>> {
    Ok(meta.get(keyword!("tag"))?.and_then(|tag| type_named_by(&tag, home)))
}

/// The type of a var's value, or of a call of it with `count` arguments. The library's vars have no hints,
/// and reading their metadata would take time.
pub(super) fn type_of_var(var: &Ref<Var>, count: Option<usize>) -> Result<Option<&'static Class>> {
    let Some(home) = var.namespace().filter(|_| !var.is_built_in()) else {
        let overload = var.builtin().zip(count).and_then(|(builtin, count)| builtin.select(count));
        return Ok(overload.and_then(|overload| overload.result.class).filter(|class| !class.is_primitive()));
    };
    let meta = var.metadata()?;
    let arglists = meta.get(keyword!("arglists"))?.filter(|arglists| arglists.is_seq() && count.is_some());
    for arglist in arglists.unwrap_or_default().into_items() {
        let arglist = arglist?;
        if let Some(class) = tag_in(&arglist.meta()?, home)?.filter(|_| arglist.is_vector()) {
            let is_ampersand = |name: Result<Value>| name.is_ok_and(|name| name.to_string() == "&");
            let required = arglist.iter().position(is_ampersand);
            if required.map_or(Some(arglist.count()?) == count, |required| Some(required) <= count) {
                return Ok(Some(class));
            }
        }
    }
    tag_in(&meta, home)
}

/// The type as which a local of this one does arithmetic, and is held in a loop.
pub(super) fn widened(class: &'static Class) -> &'static Class {
    match class {
        _ if [&INT, &SHORT, &BYTE].contains(&class) => &LONG,
        _ if class == &FLOAT => &DOUBLE,
        _ => class,
    }
}

/// The primitive for an unboxed number.
pub(super) fn primitive_for(ty: Type) -> Option<&'static Class> {
    match ty {
        Type::Long => Some(&LONG),
        Type::Double => Some(&DOUBLE),
        _ => None,
    }
}

impl Operand {
    pub(super) fn static_type(&self) -> Option<&'static Class> {
        let of_hint = match self.hint() {
            Some(Hint::Long) => Some(&LONG),
            Some(Hint::Double) => Some(&DOUBLE),
            Some(Hint::Array(element)) => Some(element.array_class()),
            Some(Hint::Boxed) | None => None,
        };
        match self {
            Operand::Constant(value) => of_hint.or(Some(value.class())),
            Operand::Local(_, _, class) => class.or(of_hint),
        }
    }

    /// How it is held in arithmetic, going by its static type.
    pub(super) fn numeric_type(&self) -> Type {
        let class = self.static_type().map(widened);
        [Type::Long, Type::Double].into_iter().find(|&ty| primitive_for(ty) == class).unwrap_or(Type::Any)
    }

    /// The same operand with the static type `class`, if that is given.
    pub(super) fn typed(self, class: Option<&'static Class>) -> Operand {
        match self {
            Operand::Local(local, hint, known) => Operand::Local(local, hint, class.or(known)),
            constant => constant,
        }
    }
}

impl Analyzer<'_> {
    /// `operand` with all that the hint on `form` says.
    pub(super) fn tagged_as(&mut self, operand: Operand, form: &Value) -> Result<Operand> {
        let Some(tag) = form.meta()?.get(keyword!("tag"))? else { return Ok(operand) };
        let class = type_named_by(&tag, &Namespace::current()?);
        let operand = match (&operand, class) {
            // A constant's type is its class.
            (Operand::Constant(value), Some(class)) if !class.is_primitive() && class != value.class() => {
                self.local(&operand).into()
            }
            _ => operand,
        };
        Ok(operand.hinted(hint_of(form)?).typed(class))
    }
}

impl Frame {
    /// Notes that `operand` is passed to the parameter at `index` of `block`.
    pub(super) fn note_arrival(&mut self, block: BlockId, index: usize, operand: &Operand) {
        let arriving = operand.static_type();
        let known = self.arrivals.entry((block, index)).or_insert(arriving);
        *known = known.zip(arriving).and_then(|types| match types {
            (nil, other) | (other, nil) if nil == &NIL => (!other.is_primitive()).then_some(other),
            (one, other) if one == other => Some(one),
            (one, other) => (widened(one) == widened(other)).then(|| widened(one)),
        });
    }

    /// The type that all those share.
    pub(super) fn arriving_type(&self, block: BlockId, index: usize) -> Option<&'static Class> {
        self.arrivals.get(&(block, index)).copied().flatten().filter(|&class| class != &NIL)
    }
}
