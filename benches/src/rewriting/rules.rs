//! The simplifier as rules.

use match_runtime::{Backend, Patch, match_backend, match_rule, match_rules};
use plain_ir::code::log2;
use plain_ir::ir::*;

use super::arithmetic::{Alu, AluNode};
use super::editable::Editable;

pub struct Simplify;

#[match_backend]
impl Backend for Simplify {
    type Ir = Editable;
    type Value = Id;
}

type Changes<'a> = Patch<'a, Editable>;

#[match_rules]
impl Simplify {
    #[match_rule("(Alu Const=a Const=b)", priority = 2)]
    fn fold(&mut self, root: &AluNode, a: &ConstNode, b: &ConstNode, patch: &mut Changes) -> Id {
        patch.add(Op::Const { ty: root.ty, value: root.kind.fold(root.ty, a.value, b.value) })
    }

    #[match_rule("(Add|Sub|Or|Xor|Shl x Const{value: 0})", priority = 1)]
    #[match_rule("(Mul x Const{value: 1})", priority = 1)]
    #[match_rule("(And x Const{value: -1})", priority = 1)]
    #[match_rule("(Mul|And _ Const{value: 0}=x)", priority = 1)]
    #[match_rule("(And|Or x x)")]
    #[match_rule("(Sub (Add x y) y)")]
    fn keep(&mut self, x_id: Id) -> Id {
        x_id
    }

    #[match_rule("(Sub x x)")]
    fn difference(&mut self, root: &SubNode, patch: &mut Changes) -> Id {
        patch.add(Op::Const { ty: root.ty, value: 0 })
    }

    #[match_rule("(Xor x x)")]
    fn cancel(&mut self, root: &XorNode, patch: &mut Changes) -> Id {
        patch.add(Op::Const { ty: root.ty, value: 0 })
    }

    #[match_rule("(Sub x Const=k)")]
    fn negate(&mut self, x: Id, k: &ConstNode, patch: &mut Changes) -> Id {
        let y = patch.add(Op::Const { ty: k.ty, value: Alu::Sub.fold(k.ty, 0, k.value) });
        patch.add(Op::Add { ty: k.ty, x, y })
    }

    #[match_rule("(Add (Add x Const=a) Const=b)")]
    fn gather(&mut self, x: Id, a: &ConstNode, b: &ConstNode, patch: &mut Changes) -> Id {
        let y = patch.add(Op::Const { ty: a.ty, value: Alu::Add.fold(a.ty, a.value, b.value) });
        patch.add(Op::Add { ty: a.ty, x, y })
    }

    #[match_rule("(Mul x Const=k)", when = let Some(count) = log2(k.value))]
    fn shift(&mut self, x: Id, k: &ConstNode, count: i32, patch: &mut Changes) -> Id {
        let y = patch.add(Op::Const { ty: k.ty, value: count.into() });
        patch.add(Op::Shl { ty: k.ty, x, y })
    }
}
