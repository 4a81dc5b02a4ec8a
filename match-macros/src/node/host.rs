//! The type that implements `Node`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Generics, parse_quote};

use super::model::{Class, Declaration};
use crate::quiet::{generated, generated_generics};

/// The declared type, or the wrapper of a remote one.
pub struct Host {
    /// The wrapper, with the copy of a remote struct.
    pub wrapper: Option<TokenStream>,
    pub ty: TokenStream,
    /// `ty` with its lifetimes left open, unless they have bounds, which a `fn` type cannot state.
    pub open: Option<TokenStream>,
    pub generics: Generics,
    /// The path that names the matched type in patterns.
    pub owner: TokenStream,
    /// What leads from a reference to the host to one to the matched value.
    pub projection: TokenStream,
}

impl Host {
    pub fn new(input: &DeriveInput, declaration: &Declaration) -> Self {
        let DeriveInput { ident, vis, generics, .. } = input;
        let Some(remote) = &declaration.remote else {
            return Self::named(&quote!(#ident), generics.clone(), quote!(#ident));
        };
        let (name, kept) = match (&input.data, declaration.classes.first()) {
            (Data::Struct(_), Some(class)) => {
                (format_ident!("{}Ref", class.name), generated(input))
            }
            _ => (ident.clone(), quote!()),
        };
        let (_, arguments, _) = generics.split_for_impl();
        let mut generics = generics.clone();
        generics.params.insert(0, parse_quote!('node));
        let wrapper = quote! {
            #kept
            /// A node of another crate, as the matcher sees it.
            #[derive(Clone, Copy)]
            #vis struct #name #generics(pub &'node #remote #arguments);
        };
        let host = Self::named(&quote!(#name), generics, quote!(#remote));
        Self { wrapper: Some(wrapper), projection: quote!(.0), ..host }
    }

    fn named(name: &TokenStream, generics: Generics, owner: TokenStream) -> Self {
        let generics = generated_generics(generics);
        let (_, arguments, bounds) = generics.split_for_impl();
        let is_free = bounds.is_none() && generics.lifetimes().all(|own| own.bounds.is_empty());
        let blanks = generics.lifetimes().map(|_| quote!('_));
        let (ty, open) = (quote!(#name #arguments), is_free.then(|| quote!(#name<#(#blanks),*>)));
        Self { wrapper: None, ty, open, generics, owner, projection: quote!() }
    }

    /// A `match` with one arm for each class.
    pub fn dispatch(
        &self,
        declaration: &Declaration,
        arm: impl Fn(usize, &Class) -> TokenStream,
    ) -> TokenStream {
        let arms = declaration.classes.iter().enumerate().map(|(index, class)| {
            let (pattern, body) = (class.pattern(&self.owner), arm(index, class));
            quote!(#pattern => { #body })
        });
        let projection = &self.projection;
        if declaration.classes.is_empty() {
            return quote!(match *self #projection {});
        }
        quote!(match self #projection { #(#arms)* })
    }
}
