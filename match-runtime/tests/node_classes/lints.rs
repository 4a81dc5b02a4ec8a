//! Declarations that break no lint themselves compile where the lints are forbidden.
#![forbid(dead_code, deprecated, unused_imports, unused_variables, unused_mut, unused_parens)]
#![forbid(non_snake_case, non_camel_case_types, unreachable_patterns)]
#![forbid(unused_qualifications, unused_lifetimes, unused_results, trivial_casts, unreachable_pub)]
#![forbid(irrefutable_let_patterns, elided_lifetimes_in_paths, single_use_lifetimes)]
#![forbid(clippy::enum_variant_names)]

use match_runtime::reflect::Data;
use match_runtime::{Edges, NodeType, matchable_node, node_group};

use super::Id;

mod foreign {
    pub(super) struct Not(pub(super) u32);
}

#[matchable_node(id = u32, inputs(0), remote = foreign::Not)]
struct Not(u32);

#[matchable_node(id = Id)]
enum Op<'a> {
    IntAdd { x: Id, y: Id, width: u8 },
    IntSub { x: Id, y: Id, width: u8 },
    IntCall { name: &'a str, arguments: Vec<Option<Id>>, width: u8 },
    Nothing,
}

#[node_group(fields(width: u8))]
enum Integer {
    IntAdd,
    IntSub,
    IntCall,
}

#[matchable_node(inputs(x), name = Minus)]
#[deprecated]
struct Negate {
    x: Id,
}

#[derive(Clone, Data)]
enum Mode {
    #[deprecated]
    Old(u8),
}

#[matchable_node(id = Id)]
enum Aging {
    #[deprecated]
    Old(Id, Mode),
    New {
        #[deprecated]
        x: Vec<Id>,
    },
}

#[matchable_node(tree)]
enum Expr {
    Leaf(u8),
    #[deprecated]
    Many {
        children: Vec<Self>,
    },
}

#[derive(Edges)]
#[edges(id = Id)]
enum Operand<'a> {
    Values(&'a [Id]),
    #[deprecated]
    _Old(Id),
}

match_runtime::operations! {
    from node: (u8, Vec<Id>) { opcode: u8 = node.0, inputs: Id = node.1.iter().copied() }
    enum Coded { Abs(x) = 1, Max(xs..) = 2 }
}

#[test]
fn trees_operations_and_derived_edges_work() {
    assert_eq!(match_runtime::tree::Tree::new(&Expr::Leaf(1)).ids().count(), 1);
    assert_eq!(Edges::<Id>::get(&Operand::Values(&[Id(1)]), 0), Some(Id(1)));
    assert_eq!(super::edges(&Coded::decode(&(1, vec![Id(2)]))), [(0, 2)]);
}

#[test]
fn the_declarations_work() {
    let (x, y, width) = (Id(0), Id(1), 8);
    let call = Op::IntCall { name: "f", arguments: vec![Some(x)], width };
    let ops = [Op::IntAdd { x, y, width }, Op::IntSub { x, y, width }, call, Op::Nothing];
    assert_eq!(ops.each_ref().map(|op| super::edges(op).len()), [2, 2, 1, 0]);
    assert_eq!(IntegerNode::classes().len() + MinusNode::classes().len(), 4);
    assert_eq!(<Id as Edges<Id, _>>::get(&x, 0), Some(x));
    assert_eq!(match_runtime::Node::edge(&NotRef(&foreign::Not(3)), 0, 0), Some(3));
}
