//! Generates a node's reflection: a registered schema for each class, and access to its fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{DeriveInput, Ident, ext::IdentExt};

use super::class::{class_ident, edges_of};
use super::model::{Class, Declaration};
use crate::common::Paths;

/// Nothing for a node that borrows, or wraps one that it does not own: `Any` cannot hold it.
pub fn expand(input: &DeriveInput, declaration: &Declaration, paths: &Paths) -> TokenStream {
    let borrows = declaration.remote.is_some() || !input.generics.params.is_empty();
    if borrows || declaration.classes.is_empty() {
        return quote!();
    }
    let classes = declaration.classes.iter().enumerate();
    let schemas = classes.map(|(index, class)| schema(&input.ident, index, class, paths));
    let reflect_impl = reflect_impl(&input.ident, declaration, paths);
    quote!(#(#schemas)* #reflect_impl)
}

fn schema_ident(index: usize) -> Ident {
    format_ident!("__SCHEMA_{index}")
}

fn schema(owner: &Ident, index: usize, class: &Class, paths: &Paths) -> TokenStream {
    let Paths { public, private } = paths;
    let support = quote!(#public::reflect::__private);
    let (schema, class_static) = (schema_ident(index), class_ident(index));
    let names = [owner].into_iter().chain(&class.variant);
    let path: String = names.flat_map(|name| ["::".to_owned(), name.unraw().to_string()]).collect();
    let variant = class.variant.iter();
    let types = class.fields.iter().map(|field| &field.syntax.ty);
    let members = class.fields.iter().map(|field| &field.member);
    quote! {
        static #schema: #public::reflect::Schema = {
            use #support::Lacks as _;
            // Uses the import even in a node without fields.
            let _ = #support::Probe::<()>::NAME;
            #public::reflect::Schema::new(
                &#class_static,
                ::core::concat!(::core::module_path!(), #path),
                &[#(#support::field_type!(#support::Probe<#types>)),*],
                |__values| {
                    let __node = #owner #(::#variant)* { #(#members: __values.take()?),* };
                    #support::Probe::<#owner>::BOX.map(|__box| __box(__node))
                },
            )
        };
        #private::inventory::submit!(#support::Linked(&#schema));
    }
}

fn reflect_impl(owner: &Ident, declaration: &Declaration, paths: &Paths) -> TokenStream {
    let Paths { public, private } = paths;
    let dispatch = |arm: &dyn Fn(usize, &Class) -> TokenStream| {
        let arms = declaration.classes.iter().enumerate().map(|(index, class)| {
            let (pattern, body) = (class.pattern(&quote!(Self)), arm(index, class));
            quote!(#pattern => { #body })
        });
        quote!(match self { #(#arms)* })
    };
    let schema = dispatch(&|index, _| {
        let schema = schema_ident(index);
        quote!(&#schema)
    });
    let field = dispatch(&|_, class| {
        let (numbers, bindings) = (0..class.fields.len(), class.fields.iter().map(|f| f.binding()));
        quote!(match __index { #(#numbers => #private::Some(#bindings),)* _ => #private::None })
    });
    let edges = dispatch(&|_, class| {
        let visits = class.edges.iter().map(|&index| {
            let field = &class.fields[index];
            let (edges, field) = (edges_of(field, paths), field.binding());
            quote!(#edges::for_each_mut(#field, &mut |__id| __visit(__id));)
        });
        quote!(#(#visits)*)
    });
    let id = declaration.id.as_ref().map_or(quote!(()), |id| quote!(#id));
    let node = quote!(<Self as #public::Node<#id>>);
    quote! {
        #[automatically_derived]
        impl #public::reflect::Reflect for #owner {
            fn schema(&self) -> &'static #public::reflect::Schema { #schema }
            fn field(&self, __index: #private::usize) -> #private::Option<&dyn #private::Any> { #field }
            fn field_mut(&mut self, __index: #private::usize) -> #private::Option<&mut dyn #private::Any> { #field }
            fn visit_edges(&self, __visit: &mut dyn #private::FnMut(#private::usize, &dyn #private::Any)) {
                #node::for_each_edge(self, &mut |__slot, __id| __visit(__slot, &__id));
            }
            fn visit_edges_mut(&mut self, __visit: &mut dyn #private::FnMut(&mut dyn #private::Any)) { #edges }
            fn node_has_mirror(&self) -> #private::bool { #node::has_mirror(self) }
            fn copy_node_to(&self, __slot: &mut dyn #private::Any) { #node::copy_to(self, __slot); }
        }
    }
}
