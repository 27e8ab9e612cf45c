//! Components that are written as one function.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, ItemFn, LitStr, Token, Type};

use crate::syntax;

/// `#[scenario]`
pub fn scenario(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    component(options, item, &[("`&mut Stage`", "__subject")], |name, body| {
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
    component(options, item, &[("`&mut Seat`", "__subject")], |name, body| {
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

/// `#[user]`
pub fn user(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    component(options, item, &[("`&mut UserSeat<'_>`", "__subject")], |name, body| {
        quote! {
            impl ::soundstage_api::User for #name {
                async fn reply(
                    &self,
                    __subject: &mut ::soundstage_api::UserSeat<'_>,
                    __config: Self::Config,
                ) -> ::soundstage_api::Result<::soundstage_api::UserReply> {
                    let __reply = #body;
                    __reply.await
                }
            }
        }
    })
}

/// `#[evaluator]`
pub fn evaluator(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    component(options, item, &[("`&World`", "__subject")], |name, body| {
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

/// `#[procedure]`
pub fn procedure(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let interface = quote!(::soundstage_api::experiment::Procedure);
    component(options, item, &[LAB], |name, body| callable(name, interface, body))
}

/// `#[component]`
pub fn nested(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let (mut interface, mut others) = (None, TokenStream::new());
    syntax::options(options, |option| {
        if option.path.is_ident("offers") {
            interface = Some(option.value()?.parse::<Type>()?.into_token_stream());
            return Ok(());
        }
        option.path.to_tokens(&mut others);
        while !option.input.is_empty() && !option.input.peek(Token![,]) {
            option.input.parse::<TokenTree>()?.to_tokens(&mut others);
        }
        others.extend(quote!(,));
        Ok(())
    })?;
    let message = "name its interface, as in `#[component(offers = Scorer)]`";
    let interface = interface.ok_or_else(|| syn::Error::new(Span::call_site(), message))?;
    let subjects = [LAB, ("its input", "__input")];
    component(others, item, &subjects, |name, body| callable(name, interface, body))
}

const LAB: (&str, &str) = ("`&mut Lab`", "__subject");

fn callable(name: &syn::Ident, interface: TokenStream, body: TokenStream) -> TokenStream {
    let module = quote!(::soundstage_api::experiment);
    quote! {
        impl #module::Callable for #name {
            type Interface = #interface;

            async fn call(
                &self,
                __subject: &mut #module::Lab,
                __input: <#interface as #module::Interface>::Input,
                __config: &mut Self::Config,
            ) -> ::soundstage_api::Result<<#interface as #module::Interface>::Output> {
                let __call = #body;
                __call.await
            }
        }
    }
}

/// Replaces the function with a unit struct of its name. `implement` is given that name, and a block
/// that calls the function with its `subjects` (a description and a variable each) and `__config`.
fn component(
    options: TokenStream,
    item: TokenStream,
    subjects: &[(&str, &str)],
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

    let (config, pass_config) =
        match function.sig.inputs.iter().collect::<Vec<_>>().get(subjects.len()..) {
            Some([]) => (quote!(::soundstage_api::NoConfig), None),
            Some([FnArg::Typed(config)]) => match &*config.ty {
                Type::Reference(syn::TypeReference { elem, .. }) => {
                    (quote!(#elem), Some(quote!(__config)))
                }
                owned => (quote!(#owned), Some(quote!(__config))),
            },
            _ => {
                let subjects =
                    subjects.iter().map(|(what, _)| *what).collect::<Vec<_>>().join(", ");
                let message = format!("this takes {subjects}, and then its config if it has one");
                return Err(syn::Error::new_spanned(&function.sig, message));
            }
        };
    let summary = syntax::summary(&function.attrs);
    let docs = syntax::take(&mut function.attrs, "doc");
    let visibility = std::mem::replace(&mut function.vis, syn::Visibility::Inherited);
    let subjects = subjects.iter().map(|(_, variable)| format_ident!("{variable}"));
    let implementation = implement(&name, quote!({ #function #name(#(#subjects,)* #pass_config) }));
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
