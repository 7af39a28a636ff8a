//! `deftype*` and `reify*`, which make their class as they are analysed.
//!
//! ```text
//! (deftype* user.Point :record-or-:type [field ...] [interface ...] (method ([this x] body ...) ...) ...)
//! (reify* [interface ...] (method ([this x] body ...) ...) ...)
//! ```
//!
//! A method is a closure with no captures. It finds fields and outer locals in its first argument.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use clj_runtime::function::Closure;
use clj_runtime::user::{self, Field, Primitive, Sort};
use clj_runtime::{Class, Namespace, Ref, Result, Symbol, Value, class, classes, keyword, seq, throw};

use super::scope::{Frame, Home};
use super::{Analyzer, Operand, hint_of, is_marked, items};
use crate::ir::{Op, Shape};

fn simple_name(form: &Value) -> Result<&str> {
    let name = form.downcast::<Symbol>().map(|symbol| symbol.name());
    name.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Expected a symbol, got: {form}"))
}

fn field(form: &Value) -> Result<Field> {
    let mutable = is_marked(form, keyword!("volatile-mutable"))?
        || is_marked(form, keyword!("unsynchronized-mutable"))?;
    let hint = hint_of(form)?;
    let primitive =
        [Primitive::Long, Primitive::Double].into_iter().find(|&primitive| hint == Some(primitive.into()));
    Ok(Field { name: simple_name(form)?.into(), mutable, primitive })
}

fn shape_of(sort: Sort) -> Shape {
    if sort == Sort::Record { Shape::Record } else { Shape::Instance }
}

impl Analyzer<'_> {
    fn supers(&self, interfaces: &Value) -> Result<Vec<&'static Class>> {
        let mut supers = vec![&classes::OBJECT];
        for name in items(interfaces)? {
            match self.class_named(&name)? {
                class if supers.contains(&class) => {}
                class if class.is_interface() => supers.push(class),
                class if is_marked(interfaces, keyword!("proxy"))? => supers[0] = class,
                class => {
                    return Err(throw!(
                        ILLEGAL_ARGUMENT_EXCEPTION,
                        "only interfaces are supported, had: {}",
                        class.name()
                    ));
                }
            }
        }
        Ok(supers)
    }

    /// Gives `class` its methods. `captures` are the bindings that its instances hold, to which they may add.
    fn define_methods(
        &mut self,
        class: &'static Class,
        methods: &[Value],
        captures: &mut Vec<usize>,
    ) -> Result<()> {
        let Some(user_type) = class.user_type() else { return Ok(()) };
        let mut closures = Vec::new();
        for method in methods {
            let name = simple_name(&method.first()?)?.to_owned();
            let form = seq::cons(Symbol::new(None, "fn*").into(), method.clone().next()?)?;
            let in_instance = |frame: &mut Frame| {
                (frame.home, frame.captures) =
                    (Home::Receiver(shape_of(user_type.sort), class), std::mem::take(captures));
            };
            let (lambda, grown) =
                self.lambda(&form, Some(format!("{}/{name}", class.name()).into()), in_instance)?;
            *captures = grown;
            closures.push((class::munge(&name), Closure::new(lambda, std::iter::empty())));
        }
        user_type.set_methods(closures.into_iter());
        Ok(())
    }

    pub(super) fn deftype_form(&mut self, args: &[Value]) -> Result<Operand> {
        let [name, sort, names, interfaces, methods @ ..] = args else {
            return Err(throw!(RUNTIME_EXCEPTION, "Too few arguments to deftype*"));
        };
        let sort = if sort.is(keyword!("record")) { Sort::Record } else { Sort::Type };
        let names = items(names)?;
        let fields = names.iter().map(field).collect::<Result<Vec<_>>>()?;
        if sort == Sort::Record && fields.iter().any(|field| field.mutable) {
            let message = ":volatile-mutable or :unsynchronized-mutable not supported for record fields";
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "{message}"));
        }
        let class = user::define_type(simple_name(name)?, self.supers(interfaces)?, sort, fields.clone());
        Namespace::current()?.import(class.name().rsplit('.').next().unwrap_or_default(), class)?;
        self.scoped(|this| {
            this.scope = Value::NIL;
            let mut captures = Vec::new();
            for (name, field) in names.iter().zip(&fields) {
                captures.push(this.bind_field(name, field.mutable)?);
            }
            this.define_methods(class, methods, &mut captures)
        })?;
        Ok(Operand::Constant(class.into()))
    }

    pub(super) fn reify_form(&mut self, args: &[Value]) -> Result<Operand> {
        static COUNT: AtomicU32 = AtomicU32::new(1);
        let [interfaces, methods @ ..] = args else {
            return Err(throw!(RUNTIME_EXCEPTION, "Too few arguments to reify*"));
        };
        let name = format!(
            "{}$reify__{}",
            class::munge(&self.frame.name.replace('/', "$")),
            COUNT.fetch_add(1, Relaxed)
        );
        let mut supers = self.supers(interfaces)?;
        let sort = if is_marked(interfaces, keyword!("proxy"))? { Sort::Proxy } else { Sort::Reify };
        supers.extend((sort == Sort::Reify && !supers.contains(&&classes::I_OBJ)).then_some(&classes::I_OBJ));
        let (class, mut captures) = (user::define_type(&name, supers, sort, Vec::new()), Vec::new());
        self.define_methods(class, methods, &mut captures)?;
        let items = captures.into_iter().map(|binding| self.binding(binding)).collect();
        self.instance(class, sort, items)
    }

    fn instance(&mut self, class: &'static Class, sort: Sort, mut items: Vec<Operand>) -> Result<Operand> {
        items.insert(0, Operand::Constant(class.into()));
        for _ in 0..sort.trailing_items() {
            let nil = Operand::Constant(Value::NIL);
            items.push(if sort == Sort::Proxy { self.call_core("volatile!", &[nil])? } else { nil });
        }
        Ok(self.emit(Op::Construct(shape_of(sort)), &items))
    }

    /// `(new Class args...)` built inline, if that is a user type and there is an argument for each field.
    pub(super) fn construct(&mut self, class: &'static Class, args: &[Value]) -> Result<Option<Operand>> {
        let fits = |ty: &&user::UserType| ty.sort.has_fields() && ty.fields.len() == args.len();
        let Some(user_type) = class.user_type().filter(fits) else { return Ok(None) };
        let mut items = Vec::new();
        for (value, field) in self.values(args)?.into_iter().zip(&user_type.fields) {
            let value = self.coerce(value, field.primitive.map(Into::into))?;
            items.push(if field.mutable { self.call_core("volatile!", &[value])? } else { value });
        }
        self.instance(class, user_type.sort, items).map(Some)
    }

    /// `set!` of a mutable field.
    pub(super) fn assign_field(
        &mut self,
        binding: usize,
        name: &Ref<Symbol>,
        value: &Value,
    ) -> Result<Operand> {
        if !self.bindings[binding].is_mutable {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Cannot assign to non-mutable: {}", name.name()));
        }
        let (value, cell) = (self.value(value)?, self.binding(binding));
        let value = self.coerce(value, cell.hint())?;
        self.call_core("vreset!", &[cell, value.clone()])?;
        Ok(value)
    }
}
