//! Chooses which node to rewrite next, and with which rule.
//!
//! A sweep visits the graph in program order, and the nodes that a rewrite inserts before the rest.
//! Patterns look only at inputs, which the sweep has finished, so it leaves work only where a match
//! was refused. Those nodes are tried again, and a worklist follows up what that changes. A guard
//! may read anything, so rewriting ends only when all of them have been refused once more.

use rustc_hash::FxHashMap;

use super::edit::{Edit, Editor};
use super::error::RewriteError;
use super::intern::Interner;
use super::order::Order;
use super::patch::Stage;
use super::preemption::{Overlaps, Victim};
use super::rewritable::Rewritable;
use super::worklist::Worklist;
use crate::backend::{Backend, Bindings, Call, Fault, IdOf, Inspector};
use crate::coverage::Coverage;
use crate::facts::{Analysis, IrError, Place, Purpose, flag};
use crate::ir::Ir;
use crate::matcher::Orders;
use crate::pool::Buffers;
use crate::registry::CompiledFor;
use crate::rule::{Goal, Rule};
use crate::safety::{Rewriting, shares_storage};
use crate::select::{Plan, Scratch, Search, Strategy};

/// How many rewrites may follow from one node, on top of one for each node of the graph.
pub(crate) const DEFAULT_LIMIT: u64 = 100_000;

type Rewritten<B, T> = Result<T, RewriteError<IdOf<B>, <B as Backend>::Error>>;

/// The buffers of one call, which a rule set keeps for the next.
pub(crate) struct Workbench<Id> {
    facts: Analysis<Id>,
    plan: Plan,
    scratch: Scratch,
    edit: Edit<Id>,
    worklist: Worklist,
    /// The inserted nodes that are yet to be visited, the first last.
    fresh: Vec<Place>,
}

impl<Id: Copy + Eq> Buffers for Workbench<Id> {
    fn new() -> Self {
        let (plan, edit, worklist, fresh) = Default::default();
        Self { facts: Analysis::new(), plan, scratch: Scratch::new(), edit, worklist, fresh }
    }

    fn is_oversized(&self) -> bool {
        self.facts.is_oversized()
    }
}

pub(crate) struct Rewriter<'a, B: Backend<Ir: Rewritable> + ?Sized> {
    rules: &'static CompiledFor<B>,
    overlaps: &'static Overlaps,
    graph: &'a mut B::Ir,
    backend: &'a mut B,
    buffers: &'a mut Workbench<IdOf<B>>,
    order: Order,
    stage: Stage<<B::Ir as Rewritable>::NewNode, IdOf<B>>,
    /// The nodes from this anchor on are yet to be visited by the sweep.
    frontier: Place,
    phase: i32,
    heeds_loops: bool,
    limit: u64,
    /// By anchor, the rewrites since the sweep.
    spent: FxHashMap<Place, u64>,
    fired: Coverage,
    /// The larger matches that the rewrite at hand may destroy.
    victims: Vec<Victim>,
    /// What had fired when the limit was half spent.
    halfway: Option<Coverage>,
    rewrites: u64,
}

