//! Lets field patterns read a variant's lists, strings and borrowed fields where they lie.
//!
//! No borrow can leave `dyn Node`, so the pattern's code goes in, through `copy_to`.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, GenericArgument, Ident, Lifetime, Member, PathArguments, Type};

use super::model::{Class, Field, Role, borrows};
use super::views::is_copied;
use crate::common::{Paths, node_type_ident};
use crate::quiet::generated;
use crate::tokens::{bare, has_word, map_lifetimes};

/// Whether patterns read the class's fields in place, and not from a copy.
fn lends(class: &Class) -> bool {
    let is_worth_it = |field: &Field| {
        let ty = field.syntax.ty.to_token_stream();
        let allocates = ["Vec", "String", "Box"].iter().any(|name| has_word(ty.clone(), name));
        is_lendable(field) && (allocates || borrows(&field.syntax.ty))
    };
    // The mirror of a node is a copy.
    class.variant.is_some() && class.mirror.is_none() && class.fields.iter().any(is_worth_it)
}

/// Whether field patterns can read `field`.
pub fn is_readable(class: &Class, field: &Field) -> bool {
    is_copied(class, field) || (lends(class) && is_lendable(field))
}

fn is_lendable(field: &Field) -> bool {
    matches!(field.role, Role::Data { .. }) && is_covariant(&field.syntax.ty)
}

/// Whether its spelling shows that its lifetimes can be shortened.
fn is_covariant(ty: &Type) -> bool {
    match bare(ty) {
        _ if !borrows(ty) => true,
        Type::Reference(to) => to.mutability.is_none() && is_covariant(&to.elem),
        Type::Slice(slice) => is_covariant(&slice.elem),
        Type::Array(array) => is_covariant(&array.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_covariant),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| {
            let PathArguments::AngleBracketed(arguments) = &last.arguments else { return false };
            match (&*last.ident.to_string(), arguments.args.last()) {
                ("Option" | "Vec" | "Box", Some(GenericArgument::Type(inner))) => {
                    is_covariant(inner)
                }
                ("Cow", Some(GenericArgument::Type(inner))) => !borrows(inner),
                _ => false,
            }
        }),
        _ => false,
    }
}

fn names(class: &Class) -> [Ident; 2] {
    ["Fields", "Loan"].map(|kind| {
        format_ident!("__{}{kind}", node_type_ident(&class.name), span = Span::call_site())
    })
}

/// The struct of lent fields, and the `__inspect` that hides the runtime's.
pub fn items(input: &DeriveInput, class: &Class, paths: &Paths) -> Option<TokenStream> {
    lends(class).then_some(())?;
    let (Paths { public, private }, [fields, loan]) = (paths, names(class));
    let (vis, node) = (&input.vis, node_type_ident(&class.name));
    let types = class.fields.iter().map(|field| {
        let ty = map_lifetimes(&field.syntax.ty, |_| Lifetime::new("'__lent", Span::call_site()));
        let ty = if is_readable(class, field) {
            quote!(#private::Lent<'__lent, #ty>)
        } else {
            quote!(())
        };
        let name = field.syntax.ident.iter();
        quote!(pub #(#name:)* #ty)
    });
    let is_tuple = matches!(class.fields[0].member, Member::Unnamed(_));
    let body = if is_tuple { quote!((#(#types),*);) } else { quote!({ #(#types),* }) };
    Some(generated(quote! {
        #vis struct #fields<'__lent> #body

        struct #loan(#private::Box<dyn #private::Fn(&#fields<'_>) -> #private::Answer>, #private::Answer);

        impl #node {
            #[doc(hidden)]
            #vis fn __inspect<__Id, __R: 'static>(
                __node: &impl #public::Node<__Id>,
                _: #private::bool,
                __read: impl #private::Fn(&#fields<'_>) -> #private::Option<__R> + 'static,
            ) -> #private::Option<__R> {
                let mut __loan = #loan(#private::Box::new(move |__fields| #private::boxed(__read(__fields))), #private::None);
                __node.copy_to(&mut __loan);
                #private::unboxed(__loan.1)
            }
        }
    }))
}

/// The statement of `copy_to` that runs a pattern's code.
pub fn answer(class: &Class, Paths { private, .. }: &Paths) -> Option<TokenStream> {
    lends(class).then_some(())?;
    let [fields, loan] = names(class);
    let lent = class.fields.iter().map(|field| {
        let (member, binding) = (&field.member, field.binding());
        if is_readable(class, field) {
            quote!(#member: #private::Lent(#binding))
        } else {
            quote!(#member: ())
        }
    });
    Some(quote! {
        if let #private::Some(__loan) = __slot.downcast_mut::<#loan>() {
            __loan.1 = __loan.0(&#fields { #(#lent),* });
        }
    })
}
