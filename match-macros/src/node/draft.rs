//! Generates what `build!` needs to make a node: a draft of its fields, and a constructor.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{DeriveInput, Ident, Member, Type};

use super::model::{Class, Declaration, Field};
use super::views::type_ident;
use crate::common::Paths;
use crate::quiet::generated;

/// What a draft calls a field.
pub fn draft_field(member: &Member) -> Ident {
    match member {
        Member::Named(name) => name.clone(),
        Member::Unnamed(index) => format_ident!("__{}", index.index, span = index.span),
    }
}

/// Nothing for a node that borrows, or wraps one that it does not own.
pub fn expand(input: &DeriveInput, declaration: &Declaration, paths: &Paths) -> TokenStream {
    if declaration.remote.is_some() || !input.generics.params.is_empty() || declaration.has_errors {
        return quote!();
    }
    let classes = declaration.classes.iter().enumerate();
    classes.map(|(index, class)| draft(input, index, class, paths)).collect()
}

fn draft(input: &DeriveInput, index: usize, class: &Class, paths: &Paths) -> TokenStream {
    let (private, DeriveInput { vis, ident: owner, .. }) = (&paths.private, input);
    let (draft, ty) = (format_ident!("__Draft{index}"), type_ident(input, class));
    let inputs: Vec<_> = class.edges[..class.inputs].iter().map(|&it| &class.fields[it]).collect();
    let is_named = |field: &&Field| inputs.iter().all(|input| input.index != field.index);
    let named: Vec<_> = class.fields.iter().filter(is_named).collect();
    let nested = |part: &dyn Fn(&Field) -> TokenStream| {
        let parts = inputs.iter().map(|field| part(field));
        parts.rfold(quote!(()), |rest, first| quote!((#first, #rest)))
    };
    let types = nested(&|Field { syntax: syn::Field { ty, .. }, .. }| quote!(#ty));
    let bindings = nested(&|field| proc_macro2::TokenTree::from(field.binding()).into());
    let names: Vec<_> = named.iter().map(|field| draft_field(&field.member)).collect();
    let declared = named.iter().zip(&names).map(|(field, name)| {
        let (own, ty) = (&field.syntax.vis, &field.syntax.ty);
        let vis = if class.variant.is_some() { quote!(pub) } else { quote!(#own) };
        quote!(#vis #name: #private::Option<#ty>)
    });
    let declared = generated(quote! {
        #[doc(hidden)]
        #vis struct #draft { #(#declared,)* pub __inputs: #private::Option<#types> }
    });
    let listed = named.iter().map(|field| {
        let (name, is_required) = (field.name(), default(field, paths).is_none());
        quote!((#name, #is_required))
    });
    let local = Ident::new("_draft", Span::mixed_site());
    let values = named.iter().zip(&names).map(|(field, name)| {
        match (&field.member, default(field, paths)) {
            (member, None) => quote!(#member: #local.#name?),
            (member, Some(default)) => quote!(#member: #local.#name.unwrap_or_else(|| #default)),
        }
    });
    let taken = inputs.iter().map(|field| {
        let (member, binding) = (&field.member, field.binding());
        quote!(#member: #binding)
    });
    let variant = class.variant.iter();
    quote! {
        #declared
        #[automatically_derived]
        impl #private::build::Build for #ty {
            type Draft = #draft;
            type Built = #owner;
            const DRAFT: #private::build::DraftFields = &[#(#listed),*];
            const BLANK: #draft = #draft { #(#names: #private::None,)* __inputs: #private::None };
            #[inline]
            fn build(#local: #draft) -> #private::Option<#owner> {
                let #bindings = #local.__inputs?;
                #private::Some(#owner #(::#variant)* { #(#values,)* #(#taken),* })
            }
        }
    }
}

fn default(field: &Field, Paths { private, .. }: &Paths) -> Option<TokenStream> {
    let is_option = matches!(crate::tokens::bare(&field.syntax.ty), Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "Option" && !last.arguments.is_none()));
    let declared = field.default.as_ref().map(|value| quote!(#value));
    declared.or(is_option.then(|| quote!(#private::Default::default())))
}
