//! Host calls: `new`, `.`, and `Class/member`. Static members are builtins, so they are called directly.

use clj_runtime::namespace::{CORE, Mapping};
use clj_runtime::user::Sort;
use clj_runtime::{Class, Namespace, Ref, Result, Symbol, Value, classes, keyword, list, poll, throw};

use super::{Analyzer, Operand, expand, items};
use crate::ir::Intrinsic;

/// The primitive behind a static method that user types have.
fn user_static(class: &Class, name: &str) -> Option<&'static str> {
    match (class.user_type()?.sort, name) {
        (Sort::Record, "create") => Some("create-record"),
        (Sort::Record | Sort::Type, "getBasis") => Some("basis"),
        _ => None,
    }
}

impl Analyzer<'_> {
    /// The class that `form` is or names, unless a local hides it.
    fn find_class(&self, form: &Value) -> Result<Option<&'static Class>> {
        match form.downcast::<Symbol>() {
            Some(symbol) if self.find_binding(form)?.is_none() => match Namespace::current()?.resolve(symbol)
            {
                Some(Mapping::Class(class)) => Ok(Some(class)),
                _ => Ok(None),
            },
            _ => Ok(form.as_class()),
        }
    }

    pub(super) fn class_named(&self, form: &Value) -> Result<&'static Class> {
        self.find_class(form)?
            .ok_or_else(|| throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Unable to resolve classname: {form}"))
    }

    /// The class in `Class/member`.
    pub(super) fn qualifying_class(&self, symbol: &Ref<Symbol>) -> Result<Option<&'static Class>> {
        let here = Namespace::current()?;
        match symbol
            .namespace()
            .filter(|name| here.qualifier(name).is_none())
            .and_then(|name| here.resolve_name(name))
        {
            Some(Mapping::Class(class)) => Ok(Some(class)),
            _ => Ok(None),
        }
    }

    /// For a member that only Java has, code that throws. So a library loads, and all else in it works.
    fn absent_member(&mut self, class: &'static Class, name: &str) -> Result<Option<Operand>> {
        if name.starts_with('.') || !self.environment.is_absent(class, name) {
            return Ok(None);
        }
        let (member, primitive) =
            (format!("{}/{name}", class.name()), Symbol::new(Some("clj-jit.rt"), "absent"));
        self.value(&list::from_iter([primitive.into(), member.into()])).map(Some)
    }

    fn constructor(&self, class: &'static Class) -> Result<Operand> {
        let constructor = self.environment.constructor(class).map(Operand::Constant);
        constructor.ok_or_else(|| {
            throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No matching ctor found for class {}", class.name())
        })
    }

    fn static_field(&mut self, class: &'static Class, name: &str) -> Result<Option<Operand>> {
        let Some(getter) = self.environment.static_member(class, &format!("-{name}")) else {
            return Ok(None);
        };
        // A number in a final field can be compiled in.
        let value = getter.to_function().call([])?;
        let is_number = !value.is_heap() || value.as_long().is_some() || value.as_double().is_some();
        if is_number && !getter.accepts(1) {
            return Ok(Some(Operand::Constant(value)));
        }
        self.call_builtin(getter, &[]).map(Some)
    }

    /// For a method whose `^[...]` tags name a primitive, the `fn*` form that converts its arguments so.
    pub(super) fn converting_method(&self, method: &Ref<Symbol>) -> Result<Option<Value>> {
        let conversion = |tag: &Value| {
            let name = tag
                .downcast::<Symbol>()?
                .simple_name()
                .filter(|name| ["long", "double", "int", "float"].contains(name))?;
            Some(Value::from(Symbol::new(Some(CORE), name)))
        };
        let tags = items(&method.metadata().get(keyword!("param-tags"))?.unwrap_or_default())?;
        let target = method.name().starts_with('.').then_some(None);
        let conversions: Vec<_> = target.into_iter().chain(tags.iter().map(conversion)).collect();
        if conversions.iter().all(Option::is_none) {
            return Ok(None);
        }
        let names: Vec<Value> =
            (0..conversions.len()).map(|index| Symbol::new(None, &format!("p{index}")).into()).collect();
        let convert = |(name, conversion): (&Value, Option<Value>)| {
            conversion
                .map_or_else(|| name.clone(), |conversion| list::from_vec(vec![conversion, name.clone()]))
        };
        let untagged = method.to_value().with_meta(Value::NIL)?;
        let call = list::from_vec(
            [untagged].into_iter().chain(names.iter().zip(conversions).map(convert)).collect(),
        );
        Ok(Some(list::from_vec(vec![
            Symbol::new(None, "fn*").into(),
            clj_runtime::vector::from_iter(names),
            call,
        ])))
    }

    fn assign_static(&mut self, class: &'static Class, name: &str, value: &Value) -> Result<Operand> {
        let setter = self.environment.static_member(class, &format!("-{name}"));
        let setter = setter.filter(|setter| setter.accepts(1)).ok_or_else(|| {
            throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Cannot assign to {name} in class {}", class.name())
        })?;
        let value = self.value(value)?;
        self.call_builtin(setter, &[value])
    }

    /// `set!` of `Class/field` or `(. target field)`, if `place` is one of those.
    pub(super) fn assign_member(&mut self, place: &Value, value: &Value) -> Result<Option<Operand>> {
        if let Some(symbol) = place.downcast::<Symbol>() {
            let class = self.qualifying_class(symbol)?;
            return class.map(|class| self.assign_static(class, symbol.name(), value)).transpose();
        }
        if !place.is_seq() {
            return Ok(None);
        }
        if let Some(expansion) = expand::step(place, &self.scope, self.options, self.position)? {
            poll()?;
            return self.set_form(&[expansion, value.clone()]).map(Some);
        }
        let parts = items(place)?;
        let [dot, target, field] = &parts[..] else { return Ok(None) };
        let is_dot = dot.downcast::<Symbol>().is_some_and(|dot| dot.simple_name() == Some("."));
        let Some(field) = field.downcast::<Symbol>().filter(|_| is_dot) else { return Ok(None) };
        let name = field.name().trim_start_matches('-');
        if let Some(class) = self.find_class(target)? {
            return self.assign_static(class, name, value).map(Some);
        }
        let setter = Operand::Constant(self.environment.method(&format!("-{name}")));
        self.call_value(setter, &[target.clone(), value.clone()]).map(Some)
    }

    /// `Class/member` as a value: a field, or a method as a function.
    pub(super) fn member_value(&mut self, class: &'static Class, name: &str) -> Result<Operand> {
        if let Some(failure) = self.absent_member(class, name)? {
            return Ok(failure);
        }
        if name == "new" {
            return self.constructor(class);
        }
        if let Some(method) = name.strip_prefix('.') {
            return Ok(Operand::Constant(self.environment.method(method)));
        }
        let method = || {
            self.environment.static_member(class, name).map(|method| Operand::Constant(method.to_function()))
        };
        let method = method();
        let member = self.static_field(class, name)?.or(method);
        member.ok_or_else(|| {
            throw!(RUNTIME_EXCEPTION, "Unable to find static field: {name} in class {}", class.name())
        })
    }

    /// `(Class/member args...)`.
    pub(super) fn call_member(
        &mut self,
        class: &'static Class,
        name: &str,
        args: &[Value],
    ) -> Result<Operand> {
        if let Some(failure) = self.absent_member(class, name)? {
            return Ok(failure);
        }
        if name == "new" || name.starts_with('.') {
            let function = self.member_value(class, name)?;
            return self.call_value(function, args);
        }
        if let Some(primitive) = user_static(class, name) {
            let operands = [Symbol::new(Some("clj-jit.rt"), primitive).into(), class.into()];
            return self.value(&list::from_iter(operands.into_iter().chain(args.iter().cloned())));
        }
        let (count, method) = (args.len(), self.environment.static_member(class, name));
        if let Some(method) = method.filter(|method| method.accepts(count)) {
            let args = self.values(args)?;
            return self.call_builtin(method, &args);
        }
        let field =
            if args.is_empty() { self.static_field(class, name.trim_start_matches('-'))? } else { None };
        field.ok_or_else(|| {
            let class = class.name();
            throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "No matching method {name} found taking {count} args for class {class}"
            )
        })
    }

    /// Whether `form`, or the binding that it names, is hinted as a `wanted`.
    fn is_hinted(&self, form: &Value, wanted: &Class) -> Result<bool> {
        let own = form.meta()?.get(keyword!("tag"))?;
        let tag = own.or(self.scope.find(form)?.first()?.meta()?.get(keyword!("tag"))?);
        Ok(tag.is_some_and(|tag| [wanted.simple_name(), wanted.name()].contains(&tag.to_string().as_str())))
    }

    pub(super) fn new_form(&mut self, args: &[Value]) -> Result<Operand> {
        let Some((class, args)) = args.split_first() else {
            return Err(throw!(
                RUNTIME_EXCEPTION,
                "wrong number of arguments, expecting: (new Classname args...)"
            ));
        };
        let class = self.class_named(class)?;
        if let Some(failure) = self.absent_member(class, "new")? {
            return Ok(failure);
        }
        if let Some(instance) = self.construct(class, args)? {
            return Ok(instance);
        }
        let constructor = self.constructor(class)?;
        self.call_value(constructor, args)
    }

    /// `(. target member args...)` or `(. target (member args...))`.
    pub(super) fn dot_form(&mut self, args: &[Value]) -> Result<Operand> {
        let malformed = || {
            throw!(ILLEGAL_ARGUMENT_EXCEPTION, "Malformed member expression, expecting (. target member ...)")
        };
        let (target, mut call) = match args {
            [target, call] if call.is_seq() => (target, items(call)?),
            [target, call @ ..] => (target, call.to_vec()),
            [] => return Err(malformed()),
        };
        let member = call.first().and_then(Value::downcast::<Symbol>).cloned().ok_or_else(malformed)?;
        if let Some(class) = self.find_class(target)? {
            return self.call_member(class, member.name(), &call[1..]);
        }
        call[0] = target.clone();
        // A function is both Callable and Runnable, so only a hint picks between these overloads.
        if matches!(member.name(), "submit" | "schedule")
            && call.len() > 1
            && self.is_hinted(&call[1], &classes::RUNNABLE)?
        {
            call[1] = list::from_iter([Symbol::new(Some("clj-jit.rt"), "runnable").into(), call[1].clone()]);
        }
        // Likewise, only a hint tells a list to remove an integer rather than the item at that index.
        let is_object = call.len() == 2 && self.is_hinted(&call[1], &classes::OBJECT)?;
        let name = format!("{}{}", member.name(), if is_object { "^Object" } else { "" });
        let method = Operand::Constant(self.environment.method(&name));
        let intrinsic = match (name.as_str(), call.len()) {
            ("length", 1) => Intrinsic::LengthMethod,
            ("charAt", 2) => Intrinsic::CharAtMethod,
            _ => return self.call_value(method, &call),
        };
        let operands = [self.values(&call)?, vec![method]].concat();
        self.inline_primitive(intrinsic, "call-last", &operands)
    }
}
