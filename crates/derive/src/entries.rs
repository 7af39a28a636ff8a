//! Writes a declaration's `Overload`: its description, and the entries that generated code calls.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{GenericArgument, PathArguments, Type};

use crate::declaration::{Declaration, Home, Parameter, lisp_name};

/// The variant of `Unboxed` for a type that is a number, or a `Result` of one.
fn unboxed(ty: &Type) -> Option<TokenStream> {
    let last = match ty {
        Type::Group(group) => return unboxed(&group.elem),
        Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };
    match (last.ident.to_string().as_str(), &last.arguments) {
        ("i64" | "usize", _) => Some(quote!(Long)),
        ("f64", _) => Some(quote!(Double)),
        ("Result", PathArguments::AngleBracketed(arguments)) => match arguments.args.first()? {
            GenericArgument::Type(ty) => unboxed(ty),
            _ => None,
        },
        _ => None,
    }
}

/// An `int` is passed as a long, and narrowed by the entry.
fn unboxed_parameter(ty: &Type) -> Option<TokenStream> {
    unboxed(ty).or_else(|| (quote!(#ty).to_string() == "i32").then(|| quote!(Long)))
}

#[derive(Clone, Copy, PartialEq)]
enum Entry {
    OfFunctionValue,
    Boxed,
    Unboxed,
}

fn entry(declaration: &Declaration, entry: Entry) -> TokenStream {
    let Declaration { function, parameters, result, .. } = declaration;
    let mut inputs = if entry == Entry::OfFunctionValue { vec![quote!(_: usize); 2] } else { Vec::new() };
    let mut holds = Vec::new();
    let mut arguments = Vec::new();
    for (index, Parameter { ty, .. }) in parameters.iter().enumerate() {
        let name = format_ident!("argument_{index}");
        if entry == Entry::Unboxed && unboxed_parameter(ty).is_some() {
            inputs.push(quote!(#name: <#ty as __rt::Number>::Unboxed));
            arguments.push(quote!(<#ty as __rt::Number>::from_unboxed(#name)?));
        } else {
            let is_handed_over = entry == Entry::OfFunctionValue;
            inputs.push(quote!(#name: __rt::Argument));
            holds.push(
                quote!(let mut #name = #name.hold::<{ #is_handed_over || <#ty as __rt::Parameter>::OWNED }>();),
            );
            arguments.push(quote!(__rt::Parameter::extract(&mut #name.0)?));
        }
    }
    let call = quote!(__Declared::#function(#(#arguments),*));
    let code = if entry == Entry::Unboxed && unboxed(result).is_some() {
        quote!(__rt::Bits { __rt::Bits::of(|| { #(#holds)* __rt::ToBits::to_bits(#call) }) })
    } else {
        quote!(__rt::Word { __rt::guard(|| { #(#holds)* __rt::Outcome::into_result(#call) }) })
    };
    quote!({
        #[allow(non_snake_case)]
        extern "C" fn #function(#(#inputs),*) -> #code
        #function as *const u8
    })
}

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

fn parameter_info(Parameter { ty, class, .. }: &Parameter) -> TokenStream {
    let class = option(class.as_ref().map(|class| quote!(&#class)));
    let unboxed = option(unboxed_parameter(ty).map(|variant| quote!(__rt::Unboxed::#variant)));
    quote!(__rt::ParameterInfo::of::<#ty>(#class, #unboxed))
}

pub(crate) fn overload(declaration: &Declaration, home: Home) -> TokenStream {
    let Declaration { parameters, result, properties, .. } = declaration;
    let names = parameters.iter().map(|parameter| lisp_name(&parameter.name)).collect::<Vec<_>>().join(" ");
    let infos = parameters.iter().map(parameter_info);
    let gives = option(properties.gives.as_ref().map(|class| quote!(&#class)));
    let unboxed_result = unboxed(result);
    let has_numbers =
        unboxed_result.is_some() || parameters.iter().any(|each| unboxed_parameter(&each.ty).is_some());
    let unboxed_result = option(unboxed_result.map(|variant| quote!(__rt::Unboxed::#variant)));
    let effect = properties.effect.clone().unwrap_or_else(|| format_ident!("Any"));
    let is_inlined = properties.is_inlined;
    let [intrinsic, rewrite] = [&properties.intrinsic, &properties.rewrite]
        .map(|property| option(property.as_ref().map(|value| quote!({ use __rt::vocabulary::*; #value }))));
    let [of_function_value, boxed, unboxed] = [
        (Entry::OfFunctionValue, home == Home::Namespace),
        (Entry::Boxed, true),
        (Entry::Unboxed, has_numbers),
    ]
    .map(|(sort, is_needed)| if is_needed { entry(declaration, sort) } else { quote!(::std::ptr::null()) });
    quote!({
        const PARAMETERS: &[__rt::ParameterInfo] = &[#(#infos),*];
        let description = __rt::Description {
            parameter_names: #names,
            parameters: PARAMETERS,
            result: __rt::ResultInfo::of::<#result>(#gives, #unboxed_result),
            effect: __rt::Effect::#effect,
            is_inlined: #is_inlined,
            intrinsic: #intrinsic,
            rewrite: #rewrite,
        };
        let entries = [#of_function_value, #boxed, #unboxed];
        unsafe { __rt::Overload::new(description, entries) }
    })
}
