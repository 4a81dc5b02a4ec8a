//! The mistakes that a macro finds itself.

use std::collections::BTreeSet;
use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Ident;

use crate::common::node_type_ident;

/// Gathers errors, so that independent mistakes are all reported in one build.
#[derive(Default)]
pub struct Errors {
    errors: Vec<syn::Error>,
    mentioned: Vec<TokenStream>,
}

impl Errors {
    pub fn push(&mut self, error: impl Into<syn::Error>) {
        self.errors.push(error.into());
    }

    pub fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.push(syn::Error::new_spanned(tokens, message));
    }

    /// An error at the attribute that is being expanded.
    pub fn at_attribute(&mut self, message: &str) {
        self.push(syn::Error::new(Span::call_site(), message));
    }

    pub fn keep<T>(&mut self, result: Result<T, impl Into<syn::Error>>) -> Option<T> {
        result.map_err(|error| self.push(error)).ok()
    }

    pub fn count(&self) -> usize {
        self.errors.len()
    }

    /// Keeps the types that a rule names in use if it is left out, so that their imports raise no
    /// warning.
    pub fn mention(&mut self, rule: &TokenStream) {
        self.mentioned.push(rule.clone());
    }

    /// Items that keep the mentioned types in use, where there is no error to do so.
    pub fn mentions(&self) -> TokenStream {
        let names = self.mentioned_names().into_iter();
        // The import finds the type if there is one, and the constant in any case.
        quote!(#(const #names: () = (); use #names as _;)*)
    }

    /// Statements that report the errors, if there are any.
    pub fn statements(&self) -> Option<TokenStream> {
        let mut errors = self.errors.iter().flatten().map(syn::Error::into_compile_error);
        let (first, names) = (errors.next()?, self.mentioned_names());
        // A generic argument resolves to the type if there is one, or else to the constant, and
        // rustc looks no further into a call on an error.
        Some(quote! {
            #(const #names: () = ();)*
            (#first).mention::<#(#names),*>();
            #(#errors;)*
        })
    }

    fn mentioned_names(&self) -> BTreeSet<Ident> {
        self.mentioned.iter().flat_map(type_names).collect()
    }
}

/// The errors stand in a constant, since rustc hides the unknown names of a module that has one.
impl ToTokens for Errors {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.statements().map(|statements| quote!(const _: () = { #statements };)));
    }
}

/// The item of an attribute that stands on the wrong kind of item, with the error.
pub fn misplaced(item: &TokenStream, message: &str) -> TokenStream {
    let error = syn::Error::new(Span::call_site(), message).into_compile_error();
    quote!(#error #item)
}

/// What may be types in a rule's text, however malformed it is.
fn type_names(rule: &TokenStream) -> Vec<Ident> {
    let text = rule.to_string();
    let is_separator = |character| !unicode_ident::is_xid_continue(character);
    let mut rest = text.as_str();
    let mut names = Vec::new();
    while !rest.is_empty() {
        let (word, after) = rest.split_at(rest.find(is_separator).unwrap_or(rest.len()));
        let is_capital = |first: char| first.is_uppercase() && unicode_ident::is_xid_start(first);
        if word.starts_with(is_capital) && word != "Self" {
            let name = Ident::new(word, Span::call_site());
            let path = after.trim_start().strip_prefix("::");
            // A variant, as in `None::<u8>`, would be an error in a type's place.
            let starts_path = path.is_some_and(|rest| !rest.trim_start().starts_with('<'));
            names.push(if starts_path { name } else { node_type_ident(&name) });
        }
        rest = after.trim_start_matches(is_separator);
    }
    names
}
