//! Puts into words where a match with a place of its own stands, or why it has none.

use super::explainer::Explainer;
use super::explanation::Outcome;
use crate::backend::Backend;
use crate::facts::Place;
use crate::matcher::Match;
use crate::safety::{Limit, MAX_SPAN, Misplacement};
use crate::select::MAX_USERS;

pub(super) fn no_partner() -> String {
    format!(
        "no earlier node that is still free matches its other roots; such a rule is tried at the last of them, with at most {MAX_USERS} users of what they share"
    )
}

impl<B: Backend + ?Sized> Explainer<'_, B> {
    pub(super) fn delivered(&self, place: Place, found: &Match<'_, B::Ir>) -> String {
        let last = self.facts.locate(self.graph, found.root).map_or(place, |it| it.0);
        let (node, last, method) = (self.name(place), self.name(last), found.rule.method());
        format!("{node} is lowered together with {last} by `{method}`")
    }

    pub(super) fn misplacement(&self, misplacement: Misplacement) -> (Outcome, String) {
        let name = |def| self.name(def);
        match misplacement {
            Misplacement::Border(node) => (
                Outcome::Effect,
                format!("it would move {} across the border of a block or region", name(node)),
            ),
            Misplacement::TooFar(node) => (
                Outcome::Limit,
                format!("it would cover {}, which is more than {MAX_SPAN} nodes away", name(node)),
            ),
            Misplacement::Cycle(node) => {
                (Outcome::Shared, format!("it would take {}, whose value it returns", name(node)))
            }
            Misplacement::Twice(node) => {
                (Outcome::Shared, format!("it would cover {} in two places", name(node)))
            }
            Misplacement::Unreturned(value) => {
                (Outcome::Results, format!("it does not return {}, which is needed", name(value)))
            }
            Misplacement::Overwritten(node) => (
                Outcome::Effect,
                format!("it would replace {}, which is overwritten in place", name(node)),
            ),
            Misplacement::Unordered(first, second) => (
                Outcome::Effect,
                format!(
                    "{} must come before {}, and the pattern does not have them in that order",
                    name(first),
                    name(second)
                ),
            ),
            Misplacement::Between(earliest, latest) => {
                let is_use = matches!((earliest, latest), (_, Limit::User(_)));
                let (earliest, latest) =
                    (self.limit(earliest, "after"), self.limit(latest, "before"));
                let outcome = if is_use { Outcome::Shared } else { Outcome::Effect };
                (outcome, format!("it has no place: it must stand {earliest}, but {latest}"))
            }
        }
    }

    fn limit(&self, limit: Limit, side: &str) -> String {
        let name = |place| self.name(place);
        match limit {
            Limit::Taken(node) => format!("{side} {}, which it takes", name(node)),
            Limit::User(node) => format!("{side} {}, which needs one of its values", name(node)),
            Limit::Effect(node) => format!("{side} {}, which its effects may not pass", name(node)),
            Limit::Ordered(node) => format!("{side} {}, for an ordering edge", name(node)),
            Limit::Terminator(node) => format!("at {}, which ends the block", name(node)),
            Limit::At(node) => format!("at {}, as `at` says", name(node)),
            Limit::Own(node) => format!("at or {side} {}", name(node)),
        }
    }
}
