//! The mistakes that only const evaluation can find, since a macro sees names and not types.

use proc_macro2::{Delimiter, Group, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use crate::common::Paths;

/// The first and the last span of some tokens, which a macro cannot join.
#[derive(Clone, Copy)]
pub struct Place(Span, Span);

impl Place {
    pub fn of(tokens: &impl ToTokens) -> Self {
        let mut spans = tokens.to_token_stream().into_iter().map(|tree| tree.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        Self(first, spans.last().unwrap_or(first))
    }

    /// Fails const evaluation here, with a `&str` expression as the message.
    pub fn refuse(self, message: impl ToTokens) -> TokenStream {
        let mut arguments = Group::new(Delimiter::Parenthesis, quote!("{}", #message));
        arguments.set_span(self.1);
        quote_spanned!(self.0=> ::core::panic! #arguments)
    }

    /// Refuses if `check`, a function of the runtime, gives a message.
    pub fn check(self, check: TokenStream, caret: &str, paths: &Paths) -> TokenStream {
        let (private, refusal) =
            (&paths.private, self.refuse(quote!(__message.text(#caret).as_str())));
        quote!(if let #private::Some(__message) = #private::#check { #refusal })
    }

    /// Refuses unless `probe`, a constant of the runtime's `Is`, holds.
    pub fn require(self, probe: TokenStream, message: &str, paths: &Paths) -> TokenStream {
        let (private, refusal) = (&paths.private, self.refuse(message));
        quote!({ use #private::IsNot as _; if !#private::#probe { #refusal } })
    }
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self(span, span)
    }
}

/// `ty`, or rustc's error type if a check fails. No error is reported about that type, so generated
/// code that names it through an alias adds nothing to the check's own message.
pub fn checked(ty: impl ToTokens, checks: TokenStream, paths: &Paths) -> TokenStream {
    let private = &paths.private;
    quote!(<#private::Checks<{ #checks true }> as #private::Pass<#ty>>::Type)
}

/// Refuses a type that lacks `#[matchable_node]`. `name` is how the user knows it.
pub fn require_node(
    ty: &impl ToTokens,
    name: &str,
    at: Place,
    caret: &str,
    paths: &Paths,
) -> TokenStream {
    let message = format!(
        "`{name}` is not a matchable node: put `#[matchable_node]` on its declaration{caret}"
    );
    at.require(quote!(Is::<#ty>::NODE), &message, paths)
}
