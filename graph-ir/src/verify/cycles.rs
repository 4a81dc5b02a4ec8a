//! Strongly connected components over data and ordering edges, by Kosaraju's two searches.

use crate::{Graph, NodeId};

/// For each id, a node that it shares with exactly the nodes that are on a cycle with it.
pub fn components(graph: &Graph) -> Vec<Option<NodeId>> {
    let mut components = vec![None; graph.id_bound()];
    for leader in finishing_order(graph).into_iter().rev() {
        let mut pending = vec![leader];
        while let Some(node) = pending.pop() {
            if components[node.index()].is_none() {
                components[node.index()] = Some(leader);
                pending.extend(graph.results_of(node).flat_map(|result| graph.users(result)));
                pending.extend(graph.ordered_after(node));
            }
        }
    }
    components
}

fn finishing_order(graph: &Graph) -> Vec<NodeId> {
    let (mut is_seen, mut finished) = (vec![false; graph.id_bound()], Vec::new());
    let mut pending: Vec<_> = graph.all_nodes().map(|node| (node, false)).collect();
    while let Some((node, is_finished)) = pending.pop() {
        if is_finished {
            finished.push(node);
        } else if !std::mem::replace(&mut is_seen[node.index()], true) {
            pending.push((node, true));
            pending.extend(graph.dependencies(node).map(|earlier| (earlier, false)));
        }
    }
    finished
}
