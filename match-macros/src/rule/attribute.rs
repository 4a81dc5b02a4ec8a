//! Finds the `#[match_rule]`s of a function, and parses their options.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Ident, LitStr, Meta, Path, Token, parse_quote};

use crate::errors::Errors;
use crate::options::{Given, Syntax};
use crate::pattern::Source;

const SYNTAX: Syntax = Syntax {
    attribute: "match_rule",
    examples: &[
        "when = k.value > 0",
        "priority = 1",
        "cost = 2",
        "duplicate",
        "overrides = method",
        "allow(shadowed, ambiguous)",
        "set = \"simd\"",
    ],
    synonyms: &[("if", "when"), ("guard", "when"), ("where", "when"), ("prio", "priority")],
};

/// One `#[match_rule(...)]`, not yet parsed.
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
    pub overrides: Option<Ident>,
    pub allow: Vec<Path>,
    pub set: Option<LitStr>,
}

impl Options {
    fn read(&mut self, given: &Given) -> syn::Result<()> {
        match given.name.to_string().as_str() {
            "when" => self.when = Some(given.expression()?),
            "priority" => self.priority = Some(given.expression()?),
            "cost" => self.cost = Some(given.expression()?),
            "duplicate" => self.duplicate = given.flag().map(|()| true)?,
            "overrides" => self.overrides = Some(given.maybe_quoted()?),
            "allow" => self.allow = given.list(Path::parse_mod_style)?,
            "set" => self.set = Some(given.value()?),
            _ => return Err(given.malformed()),
        }
        Ok(())
    }
}

impl RuleAttribute {
    /// The pattern is everything before the first comma.
    pub fn parse(&self, errors: &mut Errors) -> Option<(Source, Options)> {
        let trees: Vec<TokenTree> = self.arguments.clone().into_iter().collect();
        let is = |tree: &TokenTree, mark| matches!(tree, TokenTree::Punct(punct) if punct.as_char() == mark);
        let is_option = |tree: &TokenTree| SYNTAX.example(&tree.to_string()).is_some();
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
                let (options, _) = SYNTAX.parse(quote!(#(#options)*), errors, Options::read);
                return Some((Source::new(quote!(#(#pattern)*)), options));
            }
        };
        errors.push(syn::Error::new(span, message));
        None
    }

    pub fn cfg(&self) -> TokenStream {
        let conditions = &self.conditions;
        if conditions.is_empty() { quote!() } else { quote!(#[cfg(all(#(#conditions),*))]) }
    }
}

/// Removes the `#[match_rule]`s from `attributes`, also from inside `#[cfg_attr]`.
pub fn take_rules(attributes: &mut Vec<Attribute>) -> Vec<RuleAttribute> {
    let mut found = Found::default();
    attributes.retain_mut(|attribute| found.sift(&mut attribute.meta, &[]));
    for rule in &mut found.rules {
        rule.conditions.extend(found.conditions.iter().cloned());
    }
    found.rules
}

#[derive(Default)]
struct Found {
    rules: Vec<RuleAttribute>,
    /// The conditions under which the function exists.
    conditions: Vec<TokenStream>,
}

impl Found {
    /// Returns whether anything of `meta` stays on the function.
    fn sift(&mut self, meta: &mut Meta, conditions: &[TokenStream]) -> bool {
        if meta.path().segments.last().is_some_and(|last| last.ident == "match_rule") {
            let arguments = meta.require_list().map(|list| list.tokens.clone()).unwrap_or_default();
            let (path, span) = (Some(meta.path().clone()), meta.path().span());
            self.rules.push(RuleAttribute {
                path,
                arguments,
                span,
                conditions: conditions.to_vec(),
            });
            return false;
        }
        let Meta::List(list) = meta else { return true };
        if list.path.is_ident("cfg") {
            let condition = &list.tokens;
            self.conditions.push(quote!(any(not(all(#(#conditions),*)), #condition)));
        }
        if !list.path.is_ident("cfg_attr") {
            return true;
        }
        let mut trees = list.tokens.clone().into_iter();
        let condition: TokenStream =
            trees.by_ref().take_while(|tree| tree.to_string() != ",").collect();
        let Ok(inner) = syn::parse::Parser::parse2(
            Punctuated::<Meta, Token![,]>::parse_terminated,
            trees.collect(),
        ) else {
            return true;
        };
        let conditions = [conditions, std::slice::from_ref(&condition)].concat();
        let mut kept: Vec<Meta> = inner.into_iter().collect();
        kept.retain_mut(|meta| self.sift(meta, &conditions));
        *meta = parse_quote!(cfg_attr(#condition, #(#kept),*));
        !kept.is_empty()
    }
}
