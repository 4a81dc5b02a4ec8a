//! `#[node_group]`.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, Field, Fields, ItemEnum, parse_quote};

use crate::common::{Paths, node_type_ident, option};
use crate::configure::configure;
use crate::errors::{Errors, misplaced};
use crate::options::Syntax;
use crate::quiet::{generated, undeprecated};
use crate::refusal::{Place, checked, require_node};
use crate::tokens::tidy;

const SYNTAX: Syntax =
    Syntax { attribute: "node_group", examples: &["fields(name: Type)"], synonyms: &[] };

pub fn node_group(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(written) = syn::parse2::<ItemEnum>(item.clone()) else {
        let message = "`#[node_group]` goes on an enum whose variants name the members";
        return misplaced(&item, message);
    };
    let paths = Paths::find();
    let (public, has_members) = (&paths.public, !written.variants.is_empty());
    let mut input = DeriveInput::from(written);
    if let Err(question) = configure(&mut input, quote!(#public::node_group(#options))) {
        return question;
    }
    let mut group: ItemEnum = parse_quote!(#input);
    let fields = shared_fields(options, &mut errors);
    if node_type_ident(&group.ident) == group.ident {
        let name = &group.ident;
        errors.at(
            name,
            format!(
                "`{name}` is the node type that the group generates: name the enum without `Node`"
            ),
        );
        let text = name.to_string();
        group.ident =
            format_ident!("{}", text.strip_suffix("Node").unwrap_or(&text), span = name.span());
    }
    if !has_members {
        errors.at(&group.ident, "a group needs at least one member");
    }
    if !group.generics.params.is_empty() {
        let generics = std::mem::take(&mut group.generics);
        errors.at(generics, "a group cannot be generic, since its members are concrete types");
    }
    let own_type = node_type_ident(&group.ident);
    let is_itself = |variant: &syn::Variant| {
        variant.fields.is_empty() && node_type_ident(&variant.ident) == own_type
    };
    if let Some(variant) = group.variants.iter().find(|variant| is_itself(variant)) {
        errors.at(variant, "a group cannot have the name of one of its members: rename the group");
        group.variants = group.variants.into_iter().filter(|variant| !is_itself(variant)).collect();
    }
    let members: Vec<_> =
        group.variants.iter_mut().map(|variant| member(variant, &mut errors)).collect();
    let expansion = expand(&group, &members, &fields, errors.count() == 0, &paths);
    let expansion = undeprecated(&input, expansion, &paths);
    // Members often share a prefix, which clippy takes amiss in an enum that the user wrote.
    let group = generated(group);
    quote!(#errors #group #expansion)
}

fn shared_fields(options: TokenStream, errors: &mut Errors) -> Vec<Field> {
    let given = SYNTAX.split(options, errors).pop();
    let fields =
        given.and_then(|given| errors.keep(given.list(Field::parse_named))).unwrap_or_default();
    let (kinds, fields): (Vec<_>, _) =
        fields.into_iter().partition(|field| field_name(field) == "kind");
    for field in kinds {
        errors.at(field.ident, "`kind` already says which member matched: leave this field out");
    }
    fields
}

fn field_name(field: &Field) -> String {
    field.ident.as_ref().map(|name| name.unraw().to_string()).unwrap_or_default()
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
    is_sound: bool,
    paths: &Paths,
) -> TokenStream {
    let Paths { public, private } = paths;
    let ItemEnum { vis, ident, .. } = group;
    let node = node_type_ident(ident);
    let doc = format!("A member of the group [`{ident}`], with the fields that all members have.");
    let names: Vec<_> = fields.iter().map(|field| &field.ident).collect();
    let types = fields.iter().map(|field| &field.ty);
    let members = group.variants.iter().zip(members).enumerate().map(|(index, (variant, ty))| {
        let alias = format_ident!("__Member{index}");
        let checked = checked(ty, check_member(ty, fields, paths), paths);
        (quote!(type #alias = #checked;), (&variant.ident, quote!(<#alias as #public::NodeType>)))
    });
    let (aliases, members): (Vec<_>, Vec<_>) = members.unzip();
    let kinds = members.iter().map(|(_, member)| quote!(#member::KINDS));
    let readable = quote!(#private::Reach::Readable);
    let texts = fields.iter().map(field_name);
    let texts =
        option(is_sound.then(|| quote!(&[("kind", #readable), #((#texts, #readable)),*])), paths);
    let clones: Vec<_> = fields
        .iter()
        .map(|Field { ident, ty, .. }| {
            let span = Span::call_site().located_at(ty.span());
            quote_spanned!(span=> #ident: __member.#ident.clone())
        })
        .collect();
    let views = members.iter().map(|(variant, member)| {
        quote! {
            if #member::KINDS.contains(__class) {
                let __member = #member::view(__node, __swapped)?;
                return #private::Some(#private::View::Copied(Self {
                    kind: #ident::#variant,
                    #(#clones,)*
                }));
            }
        }
    });
    let declaration = generated(quote! {
        #[doc = #doc]
        #vis struct #node {
            /// Which member matched.
            pub kind: #ident,
            #(#[doc = "The member's field of this name."] pub #names: #types,)*
        }
    });
    quote! {
        #declaration
        const _: () = {
            #(#aliases)*
            #[automatically_derived]
            impl #public::NodeType for #node {
                type Ref<'a> = #private::View<'a, Self>;
                const KINDS: #private::Kinds = #private::Kinds::Any(&[#(#kinds),*]);
                const FIELDS: #private::FieldNames = #texts;
                #[inline]
                fn view<'a, __Id, __N: #public::Node<__Id> + 'a>(
                    __node: &__N,
                    __swapped: #private::bool,
                ) -> #private::Option<Self::Ref<'a>> {
                    use #private::Clone as _;
                    let __class = __node.class();
                    #(#views)*
                    #private::None
                }
            }
        };
    }
}

/// Checks that a member is a node type with the group's fields.
fn check_member(ty: &TokenStream, fields: &[Field], paths: &Paths) -> TokenStream {
    let (private, name) = (&paths.private, tidy(ty));
    let is_node = require_node(ty, &name, Place::of(ty), "", paths);
    let has_fields = fields.iter().map(|field| {
        let text = field_name(field);
        let check = quote!(check_field(#name, #private::Is::<#ty>::FIELDS, #text));
        Place::of(&field.ident).check(check, "", paths)
    });
    quote!(use #private::IsNot as _; #is_node #(#has_fields)*)
}
