//! Handles: one method for each tool, each returning the call as a value.

use heck::ToUpperCamelCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{FnArg, Ident, ItemTrait, LitStr, TraitItem, Type};

use crate::signature::{Parameter, Signature};
use crate::syntax;

/// `#[handle]`
pub fn declare(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut item: ItemTrait = syn::parse2(item)?;
    let mut class = None;
    syntax::options(options, |option| {
        let prefix = match option.path.get_ident() {
            Some(name) if name == "class" => "",
            Some(name) if name == "interface" => "@",
            _ => return Err(option.error("expected `class` or `interface`")),
        };
        class = Some(format!("{prefix}{}", option.value()?.parse::<LitStr>()?.value()));
        Ok(())
    })?;

    let mut tools = Vec::new();
    for member in &mut item.items {
        let TraitItem::Fn(tool) = member else {
            return Err(syn::Error::new_spanned(member, "a handle holds only functions"));
        };
        let parameters = tool.sig.inputs.iter_mut().map(|input| match input {
            FnArg::Typed(input) => Parameter::take(input),
            FnArg::Receiver(this) => Err(syn::Error::new_spanned(this, "leave out `self` here")),
        });
        let parameters = parameters.collect::<syn::Result<_>>()?;
        tools.push(Signature::new(
            &tool.sig.ident,
            syntax::docs(&tool.attrs),
            parameters,
            &tool.sig.output,
        ));
    }

    let name = &item.ident;
    let class = class.unwrap_or_else(|| name.to_string());
    Ok(generate(&syn::parse_quote!(#name), name, &class, &syntax::docs(&item.attrs), &tools))
}

/// Defines `handle`, and makes it the handle of `app`.
pub fn generate(
    app: &Type,
    handle: &Ident,
    class: &str,
    docs: &str,
    tools: &[Signature],
) -> TokenStream {
    let methods = tools.iter().map(|tool| method(handle, tool));
    let signatures = tools.iter().map(|tool| {
        let (name, (positional, optional)) = (tool.key(), split(tool));
        let (positional, optional) =
            (positional.iter().map(|p| p.key()), optional.iter().map(|p| p.key()));
        quote!(::soundstage_api::__private::Signature {
            tool: #name,
            positional: &[#(#positional),*],
            optional: &[#(#optional),*],
        })
    });
    quote! {
        #[doc = #docs]
        #[derive(Clone, Copy, Debug)]
        pub struct #handle {
            app: &'static str,
        }

        impl ::soundstage_api::AppClass for #app {
            const CLASS: &'static str = #class;
            const SIGNATURES: &'static [::soundstage_api::__private::Signature] = &[#(#signatures),*];
            type Handle = #handle;

            fn named(app: &'static str) -> #handle {
                #handle { app }
            }
        }

        #(#methods)*
    }
}

fn split(tool: &Signature) -> (Vec<&Parameter>, Vec<&Parameter>) {
    tool.parameters.iter().partition(|parameter| parameter.default.is_none())
}

fn method(handle: &Ident, tool: &Signature) -> TokenStream {
    let Signature { name, output, .. } = tool;
    let key = tool.key();
    let docs = if tool.docs.is_empty() { format!("A call of `{key}`.") } else { tool.docs.clone() };
    let (positional, optional) = split(tool);
    let names: Vec<_> = positional.iter().map(|parameter| &parameter.name).collect();
    let keys = positional.iter().map(|parameter| parameter.key());
    let types = positional.iter().map(|parameter| parameter.owned_type());

    let call = quote!(::soundstage_api::Call::new(self.app, #key) #(.typed_arg(#keys, #names))*);
    let (returns, body, builder) = if optional.is_empty() {
        (quote!(::soundstage_api::Call<#output>), call, None)
    } else {
        let builder = format_ident!("{handle}{}", key.to_upper_camel_case());
        (quote!(#builder), quote!(#builder(#call)), Some(call_builder(&builder, tool, &optional)))
    };
    quote! {
        #[allow(dead_code, clippy::too_many_arguments, clippy::wrong_self_convention)]
        impl #handle {
            #[doc = #docs]
            pub fn #name(self, #(#names: impl ::soundstage_api::Arg<#types>),*) -> #returns {
                #body
            }
        }

        #builder
    }
}

fn call_builder(builder: &Ident, tool: &Signature, optional: &[&Parameter]) -> TokenStream {
    let output = &tool.output;
    let docs = format!("A call of `{}`. Its methods set the optional arguments.", tool.key());
    let setters = optional.iter().map(|parameter| {
        let (key, owned) = (parameter.key(), parameter.owned_type());
        let name = Ident::new_raw(&key, parameter.name.span());
        let ty = syntax::inside(&owned, "Option").unwrap_or(&owned);
        let docs = if parameter.docs.is_empty() {
            format!("Sets `{key}`.")
        } else {
            parameter.docs.clone()
        };
        quote! {
            #[doc = #docs]
            pub fn #name(self, value: impl ::soundstage_api::Arg<#ty>) -> Self {
                Self(self.0.typed_arg(#key, value))
            }
        }
    });
    quote! {
        #[doc = #docs]
        #[must_use = "a call does nothing until it is run, scheduled or asked"]
        pub struct #builder(::soundstage_api::Call<#output>);

        #[allow(dead_code, clippy::wrong_self_convention)]
        impl #builder {
            #(#setters)*
        }

        impl ::soundstage_api::ToolCall for #builder {
            type Output = #output;

            fn into_call(self) -> ::soundstage_api::Call<#output> {
                self.0
            }
        }
    }
}
