//! A tool as its callers see it: arguments in, a result out.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Ident, Pat, PatType, ReturnType, Type, parse_quote};

use crate::syntax;

pub struct Signature {
    pub name: Ident,
    pub docs: String,
    pub parameters: Vec<Parameter>,
    /// What a caller reads the result as.
    pub output: Type,
}

pub struct Parameter {
    pub name: Ident,
    pub docs: String,
    /// As the author wrote it.
    pub declared: Type,
    /// The input of `json!`, if it may be left out.
    pub default: Option<TokenStream>,
    pub compare: Option<syn::Meta>,
}

impl Signature {
    pub fn new(
        name: &Ident,
        docs: String,
        parameters: Vec<Parameter>,
        returns: &ReturnType,
    ) -> Self {
        let output = match returns {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, ty) => owned(syntax::inside(ty, "Result").unwrap_or(ty)),
        };
        Self { name: name.clone(), docs, parameters, output }
    }

    pub fn key(&self) -> String {
        self.name.unraw().to_string()
    }
}

impl Parameter {
    /// Reads a parameter, and strips the attributes that the compiler would refuse.
    pub fn take(input: &mut PatType) -> syn::Result<Self> {
        let Pat::Ident(pattern) = &*input.pat else {
            return Err(syn::Error::new_spanned(
                &input.pat,
                "a tool's argument needs a plain name",
            ));
        };
        let docs = syntax::docs(&syntax::take(&mut input.attrs, "doc"));
        let compare = syntax::take(&mut input.attrs, "compare").pop();
        let default = match syntax::take(&mut input.attrs, "default").pop() {
            Some(attribute) => Some(attribute.parse_args()?),
            None => syntax::inside(&input.ty, "Option").map(|_| quote!(null)),
        };
        Ok(Self {
            name: pattern.ident.clone(),
            docs,
            declared: (*input.ty).clone(),
            default,
            compare: compare.map(|attribute| attribute.parse_args()).transpose()?,
        })
    }

    /// Its name in JSON. A leading underscore only tells the compiler that it is unused.
    pub fn key(&self) -> String {
        self.name.unraw().to_string().trim_start_matches('_').to_owned()
    }

    pub fn owned_type(&self) -> Type {
        owned(&self.declared)
    }
}

/// The type that has the same JSON and borrows nothing; `Value` if that cannot be told.
fn owned(ty: &Type) -> Type {
    let mut ty = ty.clone();
    let mut owner = Owner { opaque: false };
    owner.visit_type_mut(&mut ty);
    if owner.opaque { parse_quote!(::soundstage_api::__private::serde_json::Value) } else { ty }
}

struct Owner {
    opaque: bool,
}

impl VisitMut for Owner {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        while let Type::Reference(reference) = ty {
            *ty = (*reference.elem).clone();
        }
        match &*ty {
            Type::Path(path) if path.path.is_ident("str") => *ty = parse_quote!(String),
            Type::Path(path) if path.path.is_ident("Self") => self.opaque = true,
            Type::Slice(syn::TypeSlice { elem, .. }) => *ty = parse_quote!(Vec<#elem>),
            Type::ImplTrait(_) => self.opaque = true,
            _ => {}
        }
        visit_mut::visit_type_mut(self, ty);
    }

    fn visit_lifetime_mut(&mut self, _: &mut syn::Lifetime) {
        self.opaque = true;
    }
}
