//! Finds the definition that each read of a local sees, and the block parameters that this takes.
//!
//! A read climbs the dominator tree until it meets an assignment, or a block whose paths from its
//! dominator may hold one; there it asks for a parameter. Stretches with no assignment are skipped
//! whole, so the cost does not grow with blocks times locals, and dead locals get no parameters.

use std::collections::HashMap;
use std::ops::Range;

use wasmparser::Operator;

use super::dominators::{Link, dominators};
use super::flow::{Action, Flow};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definition {
    /// The argument, or the zero, that this local starts with.
    Initial(u32),
    /// The assignment at this step.
    Action(usize),
    /// An index into [`Locals::merges`].
    Merge(usize),
}

/// A local's value at the start of a block.
pub struct Merge {
    pub block: usize,
    pub local: u32,
    /// Its value at the end of each of the block's sources.
    pub inputs: Vec<Definition>,
    /// Set if the inputs agree, so that it needs no parameter.
    pub same_as: Option<Definition>,
}

#[derive(Default)]
pub struct Locals {
    /// What each `local.get` sees, in order.
    pub reads: Vec<Definition>,
    pub merges: Vec<Merge>,
}

impl Locals {
    pub fn new(flow: &Flow<'_>) -> Self {
        let mut search = Search::new(flow);
        for (block, steps) in flow.blocks.iter().map(|block| block.steps.clone()).enumerate() {
            for step in steps {
                if let Action::Operator(Operator::LocalGet { local_index }) = flow.steps[step] {
                    let definition = search.find(local_index, block, step);
                    search.locals.reads.push(definition);
                }
            }
        }
        search.complete_merges();
        search.locals.simplify();
        search.locals
    }

    pub fn resolve(&self, mut definition: Definition) -> Definition {
        while let Definition::Merge(merge) = definition
            && let Some(same) = self.merges[merge].same_as
        {
            definition = same;
        }
        definition
    }

    /// One pass in block order settles all but loops. What a few passes miss is merely redundant.
    fn simplify(&mut self) {
        const PASSES: usize = 3;
        let mut order: Vec<usize> = (0..self.merges.len()).collect();
        order.sort_by_key(|&merge| self.merges[merge].block);
        for &merge in order.iter().cycle().take(PASSES * order.len()) {
            let inputs = self.merges[merge].inputs.iter().map(|&input| self.resolve(input));
            let mut others = inputs.filter(|&input| input != Definition::Merge(merge));
            let first = others.next();
            if others.all(|other| Some(other) == first) {
                self.merges[merge].same_as = first;
            }
        }
    }
}

struct Search<'a> {
    flow: &'a Flow<'a>,
    links: Vec<Link>,
    /// Each assignment's local and step, sorted.
    assignments: Vec<(u32, usize)>,
    merge_at: HashMap<(usize, u32), usize>,
    locals: Locals,
}

impl<'a> Search<'a> {
    fn new(flow: &'a Flow<'a>) -> Self {
        let assignment = |(position, step): (usize, &Action<'_>)| match *step {
            Action::Operator(
                Operator::LocalSet { local_index } | Operator::LocalTee { local_index },
            ) => Some((local_index, position)),
            _ => None,
        };
        let mut assignments: Vec<_> =
            flow.steps.iter().enumerate().filter_map(assignment).collect();
        assignments.sort_unstable();
        Self {
            flow,
            links: dominators(flow),
            assignments,
            merge_at: HashMap::new(),
            locals: Locals::default(),
        }
    }

    fn last_assignment(&self, local: u32, steps: Range<usize>) -> Option<usize> {
        let after = self.assignments.partition_point(|&assignment| assignment < (local, steps.end));
        self.assignments[..after]
            .last()
            .filter(|&&found| found >= (local, steps.start))
            .map(|found| found.1)
    }

    fn end_of(&self, block: usize) -> usize {
        self.flow.blocks[block].steps.end
    }

    /// The definition of `local` before `step`, which is in `block` or is its end.
    fn find(&mut self, local: u32, mut block: usize, mut step: usize) -> Definition {
        loop {
            if let Some(found) =
                self.last_assignment(local, self.flow.blocks[block].steps.start..step)
            {
                return Definition::Action(found);
            }
            if block == 0 {
                return Definition::Initial(local);
            }
            let link = self.links[block];
            if self.last_assignment(local, self.end_of(link.parent)..link.entry_horizon).is_some() {
                return self.merge(local, block);
            }
            let skipped = self.last_assignment(local, self.end_of(link.skip)..link.skip_horizon);
            block = if skipped.is_some() { link.parent } else { link.skip };
            step = self.end_of(block);
        }
    }

    fn merge(&mut self, local: u32, block: usize) -> Definition {
        let merges = &mut self.locals.merges;
        Definition::Merge(*self.merge_at.entry((block, local)).or_insert_with(|| {
            merges.push(Merge { block, local, inputs: Vec::new(), same_as: None });
            merges.len() - 1
        }))
    }

    /// Finding the inputs of a merge can add merges, which are then completed in their turn.
    fn complete_merges(&mut self) {
        let mut next = 0;
        while let Some(&Merge { block, local, .. }) = self.locals.merges.get(next) {
            let sources = self.flow.label_of(block).sources.iter();
            self.locals.merges[next].inputs =
                sources.map(|&source| self.find(local, source, self.end_of(source))).collect();
            next += 1;
        }
    }
}
