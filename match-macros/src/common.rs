//! What all the attributes need: the runtime's path, `cfg`s and the wording of names.

use std::fmt::Display;

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, Meta, Token, ext::IdentExt};

/// The paths by which generated code reaches the runtime, under whatever name the user gave it.
pub struct Paths {
    pub public: TokenStream,
    pub private: TokenStream,
}

impl Paths {
    pub fn find() -> Self {
        let public = match crate_name("match-runtime") {
            Ok(FoundCrate::Name(name)) => {
                let name = Ident::new(&name, Span::call_site());
                quote!(::#name)
            }
            Ok(FoundCrate::Itself) => quote!(::match_runtime),
            // It is no direct dependency, so the user has imported another crate's re-export.
            Err(_) => quote!(match_runtime),
        };
        Self { private: quote!(#public::__private), public }
    }
}

/// The `#[cfg]` attributes among `attributes`, to repeat on generated items.
pub fn cfgs(attributes: &[Attribute]) -> TokenStream {
    let cfgs = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    quote!(#(#cfgs)*)
}

/// The condition and the attributes of a `cfg_attr`.
pub fn cfg_attr_parts(meta: &Meta) -> Option<(TokenStream, Vec<Meta>)> {
    let Meta::List(list) = meta else { return None };
    let mut trees = list.path.is_ident("cfg_attr").then(|| list.tokens.clone().into_iter())?;
    let condition = trees.by_ref().take_while(|tree| tree.to_string() != ",").collect();
    let inner = Punctuated::<Meta, Token![,]>::parse_terminated.parse2(trees.collect()).ok()?;
    Some((condition, inner.into_iter().collect()))
}

/// The Rust type that a pattern name stands for: `AddNode`, for `Add` and for `AddNode`.
pub fn node_type_ident(name: &Ident) -> Ident {
    let text = name.unraw().to_string();
    let stem = text.strip_suffix("Node").filter(|stem| !stem.is_empty()).unwrap_or(&text);
    format_ident!("{stem}Node", span = name.span())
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

/// An `Option` expression that works where the user has shadowed `Some`.
pub fn option(value: Option<impl ToTokens>, Paths { private, .. }: &Paths) -> TokenStream {
    value.map_or(quote!(#private::None), |value| quote!(#private::Some(#value)))
}
