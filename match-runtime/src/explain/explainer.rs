//! Puts what the search has recorded about a node into words.

use std::cmp::Reverse;

use super::explanation::{Explanation, Outcome, Trial};
use crate::backend::{Backend, IdOf};
use crate::facts::{Analysis, Def, flag};
use crate::ir::Ir;
use crate::matcher::{Match, Reason};
use crate::node::Node;
use crate::registry::CompiledFor;
use crate::rule::{Goal, Rule};
use crate::select::{Answer, Refusal, Request, Strategy, Watch, Winner};

/// A value with many users would otherwise get a section for each.
const MAX_OPERAND_SECTIONS: usize = 8;

pub(crate) struct Explainer<'a, B: Backend + ?Sized> {
    pub rules: &'static CompiledFor<B>,
    pub graph: &'a B::Ir,
    pub facts: &'a Analysis<IdOf<B>>,
    /// The matches of the nodes after the one to explain.
    pub later: Vec<Match<'a, B::Ir>>,
    pub strategy: Strategy,
    pub is_rewrite: bool,
}

impl<B: Backend + ?Sized> Explainer<'_, B> {
    pub fn explanation(&self, watch: &Watch) -> Explanation<IdOf<B>> {
        let Watch { def, ref answers, is_root, preempted } = *watch;
        let own = answers.iter().rfind(|answer| answer.request.goal == Goal::VALUE);
        // A later request for the same operand has learnt more about what is unsafe.
        let mut operands: Vec<&Answer> = Vec::new();
        for answer in answers.iter().rev().filter(|answer| answer.request.goal != Goal::VALUE) {
            let key = |answer: &Answer| {
                let Request { goal, value, consumer, .. } = answer.request;
                (goal, value, answer.root, consumer)
            };
            // Of the node's own operands, only those that lost a fold need explaining.
            let is_refused = |(_, attempted): &(_, Result<_, _>)| {
                matches!(attempted, Err(Refusal::Fold(..) | Refusal::Guard))
            };
            if answer.request.value != def && !answer.trials.iter().any(is_refused) {
                continue;
            }
            if operands.len() < MAX_OPERAND_SECTIONS
                && !operands.iter().any(|other| key(other) == key(answer))
            {
                operands.push(answer);
            }
        }
        let sections = own
            .into_iter()
            .chain(operands)
            .filter(|answer| answer.request.goal == Goal::VALUE || !answer.trials.is_empty());
        let sections = sections
            .map(|answer| (self.heading(answer, def, is_root), self.trials(answer)))
            .collect();
        let mut summary = self.summary(def, is_root, own.and_then(|answer| answer.best));
        if let Some((inner, first)) = preempted {
            summary += &format!(
                "\n  but `{}` rewrites {} first, which may destroy that match: give it a later `phase`",
                first.method(),
                self.name(inner)
            );
        }
        Explanation { node: self.facts.id(def), summary, sections }
    }

    fn summary(&self, def: Def, is_root: bool, best: Option<Winner>) -> String {
        let (id, place, node) = (self.facts.id(def), self.facts.place(def), self.name(def));
        match best {
            Some(Winner { rule, .. }) if self.is_rewrite => {
                return format!(
                    "{node} is rewritten by `{}`{}",
                    rule.method(),
                    self.unless(rule, def)
                );
            }
            None if is_root && self.is_rewrite => return format!("no rule rewrites {node}"),
            Some(best) if is_root => {
                return format!("{node} is lowered by `{}`", best.rule.method());
            }
            None if is_root && B::HAS_FALLBACK => {
                return format!("no rule covers {node}, so it goes to the fallback");
            }
            None if is_root => return format!("no rule covers {node}"),
            _ if self.facts.at(place).is(flag::PHI) && self.facts.at(place).is_live_node() => {
                return format!("{node} is a phi, whose value the backend supplies");
            }
            _ if self.facts.at(place).is(flag::PARAMETER) => {
                return format!("{id:?} is a parameter, whose value the backend supplies");
            }
            _ => {}
        }
        let folded = self.later.iter().find(|found| found.nodes().contains(&self.facts.id(place)));
        match folded {
            Some(found) if self.facts.at(place).is(flag::DELIVERED) => self.delivered(place, found),
            Some(found) => {
                let mut later = self.later.iter().skip_while(|it| !std::ptr::eq(*it, found));
                let outermost = later.find(|it| it.rule.goal == Goal::VALUE);
                let root = self
                    .facts
                    .locate(self.graph, outermost.unwrap_or(found).root())
                    .map_or(place, |it| it.0);
                format!("{node} is folded into {} by `{}`", self.name(root), found.rule().method())
            }
            None => format!("{node} is dropped: nothing needs its value"),
        }
    }

    /// What only the result of a rewrite's method can settle.
    fn unless(&self, rule: &Rule, def: Def) -> &'static str {
        let is_overwritten = self.facts.at(self.facts.place(def)).is(flag::OVERWRITTEN);
        match (rule.results > 0 && self.facts.has_overwrites, rule.may_decline) {
            (true, _) if is_overwritten => {
                ", unless that returns a value which already exists, since the node is overwritten in place"
            }
            (true, true) => {
                ", unless that returns its root or a value which is overwritten in place"
            }
            (true, false) => ", unless that returns a value which is overwritten in place",
            (false, true) => ", unless that returns its root",
            (false, false) => "",
        }
    }

    fn heading(&self, answer: &Answer, def: Def, is_root: bool) -> String {
        match (self.rules.goal_name(answer.request.goal), answer.request.depth) {
            (None, _) if is_root => "candidates".to_owned(),
            (None, _) => "candidates, had it been lowered on its own".to_owned(),
            (Some(operand), _) if answer.request.value != def => {
                format!("its input {} as `{operand}`", self.name(answer.request.value))
            }
            (Some(operand), 0) => format!("as `{operand}`, to be converted"),
            (Some(operand), _) => {
                format!("as `{operand}` for {}", self.name(answer.request.consumer))
            }
        }
    }

    fn trials(&self, answer: &Answer) -> Vec<Trial> {
        let trial = |(rule, attempted): &(&'static Rule, Result<Winner, _>)| {
            let (outcome, reason) = match (attempted, &answer.best) {
                (Err(refusal), _) => self.refusal(rule, refusal, answer),
                (Ok(found), Some(best)) if best.rule.index != rule.index => {
                    (Outcome::Outranked, self.outranked(found, best))
                }
                (Ok(_), _) => (Outcome::Won, "it wins".to_owned()),
            };
            let failed = match *attempted {
                Err(Refusal::Mismatch(mismatch)) => Some(mismatch.position),
                Err(Refusal::Fold(position, ..)) => Some(position),
                _ => None,
            };
            Trial { rule, outcome, reason, failed }
        };
        // Of a rule's expansions, the one that got furthest speaks for all.
        let progress = |(rule, attempted): &(&Rule, Result<Winner, Refusal>)| match attempted {
            Ok(_) => (2 + u8::from(answer.best.is_some_and(|it| it.rule.index == rule.index)), 0),
            Err(Refusal::Mismatch(mismatch)) => {
                let passed = &rule.pattern.steps[..usize::from(mismatch.position)];
                let is_near = !matches!(mismatch.reason, Reason::Class | Reason::NoSwap);
                (0, 2 * passed.iter().filter(|step| step.is_typed()).count() + usize::from(is_near))
            }
            Err(refusal) => (1, usize::from(!matches!(refusal, Refusal::NoPartner))),
        };
        let mut trials: Vec<_> = answer.trials.iter().collect();
        trials.sort_by_key(|trial| (trial.0.index(), Reverse(progress(trial))));
        trials.dedup_by_key(|trial| trial.0.index());
        trials.into_iter().map(trial).collect()
    }

    fn outranked(&self, found: &Winner, best: &Winner) -> String {
        let why = if self.strategy == Strategy::Cheapest && best.price < found.price {
            format!("is cheaper by {:.1}", found.price - best.price)
        } else if best.rule.phase() != found.rule.phase() {
            format!("runs in phase {}, before phase {}", best.rule.phase(), found.rule.phase())
        } else if best.rule.priority() != found.rule.priority() {
            format!("has priority {} against {}", best.rule.priority(), found.rule.priority())
        } else if best.covered != found.covered {
            format!("covers {} nodes against {}", best.covered, found.covered)
        } else if best.rule.pattern.looked_at.len() != found.rule.pattern.looked_at.len() {
            "covers as many nodes and looks at more".to_owned()
        } else if best.rule.inheritance != found.rule.inheritance {
            "is nearer to the backend than this inherited rule".to_owned()
        } else {
            "comes first in the source".to_owned()
        };
        format!("it applies, but `{}` {why}", best.rule.method())
    }

    pub(super) fn name(&self, def: Def) -> String {
        let id = self.facts.id(def);
        match (self.graph.node(id), self.facts.source(def)) {
            (Some(node), _) => format!("{} {id:?}", node.class().name()),
            (None, (_, 0)) => format!("the parameter {id:?}"),
            (None, (place, result)) => format!("result {result} of {}", self.name(place)),
        }
    }
}
