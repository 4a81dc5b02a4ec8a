//! Checks a function's signature, and binds its parameters to each of its patterns.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    BinOp, Expr, FnArg, GenericParam, Ident, Pat, ReceiverKind, ReturnType, Safety, Signature, Type,
};

use super::attribute::{Options, RuleAttribute};
use super::model::{Container, Function, Parameter, Rule, Subject, Takes};
use super::names::{Meaning, meaning};
use crate::common::{Errors, listed, nearest};
use crate::node::element;
use crate::pattern::{self, Table};
use crate::tokens::{bare, bound_names, tidy};

const FINDINGS: [&str; 2] = ["shadowed", "ambiguous"];

/// Checks that a method's first parameter is `&mut self` or `&self`.
pub fn receiver(signature: &Signature, errors: &mut Errors) -> bool {
    match signature.receiver() {
        Some(receiver) if matches!(receiver.kind, ReceiverKind::Reference(..)) => return true,
        Some(receiver) => errors.at(receiver, "a rule borrows its backend: write `&mut self`"),
        None => {
            errors.at(&signature.ident, "a rule's first parameter is the backend: add `&mut self`")
        }
    }
    false
}

/// Checks everything of a signature but its first parameter, which is the backend.
pub fn function(
    signature: &Signature,
    callee: TokenStream,
    errors: &mut Errors,
) -> Option<Function> {
    let before = errors.count();
    if let Some(keyword) = &signature.asyncness {
        errors.at(
            keyword,
            "a rule cannot be `async`: the matcher calls it and needs its result at once",
        );
    }
    if let Safety::Unsafe(keyword) = &signature.safety {
        errors.at(keyword, "a rule cannot be `unsafe`: put an `unsafe` block inside it");
    }
    const GENERIC: &str = "a rule cannot be generic, since its types say what it takes and builds: write one for each type";
    if let Some(parameter) = signature
        .generics
        .params
        .iter()
        .find(|parameter| !matches!(parameter, GenericParam::Lifetime(_)))
    {
        errors.at(parameter, GENERIC);
    }
    let mut parameters = Vec::new();
    for input in signature.inputs.iter().skip(1) {
        let FnArg::Typed(input) = input else { continue };
        match &*input.pat {
            _ if matches!(bare(&input.ty), Type::ImplTrait(_)) => errors.at(&input.ty, GENERIC),
            Pat::Ident(name) => parameters.push((name.ident.clone(), (*input.ty).clone())),
            other => errors
                .at(other, "a rule's parameters bind by name: write the name of a capture here"),
        }
    }
    let output = match &signature.output {
        ReturnType::Type(_, ty) if matches!(bare(ty), Type::ImplTrait(_) | Type::Never(_)) => {
            errors.at(ty, "a rule's return type says what it builds, so it must be written out");
            None
        }
        ReturnType::Type(_, ty) if !matches!(bare(ty), Type::Tuple(tuple) if tuple.elems.is_empty()) => {
            Some((**ty).clone())
        }
        _ => None,
    };
    let backend_name = match signature.inputs.first() {
        Some(FnArg::Typed(first)) => bound_names(&first.pat).pop(),
        _ => None,
    };
    (errors.count() == before).then(|| Function {
        name: signature.ident.clone(),
        callee,
        backend_name,
        parameters,
        output,
    })
}

/// The rules that are right. Patterns are checked even if the function is not.
pub fn rules<'a>(
    function: Option<&'a Function>,
    attributes: &[RuleAttribute],
    errors: &mut Errors,
) -> Vec<Rule<'a>> {
    let mut rules: Vec<Rule> = Vec::new();
    for attribute in attributes {
        let Some(rule) = rule(function, attribute, errors) else { continue };
        if rules.iter().any(|earlier| identity(earlier) == identity(&rule)) {
            errors.at(
                &attribute.arguments,
                "this method already has the same rule: remove one of them",
            );
        } else {
            rules.push(rule);
        }
    }
    rules
}

