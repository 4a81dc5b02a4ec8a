//! Finds the best safe derivation for one node.

use std::cmp::Reverse;

use super::derivation::{Derivation, Forest, Refusal, Request};
use super::prices::Prices;
use crate::backend::{Backend, IdOf, Kept, Site, Verdict};
use crate::ir::Ir;
use crate::matcher::Variants;
use crate::node::{Effect, Node};
use crate::program::{Place, Program};
use crate::registry::CompiledFor;
use crate::rule::{Goal, Input, Rule};
use crate::safety::{self, Fate, Hazard, Standing};

/// How deep operands nest. Beneath that, only conversions build them.
pub(super) const MAX_NESTING: u8 = 8;

/// How a cover is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// At each node, from the last to the first, take the preferred rule: higher `priority`, then
    /// more nodes covered, then the backend's own before an inherited one, then source order.
    #[default]
    Greedy,
    /// Take the safe cover with the least total `cost`, in linear time. It is optimal on trees.
    /// Where nodes are shared it is a heuristic, and never dearer than `Greedy`.
    ///
    /// `priority` only settles ties, so a rule that is wrong for some case needs a guard.
    Cheapest,
    /// Like `Greedy`, but fold nothing: every match covers one node.
    SingleNode,
}

type Attempted<B> = Result<Derivation, Refusal<IdOf<B>>>;

/// What each rule did when an explanation's node was asked for.
pub(super) struct Record<Id> {
    pub request: Request<Id>,
    pub root: Place,
    pub trials: Vec<(&'static Rule, Result<Derivation, Refusal<Id>>)>,
    pub best: Option<Derivation>,
}

type Watched<Id> = (Id, Vec<Record<Id>>);

pub(super) struct Search<'a, 'g, B: Backend + ?Sized> {
    pub rules: &'static CompiledFor<B>,
    pub graph: &'g B::Ir,
    pub backend: &'a B,
    pub program: &'a mut Program<IdOf<B>>,
    pub forest: &'a mut Forest<IdOf<B>>,
    pub prices: &'a mut Prices,
    pub strategy: Strategy,
    pub root: Place,
    pub kept: Vec<Option<Kept<'g, B>>>,
    /// The value to explain, and the requests for it so far.
    pub watched: Option<Watched<IdOf<B>>>,
}

impl<'g, B: Backend + ?Sized + 'g> Search<'_, 'g, B> {
    /// Starts afresh at `root`, of which `results` results are needed.
    #[inline]
    pub fn derive_root(&mut self, root: Place, results: u32) -> Option<Derivation> {
        self.root = root;
        self.forest.clear();
        self.kept.clear();
        self.derive(&Request::root(self.program.id(root), results))
    }

    fn derive(&mut self, request: &Request<IdOf<B>>) -> Option<Derivation> {
        let rules = self.rules;
        let mut best: Option<Derivation> = None;
        for candidate in rules.automaton.candidates(self.graph, request.goal, request.id) {
            let rule = &rules.rules[candidate.rule()];
            if best.is_some_and(|best| !self.could_beat(rule, &best)) {
                continue;
            }
            if let Ok(found) = self.try_rule(rule, request) {
                best = self.better(best, found);
            }
        }
        if self.watched.as_ref().is_some_and(|&(id, _)| self.concerns(request, id)) {
            self.record(request, best);
        }
        best
    }

    /// Whether `request` is for `id`, or for an operand that a rule at `id` takes.
    fn concerns(&self, request: &Request<IdOf<B>>, id: IdOf<B>) -> bool {
        request.id == id || (request.depth == 1 && self.program.id(self.root) == id)
    }

    /// Tries again every rule that is rooted at the node's class, and keeps what stopped it.
    #[cold]
    fn record(&mut self, request: &Request<IdOf<B>>, best: Option<Derivation>) {
        let Some((id, mut records)) = self.watched.take() else { return };
        let is_rooted_here = |rule: &&Rule| {
            let root = &rule.pattern.steps[0];
            let fits =
                root.node(self.graph, request.id).is_some_and(|node| root.accepts(node.class()));
            rule.goal == request.goal && (fits || rule.is_conversion())
        };
        let candidates: Vec<&'static Rule> =
            self.rules.rules.iter().filter(is_rooted_here).collect();
        let trials =
            candidates.into_iter().map(|rule| (rule, self.try_rule(rule, request))).collect();
        records.push(Record { request: *request, root: self.root, trials, best });
        self.watched = Some((id, records));
    }

