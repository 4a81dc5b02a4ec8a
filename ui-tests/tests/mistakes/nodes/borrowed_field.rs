use match_runtime::{match_rule, match_rules, matchable_node};
use ui_tests::{Id, Reg, emit};

ui_tests::backend!(Arm);

struct Name<'a>(&'a str);

#[matchable_node(id = Id)]
enum View<'a> {
    Symbol { name: Name<'a> },
}

#[match_rules]
impl Arm {
    #[match_rule("Symbol{name: Name(\"abs\")}")]
    fn absolute(&mut self) -> Reg {
        emit!()
    }
}

fn main() {}
