//! Notices when a rewrite of an inner node destroys the match of another rule further on.
//!
//! Only patterns are compared: no guard runs for a match that is not tried. Patterns with several
//! roots are left out.

use crate::facts::{Facts, Place};
use crate::matcher::{Analysed, Index, Matcher, Orders, Variant};
use crate::rule::Rule;
use crate::safety::Rewriting;
use crate::select::Search;

/// How many uses are followed from one rewritten node, so that the search takes constant time.
const MAX_USES: u32 = 64;

/// For each class, the positions beneath a root at which patterns name it.
#[derive(Debug, Default)]
pub(crate) struct Overlaps {
    by_class: Vec<Vec<Inner>>,
    /// By rule, whether its root has such a class.
    may_preempt: Vec<bool>,
}

#[derive(Clone, Debug)]
struct Inner {
    rule: &'static Rule,
    position: usize,
    variants: Vec<u32>,
}

/// A rule whose pattern fits at a node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Victim {
    pub rule: &'static Rule,
    root: Place,
    variants: &'static [u32],
}

impl Overlaps {
    pub fn new(index: &Index) -> Self {
        let mut variants = vec![Vec::new(); index.rules.len()];
        for (number, variant) in (0..).zip(index.variants()).filter(|(bit, it)| it.number == *bit) {
            let own: &mut Vec<u32> = &mut variants[variant.rule.index];
            let is_new = own.iter().all(|&other| index.variant(other).swaps != variant.swaps);
            own.extend(is_new.then_some(number));
        }
        let mut by_class = vec![Vec::new(); index.classes as usize];
        for (rule, variants) in index.rules.iter().zip(variants).filter(|it| !it.0.has_partners()) {
            for (position, step) in rule.pattern.steps.iter().enumerate().skip(1) {
                for class in &step.classes {
                    let variants = variants.clone();
                    by_class[class.number()].push(Inner { rule, position, variants });
                }
            }
        }
        let may_preempt = |small: &Rule| {
            let classes = small.pattern.steps[0].classes.iter();
            let mut inner = classes.flat_map(|class| &by_class[class.number()]);
            small.matches_any_node() || inner.any(|it: &Inner| comes_after(it.rule, small))
        };
        Self { may_preempt: index.rules.iter().map(may_preempt).collect(), by_class }
    }

    #[inline]
    pub fn may_preempt(&self, rule: &Rule) -> bool {
        self.may_preempt.get(rule.index) == Some(&true)
    }

    /// Lists the matches in which `node`, which `small` is about to replace, is an inner node.
    pub fn find(
        &'static self,
        search: &mut Search<'_, Rewriting<'_>, false>,
        small: &Rule,
        node: Place,
        victims: &mut Vec<Victim>,
    ) {
        let (class, mut roots) = (search.facts.at(node).class as usize, Vec::new());
        for inner in self.by_class[class].iter().filter(|it| comes_after(it.rule, small)) {
            let Inner { rule, position, ref variants } = *inner;
            climb(search.facts, rule, (position, node), &mut { MAX_USES }, &mut roots);
            for root in roots.drain(..) {
                let victim = Victim { rule, root, variants };
                let is_known = |it: &Victim| it.root == root && it.rule.is_sibling(rule);
                if !victims.iter().any(is_known) && search.fits(victim, Some((position, node))) {
                    victims.push(victim);
                }
            }
        }
    }
}

fn comes_after(large: &Rule, small: &Rule) -> bool {
    large.phase() >= small.phase() && !large.is_sibling(small)
}

/// Collects the nodes that may be the root, if `node` is at `position`.
fn climb(
    facts: &Facts,
    rule: &Rule,
    (position, node): (usize, Place),
    fuel: &mut u32,
    roots: &mut Vec<Place>,
) {
    if position == 0 {
        return roots.push(node);
    }
    let parent = rule.pattern.steps[position].parent;
    for found in facts.uses_of(node) {
        let Some(left) = fuel.checked_sub(1) else { return };
        *fuel = left;
        let classes = &rule.pattern.steps[parent].classes;
        let fits =
            |&user: &Place| classes.iter().any(|it| it.number() == facts.at(user).class as usize);
        if let Some(user) = found.user.filter(fits) {
            climb(facts, rule, (parent, user), fuel, roots);
        }
    }
}

impl Search<'_, Rewriting<'_>, false> {
    pub fn still_fits(&mut self, victim: Victim) -> bool {
        self.fits(victim, None)
    }

    /// Whether the pattern matches in some order, with `through` at its position.
    fn fits(
        &mut self,
        Victim { rule, root, variants }: Victim,
        through: Option<(usize, Place)>,
    ) -> bool {
        self.plan.clear();
        variants.iter().any(|&number| {
            let variant: &Variant = self.index.variant(number);
            let mut orders = Orders::new(variant);
            while let Some(swaps) = self.next_order(&mut orders, rule, root) {
                let subject = Analysed(&self.facts.records, self.facts, self.code);
                let slots = self.plan.frame();
                let bound = Matcher { subject, rule }.bind(variant.tests, swaps, slots, |_| {});
                if bound.is_ok()
                    && through.is_none_or(|(at, node)| self.facts.place(slots[at]) == node)
                {
                    return true;
                }
            }
            false
        })
    }
}