    #[inline]
    fn could_beat(&self, rule: &Rule, best: &Derivation) -> bool {
        let most = if rule.has_operands { u32::MAX } else { rule.pattern.size };
        self.strategy == Strategy::Cheapest
            || preference(rule, most) > preference(best.rule, best.covered)
    }

    /// Prices are all zero unless the strategy is `Cheapest`.
    #[inline]
    fn better(&self, best: Option<Derivation>, found: Derivation) -> Option<Derivation> {
        let merit = |derivation: &Derivation| {
            (-derivation.price, preference(derivation.rule, derivation.covered))
        };
        best.filter(|best| merit(best) >= merit(&found)).or(Some(found))
    }

    /// The best variant of `rule`, or why the first that matched was refused.
    fn try_rule(&mut self, rule: &'static Rule, request: &Request<IdOf<B>>) -> Attempted<B> {
        self.check_request(rule, request)?;
        let (attempt, mut variants) = (self.rules.attempt::<B>(rule, self.graph), Variants::new());
        let length = rule.pattern.steps.len();
        let mut start = self.forest.ids.len();
        self.forest.ids.resize(start + length, request.id);
        let (mut best, mut refusal) = (None, None);
        while variants.advance(
            &attempt,
            &mut self.forest.ids[start..start + length],
            &mut self.forest.fits,
        ) {
            match self.try_whole(rule, request, start, variants.swaps) {
                // Another order could do better only through its operands or its price.
                Ok(found) if !rule.has_operands && self.strategy != Strategy::Cheapest => {
                    return Ok(found);
                }
                Ok(found) => best = self.better(best, found),
                Err(refused) => refusal = refusal.or(Some(refused)),
            }
            if rule.pattern.swap_positions.is_empty() {
                break;
            }
            if best.is_some_and(|best: Derivation| best.ids as usize == start) {
                self.forest.ids.extend_from_within(start..start + length);
                start = self.forest.ids.len() - length;
            }
        }
        best.ok_or_else(|| match variants.furthest {
            _ if variants.gave_up() => Refusal::TooManyOrders,
            mismatch => {
                refusal.or(mismatch.map(Refusal::Mismatch)).unwrap_or(Refusal::TooManyOrders)
            }
        })
    }

    #[inline]
    fn check_request(
        &self,
        rule: &Rule,
        request: &Request<IdOf<B>>,
    ) -> Result<(), Refusal<IdOf<B>>> {
        if rule.results < request.results as usize {
            return Err(Refusal::TooFewResults);
        }
        if request.depth > MAX_NESTING && !rule.is_conversion() {
            return Err(Refusal::TooDeep);
        }
        if let Some(kinds @ [_, ..]) = rule.signature.consumer {
            let consumer = self.graph.node(self.program.id(self.consumer(request)));
            if !consumer.is_some_and(|node| kinds.iter().any(|kinds| kinds.contains(node.class())))
            {
                return Err(Refusal::Consumer);
            }
        }
        Ok(())
    }

    #[inline]
    fn consumer(&self, request: &Request<IdOf<B>>) -> Place {
        request.from.map_or(self.root, |from| from.place)
    }

    /// At the outermost rule, judges the whole match, and derives it again without what is unsafe.
    #[inline]
    fn try_whole(
        &mut self,
        rule: &'static Rule,
        request: &Request<IdOf<B>>,
        ids: usize,
        swaps: u64,
    ) -> Attempted<B> {
        let mut attempted = self.try_variant(rule, request, ids, swaps);
        if request.goal != Goal::VALUE {
            return attempted;
        }
        while let Ok(found @ Derivation { is_unsure: true, .. }) = &attempted {
            if !self.forest.ban_unsafe(self.graph, self.program, self.root, found) {
                break;
            }
            self.forest.memo.clear();
            attempted = self.try_variant(rule, request, ids, swaps);
        }
        if !self.forest.banned.is_empty() {
            self.forest.banned.clear();
            self.forest.memo.clear();
        }
        attempted
    }

