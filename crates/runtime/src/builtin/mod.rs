//! Functions and Java members that are written in Rust. Each is declared once, as an ordinary function, and
//! all that the compiler, reflection and completion know of it derives from that.
//!
//! ```
//! use clj_runtime::{Builtin, Result, Value, builtins};
//!
//! #[builtins]
//! impl my::library {
//!     /// Returns the value under key in coll, or else default or nil.
//!     fn look_up(coll: &Value, key: &Value) -> Result<Option<Value>> {
//!         coll.get(key)
//!     }
//!
//!     #[overload]
//!     fn look_up_or(coll: &Value, key: &Value, default: Value) -> Result<Value> {
//!         Ok(coll.get(key)?.unwrap_or(default))
//!     }
//! }
//!
//! let look_up = Builtin::find("my.library", "look-up").unwrap().to_function();
//! assert!(look_up.call([Value::NIL, Value::NIL, Value::TRUE]).is_ok_and(|found| found.is_truthy()));
//! ```
//!
//! A parameter's type is any [`Parameter`]: `Value` is owned, `&Value` borrowed, and a last [`Rest`] takes the
//! remaining arguments. Take by value what is stored, updated in place or walked as a seq. The result's type
//! is any [`Outcome`]. An `i64`, `i32` or `f64` is passed unboxed where the caller has it so.
//!
//! Under `#[builtins]`, `take_last` is named `take-last` and `is_odd` is `odd?`. The comment is the docstring.
//! Under `#[members]`, `index_of` is `indexOf`, `new` is the constructor, a first parameter called `this` makes
//! an instance member, and a constant is a static field. A block may be for a tuple of classes, and
//! `Self::owner()` is the one in hand.
//!
//! | Attribute | Says |
//! | --- | --- |
//! | `#[name("swap!")]` | its name, where the rule does not give it |
//! | `#[overload]` | it is a further body of the function before it |
//! | `#[field]` | it reads a field. An overload with one more parameter assigns it |
//! | `#[inherited]` | it is what a proxy of this abstract class has from it |
//! | `#[of(CLASS)]`, on a parameter | the class by which this overload is chosen |
//! | `#[compiler(pure)]`, `#[compiler(leaf)]` | its [`Effect`] |
//! | `#[compiler(inlined)]` | Clojure inlines it, so a call ignores redefinition |
//! | `#[compiler(intrinsic = ...)]` | the [`Intrinsic`] that does its common case inline |
//! | `#[compiler(rewrite = ...)]` | its [`Rewrite`] |
//! | `#[compiler(gives = CLASS)]` | the class of its result, where the type does not say |
//!
//! Properties given to `#[builtins(...)]` or `#[members(...)]` hold for the whole block.

mod conversion;
mod description;
mod overload;
mod registry;

use std::collections::BTreeMap;
use std::sync::Mutex;

pub use conversion::{Held, Outcome, Parameter, Rest};
pub use description::{Description, Effect, ParameterInfo, ResultInfo, Rewrite, Unboxed};
pub use overload::{Overload, OverloadRef};
pub use registry::{DECLARED, OF_CLASSES, OF_NAMESPACES};

use crate::function::{Captures, Closure, CodeAddress, CodeSource, Lambda};
use crate::heap::{Shared, lock, make_immortal};
#[cfg(doc)]
use crate::support::Intrinsic;
use crate::{Result, Value};

/// What the expansions of the macros name.
#[doc(hidden)]
pub mod expansion {
    pub use clj_jdk::Entry;
    pub use linkme;

    pub use super::conversion::{Argument, Bits, Number, ToBits};
    pub use super::*;
    pub use crate::class::entry_named;
    pub use crate::error::guard;

    pub type Word = crate::Result<crate::Value>;

    pub mod vocabulary {
        pub use crate::builtin::Rewrite::*;
        pub use crate::support::Arithmetic::*;
        pub use crate::support::Intrinsic::*;
        pub use crate::support::{ArrayAccess, Bitwise, Comparison, Family, Small};
    }
}

