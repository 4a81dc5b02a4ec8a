//! Gathers a backend's registered rules, orders them, and indexes them.

use std::any::{Any, type_name};
use std::cmp::Reverse;
use std::fmt;
use std::sync::OnceLock;

use crate::backend::{Backend, Declared, Entry, Registration, RuleBody};
use crate::matcher::Index;
use crate::rewrite::Overlaps;
use crate::rule::{
    Declaration, Goal, OperandType, Output, ParameterKind, Rule, Signature, expand, source_keys,
};

/// The search keeps the types that it has visited in the bits of a `u128`.
const MAX_OPERAND_TYPES: usize = 127;

const LINK: &str = "the linker drops a crate that no code names, so add `use that_crate as _;`";

/// Why a backend's rules do not make a rule set.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RuleSetError {
    /// No rule is registered for the backend.
    #[error("`{backend}` has no rules; if they are in another crate, {LINK}")]
    #[non_exhaustive]
    Empty {
        /// The backend's type.
        backend: &'static str,
    },
    /// No rule of a set that the backend requires is registered.
    #[error("`{backend}` requires the rule set \"{set}\", but none of its rules is linked: {LINK}")]
    #[non_exhaustive]
    MissingSet {
        /// The backend's type.
        backend: &'static str,
        /// The name of the set.
        set: &'static str,
    },
    /// A rule cannot work as it is declared.
    #[error("the rule {rule} {cause}")]
    #[non_exhaustive]
    BadRule {
        /// The rule's method, pattern and source.
        rule: String,
        /// What is wrong with it.
        cause: &'static str,
    },
    /// The rules use more than 127 operand types.
    #[error("the rules use more than {MAX_OPERAND_TYPES} operand types")]
    TooManyOperandTypes,
}

/// The message, since an `unwrap` or a `?` in `main` is where most users meet this error.
impl fmt::Debug for RuleSetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A backend's rules in order of preference, with their code and their index.
pub(crate) struct Compiled<Body: ?Sized + 'static> {
    /// Every expansion of each.
    pub rules: &'static [Rule],
    bodies: Vec<&'static Body>,
    /// The type of each goal after the first.
    operand_types: Vec<OperandType>,
    pub index: Index,
    /// The most edges from a pattern's root to a position.
    pub depth: u8,
    /// Whether the rules are known to be rewrites.
    pub is_rewriting: bool,
    /// Only rewriting needs them.
    pub overlaps: OnceLock<Overlaps>,
}

pub(crate) type CompiledFor<B> = Compiled<<B as Declared>::Body>;

impl<Body: ?Sized> Compiled<Body> {
    pub fn new<B: Backend<Body = Body> + ?Sized>(
        entries: Vec<Entry<Body>>,
    ) -> Result<Self, RuleSetError> {
        if entries.is_empty() {
            return Err(RuleSetError::Empty { backend: type_name::<B>() });
        }
        let keys = source_keys(entries.iter().map(|entry| entry.declaration).collect());
        let signed = entries.into_iter().zip(keys).map(|(entry, key)| {
            let signature = B::open(entry.body).signature();
            // Rules that a macro stamps out may differ in their operand types alone.
            let types: Vec<_> = operands_of(&signature).map(|operand| operand.name).collect();
            ((entry.inheritance, key, types), (signature, entry))
        });
        let mut signed: Vec<_> = signed.collect();
        signed.sort_by(|(first, _), (second, _)| first.cmp(second));
        let (signatures, entries): (Vec<_>, Vec<_>) =
            signed.into_iter().map(|(_, rule)| rule).unzip();
        let operand_types = operand_types(&signatures)?;
        let goal_of = |wanted: &OperandType| {
            Goal(
                operand_types
                    .iter()
                    .position(|known| known.id == wanted.id)
                    .map_or(0, |index| index as u8 + 1),
            )
        };
        let mut rules = Vec::new();
        for (rank, (entry, signature)) in entries.iter().zip(signatures).enumerate() {
            let Entry { declaration, inheritance, .. } = *entry;
            let expansions = expand(declaration.positions)
                .map_err(|cause| RuleSetError::BadRule { rule: declaration.to_string(), cause })?;
            for expansion in expansions {
                let mut rule =
                    Rule::new(declaration, expansion, signature.clone(), inheritance, &goal_of);
                rule.rank = rank;
                rules.push(rule);
            }
        }
        let mut rules = apply_overrides(rules)?;
        rules.sort_by_key(|rule| (rule.phase(), Reverse(rule.preference(rule.pattern.size))));
        let is_rewriting = B::REWRITES || rules.iter().any(|rule| rule.signature.takes_patch);
        let (mut declared, mut count) = (vec![None; entries.len()], 0);
        for (index, rule) in rules.iter_mut().enumerate() {
            rule.is_first = declared[rule.rank].is_none();
            rule.declared_index = *declared[rule.rank].get_or_insert(count);
            count += usize::from(rule.is_first);
            rule.may_decline = is_rewriting && rule.signature.takes_root_id && rule.results > 0;
            rule.index = index;
            check(rule, is_rewriting)?;
        }
        let bodies = rules.iter().map(|rule| entries[rule.rank].body).collect();
        let depth = rules.iter().map(|rule| rule.pattern.depth()).max().unwrap_or(0) as u8;
        let rules = &*rules.leak();
        let index = Index::new(rules, operand_types.len() + 1);
        Ok(Self {
            rules,
            bodies,
            operand_types,
            index,
            depth,
            is_rewriting,
            overlaps: OnceLock::new(),
        })
    }

