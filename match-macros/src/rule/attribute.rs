//! Finds the `#[match_rule]`s of a function, and parses their options.

use darling::FromMeta;
use darling::util::{Flag, PathList};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Ident, LitStr, Meta, Path, Token, parse_quote};

use crate::common::{Errors, parse_options};
use crate::pattern::Source;

/// One `#[match_rule(...)]`, not yet parsed.
pub struct RuleAttribute {
    /// The attribute's name, as the user imported it.
    pub path: Option<Path>,
    pub arguments: TokenStream,
    pub span: Span,
    /// The conditions under which the rule exists.
    pub conditions: Vec<TokenStream>,
}

#[derive(Default, FromMeta)]
#[darling(default)]
pub struct Options {
    pub when: Option<Expr>,
    pub priority: Option<Expr>,
    pub cost: Option<Expr>,
    pub duplicate: Flag,
    pub overrides: Option<Ident>,
    pub allow: PathList,
    pub set: Option<LitStr>,
}

impl RuleAttribute {
    /// The pattern is everything before the first comma.
    pub fn parse(&self, errors: &mut Errors) -> Option<(Source, Options)> {
        let mut trees = self.arguments.clone().into_iter();
        let is_comma =
            |tree: &TokenTree| matches!(tree, TokenTree::Punct(punct) if punct.as_char() == ',');
        let pattern: Vec<TokenTree> = trees.by_ref().take_while(|tree| !is_comma(tree)).collect();
        let (options, _) = parse_options(trees.collect(), errors);
        let (span, message) = match pattern.as_slice() {
            [] => (self.span, "a rule needs a pattern: `#[match_rule(\"(Add x y)\")]`"),
            [TokenTree::Ident(name), equals, ..]
                if equals.to_string() == "="
                    && name.to_string().starts_with(char::is_lowercase) =>
            {
                (
                    name.span(),
                    "the pattern comes before the options: `#[match_rule(\"(Add x y)\", when = ...)]`",
                )
            }
            [TokenTree::Literal(_), next, ..] => {
                (next.span(), "expected a comma between the pattern and the options")
            }
            _ => return Some((Source::new(pattern.into_iter().collect()), options)),
        };
        errors.push(syn::Error::new(span, message));
        None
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
