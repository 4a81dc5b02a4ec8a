//! The simplifier as rules.

use graph_ir::nodes::*;
use graph_ir::{Graph, NodeId};
use match_runtime::{Backend, Patch, match_backend, match_rule, match_rules, node_group};
use shapes::Op;

use super::arithmetic::{OPERATIONS, exponent, fold};

/// In the order of [`OPERATIONS`].
#[node_group]
#[derive(Clone, Copy)]
enum Alu {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
}

pub struct Simplify;

#[match_backend]
impl Backend for Simplify {
    type Ir = Graph;
    type Value = NodeId;
}

type Changes<'a> = Patch<'a, Graph>;

#[match_rules]
impl Simplify {
    #[match_rule("(Alu Const=a Const=b)", priority = 2)]
    fn fold(
        &mut self,
        root: &AluNode,
        a: &ConstNode,
        b: &ConstNode,
        patch: &mut Changes,
    ) -> NodeId {
        patch.add(fold(OPERATIONS[root.kind as usize], a, b))
    }

    #[match_rule("(Add|Sub|Or|Xor|Shl x Const{value: 0})", priority = 1)]
    #[match_rule("(Mul x Const{value: 1})", priority = 1)]
    #[match_rule("(And x Const{value: -1})", priority = 1)]
    #[match_rule("(Mul|And _ Const{value: 0}=x)", priority = 1)]
    #[match_rule("(And|Or x x)")]
    #[match_rule("(Sub (Add x y) y)")]
    fn keep(&mut self, x_id: NodeId) -> NodeId {
        x_id
    }

    #[match_rule("(Sub x x)")]
    fn difference(&mut self, root: &SubNode, patch: &mut Changes) -> NodeId {
        patch.add(ConstNode::new(root.ty, 0))
    }

    #[match_rule("(Xor x x)")]
    fn cancel(&mut self, root: &XorNode, patch: &mut Changes) -> NodeId {
        patch.add(ConstNode::new(root.ty, 0))
    }

    #[match_rule("(Sub x Const=k)")]
    fn negate(&mut self, x: NodeId, k: &ConstNode, patch: &mut Changes) -> NodeId {
        let y = patch.add(ConstNode::new(k.ty, k.value.wrapping_neg()));
        patch.add(AddNode { ty: k.ty, x, y })
    }

    #[match_rule("(Add (Add x Const=a) Const=b)")]
    fn gather(&mut self, x: NodeId, a: &ConstNode, b: &ConstNode, patch: &mut Changes) -> NodeId {
        let y = patch.add(fold(Op::Add, a, b));
        patch.add(AddNode { ty: a.ty, x, y })
    }

    #[match_rule("(Mul x Const=k)", when = let Some(count) = exponent(k))]
    fn shift(&mut self, x: NodeId, count: ConstNode, patch: &mut Changes) -> NodeId {
        let y = patch.add(count);
        patch.add(ShlNode { ty: count.ty, x, y })
    }
}
