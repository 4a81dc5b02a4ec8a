//! `(_ Const{value}=ks..)`: a pattern that all inputs of a node fit, and which so binds lists.
//!
//! The inputs have no positions, since their number varies. They are tested before the guard.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;

use super::body::Body;
use super::model::Rule;
use super::node_types::{NodeType, NodeTypes};
use crate::errors::Errors;
use crate::pattern::{Mistake, Pattern, Source, Table};
use crate::tokens::{identifier, tidy};

pub struct Each {
    position: usize,
    pattern: Pattern,
    types: Vec<NodeType>,
    /// What its field patterns bind.
    fields: Vec<Ident>,
    /// The name of the inputs' ids.
    ids: Option<Ident>,
}

impl Each {
    pub fn bindings(&self) -> impl Iterator<Item = &Ident> {
        self.fields.iter().chain(&self.ids)
    }

    /// The types of the inputs, if they are those of the node at `position`.
    pub fn types_beneath(&self, position: usize) -> Option<&[NodeType]> {
        (self.position == position).then_some(&self.types)
    }
}

pub fn all(
    table: &Table,
    source: &Source,
    attributes: &TokenStream,
    types: &mut NodeTypes,
    errors: &mut Errors,
) -> Vec<Each> {
    let mut all: Vec<Each> = Vec::new();
    for (position, row) in table.0.iter().enumerate() {
        let Some(pattern) = row.pattern.each.as_deref().cloned() else { continue };
        let ids =
            pattern.name.as_ref().and_then(|it| identifier(&it.text, source.ident_span(&it.at)));
        let fields =
            pattern.alternatives.iter().take(1).flat_map(|first| first.bindings()).collect();
        let types =
            pattern.alternatives.iter().map(|it| types.resolve(it, source, attributes)).collect();
        let each = Each { position, pattern, types, fields, ids };
        match mistake(&each, table, &all) {
            Some(message) => {
                errors.push(source.error(Mistake { at: each.pattern.at.clone(), message }));
                all.push(Each { types: Vec::new(), ..each });
            }
            None => all.push(each),
        }
    }
    all
}

fn mistake(each: &Each, table: &Table, earlier: &[Each]) -> Option<String> {
    let mut above =
        std::iter::successors(Some(each.position), |&at| (at > 0).then(|| table.0[at].parent));
    let is_taken = |(index, name): &(usize, &Ident)| {
        let mut others =
            earlier.iter().flat_map(Each::bindings).chain(each.bindings().take(*index));
        table.captures().any(|(capture, _)| *name == capture) || others.any(|other| other == *name)
    };
    let binds_the_same = each.pattern.alternatives.iter().all(|it| {
        it.bindings().count() == each.fields.len()
            && it.bindings().all(|name| each.fields.contains(&name))
    });
    if above.any(|at| table.0[at].is_either()) {
        Some("`..` after a type cannot stand in an alternative: put that in a named pattern, or in a rule of its own".to_owned())
    } else if let Some((_, name)) = each.bindings().enumerate().find(is_taken) {
        Some(format!(
            "`{name}` is a list with an element for each input, so nothing else can have that name"
        ))
    } else {
        (!binds_the_same).then(|| "each of these types must bind the same names".to_owned())
    }
}

impl Rule<'_> {
    /// What must hold besides the position table.
    pub fn guard_text(&self) -> Option<String> {
        let own = self.options.when.as_ref().map(tidy);
        let own = own.map(|it| {
            if it.contains("||") && !self.each.is_empty() { format!("({it})") } else { it }
        });
        let each =
            self.each.iter().map(|each| format!("it has inputs, and all are `{}`", each.pattern));
        each.chain(own).reduce(|all, next| format!("{all} && {next}"))
    }
}

/// Statements that bind the lists, or return `failed`.
pub fn tests(body: &Body, failed: &TokenStream) -> TokenStream {
    let (public, private) = (&body.paths.public, &body.paths.private);
    let test = |each: &Each| {
        let names: Vec<_> = each.bindings().collect();
        let lists =
            (0..names.len()).map(|at| format_ident!("_list{at}", span = Span::mixed_site()));
        let lists: Vec<_> = lists.collect();
        let attempts = each.pattern.alternatives.iter().zip(&each.types).map(|(alternative, ty)| {
            let (ty, fields) = (&ty.alias, alternative.fields.iter().map(|(name, it)| quote!(#name: #it)));
            let bound = alternative.bindings().collect::<Vec<_>>();
            let own = each.fields.iter().flat_map(|name| bound.iter().find(|it| *it == name));
            let values = own.map(|name| quote!(#private::Clone::clone(#name)));
            let values = values.chain(each.ids.iter().map(|_| quote!(__input)));
            quote! {
                match #public::Ir::get::<#ty>(__site.graph, __input).as_deref() {
                    #private::Some(#ty { #(#fields,)* .. }) => { #(#lists.push(#values);)* continue; }
                    _ => {}
                }
            }
        });
        let slot = body.slot(each.position);
        // After a mistake the lists only keep other errors away.
        let fallback = each.types.is_empty().then(|| quote!(#(#lists.push(__input);)*));
        quote! {
            let #private::Some(__inputs) = __site.all_inputs(#slot) else { return #private::Ok(#failed) };
            #(let mut #lists = #private::Vec::new();)*
            for __input in __inputs {
                #(#attempts)*
                #fallback
                return #private::Ok(#failed);
            }
            #(let #names = #lists; let _ = &#names;)*
        }
    };
    body.rule.each.iter().map(test).collect()
}
