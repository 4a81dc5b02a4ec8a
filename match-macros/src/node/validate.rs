//! Checks a declaration's options against its fields.

use proc_macro2::Span;
use quote::{ToTokens, format_ident};
use syn::{Attribute, Data, DeriveInput, Fields, Ident, Type, ext::IdentExt, parse_quote};

use super::field_table::FieldTable;
use super::flags::{check_binary, check_flags, effect};
use super::model::{Access, Class, Declaration, Role, Timing, element, innermost, same_type};
use super::options::Options;
use crate::common::node_type_ident;
use crate::errors::Errors;
use crate::tokens::{mentions, without_self};

const TYPE_OPTIONS: [&str; 4] = ["id", "remote", "transparent", "tree"];

/// Also takes the `#[node]` attributes off the variants.
pub fn declaration(input: &mut DeriveInput, options: Options, errors: &mut Errors) -> Declaration {
    let before = errors.count();
    let is_supported = check_generics(input, errors);
    let declared_id: Option<Type> = options.id.as_ref().map(|path| parse_quote!(#path));
    let owner = options.remote.clone().unwrap_or_else(|| input.ident.clone().into());
    let (_, arguments, _) = input.generics.split_for_impl();
    let owner: Type = parse_quote!(#owner #arguments);
    let mut classes = Vec::new();
    match &mut input.data {
        Data::Struct(data) => {
            let name = without_node_suffix(&input.ident);
            classes.push(class(
                name,
                &spell_out_self(&data.fields, &owner),
                &options,
                None,
                errors,
            ));
        }
        Data::Enum(data) => {
            refuse_variant_options(&options, errors);
            for variant in &mut data.variants {
                let mut own = take_variant_options(&mut variant.attrs, errors);
                own.incomplete |= declared_id.is_none() && own.inputs.is_none();
                let name = variant.ident.clone();
                let fields = spell_out_self(&variant.fields, &owner);
                let mut class = class(name, &fields, &own, declared_id.as_ref(), errors);
                class.variant = Some(variant.ident.clone());
                check_unique(&mut class, &classes, errors);
                classes.push(class);
            }
            if declared_id.is_none() && !options.incomplete {
                let message =
                    "name the type of this enum's node ids: `#[matchable_node(id = ...)]`";
                errors.at(&input.ident, message);
            }
        }
        Data::Union(_) => {}
    }
    let first_edge = classes.iter().find_map(|class| Some(&class.fields[*class.edges.first()?]));
    Declaration {
        id_is_inferred: declared_id.is_none(),
        id: declared_id.or(first_edge.map(|field| innermost(&field.syntax.ty).clone())),
        has_errors: options.incomplete || errors.count() > before,
        remote: options.remote,
        classes,
        is_supported,
    }
}

/// The fields' types are repeated in generated items, where `Self` is another type or none.
pub fn spell_out_self(fields: &Fields, owner: &Type) -> Fields {
    let mut fields = fields.clone();
    for field in fields.iter_mut().filter(|field| mentions_self(&field.ty)) {
        if let Ok(ty) = syn::parse2(without_self(&field.ty, owner)) {
            field.ty = ty;
        }
    }
    fields
}

fn mentions_self(ty: &Type) -> bool {
    mentions(ty.to_token_stream(), &Ident::new("Self", Span::call_site()))
}

/// Renames a class that has the name of an earlier one, so that its types do not clash too.
fn check_unique(class: &mut Class, earlier: &[Class], errors: &mut Errors) {
    let key = |class: &Class| node_type_ident(&class.name);
    if earlier.iter().any(|other| key(other) == key(class)) {
        let name = &class.name;
        errors
            .at(name, format!("another variant has the pattern name `{name}`: rename one of them"));
        class.name = format_ident!("{name}{}", earlier.len());
    }
}

pub fn refuse_variant_options(options: &Options, errors: &mut Errors) {
    for name in options.given.iter().filter(|name| !is_type_option(name)) {
        errors.at(name, format!("`{name}` describes one variant: put it in `#[node(...)]` there"));
    }
}

fn is_type_option(name: &Ident) -> bool {
    TYPE_OPTIONS.iter().any(|option| name == option)
}

fn check_generics(input: &DeriveInput, errors: &mut Errors) -> bool {
    let is_enum = matches!(input.data, Data::Enum(_));
    let is_allowed =
        |parameter: &&_| is_enum && matches!(parameter, syn::GenericParam::Lifetime(_));
    let Some(parameter) = input.generics.params.iter().find(|parameter| !is_allowed(parameter))
    else {
        return true;
    };
    errors.at(parameter, "a node type cannot be generic, though an enum may have lifetimes: declare a node for each type");
    false
}

fn without_node_suffix(ident: &Ident) -> Ident {
    let text = ident.unraw().to_string();
    match text.strip_suffix("Node") {
        Some(stem) if stem.starts_with(char::is_alphabetic) => Ident::new(stem, ident.span()),
        _ => ident.clone(),
    }
}

pub fn take_variant_options(attributes: &mut Vec<Attribute>, errors: &mut Errors) -> Options {
    let mut tokens = Vec::new();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("node")) {
        let list = errors.keep(attribute.meta.require_list());
        tokens.extend(list.map(|list| list.tokens.clone()));
    }
    attributes.retain(|attribute| !attribute.path().is_ident("node"));
    let options = Options::parse(quote::quote!(#(#tokens),*), errors);
    for name in options.given.iter().filter(|name| is_type_option(name)) {
        errors
            .at(name, format!("`{name}` describes the whole enum: put it in `#[matchable_node]`"));
    }
    options
}

/// Where `inputs(...)` is left out, the fields that hold `infer_inputs_of` are the inputs.
fn class(
    name: Ident,
    syntax: &Fields,
    options: &Options,
    infer_inputs_of: Option<&Type>,
    errors: &mut Errors,
) -> Class {
    let before = errors.count();
    let mut fields = FieldTable::new(&name, syntax, errors);
    let declared_inputs = options.inputs.as_ref().map(|inputs| fields.claim(&inputs.0));
    let mut unmatched = fields.claim(&options.edges.0);
    for index in fields.claim(&options.regions.0) {
        fields.fields[index].role = Role::Region;
    }
    for index in fields.claim(&options.data.0) {
        fields.fields[index].role = Role::Data { declared: true };
    }
    fields.set_timing(&options.late.0, Timing::Late, &mut unmatched);
    fields.set_timing(&options.ordering.0, Timing::Ordering, &mut unmatched);
    let mut edges = declared_inputs.unwrap_or_else(|| fields.unclaimed_ids(infer_inputs_of));
    let inputs = edges.len();
    edges.extend(unmatched);
    for (slot, &index) in edges.iter().enumerate() {
        fields.fields[index].role = Role::Edge { slot };
    }
    let inputs_are_known = !options.incomplete && fields.errors.count() == before;
    fields.set_access(&options.in_place.0, Access::InPlace);
    fields.set_access(&options.ignorable.0, Access::Ignorable);
    let view_of =
        options.view_of.as_ref().and_then(|member| Some(fields.plain_edge(member, "view_of")?.1));
    fields.set_defaults(&options.defaults);
    let mirror = fields.mirror(options);
    let fields = fields.fields;

    let mut name = options.name.clone().unwrap_or(name);
    if !name.unraw().to_string().starts_with(char::is_uppercase) {
        errors.at(&name, "a pattern name starts with a capital letter: set one with `name = ...`");
        // Other identifiers are built from this one, which `$crate` does not allow.
        name = Ident::new(name.unraw().to_string().trim_start_matches('$'), Span::call_site());
    }
    let id = options.id.as_ref().map(|id| parse_quote!(#id));
    let is_single = |&index: &usize| {
        let ty = &fields[index].syntax.ty;
        element(ty).is_none() || id.iter().chain(infer_inputs_of).any(|id| same_type(ty, id))
    };
    let not_single = edges[..inputs].iter().find(|index| !is_single(index));
    let can_swap = inputs == 2 && not_single.is_none();
    let before = errors.count();
    check_flags(options, errors);
    if inputs_are_known && !(options.phi && errors.count() > before) {
        check_binary(&name, options, inputs, not_single.map(|&index| &fields[index]), errors);
    }
    let terminator = options.terminator;
    Class {
        name,
        variant: None,
        fields,
        edges,
        inputs,
        effect: effect(options),
        results: options.results.map_or(Some(usize::from(!terminator)), |results| results.0),
        view_of,
        commutative: (options.commutative && can_swap).then(|| options.span("commutative")),
        associative: (options.associative && can_swap).then(|| options.span("associative")),
        phi: options.phi,
        mirror: mirror.filter(|_| can_swap),
        shareable: options.shareable,
        terminator,
    }
}
