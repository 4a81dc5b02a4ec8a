//! One function's graph, with the dense copies of it that the peers read.

use std::hint::black_box;

use graph_ir::{Graph, NodeId};
use match_runtime::Ir;
use shapes::{Inst, Op};

use crate::opcodes::Opcodes;

#[derive(Clone, Copy)]
pub struct Plain {
    pub op: Op,
    pub inputs: [u32; 3],
}

pub struct Function {
    pub graph: Graph,
    /// The nodes to match, in program order.
    pub nodes: Vec<NodeId>,
    /// The same as indices.
    pub indices: Vec<u32>,
    /// Every value by its index.
    pub plain: Vec<Plain>,
    pub insts: Vec<Inst>,
}

impl Function {
    pub fn new(graph: Graph, opcodes: &Opcodes) -> Self {
        let nodes: Vec<_> = graph.all_nodes().collect();
        let plain = (0..graph.id_bound()).map(NodeId::from_index).map(|id| {
            let mut inputs = graph.inputs(id).map(|input| input.index() as u32);
            Plain {
                op: opcodes.of(&graph, id),
                inputs: [(); 3].map(|()| inputs.next().unwrap_or(0)),
            }
        });
        let plain: Vec<_> = plain.collect();
        Self {
            graph,
            indices: nodes.iter().map(|node| node.index() as u32).collect(),
            insts: plain.iter().map(|node| Inst::new(node.op, node.inputs)).collect(),
            // Allocated as `indices` is, so that both sides read their lists at the same cost.
            nodes: nodes.to_vec(),
            plain,
        }
    }

    /// Brings what each side reads into the cache, as in a compiler that has just built it.
    pub fn warm(&self) {
        for (index, inst) in self.insts.iter().enumerate() {
            black_box((self.graph.tag(NodeId::from_index(index)), *inst));
        }
        for (node, index) in self.nodes.iter().zip(&self.indices) {
            black_box((*node, *index));
        }
    }
}
