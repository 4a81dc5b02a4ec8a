//! The same selector as a hand-written `match`.
//!
//! It works as production selectors do: it numbers the writes and counts the live uses, then walks
//! backwards, emitting in reverse. It trusts the graph, and allocates nothing once it is warm.

use graph_ir::nodes::*;
use graph_ir::{Graph, NodeId};
use match_runtime::Effect;
use shapes::Op;
use wasm_x64::nodes::*;

use super::code::{Address, Flags, Inst, Operation, Reg, Source, immediate, log2};
use super::folds::{Facts, Folded, Folder};
use crate::opcodes::Opcodes;

pub struct ByHand {
    opcodes: Opcodes,
    facts: Vec<Facts>,
    order: Vec<NodeId>,
    /// Each block's number and its start in `order`.
    blocks: Vec<(u32, usize)>,
    pub code: Vec<Inst>,
}

impl ByHand {
    pub fn new() -> Self {
        Self { opcodes: Opcodes::new(), facts: vec![], order: vec![], blocks: vec![], code: vec![] }
    }

    /// Replaces `code` with the instructions of `graph`.
    pub fn lower(&mut self, graph: &Graph) {
        self.analyse(graph);
        self.code.clear();
        let folder = Folder { graph, opcodes: &self.opcodes, facts: &mut self.facts, epoch: 0 };
        let mut selector = Selector { folder, code: &mut self.code };
        let mut end = self.order.len();
        for &(block, start) in self.blocks.iter().rev() {
            for &node in self.order[start..end].iter().rev() {
                let facts = selector.folder.facts[node.index()];
                if facts.is_needed {
                    selector.folder.epoch = facts.epoch;
                    selector.select(node);
                }
            }
            selector.code.push(Inst::Label(block));
            end = start;
        }
        self.code.reverse();
    }

    fn analyse(&mut self, graph: &Graph) {
        self.facts.clear();
        self.facts.resize(graph.id_bound(), Facts::default());
        self.order.clear();
        self.blocks.clear();
        let mut epoch = 0;
        for &block in graph.blocks(graph.root()) {
            self.blocks.push((block.index() as u32, self.order.len()));
            epoch += 1;
            for node in graph.nodes(block) {
                let effect = graph.effect(node);
                self.facts[node.index()] =
                    Facts { uses: 0, epoch, is_needed: effect != Effect::Pure };
                epoch += u32::from(effect == Effect::Writes);
                self.order.push(node);
            }
        }
        for &node in self.order.iter().rev() {
            let facts = self.facts[node.index()];
            if facts.is_needed || facts.uses > 0 {
                graph.inputs(node).for_each(|input| self.facts[input.index()].uses += 1);
            }
        }
    }
}

struct Selector<'a> {
    folder: Folder<'a>,
    /// In reverse.
    code: &'a mut Vec<Inst>,
}

