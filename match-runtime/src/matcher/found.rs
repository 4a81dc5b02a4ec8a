//! A match, as users see it.

use std::fmt;

use crate::ir::Ir;
use crate::rule::{Goal, Rule, Source};

/// One rule matched at one node. Its captures are read from the graph when asked for.
pub struct Match<'g, I: Ir> {
    pub(crate) graph: &'g I,
    pub(crate) rule: &'static Rule,
    pub(crate) root: I::Id,
    pub(crate) swaps: u64,
    pub(crate) emitted_at: I::Id,
}

impl<I: Ir> Match<'_, I> {
    /// The rule.
    #[inline]
    pub fn rule(&self) -> &'static Rule {
        self.rule
    }

    /// The node at the pattern's root.
    #[inline]
    pub fn root(&self) -> I::Id {
        self.root
    }

    /// The node in whose place the match is emitted: for an operand, its outermost consumer.
    pub fn emitted_at(&self) -> I::Id {
        self.emitted_at
    }

    /// The nodes that the pattern covers, the root first. A conversion covers none.
    pub fn nodes(&self) -> Vec<I::Id> {
        let (pattern, ids) = (&self.rule.pattern, self.ids());
        let steps =
            pattern.covered.iter().map(|&position| (&pattern.steps[position], ids[position]));
        steps
            .filter(|(step, _)| !step.is_echo)
            .filter_map(|(step, id)| step.node_id(self.graph, id))
            .collect()
    }

    /// The values that must be lowered for this match. Its operands are matches of their own.
    pub fn inputs(&self) -> Vec<I::Id> {
        let mut inputs = Vec::new();
        self.rule.for_each_input(self.graph, &self.ids(), |input| {
            inputs.extend((input.goal == Goal::VALUE).then_some(input.id));
        });
        inputs
    }

    /// Each name with its value, in pattern order. A list's name comes once for each element.
    pub fn captures(&self) -> Vec<(&'static str, I::Id)> {
        let (pattern, ids) = (&self.rule.pattern, self.ids());
        let mut captures = Vec::new();
        for (index, step) in pattern.steps.iter().enumerate() {
            let position = &step.position;
            if !position.name.is_empty() && position.same_as.is_none() {
                let source =
                    if position.rest { Source::rest(pattern, index) } else { Source::One(index) };
                source.for_each(pattern, self.graph, &ids, |id, _| {
                    captures.push((position.name, id))
                });
            }
        }
        captures
    }

    /// The value that `name` captured, or the first of its list.
    pub fn capture(&self, name: &str) -> Option<I::Id> {
        let found = self.captures().into_iter().find(|(other, _)| *other == name);
        found.map(|(_, id)| id).or((name == "root").then_some(self.root))
    }

    fn ids(&self) -> Vec<I::Id> {
        self.rule.pattern.replay(self.graph, self.root, self.swaps)
    }
}

impl<I: Ir> Clone for Match<'_, I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I: Ir> Copy for Match<'_, I> {}

impl<I: Ir> fmt::Debug for Match<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at {:?} with {:?}", self.rule, self.root, self.captures())
    }
}
