//! Rules that `macro_rules!` stamps out mean what they would mean written by hand.

use graph_ir::nodes::{CallNode, ConstNode, SubNode};
use graph_ir::{Builder, Graph, NodeId, Type};
use match_runtime::{Backend, RuleSet, Strategy, match_backend, match_rule, match_rules};

/// Declares `Printer`, whose values are text.
macro_rules! printer {
    () => {
        struct Printer;

        #[match_backend]
        impl Backend for Printer {
            type Ir = Graph;
            type Value = String;

            fn parameter(&mut self, _: &Graph, id: NodeId) -> Option<String> {
                Some(format!("p{}", id.index()))
            }
        }
    };
}

fn constants(values: &[i64]) -> Graph {
    let mut g = Builder::new();
    let ids: Vec<_> = values.iter().map(|&value| g.int(Type::I64, value)).collect();
    g.finish(ids).unwrap()
}

/// `p0 - p1` and `p0 - p0`.
fn differences() -> Graph {
    let mut g = Builder::new();
    let [x, y] = g.parameters([Type::I64; 2]);
    let results = [g.sub(x, y), g.sub(x, x)];
    g.finish(results).unwrap()
}

fn lower<B>(mut backend: B, graph: &Graph) -> Vec<String>
where
    B: Backend<Ir = Graph, Value = String, Error: std::fmt::Debug>,
{
    RuleSet::<B>::new().unwrap().lower(graph, &mut backend).unwrap()
}

fn methods<B: Backend>() -> Vec<&'static str> {
    RuleSet::<B>::new().unwrap().iter().map(|rule| rule.method()).collect()
}

mod cfg;
mod hygiene;
mod order;
mod precedence;

#[test]
fn a_list_in_a_guard_is_an_iterator_like_any_other() {
    printer!();
    #[match_rules]
    impl Printer {
        #[match_rule("(Call args..)", when = args.all(|arg| graph.get::<ConstNode>(*arg).is_some()))]
        fn constant(&mut self) -> String {
            "constant".into()
        }

        #[match_rule("(Call args..)", when = args.clone().eq(args.rev()))]
        fn palindrome(&mut self) -> String {
            "palindrome".into()
        }

        #[match_rule("(Call _ args..)", when = let Some(at) = args.position(|arg| arg.index() == 0))]
        fn position(&mut self, at: usize) -> String {
            at.to_string()
        }
    }
    let mut g = Builder::new();
    let (x, one) = (g.parameter(Type::I64), g.int(Type::I64, 1));
    let calls = [vec![one, one], vec![x, one, x], vec![one, one, x]]
        .map(|args| g.push(CallNode { function: 0, args, results: vec![Type::I64] }));
    assert_eq!(lower(Printer, &g.finish(calls).unwrap()), ["constant", "palindrome", "1"]);
}
