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
use clj_runtime::user::{self, Field, Lifetime, Primitive, Sort};
use clj_runtime::{Class, Namespace, Ref, Result, Symbol, Value, class, classes, keyword, seq, throw};

use super::scope::{Frame, Home};
use super::{Analyzer, Hint, Operand, is_marked, items};
use crate::ir::{Intrinsic, Op, Position, Shape, Type};

/// The `deftype*` whose methods are being analysed.
pub(super) struct OwnType {
    class: &'static Class,
    /// Their names, which hide those of fields unless a dash says otherwise.
    methods: Vec<Value>,
}

impl OwnType {
    /// The mutable field that `key` names, with its index.
    fn mutable_field(&self, key: &str) -> Option<(usize, &'static Field)> {
        let is_method = |name: &&str| {
            self.methods
                .iter()
                .any(|it| simple_name(it).is_ok_and(|it| class::munge(it) == class::munge(name)))
        };
        let name =
            key.strip_prefix(".-").or_else(|| key.strip_prefix('.').filter(|name| !is_method(name)))?;
        let user_type = self.class.user_type()?;
        user_type.field_named(name).map(|index| (index, &user_type.fields[index])).filter(|it| it.1.mutable)
    }
}

fn simple_name(form: &Value) -> Result<&str> {
    let name = form.downcast::<Symbol>().map(|symbol| symbol.name());
    name.ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Expected a symbol, got: {form}"))
}

