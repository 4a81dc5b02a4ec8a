//! Checks a function's signature and its rules. What is right is kept, so that rustc checks it too.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{
    BinOp, Expr, FnArg, GenericParam, Ident, Pat, ReceiverKind, ReturnType, Safety, Signature, Type,
};

use super::attribute::{Options, RuleAttribute};
use super::bind::Binder;
use super::model::{Function, Parameter, Rule, Subject, Takes};
use super::names::separate_namesakes;
use super::node_types::NodeTypes;
use super::placing;
use crate::common::listed;
use crate::errors::Errors;
use crate::pattern::{self, Form, Mistake, Source, Table};
use crate::tokens::{bare, bound_names, free_names, mentions, tidy};

const FINDINGS: [&str; 3] = ["shadowed", "ambiguous", "extra_results"];

/// Checks that a method's first parameter is `&mut self` or `&self`.
pub fn receiver(signature: &Signature, errors: &mut Errors) -> bool {
    match signature.receiver() {
        Some(receiver) if matches!(receiver.kind, ReceiverKind::Reference(..)) => return true,
        Some(receiver) => errors.at(receiver, "a rule borrows its backend: write `&mut self`"),
        None => {
            errors.at(&signature.ident, "a rule's first parameter is the backend: add `&mut self`")
        }
    }
    false
}

/// Checks everything of a signature but its first parameter, which is the backend.
pub fn function(
    signature: &Signature,
    callee: Option<TokenStream>,
    lints: TokenStream,
    errors: &mut Errors,
) -> Function {
    let before = errors.count();
    if let Some(keyword) = &signature.asyncness {
        errors.at(
            keyword,
            "a rule cannot be `async`: the matcher calls it and needs its result at once",
        );
    }
    if let Safety::Unsafe(keyword) = &signature.safety {
        errors.at(keyword, "a rule cannot be `unsafe`: put an `unsafe` block inside it");
    }
    const GENERIC: &str = "a rule cannot be generic, since its types say what it takes and builds: write one for each type";
    let generic = signature
        .generics
        .params
        .iter()
        .find(|parameter| !matches!(parameter, GenericParam::Lifetime(_)));
    if let Some(parameter) = generic {
        errors.at(parameter, GENERIC);
    }
    let mut parameters = Vec::new();
    for input in signature.inputs.iter().skip(1) {
        let FnArg::Typed(input) = input else { continue };
        match &*input.pat {
            _ if matches!(bare(&input.ty), Type::ImplTrait(_)) => errors.at(&input.ty, GENERIC),
            Pat::Ident(name) => parameters.push((name.ident.clone(), (*input.ty).clone())),
            other => errors
                .at(other, "a rule's parameters bind by name: write the name of a capture here"),
        }
    }
    let output = match &signature.output {
        ReturnType::Type(_, ty) if matches!(bare(ty), Type::ImplTrait(_) | Type::Never(_)) => {
            errors.at(ty, "a rule's return type says what it builds, so name that type here");
            None
        }
        ReturnType::Type(_, ty) if !matches!(bare(ty), Type::Tuple(tuple) if tuple.elems.is_empty()) => {
            Some((**ty).clone())
        }
        _ => None,
    };
    let backend_name = match signature.inputs.first() {
        Some(FnArg::Typed(first)) => bound_names(&first.pat).pop(),
        _ => None,
    };
    // The types may name the function's own generics, which generated code cannot.
    parameters.retain(|_| generic.is_none());
    Function {
        name: signature.ident.clone(),
        callee: callee.filter(|_| errors.count() == before),
        backend_name,
        lints,
        parameters,
        output: output.filter(|_| generic.is_none()),
    }
}

