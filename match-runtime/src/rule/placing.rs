//! What a rule with several roots, `provides` or `at` adds to its pattern.
//!
//! Its roots and the nodes that it provides are *delivered*: the match covers them although others
//! use them, and its method returns their values. A pattern with several roots has an expansion for
//! each, which starts at that root and is tried where that is the last of them.

use super::pattern::{Pattern, Step};
use crate::node::Effect;

/// The macro refuses more.
pub(crate) const MAX_ROOTS: usize = 4;

#[derive(Debug)]
pub(crate) struct Placing {
    /// The slots of the roots, in pattern order.
    pub roots: Vec<u8>,
    /// The roots other than slot 0, in the order of their slots.
    pub partners: Vec<Partner>,
    /// Each slot with a result of its node, in the order of `provides`.
    pub provided: Vec<(u8, u8)>,
    /// The slots of the roots and the provided nodes, one for each node.
    pub delivered: Vec<u8>,
    pub at: Option<u8>,
    /// How many results each root has, or `None` if that is not known.
    results: Vec<Option<usize>>,
}

/// A root that is searched for.
#[derive(Debug)]
pub(crate) struct Partner {
    pub slot: u8,
    /// How many of the pattern's tests come before its own.
    pub tests: usize,
    pub joins: Vec<Join>,
}

/// A capture that a partner shares with the roots before it.
#[derive(Debug)]
pub(crate) struct Join {
    /// Its slot beneath those roots.
    pub slot: u8,
    /// The slots from its user up to the partner.
    pub path: Vec<u8>,
}

impl Placing {
    pub(super) fn new(pattern: &Pattern) -> Option<Box<Self>> {
        let slots = || (0..).zip(&pattern.steps);
        let mut roots: Vec<u8> =
            slots().filter(|(slot, it)| *slot == 0 || it.is_root()).map(|it| it.0).collect();
        let partners: Vec<_> = roots[1..].iter().map(|&slot| Partner::new(pattern, slot)).collect();
        roots.sort_by_key(|&slot| pattern.steps[usize::from(slot)].position.root);
        let mut provided: Vec<_> = slots()
            .flat_map(|(slot, step)| {
                step.position.provides.iter().map(move |it| (it.0, slot, it.1))
            })
            .collect();
        provided.sort_unstable();
        provided.dedup_by_key(|it| it.0);
        let provided: Vec<_> = provided.iter().map(|&(_, slot, result)| (slot, result)).collect();
        let at = slots().find(|(_, step)| step.position.is_place).map(|(slot, _)| slot);
        if partners.is_empty() && provided.is_empty() && at.is_none() {
            return None;
        }
        let mut delivered = [roots.clone(), provided.iter().map(|it| it.0).collect()].concat();
        delivered.sort_unstable();
        delivered.dedup();
        let results =
            roots.iter().map(|&slot| results(&pattern.steps[usize::from(slot)])).collect();
        Some(Box::new(Self { roots, partners, provided, delivered, at, results }))
    }

    /// Where a result of the node in `slot` stands among the `count` values of the method.
    ///
    /// The provided values are the last. Before them each root has all its results, and the last
    /// root as many as are left.
    pub fn index_of(&self, slot: u8, result: u32, count: usize) -> Option<usize> {
        let of_roots = count.checked_sub(self.provided.len())?;
        let Some(root) = self.roots.iter().position(|&root| root == slot) else {
            let is_it = |&(at, own): &(u8, u8)| at == slot && u32::from(own) == result;
            return Some(of_roots + self.provided.iter().position(is_it)?);
        };
        let index = self.results[..root].iter().flatten().sum::<usize>() + result as usize;
        (index < of_roots).then_some(index)
    }

    /// How many values the method can return to some purpose.
    pub fn values(&self) -> Option<usize> {
        Some(self.results.iter().copied().sum::<Option<usize>>()? + self.provided.len())
    }

    /// Gives a mistake as the end of a sentence about the rule, whose method returns `count` values.
    pub(super) fn check(&self, pattern: &Pattern, count: usize) -> Result<(), &'static str> {
        let step = |slot: u8| &pattern.steps[usize::from(slot)];
        let mut inner = self.provided.iter().map(|it| it.0).chain(self.at);
        let is_pure = |&slot: &u8| {
            !step(slot).classes.iter().any(|it| it.effect() != Effect::Pure || it.is_terminator())
        };
        let mut pure_roots = self.roots.iter().filter(|slot| is_pure(slot));
        let ends_block = |&slot: &u8| step(slot).classes.iter().all(|it| it.is_terminator());
        Err(if inner.any(|slot| slot == 0 || !step(slot).covers()) {
            "names in `provides` or `at` a node that may be its root, or is only looked at: give that case a rule of its own"
        } else if pattern.is_wide() && !self.partners.is_empty() {
            "has several roots and more than 4 commutative nodes: split it into several rules"
        } else if self.results[..self.roots.len() - 1].contains(&None) {
            "has a root whose number of results varies: make that the last root"
        } else if self.at.is_some() && self.roots.iter().any(ends_block) {
            "would move a terminator: remove `at`"
        } else if count < self.provided.len()
            || (self.delivered.len() > 1
                && pure_roots.any(|&slot| self.index_of(slot, 0, count).is_none()))
        {
            "returns too few values: return those of each root, and then each that it provides"
        } else {
            return Ok(());
        })
    }
}

fn results(step: &Step) -> Option<usize> {
    let first = step.classes.first()?.results();
    first.filter(|_| step.classes.iter().all(|class| class.results() == first))
}

impl Partner {
    fn new(pattern: &Pattern, slot: u8) -> Self {
        let steps = &pattern.steps;
        let inner = steps.iter().skip(usize::from(slot) + 1).take_while(|step| !step.is_root());
        let joins = inner.filter_map(|step| {
            let above = |&at: &u8| (at != slot).then(|| steps[usize::from(at)].parent as u8);
            let path = std::iter::successors(Some(step.parent as u8), above).collect();
            Some(Join { slot: step.position.same_as.filter(|&first| first < slot)?, path })
        });
        let tests = pattern.tests.iter().take_while(|test| test.slot < slot).count();
        Self { slot, tests, joins: joins.collect() }
    }
}