impl<'a, B> Rewriter<'a, B>
where
    B: Backend<Ir: Rewritable, Value = <<B as Backend>::Ir as Ir>::Id> + ?Sized,
{
    pub fn new(
        rules: &'static CompiledFor<B>,
        buffers: &'a mut Workbench<IdOf<B>>,
        graph: &'a mut B::Ir,
        backend: &'a mut B,
        (limit, heeds_loops): (u64, bool),
    ) -> Self {
        Self {
            rules,
            overlaps: rules.overlaps.get_or_init(|| Overlaps::new(&rules.index)),
            graph,
            backend,
            buffers,
            order: Order::new(0),
            stage: Stage::new(),
            frontier: 0,
            phase: 0,
            heeds_loops,
            limit,
            spent: FxHashMap::default(),
            fired: Coverage::new(rules.rules),
            victims: Vec::new(),
            halfway: None,
            rewrites: 0,
        }
    }

    pub fn run(mut self) -> Rewritten<B, Coverage> {
        let uses_operands = |rule: &&Rule| rule.has_operands || rule.goal != Goal::VALUE;
        if let Some(rule) = self.rules.rules.iter().find(uses_operands) {
            return Err(RewriteError::UsesOperands(rule));
        }
        for rules in self.rules.rules.chunk_by(|a, b| a.phase() == b.phase()) {
            self.phase = rules[0].phase();
            self.run_phase()?;
        }
        Ok(self.fired)
    }

    /// Fires `rule` at `node` if it applies there, and nothing else.
    pub fn once(mut self, node: IdOf<B>, rule: &Rule) -> Rewritten<B, bool> {
        self.begin()?;
        let found = self.buffers.facts.locate(self.graph, self.graph.resolve(node));
        let (rules, (place, _)) = (self.rules, found.ok_or(IrError::NotScheduled(node))?);
        for rule in rules.rules.iter().filter(|own| own.is_declared_as(rule)) {
            if rule.has_operands || rule.goal != Goal::VALUE {
                return Err(RewriteError::UsesOperands(rule));
            }
            for variant in rules.index.variants_of(rule) {
                if self.buffers.facts.at(place).is_live_node() && self.fire(variant, place)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn run_phase(&mut self) -> Rewritten<B, ()> {
        let mut first = None;
        loop {
            let before = self.rewrites;
            self.reach_fixpoint()?;
            // A rewrite adds to these facts, but only an analysis can tell what no longer holds.
            let facts = &self.buffers.facts;
            let is_stale = facts.has_overwrites
                || facts.has_regions()
                || !facts.deadlines.is_empty()
                || facts.has_any(flag::SPECIAL);
            if self.rewrites == before || !is_stale {
                return Ok(());
            }
            let first = *first.get_or_insert(self.rewrites);
            self.check_limit(self.rewrites - first)?;
        }
    }

    fn begin(&mut self) -> Rewritten<B, ()> {
        let (index, heeds_loops) = (Some(&self.rules.index), self.heeds_loops);
        let purpose = Purpose { index, is_rewriting: true, heeds_loops };
        self.buffers.facts.analyse(self.graph, purpose)?;
        self.buffers.worklist.clear();
        self.buffers.fresh.clear();
        self.spent.clear();
        self.stage.interner = Interner::new();
        self.order = Order::new(self.buffers.facts.scheduled);
        Ok(())
    }

    fn reach_fixpoint(&mut self) -> Rewritten<B, ()> {
        self.begin()?;
        self.editor().remove_dead();
        let mut before = self.rewrites;
        for place in 0..self.buffers.facts.scheduled {
            self.frontier = place;
            self.settle(place)?;
        }
        self.frontier = Place::MAX;
        let (swept, mut round) = (self.rewrites, 0_u64);
        while self.rewrites > before {
            before = self.rewrites;
            let mut refused = self.buffers.worklist.take_refused(self.rewrites > swept);
            refused.sort_by_key(|&place| self.order.position(place));
            refused.dedup();
            // Most graphs are done before waiting pays. Once it has not been enough, the rounds
            // alternate, so that a guard which reads far away follows a chain in either direction.
            self.buffers.worklist.is_waiting = round > 0;
            if round > 0 && round % 2 == 0 {
                refused.iter().rev().try_for_each(|&place| self.settle_again(place))?;
            } else {
                for place in refused {
                    self.work_off(self.order.position(place))?;
                    self.settle_again(place)?;
                }
            }
            self.work_off(u64::MAX)?;
            round += 1;
        }
        Ok(())
    }

    /// Settles the queued nodes before `end`.
    fn work_off(&mut self, end: u64) -> Rewritten<B, ()> {
        while let Some((place, reach)) = self.buffers.worklist.pop(end) {
            self.settle_again(place)?;
            self.queue_users(place, reach);
        }
        Ok(())
    }

    fn editor(&mut self) -> Editor<'_, B::Ir> {
        let Workbench { facts, edit, .. } = &mut *self.buffers;
        Editor { graph: self.graph, facts, order: &mut self.order, edit }
    }

    /// Rewrites a node, and then whatever replaces it, until no rule fires.
    #[inline(always)]
    fn settle(&mut self, place: Place) -> Rewritten<B, ()> {
        if self.visit(place)? { self.settle_inserted(place) } else { Ok(()) }
    }

    #[inline(never)]
    fn settle_again(&mut self, place: Place) -> Rewritten<B, ()> {
        self.settle(place)
    }

    fn settle_inserted(&mut self, origin: Place) -> Rewritten<B, ()> {
        let (anchor, start) = (self.order.anchor(origin), self.rewrites);
        let earlier = self.spent.get(&anchor).copied().unwrap_or(0);
        self.check_limit(earlier)?;
        while let Some(place) = self.buffers.fresh.pop() {
            if self.visit(place)? {
                self.check_limit(earlier + self.rewrites - start)?;
            }
        }
        if self.frontier == Place::MAX {
            self.spent.insert(anchor, earlier + self.rewrites - start + 1);
        }
        Ok(())
    }

    /// Past the limit, names the rules that have fired since it was half spent.
    fn check_limit(&mut self, spent: u64) -> Rewritten<B, ()> {
        let limit = self.limit.saturating_add(self.buffers.facts.scheduled.into());
        if spent <= limit / 2 {
            return Ok(());
        }
        if spent == limit / 2 + 1 || self.halfway.is_none() {
            self.halfway = Some(self.fired.clone());
        }
        let Some(halfway) = self.halfway.as_ref().filter(|_| spent > limit) else { return Ok(()) };
        let counts = self.fired.counts().zip(halfway.counts());
        let rules = counts.filter(|((_, now), (_, then))| now > then).map(|((rule, _), _)| rule);
        Err(RewriteError::NoFixpoint { rules: rules.collect(), rewrites: self.rewrites })
    }

    /// A pattern at a user of `place` may reach through it, to a change `reach` levels down.
    fn queue_users(&mut self, place: Place, reach: u8) {
        let Workbench { facts, worklist, .. } = &mut *self.buffers;
        if reach > 0 && facts.at(place).class != 0 && facts.at(place).is(flag::LIVE) {
            let users = facts.uses_of(place).filter_map(|found| found.user);
            users.for_each(|user| worklist.push(&self.order, user, reach - 1));
        }
    }

    /// Returns whether the node was replaced.
    #[inline(always)]
    fn visit(&mut self, place: Place) -> Rewritten<B, bool> {
        let (index, facts) = (&self.rules.index, &self.buffers.facts);
        if !facts.at(place).is_live_node() {
            return Ok(false);
        }
        let list = index.list(Goal::VALUE, facts.key(place, false));
        let mut candidates = index.candidates(list, place, facts.keys(false));
        while let Some(variant) = candidates.next(index, place, self.buffers.facts.keys(false)) {
            let rule = index.variant(variant).rule;
            if rule.phase() == self.phase && self.fire(variant, place)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(never)]
    fn fire(&mut self, number: u32, root: Place) -> Rewritten<B, bool> {
        // What is available at the last root may not be at the place of the match.
        self.stage.may_share = self.rules.index.variant(number).rule.placing.is_none();
        while self.propose(number, root)? {
            if self.apply(self.rules.index.variant(number).rule)? {
                return Ok(true);
            }
            self.stage.may_share = false;
        }
        Ok(false)
    }

    /// Calls the method in each order that applies, until it does not decline.
    #[inline(always)]
    fn propose(&mut self, number: u32, root: Place) -> Rewritten<B, bool> {
        let Self { rules, ref graph, .. } = *self;
        let Workbench { facts, plan, scratch, edit, worklist, .. } = &mut *self.buffers;
        // A node in a region has gone with its owner, unseen.
        if facts.has_regions() && graph.node(facts.id(root)).is_none() {
            return Ok(false);
        }
        let (rule, mut orders) =
            (rules.index.variant(number).rule, Orders::new(rules.index.variant(number)));
        let (graph, bindings, mut is_declined) = (&**graph, &mut Bindings::new(), false);
        loop {
            let Analysis { facts: table, schedule, .. } = &mut *facts;
            let code = &mut Inspector {
                rules,
                graph,
                backend: self.backend,
                ids: &schedule.order,
                bindings,
            };
            let mut search = Search::new(
                (&rules.index, code),
                (table, plan, scratch),
                Rewriting(&self.order),
                Strategy::Greedy,
            );
            if is_declined {
                search.note_refusal(rule, root, worklist);
            }
            let is_found = search.next_rewrite((number, &mut orders), root, worklist);
            let Some(choice) = plan.choices(&rules.index, 0).next().filter(|_| is_found) else {
                return Ok(false);
            };
            self.stage.clear();
            edit.results.clear();
            let mut call = Call::new(graph, facts, choice);
            call.value_of_id = Some(|id| id);
            call.patch = Some((&mut self.stage, &self.order));
            call.results = std::mem::take(&mut edit.results);
            let called = bindings.emit(
                choice.bindings(rules.index.variant(number)),
                rules.body::<B>(rule),
                self.backend,
                &mut call,
            );
            called.map_err(|fault| failure::<B>(fault, rule, facts.id(root)))?;
            edit.results = call.results;
            if let Some(cause) = self.stage.fault.take() {
                let (node, cause) = (facts.id(root), cause.into());
                return Err(RewriteError::BadReplacement { rule, node, cause });
            }
            let first =
                rule.placing.as_ref().map_or(root, |it| choice.slots[usize::from(it.roots[0])]);
            let is_shared = |&value: &IdOf<B>| shares_storage(facts, graph, root, value);
            is_declined = edit.results.first() == Some(&facts.id(first))
                || edit.results.iter().any(is_shared);
            if !is_declined {
                edit.delivery.clear();
                if rule.placing.is_some() {
                    edit.delivery.fill(
                        facts,
                        choice,
                        &scratch.placer.placement,
                        edit.results.len(),
                    );
                }
                edit.covered.clear();
                let inner = rule.pattern.covered.iter().skip(1);
                edit.covered.push(root);
                edit.covered.extend(inner.map(|&at| facts.place(choice.slots[at])));
                return Ok(true);
            }
        }
    }

    /// Returns false if the patch must be staged again, with nothing shared.
    fn apply(&mut self, rule: &'static Rule) -> Rewritten<B, bool> {
        let mut victims = std::mem::take(&mut self.victims);
        victims.clear();
        if self.overlaps.may_preempt(rule) {
            let (overlaps, root) = (self.overlaps, self.buffers.edit.covered[0]);
            self.with_search(|search| overlaps.find(search, rule, root, &mut victims));
        }
        let Workbench { facts, edit, worklist, fresh, .. } = &mut *self.buffers;
        let node = facts.id(edit.covered[0]);
        let mut editor = Editor { graph: self.graph, facts, order: &mut self.order, edit };
        let applied = editor.apply(&mut self.stage);
        if !applied.map_err(|cause| RewriteError::BadReplacement { rule, node, cause })? {
            return Ok(false);
        }
        self.stage.interner.forget(&edit.users);
        fresh.extend(edit.inserted.iter().rev());
        for &user in edit.users.iter().filter(|&&user| self.order.anchor(user) < self.frontier) {
            worklist.push(&self.order, user, self.rules.depth.saturating_sub(1));
        }
        worklist.wake(facts, &self.order, edit);
        for &victim in &victims {
            if !self.with_search(|search| search.still_fits(victim)) {
                self.fired.count_preemption(victim.rule, rule);
            }
        }
        self.victims = victims;
        self.fired.count(rule);
        self.rewrites += 1;
        Ok(true)
    }

    fn with_search<T>(
        &mut self,
        work: impl FnOnce(&mut Search<'_, Rewriting<'_>, false>) -> T,
    ) -> T {
        let Workbench { facts: Analysis { facts, schedule, .. }, plan, scratch, .. } =
            &mut *self.buffers;
        let (rules, graph, backend, bindings) =
            (self.rules, &*self.graph, &*self.backend, &mut Bindings::new());
        let code = &mut Inspector { rules, graph, backend, ids: &schedule.order, bindings };
        let policy = Rewriting(&self.order);
        work(&mut Search::new(
            (&rules.index, code),
            (facts, plan, scratch),
            policy,
            Strategy::Greedy,
        ))
    }
}

#[cold]
fn failure<B: Backend + ?Sized>(
    fault: Fault<B::Error>,
    rule: &'static Rule,
    node: IdOf<B>,
) -> RewriteError<IdOf<B>, B::Error> {
    match fault {
        Fault::Backend(error) => RewriteError::Backend(error),
        Fault::Missing => {
            let cause = "`Ir::node` must return structs by reference".into();
            RewriteError::BadReplacement { rule, node, cause }
        }
    }
}
