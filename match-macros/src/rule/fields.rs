//! Generates the code that tests a rule's field patterns, and that shows the fields for `explain`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Member, Pat, Type};

use super::declaration::as_node_type;
use super::model::Rule;
use crate::common::Paths;
use crate::tokens::{bare_pattern, constant_names, tidy, without_self};

/// The two methods of `RuleBody`, if the rule has field patterns. `backend` is `<ty as Backend>`.
pub fn methods(rule: &Rule, ty: &Type, backend: &TokenStream, paths: &Paths) -> TokenStream {
    let Paths { public, private } = paths;
    let (mut tests, mut values) = (Vec::new(), Vec::new());
    for (position, row) in rule.table.0.iter().enumerate() {
        let alternatives = &row.pattern.alternatives;
        if alternatives.iter().all(|alternative| alternative.fields.is_empty()) {
            continue;
        }
        let types = rule.types[position].iter().map(|ty| as_node_type(&ty.alias, paths));
        let parts = alternatives.iter().zip(types).map(|(alternative, node_type)| {
            let tests = alternative.fields.iter().map(|(field, pattern)| test(field, pattern, ty));
            let shown = alternative.fields.iter().map(|(field, _)| {
                let (name, value) = (tidy(field), value(field));
                quote!((#name, #private::Shown(&#value).text()))
            });
            let view = quote!(#node_type::view(&__node, __swapped));
            let show = quote! {
                if let #private::Some(__view) = #view {
                    return #private::From::from([#(#shown),*]);
                }
            };
            (quote!(#view.is_some_and(|__view| true #(&& #tests)*)), show)
        });
        let (passes, shows): (Vec<_>, Vec<_>) = parts.unzip();
        tests.push(quote!(#position => #(#passes)||*,));
        values.push(quote!(if __position == #position { #(#shows)* }));
    }
    if tests.is_empty() {
        return quote!();
    }
    let parameters = quote! {
        &self,
        __graph: &#backend::Ir,
        __position: #private::usize,
        __id: <#backend::Ir as #public::Ir>::Id,
        __swapped: #private::bool,
    };
    let node = quote!(#public::Ir::node(__graph, __id));
    quote! {
        fn fields(#parameters) -> #private::bool {
            let #private::Some(__node) = #node else { return false };
            match __position { #(#tests)* _ => true }
        }

        fn field_values(#parameters) -> #private::FieldValues {
            use #private::NotShown as _;
            if let #private::Some(__node) = #node { #(#values)* }
            #private::Vec::new()
        }
    }
}

fn value(field: &Member) -> TokenStream {
    let view = Ident::new("__view", Span::call_site());
    quote_spanned!(field.span()=> #view.#field)
}

fn test(field: &Member, pattern: &Pat, backend: &Type) -> TokenStream {
    // An unknown constant would silently become a binding that matches everything.
    let constants = constant_names(pattern).into_iter().filter(|name| name != "None");
    let (value, pattern) = (value(field), without_self(bare_pattern(pattern), backend));
    quote!({ #(let _ = #constants;)* ::core::matches!(#value, (#pattern)) })
}
