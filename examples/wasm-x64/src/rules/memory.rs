//! Loads, stores and globals.
//!
//! A fold never changes which bytes are accessed: a wider access could trap where the program
//! does not, and a narrower one could miss a trap.

use super::integer::AluNode;
use super::prelude::*;
use crate::x64::abi::context;

/// The low bytes of a register or an immediate.
fn narrow(value: RegImm, size: Size) -> Arg {
    let unused = 64 - size.bits();
    match value.0 {
        Arg::Reg(reg) => reg.sized(size).into(),
        Arg::Imm(value) => (value << unused >> unused).into(),
        memory => memory,
    }
}

impl X64<'_> {
    /// Where a global is, unless it is imported.
    pub(super) fn own_global(&self, global: u32) -> Option<Place> {
        let global = global as usize;
        (global >= self.module.imported_globals())
            .then(|| word(CONTEXT, self.layout.globals + global).place)
    }

    fn global(&mut self, global: u32) -> Place {
        self.own_global(global).unwrap_or_else(|| {
            let pointer =
                self.define(Mov, I64, word(CONTEXT, self.layout.globals + global as usize));
            word(pointer, 0).place
        })
    }

    fn global_cost(&self, global: u32) -> u32 {
        if self.own_global(global).is_some() { 1 } else { 2 }
    }
}

#[match_rules]
impl X64<'_> {
    #[match_rule("(Load at)")]
    fn load(&mut self, root: &LoadNode, at: Address) -> Reg {
        let from = at.accessed(root.offset, root.width);
        match from.size == size(root.ty) {
            true => self.read(root.ty, from.place),
            false => self.extend(root.ty, root.signed, from.size, from.into()),
        }
    }

    #[match_rule("(Extend (Load=load at))", when = load.width == root.from)]
    fn extending_load(&mut self, root: &ExtendNode, load: &LoadNode, at: Address) -> Reg {
        let from = at.accessed(load.offset, load.width);
        self.extend(root.ty, root.signed, from.size, from.into())
    }

    /// Not for a load of 8 bytes, whose upper half may be what is out of bounds.
    #[match_rule("(Wrap (Load{width: Width::W8 | Width::W16 | Width::W32}=load at))")]
    fn wrapped_load(&mut self, load: &LoadNode, at: Address) -> Reg {
        self.load(&LoadNode { ty: I32, ..*load }, at)
    }

    #[match_rule("(Bitcast (Load=load at))", when = load.width == Width::of(root.ty))]
    fn reinterpreted_load(&mut self, root: &BitcastNode, load: &LoadNode, at: Address) -> Reg {
        self.load(&LoadNode { ty: root.ty, ..*load }, at)
    }

    #[match_rule("(Store at value)")]
    #[match_rule("(Store at (Wrap value))")]
    #[match_rule("(Store at (Bitcast value))", when = root.width == Width::of(root.ty))]
    fn store(&mut self, root: &StoreNode, at: Address, value: RegImm) {
        let to = at.accessed(root.offset, root.width);
        self.emit(Inst::copy(to.into(), narrow(value, to.size)));
    }

    #[match_rule("(Store at FConst=k)", when = let Ok(bits) = i32::try_from(k.value.bits()))]
    fn store_float_constant(&mut self, root: &StoreNode, at: Address, bits: i32) {
        self.store(root, at, RegImm(i64::from(bits).into()));
    }

    /// The low bits of these operations depend only on the low bits of their inputs, so this
    /// serves narrow accesses too.
    #[match_rule(
        "(Store at (Alu=op (Load=load at) y))",
        when = (load.offset, load.width) == (root.offset, root.width)
    )]
    fn read_modify_write(&mut self, root: &StoreNode, op: &AluNode, at: Address, y: RegImm) {
        let place = at.accessed(root.offset, root.width);
        self.effect(op.mnemonic(), (place, narrow(y, place.size)));
    }

    #[match_rule("GlobalGet", cost = self.global_cost(root.global))]
    fn global_get(&mut self, root: &GlobalGetNode) -> Reg {
        let place = self.global(root.global);
        self.read(root.ty, place)
    }

    #[match_rule("(GlobalSet value)", cost = self.global_cost(root.global))]
    fn global_set(&mut self, graph: &Graph, root: &GlobalSetNode, value: RegImm) {
        let bytes = graph.type_of(root.value).map_or(Qword, size);
        let to = self.global(root.global).sized(bytes);
        self.emit(Inst::copy(to.into(), value.0));
    }

    #[match_rule("MemorySize", cost = 2)]
    fn memory_size(&mut self) -> Reg {
        let pages = self.define(Mov, I64, word(CONTEXT, context::PAGES));
        self.read(I32, word(pages, 0).place)
    }
}
