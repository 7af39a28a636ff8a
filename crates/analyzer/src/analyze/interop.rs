//! Host calls: `new`, `.`, and `Class/member`.
//!
//! A member that is written in Rust is called directly if its class is certain. Any other call goes through a
//! [`Site`], which the optimiser sees through. So does a call of what only Java has: it throws if it is reached.

use clj_host::{Body, Request, Site, Target, infer, is_listed};
use clj_jdk::flag::FINAL;
use clj_runtime::builtin::OverloadRef;
use clj_runtime::namespace::{CORE, Mapping};
use clj_runtime::{
    Class, Namespace, Ref, Result, Symbol, Thrown, Value, array, classes, keyword, list, map, poll, throw,
};

use super::literal::MAX_LIVE_ITEMS;
use super::{Analyzer, Operand, expand, is_marked, items};
use crate::ir::{Intrinsic, Op};

fn site(request: Request) -> Operand {
    Operand::Constant(Site::new(request).into())
}

fn request_to(class: &'static Class, key: &str) -> Request {
    Request { key: key.into(), class: Some(class.into()), parameters: None }
}

/// Whether an image can find `class` again by its name alone.
fn is_built_in(class: &'static Class) -> bool {
    let (element, _) = array::class::element(class);
    element.is_primitive() || element.entry().is_some()
}

/// Whether all instances of `class` have just that class, and its members are settled. Here a number or a seq may have
/// another than on the JVM, and a class that is written in Clojure has no methods while they are being analysed.
fn is_certain(class: &Class) -> bool {
    class.entry().is_some_and(|entry| entry.flags() & FINAL != 0)
        && class.user_type().is_none_or(|ty| ty.methods().next().is_some())
        && !class.extends(&classes::NUMBER)
        && !class.extends(&classes::I_SEQ)
}

fn direct(target: Option<Target>) -> Option<OverloadRef> {
    match target? {
        Target::One(Body::Rust(overload)) if !overload.arity().variadic => Some(overload),
        _ => None,
    }
}

