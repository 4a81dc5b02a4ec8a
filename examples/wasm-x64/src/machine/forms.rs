//! Finds the shortest encoding of a mnemonic and its operands in iced-x86's tables.

use std::sync::LazyLock;

use iced_x86::{
    Code, EncodingKind, Mnemonic, OpCodeInfo, OpCodeOperandKind as Slot, OpKind, Register,
};
use rustc_hash::FxHashMap;

use crate::x64::{Arg, Class, Reg, Size};

static FORMS: LazyLock<Vec<Vec<&'static OpCodeInfo>>> = LazyLock::new(|| {
    let mut forms = vec![Vec::new(); Mnemonic::values().len()];
    for form in Code::values().map(Code::op_code) {
        let usual = matches!(form.encoding(), EncodingKind::Legacy | EncodingKind::VEX);
        // No operand tells the 16-bit `ret` from the usual one.
        if usual && form.mode64() && form.code() != Code::Retnw {
            forms[form.mnemonic() as usize].push(form);
        }
    }
    forms
});

/// Remembers the form for each shape of instruction.
#[derive(Default)]
pub struct Forms(FxHashMap<(Mnemonic, [Option<Shape>; 3]), Option<&'static OpCodeInfo>>);

/// All that the choice of a form depends on in an operand.
#[derive(PartialEq, Eq, Hash)]
enum Shape {
    Reg { class: Class, size: Size, is_cl: bool },
    Mem(Size),
    Imm { leading_zeros: u32, leading_ones: u32 },
}

impl Forms {
    /// The form of `op` that takes `args`. A memory operand must have the size that it accesses.
    pub fn find(&mut self, op: Mnemonic, args: &[Arg]) -> Option<&'static OpCodeInfo> {
        let shape = |arg: &Arg| match *arg {
            Arg::Reg(reg) => Shape::Reg {
                class: reg.class,
                size: reg.size,
                is_cl: reg.hardware() == Some(Register::CL),
            },
            Arg::Mem(mem) => Shape::Mem(mem.size),
            Arg::Imm(value) => Shape::Imm {
                leading_zeros: value.leading_zeros(),
                leading_ones: value.leading_ones(),
            },
        };
        let shapes = std::array::from_fn(|nth| args.get(nth).map(shape));
        *self.0.entry((op, shapes)).or_insert_with(|| shortest(op, args))
    }
}

fn shortest(op: Mnemonic, args: &[Arg]) -> Option<&'static OpCodeInfo> {
    let length = |form: &OpCodeInfo| -> Option<usize> {
        let slots = Some(form.op_kinds()).filter(|slots| slots.len() == args.len())?;
        slots.iter().zip(args).map(|(&slot, arg)| extra_bytes(form, slot, arg)).sum()
    };
    let candidates = FORMS[op as usize].iter().filter_map(|&form| Some((length(form)?, form)));
    candidates.min_by_key(|&(length, _)| length).map(|(_, form)| form)
}

/// The form of a jump or call with a displacement of one byte, or of four.
pub fn branch(op: Mnemonic, short: bool) -> Option<Code> {
    let slot = if short { Slot::br64_1 } else { Slot::br64_4 };
    FORMS[op as usize].iter().find(|form| form.op_kinds() == [slot]).map(|form| form.code())
}

/// What an operand adds to the instruction's length, if it fits the slot.
fn extra_bytes(form: &OpCodeInfo, slot: Slot, arg: &Arg) -> Option<usize> {
    match *arg {
        Arg::Reg(reg) if slot == Slot::cl => (reg.hardware() == Some(Register::CL)).then_some(0),
        Arg::Reg(reg) => {
            let in_opcode = matches!(slot, Slot::r32_opcode | Slot::r64_opcode);
            takes_register(slot, reg).then_some(usize::from(!in_opcode))
        }
        Arg::Mem(_) if form.mnemonic() == Mnemonic::Lea => (slot == Slot::mem).then_some(0),
        Arg::Mem(mem) => {
            (takes_memory(slot) && form.memory_size().size() == mem.size as usize).then_some(1)
        }
        Arg::Imm(value) => {
            let (_, bytes, signed) = immediate(slot)?;
            let half = 1_i128 << (8 * bytes - 1);
            (-half..if signed { half } else { 2 * half }).contains(&value.into()).then_some(bytes)
        }
    }
}

fn takes_register(slot: Slot, reg: Reg) -> bool {
    match (reg.class, reg.size) {
        (Class::Float, _) => matches!(slot, Slot::xmm_reg | Slot::xmm_rm | Slot::xmm_or_mem),
        (_, Size::Byte) => matches!(slot, Slot::r8_reg | Slot::r8_or_mem),
        (_, Size::Word) => matches!(slot, Slot::r16_reg | Slot::r16_or_mem),
        (_, Size::Dword) => {
            matches!(slot, Slot::r32_reg | Slot::r32_or_mem | Slot::r32_vvvv | Slot::r32_opcode)
        }
        _ => matches!(slot, Slot::r64_reg | Slot::r64_or_mem | Slot::r64_vvvv | Slot::r64_opcode),
    }
}

fn takes_memory(slot: Slot) -> bool {
    use Slot::{r8_or_mem, r16_or_mem, r32_or_mem, r64_or_mem, xmm_or_mem};
    matches!(slot, r8_or_mem | r16_or_mem | r32_or_mem | r64_or_mem | xmm_or_mem)
}

/// An immediate slot's kind, its length in bytes and whether it is sign-extended.
pub fn immediate(slot: Slot) -> Option<(OpKind, usize, bool)> {
    Some(match slot {
        Slot::imm8 => (OpKind::Immediate8, 1, false),
        Slot::imm8sex16 => (OpKind::Immediate8to16, 1, true),
        Slot::imm8sex32 => (OpKind::Immediate8to32, 1, true),
        Slot::imm8sex64 => (OpKind::Immediate8to64, 1, true),
        Slot::imm16 => (OpKind::Immediate16, 2, false),
        Slot::imm32 => (OpKind::Immediate32, 4, false),
        Slot::imm32sex64 => (OpKind::Immediate32to64, 4, true),
        Slot::imm64 => (OpKind::Immediate64, 8, false),
        _ => return None,
    })
}
