//! `#[node_group]`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Field, Fields, Ident, ItemEnum, Token, parenthesized};

use crate::common::{Errors, Paths, cfgs, node_type_ident};

pub fn node_group(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(mut group) = syn::parse2::<ItemEnum>(item.clone()) else {
        let message = "`#[node_group]` goes on an enum whose variants name the members";
        errors.push(syn::Error::new(Span::call_site(), message));
        return quote!(#errors #item);
    };
    let fields = errors.keep(shared_fields.parse2(options)).unwrap_or_default();
    if group.variants.is_empty() {
        errors.at(&group.ident, "a group needs at least one member");
    }
    let members: Vec<_> =
        group.variants.iter_mut().map(|variant| member(variant, &mut errors)).collect();
    let expansion = expand(&group, &members, &fields, &Paths::find());
    quote!(#errors #expansion)
}

fn shared_fields(input: ParseStream) -> syn::Result<Vec<Field>> {
    if input.is_empty() {
        return Ok(Vec::new());
    }
    let option: Ident = input.parse()?;
    if option != "fields" {
        return Err(syn::Error::new(option.span(), "the only option is `fields(name: Type, ...)`"));
    }
    let list;
    parenthesized!(list in input);
    let fields = list.parse_terminated(Field::parse_named, Token![,])?;
    input.parse::<Option<Token![,]>>()?;
    match fields.iter().find(|field| field.ident.as_ref().is_some_and(|name| name == "kind")) {
        Some(field) => {
            Err(syn::Error::new_spanned(&field.ident, "`kind` already says which member matched"))
        }
        None => Ok(fields.into_iter().collect()),
    }
}

/// The member's node type. The variant is left without fields.
fn member(variant: &mut syn::Variant, errors: &mut Errors) -> TokenStream {
    let fields = std::mem::replace(&mut variant.fields, Fields::Unit);
    if fields.len() > 1 {
        errors.at(&fields, "a member is written `Add`, or `Add(path::to::AddNode)`");
    }
    match fields.into_iter().next() {
        Some(Field { ty, .. }) => quote!(#ty),
        None => {
            let ty = node_type_ident(&variant.ident);
            quote!(#ty)
        }
    }
}

fn expand(
    group: &ItemEnum,
    members: &[TokenStream],
    fields: &[Field],
    paths: &Paths,
) -> TokenStream {
    let Paths { public, private } = paths;
    let ItemEnum { vis, ident, .. } = group;
    let node = node_type_ident(ident);
    let doc = format!("A member of the group [`{ident}`], with the fields that all members have.");
    let names: Vec<_> = fields.iter().map(|field| &field.ident).collect();
    let types = fields.iter().map(|field| &field.ty);
    let members = group.variants.iter().zip(members).map(|(variant, ty)| {
        let member = quote_spanned!(ty.span()=> <#ty as #public::NodeType>);
        (cfgs(&variant.attrs), &variant.ident, member)
    });
    let kinds = members.clone().map(|(cfgs, _, member)| quote!(#cfgs #member::KINDS));
    let views = members.map(|(cfgs, variant, member)| {
        quote! {
            #cfgs
            if #member::KINDS.contains(__class) {
                let __member = #member::view(__node, __swapped)?;
                return #private::Some(#private::View::Copied(Self {
                    kind: #ident::#variant,
                    #(#names: #private::Clone::clone(&__member.#names),)*
                }));
            }
        }
    });
    quote! {
        #group
        #[doc = #doc]
        #[allow(dead_code)]
        #vis struct #node {
            /// Which member matched.
            pub kind: #ident,
            #(#[doc = "The member's field of this name."] pub #names: #types,)*
        }
        #[automatically_derived]
        impl #public::NodeType for #node {
            type Ref<'a> = #private::View<'a, Self>;
            const KINDS: #private::Kinds = #private::Kinds::Any(&[#(#kinds),*]);
            #[inline]
            fn view<'a, __Id, __N: #public::Node<__Id> + 'a>(
                __node: &__N,
                __swapped: #private::bool,
            ) -> #private::Option<Self::Ref<'a>> {
                let __class = __node.class();
                #(#views)*
                #private::None
            }
        }
    }
}
