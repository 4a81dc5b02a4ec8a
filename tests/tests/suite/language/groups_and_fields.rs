//! Named groups, and Rust patterns on data fields.

use match_runtime::{match_rule, match_rules, matchable_node, node_group};

use crate::support::{List, Logging, backend};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Width {
    Narrow,
    Wide,
}

const PAGE: i64 = 4096;

#[matchable_node(id = usize)]
enum Op {
    Input,
    #[node(shareable)]
    Const {
        value: i64,
    },
    Symbol {
        name: &'static str,
        section: Option<(u8, char)>,
    },
    #[node(commutative)]
    Add {
        width: Width,
        x: usize,
        y: usize,
    },
    Sub {
        x: usize,
        y: usize,
        width: Width,
    },
    #[node(commutative)]
    And {
        x: usize,
        width: Width,
        y: usize,
    },
}

#[node_group(fields(width: Width))]
#[derive(Debug)]
enum Arithmetic {
    Add,
    Sub,
}

#[node_group(fields(width: Width))]
#[derive(Debug)]
enum Binary {
    Arithmetic,
    And,
}

backend!(Grouped, List<Op>);

#[match_rules]
impl Grouped {
    #[match_rule("(Arithmetic{width: Width::Narrow}=op x Const)")]
    fn narrow(&mut self, op: &ArithmeticNode, x: String) -> String {
        format!("narrow {:?} of {x}", op.kind)
    }

    #[match_rule("(Binary=op x x)", when = op.width == Width::Wide)]
    fn doubled(&mut self, op: &BinaryNode) -> String {
        format!("doubled {:?}", op.kind)
    }

    #[match_rule("(Sub{width: Width::Wide}|And{width: Width::Narrow} Const Input)")]
    fn either(&mut self, root: &BinaryNode) -> String {
        format!("either {:?}", root.width)
    }

    #[match_rule("Const{value: -8..0 | 2 | PAGE | i64::MAX}")]
    fn special(&mut self) -> String {
        "special".to_owned()
    }

    #[match_rule("Symbol{section: None | Some((1.., '}' | ')'))}")]
    fn placed(&mut self) -> String {
        "placed".to_owned()
    }

    #[match_rule(r#"Symbol{name: "main" | "a \"b\" }", section: Some(_)}"#)]
    fn named(&mut self) -> String {
        "named".to_owned()
    }
}

/// Lowers `op`, whose inputs are 0 for an unknown value and 1 for a constant.
fn lower(op: Op) -> String {
    Grouped::outputs(&List(vec![Op::Input, Op::Const { value: 1 }, op]))
}

#[test]
fn a_group_matches_its_members_and_says_which() {
    let width = Width::Narrow;
    assert_eq!(lower(Op::Add { width, x: 1, y: 0 }), "narrow Add of Input");
    assert_eq!(lower(Op::Sub { width, x: 0, y: 1 }), "narrow Sub of Input");
    assert_eq!(lower(Op::Sub { width, x: 1, y: 0 }), "Sub(Const, Input)");
    assert_eq!(lower(Op::Add { width: Width::Wide, x: 0, y: 1 }), "Add(Input, Const)");
}

#[test]
fn groups_nest_and_guards_see_their_fields() {
    let width = Width::Wide;
    assert_eq!(lower(Op::Sub { width, x: 0, y: 0 }), "doubled Arithmetic");
    assert_eq!(lower(Op::And { width, x: 0, y: 0 }), "doubled And");
    assert_eq!(lower(Op::And { width: Width::Narrow, x: 0, y: 0 }), "And(Input, Input)");
}

#[test]
fn each_alternative_has_its_own_fields_and_a_group_takes_them_all() {
    let both = |width| [Op::Sub { width, x: 1, y: 0 }, Op::And { width, x: 0, y: 1 }].map(lower);
    assert_eq!(both(Width::Wide), ["either Wide", "And(Input, Const)"]);
    assert_eq!(both(Width::Narrow), ["Sub(Const, Input)", "either Narrow"]);
}

#[test]
fn field_patterns_have_ranges_alternatives_and_constants() {
    let values = [-9, -8, -1, 0, 1, 2, 3, PAGE, i64::MAX];
    let special = values.into_iter().filter(|&value| lower(Op::Const { value }) == "special");
    assert_eq!(Vec::from_iter(special), [-8, -1, 2, PAGE, i64::MAX]);
}

#[test]
fn field_patterns_nest_and_hold_brackets_in_literals() {
    let symbol = |name, section| lower(Op::Symbol { name, section });
    assert_eq!([symbol("f", None), symbol("f", Some((1, '}')))], ["placed"; 2]);
    assert_eq!([symbol("main", Some((0, '}'))), symbol("a \"b\" }", Some((1, 'x')))], ["named"; 2]);
    assert_eq!(symbol("f", Some((0, '}'))), "Symbol");
}
