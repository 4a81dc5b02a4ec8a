//! Lays out allocated functions, their frames, trap exits and constants as one piece of code.

use std::collections::BTreeMap;

use iced_x86::Mnemonic::{self, Add, Call, Cmp, Jb, Jmp, Lea, Mov, Movsxd, Pop, Push, Ret, Sub};

use super::assemble::{Assembler, Label};
use super::code::{Code, Symbol};
use crate::error::Error;
use crate::module::Module;
use crate::trap::TrapKind;
use crate::x64::abi::{self, CONTEXT, RSP, SCRATCH, context, record};
use crate::x64::{Arg, Callee, Cc, Class, Features, Function, Inst, Mem, Name, Place, Reg, Size};

/// From the stack pointer up: outgoing words, spills, saved registers, the return address.
#[derive(Default)]
struct Frame {
    outgoing: u32,
    /// All the words below the saved registers.
    words: u32,
    saved: Vec<Reg>,
    calls: bool,
}

impl Frame {
    fn of(function: &Function) -> Self {
        let mut frame = Self::default();
        let mut spills = 0;
        let mut written = [false; 16];
        for inst in function.instructions() {
            match inst.memory().map(|mem| mem.place) {
                Some(Place::Outgoing(slot)) => frame.outgoing = frame.outgoing.max(slot + 1),
                Some(Place::Spill(slot)) => spills = spills.max(slot + 1),
                _ => {}
            }
            frame.calls |= matches!(inst, Inst::Call { .. });
            if let Inst::Define { dst, .. } | Inst::Modify { dst, .. } = inst
                && let (Class::Int, Name::Physical(encoding)) = (dst.class, dst.name)
            {
                written[usize::from(encoding)] = true;
            }
        }
        let saved =
            abi::CALLEE_SAVED.into_iter().filter(|&encoding| written[usize::from(encoding)]);
        frame.saved = saved.map(|encoding| Reg::physical(Class::Int, encoding)).collect();
        frame.words = frame.outgoing + spills;
        frame
    }

    fn resolve(&self, mem: Mem) -> Mem {
        let word = match mem.place {
            Place::Outgoing(slot) => slot,
            Place::Spill(slot) => self.outgoing + slot,
            Place::Incoming(slot) => self.words + self.saved.len() as u32 + 1 + slot,
            Place::Sum { .. } | Place::Constant(_) => return mem,
        };
        abi::word(RSP, word as usize).sized(mem.size)
    }
}

/// Encodes the functions of one module, in order.
pub struct Emitter<'m> {
    module: &'m Module,
    asm: Assembler,
    functions: Vec<Label>,
    symbols: Vec<Symbol>,
    traps: BTreeMap<TrapKind, Label>,
    constants: BTreeMap<u64, Label>,
    jump_tables: Vec<(Label, Vec<Label>)>,
    frame: Frame,
    blocks: Vec<Label>,
}

impl<'m> Emitter<'m> {
    pub fn new(module: &'m Module) -> Self {
        let mut asm = Assembler::new();
        Self {
            module,
            functions: module.functions.iter().map(|_| asm.label()).collect(),
            asm,
            symbols: Vec::new(),
            traps: BTreeMap::new(),
            constants: BTreeMap::new(),
            jump_tables: Vec::new(),
            frame: Frame::default(),
            blocks: Vec::new(),
        }
    }

    pub fn function(&mut self, index: u32, function: &Function) -> Result<(), Error> {
        self.frame = Frame::of(function);
        self.blocks = function.blocks.iter().map(|_| self.asm.label()).collect();
        self.asm.align();
        self.asm.bind(self.functions[index as usize]);
        let start = self.asm.offset();
        self.prologue()?;
        for (position, block) in function.blocks.iter().enumerate() {
            self.asm.bind(self.blocks[position]);
            block.insts.iter().try_for_each(|inst| self.inst(inst, position + 1))?;
        }
        self.symbols.push(Symbol {
            name: self.module.function_title(index),
            range: start..self.asm.offset(),
        });
        Ok(())
    }

    pub fn finish(mut self, features: Features) -> Result<Code, Error> {
        let asm = &mut self.asm;
        for (trap, label) in self.traps {
            let start = asm.offset();
            asm.bind(label);
            asm.emit(Mov, &[abi::RAX.sized(Size::Dword).into(), i64::from(trap.code()).into()])?;
            asm.emit(Jmp, &[abi::word(CONTEXT, context::RAISE).into()])?;
            self.symbols
                .push(Symbol { name: format!("trap \"{trap}\""), range: start..asm.offset() });
        }
        for (bits, label) in self.constants {
            asm.align();
            asm.bind(label);
            asm.data(&u128::from(bits).to_le_bytes());
        }
        for (label, targets) in self.jump_tables {
            let origin = asm.offset();
            asm.bind(label);
            targets.into_iter().for_each(|target| asm.distance(origin, target));
        }
        Ok(Code {
            module: self.module.clone(),
            features,
            bytes: self.asm.finish()?,
            symbols: self.symbols,
        })
    }

