//! Components that are written as one function.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{FnArg, ItemFn, LitStr, Type};

use crate::syntax;

/// `#[scenario]`
pub fn scenario(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    component(options, item, "`&mut Stage`", |name, body| {
        quote! {
            impl ::soundstage_api::Scenario for #name {
                fn build(
                    &self,
                    __subject: &mut ::soundstage_api::Stage,
                    __config: Self::Config,
                ) -> ::soundstage_api::Result<()> #body
            }
        }
    })
}

/// `#[agent]`
pub fn agent(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    component(options, item, "`&mut Seat`", |name, body| {
        quote! {
            impl ::soundstage_api::Agent for #name {
                fn play(
                    &self,
                    __subject: &mut ::soundstage_api::Seat,
                    __config: Self::Config,
                ) -> impl ::core::future::Future<Output = ::soundstage_api::Result<()>> + Send #body
            }
        }
    })
}

/// `#[evaluator]`
pub fn evaluator(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    component(options, item, "`&World`", |name, body| {
        quote! {
            impl ::soundstage_api::Evaluator for #name {
                fn evaluate(
                    &self,
                    __subject: &::soundstage_api::World,
                    __config: &Self::Config,
                ) -> ::soundstage_api::Result<::soundstage_api::Validation> #body
            }
        }
    })
}

/// Replaces the function with a unit struct of its name. `implement` is given that name, and a block
/// that calls the function with `__subject` and `__config`.
fn component(
    options: TokenStream,
    item: TokenStream,
    subject: &str,
    implement: impl FnOnce(&syn::Ident, TokenStream) -> TokenStream,
) -> syn::Result<TokenStream> {
    let mut function: ItemFn = syn::parse2(item)?;
    let name = function.sig.ident.clone();

    let (mut id, mut tags) = (name.to_string(), Vec::new());
    syntax::options(options, |option| {
        match option.path.require_ident()?.to_string().as_str() {
            "id" => id = option.value()?.parse::<LitStr>()?.value(),
            "tags" => tags = syntax::list::<LitStr>(&option)?,
            _ => return Err(option.error("expected `id` or `tags`")),
        }
        Ok(())
    })?;

    let (config, pass_config) = match function.sig.inputs.iter().collect::<Vec<_>>()[..] {
        [_] => (quote!(::soundstage_api::NoConfig), None),
        [_, FnArg::Typed(config)] => match &*config.ty {
            Type::Reference(syn::TypeReference { elem, .. }) => {
                (quote!(#elem), Some(quote!(__config)))
            }
            owned => (quote!(#owned), Some(quote!(__config))),
        },
        _ => {
            let message = format!("this takes {subject}, and then its config if it has one");
            return Err(syn::Error::new_spanned(&function.sig, message));
        }
    };
    let summary = syntax::summary(&function.attrs);
    let docs = syntax::take(&mut function.attrs, "doc");
    let visibility = std::mem::replace(&mut function.vis, syn::Visibility::Inherited);
    let implementation = implement(&name, quote!({ #function #name(__subject, #pass_config) }));
    Ok(quote! {
        #(#docs)*
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy)]
        #visibility struct #name;

        impl ::soundstage_api::Component for #name {
            type Config = #config;

            fn id(&self) -> String {
                #id.into()
            }

            fn summary(&self) -> String {
                #summary.into()
            }

            fn tags(&self) -> Vec<String> {
                vec![#(#tags.into()),*]
            }
        }

        #implementation
    })
}
