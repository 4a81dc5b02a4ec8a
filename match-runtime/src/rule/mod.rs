//! One rule, apart from its code: what the macro declared, and the tables made from that.
//!
//! Inside the crate a [`Rule`] is one expansion of a declared rule. Its public methods speak of the
//! declared one.

mod declaration;
mod expand;
mod frame;
mod inputs;
mod listing;
mod misuse;
mod node_test;
mod order;
mod pattern;
mod placing;
mod subpattern;

use std::cmp::Reverse;
use std::fmt;

use crate::node::NodeClass;
use crate::select::Layout;
pub use declaration::{
    Accepted, Argument, Declaration, FieldTest, Form, NamedPattern, OperandType, Output, Parameter,
    ParameterKind, Position, Signature,
};
pub(crate) use expand::{Expansion, expand};
pub use frame::{Frame, inside};
pub(crate) use inputs::{Need, Source};
pub(crate) use node_test::{NodeTest, RareTests, SPARE_SLOT, way};
pub use order::Origin;
pub(crate) use order::source_keys;
pub(crate) use pattern::{Edge, Pattern, Step};
pub(crate) use placing::{Join, MAX_ROOTS, Partner, Placing};
pub use subpattern::Subpattern;

/// What a derivation must produce: a node's values, or an operand of one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Goal(pub u8);

impl Goal {
    pub const VALUE: Self = Self(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A registered `#[match_rule]`.
///
/// It prints as its method, pattern and source. The alternate form, `{:#}`, adds its options,
/// variants and position table.
pub struct Rule {
    pub(crate) declaration: &'static Declaration,
    pub(crate) pattern: Pattern,
    pub(crate) frame: Frame,
    /// If it has several roots, `provides` or `at`, and so a place of its own.
    pub(crate) placing: Option<Box<Placing>>,
    /// The named patterns in it.
    pub(crate) named: Vec<&'static NamedPattern>,
    /// Whether its pattern is the declared one.
    pub(crate) is_plain: bool,
    guard: Option<&'static str>,
    /// Its parameters' positions are those of the expansion.
    pub(crate) signature: Signature,
    pub(crate) goal: Goal,
    /// How many values the method returns: `usize::MAX` if only its body knows.
    pub(crate) results: usize,
    /// What each of the signature's parameters takes, by its index.
    pub(crate) sources: Vec<Source>,
    /// What a match lowers, in pattern order.
    pub(crate) needs: Vec<Need>,
    /// Those of its needs that are operands.
    pub(crate) operands: Vec<Need>,
    pub(crate) has_operands: bool,
    /// The positions of its other needs, and the lists and fields among those.
    pub(crate) values: Vec<u8>,
    pub(crate) value_edges: Vec<Source>,
    /// The classes that its consumer may have, or none for any.
    pub(crate) consumers: Vec<&'static NodeClass>,
    pub(crate) layout: Layout,
    /// Whether the pattern asks for a result other than a node's first.
    pub(crate) names_results: bool,
    /// Whether the method takes the value of a node that the pattern covers.
    pub(crate) lowers_covered: bool,
    /// Whether it is a rewrite that can return its root, and so leave it to the next rule.
    pub(crate) may_decline: bool,
    /// 0 for the backend's own rules, 1 for those of its parents, and so on.
    pub(crate) inheritance: usize,
    /// The place in the order of inheritance and source, which settles ties.
    pub(crate) rank: usize,
    /// The place among the expansions of all rules.
    pub(crate) index: usize,
    /// The place of the declared rule in the rule set.
    pub(crate) declared_index: usize,
    /// Whether it stands for the declared rule: no other expansion of that comes before it.
    pub(crate) is_first: bool,
}

impl Rule {
    pub(crate) fn new(
        declaration: &'static Declaration,
        Expansion { parts, frame, named, is_plain }: Expansion,
        mut signature: Signature,
        inheritance: usize,
        goal_of: &impl Fn(&OperandType) -> Goal,
    ) -> Self {
        let pattern = Pattern::new(&parts);
        for parameter in &mut signature.parameters {
            let slot = frame.slot(parameter.position.into());
            // A node's edges are lowered where it is first covered.
            let owner = parameter
                .field
                .and_then(|_| pattern.aliases(slot).find(|&at| pattern.steps[at].covers()));
            parameter.position = owner.unwrap_or(slot) as u8;
        }
        let guard = guard_text(declaration);
        let sources: Vec<_> =
            signature.parameters.iter().map(|parameter| Source::new(parameter, &pattern)).collect();
        let needs = inputs::needs(&signature, &sources, &pattern, goal_of);
        let (goal, results) = match &signature.output {
            Output::Values(count) => (Goal::VALUE, count.unwrap_or(usize::MAX)),
            Output::Operand(operand) => (goal_of(operand), 1),
        };
        let operands: Vec<_> = needs.iter().filter(|it| it.goal != Goal::VALUE).cloned().collect();
        let (mut values, mut value_edges) = (Vec::new(), Vec::new());
        for need in needs.iter().filter(|need| need.goal == Goal::VALUE) {
            match need.source {
                Source::One(position) => values.push(position as u8),
                ref edges => value_edges.push(edges.clone()),
            }
        }
        let mut consumers = Vec::new();
        signature.consumer.into_iter().flatten().for_each(|kinds| kinds.collect(&mut consumers));
        consumers.iter().for_each(|class| _ = class.assign_number());
        let placing = Placing::new(&pattern);
        // The consumer's word holds the place of a match that has its own.
        let has_consumer = signature.consumer.is_some() || placing.is_some();
        let has_guard = guard.is_some();
        Self {
            placing,
            layout: Layout::new(pattern.steps.len(), has_consumer, has_guard, pattern.is_wide()),
            has_operands: !operands.is_empty(),
            operands,
            values,
            value_edges,
            consumers,
            names_results: parts.iter().any(|part| part.position.result > 0),
            // An operand may cover what the method takes from beneath a looked-at node.
            lowers_covered: !pattern.looked_at.is_empty()
                || needs.iter().any(|need| need.takes_covered(&pattern)),
            declaration,
            frame,
            named,
            is_plain,
            guard,
            pattern,
            signature,
            goal,
            results,
            sources,
            needs,
            inheritance,
            may_decline: false,
            rank: 0,
            index: 0,
            declared_index: 0,
            is_first: false,
        }
    }

    /// The name of the method or function.
    pub fn method(&self) -> &'static str {
        self.declaration.method
    }

    /// The pattern, with its white space tidied.
    pub fn pattern(&self) -> &'static str {
        self.declaration.pattern
    }

