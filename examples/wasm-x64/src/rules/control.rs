//! The ends of blocks.

use super::compare::NonZero;
use super::prelude::*;

#[match_rules]
impl X64<'_> {
    #[match_rule("(Jump args..)")]
    fn jump(&mut self, root: &JumpNode, args: Vec<Reg>) {
        self.end_block(Inst::Jump(self.edge(root.target, args)));
    }

    #[match_rule("(Branch cond [taken..] [other..])")]
    fn branch(&mut self, root: &BranchNode, cond: NonZero, taken: Vec<Reg>, other: Vec<Reg>) {
        let edges = [self.edge(root.then_block, taken), self.edge(root.else_block, other)];
        self.end_block(Inst::Branch(cond.0, Box::new(edges)));
    }

    /// The default is the table's last entry, and a larger index is clamped to it.
    #[match_rule("(Switch index [])", cost = 3)]
    fn switch(&mut self, root: &SwitchNode, index: Reg) {
        let last = root.cases.len() as u64;
        self.effect(Cmp, (index, last as i64));
        let index = self.modify(Cmova, index, constant(last, Dword));
        let blocks = root.cases.iter().chain([&root.default]);
        let targets = blocks.map(|&block| self.edge(block, Vec::new()).block).collect();
        self.end_block(Inst::Switch { index, targets });
    }

    #[match_rule("Trap")]
    fn unreachable(&mut self) {
        self.end_block(Inst::Trap(TrapKind::Unreachable));
    }
}
