//! Branches and calls, which carry their arguments for a register allocator to place.

use cranelift_codegen::ir::FuncRef;

use super::compare::Flags;
use super::operands::Flexible;
use super::prelude::*;

#[match_rules]
impl Arm<'_> {
    #[match_rule("(Jump arguments..)")]
    fn jump(&mut self, root: &JumpNode, arguments: &[Reg]) {
        self.emit(format!("b {}({})", root.target, list(arguments)));
    }

    #[match_rule("(Brif flags [yes..] [no..])", cost = 2)]
    fn branch(&mut self, root: &BrifNode, flags: Flags, yes: &[Reg], no: &[Reg]) {
        self.two_way(format!("b.{}", flags.0), root, yes, no);
    }

    #[match_rule(
        "(Brif (Icmp{cond: IntCC::Equal | IntCC::NotEqual, ty: I32 | I64}=c x Iconst{value: 0})
               [yes..] [no..])",
        priority = 1,
        cost = 2,
        duplicate
    )]
    fn branch_on_zero(&mut self, root: &BrifNode, c: &IcmpNode, x: Reg, yes: &[Reg], no: &[Reg]) {
        let mnemonic = if c.cond == IntCC::Equal { "cbz" } else { "cbnz" };
        self.two_way(format!("{mnemonic} {x},"), root, yes, no);
    }

    #[match_rule(
        "(Brif (Band{ty: I32 | I64} x Iconst=k) [yes..] [no..])",
        when = k.value > 0 && k.value.count_ones() == 1,
        cost = 2
    )]
    fn branch_on_bit(&mut self, root: &BrifNode, x: Reg, k: &IconstNode, yes: &[Reg], no: &[Reg]) {
        self.two_way(format!("tbnz {x}, #{},", k.value.trailing_zeros()), root, yes, no);
    }

    // For a sum that later blocks use. Any other user would have to stand between the two.
    #[match_rule(
        "(Brif (UaddOverflow{ty: I32 | I64}.1=sum x y) [yes..] [no..])",
        provides(sum),
        cost = 3
    )]
    fn branch_on_carry(
        &mut self,
        root: &BrifNode,
        sum_id: Id,
        x: Reg,
        y: Flexible,
        yes: &[Reg],
        no: &[Reg],
    ) -> Reg {
        let sum = self.define(sum_id, "adds", format!("{x}, {}", y.0));
        self.two_way("b.hs".to_owned(), root, yes, no);
        sum
    }

    #[match_rule("(Return values..)")]
    fn ret(&mut self, values: &[Reg]) {
        self.emit(format!("ret {}", list(values)).trim_end().to_owned());
    }

    #[match_rule("Trap")]
    fn trap(&mut self, root: &TrapNode) {
        self.emit(format!("udf {}", root.code));
    }

    #[match_rule("FuncAddr=f")]
    fn function_address(&mut self, graph: &Clif, root: Id, f: &FuncAddrNode) -> Reg {
        self.define(root, "adr", name(graph, f.function))
    }

    #[match_rule("(Call=f arguments..)")]
    #[match_rule("(CallIndirect FuncAddr=f arguments..)")]
    fn call(&mut self, graph: &Clif, root: Id, f: &SymbolNode, arguments: &[Reg]) -> Vec<Reg> {
        self.link(root, format!("bl {}", name(graph, f.function)), arguments)
    }

    #[match_rule("(CallIndirect callee arguments..)")]
    fn call_register(&mut self, root: Id, callee: Reg, arguments: &[Reg]) -> Vec<Reg> {
        self.link(root, format!("blr {callee}"), arguments)
    }

    fn two_way(&mut self, test: String, branch: &BrifNode, yes: &[Reg], no: &[Reg]) {
        self.emit(format!("{test} {}({})", branch.targets[0], list(yes)));
        self.emit(format!("b {}({})", branch.targets[1], list(no)));
    }

    fn link(&mut self, node: Id, call: String, arguments: &[Reg]) -> Vec<Reg> {
        let results = self.results(node);
        self.emit(format!("{call}({}) -> ({})", list(arguments), list(&results)));
        results
    }
}

fn name(graph: &Clif, function: FuncRef) -> String {
    graph.0.dfg.ext_funcs[function].name.display(Some(&graph.0.params)).to_string()
}
