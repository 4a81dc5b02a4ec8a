//! Generates the answers to the questions that the runtime passes through `copy_to`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::class::edges_of;
use super::model::{Class, Declaration, Field, Role, borrows};
use crate::common::Paths;

/// Statements that answer `__slot` from the bindings of the class's fields.
pub fn answers(class: &Class, declaration: &Declaration, paths: &Paths) -> TokenStream {
    let private = &paths.private;
    let edges = class.edges.iter().map(|&field| &class.fields[field]).enumerate();
    let lists = edges.filter(|(_, field)| !declaration.is_one_id(field));
    let offers: Vec<_> = lists
        .map(|(slot, field)| {
            let (edges, binding) = (edges_of(field, paths), field.binding());
            quote!(if #edges::HAS_HOLES { __query.offer(#slot, |__visit| #edges::for_each_place(#binding, __visit)); })
        })
        .collect();
    let holes = (!offers.is_empty()).then(|| {
        quote!(if let #private::Some(__query) = __slot.downcast_mut::<#private::HoleQuery>() { #(#offers)* })
    });
    let data = class.fields.iter().filter(|field| matches!(field.role, Role::Data { .. }));
    let parts: Option<Vec<_>> = data.map(|field| part(field, paths)).collect();
    let data = parts.filter(|parts| !parts.is_empty()).map(|parts| {
        quote! {
            if let #private::Some(__query) = __slot.downcast_mut::<#private::DataQuery>() {
                use #private::ways::*;
                __query.answer(&mut [#(#parts),*]);
            }
        }
    });
    let loan = super::loan::answer(class, paths);
    quote!(#loan #holes #data)
}

/// `None` if no copy of the field can outlive the node.
fn part(field: &Field, Paths { private, .. }: &Paths) -> Option<TokenStream> {
    let binding = field.binding();
    let (mut ty, mut value) = (&field.syntax.ty, quote!(#binding));
    loop {
        (ty, value) = match ty {
            Type::Group(inner) => (&*inner.elem, value),
            Type::Reference(inner) => (&*inner.elem, quote!(&**#value)),
            _ if borrows(ty) => return None,
            _ => return Some(quote!((&&&&&&#private::ways::Keyed(#value)).__part())),
        };
    }
}