pub fn rules<'a>(
    function: &'a Function,
    attributes: &[RuleAttribute],
    types: &mut NodeTypes,
    errors: &mut Errors,
) -> Vec<Rule<'a>> {
    let mut checker = Checker { function, types, errors, refused: Vec::new(), is_named: false };
    let (mut rules, mut seen) = (Vec::new(), Vec::new());
    for attribute in attributes {
        checker.errors.mention(&attribute.arguments);
        let before = checker.errors.count();
        let Some(rule) = checker.rule(attribute) else { continue };
        let pattern = rule.table.0[0].pattern.to_string();
        let provided: Vec<_> = rule.options.provides.iter().map(|it| it.name.clone()).collect();
        let placed = (provided, rule.options.at.clone());
        let identity =
            (pattern, rule.options.when.as_ref().map(tidy), rule.cfg.to_string(), placed);
        if checker.errors.count() == before && attributes.len() > 1 {
            if seen.contains(&identity) {
                let message = "this method already has the same rule: remove one of them";
                checker.errors.at(&attribute.arguments, message);
                continue;
            }
            seen.push(identity);
        }
        rules.push(rule);
    }
    rules
}

/// The pattern of a `#[match_pattern]`, as a rule that returns what the pattern finds.
pub fn named<'a>(
    function: &'a Function,
    attribute: &RuleAttribute,
    types: &mut NodeTypes,
    errors: &mut Errors,
) -> Option<Rule<'a>> {
    errors.mention(&attribute.arguments);
    Checker { function, types, errors, refused: Vec::new(), is_named: true }.rule(attribute)
}

struct Checker<'a, 'b, 'c> {
    is_named: bool,
    function: &'a Function,
    types: &'b mut NodeTypes<'c>,
    errors: &'b mut Errors,
    /// The parameters that an earlier rule of the function has reported.
    refused: Vec<&'a Ident>,
}

