//! `#[matchable_node(transparent)]`: an enum whose variants each wrap one matchable node.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput};

use super::options::Options;
use super::validate::refuse_variant_options;
use crate::common::Paths;
use crate::errors::Errors;
use crate::quiet::{generated_generics, undeprecated};

pub fn expand(
    input: &DeriveInput,
    options: &Options,
    paths: &Paths,
    errors: &mut Errors,
) -> TokenStream {
    let Paths { public, private } = paths;
    let (Data::Enum(data), Some(id), None) = (&input.data, &options.id, &options.remote) else {
        let message = "`transparent` goes on an enum of this crate, together with `id = ...`";
        errors.push(syn::Error::new(options.span("transparent"), message));
        return quote!(#input);
    };
    let before = errors.count();
    refuse_variant_options(options, errors);
    for variant in data.variants.iter().filter(|variant| variant.fields.len() != 1) {
        errors.at(variant, "a variant of a `transparent` enum holds exactly one node");
    }
    if errors.count() > before {
        return quote!(#input);
    }
    let forward = |method: TokenStream, arguments: TokenStream| {
        let arms = data.variants.iter().map(|variant| {
            let (name, member) = (&variant.ident, variant.fields.members());
            let ty = variant.fields.iter().map(|field| &field.ty);
            quote!(Self::#name { #(#member)*: ref __node } => <#(#ty)* as #public::Node<#id>>::#method(__node, #arguments),)
        });
        quote!(match *self { #(#arms)* })
    };
    let class = forward(quote!(class), quote!());
    let edge = forward(quote!(edge), quote!(__slot, __index));
    let for_each_edge = forward(quote!(for_each_edge), quote!(__visit));
    let has_mirror = forward(quote!(has_mirror), quote!());
    let as_any = forward(quote!(as_any), quote!());
    let lend = forward(quote!(lend), quote!());
    let copy_to = forward(quote!(copy_to), quote!(__slot));
    let read = forward(quote!(__read), quote!(__reader, __slot));
    let generics = generated_generics(input.generics.clone());
    let (ident, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    let implementation = quote! {
        #[automatically_derived]
        impl #parameters #public::Node<#id> for #ident #arguments #bounds {
            #[inline(always)]
            fn class(&self) -> &'static #public::NodeClass { #class }
            #[inline]
            fn edge(&self, __slot: #private::usize, __index: #private::usize) -> #private::Option<#id> { #edge }
            #[inline(always)]
            fn for_each_edge(&self, __visit: &mut dyn #private::FnMut(#private::usize, #id)) { #for_each_edge }
            #[inline]
            fn has_mirror(&self) -> #private::bool { #has_mirror }
            #[inline]
            fn as_any(&self) -> #private::Option<&dyn #private::Any> { #as_any }
            #[inline]
            fn lend<'__node>(&self) -> #private::Option<&'__node dyn #private::Any> where Self: '__node { #lend }
            #[inline]
            fn copy_to(&self, __slot: &mut dyn #private::Any) { #copy_to }
            #[inline(always)]
            fn __read(&self, __reader: &dyn #private::Any, __slot: &mut dyn #private::Any) -> #private::bool { #read }
        }
    };
    let implementation = undeprecated(input, implementation, paths);
    quote!(#input #implementation)
}
