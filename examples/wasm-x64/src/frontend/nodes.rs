//! The nodes that WebAssembly needs beyond `graph-ir`'s ready ones.

use graph_ir::nodes::StoreNode;
use graph_ir::{Graph, NodeId, Type};
use match_runtime::matchable_node;

/// The offset of every load and store is below this, so that a constant below it can be added and
/// the sum still fits a signed 32-bit displacement.
pub const OFFSET_LIMIT: u32 = 1 << 30;

/// Globals lie outside linear memory, so reading one may pass a store. A load may trap, and so
/// keeps all domains.
pub(crate) fn domains(graph: &Graph, node: NodeId) -> u64 {
    const MEMORY: u64 = 1;
    const GLOBALS: u64 = 2;
    match () {
        () if graph.get::<StoreNode>(node).is_some() => MEMORY,
        () if graph.get::<GlobalGetNode>(node).is_some() => GLOBALS,
        () => u64::MAX,
    }
}

/// Whether an integer or a reference is zero.
#[matchable_node(inputs(x))]
#[derive(Clone, Debug)]
pub struct EqzNode {
    /// Always `i32`.
    pub ty: Type,
    /// What is tested.
    pub x: NodeId,
}

/// The value of a global.
#[matchable_node(reads)]
#[derive(Clone, Debug)]
pub struct GlobalGetNode {
    /// The global's type.
    pub ty: Type,
    /// The global's index.
    pub global: u32,
}

/// Sets a global.
#[matchable_node(inputs(value), writes, results = 0)]
#[derive(Clone, Debug)]
pub struct GlobalSetNode {
    /// The global's index.
    pub global: u32,
    /// Its new value.
    pub value: NodeId,
}

/// The size of linear memory, in pages.
#[matchable_node(reads)]
#[derive(Clone, Debug)]
pub struct MemorySizeNode {
    /// Always `i32`.
    pub ty: Type,
}

/// A reference to a function.
#[matchable_node]
#[derive(Clone, Debug)]
pub struct FunctionRefNode {
    /// Always `i64`.
    pub ty: Type,
    /// The function's index.
    pub function: u32,
}

/// The function that an indirect call enters. Traps unless there is one of the right type.
#[matchable_node(inputs(index), writes)]
#[derive(Clone, Debug)]
pub struct TableFunctionNode {
    /// Always `i64`.
    pub ty: Type,
    /// The table's index.
    pub table: u32,
    /// The index of the type that the function must have.
    pub signature: u32,
    /// Its position in the table.
    pub index: NodeId,
}
