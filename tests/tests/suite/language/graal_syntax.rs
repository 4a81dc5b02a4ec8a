//! Every shape that Graal's syntax allows: `Type` or `Type=name` at the head, and for each input a
//! nested expression, a `Type`, a `Type=name` or a lower-case name.

use match_runtime::{match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{Logging, backend, graph};

backend!(Shapes);

#[match_rules]
impl Shapes {
    #[match_rule("(Sub left right)")]
    #[match_rule("(Sub=whole left right)")]
    #[match_rule("(Sub Load right)")]
    #[match_rule("(Sub Load=read right)")]
    #[match_rule("(Sub (Load place) right)")]
    #[match_rule("(Sub (Load=read place) Const)")]
    #[match_rule("(Sub=whole (Load=read Neg=inner) Const=operand2)")]
    #[match_rule("(Sub (Load (Neg deepValue)) (Const))")]
    #[match_rule("(  Sub=whole(Load(Neg snake_case))Const )")]
    #[match_rule("(Sub same same)")]
    #[match_rule("(Sub Load=same Load=same)")]
    #[match_rule("(Sub (Load=same place) same)")]
    fn shape(&mut self) {}

    #[match_rule("(Select (Cmp=test Load=read value) trueValue falseValue)")]
    #[match_rule("(Select (Cmp=test (Neg Load=read) value) trueValue falseValue)")]
    fn camel_case(
        &mut self,
        false_value: String,
        read_x: String,
        true_value: String,
        test: &CmpNode,
    ) -> String {
        format!("[{read_x}] {:?} ? {true_value} : {false_value}", test.cond)
    }
}

/// Each rule that matches at the last node, with its captures.
fn matches(graph: &Graph) -> Vec<String> {
    let all = Shapes::rules().unwrap().all_matches(graph, &Shapes::default(), graph.last());
    let mut all: Vec<_> = all.iter().map(|found| (found.rule().line(), found.captures())).collect();
    all.sort_by_key(|(line, _)| *line);
    let describe = |(name, id): &(&str, Id)| format!("{name}={}", id.place);
    all.iter().map(|(_, found)| Vec::from_iter(found.iter().map(describe)).join(" ")).collect()
}

#[test]
fn each_shape_captures_what_it_names() {
    let graph = graph(|g, [x]| {
        let negated = g.neg(x);
        let (loaded, k) = (g.load(negated), g.int(1));
        g.sub(loaded, k)
    });
    let expected = [
        "left=2 right=3",
        "whole=4 left=2 right=3",
        "right=3",
        "read=2 right=3",
        "place=1 right=3",
        "read=2 place=1",
        "whole=4 read=2 inner=1 operand2=3",
        "deepValue=0",
        "whole=4 snake_case=0",
    ];
    assert_eq!(matches(&graph), expected);
}

#[test]
fn a_name_that_is_used_twice_is_one_node() {
    let twice = graph(|g, [p]| {
        let loaded = g.load(p);
        g.sub(loaded, loaded)
    });
    assert_eq!(matches(&twice)[5..], ["same=1", "same=1", "same=1 place=0"]);
    let alike = graph(|g, [p]| {
        let (first, second) = (g.load(p), g.load(p));
        g.sub(first, second)
    });
    assert_eq!(matches(&alike).len(), 5);
}

#[test]
fn one_method_serves_several_rules_and_takes_camel_case_captures() {
    for is_negated in [false, true] {
        let graph = graph(|g, [p, x, yes, no]| {
            let loaded = g.load(p);
            let value = if is_negated { g.neg(loaded) } else { loaded };
            let test = g.compare(Cond::Lt, x, value);
            g.select(test, yes, no)
        });
        assert_eq!(Shapes::outputs(&graph), "[p0] Gt ? p2 : p3");
    }
}
