//! Finds the best safe derivation for one node.

use std::cmp::Reverse;

use super::derivation::{Derivation, Forest, Refusal, Request, empty};
use super::prices::Prices;
use super::scene::{Scene, Spot};
use super::strategy::Strategy;
use crate::backend::{Backend, Kept};
use crate::ir::Ir;
use crate::matcher::{Attempt, Variants};
use crate::node::{Effect, Node};
use crate::program::{Def, Place};
use crate::rule::{Goal, Input, Rule};
use crate::safety::{self, Fate, Hazard, Standing};

/// How deep operands nest. Beneath that, only conversions build them.
pub(super) const MAX_NESTING: u8 = 8;

/// Lists of operands that nest would otherwise multiply.
pub(super) const MAX_OPERAND_NODES: u32 = 1024;

/// For one value. Types that all convert to each other have factorially many chains.
pub(super) const MAX_CONVERSIONS: u32 = 4096;

/// How often a match is derived again for newly banned nodes, before all doubtful ones are banned.
const MAX_BAN_ROUNDS: usize = 16;

type Attempted = Result<Derivation, Refusal>;

/// What each rule did when an explanation's node was asked for.
pub(super) struct Record {
    pub request: Request,
    pub root: Place,
    pub trials: Vec<(&'static Rule, Attempted)>,
    pub best: Option<Derivation>,
}

/// The value to explain, and the requests for it so far.
pub(super) struct Watch {
    pub def: Def,
    pub records: Vec<Record>,
}

pub(super) struct Search<'s, 'a, 'g, B: Backend + ?Sized> {
    pub scene: &'s Scene<'a, 'g, B>,
    pub forest: &'s mut Forest,
    pub prices: &'s Prices,
    pub strategy: Strategy,
    /// Whether to judge matches as the rewriter does, for an explanation.
    pub is_rewrite: bool,
    /// Those of the guards on the scene's trail come first.
    pub bindings: &'s mut Vec<Option<Kept<'g, B>>>,
    pub watch: &'s mut Option<Watch>,
    /// How many conversions from operand types have been tried on the value being derived.
    pub conversions: u32,
}

