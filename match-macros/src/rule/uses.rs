//! The name `uses`, which stands for the runtime's `Uses` where it can mean nothing else.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Ident, Type};

use super::model::Takes;
use crate::grouping::{is_mark, unwrapped};
use crate::hygiene::same_variable;
use crate::tokens::bare;

/// The methods of `Uses`, each with whether it has an argument.
const METHODS: [(&str, bool); 4] =
    [("count", true), ("users", true), ("is_output", true), ("table", false)];

pub fn is_named(name: &Ident) -> bool {
    name.unraw().to_string().trim_start_matches('_') == "uses"
}

pub fn parameter(ty: &Type) -> syn::Result<Takes> {
    match bare(ty) {
        Type::Reference(reference) if reference.mutability.is_none() => Ok(Takes::Uses),
        _ => Err(syn::Error::new_spanned(ty, "take the uses of the graph as `uses: &Uses<...>`")),
    }
}

/// A function or a constant may have the name too, so `code` must call one of the [`METHODS`] on it.
pub fn variable(name: &Ident, code: &TokenStream) -> Option<TokenStream> {
    (name == "uses" && is_asked(name, code.clone())).then(|| quote!(&__site.uses()))
}

fn is_asked(name: &Ident, code: TokenStream) -> bool {
    let trees: Vec<TokenTree> = code.into_iter().collect();
    let is_name = |tree: &TokenTree| {
        let ident = syn::parse2(unwrapped(tree.clone().into()));
        ident.is_ok_and(|ident| same_variable(&ident, name))
    };
    let is_member = |index: usize| match &trees[..index] {
        [.., first, second] if is_mark(first, ":") => is_mark(second, ":"),
        [.., first, second] => is_mark(second, ".") && !is_mark(first, "."),
        _ => false,
    };
    (0..trees.len()).any(|index| match &trees[index..] {
        [receiver, dot, TokenTree::Ident(method), TokenTree::Group(arguments), ..]
            if is_mark(dot, ".") && is_name(receiver) && !is_member(index) =>
        {
            let call = (&*method.to_string(), !arguments.stream().is_empty());
            arguments.delimiter() == Delimiter::Parenthesis && METHODS.contains(&call)
        }
        [TokenTree::Group(group), ..] => is_asked(name, group.stream()),
        _ => false,
    })
}
