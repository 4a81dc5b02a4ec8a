//! Changing edges, order and annotations.
//!
//! Ids are checked here. Dominance and program order are left to the verifier, since a series of
//! edits may pass through states that break them.

use match_runtime::Effect;
use match_runtime::reflect::Reflect;

use super::{Graph, Input};
use crate::{GraphError, NodeId, RegionId};

impl Graph {
    /// Names the graph.
    pub fn set_name(&mut self, name: impl Into<String>) {
        self.name = name.into();
    }

    /// Gives the graph alias classes: `domains` answers for [`Ir::domains`](match_runtime::Ir::domains).
    ///
    /// Graph text does not hold the function, so set it again after parsing.
    pub fn set_domains(&mut self, domains: fn(&Graph, NodeId) -> u64) {
        self.domains = Some(domains);
    }

    /// Attaches any text to a node or a value, for printing.
    pub fn set_label(&mut self, id: NodeId, label: impl Into<String>) -> Result<(), GraphError> {
        if !self.contains(id) {
            return Err(GraphError::UnknownId(id));
        }
        self.labels.insert(id, label.into());
        Ok(())
    }

    /// Raises the effect of one node above its class's, as for a volatile load.
    pub fn raise_effect(&mut self, node: NodeId, effect: Effect) -> Result<(), GraphError> {
        self.require_node(node)?;
        if let Some(data) = self.data_mut(node) {
            data.raised = data.raised.max(effect);
        }
        self.spread_effect(node, effect);
        Ok(())
    }

    /// Sets what a region gives. The root's results are the graph's.
    pub fn set_results(&mut self, region: RegionId, values: &[NodeId]) -> Result<(), GraphError> {
        self.check_region(region)?;
        values.iter().try_for_each(|&value| self.require_value(value))?;
        self.room_for_uses(values.len())?;
        self.define_region_results(region, values);
        Ok(())
    }

    /// [`Graph::set_results`] for ids that may be only reserved.
    pub(crate) fn define_region_results(&mut self, region: RegionId, values: &[NodeId]) {
        let start = self.uses.len() as u32;
        let Some(data) = self.region_data_mut(region) else { return };
        let old = std::mem::replace(&mut data.results, start..start + values.len() as u32);
        old.for_each(|index| self.unlink_use(index));
        values.iter().for_each(|&value| self.push_use(value, NodeId::INVALID, 0));
    }

    /// Makes the input at `position` of [`Graph::inputs`] use `value`.
    pub fn set_input(
        &mut self,
        node: NodeId,
        position: usize,
        value: NodeId,
    ) -> Result<(), GraphError> {
        let inputs = self.require_node(node)?.inputs.clone();
        self.require_value(value)?;
        let index = { inputs }.nth(position).ok_or(GraphError::NoSuchInput(node, position))?;
        self.redirect_use(index, value);
        Ok(())
    }

    /// Makes every edge to `old`, and every region result that is `old`, use `new`.
    ///
    /// The inputs of `new`'s own node are spared, so that a value can be replaced by one that is
    /// computed from it.
    pub fn replace_all_uses(&mut self, old: NodeId, new: NodeId) -> Result<(), GraphError> {
        self.require_value(old)?;
        self.require_value(new)?;
        self.require_same_region(old, new)?;
        self.redirect_all_uses(old, new);
        Ok(())
    }

    pub(super) fn redirect_all_uses(&mut self, old: NodeId, new: NodeId) {
        let (spared, mut next) = (self.producer(new), self.first_use(old));
        while let Some(index) = next {
            next = self.next_use(index);
            if Some(self.uses[index as usize].user) != spared {
                self.redirect_use(index, new);
            }
        }
    }

    /// Changes an edge in all three places that hold it: the use lists, the record and the node.
    fn redirect_use(&mut self, index: u32, value: NodeId) {
        self.unlink_use(index);
        self.link_use(index, value);
        let entry = self.uses[index as usize];
        let position = self.data(entry.user).map(|data| (index - data.inputs.start) as usize);
        let Some(edge) = position.and_then(|at| self.edge_at(entry.user, at)) else { return };
        let inputs = &mut self.records[entry.user.index()].inputs;
        if let Some(first) = inputs.get_mut(entry.slot as usize).filter(|_| edge.index == 0) {
            *first = value;
        }
        if let Some(data) = self.data_mut(entry.user) {
            store_edge(&mut *data.node, edge);
        }
    }

    /// Moves a node to right before `anchor`, which is in the same region.
    pub fn move_before(&mut self, node: NodeId, anchor: NodeId) -> Result<(), GraphError> {
        self.require_node(node)?;
        let place = self.place_before(anchor)?;
        self.require_same_region(node, anchor)?;
        if node != anchor {
            self.unlink_node(node);
            self.link_node(node, place);
        }
        Ok(())
    }

    /// Adds an ordering edge, which keeps `first` before `second` although no data flows.
    ///
    /// It moves nothing: `first` must also be the earlier in program order.
    pub fn order(&mut self, first: NodeId, second: NodeId) -> Result<(), GraphError> {
        self.require_node(first)?;
        self.require_node(second)?;
        self.require_same_region(first, second)?;
        self.add_ordering(first, second);
        Ok(())
    }

    /// Removes an ordering edge, and says whether it was there.
    pub fn unorder(&mut self, first: NodeId, second: NodeId) -> bool {
        self.predecessors.remove(&(second, first));
        self.successors.remove(&(first, second))
    }

    pub(crate) fn add_ordering(&mut self, first: NodeId, second: NodeId) {
        self.successors.insert((first, second));
        self.predecessors.insert((second, first));
    }

    pub(super) fn require_same_region(&self, a: NodeId, b: NodeId) -> Result<(), GraphError> {
        let is_same = !self.has_regions() || self.region_of(a) == self.region_of(b);
        if is_same { Ok(()) } else { Err(GraphError::DifferentRegions(a, b)) }
    }
}

/// Writes `edge.value` into the node's own field: directly into a plain list, else by counting.
fn store_edge(node: &mut dyn Reflect, edge: Input) {
    let fields = node.schema().class().fields();
    let field = fields.iter().position(|field| field.slot() == edge.field.slot());
    if let Some(id) = field.and_then(|field| node.item_mut(field, edge.index)) {
        *id = edge.value;
        return;
    }
    let mut positions = 0..;
    node.visit_edges_mut(&mut |id| {
        if let (true, Some(id)) = (positions.next() == Some(edge.position), id.downcast_mut()) {
            *id = edge.value;
        }
    });
}
