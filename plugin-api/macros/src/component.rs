//! Components that are written as one function.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{FnArg, ItemFn, LitStr};

use crate::syntax;

/// `#[scenario]`
pub fn scenario(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut function: ItemFn = syn::parse2(item)?;
    let (name, visibility) = (function.sig.ident.clone(), function.vis.clone());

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
        [_, FnArg::Typed(syn::PatType { ty, .. })] => (quote!(#ty), Some(quote!(_config))),
        _ => {
            let message = "a scenario takes `&mut Stage`, and then its config if it has one";
            return Err(syn::Error::new_spanned(&function.sig, message));
        }
    };
    let summary = syntax::summary(&function.attrs);
    let docs = syntax::take(&mut function.attrs, "doc");
    function.vis = syn::Visibility::Inherited;
    Ok(quote! {
        #(#docs)*
        #[allow(non_camel_case_types)]
        #[derive(Clone, Copy)]
        #visibility struct #name;

        impl ::soundstage_api::Scenario for #name {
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

            fn build(
                &self,
                stage: &mut ::soundstage_api::Stage,
                _config: #config,
            ) -> ::soundstage_api::Result<()> {
                #function
                #name(stage, #pass_config)
            }
        }
    })
}
