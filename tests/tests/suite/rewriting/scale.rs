//! The work that rewriting asks of an IR is linear, in whatever order rewrites allow each other.

use match_runtime::tree::Tree;
use match_runtime::{Ir, Uses, build, match_rule, match_rules};

use super::function::{Op::*, *};

rewriter!(Chains);

#[match_rules]
impl Chains {
    #[match_rule("(Load _)")]
    fn unused(&self) {}

    #[match_rule("(Todo x)")]
    #[match_rule("(Sub x key)", when = uses.count(key) == 1)]
    #[match_rule("(Choose x [key] [_..])", when = is_last_holder(uses.table(), graph, *key))]
    fn forward(&self, x: Id) -> Id {
        x
    }

    /// Drops its key, once nothing else holds its own.
    #[match_rule("(Slice x own _)", when = uses.count(own) == 1)]
    fn unlock(&self, x: Id) -> Id {
        x
    }

    #[match_rule("(Neg (Load p))")]
    fn sink(&self, p: Id, patch: &mut Changes) -> Id {
        build!(patch, (Not p))
    }

    #[match_rule("(Store _ Not)")]
    fn dead_store(&self) {}
}

/// Reads the users of a node that the pattern does not hold.
fn is_last_holder(uses: &Uses<Function>, graph: &Function, key: Id) -> bool {
    matches!(graph.node(key), Some(&Not(own)) if uses.count(own) == 1)
}

fn input(f: &mut Function) -> Id {
    f.push(Input('k'))
}

#[test]
fn a_chain_of_dead_reads() {
    assert_linear(|size| {
        let mut f = Function::new([Input('p')], &[0]);
        (0..size).fold(0, |address, _| f.push(Load(address)));
        assert_eq!(f.rewrite(Chains).total(), size as u64);
        f
    });
}

/// Link `i` holds the key that link `i + 1` needs to itself. `place` puts the links in order.
fn locks(
    size: usize,
    place: fn(usize, usize) -> usize,
    link: fn(&mut Function, Id, Id) -> Op,
) -> Function {
    let mut f = Function::new([Input('x')], &[]);
    let keys = Vec::from_iter((0..=size).map(|_| input(&mut f)));
    let mut links = Vec::from_iter(0..size);
    links.sort_by_key(|&index| place(index, size));
    for index in links {
        let op = link(&mut f, keys[index], keys[index + 1]);
        f.output(op);
    }
    assert_eq!(f.rewrite(Chains).total(), size as u64);
    f
}

const FORWARDS: fn(usize, usize) -> usize = |index, _| index;
const BACKWARDS: fn(usize, usize) -> usize = |index, size| size - index;
const ZIGZAG: fn(usize, usize) -> usize = |index, size| index % 2 * size + index;

#[test]
fn a_chain_of_use_counts_in_any_order() {
    let link = |_: &mut _, own, next| Slice {
        x: 0,
        bounds: vec![Some(own), Some(next)],
        step: 1,
        label: None,
    };
    for place in [FORWARDS, BACKWARDS, ZIGZAG] {
        assert_linear(|size| locks(size, place, link));
    }
}

#[test]
fn a_chain_through_guards_that_read_beyond_their_match() {
    let link = |f: &mut Function, own, next| Choose(0, vec![f.push(Not(own))], [next].into());
    for place in [FORWARDS, BACKWARDS] {
        assert_linear(|size| locks(size, place, link));
    }
}

#[test]
fn a_chain_through_writes_that_stand_in_the_way() {
    // Each store waits for the fold of a load, which the store before it in the chain holds up.
    assert_linear(|size| {
        let mut f = Function::new([Input('p')], &[0]);
        let loads = Vec::from_iter((0..size).map(|_| f.push(Load(0))));
        let key = input(&mut f);
        let mut value = f.push(Not(0));
        let held = f.push(Sub(value, key));
        value = held;
        for load in loads {
            f.push(Store(0, value));
            value = f.push(Neg(load));
        }
        f.outputs.push(value);
        let unlock = f.push(Slice { x: 0, bounds: vec![Some(key)], step: 1, label: None });
        let own = input(&mut f);
        f.output(Slice { x: 0, bounds: vec![Some(own), Some(unlock)], step: 1, label: None });
        f.rewrite(Chains);
        assert_eq!(f.listing(), [Input('p'), Not(0)]);
        f
    });
}

