//! `#[derive(Edges)]`: a struct or an enum that holds ids, as the field of a node.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Data, DeriveInput, Fields, Ident, Member, Meta, Type, parse_quote};

use super::class::{holds_ids, with_lifetimes};
use super::model::{innermost, member_name, same_type};
use super::validate::spell_out_self;
use crate::common::Paths;
use crate::errors::Errors;
use crate::options::Syntax;
use crate::quiet::{generated, generated_generics, speaks_of_deprecation};
use crate::refusal::Place;

const SYNTAX: Syntax = Syntax { attribute: "edges", examples: &["id = Id"], synonyms: &[] };

/// A struct, or one variant of an enum.
struct Record {
    path: TokenStream,
    edges: Vec<(Member, Type)>,
    /// The fields that are taken for data without saying so.
    undeclared: Vec<(Member, Type)>,
    has_data: bool,
}

pub fn derive(item: TokenStream) -> syn::Result<TokenStream> {
    let input: DeriveInput = syn::parse2(item)?;
    let (paths, mut errors) = (Paths::find(), Errors::default());
    let id = id_type(&input, &mut errors);
    let (name, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
    let owner: Type = parse_quote!(#name #arguments);
    let mut record =
        |path, fields| Record::new(path, &spell_out_self(fields, &owner), id.as_ref(), &mut errors);
    let records: Vec<_> = match &input.data {
        Data::Struct(data) => vec![record(quote!(Self), &data.fields)],
        Data::Enum(data) => {
            let variants = data.variants.iter().map(|variant| (&variant.ident, &variant.fields));
            variants.map(|(name, fields)| record(quote!(Self::#name), fields)).collect()
        }
        Data::Union(data) => {
            let message = "`Edges` cannot be derived for a union: use a struct or an enum";
            return Err(syn::Error::new_spanned(data.union_token, message));
        }
    };
    let Some(id) = id else {
        let stand_in = stand_in(&input, &paths);
        return Ok(quote!(#errors #stand_in));
    };
    let checks = records.iter().flat_map(|record| record.checks(&id, &paths));
    let implementation = implement(&input, &records, &id, &paths);
    let items = quote!(#(#checks)* #implementation);
    let items = if speaks_of_deprecation(&input) { generated(items) } else { items };
    Ok(quote!(#errors #items))
}

fn own(attributes: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attributes.iter().filter(|attribute| attribute.path().is_ident("edges"))
}

fn id_type(input: &DeriveInput, errors: &mut Errors) -> Option<Type> {
    let mut parameters = input.generics.params.iter();
    if let Some(parameter) = parameters.find(|own| !matches!(own, syn::GenericParam::Lifetime(_))) {
        errors.at(parameter, "`Edges` cannot be derived for a generic type: implement it by hand");
        return None;
    }
    let lists = own(&input.attrs).filter_map(|attribute| attribute.meta.require_list().ok());
    let options = lists.map(|list| &list.tokens);
    let given = SYNTAX.split(quote!(#(#options),*), errors).pop();
    if given.is_none() && errors.count() == 0 {
        errors.at(
            &input.ident,
            "name the type of the node ids that this holds: `#[edges(id = ...)]`",
        );
    }
    errors.keep(given?.value())
}

impl Record {
    fn new(path: TokenStream, fields: &Fields, id: Option<&Type>, errors: &mut Errors) -> Self {
        let (mut edges, mut undeclared) = (Vec::new(), Vec::new());
        for (field, member) in fields.iter().zip(fields.members()) {
            let entry = (member, field.ty.clone());
            match own(&field.attrs).next().map(|attribute| &attribute.meta) {
                None if id.is_some_and(|id| same_type(innermost(&field.ty), id)) => edges.push(entry),
                None => undeclared.push(entry),
                Some(Meta::Path(_)) => edges.push(entry),
                Some(Meta::List(list)) if list.tokens.to_string() == "data" => {}
                Some(other) => errors.at(other, "a field is marked `#[edges]` if it holds edges, or `#[edges(data)]` if it only seems to"),
            }
        }
        Self { path, has_data: edges.len() < fields.len(), edges, undeclared }
    }

    fn checks(&self, id: &Type, paths: &Paths) -> Vec<TokenStream> {
        let private = &paths.private;
        let check = |(member, ty): &(Member, Type)| {
            let (name, holds_ids) = (member_name(member), holds_ids(ty, Some(id), paths));
            let refusal = Place::of(ty).refuse(format!(
                "`{name}` holds node ids: mark it `#[edges]`, or `#[edges(data)]` if it is no edge"
            ));
            quote!(const _: () = { use #private::NoIds as _; if #holds_ids { #refusal } };)
        };
        self.undeclared.iter().map(check).collect()
    }

    /// `<FieldType as Edges<Id, _>>` for each edge field.
    fn impls(&self, id: &Type, Paths { public, .. }: &Paths) -> Vec<TokenStream> {
        let types = self.edges.iter().map(|(_, ty)| with_lifetimes(ty, "'_"));
        types.map(|ty| quote_spanned!(ty.span()=> <#ty as #public::Edges<#id, _>>)).collect()
    }
}

fn implement(input: &DeriveInput, records: &[Record], id: &Type, paths: &Paths) -> TokenStream {
    let Paths { public, private } = paths;
    let dispatch = |visit: &dyn Fn(&TokenStream, &Ident) -> TokenStream| {
        let arms = records.iter().map(|record| {
            let (path, members) = (&record.path, record.edges.iter().map(|(member, _)| member));
            let binding = |index| format_ident!("_field_{index}", span = Span::mixed_site());
            let (bindings, impls): (Vec<_>, _) =
                ((0..record.edges.len()).map(binding).collect(), record.impls(id, paths));
            let visits = impls.iter().zip(&bindings).map(|(edges, field)| visit(edges, field));
            quote!(#path { #(#members: #bindings,)* .. } => { #(#visits;)* })
        });
        if records.is_empty() { quote!(match *self {}) } else { quote!(match self { #(#arms)* }) }
    };
    let for_each = dispatch(&|edges, field| quote!(#edges::for_each(#field, __visit)));
    let for_each_mut = dispatch(&|edges, field| quote!(#edges::for_each_mut(#field, __visit)));
    let for_each_place = dispatch(
        &|edges, field| quote!(#private::places(#edges::KIND, __visit, |__visit| #edges::for_each_place(#field, __visit))),
    );
    let impls: Vec<_> = records.iter().map(|record| record.impls(id, paths)).collect();
    let all = impls.concat();
    let holds_data = match (records, all.as_slice()) {
        ([record], [only]) if !record.has_data => quote!(#only::HOLDS_DATA),
        _ => quote!(true),
    };
    let generics = generated_generics(input.generics.clone());
    let (name, (parameters, arguments, bounds)) = (&input.ident, generics.split_for_impl());
    let kind = quote!(#public::FieldKind);
    quote! {
        #[automatically_derived]
        impl #parameters #public::Edges<#id> for #name #arguments #bounds {
            const KIND: #kind = #private::derived_kind(&[#(&[#(#impls::KIND),*]),*]);
            const HAS_HOLES: #private::bool = ::core::matches!(<Self as #public::Edges<#id>>::KIND, #kind::InputList)
                & (false #(| #all::HAS_HOLES | ::core::matches!(#all::KIND, #kind::OptionalInput))*);
            const HOLDS_DATA: #private::bool = #holds_data;
            fn for_each_place(&self, __visit: &mut dyn #private::FnMut(#private::bool)) { #for_each_place }
            #[inline]
            fn for_each(&self, __visit: &mut dyn #private::FnMut(#id)) { #for_each }
            #[inline]
            fn for_each_mut(&mut self, __visit: &mut dyn #private::FnMut(&mut #id)) { #for_each_mut }
        }
    }
}

/// Keeps the nodes that hold the type from echoing a mistake in it.
fn stand_in(input: &DeriveInput, Paths { public, private }: &Paths) -> TokenStream {
    let mut generics = input.generics.clone();
    generics.params.push(parse_quote!(__Id));
    let ((parameters, ..), (_, arguments, bounds)) =
        (generics.split_for_impl(), input.generics.split_for_impl());
    let name = &input.ident;
    quote! {
        impl #parameters #public::Edges<__Id> for #name #arguments #bounds {
            fn for_each(&self, _: &mut dyn #private::FnMut(__Id)) {}
            fn for_each_mut(&mut self, _: &mut dyn #private::FnMut(&mut __Id)) {}
        }
    }
}
