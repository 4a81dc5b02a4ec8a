//! `operations!`: node types for an IR whose nodes all have one type, with an opcode.
//!
//! The operations become the variants of an enum, which is an ordinary node declaration. `decode`
//! and `encode` convert between it and the user's nodes.

mod expand;
mod parse;
mod validate;

use proc_macro2::TokenStream;

use crate::common::Paths;

/// After a mistake nothing is declared, and rustc then keeps quiet about the missing names.
pub fn operations(tokens: TokenStream) -> syn::Result<TokenStream> {
    let declaration = syn::parse2(tokens)?;
    validate::declaration(&declaration)?;
    Ok(expand::declaration(&declaration, &Paths::find()))
}
