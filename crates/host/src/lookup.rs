//! From a class and a key to what a call does.

use std::sync::Arc;

use clj_runtime::builtin::{self, OverloadRef};
use clj_runtime::class::{self, ClassRef};
use clj_runtime::function::Closure;
use clj_runtime::user::{self, Sort, UserType};
use clj_runtime::{Class, Result, Thrown, Trace, Value, classes, prelude, throw};

use crate::overloads::fit;
use crate::signatures::{is_listed, signatures, sources, type_named};
use crate::target::{Body, Candidate, Target};
use crate::{INTERCEPTORS, enumeration, new_throwable, not_available};

/// What a call asks for.
#[derive(Clone, Trace)]
pub struct Request {
    /// The member's key.
    pub key: Arc<str>,
    /// The class of a static member or a constructor. For an instance member, what the instance is hinted as.
    pub class: Option<ClassRef>,
    /// The types to choose an overload by, unless that waits for the arguments.
    #[trace(plain)]
    pub parameters: Option<Vec<&'static Class>>,
}

fn call_on_base(member: &Value, args: &mut [Value]) -> Result<Value> {
    let Some(base) = args.first().and_then(user::base_of) else { return member.invoke(args) };
    let proxy = std::mem::replace(&mut args[0], base.clone());
    member.invoke(args).map(|result| if result.is(&base) { proxy } else { result })
}

fn no_constructor(class: &Class) -> Thrown {
    throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No matching ctor found for class {}", class.name())
}

fn class_in(state: &Value) -> &'static Class {
    state.as_class().unwrap_or(&classes::OBJECT)
}

fn construct_instance(class: &Value, args: &mut [Value]) -> Result<Value> {
    user::construct(class_in(class), args)?.ok_or_else(|| no_constructor(class_in(class)))
}

fn construct_throwable(class: &Value, args: &mut [Value]) -> Result<Value> {
    let class = class_in(class);
    new_throwable(class, args).ok_or_else(|| {
        let suits = |parameters: &[&Class]| {
            parameters.iter().zip(&*args).all(|(it, arg)| fit(it, arg.class()).is_some())
        };
        match signatures(class, "new", args.len()).iter().any(|signature| suits(&signature.parameters)) {
            true => not_available(format_args!("This constructor of {}", class.name())),
            false => no_constructor(class),
        }
    })
}

impl Request {
    /// The request for a member of any instance.
    pub fn of_instance(key: &str) -> Request {
        Request { key: key.into(), class: None, parameters: None }
    }

    /// Whether the first argument is an instance, whose class has the member.
    #[inline]
    pub fn is_of_instance(&self) -> bool {
        matches!(self.key.as_bytes().first(), Some(b'.' | b'^'))
    }

    /// The member's name, with no mark.
    pub fn name(&self) -> &str {
        let name = &self.key[self.is_of_instance().into()..];
        name.strip_prefix('-').unwrap_or(name)
    }

    /// What a call with `count` arguments does, where `class` is that of the instance or of the static member.
    pub fn resolve(&self, class: &'static Class, count: usize) -> Result<Target> {
        if !self.is_of_instance() {
            return self.static_member(class, count)?.ok_or_else(|| self.missing(class, count));
        }
        if class == &classes::NIL {
            return Err(throw!(NULL_POINTER_EXCEPTION, "Cannot invoke \"{}\" on nil", self.name()));
        }
        if let Some(user_type) = class.user_type() {
            if let Some(own) = self.user_member(class, user_type, count) {
                return Ok(own);
            }
            if let Some(inherited) = self.of_proxy(class, user_type, count)? {
                return Ok(inherited.within(call_on_base));
            }
        }
        let intercepted = INTERCEPTORS.iter().find_map(|intercept| intercept(self, class, count));
        intercepted.unwrap_or_else(|| self.declared(class, count))
    }

    /// The same for an instance member, from the declarations alone.
    pub fn declared(&self, class: &'static Class, count: usize) -> Result<Target> {
        let [method, field] = [".", ".-"].map(|mark| [mark, self.name()].concat());
        let found = if *self.key == field { None } else { self.inherited(class, &method, count)? };
        let is_field = *self.key == field || count == 1;
        match found {
            None if is_field => self.inherited(class, &field, count)?,
            found => found,
        }
        .ok_or_else(|| self.missing(class, count))
    }

    /// The member that `class` declares, in Rust or else in Clojure.
    fn own(&self, class: &Class, key: &str, count: usize) -> Result<Option<Target>> {
        let candidate = |overload: OverloadRef| {
            let parameters = overload.parameters.iter().skip(self.is_of_instance().into());
            let parameters =
                parameters.map(|parameter| parameter.class.unwrap_or(&classes::OBJECT)).collect();
            Candidate { parameters, body: Body::Rust(overload) }
        };
        if let Some(member) = builtin::find_in(&builtin::OF_CLASSES, class.name(), key)
            && let Some(first) = member.select(count)
        {
            let others = member.fixed(count).skip(1);
            let candidates = [first].into_iter().chain(others).map(candidate).collect();
            return Ok(Some(Target::among(candidates, self.parameters.as_deref())));
        }
        let takes_count = |function: &Value| {
            function.downcast::<Closure>().is_some_and(|it| it.lambda().select(count).is_some())
        };
        let function = prelude::members(class)?.get(&key.into())?.filter(takes_count);
        Ok(function.map(Body::Function).map(Target::One))
    }