/// The declarations of one block.
pub struct Table {
    /// The name of their namespace or class.
    pub owner: &'static str,
    /// In the order of their names.
    pub builtins: &'static [Builtin],
}

/// All that `tables` declare for `owner`.
pub fn declared_in(tables: &'static [Table], owner: &str) -> impl Iterator<Item = &'static Builtin> {
    tables.iter().filter(move |table| table.owner == owner).flat_map(|table| table.builtins)
}

/// The one of those with this name.
pub fn find_in(tables: &'static [Table], owner: &str, name: &str) -> Option<&'static Builtin> {
    tables.iter().filter(|table| table.owner == owner).find_map(|table| {
        let place = table.builtins.binary_search_by_key(&name, |builtin| builtin.name);
        place.ok().map(|place| &table.builtins[place])
    })
}

/// A function or a member, with all its bodies.
pub struct Builtin {
    /// The name of its namespace or class.
    pub owner: &'static str,
    /// Its name there. A member's is a key, as [`clj_jdk`] describes them.
    pub name: &'static str,
    /// Its docstring.
    pub doc: &'static str,
    /// Its bodies.
    pub overloads: &'static [Overload],
}

impl Builtin {
    /// The builtin of a namespace, whatever its var holds now, or the member that a class itself declares.
    pub fn find(owner: &str, name: &str) -> Option<&'static Builtin> {
        find_in(&OF_NAMESPACES, owner, name).or_else(|| find_in(&OF_CLASSES, owner, name))
    }

    /// The function value of a namespace's builtin.
    pub fn to_function(&'static self) -> Value {
        static MADE: Mutex<BTreeMap<usize, Shared>> = Mutex::new(BTreeMap::new());
        let address = std::ptr::from_ref(self).addr();
        Value::clone(lock(&MADE).entry(address).or_insert_with(|| Shared::new(self.new_function())))
    }

    fn new_function(&'static self) -> Value {
        let name = format!("{}/{}", self.owner, self.name).into();
        let arities = self.overloads.iter().map(|overload| overload.arity());
        let lambda = Lambda::new(name, arities, Captures::NONE, Box::new(self));
        make_immortal(Closure::new(make_immortal(lambda).clone(), std::iter::empty())).to_value()
    }

    /// The builtin that `function` was made from.
    pub fn of(function: &Value) -> Option<&'static Builtin> {
        Builtin::behind(function.downcast::<Closure>()?.lambda())
    }

    /// The builtin whose code `lambda` has.
    pub fn behind(lambda: &Lambda) -> Option<&'static Builtin> {
        lambda.source_as::<&'static Builtin>().copied()
    }

    /// Its body at `index`.
    pub fn overload(&'static self, index: usize) -> Option<OverloadRef> {
        OverloadRef::new(self, index)
    }

    fn all(&'static self) -> impl Iterator<Item = OverloadRef> {
        (0..).map_while(|index| self.overload(index))
    }

    /// Its bodies for exactly `count` arguments.
    pub fn fixed(&'static self, count: usize) -> impl Iterator<Item = OverloadRef> {
        self.all().filter(move |body| body.parameters.len() == count && !body.arity().variadic)
    }

    /// The first of those.
    pub fn fixed_arity(&'static self, count: usize) -> Option<OverloadRef> {
        self.fixed(count).next()
    }

    /// Its body for any further number of arguments, if `count` are enough for that.
    pub fn variadic(&'static self, count: usize) -> Option<OverloadRef> {
        self.all().find(|body| body.arity().variadic && count >= body.arity().required.into())
    }

    /// The body that a call with `count` arguments runs, if their types do not matter.
    pub fn select(&'static self, count: usize) -> Option<OverloadRef> {
        self.fixed_arity(count).or_else(|| self.variadic(count))
    }
}

impl CodeSource for &'static Builtin {
    fn link(&self, body: usize) -> Result<CodeAddress<'_>> {
        let missing = || crate::throw!(LINKAGE_ERROR, "{}/{} is no function", self.owner, self.name);
        self.overloads[body].entry_of_function_value().ok_or_else(missing)
    }
}