fn field(form: &Value) -> Result<Field> {
    let mutable = is_marked(form, keyword!("volatile-mutable"))?
        || is_marked(form, keyword!("unsynchronized-mutable"))?;
    let tag = form.meta()?.get(keyword!("tag"))?;
    let primitive = tag.and_then(|tag| Primitive::named(tag.downcast::<Symbol>()?.simple_name()?));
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
            let head = method.first()?;
            // One of several overloads has the types of its parameters after its name.
            let head = simple_name(&head)?;
            let (name, types) = head.split_at(head.find(' ').unwrap_or(head.len()));
            let form = seq::cons(Symbol::new(None, "fn*").into(), method.clone().next()?)?;
            let in_instance = |frame: &mut Frame| {
                (frame.home, frame.captures) =
                    (Home::Receiver(shape_of(user_type.sort), class), std::mem::take(captures));
            };
            let (lambda, grown) =
                self.lambda(&form, Some(format!("{}/{name}", class.name()).into()), in_instance)?;
            *captures = grown;
            closures.push((class::munge(name) + types, Closure::new(lambda, std::iter::empty())));
        }
        user_type.set_methods(closures.into_iter());
        Ok(())
    }

    /// A method's `result` as the primitive type that its interface declares.
    pub(super) fn declared_result(&mut self, result: Operand, primitive: &str) -> Result<Operand> {
        let class = match primitive {
            "void" => return Ok(Operand::Constant(Value::NIL)),
            "boolean" => &classes::BOOLEAN,
            "char" => &classes::CHARACTER,
            number => return self.call_core(&format!("unchecked-{number}"), &[result]),
        };
        self.primitive("check-result", &[Operand::Constant(class.into()), result])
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
        let (name, supers) = (simple_name(name)?, self.supers(interfaces)?);
        let kept = user::define_type(name, supers, sort, fields, Lifetime::at(name));
        let class = kept.get();
        Namespace::current()?.import(class.name().rsplit('.').next().unwrap_or_default(), class)?;
        self.scoped(|this| {
            this.scope = Value::NIL;
            let mut captures = Vec::new();
            for (name, field) in names.iter().zip(class.user_type().into_iter().flat_map(|it| &it.fields)) {
                captures.push(this.bind_field(name, field.mutable.then_some(field))?);
            }
            for name in sort.implied_fields() {
                captures.push(this.bind_field(&Symbol::new(None, name).into(), None)?);
            }
            let methods_named = methods.iter().map(Value::first).collect::<Result<_>>()?;
            let outer = this.own_type.replace(OwnType { class, methods: methods_named });
            let defined = this.define_methods(class, methods, &mut captures);
            this.own_type = outer;
            defined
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
        self.reifications += 1;
        let Position { line, column } = self.position;
        let lifetime = Lifetime::at((&self.frame.name, &self.options.file, line, column, self.reifications));
        let kept = user::define_type(&name, supers, sort, Vec::new(), lifetime);
        let class = kept.get();
        let mut captures = Vec::new();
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
        Ok(self.emit(Op::Construct(shape_of(sort)), &items).typed(Some(class)))
    }

    /// `(new Class args...)` built inline, if that is a user type and there is an argument for each field.
    pub(super) fn construct(&mut self, class: &'static Class, args: &[Value]) -> Result<Option<Operand>> {
        let fits = |ty: &&user::UserType| ty.sort.has_fields() && ty.fields.len() == args.len();
        let Some(user_type) = class.user_type().filter(fits) else { return Ok(None) };
        // A Java class that is written in Clojure shows only Java's constructors.
        if !self.options.library && !clj_runtime::prelude::members(class)?.is_nil() {
            return Ok(None);
        }
        let mut items = Vec::new();
        for (value, field) in self.values(args)?.into_iter().zip(&user_type.fields) {
            let value = self.fit_for(field, value)?;
            items.push(if field.mutable { self.call_core("volatile!", &[value])? } else { value });
        }
        self.instance(class, user_type.sort, items).map(Some)
    }

    /// `value`, converted to the type of `field`.
    fn fit_for(&mut self, field: &Field, value: Operand) -> Result<Operand> {
        match (Hint::of_field(field), field.primitive) {
            (None, Some(narrow)) => self.call_core(narrow.class().name(), &[value]),
            (hint, _) => self.coerce(value, hint),
        }
    }

    /// `set!` of a mutable field.
    pub(super) fn assign_field(
        &mut self,
        binding: usize,
        name: &Ref<Symbol>,
        value: &Value,
    ) -> Result<Operand> {
        let Some(field) = self.bindings[binding].mutable_field else {
            return Err(throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Cannot assign to non-mutable: {}", name.name()));
        };
        let (value, cell) = (self.value(value)?, self.binding(binding));
        self.store_field(field, cell, value)
    }

    /// Within a type's methods, the dot reaches the mutable fields of any instance that is known to be of that type.
    /// `args` are the instance, and for `set!` the new value.
    pub(super) fn own_field(&mut self, key: &str, args: &[Operand]) -> Result<Option<Operand>> {
        let is_access = args.len() == 1 || args.len() == 2 && key.starts_with(".-");
        let own = self.own_type.as_ref().filter(|own| is_access && args[0].static_type() == Some(own.class));
        let Some((class, (index, field))) = own.and_then(|own| Some((own.class, own.mutable_field(key)?)))
        else {
            return Ok(None);
        };
        let operands = [args[0].clone(), Operand::Constant(class.into())];
        self.inline_primitive(Intrinsic::CheckReceiver(Shape::Instance), "check-class", &operands)?;
        let cell = self.emit(Op::Project(Shape::Instance, index as u32, Type::Any), &args[..1]);
        match args.get(1) {
            Some(value) => self.store_field(field, cell, value.clone()),
            None => self.load_field(cell.hinted(Hint::of_field(field))),
        }
        .map(Some)
    }

    pub(super) fn load_field(&mut self, cell: Operand) -> Result<Operand> {
        let value = self.inline_primitive(Intrinsic::Deref, "field-value", std::slice::from_ref(&cell))?;
        Ok(value.hinted(cell.hint()).typed(cell.static_type()))
    }

    fn store_field(&mut self, field: &Field, cell: Operand, value: Operand) -> Result<Operand> {
        let value = self.fit_for(field, value)?;
        self.call_core("vreset!", &[cell, value.clone()])?;
        Ok(value)
    }
}