/// Whether a static member or a constructor exists, here or in Java.
fn exists(class: &'static Class, key: &str, count: usize) -> Result<bool> {
    Ok(request_to(class, key).static_member(class, count)?.is_some() || is_listed(class, key, Some(count)))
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

    /// The types that choose an overload for `args`, and the type of its result.
    fn infer(
        &mut self,
        class: &'static Class,
        key: &str,
        args: &[Operand],
    ) -> (Vec<&'static Class>, clj_host::Inferred) {
        let types: Vec<_> = args.iter().map(|arg| arg.static_type().unwrap_or(&classes::OBJECT)).collect();
        let inferred = infer(class, key, &types);
        self.typed_choices += usize::from(inferred.is_overloaded && types.iter().any(|ty| ty.is_primitive()));
        (types.into_iter().map(|ty| if is_built_in(ty) { ty } else { &classes::OBJECT }).collect(), inferred)
    }

    /// A call of a static member or a constructor.
    fn static_call(&mut self, class: &'static Class, key: &str, forms: &[Value]) -> Result<Operand> {
        let mut request = request_to(class, key);
        if !exists(class, key, forms.len())? {
            return Err(request.missing(class, forms.len()));
        }
        if forms.len() > MAX_LIVE_ITEMS {
            return self.call_value(site(request), forms);
        }
        let args = self.values(forms)?;
        let (types, inferred) = self.infer(class, key, &args);
        request.parameters = inferred.parameters.or(Some(types));
        let result = match direct(request.static_member(class, args.len())?) {
            Some(overload) => self.call_overload(overload, &args)?,
            None => self.emit(Op::Call, &[&[site(request)], &args[..]].concat()),
        };
        Ok(result.typed(inferred.result))
    }

    /// A call of an instance member. `class` stands for a hint on the instance, which is the first of `forms`.
    fn instance_call(
        &mut self,
        class: Option<&'static Class>,
        key: &str,
        forms: &[Value],
    ) -> Result<Operand> {
        let mut request = Request::of_instance(key);
        if !(1..=MAX_LIVE_ITEMS).contains(&forms.len()) {
            return self.call_value(site(request), forms);
        }
        let args = self.values(forms)?;
        if let Some(field) = self.own_field(key, &args)? {
            return Ok(field);
        }
        let Some(class) = class.or(args[0].static_type()).filter(|&class| class != &classes::NIL) else {
            return Ok(self.emit(Op::Call, &[&[site(request)], &args[..]].concat()));
        };
        let (types, inferred) = self.infer(class, key, &args[1..]);
        // The JDK cannot choose among the overloads of a program's own interface.
        let are_known = args.iter().skip(1).all(|arg| arg.static_type().is_some_and(is_built_in));
        request.parameters = inferred.parameters.or(Some(types).filter(|_| are_known && !is_built_in(class)));
        request.class = is_built_in(class).then(|| class.into());
        let target = is_certain(class).then(|| request.resolve(class, args.len()).map_err(Thrown::take).ok());
        let result = match direct(target.flatten()) {
            Some(overload) => {
                let operands = [args[0].clone(), Operand::Constant(class.into())];
                self.inline_primitive(Intrinsic::CheckClass, "check-class", &operands)?;
                self.call_overload(overload, &args)?
            }
            None => self.emit(Op::Call, &[&[site(request)], &args[..]].concat()),
        };
        Ok(result.typed(inferred.result))
    }

    fn static_field(&mut self, class: &'static Class, name: &str) -> Result<Option<Operand>> {
        let key = &format!("-{name}");
        match direct(request_to(class, key).static_member(class, 0)?) {
            // A primitive in a final field can be compiled in.
            Some(getter)
                if getter.result.class.is_some_and(Class::is_primitive)
                    && getter.builtin().select(1).is_none() =>
            {
                Ok(Some(Operand::Constant(getter.call(&mut [])?)))
            }
            _ => exists(class, key, 0)?.then(|| self.static_call(class, key, &[])).transpose(),
        }
    }

    /// For a method with `^[...]` tags, the `fn*` form that converts or hints its arguments so.
    pub(super) fn converting_method(&self, method: &Ref<Symbol>) -> Result<Option<Value>> {
        let tags = items(&method.metadata().get(keyword!("param-tags"))?.unwrap_or_default())?;
        if tags.is_empty() {
            return Ok(None);
        }
        let target = method.name().starts_with('.').then_some(Value::NIL);
        let tags: Vec<_> = target.into_iter().chain(tags).collect();
        let names: Vec<Value> =
            (0..tags.len()).map(|index| Symbol::new(None, &format!("p{index}")).into()).collect();
        let convert =
            |(name, tag): (&Value, Value)| match tag.downcast::<Symbol>().and_then(|tag| tag.simple_name()) {
                Some(primitive) if array::class::primitive(primitive).is_some() => {
                    Ok(list::from_vec(vec![Symbol::new(Some(CORE), primitive).into(), name.clone()]))
                }
                _ => name.clone().with_meta(map::empty().assoc(keyword!("tag").clone(), tag)?),
            };
        let untagged = method.to_value().with_meta(Value::NIL)?;
        let call = list::from_vec(
            [Ok(untagged)].into_iter().chain(names.iter().zip(tags).map(convert)).collect::<Result<_>>()?,
        );
        Ok(Some(list::from_vec(vec![
            Symbol::new(None, "fn*").into(),
            clj_runtime::vector::from_iter(names),
            call,
        ])))
    }

    fn assign_static(&mut self, class: &'static Class, name: &str, value: &Value) -> Result<Operand> {
        let key = &format!("-{name}");
        if !exists(class, key, 1)? {
            return Err(throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "Cannot assign to {name} in class {}",
                class.name()
            ));
        }
        self.static_call(class, key, std::slice::from_ref(value))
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
        self.instance_call(None, &format!(".-{name}"), &[target.clone(), value.clone()]).map(Some)
    }

    /// `Class/member` as a value: a field, or a method as a function.
    pub(super) fn member_value(&mut self, class: &'static Class, name: &str) -> Result<Operand> {
        if name.starts_with('.') {
            return Ok(site(Request {
                class: is_built_in(class).then(|| class.into()),
                ..Request::of_instance(name)
            }));
        }
        if let Some(field) = self.static_field(class, name)? {
            return Ok(field);
        }
        let is_declared =
            |count| request_to(class, name).static_member(class, count).is_ok_and(|it| it.is_some());
        if is_listed(class, name, None) || (0..=1).any(is_declared) {
            return Ok(site(request_to(class, name)));
        }
        Err(match name {
            "new" => request_to(class, name).missing(class, 0),
            _ => throw!(RUNTIME_EXCEPTION, "Unable to find static field: {name} in class {}", class.name()),
        })
    }

    /// `(Class/member args...)`.
    pub(super) fn call_member(
        &mut self,
        class: &'static Class,
        name: &str,
        args: &[Value],
    ) -> Result<Operand> {
        if name.starts_with('.') {
            return self.instance_call(Some(class), name, args);
        }
        if name == "new"
            && let Some(instance) = self.construct(class, args)?
        {
            return Ok(instance);
        }
        if args.is_empty()
            && (name.starts_with('-') || !exists(class, name, 0)?)
            && let Some(field) = self.static_field(class, name.trim_start_matches('-'))?
        {
            return Ok(field);
        }
        self.static_call(class, name, args)
    }

    pub(super) fn new_form(&mut self, args: &[Value]) -> Result<Operand> {
        let Some((class, args)) = args.split_first() else {
            return Err(throw!(
                RUNTIME_EXCEPTION,
                "wrong number of arguments, expecting: (new Classname args...)"
            ));
        };
        let class = self.class_named(class)?;
        self.call_member(class, "new", args)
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
        let mark = if is_marked(member.as_value(), keyword!("clj-jit/inherited"))? { '^' } else { '.' };
        self.instance_call(None, &format!("{mark}{}", member.name()), &call)
    }
}