    /// The nearest declaration. An ancestor's counts only if Java gives the member to `class`, or to the hinted one.
    fn inherited(&self, class: &'static Class, key: &str, count: usize) -> Result<Option<Target>> {
        for source in sources(class, key) {
            if let Some(target) = self.own(source, key, count)? {
                let mut claimants = [class].into_iter().chain(self.class.as_ref().map(ClassRef::get));
                return Ok(
                    (source == class || claimants.any(|class| is_listed(class, key, None))).then_some(target)
                );
            }
        }
        Ok(None)
    }

    fn user_member(&self, class: &'static Class, user_type: &UserType, count: usize) -> Option<Target> {
        let name = class::munge(Some(self.name()).filter(|_| self.key.starts_with('.'))?);
        let typed = user_type.overloads(&name, count).map(|(types, function)| Candidate {
            parameters: types.map(type_named).collect(),
            body: Body::Function(function),
        });
        let method = match typed.collect::<Vec<_>>() {
            _ if self.key.starts_with(".-") => None,
            typed if typed.is_empty() => user_type.method(&name, count).map(Body::Function).map(Target::One),
            typed => Some(Target::among(typed, self.parameters.as_deref())),
        };
        // A method that a record has as a map hides a field, as one of its own does.
        let is_hidden = || {
            user_type.sort == Sort::Record
                && !self.key.starts_with(".-")
                && is_listed(class, &self.key, Some(0))
        };
        method.or_else(|| {
            user_type
                .public_field(self.name())
                .filter(|_| count == 1 && !is_hidden())
                .map(Body::Field)
                .map(Target::One)
        })
    }

    /// What a proxy has from its superclass. If that is concrete, the call goes to the proxy's base.
    fn of_proxy(&self, class: &Class, user_type: &UserType, count: usize) -> Result<Option<Target>> {
        let Some(parent) = class.superclass().filter(|_| user_type.sort == Sort::Proxy) else {
            return Ok(None);
        };
        let marked = format!("^{}", self.name());
        let of_abstract = self.own(parent, &marked, count)?.or(self.own(&classes::OBJECT, &marked, count)?);
        if of_abstract.is_some()
            || parent == &classes::OBJECT
            || self.own(&classes::OBJECT, &self.key, count)?.is_some()
        {
            return Ok(of_abstract);
        }
        let of_base = Request {
            parameters: self.parameters.clone(),
            ..Request::of_instance(&format!(".{}", self.name()))
        };
        match parent.user_type().and_then(|in_clojure| of_base.user_member(parent, in_clojure, count)) {
            Some(own) => Ok(Some(own)),
            None => self.inherited(parent, &of_base.key, count),
        }
    }

    /// The static member or constructor, if it works.
    pub fn static_member(&self, class: &'static Class, count: usize) -> Result<Option<Target>> {
        if let Some(declared) = self.inherited(class, &self.key, count)? {
            return Ok(Some(declared));
        }
        let is_java = !prelude::members(class)?.is_nil();
        let function =
            match (&*self.key, class.user_type().filter(|_| !is_java).map(|user_type| user_type.sort), count)
            {
                ("new", Some(Sort::Type | Sort::Record), _) => construct_instance,
                ("new", None, _) if class.extends(&classes::THROWABLE) => construct_throwable,
                ("create", Some(Sort::Record), 1) => {
                    |class: &Value, args: &mut [Value]| user::record_of(class_in(class), &args[0])
                }
                ("getBasis", Some(Sort::Type | Sort::Record), 0) => {
                    |class: &Value, _: &mut [Value]| Ok(user::basis(class_in(class)))
                }
                _ => return Ok(enumeration::member(class, &self.key, count)),
            };
        Ok(Some(Target::calling(class.into(), function)))
    }

    /// Throws for a call with `count` arguments that has no target.
    #[cold]
    pub fn missing(&self, class: &'static Class, count: usize) -> Thrown {
        let name = self.name();
        let owner = class.name();
        let arity = count - usize::from(self.is_of_instance());
        let is_in_java = |key: &str| is_listed(class, key, Some(arity));
        match &*self.key {
            key if is_in_java(key) && class.user_type().is_some() && class.entry().is_none() => throw!(
                ABSTRACT_METHOD_ERROR,
                "Receiver class {owner} does not define {name}, and no inherited one is available in clj-jit"
            ),
            key if is_in_java(key) => not_available(format_args!("{owner}/{}", key.trim_start_matches('-'))),
            "new" => no_constructor(class),
            _ if !self.is_of_instance() || arity > 0 => throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "No matching method {name} found taking {arity} args for class {owner}"
            ),
            _ if is_in_java(&format!(".-{name}")) => not_available(format_args!("{owner}/.-{name}")),
            _ => throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No matching field found: {name} for class {owner}"),
        }
    }
}