impl Selector<'_> {
    #[inline]
    fn select(&mut self, node: NodeId) {
        let (f, to) = (&mut self.folder, Reg::from(node));
        let inst = match f.op(node) {
            Op::Const => Inst::Constant(to, f.data::<ConstNode>(node).value as u64),
            Op::FConst => Inst::Constant(to, f.data::<FConstNode>(node).value.bits()),
            Op::Add => self.arithmetic(node, Operation::Add),
            Op::Sub => self.arithmetic(node, Operation::Sub),
            Op::Mul => self.arithmetic(node, Operation::Mul),
            Op::And => self.arithmetic(node, Operation::And),
            Op::Or => self.arithmetic(node, Operation::Or),
            Op::Xor => self.arithmetic(node, Operation::Xor),
            Op::Shl => self.shift(node, Operation::Shl),
            Op::ShrS => self.shift(node, Operation::ShrS),
            Op::ShrU => self.shift(node, Operation::ShrU),
            Op::Rotl => self.shift(node, Operation::Rotl),
            Op::FAdd => self.float_add(node),
            Op::FSub => self.in_registers(node, Operation::FSub),
            Op::FMul => self.in_registers(node, Operation::FMul),
            Op::Extend => {
                let &ExtendNode { from, signed, x, .. } = f.data(node);
                Inst::Extend(to, from, signed, f.take_source(f.source(x)))
            }
            Op::Wrap => Inst::Extend(to, Width::W32, false, Source::Reg(f.reg(f.input(node, 0)))),
            Op::Cmp => {
                let (test, flags) = self.compare(node);
                return self.code.extend([Inst::Set(to, flags), test]);
            }
            Op::Eqz => {
                let x = f.input(node, 0);
                let test = self.test_whole(x);
                return self.code.extend([Inst::Set(to, Flags(Cond::Eq)), test]);
            }
            Op::Select => {
                let [cond, x, y] = [0, 1, 2].map(|slot| f.input(node, slot));
                let (x, y) = (f.reg(x), f.reg(y));
                let (test, flags) = self.flags(cond);
                return self.code.extend([Inst::Select(to, flags, x, y), test]);
            }
            Op::Load => {
                let &LoadNode { width, signed, offset, address, .. } = f.data(node);
                Inst::Load(to, width, signed, f.take_address(f.address(address, 1).value), offset)
            }
            Op::Store => {
                let store = f.data(node);
                self.update(store).unwrap_or_else(|| self.store(store))
            }
            Op::GlobalGet => Inst::GlobalGet(to, f.data::<GlobalGetNode>(node).global),
            Op::GlobalSet => {
                let &GlobalSetNode { global, value } = f.data(node);
                Inst::GlobalSet(global, f.reg(value))
            }
            _ => return self.control(node),
        };
        self.code.push(inst);
    }

    #[inline]
    fn control(&mut self, node: NodeId) {
        let f = &self.folder;
        match f.op(node) {
            Op::Call => {
                let CallNode { function, args, .. } = f.data(node);
                self.pass(args, Inst::Call(node.into(), *function));
            }
            Op::Jump => {
                let JumpNode { target, args } = f.data(node);
                self.pass(args, Inst::Jump(*target));
            }
            Op::Return => self.pass(&f.data::<ReturnNode>(node).values, Inst::Return),
            Op::Branch => {
                let branch: &BranchNode = f.data(node);
                let (test, flags) = self.flags(branch.cond);
                self.pass(
                    &branch.else_args,
                    Inst::Branch(flags, branch.then_block, branch.else_block),
                );
                self.arguments(&branch.then_args);
                self.code.push(test);
            }
            _ => {
                self.code.push(Inst::Rare(node.into()));
                let start = self.code.len();
                for input in self.folder.graph.inputs(node) {
                    self.code.push(Inst::Argument(self.folder.reg(input)));
                }
                self.code[start..].reverse();
            }
        }
    }

    #[inline]
    fn pass(&mut self, arguments: &[NodeId], inst: Inst) {
        self.code.push(inst);
        self.arguments(arguments);
    }

    #[inline]
    fn arguments(&mut self, arguments: &[NodeId]) {
        self.code.extend(arguments.iter().rev().map(|&id| Inst::Argument(self.folder.reg(id))));
    }

    /// A special form wins unless the general one covers more.
    #[inline]
    fn arithmetic(&mut self, node: NodeId, operation: Operation) -> Inst {
        let (f, to) = (&mut self.folder, Reg::from(node));
        let (x, y, _) = f.operands(node, operation != Operation::Sub);
        let orders = f.orders(node);
        let special = match operation {
            Operation::Add if y.covered <= 2 => {
                f.scaled(node).map(|at| Inst::Lea(to, f.take_address(at)))
            }
            Operation::Mul if y.covered <= 1 => orders.into_iter().find_map(|(x, k)| {
                let count = Source::Immediate(log2(f.constant(k)?)?);
                Some(Inst::Binary(Operation::Shl, to, f.reg(x), count))
            }),
            Operation::Sub if y.covered <= 1 && f.is_constant(orders[0].0, 0) => {
                Some(Inst::Negate(to, f.reg(orders[0].1)))
            }
            Operation::Xor if y.covered <= 1 => f.inverted(node).map(|x| Inst::Not(to, f.reg(x))),
            Operation::And if y.covered <= 2 => orders.into_iter().find_map(|(xor, y)| {
                let x = f.folds(xor, Op::Xor).then(|| f.inverted(xor))??;
                Some(Inst::Binary(Operation::AndNot, to, f.reg(x), Source::Reg(f.reg(y))))
            }),
            _ => None,
        };
        special.unwrap_or_else(|| Inst::Binary(operation, to, f.reg(x), f.take_source(y)))
    }

    #[inline]
    fn shift(&mut self, node: NodeId, operation: Operation) -> Inst {
        let f = &mut self.folder;
        let Some(k) = f.constant(f.input(node, 1)) else {
            return self.in_registers(node, operation);
        };
        Inst::Binary(
            operation,
            node.into(),
            f.reg(f.input(node, 0)),
            Source::Immediate(k.value as i32),
        )
    }

    #[inline]
    fn in_registers(&mut self, node: NodeId, operation: Operation) -> Inst {
        let f = &mut self.folder;
        let [x, y] = [0, 1].map(|slot| f.reg(f.input(node, slot)));
        Inst::Binary(operation, node.into(), x, Source::Reg(y))
    }

    fn float_add(&mut self, node: NodeId) -> Inst {
        let f = &mut self.folder;
        match f.orders(node).into_iter().find(|&(product, _)| f.folds(product, Op::FMul)) {
            Some((product, c)) => {
                let inputs = [f.input(product, 0), f.input(product, 1), c];
                Inst::MultiplyAdd(node.into(), inputs.map(|input| f.reg(input)))
            }
            None => self.in_registers(node, Operation::FAdd),
        }
    }

    #[inline]
    fn flags(&mut self, cond: NodeId) -> (Inst, Flags) {
        let f = &self.folder;
        match f.op(cond) {
            _ if f.facts[cond.index()].uses != 1 => (self.test_whole(cond), Flags(Cond::Ne)),
            Op::Cmp => self.compare(cond),
            Op::And => (self.test_bits(cond), Flags(Cond::Ne)),
            Op::Eqz => {
                let x = f.input(cond, 0);
                let test = if f.folds(x, Op::And) { self.test_bits(x) } else { self.test_whole(x) };
                (test, Flags(Cond::Eq))
            }
            _ => (self.test_whole(cond), Flags(Cond::Ne)),
        }
    }

    #[inline]
    fn compare(&mut self, node: NodeId) -> (Inst, Flags) {
        let f = &mut self.folder;
        let (cond, (x, y, is_swapped)) = (f.data::<CmpNode>(node).cond, f.operands(node, true));
        let mirrored = is_swapped.then(|| match_runtime::Mirror::mirror(&cond)).flatten();
        (Inst::Compare(f.reg(x), f.take_source(y)), Flags(mirrored.unwrap_or(cond)))
    }

    #[inline]
    fn test_bits(&mut self, and: NodeId) -> Inst {
        let (x, y, _) = self.folder.operands(and, true);
        Inst::Test(self.folder.reg(x), self.folder.take_source(y))
    }

    #[inline]
    fn test_whole(&mut self, x: NodeId) -> Inst {
        let x = self.folder.reg(x);
        Inst::Test(x, Source::Reg(x))
    }

    #[inline]
    fn store(&mut self, store: &StoreNode) -> Inst {
        let at = self.address(store.address, 1);
        Inst::Store(store.width, at, store.offset, self.immediate_or_register(store.value))
    }

    #[inline]
    fn update(&mut self, store: &StoreNode) -> Option<Inst> {
        let f = &mut self.folder;
        let (operation, order_count) = match f.op(store.value) {
            _ if f.facts[store.value.index()].uses != 1 => return None,
            Op::Add => (Operation::Add, 2),
            Op::And => (Operation::And, 2),
            Op::Or => (Operation::Or, 2),
            Op::Xor => (Operation::Xor, 2),
            Op::Sub => (Operation::Sub, 1),
            _ => return None,
        };
        let (load, x) =
            f.orders(store.value).into_iter().take(order_count).find(|&(load, _)| {
                let place = |l: &LoadNode| (l.address, l.offset, l.width);
                f.load(load).map(place) == Some((store.address, store.offset, store.width))
            })?;
        f.facts[load.index()].is_needed = false;
        Some(Inst::Update(
            operation,
            self.address(store.address, 2),
            store.offset,
            self.immediate_or_register(x),
        ))
    }

    #[inline]
    fn address(&mut self, id: NodeId, uses: u32) -> Address {
        let Folded { value, .. } = self.folder.address(id, uses);
        self.folder.take_address(value)
    }

    #[inline]
    fn immediate_or_register(&mut self, id: NodeId) -> Source {
        match self.folder.constant(id).and_then(immediate) {
            Some(value) => Source::Immediate(value),
            None => Source::Reg(self.folder.reg(id)),
        }
    }
}
