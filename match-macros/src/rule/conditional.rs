//! `#[cfg]` on a rule's parameters, which rustc leaves for an attribute to deal with.
//!
//! The item is written out for both outcomes of one condition, each with its attribute again.
//! rustc drops one copy unexpanded, so each condition costs one more expansion.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Pair;
use syn::{Attribute, FnArg, Signature};

use super::attribute::{conditions, remove_conditions};

/// The condition of the first parameter that has one.
pub fn first_condition(signature: &Signature) -> Option<TokenStream> {
    signature.inputs.iter().find_map(|input| condition(attributes(&mut input.clone())))
}

/// Keeps or removes the parameters whose condition is `decided`.
pub fn decide(signature: &mut Signature, decided: &TokenStream, holds: bool) {
    let inputs = std::mem::take(&mut signature.inputs).into_pairs().map(Pair::into_value);
    for mut input in inputs {
        let attributes = attributes(&mut input);
        if condition(attributes).is_some_and(|own| own.to_string() == decided.to_string()) {
            if !holds {
                continue;
            }
            remove_conditions(attributes);
        }
        signature.inputs.push(input);
    }
}

/// `item` gives the item for an outcome.
pub fn both_outcomes<T: ToTokens>(
    condition: &TokenStream,
    attribute: &TokenStream,
    item: impl Fn(bool) -> T,
) -> TokenStream {
    let (with, without) = (item(true), item(false));
    quote!(#[cfg(#condition)] #[#attribute] #with #[cfg(not(#condition))] #[#attribute] #without)
}

fn attributes(input: &mut FnArg) -> &mut Vec<Attribute> {
    match input {
        FnArg::Receiver(receiver) => &mut receiver.attrs,
        FnArg::Typed(typed) => &mut typed.attrs,
    }
}

fn condition(attributes: &[Attribute]) -> Option<TokenStream> {
    let conditions = conditions(attributes);
    (!conditions.is_empty()).then(|| quote!(all(#(#conditions),*)))
}
