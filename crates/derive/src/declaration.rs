//! Reads one function of a declared `impl` block, and takes out the attributes that are ours.

use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Attribute, Error, Expr, FnArg, Ident, ImplItemConst, ImplItemFn, LitStr, Pat, Type, parse_quote};

/// What a block declares things in.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Home {
    Namespace,
    Class,
}

/// What `#[compiler(...)]` says.
#[derive(Clone, Default)]
pub(crate) struct Properties {
    /// A variant of `Effect`.
    pub effect: Option<Ident>,
    pub is_inlined: bool,
    pub intrinsic: Option<Expr>,
    pub rewrite: Option<Expr>,
    pub gives: Option<Expr>,
}

impl Properties {
    pub fn add(&mut self, property: ParseNestedMeta) -> syn::Result<()> {
        match property.path.require_ident()?.to_string().as_str() {
            "pure" => self.effect = Some(parse_quote!(Pure)),
            "leaf" => self.effect = Some(parse_quote!(Leaf)),
            "inlined" => self.is_inlined = true,
            "intrinsic" => self.intrinsic = Some(property.value()?.parse()?),
            "rewrite" => self.rewrite = Some(property.value()?.parse()?),
            "gives" => self.gives = Some(property.value()?.parse()?),
            _ => return Err(property.error("expected pure, leaf, inlined, intrinsic, rewrite or gives")),
        }
        Ok(())
    }
}

pub(crate) struct Parameter {
    pub name: Ident,
    pub ty: Type,
    /// What `#[of(...)]` says.
    pub class: Option<Expr>,
}

/// One body of a builtin or a member.
pub(crate) struct Declaration {
    pub function: Ident,
    /// `None` if it is an overload of the one before.
    pub key: Option<String>,
    pub doc: String,
    pub parameters: Vec<Parameter>,
    pub result: Type,
    pub properties: Properties,
}

fn take(attributes: &mut Vec<Attribute>, name: &str) -> Option<Attribute> {
    let place = attributes.iter().position(|attribute| attribute.path().is_ident(name))?;
    Some(attributes.remove(place))
}

fn doc_of(attributes: &[Attribute]) -> String {
    let line = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
        _ => None,
    };
    attributes.iter().filter_map(line).collect::<Vec<_>>().join("\n  ")
}

/// `_not_found` is `not-found`.
pub(crate) fn lisp_name(name: &Ident) -> String {
    name.unraw().to_string().trim_matches('_').replace('_', "-")
}

/// `index_of` is `indexOf`.
fn java_name(name: &Ident) -> String {
    let capitalised = |(index, word): (usize, &str)| match index {
        0 => word.to_owned(),
        _ => word[..1].to_uppercase() + &word[1..],
    };
    lisp_name(name).split('-').enumerate().map(capitalised).collect()
}

/// A constant is a static field, which is read as a function of no arguments is called.
pub(crate) fn getter(ImplItemConst { attrs, ident, ty, expr, .. }: ImplItemConst) -> ImplItemFn {
    let name = LitStr::new(&ident.to_string(), ident.span());
    parse_quote!(#(#attrs)* #[name(#name)] #[field] #[allow(non_snake_case)] fn #ident() -> #ty { #expr })
}

fn key_of(function: &mut ImplItemFn, home: Home, has_this: bool) -> syn::Result<String> {
    let (attributes, ident) = (&mut function.attrs, &function.sig.ident);
    let given = take(attributes, "name").map(|name| name.parse_args::<LitStr>()).transpose()?;
    let is_field = take(attributes, "field").is_some();
    let (mark, usual) = match (home, has_this, is_field) {
        (Home::Namespace, ..) => {
            let name = lisp_name(ident);
            ("", name.strip_prefix("is-").map_or(name.clone(), |subject| format!("{subject}?")))
        }
        _ if take(attributes, "inherited").is_some() => ("^", java_name(ident)),
        (_, true, true) => (".-", java_name(ident)),
        (_, true, false) => (".", java_name(ident)),
        (_, false, true) => ("-", ident.to_string().to_uppercase()),
        (_, false, false) => ("", java_name(ident)),
    };
    Ok(mark.to_owned() + &given.map_or(usual, |name| name.value()))
}

fn parameter(input: &mut FnArg) -> syn::Result<Parameter> {
    if let FnArg::Typed(typed) = input
        && let Pat::Ident(pattern) = &*typed.pat
    {
        let class = take(&mut typed.attrs, "of").map(|class| class.parse_args()).transpose()?;
        return Ok(Parameter { name: pattern.ident.clone(), ty: Type::clone(&typed.ty), class });
    }
    Err(Error::new(input.span(), "a parameter needs a name and a type, and an instance is called `this`"))
}

impl Declaration {
    pub fn read(
        function: &mut ImplItemFn,
        home: Home,
        mut properties: Properties,
    ) -> syn::Result<Declaration> {
        let parameters = function.sig.inputs.iter_mut().map(parameter).collect::<syn::Result<Vec<_>>>()?;
        let has_this = parameters.first().is_some_and(|first| lisp_name(&first.name) == "this");
        let key = match take(&mut function.attrs, "overload") {
            Some(_) => None,
            None => Some(key_of(function, home, has_this)?),
        };
        if let Some(attribute) = take(&mut function.attrs, "compiler") {
            attribute.parse_nested_meta(|property| properties.add(property))?;
        }
        let result = match &function.sig.output {
            syn::ReturnType::Default => parse_quote!(()),
            syn::ReturnType::Type(_, ty) => Type::clone(ty),
        };
        let doc = if home == Home::Namespace { doc_of(&function.attrs) } else { String::new() };
        Ok(Declaration { function: function.sig.ident.clone(), key, doc, parameters, result, properties })
    }
}
