//! Drops a tree without recursion.

use super::TreeType;
use super::subtrees::{Detached, Part};

/// Drops a tree of any depth. Rust's own drop recurses, and overflows the stack on a deep one.
pub fn dismantle<T: TreeType>(root: T) {
    let leaf = first_leaf(&root).__flatten(&mut || super::TreeId(0));
    let mut detached = Detached { parts: vec![Part::Owned(root)], leaf };
    while let Some(part) = detached.parts.pop() {
        if let Some(mut node) = part.into_inner() {
            node.__detach(&mut detached);
        }
    }
}

fn first_leaf<T: TreeType>(mut node: &T) -> &T {
    loop {
        let mut first = None;
        node.__children(&mut |child, _| first = first.or(Some(child)));
        match first {
            Some(child) => node = child,
            None => return node,
        }
    }
}
