//! Dominance between the blocks of a region, by the Semi-NCA algorithm, without recursion.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Tree;
use crate::{BlockId, Graph, RegionId};

/// The reachable blocks of all regions. A block's span holds the spans of those that it dominates.
#[derive(Default)]
pub struct Dominators(FxHashMap<BlockId, Range<usize>>);

impl Dominators {
    pub fn add_region(&mut self, graph: &Graph, region: RegionId) {
        let tree = Tree::search(graph, region);
        let dominators = tree.immediate_dominators();
        let mut sizes = vec![1; dominators.len()];
        for block in (1..dominators.len()).rev() {
            sizes[dominators[block]] += sizes[block];
        }
        // Where the span of each block's next child starts.
        let mut free = vec![0; dominators.len()];
        for (block, &dominator) in dominators.iter().enumerate() {
            let start = free[dominator];
            free[dominator] += sizes[block];
            free[block] = start + 1;
            self.0.insert(tree.blocks[block], start..start + sizes[block]);
        }
    }

    /// For two blocks of one region. Every block dominates one that cannot be reached.
    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let encloses = |start| self.0.get(&above).is_some_and(|span| span.contains(&start));
        self.0.get(&below).is_none_or(|span| encloses(span.start))
    }
}

impl Tree {
    fn immediate_dominators(&self) -> Vec<usize> {
        let semidominators = self.semidominators();
        let mut dominators = self.parents.clone();
        for block in 1..dominators.len() {
            while dominators[block] > semidominators[block] {
                dominators[block] = dominators[dominators[block]];
            }
        }
        dominators
    }

    fn semidominators(&self) -> Vec<usize> {
        let mut semidominators = Vec::from_iter(0..self.blocks.len());
        // For each finished block: an ancestor, and the least semidominator on the way up to it.
        let (mut ancestors, mut least) = (self.parents.clone(), semidominators.clone());
        let mut path = Vec::new();
        for block in (1..self.blocks.len()).rev() {
            for &predecessor in &self.predecessors[block] {
                let mut top = predecessor;
                while ancestors[top] > block {
                    path.push(top);
                    top = ancestors[top];
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[top]);
                    ancestors[below] = ancestors[top];
                    top = below;
                }
                semidominators[block] = semidominators[block].min(least[predecessor]);
            }
            least[block] = semidominators[block];
        }
        semidominators
    }
}
