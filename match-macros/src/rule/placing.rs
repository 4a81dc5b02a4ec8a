//! `provides(...)`, `at = l` and several roots: checks them, and marks the positions that they name.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Ident, Index, Token};

use super::attribute::Options;
use super::model::{Rule, Subject, Takes};
use super::names::{Meaning, meaning};
use crate::common::{Paths, listed, nearest};
use crate::errors::Errors;
use crate::pattern::Table;

/// One entry of `provides`: `sum`, or `split.1` for a further result.
pub struct Provided {
    pub name: Ident,
    pub result: u8,
}

impl Provided {
    pub fn parse(input: ParseStream) -> syn::Result<Self> {
        let name = Ident::parse_any(input)?;
        let index = input.parse::<Option<Token![.]>>()?.map(|_| input.parse::<Index>());
        let result = index.transpose()?.map_or(Ok(0), |it| it.index.try_into());
        Ok(Self { name, result: result.map_err(|_| input.error("no such result"))? })
    }
}

/// The covered nodes that `name` stands for.
fn positions(name: &Ident, table: &Table) -> Vec<usize> {
    let Some(Meaning::Capture(first)) = meaning(name, table) else { return Vec::new() };
    table.aliases(first).filter(|&at| table.0[at].is_typed() && !table.is_looked_at(at)).collect()
}

/// Whether the method returns the value of the node at `position`, and so cannot take it.
pub fn is_delivered(position: usize, table: &Table, options: &Options) -> bool {
    let mut provided = options.provides.iter().flat_map(|it| positions(&it.name, table));
    table.0[position].root.is_some()
        || provided.any(|at| table.aliases(at).any(|it| it == position))
}

/// Also removes what it refuses.
pub fn check(table: &Table, options: &mut Options, returns: bool, errors: &mut Errors) {
    let mut seen = Vec::new();
    options.provides.retain(|Provided { name, result }| {
        let entry = (positions(name, table), *result);
        let twice = || format!("`{name}` is provided twice: remove one");
        let mistake =
            mistake(name, "provides", table).or_else(|| seen.contains(&entry).then(twice));
        seen.push(entry);
        mistake.map(|message| errors.at(name, message)).is_none()
    });
    if let Some(Provided { name, .. }) = options.provides.first().filter(|_| !returns) {
        let message =
            format!("the method must return the value of `{name}`: give it a return type");
        errors.at(name, message);
    }
    options.at.take_if(|name| mistake(name, "at", table).map(|it| errors.at(&*name, it)).is_some());
}

fn mistake(name: &Ident, option: &str, table: &Table) -> Option<String> {
    let Some(Meaning::Capture(first) | Meaning::Found(first)) = meaning(name, table) else {
        let nodes = table.captures().filter(|&(_, at)| at > 0 && !table.typings(at).is_empty());
        let nodes: Vec<_> = nodes.map(|(name, _)| name).collect();
        let fix = match (nearest(&name.unraw().to_string(), nodes.iter().copied()), &nodes[..]) {
            (Some(near), _) => format!("did you mean `{near}`?"),
            (None, []) => format!("name one, as in `(Load={name} p)`"),
            (None, _) => format!("it names {}", listed(&nodes)),
        };
        return Some(format!(
            "`{option}` needs a node of the pattern, and `{name}` is none; {fix}"
        ));
    };
    let (row, typings) = (&table.0[first], table.typings(first));
    let is_root = table.is_outermost(first) || row.root.is_some();
    Some(if is_root && option == "provides" {
        format!("`{name}` is a root, whose value the method returns anyway: remove it here")
    } else if is_root {
        format!(
            "`{name}` is a root, and `at` names a node beneath one, as in `at = l` for `(Add x (Load=l p))`"
        )
    } else if typings.is_empty() {
        format!(
            "`{option}` needs a node that the match covers: give `{name}` a type, as in `(Load={name} p)`"
        )
    } else if table.is_optional(first) {
        format!("`{name}` is optional, but `{option}` needs its node: write a rule for each case")
    } else if typings.iter().any(|&at| table.is_looked_at(at)) && positions(name, table).is_empty()
    {
        format!(
            "`{option}` needs a node that the match covers: remove the `&` that looks at `{name}`"
        )
    } else {
        return None;
    })
}

/// The fields of a `Position` that say what its node has to do with the place of the match.
pub fn fields(rule: &Rule, position: usize, Paths { private, .. }: &Paths) -> TokenStream {
    let (table, options) = (&rule.table, &rule.options);
    if options.provides.is_empty() && options.at.is_none() && table.0[0].root.is_none() {
        return TokenStream::new();
    }
    let is_named = |name: &Ident| positions(name, table).contains(&position);
    let entries = (0u8..).zip(&options.provides).filter(|(_, it)| is_named(&it.name));
    let entries = entries.map(|(index, Provided { result, .. })| quote!((#index, #result)));
    let root =
        table.0[position].root.map(|it| it as u8).map(|it| quote!(root: #private::Some(#it),));
    let is_place = options.at.as_ref().is_some_and(is_named);
    let takes_id = rule.parameters.iter().any(|parameter| {
        matches!(parameter.takes, Takes::Id { of: Subject::Position(at), .. } if at == position)
    });
    let is_kept = takes_id && position > 0 && !is_place && !is_delivered(position, table, options);
    quote!(#root provides: &[#(#entries),*], is_place: #is_place, is_kept: #is_kept,)
}

/// The results that `provides` names of the node at `position`, other than the first.
pub fn further_results<'a>(rule: &'a Rule, position: usize) -> impl Iterator<Item = &'a Provided> {
    let further = rule.options.provides.iter().filter(|provided| provided.result > 0);
    further.filter(move |it| positions(&it.name, &rule.table).first() == Some(&position))
}
