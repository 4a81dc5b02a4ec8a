//! Resolves the node types that a block's patterns name, each once and behind a checked alias.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{DeriveInput, Ident};

use crate::common::{Paths, node_type_ident};
use crate::node::member_name;
use crate::pattern::{Alternative, Source, Word};
use crate::refusal::{Place, checked, require_node};
use crate::tokens::{identifier, respan};

/// A node type of a pattern.
#[derive(Clone)]
pub struct NodeType {
    /// What generated code calls it.
    pub alias: Ident,
    /// What the user calls it: `simd::AddNode`.
    pub path: String,
}

pub struct NodeTypes<'a> {
    paths: &'a Paths,
    /// The aliases' declarations.
    pub items: TokenStream,
    count: usize,
    quoted: HashMap<(String, String), Ident>,
}

impl<'a> NodeTypes<'a> {
    pub fn new(paths: &'a Paths) -> Self {
        Self { paths, items: TokenStream::new(), count: 0, quoted: HashMap::new() }
    }

    pub fn resolve(
        &mut self,
        alternative: &Alternative,
        source: &Source,
        attributes: &TokenStream,
    ) -> NodeType {
        let (modules, name) = (&alternative.modules, &alternative.name);
        let modules = modules.iter().map(segment);
        let ident = node_type_ident(&Ident::new(&name.text, name.at.span));
        let tokens = quote!(#(#modules::)* #ident);
        let path = tokens.to_string().replace(' ', "");

        // Each unquoted name is resolved for itself, so that an editor can follow it.
        let key = (path.clone(), attributes.to_string());
        let is_quoted = matches!(source, Source::Quoted { .. });
        let mut alias = self.quoted.get(&key).filter(|_| is_quoted).cloned().unwrap_or_else(|| {
            let named = self.declare(&tokens, attributes, is_quoted.then_some(name.at.span));
            let (at, caret) = (name.at.span.into(), source.caret(&name.at));
            let check = require_node(&named, &path, at, &caret, self.paths);
            self.declare(&checked(&named, check, self.paths), attributes, None)
        });
        self.quoted.insert(key, alias.clone());

        if let Some(braces) = &alternative.braces {
            let (public, caret) = (&self.paths.public, source.caret(braces));
            let checks = alternative.fields.iter().map(|(field, _)| {
                let (at, field, name) = (Place::of(field), member_name(field), &name.text);
                let at = if is_quoted { braces.span.into() } else { at };
                let fields = quote!(<#alias as #public::NodeType>::FIELDS);
                at.check(quote!(check_field(#name, #fields, #field)), &caret, self.paths)
            });
            alias = self.declare(&checked(&alias, checks.collect(), self.paths), attributes, None);
        }
        NodeType { alias, path }
    }

    /// The alias of the type that `#[match_pattern]` declares beside its function.
    pub fn resolve_named(
        &mut self,
        path: &[Word],
        source: &Source,
        attributes: &TokenStream,
    ) -> Ident {
        let string = path.last().filter(|_| matches!(source, Source::Quoted { .. }));
        let segments = path.iter().map(segment);
        self.declare(&quote!(#(#segments)::*), attributes, string.map(|word| word.at.span))
    }

    /// `string` is the span of the quoted pattern that `ty` comes from.
    fn declare(
        &mut self,
        ty: &TokenStream,
        attributes: &TokenStream,
        string: Option<Span>,
    ) -> Ident {
        self.count += 1;
        let alias = format_ident!("__Node{}", self.count);
        let item = quote!(type #alias = #ty;);
        self.items.extend(match string {
            None => quote!(#attributes #item),
            Some(span) => {
                let (private, carrier) = (&self.paths.private, format_ident!("{alias}Name"));
                let derive = respan(quote!(#private::Pattern), span);
                quote!(#attributes #[derive(#derive)] #[pattern(#item)] struct #carrier;)
            }
        });
        alias
    }
}

fn segment(Word { text, at, .. }: &Word) -> Ident {
    identifier(text, at.span).unwrap_or_else(|| Ident::new(text, at.span))
}

/// Gives the item in `#[pattern(...)]` the span of a derive that stands on the pattern's string.
///
/// For an unknown name rustc then points to the similar type, without proposing that it replace
/// the whole string.
pub fn derive_pattern(carrier: TokenStream) -> syn::Result<TokenStream> {
    let carrier: DeriveInput = syn::parse2(carrier)?;
    let items = carrier.attrs.iter().filter(|attribute| attribute.path().is_ident("pattern"));
    items
        .map(|item| Ok(respan(item.meta.require_list()?.tokens.clone(), Span::call_site())))
        .collect()
}
