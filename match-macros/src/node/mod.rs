//! `#[matchable_node]`.

mod class;
mod draft;
pub mod edges;
mod expand;
mod field_table;
mod flags;
mod host;
mod loan;
mod model;
mod options;
mod queries;
mod reflect;
mod transparent;
mod tree;
mod validate;
mod views;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput};

use crate::common::Paths;
use crate::configure::configure;
use crate::errors::{Errors, misplaced};
pub use draft::draft_field;
pub use model::{borrows, element, member_name};
use options::Options;

pub fn matchable_node(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(mut input) = syn::parse2::<DeriveInput>(item.clone()) else {
        return misplaced(&item, "`#[matchable_node]` goes on a struct or an enum");
    };
    let paths = Paths::find();
    let public = &paths.public;
    if let Err(question) = configure(&mut input, quote!(#public::matchable_node(#options))) {
        return question;
    }
    let options = Options::parse(options, &mut errors);
    let expansion = match (&input.data, options.transparent) {
        (Data::Union(union), _) => {
            errors.at(union.union_token, "a union cannot be a node: use a struct or an enum");
            views::stand_in(&input, &paths)
        }
        _ if options.tree => tree::expand(&mut input, options, &paths, &mut errors),
        (_, true) => transparent::expand(&input, &options, &paths, &mut errors),
        (_, false) => {
            let declaration = validate::declaration(&mut input, options, &mut errors);
            expand::declaration(&input, &declaration, &paths)
        }
    };
    quote!(#errors #expansion)
}
