//! Turns an `impl` block into a sorted table, which the linker gathers with all the others.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Error, ImplItem, ImplItemFn, ItemImpl, Type};

use crate::declaration::{Declaration, Home, Properties, getter, lisp_name};
use crate::entries;

/// The name that a path spells, or those of a tuple of paths. `java::util::Map::Entry` is a nested class.
fn owners(ty: &Type, home: Home) -> syn::Result<Vec<String>> {
    let path = match ty {
        Type::Group(group) => return owners(&group.elem, home),
        Type::Path(path) => &path.path,
        Type::Tuple(tuple) => {
            let each = tuple.elems.iter().map(|ty| owners(ty, home));
            return Ok(each.collect::<syn::Result<Vec<_>>>()?.concat());
        }
        _ => return Err(Error::new(ty.span(), "expected the path of a namespace or a class")),
    };
    let mut name = String::new();
    for segment in &path.segments {
        let separator = if name.contains(char::is_uppercase) { '$' } else { '.' };
        name.extend((!name.is_empty()).then_some(separator));
        name +=
            &if home == Home::Class { segment.ident.unraw().to_string() } else { lisp_name(&segment.ident) };
    }
    Ok(vec![name])
}

/// Each key with its overloads.
fn group(declarations: Vec<Declaration>) -> syn::Result<BTreeMap<String, Vec<Declaration>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let mut latest = None;
    for declaration in declarations {
        let complaint = |message| Error::new(declaration.function.span(), message);
        if declaration.key.as_ref().is_some_and(|key| groups.contains_key(key)) {
            return Err(complaint("this name is declared already: mark a further body with #[overload]"));
        }
        latest = declaration.key.clone().or(latest);
        let key =
            latest.clone().ok_or_else(|| complaint("an overload follows the function that has its name"))?;
        groups.entry(key).or_default().push(declaration);
    }
    Ok(groups)
}

pub(crate) fn declare(home: Home, defaults: TokenStream, block: ItemImpl) -> syn::Result<TokenStream> {
    let mut properties = Properties::default();
    syn::meta::parser(|property| properties.add(property)).parse2(defaults)?;
    let as_function = |item| match item {
        ImplItem::Fn(function) => Ok(function),
        ImplItem::Const(constant) => Ok(getter(constant)),
        other => Err(Error::new(other.span(), "expected a function or a constant")),
    };
    let mut functions = block.items.into_iter().map(as_function).collect::<syn::Result<Vec<ImplItemFn>>>()?;
    let declarations =
        functions.iter_mut().map(|function| Declaration::read(function, home, properties.clone()));
    let groups = group(declarations.collect::<syn::Result<_>>()?)?;
    let table_of = |owner: String| {
        let builtins = groups.iter().map(|(key, overloads)| {
            let doc = &overloads[0].doc;
            let overloads = overloads.iter().map(|declaration| entries::overload(declaration, home));
            quote!(__rt::Builtin { owner: #owner, name: #key, doc: #doc, overloads: &[#(#overloads),*] })
        });
        let (registry, class) = match home {
            Home::Namespace => (quote!(OF_NAMESPACES), None),
            Home::Class => (quote!(OF_CLASSES), Some(owner_function(&owner))),
        };
        quote!(const _: () = {
            use ::clj_runtime::builtin::expansion as __rt;

            enum __Declared {}

            #[allow(clippy::new_ret_no_self)]
            impl __Declared {
                #class
                #(#[inline] #functions)*
            }

            #[__rt::linkme::distributed_slice(__rt::#registry)]
            #[linkme(crate = __rt::linkme)]
            static TABLE: __rt::Table = __rt::Table { owner: #owner, builtins: &[#(#builtins),*] };
        };)
    };
    Ok(owners(&block.self_ty, home)?.into_iter().map(table_of).collect())
}

/// `Self::owner()`. Its constant also makes a class that Java lacks an error.
fn owner_function(name: &str) -> TokenStream {
    quote! {
        #[allow(dead_code)]
        fn owner() -> &'static ::clj_runtime::Class {
            const ENTRY: __rt::Entry = __rt::entry_named(#name);
            ::clj_runtime::Class::of(ENTRY)
        }
    }
}
