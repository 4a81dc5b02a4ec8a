//! Tells apart names of one spelling that were written at different levels of `macro_rules`.

use proc_macro2::Span;
use syn::Ident;
use syn::ext::IdentExt;

/// Whether both were written by the same macro call, or both by none.
///
/// Stable Rust cannot compare spans, but two that stand at one place print alike unless their
/// levels differ. Should they always print alike, names fall back to matching by their text.
pub fn same_level(first: Span, second: Span) -> bool {
    let level = |span: Span| format!("{:?}", span.located_at(Span::call_site()));
    level(first) == level(second)
}

/// Whether Rust would take them for the same variable.
pub fn same_variable(first: &Ident, second: &Ident) -> bool {
    first.unraw() == second.unraw() && same_level(first.span(), second.span())
}
