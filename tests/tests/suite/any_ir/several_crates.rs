//! Three crates each have a node named `Rotate`, and three have rules for one backend.

use fixture_alpha as alpha;
use fixture_base::{self as base, Graph, NumberNode, Printer};
use fixture_omega as _;
use match_runtime::{LowerError, Node, match_rule, matchable_node, node_group};

#[matchable_node(id = usize, inputs(x))]
struct RotateNode {
    x: usize,
}

#[node_group]
#[derive(Debug)]
enum Turn {
    Ours(RotateNode),
    Theirs(base::RotateNode),
}

#[match_rule("(Rotate (alpha::Rotate (base::Rotate x) by))")]
fn all_three(_: &mut Printer, x: String, by: String) -> String {
    format!("all_three({x}, {by})")
}

#[match_rule("(Turn=outer (Turn=inner _))")]
fn two_turns(_: &mut Printer, outer: &TurnNode, inner: &TurnNode) -> String {
    format!("{:?} of {:?}", outer.kind, inner.kind)
}

/// Lowers `nodes`, which follow a number.
fn lower(value: i64, mut nodes: Vec<Box<dyn Node<usize>>>) -> Result<String, LowerError<usize>> {
    nodes.insert(0, Box::new(NumberNode { value }));
    Ok(Printer::rules().unwrap().lower(&Graph(nodes), &mut Printer)?.concat())
}

#[test]
fn same_named_nodes_of_three_crates_mix_in_one_pattern() {
    let nodes: Vec<Box<dyn Node<usize>>> = vec![
        Box::new(base::RotateNode { x: 0 }),
        Box::new(alpha::RotateNode { x: 1, by: 0 }),
        Box::new(RotateNode { x: 2 }),
    ];
    assert_eq!(lower(7, nodes).unwrap(), "all_three(7, 7)");
}

#[test]
fn a_rule_does_not_match_another_crates_node_of_the_same_name() {
    assert_eq!(lower(7, vec![Box::new(base::RotateNode { x: 0 })]).unwrap(), "alpha(7)");
    assert!(matches!(lower(7, vec![Box::new(RotateNode { x: 0 })]), Err(LowerError::Uncovered(_))));
}

#[test]
fn a_group_tells_same_named_members_apart() {
    let lowered =
        lower(7, vec![Box::new(RotateNode { x: 0 }), Box::new(base::RotateNode { x: 1 })]);
    assert_eq!(lowered.unwrap(), "Theirs of Ours");
}

#[test]
fn a_let_chain_works_in_edition_2021_with_the_runtime_renamed() {
    let rotate = |by| lower(by, vec![Box::new(alpha::RotateNode { x: 0, by: 0 })]).ok();
    assert_eq!([-1, 63, 64].map(rotate), [None, Some("rotate_by(63, 63)".to_owned()), None]);
}

#[test]
fn the_runtime_may_be_another_crates_re_export() {
    use fixture_indirect::{Function, Op, Printer, Sign};

    let function = Function(vec![Op::Unit(Sign::Plus), Op::Neg(0), Op::Not(1)]);
    assert_eq!(Printer::rules().unwrap().lower(&function, &mut Printer).unwrap(), ["!-1"]);
}
