//! Binds each parameter of a rule to what it takes, by its name and the spelling of its type.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Ident, Type};

use super::model::{Container, Subject, Takes};
use super::names::{Meaning, capture_at_level, meaning};
use crate::common::{listed, nearest};
use crate::hygiene::same_level;
use crate::node::element;
use crate::pattern::Table;
use crate::tokens::{bare, tidy};

pub struct Binder<'a> {
    table: &'a Table,
    bindings: Vec<Ident>,
    /// The inputs that earlier parameters took.
    taken: Vec<(usize, Option<String>)>,
}

impl<'a> Binder<'a> {
    pub fn new(table: &'a Table, bindings: Vec<Ident>) -> Self {
        Self { table, bindings, taken: Vec::new() }
    }

    pub fn bind(&mut self, name: &Ident, ty: &Type) -> syn::Result<Takes> {
        if let Some(binding) = self.binding(name) {
            return Ok(Takes::Binding(binding.clone()));
        }
        let takes = match meaning(name, self.table).ok_or_else(|| self.uncaptured(name))? {
            Meaning::Graph if matches!(bare(ty), Type::Reference(reference) if reference.mutability.is_some()) =>
            {
                let message = "a rule cannot change the graph; a rewrite adds nodes through `patch: &mut Patch<...>`";
                return Err(syn::Error::new_spanned(ty, message));
            }
            Meaning::Graph => Takes::Graph,
            Meaning::Patch => Takes::Patch,
            Meaning::Consumer => match referent(ty)? {
                Some(node) => Takes::Node { of: Subject::Consumer, ty: node.clone() },
                None => Takes::Id { of: Subject::Consumer, ty: ty.clone() },
            },
            Meaning::Id(of) => Takes::Id { of, ty: ty.clone() },
            Meaning::Edge(position, field) => {
                let (container, ty) = container(ty);
                Takes::Input { position, field: Some(field), container, ty: ty.clone() }
            }
            Meaning::Capture(position) => self.capture(position, name, ty)?,
        };
        if let Takes::Input { position, field, .. } = &takes {
            if self.taken.contains(&(*position, field.clone())) {
                return Err(syn::Error::new(
                    name.span(),
                    "another parameter already takes this capture: remove one of them",
                ));
            }
            self.taken.push((*position, field.clone()));
        }
        Ok(takes)
    }

    /// A binding of another macro level is taken only by a name that means nothing at its own.
    fn binding(&self, name: &Ident) -> Option<&Ident> {
        let text = name.unraw().to_string();
        let mut named = self.bindings.iter().rev().filter(|binding| {
            binding.unraw() == text || binding.unraw() == text.trim_start_matches('_')
        });
        let own = named.clone().find(|binding| same_level(binding.span(), name.span()));
        let is_reserved = || {
            matches!(
                meaning(name, self.table),
                Some(Meaning::Graph | Meaning::Patch | Meaning::Consumer)
            )
        };
        own.or_else(|| {
            named.next().filter(|_| !capture_at_level(name, self.table) && !is_reserved())
        })
    }

    fn capture(&self, first: usize, name: &Ident, ty: &Type) -> syn::Result<Takes> {
        let position = self.table.typed_alias(first);
        let row = &self.table.0[position];
        let input = |container, ty: &Type| Takes::Input {
            position,
            field: None,
            container,
            ty: ty.clone(),
        };
        if row.pattern.is_rest {
            return match container(ty) {
                (Container::One, _) => {
                    let message =
                        format!("`{name}` is a list: take it as `Vec<{0}>` or `&[{0}]`", tidy(ty));
                    Err(syn::Error::new_spanned(ty, message))
                }
                (container, ty) => Ok(input(container, ty)),
            };
        }
        Ok(match referent(ty)? {
            Some(node) if row.is_typed() => {
                Takes::Node { of: Subject::Position(position), ty: node.clone() }
            }
            _ if position == 0 && row.is_typed() => {
                Takes::Id { of: Subject::Position(0), ty: ty.clone() }
            }
            _ => input(Container::One, ty),
        })
    }

    fn uncaptured(&self, name: &Ident) -> syn::Error {
        let bindings: Vec<String> =
            self.bindings.iter().map(|binding| binding.unraw().to_string()).collect();
        let captures: Vec<&str> = self.table.captures().map(|(capture, _)| capture).collect();
        let mut message = format!(
            "`{name}` is not captured by `{}`, which captures {}",
            self.table.0[0].pattern,
            listed(&captures)
        );
        if !bindings.is_empty() {
            message += &format!("; the guard binds {}", listed(&bindings));
        }
        let known = captures
            .iter()
            .copied()
            .chain(bindings.iter().map(String::as_str))
            .chain(["graph", "consumer", "patch"]);
        message += &match nearest(&name.unraw().to_string(), known) {
            Some(near) => format!("; did you mean `{near}`?"),
            None => "; a parameter has the name of what it takes".to_owned(),
        };
        syn::Error::new(name.span(), message)
    }
}

/// The `T` of `&T`. A reference with a named lifetime is a value that borrows, not a node.
fn referent(ty: &Type) -> syn::Result<Option<&Type>> {
    let Type::Reference(reference) = bare(ty) else { return Ok(None) };
    if let Some(keyword) = &reference.mutability {
        return Err(syn::Error::new_spanned(
            keyword.to_token_stream(),
            "a rule cannot change what it matched: remove `mut`",
        ));
    }
    Ok(reference
        .lifetime
        .as_ref()
        .is_none_or(|lifetime| lifetime.ident == "_")
        .then_some(&*reference.elem))
}

pub fn container(ty: &Type) -> (Container, &Type) {
    let outermost = |name: &str| matches!(bare(ty), Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == name));
    match (bare(ty), element(ty)) {
        (Type::Reference(_), Some(Type::Slice(slice))) => (Container::Slice, &slice.elem),
        (_, Some(inner)) if outermost("Vec") => (Container::Vec, inner),
        (_, Some(inner)) if outermost("Option") => (Container::Option, inner),
        _ => (Container::One, ty),
    }
}