    fn prologue(&mut self) -> Result<(), Error> {
        let bytes = self.frame.words as i32 * 8;
        // The few words that any other function pushes fit in the margin below the limit.
        if self.frame.calls || bytes > 0 {
            self.asm.emit(Lea, &[SCRATCH.into(), Mem::at(RSP, -bytes).into()])?;
            self.asm
                .emit(Cmp, &[SCRATCH.into(), abi::word(CONTEXT, context::STACK_LIMIT).into()])?;
            self.trap(Jb, TrapKind::StackExhausted)?;
        }
        for &reg in &self.frame.saved {
            self.asm.emit(Push, &[reg.into()])?;
        }
        self.move_stack_pointer(Sub)
    }

    fn epilogue(&mut self) -> Result<(), Error> {
        self.move_stack_pointer(Add)?;
        for &reg in self.frame.saved.iter().rev() {
            self.asm.emit(Pop, &[reg.into()])?;
        }
        self.asm.emit(Ret, &[])
    }

    fn move_stack_pointer(&mut self, op: Mnemonic) -> Result<(), Error> {
        match i64::from(self.frame.words) {
            0 => Ok(()),
            words => self.asm.emit(op, &[RSP.into(), (words * 8).into()]),
        }
    }

    fn inst(&mut self, inst: &Inst, next: usize) -> Result<(), Error> {
        match *inst {
            Inst::Define { op, dst, args: [x, y] } | Inst::Modify { op, dst, args: [x, y], .. } => {
                self.operation(op, [Some(dst.into()), x, y])
            }
            Inst::Effect { op, args: [x, y] } => self.operation(op, [x, y, None]),
            Inst::Wide { op, y, .. } => self.operation(op, [Some(y), None, None]),
            Inst::Call { callee: Callee::Direct(function), .. } => {
                self.asm.branch(Call, self.functions[function as usize])
            }
            Inst::Call { callee: Callee::Record(at), .. } => {
                self.asm.emit(Call, &[abi::word(at, record::CODE).into()])
            }
            Inst::TrapIf(cc, trap) => self.trap(cc.jump(), trap),
            Inst::Trap(trap) => self.trap(Jmp, trap),
            Inst::Jump(ref edge) => self.jump(edge.block, next),
            Inst::Branch(cc, ref edges) => self.branch(cc, edges[0].block, edges[1].block, next),
            Inst::Switch { index, ref targets } => self.switch(index, targets),
            Inst::Return(_) => self.epilogue(),
        }
    }

    fn operation(&mut self, op: Mnemonic, mut operands: [Option<Arg>; 3]) -> Result<(), Error> {
        let mut label = None;
        for operand in &mut operands {
            if let Some(Arg::Mem(mem)) = operand {
                *mem = self.frame.resolve(*mem);
                if let Place::Constant(bits) = mem.place {
                    label = Some(*self.constants.entry(bits).or_insert_with(|| self.asm.label()));
                }
            }
        }
        self.asm.emit_at(op, &operands.into_iter().flatten().collect::<Vec<_>>(), label)
    }

    fn trap(&mut self, op: Mnemonic, trap: TrapKind) -> Result<(), Error> {
        let label = *self.traps.entry(trap).or_insert_with(|| self.asm.label());
        self.asm.branch(op, label)
    }

    fn jump(&mut self, block: usize, next: usize) -> Result<(), Error> {
        if block == next { Ok(()) } else { self.asm.branch(Jmp, self.blocks[block]) }
    }

    fn branch(&mut self, cc: Cc, taken: usize, other: usize, next: usize) -> Result<(), Error> {
        let (cc, taken, other) =
            if taken == next { (cc.negated(), other, taken) } else { (cc, taken, other) };
        self.asm.branch(cc.jump(), self.blocks[taken])?;
        self.jump(other, next)
    }

    /// The table holds each target's distance from the table.
    fn switch(&mut self, index: Reg, targets: &[usize]) -> Result<(), Error> {
        let table = self.asm.label();
        self.jump_tables.push((table, targets.iter().map(|&block| self.blocks[block]).collect()));
        let entry = Place::Sum { base: Some(SCRATCH), index: Some((index, 4)), offset: 0 };
        let target = index.sized(Size::Qword).into();
        self.asm.emit_at(
            Lea,
            &[SCRATCH.into(), Place::Constant(0).sized(Size::Dword).into()],
            Some(table),
        )?;
        self.asm.emit(Movsxd, &[target, entry.sized(Size::Dword).into()])?;
        self.asm.emit(Add, &[target, SCRATCH.into()])?;
        self.asm.emit(Jmp, &[target])
    }
}
