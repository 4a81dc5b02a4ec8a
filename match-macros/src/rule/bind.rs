//! Binds each parameter of a rule to what it takes, by its name and the spelling of its type.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Ident, Type};

use super::model::{Container, Subject, Takes, found};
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
    /// Whether the function is a `#[match_pattern]`, which runs before anything is emitted.
    is_named: bool,
}

impl<'a> Binder<'a> {
    pub fn new(table: &'a Table, bindings: Vec<Ident>, is_named: bool) -> Self {
        Self { table, bindings, taken: Vec::new(), is_named }
    }

    pub fn bind(&mut self, name: &Ident, ty: &Type) -> syn::Result<Takes> {
        if let Some(binding) = self.binding(name) {
            return Ok(Takes::Binding(binding.clone()));
        }
        if super::uses::is_named(name) && meaning(name, self.table).is_none() {
            return super::uses::parameter(ty);
        }
        let meaning = meaning(name, self.table).ok_or_else(|| self.uncaptured(name))?;
        let ty = self.unwrap_optional(&meaning, name, ty)?;
        let takes = match meaning {
            Meaning::Patch
            | Meaning::Consumer
            | Meaning::Id(Subject::Consumer)
            | Meaning::Edge(..)
                if self.is_named =>
            {
                let message = format!(
                    "a named pattern takes only nodes, ids and bindings: leave `{name}` to the rule that uses it"
                );
                return Err(syn::Error::new(name.span(), message));
            }
            Meaning::Found(position) => Takes::Binding(found(position)),
            Meaning::Field(binding) => Takes::Field(binding),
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

    /// The `T` of the `Option<T>` as which an optional node is taken.
    fn unwrap_optional<'t>(
        &self,
        meaning: &Meaning,
        name: &Ident,
        ty: &'t Type,
    ) -> syn::Result<&'t Type> {
        let fix = match (meaning, container(ty)) {
            (
                &(Meaning::Capture(at) | Meaning::Id(Subject::Position(at)) | Meaning::Edge(at, _)),
                _,
            ) if !self.table.is_optional(at) => return Ok(ty),
            (Meaning::Capture(_), (Container::Option, inner)) if referent(inner)?.is_some() => {
                return Ok(inner);
            }
            (Meaning::Id(Subject::Position(_)), (Container::Option, inner)) => return Ok(inner),
            (Meaning::Capture(_), _) => {
                "take a reference to it in an `Option`, as in `Option<&CastNode>`".to_owned()
            }
            (Meaning::Id(Subject::Position(_)), _) => format!("take it as `Option<{}>`", tidy(ty)),
            (Meaning::Edge(..), _) => {
                "write alternatives, each with its own rule, to take its edges".to_owned()
            }
            _ => return Ok(ty),
        };
        Err(syn::Error::new_spanned(ty, format!("the node of `{name}` is optional: {fix}")))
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
        let is_typed = !self.table.typings(position).is_empty();
        if row.pattern.is_rest && self.is_named {
            let message = format!(
                "a named pattern cannot take the list `{name}`: read it in the guard, and bind what you need with `let`"
            );
            return Err(syn::Error::new(name.span(), message));
        }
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
            Some(node) if is_typed => {
                Takes::Node { of: Subject::Position(position), ty: node.clone() }
            }
            _ if self.is_named => Takes::Id { of: Subject::Position(position), ty: ty.clone() },
            _ if self.table.is_outermost(position)
                && (row.is_typed() || row.pattern.arguments.is_some() || row.is_use()) =>
            {
                Takes::Id { of: Subject::Position(0), ty: ty.clone() }
            }
            _ => input(Container::One, ty),
        })
    }

    fn uncaptured(&self, name: &Ident) -> syn::Error {
        let bindings: Vec<String> =
            self.bindings.iter().map(|binding| binding.unraw().to_string()).collect();
        let fields: Vec<_> =
            self.table.bindings().map(|(name, _)| name.unraw().to_string()).collect();
        let captures = self.table.captures().map(|(capture, _)| capture);
        let captures: Vec<&str> = fields.iter().map(String::as_str).chain(captures).collect();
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
            .chain(["graph", "consumer", "patch", "uses"]);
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
