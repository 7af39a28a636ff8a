//! What a call of a member comes to.

use clj_runtime::builtin::OverloadRef;
use clj_runtime::{Class, Object, Ref, Result, Trace, Value, classes, heap_type, user};
use smallvec::SmallVec;

use crate::overloads::choose;

/// The one thing that a call does.
#[derive(Clone, Trace)]
pub enum Body {
    /// It runs a member that is written in Rust.
    Rust(OverloadRef),
    /// It calls this with the same arguments.
    Function(Value),
    /// It reads the item at this index of an instance of a user type.
    Field(usize),
    /// It gives this.
    Constant(Value),
}

impl Body {
    #[inline]
    fn call(&self, args: &mut [Value]) -> Result<Value> {
        match self {
            Body::Rust(overload) => overload.call(args),
            Body::Function(function) => function.call_with(args),
            Body::Field(index) => {
                Ok(args.first().and_then(|this| user::items(this).get(*index).cloned()).into())
            }
            Body::Constant(value) => Ok(value.clone()),
        }
    }
}

/// An overload, and the types of its parameters after the instance.
#[derive(Clone, Trace)]
pub struct Candidate {
    #[trace(plain)]
    pub(crate) parameters: Vec<&'static Class>,
    pub(crate) body: Body,
}

/// What a call does for instances of one class.
#[derive(Clone, Trace)]
pub enum Target {
    /// Always the same.
    One(Body),
    /// It depends on the classes of the arguments.
    Several(Vec<Candidate>),
}

heap_type!(Target);

fn best<'a>(candidates: &'a [Candidate], arguments: &[&Class]) -> Option<&'a Body> {
    let choice = choose(candidates.iter().map(|candidate| &candidate.parameters[..]), arguments, true)?;
    Some(&candidates[choice.index].body)
}

impl Target {
    /// The target among `candidates`, of which there are some, for arguments whose `types` may be known.
    pub(crate) fn among(mut candidates: Vec<Candidate>, types: Option<&[&'static Class]>) -> Target {
        match types.and_then(|types| best(&candidates, types)) {
            Some(body) => Target::One(body.clone()),
            None if candidates.len() == 1 => Target::One(candidates.remove(0).body),
            None => Target::Several(candidates),
        }
    }

    /// What it does for arguments of these classes, which end the call's. If they suit no overload, the first
    /// converts them or says what is wrong with them.
    #[inline]
    pub fn body(&self, classes: impl DoubleEndedIterator<Item = Option<&'static Class>>) -> Option<&Body> {
        match self {
            Target::One(body) => Some(body),
            Target::Several(candidates) => {
                let first = candidates.first()?;
                let mut classes: SmallVec<[_; 4]> =
                    classes.rev().take(first.parameters.len()).collect::<Option<_>>()?;
                classes.reverse();
                best(candidates, &classes).or(Some(&first.body))
            }
        }
    }

    /// Does it, and may take the arguments out of the slice.
    #[inline]
    pub fn call(&self, args: &mut [Value]) -> Result<Value> {
        self.body(args.iter().map(|arg| Some(arg.class()))).map_or(Ok(Value::NIL), |body| body.call(args))
    }

    /// The target that calls `around` with a function that does what this one does.
    pub fn within(self, around: fn(&Value, &mut [Value]) -> Result<Value>) -> Target {
        Target::calling(Ref::new(self).into(), around)
    }

    /// The target that calls `function` with `state` and the arguments.
    pub fn calling(state: Value, function: fn(&Value, &mut [Value]) -> Result<Value>) -> Target {
        Target::One(Body::Function(clj_runtime::function::from_fn(state, function)))
    }
}

impl Object for Target {
    const CLASS: Option<&'static Class> = Some(&classes::A_FUNCTION);

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        Target::call(this, args)
    }
}
