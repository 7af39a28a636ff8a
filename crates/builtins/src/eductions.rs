//! Collections that hold no items, only the means to produce them: `eduction` and `iteration`.

use clj_runtime::builtins;
use clj_runtime::print::Printer;
use clj_runtime::{Class, Object, Ref, Result, Trace, Value, classes, heap_type};

static ITERATION: Class = Class::new(
    "clojure.core$iteration$reify__1",
    &[&classes::OBJECT, &classes::SEQABLE, &classes::I_REDUCE_INIT],
    false,
);

#[builtins]
impl clj_jit::rt {
    /// Returns an Eduction whose items are (items), and which reduces by (reducer f init).
    fn eduction(items: Value, reducer: Value) -> Ref<Eduction> {
        Ref::new(Eduction(Recipe { items, reducer }))
    }

    /// The same, for what iteration returns, which is not sequential and prints as a plain object.
    fn iteration(items: Value, reducer: Value) -> Ref<Iteration> {
        Ref::new(Iteration(Recipe { items, reducer }))
    }
}

#[derive(Trace)]
struct Recipe {
    items: Value,
    reducer: Value,
}

#[derive(Trace)]
struct Eduction(Recipe);

#[derive(Trace)]
struct Iteration(Recipe);

heap_type!(Eduction);
heap_type!(Iteration);

macro_rules! follows_recipe {
    ($class:expr) => {
        fn class(_: &Ref<Self>) -> &'static Class {
            &$class
        }

        fn seq(this: Ref<Self>) -> Result<Value> {
            this.0.items.call([])?.seq()
        }

        fn reduce(this: Ref<Self>, f: &Value, init: Value) -> Result<Value> {
            this.0.reducer.call([f.clone(), init])
        }
    };
}

impl Object for Eduction {
    follows_recipe!(classes::EDUCTION);

    fn equiv(this: &Ref<Self>, other: &Value) -> Result<bool> {
        if other.is_collection() { other.equiv(this.as_value()) } else { Ok(other.is(this.as_value())) }
    }

    fn print(this: &Ref<Self>, printer: &mut Printer) -> Result<()> {
        printer.sequence("(", ")", this.as_value().iter())
    }
}

impl Object for Iteration {
    follows_recipe!(ITERATION);
}
