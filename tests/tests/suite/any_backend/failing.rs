//! Methods that fail with the user's error, and a hand-written `match` as the fallback.

use std::num::TryFromIntError;

use match_runtime::{Backend, Ir, LowerError, Operand, match_backend, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{graph, multiply_add, plus};

/// It is neither `Clone` nor an `Error`.
#[derive(Debug, PartialEq)]
enum Failure {
    Range(TryFromIntError),
    ReadOnly(String),
    Unsupported(Id),
}

impl From<TryFromIntError> for Failure {
    fn from(error: TryFromIntError) -> Self {
        Self::Range(error)
    }
}

#[derive(Default)]
struct Migrating {
    calls: Vec<&'static str>,
}

#[match_backend]
impl Backend for Migrating {
    type Ir = Graph;
    type Value = String;
    type Error = Failure;

    fn parameter(&mut self, _: &Graph, id: Id) -> Option<String> {
        Some(format!("p{}", id.place))
    }

    fn fallback(
        &mut self,
        graph: &Graph,
        id: Id,
        inputs: &[String],
    ) -> Result<Vec<String>, Failure> {
        self.calls.push("fallback");
        match graph.node(id) {
            Some(Op::Mul { .. }) => Ok(vec![inputs.join(" * ")]),
            Some(Op::Check { .. } | Op::Call { .. }) => Ok(vec![format!("{inputs:?}")]),
            _ => Err(Failure::Unsupported(id)),
        }
    }
}

struct Byte(u8);
impl<B> Operand<B> for Byte {}

#[match_rules]
impl Migrating {
    #[match_rule("Const")]
    fn byte(&mut self, root: &ConstNode) -> Result<Byte, TryFromIntError> {
        self.calls.push("byte");
        root.value.try_into().map(Byte)
    }

    #[match_rule("(Add x k)")]
    fn add_byte(&mut self, x: String, k: Byte) -> String {
        self.calls.push("add_byte");
        format!("{x} + {}", k.0)
    }

    #[match_rule("(Add x y)")]
    fn add(&mut self, x: String, y: String) -> Result<String, Failure> {
        self.calls.push("add");
        Ok(format!("{x} + {y}"))
    }

    #[match_rule("(Store p _)")]
    fn store(&mut self, p: String) -> Result<(), Failure> {
        self.calls.push("store");
        Err(Failure::ReadOnly(p))
    }
}

fn lower(graph: &Graph) -> (Result<String, Failure>, Vec<&'static str>) {
    let mut backend = Migrating::default();
    let result = match Migrating::rules().unwrap().lower(graph, &mut backend) {
        Ok(outputs) => Ok(outputs.concat()),
        Err(LowerError::Backend(failure)) => Err(failure),
        Err(other) => panic!("{other:?}"),
    };
    (result, backend.calls)
}

#[test]
fn the_first_error_reaches_the_caller_and_ends_emission() {
    let graph = graph(|g, [p, x]| {
        g.store(x, p);
        g.store(p, x);
        g.add(p, x)
    });
    assert_eq!(lower(&graph), (Err(Failure::ReadOnly("p1".to_owned())), vec!["store"]));
}

#[test]
fn an_operands_error_is_converted_and_spoils_no_later_lowering() {
    assert_eq!(lower(&plus(256)), (Err(u8::try_from(256_i64).unwrap_err().into()), vec!["byte"]));
    assert_eq!(lower(&plus(255)), (Ok("p0 + 255".to_owned()), vec!["byte", "add_byte"]));
}

#[test]
fn the_fallback_gets_only_what_no_rule_covers() {
    let graph = multiply_add();
    assert_eq!(lower(&graph), (Ok("p0 * p1 + p2".to_owned()), vec!["fallback", "add"]));
    let cover = Migrating::rules().unwrap().select(&graph, &Migrating::default()).unwrap();
    assert!(cover.fallbacks().eq([Id::at(3)]));
}

#[test]
fn the_fallback_gets_every_edge_in_order() {
    let call = graph(|g, [f, x]| g.call(f, vec![x, f, x]));
    assert_eq!(lower(&call).0.unwrap(), r#"["p0", "p1", "p0", "p1"]"#);
    let check = graph(|g, [state, x]| g.check(x, Some(state)));
    assert_eq!(lower(&check).0.unwrap(), r#"["p1", "p0"]"#);
}

#[test]
fn the_fallback_may_fail_too() {
    assert_eq!(lower(&graph(|g, [x]| g.neg(x))).0, Err(Failure::Unsupported(Id::at(1))));
}
