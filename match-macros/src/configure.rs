//! Resolves `cfg` and `cfg_attr` inside a struct or an enum, before its attribute reads it.
//!
//! rustc resolves only the attributes of the item itself before it calls a macro. So the macro
//! hands the item back with one `#[cfg_attr(condition, __holds(number))]` for each condition inside
//! it, and finds the answers there when it is called again.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, Data, DeriveInput, Fields, LitInt, Meta, parse_quote};

/// Strips what is configured out, or else gives the item to ask rustc with. `attribute` is the call
/// that is being expanded.
pub fn configure(input: &mut DeriveInput, attribute: TokenStream) -> Result<(), TokenStream> {
    let is = |attribute: &Attribute, name| attribute.path().is_ident(name);
    let is_answered = input.attrs.iter().any(|attribute| is(attribute, "__asked"));
    let answers = input.attrs.iter().filter(|attribute| is(attribute, "__holds"));
    let answers =
        answers.filter_map(|answer| answer.parse_args::<LitInt>().ok()?.base10_parse().ok());
    let mut conditions = Conditions { holding: answers.collect(), questions: Vec::new() };
    let mut data = input.data.clone();
    conditions.data(&mut data);
    if !is_answered && !conditions.questions.is_empty() {
        let questions = conditions.questions;
        return Err(quote!(#[#attribute] #[__asked] #(#[#questions])* #input));
    }
    input.attrs.retain(|attribute| !is(attribute, "__asked") && !is(attribute, "__holds"));
    input.data = data;
    Ok(())
}

/// Both calls visit every condition, in the same order, so that the numbers agree.
struct Conditions {
    holding: Vec<usize>,
    questions: Vec<TokenStream>,
}

impl Conditions {
    fn data(&mut self, data: &mut Data) {
        match data {
            Data::Struct(data) => self.fields(&mut data.fields),
            Data::Enum(data) => retain(&mut data.variants, |variant| {
                self.fields(&mut variant.fields);
                self.attributes(&mut variant.attrs)
            }),
            Data::Union(_) => {}
        }
    }

    fn fields(&mut self, fields: &mut Fields) {
        let fields = match fields {
            Fields::Named(fields) => &mut fields.named,
            Fields::Unnamed(fields) => &mut fields.unnamed,
            Fields::Unit => return,
        };
        retain(fields, |field| self.attributes(&mut field.attrs));
    }

    /// Leaves the attributes that apply, and says whether their owner exists.
    fn attributes(&mut self, attributes: &mut Vec<Attribute>) -> bool {
        let mut exists = true;
        for attribute in std::mem::take(attributes) {
            exists &= self.attribute(attribute, &[], true, attributes);
        }
        exists
    }

    /// `outer` holds the conditions of the `cfg_attr`s around it, and `applies` says if all hold.
    fn attribute(
        &mut self,
        attribute: Attribute,
        outer: &[TokenStream],
        applies: bool,
        kept: &mut Vec<Attribute>,
    ) -> bool {
        match &attribute.meta {
            Meta::List(list) if list.path.is_ident("cfg") => {
                let condition = &list.tokens;
                self.holds(&[outer, &[quote!(all(#condition))]].concat()) || !applies
            }
            Meta::List(list) if list.path.is_ident("cfg_attr") => {
                let trees: Vec<_> = list.tokens.clone().into_iter().collect();
                let is_comma =
                    |tree: &_| matches!(tree, TokenTree::Punct(mark) if mark.as_char() == ',');
                let mut parts = trees.split(is_comma).map(|part| quote!(#(#part)*));
                let conditions: Vec<_> = outer.iter().cloned().chain(parts.next()).collect();
                let (applies, mut exists) = (self.holds(&conditions), true);
                for meta in parts.filter_map(|part| syn::parse2::<Meta>(part).ok()) {
                    exists &= self.attribute(parse_quote!(#[#meta]), &conditions, applies, kept);
                }
                exists
            }
            _ => {
                kept.extend(applies.then_some(attribute));
                true
            }
        }
    }

    fn holds(&mut self, conditions: &[TokenStream]) -> bool {
        let number = self.questions.len();
        let nest = |inner, condition| quote!(cfg_attr(#condition, #inner));
        self.questions.push(conditions.iter().rev().fold(quote!(__holds(#number)), nest));
        self.holding.contains(&number)
    }
}

fn retain<T, P: Default>(list: &mut Punctuated<T, P>, mut keep: impl FnMut(&mut T) -> bool) {
    let items = std::mem::take(list).into_iter();
    *list = items.filter_map(|mut item| keep(&mut item).then_some(item)).collect();
}