    /// The text of the `when` guard, after that of each named pattern, whose code runs first.
    #[inline]
    pub fn guard(&self) -> Option<&'static str> {
        self.guard
    }

    /// The rule's `priority`. The default is 0.
    #[inline]
    pub fn priority(&self) -> i32 {
        self.declaration.priority
    }

    /// The `phase` in which a rewrite runs. The default is 0.
    #[inline]
    pub fn phase(&self) -> i32 {
        self.declaration.phase
    }

    /// The file that holds the rule.
    pub fn file(&self) -> &'static str {
        self.declaration.file
    }

    /// The line of the rule's attribute.
    pub fn line(&self) -> u32 {
        self.declaration.line
    }

    /// The rule's place among the rules of its set.
    #[inline]
    #[expect(clippy::misnamed_getters, reason = "users see the declared rule")]
    pub fn index(&self) -> usize {
        self.declared_index
    }

    /// The name of the operand type that the rule builds, if it builds one.
    pub fn operand_type(&self) -> Option<&'static str> {
        match &self.signature.output {
            Output::Operand(operand) => Some(operand.short_name()),
            Output::Values(_) => None,
        }
    }

    /// Of two matches at one node the greater wins. `covered` counts the nodes of operands too.
    #[inline]
    pub(crate) fn preference(&self, covered: u32) -> impl Ord + Copy + use<> {
        (self.priority(), covered, self.pattern.looked_at.len(), Reverse(self.rank))
    }

    /// [`Rule::preference`] short of source order. Ranks follow inheritance.
    pub(crate) fn merit(&self, covered: u32) -> impl Ord + Copy + use<> {
        (self.priority(), covered, self.pattern.looked_at.len(), Reverse(self.inheritance))
    }

    /// Whether it applies wherever it matches and is safe.
    pub(crate) fn is_unconditional(&self) -> bool {
        let is_guarded = self.named.iter().any(|named| named.guard.is_some());
        self.declaration.guard.is_none()
            && !is_guarded
            && !self.may_decline
            && self.placing.is_none()
    }

    /// Whether it has several roots.
    pub(crate) fn has_partners(&self) -> bool {
        self.pattern.steps[0].is_root()
    }

    /// Whether both are expansions of one declared rule.
    pub(crate) fn is_sibling(&self, other: &Self) -> bool {
        self.rank == other.rank
    }

    /// Whether the pattern is `(_ Type..)`. It names no class, so it is indexed as a conversion.
    pub(crate) fn matches_any_node(&self) -> bool {
        let root = &self.pattern.steps[0];
        !root.is_typed() && !root.position.each.is_empty()
    }

    /// Whether the pattern is a bare name, which converts between types and covers no node.
    #[inline]
    pub(crate) fn is_conversion(&self) -> bool {
        self.pattern.size == 0
    }
}

fn guard_text(declaration: &Declaration) -> Option<&'static str> {
    let mut conditions = Vec::new();
    for position in declaration.positions {
        let Form::Named(named) = position.form else { continue };
        let name = format!("@{}", named.name);
        conditions.extend((!conditions.contains(&name)).then_some(name));
    }
    if conditions.is_empty() {
        return declaration.guard;
    }
    let enclosed = |own: &str| if own.contains("||") { format!("({own})") } else { own.to_owned() };
    conditions.extend(declaration.guard.map(enclosed));
    Some(conditions.join(" && ").leak())
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({} {:?})", self.method(), self.pattern())
    }
}