#[test]
fn each_input_of_a_very_wide_node_and_each_of_very_many_outputs() {
    assert_linear(|size| {
        let mut f = Function::new([Input('x')], &[]);
        let todos = Vec::from_iter((0..size).map(|_| f.output(Todo(0))));
        let bounds = todos.iter().flat_map(|&todo| [None, Some(todo)]).collect();
        let wide = f.output(Slice { x: todos[0], bounds, step: 1, label: None });
        f.output(Choose(wide, todos.clone(), todos.into()));
        f.rewrite(Chains);
        let bounds = [None, Some(0)].repeat(size);
        let expected = [
            Slice { x: 0, bounds, step: 1, label: None },
            Choose(wide, vec![0; size], vec![0; size].into()),
        ];
        assert_eq!((&f.listing()[1..], &f.outputs[..size]), (&expected[..], &vec![0; size][..]));
        f
    });
}

#[test]
fn a_field_that_cannot_be_indexed_is_walked() {
    let mut f = Function::new([Input('x'), Todo(0), Pair([1, 1])], &[2]);
    f.rewrite(Chains);
    assert_eq!(f.text(), "(Pair x x)");
}

rewriter!(Unroll);

#[match_rules]
impl Unroll {
    /// Becomes a store for each number of a range: the rest goes to the front, the back or the middle.
    #[match_rule("(Slice{label: Some(side)} Const{value} Const{value: low})")]
    fn unroll(&self, value: i64, low: i64, side: char, patch: &mut Changes) -> Id {
        let store =
            |patch: &mut Changes, value| build!(patch, (Store Const{value: 0} Const{value}));
        if value == low {
            return build!(patch, Const { value: 0 });
        }
        let (first, last) = match side {
            'f' => (low, value - 1),
            'b' => (low + 1, value),
            _ => (low + (value - low) % 2, value - 1 + (value - low) % 2),
        };
        if first > low {
            store(patch, low);
        }
        let rest = build!(patch, (Slice{label: Some(side)} Const{value: last} Const{value: first}));
        if last < value {
            store(patch, last);
        }
        rest
    }

    #[match_rule("(Sub (Load p) _)")]
    fn sink(&self, p: Id) -> Id {
        p
    }
}

#[test]
fn deep_insertions_at_one_place_keep_their_order_and_their_effects() {
    for side in ['f', 'b', 'm'] {
        assert_linear(|size| {
            let slice = Slice { x: 1, bounds: vec![Some(0)], step: 1, label: Some(side) };
            let ops = [Const { value: 0 }, Const { value: size as i64 }, Load(0), slice, Sub(2, 3)];
            let mut f = Function::new(ops, &[4]);
            f.rewrite(Unroll);
            let stored = f.listing().into_iter().filter_map(|op| match op {
                Store(_, value) => f.ops[value].clone(),
                _ => None,
            });
            assert!(stored.eq((0..size as i64).map(|value| Const { value })), "{side}");
            assert_eq!(f.text(), "(Sub (Load 0) 0)");
            assert_eq!(f.clone().rewrite(Unroll).total(), 0);
            f
        });
    }
}

mod trees {
    use match_runtime::tree::TreeId;
    use match_runtime::{Backend, match_backend, match_rule, matchable_node};

    use super::Tree;

    #[matchable_node(tree)]
    #[derive(Clone, Debug, PartialEq)]
    enum Expr {
        Leaf,
        Wrap(Box<Expr>),
        Many(Vec<Expr>),
    }

    struct Unwrap;

    #[match_backend(rewrites)]
    impl Backend for Unwrap {
        type Ir = Tree<Expr>;
        type Value = TreeId;
    }

    #[match_rule("(Wrap x)")]
    fn unwrap(_: &mut Unwrap, x: TreeId) -> TreeId {
        x
    }

    #[test]
    fn each_of_100_000_children() {
        let mut tree = Tree::new(&Expr::Many(vec![Expr::Wrap(Expr::Leaf.into()); 100_000]));
        Unwrap::rules().unwrap().rewrite(&mut tree, &mut Unwrap).unwrap();
        assert!(tree.rebuild().unwrap() == Expr::Many(vec![Expr::Leaf; 100_000]));
    }
}
