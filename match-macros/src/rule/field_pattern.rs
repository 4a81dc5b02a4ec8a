//! Compiles the Rust pattern on one field.
//!
//! Rust matches no `Vec` with a slice and no `String` with a literal, and a binding would move the
//! field. A pattern with any of those is taken apart, a level at a time, and matched by reference.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::visit_mut::VisitMut;
use syn::{Ident, Lit, Pat, Type, parse_quote};

use crate::common::Paths;
use crate::tokens::{bare_pattern, bound_names, constant_names, respan, without_self};

pub struct Compiler<'a> {
    /// What `Self` stands for.
    pub backend: &'a Type,
    pub paths: &'a Paths,
}

impl Compiler<'_> {
    /// Whether the value in `place` matches.
    pub fn test(&self, pattern: &Pat, place: &TokenStream) -> TokenStream {
        // An unknown constant would silently become a binding that matches everything.
        let constants = constant_names(pattern).into_iter().filter(|name| name != "None");
        let test = self.matches(pattern, place);
        quote!({ #(let _ = #constants;)* #test })
    }

    fn matches(&self, pattern: &Pat, place: &TokenStream) -> TokenStream {
        match bare_pattern(pattern) {
            plain if is_plain(plain) => {
                let plain = without_self(plain, self.backend);
                quote!(::core::matches!(#place, (#plain)))
            }
            Pat::Or(or) => {
                let cases = or.cases.iter().map(|case| self.matches(case, place));
                quote!((#(#cases)||*))
            }
            Pat::Lit(text) => {
                let value = elements(place, text);
                quote!(::core::matches!(#value, #text))
            }
            Pat::Ident(name) => {
                name.subpat.as_ref().map_or(quote!(true), |(_, inner)| self.matches(inner, place))
            }
            Pat::Reference(to) => self.matches(&to.pat, &quote!((*#place))),
            whole => {
                let (value, shell, parts) = self.take_apart(whole, place);
                let tests = parts.iter().map(|(place, part)| self.matches(part, place));
                quote!(::core::matches!(#value, #shell if true #(&& #tests)*))
            }
        }
    }

    /// An `Option` of what a pattern that matches binds as `name`.
    pub fn binding(&self, name: &Ident, pattern: &Pat, place: &TokenStream) -> TokenStream {
        let private = &self.paths.private;
        match bare_pattern(pattern) {
            Pat::Or(or) => {
                let tests = or.cases.iter().map(|case| self.matches(case, place));
                let values = or.cases.iter().map(|case| self.binding(name, case, place));
                quote!(#(if #tests { #values } else)* { #private::None })
            }
            Pat::Ident(own) if own.ident == *name => {
                quote!(#private::Some(#private::Bound(&#place).owned()))
            }
            Pat::Ident(own) => match &own.subpat {
                Some((_, inner)) => self.binding(name, inner, place),
                None => quote!(#private::None),
            },
            Pat::Reference(to) => self.binding(name, &to.pat, &quote!((*#place))),
            whole => {
                let (value, shell, parts) = self.take_apart(whole, place);
                let part = parts.iter().find(|(_, part)| bound_names(part).contains(name));
                let found = part.map(|(place, part)| self.binding(name, part, place)).into_iter();
                quote!(match #value { #(#shell => #found,)* _ => #private::None })
            }
        }
    }

    /// What to match, the outermost level of the pattern, and the place and pattern of each part.
    fn take_apart(
        &self,
        whole: &Pat,
        place: &TokenStream,
    ) -> (TokenStream, TokenStream, Vec<(TokenStream, Pat)>) {
        let (mut shell, mut parts) = (whole.clone(), Parts(Vec::new()));
        syn::visit_mut::visit_pat_mut(&mut parts, &mut shell);
        let value =
            if matches!(whole, Pat::Slice(_)) { elements(place, whole) } else { quote!(&#place) };
        (value, without_self(&shell, self.backend), parts.0)
    }
}

/// A list or a string as a slice. A field that is neither is reported at `pattern`.
fn elements(place: &TokenStream, pattern: &impl Spanned) -> TokenStream {
    respan(quote!(&#place[..]), Span::call_site().located_at(pattern.span()))
}

/// Replaces each part of a pattern by a variable.
struct Parts(Vec<(TokenStream, Pat)>);

impl VisitMut for Parts {
    fn visit_pat_mut(&mut self, part: &mut Pat) {
        let variable = format_ident!("__part{}", self.0.len());
        let stand_in = match part {
            Pat::Wild(_) | Pat::Rest(_) => return,
            Pat::Ident(name) if matches!(&name.subpat, Some((_, rest)) if matches!(**rest, Pat::Rest(_))) =>
            {
                name.subpat = None;
                parse_quote!(#variable @ ..)
            }
            _ => parse_quote!(#variable),
        };
        self.0.push((quote!((*#variable)), std::mem::replace(part, stand_in)));
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token = Some(Default::default());
        self.visit_pat_mut(&mut field.pat);
    }
}

/// Whether Rust matches it as it stands, and moves nothing.
fn is_plain(pattern: &Pat) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_pat(&mut self, pattern: &Pat) {
            self.0 |= match pattern {
                Pat::Lit(literal) => matches!(literal.lit, Lit::Str(_)),
                other => matches!(other, Pat::Slice(_)),
            };
            syn::visit::visit_pat(self, pattern);
        }
    }
    let mut finder = Finder(false);
    finder.visit_pat(pattern);
    !finder.0 && bound_names(pattern).is_empty()
}
