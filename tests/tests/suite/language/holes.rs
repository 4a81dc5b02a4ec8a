//! Lists of optional ids, whose holes keep their places.

use match_runtime::{Handle, match_rule, match_rules, matchable_node};

use crate::support::{List, Logging, backend};

#[matchable_node(id = usize)]
enum Op {
    Input,
    Neg(usize),
    Clip(Vec<Option<usize>>),
    Pad(Vec<Option<usize>>),
    Pack(Vec<Option<usize>>),
    #[node(inputs(x), edges(state))]
    Check {
        x: usize,
        state: usize,
    },
}

backend!(Holes, List<Op>);

#[match_rules]
impl Holes {
    #[match_rule("(Clip x low)")]
    fn at_least(&mut self, low: String) -> String {
        format!("at least {low}")
    }

    #[match_rule("(Clip x _ high)")]
    fn at_most(&mut self, high: String) -> String {
        format!("at most {high}")
    }

    #[match_rule("(Pad x rest..)")]
    fn with_holes(&mut self, rest: Vec<Option<String>>) -> String {
        format!("{rest:?}")
    }

    #[match_rule("(Pack rest..)")]
    fn without_holes(&mut self, rest: Vec<String>) -> String {
        format!("{rest:?}")
    }

    #[match_rule("(Check=check _)")]
    fn state_by_id(&mut self, check_state: Handle<usize>) -> String {
        format!("state {}", check_state.id())
    }
}

fn lowered(op: Op) -> String {
    Holes::outputs(&List(vec![Op::Input, Op::Neg(0), op]))
}

#[test]
fn a_capture_never_binds_a_hole_and_trailing_holes_may_be_left_out() {
    assert_eq!(lowered(Op::Clip(vec![Some(0), None, Some(1)])), "at most Neg(Input)");
    assert_eq!(lowered(Op::Clip(vec![Some(0), Some(1), None])), "at least Neg(Input)");
    assert_eq!(lowered(Op::Clip(vec![Some(0), Some(0), Some(1)])), "at most Neg(Input)");
    assert_eq!(lowered(Op::Clip(vec![None, Some(0)])), "Clip(Input)");
}

#[test]
fn a_rest_keeps_its_holes_only_as_options() {
    assert_eq!(
        lowered(Op::Pad(vec![Some(0), None, Some(0), None])),
        r#"[None, Some("Input"), None]"#
    );
    assert_eq!(lowered(Op::Pack(vec![None, Some(0), None, Some(0)])), r#"["Input", "Input"]"#);
}

#[test]
fn an_edge_that_is_taken_as_a_handle_is_not_lowered() {
    let graph = List(vec![Op::Input, Op::Neg(0), Op::Check { x: 0, state: 1 }]);
    assert_eq!((Holes::outputs(&graph).as_str(), Holes::code(&graph).len()), ("state 1", 0));
}
