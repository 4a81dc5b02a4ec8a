//! `build!`: nested nodes in the syntax of patterns, interned from the inside out.

mod expand;
mod parse;

use proc_macro2::TokenStream;
use quote::quote;

use crate::common::Paths;
use crate::errors::Errors;

pub fn build(tokens: TokenStream) -> TokenStream {
    match parse::call(tokens.clone()) {
        Ok((patch, node)) => expand::call(&patch, &node, &Paths::find()),
        Err(error) => {
            let mut errors = Errors::default();
            errors.mention(&tokens);
            // An error as the value has every type, and keeps lints off the function.
            let (mentions, error) = (errors.mentions(), error.into_compile_error());
            quote!({ #mentions (#error) })
        }
    }
}
