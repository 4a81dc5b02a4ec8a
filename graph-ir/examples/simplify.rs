//! An algebraic simplifier with constant folding, for the ready integer nodes.

use graph_ir::nodes::*;
use graph_ir::{Graph, NodeId, Type};
use match_runtime::{Backend, Patch, build, match_backend, match_rule, match_rules, node_group};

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

fn fold(op: &AluNode, a: i64, b: i64) -> i64 {
    let value = match op.kind {
        Alu::Add => a.wrapping_add(b),
        Alu::Sub => a.wrapping_sub(b),
        Alu::Mul => a.wrapping_mul(b),
        Alu::And => a & b,
        Alu::Or => a | b,
        Alu::Xor => a ^ b,
        Alu::Shl => a << (b as u32 % Width::of(op.ty).bits()),
    };
    wrap(op.ty, value)
}

/// The value as a constant of that type holds it.
fn wrap(ty: Type, value: i64) -> i64 {
    ConstNode::new(ty, value).value
}

/// The `n` for which the constant is 2ⁿ, as an unsigned number of its width.
fn exponent(k: &ConstNode) -> Option<i64> {
    let bits = k.value as u64 & u64::MAX >> (64 - Width::of(k.ty).bits());
    bits.is_power_of_two().then(|| bits.ilog2().into())
}

type Changes<'a> = Patch<'a, Graph>;

pub struct Simplify;

#[match_backend]
impl Backend for Simplify {
    type Ir = Graph;
    type Value = NodeId;
}

#[match_rules]
impl Simplify {
    #[match_rule("(Alu=op Const=a Const=b)", priority = 2)]
    fn constants(&self, op: &AluNode, a: &ConstNode, b: &ConstNode, patch: &mut Changes) -> NodeId {
        build!(patch, Const { ty: op.ty, value: fold(op, a.value, b.value) })
    }

    #[match_rule("(Add|Sub|Or|Xor|Shl x Const{value: 0})", priority = 1)]
    #[match_rule("(Mul|DivS|DivU x Const{value: 1})", priority = 1)]
    #[match_rule("(And x Const{value: -1})", priority = 1)]
    #[match_rule("(And|Or x x)")]
    #[match_rule("(Sub (Add x y) y)")]
    #[match_rule("(Select _ x x)")]
    #[match_rule("(Select Const{value: 0} _ x)")]
    #[match_rule("(Select Const=k x _)", when = k.value != 0)]
    fn identity(&self, x: NodeId) -> NodeId {
        x
    }

    #[match_rule("(Mul|And _ Const{value: 0}=zero)", priority = 1)]
    fn absorb(&self, zero_id: NodeId) -> NodeId {
        zero_id
    }

    #[match_rule("(Alu{kind: Alu::Sub | Alu::Xor}=op x x)")]
    fn cancel(&self, op: &AluNode, patch: &mut Changes) -> NodeId {
        build!(patch, Const { ty: op.ty, value: 0 })
    }

    // The next two gather the constants of a sum at its top.

    #[match_rule("(Sub x Const=k)")]
    fn negate(&self, x: NodeId, k: &ConstNode, patch: &mut Changes) -> NodeId {
        build!(patch, (Add{ty: k.ty} x Const{ty: k.ty, value: wrap(k.ty, k.value.wrapping_neg())}))
    }

    #[match_rule("(Add (Add x Const=a) Const=b)")]
    fn gather(&self, x: NodeId, a: &ConstNode, b: &ConstNode, patch: &mut Changes) -> NodeId {
        let value = wrap(a.ty, a.value.wrapping_add(b.value));
        build!(patch, (Add{ty: a.ty} x Const{ty: a.ty, value}))
    }

    #[match_rule("(Mul x Const=k)", when = let Some(n) = exponent(k))]
    fn shift_left(&self, x: NodeId, k: &ConstNode, n: i64, patch: &mut Changes) -> NodeId {
        build!(patch, (Shl{ty: k.ty} x Const{ty: k.ty, value: n}))
    }

    /// The divisor is not zero, so no trap is lost.
    #[match_rule("(DivU x Const=k)", when = let Some(n) = exponent(k))]
    fn shift_right(&self, x: NodeId, k: &ConstNode, n: i64, patch: &mut Changes) -> NodeId {
        build!(patch, (ShrU{ty: k.ty} x Const{ty: k.ty, value: n}))
    }

    #[match_rule("(Branch Const=k [..] [..])")]
    fn known_branch(&self, root: &BranchNode, k: &ConstNode, patch: &mut Changes) {
        match k.value {
            0 => build!(patch, (Jump{target: root.else_block} root.else_args..)),
            _ => build!(patch, (Jump{target: root.then_block} root.then_args..)),
        };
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
