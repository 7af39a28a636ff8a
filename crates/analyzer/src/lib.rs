//! From forms to the typed IR: macro expansion, name resolution, and the passes that infer types and
//! make boxing and ownership explicit. It knows nothing of machine code.
//!
//! Analysis runs at `eval`, so that errors come at once. It builds the [`ir`] directly, with no tree
//! between: Clojure's locals never change, so each is already one SSA value. The [`passes`] run only
//! when a body's code is wanted.

mod analyze;
pub mod ir;
pub mod optimise;
pub mod passes;
pub mod primitives;

pub use analyze::{
    Detail, Environment, Evaluation, Options, PRIMITIVES, Phase, TopLevel, analyze, expand, expand_once,
    head_symbol, position_in, position_of, type_named_by, wrap_error,
};
