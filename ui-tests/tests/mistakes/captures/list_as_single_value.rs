use match_runtime::{match_rule, match_rules};
use ui_tests::{CallNode, Reg, emit};

ui_tests::backend!(Arm);

#[match_rules]
impl Arm {
    #[match_rule("(Call f args..)")]
    fn lower(&mut self, f: Reg, args: Reg) -> Reg {
        emit!(f, args)
    }
}

fn main() {}
