//! Calls of instance members, which dispatch on the target's class.

use clj_runtime::user::{self, UserType};
use clj_runtime::{
    Builtin, Class, Guarded, Object, Ref, Result, Thrown, Value, Visitor, class, classes, function,
    heap_type, throw,
};

use crate::proxy;

/// A function that calls one member of its first argument. It remembers its last look-up.
pub struct MethodSite {
    /// The member's name in the tables, with its leading dot.
    key: Box<str>,
    /// The target's class and the number of arguments, then the member's function.
    last: Guarded<((usize, usize), Value)>,
}

heap_type!(MethodSite);

pub(crate) fn inherited(class: &Class, key: &str, count: usize) -> Option<&'static Builtin> {
    let mut parents = class.supers().iter().filter(|parent| **parent != &classes::OBJECT);
    let own = crate::member(class, key).filter(|member| member.accepts(count));
    own.or_else(|| parents.find_map(|parent| inherited(parent, key, count)))
}

impl MethodSite {
    /// The site for the method `name`, or for a field if that starts with a dash.
    pub fn new(name: &str) -> Ref<MethodSite> {
        Ref::new(MethodSite { key: format!(".{name}").into(), last: Guarded::default() })
    }

    /// The name it was made with.
    pub fn name(&self) -> &str {
        &self.key[1..]
    }

    /// The name without the mark that may choose between methods, as in `remove^Object` and `read^super`.
    fn plain_name(&self) -> &str {
        self.name().split_once('^').map_or(self.name(), |(name, _)| name)
    }

    #[cold]
    fn look_up(&self, class: &Class, count: usize) -> Result<Value> {
        let overriding = class.user_type().filter(|_| !self.key.ends_with(proxy::SUPER));
        if let Some(own) = overriding.and_then(|user_type| self.user_member(user_type, count)) {
            return Ok(own);
        }
        if let Some(inherited) = proxy::inherited_member(class, self.plain_name(), count) {
            return Ok(inherited);
        }
        let find =
            |key: &str| inherited(class, key, count).or_else(|| inherited(&classes::OBJECT, key, count));
        let member = find(&self.key)
            .or_else(|| find(&format!(".{}", self.plain_name())))
            .or_else(|| find(&format!(".-{}", self.plain_name())));
        member
            .filter(|_| class != &classes::NIL)
            .map(Builtin::to_function)
            .ok_or_else(|| self.missing(class, count))
    }

    fn user_member(&self, user_type: &UserType, count: usize) -> Option<Value> {
        fn read_field(index: &Value, args: &mut [Value]) -> Result<Value> {
            Ok(index
                .as_fixnum()
                .and_then(|index| user::items(args.first()?).get(index as usize).cloned())
                .into())
        }
        let field = || {
            user_type
                .public_field(self.plain_name().strip_prefix('-').unwrap_or(self.plain_name()))
                .filter(|_| count == 1)
        };
        let method = user_type.method(&class::munge(self.plain_name()), count).cloned();
        method.or_else(|| field().map(|index| function::from_fn(index.into(), read_field)))
    }

    fn missing(&self, class: &Class, count: usize) -> Thrown {
        let (name, target) = (self.plain_name().trim_start_matches('-'), class.name());
        match count - 1 {
            _ if class == &classes::NIL => throw!(NULL_POINTER_EXCEPTION, "Cannot invoke \"{name}\" on nil"),
            0 => throw!(ILLEGAL_ARGUMENT_EXCEPTION, "No matching field found: {name} for class {target}"),
            args => throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "No matching method {name} found taking {args} args for class {target}"
            ),
        }
    }
}

impl Object for MethodSite {
    fn class(_: &Ref<Self>) -> &'static Class {
        &classes::A_FUNCTION
    }

    fn visit(&self, visitor: &mut Visitor) {
        visitor.all(&self.last);
    }

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        let class = args.first().ok_or_else(|| function::arity_error(0, &this.key))?.class();
        let shape = (std::ptr::from_ref(class).addr(), args.len());
        let (seen, mut member) = this.last.get();
        if seen != shape {
            member = this.look_up(class, args.len())?;
            this.last.set((shape, member.clone()));
        }
        member.call_with(args)
    }
}
