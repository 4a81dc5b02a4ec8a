//! Calls the chosen methods, once each, in program order.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::error::{LowerError, Lowered};
use crate::backend::{Backend, Bindings, Call, Fault, IdOf};
use crate::facts::{Analysis, Def, IrError, Place, flag};
use crate::ir::Mark;
use crate::matcher::SLOTS;
use crate::registry::CompiledFor;
use crate::rule::{Goal, Placing, Rule};
use crate::select::{Choice, Entry, Plan};

pub(super) struct Emitter<'a, 'g, B: Backend + ?Sized> {
    rules: &'static CompiledFor<B>,
    pub graph: &'g B::Ir,
    pub backend: &'a mut B,
    pub facts: &'a Analysis<IdOf<B>>,
    pub call: Call<'a, 'g, B::Ir, B::Value>,
    /// The values that the fallback or the end of a region is given.
    pub arguments: Vec<B::Value>,
    /// By the node that they wait for: emitted nodes, each with the late edge that lacks its value.
    pub waiting: FxHashMap<Place, Vec<(Place, usize)>>,
}

impl<'a, 'g, B: Backend + ?Sized + 'g> Emitter<'a, 'g, B> {
    pub fn new(
        rules: &'static CompiledFor<B>,
        graph: &'g B::Ir,
        backend: &'a mut B,
        facts: &'a Analysis<IdOf<B>>,
    ) -> Self {
        // Each call points the site at its own match.
        let mut call =
            Call::new(graph, facts, Choice { rule: &rules.rules[0], swaps: 0, slots: &[0; SLOTS] });
        call.values.resize_with(facts.records.len(), || None);
        Self {
            rules,
            graph,
            backend,
            facts,
            call,
            arguments: Vec::new(),
            waiting: FxHashMap::default(),
        }
    }

    /// Returns the values of the graph's outputs.
    pub fn run(
        mut self,
        plan: &'a Plan,
        bindings: &mut Bindings<'g, B>,
    ) -> Lowered<B, Vec<B::Value>> {
        // One comparison tells whether a match needs more than its call.
        let (has_late, mut covered) = (self.facts.has_any(flag::SPECIAL), Vec::new());
        let many_results = if has_late { 0 } else { 2 };
        for entry in plan.entries(&self.rules.index, 0) {
            let (variant, choice) = match entry {
                Entry::Choice(variant, choice) => (variant, choice),
                Entry::Mark(index) => {
                    self.announce(index)?;
                    continue;
                }
                Entry::Fallback(place) => {
                    self.fall_back(place)?;
                    continue;
                }
            };
            let (rule, site) = (choice.rule, &mut self.call.site);
            (site.rule, site.swaps, site.slots) = (rule, choice.swaps, choice.slots);
            let body = self.rules.body::<B>(rule);
            if let Err(fault) =
                bindings.emit(choice.bindings(variant), body, self.backend, &mut self.call)
            {
                return Err(self.failure(rule, fault));
            }
            if variant.results >= many_results {
                self.finish_match(choice, has_late.then_some(&mut covered))?;
            }
        }
        self.check_delivered()?;
        self.gather_outputs(self.facts.schedule.own_outputs..self.facts.outputs.len())?;
        Ok(self.arguments)
    }

    /// `covered` gathers the nodes of a match and its operands, if late edges wait for them.
    #[inline(never)]
    fn finish_match(
        &mut self,
        choice @ Choice { rule, slots, .. }: Choice<'_>,
        covered: Option<&mut Vec<Place>>,
    ) -> Lowered<B, ()> {
        if let Some(placing) = &rule.placing {
            self.store_delivered(choice, placing)?;
        } else if rule.results > 1 {
            self.store_results(slots[0], Some(rule))?;
        }
        let Some(covered) = covered else { return Ok(()) };
        covered.extend(rule.pattern.covered.iter().map(|&it| self.facts.place(slots[it])));
        if rule.goal != Goal::VALUE {
            return Ok(());
        }
        covered.sort_unstable();
        covered.dedup();
        covered.drain(..).try_for_each(|place| self.note_emitted(place))
    }

    #[cold]
    fn failure(
        &self,
        rule: &'static Rule,
        fault: Fault<B::Error>,
    ) -> LowerError<IdOf<B>, B::Error> {
        match fault {
            Fault::Backend(error) => LowerError::Backend(error),
            Fault::Missing => LowerError::NoArgument { node: self.call.site.id(0), rule },
        }
    }

    /// Stores the further results of `root`, and checks that there are enough.
    #[inline(never)]
    fn store_results(&mut self, root: Place, rule: Option<&'static Rule>) -> Lowered<B, ()> {
        let Call { results, values, .. } = &mut self.call;
        let returned = usize::from(values[root as usize].is_some()) + results.len();
        for (result, value) in (1..).zip(results.drain(..)) {
            if let Some(def) = self.facts.result(root, result) {
                values[def as usize] = Some(value);
            }
        }
        let needed = self.facts.needed_results(root) as usize;
        if returned < needed {
            let node = self.facts.id(root);
            return Err(LowerError::TooFewValues { node, rule, returned, needed });
        }
        Ok(())
    }

    /// Hands the values of a match with a place of its own to its nodes.
    #[inline(never)]
    fn store_delivered(&mut self, choice: Choice<'_>, placing: &Placing) -> Lowered<B, ()> {
        let (facts, Call { results, values, .. }) = (self.facts, &mut self.call);
        results.splice(..0, values[choice.slots[0] as usize].take());
        let (rule, returned) = (choice.rule, results.len());
        // Selection could not know the length of a list.
        let needed = placing.values().filter(|_| rule.results == usize::MAX).unwrap_or(0);
        if returned < needed && choice.delivered(facts).all(|it| facts.at(it).uses > 0) {
            let (node, rule) = (facts.id(choice.slots[0]), Some(rule));
            return Err(LowerError::TooFewValues { node, rule, returned, needed });
        }
        for (def, index) in choice.delivered_values(facts, placing, returned) {
            values[def as usize] = Some(results[index].clone());
        }
        results.clear();
        Ok(())
    }

    fn gather_outputs(&mut self, range: Range<usize>) -> Lowered<B, ()> {
        self.gather(self.facts.outputs[range].iter().copied())
    }

    /// A value is missing only if it lies in a region that was dropped.
    pub fn gather(&mut self, defs: impl Iterator<Item = Def>) -> Lowered<B, ()> {
        self.arguments.clear();
        for def in defs {
            let missing = || IrError::NotScheduled(self.facts.id(def));
            self.arguments.push(self.call.value(def).ok_or_else(missing)?);
        }
        Ok(())
    }

    #[inline(never)]
    fn fall_back(&mut self, place: Place) -> Lowered<B, ()> {
        self.gather(self.facts.inputs(place))?;
        let results = self.backend.fallback(self.graph, self.facts.id(place), &self.arguments);
        let mut results = results.map_err(LowerError::Backend)?.into_iter();
        self.call.values[place as usize] = results.next();
        self.call.results.extend(results);
        self.store_results(place, None)?;
        if self.facts.has_any(flag::SPECIAL) { self.note_emitted(place) } else { Ok(()) }
    }

    /// Announces a block or a region, or fetches parameters.
    #[inline]
    fn announce(&mut self, index: usize) -> Lowered<B, ()> {
        match self.facts.outline.marks[index] {
            (_, Mark::Block(block)) => self.backend.begin_block(self.graph, block),
            (_, Mark::BeginRegion(owner)) => {
                self.backend.begin_region_of(self.graph, self.facts.id(owner))
            }
            (phi, Mark::Phi) => {
                self.phi_value(phi as Place).and_then(|_| self.note_emitted(phi as Place))?
            }
            (_, Mark::PhiMoves(edge)) => self.phi_moves(edge)?,
            (_, Mark::EndRegion(start, end)) => {
                self.gather_outputs(start as usize..end as usize)?;
                self.backend.end_region(self.graph, &self.arguments);
            }
            (start, Mark::Parameters(count)) => {
                for place in start..start + count {
                    let id = self.facts.id(place as Place);
                    let value = self.backend.parameter(self.graph, id);
                    if value.is_none() && self.facts.records[place].uses > 0 {
                        return Err(LowerError::NoParameterValue(id));
                    }
                    self.call.values[place] = value;
                }
                if !self.waiting.is_empty() {
                    (start..start + count).try_for_each(|it| self.note_emitted(it as Place))?;
                }
            }
        }
        Ok(())
    }
}