    #[inline]
    pub fn body<'a, B: Backend<Body = Body> + ?Sized + 'a>(
        &self,
        rule: &Rule,
    ) -> &'a dyn RuleBody<B> {
        B::open(self.bodies[rule.index])
    }

    /// The entries of the rules that are not overridden, with the highest priorities for `first`.
    pub fn entries_preferring(&self, first: &[&Rule]) -> Vec<Entry<Body>> {
        let entry = |rule: &Rule| {
            let place = first.iter().position(|other| other.is_declared_as(rule));
            let priority = match place {
                Some(place) => i32::MAX - place as i32,
                None => rule.priority().min(i32::MAX - first.len() as i32),
            };
            let mut declaration = rule.declaration;
            if priority != declaration.priority || declaration.overrides.is_some() {
                let changed = Declaration { priority, overrides: None, ..*declaration };
                declaration = Box::leak(Box::new(changed));
            }
            Entry { declaration, body: self.bodies[rule.index], inheritance: rule.inheritance }
        };
        self.rules.iter().filter(|rule| rule.is_first).map(entry).collect()
    }

    /// `None` for [`Goal::VALUE`].
    pub fn goal_name(&self, goal: Goal) -> Option<&'static str> {
        Some(self.operand_types[goal.index().checked_sub(1)?].short_name())
    }
}

/// Appends the rules of `B` and of its parents, and the sets that any of them requires.
fn gather<B: Declared + ?Sized>(
    entries: &mut Vec<Entry<B::Body>>,
    required: &mut Vec<&'static str>,
) {
    for registration in inventory::iter::<Registration> {
        let block: &dyn Any = registration.0;
        let own = block.downcast_ref::<&'static [Entry<B::Body>]>().copied().unwrap_or_default();
        entries.extend(own.iter().map(|entry| Entry { ..*entry }));
    }
    required.extend(B::REQUIRES);
    B::inherited(entries, required);
}

