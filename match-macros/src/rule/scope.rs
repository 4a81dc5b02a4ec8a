//! Declares the variables that a guard or a cost names.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Expr, Ident};

use super::body::Body;
use super::model::{Subject, found};
use super::names::{Meaning, capture_at_level, meaning};
use crate::common::Paths;
use crate::hygiene::same_variable;
use crate::tokens::{backend_local, free_names, identifier, mentions};

/// Each name is declared at every macro level that uses it, and rustc then resolves as usual.
pub fn scope(body: &Body, code: &Expr, is_guard: bool) -> TokenStream {
    let (rule, code) = (body.rule, code.to_token_stream());
    let mut names = Vec::new();
    free_names(code.clone(), &mut names);
    let (mut scope, mut has_unknown) = (TokenStream::new(), false);
    for (index, name) in names.iter().enumerate() {
        let is_found = matches!(meaning(name, &rule.table), Some(Meaning::Found(_)));
        let value = variable(body, name).filter(|_| is_guard || !is_found);
        match value.or_else(|| super::uses::variable(name, &code)) {
            Some(value) => scope.extend(declare(index, name, &value, is_list(body, name))),
            None => has_unknown |= name.to_string().starts_with(char::is_lowercase),
        }
    }
    // Declaring the other captures too lets rustc suggest them for a misspelt name.
    let others = rule
        .table
        .captures()
        .filter(|(name, _)| has_unknown && name.starts_with(char::is_lowercase));
    let others = others.filter_map(|(name, _)| identifier(name, rule.span));
    let others = others.filter(|name| !mentions(code.clone(), name));
    scope.extend(
        others.zip(names.len()..).map(|(name, index)| declare(index, &name, &quote!(()), false)),
    );
    scope
}

/// No lint objects to the variable, although its name counts as the user's code.
fn declare(index: usize, name: &Ident, value: &TokenStream, is_mutable: bool) -> TokenStream {
    let mutable = is_mutable.then(|| quote!(mut));
    let used = quote!(let _ = &#mutable #name;);
    let text = name.unraw().to_string();
    if !text.contains(char::is_uppercase) && !text.trim_matches('_').contains("__") {
        return quote!(let #mutable #name = #value; #used);
    }
    // `non_snake_case` passes over a field's shorthand.
    let (mut field, holder) = (name.clone(), format_ident!("__Holder{index}"));
    field.set_span(Span::call_site());
    quote! {
        struct #holder<T> { #field: T }
        let #holder { #mutable #name } = #holder { #field: #value };
        #used
    }
}

fn is_list(Body { rule, .. }: &Body, name: &Ident) -> bool {
    matches!(meaning(name, &rule.table), Some(Meaning::Capture(position)) if rule.table.0[position].pattern.is_rest)
}

fn variable(body: &Body, name: &Ident) -> Option<TokenStream> {
    let (rule, Paths { public, private }, site) = (body.rule, body.paths, quote!(__site));
    let handle = |of| {
        let id = body.id(&site, of);
        body.if_present(of, quote!(<#public::Handle<_> as #private::From<_>>::from(#id)))
    };
    let backend = rule.function.backend_name.as_ref();
    let is_backend = backend.is_some_and(|backend| same_variable(backend, name));
    Some(match meaning(name, &rule.table) {
        _ if is_backend && !capture_at_level(name, &rule.table) => {
            backend_local().to_token_stream()
        }
        Some(Meaning::Capture(position)) if rule.table.0[position].pattern.is_rest => {
            let slot = body.slot(position);
            quote!(#site.rest(#slot)?)
        }
        Some(Meaning::Capture(position)) => {
            let position = rule.table.typed_alias(position);
            match rule.types_of(position)[..] {
                [ty] => body.view(&site, Subject::Position(position), &ty.alias),
                _ => handle(Subject::Position(position)),
            }
        }
        Some(Meaning::Found(position)) => {
            let found = found(position);
            let is_optional = rule.table.0[position].pattern.is_optional;
            if is_optional { quote!(#found.as_ref()) } else { quote!(&#found) }
        }
        Some(Meaning::Field(binding)) => body.field_binding(&site, &binding),
        _ if backend == Some(name) => backend_local().to_token_stream(),
        Some(Meaning::Consumer) => match body.references().consumer() {
            Some(ty) => body.view(&site, Subject::Consumer, &ty),
            None => handle(Subject::Consumer),
        },
        Some(Meaning::Id(of)) => body.if_present(of, body.id(&site, of)),
        Some(Meaning::Graph) => quote!(#site.graph),
        Some(Meaning::Patch | Meaning::Edge(..)) | None => return None,
    })
}
