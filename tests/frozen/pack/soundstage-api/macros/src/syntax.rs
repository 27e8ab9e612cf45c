//! Small questions about attributes and types.

use proc_macro2::TokenStream;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, GenericArgument, Lit, Meta, PathArguments, Token, Type};

/// The doc comment, with each paragraph on one line.
pub fn docs(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => match &pair.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        },
        _ => None,
    });
    let lines: Vec<String> = lines.map(|line| line.trim().to_owned()).collect();
    let paragraphs = lines.split(String::is_empty).filter(|lines| !lines.is_empty());
    paragraphs.map(|lines| lines.join(" ")).collect::<Vec<_>>().join("\n\n")
}

/// The first paragraph of the doc comment.
pub fn summary(attributes: &[Attribute]) -> String {
    docs(attributes).lines().next().unwrap_or_default().to_owned()
}

/// Removes the attributes of this name, and returns them.
pub fn take(attributes: &mut Vec<Attribute>, name: &str) -> Vec<Attribute> {
    let (taken, kept) = attributes.drain(..).partition(|a| a.path().is_ident(name));
    *attributes = kept;
    taken
}

/// Reads a macro's options one by one.
pub fn options(
    tokens: TokenStream,
    each: impl FnMut(ParseNestedMeta) -> syn::Result<()>,
) -> syn::Result<()> {
    syn::meta::parser(each).parse2(tokens)
}

/// The items of an option such as `tags("a", "b")`.
pub fn list<T: Parse>(option: &ParseNestedMeta) -> syn::Result<Vec<T>> {
    let items;
    syn::parenthesized!(items in option.input);
    Ok(Punctuated::<T, Token![,]>::parse_terminated(&items)?.into_iter().collect())
}

/// The `T` of `Wrapper<T>`.
pub fn inside<'a>(ty: &'a Type, wrapper: &str) -> Option<&'a Type> {
    let Type::Path(path) = ty else { return None };
    let last = path.path.segments.last().filter(|segment| segment.ident == wrapper)?;
    let PathArguments::AngleBracketed(generics) = &last.arguments else { return None };
    match generics.args.first()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}

/// Whether this is `&Name` or `&mut Name`; if so, whether it is the latter.
pub fn reference_to(ty: &Type, name: &str) -> Option<bool> {
    let Type::Reference(reference) = ty else { return None };
    let Type::Path(path) = &*reference.elem else { return None };
    (path.path.segments.last()?.ident == name).then_some(reference.mutability.is_some())
}
