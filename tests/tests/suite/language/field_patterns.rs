//! Field patterns that bind, and that match lists, strings and borrowed fields.

use std::cell::Cell;

use match_runtime::{Ir, Schedule, Strategy, match_rule, match_rules, matchable_node};

use crate::support::{List, Logging, backend};

thread_local!(static CLONES: Cell<usize> = const { Cell::new(0) });

#[derive(Debug, PartialEq)]
struct Axis(i64);

impl Clone for Axis {
    fn clone(&self) -> Self {
        CLONES.set(CLONES.get() + 1);
        Self(self.0)
    }
}

#[derive(Clone, Debug)]
struct Padding {
    mode: String,
    width: u8,
}

#[matchable_node(id = usize)]
#[derive(Clone, Debug)]
enum Op<'a> {
    Const { float: Option<f32> },
    Transpose { x: usize, perm: Option<Vec<Axis>> },
    Call { x: usize, name: &'a str, shape: &'a [i64], tag: Option<&'a str> },
    Pad(usize, Padding, String),
}

const WIDE: u8 = 9;

/// Builds its nodes on the spot, as a view of another IR does.
struct Viewed(Vec<Op<'static>>);

impl Ir for Viewed {
    type Id = usize;
    type Node<'a> = &'a Op<'a>;

    fn index(&self, id: usize) -> usize {
        id
    }

    fn node(&self, id: usize) -> Option<&Op<'_>> {
        self.0.get(id)
    }

    fn schedule(&self, schedule: &mut Schedule<usize>) {
        schedule.nodes(0..self.0.len());
        schedule.outputs([self.0.len() - 1]);
    }
}

backend!(Printer, Viewed);

#[match_rules]
impl Printer {
    #[match_rule("Const{float: Some(eps)}", when = eps < 1.0, cost = (eps * 10.0) as u32)]
    fn small(&mut self, eps: f32) -> String {
        format!("eps {eps}")
    }

    #[match_rule("(Transpose{perm: Some([Axis(1), Axis(0)]) | None} _)")]
    fn flip(&mut self) -> String {
        "flip".into()
    }

    #[match_rule((Transpose{perm: Some([Axis(0), Axis(second), others @ ..])} _))]
    fn batched(&mut self, second: i64, others: Vec<Axis>) -> String {
        format!("batched {second} {others:?}")
    }

    #[match_rule(r#"(Call{name: "abs" | "fabs", shape: [n] | [1, n], tag: None} _)"#)]
    fn abs(&mut self, n: i64) -> String {
        format!("abs of {n}")
    }

    #[match_rule((Call{name, tag: Some(tag @ ("hot" | "cold"))} _), when = name.len() > 3)]
    fn tagged(&mut self, name: String, tag: String) -> String {
        format!("{tag} {name}")
    }

    #[match_rule((Pad{1: Padding{mode: "edge", width: width @ (1 | WIDE)}, 2: "x"} Const{float}))]
    fn pad(&mut self, width: u8, float: Option<f32>) -> String {
        format!("pad {width} {float:?}")
    }
}

fn after_a_constant(op: Op<'static>) -> Viewed {
    Viewed(vec![Op::Const { float: None }, op])
}

fn transpose(perm: &[i64]) -> Viewed {
    after_a_constant(Op::Transpose { x: 0, perm: Some(perm.iter().copied().map(Axis).collect()) })
}

fn call(name: &'static str, shape: &'static [i64], tag: Option<&'static str>) -> Viewed {
    after_a_constant(Op::Call { x: 0, name, shape, tag })
}

#[test]
fn a_binding_reaches_the_guard_the_cost_and_the_method() {
    let constant = |float| Viewed(vec![Op::Const { float }]);
    assert_eq!(Printer::outputs(&constant(Some(0.5))), "eps 0.5");
    assert_eq!(Printer::outputs(&constant(Some(2.0))), "Const");
    assert_eq!(Printer::outputs(&constant(None)), "Const");
    let rules = Printer::rules().unwrap().with_strategy(Strategy::Cheapest);
    assert_eq!(rules.select(&constant(Some(0.5)), &Printer::default()).unwrap().cost(), 5);
}

#[test]
fn a_slice_matches_a_vec_without_a_clone() {
    assert_eq!(Printer::outputs(&transpose(&[1, 0])), "flip");
    assert_eq!(Printer::outputs(&transpose(&[1, 0, 2])), "Transpose(Const)");
    assert_eq!(Printer::outputs(&after_a_constant(Op::Transpose { x: 0, perm: None })), "flip");
    assert_eq!(CLONES.get(), 0);
    assert_eq!(Printer::outputs(&transpose(&[0, 2, 1])), "batched 2 [Axis(1)]");
    assert_eq!(CLONES.get(), 1);
}

#[test]
fn borrowed_fields_match_and_bind_owned_values() {
    assert_eq!(Printer::outputs(&call("abs", &[4], None)), "abs of 4");
    assert_eq!(Printer::outputs(&call("fabs", &[1, 5], None)), "abs of 5");
    assert_eq!(Printer::outputs(&call("abs", &[2, 5], None)), "Call(Const)");
    assert_eq!(Printer::outputs(&call("sqrt", &[4], Some("cold"))), "cold sqrt");
    assert_eq!(Printer::outputs(&call("sqrt", &[4], Some("warm"))), "Call(Const)");
    assert_eq!(Printer::outputs(&call("sin", &[4], Some("hot"))), "Call(Const)");
}

#[test]
fn strings_and_constants_match_inside_a_struct() {
    let pad = |mode: &str, width| {
        after_a_constant(Op::Pad(0, Padding { mode: mode.into(), width }, "x".into()))
    };
    assert_eq!(Printer::outputs(&pad("edge", 9)), "pad 9 None");
    assert_eq!(Printer::outputs(&pad("edge", 2)), "Pad(Const)");
    assert_eq!(Printer::outputs(&pad("wrap", 1)), "Pad(Const)");
}

#[test]
fn an_explanation_shows_a_borrowed_field() {
    let graph = call("sqrt", &[4], None);
    let text =
        Printer::rules().unwrap().explain(&graph, &Printer::default(), 1).unwrap().to_string();
    assert!(text.contains(r#"{name: "sqrt", shape: [4], tag: None}"#), "{text}");
}

#[matchable_node(id = usize)]
struct SymbolNode {
    name: String,
    offsets: Vec<i32>,
}

backend!(Linker, List<SymbolNode>);

#[match_rule(r#"Symbol{name: "main", offsets: [first, ..]}"#)]
fn entry(_: &mut Linker, first: i32) -> String {
    format!("entry+{first}")
}

#[test]
fn the_fields_of_a_struct_node_match_alike() {
    let symbol = |name: &str| List(vec![SymbolNode { name: name.into(), offsets: vec![8, 16] }]);
    assert_eq!(Linker::outputs(&symbol("main")), "entry+8");
    assert_eq!(Linker::outputs(&symbol("exit")), "Symbol");
}
