//! Keeps lints off generated code, without an `allow` that a `forbid` would reject.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, Generics, Ident};

use crate::common::Paths;
use crate::grouping::{is_word, regroup};
use crate::tokens::has_word;

const MARKER: &str = "__undeprecated";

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
    has_word(input.to_token_stream(), "deprecated")
}

/// Passes `items` through a derive where needed, since `deprecated` skips only a derive's output.
pub fn undeprecated(input: &DeriveInput, items: TokenStream, paths: &Paths) -> TokenStream {
    if !speaks_of_deprecation(input) {
        return items;
    }
    let carrier = format_ident!("__{}Items", input.ident, span = Span::call_site());
    through_derive(&carrier, &marked(&items), paths)
}

/// Marks the code in [`through_derive`] whose use of a deprecated item is not the user's.
pub fn marked(tokens: &TokenStream) -> TokenStream {
    let marker = Ident::new(MARKER, Span::call_site());
    quote!(#marker(#tokens))
}

pub fn through_derive(
    carrier: &Ident,
    items: &TokenStream,
    Paths { private, .. }: &Paths,
) -> TokenStream {
    quote!(#[derive(#private::Generated)] #[generated(#items)] struct #carrier;)
}

/// The items in the carrier's `#[generated(...)]`, with the marked parts as the derive's own.
pub fn derive(carrier: TokenStream) -> syn::Result<TokenStream> {
    let carrier: DeriveInput = syn::parse2(carrier)?;
    let items = carrier.attrs.iter().filter(|attribute| attribute.path().is_ident("generated"));
    items.map(|items| Ok(adopt(items.meta.require_list()?.tokens.clone()))).collect()
}

fn adopt(tokens: TokenStream) -> TokenStream {
    let (mut trees, mut adopted) = (tokens.into_iter(), TokenStream::new());
    while let Some(tree) = trees.next() {
        match tree {
            _ if is_word(&tree, MARKER) => {
                let Some(TokenTree::Group(marked)) = trees.next() else { break };
                adopted.extend(generated(marked.stream()));
            }
            TokenTree::Group(group) if has_word(group.stream(), MARKER) => {
                regroup(group.delimiter(), adopt(group.stream()), group.span())
                    .to_tokens(&mut adopted);
            }
            _ => tree.to_tokens(&mut adopted),
        }
    }
    adopted
}
