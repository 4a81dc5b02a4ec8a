//! Lists the nodes of a tree, children first.

use rustc_hash::FxHashMap;

use super::subtrees::Holder;
use super::{TreeId, TreeType};

enum Visit<'a, T> {
    Enter(&'a T, Holder),
    /// With where the ids of its children start.
    Leave(&'a T, Holder, usize),
}

/// A node's id is its place in the list, and the root comes last.
pub(super) fn flatten<T: TreeType>(root: &T) -> Vec<T::Flat> {
    let (mut nodes, mut ids) = (Vec::new(), Vec::new());
    let mut shared = FxHashMap::<*const T, TreeId>::default();
    let mut steps = vec![Visit::Enter(root, Holder::Owned)];
    while let Some(step) = steps.pop() {
        match step {
            Visit::Enter(node, holder) => {
                if let Some(&id) =
                    shared.get(&(node as *const T)).filter(|_| holder != Holder::Owned)
                {
                    ids.push(id);
                    continue;
                }
                steps.push(Visit::Leave(node, holder, ids.len()));
                let first = steps.len();
                node.__children(&mut |child, holder| steps.push(Visit::Enter(child, holder)));
                steps[first..].reverse();
            }
            Visit::Leave(node, holder, first) => {
                let id = TreeId(nodes.len());
                let mut children = ids.drain(first..);
                nodes.push(node.__flatten(&mut || children.next().unwrap_or(id)));
                drop(children);
                ids.push(id);
                if holder != Holder::Owned {
                    shared.insert(node, id);
                }
            }
        }
    }
    nodes
}
