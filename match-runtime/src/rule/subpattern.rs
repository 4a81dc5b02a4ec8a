//! A rule's pattern as a tree, for tools that build graphs from it.

use std::ops::RangeInclusive;

use super::{Accepted, FieldTest, ParameterKind, Pattern, Rule};
use crate::node::{Field, NodeClass};

/// One position of a pattern, with those beneath it. See [`RuleSet::subpatterns`](crate::RuleSet::subpatterns).
#[derive(Clone, Debug, Default)]
pub struct Subpattern {
    classes: Vec<&'static NodeClass>,
    name: &'static str,
    identity: usize,
    result: usize,
    provided: Vec<usize>,
    is_rest: bool,
    operand_type: Option<&'static str>,
    fields: Vec<(&'static NodeClass, FieldTest)>,
    /// By slot, for the inputs of a node in parentheses.
    inputs: Vec<Vec<Self>>,
    /// The classes that all its inputs must have, if there are any.
    each: Vec<&'static NodeClass>,
    /// The edge fields that the method takes by name.
    taken: Vec<(&'static str, Self)>,
}

impl Subpattern {
    /// The classes that it matches. It matches any value if there are none.
    pub fn classes(&self) -> &[&'static NodeClass] {
        &self.classes
    }

    /// Whether it is `(_ Type..)`, which has no classes but needs a pure node.
    pub fn is_any_node(&self) -> bool {
        self.classes.is_empty() && !self.each.is_empty()
    }

    /// The name that captures it.
    pub fn name(&self) -> Option<&'static str> {
        Some(self.name).filter(|name| !name.is_empty())
    }

    /// A number that two positions of a pattern share if they must match the same node or value.
    /// `None` if it stands for all the edges that are left in a field.
    pub fn identity(&self) -> Option<usize> {
        (!self.is_rest).then_some(self.identity)
    }

    /// Which result of the node it stands for.
    pub fn result(&self) -> usize {
        self.result
    }

    /// The results of its node that `provides` names.
    pub fn provided(&self) -> &[usize] {
        &self.provided
    }

    /// The name of the operand type that the method takes it as.
    pub fn operand_type(&self) -> Option<&'static str> {
        self.operand_type
    }

    /// What the edges in one of the node's fields must match, in order.
    pub fn edges(&self, field: &Field) -> Vec<Self> {
        let matched = field.slot().and_then(|slot| self.inputs.get(slot));
        matched.cloned().unwrap_or_else(|| {
            let taken = self.taken.iter().find(|(name, _)| *name == field.name());
            let taken = taken.map(|(_, it)| it.clone()).unwrap_or_default();
            vec![Self { classes: self.each.clone(), is_rest: true, ..taken }]
        })
    }

    /// The values that a data field may have, if a field pattern limits it to literal integers.
    pub fn integers(&self, class: &NodeClass, field: &str) -> Option<Vec<RangeInclusive<i128>>> {
        let (_, test) =
            self.fields.iter().find(|(of, test)| *of == class && test.field == field)?;
        let range = |accepted: &Accepted| match *accepted {
            Accepted::Range(low, high) => Some(low..=high),
            _ => None,
        };
        test.accepted.iter().map(range).collect()
    }
}

impl Rule {
    /// Whether the two are expansions of one rule of one set.
    pub(crate) fn is_declared_as(&self, other: &Self) -> bool {
        std::ptr::eq(self.declaration, other.declaration) && self.index() == other.index()
    }

    /// The roots of this expansion, of which the one that it starts from comes last.
    pub(crate) fn subpatterns(&self) -> Vec<Subpattern> {
        let steps = &self.pattern.steps;
        let roots = (1..steps.len()).filter(|&at| steps[at].is_root()).chain([0]);
        roots.map(|at| self.subpattern(&self.pattern, at, 0)).collect()
    }

    /// Whether the rule can see more than the positions of its pattern: through `graph`, `uses`, a
    /// named pattern or `Type..`.
    pub fn sees_graph(&self) -> bool {
        let words =
            self.guard().unwrap_or_default().split(|c: char| !c.is_alphanumeric() && c != '_');
        self.signature.takes_graph
            || !self.named.is_empty()
            || words.into_iter().any(|word| matches!(word, "graph" | "uses"))
            || self.pattern.steps.iter().any(|step| !step.position.each.is_empty())
    }

    fn subpattern(&self, pattern: &Pattern, at: usize, depth: usize) -> Subpattern {
        let own = &pattern.steps[at].position;
        // A name that is repeated beneath itself would never end.
        let aliases = || pattern.aliases(at).filter(|_| depth <= pattern.steps.len());
        let open = aliases().find(|&alias| pattern.steps[alias].position.arguments.is_some());
        let typed = open.or_else(|| aliases().find(|&alias| pattern.steps[alias].is_typed()));
        let step = &pattern.steps[typed.unwrap_or(at)];
        let mut tree = Subpattern {
            classes: step.classes.clone(),
            name: own.name,
            identity: own.same_as.map_or(at, usize::from),
            result: if own.kinds.is_empty() { step.position.result } else { own.result }.into(),
            is_rest: own.rest,
            ..Subpattern::default()
        };
        let provided = aliases().flat_map(|alias| pattern.steps[alias].position.provides);
        tree.provided.extend(provided.map(|&(_, result)| usize::from(result)));
        tree.provided.sort_unstable();
        tree.provided.dedup();
        let each = aliases().flat_map(|alias| pattern.steps[alias].position.each);
        each.for_each(|kinds| kinds.collect(&mut tree.each));
        for test in step.position.fields {
            let mut classes = Vec::new();
            step.position.kinds[usize::from(test.alternative)].collect(&mut classes);
            tree.fields.extend(classes.into_iter().map(|class| (class, *test)));
        }
        if let Some(open) = open {
            tree.inputs = vec![Vec::new(); step.classes[0].inputs().len()];
            for child in pattern.children(open) {
                let slot = pattern.steps[child].edge.slot as usize;
                tree.inputs[slot].push(self.subpattern(pattern, child, depth + 1));
            }
        }
        for parameter in &self.signature.parameters {
            let ParameterKind::Operand(operand) = parameter.kind else { continue };
            if pattern.aliases(at).any(|alias| alias == usize::from(parameter.position)) {
                let operand_type = Some(operand.short_name());
                match parameter.field {
                    Some(field) => {
                        tree.taken.push((field, Subpattern { operand_type, ..Default::default() }));
                    }
                    None => tree.operand_type = operand_type,
                }
            }
        }
        tree
    }
}
