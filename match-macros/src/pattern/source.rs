//! Where a pattern came from, and how to point into it.

use std::ops::Range;

use proc_macro2::{Span, TokenStream};
use syn::LitStr;
use unicode_width::UnicodeWidthStr;

use super::Mistake;

/// How many characters of a long line are shown on each side of the place.
const CONTEXT: usize = 48;

pub enum Source {
    Quoted { text: String, span: Span },
    Unquoted(TokenStream),
}

#[derive(Clone, Debug)]
pub struct Location {
    pub span: Span,
    /// The bytes of a quoted pattern.
    pub bytes: Range<usize>,
}

impl Location {
    /// Whether space stands between `earlier` and this. A `macro_rules` may join distant tokens.
    pub fn is_apart_from(&self, earlier: &Self) -> bool {
        let (end, start) = (earlier.span.end(), self.span.start());
        if self.bytes.is_empty() {
            end.line == start.line && end.column < start.column
        } else {
            earlier.bytes.end < self.bytes.start
        }
    }
}

impl Source {
    pub fn new(tokens: TokenStream) -> Self {
        match syn::parse2::<LitStr>(tokens.clone()) {
            Ok(literal) => Self::Quoted { text: literal.value(), span: literal.span() },
            Err(_) => Self::Unquoted(tokens),
        }
    }

    pub fn end(&self) -> Location {
        match self {
            Self::Quoted { text, span } => {
                Location { span: *span, bytes: text.trim_end().len()..text.len() }
            }
            Self::Unquoted(tokens) => {
                let last = tokens.clone().into_iter().last();
                Location {
                    span: last.map_or_else(Span::call_site, |token| token.span()),
                    bytes: 0..0,
                }
            }
        }
    }

    /// The span for a token of a field pattern, which keeps lints from rewriting a whole string.
    pub fn ident_span(&self, at: &Location) -> Span {
        match self {
            Self::Quoted { .. } => Span::call_site().located_at(at.span),
            Self::Unquoted(_) => at.span,
        }
    }

    pub fn error(&self, Mistake { at, message }: Mistake) -> syn::Error {
        syn::Error::new(at.span, message + &self.caret(&at))
    }

    /// The pattern's line with carets under `at`, since a span cannot point inside a string.
    pub fn caret(&self, at: &Location) -> String {
        let Self::Quoted { text, .. } = self else { return String::new() };
        if text.trim().is_empty() {
            return String::new();
        }
        let (before, rest) = text.split_at(at.bytes.start);
        let before = before.rsplit(['\n', '\r']).next().unwrap_or_default().trim_start();
        let rest = rest.split(['\n', '\r']).next().unwrap_or_default();
        let skipped = before.chars().count().saturating_sub(CONTEXT);
        let before = ellipsis(skipped > 0).to_owned() + &visible(before.chars().skip(skipped));
        let marked = visible(rest[..rest.len().min(at.bytes.len())].chars().take(CONTEXT));
        let after = visible(rest.chars().take(CONTEXT)) + ellipsis(rest.chars().count() > CONTEXT);
        format!(
            "\n  {before}{after}\n  {}{}",
            " ".repeat(before.width()),
            "^".repeat(marked.width().max(1))
        )
    }
}

fn ellipsis(is_cut: bool) -> &'static str {
    if is_cut { "..." } else { "" }
}

fn visible(characters: impl Iterator<Item = char>) -> String {
    characters.map(|character| if character.is_control() { ' ' } else { character }).collect()
}
