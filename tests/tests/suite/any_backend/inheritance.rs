//! Backends that share a base set of rules.

use std::ops::{Deref, DerefMut};

use match_runtime::{
    Backend, Operand, RuleSet, RuleSetError, match_backend, match_rule, match_rules,
};
use match_tests::toy::*;

use crate::support::{graph, multiply_add, plus};

trait Risc {
    fn largest_immediate(&self) -> i64 {
        15
    }
}

#[match_backend]
impl Backend for dyn Risc + '_ {
    type Ir = Graph;
    type Value = String;
}

struct Address(String);
impl<B> Operand<B> for Address {}

#[match_rules]
impl dyn Risc + '_ {
    #[match_rule("(Add|Mul x y)")]
    fn binary(&mut self, x: String, y: String) -> String {
        format!("binary({x}, {y})")
    }

    #[match_rule("(Add x Const=k)", when = let value = k.value && value <= self.largest_immediate())]
    fn immediate(&mut self, x: String, value: i64) -> String {
        format!("immediate({x}, {value})")
    }

    #[match_rule("(Add (Mul a b) c)")]
    fn madd(&mut self, a: String, b: String, c: String) -> String {
        format!("madd({a}, {b}, {c})")
    }

    #[match_rule("Const")]
    fn constant(&mut self, root: &ConstNode) -> String {
        root.value.to_string()
    }

    #[match_rule("(Load at)")]
    fn load(&mut self, at: Address) -> String {
        format!("load {}", at.0)
    }

    #[match_rule("base")]
    fn base(&mut self, base: String) -> Address {
        Address(format!("[{base}]"))
    }
}

macro_rules! child {
    ($name:ident: $($parent:ty),*) => {
        #[match_backend(inherits($($parent),*))]
        impl Backend for $name {
            type Ir = Graph;
            type Value = String;

            fn parameter(&mut self, _: &Graph, id: Id) -> Option<String> {
                Some(format!("p{}", id.place))
            }
        }
    };
}

/// Has no rule of its own.
struct Plain;
impl Risc for Plain {}
child!(Plain: dyn Risc);

struct Rich;
child!(Rich: dyn Risc);

impl Risc for Rich {
    fn largest_immediate(&self) -> i64 {
        4095
    }
}

#[match_rules]
impl Rich {
    #[match_rule("(Mul x y)")]
    fn multiply(&mut self, x: String, y: String) -> String {
        format!("multiply({x}, {y})")
    }

    #[match_rule("(Add (Mul a a) c)", overrides = madd)]
    fn add_square(&mut self, a: String, c: String) -> String {
        format!("add_square({a}, {c})")
    }

    #[match_rule("(Add base Const=k)")]
    fn offset(&mut self, base: String, k: &ConstNode) -> Address {
        Address(format!("[{base} + {}]", k.value))
    }
}

/// Inherits from a concrete backend, and so from its parent.
struct Wrapper(Rich);
child!(Wrapper: Rich);

impl Deref for Wrapper {
    type Target = Rich;

    fn deref(&self) -> &Rich {
        &self.0
    }
}

impl DerefMut for Wrapper {
    fn deref_mut(&mut self) -> &mut Rich {
        &mut self.0
    }
}

#[match_rule("(Mul _ _)")]
fn wrapped_multiply(_: &mut Wrapper) -> String {
    "wrapped".to_owned()
}

struct Misspelt;
impl Risc for Misspelt {}
child!(Misspelt: dyn Risc);

#[match_rule("Const", overrides = konstant)]
fn zero(_: &mut Misspelt) -> String {
    "0".to_owned()
}

fn lower<B>(mut backend: B, graph: &Graph) -> String
where
    B: Backend<Ir = Graph, Value = String, Error = std::convert::Infallible>,
{
    RuleSet::<B>::new().unwrap().lower(graph, &mut backend).unwrap().concat()
}

#[test]
fn an_inherited_guard_sees_the_child() {
    assert_eq!(lower(Plain, &plus(100)), "binary(p0, 100)");
    assert_eq!(lower(Rich, &plus(100)), "immediate(p0, 100)");
    assert_eq!(lower(Wrapper(Rich), &plus(100)), "immediate(p0, 100)");
}

#[test]
fn the_nearest_backend_wins_a_tie() {
    let product = graph(|g, [x, y]| g.mul(x, y));
    assert_eq!(lower(Plain, &product), "binary(p0, p1)");
    assert_eq!(lower(Rich, &product), "multiply(p0, p1)");
    assert_eq!(lower(Wrapper(Rich), &product), "wrapped");
}

#[test]
fn an_override_removes_the_rule_for_the_child_and_its_heirs_alone() {
    assert_eq!(lower(Plain, &multiply_add()), "madd(p0, p1, p2)");
    assert_eq!(lower(Rich, &multiply_add()), "binary(multiply(p0, p1), p2)");
    assert_eq!(lower(Wrapper(Rich), &multiply_add()), "binary(wrapped, p2)");
}

#[test]
fn an_inherited_rule_takes_an_operand_that_the_child_built() {
    let mut graph = plus(8);
    graph.outputs = vec![graph.load(graph.last())];
    assert_eq!(lower(Plain, &graph), "load [immediate(p0, 8)]");
    assert_eq!(lower(Rich, &graph), "load [p0 + 8]");
}

#[test]
fn overriding_a_method_that_no_parent_has_is_an_error() {
    let error = Misspelt::rules().unwrap_err();
    assert!(matches!(error, RuleSetError::BadRule { rule, .. } if rule.contains("`zero`")));
}

mod same_backend {
    use match_runtime::match_rule;
    use match_tests::toy::ConstNode;

    crate::support::backend!(Patched);

    #[match_rule("Const", priority = 1)]
    fn constant(_: &mut Patched) -> String {
        String::new()
    }

    mod elsewhere {
        use super::{ConstNode, match_rule};

        #[match_rule("Const", overrides = constant)]
        fn constant(_: &mut super::Patched) -> String {
            String::new()
        }
    }

    #[test]
    fn a_rule_overrides_one_of_another_module() {
        let priorities = Patched::rules().unwrap().iter().map(|rule| rule.priority());
        assert_eq!(priorities.collect::<Vec<_>>(), [0]);
    }
}
