//! Finds the `#[match_rule]`s of a function, and parses their options.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Ident, LitStr, Meta, Path, parse_quote};

use super::placing::Provided;
use crate::common::cfg_attr_parts;
use crate::errors::Errors;
use crate::grouping::{explicit, is_word};
use crate::options::{Given, Syntax};
use crate::pattern::Source;

const SYNTAX: Syntax = Syntax {
    attribute: "match_rule",
    examples: &[
        "when = k.value > 0",
        "priority = 1",
        "cost = 2",
        "duplicate",
        "phase = 1",
        "exclusive",
        "free",
        "provides(sum)",
        "at = l",
        "overrides = method",
        "allow(shadowed, ambiguous)",
        "set = \"simd\"",
    ],
    synonyms: &[("if", "when"), ("guard", "when"), ("where", "when"), ("prio", "priority")],
};

const NAMED_SYNTAX: Syntax = Syntax {
    attribute: "match_pattern",
    examples: &["inputs(x, y)", "when = k.value > 0"],
    synonyms: &[("if", "when"), ("guard", "when"), ("where", "when"), ("parameters", "inputs")],
};

/// One `#[match_rule(...)]` or `#[match_pattern(...)]`, not yet parsed.
pub struct RuleAttribute {
    /// The attribute's name, as the user imported it.
    pub path: Option<Path>,
    pub arguments: TokenStream,
    pub span: Span,
    /// The conditions under which the rule exists.
    pub conditions: Vec<TokenStream>,
}

#[derive(Default)]
pub struct Options {
    pub when: Option<Expr>,
    pub priority: Option<Expr>,
    pub cost: Option<Expr>,
    pub duplicate: bool,
    pub free: bool,
    pub phase: Option<Expr>,
    pub exclusive: Option<Ident>,
    pub provides: Vec<Provided>,
    pub at: Option<Ident>,
    pub overrides: Option<Ident>,
    pub allow: Vec<Path>,
    pub set: Option<LitStr>,
    pub inputs: Vec<Ident>,
}

impl Options {
    fn read(&mut self, given: &Given) -> syn::Result<()> {
        match given.name.to_string().as_str() {
            "when" => self.when = Some(given.expression()?),
            "priority" => self.priority = Some(given.expression()?),
            "cost" => self.cost = Some(given.expression()?),
            "duplicate" => self.duplicate = given.flag().map(|()| true)?,
            "phase" => self.phase = Some(given.expression()?),
            "free" => self.free = given.flag().map(|()| true)?,
            "exclusive" => self.exclusive = given.flag().map(|()| Some(given.name.clone()))?,
            "provides" => self.provides = given.list(Provided::parse)?,
            "at" => self.at = Some(given.maybe_quoted()?),
            "overrides" => self.overrides = Some(given.maybe_quoted()?),
            "allow" => self.allow = given.list(Path::parse_mod_style)?,
            "inputs" => self.inputs = given.list(Ident::parse_any)?,
            "set" => self.set = Some(given.value()?),
            _ => return Err(given.malformed()),
        }
        Ok(())
    }
}

