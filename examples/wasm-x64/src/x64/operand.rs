//! Registers, memory references and immediates.

use iced_x86::Register;

/// The width of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Size {
    /// 8 bits.
    Byte = 1,
    /// 16 bits.
    Word = 2,
    /// 32 bits.
    Dword = 4,
    /// 64 bits.
    Qword = 8,
    /// 128 bits, which bitwise float instructions read from memory.
    Oword = 16,
}

impl Size {
    /// The width in bits.
    pub fn bits(self) -> i64 {
        self as i64 * 8
    }

    /// Chooses between the forms of something for up to 32 bits and for 64.
    pub fn pick<T>(self, narrow: T, wide: T) -> T {
        if self <= Self::Dword { narrow } else { wide }
    }
}

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// `rax` to `r15`.
    Int,
    /// `xmm0` to `xmm15`.
    Float,
}

/// Which register of its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    /// Assigned once, and given a place by the register allocator.
    Virtual(u32),
    /// A hardware register, by its encoding.
    Physical(u8),
}

/// The low `size` bytes of a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg {
    /// Which register.
    pub name: Name,
    /// Which register file.
    pub class: Class,
    /// How much of it is meant.
    pub size: Size,
}

impl Reg {
    pub(crate) const fn physical(class: Class, encoding: u8) -> Self {
        Self { name: Name::Physical(encoding), class, size: Size::Qword }
    }

    /// The same register at another width.
    pub fn sized(self, size: Size) -> Self {
        Self { size, ..self }
    }

    /// The hardware register, once there is one.
    pub(crate) fn hardware(self) -> Option<Register> {
        let Name::Physical(encoding) = self.name else { return None };
        let first = match (self.class, self.size) {
            (Class::Float, _) => Register::XMM0,
            (_, Size::Byte) if encoding < 4 => Register::AL,
            // `spl` and its successors come after the four high-byte registers.
            (_, Size::Byte) => Register::AH,
            (_, Size::Word) => Register::AX,
            (_, Size::Dword) => Register::EAX,
            (_, Size::Qword | Size::Oword) => Register::RAX,
        };
        Some(first + u32::from(encoding))
    }
}

/// Where a memory operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// `base + index * scale + offset`.
    Sum {
        /// The unscaled register.
        base: Option<Reg>,
        /// The scaled register, and 1, 2, 4 or 8.
        index: Option<(Reg, u8)>,
        /// The displacement.
        offset: i32,
    },
    /// A stack word that this function shares with its caller.
    Incoming(u32),
    /// A stack word that this function shares with its callees.
    Outgoing(u32),
    /// A stack word of the register allocator's.
    Spill(u32),
    /// These bits, stored after the code and padded with zeros to 16 bytes.
    Constant(u64),
}

/// `size` bytes of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mem {
    /// Where they start.
    pub place: Place,
    /// How many.
    pub size: Size,
}

impl Mem {
    /// The 64 bits at `base + offset`.
    pub fn at(base: Reg, offset: i32) -> Self {
        Place::Sum { base: Some(base), index: None, offset }.sized(Size::Qword)
    }

    /// The same place at another width.
    pub fn sized(self, size: Size) -> Self {
        Self { size, ..self }
    }
}

impl Place {
    /// The `size` bytes that start here.
    pub fn sized(self, size: Size) -> Mem {
        Mem { place: self, size }
    }
}

/// Any operand of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arg {
    /// A register.
    Reg(Reg),
    /// Memory.
    Mem(Mem),
    /// A constant in the instruction.
    Imm(i64),
}

impl From<Reg> for Arg {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

impl From<Mem> for Arg {
    fn from(mem: Mem) -> Self {
        Self::Mem(mem)
    }
}

impl From<i64> for Arg {
    fn from(value: i64) -> Self {
        Self::Imm(value)
    }
}
