//! Generates the implementation of `Node` for a checked declaration.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Generics, parse_quote};

use super::class::{class_ident, edges_of, family, id_alias, statics};
use super::model::{Class, Declaration};
use super::views;
use crate::common::Paths;

pub fn declaration(input: &DeriveInput, declaration: &Declaration, paths: &Paths) -> TokenStream {
    if !declaration.is_supported {
        return quote!(#input);
    }
    let host = Host::new(input, declaration);
    let indices = 0..declaration.classes.len();
    let statics = indices.clone().map(|index| statics(index, declaration, paths));
    let family = family(declaration, paths);
    let types = declaration.classes.iter().map(|class| views::node_type(input, class));
    let type_impls = indices.map(|index| views::node_type_impl(input, index, declaration, paths));
    let node_impl = node_impl(input, &host, declaration, paths);
    let id_alias = id_alias(declaration, paths);
    let reflection = super::reflect::expand(input, declaration, paths);
    let items = &host.items;
    quote! {
        #items
        #(#types)*
        const _: () = {
            #id_alias
            #(#statics)*
            #family
            #(#type_impls)*
            #node_impl
            #reflection
        };
    }
}

/// The type that implements `Node`: the declared one, or the wrapper of a remote one.
struct Host {
    items: TokenStream,
    ty: TokenStream,
    generics: Generics,
    /// The path that names the matched type in patterns.
    owner: TokenStream,
    /// A reference to the matched value.
    scrutinee: TokenStream,
}

impl Host {
    fn new(input: &DeriveInput, declaration: &Declaration) -> Self {
        let DeriveInput { ident, vis, generics, .. } = input;
        let (_, arguments, _) = generics.split_for_impl();
        let Some(remote) = &declaration.remote else {
            return Self {
                items: quote!(#input),
                ty: quote!(#ident #arguments),
                generics: generics.clone(),
                owner: quote!(Self),
                scrutinee: quote!(self),
            };
        };
        let (wrapper, kept) = match (&input.data, declaration.classes.first()) {
            (Data::Struct(_), Some(class)) => {
                (format_ident!("{}Ref", class.name), quote!(#[allow(dead_code)] #input))
            }
            _ => (ident.clone(), quote!()),
        };
        let mut generics = generics.clone();
        generics.params.insert(0, parse_quote!('node));
        let (_, wrapper_arguments, _) = generics.split_for_impl();
        Self {
            items: quote! {
                #kept
                /// A node of another crate, as the matcher sees it.
                #[derive(Clone, Copy)]
                #vis struct #wrapper #generics(pub &'node #remote #arguments);
            },
            ty: quote!(#wrapper #wrapper_arguments),
            owner: quote!(#remote),
            scrutinee: quote!(self.0),
            generics,
        }
    }

    /// A `match` with one arm for each class.
    fn dispatch(
        &self,
        declaration: &Declaration,
        arm: impl Fn(usize, &Class) -> TokenStream,
    ) -> TokenStream {
        let arms = declaration.classes.iter().enumerate().map(|(index, class)| {
            let (cfgs, pattern, body) =
                (&class.cfgs, class.pattern(&self.owner), arm(index, class));
            quote!(#cfgs #pattern => { #body })
        });
        let scrutinee = &self.scrutinee;
        if declaration.classes.is_empty() {
            return quote!(match *#scrutinee {});
        }
        quote!(match #scrutinee { #(#arms)* })
    }
}

fn node_impl(
    input: &DeriveInput,
    host: &Host,
    declaration: &Declaration,
    paths: &Paths,
) -> TokenStream {
    let Paths { public, private } = paths;
    let mut generics = host.generics.clone();
    let id = declaration.id.clone().unwrap_or_else(|| {
        generics.params.push(parse_quote!(__Id));
        parse_quote!(__Id)
    });
    let edges = |class: &Class| -> Vec<_> {
        let fields = class.edges.iter().map(|&field| &class.fields[field]);
        fields.map(|field| (edges_of(field, paths), field.binding())).collect()
    };
    let class = host.dispatch(declaration, |index, _| {
        let class = class_ident(index);
        quote!(&#class)
    });
    let edge = host.dispatch(declaration, |_, class| {
        let arms = edges(class).into_iter().enumerate();
        let arms =
            arms.map(|(slot, (edges, field))| quote!(#slot => #edges::get(#field, __index),));
        quote!(match __slot { #(#arms)* _ => #private::None })
    });
    let for_each_edge = host.dispatch(declaration, |_, class| {
        let visits = edges(class).into_iter().enumerate().map(|(slot, (edges, field))| {
            quote!(#edges::for_each(#field, &mut |__id| __visit(#slot, __id));)
        });
        quote!(#(#visits)*)
    });
    let has_mirror =
        host.dispatch(declaration, |_, class| match views::mirrored_condition(class, paths) {
            Some(condition) => quote!(#condition.is_some()),
            None => quote!(false),
        });
    let access = if views::is_lent(input, declaration) {
        quote!(fn as_any(&self) -> #private::Option<&dyn #private::Any> { #private::Some(self) })
    } else {
        let copy = host.dispatch(declaration, |_, class| views::copy_to(input, class, paths));
        quote!(fn copy_to(&self, __slot: &mut dyn #private::Any) { #copy })
    };
    let (ty, (parameters, _, bounds)) = (&host.ty, generics.split_for_impl());
    quote! {
        #[automatically_derived]
        impl #parameters #public::Node<#id> for #ty #bounds {
            #[inline]
            fn class(&self) -> &'static #public::NodeClass { #class }
            #[inline]
            fn edge(&self, __slot: #private::usize, __index: #private::usize) -> #private::Option<#id> { #edge }
            #[inline]
            fn for_each_edge(&self, __visit: &mut dyn #private::FnMut(#private::usize, #id)) { #for_each_edge }
            #[inline]
            fn has_mirror(&self) -> #private::bool { #has_mirror }
            #[inline]
            #access
        }
    }
}
