//! The same simplifier as a hand-written `match`, on the graph's own editing methods.
//!
//! One pass forwards simplifies each node until it stays, and one backwards removes dead nodes.

use graph_ir::nodes::*;
use graph_ir::{Graph, GraphError, NodeId};
use match_runtime::{Effect, Ir, Node};
use shapes::Op;

use super::arithmetic::{OPERATIONS, exponent, fold};
use crate::opcodes::Opcodes;

enum Simpler {
    Value(NodeId),
    Constant(ConstNode),
    Sum(NodeId, ConstNode),
    Shift(NodeId, ConstNode),
}

pub struct ByHand {
    opcodes: Opcodes,
    /// The nodes that the first pass has left, in program order.
    kept: Vec<NodeId>,
}

impl ByHand {
    pub fn new() -> Self {
        Self { opcodes: Opcodes::new(), kept: Vec::new() }
    }

    pub fn simplify(&mut self, graph: &mut Graph) -> Result<(), GraphError> {
        for block in 0..graph.blocks(graph.root()).len() {
            let mut next = graph.nodes(graph.blocks(graph.root())[block]).next();
            while let Some(node) = next {
                next = graph.next(node);
                self.settle(graph, node)?;
            }
        }
        for node in self.kept.drain(..).rev() {
            let is_unused = || graph.results_of(node).all(|result| graph.use_count(result) == 0);
            if graph.effect(node) == Effect::Pure && is_unused() {
                graph.force_remove(node)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn settle(&mut self, graph: &mut Graph, mut node: NodeId) -> Result<(), GraphError> {
        while let Some(simpler) = self.simpler(graph, node) {
            let new = match simpler {
                Simpler::Value(value) => value,
                Simpler::Constant(k) => graph.insert_before(node, k)?,
                Simpler::Sum(x, k) | Simpler::Shift(x, k) => {
                    let (ty, y) = (k.ty, graph.insert_before(node, k)?);
                    self.kept.push(y);
                    match simpler {
                        Simpler::Sum(..) => graph.insert_before(node, AddNode { ty, x, y })?,
                        _ => graph.insert_before(node, ShlNode { ty, x, y })?,
                    }
                }
            };
            graph.replace_all_uses(node, new)?;
            graph.force_remove(node)?;
            if matches!(simpler, Simpler::Value(_)) {
                return Ok(());
            }
            node = new;
        }
        self.kept.push(node);
        Ok(())
    }

    #[inline]
    fn simpler(&self, graph: &Graph, node: NodeId) -> Option<Simpler> {
        let op = Some(self.opcodes.of(graph, node)).filter(|op| OPERATIONS.contains(op))?;
        let (x, y) = inputs(graph, node)?;
        let (x, k_id, k) = match (self.constant(graph, x), self.constant(graph, y)) {
            (Some(a), Some(b)) => return Some(Simpler::Constant(fold(op, a, b))),
            (None, Some(k)) => (x, y, k),
            (Some(k), None) if op.swaps() => (y, x, k),
            _ => {
                return match op {
                    Op::And | Op::Or if x == y => Some(Simpler::Value(x)),
                    Op::Sub | Op::Xor if x == y => {
                        Some(Simpler::Constant(ConstNode::new(graph.type_of(x)?, 0)))
                    }
                    Op::Sub => self.other_term(graph, x, y).map(Simpler::Value),
                    _ => None,
                };
            }
        };
        match (op, k.value) {
            (Op::Mul | Op::And, 0) => Some(Simpler::Value(k_id)),
            (_, 0) | (Op::Mul, 1) | (Op::And, -1) => Some(Simpler::Value(x)),
            (Op::Mul, _) => exponent(k).map(|count| Simpler::Shift(x, count)),
            (Op::Sub, value) => Some(match self.other_term(graph, x, k_id) {
                Some(term) => Simpler::Value(term),
                None => Simpler::Sum(x, ConstNode::new(k.ty, value.wrapping_neg())),
            }),
            (Op::Add, _) => self.terms(graph, x)?.into_iter().find_map(|(x, a)| {
                Some(Simpler::Sum(x, fold(Op::Add, self.constant(graph, a)?, k)))
            }),
            _ => None,
        }
    }

    #[inline]
    fn constant<'g>(&self, graph: &'g Graph, id: NodeId) -> Option<&'g ConstNode> {
        (self.opcodes.of(graph, id) == Op::Const).then(|| graph.get(id))?
    }

    /// The inputs of a sum, in both orders.
    #[inline]
    fn terms(&self, graph: &Graph, sum: NodeId) -> Option<[(NodeId, NodeId); 2]> {
        let (x, y) = (self.opcodes.of(graph, sum) == Op::Add).then(|| inputs(graph, sum))??;
        Some([(x, y), (y, x)])
    }

    #[inline]
    fn other_term(&self, graph: &Graph, sum: NodeId, term: NodeId) -> Option<NodeId> {
        self.terms(graph, sum)?.into_iter().find(|&(_, y)| y == term).map(|(x, _)| x)
    }
}

#[inline]
pub fn inputs(graph: &Graph, id: NodeId) -> Option<(NodeId, NodeId)> {
    let node = graph.node(id)?;
    node.edge(0, 0).zip(node.edge(1, 0))
}
