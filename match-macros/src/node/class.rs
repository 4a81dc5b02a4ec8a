//! Generates a node's static class, and the checks that need the types of its fields.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Ident, Type, ext::IdentExt};

use super::model::{Access, Class, Declaration, Field, Role};
use crate::common::{Paths, option};
use crate::refusal::{Place, checked};
use crate::tokens::tidy;

pub fn class_ident(index: usize) -> Ident {
    format_ident!("__CLASS_{index}")
}

pub fn shape_ident(index: usize) -> Ident {
    format_ident!("__SHAPE_{index}")
}

/// The constant that lists the class's data fields, each with whether it holds ids after all.
pub fn strays_ident(index: usize) -> Ident {
    format_ident!("__STRAYS_{index}")
}

/// `<FieldType as Edges<Id, _>>`, spanned so that a wrong type is reported once, at the field.
pub fn edges_of(field: &Field, paths: &Paths) -> TokenStream {
    let (ty, public, id) =
        (with_lifetimes(&field.syntax.ty, "'_"), &paths.public, quote!(__CheckedId));
    quote_spanned!(field.syntax.ty.span()=> <#ty as #public::Edges<#id, _>>)
}

/// Declares the id type for [`edges_of`]. One that was read off a field must be a `GraphId`.
pub fn id_alias(declaration: &Declaration, paths: &Paths) -> Option<TokenStream> {
    let id = declaration.id.as_ref()?;
    if !declaration.id_is_inferred {
        return Some(quote!(type __CheckedId = #id;));
    }
    let message = format!(
        "`{0}` is not a node id: if this field is data, take it out of `inputs(...)`; if `{0}` is \
         your id type, write `impl GraphId for {0} {{}}`, or add the option `id = {0}`",
        tidy(id)
    );
    let ty =
        checked(id, Place::of(id).require(quote!(Is::<#id>::GRAPH_ID), &message, paths), paths);
    Some(quote!(type __CheckedId = #ty;))
}

pub fn statics(index: usize, declaration: &Declaration, paths: &Paths) -> TokenStream {
    let Paths { public, private } = paths;
    let class = &declaration.classes[index];
    let Class { phi, inputs, shareable, terminator, .. } = class;
    let (shape_ident, class_ident) = (shape_ident(index), class_ident(index));
    let name = class.name.unraw().to_string();
    let edges = class.edges.iter().enumerate().map(|(slot, &field)| {
        let field = &class.fields[field];
        let (name, edges) = (field.name(), edges_of(field, paths));
        let access = variant_of(field.access);
        let timing = field.timing.map(|timing| format_ident!("{}", timing.name())).into_iter();
        let holes = (!declaration.is_one_id(field)).then(|| quote!(.with_contents(#edges::HAS_HOLES, #edges::HOLDS_DATA)));
        quote!(#public::Field::edge(#name, #edges::KIND, #public::Access::#access, #slot) #(.#timing())* #holes)
    });
    let fields = class.fields.iter().map(|field| {
        let name = field.name();
        match field.role {
            Role::Edge { slot } => quote!(__EDGES[#slot]),
            Role::Region => quote!(#public::Field::other(#name, #public::FieldKind::Region)),
            Role::Data { .. } => quote!(#public::Field::other(#name, #public::FieldKind::Data)),
        }
    });
    let effect = variant_of(class.effect);
    let (results, view_of) = (option(class.results, paths), option(class.view_of, paths));
    let (commutative, mirror) = (class.commutative.is_some(), class.mirror.is_some());
    let in_place = class.fields.iter().any(|field| field.access == Access::InPlace);
    let associative = class.associative.is_some();
    let checks = checks(index, declaration, paths);
    quote! {
        const #shape_ident: #private::Shape = {
            const __EDGES: &[#public::Field] = &[#(#edges),*];
            #private::Shape {
                name: #name,
                module: ::core::module_path!(),
                fields: &[#(#fields),*],
                edges: __EDGES,
                inputs: #inputs,
                effect: #public::Effect::#effect,
                results: #results,
                view_of: #view_of,
                family: __family,
                flags: #private::Flags {
                    commutative: #commutative,
                    mirror: #mirror,
                    shareable: #shareable,
                    terminator: #terminator,
                    in_place: #in_place,
                    phi: #phi,
                    associative: #associative,
                    has_special_edges: #phi | #public::Field::any_is_special(__EDGES),
                },
            }
        };
        static #class_ident: #public::NodeClass = #public::NodeClass::new(#shape_ident);
        #(#checks)*
    }
}

/// The function that each `Shape::family` of a declaration points to.
pub fn family(declaration: &Declaration, Paths { public, .. }: &Paths) -> TokenStream {
    let members = (0..declaration.classes.len()).map(class_ident);
    quote! {
        fn __family() -> &'static [&'static #public::NodeClass] {
            static __MEMBERS: &[&#public::NodeClass] = &[#(&#members),*];
            __MEMBERS
        }
    }
}

fn variant_of(value: impl std::fmt::Debug) -> Ident {
    Ident::new(&format!("{value:?}"), Span::call_site())
}

fn checks(index: usize, declaration: &Declaration, paths: &Paths) -> Vec<TokenStream> {
    if declaration.has_errors {
        return Vec::new();
    }
    let (Paths { public, private }, class) = (paths, &declaration.classes[index]);
    let (shape, strays) = (shape_ident(index), strays_ident(index));
    let undeclared =
        class.fields.iter().filter(|field| field.role == Role::Data { declared: false });
    let probes = undeclared.clone().map(|field| {
        let (name, holds_ids) =
            (field.name(), holds_ids(&field.syntax.ty, declaration.id.as_ref(), paths));
        quote!((#name, #holds_ids))
    });
    let refusals = undeclared.enumerate().map(|(index, field)| {
        let at = field.syntax.ident.as_ref().map_or(Place::of(&field.syntax.ty), Place::of);
        at.check(quote!(check_data(#strays, #index)), "", paths)
    });
    let mut checks = vec![
        quote!(const #strays: &[(&#private::str, #private::bool)] = { use #private::NoIds as _; &[#(#probes),*] };),
        quote!(const _: () = { #(#refusals)* };),
    ];
    let swap = class.commutative.or(class.mirror.as_ref().map(|_| class.name.span()));
    checks.extend(swap.or(class.associative).map(|span| {
        let verb = if swap.is_some() { "swap" } else { "be regrouped" };
        let message =
            format!("only two single inputs can {verb}, but one of these is a list or optional");
        quote_spanned! {span=>
            const _: () = match (#shape.edges[0].kind(), #shape.edges[1].kind()) {
                (#public::FieldKind::Input, #public::FieldKind::Input) => {}
                _ => ::core::panic!(#message),
            };
        }
    }));
    checks
}

/// Whether the field's type, or a part of it, holds ids.
pub fn holds_ids(ty: &Type, id: Option<&Type>, Paths { private, .. }: &Paths) -> TokenStream {
    let ty = with_lifetimes(ty, "'static");
    let mut parts = TypeParts(Vec::new());
    parts.visit_type(&ty);
    let probes = parts.0.iter().flat_map(|part| {
        let own = id.into_iter().flat_map(move |id| {
            [quote!(#private::OwnId::<#part, #id>), quote!(#private::OwnEdges::<#part, #id>)]
        });
        // An alias hides its members from the macro, so rustc is asked about each place.
        let members = (0..3_usize).flat_map(move |place| {
            let own = id.map(|id| quote!(#private::OwnIdAt::<#part, #id, #place>));
            own.into_iter().chain([quote!(#private::AnyIdAt::<#part, #place>)])
        });
        own.chain([quote!(#private::AnyId::<#part>)]).chain(members)
    });
    quote!(#(#probes::HOLDS_IDS)|*)
}

/// The named types that a type is built from, itself included.
struct TypeParts(Vec<TokenStream>);

impl Visit<'_> for TypeParts {
    fn visit_type(&mut self, ty: &Type) {
        if matches!(ty, Type::Path(_)) {
            self.0.push(ty.to_token_stream());
        }
        // A function's or a trait object's arguments are not stored in the field.
        if matches!(ty, Type::Path(_) | Type::Tuple(_)) || super::model::element(ty).is_some() {
            syn::visit::visit_type(self, ty);
        }
        if self.0.is_empty() {
            self.0.push(quote!(()));
        }
    }
}

pub fn with_lifetimes(ty: &Type, replacement: &str) -> Type {
    struct Replace<'a>(&'a str);
    impl VisitMut for Replace<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            if matches!(ty, Type::Path(_) | Type::Tuple(_)) || super::model::element(ty).is_some() {
                syn::visit_mut::visit_type_mut(self, ty);
            }
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
            if lifetime.ident != "static" {
                *lifetime = syn::Lifetime::new(self.0, lifetime.span());
            }
        }
    }
    let mut ty = ty.clone();
    Replace(replacement).visit_type_mut(&mut ty);
    ty
}
