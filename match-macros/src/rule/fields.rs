//! Generates the code that tests a pattern's fields, reads what they bind, and shows them for
//! `explain`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Member};

use super::body::Body;
use super::field_pattern::Compiler;
use super::node_types::NodeType;
use crate::common::Paths;
use crate::tokens::{bound_names, tidy};

impl Body<'_> {
    /// The signatures and bodies of `fields` and `field_values`, less their names and receivers, if
    /// the pattern may have field patterns.
    pub fn field_functions(&self) -> Option<[(TokenStream, TokenStream); 2]> {
        let (rule, Paths { public, private }, ir) = (self.rule, self.paths, self.ir());
        let (mut tests, mut values) = (Vec::new(), Vec::new());
        for (position, row) in rule.table.0.iter().enumerate() {
            let alternatives = &row.pattern.alternatives;
            if alternatives.iter().all(|alternative| alternative.fields.is_empty()) {
                continue;
            }
            let parts = alternatives.iter().zip(&rule.types[position]).map(|(alternative, ty)| {
                let shown = alternative.fields.iter().map(|(field, _)| {
                    let (name, place) = (tidy(field), self.place(field));
                    quote!((#name, #private::Shown(&#place).text()))
                });
                let shown =
                    inspect(ty, &quote!(#private::Some(#private::From::from([#(#shown),*]))));
                let test = self.all_match(&alternative.fields);
                let test = inspect(ty, &quote!((#test).then_some(())));
                (
                    quote!(#test.is_some()),
                    quote!(if let #private::Some(__values) = #shown { return __values; }),
                )
            });
            let (passes, shows): (Vec<_>, Vec<_>) = parts.unzip();
            tests.push(quote!(#position => #(#passes)||*,));
            values.push(quote!(if __position == #position { #(#shows)* }));
        }
        let forward = |function: TokenStream| {
            let calls = rule.uses.iter().map(|(position, named)| {
                quote! {
                    if let #private::Some(__position) = #private::inside(#position, __position) {
                        return <#named>::#function(__graph, __position, __id, __swapped);
                    }
                }
            });
            TokenStream::from_iter(calls)
        };
        let (inner_tests, inner_values) =
            (forward(quote!(__fields)), forward(quote!(__field_values)));
        let parameters = quote! {
            __graph: &#ir,
            __position: #private::usize,
            __id: <#ir as #public::Ir>::Id,
            __swapped: #private::bool,
        };
        let (node, imports) = (quote!(#public::Ir::node(__graph, __id)), self.field_imports());
        let test = quote! {
            -> #private::bool {
                #imports
                #inner_tests
                let #private::Some(__node) = #node else { return false };
                match __position { #(#tests)* _ => true }
            }
        };
        let show = quote! {
            -> #private::FieldValues {
                #imports
                #inner_values
                if let #private::Some(__node) = #node { #(#values)* }
                #private::Vec::new()
            }
        };
        let is_needed = !tests.is_empty() || !rule.uses.is_empty() || self.is_named;
        is_needed.then(|| [(parameters.clone(), test), (parameters, show)])
    }

    /// What a field pattern binds as `name`. It is read again wherever it is needed, so that a rule
    /// keeps nothing between selection and emission.
    pub fn field_binding(&self, site: &TokenStream, name: &Ident) -> TokenStream {
        let (rule, private) = (self.rule, &self.paths.private);
        let positions = rule.table.bindings().filter(|(other, _)| other == name);
        let mut positions: Vec<_> = positions.map(|(_, position)| position).collect();
        positions.dedup();
        let reads = positions.iter().map(|&position| {
            let alternatives = rule.table.0[position].pattern.alternatives.iter();
            let reads = alternatives.zip(&rule.types[position]).filter_map(|(alternative, ty)| {
                let mut fields = alternative.fields.iter();
                let (field, pattern) = fields.find(|(_, it)| bound_names(it).contains(name))?;
                let value = self.compiler().binding(name, pattern, &self.place(field));
                let test = self.all_match(&alternative.fields);
                Some(inspect(ty, &quote!(if #test { #value } else { #private::None })))
            });
            let (slot, is_present) = (self.slot(position), self.is_present(position));
            quote! {
                if #is_present {
                    let (__node, __swapped) = (#site.node(#slot)?, #site.is_swapped(#slot));
                    #private::None #(.or_else(|| #reads))*
                } else
            }
        });
        let is_optional = positions.iter().any(|&at| rule.table.0[at].pattern.is_optional);
        let (imports, unwrap) =
            (self.field_imports(), (!is_optional).then(|| quote!(.ok_or(#private::Missing)?)));
        quote!({ #imports let __bound = #(#reads)* { #private::None }; __bound #unwrap })
    }

    fn all_match(&self, fields: &[(Member, syn::Pat)]) -> TokenStream {
        let tests = fields.iter().map(|(field, it)| self.compiler().test(it, &self.place(field)));
        quote!(true #(&& #tests)*)
    }

    fn compiler(&self) -> Compiler<'_> {
        Compiler { backend: &self.target.ty, paths: self.paths }
    }

    fn place(&self, field: &Member) -> TokenStream {
        let (private, view) = (&self.paths.private, Ident::new("__view", Span::call_site()));
        let field = quote_spanned!(field.span()=> #view.#field);
        quote!((*#private::FieldOf(&#field).get()))
    }

    fn field_imports(&self) -> TokenStream {
        let private = &self.paths.private;
        quote!(use #private::fallbacks::*;)
    }
}

/// Evaluates `code`, an `Option`, with the fields of `__node` in `__view`, if the node is a `ty`.
fn inspect(NodeType { alias, .. }: &NodeType, code: &TokenStream) -> TokenStream {
    quote!(<#alias>::__inspect(&__node, __swapped, |__view| #code))
}
