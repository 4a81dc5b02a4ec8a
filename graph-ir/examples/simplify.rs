//! An algebraic simplifier with constant folding, for the ready integer nodes.

use graph_ir::nodes::*;
use graph_ir::{Graph, NodeId, Type};
use match_runtime::{Backend, Patch, match_backend, match_rule, match_rules, node_group};

/// The operations that [`fold`] computes.
#[node_group(fields(ty: Type))]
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

fn fold(op: &AluNode, a: i64, b: i64) -> ConstNode {
    let value = match op.kind {
        Alu::Add => a.wrapping_add(b),
        Alu::Sub => a.wrapping_sub(b),
        Alu::Mul => a.wrapping_mul(b),
        Alu::And => a & b,
        Alu::Or => a | b,
        Alu::Xor => a ^ b,
        Alu::Shl => a << (b as u32 % Width::of(op.ty).bits()),
    };
    ConstNode::new(op.ty, value)
}

/// The `n` for which the constant is 2ⁿ, as an unsigned number of its width.
fn exponent(k: &ConstNode) -> Option<ConstNode> {
    let bits = k.value as u64 & u64::MAX >> (64 - Width::of(k.ty).bits());
    bits.is_power_of_two().then(|| ConstNode::new(k.ty, bits.ilog2().into()))
}

pub struct Simplify;

#[match_backend]
impl Backend for Simplify {
    type Ir = Graph;
    type Value = NodeId;
}

#[match_rules]
impl Simplify {
    #[match_rule("(Alu=op Const=a Const=b)", priority = 2)]
    fn constants(
        &mut self,
        op: &AluNode,
        a: &ConstNode,
        b: &ConstNode,
        patch: &mut Patch<Graph>,
    ) -> NodeId {
        patch.add(fold(op, a.value, b.value))
    }

    #[match_rule("(Add|Sub|Or|Xor|Shl x Const{value: 0})", priority = 1)]
    #[match_rule("(Mul|DivS|DivU x Const{value: 1})", priority = 1)]
    #[match_rule("(And x Const{value: -1})", priority = 1)]
    #[match_rule("(And|Or x x)")]
    #[match_rule("(Sub (Add x y) y)")]
    #[match_rule("(Select _ x x)")]
    #[match_rule("(Select Const{value: 0} _ x)")]
    #[match_rule("(Select Const=k x _)", when = k.value != 0)]
    fn identity(&mut self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(Mul|And _ Const{value: 0}=zero)", priority = 1)]
    fn absorb(&mut self, zero_id: NodeId) -> NodeId {
        zero_id
    }

    #[match_rule("(Alu{kind: Alu::Sub | Alu::Xor}=op x x)")]
    fn cancel(&mut self, op: &AluNode, patch: &mut Patch<Graph>) -> NodeId {
        patch.add(ConstNode::new(op.ty, 0))
    }

    // The next two gather the constants of a sum at its top.

    #[match_rule("(Sub x Const=k)")]
    fn negate(&mut self, x: NodeId, k: &ConstNode, patch: &mut Patch<Graph>) -> NodeId {
        let y = patch.add(ConstNode::new(k.ty, k.value.wrapping_neg()));
        patch.add(AddNode { ty: k.ty, x, y })
    }

    #[match_rule("(Add (Add x Const=a) Const=b)")]
    fn gather(
        &mut self,
        x: NodeId,
        a: &ConstNode,
        b: &ConstNode,
        patch: &mut Patch<Graph>,
    ) -> NodeId {
        let y = patch.add(ConstNode::new(a.ty, a.value.wrapping_add(b.value)));
        patch.add(AddNode { ty: a.ty, x, y })
    }

    #[match_rule("(Mul x Const=k)", when = let Some(n) = exponent(k))]
    fn shift_left(&mut self, x: NodeId, n: ConstNode, patch: &mut Patch<Graph>) -> NodeId {
        let y = patch.add(n);
        patch.add(ShlNode { ty: n.ty, x, y })
    }

    /// The divisor is not zero, so no trap is lost.
    #[match_rule("(DivU x Const=k)", when = let Some(n) = exponent(k))]
    fn shift_right(&mut self, x: NodeId, n: ConstNode, patch: &mut Patch<Graph>) -> NodeId {
        let y = patch.add(n);
        patch.add(ShrUNode { ty: n.ty, x, y })
    }

    #[match_rule("(Branch Const=k [..] [..])")]
    fn known_branch(&mut self, root: &BranchNode, k: &ConstNode, patch: &mut Patch<Graph>) {
        patch.add(match k.value {
            0 => JumpNode { target: root.else_block, args: root.else_args.clone() },
            _ => JumpNode { target: root.then_block, args: root.then_args.clone() },
        });
    }
}

/// `((x + 3) - 3) * (2 + 6) + (y ^ y)`
const INPUT: &str = "graph v1 {
  ^entry(%x: i32, %y: i32):
    %two = Const(ty: i32, value: 2)
    %three = Const(ty: i32, value: 3)
    %six = Const(ty: i32, value: 6)
    %more = Add(%x, %three, ty: i32)
    %less = Sub(%more, %three, ty: i32)
    %eight = Add(%two, %six, ty: i32)
    %product = Mul(%less, %eight, ty: i32)
    %nothing = Xor(%y, %y, ty: i32)
    %sum = Add(%product, %nothing, ty: i32)
    yield [%sum]
}";

const EXPECTED: &str = "graph v1 {
  ^entry(%x: i32, %y: i32):
    %three = Const(ty: i32, value: 3)
    %shifted = Shl(%x, %three, ty: i32)
    yield [%shifted]
}";

#[cfg_attr(test, test)]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut graph = Graph::parse(INPUT)?;
    println!("{graph}");
    let fired = Simplify::rules()?.rewrite(&mut graph, &mut Simplify)?;
    println!("{graph}\n{fired}");
    assert!(graph.same_as(&Graph::parse(EXPECTED)?)?);
    Ok(())
}
