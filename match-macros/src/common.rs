//! What all the attributes need: the runtime's path, gathered errors and `cfg`s.

use std::fmt::Display;

use darling::FromMeta;
use darling::ast::NestedMeta;
use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Ident, Path, Token, ext::IdentExt, parenthesized};

/// The paths by which generated code reaches the runtime, under whatever name the user gave it.
pub struct Paths {
    pub public: TokenStream,
    pub private: TokenStream,
}

impl Paths {
    pub fn find() -> Self {
        let name = match crate_name("match-runtime") {
            Ok(FoundCrate::Name(name)) => name,
            _ => "match_runtime".to_owned(),
        };
        let name = Ident::new(&name, Span::call_site());
        Self { public: quote!(::#name), private: quote!(::#name::__private) }
    }
}

/// Gathers errors, so that independent mistakes are all reported in one build.
#[derive(Default)]
pub struct Errors(Vec<syn::Error>);

impl Errors {
    pub fn push(&mut self, error: impl Into<syn::Error>) {
        self.0.push(error.into());
    }

    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn keep<T>(&mut self, result: Result<T, impl Into<syn::Error>>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.iter().map(syn::Error::to_compile_error));
    }
}

/// The `#[cfg]` attributes among `attributes`, to repeat on generated items.
pub fn cfgs(attributes: &[Attribute]) -> TokenStream {
    let cfgs = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    quote!(#(#cfgs)*)
}

/// The Rust type that a pattern name stands for.
pub fn node_type_ident(name: &Ident) -> Ident {
    format_ident!("{}Node", name.unraw(), span = name.span())
}

/// The candidate that `name` is most likely a typo of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distances = candidates.into_iter().map(|other| (strsim::osa_distance(name, other), other));
    let (distance, best) = distances.min_by_key(|(distance, _)| *distance)?;
    (distance <= name.chars().count() / 3 + 1 && distance < name.chars().count()).then_some(best)
}

/// Writes names as "`a`, `b` and `c`".
pub fn listed(names: &[impl Display]) -> String {
    let quoted: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
    match quoted.split_last() {
        None => "none".to_owned(),
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}

/// Parses the options that are right, so that nothing else fails for a wrong one. Also gives
/// their names.
pub fn parse_options<T: FromMeta + Default>(
    tokens: TokenStream,
    errors: &mut Errors,
) -> (T, Vec<Path>) {
    let mut good = Vec::new();
    let mut options = T::default();
    for item in errors.keep(NestedMeta::parse_meta_list(tokens)).unwrap_or_default() {
        good.push(item);
        match errors.keep(T::from_list(&good)) {
            Some(parsed) => options = parsed,
            None => drop(good.pop()),
        }
    }
    let names = good.iter().filter_map(|item| match item {
        NestedMeta::Meta(meta) => Some(meta.path().clone()),
        _ => None,
    });
    (options, names.collect())
}

/// Parses `(a, b, c)`.
pub fn list_of<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    let list;
    parenthesized!(list in input);
    Ok(list.parse_terminated(T::parse, Token![,])?.into_iter().collect())
}

/// An `Option` expression that works where the user has shadowed `Some`.
pub fn option(value: Option<impl ToTokens>, Paths { private, .. }: &Paths) -> TokenStream {
    value.map_or(quote!(#private::None), |value| quote!(#private::Some(#value)))
}
