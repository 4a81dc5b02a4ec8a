//! Types of another crate, declared from outside.

use fixture_base::plain::{self, Index, Order};
use match_runtime::{Ir, Schedule, match_rule, match_rules, matchable_node};

use crate::support::{Logging, backend};

fn mirror(order: &Order) -> Option<Order> {
    Some(if *order == Order::Below { Order::Above } else { Order::Below })
}

#[matchable_node(id = Index, remote = plain::Expression)]
enum Expression {
    #[node(shareable)]
    Literal(i64),
    #[node(commutative)]
    Sum { left: Index, right: Index },
    #[node(mirror = order, mirror_with = mirror)]
    Compare { order: Order, left: Index, right: Index },
}

#[matchable_node(id = Index, remote = plain::Shift, inputs(input))]
struct ShiftNode {
    amount: u8,
    input: Option<Index>,
}

#[matchable_node(id = Index, transparent)]
enum Either<'a> {
    Expression(Expression<'a>),
    Shift(ShiftRef<'a>),
}

/// The shifts are numbered after the expressions.
struct Program(Vec<plain::Expression>, Vec<plain::Shift>);

impl Ir for Program {
    type Id = Index;
    type Node<'a> = Either<'a>;

    fn index(&self, id: Index) -> usize {
        id.0
    }

    fn node(&self, Index(index): Index) -> Option<Either<'_>> {
        Some(match self.0.get(index) {
            Some(expression) => Either::Expression(Expression(expression)),
            None => Either::Shift(ShiftRef(self.1.get(index - self.0.len())?)),
        })
    }

    fn schedule(&self, schedule: &mut Schedule<Index>) {
        let count = self.0.len() + self.1.len();
        schedule.nodes((0..count).map(Index));
        schedule.outputs([Index(count - 1)]);
    }
}

backend!(Outsider, Program);

#[match_rules]
impl Outsider {
    #[match_rule("(Compare=compare Sum Literal=k)")]
    fn compare_sum(&mut self, compare: &CompareNode, k: &LiteralNode) -> String {
        format!("the sum is {:?} {}", compare.order, k.0)
    }

    #[match_rule("(Shift=shift Literal=k)")]
    fn shift_literal(&mut self, shift: &ShiftNode, k: &LiteralNode) -> String {
        (k.0 << shift.amount).to_string()
    }
}

#[test]
fn a_foreign_enum_with_a_foreign_id_and_condition() {
    let expressions = vec![
        plain::Expression::Literal(5),
        plain::Expression::Sum { left: Index(0), right: Index(0) },
        plain::Expression::Compare { order: Order::Below, left: Index(0), right: Index(1) },
    ];
    assert_eq!(Outsider::outputs(&Program(expressions, Vec::new())), "the sum is Above 5");
}

#[test]
fn a_foreign_struct_and_a_foreign_variant_in_one_pattern() {
    let shift = plain::Shift { amount: 2, input: Some(Index(0)) };
    assert_eq!(Outsider::outputs(&Program(vec![plain::Expression::Literal(5)], vec![shift])), "20");
}
