//! The hand-written driver of both peers: it counts uses and effects, and says what may fold.
//!
//! One pass counts the live uses and numbers the writes. A second selects from the last node to the
//! first, and emits in reverse. It trusts the function, and allocates nothing once it is warm.

use crate::code::{Address, Inst, Reg, Source};
use crate::ir::{Function, Id, Op};

#[derive(Clone, Copy, Default)]
struct Facts {
    /// The writes from this node on. Each block ends in one, so no load leaves its block.
    epoch: u32,
    /// Edges from live nodes.
    uses: u16,
    is_needed: bool,
}

#[derive(Default)]
pub struct Driver {
    facts: Vec<Facts>,
    code: Vec<Inst>,
}

impl Driver {
    /// Calls `select` for each node that no later instruction has folded.
    #[inline(always)]
    pub fn lower(
        &mut self,
        function: &Function,
        mut select: impl FnMut(&mut Lowering<'_>, Id),
    ) -> &[Inst] {
        let ops = &function.ops[..];
        self.facts.clear();
        self.facts.resize(ops.len(), Facts::default());
        let facts = &mut self.facts[..ops.len()];
        analyse(ops, facts);
        let mut lowering = Lowering { ops, facts, epoch: 0, code: std::mem::take(&mut self.code) };
        lowering.code.clear();
        for (number, block) in function.blocks.iter().enumerate().rev() {
            for id in (block.body..block.end).rev() {
                let facts = lowering.facts[id as usize];
                if facts.is_needed {
                    lowering.epoch = facts.epoch;
                    select(&mut lowering, id);
                }
            }
            lowering.emit(Inst::Label(number as u32));
        }
        self.code = lowering.code;
        self.code.reverse();
        &self.code
    }
}

#[inline]
fn analyse(ops: &[Op], facts: &mut [Facts]) {
    let mut epoch = 0;
    for (id, op) in ops.iter().enumerate().rev() {
        let (earlier, own) = facts.split_at_mut(id);
        let own = &mut own[0];
        let mut count = |input: Id| {
            let uses = &mut earlier[input as usize].uses;
            *uses = uses.saturating_add(1);
        };
        match *op {
            Op::Load { address, .. } => {
                // It may trap, so it stays even if nothing uses it.
                own.is_needed = own.uses == 0;
                count(address);
            }
            Op::Store { address, value, .. } => {
                (own.is_needed, epoch) = (true, epoch + 1);
                count(address);
                count(value);
            }
            Op::Call { ref args, .. } | Op::Jump { ref args, .. } | Op::Exit { ref args, .. } => {
                (own.is_needed, epoch) = (true, epoch + 1);
                args.iter().copied().for_each(count);
            }
            Op::Branch { test, ref args, .. } => {
                (own.is_needed, epoch) = (true, epoch + 1);
                count(test);
                args.iter().copied().for_each(count);
            }
            Op::Parameter | Op::Const { .. } => {}
            Op::Add { x, y, .. }
            | Op::Sub { x, y, .. }
            | Op::Mul { x, y, .. }
            | Op::And { x, y, .. }
            | Op::Or { x, y, .. }
            | Op::Xor { x, y, .. }
            | Op::Shl { x, y, .. }
            | Op::ShrS { x, y, .. }
            | Op::ShrU { x, y, .. }
            | Op::Rotl { x, y, .. }
            | Op::Cmp { x, y, .. } => {
                if own.uses > 0 {
                    count(x);
                    count(y);
                }
            }
            Op::Eqz { x } | Op::Extend { x, .. } => {
                if own.uses > 0 {
                    count(x);
                }
            }
            Op::Select { test, x, y } => {
                if own.uses > 0 {
                    [test, x, y].into_iter().for_each(count);
                }
            }
            Op::Compute { ref args, .. } => {
                if own.uses > 0 {
                    args.iter().copied().for_each(count);
                }
            }
        }
        own.epoch = epoch;
    }
}

/// A function while its instructions are selected.
pub struct Lowering<'a> {
    ops: &'a [Op],
    facts: &'a mut [Facts],
    /// That of the node being selected.
    epoch: u32,
    /// In reverse.
    code: Vec<Inst>,
}

impl<'a> Lowering<'a> {
    #[inline(always)]
    pub fn op(&self, id: Id) -> &'a Op {
        &self.ops[id as usize]
    }

    #[inline(always)]
    pub fn uses(&self, id: Id) -> u16 {
        self.facts[id as usize].uses
    }

    /// Whether the load at `id` may move into the node being selected.
    #[inline(always)]
    pub fn sinks(&self, id: Id) -> bool {
        let facts = self.facts[id as usize];
        facts.uses == 1 && facts.epoch == self.epoch
    }

    /// Asks for the value of `id` in its register.
    #[inline(always)]
    pub fn take(&mut self, id: Id) -> Reg {
        self.facts[id as usize].is_needed = true;
        Reg(id)
    }

    /// Asks for the registers of an address that was only considered so far.
    #[inline(always)]
    pub fn take_address(&mut self, address: Address) -> Address {
        match address {
            Address::Absolute(_) => address,
            Address::Base(base, offset) => Address::Base(self.take(base.0), offset),
            Address::Indexed { base, index, shift } => {
                Address::Indexed { base: self.take(base.0), index: self.take(index.0), shift }
            }
        }
    }

    #[inline(always)]
    pub fn take_source(&mut self, source: Source) -> Source {
        match source {
            Source::Reg(reg) => Source::Reg(self.take(reg.0)),
            Source::Immediate(_) => source,
            Source::Memory(address, offset) => Source::Memory(self.take_address(address), offset),
        }
    }

    /// Puts `inst` before all that is emitted so far.
    #[inline(always)]
    pub fn emit(&mut self, inst: Inst) {
        self.code.push(inst);
    }

    /// Puts a list of arguments before all that is emitted so far.
    #[inline(always)]
    pub fn pass(&mut self, args: &[Id]) {
        for &argument in args.iter().rev() {
            let argument = self.take(argument);
            self.emit(Inst::Argument(argument));
        }
    }
}