impl RuleAttribute {
    /// The pattern is everything before the first comma.
    pub fn parse(&self, is_named: bool, errors: &mut Errors) -> Option<(Source, Options)> {
        let syntax = if is_named { &NAMED_SYNTAX } else { &SYNTAX };
        let trees: Vec<TokenTree> = self.arguments.clone().into_iter().collect();
        let is = |tree: &TokenTree, mark| matches!(tree, TokenTree::Punct(punct) if punct.as_char() == mark);
        let is_option = |tree: &TokenTree| syntax.example(&tree.to_string()).is_some();
        let (pattern, options) =
            trees.split_at(trees.iter().take_while(|tree| !is(tree, ',')).count());
        let (span, message) = match (pattern, options) {
            ([], _) => (self.span, "a rule needs a pattern: `#[match_rule(\"(Add x y)\")]`"),
            ([name, equals, ..], _) if is_option(name) && is(equals, '=') => (
                name.span(),
                "the pattern comes before the options: `#[match_rule(\"(Add x y)\", when = ...)]`",
            ),
            ([TokenTree::Literal(_) | TokenTree::Group(_), next, ..], _) if is_option(next) => {
                (next.span(), "add a comma between the pattern and the options")
            }
            ([TokenTree::Literal(_), next, ..], _) => {
                (next.span(), "a quoted pattern is one string, and a comma follows it")
            }
            (_, [_, second @ (TokenTree::Literal(_) | TokenTree::Group(_)), ..]) => {
                (second.span(), "a rule has one pattern: give this one its own `#[match_rule]`")
            }
            _ => {
                let (options, _) =
                    syntax.parse(explicit(quote!(#(#options)*)), errors, Options::read);
                return Some((Source::new(quote!(#(#pattern)*)), options));
            }
        };
        let message = match is_named {
            true => message
                .replace("a rule", "a `#[match_pattern]`")
                .replace("match_rule", "match_pattern"),
            false => message.to_owned(),
        };
        errors.push(syn::Error::new(span, message));
        None
    }

    pub fn cfg(&self) -> TokenStream {
        let conditions = &self.conditions;
        if conditions.is_empty() { quote!() } else { quote!(#[cfg(all(#(#conditions),*))]) }
    }

    /// Whether it may hold Rust code, in an option or a field pattern.
    pub fn has_code(&self) -> bool {
        let is_code = |tree: TokenTree| {
            ["when", "cost", "priority", "phase"].iter().any(|option| is_word(&tree, option))
                || tree.to_string().contains('{')
        };
        self.arguments.clone().into_iter().any(is_code)
    }
}

/// Removes the `#[match_rule]`s from `attributes`, also from inside `#[cfg_attr]`.
///
/// `inner` are the attributes inside the function's body.
pub fn take_rules(attributes: &mut Vec<Attribute>, inner: &[Attribute]) -> Vec<RuleAttribute> {
    let mut rules = Vec::new();
    remove(attributes, &mut |meta, conditions| {
        let is_rule = is_rule(meta);
        if is_rule {
            let arguments = meta.require_list().map(|list| list.tokens.clone()).unwrap_or_default();
            let (path, span) = (Some(meta.path().clone()), meta.path().span());
            rules.push(RuleAttribute { path, arguments, span, conditions: conditions.to_vec() });
        }
        is_rule
    });
    let shared = [conditions(attributes), conditions(inner)].concat();
    rules.iter_mut().for_each(|rule| rule.conditions.extend(shared.iter().cloned()));
    rules
}

pub fn has_rules(attributes: &[Attribute]) -> bool {
    !take_rules(&mut attributes.to_vec(), &[]).is_empty()
}

fn is_rule(meta: &Meta) -> bool {
    meta.path().segments.last().is_some_and(|last| last.ident == "match_rule")
}

/// The conditions under which an item with `attributes` exists.
pub fn conditions(attributes: &[Attribute]) -> Vec<TokenStream> {
    remove_conditions(&mut attributes.to_vec())
}

pub fn remove_conditions(attributes: &mut Vec<Attribute>) -> Vec<TokenStream> {
    let mut found = Vec::new();
    remove(attributes, &mut |meta, conditions| match meta {
        Meta::List(list) if list.path.is_ident("cfg") => {
            let condition = &list.tokens;
            found.push(quote!(any(not(all(#(#conditions),*)), #condition)));
            true
        }
        _ => false,
    });
    found
}

/// Removes what `take` accepts. It is also given the conditions of the `cfg_attr`s around each.
fn remove(attributes: &mut Vec<Attribute>, take: &mut dyn FnMut(&Meta, &[TokenStream]) -> bool) {
    fn stays(
        meta: &mut Meta,
        conditions: &[TokenStream],
        take: &mut dyn FnMut(&Meta, &[TokenStream]) -> bool,
    ) -> bool {
        let Some((condition, mut inner)) = cfg_attr_parts(meta) else {
            return !take(meta, conditions);
        };
        let conditions = [conditions, std::slice::from_ref(&condition)].concat();
        inner.retain_mut(|meta| stays(meta, &conditions, take));
        *meta = parse_quote!(cfg_attr(#condition, #(#inner),*));
        !inner.is_empty()
    }
    attributes.retain_mut(|attribute| stays(&mut attribute.meta, &[], take));
}
