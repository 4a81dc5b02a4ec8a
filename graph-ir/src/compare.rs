//! Structural comparison: the same nodes in the same order, whatever their ids and labels.

use match_runtime::FieldKind;

use crate::fragment::Renaming;
use crate::graph::{Walk, WalkEvent};
use crate::{BlockId, Graph, GraphError, NodeId, RegionId};

impl Graph {
    /// Whether two graphs are equal but for their ids, labels and names.
    ///
    /// It fails if a data field is neither `PartialEq` nor `Data`.
    pub fn same_as(&self, other: &Self) -> Result<bool, GraphError> {
        self.same_region(self.root(), other, other.root())
    }

    /// Whether a region equals one of `other`, which may be this graph.
    pub fn same_region(
        &self,
        own: RegionId,
        other: &Self,
        theirs: RegionId,
    ) -> Result<bool, GraphError> {
        self.check_region(own)?;
        other.check_region(theirs)?;
        Comparison::run([self, other], || [self.walk(own), other.walk(theirs)])
    }

    /// Whether two nodes have the same class, data, inputs and predecessors by ordering edges, and
    /// equal regions.
    pub fn same_node(&self, a: NodeId, b: NodeId) -> Result<bool, GraphError> {
        self.place_before(a)?;
        self.place_before(b)?;
        Comparison::run([self, self], || [self.walk_node(a), self.walk_node(b)])
    }
}

struct Comparison<'g> {
    left: &'g Graph,
    right: &'g Graph,
    renaming: Renaming,
}

impl<'g> Comparison<'g> {
    /// Pairs up the ids in a first walk, so that the second can follow edges that point ahead.
    fn run(
        [left, right]: [&'g Graph; 2],
        walks: impl Fn() -> [Walk<'g>; 2],
    ) -> Result<bool, GraphError> {
        let mut comparison = Self { left, right, renaming: Renaming::default() };
        // Both walks are balanced, so one cannot be a proper prefix of the other.
        let steps = || {
            let [left, right] = walks();
            left.zip(right)
        };
        if !steps().all(|pair| comparison.pair_up(pair)) {
            return Ok(false);
        }
        for pair in steps() {
            let is_same = match pair {
                (WalkEvent::Node(a), WalkEvent::Node(b)) => {
                    comparison.same_edges(a, b) && comparison.same_fields(a, b)?
                }
                (WalkEvent::EndRegion(a), WalkEvent::EndRegion(b)) => {
                    comparison.renamed(left.region_results(a)).eq(right.region_results(b))
                }
                _ => true,
            };
            if !is_same {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn pair_up(&mut self, pair: (WalkEvent, WalkEvent)) -> bool {
        let Self { left, right, renaming } = self;
        match pair {
            (WalkEvent::Block(a), WalkEvent::Block(b)) => {
                renaming.blocks.insert(a, b);
                let (a, b) = (left.parameters(a), right.parameters(b));
                renaming.values.extend(a.iter().copied().zip(b.iter().copied()));
                a.iter().map(|&id| left.type_of(id)).eq(b.iter().map(|&id| right.type_of(id)))
            }
            (WalkEvent::Node(a), WalkEvent::Node(b)) => {
                renaming.values.extend(left.ids_of(a).zip(right.ids_of(b)));
                left.class(a) == right.class(b) && left.raised_effect(a) == right.raised_effect(b)
            }
            (a, b) => std::mem::discriminant(&a) == std::mem::discriminant(&b),
        }
    }

    fn renamed(&self, ids: impl Iterator<Item = NodeId>) -> impl Iterator<Item = NodeId> {
        ids.map(|id| self.renaming.value(id))
    }

    fn same_edges(&self, a: NodeId, b: NodeId) -> bool {
        let Self { left, right, renaming } = self;
        let mut before: Vec<_> = self.renamed(left.ordered_before(a)).collect();
        before.sort_unstable();
        let edges =
            left.edges(a).map(|edge| (edge.index, edge.field.slot(), renaming.value(edge.value)));
        edges.eq(right.edges(b).map(|edge| (edge.index, edge.field.slot(), edge.value)))
            && before.into_iter().eq(right.ordered_before(b))
    }

    fn same_fields(&self, a: NodeId, b: NodeId) -> Result<bool, GraphError> {
        let (Some(a), Some(b)) = (self.left.reflect(a), self.right.reflect(b)) else {
            return Ok(false);
        };
        for (index, field) in a.schema().class().fields().iter().enumerate() {
            let is_same = match field.kind() {
                FieldKind::Region => {
                    a.items::<RegionId>(index).count() == b.items::<RegionId>(index).count()
                }
                FieldKind::Data if a.schema().holds::<BlockId>(index) => {
                    let targets = a.items(index).map(|&block| self.renaming.block(block));
                    targets.eq(b.items(index).copied())
                }
                FieldKind::Data => a.same_field(b, index)?,
                _ => true,
            };
            if !is_same {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
