//! A match, as users see it.

use std::fmt;

use super::bind::{Matcher, SLOTS, Slots};
use super::subject::{Direct, Subject};
use crate::ir::Ir;
use crate::rule::{Edge, Goal, MAX_ROOTS, Rule, Source};

/// One rule matched at one node. Its captures are read from the graph when asked for.
pub struct Match<'g, I: Ir> {
    pub(crate) graph: &'g I,
    pub(crate) rule: &'static Rule,
    /// The last of its roots, and the others as the rule's partners list them.
    pub(crate) root: I::Id,
    pub(crate) partners: [I::Id; MAX_ROOTS - 1],
    pub(crate) swaps: u64,
    pub(crate) emitted_at: I::Id,
}

impl<I: Ir> Match<'_, I> {
    /// The rule.
    #[inline]
    pub fn rule(&self) -> &'static Rule {
        self.rule
    }

    /// The node at the pattern's root, or at the first of several.
    #[inline]
    pub fn root(&self) -> I::Id {
        self.rule
            .placing
            .as_ref()
            .map_or(self.root, |placing| self.ids()[usize::from(placing.roots[0])])
    }

    /// The nodes at the pattern's roots, in pattern order.
    pub fn roots(&self) -> Vec<I::Id> {
        let (Some(placing), ids) = (&self.rule.placing, self.ids()) else { return vec![self.root] };
        placing.roots.iter().map(|&slot| ids[usize::from(slot)]).collect()
    }

    /// The node of each entry of `provides`.
    pub fn provided(&self) -> Vec<I::Id> {
        let (provided, ids) = (self.rule.placing.iter().flat_map(|it| &it.provided), self.ids());
        provided.map(|&(slot, _)| self.node(ids[usize::from(slot)])).collect()
    }

    /// The node in whose place the match is emitted: for an operand, that of its outermost consumer.
    /// If the match does not cover that node, it is emitted right before it.
    pub fn emitted_at(&self) -> I::Id {
        self.emitted_at
    }

    /// The nodes that the pattern covers, the roots first. A conversion covers none.
    pub fn nodes(&self) -> Vec<I::Id> {
        let (pattern, ids) = (&self.rule.pattern, self.ids());
        let covered = pattern.covered.iter().filter(|&&position| !pattern.steps[position].is_echo);
        let mut covered: Vec<_> = covered.collect();
        covered.sort_by_key(|&&position| pattern.steps[position].position.root.unwrap_or(u8::MAX));
        covered.iter().map(|&&position| self.node(ids[position])).collect()
    }

    /// The values that must be lowered for this match. Its operands are matches of their own.
    pub fn inputs(&self) -> Vec<I::Id> {
        let (needs, ids) = (self.rule.needs(), self.ids());
        let taken = needs.filter(|&(_, goal)| goal == Goal::VALUE);
        taken.flat_map(|(source, _)| self.values(source, &ids)).collect()
    }

    /// Each name with its value, in pattern order. A list's name comes once for each element.
    pub fn captures(&self) -> Vec<(&'static str, I::Id)> {
        let (Rule { pattern, frame, declaration, .. }, ids) = (self.rule, self.ids());
        let (mut captures, mut seen) = (Vec::new(), Vec::new());
        for (index, position) in declaration.positions.iter().enumerate() {
            let first = position.same_as.map_or(index, usize::from);
            if !position.name.is_empty() && frame.has(index) && !seen.contains(&first) {
                seen.push(first);
                let slot = frame.slot(index);
                let source =
                    if position.rest { Source::rest(pattern, slot) } else { Source::One(slot) };
                captures
                    .extend(self.values(&source, &ids).into_iter().map(|id| (position.name, id)));
            }
        }
        captures
    }

    /// The value that `name` captured, or the first of its list.
    pub fn capture(&self, name: &str) -> Option<I::Id> {
        let found = self.captures().into_iter().find(|(other, _)| *other == name);
        found.map(|(_, id)| id).or_else(|| (name == "root").then(|| self.root()))
    }

    fn subject(&self) -> impl Subject<Value = I::Id> {
        Direct(self.graph, |_: &Rule, _, _, _| true)
    }

    /// Binds the variant again. It is known to match.
    fn ids(&self) -> Slots<I::Id> {
        let mut slots = [self.root; SLOTS];
        let partners = self.rule.placing.iter().flat_map(|placing| &placing.partners);
        partners.zip(self.partners).for_each(|(it, id)| slots[usize::from(it.slot)] = id);
        Matcher { subject: self.subject(), rule: self.rule }
            .bind(&self.rule.pattern.tests, self.swaps, &mut slots, drop)
            .ok();
        slots
    }

    fn node(&self, value: I::Id) -> I::Id {
        self.graph.result_of(value).map_or(value, |(node, _)| node)
    }

    fn values(&self, source: &Source, ids: &[I::Id]) -> Vec<I::Id> {
        let (node, index) = match *source {
            Source::One(position) => return vec![ids[position]],
            Source::Edges { position, start, .. } => (self.node(ids[position]), start),
        };
        let subject = self.subject();
        let fields = source.fields(subject.outline(node).0);
        fields.flat_map(|slot| subject.elements(node, Edge { slot, index })).flatten().collect()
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
        write!(f, "{:?} at {:?} with {:?}", self.rule, self.root(), self.captures())
    }
}
