//! Addressing modes, loads and stores. An address sees its `consumer`, whose width limits its form.

use super::operands::width_letter;
use super::prelude::*;

pub struct Address(String);

impl<B> Operand<B> for Address {}

impl AccessNode {
    /// The access's own offset plus `more`, if it fits 9 signed bits, or 12 in units of the width.
    fn displacement(&self, more: i64) -> Option<i64> {
        let (offset, unit) = (self.offset.checked_add(more)?, i64::from(self.bytes));
        let is_scaled = offset % unit == 0 && (0..4096 * unit).contains(&offset);
        (is_scaled || (-256..256).contains(&offset)).then_some(offset)
    }

    /// An index leaves no room for an offset, and can be scaled only by the width.
    fn takes_index(&self, shift: i64) -> bool {
        self.offset == 0 && (shift == 0 || shift == self.bytes.ilog2().into())
    }
}

// A load and a store of one place share their address, so each may repeat its arithmetic.
#[match_rules]
impl Arm<'_> {
    #[match_rule("base", cost = 0)]
    fn base(&mut self, consumer: &AccessNode, base: Reg) -> Address {
        match consumer.displacement(0) {
            Some(offset) => self.base_offset(base, offset),
            None => {
                let offset = self.temporary(I64, "mov", format!("#{}", consumer.offset));
                Address(format!("[{base}, {offset}]"))
            }
        }
    }

    #[match_rule(
        "(Iadd base Iconst=k)",
        when = let Some(offset) = consumer.displacement(k.value),
        cost = 0,
        duplicate
    )]
    fn displaced(&mut self, _consumer: &AccessNode, base: Reg, offset: i64) -> Address {
        self.base_offset(base, offset)
    }

    #[match_rule("(Iadd base index)", when = consumer.takes_index(0), cost = 0, duplicate)]
    fn indexed(&mut self, _consumer: &AccessNode, base: Reg, index: Reg) -> Address {
        Address(format!("[{base}, {index}]"))
    }

    #[match_rule(
        "(Iadd base (Ishl index Iconst=k))",
        when = consumer.takes_index(k.value),
        cost = 0,
        duplicate
    )]
    fn scaled(&mut self, _consumer: &AccessNode, base: Reg, index: Reg, k: &IconstNode) -> Address {
        Address(format!("[{base}, {index}, lsl #{}]", k.value))
    }

    #[match_rule(
        "(Iadd base (Extend{from: I32}=extend index))",
        when = let shift = 0 && consumer.takes_index(shift),
        cost = 0,
        duplicate
    )]
    #[match_rule(
        "(Iadd base (Ishl (Extend{from: I32}=extend index) Iconst=k))",
        when = let shift = k.value && consumer.takes_index(shift),
        cost = 0,
        duplicate
    )]
    fn extended_index(
        &mut self,
        _consumer: &AccessNode,
        base: Reg,
        extend: &ExtendNode,
        index: Reg,
        shift: i64,
    ) -> Address {
        Address(format!("[{base}, {index}, {} #{shift}]", extend.mnemonic()))
    }

    fn base_offset(&self, base: Reg, offset: i64) -> Address {
        Address(if offset == 0 { format!("[{base}]") } else { format!("[{base}, #{offset}]") })
    }
}

#[match_rules]
impl Arm<'_> {
    #[match_rule("(Load=load at)")]
    fn load(&mut self, root: Id, load: &LoadNode, at: Address) -> Reg {
        self.read(root, load.bytes, load.signed, at)
    }

    #[match_rule("(Extend=extend (Load=load at))", when = load.bytes == load.ty.bytes())]
    fn load_extended(
        &mut self,
        root: Id,
        extend: &ExtendNode,
        load: &LoadNode,
        at: Address,
    ) -> Reg {
        self.read(root, load.bytes, matches!(extend.kind, Extend::Sextend), at)
    }

    #[match_rule("[(Load=low base) (Load=high base)]", when = is_pair(low, high))]
    fn load_pair(&mut self, low_id: Id, high_id: Id, low: &LoadNode, base: Reg) -> (Reg, Reg) {
        let (high, at) = (self.result(high_id), self.base_offset(base, low.offset));
        (self.define(low_id, "ldp", format!("{high}, {}", at.0)), high)
    }

    #[match_rule("(Store value at)")]
    fn store(&mut self, root: &StoreNode, value: Reg, at: Address) {
        let (suffix, value) = sized(root.bytes, value);
        self.emit(format!("str{suffix} {value}, {}", at.0));
    }

    fn read(&mut self, node: Id, bytes: u32, signed: bool, at: Address) -> Reg {
        if signed {
            return self.define(node, &format!("ldrs{}", width_letter(bytes)), at.0);
        }
        let result = self.result(node);
        let (suffix, low_part) = sized(bytes, result);
        self.emit(format!("ldr{suffix} {low_part}, {}", at.0));
        result
    }
}

/// Whether two whole words lie side by side, at an offset of 7 signed bits in units of their width.
fn is_pair(low: &LoadNode, high: &LoadNode) -> bool {
    let unit = i64::from(low.bytes);
    [low, high].iter().all(|load| (load.bytes, load.ty.bytes()) == (low.bytes, low.bytes))
        && unit >= 4
        && high.offset == low.offset + unit
        && low.offset % unit == 0
        && (-64..64).contains(&(low.offset / unit))
}

/// The suffix and the register of an access. Writing a `w` register clears the upper half.
fn sized(bytes: u32, register: Reg) -> (String, Reg) {
    let suffix = (bytes < 4).then(|| width_letter(bytes));
    (String::from_iter(suffix), register.seen_as(if bytes < 8 { I32 } else { I64 }))
}
