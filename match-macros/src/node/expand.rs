//! Generates the implementation of `Node` for a checked declaration.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, parse_quote};

use super::class::{class_ident, edges_of, family, id_alias, statics};
use super::host::Host;
use super::model::{Class, Declaration};
use super::{queries, views};
use crate::common::Paths;
use crate::quiet::undeprecated;

pub fn declaration(input: &DeriveInput, declaration: &Declaration, paths: &Paths) -> TokenStream {
    if !declaration.is_supported {
        return quote!(#input);
    }
    let declared = declaration.remote.is_none().then_some(input);
    let items = undeprecated(input, items(input, declaration, paths), paths);
    quote!(#declared #items)
}

/// All that goes beside the declaration.
pub fn items(input: &DeriveInput, declaration: &Declaration, paths: &Paths) -> TokenStream {
    let host = Host::new(input, declaration);
    let indices = 0..declaration.classes.len();
    let statics = indices.clone().map(|index| statics(index, declaration, paths));
    let family = family(declaration, paths);
    let types = declaration.classes.iter().map(|class| views::node_type(input, class));
    let type_impls =
        indices.map(|index| views::node_type_impl(input, &host, index, declaration, paths));
    let node_impl = node_impl(input, &host, declaration, paths);
    let id_alias = id_alias(declaration, paths);
    let reflection = super::reflect::expand(input, declaration, paths);
    let drafts = super::draft::expand(input, declaration, paths);
    let wrapper = &host.wrapper;
    quote! {
        #wrapper
        #(#types)*
        const _: () = {
            #id_alias
            #(#statics)*
            #family
            #(#type_impls)*
            #node_impl
            #reflection
            #drafts
        };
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
        let visits = class.edges.iter().enumerate().map(|(slot, &field)| {
            let field = &class.fields[field];
            let (edges, binding) = (edges_of(field, paths), field.binding());
            if declaration.is_one_id(field) {
                quote!(let &__id: &__CheckedId = #binding; __visit(#slot, __id);)
            } else {
                quote!(#edges::for_each(#binding, &mut |__id| __visit(#slot, __id));)
            }
        });
        quote!(#(#visits)*)
    });
    let has_mirror =
        host.dispatch(declaration, |_, class| match views::mirrored_condition(class, paths) {
            Some(condition) => quote!(#condition.is_some()),
            None => quote!(false),
        });
    let is_lent = views::is_lent(input, declaration);
    let as_any = is_lent.then(|| {
        quote!(#[inline] fn as_any(&self) -> #private::Option<&dyn #private::Any> { #private::Some(self) })
    });
    let copy_to = host.dispatch(declaration, |index, class| {
        let (reader, answers) =
            (views::reader_ident(index), queries::answers(class, declaration, paths));
        if is_lent { answers } else { quote!(#reader(self, __slot); #answers) }
    });
    let read = match &host.open {
        Some(open) if !is_lent => quote! {
            if let #private::Some(__reader) = __reader.downcast_ref::<fn(&#open, &mut dyn #private::Any)>() {
                __reader(self, __slot);
            }
            true
        },
        _ => quote!(#is_lent),
    };
    let (ty, (parameters, _, bounds)) = (&host.ty, generics.split_for_impl());
    quote! {
        #[automatically_derived]
        impl #parameters #public::Node<#id> for #ty #bounds {
            #[inline(always)]
            fn class(&self) -> &'static #public::NodeClass { #class }
            #[inline]
            fn edge(&self, __slot: #private::usize, __index: #private::usize) -> #private::Option<#id> { #edge }
            #[inline(always)]
            fn for_each_edge(&self, __visit: &mut dyn #private::FnMut(#private::usize, #id)) { #for_each_edge }
            #[inline]
            fn has_mirror(&self) -> #private::bool { #has_mirror }
            #as_any
            fn copy_to(&self, __slot: &mut dyn #private::Any) { #copy_to }
            #[inline(always)]
            fn __read(&self, __reader: &dyn #private::Any, __slot: &mut dyn #private::Any) -> #private::bool { #read }
        }
    }
}
