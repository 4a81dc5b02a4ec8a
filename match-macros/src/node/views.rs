//! Generates the types that rules see: `AddNode` for the pattern name `Add`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Ident, Member, Type};

use super::class::{class_ident, shape_ident, strays_ident};
use super::host::Host;
use super::loan;
use super::model::{Class, Declaration, Field, Role, borrows, element};
use crate::common::{Paths, node_type_ident, option};
use crate::quiet::generated;

/// Whether rules borrow the node from the graph, rather than get a copy.
pub fn is_lent(input: &DeriveInput, declaration: &Declaration) -> bool {
    matches!(input.data, Data::Struct(_)) && declaration.remote.is_none()
}

/// The struct for a variant, or the alias that a struct with another name needs.
pub fn node_type(input: &DeriveInput, class: &Class) -> TokenStream {
    let DeriveInput { vis, ident: owner, .. } = input;
    let ident = node_type_ident(&class.name);
    let doc = format!("The node type that patterns call `{}`.", class.name);
    if class.variant.is_none() {
        let alias = generated(quote!(#[doc = #doc] #vis type #ident = #owner;));
        return if ident == *owner { quote!() } else { alias };
    }
    let fields = class.fields.iter().filter_map(|field| {
        let (ty, doc) = (&field.syntax.ty, format!("The variant's field `{}`.", field.name()));
        match (&field.member, is_copied(class, field)) {
            (Member::Named(name), true) => Some(quote!(#[doc = #doc] pub #name: #ty)),
            (Member::Named(_), false) => None,
            (Member::Unnamed(_), true) => Some(quote!(pub #ty)),
            (Member::Unnamed(_), false) => Some(quote!(pub ())),
        }
    });
    let body = match class.fields.first().map(|field| &field.member) {
        Some(Member::Unnamed(_)) => quote!((#(#fields),*);),
        _ => quote!({ #(#fields),* }),
    };
    let debug = derives_debug(input).then(|| quote!(#[derive(::core::fmt::Debug)]));
    generated(quote!(#[doc = #doc] #debug #vis struct #ident #body))
}

pub fn derives_debug(input: &DeriveInput) -> bool {
    let derives = input.attrs.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let mut names = derives.filter_map(|derive| derive.meta.require_list().ok());
    names.any(|list| list.tokens.clone().into_iter().any(|name| name.to_string() == "Debug"))
}

/// A variant's copy leaves out lists, so that a guard allocates nothing, and borrowed fields.
pub fn is_copied(class: &Class, field: &Field) -> bool {
    let ty = &field.syntax.ty;
    let is_option = matches!(ty, Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == "Option"));
    let is_list = element(ty).is_some_and(|inner| !is_option || element(inner).is_some());
    let is_left_out = match field.role {
        Role::Edge { .. } => is_list,
        Role::Region => true,
        Role::Data { .. } => false,
    };
    class.variant.is_none() || !(is_left_out || borrows(ty))
}

pub fn type_ident(input: &DeriveInput, class: &Class) -> Ident {
    if class.variant.is_some() { node_type_ident(&class.name) } else { input.ident.clone() }
}

/// The fields of a copy, cloned from their bindings.
fn cloned_fields<'a>(
    class: &'a Class,
    Paths { private, .. }: &'a Paths,
) -> impl Iterator<Item = TokenStream> + 'a {
    class.fields.iter().filter_map(move |field| {
        let (member, binding) = (&field.member, field.binding());
        let ty = field.cloned_as.as_ref().unwrap_or(&field.syntax.ty);
        match member {
            _ if is_copied(class, field) => {
                Some(quote!(#member: <#ty as #private::Clone>::clone(#binding)))
            }
            Member::Unnamed(_) => Some(quote!(#member: ())),
            Member::Named(_) => None,
        }
    })
}

pub fn reader_ident(index: usize) -> Ident {
    format_ident!("__read_{index}")
}

/// The function that copies a node of this class into a slot, and leaves any other node alone.
fn reader(
    input: &DeriveInput,
    host: &Host,
    index: usize,
    class: &Class,
    paths: &Paths,
) -> TokenStream {
    let (private, name, ty) = (&paths.private, reader_ident(index), type_ident(input, class));
    let (pattern, fields) = (class.pattern(&host.owner), cloned_fields(class, paths));
    let (parameters, _, bounds) = host.generics.split_for_impl();
    let (host, projection) = (&host.ty, &host.projection);
    quote! {
        #[inline(always)]
        fn #name #parameters(__node: &#host, __slot: &mut dyn #private::Any) #bounds {
            if let (#pattern, #private::Some(__slot)) = (__node #projection, __slot.downcast_mut::<#private::Option<#ty>>()) {
                *__slot = #private::Some(#ty { #(#fields),* });
            }
        }
    }
}

/// An `Option` of the mirrored condition, from the binding of the condition's field.
pub fn mirrored_condition(class: &Class, Paths { public, .. }: &Paths) -> Option<TokenStream> {
    let mirror = class.mirror.as_ref()?;
    let field = &class.fields[mirror.field];
    let (binding, ty) = (field.binding(), &field.syntax.ty);
    Some(match &mirror.with {
        Some(function) => quote!(#function(#binding)),
        None => {
            let function = quote_spanned!(ty.span()=> <#ty as #public::Mirror>::mirror);
            quote!(#function(#binding))
        }
    })
}

/// Turns the local `__node` into its mirror image if `__swapped`.
fn apply_mirror(class: &Class, paths: &Paths) -> Option<TokenStream> {
    let private = &paths.private;
    let mirrored = mirrored_condition(class, paths)?;
    let condition = &class.fields[class.mirror.as_ref()?.field];
    let (member, binding) = (&condition.member, condition.binding());
    let [left, right] = [0, 1].map(|slot| &class.fields[class.edges[slot]].member);
    Some(quote! {
        let mut __node: Self = __node;
        if __swapped {
            let #binding = &__node.#member;
            __node.#member = #mirrored?;
            #private::swap(&mut __node.#left, &mut __node.#right);
        }
    })
}

pub fn node_type_impl(
    input: &DeriveInput,
    host: &Host,
    index: usize,
    declaration: &Declaration,
    paths: &Paths,
) -> TokenStream {
    let private = &paths.private;
    let class = &declaration.classes[index];
    let mirror = apply_mirror(class, paths);
    let copy = quote!(#private::View<'a, Self>);
    let finish = quote!(#mirror #private::Some(#private::View::Copied(__node)));
    let (reference, view) = match (is_lent(input, declaration), &mirror) {
        (true, None) => (quote!(&'a Self), quote!(#private::lent(__node))),
        (true, Some(_)) => {
            let (pattern, fields) = (class.pattern(&quote!(Self)), cloned_fields(class, paths));
            let view = quote! {
                let __node: &Self = #private::lent(__node)?;
                if !__swapped {
                    return #private::Some(#private::View::Lent(__node));
                }
                let #pattern = __node;
                let __node = Self { #(#fields),* };
                #finish
            };
            (copy, view)
        }
        (false, _) => {
            let reader = reader_ident(index);
            let reader = host
                .open
                .as_ref()
                .map_or(quote!(()), |open| quote!((#reader as fn(&#open, &mut dyn #private::Any))));
            (copy, quote!(let __node = #private::copied(__node, const { &#reader })?; #finish))
        }
    };
    let reader = (!is_lent(input, declaration)).then(|| reader(input, host, index, class, paths));
    let ty = type_ident(input, class);
    let names = class.fields.iter().map(|field| {
        let reach = match field.role {
            _ if loan::is_readable(class, field) => quote!(Readable),
            Role::Region => quote!(Region),
            Role::Edge { .. } => quote!(EdgeList),
            Role::Data { .. } => quote!(Borrowed),
        };
        let name = field.name();
        quote!((#name, #private::Reach::#reach))
    });
    let loan = loan::items(input, class, paths);
    let left_out = left_out(&ty, class, paths);
    let (shape, class, strays) = (shape_ident(index), class_ident(index), strays_ident(index));
    // A wrong declaration has no kinds, so that no pattern is checked against it.
    let none = quote!(#private::Kinds::Any(&[]));
    let kinds = if declaration.has_errors {
        none
    } else {
        quote!(if #private::has_strays(#strays) { #none } else { #private::Kinds::One(&#shape, || &#class) })
    };
    let fields = option(Some(quote!(&[#(#names),*])), paths);
    let implementation = implement(&ty, [reference, kinds, fields, view], paths);
    quote!(#reader #implementation #left_out #loan)
}

/// Puts a marker behind each field that the copy lacks, or rustc would deny that the node has it.
fn left_out(ty: &Ident, class: &Class, Paths { private, .. }: &Paths) -> Option<TokenStream> {
    let fields = class.fields.iter().filter(|field| !is_copied(class, field));
    let names: Vec<_> = fields.filter_map(|field| field.syntax.ident.as_ref()).collect();
    let marker = quote!(#private::NotCopiedSoReadItFromTheGraph);
    (!names.is_empty()).then(|| {
        generated(quote! {
            const _: () = {
                pub struct LeftOut { #(pub #names: #marker),* }
                #[doc(hidden)]
                impl #private::Deref for #ty {
                    type Target = LeftOut;
                    fn deref(&self) -> &LeftOut { &LeftOut { #(#names: #marker),* } }
                }
            };
        })
    })
}

/// A type that cannot be a node, made to pass for one in patterns.
pub fn stand_in(input: &DeriveInput, paths: &Paths) -> TokenStream {
    let private = &paths.private;
    let none = quote!(#private::None);
    let parts = [quote!(&'a Self), quote!(#private::Kinds::Any(&[])), none.clone(), none];
    let implementation =
        input.generics.params.is_empty().then(|| implement(&input.ident, parts, paths));
    quote!(#input #implementation)
}

fn implement(
    ty: &Ident,
    [reference, kinds, fields, view]: [TokenStream; 4],
    paths: &Paths,
) -> TokenStream {
    let Paths { public, private } = paths;
    quote! {
        #[automatically_derived]
        impl #public::NodeType for #ty {
            type Ref<'a> = #reference;
            const KINDS: #private::Kinds = #kinds;
            const FIELDS: #private::FieldNames = #fields;
            #[inline]
            fn view<'a, __Id, __N: #public::Node<__Id> + 'a>(
                __node: &__N,
                __swapped: #private::bool,
            ) -> #private::Option<Self::Ref<'a>> {
                #view
            }
        }
    }
}
