//! Rule sets and graphs on which an unbounded search would not end.

use std::cell::Cell;

use match_runtime::{Operand, Outcome, RuleSetError, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{Logging, backend, graph};

backend!(Listing);

struct Wide;
impl<B> Operand<B> for Wide {}

#[match_rules]
impl Listing {
    #[match_rule("x")]
    fn plain(&mut self, _x: String) -> Wide {
        Wide
    }

    #[match_rule("(Sub (Neg _) (Neg _))")]
    fn difference(&mut self) -> Wide {
        Wide
    }

    #[match_rule("(Zip [xs..] [])")]
    fn zip(&mut self, _xs: Vec<Wide>) -> Wide {
        Wide
    }

    #[match_rule("(Call _ args..)")]
    fn call(&mut self, _args: Vec<Wide>) -> String {
        String::new()
    }
}

fn count_matches(graph: &Graph, method: &str) -> usize {
    let cover = Listing::rules().unwrap().select(graph, &Listing::default()).unwrap();
    cover.matches().filter(|found| found.rule().method() == method).count()
}

#[test]
fn one_shared_node_spoils_a_long_chain_of_folds() {
    let graph = graph(|g, [x]| {
        let negated: Vec<_> = (0..=3_000).map(|_| g.neg(x)).collect();
        g.outputs.push(negated[0]);
        let args = negated.windows(2).map(|pair| g.sub(pair[0], pair[1])).collect();
        g.call(x, args)
    });
    assert_eq!([count_matches(&graph, "difference"), count_matches(&graph, "plain")], [0, 3_000]);
}

#[test]
fn nested_lists_of_operands_do_not_multiply() {
    let zips = |levels| {
        let graph = graph(|g, [x]| {
            let outermost = (0..levels).fold(x, |inner, _| g.zip(vec![inner; 16], Vec::new()));
            g.call(x, vec![outermost])
        });
        count_matches(&graph, "zip")
    };
    // Three levels are 1 + 16 + 256 nodes. A fourth passes the limit of 1,024, so it is a value.
    assert_eq!([2, 3, 4, 7, 8].map(zips), [17, 273, 0, 273, 0]);
}

backend!(Converting);

struct Kind<const N: usize>;
impl<B, const N: usize> Operand<B> for Kind<N> {}

/// A conversion from each of the kinds to each.
macro_rules! convert_all {
    ($all:tt: $($to:literal)*) => { $(convert_all!($to <- $all);)* };
    ($to:literal <- [$($from:literal)*]) => {$(
        const _: () = {
            #[match_rule("x")]
            fn convert(_: &mut Converting, _x: Kind<$from>) -> Kind<$to> {
                Kind
            }
        };
    )*};
}

convert_all!([0 1 2 3 4 5 6 7 8 9]: 0 1 2 3 4 5 6 7 8 9);

#[match_rule("x", priority = 1)]
fn first_kind(_: &mut Converting, _x: String) -> Kind<0> {
    Kind
}

#[match_rule("(Neg x)")]
fn negate(_: &mut Converting, _x: Kind<1>) -> String {
    String::new()
}

#[test]
fn types_that_all_convert_to_each_other_are_not_searched_in_every_order() {
    let graph = graph(|g, [x]| g.neg(x));
    let cover = Converting::rules().unwrap().select(&graph, &Converting::default()).unwrap();
    let methods: Vec<_> = cover.matches().map(|found| found.rule().method()).collect();
    assert_eq!((methods.first(), methods.last()), (Some(&"first_kind"), Some(&"negate")));
}

backend!(Symmetric);

thread_local! {
    /// How many more orders the guard below refuses.
    static REFUSALS: Cell<u32> = const { Cell::new(0) };
}

#[match_rule(
    "(Mul (Mul (Mul (Mul (Mul aa ab) (Mul ac ad)) (Mul (Mul ae af) (Mul ag ah)))
               (Mul (Mul (Mul ba bb) (Mul bc bd)) (Mul (Mul be bf) (Mul bg bh))))
          (Mul (Mul (Mul (Mul ca cb) (Mul cc cd)) (Mul (Mul ce cf) (Mul cg ch)))
               (Mul (Mul (Mul da db) (Mul dc dd)) (Mul (Mul de df) (Mul dg dh)))))",
    when = REFUSALS.replace(REFUSALS.get().saturating_sub(1)) == 0
)]
fn product(_: &mut Symmetric) -> String {
    "product".to_owned()
}

#[test]
fn a_rule_is_passed_over_after_65_536_orders() {
    let graph = graph(|g, leaves: [Id; 32]| {
        let mut level = leaves.to_vec();
        while level.len() > 1 {
            level = level.chunks(2).map(|pair| g.mul(pair[0], pair[1])).collect();
        }
        level[0]
    });
    let fires_after = |refusals| {
        REFUSALS.set(refusals);
        Symmetric::outputs(&graph) == "product"
    };
    assert_eq!([65_535, 65_536].map(fires_after), [true, false]);

    REFUSALS.set(u32::MAX);
    let why = Symmetric::rules().unwrap().explain(&graph, &Symmetric::default(), graph.outputs[0]);
    assert_eq!(why.unwrap().trials().next().unwrap().outcome(), Outcome::Limit);
}

backend!(Contested);

macro_rules! override_negation {
    ($($module:ident)*) => {$(
        mod $module {
            use super::{Contested, NegNode, match_rule};

            #[match_rule("Neg", overrides = negate)]
            fn negate(_: &mut Contested) {}
        }
    )*};
}

override_negation!(one other);

#[test]
fn rules_that_override_each_other_are_an_error() {
    assert!(matches!(Contested::rules(), Err(RuleSetError::BadRule { .. })));
}

mod ordered_chain {
    use graph_ir::nodes::{AddNode, ConstNode};
    use graph_ir::{Builder, Graph, NodeId, Type};
    use match_runtime::{Backend, Patch, match_backend, match_rule};

    struct Fold;

    #[match_backend]
    impl Backend for Fold {
        type Ir = Graph;
        type Value = NodeId;
    }

    #[match_rule("(Add Const=a Const=b)")]
    fn sum(_: &mut Fold, a: &ConstNode, b: &ConstNode, patch: &mut Patch<Graph>) -> NodeId {
        patch.add(ConstNode::new(a.ty, a.value + b.value))
    }

    #[test]
    fn an_ordering_edge_does_not_cost_a_pass_for_each_rewrite() {
        let mut g = Builder::new();
        let (address, one) = (g.parameter(Type::I64), g.int(Type::I64, 1));
        let first = g.add(one, one);
        let last = (1..2_000).fold(first, |sum, _| g.add(sum, one));
        let store = g.store(address, address);
        g.order(first, store);
        let mut graph = g.finish([last]).unwrap();
        assert_eq!(Fold::rules().unwrap().rewrite(&mut graph, &mut Fold).unwrap().total(), 2_000);
    }
}
