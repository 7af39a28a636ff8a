//! Derives `Trace`, so that no field of a heap type can be left out of it.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Field, Fields, parse_quote};

fn is_plain(attributes: &[Attribute]) -> syn::Result<bool> {
    let Some(attribute) = attributes.iter().find(|attribute| attribute.path().is_ident("trace")) else {
        return Ok(false);
    };
    let word: syn::Ident = attribute.parse_args()?;
    if word == "plain" { Ok(true) } else { Err(syn::Error::new(word.span(), "expected `plain`")) }
}

/// A struct, or one variant of an enum.
struct Case<'a> {
    /// It binds each traced field to the name that goes with it.
    pattern: TokenStream,
    traced: Vec<(syn::Ident, &'a Field)>,
    plain: Vec<&'a Field>,
}

impl<'a> Case<'a> {
    fn new(path: TokenStream, fields: &'a Fields, is_all_plain: bool) -> syn::Result<Case<'a>> {
        let mut case = Case { pattern: TokenStream::new(), traced: Vec::new(), plain: Vec::new() };
        let mut bindings = Vec::new();
        for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
            if is_all_plain || is_plain(&field.attrs)? {
                case.plain.push(field);
            } else {
                let name = format_ident!("field_{index}");
                bindings.push(quote!(#member: #name));
                case.traced.push((name, field));
            }
        }
        case.pattern = quote!(#path { #(#bindings,)* .. });
        Ok(case)
    }

    /// The arm of a `match` that makes `call` for each traced field.
    fn arm(&self, call: impl Fn(&syn::Ident) -> TokenStream) -> TokenStream {
        let pattern = &self.pattern;
        let calls = self.traced.iter().map(|(name, _)| call(name));
        quote!(#pattern => { #(#calls;)* })
    }

    fn holdings(&self) -> impl Iterator<Item = TokenStream> {
        let traced = self.traced.iter().map(
            |(_, Field { ty, .. })| quote_spanned!(ty.span()=> <#ty as ::clj_runtime::Trace>::holdings()),
        );
        let plain = self.plain.iter().map(
            |Field { ty, .. }| quote_spanned!(ty.span()=> ::clj_runtime::heap::Holdings::of_plain::<#ty>()),
        );
        traced.chain(plain)
    }
}

pub(crate) fn implementation(mut input: DeriveInput) -> syn::Result<TokenStream> {
    let is_all_plain = is_plain(&input.attrs)?;
    let cases = match &input.data {
        Data::Struct(data) => vec![Case::new(quote!(Self), &data.fields, is_all_plain)?],
        Data::Enum(data) => {
            let variants = data.variants.iter();
            let cases = variants.map(|syn::Variant { ident, fields, .. }| {
                Case::new(quote!(Self::#ident), fields, is_all_plain)
            });
            cases.collect::<syn::Result<_>>()?
        }
        Data::Union(_) => return Err(syn::Error::new(input.span(), "a union cannot be traced")),
    };
    let tracing =
        cases.iter().map(|case| case.arm(|field| quote!(::clj_runtime::Trace::trace(#field, visitor))));
    let forgetting = cases.iter().map(|case| case.arm(|field| quote!(::clj_runtime::Trace::forget(#field))));
    let holdings = cases.iter().flat_map(Case::holdings);
    for parameter in input.generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(::clj_runtime::Trace));
    }
    let name = &input.ident;
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    Ok(quote! {
        #[automatically_derived]
        unsafe impl #parameters ::clj_runtime::Trace for #name #arguments #bounds {
            #[inline]
            fn trace(&self, visitor: &mut ::clj_runtime::heap::Visitor) {
                match self { #(#tracing)* }
            }

            fn forget(&mut self) {
                match self { #(#forgetting)* }
            }

            #[inline(always)]
            fn holdings() -> ::clj_runtime::heap::Holdings {
                ::clj_runtime::heap::Holdings::NOTHING #(.and(#holdings))*
            }
        }
    })
}
