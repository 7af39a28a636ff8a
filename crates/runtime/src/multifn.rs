//! Multimethods. Rust remembers which method each dispatch value led to; the prelude chooses it.

use smallvec::SmallVec;

use crate::function::MAX_DIRECT_ARGS;
use crate::heap::Lendable;
use crate::reference::Atom;
use crate::{Class, Object, Ref, Result, Trace, Value, classes, heap_type, map, poll, throw};

/// A `clojure.lang.MultiFn`.
#[derive(Trace)]
pub struct MultiFn {
    /// The symbol that it was defined as.
    pub name: Value,
    /// The function from its arguments to a dispatch value.
    pub dispatch: Value,
    /// An atom of its methods and preferences, in whatever form `choose` takes.
    pub tables: Ref<Atom>,
    /// A reference to a hierarchy.
    hierarchy: Value,
    /// The function from the tables, the hierarchy and a dispatch value to a method or `nil`.
    choose: Value,
    /// Its [`Choices`], or `nil`.
    choices: Lendable,
}

heap_type!(MultiFn);

/// The choices made so far, which hold while the tables and the hierarchy are the same objects.
#[derive(Trace)]
struct Choices {
    tables: Value,
    hierarchy: Value,
    methods: Value,
}

heap_type!(Choices);

impl Object for Choices {}

impl MultiFn {
    /// A multimethod that has made no choice yet.
    pub fn new(
        name: Value,
        dispatch: Value,
        tables: Ref<Atom>,
        hierarchy: Value,
        choose: Value,
    ) -> Ref<MultiFn> {
        Ref::new(MultiFn { name, dispatch, tables, hierarchy, choose, choices: Lendable::new(Value::NIL) })
    }

    /// `get-method`.
    #[inline]
    pub fn method(&self, key: &Value) -> Result<Value> {
        let (tables, hierarchy) = (Atom::dereference(&self.tables)?, self.hierarchy.dereference()?);
        let choices = self.choices.get();
        let is_current =
            |choices: &&Ref<Choices>| choices.tables.is(&tables) && choices.hierarchy.is(&hierarchy);
        let known = choices.downcast::<Choices>().filter(is_current).map(|choices| &choices.methods);
        match known.map_or(Ok(None), |known| known.get(key))? {
            Some(method) => Ok(method),
            None => {
                let methods = known.cloned().unwrap_or_else(map::empty);
                self.choose_method(key, Choices { tables, hierarchy, methods })
            }
        }
    }

    #[cold]
    fn choose_method(&self, key: &Value, mut choices: Choices) -> Result<Value> {
        let method = self.choose.call([choices.tables.clone(), choices.hierarchy.clone(), key.clone()])?;
        if !method.is_nil() {
            choices.methods = choices.methods.assoc(key.clone(), method.clone())?;
            self.choices.replace(Ref::new(choices).into());
        }
        Ok(method)
    }

    #[inline]
    fn required_method(&self, key: &Value) -> Result<Value> {
        self.method(key)?.non_nil().ok_or_else(|| {
            throw!(
                ILLEGAL_ARGUMENT_EXCEPTION,
                "No method in multimethod '{}' for dispatch value: {key}",
                self.name
            )
        })
    }
}

impl Object for MultiFn {
    const CLASS: Option<&'static Class> = Some(&classes::MULTI_FN);

    fn invoke(this: &Ref<Self>, args: &mut [Value]) -> Result<Value> {
        poll()?;
        let key = match &*args {
            [x] => this.dispatch.call([x.clone()]),
            [x, y] => this.dispatch.call([x.clone(), y.clone()]),
            more => {
                this.dispatch.call_with(&mut more.iter().cloned().collect::<SmallVec<[_; MAX_DIRECT_ARGS]>>())
            }
        };
        this.required_method(&key?)?.call_with(args)
    }

    fn apply(this: &Ref<Self>, args: Value) -> Result<Value> {
        poll()?;
        this.required_method(&this.dispatch.apply(args.clone())?)?.apply(args)
    }
}
