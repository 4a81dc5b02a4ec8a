//! An enum in a `Vec`, beside imports that have the names of its nodes.

use std::ops::Add;

use Inst::*;
use match_runtime::{match_rule, match_rules, matchable_node};

use crate::support::{List, Logging, backend};

#[matchable_node(id = usize)]
enum Inst<'a> {
    Input,
    #[node(shareable)]
    Literal(i32),
    #[node(commutative)]
    Add(usize, usize),
    /// Patterns name the value first.
    #[node(inputs(value, amount), name = Shl)]
    ShiftLeft {
        amount: usize,
        is_checked: bool,
        value: usize,
    },
    #[node(writes)]
    Invoke {
        symbol: &'a str,
        arguments: &'a [usize],
    },
}

backend!(Selector, List<Inst<'static>>);

#[match_rules]
impl Selector {
    #[match_rule("(Add Literal=a Literal=b)")]
    fn sum(&mut self, a: &LiteralNode, b: &LiteralNode) -> String {
        Add::add(a.0, b.0).to_string()
    }

    #[match_rule("(Add x (Shl{is_checked: false} y Literal{0: 1..=3}=k))")]
    fn scaled(&mut self, x: String, y: String, k: &LiteralNode) -> String {
        format!("{x} + {y} * {}", 1 << k.0)
    }

    #[match_rule("(Invoke arguments..)", when = let Invoke { symbol, .. } = graph.0[root_id])]
    fn invoke(&mut self, symbol: &str, arguments: &[String]) -> String {
        format!("{symbol}({})", arguments.join(", "))
    }
}

#[test]
fn a_node_named_add_works_beside_the_trait_and_the_imported_variants() {
    assert_eq!(Selector::outputs(&List(vec![Literal(2), Literal(3), Inst::Add(0, 1)])), "5");
}

#[test]
fn tuple_named_and_unit_variants_mix_in_one_pattern() {
    let lower = |is_checked| {
        let shift = ShiftLeft { amount: 1, is_checked, value: 0 };
        Selector::outputs(&List(vec![Input, Literal(3), shift, Inst::Add(2, 1)]))
    };
    assert_eq!(lower(false), "Literal + Input * 8");
    assert_eq!(lower(true), "Add(Shl(Input, Literal), Literal)");
}

#[test]
fn a_variant_may_borrow_its_data_and_its_inputs() {
    let invoke = Invoke { symbol: "max", arguments: &[1, 0] };
    assert_eq!(Selector::outputs(&List(vec![Input, Literal(1), invoke])), "max(Literal, Input)");
}
