//! `#[config]`

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Data, DataStruct, DeriveInput, Expr, ExprRange, Field, Fields, RangeLimits, Token,
    parse_quote,
};

use crate::syntax;

pub fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    syntax::options(options, |option| Err(option.error("`config` takes no options")))?;
    let mut config: DeriveInput = syn::parse2(item)?;
    let name = &config.ident;
    let defaults = match &mut config.data {
        Data::Struct(DataStruct { fields: Fields::Named(fields), .. }) => {
            fields.named.iter_mut().map(|field| rewrite(name, field)).collect::<syn::Result<_>>()?
        }
        Data::Enum(_) => Vec::new(),
        _ => {
            let message = "a config is a struct with named fields, or an enum";
            return Err(syn::Error::new_spanned(name, message));
        }
    };
    Ok(quote! {
        #[derive(::soundstage_api::__private::serde::Deserialize)]
        #[derive(::soundstage_api::__private::schemars::JsonSchema)]
        #[serde(crate = "::soundstage_api::__private::serde", deny_unknown_fields)]
        #[schemars(crate = "::soundstage_api::__private::schemars")]
        #config

        impl #name {
            #(#defaults)*
        }
    })
}

/// Turns our attributes into serde's and schemars'. Gives the function that makes the default.
fn rewrite(config: &syn::Ident, field: &mut Field) -> syn::Result<Option<TokenStream>> {
    let (mut take, ty) = (|name| syntax::take(&mut field.attrs, name).pop(), field.ty.clone());
    let (default, range) = (take("default"), take("range"));
    let (choices, multiline) = (take("choices"), take("multiline"));

    let mut keywords = range.as_ref().map(bounds).transpose()?.unwrap_or_default();
    if let Some(choices) = choices {
        let choices = choices.parse_args_with(Punctuated::<Expr, Token![,]>::parse_terminated)?;
        keywords.push(("enum", quote!([#choices])));
    }
    keywords.extend(multiline.map(|_| ("format", quote!("multiline"))));
    for (keyword, value) in keywords {
        let value = quote!(::soundstage_api::__private::serde_json::json!(#value));
        let transform = quote!(::soundstage_api::__private::constraint(#keyword, #value));
        field.attrs.push(parse_quote!(#[schemars(transform = #transform)]));
    }

    let (Some(default), Some(name)) = (default, &field.ident) else { return Ok(None) };
    let value = &default.meta.require_list()?.tokens;
    let value = quote!(::soundstage_api::__private::serde_json::json!(#value));
    let function = format_ident!("__default_{}", name);
    let (path, whose) = (format!("{config}::{function}"), format!("{config}::{name}"));
    field.attrs.push(parse_quote!(#[serde(default = #path)]));
    field.attrs.push(parse_quote!(#[schemars(extend("default" = #value))]));
    Ok(Some(quote! {
        fn #function() -> #ty {
            ::soundstage_api::__private::default_of(#whose, #value)
        }
    }))
}

fn bounds(attribute: &Attribute) -> syn::Result<Vec<(&'static str, TokenStream)>> {
    let range: ExprRange = attribute.parse_args()?;
    if range.end.is_some() && matches!(range.limits, RangeLimits::HalfOpen(_)) {
        return Err(syn::Error::new_spanned(range, "a maximum is included: write `..=`"));
    }
    let ends = [("minimum", range.start), ("maximum", range.end)].into_iter();
    Ok(ends.filter_map(|(keyword, end)| Some((keyword, end?.into_token_stream()))).collect())
}
