//! One tool of an app: its description, and the code that calls it.

use heck::ToUpperCamelCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::meta::ParseNestedMeta;
use syn::{ExprArray, FnArg, Ident, ImplItemFn, LitStr, ReceiverKind, ReturnType, Type};

use crate::signature::{Parameter, Signature};
use crate::syntax;

const OPTIONS: &str = "expected `callers`, `read`, `write`, `read_when`, `judged_as`, `opens_turn`, \
    `ends_turn`, `waits`, `ends_conversation`, `aside`, `observe`, `statistics`, \
    `keeps_effects_on_error`, `extra_args` or `numbers_as_sent`";

pub struct Tool {
    pub signature: Signature,
    mutates: bool,
    takes_context: bool,
    fallible: bool,
    options: Options,
}

#[derive(Default)]
struct Options {
    callers: Option<Vec<Ident>>,
    write: Option<bool>,
    role: Option<Ident>,
    kind: Option<Ident>,
    judged_as: Option<LitStr>,
    read_when: Option<(Ident, ExprArray)>,
    keeps_effects_on_error: bool,
    extra_args: bool,
    numbers_as_sent: bool,
}

impl Options {
    fn set(&mut self, option: ParseNestedMeta) -> syn::Result<()> {
        let name = option.path.require_ident()?;
        match name.to_string().as_str() {
            "callers" => self.callers = Some(syntax::list(&option)?),
            "read" | "write" => self.write = Some(name == "write"),
            "opens_turn" | "ends_turn" | "waits" | "ends_conversation" | "aside" => {
                self.role = Some(variant(name))
            }
            "observe" | "statistics" if self.kind.is_some() => {
                return Err(option.error("a tool is of one kind: `observe` or `statistics`"));
            }
            "observe" | "statistics" => self.kind = Some(variant(name)),
            "judged_as" => self.judged_as = Some(option.value()?.parse()?),
            "read_when" => option.parse_nested_meta(|argument| {
                let name = argument.path.require_ident()?.clone();
                self.read_when = Some((name, argument.value()?.parse()?));
                Ok(())
            })?,
            "keeps_effects_on_error" => self.keeps_effects_on_error = true,
            "extra_args" => self.extra_args = true,
            "numbers_as_sent" => self.numbers_as_sent = true,
            "readonly" | "read_only" => {
                return Err(option.error("a tool is read-only if it takes `&self`; remove this"));
            }
            _ => return Err(option.error(OPTIONS)),
        }
        Ok(())
    }
}

/// The enum variant that a word in snake case names. A wrong word is reported where it stands.
fn variant(word: &Ident) -> Ident {
    Ident::new(&word.to_string().to_upper_camel_case(), word.span())
}

