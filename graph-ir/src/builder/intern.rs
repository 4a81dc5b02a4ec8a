//! Value numbering within a block.

use std::hash::{Hash, Hasher};

use match_runtime::reflect::Reflect;
use match_runtime::{Effect, FieldKind};
use rustc_hash::{FxHashMap, FxHasher};

use crate::{BlockId, Graph, NodeId};

/// Pure nodes by a hash of their block and fields. One that collides takes the next free key.
#[derive(Debug, Default)]
pub struct Interner(FxHashMap<u64, NodeId>);

impl Interner {
    /// An equal node in `block`, or else the key for this one if it may be merged later.
    pub fn find(
        &self,
        graph: &Graph,
        block: BlockId,
        node: &dyn Reflect,
    ) -> Result<NodeId, Option<u64>> {
        let mut key = hash(block, node).ok_or(None)?;
        while let Some(&other) = self.0.get(&key) {
            if graph.block_of(other) == Some(block) && is_equal(graph, other, node) {
                if graph.effect(other) != Effect::Pure {
                    break;
                }
                return Ok(other);
            }
            key = key.wrapping_add(1);
        }
        Err(Some(key))
    }

    pub fn remember(&mut self, key: Option<u64>, node: NodeId) {
        self.0.extend(key.map(|key| (key, node)));
    }
}

fn hash(block: BlockId, node: &dyn Reflect) -> Option<u64> {
    let class = node.schema().class();
    if class.effect() != Effect::Pure {
        return None;
    }
    let mut state = FxHasher::default();
    (block, class).hash(&mut state);
    for (index, field) in class.fields().iter().enumerate() {
        if field.kind() == FieldKind::Region {
            return None;
        }
        node.hash_field(index, &mut state).ok()?;
    }
    Some(state.finish())
}

fn is_equal(graph: &Graph, other: NodeId, node: &dyn Reflect) -> bool {
    let mut fields = 0..node.schema().class().fields().len();
    graph.reflect(other).is_some_and(|other| {
        other.schema().class() == node.schema().class()
            && fields.all(|field| node.same_field(other, field) == Ok(true))
    })
}
