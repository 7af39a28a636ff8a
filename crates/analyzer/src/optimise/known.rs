//! What the walk knows of a value, and how that becomes a local again.

use std::rc::Rc;

use clj_runtime::function::Closure;
use clj_runtime::heap::Kind;
use clj_runtime::seq::Slab;
use clj_runtime::value::View;
use clj_runtime::vector::Tuple;
use clj_runtime::{Class, Ref, Result, Value, classes, user};
use im::OrdMap;

use super::{Key, Walk};
use crate::ir::{ClassTest, Collection, Element, Kinds, Local, Op, Shape, Small, Type};
use crate::passes::keep_common;

#[derive(Clone)]
pub(super) enum Known {
    Constant(Value),
    /// Nothing, beyond the local's type.
    Local(Local),
    Object(Rc<Object>),
}

/// An object that the walk has seen being made.
#[derive(Clone)]
pub(super) struct Object {
    /// The operation that makes it, and its arguments.
    pub op: Op,
    pub contents: Vec<Known>,
    /// Where it was made.
    pub key: Key,
    /// The object itself. Without one it is virtual: only a failed guard makes it.
    pub real: Option<Local>,
}

/// The class of an object, and the inline test for it if there is one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Instance {
    pub class: &'static Class,
    pub test: Option<ClassTest>,
}

impl Instance {
    pub fn of_user_type(class: &'static Class) -> Instance {
        let kind = if is_record(class) { Kind::Record } else { Kind::Instance };
        Instance { class, test: ClassTest::for_kind(kind as u16) }
    }
}

/// What guards have established on the way to a point. Each guard and each edge keeps a copy, which shares
/// its tables with the others.
#[derive(Clone, Default)]
pub(super) struct Facts {
    /// Words, and the numbers or characters that they turned out to be.
    pub unboxed: OrdMap<Local, Local>,
    pub kinds: OrdMap<Local, Kinds>,
    pub arrays: OrdMap<Local, Element>,
    pub classes: OrdMap<Local, Instance>,
    /// The vars found unchanged since Clojure code last ran.
    pub roots: OrdMap<u64, ()>,
}

impl Facts {
    pub fn intersect(&mut self, other: &Facts) {
        keep_common(&mut self.unboxed, &other.unboxed);
        keep_common(&mut self.kinds, &other.kinds);
        keep_common(&mut self.arrays, &other.arrays);
        keep_common(&mut self.classes, &other.classes);
        keep_common(&mut self.roots, &other.roots);
    }

    /// The most that is known of `value`.
    pub fn refine(&self, value: &Known) -> Known {
        let Known::Local(word) = value else { return value.clone() };
        Known::Local(*self.unboxed.get(word).unwrap_or(word))
    }

    /// The type of the elements of an array.
    pub fn element_of(&self, value: &Known) -> Option<Element> {
        match value {
            Known::Local(word) => self.arrays.get(word).copied(),
            other => Element::of_array(other.constant()?),
        }
    }
}

impl Known {
    pub fn is_same(&self, other: &Known) -> bool {
        match (self, other) {
            (Known::Constant(a), Known::Constant(b)) => a.is(b),
            (Known::Local(a), Known::Local(b)) => a == b,
            (Known::Object(a), Known::Object(b)) => Rc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// The items of a virtual collection of this sort.
    pub fn unmade(&self, sort: Collection) -> Option<&[Known]> {
        let Known::Object(object) = self else { return None };
        (matches!(object.op, Op::Make(own) if own == sort) && object.real.is_none())
            .then_some(&object.contents)
    }

    /// The operation and the operands of an intrinsic that has not been done yet.
    pub fn postponed(&self) -> Option<(Op, &[Known])> {
        let Known::Object(object) = self else { return None };
        (matches!(object.op, Op::Intrinsic(_)) && object.real.is_none())
            .then_some((object.op, &object.contents))
    }

    /// The items of a vector that is virtual, or small and constant.
    pub fn small_vector(&self) -> Option<Vec<Known>> {
        let of_constant = || {
            Some(self.constant()?.downcast::<Tuple>()?.items().iter().cloned().map(Known::Constant).collect())
        };
        self.unmade(Collection::Vector).map(<[Known]>::to_vec).or_else(of_constant)
    }

    pub fn constant(&self) -> Option<&Value> {
        if let Known::Constant(value) = self { Some(value) } else { None }
    }
}

pub(super) fn is_record(class: &Class) -> bool {
    class.user_type().is_some_and(|ty| ty.sort == user::Sort::Record)
}

fn items_of(constant: &Value) -> &[Value] {
    let of_function = constant
        .downcast::<Closure>()
        .map(Ref::captures)
        .or_else(|| constant.downcast::<Slab>().map(Ref::items));
    of_function.unwrap_or_else(|| user::items(constant))
}

impl Walk<'_> {
    pub(super) fn type_of(&self, value: &Known) -> Type {
        match value {
            Known::Constant(value) => match value.view() {
                View::Long(_) => Type::Long,
                View::Double(_) => Type::Double,
                View::Bool(_) => Type::Bool,
                _ => Small::of_word(value.bits()).map_or(Type::Any, Type::Small),
            },
            Known::Local(local) => self.builder.graph().types[*local],
            Known::Object(_) => Type::Object(Shape::Other),
        }
    }

    pub(super) fn truth_of(&self, value: &Known) -> Option<bool> {
        match (value, self.type_of(value)) {
            (Known::Constant(value), _) => Some(value.is_truthy()),
            (_, Type::Long | Type::Double | Type::Small(_) | Type::Immediate | Type::Object(_)) => Some(true),
            (Known::Local(word), _) if self.facts.classes.contains_key(word) => {
                (self.facts.classes[word].test.is_some()).then_some(true)
            }
            _ if self.kinds_of(value).is_some_and(|kinds| !kinds.meets(Kinds::IMMEDIATES)) => Some(true),
            _ => None,
        }
    }

    pub(super) fn kinds_of(&self, value: &Known) -> Option<Kinds> {
        match value {
            Known::Constant(value) => Some(Kinds::of(value)),
            Known::Local(word) => self.facts.kinds.get(word).copied(),
            Known::Object(object) => {
                matches!(object.op, Op::Make(Collection::ArrayMap)).then_some(Kinds::only(Kind::ArrayMap))
            }
        }
    }

    /// The long that `value` holds if it is a [`Small`] that `is_wanted`, or else itself.
    pub(super) fn widen(&mut self, value: &Known, is_wanted: impl Fn(Small) -> bool) -> Known {
        match (value, self.type_of(value)) {
            (Known::Local(word), Type::Small(small)) if is_wanted(small) => {
                Known::Local(self.emit(Op::Widen, &[*word], None))
            }
            (Known::Constant(word), Type::Small(small)) if is_wanted(small) => {
                Known::Constant((word.bits() as i64 >> 32).into())
            }
            _ => value.clone(),
        }
    }

    /// The class of an instance of a user type.
    pub(super) fn user_class_of(&self, value: &Known) -> Option<&'static Class> {
        self.class_of(value).filter(|class| class.user_type().is_some())
    }

