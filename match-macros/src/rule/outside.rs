//! The error for a method's `#[match_rule]` that no `#[match_rules]` has taken.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::trace::place;
use crate::common::Paths;
use crate::errors::Errors;
use crate::item::Method;

/// How many lines back a method looks for another with the same mistake.
const REACH: u32 = 200;

const MISSING: &str =
    "put `#[match_rules]` on this method's `impl` block, so that its rules can name the backend";

const STAMPED: &str = "it cannot see a method that a macro call inside its block writes, so have the macro write a whole `#[match_rules] impl` block";

/// `is_stamped` says that the method holds a macro's arguments.
pub fn report(mut method: Method, is_stamped: bool, mut errors: Errors) -> TokenStream {
    let line = place(Span::call_site()).0;
    let message = match written_name() {
        Some(name) if name != "match_rule" => format!(
            "`#[match_rules]` finds its rules by the name `match_rule`, and cannot know that `{name}` stands for it: write `#[match_rule]`, in a `#[match_rules]` block"
        ),
        _ if is_stamped => format!("no `#[match_rules]` has seen this rule: {STAMPED}"),
        _ => MISSING.to_owned(),
    };
    if is_stamped || line == 0 || errors.count() > 0 {
        errors.at_attribute(&message);
        method.insert(errors);
        return quote!(#method);
    }
    // Each method is expanded alone. So that only the first one reports, each leaves a constant
    // named after its line, which hides the fallback of that name from the methods below.
    let name = |line| format_ident!("__MATCH_RULES_IS_MISSING_AT_LINE_{line}");
    let (own, earlier) = (name(line), Vec::from_iter((line.saturating_sub(REACH)..line).map(name)));
    let note = format!("if the block has `#[match_rules]`: {STAMPED}");
    let Paths { private, .. } = Paths::find();
    let mentions = errors.mentions();
    method.insert(quote!({
        trait __Fallback { #(const #earlier: #private::Unseen = #private::Unseen;)* }
        impl<T: ?#private::Sized> __Fallback for T {}
        #[diagnostic::on_unimplemented(message = #message, label = "not seen by `#[match_rules]`", note = #note)]
        trait __Rule { fn check(&self) {} }
        impl __Rule for #private::Seen {}
        let __earlier = #private::Unseen;
        #(let __earlier = __earlier.or(Self::#earlier);)*
        __Rule::check(&__earlier);
        #mentions
    }));
    quote!(const #own: #private::Seen = #private::Seen; #method)
}

/// The last segment of the attribute's path, as it stands in the source.
fn written_name() -> Option<String> {
    let text = Span::call_site().source_text()?;
    let path = text.strip_prefix("#[")?.split(['(', ']']).next()?;
    let name = path.rsplit("::").next()?.trim();
    name.chars().all(unicode_ident::is_xid_continue).then(|| name.to_owned())
}
