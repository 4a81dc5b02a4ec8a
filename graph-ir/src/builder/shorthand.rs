//! Short ways to push the common ready nodes. Each takes its type from its first value operand.

use super::Builder;
use crate::nodes::*;
use crate::{BlockId, Float, GraphError, NodeId, Type, Value};

macro_rules! binary {
    ($($method:ident $node:ident),*) => {$(
        #[doc = concat!("Pushes [`", stringify!($node), "`].")]
        pub fn $method(&mut self, x: NodeId, y: NodeId) -> NodeId {
            let ty = self.type_of(x);
            self.push($node { ty, x, y })
        }
    )*};
}

impl Builder {
    binary! {
        add AddNode, sub SubNode, mul MulNode, and AndNode, or OrNode, xor XorNode,
        shl ShlNode, shr_s ShrSNode, shr_u ShrUNode, rotl RotlNode, rotr RotrNode,
        div_s DivSNode, div_u DivUNode, rem_s RemSNode, rem_u RemUNode,
        fadd FAddNode, fsub FSubNode, fmul FMulNode, fdiv FDivNode
    }

    /// Pushes a [`ConstNode`] with the low bits of `value`.
    pub fn int(&mut self, ty: Type, value: i64) -> NodeId {
        self.push(ConstNode::new(ty, value))
    }

    /// Pushes a [`ConstNode`] or an [`FConstNode`] of the value's own type.
    pub fn constant(&mut self, value: impl Into<Value>) -> NodeId {
        match value.into() {
            Value::I32(value) => self.int(Type::I32, value.into()),
            Value::I64(value) => self.int(Type::I64, value),
            Value::F32(value) => self.push(FConstNode { value: Float::F32(value) }),
            Value::F64(value) => self.push(FConstNode { value: Float::F64(value) }),
        }
    }

    /// Pushes a [`CmpNode`].
    pub fn cmp(&mut self, cond: Cond, x: NodeId, y: NodeId) -> NodeId {
        let ty = self.type_of(x);
        self.push(CmpNode { ty, cond, x, y })
    }

    /// Pushes an [`FCmpNode`].
    pub fn fcmp(&mut self, cond: FCond, x: NodeId, y: NodeId) -> NodeId {
        let ty = self.type_of(x);
        self.push(FCmpNode { ty, cond, x, y })
    }

    /// Pushes a [`SelectNode`].
    pub fn select(&mut self, cond: NodeId, x: NodeId, y: NodeId) -> NodeId {
        let ty = self.type_of(x);
        self.push(SelectNode { ty, cond, x, y })
    }

    /// Pushes a [`LoadNode`] of a whole `ty`, without offset.
    pub fn load(&mut self, ty: Type, address: NodeId) -> NodeId {
        self.push(LoadNode { ty, width: Width::of(ty), signed: false, offset: 0, address })
    }

    /// Pushes a [`StoreNode`] of the whole value, without offset.
    pub fn store(&mut self, address: NodeId, value: NodeId) -> NodeId {
        let ty = self.type_of(value);
        self.push(StoreNode { ty, width: Width::of(ty), offset: 0, address, value })
    }

    /// Pushes a [`JumpNode`].
    pub fn jump(&mut self, target: BlockId, args: impl Into<Vec<NodeId>>) -> NodeId {
        self.push(JumpNode { target, args: args.into() })
    }

    /// Pushes a [`BranchNode`].
    pub fn branch(
        &mut self,
        cond: NodeId,
        (then_block, then_args): (BlockId, impl Into<Vec<NodeId>>),
        (else_block, else_args): (BlockId, impl Into<Vec<NodeId>>),
    ) -> NodeId {
        let (then_args, else_args) = (then_args.into(), else_args.into());
        self.push(BranchNode { cond, then_block, then_args, else_block, else_args })
    }

    /// Pushes a [`ReturnNode`].
    pub fn ret(&mut self, values: impl Into<Vec<NodeId>>) -> NodeId {
        self.push(ReturnNode { values: values.into() })
    }

    fn type_of(&mut self, value: NodeId) -> Type {
        let ty = self.graph.type_of(value).ok_or(GraphError::UnknownType(value));
        self.keep(self.graph.require_value(value).and(ty)).unwrap_or(Type::Opaque)
    }
}
