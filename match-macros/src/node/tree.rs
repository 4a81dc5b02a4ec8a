//! `#[matchable_node(tree)]`: an enum that holds its own children.
//!
//! Its flat twin, with an id for each child, is an ordinary node declaration. `TreeType` converts
//! between the two, one node at a time.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    Data, DeriveInput, GenericArgument, Ident, Member, PathArguments, Type, Variant, parse_quote,
};

use super::model::member_name;
use super::options::Options;
use super::validate::{self, spell_out_self, take_variant_options};
use super::{expand, views};
use crate::common::Paths;
use crate::errors::Errors;
use crate::quiet::{generated, undeprecated};
use crate::refusal::{Place, checked};
use crate::tokens::{mentions, tidy};

const GRAPH_OPTIONS: [&str; 6] = ["phi", "late", "ordering", "regions", "results", "terminator"];

struct Field {
    member: Member,
    binding: Ident,
    ty: Type,
    role: Role,
    /// The declaration of `ty`, if that is an alias which checks what no spelling can tell.
    check: Option<TokenStream>,
}

#[derive(PartialEq)]
enum Role {
    Children,
    Data,
}

pub fn expand(
    input: &mut DeriveInput,
    mut options: Options,
    paths: &Paths,
    errors: &mut Errors,
) -> TokenStream {
    let (public, name) = (&paths.public, input.ident.clone());
    let is_supported = check_enum(input, &options, errors);
    let debug = views::derives_debug(input).then(|| quote!(#[derive(::core::fmt::Debug)]));
    let Data::Enum(data) = &mut input.data else { return quote!(#input) };
    let (mut twins, mut variants) = (Vec::new(), Vec::new());
    for variant in &mut data.variants {
        let (twin, fields) = flatten(variant, &name, paths, errors);
        twins.push(twin);
        variants.push((variant.ident.clone(), fields));
    }
    if !is_supported {
        return quote!(#input);
    }
    let (vis, flat_name) = (&input.vis, format_ident!("Flat{}", name));
    let doc = format!("One node of a `Tree<{name}>`, with an id for each child.");
    let flat = quote!(#[doc = #doc] #debug #vis enum #flat_name { #(#twins),* });
    let mut flat: DeriveInput = parse_quote!(#flat);
    options.id = Some(parse_quote!(#public::tree::TreeId));
    options.incomplete |= errors.count() > 0;
    let mut declaration = validate::declaration(&mut flat, options, errors);
    for (class, (_, fields)) in declaration.classes.iter_mut().zip(&variants) {
        for (twin, field) in class.fields.iter_mut().zip(fields) {
            twin.cloned_as = (field.role == Role::Data).then(|| field.ty.clone());
        }
    }
    let (twin, node) = (generated(&flat), expand::items(&flat, &declaration, paths));
    let conversions =
        implement(&name, &flat_name, (errors.count() == 0).then_some(&variants), paths);
    let checks =
        variants.iter().flat_map(|(_, fields)| fields).filter_map(|field| field.check.as_ref());
    let items = undeprecated(input, quote!(#twin #node #conversions #(#checks)*), paths);
    quote!(#input #items)
}

fn check_enum(input: &DeriveInput, options: &Options, errors: &mut Errors) -> bool {
    let message = if !matches!(input.data, Data::Enum(_)) {
        "`tree` goes on the enum whose variants hold the children"
    } else if !input.generics.params.is_empty() {
        "a tree cannot be generic or borrow, since a `Tree` owns a copy of its data"
    } else if options.id.is_some() || options.remote.is_some() || options.transparent {
        "a tree has no `id`, and is neither `remote` nor `transparent`: write `tree` alone"
    } else {
        return true;
    };
    errors.push(syn::Error::new(options.span("tree"), message));
    false
}

/// The variant's twin, which takes over its options, and the variant's own fields.
fn flatten(
    variant: &mut Variant,
    tree: &Ident,
    paths: &Paths,
    errors: &mut Errors,
) -> (Variant, Vec<Field>) {
    let Paths { public, private } = paths;
    let mut twin = Variant { discriminant: None, ..variant.clone() };
    twin.attrs.retain(|attribute| attribute.path().is_ident("node"));
    twin.attrs.push(parse_quote!(#[doc = "The variant of this name."]));
    twin.fields = spell_out_self(&variant.fields, &parse_quote!(#tree));
    // The twin's validation reports what is wrong with them.
    let options = take_variant_options(&mut variant.attrs, &mut Errors::default());
    if let Some(option) =
        options.given.iter().find(|given| GRAPH_OPTIONS.iter().any(|name| *given == name))
    {
        errors.at(
            option,
            format!("a tree cannot have `{option}`: each node gives one value, to its parent"),
        );
    }
    let inputs = options.inputs.iter().flat_map(|inputs| &inputs.0);
    let listed: Vec<_> = inputs.chain(&options.edges.0).collect();
    let mut fields = Vec::new();
    for (field, member) in twin.fields.iter_mut().zip(variant.fields.members()) {
        let (mut ty, mut check) = (field.ty.clone(), None);
        field.attrs = vec![parse_quote!(#[doc = "The field of this name."])];
        let role = if options.data.0.contains(&member) {
            Role::Data
        } else if let Some(flat) = flat_type(&ty, tree, &parse_quote!(#public::tree::TreeId), paths)
        {
            field.ty = flat;
            Role::Children
        } else if mentions(ty.to_token_stream(), tree) {
            errors.at(&ty, format!(
                "a child is a `Box`, `Rc` or `Arc` of `{tree}`, or an `Option` or a list of those: give the \
                 children a field of their own, or list this one in `data(...)` to hide them from rules"
            ));
            field.ty = parse_quote!(#private::Vec<#public::tree::TreeId>);
            Role::Children
        } else {
            let is_listed = listed.contains(&&member);
            let alias =
                format_ident!("__{}_{}_{}", tree, variant.ident, fields.len(), span = ty.span());
            let checked = checked(&ty, check_alias(&member, &ty, is_listed, tree, paths), paths);
            let head = generated(quote!(type #alias));
            (ty, check) = (parse_quote!(#alias), Some(quote!(#head = #checked;)));
            if is_listed {
                field.ty = parse_quote!(<#alias as #private::tree::Subtrees<#tree>>::Flat);
            }
            if is_listed { Role::Children } else { Role::Data }
        };
        let binding = format_ident!("_field_{}", fields.len(), span = Span::mixed_site());
        fields.push(Field { member, binding, ty, role, check });
    }
    (twin, fields)
}

/// The last name of a type, such as `Box`, and its only argument.
fn outermost(ty: &Type) -> Option<(String, Option<&Type>)> {
    let last = match ty {
        Type::Group(inner) => return outermost(&inner.elem),
        Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };
    let argument = match &last.arguments {
        PathArguments::None => None,
        PathArguments::AngleBracketed(list) => match list.args.first()? {
            GenericArgument::Type(argument) => Some(argument),
            _ => return None,
        },
        PathArguments::Parenthesized(_) => return None,
    };
    Some((last.ident.to_string(), argument))
}

/// The `Subtrees::Flat` of a type that is spelt as children, itself spelt so that the twin's
/// validation sees a single input or a list.
fn flat_type(ty: &Type, tree: &Ident, id: &Type, paths: &Paths) -> Option<Type> {
    let private = &paths.private;
    let is_tree =
        |ty| outermost(ty).is_some_and(|(name, argument)| *tree == name && argument.is_none());
    let is_child = |ty| match outermost(ty) {
        Some((name, Some(inner))) => matches!(&*name, "Box" | "Rc" | "Arc") && is_tree(inner),
        _ => is_tree(ty),
    };
    let place = |ty| match outermost(ty)? {
        (name, Some(inner)) if name == "Option" && is_child(inner) => {
            Some(parse_quote!(#private::Option<#id>))
        }
        _ => is_child(ty).then(|| id.clone()),
    };
    let list = |item| place(item).map(|item: Type| parse_quote!(#private::Vec<#item>));
    match ty {
        Type::Group(inner) => flat_type(&inner.elem, tree, id, paths),
        Type::Array(array) => {
            let (item, length) = (place(&array.elem)?, &array.len);
            Some(parse_quote!([#item; #length]))
        }
        _ => match outermost(ty)? {
            (name, Some(Type::Slice(slice))) if name == "Box" => list(&slice.elem),
            (name, Some(item)) if name == "Vec" => list(item),
            _ => place(ty),
        },
    }
}

/// Checks that a type which is not spelt as children holds them exactly if the options list it.
fn check_alias(
    member: &Member,
    ty: &Type,
    is_listed: bool,
    tree: &Ident,
    paths: &Paths,
) -> TokenStream {
    let (private, name) = (&paths.private, member_name(member));
    let refusal = Place::of(ty).refuse(if is_listed {
        format!("`{}` holds no children of `{tree}`: if `{name}` is data, take it out of `inputs(...)`", tidy(ty))
    } else {
        format!("`{name}` holds children behind an alias: list it in `inputs(...)`, or in `data(...)` to hide them from rules")
    });
    quote! {
        use #private::NoIds as _;
        if #private::tree::AsSubtrees::<#ty, #tree>::HOLDS_IDS != #is_listed { #refusal }
    }
}

/// After a mistake there are no `variants`, and the methods only keep other errors away.
fn implement(
    tree: &Ident,
    flat: &Ident,
    variants: Option<&[(Ident, Vec<Field>)]>,
    paths: &Paths,
) -> TokenStream {
    let Paths { public, private } = paths;
    let support = quote!(#private::tree);
    let call = |Field { ty, binding, .. }: &Field, method: &TokenStream| {
        let subtrees = quote_spanned!(ty.span()=> <#ty as #private::tree::Subtrees<#tree>>);
        quote!(#subtrees::#method(#binding, __context))
    };
    let dispatch = |owner: &Ident, arm: &dyn Fn(&Ident, &[Field]) -> TokenStream| {
        let Some(variants) = variants else { return quote!(#private::None.unwrap()) };
        let arms = variants.iter().map(|(name, fields)| {
            let (members, bindings) =
                (fields.iter().map(|f| &f.member), fields.iter().map(|f| &f.binding));
            let body = arm(name, fields);
            quote!(#owner::#name { #(#members: #bindings),* } => { #body })
        });
        if variants.is_empty() {
            quote!({ match *__node {} })
        } else {
            quote!(match __node { #(#arms)* })
        }
    };
    let visit = |owner, method| {
        dispatch(owner, &|_, fields| {
            let children = fields.iter().filter(|field| field.role == Role::Children);
            children.map(|field| call(field, &method)).flat_map(|call| quote!(#call;)).collect()
        })
    };
    let convert = |from, to: &Ident, method, suffix: TokenStream| {
        dispatch(from, &|name, fields| {
            let values = fields.iter().map(|field @ Field { member, ty, binding, role, .. }| {
                let children = call(field, &method);
                match role {
                    Role::Children => quote!(#member: #children #suffix),
                    _ => quote!(#member: <#ty as #private::Clone>::clone(#binding)),
                }
            });
            quote!(#to::#name { #(#values),* })
        })
    };
    let (children, detach) = (visit(tree, quote!(children)), visit(tree, quote!(detach)));
    let links = visit(flat, quote!(links));
    let flatten = convert(tree, flat, quote!(flatten), quote!());
    let rebuild = convert(flat, tree, quote!(rebuild), quote!(?));
    quote! {
        #[automatically_derived]
        impl #public::tree::TreeType for #tree {
            type Flat = #flat;
            fn __children<'a>(&'a self, __context: &mut dyn #private::FnMut(&'a Self, #support::Holder)) {
                let __node = self;
                #children
            }
            fn __flatten(&self, __context: &mut dyn #private::FnMut() -> #public::tree::TreeId) -> #flat {
                let __node = self;
                #flatten
            }
            fn __links(__node: &#flat, __context: &mut dyn #private::FnMut(#public::tree::TreeId, #support::Holder)) {
                #links
            }
            fn __rebuild(__node: &#flat, __context: &mut #support::Parts<'_, Self>) -> #private::Option<Self> {
                #private::Some(#rebuild)
            }
            fn __detach(&mut self, __context: &mut #support::Detached<Self>) {
                let __node = self;
                #detach
            }
        }
    }
}
