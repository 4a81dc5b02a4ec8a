//! Control flow between the blocks of a region.

mod dominators;
mod loops;

use rustc_hash::FxHashMap;

use crate::{BlockId, Graph, RegionId};
pub(crate) use dominators::Dominators;
pub(crate) use loops::LoopDepths;

/// A depth-first spanning tree. Blocks go by their preorder numbers.
#[derive(Default)]
struct Tree {
    blocks: Vec<BlockId>,
    parents: Vec<usize>,
    /// The first of each is its parent, which the entry is for itself.
    predecessors: Vec<Vec<usize>>,
}

impl Tree {
    fn search(graph: &Graph, region: RegionId) -> Self {
        let (mut tree, mut numbers) = (Self::default(), FxHashMap::default());
        let mut pending = Vec::from_iter(graph.blocks(region).first().map(|&entry| (entry, 0)));
        while let Some((block, from)) = pending.pop() {
            let number = *numbers.entry(block).or_insert(tree.blocks.len());
            if number == tree.blocks.len() {
                tree.blocks.push(block);
                tree.parents.push(from);
                tree.predecessors.push(Vec::new());
                let successors =
                    graph.terminator(block).into_iter().flat_map(|end| graph.successors(end));
                let inside = successors.filter(|&next| graph.region_of_block(next) == Some(region));
                pending.extend(inside.map(|next| (next, number)));
            }
            tree.predecessors[number].push(from);
        }
        tree
    }
}
