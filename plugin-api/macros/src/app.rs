//! `#[app]`

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Ident, ImplItem, ItemImpl, LitStr, Type, Visibility};

use crate::tool::Tool;
use crate::{handle, syntax};

const OPTIONS: &str = "expected `class`, `tags`, `interfaces`, `ignore`, `ordered` or `exact`";

pub fn expand(options: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let mut block: ItemImpl = syn::parse2(item)?;
    let app = (*block.self_ty).clone();
    let name = match &app {
        Type::Path(path) if block.trait_.is_none() => path.path.require_ident()?.clone(),
        _ => return Err(syn::Error::new_spanned(app, "`#[app]` goes on `impl YourType`")),
    };

    let (mut class, mut tags, mut interfaces) = (name.to_string(), Vec::new(), Vec::new());
    let (mut ignore, mut ordered, mut exact) = (Vec::new(), Vec::new(), false);
    syntax::options(options, |option| {
        match option.path.require_ident()?.to_string().as_str() {
            "class" => class = option.value()?.parse::<LitStr>()?.value(),
            "tags" => tags = syntax::list::<LitStr>(&option)?,
            "interfaces" => interfaces = syntax::list::<LitStr>(&option)?,
            "ignore" => ignore = syntax::list::<LitStr>(&option)?,
            "ordered" => ordered = syntax::list::<LitStr>(&option)?,
            "exact" => exact = true,
            _ => return Err(option.error(OPTIONS)),
        }
        Ok(())
    })?;

    let (mut tools, mut hooks, mut is_environment) = (Vec::new(), Vec::new(), false);
    for member in &mut block.items {
        let ImplItem::Fn(method) = member else { continue };
        if let Some(attribute) = syntax::take(&mut method.attrs, "hook").pop() {
            let kind: Ident = attribute.parse_args()?;
            is_environment |= kind == "step";
            hooks.push(hook(&kind, &method.sig.ident)?);
        } else if matches!(method.vis, Visibility::Public(_)) {
            tools.push(Tool::take(method)?);
        } else if let Some(attribute) = syntax::take(&mut method.attrs, "tool").pop() {
            return Err(syn::Error::new_spanned(attribute, "a tool must be `pub`"));
        }
    }

    let environment = is_environment.then(|| quote!(__wire::ENVIRONMENT.into()));
    let summary = syntax::summary(&block.attrs);
    let descriptions = tools.iter().map(Tool::describe).collect::<syn::Result<Vec<_>>>()?;
    let positions = 0..tools.len() as u32;
    let calls: Vec<_> = tools.iter().map(Tool::dispatch).collect();
    let handle = handle::generate(
        &app,
        &format_ident!("{name}Handle"),
        &class,
        &format!("Makes calls of the tools of [`{name}`]."),
        &tools.into_iter().map(|tool| tool.signature).collect::<Vec<_>>(),
    );
    Ok(quote! {
        #block
        #handle

        const _: () = {
            use ::soundstage_api::{__private as __sdk, wire as __wire};

            impl ::soundstage_api::App for #app {
                fn describe() -> __wire::ComponentInfo {
                    __wire::ComponentInfo {
                        id: #class.into(),
                        group: __wire::group::APP.into(),
                        summary: #summary.into(),
                        tags: vec![#(#tags.into()),*],
                        interfaces: vec![#(#interfaces.into(),)* #environment],
                        ..Default::default()
                    }
                }

                fn tools() -> Vec<__wire::ToolInfo> {
                    vec![#(#descriptions),*]
                }

                fn state_rules() -> __wire::StateRules {
                    __wire::StateRules {
                        ignore: vec![#(#ignore.into()),*],
                        ordered: vec![#(#ordered.into()),*],
                        exact: #exact,
                    }
                }

                fn dispatch(
                    &self,
                    __tool: u32,
                    __args: &__sdk::Arguments,
                    __context: &mut ::soundstage_api::Context,
                ) -> ::soundstage_api::Result<__sdk::Outcome<Self>> {
                    match __tool {
                        #(#positions => #calls)*
                        _ => ::soundstage_api::bail!("there is no tool {}", __tool),
                    }
                }

                #(#hooks)*
            }
        };
    })
}

fn hook(kind: &Ident, method: &Ident) -> syn::Result<TokenStream> {
    let (context, result) = (quote!(::soundstage_api::Context), quote!(::soundstage_api::Result));
    Ok(match kind.to_string().as_str() {
        "load" => quote! {
            fn load_state(saved: Option<&str>, context: &mut #context) -> #result<Self> {
                Self::#method(__sdk::parse_saved(saved)?, context)
            }
        },
        "save" => quote! {
            fn save_state(&self) -> #result<String> {
                __sdk::to_json(&self.#method())
            }
        },
        "final_state" => quote! {
            fn compared_state(&self) -> #result<String> {
                __sdk::to_json(&self.#method())
            }
        },
        "wake" => quote! {
            fn wake_up(&mut self, context: &mut #context) -> #result<()> {
                self.#method(context)
            }
        },
        "start" => quote! {
            fn start_society(&mut self, context: &mut #context) -> #result<()> {
                self.#method(context)
            }
        },
        "step" => quote! {
            fn step_society(&mut self, context: &mut #context, tick: f64) -> #result<()> {
                self.#method(context, tick)
            }
        },
        "noise" => quote! {
            fn schedule_noise(&self, context: &mut #context, spare: &str, delays: &[f64]) -> #result<()> {
                self.#method(context, __sdk::parse_saved(Some(spare))?, delays)
            }
        },
        _ => {
            return Err(syn::Error::new_spanned(
                kind,
                "expected `load`, `save`, `final_state`, `wake`, `noise`, `start` or `step`",
            ));
        }
    })
}
