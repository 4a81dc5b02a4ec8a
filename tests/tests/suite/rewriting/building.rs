//! The forms of `build!`, on each kind of IR.

use match_runtime::tree::{Tree, TreeId};
use match_runtime::{
    Backend, Handle, Patch, RewriteError, build, match_backend, match_rule, matchable_node,
};

use super::function::{Op::*, *};
use super::interning::Replace;

/// The new nodes. `x` is 0, and they count from 2.
fn built(with: fn(Id, &mut Changes) -> Id) -> Vec<Op> {
    let mut f = Function::new([Input('x'), Todo(0)], &[0, 1]);
    f.rewrite(Replace(with));
    f.listing().split_off(1)
}

#[test]
fn nodes_nest_and_equal_ones_are_one() {
    let expected = [Const { value: 3 }, Neg(0), Add(2, 3), Sub(4, 3)];
    let nested = |x, patch: &mut Changes| {
        let value = 3;
        build!(patch, (Sub (Add Const{value} (Neg x)) (Neg x)))
    };
    assert_eq!(built(nested), expected);
    let quoted =
        |x, p: &mut Changes| build!(p, "(Sub (Add (Const{value: 1 + 2}) (Neg x)) (Neg x))",);
    assert_eq!(built(quoted), expected);
    assert_eq!(built(|_, patch| build!(patch, super::function::Float { 0: 0.5 })), [Float(0.5)]);
}

#[test]
fn values_are_names_fields_handles_and_expressions() {
    let values = |x: Id, patch: &mut Changes| {
        let (pair, handle, borrowed) = (((x, x), x), Handle::from(x), &x);
        build!(patch, (List pair.0.1 handle borrowed {build!(patch, (Neg x))} {patch.add(Not(x))}))
    };
    assert_eq!(built(values), [Neg(0), Not(0), List(vec![0, 0, 0, 2, 3])]);
}

#[test]
fn lists_holes_and_defaults() {
    let lists = |x: Id, patch: &mut Changes| {
        let (xs, none) = (vec![x, x], None::<Id>);
        let list = build!(patch, (List xs.. (List) none.. {xs.iter().take(1)}..));
        build!(patch, (Choose list [x (Pair xs..)] xs..))
    };
    let choice = Choose(3, vec![0, 4], [0, 0].into());
    assert_eq!(built(lists), [List(vec![]), List(vec![0, 0, 2, 0]), Pair([0, 0]), choice]);
    let slice = Slice { x: 0, bounds: vec![None, Some(0)], step: 1, label: None };
    assert_eq!(built(|x, patch| build!(patch, (Slice x _ x))), [slice]);
    let slice = Slice { x: 0, bounds: vec![Some(0), None], step: 2, label: Some('s') };
    assert_eq!(
        built(|x, p| build!(p, (Slice{step: 2, label: Some('s')} x {[Some(x), None]}..))),
        [slice]
    );
}

#[test]
fn a_list_of_the_wrong_length_is_an_error_that_changes_nothing() {
    let mut f = Function::new([Input('x'), Todo(0)], &[1]);
    let mut backend = Replace(|x, patch| build!(patch, (Neg (Pair {[x; 3]}..))));
    let error = Replace::rules().unwrap().rewrite(&mut f, &mut backend).unwrap_err();
    assert!(matches!(error, RewriteError::BadReplacement { node: 1, .. }));
    assert!(error.to_string().contains("too long or too short for `Pair`"), "{error}");
    assert_eq!(f.ops.len(), 2);
}

#[test]
fn the_arguments_of_a_macro_stay_whole_and_keep_their_names() {
    macro_rules! scaled {
        ($patch:expr, $ty:ident, $leaf:path, $x:expr, $n:expr, $name:ident) => {{
            let x = build!($patch, $leaf{value: $n * 2});
            build!($patch, ($ty x $x $name))
        }};
    }
    let stamped = built(|x, patch| scaled!(patch, List, Const, x + 1 - 1, 1 + 2, x));
    assert_eq!(stamped, [Const { value: 6 }, List(vec![2, 0, 0])]);
}

mod trees {
    use super::{Backend, Patch, Tree, TreeId, build, match_backend, match_rule, matchable_node};

    #[matchable_node(tree)]
    #[derive(Clone, Debug, PartialEq)]
    enum Expr {
        Name(String),
        Twice(Box<Expr>),
        Call { name: String, args: Vec<Expr>, extra: Option<Box<Expr>> },
    }

    struct Expand;

    #[match_backend]
    impl Backend for Expand {
        type Ir = Tree<Expr>;
        type Value = TreeId;
    }

    #[match_rule("(Twice x)")]
    fn twice(_: &mut Expand, x: TreeId, patch: &mut Patch<Tree<Expr>>) -> TreeId {
        build!(patch, (Call{name: "mul".into()} [x Name{0: "two".into()}]))
    }

    #[test]
    fn a_tree_is_built() {
        let [x, two] = ["x", "two"].map(|name| Expr::Name(name.into()));
        let mut tree = Tree::new(&Expr::Twice(Expr::Twice(x.clone().into()).into()));
        Expand::rules().unwrap().rewrite(&mut tree, &mut Expand).unwrap();
        let call = |x| Expr::Call { name: "mul".into(), args: vec![x, two.clone()], extra: None };
        assert_eq!((tree.ids().count(), tree.rebuild().unwrap()), (4, call(call(x))));
    }
}
