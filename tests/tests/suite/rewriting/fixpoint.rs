//! Rewriting ends in a true fixpoint, whatever made a rule decline, and fails only past the limit.

use std::cell::Cell;

use match_runtime::{Backend, Ir, RewriteError, build, match_backend, match_rule, match_rules};

use super::function::{Op::*, *};

mod ready {
    use graph_ir::nodes::*;
    use graph_ir::{Builder, Graph, NodeId, Type};
    use match_runtime::{Backend, Patch, build, match_backend, match_rule, match_rules};

    struct Declining;

    #[match_backend]
    impl Backend for Declining {
        type Ir = Graph;
        type Value = NodeId;
    }

    #[match_rules]
    impl Declining {
        #[match_rule("(Load _)")]
        fn unused_load(&self) {}

        #[match_rule("(Mul x y)")]
        fn times_one(&self, root_id: NodeId, x: NodeId, y: NodeId, graph: &Graph) -> NodeId {
            if graph.get::<ConstNode>(y).is_some_and(|k| k.value == 1) { x } else { root_id }
        }

        #[match_rule("(Sub (Sub=inner x y) z)")]
        #[expect(clippy::too_many_arguments)]
        fn regroup(
            &self,
            root_id: NodeId,
            inner_id: NodeId,
            x: NodeId,
            y: NodeId,
            z: NodeId,
            graph: &Graph,
            patch: &mut Patch<Graph>,
        ) -> NodeId {
            if graph.use_count(inner_id) > 1 {
                return root_id;
            }
            build!(patch, (Sub{ty: Type::I64} x (Add{ty: Type::I64} y z)))
        }

        #[match_rule("(And _ Const{value: 0}=zero)")]
        fn and_zero(&self, zero_id: NodeId) -> NodeId {
            zero_id
        }
    }

    fn rewritten<const N: usize>(
        build: impl Fn(&mut Builder, [NodeId; 3]) -> [NodeId; N],
    ) -> (u64, usize) {
        let mut g = Builder::new();
        let parameters = g.parameters([Type::I64; 3]);
        let results = build(&mut g, parameters);
        let mut graph = g.finish(results).unwrap();
        let fired = Declining::rules().unwrap().rewrite(&mut graph, &mut Declining).unwrap();
        graph.verify().unwrap();
        (fired.total(), graph.node_count())
    }

    #[test]
    fn a_chain_of_unused_loads_goes_however_long_it_is() {
        let chain = |g: &mut Builder, [p, ..]: [NodeId; 3]| {
            (0..2_000).fold(p, |address, _| g.load(Type::I64, address));
            [p]
        };
        assert_eq!(rewritten(chain), (2_000, 0));
    }

    #[test]
    fn a_rule_that_declines_is_tried_in_the_other_order() {
        let both = |g: &mut Builder, [x, ..]: [NodeId; 3]| {
            let one = g.int(Type::I64, 1);
            [g.mul(x, one), g.mul(one, x)]
        };
        assert_eq!(rewritten(both), (2, 0));
    }

    #[test]
    fn a_rule_that_declines_is_tried_again_when_a_user_goes() {
        let shared = |g: &mut Builder, [x, y, z]: [NodeId; 3]| {
            let (inner, zero) = (g.sub(x, y), g.int(Type::I64, 0));
            [g.sub(inner, z), g.and(inner, zero)]
        };
        assert_eq!(rewritten(shared), (2, 3));
    }
}

/// `Neg` goes once that many `Not`s have gone, which no edge tells.
struct Stateful(Cell<usize>);

#[match_backend(rewrites)]
impl Backend for Stateful {
    type Ir = Function;
    type Value = Id;
}

#[match_rules]
impl Stateful {
    #[match_rule("(Neg x)", when = self.0.get() > 0)]
    #[match_rule("(Not x)")]
    fn remove(&self, x: Id) -> Id {
        self.0.update(|count| count + 1);
        x
    }
}

#[test]
fn a_guard_that_reads_the_backend_is_asked_again() {
    let mut f = Function::new([Input('x'), Input('y'), Neg(0), Not(1)], &[2, 3]);
    assert_eq!((f.rewrite(Stateful(Cell::new(0))).total(), &*f.text()), (2, "x y"));
}

rewriter!(Chasing);

#[match_rules]
impl Chasing {
    // Each of two users of `x` flips while the other is as it wants, so neither loops alone.
    #[match_rule("(Neg x)", when = uses.users(x).any(|user| user != root_id && graph.get::<TodoNode>(user).is_some()))]
    fn first_on(&self, x: Id, patch: &mut Changes) -> Id {
        build!(patch, (Not x))
    }

    #[match_rule("(Todo x)", when = uses.users(x).any(|user| graph.get::<NotNode>(user).is_some()))]
    fn second_on(&self, x: Id, patch: &mut Changes) -> Id {
        patch.add(Load(x))
    }

    #[match_rule("(Not x)", when = uses.users(x).all(|user| graph.get::<TodoNode>(user).is_none()))]
    fn first_off(&self, x: Id, patch: &mut Changes) -> Id {
        build!(patch, (Neg x))
    }

    #[match_rule("(Load x)", when = uses.users(x).any(|user| graph.get::<NegNode>(user).is_some()))]
    fn second_off(&self, x: Id, patch: &mut Changes) -> Id {
        build!(patch, (Todo x))
    }
}

#[test]
fn a_cycle_through_the_worklist_is_named_once_it_is_past_the_limit() {
    for limit in [20, 1_000] {
        let mut f = Function::new([Input('x'), Neg(0), Todo(0)], &[1, 2]);
        let rules = Chasing::rules().unwrap().with_rewrite_limit(limit);
        let error = rules.rewrite(&mut f, &mut Chasing).unwrap_err();
        let RewriteError::NoFixpoint { rules, rewrites, .. } = error else { panic!("{error}") };
        assert_eq!((rules.len(), f.listing().len()), (4, 3));
        assert!((limit..3 * limit).contains(&rewrites), "{rewrites}");
    }
}
