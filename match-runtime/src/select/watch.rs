//! Records, for an explanation, what each rule does where one value is asked for.

use super::request::{Refusal, Request, Winner};
use super::search::Search;
use crate::facts::{Def, Place};
use crate::rule::Rule;
use crate::safety::Policy;

/// The value to explain, and the requests for it so far.
pub(crate) struct Watch {
    pub def: Def,
    pub answers: Vec<Answer>,
    /// Whether its node is emitted in its own place.
    pub is_root: bool,
    /// An inner node of the winning rewrite's match that this rule rewrites first.
    pub preempted: Option<(Place, &'static Rule)>,
}

impl Watch {
    pub(super) fn new(def: Def) -> Self {
        Self { def, answers: Vec::new(), is_root: false, preempted: None }
    }
}

/// What each rule did for one request.
pub(crate) struct Answer {
    pub request: Request,
    pub root: Place,
    pub trials: Vec<(&'static Rule, Result<Winner, Refusal>)>,
    pub best: Option<Winner>,
}

impl<P: Policy, const FULL: bool> Search<'_, P, FULL> {
    /// If `request` is for the watched value or for an operand of its own match, tries again every
    /// rule that is rooted at the node's class, and keeps what stopped it.
    #[cold]
    pub(super) fn record(&mut self, request: Request, best: Option<Winner>) {
        let (value, root) = (request.value, self.root);
        let concerns =
            |it: &mut &mut Watch| value == it.def || (request.depth == 1 && root == it.def);
        let Some(watch) = self.watch.take_if(concerns) else { return };
        let (node, result) = self.facts.source(value);
        let class = self.facts.at(node).class;
        let is_rooted_here = |rule: &&Rule| match rule.pattern.tests.first() {
            Some(test) => test.ways(class) != 0 && u32::from(test.result()) == result,
            None if !P::IS_LOWERING => rule.matches_any_node(),
            // A node without a result has nothing to convert.
            None => request.results > 0,
        };
        let mut trials = Vec::new();
        for rule in self.index.rules.iter().filter(|rule| rule.goal == request.goal) {
            match best.filter(|best| best.rule.index == rule.index) {
                Some(winner) => trials.push((rule, Ok(winner))),
                None if is_rooted_here(&rule) => trials.push((rule, self.try_rule(rule, request))),
                None => {}
            }
        }
        watch.answers.push(Answer {
            request: Request { consumer: self.facts.place(request.consumer), ..request },
            root,
            trials,
            best,
        });
        self.watch = Some(watch);
    }

    /// The best variant of `rule`, or why it has none. The plan stays as it was.
    fn try_rule(&mut self, rule: &Rule, request: Request) -> Result<Winner, Refusal> {
        let (mut best, mut refusal, top) = (None, None, self.plan.top);
        for number in self.index.variants_of(rule) {
            let covered = self.try_orders(number, request);
            match covered.map(|covered| self.winner(self.index.variant(number), covered)) {
                Some(found) if best.is_none_or(|it| self.beats(&found, &it)) => best = Some(found),
                Some(_) => {}
                None => refusal = Some(self.refusal.or_earlier(refusal)),
            }
            self.plan.top = top;
        }
        best.ok_or(refusal.unwrap_or(Refusal::TooManyOrders))
    }
}
