//! `#[matchable_node]`.

mod class;
mod expand;
mod model;
mod options;
mod reflect;
mod transparent;
mod validate;
mod views;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput};

use crate::common::{Errors, Paths};
pub use model::{element, member_name};
use options::Options;

pub fn matchable_node(options: TokenStream, item: TokenStream) -> TokenStream {
    let Ok(mut input) = syn::parse2::<DeriveInput>(item.clone()) else {
        let message = "`#[matchable_node]` goes on a struct or an enum";
        let error = syn::Error::new(proc_macro2::Span::call_site(), message).to_compile_error();
        return quote!(#error #item);
    };
    let paths = Paths::find();
    let mut errors = Errors::default();
    let options = Options::parse(options, &mut errors);
    let expansion = match (&input.data, options.transparent.is_present()) {
        (Data::Union(union), _) => {
            errors.at(union.union_token, "a union cannot be a node: use a struct or an enum");
            quote!(#input)
        }
        (_, true) => transparent::expand(&input, &options, &paths, &mut errors),
        (_, false) => {
            let declaration = validate::declaration(&mut input, options, &mut errors);
            expand::declaration(&input, &declaration, &paths)
        }
    };
    quote!(#errors #expansion)
}
