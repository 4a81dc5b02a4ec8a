//! Chooses which node to rewrite next, and with which rule.
//!
//! A round sweeps the graph in program order, with the nodes that a rewrite inserts on a worklist
//! ahead of the rest. Patterns look only at inputs, which the sweep has already finished, so one
//! round is enough unless a guard or fold safety refused a match that a later rewrite allows.

use std::ops::ControlFlow;

use super::error::RewriteError;
use super::patch::Rewritable;
use super::tracker::{Draft, Tracker};
use crate::backend::{Backend, Call, Fault, IdOf, Kept, Site, Values};
use crate::coverage::Coverage;
use crate::ir::Ir;
use crate::matcher::{Candidate, Decision};
use crate::node::Effect;
use crate::program::{Def, Place};
use crate::query::Query;
use crate::registry::CompiledFor;
use crate::rule::{Goal, Rule};
use crate::safety::{self, Fate, Standing};

/// How many rewrites may follow from one node, on top of one for each node of the graph.
pub(crate) const DEFAULT_LIMIT: u64 = 100_000;

/// The share of the limit that one round uses up.
const ROUND_COST: u64 = 100;

type Rewritten<B, T> = Result<T, RewriteError<IdOf<B>, <B as Backend>::Error>>;

/// The `writes_after` and `effects_after` of the next node of the sweep. Only differences matter,
/// so they count down from the top.
#[derive(Clone, Copy)]
struct Clock {
    writes: u32,
    effects: u32,
}

impl Clock {
    fn after(self, effect: Effect) -> Self {
        Self {
            writes: self.writes - u32::from(effect == Effect::Writes),
            effects: self.effects - u32::from(effect != Effect::Pure),
        }
    }
}

/// What kept a matching rule from firing in this round.
#[derive(Default)]
struct Refusals {
    by_guard: Vec<Place>,
    by_safety: bool,
}

/// What came of one rule at one node.
#[derive(PartialEq, Eq)]
enum Tried {
    Mismatch,
    /// By fold safety, by its guard, or by its method returning the node itself.
    Refused,
    Replaces,
}

pub(crate) struct Rewriter<'a, B: Backend<Ir: Rewritable> + ?Sized> {
    rules: &'static CompiledFor<B>,
    graph: &'a mut B::Ir,
    backend: &'a mut B,
    limit: u64,
    tracker: &'a mut Tracker<IdOf<B>>,
    draft: Draft<B::Ir>,
    worklist: Vec<Place>,
    /// `None` outside the sweep, where the order of effects is not kept up.
    clock: Option<Clock>,
    refusals: Refusals,
    defs: Vec<Def>,
    standings: Vec<Standing>,
    fired: Coverage,
    rewrites: u64,
}

