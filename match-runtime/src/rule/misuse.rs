//! The mistakes that show only in an expansion, or once operand types are known.

use super::{Goal, Rule, Source, Step};
use crate::facts::EdgeKind;

impl Rule {
    /// Gives a mistake as the end of a sentence about the rule.
    pub(crate) fn check_forms(&self, is_rewriting: bool) -> Result<(), &'static str> {
        let steps = &self.pattern.steps;
        let is_ordering = |step: &Step| {
            let mut classes = steps[step.parent].classes.iter();
            classes.any(|class| class.edges()[step.edge.slot as usize].is_ordering())
        };
        if steps[0].is_typed() && !steps[0].covers() {
            return Err(
                "only looks at its outermost node, which a rule must cover: use that named pattern beneath a node",
            );
        }
        if steps.iter().skip(1).any(|step| step.covers() && !step.is_root() && is_ordering(step)) {
            return Err(
                "would cover a node through an `ordering` input, which uses no value: put `&` before that node",
            );
        }
        if self.matches_any_node() && !is_rewriting && self.goal == Goal::VALUE {
            return Err(
                "matches any node with `_`, which is for rewrites: write `#[match_backend(rewrites)]` if these are, or else name the types or use the backend's `fallback`",
            );
        }
        if let Some(placing) = &self.placing {
            if self.goal != Goal::VALUE {
                return Err(
                    "returns an operand type, which is built where its consumer is: return values, or do without `provides`, `at` and further roots",
                );
            }
            placing.check(&self.pattern, self.results)?;
        }
        // A rewrite's values are ids.
        for (source, _) in self.needs().filter(|_| !is_rewriting) {
            match *source {
                Source::One(0) if steps[0].is_typed() => {
                    return Err(
                        "takes the value of a capture that may be its outermost node: give that case a rule of its own",
                    );
                }
                Source::One(at @ 1..) if !steps[at].is_typed() && is_ordering(&steps[at]) => {
                    return Err(
                        "takes an `ordering` input, which has no value: take its id or a `Handle`",
                    );
                }
                Source::Edges { ref slots, .. }
                    if slots.iter().any(|&(class, slot)| {
                        !class.is_phi()
                            && EdgeKind::of(class, &class.edges()[slot as usize]) != EdgeKind::Value
                    }) =>
                {
                    return Err(
                        "takes a `late` or `ordering` edge, which has no value yet: take it as a `Handle`",
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }
}