    fn try_variant(
        &mut self,
        rule: &'static Rule,
        request: &Request<IdOf<B>>,
        ids: usize,
        swaps: u64,
    ) -> Attempted<B> {
        let mut derivation = Derivation {
            rule,
            swaps,
            ids: ids as u32,
            inputs: (0, 0),
            consumer: self.consumer(request),
            kept: None,
            covered: rule.pattern.size,
            price: 0.0,
            is_unsure: rule.lowers_covered,
            absorbs_effects: false,
        };
        self.cover_positions(request, &mut derivation)?;
        if rule.guard().is_some() {
            derivation.kept = self.run_guard(&derivation)?.map(|kept| {
                self.kept.push(Some(kept));
                self.kept.len() as u32 - 1
            });
        }
        if self.strategy == Strategy::Cheapest {
            derivation.price += f64::from(self.cost(&derivation));
        }
        self.derive_inputs(request, &mut derivation)?;
        Ok(derivation)
    }

    #[inline]
    fn cover_positions(
        &mut self,
        request: &Request<IdOf<B>>,
        derivation: &mut Derivation,
    ) -> Result<(), Refusal<IdOf<B>>> {
        let (rule, start) = (derivation.rule, derivation.ids as usize);
        self.forest.standings.resize(self.forest.ids.len(), Standing::root(self.root));
        for &position in &rule.pattern.covered {
            let step = &rule.pattern.steps[position];
            let parent = match (position, request.from) {
                (0, None) => continue,
                (0, Some(from)) => from,
                _ => self.forest.standings[start + step.parent],
            };
            let (place, _) = self.locate(self.forest.ids[start + position])?;
            let facts = self.program.at(place);
            let can_copy = safety::can_copy(facts, rule.declaration.duplicate);
            let standing = self
                .admit(parent, place, can_copy)
                .map_err(|hazard| Refusal::Fold(place, hazard))?;
            derivation.is_unsure |= standing.fate == Fate::Unsure && !can_copy;
            if facts.effect != Effect::Pure && !step.is_echo {
                derivation.absorbs_effects = true;
                if self.strategy == Strategy::Cheapest {
                    derivation.price += self.prices.of_absorbing(place);
                }
            }
            self.forest.standings[start + position] = standing;
        }
        Ok(())
    }

    #[inline]
    fn admit(&self, parent: Standing, place: Place, can_copy: bool) -> Result<Standing, Hazard> {
        if self.strategy == Strategy::SingleNode {
            return Err(Hazard::FoldingIsOff);
        }
        if !self.forest.banned.is_empty() && !can_copy {
            self.forest.banned.get(&place).map_or(Ok(()), |&hazard| Err(hazard))?;
        }
        safety::admit(self.program, self.root, parent, place, can_copy)
    }

    /// Every edge was located when the program was analysed, unless the IR changes its answers.
    #[inline]
    pub fn locate(&self, id: IdOf<B>) -> Result<(Place, u32), Refusal<IdOf<B>>> {
        self.program.locate(self.graph, id).ok_or(Refusal::Unreadable)
    }

    #[inline]
    fn site(&self, derivation: &Derivation) -> Site<'_, 'g, B::Ir> {
        Site {
            graph: self.graph,
            rule: derivation.rule,
            ids: self.forest.ids_of(derivation),
            swaps: derivation.swaps,
            consumer: Some(self.program.id(derivation.consumer)),
        }
    }

    #[inline]
    pub fn run_guard(
        &self,
        derivation: &Derivation,
    ) -> Result<Option<Kept<'g, B>>, Refusal<IdOf<B>>> {
        match self.rules.body::<B>(derivation.rule).guard(self.backend, &self.site(derivation), [])
        {
            Ok(Verdict::Pass) => Ok(None),
            Ok(Verdict::Keep(kept)) => Ok(Some(kept)),
            Ok(Verdict::Fail) => Err(Refusal::Guard),
            Err(_) => Err(Refusal::Unreadable),
        }
    }