impl<'a, B> Rewriter<'a, B>
where
    B: Backend<Ir: Rewritable, Value = <<B as Backend>::Ir as Ir>::Id> + ?Sized,
{
    pub fn new(
        rules: &'static CompiledFor<B>,
        tracker: &'a mut Tracker<IdOf<B>>,
        graph: &'a mut B::Ir,
        backend: &'a mut B,
        limit: u64,
    ) -> Self {
        Self {
            rules,
            graph,
            backend,
            limit,
            tracker,
            draft: Draft { covered: Vec::new(), staged: Vec::new(), results: Vec::new() },
            worklist: Vec::new(),
            clock: None,
            refusals: Refusals::default(),
            defs: Vec::new(),
            standings: Vec::new(),
            fired: Coverage::new(&rules.rules),
            rewrites: 0,
        }
    }

    pub fn run(mut self) -> Rewritten<B, Coverage> {
        if let Some(rule) =
            self.rules.rules.iter().find(|rule| rule.has_operands || rule.goal != Goal::VALUE)
        {
            return Err(RewriteError::UsesOperands(rule));
        }
        let (rounds, mut halfway) = (self.limit / ROUND_COST + 4, None);
        for round in 0..rounds {
            if !self.round()? {
                return Ok(self.fired);
            }
            if round == rounds / 2 {
                halfway = Some(self.fired.clone());
            }
        }
        Err(self.no_fixpoint(halfway))
    }

    /// Returns whether another round could find more to do.
    fn round(&mut self) -> Rewritten<B, bool> {
        let before = self.rewrites;
        self.tracker.restart(self.graph)?;
        self.refusals.by_safety = false;
        self.sweep()?;
        if self.rewrites == before {
            return Ok(false);
        }
        // Backwards, since a rewrite that frees a value mostly helps the nodes before it.
        let swept = self.rewrites;
        for place in std::mem::take(&mut self.refusals.by_guard).into_iter().rev() {
            self.settle(place)?;
        }
        self.refusals.by_guard.clear();
        Ok(self.rewrites > swept || self.refusals.by_safety)
    }

    fn sweep(&mut self) -> Rewritten<B, ()> {
        self.clock = Some(Clock { writes: u32::MAX, effects: u32::MAX });
        let mut start = 0;
        for mark in 0..=self.tracker.program.schedule.marks.len() {
            let next = self.tracker.program.schedule.marks.get(mark);
            let end = next.map_or(self.tracker.scheduled, |&(at, _)| at as Place);
            (start..end).try_for_each(|place| self.settle(place))?;
            self.clock = self.clock.map(|clock| clock.after(Effect::Writes));
            start = end;
        }
        self.clock = None;
        Ok(())
    }

    /// Rewrites a node, and then whatever replaces it, until no rule fires.
    #[inline(always)]
    fn settle(&mut self, place: Place) -> Rewritten<B, ()> {
        if self.visit(place)? { self.settle_worklist() } else { Ok(()) }
    }

    fn settle_worklist(&mut self) -> Rewritten<B, ()> {
        let limit = self.limit.saturating_add(self.tracker.scheduled.into());
        let (start, mut halfway) = (self.rewrites, None);
        while let Some(place) = self.worklist.pop() {
            self.tracker.stop_waiting(place);
            self.visit(place)?;
            if self.rewrites - start > limit {
                return Err(self.no_fixpoint(halfway));
            }
            if self.rewrites - start > limit / 2 && halfway.is_none() {
                halfway = Some(self.fired.clone());
            }
        }
        Ok(())
    }

    /// Names the rules that have fired since `halfway`.
    #[cold]
    fn no_fixpoint(&self, halfway: Option<Coverage>) -> RewriteError<IdOf<B>, B::Error> {
        let halfway = halfway.unwrap_or_else(|| Coverage::new(&self.rules.rules));
        let counts = self.fired.counts().zip(halfway.counts());
        let rules =
            counts.filter(|((_, now), (_, then))| now > then).map(|((rule, _), _)| rule).collect();
        RewriteError::NoFixpoint { rules, rewrites: self.rewrites }
    }

    /// Returns whether the node was replaced.
    #[inline(always)]
    fn visit(&mut self, place: Place) -> Rewritten<B, bool> {
        let facts = &mut self.tracker.program.facts[place as usize];
        if !facts.is_live || facts.is_parameter {
            return Ok(false);
        }
        let clock = self.clock.map(|clock| clock.after(facts.effect));
        if let Some(clock) = clock {
            (facts.writes_after, facts.effects_after) = (clock.writes, clock.effects);
        }
        let (rules, id) = (self.rules, self.tracker.program.id(place));
        let is_replaced = match rules.automaton.decide(&*self.graph, id) {
            Decision::NoMatch => false,
            Decision::Winner(winner) => self.try_first([winner], place)?,
            Decision::Open(candidates) => self.try_first(candidates, place)?,
        };
        if !is_replaced {
            self.clock = clock;
        }
        Ok(is_replaced)
    }

    /// The candidates for the first match may end with the rule that matches, so if that one is
    /// refused, the rules after it are looked up.
    #[inline(never)]
    fn try_first(
        &mut self,
        candidates: impl IntoIterator<Item = Candidate>,
        place: Place,
    ) -> Rewritten<B, bool> {
        for candidate in candidates {
            let rule = &self.rules.rules[candidate.rule()];
            match self.try_rule(rule, place)? {
                Tried::Mismatch => {}
                Tried::Refused => return self.try_after(rule, place),
                Tried::Replaces => return Ok(true),
            }
        }
        Ok(false)
    }

    fn try_after(&mut self, refused: &Rule, place: Place) -> Rewritten<B, bool> {
        let query = Query { rules: self.rules, graph: &*self.graph, backend: &*self.backend };
        for rule in query.candidates(self.tracker.program.id(place)) {
            if rule.index > refused.index && self.try_rule(rule, place)? == Tried::Replaces {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn try_rule(&mut self, rule: &'static Rule, place: Place) -> Rewritten<B, Tried> {
        let tried = self.draft_replacement(rule, place)?;
        if tried == Tried::Replaces {
            self.apply(rule, place)?;
        }
        Ok(tried)
    }

    /// Calls the rule's method if the rule applies.
    fn draft_replacement(&mut self, rule: &'static Rule, root: Place) -> Rewritten<B, Tried> {
        let facts = self.tracker.program.at(root);
        if facts.uses > 0 && rule.results < facts.used_results.max(1) as usize {
            self.refusals.by_safety = true;
            return Ok(Tried::Refused);
        }
        let (graph, node) = (&*self.graph, self.tracker.program.id(root));
        let (mut was_guarded, mut was_unsafe) = (false, false);
        let mut judge = Judge {
            tracker: self.tracker,
            standings: &mut self.standings,
            is_sweep: self.clock.is_some(),
        };
        let admits = |site: &Site<'_, '_, B::Ir>| {
            let is_safe = judge.admits(site, root);
            *(if is_safe { &mut was_guarded } else { &mut was_unsafe }) = true;
            is_safe
        };
        let query = Query { rules: self.rules, graph, backend: &*self.backend };
        let found = query.each_variant(rule, node, admits, |site, kept: Option<Kept<'_, B>>| {
            let ids = (0..rule.pattern.steps.len()).map(|position| site.id(position));
            self.defs.clear();
            self.defs.extend(ids.map(|id| self.tracker.program.def(graph, id).unwrap_or(root)));
            ControlFlow::Break((site.swaps, kept))
        });
        self.refusals.by_safety |= was_unsafe;
        let Some((swaps, kept)) = found else {
            if was_guarded && self.refusals.by_guard.last() != Some(&root) {
                self.refusals.by_guard.push(root);
            }
            return Ok(if was_guarded || was_unsafe { Tried::Refused } else { Tried::Mismatch });
        };
        self.draft.staged.clear();
        self.draft.results.clear();
        let program = &self.tracker.program;
        let values = Values { of_id: Some(|id| id), ..Values::new(0) };
        let mut call =
            Call::new(Site::new(graph, program, rule, swaps, &self.defs), program, values);
        call.patch = Some(&mut self.draft.staged);
        self.rules.call(self.backend, &mut call, kept).map_err(|fault| match fault {
            Fault::Backend(error) => RewriteError::Backend(error),
            Fault::Missing => RewriteError::BadReplacement {
                rule,
                node,
                cause: "`Ir::node` must return structs by reference".into(),
            },
        })?;
        self.draft.results.extend(call.results.0.into_iter().chain(call.results.1));
        let would_alias =
            self.draft.results.iter().any(|&value| self.tracker.would_alias(graph, root, value));
        self.refusals.by_safety |= would_alias;
        let is_refused = would_alias || self.draft.results.first() == Some(&node);
        Ok(if is_refused { Tried::Refused } else { Tried::Replaces })
    }

    fn apply(&mut self, rule: &'static Rule, root: Place) -> Rewritten<B, ()> {
        let program = &self.tracker.program;
        let (node, first_new) = (program.id(root), program.facts.len() as Place);
        self.draft.covered.clear();
        self.draft.covered.extend(
            rule.pattern.covered.iter().map(|&position| program.id(self.standings[position].place)),
        );
        let applied = self.tracker.apply(self.graph, root, &mut self.draft);
        applied.map_err(|cause| RewriteError::BadReplacement { rule, node, cause })?;
        self.worklist.extend((first_new..self.tracker.program.facts.len() as Place).rev());
        self.fired.count(rule);
        self.rewrites += 1;
        Ok(())
    }
}

/// Applies fold safety to a rewrite, which may look through any pure node.
struct Judge<'a, Id> {
    tracker: &'a Tracker<Id>,
    standings: &'a mut Vec<Standing>,
    is_sweep: bool,
}

impl<Id: Copy + Eq> Judge<'_, Id> {
    /// Leaves the standing of each covered position in `standings`.
    fn admits<I: Ir<Id = Id>>(&mut self, site: &Site<'_, '_, I>, root: Place) -> bool {
        let (program, pattern) = (&self.tracker.program, &site.rule.pattern);
        self.standings.clear();
        self.standings.resize(pattern.steps.len(), Standing::root(root));
        pattern.covered[1..].iter().all(|&position| {
            let Some((place, _)) = program.locate(site.graph, site.id(position)) else {
                return false;
            };
            let (facts, parent) =
                (program.at(place), self.standings[pattern.steps[position].parent]);
            let Ok(standing) =
                safety::admit(program, root, parent, place, facts.effect == Effect::Pure)
            else {
                return false;
            };
            self.standings[position] = standing;
            // Until the next analysis, any node may be reading what a new node overwrites.
            let may_read = self.tracker.has_new_overwrites && !facts.is_shareable;
            match facts.effect {
                Effect::Pure if facts.is_overwritten && standing.fate != Fate::Absorbed => false,
                Effect::Pure if may_read => {
                    let root = program.at(root);
                    self.is_sweep
                        && facts.writes_after - root.writes_after
                            == u32::from(root.effect == Effect::Writes)
                }
                Effect::Pure => true,
                Effect::Writes if may_read => false,
                _ => self.is_sweep && standing.fate == Fate::Absorbed,
            }
        })
    }
}