impl<'g, B: Backend + ?Sized + 'g> Search<'_, '_, 'g, B> {
    /// The best derivation at the scene's root, of which `results` results are needed.
    pub fn derive_root(&mut self, results: u32) -> Option<Derivation> {
        self.forest.clear();
        self.derive(&Request::root(self.scene.root(), results))
    }

    fn derive(&mut self, request: &Request) -> Option<Derivation> {
        let rules = self.scene.inspector.rules;
        let mut best: Option<Derivation> = None;
        for candidate in rules.automaton.candidates(self.scene, request.goal, request.id) {
            let rule = &rules.rules[candidate.rule()];
            if !self.is_eligible(rule) || best.is_some_and(|best| !self.could_beat(rule, &best)) {
                continue;
            }
            if let Ok(found) = self.try_rule(rule, request) {
                best = self.better(best, found);
            }
        }
        if self.watch.as_ref().is_some_and(|watch| self.concerns(request, watch.def)) {
            self.record(request, best);
        }
        best
    }

    /// Whether `request` is for `def`, or for an operand that a rule at `def` takes.
    fn concerns(&self, request: &Request, def: Def) -> bool {
        request.id.def == def || (request.depth == 1 && self.scene.root == def)
    }

    /// Tries again every rule that is rooted at the node's class, and keeps what stopped it.
    #[cold]
    fn record(&mut self, request: &Request, best: Option<Derivation>) {
        let Some(mut watch) = self.watch.take() else { return };
        let is_rooted_here = |rule: &&Rule| {
            let root = &rule.pattern.steps[0];
            let fits =
                root.node(self.scene, request.id).is_some_and(|node| root.accepts(node.class()));
            // A node without a result has nothing to convert.
            let converts = rule.is_conversion() && request.results > 0;
            rule.goal == request.goal
                && (fits || converts || best.is_some_and(|best| best.rule.index == rule.index))
        };
        let candidates: Vec<&'static Rule> = self
            .scene
            .inspector
            .rules
            .rules
            .iter()
            .filter(|rule| self.is_eligible(rule))
            .filter(is_rooted_here)
            .collect();
        let trials =
            candidates.into_iter().map(|rule| (rule, self.try_rule(rule, request))).collect();
        watch.records.push(Record { request: *request, root: self.scene.root, trials, best });
        *self.watch = Some(watch);
    }

    #[inline]
    fn is_eligible(&self, rule: &Rule) -> bool {
        !(self.is_rewrite && rule.is_conversion())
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
    fn try_rule(&mut self, rule: &'static Rule, request: &Request) -> Attempted {
        self.check_request(rule, request)?;
        if rule.is_conversion() && rule.has_operands {
            self.conversions += 1;
            if self.conversions > MAX_CONVERSIONS {
                return Err(Refusal::TooManyConversions);
            }
        }
        let (scene, mut variants) = (self.scene, Variants::new());
        let attempt = Attempt {
            graph: scene,
            pattern: &rule.pattern,
            fields: |position, node, swapped| scene.fields(rule, position, node, swapped),
            is_same: &|first, second| scene.is_same(first, second),
        };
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
    fn check_request(&self, rule: &Rule, request: &Request) -> Result<(), Refusal> {
        if rule.results < request.results as usize {
            return Err(Refusal::TooFewResults);
        }
        if request.depth > MAX_NESTING && !rule.is_conversion() {
            return Err(Refusal::TooDeep);
        }
        if let Some(kinds @ [_, ..]) = rule.signature.consumer {
            // The tree does not tell apart the classes of roots that no pattern names.
            if request.from.is_none() {
                self.scene.stop_recording();
            }
            let consumer = self.scene.node(request.consumer);
            if !consumer.is_some_and(|node| kinds.iter().any(|kinds| kinds.contains(node.class())))
            {
                return Err(Refusal::Consumer);
            }
        }
        Ok(())
    }

    /// At the outermost rule, judges the whole match, and derives it again without what is unsafe.
    #[inline]
    fn try_whole(
        &mut self,
        rule: &'static Rule,
        request: &Request,
        ids: usize,
        swaps: u64,
    ) -> Attempted {
        let mut attempted = self.try_variant(rule, request, ids, swaps);
        if request.goal != Goal::VALUE {
            return attempted;
        }
        let mut rounds = 0;
        while let Ok(found @ Derivation { is_unsure: true, .. }) = &attempted {
            self.scene.stop_recording();
            if !self.forest.ban_unsafe(self.scene.program, self.scene.root, found) {
                break;
            }
            rounds += 1;
            self.forest.bans_unsure = rounds >= MAX_BAN_ROUNDS;
            empty(&mut self.forest.memo);
            attempted = self.try_variant(rule, request, ids, swaps);
        }
        if !self.forest.banned.is_empty() {
            empty(&mut self.forest.banned);
            empty(&mut self.forest.memo);
            self.forest.bans_unsure = false;
        }
        attempted
    }

    fn try_variant(
        &mut self,
        rule: &'static Rule,
        request: &Request,
        ids: usize,
        swaps: u64,
    ) -> Attempted {
        let mut derivation = Derivation {
            rule,
            swaps,
            ids: ids as u32,
            inputs: (0, 0),
            consumer: request.consumer,
            kept: None,
            covered: rule.pattern.size,
            price: 0.0,
            is_unsure: rule.lowers_covered && !self.is_rewrite,
        };
        self.cover_positions(request, &mut derivation)?;
        if rule.guard().is_some() {
            derivation.kept = self.pass_guard(&derivation)?;
        }
        if self.strategy == Strategy::Cheapest {
            derivation.price += f64::from(self.cost(&derivation));
        }
        self.derive_inputs(request, &mut derivation)?;
        if request.depth > 0 && derivation.covered > MAX_OPERAND_NODES {
            return Err(Refusal::TooLarge);
        }
        Ok(derivation)
    }

    #[inline]
    fn cover_positions(
        &mut self,
        request: &Request,
        derivation: &mut Derivation,
    ) -> Result<(), Refusal> {
        let (rule, start) = (derivation.rule, derivation.ids as usize);
        self.forest.standings.resize(self.forest.ids.len(), Standing::root(self.scene.root));
        for &position in &rule.pattern.covered {
            let step = &rule.pattern.steps[position];
            let parent = match (position, request.from) {
                (0, None) => continue,
                (0, Some(from)) => from,
                _ => self.forest.standings[start + step.parent],
            };
            let spot = self.forest.ids[start + position];
            self.scene.judge(spot);
            let place = self.scene.program.place(spot.def);
            let facts = self.scene.program.at(place);
            let can_copy = safety::can_copy(facts, rule.declaration.duplicate || self.is_rewrite);
            let standing = self
                .admit(rule, parent, place, can_copy)
                .map_err(|hazard| Refusal::Fold(place, hazard))?;
            derivation.is_unsure |= standing.fate == Fate::Unsure && !can_copy;
            if self.strategy == Strategy::Cheapest && facts.effect != Effect::Pure && !step.is_echo
            {
                derivation.price += self.prices.of_absorbing(place);
            }
            self.forest.standings[start + position] = standing;
        }
        Ok(())
    }

    #[inline]
    fn admit(
        &self,
        rule: &Rule,
        parent: Standing,
        place: Place,
        can_copy: bool,
    ) -> Result<Standing, Hazard> {
        if self.strategy == Strategy::SingleNode {
            return Err(Hazard::FoldingIsOff);
        }
        if !self.is_rewrite && self.scene.program.at(place).owns_regions {
            return Err(Hazard::OwnsRegions);
        }
        if !self.forest.banned.is_empty() && !can_copy {
            self.forest.banned.get(&(place, rule.index)).map_or(Ok(()), |&hazard| Err(hazard))?;
        }
        match safety::admit(self.scene.program, self.scene.root, parent, place, can_copy)? {
            // A rewrite's match is not judged as a whole.
            Standing { fate: Fate::Unsure, .. }
                if (self.is_rewrite || self.forest.bans_unsure) && !can_copy =>
            {
                Err(match parent.fate {
                    Fate::Absorbed => Hazard::Shared { parent: parent.place },
                    _ => Hazard::BeneathShared { parent: parent.place },
                })
            }
            standing => Ok(standing),
        }
    }

    #[inline]
    fn derive_inputs(
        &mut self,
        request: &Request,
        derivation: &mut Derivation,
    ) -> Result<(), Refusal> {
        let rule = derivation.rule;
        if rule.has_operand_list {
            self.scene.stop_recording();
        }
        let Forest { ids, inputs, .. } = &mut *self.forest;
        let first = inputs.len();
        rule.for_each_input(self.scene, &ids[derivation.ids as usize..], |input| {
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
                    let place = self.scene.program.place(input.id.def);
                    derivation.price +=
                        nested.share * self.prices.of_taking(place, self.scene.program.at(place));
                }
                continue;
            }
            let outer = (!rule.is_conversion()).then(|| std::mem::take(&mut self.conversions));
            let operand = self.derive_operand(&nested, derivation, &input);
            self.conversions = outer.unwrap_or(self.conversions);
            let operand = operand.ok_or(Refusal::Operand(input.goal, input.id.def))?;
            derivation.covered = derivation.covered.saturating_add(operand.covered);
            derivation.price += operand.price;
            derivation.is_unsure |= operand.is_unsure;

            self.forest.inputs[index].1 = Some(operand);
        }
        Ok(())
    }

    #[inline]
    fn nested_request(
        &self,
        request: &Request,
        derivation: &Derivation,
        input: &Input<Spot>,
    ) -> Result<Request, Refusal> {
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
                request.share.min(1.0 / f64::from(self.scene.program.at(from.place).uses.max(1)))
            }
            _ => request.share,
        };
        Ok(Request {
            goal,
            id: input.id,
            from: Some(from),
            consumer: Spot { def: from.place, ..self.forest.ids[derivation.ids as usize + parent] },
            depth: request.depth + 1,
            visited,
            results: 1,
            share,
        })
    }

    #[inline]
    fn derive_operand(
        &mut self,
        request: &Request,
        consumer: &Derivation,
        input: &Input<Spot>,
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
        if let Some(&(spot, known)) = self.forest.memo.get(&key) {
            // At another root, the two ways here may lead to different nodes.
            if spot.name != request.id.name {
                self.scene.stop_recording();
            }
            return known;
        }
        let found = self.derive(request);
        self.forest.memo.insert(key, (request.id, found));
        found
    }
}

#[inline]
fn preference(rule: &Rule, covered: u32) -> (i32, u32, Reverse<usize>) {
    (rule.priority(), covered, Reverse(rule.rank))
}