    /// The cost of the derivation's own rule.
    #[inline]
    pub fn cost(&self, derivation: &Derivation) -> u32 {
        let computed =
            || self.rules.body::<B>(derivation.rule).cost(self.backend, &self.site(derivation));
        derivation.rule.declaration.cost.unwrap_or_else(|| computed().unwrap_or(u32::MAX))
    }

    #[inline]
    fn derive_inputs(
        &mut self,
        request: &Request<IdOf<B>>,
        derivation: &mut Derivation,
    ) -> Result<(), Refusal<IdOf<B>>> {
        let rule = derivation.rule;
        let Forest { ids, inputs, .. } = &mut *self.forest;
        let first = inputs.len();
        rule.for_each_input(self.graph, &ids[derivation.ids as usize..], |input| {
            inputs.push((input, None))
        });
        derivation.inputs = (first as u32, inputs.len() as u32);
        if !rule.has_operands && !rule.is_conversion() && self.strategy != Strategy::Cheapest {
            return Ok(());
        }
        for index in first..derivation.inputs.1 as usize {
            let input = self.forest.inputs[index].0;
            let nested = self.nested_request(request, derivation, &input)?;
            if input.goal == Goal::VALUE {
                if self.strategy == Strategy::Cheapest {
                    let (place, _) = self.locate(input.id)?;
                    derivation.price +=
                        nested.share * self.prices.of_taking(place, self.program.at(place));
                }
                continue;
            }
            let operand = self
                .derive_operand(&nested, derivation, &input)
                .ok_or(Refusal::Operand(input.goal, input.id))?;
            derivation.covered += operand.covered;
            derivation.price += operand.price;
            derivation.is_unsure |= operand.is_unsure;
            derivation.absorbs_effects |= operand.absorbs_effects;
            self.forest.inputs[index].1 = Some(operand);
        }
        Ok(())
    }

    #[inline]
    fn nested_request(
        &self,
        request: &Request<IdOf<B>>,
        derivation: &Derivation,
        input: &Input<IdOf<B>>,
    ) -> Result<Request<IdOf<B>>, Refusal<IdOf<B>>> {
        let (goal, visited) = (input.goal, 1 << input.goal.0);
        if derivation.rule.is_conversion() {
            if request.visited & visited != 0 {
                return Err(Refusal::Cycle);
            }
            return Ok(Request {
                goal,
                visited: request.visited | visited,
                results: 1,
                ..*request
            });
        }
        let position = usize::from(input.position);
        let parent = if input.edge.is_some() {
            position
        } else {
            derivation.rule.pattern.steps[position].parent
        };
        let from = self.forest.standings[derivation.ids as usize + parent];
        let share = match from.fate {
            Fate::Copied => {
                request.share.min(1.0 / f64::from(self.program.at(from.place).uses.max(1)))
            }
            _ => request.share,
        };
        Ok(Request {
            goal,
            id: input.id,
            from: Some(from),
            depth: request.depth + 1,
            visited,
            results: 1,
            share,
        })
    }

    #[inline]
    fn derive_operand(
        &mut self,
        request: &Request<IdOf<B>>,
        consumer: &Derivation,
        input: &Input<IdOf<B>>,
    ) -> Option<Derivation> {
        let Some(from) =
            request.from.filter(|_| request.depth > 1 && !consumer.rule.is_conversion())
        else {
            return self.derive(request);
        };
        let edge = input.edge.unwrap_or_else(|| {
            consumer.rule.pattern.steps[usize::from(input.position)].edge_in(consumer.swaps)
        });
        let key = (from, request.goal, request.depth, edge, request.share.to_bits());
        if let Some(&known) = self.forest.memo.get(&key) {
            return known;
        }
        let found = self.derive(request);
        self.forest.memo.insert(key, found);
        found
    }
}

#[inline]
fn preference(rule: &Rule, covered: u32) -> (i32, u32, Reverse<usize>) {
    (rule.priority(), covered, Reverse(rule.rank))
}
