//! The dominator tree, with skip links that reach any ancestor in a logarithmic number of moves.

use super::flow::Flow;

#[derive(Clone, Copy, Default)]
pub struct Link {
    /// The immediate dominator.
    pub parent: usize,
    /// An ancestor at a distance of one less than a power of two.
    pub skip: usize,
    /// No step from this one on can run between the end of `parent` and the start of the block.
    pub entry_horizon: usize,
    /// No step from this one on can run between the end of `skip` and the end of the block.
    pub skip_horizon: usize,
    depth: usize,
}

/// One link for each block. The entry block is its own parent.
pub fn dominators(flow: &Flow<'_>) -> Vec<Link> {
    let mut links = vec![Link::default()];
    for block in 1..flow.blocks.len() {
        let (label, steps) = (flow.label_of(block), &flow.blocks[block].steps);
        let earlier = label.sources.iter().copied().filter(|&source| source < block);
        let parent = earlier.reduce(|a, b| common_ancestor(&links, a, b)).unwrap_or(0);
        let entry_horizon = label.loop_end.unwrap_or(steps.start);
        let horizon = entry_horizon.max(steps.end);
        let (near, far) = (links[parent], links[links[parent].skip]);
        // Two skips of equal length, and the move to the parent, merge into one.
        let (skip, skip_horizon) = if near.depth - far.depth == far.depth - links[far.skip].depth {
            (far.skip, horizon.max(near.skip_horizon).max(far.skip_horizon))
        } else {
            (parent, horizon)
        };
        links.push(Link { parent, skip, entry_horizon, skip_horizon, depth: near.depth + 1 });
    }
    links
}

fn common_ancestor(links: &[Link], mut a: usize, mut b: usize) -> usize {
    while a != b {
        if links[a].depth < links[b].depth {
            (a, b) = (b, a);
        }
        let (deep, other) = (links[a], links[b]);
        (a, b) = if deep.depth > other.depth {
            (if links[deep.skip].depth >= other.depth { deep.skip } else { deep.parent }, b)
        } else if deep.skip != other.skip {
            (deep.skip, other.skip)
        } else {
            (deep.parent, other.parent)
        };
    }
    a
}
