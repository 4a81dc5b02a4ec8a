//! What the graph reads from the names and types of a node's fields.

use std::any::Any;

use match_runtime::reflect::Reflect;
use match_runtime::{Field, FieldKind, NodeClass};

use super::Graph;
use crate::nodes::{CmpNode, FCmpNode, FConstNode};
use crate::{BlockId, NodeId, RegionId, Type};

/// A region in a field of this name gives one value, not its owner's results, and makes the owner
/// a loop.
pub(crate) const CONDITION: &str = "condition";

/// The fields of one kind, with their numbers.
fn fields_of_kind(
    class: &NodeClass,
    kind: FieldKind,
) -> impl Iterator<Item = (usize, &'static Field)> {
    class.fields().iter().enumerate().filter(move |(_, field)| field.kind() == kind)
}

/// Every `T` in the node's fields of one kind, with its field.
fn fields_holding<T: Any + Copy>(
    node: &dyn Reflect,
    kind: FieldKind,
) -> impl Iterator<Item = (&'static Field, T)> {
    let schema = node.schema();
    fields_of_kind(schema.class(), kind)
        .filter(|&(index, _)| schema.holds::<T>(index))
        .flat_map(|(index, field)| node.items::<T>(index).map(move |item| (field, *item)))
}

pub(crate) fn regions_in(node: &dyn Reflect) -> impl Iterator<Item = (&'static Field, RegionId)> {
    fields_holding(node, FieldKind::Region)
}

fn types_in<'a>(node: &'a dyn Reflect, name: &str) -> Option<impl Iterator<Item = Type> + use<'a>> {
    let schema = node.schema();
    let field = schema.class().fields().iter().position(|field| field.name() == name)?;
    schema.holds::<Type>(field).then(|| node.items(field).copied())
}

/// The class says how many results there are, or else the field `results` does.
pub(super) fn result_count(node: &dyn Reflect) -> usize {
    let listed = || types_in(node, "results").map(Iterator::count);
    node.schema().class().results().or_else(listed).unwrap_or(1)
}

/// The types of as many of the first results as are known.
pub(super) fn result_types(node: &dyn Reflect) -> impl Iterator<Item = Type> {
    let any = node.upcast();
    let special = if any.is::<CmpNode>() || any.is::<FCmpNode>() {
        Some(Type::I32)
    } else {
        any.downcast_ref::<FConstNode>().map(|constant| constant.value.ty())
    };
    let declared = || types_in(node, "results").or_else(|| types_in(node, "ty"));
    special.into_iter().chain(special.is_none().then(declared).flatten().into_iter().flatten())
}

impl Graph {
    /// The blocks that `node` may go on to: the [`BlockId`]s among its fields.
    pub fn successors(&self, node: NodeId) -> impl Iterator<Item = BlockId> {
        self.targets(node).map(|(_, block)| block)
    }

    pub(crate) fn targets(&self, node: NodeId) -> impl Iterator<Item = (&'static Field, BlockId)> {
        self.reflect(node).into_iter().flat_map(|node| fields_holding(node, FieldKind::Data))
    }

    /// The regions that `node` owns, in the order of its fields.
    pub fn regions_of(&self, node: NodeId) -> impl Iterator<Item = RegionId> {
        self.owned_regions(node).map(|(_, region)| region)
    }

    pub(crate) fn owned_regions(
        &self,
        node: NodeId,
    ) -> impl Iterator<Item = (&'static Field, RegionId)> {
        let owner = self.data(node).filter(|data| data.owns_regions);
        // A node that is being replaced may have lost some to its replacement.
        let named = owner.into_iter().flat_map(|data| regions_in(&*data.node));
        named.filter(move |&(_, region)| self.owner(region) == Some(node))
    }

    /// The positions of the inputs that become the parameters of the block or region in `target`.
    ///
    /// For a field `then`, `then_block` or `then_region` they are the list `then_args`, or else the
    /// list `args`. Without either, a block gets nothing and a region gets every input.
    pub(crate) fn argument_positions(
        &self,
        node: NodeId,
        target: &Field,
    ) -> std::ops::Range<usize> {
        let Some(data) = self.data(node) else { return 0..0 };
        let (edges, uses) = (data.node.schema().class().edges(), self.uses_in(&data.inputs));
        let name = target.name();
        let stem = name.strip_suffix("_block").or(name.strip_suffix("_region")).unwrap_or(name);
        let is_own = |edge: &Field| {
            edge.name().strip_suffix("_args").is_some_and(|own| own == stem || own == name)
        };
        let shared = || edges.iter().position(|edge| edge.name() == "args");
        match edges.iter().position(is_own).or_else(shared) {
            Some(slot) => {
                let start = |slot| uses.partition_point(|entry| (entry.slot as usize) < slot);
                start(slot)..start(slot + 1)
            }
            None if target.kind() == FieldKind::Region => 0..uses.len(),
            None => 0..0,
        }
    }

    /// The values at [`Graph::argument_positions`].
    pub(crate) fn arguments(
        &self,
        node: NodeId,
        target: &Field,
    ) -> impl ExactSizeIterator<Item = NodeId> {
        self.input_uses(node)[self.argument_positions(node, target)].iter().map(|entry| entry.value)
    }
}
