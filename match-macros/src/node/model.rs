//! A checked node declaration, from which expansion cannot fail.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::visit::Visit;
use syn::{GenericArgument, Ident, Member, Path, PathArguments, Type, ext::IdentExt};

pub struct Declaration {
    /// `None` if no field holds an edge, so that the node fits any IR.
    pub id: Option<Type>,
    /// Whether the id type was read off a field, and so must be a `GraphId`.
    pub id_is_inferred: bool,
    pub remote: Option<Path>,
    pub classes: Vec<Class>,
    /// Whether a mistake was reported, so that further checks would only echo it.
    pub has_errors: bool,
    pub is_supported: bool,
}

/// A struct, or one variant of an enum.
pub struct Class {
    pub name: Ident,
    pub variant: Option<Ident>,
    pub fields: Vec<Field>,
    /// Indices into `fields`, by slot.
    pub edges: Vec<usize>,
    /// How many of `edges` patterns match.
    pub inputs: usize,
    pub effect: Effect,
    pub results: Option<usize>,
    pub view_of: Option<usize>,
    pub commutative: Option<Span>,
    pub associative: Option<Span>,
    pub phi: bool,
    pub mirror: Option<Mirror>,
    pub shareable: bool,
    pub terminator: bool,
}

pub struct Mirror {
    pub field: usize,
    pub with: Option<Path>,
}

pub struct Field {
    /// Its place among the fields of its class.
    pub index: usize,
    pub member: Member,
    pub syntax: syn::Field,
    pub role: Role,
    pub access: Access,
    pub timing: Option<Timing>,
    /// Another name for its type, behind a check that comes before that for `Clone`.
    pub cloned_as: Option<Type>,
    /// Its value where `build!` leaves it out.
    pub default: Option<syn::Expr>,
}

/// How an edge differs from a plain use of an earlier value.
#[derive(Clone, Copy, PartialEq)]
pub enum Timing {
    Late,
    Ordering,
}

impl Timing {
    /// The name of the option, and of the method of the runtime's `Field`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Late => "late",
            Self::Ordering => "ordering",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Edge {
        slot: usize,
    },
    Region,
    /// `declared` if the user listed it in `data(...)`.
    Data {
        declared: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Ignorable,
    ReadOnly,
    InPlace,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    Pure,
    Reads,
    Writes,
}

impl Declaration {
    /// Whether the field is spelt as exactly one id.
    pub fn is_one_id(&self, field: &Field) -> bool {
        self.id.as_ref().is_some_and(|id| same_type(id, &field.syntax.ty))
    }
}

impl Class {
    /// The pattern that binds every field, by reference, to its [`Field::binding`].
    pub fn pattern(&self, owner: &TokenStream) -> TokenStream {
        let variant = self.variant.iter();
        let members = self.fields.iter().map(|field| &field.member);
        let bindings = self.fields.iter().map(Field::binding);
        quote!(#owner #(::#variant)* { #(#members: #bindings),* })
    }
}

impl Field {
    pub fn name(&self) -> String {
        member_name(&self.member)
    }

    pub fn binding(&self) -> Ident {
        format_ident!("_field_{}", self.index, span = Span::mixed_site())
    }
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

pub fn same_type(a: &Type, b: &Type) -> bool {
    a.to_token_stream().to_string() == b.to_token_stream().to_string()
}

/// The element type of an option, array or list, as far as its spelling tells.
pub fn element(ty: &Type) -> Option<&Type> {
    match ty {
        Type::Array(array) => Some(&array.elem),
        Type::Slice(slice) => Some(&slice.elem),
        Type::Reference(reference) => Some(&reference.elem),
        Type::Paren(inner) => element(&inner.elem),
        Type::Group(inner) => element(&inner.elem),
        Type::Path(path) => {
            let last = path.path.segments.last()?;
            let is_list = last.ident.to_string().ends_with("Vec");
            let PathArguments::AngleBracketed(arguments) = &last.arguments else { return None };
            match arguments.args.first()? {
                GenericArgument::Type(inner)
                    if is_list || last.ident == "Option" || last.ident == "Box" =>
                {
                    Some(inner)
                }
                _ => None,
            }
        }
        _ => None,
    }
}

pub fn innermost(mut ty: &Type) -> &Type {
    while let Some(inner) = element(ty) {
        ty = inner;
    }
    ty
}

/// Whether the type names a lifetime other than `'static`.
pub fn borrows(ty: &Type) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_lifetime(&mut self, lifetime: &syn::Lifetime) {
            self.0 |= lifetime.ident != "static";
        }
    }
    let mut finder = Finder(false);
    finder.visit_type(ty);
    finder.0
}
