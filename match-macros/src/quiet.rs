//! Keeps lints off what a declaration generates, without an `allow` that a `forbid` would reject.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, Generics, Ident};

use crate::common::Paths;

/// Marks the user's tokens as the macro's own, which most lints skip. They keep their places.
pub fn generated(tokens: impl ToTokens) -> TokenStream {
    let mark = |mut tree: TokenTree| {
        let span = tree.span().resolved_at(Span::call_site());
        match &tree {
            TokenTree::Group(group) => {
                tree = Group::new(group.delimiter(), generated(group.stream())).into();
            }
            // Only its span says which crate it means.
            TokenTree::Ident(name) if name == "$crate" => return tree,
            _ => {}
        }
        tree.set_span(span);
        tree
    };
    tokens.into_token_stream().into_iter().map(mark).collect()
}

/// The same for the lifetimes that an `impl` declares, and may well use only once.
pub fn generated_generics(mut generics: Generics) -> Generics {
    for own in generics.lifetimes_mut() {
        own.lifetime.set_span(own.lifetime.span().resolved_at(Span::call_site()));
    }
    generics
}

/// Whether the declaration deprecates something, or allows what is deprecated.
pub fn speaks_of_deprecation(input: &DeriveInput) -> bool {
    fn search(tokens: TokenStream) -> bool {
        tokens.into_iter().any(|tree| match tree {
            TokenTree::Group(group) => search(group.stream()),
            TokenTree::Ident(name) => name == "deprecated",
            _ => false,
        })
    }
    search(input.to_token_stream())
}

/// Passes `items` through a derive where needed, since `deprecated` skips only a derive's output.
pub fn undeprecated(input: &DeriveInput, items: TokenStream, paths: &Paths) -> TokenStream {
    if !speaks_of_deprecation(input) {
        return items;
    }
    let carrier: Ident = format_ident!("__{}Items", input.ident, span = Span::call_site());
    let private = &paths.private;
    quote!(#[derive(#private::Generated)] #[generated(#items)] struct #carrier;)
}

/// The items in the carrier's `#[generated(...)]`.
pub fn derive(carrier: TokenStream) -> syn::Result<TokenStream> {
    let carrier: DeriveInput = syn::parse2(carrier)?;
    let items = carrier.attrs.iter().filter(|attribute| attribute.path().is_ident("generated"));
    items.map(|items| Ok(generated(&items.meta.require_list()?.tokens))).collect()
}