impl<'a> Checker<'a, '_, '_> {
    fn rule(&mut self, attribute: &RuleAttribute) -> Option<Rule<'a>> {
        let before = self.errors.count();
        let parsed =
            attribute.parse(self.is_named, self.errors).and_then(|(source, mut options)| {
                check_options(&mut options, self.errors);
                let lost_options = self.errors.count() > before;
                let mut uses: Vec<_> =
                    self.function.parameters.iter().map(|(name, _)| name.clone()).collect();
                let code = options.when.iter().chain(&options.cost);
                code.for_each(|code| free_names(quote!(#code), &mut uses));
                uses.extend(options.provides.iter().map(|it| &it.name).chain(&options.at).cloned());
                Some((table(&source, &uses, self.errors)?, source, options, lost_options))
            });
        let Some((table, source, mut options, lost_options)) = parsed else {
            // A rule that matches anything and takes nothing still has its return type checked.
            let source = Source::Unquoted(quote!(_));
            let table = table(&source, &[], self.errors)?;
            return Some(self.unbound(attribute, source, table, Options::default()));
        };
        let looks = |&at: &usize| table.0[at].pattern.looks && table.is_outermost(at);
        if let Some(root) = (0..table.0.len()).find(looks).filter(|_| !self.is_named) {
            let message = "a rule covers its outermost node: remove its `&`".to_owned();
            self.errors
                .push(source.error(Mistake { at: table.0[root].pattern.at.clone(), message }));
        }
        if let Some(second) = table.0.iter().find(|row| self.is_named && row.root == Some(1)) {
            let message = "a named pattern stands for one value, so it has one root: write the brackets in the rule".to_owned();
            self.errors.push(source.error(Mistake { at: second.pattern.at.clone(), message }));
        }
        let returns = self.function.output.is_some() || self.function.callee.is_none();
        placing::check(&table, &mut options, returns, self.errors);
        let mut rule = self.unbound(attribute, source, table, options);
        let bindings = rule.conditions.iter().flat_map(|condition| match condition {
            Expr::Let(binding) => bound_names(&binding.pat),
            _ => Vec::new(),
        });
        let bindings = rule.each.iter().flat_map(|each| each.bindings().cloned()).chain(bindings);
        let mut binder = Binder::new(&rule.table, bindings.collect(), self.is_named);
        for (name, ty) in &self.function.parameters {
            match binder.bind(name, ty) {
                Ok(mut takes) => {
                    // As with `root`, its value is yet to be made.
                    if let Takes::Input { position, field: None, .. } = takes {
                        if placing::is_delivered(position, &rule.table, &rule.options) {
                            takes = Takes::Id { of: Subject::Position(position), ty: ty.clone() };
                        }
                    }
                    rule.parameters.push(Parameter { name: name.clone(), ty: ty.clone(), takes })
                }
                // A guard that was refused may have bound the name.
                Err(_) if lost_options && mentions(attribute.arguments.clone(), name) => {}
                Err(_) if self.refused.contains(&name) => {}
                Err(error) => {
                    self.refused.push(name);
                    self.errors.push(error);
                }
            }
        }
        Some(rule)
    }

    fn unbound(
        &mut self,
        attribute: &RuleAttribute,
        source: Source,
        table: Table,
        options: Options,
    ) -> Rule<'a> {
        let mut conditions = Vec::new();
        options.when.iter().for_each(|guard| split_conjunction(guard, &mut conditions));
        let (cfg, lints) = (attribute.cfg(), &self.function.lints);
        let attributes = quote!(#cfg #lints);
        let types = table.0.iter().map(|row| {
            let alternatives = row.pattern.alternatives.iter();
            alternatives
                .map(|alternative| self.types.resolve(alternative, &source, &attributes))
                .collect()
        });
        let (types, function, span) = (types.collect(), self.function, attribute.span);
        let each = super::each::all(&table, &source, &attributes, self.types, self.errors);
        let uses = table.0.iter().enumerate().filter_map(|(position, row)| {
            let Form::Named(path) = &row.pattern.form else { return None };
            Some((position, self.types.resolve_named(path, &source, &attributes)))
        });
        Rule {
            uses: uses.collect(),
            each,
            function,
            source,
            table,
            types,
            options,
            conditions,
            parameters: Vec::new(),
            span,
            cfg,
            attributes,
        }
    }
}

fn table(source: &Source, uses: &[Ident], errors: &mut Errors) -> Option<Table> {
    let table = pattern::parse(source).map_err(|mistake| vec![mistake]).and_then(|mut pattern| {
        // A string is written at one level.
        if matches!(source, Source::Unquoted(_)) {
            separate_namesakes(&mut pattern, uses);
        }
        Table::new(pattern)
    });
    let report = |mistakes: Vec<_>| {
        mistakes.into_iter().for_each(|mistake| errors.push(source.error(mistake)));
    };
    table.map_err(report).ok()
}

/// Also removes the options that it refuses.
fn check_options(options: &mut Options, errors: &mut Errors) {
    for name in
        options.allow.iter().filter(|name| !FINDINGS.iter().any(|finding| name.is_ident(finding)))
    {
        errors.at(
            name,
            format!("`{}` is not a finding: a rule can allow {}", tidy(name), listed(&FINDINGS)),
        );
    }
    for code in [&mut options.when, &mut options.cost] {
        if let Some(closure) = code.take_if(|code| matches!(code, Expr::Closure(_))) {
            errors.at(closure, "the captures are in scope here: write the closure's body alone");
        }
    }
    if let Some(exclusive) = options.exclusive.take_if(|_| options.duplicate) {
        let message = "`exclusive` refuses the shared nodes that `duplicate` allows: keep one";
        errors.at(exclusive, message);
    }
    let is_negative = |cost: &mut Expr| {
        matches!(cost, Expr::Lit(_) | Expr::Unary(_)) && tidy(cost).starts_with('-')
    };
    if let Some(cost) = options.cost.take_if(is_negative) {
        errors.at(cost, "a cost is a `u32`, so the lowest is 0");
    }
}

fn split_conjunction(guard: &Expr, conditions: &mut Vec<Expr>) {
    match guard {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            split_conjunction(&both.left, conditions);
            split_conjunction(&both.right, conditions);
        }
        _ => conditions.push(guard.clone()),
    }
}
