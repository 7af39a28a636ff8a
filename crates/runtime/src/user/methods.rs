//! The functions that are a user type's methods. Each takes an instance first.

use super::{Lifetime, UserType};
use crate::function::Closure;
use crate::heap::{Shared, Visitor, make_permanent};
use crate::{Guarded, Object, Ref, Trace, Value, heap_type};

pub(super) struct Methods {
    signatures: Vec<Signature>,
    functions: Functions,
}

struct Signature {
    /// Munged. That of one of several overloads goes on with the types of its parameters, each after a space.
    name: String,
    /// A bit for each number of arguments that it has a body for, the instance included.
    counts: u32,
}

enum Functions {
    Permanent(Vec<Shared>),
    Counted(Shared<Ref<Cell>>),
}

/// Methods refer to their class, so only the cycle collector can free them, and it does so by emptying this.
#[derive(Trace)]
struct Cell(Guarded<Vec<Value>>);

heap_type!(Cell);

impl Object for Cell {}

impl UserType {
    pub(crate) fn is_counted(&self) -> bool {
        self.lifetime == Lifetime::Counted
    }

    /// Gives the type its methods, by their munged names. Only the first call counts.
    pub fn set_methods(&self, methods: impl Iterator<Item = (String, Ref<Closure>)>) {
        let describe = |(name, method): (String, Ref<Closure>)| {
            let counts = method.lambda().arities().fold(0, |counts, arity| counts | 1 << arity.parameters());
            (Signature { name, counts }, Value::from(method))
        };
        let (signatures, functions): (_, Vec<_>) = methods.map(describe).unzip();
        let functions = match self.lifetime {
            Lifetime::Permanent => {
                Functions::Permanent(functions.into_iter().map(make_permanent).map(Shared::new).collect())
            }
            Lifetime::Counted => Functions::Counted(Shared::new(Ref::new(Cell(Guarded::new(functions))))),
        };
        self.methods.get_or_init(|| Methods { signatures, functions });
    }

    /// Its methods, by their munged names.
    pub fn methods(&self) -> impl Iterator<Item = (&str, Value)> {
        let signatures = self.methods.get().into_iter().flat_map(|methods| &methods.signatures);
        signatures
            .enumerate()
            .filter_map(|(index, signature)| Some((&*signature.name, self.method_at(index)?)))
    }

    /// The method with this munged name, if it has a body for `count` arguments, the instance included.
    pub fn method(&self, name: &str, count: usize) -> Option<Value> {
        self.method_at(self.method_index(name, count)?)
    }

    /// Where a method has several bodies for `count` arguments: each with the names of its parameters' types.
    pub fn overloads(
        &self,
        name: &str,
        count: usize,
    ) -> impl Iterator<Item = (impl Iterator<Item = &str>, Value)> {
        self.methods().filter_map(move |(own, function)| {
            let types = own.strip_prefix(name)?.strip_prefix(' ')?.split(' ');
            (types.clone().count() + 1 == count).then_some((types, function))
        })
    }

    /// The name of each method, with each number of parameters that it has after the instance.
    pub fn method_arities(&self) -> impl Iterator<Item = (&str, usize)> {
        let signatures = self.methods.get().into_iter().flat_map(|methods| &methods.signatures);
        signatures.filter(|signature| !signature.name.contains(' ')).flat_map(|Signature { name, counts }| {
            (0..31).filter(move |arity| counts >> (arity + 1) & 1 == 1).map(|arity| (name.as_str(), arity))
        })
    }

    pub(super) fn method_index(&self, name: &str, count: usize) -> Option<usize> {
        let wanted = 1_u32.checked_shl(count.try_into().ok()?)?;
        self.methods.get()?.signatures.iter().position(|own| own.counts & wanted != 0 && own.name == name)
    }

    #[inline]
    pub(super) fn method_at(&self, index: usize) -> Option<Value> {
        match &self.methods.get()?.functions {
            Functions::Permanent(functions) => functions.get(index).map(|function| Value::clone(function)),
            Functions::Counted(cell) => cell.0.read(|functions| functions.get(index).cloned()),
        }
    }

    pub(crate) fn trace_methods(&self, visitor: &mut Visitor) {
        if let Some(Methods { functions: Functions::Counted(cell), .. }) = self.methods.get() {
            cell.trace(visitor);
        }
    }
}