    pub(super) fn class_of(&self, value: &Known) -> Option<&'static Class> {
        match value {
            Known::Constant(value) => Some(value.class()),
            Known::Local(local) => match self.type_of(value) {
                Type::Long => Some(&classes::LONG),
                Type::Double => Some(&classes::DOUBLE),
                Type::Small(small) => Some(small.class()),
                _ => self.facts.classes.get(local).map(|instance| instance.class),
            },
            Known::Object(object) if matches!(object.op, Op::Construct(Shape::Instance | Shape::Record)) => {
                object.contents[0].constant()?.as_class()
            }
            Known::Object(_) => None,
        }
    }

    /// A local that holds `value`. If that is a virtual object, the next walk will make it.
    pub(super) fn local(&mut self, value: &Known) -> Local {
        match value {
            Known::Constant(value) => self.emit_constant(value),
            Known::Local(local) => *local,
            Known::Object(object) => object.real.unwrap_or_else(|| {
                self.is_stale = true;
                self.decisions.escaping.insert(object.key);
                self.locals(&object.contents);
                self.emit_constant(&Value::NIL)
            }),
        }
    }

    pub(super) fn locals(&mut self, values: &[Known]) -> Vec<Local> {
        values.iter().map(|value| self.local(value)).collect()
    }

    pub(super) fn emit_constant(&mut self, value: &Value) -> Local {
        let op = self.builder.constant_op(value);
        self.emit(op, &[], None)
    }

    pub(super) fn make(&mut self, op: Op, mut contents: Vec<Known>, result: Local) -> Result<Known> {
        let key = self.key(result);
        let real = match op {
            _ if !self.decisions.escaping.contains(&key) => None,
            Op::Construct(Shape::Closure) => Some(self.construct_closure(&mut contents)?),
            _ => {
                let args = self.locals(&contents);
                Some(self.emit(op, &args, None))
            }
        };
        if real.is_none() && !matches!(op, Op::Intrinsic(_)) {
            let what = match op {
                Op::Construct(shape) => Type::Object(shape).to_string(),
                Op::Make(Collection::Vector) => "vector".into(),
                Op::Make(Collection::Arguments) => "seq of arguments".into(),
                _ => "map".into(),
            };
            self.remark(format!("a {what} made in {} needs no allocation", self.frame.source.name));
        }
        Ok(Known::Object(Rc::new(Object { op, contents, key, real })))
    }

    /// The item at `index` of an object that has this shape.
    pub(super) fn project(&mut self, object: &Known, shape: Shape, index: u32, ty: Type) -> Known {
        let item = match object {
            Known::Constant(value) => items_of(value).get(index as usize).cloned().map(Known::Constant),
            Known::Object(object) => {
                object.contents.get(index as usize + usize::from(shape != Shape::Group)).cloned()
            }
            Known::Local(_) => None,
        };
        let is_virtual = matches!(object, Known::Object(object) if object.real.is_none());
        match item {
            Some(item) if is_virtual || item.constant().is_some() || !self.type_of(&item).is_counted() => {
                item
            }
            // Borrowed from the object, so that the local it was made from may still move into it.
            item => {
                let code = match &item {
                    Some(item) => self.code_of(item),
                    None => self.code_of_capture(object, index).filter(|_| shape == Shape::Closure),
                };
                let ty = if code.is_some() { Type::Object(Shape::Closure) } else { ty };
                let object = self.local(object);
                let projected = self.emit(Op::Project(shape, index, ty), &[object], None);
                self.closures.extend(code.map(|code| (projected, code)));
                let Some(Known::Object(inner)) = item else { return Known::Local(projected) };
                Known::Object(Rc::new(Object { real: Some(projected), ..Object::clone(&inner) }))
            }
        }
    }
}