fn identity(rule: &Rule) -> (String, Option<String>, String) {
    (
        rule.table.0[0].pattern.to_string(),
        rule.options.when.as_ref().map(tidy),
        rule.cfg.to_string(),
    )
}

fn rule<'a>(
    function: Option<&'a Function>,
    attribute: &RuleAttribute,
    errors: &mut Errors,
) -> Option<Rule<'a>> {
    let before = errors.count();
    let (source, options) = attribute.parse(errors)?;
    // A misspelt `when` would leave its bindings unknown, and each would be reported.
    let options_are_known = errors.count() == before;
    check_allowed_findings(&options, errors);
    let table = pattern::parse(&source).map_err(|mistake| vec![mistake]).and_then(Table::new);
    let table = table
        .map_err(|mistakes| {
            mistakes.into_iter().for_each(|mistake| errors.push(source.error(mistake)))
        })
        .ok()?;
    let function = function.filter(|_| options_are_known)?;

    let mut conditions = Vec::new();
    options.when.iter().for_each(|guard| split_conjunction(guard, &mut conditions));
    let lets = conditions.iter().filter_map(|condition| {
        if let Expr::Let(binding) = condition { Some(&binding.pat) } else { None }
    });
    let mut binder = Binder {
        table: &table,
        bindings: lets.flat_map(|pattern| bound_names(pattern)).collect(),
        taken: Vec::new(),
    };
    let parameters = function.parameters.iter().filter_map(|(name, ty)| {
        Some(Parameter { span: ty.span(), takes: errors.keep(binder.bind(name, ty))? })
    });
    let parameters = parameters.collect();
    let predicates = &attribute.conditions;
    let cfg = if predicates.is_empty() { quote!() } else { quote!(#[cfg(all(#(#predicates),*))]) };
    (errors.count() == before).then_some(Rule {
        function,
        source,
        table,
        options,
        conditions,
        parameters,
        span: attribute.span,
        cfg,
    })
}

fn check_allowed_findings(options: &Options, errors: &mut Errors) {
    for name in
        options.allow.iter().filter(|name| !FINDINGS.iter().any(|finding| name.is_ident(finding)))
    {
        errors.at(
            name,
            format!("`{}` is not a finding: a rule can allow {}", tidy(name), listed(&FINDINGS)),
        );
    }
}

fn split_conjunction(guard: &Expr, conditions: &mut Vec<Expr>) {
    match guard {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            split_conjunction(&both.left, conditions);
            split_conjunction(&both.right, conditions);
        }
        _ => conditions.push(guard.clone()),
    }
}

struct Binder<'a> {
    table: &'a Table,
    bindings: Vec<Ident>,
    /// The inputs that earlier parameters took.
    taken: Vec<(usize, Option<String>)>,
}

impl Binder<'_> {
    fn bind(&mut self, name: &Ident, ty: &Type) -> syn::Result<Takes> {
        let text = name.unraw().to_string();
        let is_named = |binding: &&Ident| {
            binding.unraw() == text || binding.unraw() == text.trim_start_matches('_')
        };
        if let Some(binding) = self.bindings.iter().rfind(is_named) {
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
                    "another parameter already takes this capture",
                ));
            }
            self.taken.push((*position, field.clone()));
        }
        Ok(takes)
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
            "`{name}` is not captured by {}, which captures {}",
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
        message.extend(
            nearest(&name.unraw().to_string(), known)
                .map(|near| format!("; did you mean `{near}`?")),
        );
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

fn container(ty: &Type) -> (Container, &Type) {
    let outermost = |name: &str| matches!(bare(ty), Type::Path(path) if path.path.segments.last().is_some_and(|last| last.ident == name));
    match (bare(ty), element(ty)) {
        (Type::Reference(_), Some(Type::Slice(slice))) => (Container::Slice, &slice.elem),
        (_, Some(inner)) if outermost("Vec") => (Container::Vec, inner),
        (_, Some(inner)) if outermost("Option") => (Container::Option, inner),
        _ => (Container::One, ty),
    }
}
