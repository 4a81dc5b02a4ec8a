//! Prints functions over virtual registers.

use std::fmt::{self, Display, Formatter};

use iced_x86::Mnemonic;
use itertools::Itertools;

use super::{Arg, Callee, Class, Edge, Function, Inst, Mem, Name, Place, Reg, Size};

fn lowercase(name: impl fmt::Debug) -> String {
    format!("{name:?}").to_lowercase()
}

impl Display for Reg {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.name, self.class, self.size) {
            (Name::Virtual(n), Class::Float, _) => write!(f, "x{n}"),
            (Name::Virtual(n), _, Size::Byte) => write!(f, "v{n}b"),
            (Name::Virtual(n), _, Size::Word) => write!(f, "v{n}w"),
            (Name::Virtual(n), _, Size::Dword) => write!(f, "v{n}d"),
            (Name::Virtual(n), ..) => write!(f, "v{n}"),
            (Name::Physical(_), ..) => f.write_str(&lowercase(self.hardware().unwrap_or_default())),
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Sum { base, index, offset } => {
                let base = base.map(|base| base.to_string());
                let index = index.map(|(index, scale)| match scale {
                    1 => index.to_string(),
                    _ => format!("{index}*{scale}"),
                });
                write!(f, "[{}", base.iter().chain(&index).format("+"))?;
                if offset != 0 {
                    write!(f, "{offset:+}")?;
                }
                f.write_str("]")
            }
            Self::Incoming(slot) => write!(f, "[incoming {slot}]"),
            Self::Outgoing(slot) => write!(f, "[outgoing {slot}]"),
            Self::Spill(slot) => write!(f, "[spill {slot}]"),
            Self::Constant(bits) => write!(f, "[constant {bits:#x}]"),
        }
    }
}

impl Display for Arg {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reg(reg) => reg.fmt(f),
            Self::Mem(Mem { place, size }) => write!(f, "{} {place}", lowercase(size)),
            Self::Imm(value) => value.fmt(f),
        }
    }
}

fn write_block(f: &mut Formatter<'_>, block: usize, regs: &[Reg]) -> fmt::Result {
    match regs {
        [] => write!(f, "b{block}"),
        _ => write!(f, "b{block}({})", regs.iter().format(", ")),
    }
}

impl Display for Edge {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write_block(f, self.block, &self.args)
    }
}

/// Writes `results = op args`, leaving out what is empty.
fn write_operation(
    f: &mut Formatter<'_>,
    results: &[Reg],
    op: Mnemonic,
    args: impl IntoIterator<Item = impl Display>,
) -> fmt::Result {
    if !results.is_empty() {
        write!(f, "{} = ", results.iter().format(", "))?;
    }
    let text = format!("{} {}", lowercase(op), args.into_iter().format(", "));
    f.write_str(text.trim_end())
}

impl Display for Inst {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Define { op: Mnemonic::Lea, dst, args: [Some(Arg::Mem(at)), _] } => {
                write_operation(f, &[*dst], Mnemonic::Lea, [at.place])
            }
            Self::Define { op, dst, args } => {
                write_operation(f, &[*dst], *op, args.iter().flatten())
            }
            Self::Modify { op, dst, x, args: [y, z] } => {
                write_operation(f, &[*dst], *op, [Some(Arg::Reg(*x)), *y, *z].into_iter().flatten())
            }
            Self::Effect { op, args } => write_operation(f, &[], *op, args.iter().flatten()),
            Self::Wide { op, dst, low, high, y } => {
                let implicit = [Some(*low), *high].into_iter().flatten().map(Arg::Reg);
                write_operation(f, dst, *op, implicit.chain([*y]))
            }
            Self::Call { callee, args, results } => {
                let args = args.iter().format(", ");
                let target = match callee {
                    Callee::Direct(function) => format!("f{function}({args})"),
                    Callee::Record(record) => format!("[{record}]({args})"),
                };
                write_operation(f, results, Mnemonic::Call, [target])
            }
            Self::TrapIf(cc, trap) => write!(f, "{} trap \"{trap}\"", lowercase(cc.jump())),
            Self::Trap(trap) => write!(f, "jmp trap \"{trap}\""),
            Self::Jump(edge) => write_operation(f, &[], Mnemonic::Jmp, [edge]),
            Self::Branch(cc, edges) => write_operation(f, &[], cc.jump(), edges.iter()),
            Self::Switch { index, targets } => {
                let targets =
                    targets.iter().format_with(", ", |block, f| f(&format_args!("b{block}")));
                write!(f, "jmp [{targets}][{index}]")
            }
            Self::Return(results) => write_operation(f, &[], Mnemonic::Ret, results),
        }
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, block) in self.blocks.iter().enumerate() {
            f.write_str("  ")?;
            write_block(f, index, &block.params)?;
            writeln!(f, ":")?;
            for inst in &block.insts {
                writeln!(f, "    {inst}")?;
            }
        }
        Ok(())
    }
}
