//! An assembler with labels, on iced-x86's encoder.

use iced_x86::{Encoder, Instruction, Mnemonic, OpCodeInfo, OpKind, Register};
use itertools::Itertools;

use super::forms::{self, Forms};
use crate::error::Error;
use crate::x64::{Arg, Mem, Place, Reg, Size};

#[derive(Clone, Copy, Debug)]
pub struct Label(usize);

/// Four bytes at `at` that are to hold the distance from `origin` to `target`.
struct Fixup {
    at: usize,
    origin: usize,
    target: Label,
}

pub struct Assembler {
    encoder: Encoder,
    forms: Forms,
    bytes: Vec<u8>,
    labels: Vec<Option<usize>>,
    fixups: Vec<Fixup>,
}

impl Assembler {
    pub fn new() -> Self {
        Self {
            encoder: Encoder::new(64),
            forms: Forms::default(),
            bytes: Vec::new(),
            labels: Vec::new(),
            fixups: Vec::new(),
        }
    }

    pub fn offset(&self) -> usize {
        self.bytes.len()
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() - 1)
    }

    pub fn bind(&mut self, label: Label) {
        self.labels[label.0] = Some(self.offset());
    }

    /// Pads with `int3` to a multiple of 16 bytes.
    pub fn align(&mut self) {
        self.bytes.resize(self.offset().next_multiple_of(16), 0xcc);
    }

    pub fn data(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    /// Four bytes that hold the distance from `origin` to `target`.
    pub fn distance(&mut self, origin: usize, target: Label) {
        self.fixups.push(Fixup { at: self.offset(), origin, target });
        self.data(&[0; 4]);
    }

    /// An instruction over physical registers. Memory is a [`Place::Sum`], or else at `label`.
    pub fn emit_at(
        &mut self,
        op: Mnemonic,
        args: &[Arg],
        label: Option<Label>,
    ) -> Result<(), Error> {
        let start = self.offset();
        let instruction =
            self.forms.find(op, args).and_then(|form| instruction(form, args)).ok_or_else(
                || {
                    Error::Codegen(format!(
                        "x86-64 has no {op:?} that takes {}",
                        args.iter().join(", ")
                    ))
                },
            )?;
        self.encode(&instruction)?;
        if let Some(target) = label {
            let at = start + self.encoder.get_constant_offsets().displacement_offset();
            self.fixups.push(Fixup { at, origin: self.offset(), target });
        }
        Ok(())
    }

    pub fn emit(&mut self, op: Mnemonic, args: &[Arg]) -> Result<(), Error> {
        self.emit_at(op, args, None)
    }

    /// A jump or call. Only a backward jump is known to be near enough for the short form.
    pub fn branch(&mut self, op: Mnemonic, target: Label) -> Result<(), Error> {
        let near = self.labels[target.0].filter(|&bound| self.offset() + 2 - bound <= 128);
        let short = near.and_then(|bound| Some((forms::branch(op, true)?, bound)));
        let (code, to) = short
            .or_else(|| Some((forms::branch(op, false)?, self.offset())))
            .ok_or_else(|| Error::Codegen(format!("{op:?} is not a branch")))?;
        self.encode(&Instruction::with_branch(code, to as u64).map_err(failed)?)?;
        if short.is_none() {
            self.fixups.push(Fixup { at: self.offset() - 4, origin: self.offset(), target });
        }
        Ok(())
    }

    fn encode(&mut self, instruction: &Instruction) -> Result<(), Error> {
        let offset = self.offset() as u64;
        self.encoder.set_buffer(std::mem::take(&mut self.bytes));
        let outcome = self.encoder.encode(instruction, offset);
        self.bytes = self.encoder.take_buffer();
        outcome.map(drop).map_err(failed)
    }

    pub fn finish(mut self) -> Result<Vec<u8>, Error> {
        for Fixup { at, origin, target } in self.fixups {
            let target = self.labels[target.0]
                .ok_or_else(|| Error::Codegen("a label was never bound".into()))?;
            let distance = i32::try_from(target as i64 - origin as i64)
                .map_err(|_| Error::Unsupported("more than 2 GiB of code".into()))?;
            self.bytes[at..at + 4].copy_from_slice(&distance.to_le_bytes());
        }
        Ok(self.bytes)
    }
}

fn failed(error: iced_x86::IcedError) -> Error {
    Error::Codegen(error.to_string())
}

fn instruction(form: &OpCodeInfo, args: &[Arg]) -> Option<Instruction> {
    let mut instruction = Instruction::default();
    instruction.set_code(form.code());
    for (nth, arg) in (0..).zip(args) {
        match *arg {
            Arg::Reg(reg) => instruction.set_op_register(nth, reg.hardware()?),
            Arg::Mem(mem) => {
                instruction.set_op_kind(nth, OpKind::Memory);
                set_memory(&mut instruction, mem)?;
            }
            Arg::Imm(value) => {
                instruction.set_op_kind(nth, forms::immediate(form.op_kind(nth))?.0);
                instruction.set_immediate_i64(nth, value);
            }
        }
    }
    Some(instruction)
}

fn set_memory(instruction: &mut Instruction, mem: Mem) -> Option<()> {
    let whole = |reg: Reg| reg.sized(Size::Qword).hardware();
    let Place::Sum { base, index, offset } = mem.place else {
        instruction.set_memory_base(Register::RIP);
        instruction.set_memory_displ_size(8);
        return Some(());
    };
    if let Some(base) = base {
        instruction.set_memory_base(whole(base)?);
    }
    if let Some((index, scale)) = index {
        instruction.set_memory_index(whole(index)?);
        instruction.set_memory_index_scale(scale.into());
    }
    instruction.set_memory_displacement64(i64::from(offset) as u64);
    // A size of one asks for the shortest displacement that holds the offset.
    instruction.set_memory_displ_size(if base.is_none() { 8 } else { u32::from(offset != 0) });
    Some(())
}