/// Appends the rules of `Parent`, each wrapped so that it runs on a child.
#[doc(hidden)]
pub fn inherit<Parent: Declared + ?Sized, Body: ?Sized>(
    entries: &mut Vec<Entry<Body>>,
    required: &mut Vec<&'static str>,
    wrap: fn(&'static Parent::Body) -> &'static Body,
) {
    let mut inherited = Vec::new();
    gather::<Parent>(&mut inherited, required);
    for Entry { declaration, body, inheritance } in inherited {
        // Two parents may share an ancestor.
        if !entries
            .iter()
            .any(|entry| entry.inheritance > 0 && std::ptr::eq(entry.declaration, declaration))
        {
            entries.push(Entry { declaration, body: wrap(body), inheritance: inheritance + 1 });
        }
    }
}

/// The rules of `B` and of its parents, in link order.
#[doc(hidden)]
pub fn registered<B: Backend + ?Sized>() -> Result<Vec<Entry<B::Body>>, RuleSetError> {
    let (mut entries, mut required) = (Vec::new(), Vec::new());
    gather::<B>(&mut entries, &mut required);
    let is_linked = |set| entries.iter().any(|entry| entry.declaration.set == Some(set));
    match required.into_iter().find(|&set| !is_linked(set)) {
        Some(set) => Err(RuleSetError::MissingSet { backend: type_name::<B>(), set }),
        None => Ok(entries),
    }
}

/// Those that it takes, then the one that it builds.
fn operands_of(signature: &Signature) -> impl Iterator<Item = OperandType> {
    let taken = signature.parameters.iter().filter_map(|parameter| match parameter.kind {
        ParameterKind::Operand(operand) => Some(operand),
        _ => None,
    });
    let built = if let Output::Operand(operand) = signature.output { Some(operand) } else { None };
    taken.chain(built)
}

fn operand_types(signatures: &[Signature]) -> Result<Vec<OperandType>, RuleSetError> {
    let mut types: Vec<OperandType> = Vec::new();
    for operand in signatures.iter().flat_map(operands_of) {
        if !types.iter().any(|known| known.id == operand.id) {
            types.push(operand);
        }
    }
    if types.len() > MAX_OPERAND_TYPES { Err(RuleSetError::TooManyOperandTypes) } else { Ok(types) }
}

fn apply_overrides(rules: Vec<Rule>) -> Result<Vec<Rule>, RuleSetError> {
    let mut is_overridden = vec![false; rules.len()];
    for (rule, method) in rules.iter().filter_map(|rule| Some((rule, rule.declaration.overrides?)))
    {
        let named = || rules.iter().filter(|other| other.method() == method);
        let mut targets: Vec<_> =
            named().filter(|other| other.inheritance > rule.inheritance).collect();
        if targets.is_empty() {
            let is_elsewhere = |other: &&Rule| {
                other.inheritance == rule.inheritance
                    && other.declaration.module != rule.declaration.module
            };
            targets.extend(named().filter(is_elsewhere));
        }
        if targets.is_empty() {
            return Err(bad(
                rule,
                "overrides a method that is neither inherited nor in another module",
            ));
        }
        let is_rival = |target: &&Rule| {
            target.inheritance == rule.inheritance && target.declaration.overrides.is_some()
        };
        if targets.iter().any(is_rival) {
            return Err(bad(
                rule,
                "overrides a rule of the same backend that itself overrides one",
            ));
        }
        targets.iter().for_each(|target| is_overridden[target.rank] = true);
    }
    Ok(rules.into_iter().filter(|rule| !is_overridden[rule.rank]).collect())
}

/// What the macro cannot check, because it does not know which types are operand types.
fn check(rule: &Rule, is_rewriting: bool) -> Result<(), RuleSetError> {
    if !is_rewriting && rule.phase() != 0 {
        return Err(bad(
            rule,
            "has a `phase`, which is for rewrites: write `#[match_backend(rewrites)]` if these are, or else use `priority`",
        ));
    }
    if !is_rewriting && rule.declaration.exclusive {
        return Err(bad(
            rule,
            "is `exclusive`, which is for rewrites: write `#[match_backend(rewrites)]` if these are, or else remove it, since lowering is exclusive by default",
        ));
    }
    rule.check_forms(is_rewriting).map_err(|cause| bad(rule, cause))?;
    if rule.goal != Goal::VALUE {
        return Ok(());
    }
    if rule.signature.consumer.is_some() {
        return Err(bad(
            rule,
            "looks at its `consumer`, but only a rule that returns an operand type has one",
        ));
    }
    if rule.pattern.steps[0].position.result > 0 {
        return Err(bad(
            rule,
            "names a result at its root, but a node is lowered with all its results",
        ));
    }
    Ok(())
}

fn bad(rule: &Rule, cause: &'static str) -> RuleSetError {
    RuleSetError::BadRule { rule: rule.to_string(), cause }
}
