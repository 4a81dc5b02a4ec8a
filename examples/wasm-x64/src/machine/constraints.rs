//! What each instruction asks of the register allocator.

use iced_x86::Mnemonic;
use regalloc2::{OperandConstraint, OperandKind, PReg, PRegSet, RegClass};

use crate::x64::abi::{self, Locations};
use crate::x64::{Arg, Callee, Class, Inst, Mem, Name, Place, Reg};

pub fn class(class: Class) -> RegClass {
    match class {
        Class::Int => RegClass::Int,
        Class::Float => RegClass::Float,
    }
}

fn physical(reg: Reg) -> Option<PReg> {
    match reg.name {
        Name::Physical(encoding) => Some(PReg::new(encoding.into(), class(reg.class))),
        Name::Virtual(_) => None,
    }
}

pub fn set(class: RegClass, encodings: impl IntoIterator<Item = u8>) -> PRegSet {
    encodings.into_iter().map(|encoding| PReg::new(encoding.into(), class)).collect()
}

/// Shows a closure every virtual register of an instruction, always in the same order.
pub struct Visitor<F>(pub F);

impl<F: FnMut(&mut Reg, OperandKind, OperandConstraint)> Visitor<F> {
    pub fn inst(&mut self, inst: &mut Inst) {
        use OperandKind::{Def, Use};
        match inst {
            Inst::Define { dst, args, .. } => {
                self.args(args);
                self.reg(dst, Def, None);
            }
            Inst::Modify { op, dst, x, args } => {
                self.reg(x, Use, None);
                match args {
                    [Some(Arg::Reg(count)), _] if shifts_by_cl(*op) => {
                        self.reg(count, Use, Some(abi::RCX))
                    }
                    _ => self.args(args),
                }
                (self.0)(dst, Def, OperandConstraint::Reuse(0));
            }
            Inst::Effect { args, .. } => self.args(args),
            Inst::Wide { dst: [rax, rdx], low, high, y, .. } => {
                self.reg(low, Use, Some(abi::RAX));
                if let Some(high) = high {
                    self.reg(high, Use, Some(abi::RDX));
                }
                self.arg(y);
                self.reg(rax, Def, Some(abi::RAX));
                self.reg(rdx, Def, Some(abi::RDX));
            }
            Inst::Call { callee, args, results } => {
                if let Callee::Record(record) = callee {
                    self.reg(record, Use, Some(abi::RECORD));
                }
                self.passed(args, Use);
                self.passed(results, Def);
            }
            Inst::Switch { index, .. } => self.reg(index, Use, Some(abi::RECORD)),
            Inst::Return(results) => self.passed(results, Use),
            Inst::TrapIf(..) | Inst::Trap(_) | Inst::Jump(_) | Inst::Branch(..) => {}
        }
    }

    /// Values in the registers that the calling convention gives them.
    pub fn passed(&mut self, values: &mut [Reg], kind: OperandKind) {
        let mut locations = Locations::default();
        for value in values {
            self.reg(value, kind, locations.assign(value.class).register());
        }
    }

    fn args(&mut self, args: &mut [Option<Arg>; 2]) {
        args.iter_mut().flatten().for_each(|arg| self.arg(arg));
    }

    fn arg(&mut self, arg: &mut Arg) {
        match arg {
            Arg::Reg(reg) => self.reg(reg, OperandKind::Use, None),
            Arg::Mem(Mem { place: Place::Sum { base, index, .. }, .. }) => {
                for reg in base.iter_mut().chain(index.iter_mut().map(|(reg, _)| reg)) {
                    self.reg(reg, OperandKind::Use, None);
                }
            }
            Arg::Mem(_) | Arg::Imm(_) => {}
        }
    }

    fn reg(&mut self, reg: &mut Reg, kind: OperandKind, fixed: Option<Reg>) {
        if let Name::Virtual(_) = reg.name {
            let fixed = fixed.and_then(physical);
            (self.0)(reg, kind, fixed.map_or(OperandConstraint::Reg, OperandConstraint::FixedReg));
        }
    }
}

fn shifts_by_cl(op: Mnemonic) -> bool {
    matches!(op, Mnemonic::Shl | Mnemonic::Shr | Mnemonic::Sar | Mnemonic::Rol | Mnemonic::Ror)
}

/// The registers that an instruction destroys, other than its results.
pub fn clobbers(inst: &Inst) -> PRegSet {
    match inst {
        Inst::Call { results, .. } => {
            let mut destroyed = set(RegClass::Int, abi::CALLER_SAVED) | set(RegClass::Float, 0..16);
            let mut locations = Locations::default();
            (results.iter())
                .filter_map(|result| physical(locations.assign(result.class).register()?))
                .for_each(|carrier| destroyed.remove(carrier));
            destroyed
        }
        Inst::Switch { .. } => {
            [abi::RECORD, abi::SCRATCH].into_iter().filter_map(physical).collect()
        }
        _ => PRegSet::empty(),
    }
}
