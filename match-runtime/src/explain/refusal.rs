//! Puts one refusal of one rule into words.

use super::explainer::Explainer;
use super::explanation::Outcome;
use crate::backend::Backend;
use crate::facts::{Def, EdgeKind, Place, flag};
use crate::ir::Mark;
use crate::matcher::{MAX_ORDERS, Mismatch, Reason};
use crate::rule::Rule;
use crate::safety::Hazard;
use crate::select::{Answer, MAX_CONVERSIONS, MAX_NESTING, MAX_OPERAND_NODES, Refusal};

impl<B: Backend + ?Sized> Explainer<'_, B> {
    pub(super) fn refusal(
        &self,
        rule: &Rule,
        refusal: &Refusal,
        answer: &Answer,
    ) -> (Outcome, String) {
        match *refusal {
            Refusal::Mismatch(mismatch) => (Outcome::Mismatch, self.mismatch(rule, mismatch)),
            Refusal::Consumer => {
                let consumer = answer.request.consumer;
                (
                    Outcome::Mismatch,
                    format!("its `consumer` has another type than {}", self.name(consumer)),
                )
            }
            Refusal::Guard => {
                let named = rule.named.iter().filter_map(|it| Some((it.name, it.guard?)));
                let named: String = named.map(|(name, it)| format!("; `@{name}` asks for {it}")).collect();
                (Outcome::Guard, format!("its guard is false: {}{named}", rule.guard().unwrap_or_default()))
            }
            Refusal::Unreadable => (
                Outcome::Guard,
                "its guard could not be given a node: `Ir::node` must return structs by reference"
                    .to_owned(),
            ),
            Refusal::Fold(_, place, hazard) if rule.declaration.exclusive => {
                match self.hazard(place, hazard, answer.root) {
                    (Outcome::Shared, why) => (Outcome::Shared, format!("it is `exclusive`, but {why}")),
                    other => other,
                }
            }
            Refusal::Fold(slot, place, hazard) if rule.pattern.steps[usize::from(slot)].position.looks => {
                let (outcome, why) = self.cause(place, hazard, answer.root);
                (outcome, format!("it would look at {}, {why}", self.name(place)))
            }
            Refusal::Fold(_, place, hazard) => self.hazard(place, hazard, answer.root),
            Refusal::Operand(goal, id) => {
                let operand = self.rules.goal_name(goal).unwrap_or_default();
                (Outcome::Operand, format!("no rule builds its `{operand}` from {}", self.name(id)))
            }
            Refusal::SharesStorage => (
                Outcome::Effect,
                "the node is overwritten in place, so only a new node can replace it, and the rule takes no `patch`".to_owned(),
            ),
            Refusal::NoPartner => (Outcome::Mismatch, super::placement::no_partner()),
            Refusal::Misplaced(misplacement) => self.misplacement(misplacement),
            Refusal::Cycle => {
                (Outcome::Operand, "it would convert back to a type that is being built".to_owned())
            }
            Refusal::TooFewResults if rule.results == 0 => {
                (Outcome::Results, "it returns `()`, but the node's value is needed".to_owned())
            }
            Refusal::TooFewResults => (
                Outcome::Results,
                format!(
                    "it returns {} of the {} results that are needed",
                    rule.results, answer.request.results
                ),
            ),
            Refusal::TooDeep => {
                (Outcome::Limit, format!("operands nest at most {MAX_NESTING} deep"))
            }
            Refusal::TooManyConversions => (
                Outcome::Limit,
                format!("{MAX_CONVERSIONS} conversions of this value have been tried"),
            ),
            Refusal::TooLarge => {
                (Outcome::Limit, format!("an operand covers at most {MAX_OPERAND_NODES} nodes"))
            }
            Refusal::TooManyOrders => {
                (Outcome::Limit, format!("it was given up after {MAX_ORDERS} orders of its inputs"))
            }
        }
    }

    fn mismatch(&self, rule: &Rule, Mismatch { position, value, reason }: Mismatch<Def>) -> String {
        let position = usize::from(position);
        let (step, found) = (&rule.pattern.steps[position], self.name(value));
        let wanted = step.label();
        match reason {
            Reason::Class => format!("the pattern wants `{wanted}` where the graph has {found}"),
            Reason::NoSwap => format!("the inputs of {found} have no other order"),
            Reason::Hole => format!("{found} has a hole where the pattern wants `{wanted}`"),
            Reason::ListTooShort => {
                format!("{found} has too few inputs: there is none for `{wanted}`")
            }
            Reason::ListTooLong => format!(
                "{found} has more inputs than the pattern lists; end the list with `rest..` to accept them"
            ),
            Reason::NotTheSame => format!(
                "`{}` is used twice, but {found} is not the node that it captured first",
                step.position.name
            ),
            Reason::OtherData => format!(
                "{found} is not regrouped, since its type or data differ from those of its user"
            ),
            Reason::Fields => {
                let tests: Vec<_> = step
                    .position
                    .fields
                    .iter()
                    .map(|test| format!("{}: {}", test.field, test.pattern))
                    .collect();
                let node = self.facts.id(self.facts.place(value));
                let values =
                    self.rules.body::<B>(rule).field_values(self.graph, step.address, node, false);
                let shown = values
                    .iter()
                    .filter_map(|(name, value)| Some(format!("{name}: {}", value.as_ref()?)));
                let found = match shown.collect::<Vec<_>>().join(", ") {
                    none if none.is_empty() => found,
                    values => format!("{found}, {{{values}}},"),
                };
                format!("the fields of {found} do not match {{{}}}", tests.join(", "))
            }
        }
    }

    fn hazard(&self, place: Place, hazard: Hazard, root: Place) -> (Outcome, String) {
        let (outcome, why) = self.cause(place, hazard, root);
        (outcome, format!("it would cover {}, {why}", self.name(place)))
    }

    fn cause(&self, place: Place, hazard: Hazard, root: Place) -> (Outcome, String) {
        match hazard {
            Hazard::Overwritten => {
                (Outcome::Effect, "whose value or input is overwritten in place".to_owned())
            }
            Hazard::Dead => (Outcome::Effect, "which is dead".to_owned()),
            Hazard::Shared { parent } => (Outcome::Shared, self.other_need(place, parent)),
            Hazard::BeneathShared { parent } => (
                Outcome::Shared,
                format!("which {} still needs, since that is shared", self.name(parent)),
            ),
            Hazard::AlsoOperand => (Outcome::Shared, "whose value the match also takes".to_owned()),
            Hazard::RunsTwice => {
                (Outcome::Effect, "in two places, and so repeat its effect".to_owned())
            }
            Hazard::CrossesEffect { .. } => (Outcome::Effect, self.obstacle(place, root)),
            Hazard::CrossesRegion => (Outcome::Effect, "which is in another region".to_owned()),
            Hazard::CrossesPhi => (Outcome::Effect, "but no match crosses a phi".to_owned()),
            Hazard::EntersLoop => (
                Outcome::Limit,
                "which would enter a loop; mark the rule `free` if that costs nothing".to_owned(),
            ),
            Hazard::OwnsRegions => (Outcome::Effect, "which stays with its regions".to_owned()),
            Hazard::CrossesOrdering => {
                let after = self.facts.deadlines.get(&place).map_or(root, |&after| after);
                (
                    Outcome::Effect,
                    format!("which an ordering edge keeps before {}", self.name(after)),
                )
            }
            Hazard::Delivered => (Outcome::Shared, "whose value another match returns".to_owned()),
            Hazard::Misplaced => {
                (Outcome::Effect, "which cannot move to the place of the match".to_owned())
            }
            Hazard::FoldingIsOff => (Outcome::Limit, "but the strategy is `SingleNode`".to_owned()),
        }
    }

    fn other_need(&self, place: Place, parent: Place) -> String {
        if self.facts.outputs.iter().any(|&output| self.facts.place(output) == place) {
            return "which is an output of the graph".to_owned();
        }
        let uses_it = |&user: &Place| {
            user != parent
                && self.facts.at(user).is_live_node()
                && self
                    .facts
                    .inputs(user)
                    .chain(self.facts.edges_of_kind(user, EdgeKind::Late))
                    .any(|input| self.facts.place(input) == place)
        };
        match (0..self.facts.scheduled).find(uses_it) {
            Some(user) => format!("which {} also needs", self.name(user)),
            None if self.facts.at(place).uses > 1 => {
                format!("which {} uses more than once", self.name(parent))
            }
            None => format!("whose value a match that copies {} needs", self.name(parent)),
        }
    }

    fn obstacle(&self, place: Place, root: Place) -> String {
        let is_between = |&(at, mark): &(usize, Mark)| {
            (place as usize) < at && at <= root as usize && mark.is_border()
        };
        if self.facts.outline.marks.iter().any(is_between) {
            return "whose effect may not leave its block".to_owned();
        }
        let conflicts =
            if self.facts.at(place).is(flag::WRITES) { flag::EFFECT } else { flag::WRITES };
        let own = self.facts.domains(place).filter(|_| conflicts == flag::WRITES);
        let shares_domain =
            |other| own.zip(self.facts.domains(other)).is_none_or(|(a, b)| a & b != 0);
        let obstacles = || {
            (place + 1..root)
                .filter(|&other| self.facts.at(other).is(conflicts) && shares_domain(other))
        };
        // An effect that uses the node may be a part of the match, and then is not in the way.
        let obstacle = obstacles()
            .find(|&other| self.facts.inputs(other).all(|input| input != place))
            .or(obstacles().next());
        format!("which may not move past {}", self.name(obstacle.unwrap_or(root)))
    }
}
