use match_runtime::{match_rule, match_rules, matchable_node};
use ui_tests::{Id, Reg, emit};

ui_tests::backend!(Arm);

#[matchable_node(id = Id)]
enum Op {
    #[node(writes)]
    Store { address: Id, value: Id },
    #[node(reads, inputs(memory, address), ordering(memory))]
    Load { memory: Id, address: Id },
}

#[match_rules]
impl Arm {
    #[match_rule("(Load (Store p v) p)")]
    fn forward(&mut self, v: Reg) -> Reg {
        emit!(v)
    }
}

fn main() {}
