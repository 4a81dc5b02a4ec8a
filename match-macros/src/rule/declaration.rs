//! Generates a rule's static tables, and the constants that check them against the node classes.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, ExprLit, Ident, Lit, LitStr};

use super::accepted::accepted;
use super::model::{Container, Parameter, Rule, Takes};
use super::placing;
use crate::common::{Paths, nearest, option};
use crate::node::member_name;
use crate::pattern::{Argument, Row};
use crate::refusal::Place;
use crate::target::{Target, at_static};
use crate::tokens::{has_word, tidy, without_self};

/// How many places of a block report the very same mistake. A check costs more than a rule's code.
const MAX_REPEATS: usize = 3;

/// What the rules of one block share, so that rustc has less to check.
#[derive(Default)]
pub struct Shared {
    /// How often each node type was checked against each form of arguments. A type's alias stands
    /// for one `cfg`, so a check is never left to a rule that may not exist.
    checks: HashMap<String, usize>,
    /// The positions so far, each with the name of a constant, which is declared once it recurs.
    positions: HashMap<String, (Ident, bool)>,
    /// The declarations of those constants.
    pub items: TokenStream,
}

impl Shared {
    fn position(&mut self, position: TokenStream, rule: &Rule, paths: &Paths) -> TokenStream {
        let (private, attributes) = (&paths.private, &rule.attributes);
        let (key, number) = (format!("{attributes} {position}"), self.positions.len());
        let Some((name, is_declared)) = self.positions.get_mut(&key) else {
            self.positions.insert(key, (format_ident!("__POSITION_{number}"), false));
            return position;
        };
        if !std::mem::replace(is_declared, true) {
            self.items.extend(quote!(#attributes const #name: #private::Position = #position;));
        }
        quote!(#name)
    }
}

/// `<T as NodeType>`. Every use is spelt alike, so that rustc reports a wrong `T` once.
pub fn as_node_type(ty: &impl quote::ToTokens, Paths { public, .. }: &Paths) -> TokenStream {
    quote!(<#ty as #public::NodeType>)
}

/// The `Declaration`, as an expression.
pub fn declaration(
    rule: &Rule,
    target: &Target,
    set: Option<&LitStr>,
    ordinal: u32,
    shared: &mut Shared,
    paths: &Paths,
) -> TokenStream {
    let private = &paths.private;
    let options = &rule.options;
    let (checks, positions) = positions(rule, shared, paths);
    let (method, pattern) =
        (rule.function.name.unraw().to_string(), rule.table.0[0].pattern.to_string());
    let guard = option(rule.guard_text(), paths);
    let [priority, phase] = [&options.priority, &options.phase].map(|number| {
        number.as_ref().map_or(quote!(0), |number| without_self(number, &at_static(&target.ty)))
    });
    let cost = option(constant_cost(rule), paths);
    let free = options.free;
    let (duplicate, exclusive) = (options.duplicate, options.exclusive.is_some());
    let overrides =
        option(options.overrides.as_ref().map(|method| method.unraw().to_string()), paths);
    let allow = options.allow.iter().map(tidy);
    let set = option(options.set.as_ref().or(set), paths);
    let source = quote_spanned!(rule.span=> file: ::core::file!(), line: ::core::line!(), column: ::core::column!());
    quote! {{
        #checks
        #private::Declaration {
            method: #method,
            pattern: #pattern,
            positions: #positions,
            guard: #guard,
            priority: #priority,
            cost: #cost,
            duplicate: #duplicate,
            phase: #phase,
            exclusive: #exclusive,
            free: #free,
            overrides: #overrides,
            allow: &[#(#allow),*],
            set: #set,
            module: __MODULE,
            origin: #private::Some(&__ORIGIN),
            ordinal: #ordinal,
            #source
        }
    }}
}

/// The items that check a pattern, and its position table.
pub fn positions(rule: &Rule, shared: &mut Shared, paths: &Paths) -> (TokenStream, TokenStream) {
    let private = &paths.private;
    let positions =
        (0..rule.table.0.len()).map(|at| shared.position(position(rule, at, paths), rule, paths));
    let mut positions = quote!(&[#(#positions),*]);
    let checks = [
        pattern_checks(rule, shared, paths),
        use_checks(rule, paths),
        parameter_checks(rule, paths),
    ]
    .concat();
    let table = checks.iter().any(|check| has_word(check.clone(), "__POSITIONS")).then(|| {
        let table = std::mem::replace(&mut positions, quote!(__POSITIONS));
        quote!(const __POSITIONS: &[#private::Position] = #table;)
    });
    // `cargo check` evaluates a free constant, but not an inline or an associated one.
    (quote!(#table #(const _: () = #checks;)*), positions)
}

pub fn constant_cost(rule: &Rule) -> Option<TokenStream> {
    match &rule.options.cost {
        None => Some(quote!(1)),
        Some(Expr::Lit(ExprLit { lit: Lit::Int(cost), .. })) => Some(quote!(#cost)),
        Some(_) => None,
    }
}

fn position(rule: &Rule, position: usize, paths: &Paths) -> TokenStream {
    let (private, row, types) = (&paths.private, &rule.table.0[position], &rule.types[position]);
    let named = rule.uses.iter().find(|(at, _)| *at == position);
    let (parent, argument, result) = (row.parent as u8, row.argument as u8, row.pattern.result);
    let kinds = types.iter().map(|ty| as_node_type(&ty.alias, paths));
    let tests = row.pattern.alternatives.iter().enumerate().flat_map(|(index, alternative)| {
        alternative.fields.iter().map(move |(field, pattern)| {
            let accepted = accepted(pattern, paths);
            let (alternative, field, pattern) = (index as u8, member_name(field), tidy(pattern));
            quote!(#private::FieldTest { alternative: #alternative, field: #field, pattern: #pattern, accepted: #accepted })
        })
    });
    let tests: Vec<_> = tests.collect();
    let each = rule.each.iter().find_map(|each| each.types_beneath(position));
    let each = each.map(|types| types.iter().map(|ty| as_node_type(&ty.alias, paths)));
    let fields = [
        row.element
            .map(|element| element as u8)
            .map(|element| quote!(element: #private::Some(#element))),
        row.name().map(|name| quote!(name: #name)),
        row.same_as.map(|first| first as u8).map(|first| quote!(same_as: #private::Some(#first))),
        each.map(|kinds| quote!(each: &[#(#kinds::KINDS),*])),
        row.pattern.is_rest.then(|| quote!(rest: true)),
        row.is_typed().then(|| quote!(kinds: &[#(#kinds::KINDS),*])),
        (!tests.is_empty()).then(|| quote!(fields: &[#(#tests),*])),
        (result > 0).then(|| quote!(result: #result)),
        arguments(row, paths).map(|arguments| quote!(arguments: #private::Some(#arguments))),
        row.is_either().then(|| quote!(form: #private::Form::Either)),
        named.map(|(_, named)| quote!(form: #private::Form::Named(<#named>::__PATTERN))),
        row.pattern.is_optional.then(|| quote!(optional: true)),
        row.pattern.looks.then(|| quote!(looks: true)),
        row.is_asymmetric().then(|| quote!(asymmetric: true)),
    ];
    let fields = fields.into_iter().flatten();
    let placing = placing::fields(rule, position, paths);
    quote!(#private::Position { parent: #parent, argument: #argument, #(#fields,)* #placing ..#private::Position::ANY })
}

fn arguments(row: &Row, Paths { private, .. }: &Paths) -> Option<TokenStream> {
    row.pattern.arguments.as_ref().map(|arguments| {
        let arguments = arguments.iter().map(|argument| match argument {
            Argument::One(pattern) if pattern.is_rest => quote!(#private::Argument::Rest),
            Argument::One(_) => quote!(#private::Argument::One),
            Argument::List(elements) => {
                let rest = elements.last().is_some_and(|last| last.is_rest);
                let fixed = (elements.len() - usize::from(rest)) as u8;
                quote!(#private::Argument::List { fixed: #fixed, rest: #rest })
            }
        });
        quote!(&[#(#arguments),*])
    })
}

fn pattern_checks(rule: &Rule, shared: &mut Shared, paths: &Paths) -> Vec<TokenStream> {
    let mut checks = Vec::new();
    for (position, row) in rule.table.0.iter().enumerate().filter(|(_, row)| row.is_typed()) {
        let at = &row.pattern.at;
        let mut add =
            |call| checks.push(Place::from(at.span).check(call, &rule.source.caret(at), paths));
        if row.pattern.arguments.is_some() || row.pattern.result > 0 {
            // Not read from the table, which an unknown type elsewhere in the pattern would spoil.
            let kinds = rule.types[position].iter().map(|ty| as_node_type(&ty.alias, paths));
            let (result, arguments) = (row.pattern.result, option(arguments(row, paths), paths));
            let node = quote!(&[#(#kinds::KINDS),*], #result, #arguments);
            let covered = rule.table.covered_arguments(position);
            // Left out of the key, which keeps checks few: the rule set refuses what these miss.
            let call = quote!(check_node(#node, #covered));
            let count = shared.checks.entry(node.to_string()).or_default();
            *count += 1;
            if *count <= MAX_REPEATS {
                add(call);
            }
        }
        let is_rival = |&other: &usize| {
            other < position
                && rule.table.0[other].is_typed()
                && !rule.table.are_exclusive(other, position)
        };
        if let Some(first) = row.same_as.and_then(|first| rule.table.aliases(first).find(is_rival))
        {
            add(quote!(check_repeated(&__POSITIONS[#first], &__POSITIONS[#position])));
        }
        for provided in placing::further_results(rule, position) {
            let kinds = rule.types[position].iter().map(|ty| as_node_type(&ty.alias, paths));
            let (result, none) = (provided.result, option(None::<u8>, paths));
            let call = quote!(check_node(&[#(#kinds::KINDS),*], #result, #none, 0));
            checks.push(Place::of(&provided.name).check(call, "", paths));
        }
    }
    checks
}

fn use_checks(rule: &Rule, paths: &Paths) -> Vec<TokenStream> {
    let checks = rule.uses.iter().map(|(position, named)| {
        let at = &rule.table.0[*position].pattern.at;
        let inputs = rule.table.children(*position).map(|child| &rule.table.0[child]);
        let are_names = inputs.map(|row| !row.is_typed() && !row.is_use() && !row.is_either());
        let call = quote!(check_use(<#named>::__PATTERN, &[#(#are_names),*]));
        Place::from(at.span).check(call, &rule.source.caret(at), paths)
    });
    checks.collect()
}

fn parameter_checks(rule: &Rule, paths: &Paths) -> Vec<TokenStream> {
    let public = &paths.public;
    let checks = rule.parameters.iter().filter_map(|Parameter { name, ty, takes }| match takes {
        Takes::Input { position, field: Some(field), container, .. } => {
            let kind = match container {
                Container::One => quote!(Input),
                Container::Option => quote!(OptionalInput),
                Container::Vec | Container::Slice => quote!(InputList),
            };
            let text = name.unraw().to_string();
            let captures = rule.table.captures().filter(|(_, other)| other != position);
            let near = nearest(&text, captures.map(|(capture, _)| capture));
            let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            let checks = rule.table.typings(*position).into_iter().map(|position| {
                let call = quote!(check_edge(&__POSITIONS[#position], #field, #public::FieldKind::#kind, #text, #hint));
                Place::of(name).check(call, "", paths)
            });
            Some(quote!({ #(#checks)* }))
        }
        Takes::Input { position, container: Container::Option, .. } => {
            let Row { parent, argument, .. } = rule.table.0[*position];
            Some(Place::of(ty).check(quote!(check_optional(&__POSITIONS[#parent], #argument)), "", paths))
        }
        _ => None,
    });
    checks.collect()
}
