//! An operand rule that takes its own type must not recurse as deep as the graph.

use graph_ir::nodes::{AddNode, ConstNode, LoadNode};
use graph_ir::{Builder, Graph, NodeId, Type};
use match_runtime::{Backend, Operand, match_backend, match_rule, match_rules};

const ADDS: i64 = 100_000;

/// Computes the address that is loaded, with the parameter at zero.
struct Calculator;

#[match_backend]
impl Backend for Calculator {
    type Ir = Graph;
    type Value = i64;

    fn parameter(&mut self, _: &Graph, _: NodeId) -> Option<i64> {
        Some(0)
    }
}

struct Address(i64);
impl<B> Operand<B> for Address {}

#[match_rules]
impl Calculator {
    #[match_rule("(Add base Const=k)")]
    fn offset(&mut self, base: Address, k: &ConstNode) -> Address {
        Address(base.0 + k.value)
    }

    #[match_rule("base")]
    fn base(&mut self, base: i64) -> Address {
        Address(base)
    }

    #[match_rule("at")]
    #[match_rule("(Load at)")]
    fn use_address(&mut self, at: Address) -> i64 {
        at.0
    }
}

#[test]
fn a_long_chain_of_adds_that_feeds_an_address_fits_a_small_stack() {
    let test = || {
        let mut g = Builder::new();
        let (base, three) = (g.parameter(Type::I64), g.int(Type::I64, 3));
        let address = (0..ADDS).fold(base, |sum, _| g.add(sum, three));
        let loaded = g.load(Type::I64, address);
        let graph = g.finish([loaded]).unwrap();
        let rules = Calculator::rules().unwrap();
        assert_eq!(rules.lower(&graph, &mut Calculator).unwrap(), [3 * ADDS]);
        assert_eq!(graph.to_text(80).unwrap().matches("Add").count(), ADDS as usize);
        assert_eq!(graph.verify(), Ok(()));
    };
    std::thread::Builder::new().stack_size(256 * 1024).spawn(test).unwrap().join().unwrap();
}
