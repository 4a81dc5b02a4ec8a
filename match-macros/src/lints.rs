//! Lint levels. Generated code sets none of its own, since a user's `forbid` would reject them.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, Ident, Meta, parse_quote};

use crate::common::cfg_attr_parts;
use crate::tokens::has_word;

/// The attributes that give generated code the lint levels of `attributes`.
///
/// An `expect` becomes an `allow`, since each copy would have to be fulfilled.
pub fn levels<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> TokenStream {
    let levels = attributes.into_iter().filter_map(|attribute| level(&attribute.meta));
    quote!(#(#[#levels])*)
}

fn level(meta: &Meta) -> Option<TokenStream> {
    if let Some((condition, inner)) = cfg_attr_parts(meta) {
        let inner: Vec<_> = inner.iter().filter_map(level).collect();
        return (!inner.is_empty()).then(|| quote!(cfg_attr(#condition, #(#inner),*)));
    }
    let Meta::List(list) = meta else { return None };
    let (name, lints) = (list.path.get_ident()?.to_string(), &list.tokens);
    let name = match name.as_str() {
        "allow" | "expect" => "allow",
        "warn" | "deny" | "forbid" => &name,
        _ => return None,
    };
    let name = Ident::new(name, Span::call_site());
    Some(quote!(#name(#lints)))
}

/// Turns each `expect` that generated code may be the one to fulfil into an `allow`. If that code
/// has none of the user's expressions, it can fulfil only `deprecated`.
pub fn relax_expectations(attributes: &mut [Attribute], has_code: bool) {
    fn relax(meta: &Meta, has_code: bool) -> Option<TokenStream> {
        if let Some((condition, inner)) = cfg_attr_parts(meta) {
            let inner = inner.iter().map(|meta| relax(meta, has_code).unwrap_or(quote!(#meta)));
            return Some(quote!(cfg_attr(#condition, #(#inner),*)));
        }
        let is_shared = has_code || has_word(meta.to_token_stream(), "deprecated");
        level(meta).filter(|_| meta.path().is_ident("expect") && is_shared)
    }
    for attribute in attributes {
        if let Some(meta) = relax(&attribute.meta, has_code) {
            let style = attribute.style;
            *attribute = Attribute { style, ..parse_quote!(#[#meta]) };
        }
    }
}

pub fn may_be_deprecated(attributes: &[Attribute]) -> bool {
    fn deprecates(meta: &Meta) -> bool {
        meta.path().is_ident("deprecated")
            || cfg_attr_parts(meta).is_some_and(|(_, inner)| inner.iter().any(deprecates))
    }
    attributes.iter().any(|attribute| deprecates(&attribute.meta))
}
