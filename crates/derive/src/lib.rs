//! The procedural macros that `clj_runtime` exports. Its `builtin` module describes the declarations.

mod declaration;
mod entries;
mod table;
mod trace;

use proc_macro::TokenStream;
use syn::parse_macro_input;

use crate::declaration::Home;

/// Traces every field. `#[trace(plain)]`, on a field or on the whole type, stands for data that threads may
/// share as it is. That must be `Send` and `Sync`, which no unshared value or cell is.
#[proc_macro_derive(Trace, attributes(trace))]
pub fn derive_trace(input: TokenStream) -> TokenStream {
    finish(trace::implementation(parse_macro_input!(input)))
}

/// Declares the functions of `impl some::name_space` as builtins of the namespace `some.name-space`.
#[proc_macro_attribute]
pub fn builtins(defaults: TokenStream, block: TokenStream) -> TokenStream {
    finish(table::declare(Home::Namespace, defaults.into(), parse_macro_input!(block)))
}

/// Declares the functions and constants of `impl some::package::Class` as members of that class.
#[proc_macro_attribute]
pub fn members(defaults: TokenStream, block: TokenStream) -> TokenStream {
    finish(table::declare(Home::Class, defaults.into(), parse_macro_input!(block)))
}

fn finish(expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(syn::Error::into_compile_error).into()
}
