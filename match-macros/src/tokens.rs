//! Small operations on the user's tokens and types.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Ident, Lifetime, LitStr, Pat, Type};
use unicode_ident::{is_xid_continue, is_xid_start};

use crate::grouping::{explicit_arguments, is_word, regroup};
use crate::hygiene::same_variable;

/// `name` as an identifier, raw if it is a keyword. Some keywords cannot be one.
pub fn identifier(name: &str, span: Span) -> Option<Ident> {
    match name {
        "_" | "self" | "Self" | "super" | "crate" | "$crate" => None,
        _ if name != "gen" && syn::parse_str::<Ident>(name).is_ok() => Some(Ident::new(name, span)),
        _ => Some(Ident::new_raw(name, span)),
    }
}

pub fn respan(tokens: TokenStream, span: Span) -> TokenStream {
    let respanned = tokens.into_iter().map(|mut tree| {
        if let TokenTree::Group(group) = &tree {
            tree = Group::new(group.delimiter(), respan(group.stream(), span)).into();
        }
        tree.set_span(span);
        tree
    });
    respanned.collect()
}

/// The local that stands for `self` in generated code. rustc's errors about a guard name it.
pub fn backend_local() -> Ident {
    Ident::new("self_in_guard", Span::call_site())
}

/// Makes code from the user's impl block work outside it, by spelling out `self` and `Self`.
pub fn without_self(tokens: &impl ToTokens, backend: &Type) -> TokenStream {
    let mut trees = tokens.to_token_stream().into_iter().peekable();
    let mut replaced = TokenStream::new();
    while let Some(tree) = trees.next() {
        let starts_path =
            matches!(trees.peek(), Some(TokenTree::Punct(next)) if next.as_char() == ':');
        replaced.extend(match &tree {
            TokenTree::Ident(name) if name == "Self" && starts_path => quote!(<#backend>),
            TokenTree::Ident(name) if name == "Self" => quote!(#backend),
            TokenTree::Ident(name) if name == "self" && !starts_path => {
                let mut local = backend_local();
                local.set_span(local.span().located_at(name.span()));
                quote!(#local)
            }
            // It may hold a macro call's arguments, which were left closed until now.
            TokenTree::Group(group) if has_self(group.stream()) => {
                let inner = without_self(&explicit_arguments(group.stream()), backend);
                regroup(group.delimiter(), inner, group.span()).into_token_stream()
            }
            _ => tree.into(),
        });
    }
    replaced
}

fn has_self(tokens: TokenStream) -> bool {
    has_word(tokens.clone(), "self") || has_word(tokens, "Self")
}

/// The tokens as the user spaced them, on one line.
pub fn tidy(tokens: &impl ToTokens) -> String {
    let mut pieces = Vec::new();
    flatten(tokens.to_token_stream(), &mut pieces);
    let mut text = String::new();
    for (index, (piece, span)) in pieces.iter().enumerate() {
        if let Some((previous, before)) = index.checked_sub(1).map(|before| &pieces[before]) {
            // Tokens that were parsed out of a string all have the string's span.
            let has_own_place = before.start() < span.start() && before.end() <= span.start();
            let is_apart = if previous == "(" || piece == ")" {
                false
            } else if has_own_place {
                before.end() != span.start()
            } else {
                reads_better_apart(previous, piece)
            };
            text += if is_apart { " " } else { "" };
        }
        text += piece;
    }
    text
}

fn flatten(tokens: TokenStream, pieces: &mut Vec<(String, Span)>) {
    for tree in tokens {
        let TokenTree::Group(group) = tree else {
            pieces.push((tree.to_string(), tree.span()));
            continue;
        };
        let (open, close) = match group.delimiter() {
            Delimiter::Parenthesis => ("(", ")"),
            Delimiter::Bracket => ("[", "]"),
            Delimiter::Brace => ("{", "}"),
            Delimiter::None => {
                flatten(group.stream(), pieces);
                continue;
            }
        };
        pieces.push((open.to_owned(), group.span_open()));
        flatten(group.stream(), pieces);
        pieces.push((close.to_owned(), group.span_close()));
    }
}

fn reads_better_apart(left: &str, right: &str) -> bool {
    let is_word = |piece: &str| {
        piece.starts_with(|first: char| first.is_alphanumeric() || "_\"'".contains(first))
    };
    left == "," || (left == "|") != (right == "|") || (is_word(left) && is_word(right))
}

/// The variables that a Rust pattern binds. A capitalised name is taken for a constant.
pub fn bound_names(pattern: &Pat) -> Vec<Ident> {
    bare_names(pattern).into_iter().filter(|name| !is_constant(name)).collect()
}

/// The constants and unit variants that a Rust pattern names without a path.
pub fn constant_names(pattern: &Pat) -> Vec<Ident> {
    bare_names(pattern).into_iter().filter(is_constant).collect()
}

fn is_constant(name: &Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

fn bare_names(pattern: &Pat) -> Vec<Ident> {
    struct Names(Vec<Ident>);
    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            self.0.push(pattern.ident.clone());
            syn::visit::visit_pat_ident(self, pattern);
        }
    }
    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    names.0
}

/// The identifiers in an expression that may be variables: no keywords, fields, paths or calls.
/// A name is listed once for each macro level that wrote it.
pub fn free_names(tokens: TokenStream, names: &mut Vec<Ident>) {
    collect_names(tokens, false, names);
}

fn collect_names(tokens: TokenStream, in_macro: bool, names: &mut Vec<Ident>) {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    let is = |index: Option<usize>, character: char| matches!(index.and_then(|index| trees.get(index)), Some(TokenTree::Punct(punct)) if punct.as_char() == character);
    for (index, tree) in trees.iter().enumerate() {
        let twice = |a, b, character| is(a, character) && is(b, character);
        let (before, two_before) = (index.checked_sub(1), index.checked_sub(2));
        let is_field = is(before, '.') && !is(two_before, '.');
        let is_path =
            twice(before, two_before, ':') || twice(Some(index + 1), Some(index + 2), ':');
        let is_call = matches!(trees.get(index + 1), Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis);
        let found = match tree {
            TokenTree::Group(group) => {
                collect_names(group.stream(), in_macro || is(before, '!'), names);
                continue;
            }
            // syn takes no keyword for an `Ident`, unless it is raw.
            TokenTree::Ident(_) if !(is_field || is_path || is_call) => {
                syn::parse2(tree.to_token_stream()).into_iter().collect()
            }
            TokenTree::Literal(_) if in_macro => syn::parse2(tree.to_token_stream())
                .map_or_else(|_| Vec::new(), |string| format_arguments(&string)),
            _ => continue,
        };
        for name in found {
            if !names.iter().any(|known| same_variable(known, &name)) {
                names.push(name);
            }
        }
    }
}

/// The variables that a format string names: `k` and `width` in `"{k:width$}"`.
fn format_arguments(string: &LitStr) -> Vec<Ident> {
    let text = string.value().replace("{{", "");
    let placeholders = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let words = placeholders.flat_map(|placeholder| {
        let (argument, format) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        let counts = format.rsplit('$').skip(1).filter_map(|before| {
            let word = before.rsplit(|character| !is_xid_continue(character)).next()?;
            Some(word.trim_start_matches('0'))
        });
        counts.chain([argument.trim_end()])
    });
    words
        .filter(|word| word.starts_with(starts_word) && word.chars().all(is_xid_continue))
        .filter_map(|word| identifier(word, string.span()))
        .collect()
}

pub fn starts_word(character: char) -> bool {
    character == '_' || is_xid_start(character)
}

/// Whether the identifier `word` occurs anywhere in `tokens`.
pub fn has_word(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|tree| match tree {
        TokenTree::Group(group) => has_word(group.stream(), word),
        _ => is_word(&tree, word),
    })
}

pub fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    has_word(tokens, &name.to_string())
}

/// Replaces each lifetime of a type, other than `'static`, by what `replace` makes of it.
pub fn map_lifetimes(ty: &Type, replace: impl FnMut(&Lifetime) -> Lifetime) -> Type {
    struct Mapper<F>(F);
    impl<F: FnMut(&Lifetime) -> Lifetime> VisitMut for Mapper<F> {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if lifetime.ident != "static" {
                *lifetime = self.0(lifetime);
            }
        }
    }
    let mut ty = ty.clone();
    Mapper(replace).visit_type_mut(&mut ty);
    ty
}

/// The type inside any parentheses.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Paren(inner) => bare(&inner.elem),
        Type::Group(inner) => bare(&inner.elem),
        _ => ty,
    }
}

/// The pattern inside any parentheses.
pub fn bare_pattern(pattern: &Pat) -> &Pat {
    if let Pat::Paren(inner) = pattern { bare_pattern(&inner.pat) } else { pattern }
}
