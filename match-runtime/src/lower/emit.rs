//! Calls the chosen methods, once each, in program order.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::error::{LowerError, Lowered};
use super::plan::{Action, Plan};
use crate::backend::{Backend, Call, Fault, IdOf, Kept, Operands, Site, Values};
use crate::ir::{Ir, Mark};
use crate::node::Node;
use crate::program::{GraphError, Place, Program};
use crate::registry::CompiledFor;
use crate::rule::Rule;

/// The value of each result that has been emitted.
struct Table<'a, Id, V> {
    program: &'a Program<Id>,
    first: Vec<Option<V>>,
    further: FxHashMap<(Place, u32), V>,
    /// The node that is being emitted, and how many results it has given.
    current: (Place, u32),
}

impl<Id, V: Clone> Table<'_, Id, V> {
    #[inline]
    fn at(&self, place: Place, result: u32) -> Option<V> {
        match result {
            0 => self.first[place as usize].clone(),
            _ => self.further.get(&(place, result)).cloned(),
        }
    }

    #[inline]
    fn add(&mut self, value: V) {
        match self.current {
            (place, 0) => self.first[place as usize] = Some(value),
            key => drop(self.further.insert(key, value)),
        }
        self.current.1 += 1;
    }
}

impl<I: Ir, V: Clone> Values<I, V> for Table<'_, I::Id, V> {
    fn get(&self, graph: &I, id: I::Id) -> Option<V> {
        let (place, result) = self.program.locate(graph, id)?;
        self.at(place, result)
    }

    fn push(&mut self, value: V) {
        self.add(value);
    }
}

pub(super) struct Emitter<'a, 'g, B: Backend + ?Sized> {
    rules: &'static CompiledFor<B>,
    graph: &'g B::Ir,
    backend: &'a mut B,
    program: &'a Program<IdOf<B>>,
    values: Table<'a, IdOf<B>, B::Value>,
    operands: Operands,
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
        let first = vec![None; program.facts.len()];
        Self {
            rules,
            graph,
            backend,
            program,
            values: Table { program, first, further: FxHashMap::default(), current: (0, 0) },
            operands: Operands::default(),
            marks: &program.live_marks,
            parameters: &program.schedule.parameters,
            next_event: 0,
        }
    }

    /// Returns the values of the graph's outputs.
    pub fn run(
        mut self,
        plan: &Plan<IdOf<B>>,
        kept: &mut Vec<Kept<'g, B>>,
    ) -> Lowered<B, Vec<B::Value>> {
        for action in plan.actions.iter().rev() {
            if self.next_event <= action.root as usize {
                self.advance_to(action.root as usize)?;
            }
            self.values.current = (action.root, 0);
            match action.rule {
                Some(rule) => self.call(
                    rule,
                    action,
                    &plan.ids,
                    if action.has_kept { kept.pop() } else { None },
                )?,
                None => self.fall_back(action.root)?,
            }
            if self.values.current.1 < action.results {
                return Err(LowerError::TooFewValues {
                    node: self.program.id(action.root),
                    rule: action.rule,
                    returned: self.values.current.1 as usize,
                    needed: action.results as usize,
                });
            }
        }
        self.advance_to(self.program.facts.len())?;
        self.outputs(self.program.schedule.own_outputs..self.program.outputs.len())
    }

    fn outputs(&self, range: Range<usize>) -> Lowered<B, Vec<B::Value>> {
        let outputs = self.program.outputs[range].iter().map(|&(place, result)| {
            let missing = || GraphError::NotScheduled(self.program.id(place)).into();
            self.values.at(place, result).ok_or_else(missing)
        });
        outputs.collect()
    }

    #[inline]
    fn call(
        &mut self,
        rule: &'static Rule,
        action: &Action,
        ids: &[IdOf<B>],
        kept: Option<Kept<'g, B>>,
    ) -> Lowered<B, ()> {
        let ids = &ids[action.ids..][..rule.pattern.steps.len()];
        let consumer = Some(self.program.id(action.consumer));
        let site = Site { graph: self.graph, rule, ids, swaps: action.swaps, consumer };
        let mut call = Call { site, values: &mut self.values, operands: &mut self.operands };
        self.rules.call(self.backend, &mut call, kept).map_err(|fault| match fault {
            Fault::Backend(error) => LowerError::Backend(error),
            Fault::Missing => LowerError::NoArgument { node: ids[0], rule },
        })
    }

    fn fall_back(&mut self, place: Place) -> Lowered<B, ()> {
        let (graph, id) = (self.graph, self.program.id(place));
        let mut inputs = Vec::new();
        if let Some(node) = graph.node(id) {
            node.for_each_edge(&mut |_, input| {
                inputs.extend(self.values.get(graph, graph.resolve(input)))
            });
        }
        let results = self.backend.fallback(graph, id, &inputs).map_err(LowerError::Backend)?;
        results.into_iter().for_each(|value| self.values.add(value));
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
            match self.marks.split_off_last() {
                Some(&(_, Mark::Block(block))) => self.backend.begin_block(self.graph, block),
                Some((_, Mark::BeginRegion)) => self.backend.begin_region(self.graph),
                Some(&(_, Mark::EndRegion(start, end))) => {
                    let results = self.outputs(start as usize..end as usize)?;
                    self.backend.end_region(self.graph, &results);
                }
                None => {}
            }
        }
    }

    fn fetch_parameters(&mut self) -> Lowered<B, ()> {
        let Some(&(start, end)) = self.parameters.split_off_first() else { return Ok(()) };
        for place in (start..end).filter(|&place| !self.program.facts[place].is_in_dead_region) {
            let id = self.program.id(place as Place);
            self.values.first[place] = self.backend.parameter(self.graph, id);
            if self.values.first[place].is_none() && self.program.facts[place].is_live {
                return Err(LowerError::NoParameterValue(id));
            }
        }
        Ok(())
    }
}
