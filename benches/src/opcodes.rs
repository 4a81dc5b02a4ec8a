//! Gives the peers a dense opcode for each of the graph's node classes.

use graph_ir::nodes::*;
use graph_ir::{Graph, NodeId};
use match_runtime::{NodeClass, NodeType};
use shapes::Op;
use wasm_x64::nodes::*;

const BITS: u32 = 8;

/// A perfect hash of class addresses: one multiplication, and no branch.
pub struct Opcodes {
    multiplier: u64,
    slots: [(usize, Op); 1 << BITS],
}

impl Opcodes {
    pub fn new() -> Self {
        let mut multiplier = 0x9e37_79b9_7f4a_7c15_u64;
        loop {
            let mut table = Self { multiplier, slots: [(0, Op::Other); 1 << BITS] };
            let is_perfect = classes().into_iter().all(|(class, op)| {
                let (address, slot) = table.place(Some(class));
                std::mem::replace(&mut table.slots[slot], (address, op)).0 == 0
            });
            if is_perfect {
                return table;
            }
            multiplier = multiplier.wrapping_mul(0xd134_2543_de82_ef95);
        }
    }

    #[inline]
    pub fn of(&self, graph: &Graph, id: NodeId) -> Op {
        let (address, slot) = self.place(graph.class(id));
        let (known, op) = self.slots[slot];
        if known == address { op } else { Op::Other }
    }

    #[inline]
    fn place(&self, class: Option<&NodeClass>) -> (usize, usize) {
        let address = class.map_or(0, |class| std::ptr::from_ref(class).addr());
        (address, ((address as u64).wrapping_mul(self.multiplier) >> (64 - BITS)) as usize)
    }
}

fn classes() -> Vec<(&'static NodeClass, Op)> {
    macro_rules! pairs {
        ($($op:ident $node:ident),* $(,)?) => { vec![$(($node::classes()[0], Op::$op)),*] };
    }
    pairs![
        Const ConstNode, FConst FConstNode, GlobalGet GlobalGetNode, GlobalSet GlobalSetNode,
        Call CallNode, Jump JumpNode, Return ReturnNode, Branch BranchNode, Select SelectNode,
        Add AddNode, Sub SubNode, Mul MulNode, And AndNode, Or OrNode, Xor XorNode,
        Shl ShlNode, ShrS ShrSNode, ShrU ShrUNode, Rotl RotlNode,
        FAdd FAddNode, FSub FSubNode, FMul FMulNode, Cmp CmpNode, FCmp FCmpNode, Eqz EqzNode,
        Extend ExtendNode, Wrap WrapNode, Load LoadNode, Store StoreNode,
    ]
}
