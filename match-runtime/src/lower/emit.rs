//! Calls the chosen methods, once each, in program order.

use std::ops::Range;

use super::error::{LowerError, Lowered};
use super::plan::{Plan, Step};
use super::recipe::Recipes;
use crate::backend::{Backend, Call, Fault, IdOf, Kept, Site, Values};
use crate::ir::Mark;
use crate::program::{Def, IrError, Place, Program};
use crate::registry::CompiledFor;
use crate::rule::Rule;

pub(super) struct Emitter<'a, 'g, B: Backend + ?Sized> {
    rules: &'static CompiledFor<B>,
    graph: &'g B::Ir,
    backend: &'a mut B,
    program: &'a Program<IdOf<B>>,
    call: Call<'a, 'g, B::Ir, B::Value>,
    /// The marks not yet announced, with the next one last.
    marks: &'a [(usize, Mark)],
    parameters: &'a [(usize, usize)],
    /// No mark or parameter lies before this place.
    next_event: usize,
}

impl<'a, 'g, B: Backend + ?Sized + 'g> Emitter<'a, 'g, B> {
    pub fn new(
        rules: &'static CompiledFor<B>,
        graph: &'g B::Ir,
        backend: &'a mut B,
        program: &'a Program<IdOf<B>>,
    ) -> Self {
        // Each call points the site at its own match.
        let site = Site::new(graph, program, &rules.rules[0], 0, &[]);
        Self {
            rules,
            graph,
            backend,
            program,
            call: Call::new(site, program, Values::new(program.facts.len())),
            marks: &program.live_marks,
            parameters: &program.schedule.parameters,
            next_event: 0,
        }
    }

    /// Returns the values of the graph's outputs.
    pub fn run(
        &mut self,
        plan: &'a Plan,
        recipes: &'a Recipes,
        kept: &mut Vec<Kept<'g, B>>,
    ) -> Lowered<B, Vec<B::Value>> {
        for step in plan.steps.iter().rev() {
            if self.next_event <= step.root as usize {
                self.advance_to(step.root as usize)?;
            }
            let (book, recipe) = recipes.get(step.recipe);
            let calls = book.calls_of(recipe);
            self.call.site.window = &plan.windows[step.window..];
            for invocation in calls {
                let site = &mut self.call.site;
                (site.rule, site.swaps) = (invocation.rule, invocation.swaps);
                site.names = book.names_of(invocation);
                let bindings = if invocation.is_bound { kept.pop() } else { None };
                if let Err(fault) = self.rules.call(self.backend, &mut self.call, bindings) {
                    return Err(self.failure(invocation.rule, fault));
                }
            }
            if calls.is_empty() {
                self.fall_back(step.root)?;
            }
            self.store_results(step, calls.last().map(|call| call.rule))?;
        }
        self.advance_to(self.program.facts.len())?;
        self.outputs(self.program.schedule.own_outputs..self.program.outputs.len())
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

    #[inline]
    fn store_results(&mut self, step: &Step, rule: Option<&'static Rule>) -> Lowered<B, ()> {
        let Call { results: (first, further), values, .. } = &mut self.call;
        let returned = usize::from(first.is_some()) + further.len();
        values.first[step.root as usize] = first.take();
        if !further.is_empty() {
            values.further.extend((1..).map(|result| (step.root, result)).zip(further.drain(..)));
        }
        let needed = step.results as usize;
        if returned < needed {
            let node = self.program.id(step.root);
            return Err(LowerError::TooFewValues { node, rule, returned, needed });
        }
        Ok(())
    }

    fn outputs(&self, range: Range<usize>) -> Lowered<B, Vec<B::Value>> {
        self.values_of(self.program.outputs[range].iter().copied())
    }

    /// A value is missing only if it lies in a region that was dropped.
    fn values_of(&self, defs: impl Iterator<Item = Def>) -> Lowered<B, Vec<B::Value>> {
        let values = defs.map(|def| {
            let missing = || IrError::NotScheduled(self.program.id(def)).into();
            self.call.values.get(self.program, def).ok_or_else(missing)
        });
        values.collect()
    }

    fn fall_back(&mut self, place: Place) -> Lowered<B, ()> {
        let program = self.program;
        let inputs = self.values_of(program.links(place).iter().map(|link| link.def))?;
        let results = self.backend.fallback(self.graph, program.id(place), &inputs);
        self.call.give(results.map_err(LowerError::Backend)?);
        Ok(())
    }

    /// Announces the blocks and regions, and fetches the parameters, that come before `place`.
    fn advance_to(&mut self, place: usize) -> Lowered<B, ()> {
        loop {
            let next_mark = self.marks.last().map_or(usize::MAX, |&(at, _)| at);
            let next_parameter = self.parameters.first().map_or(usize::MAX, |&(start, _)| start);
            self.next_event = next_mark.min(next_parameter);
            if self.next_event > place {
                return Ok(());
            }
            if next_mark > next_parameter {
                self.fetch_parameters()?;
                continue;
            }
            let Some((mark, rest)) = self.marks.split_last() else { return Ok(()) };
            self.marks = rest;
            match *mark {
                (_, Mark::Block(block)) => self.backend.begin_block(self.graph, block),
                (_, Mark::BeginRegion) => self.backend.begin_region(self.graph),
                (_, Mark::EndRegion(start, end)) => {
                    let results = self.outputs(start as usize..end as usize)?;
                    self.backend.end_region(self.graph, &results);
                }
            }
        }
    }

    fn fetch_parameters(&mut self) -> Lowered<B, ()> {
        let Some((&(start, end), rest)) = self.parameters.split_first() else { return Ok(()) };
        self.parameters = rest;
        for place in (start..end).filter(|&place| !self.program.facts[place].is_in_dead_region) {
            let id = self.program.id(place as Place);
            self.call.values.first[place] = self.backend.parameter(self.graph, id);
            if self.call.values.first[place].is_none() && self.program.facts[place].is_live {
                return Err(LowerError::NoParameterValue(id));
            }
        }
        Ok(())
    }
}
