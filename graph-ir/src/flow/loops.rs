//! In how many loops each block lies, in nearly linear time.

use rustc_hash::FxHashMap;

use super::Tree;
use crate::graph::CONDITION;
use crate::{BlockId, Graph, RegionId};

/// A block that cannot be reached lies in no loop.
#[derive(Default)]
pub struct LoopDepths(FxHashMap<BlockId, u32>);

impl LoopDepths {
    /// The region around it must have been added.
    pub fn add_region(&mut self, graph: &Graph, region: RegionId) {
        let around = graph.owner(region).map_or(0, |owner| {
            let repeats = graph.owned_regions(owner).any(|(field, _)| field.name() == CONDITION);
            graph.block_of(owner).map_or(0, |block| self.of(block)) + u32::from(repeats)
        });
        let tree = Tree::search(graph, region);
        let depths = tree.loop_depths().into_iter().map(|depth| around + depth);
        self.0.extend(tree.blocks.iter().copied().zip(depths));
    }

    pub fn of(&self, block: BlockId) -> u32 {
        self.0.get(&block).copied().unwrap_or(0)
    }
}

impl Tree {
    /// A loop is a header with those of its descendants that lead back to it. Inner loops are found
    /// first, and each then counts as its header alone.
    fn loop_depths(&self) -> Vec<u32> {
        let count = self.blocks.len();
        let (mut depths, mut sizes) = (vec![0; count], vec![1; count]);
        let (mut headers, mut outermost) = (vec![None; count], Vec::from_iter(0..count));
        for header in (0..count).rev() {
            let is_beneath = |block: &&usize| (header..header + sizes[header]).contains(block);
            let mut work = Vec::from_iter(self.predecessors[header][1..].iter().filter(is_beneath));
            depths[header] = u32::from(!work.is_empty());
            while let Some(&(mut block)) = work.pop() {
                while outermost[block] != block {
                    outermost[block] = outermost[outermost[block]];
                    block = outermost[block];
                }
                if block != header {
                    (outermost[block], headers[block]) = (header, Some(header));
                    work.extend(self.predecessors[block].iter().filter(is_beneath));
                }
            }
            sizes[self.parents[header]] += sizes[header];
        }
        for (block, header) in headers.into_iter().enumerate() {
            depths[block] += header.map_or(0, |header| depths[header]);
        }
        depths
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Type;
    use crate::nodes::SwitchNode;

    fn depths(successors: &[&[usize]]) -> Vec<u32> {
        let mut graph = Graph::new();
        let index = graph.add_parameter(graph.entry(), Type::I32).unwrap();
        let mut blocks = vec![graph.entry()];
        blocks.resize_with(successors.len(), || graph.add_block(graph.root()).unwrap());
        for (&block, successors) in blocks.iter().zip(successors) {
            let cases = Vec::from_iter(successors.iter().map(|&next| blocks[next]));
            if let Some(&default) = cases.first() {
                graph.append(block, SwitchNode { index, args: vec![], cases, default }).unwrap();
            }
        }
        let mut depths = LoopDepths::default();
        depths.add_region(&graph, graph.root());
        blocks.into_iter().map(|block| depths.of(block)).collect()
    }

    #[test]
    fn loops_nest_and_an_exit_lies_outside() {
        assert_eq!(depths(&[&[1, 2], &[2], &[]]), [0, 0, 0]);
        assert_eq!(
            depths(&[&[1], &[2, 5], &[3], &[2, 4, 6], &[1], &[], &[]]),
            [0, 1, 2, 2, 1, 0, 0]
        );
        assert_eq!(depths(&[&[0, 1], &[1], &[2]]), [1, 1, 0]);
    }

    #[test]
    fn a_loop_with_two_entries_counts_once() {
        assert_eq!(depths(&[&[1, 2], &[2], &[1, 3], &[]]), [0, 1, 1, 0]);
    }
}
