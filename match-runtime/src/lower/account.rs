//! Puts what the search recorded about a node into words.

use super::derivation::{Derivation, Refusal, Request};
use super::explanation::{Explanation, Outcome, Trial};
use super::scene::Spot;
use super::search::{MAX_CONVERSIONS, MAX_NESTING, MAX_OPERAND_NODES, Record};
use super::strategy::Strategy;
use crate::backend::{Backend, IdOf};
use crate::ir::Ir;
use crate::matcher::{MAX_ORDERS, Match, Mismatch, Reason};
use crate::node::{Effect, Node};
use crate::program::{Def, Place, Program};
use crate::registry::CompiledFor;
use crate::rule::{Goal, Rule};
use crate::safety::Hazard;

/// A value with many users would otherwise get a section for each.
const MAX_OPERAND_SECTIONS: usize = 8;

pub(super) struct Account<'a, B: Backend + ?Sized> {
    pub rules: &'static CompiledFor<B>,
    pub graph: &'a B::Ir,
    pub program: &'a Program<IdOf<B>>,
    /// The matches of the nodes after the one to explain.
    pub later: Vec<Match<'a, B::Ir>>,
    pub strategy: Strategy,
    pub is_rewrite: bool,
}

impl<B: Backend + ?Sized> Account<'_, B> {
    pub fn explanation(&self, def: Def, is_root: bool, records: &[Record]) -> Explanation<IdOf<B>> {
        let own = records.iter().rfind(|record| record.request.goal == Goal::VALUE);
        // A later request for the same operand has learnt more about what is unsafe.
        let mut operands: Vec<&Record> = Vec::new();
        for record in records.iter().rev().filter(|record| record.request.goal != Goal::VALUE) {
            let key = |record: &Record| {
                let Request { goal, id, from, .. } = record.request;
                (goal, id, record.root, from.map(|from| from.place))
            };
            // Of the node's own operands, only those that lost a fold need explaining.
            let is_refused = |(_, attempted): &(_, Result<_, _>)| {
                matches!(attempted, Err(Refusal::Fold(..) | Refusal::Guard))
            };
            if record.request.id.def != def && !record.trials.iter().any(is_refused) {
                continue;
            }
            if operands.len() < MAX_OPERAND_SECTIONS
                && !operands.iter().any(|other| key(other) == key(record))
            {
                operands.push(record);
            }
        }
        let sections = own
            .into_iter()
            .chain(operands)
            .filter(|record| record.request.goal == Goal::VALUE || !record.trials.is_empty());
        let sections = sections
            .map(|record| (self.heading(record, def, is_root), self.trials(record)))
            .collect();
        let summary = self.summary(def, is_root, own.and_then(|record| record.best));
        Explanation { node: self.program.id(def), summary, sections }
    }

    fn summary(&self, def: Def, is_root: bool, best: Option<Derivation>) -> String {
        let (id, place, node) = (self.program.id(def), self.program.place(def), self.name(def));
        match best {
            Some(Derivation { rule, .. }) if self.is_rewrite => {
                let unless = if rule.may_decline { ", unless that returns its root" } else { "" };
                return format!("{node} is rewritten by `{}`{unless}", rule.method());
            }
            None if is_root && self.is_rewrite => return format!("no rule rewrites {node}"),
            Some(best) if is_root => {
                return format!("{node} is lowered by `{}`", best.rule.method());
            }
            None if is_root && B::HAS_FALLBACK => {
                return format!("no rule covers {node}, so it goes to the fallback");
            }
            None if is_root => return format!("no rule covers {node}"),
            _ if self.program.at(place).is_parameter => {
                return format!("{id:?} is a parameter, whose value the backend supplies");
            }
            _ => {}
        }
        let folded =
            self.later.iter().find(|found| found.nodes().contains(&self.program.id(place)));
        match folded {
            Some(found) => {
                let root = self.program.def(self.graph, found.emitted_at()).unwrap_or(place);
                format!("{node} is folded into {} by `{}`", self.name(root), found.rule().method())
            }
            None => format!("{node} is dropped: nothing needs its value"),
        }
    }

    fn heading(&self, record: &Record, def: Def, is_root: bool) -> String {
        match (self.rules.goal_name(record.request.goal), record.request.from) {
            (None, _) if is_root => "candidates".to_owned(),
            (None, _) => "candidates, had it been lowered on its own".to_owned(),
            (Some(operand), _) if record.request.id.def != def => {
                format!("its input {} as `{operand}`", self.name(record.request.id.def))
            }
            (Some(operand), None) => format!("as `{operand}`, to be converted"),
            (Some(operand), Some(from)) => {
                format!("as `{operand}` for {}", self.name(from.place))
            }
        }
    }

    fn trials(&self, record: &Record) -> Vec<Trial> {
        let trial = |(rule, attempted): &(&'static Rule, Result<Derivation, _>)| {
            let (outcome, reason) = match (attempted, &record.best) {
                (Err(refusal), _) => self.refusal(rule, refusal, record),
                (Ok(found), Some(best)) if best.rule.index != rule.index => {
                    (Outcome::Outranked, self.outranked(found, best))
                }
                (Ok(_), _) => (Outcome::Won, "it wins".to_owned()),
            };
            Trial { rule, outcome, reason }
        };
        record.trials.iter().map(trial).collect()
    }

    fn outranked(&self, found: &Derivation, best: &Derivation) -> String {
        let why = if self.strategy == Strategy::Cheapest && best.price < found.price {
            format!("is cheaper by {:.1}", found.price - best.price)
        } else if best.rule.priority() != found.rule.priority() {
            format!("has priority {} against {}", best.rule.priority(), found.rule.priority())
        } else if best.covered != found.covered {
            format!("covers {} nodes against {}", best.covered, found.covered)
        } else if best.rule.inheritance != found.rule.inheritance {
            "is nearer to the backend than this inherited rule".to_owned()
        } else {
            "comes first in the source".to_owned()
        };
        format!("it applies, but `{}` {why}", best.rule.method())
    }

    fn refusal(&self, rule: &Rule, refusal: &Refusal, record: &Record) -> (Outcome, String) {
        match *refusal {
            Refusal::Mismatch(mismatch) => (Outcome::Mismatch, self.mismatch(rule, mismatch)),
            Refusal::Consumer => {
                let consumer = record.request.from.map_or(record.root, |from| from.place);
                (
                    Outcome::Mismatch,
                    format!("its `consumer` has another type than {}", self.name(consumer)),
                )
            }
            Refusal::Guard => (
                Outcome::Guard,
                format!("its guard is false: {}", rule.guard().unwrap_or_default()),
            ),
            Refusal::Unreadable => (
                Outcome::Guard,
                "its guard could not be given a node: `Ir::node` must return structs by reference"
                    .to_owned(),
            ),
            Refusal::Fold(place, hazard) => self.hazard(place, hazard, record.root),
            Refusal::Operand(goal, id) => {
                let operand = self.rules.goal_name(goal).unwrap_or_default();
                (Outcome::Operand, format!("no rule builds its `{operand}` from {}", self.name(id)))
            }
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
                    rule.results, record.request.results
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

    fn mismatch(&self, rule: &Rule, Mismatch { position, id, reason }: Mismatch<Spot>) -> String {
        let (step, found) = (&rule.pattern.steps[position], self.name(id.def));
        let wanted = step.label();
        match reason {
            Reason::Class => format!("the pattern wants `{wanted}` where the graph has {found}"),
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
            Reason::Fields => {
                let tests: Vec<_> = step
                    .position
                    .fields
                    .iter()
                    .map(|test| format!("{}: {}", test.field, test.pattern))
                    .collect();
                let node = self.program.id(self.program.place(id.def));
                let values =
                    self.rules.body::<B>(rule).field_values(self.graph, position, node, false);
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
        let (outcome, why) = match hazard {
            Hazard::Shared { parent } => (Outcome::Shared, self.other_need(place, parent)),
            Hazard::BeneathShared { parent } => (
                Outcome::Shared,
                format!("which {} still needs, since that is shared", self.name(parent)),
            ),
            Hazard::AlsoOperand => (Outcome::Shared, "whose value the match also takes".to_owned()),
            Hazard::RunsTwice => {
                (Outcome::Effect, "in two places, and so repeat its effect".to_owned())
            }
            Hazard::CrossesEffect => (Outcome::Effect, self.obstacle(place, root)),
            Hazard::CrossesRegion => (Outcome::Effect, "which is in another region".to_owned()),
            Hazard::OwnsRegions => (Outcome::Effect, "which stays with its regions".to_owned()),
            Hazard::CrossesOrdering => {
                let after = self.program.deadlines.get(&place).map_or(root, |&after| after);
                (
                    Outcome::Effect,
                    format!("which an ordering edge keeps before {}", self.name(after)),
                )
            }
            Hazard::FoldingIsOff => (Outcome::Limit, "but the strategy is `SingleNode`".to_owned()),
        };
        (outcome, format!("it would cover {}, {why}", self.name(place)))
    }

    fn other_need(&self, place: Place, parent: Place) -> String {
        if self.program.outputs.iter().any(|&output| self.program.place(output) == place) {
            return "which is an output of the graph".to_owned();
        }
        let uses_it = |&user: &Place| {
            user != parent
                && self.program.at(user).is_live
                && self.program.inputs(user).any(|input| input == place)
        };
        match (place..self.program.facts.len() as Place).find(uses_it) {
            Some(user) => format!("which {} also needs", self.name(user)),
            None if self.program.at(place).uses > 1 => {
                format!("which {} uses more than once", self.name(parent))
            }
            None => format!("whose value a match that copies {} needs", self.name(parent)),
        }
    }

    fn obstacle(&self, place: Place, root: Place) -> String {
        let is_between = |&(at, _): &(usize, _)| (place as usize) < at && at <= root as usize;
        if self.program.schedule.marks.iter().any(is_between) {
            return "whose effect may not leave its block".to_owned();
        }
        let least = if self.program.at(place).effect == Effect::Writes {
            Effect::Reads
        } else {
            Effect::Writes
        };
        let obstacles =
            || (place + 1..root).filter(|&other| self.program.at(other).effect >= least);
        // An effect that uses the node may be a part of the match, and then is not in the way.
        let obstacle = obstacles()
            .find(|&other| self.program.inputs(other).all(|input| input != place))
            .or(obstacles().next());
        format!("which may not move past {}", self.name(obstacle.unwrap_or(root)))
    }

    fn name(&self, def: Def) -> String {
        let id = self.program.id(def);
        match (self.graph.node(id), self.program.source(def)) {
            (Some(node), _) => format!("{} {id:?}", node.class().name()),
            (None, (_, 0)) => format!("the parameter {id:?}"),
            (None, (place, result)) => format!("result {result} of {}", self.name(place)),
        }
    }
}
