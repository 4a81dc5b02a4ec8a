//! The graphs that the rules must lower: the ready nodes, within what x86 needs, and six more.

use graph_ir::Type::{I32, I64};
use graph_ir::nodes::*;
use graph_ir::{Graph, GraphNode, NodeId, Type};
use match_verify::graph::{Ready, run_with};
use match_verify::{Model, State, Term, Witness};

use super::{MODULE, wat};
use crate::nodes::*;

pub struct Graphs;

fn append(graph: &mut Graph, node: impl GraphNode) -> Option<NodeId> {
    graph.append(graph.entry(), node).ok()
}

/// Whether the front end could build this ready node, or one that differs only in taking an `i64`.
fn is_in_use(graph: &Graph, id: NodeId) -> bool {
    let extends = |node: &ExtendNode| node.from < Width::of(node.ty);
    graph.get(id).is_none_or(extends)
        && graph.get(id).is_none_or(|node: &BitcastNode| graph.type_of(node.x) != Some(node.ty))
        && graph.get(id).is_none_or(|node: &SwitchNode| graph.type_of(node.index) == Some(I32))
        && graph.get(id).is_none_or(|node: &TrapNode| node.code == TrapCode::Unreachable)
}

fn access(ty: Type, w: &mut Witness<'_, Graph, Type>) -> Option<(Width, u32, NodeId)> {
    let widths = [Width::W64, Width::W32, Width::W16, Width::W8];
    let widths = &widths[usize::from(Width::of(ty) == Width::W32)..];
    let width = w.pick(if ty.is_float() { &widths[..1] } else { widths })?;
    let (offset, pointer) =
        (w.integer("offset", 0..=OFFSET_LIMIT - 1)?, w.pick(&[I32, I32, I32, I64])?);
    Some((width, offset, w.input(pointer)?))
}

/// An imported global of this type, or one of the module's own.
fn global(ty: Type, w: &mut Witness<'_, Graph, Type>) -> Option<u32> {
    let nth = Ready::TYPES.iter().position(|&other| other == ty)? as u32;
    w.pick(&[MODULE.imported_globals() as u32 + nth, nth])
}

impl Model for Graphs {
    type Ir = Graph;
    type Type = Type;

    const TYPES: &'static [Type] = Ready::TYPES;

    fn parameter(&self, graph: &mut Graph, ty: Type, name: &str) -> Option<NodeId> {
        Ready.parameter(graph, ty, name)
    }

    fn node(&self, class: &str, ty: Type, w: &mut Witness<'_, Graph, Type>) -> Option<NodeId> {
        macro_rules! add {
            ($node:expr) => {{
                let node = $node;
                append(w.graph(), node)
            }};
        }
        match (class, ty) {
            ("Load", _) => {
                let (width, offset, address) = access(ty, w)?;
                add!(LoadNode { ty, width, signed: w.pick(&[false, true])?, offset, address })
            }
            ("Store", _) => {
                let (width, offset, address) = access(ty, w)?;
                add!(StoreNode { ty, width, offset, address, value: w.input(ty)? })
            }
            ("Eqz", I32) => {
                let operand = w.pick(&[I32, I64])?;
                add!(EqzNode { ty, x: w.input(operand)? })
            }
            ("GlobalGet", _) => add!(GlobalGetNode { ty, global: global(ty, w)? }),
            ("GlobalSet", _) => add!(GlobalSetNode { global: global(ty, w)?, value: w.input(ty)? }),
            ("MemorySize", I32) => add!(MemorySizeNode { ty }),
            ("FunctionRef", I64) => add!(FunctionRefNode { ty, function: w.pick(&wat::CALLEES)? }),
            ("TableFunction", I64) => {
                let (table, signature) = (w.pick(&[0, 1])?, w.pick(&[0, 1])?);
                add!(TableFunctionNode { ty, table, signature, index: w.input(I32)? })
            }
            ("Call", _) => {
                let function = w.pick(&wat::CALLEES)?;
                add!(CallNode { function, args: w.inputs(Self::TYPES)?, results: vec![ty] })
            }
            ("CallIndirect", _) => {
                // No number is a function, so the value that the witness offers is left unused.
                w.input(I64)?;
                let callee = add!(FunctionRefNode { ty: I64, function: w.pick(&wat::CALLEES)? })?;
                add!(CallIndirectNode { callee, args: w.inputs(Self::TYPES)?, results: vec![ty] })
            }
            _ => Ready.node(class, ty, w).filter(|&id| is_in_use(w.graph(), id)),
        }
    }

    /// Returns the outputs. A function among them is called, and after a call memory is read.
    fn finish(&self, graph: &mut Graph, outputs: &[NodeId]) -> Option<()> {
        if graph.terminator(graph.entry()).is_some() {
            return Ready.finish(graph, outputs);
        }
        let mut values = outputs.to_vec();
        for value in &mut values {
            let signature = graph.get::<TableFunctionNode>(*value).map(|node| node.signature);
            if signature.is_some() || graph.get::<FunctionRefNode>(*value).is_some() {
                let results = vec![if signature == Some(1) { I64 } else { I32 }];
                *value = append(graph, CallIndirectNode { callee: *value, args: vec![], results })?;
            }
        }
        if graph.all_nodes().any(|id| wat::call(graph, id).is_some()) {
            let address = append(graph, ConstNode::new(I32, 0))?;
            let load = LoadNode { ty: I64, width: Width::W64, signed: false, offset: 0, address };
            values.push(append(graph, load)?);
        }
        append(graph, ReturnNode { values }).map(drop)
    }

    fn run<'t>(&self, graph: &Graph, state: &mut State<'t>) -> Option<Vec<Term<'t>>> {
        let own = |global: u32| {
            (global as usize >= MODULE.imported_globals()).then(|| format!("global {global}"))
        };
        run_with(graph, state, |id, inputs, state| {
            if let Some(get) = graph.get::<GlobalGetNode>(id) {
                return Some(vec![state.get(&own(get.global)?, Width::of(get.ty).bits())]);
            } else if let Some(set) = graph.get::<GlobalSetNode>(id) {
                state.set(&own(set.global)?, inputs[0]);
                return Some(Vec::new());
            } else if graph.get::<LoadNode>(id).is_some() || graph.get::<StoreNode>(id).is_some() {
                // An `i64` address is the sum of a pointer and an offset.
                state.assume(inputs[0].unsigned(64).lt_u(state.constant(64, 1_i64 << 33)));
            }
            graph.get::<EqzNode>(id).map(|_| vec![inputs[0].is(0).unsigned(32)])
        })
    }

    fn show(&self, graph: &Graph) -> String {
        Ready.show(graph)
    }

    fn results(&self, graph: &Graph, node: NodeId) -> Vec<NodeId> {
        Ready.results(graph, node)
    }

    fn check(&self, graph: &Graph) -> Result<(), String> {
        Ready.check(graph)
    }
}
