//! Value numbering within a block.

use std::hash::{Hash, Hasher};

use match_runtime::reflect::Reflect;
use match_runtime::{Effect, FieldKind};
use rustc_hash::{FxHashMap, FxHasher};

use crate::{BlockId, Graph, NodeId};

#[derive(Debug, Default)]
pub struct Interner {
    /// For each value, the first pure node whose latest input it is. Most nodes end up here, next
    /// to recent entries, so that a huge block does not cost a cache miss for each.
    by_input: Vec<Option<NodeId>>,
    /// The other pure nodes. One whose hash is taken has the next free key.
    by_hash: FxHashMap<u64, NodeId>,
    /// Nodes with a lower index are forgotten.
    floor: usize,
}

/// Where to remember a node that has no equal yet.
pub enum Vacancy {
    Input(usize),
    Hash(u64),
    Nowhere,
}

impl Interner {
    /// An equal node in `block`.
    pub fn find(
        &self,
        graph: &Graph,
        block: BlockId,
        node: &dyn Reflect,
    ) -> Result<NodeId, Vacancy> {
        let mut key = hash(block, node).ok_or(Vacancy::Nowhere)?;
        let is_same = |other| graph.block_of(other) == Some(block) && is_equal(graph, other, node);
        // One whose effect was raised since gives up its entry.
        let reuse = |other, vacancy| {
            if graph.effect(other) == Effect::Pure { Ok(other) } else { Err(vacancy) }
        };
        if let Some(input) = latest_input(node).filter(|&input| input < graph.id_bound()) {
            match self.by_input.get(input).copied().flatten().filter(|id| id.index() >= self.floor)
            {
                Some(other) if is_same(other) => return reuse(other, Vacancy::Input(input)),
                Some(_) => {}
                None => return Err(Vacancy::Input(input)),
            }
        }
        while let Some(&other) = self.by_hash.get(&key) {
            if is_same(other) {
                return reuse(other, Vacancy::Hash(key));
            }
            key = key.wrapping_add(1);
        }
        Err(Vacancy::Hash(key))
    }

    pub fn remember(&mut self, vacancy: Vacancy, node: NodeId) {
        match vacancy {
            Vacancy::Input(input) => {
                self.by_input.resize(self.by_input.len().max(input + 1), None);
                self.by_input[input] = Some(node);
            }
            Vacancy::Hash(key) => drop(self.by_hash.insert(key, node)),
            Vacancy::Nowhere => {}
        }
    }

    /// Forgets the nodes that `graph` has so far.
    pub fn forget(&mut self, graph: &Graph) {
        (self.by_hash, self.floor) = (FxHashMap::default(), graph.id_bound());
    }
}

fn latest_input(node: &dyn Reflect) -> Option<usize> {
    let mut latest = None;
    node.visit_edges(&mut |_, id| {
        latest = latest.max(id.downcast_ref().copied().map(NodeId::index))
    });
    latest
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