impl Tool {
    /// Reads a method, and strips the attributes that were meant for this macro.
    pub fn take(method: &mut ImplItemFn) -> syn::Result<Self> {
        let name = method.sig.ident.clone();
        let refuse = |message| Err(syn::Error::new_spanned(&name, message));

        let mut options = Options::default();
        for attribute in syntax::take(&mut method.attrs, "tool") {
            attribute.parse_nested_meta(|option| options.set(option))?;
        }
        let docs = syntax::docs(&method.attrs);
        if docs.is_empty() {
            return refuse("a tool needs a doc comment: it is what the agent reads");
        }
        if method.sig.asyncness.is_some() {
            return refuse("a tool never waits, so remove `async`; `ctx.schedule` acts later");
        }
        let mutates = match method.sig.receiver().map(|this| &this.kind) {
            Some(ReceiverKind::Reference(_, _, mutability)) => mutability.is_some(),
            _ => return refuse("a tool takes `&self` or `&mut self`; make a helper private"),
        };

        let mut inputs = method
            .sig
            .inputs
            .iter_mut()
            .filter_map(|input| match input {
                FnArg::Typed(input) => Some(input),
                FnArg::Receiver(_) => None,
            })
            .peekable();
        let context = inputs.peek().and_then(|first| syntax::reference_to(&first.ty, "Context"));
        if context == Some(true) && !mutates {
            return refuse(
                "a `&self` tool is read-only, so it takes `&Context`, not `&mut Context`",
            );
        }
        let inputs = inputs.skip(usize::from(context.is_some()));
        let parameters = inputs.map(Parameter::take).collect::<syn::Result<Vec<_>>>()?;
        if options.kind.is_some() && (mutates || !parameters.is_empty()) {
            return refuse(
                "an `observe` or `statistics` tool takes `&self` and no arguments; \
                 `ctx.agent()` tells who is looking",
            );
        }

        // The agent's tool decides how many arguments there are, not the author's taste.
        method.attrs.push(syn::parse_quote!(#[allow(clippy::too_many_arguments)]));
        let returns = &method.sig.output;
        Ok(Self {
            signature: Signature::new(&name, docs, parameters, returns),
            mutates,
            takes_context: context.is_some(),
            fallible: matches!(returns, ReturnType::Type(_, ty) if syntax::inside(ty, "Result").is_some()),
            options,
        })
    }

    /// An expression of type `ToolInfo`.
    pub fn describe(&self) -> syn::Result<TokenStream> {
        let Options { callers, write, role, judged_as, read_when, extra_args, .. } = &self.options;
        let numbers_as_sent = self.options.numbers_as_sent;
        let (name, description) = (self.signature.key(), &self.signature.docs);
        let (write, read_only) = (write.unwrap_or(self.mutates), !self.mutates);
        let callers = match callers {
            Some(callers) => callers.iter().map(variant).collect(),
            None => vec![format_ident!("Agent")],
        };
        let role = option(role.as_ref().map(|role| quote!(__wire::Role::#role)));
        let kind = option(self.options.kind.as_ref().map(|kind| quote!(__wire::ToolKind::#kind)));
        let judged_as = option(judged_as.as_ref().map(|tool| quote!(#tool.into())));
        let read_when = option(read_when.as_ref().map(|(argument, values)| {
            let (argument, values) = (argument.to_string(), values.elems.iter());
            quote!((#argument.into(), vec![#(__sdk::serde_json::json!(#values)),*]))
        }));

        let (mut schemas, mut comparisons) = (Vec::new(), Vec::new());
        for parameter in &self.signature.parameters {
            let (key, docs, ty) = (parameter.key(), &parameter.docs, parameter.owned_type());
            let default =
                option(parameter.default.as_ref().map(|v| quote!(__sdk::serde_json::json!(#v))));
            schemas.push(quote!(.add::<#ty>(#key, #docs, #default)));
            if let Some(compare) = &parameter.compare {
                let compare = variant(compare.require_path_only()?.require_ident()?);
                comparisons.push(quote!((#key.into(), __wire::Compare::#compare)));
            }
        }
        Ok(quote!(__wire::ToolInfo {
            name: #name.into(),
            description: #description.into(),
            parameters: __sdk::Parameters::default() #(#schemas)* .into_schema(#extra_args),
            callers: vec![#(__wire::Caller::#callers),*],
            write: #write,
            read_only: #read_only,
            role: #role,
            kind: #kind,
            compare: [#(#comparisons),*].into(),
            judged_as: #judged_as,
            read_when: #read_when,
            numbers_as_sent: #numbers_as_sent,
        }))
    }

    /// A block that reads `__args`, runs the tool on `self` or on a clone, and gives an `Outcome`.
    pub fn dispatch(&self) -> TokenStream {
        let Signature { name, parameters, .. } = &self.signature;
        let keys = parameters.iter().map(Parameter::key);
        let refuse_unknown =
            (!self.options.extra_args).then(|| quote!(__args.refuse_unknown(&[#(#keys),*])?;));
        let reads = parameters.iter().map(|parameter| {
            let (name, key, ty) = (&parameter.name, parameter.key(), parameter.owned_type());
            match &parameter.default {
                Some(value) => quote!(let #name: #ty = __args.optional(#key, || __sdk::serde_json::json!(#value))?;),
                None => quote!(let #name: #ty = __args.required(#key)?;),
            }
        });
        let context = self.takes_context.then(|| quote!(__context,));
        let arguments = parameters.iter().map(|Parameter { name, declared, .. }| {
            match (declared, syntax::inside(declared, "Option")) {
                (Type::Reference(_), _) => quote!(&#name),
                (_, Some(Type::Reference(_))) => quote!(#name.as_deref()),
                _ => quote!(#name),
            }
        });

        let (app, borrow, next) = match self.mutates {
            true => (
                quote!(let mut __app = Clone::clone(self);),
                quote!(&mut __app),
                quote!(Some(__app)),
            ),
            false => (quote!(), quote!(self), quote!(None)),
        };
        let call = quote!(Self::#name(#borrow, #context #(#arguments),*));
        let result = match (self.fallible, self.options.keeps_effects_on_error) {
            (false, _) => quote!(Ok(__sdk::to_json(&#call)?)),
            (true, false) => quote!(Ok(__sdk::to_json(&#call?)?)),
            (true, true) => {
                quote!(#call.map_err(Into::into).and_then(|value| __sdk::to_json(&value)))
            }
        };
        quote!({
            #refuse_unknown
            #(#reads)*
            #app
            let result = #result;
            Ok(__sdk::Outcome { result, next: #next })
        })
    }
}

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}
