//! Collections that hold no items, only the means to produce them: `eduction` and `iteration`.

use clj_runtime::print::Printer;
use clj_runtime::{Class, Object, Ref, Result, Value, Visitor, builtins, classes, heap_type};

static ITERATION: Class = Class::new(
    "clojure.core$iteration$reify",
    &[&classes::OBJECT, &classes::SEQABLE, &classes::I_REDUCE_INIT],
    false,
);

builtins! { pub static INTERNAL in "clj-jit.rt";
    /// Returns an Eduction whose items are (items), and which reduces by (reducer f init).
    "eduction" {
        fn(items: Value, reducer: Value) -> Ref<Eduction> { Ref::new(Eduction(Recipe { items, reducer })) }
    }

    /// The same, for what iteration returns, which is not sequential and prints as a plain object.
    "iteration" {
        fn(items: Value, reducer: Value) -> Ref<Iteration> { Ref::new(Iteration(Recipe { items, reducer })) }
    }
}

struct Recipe {
    items: Value,
    reducer: Value,
}

struct Eduction(Recipe);

struct Iteration(Recipe);

heap_type!(Eduction);
heap_type!(Iteration);

macro_rules! follows_recipe {
    ($class:expr) => {
        fn class(_: &Ref<Self>) -> &'static Class {
            &$class
        }

        fn visit(&self, visitor: &mut Visitor) {
            visitor.value(&self.0.items);
            visitor.value(&self.0.reducer);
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
