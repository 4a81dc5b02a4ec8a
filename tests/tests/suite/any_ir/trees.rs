//! `#[matchable_node(tree)]`, against an interpreter and derived equality.

use std::rc::Rc;
use std::sync::Arc;

use fastrand::Rng;
use match_runtime::tree::{Tree, TreeError, TreeId, dismantle};
use match_runtime::{Backend, Ir, Patch, match_backend, match_rule, match_rules, matchable_node};

#[matchable_node(tree)]
#[derive(Clone, Debug, PartialEq)]
enum Expr {
    Number(i64),
    Input(usize),
    #[node(commutative)]
    Add(Box<Self>, Box<Expr>),
    Sub(Box<Expr>, Box<Expr>),
    Neg(Box<Expr>),
    Double(Box<Expr>),
    First(Box<Expr>, Box<Expr>),
    Digits {
        low: Option<Box<Expr>>,
        others: Vec<Option<Expr>>,
        base: i64,
    },
    #[node(writes)]
    Print(Box<Expr>),
    #[node(reads)]
    Printed,
}

use Expr::*;

fn run(expr: &Expr, log: &mut Vec<i64>) -> i64 {
    match expr {
        Number(value) => *value,
        Input(index) => [17, -40][*index],
        Add(x, y) => run(x, log).wrapping_add(run(y, log)),
        Sub(x, y) => run(x, log).wrapping_sub(run(y, log)),
        Neg(x) => run(x, log).wrapping_neg(),
        Double(x) => run(x, log).wrapping_mul(2),
        First(x, y) => (run(x, log), run(y, log)).0,
        Digits { low, others, base } => {
            let digits = [low.as_deref()].into_iter().chain(others.iter().map(Option::as_ref));
            let values = digits.map(|digit| digit.map_or(1, |digit| run(digit, log)));
            values.fold(0, |sum: i64, digit| sum.wrapping_mul(*base).wrapping_add(digit))
        }
        Print(x) => {
            let value = run(x, log);
            log.push(value);
            value
        }
        Printed => log.len() as i64,
    }
}

fn outcome(expr: &Expr) -> (i64, Vec<i64>) {
    let mut log = Vec::new();
    (run(expr, &mut log), log)
}

fn random(rng: &mut Rng, depth: u32) -> Expr {
    let child = |rng: &mut Rng| Box::new(random(rng, depth - 1));
    match rng.u32(..if depth == 0 { 5 } else { 15 }) {
        0 | 1 => Number(rng.i64(0..2)),
        2 | 3 => Input(rng.usize(..2)),
        4 => Printed,
        5 | 6 => Add(child(rng), child(rng)),
        7 | 8 => Sub(child(rng), child(rng)),
        9 | 10 => Neg(child(rng)),
        11 => Double(child(rng)),
        12 => First(child(rng), child(rng)),
        13 => Print(child(rng)),
        _ => {
            let others = (0..rng.u32(..3)).map(|_| rng.bool().then(|| *child(rng))).collect();
            Digits { others, low: rng.bool().then(|| child(rng)), base: rng.i64(2..4) }
        }
    }
}

/// Without care, it drops, repeats and swaps subtrees whatever they do.
struct Simplify {
    is_careful: bool,
}

type Exprs = Tree<Expr>;

#[match_backend]
impl Backend for Simplify {
    type Ir = Exprs;
    type Value = TreeId;
}

#[match_rules]
impl Simplify {
    fn may_move(&self, graph: &Exprs, id: TreeId) -> bool {
        !self.is_careful || graph.is_pure(id)
    }

    #[match_rule("(Add x Number{0: 0})")]
    #[match_rule("(Neg (Neg x))")]
    #[match_rule("(First x y)", when = self.may_move(graph, y_id))]
    fn identity(&mut self, x: TreeId) -> TreeId {
        x
    }

    #[match_rule("(Sub x x)", when = self.may_move(graph, x_id))]
    fn cancel(&mut self, patch: &mut Patch<Exprs>) -> TreeId {
        patch.add(FlatExpr::Number(0))
    }

    #[match_rule("(Double x)", when = self.may_move(graph, x_id))]
    fn double(&mut self, x: TreeId, patch: &mut Patch<Exprs>) -> TreeId {
        patch.add(FlatExpr::Add(x, x))
    }

    #[match_rule("(Neg (Sub x y))", when = self.may_move(graph, x_id))]
    fn swap(&mut self, x: TreeId, y: TreeId, patch: &mut Patch<Exprs>) -> TreeId {
        patch.add(FlatExpr::Sub(y, x))
    }
}

fn simplify(expr: &Expr, is_careful: bool) -> Result<Expr, TreeError> {
    let mut tree = Tree::new(expr);
    Simplify::rules().unwrap().rewrite(&mut tree, &mut Simplify { is_careful }).unwrap();
    tree.rebuild()
}

#[test]
fn a_rebuilt_tree_does_the_same_or_is_refused() {
    let (mut changed, mut refused) = (0, 0);
    for seed in 0..3000 {
        let expr = random(&mut Rng::with_seed(seed), 5);
        assert_eq!(Tree::new(&expr).rebuild().as_ref(), Ok(&expr));
        let careful = simplify(&expr, true).unwrap();
        assert_eq!(outcome(&careful), outcome(&expr), "{expr:?}");
        changed += usize::from(careful != expr);
        match simplify(&expr, false) {
            Ok(careless) => assert_eq!(outcome(&careless), outcome(&expr), "{expr:?}"),
            Err(_) => refused += 1,
        }
    }
    assert!(changed > 500 && refused > 100, "{changed} and {refused}");
}

#[test]
fn a_refusal_names_the_effect_and_its_fate() {
    let print = |value| Box::new(Print(Number(value).into()));
    let refusal = |expr| format!("{:?}", simplify(&expr, false).unwrap_err());
    assert_eq!(refusal(First(Number(1).into(), print(2))), "EffectLost(#2)");
    assert_eq!(refusal(Double(print(1))), "EffectRepeated(#1)");
    assert_eq!(refusal(Neg(Sub(print(1), print(2)).into())), "EffectMoved(#3)");
    assert_eq!(refusal((0..80).fold(Input(0), |x, _| Double(x.into()))), "TooLarge");
}

#[test]
fn subtrees_are_the_same_if_they_are_equal_and_pure() {
    let exprs: Vec<_> = (0..400).map(|seed| random(&mut Rng::with_seed(seed), 1)).collect();
    let others = exprs.iter().cloned().map(Some).collect();
    let tree = Tree::new(&Digits { low: None, others, base: 2 });
    let Some(FlatExpr::Digits { others: ids, .. }) = tree.node(tree.root()) else { panic!() };
    for (a, a_id) in exprs.iter().zip(ids) {
        let is_pure = !format!("{a:?}").contains("Print");
        for (b, b_id) in exprs.iter().zip(ids).filter(|(_, b_id)| *b_id != a_id) {
            let is_same = tree.is_same(a_id.unwrap(), b_id.unwrap());
            assert_eq!(is_same, a == b && is_pure, "{a:?} and {b:?}");
        }
    }
}

#[test]
fn a_repeated_name_sees_what_rewrites_have_made() {
    let x = || Box::new(Input(0));
    let padded = Add(x(), Sub(x(), x()).into());
    let expr = Sub(Double(padded.into()).into(), Add(x(), x()).into());
    let mut tree = Tree::new(&expr);
    // Every shape is known before the rewrites, and must be forgotten.
    assert!(tree.is_pure(tree.root()));
    Simplify::rules().unwrap().rewrite(&mut tree, &mut Simplify { is_careful: true }).unwrap();
    assert_eq!(tree.rebuild(), Ok(Number(0)));
}

type Link = Rc<Shared>;

#[matchable_node(tree)]
enum Shared {
    Leaf(f64),
    #[node(inputs(0, 1))]
    Pair(Link, Link),
    Many([Arc<Shared>; 1], Box<[Shared]>),
}

/// Nothing can be moved out of such a type.
impl Drop for Shared {
    fn drop(&mut self) {}
}

struct Count(usize);

#[match_backend]
impl Backend for Count {
    type Ir = Tree<Shared>;
    type Value = usize;
}

#[match_rules]
impl Count {
    #[match_rule("Leaf")]
    fn leaf(&mut self) -> usize {
        self.0 += 1;
        0
    }

    #[match_rule("(Pair x y)")]
    fn pair(&mut self, x: usize, y: usize) -> usize {
        self.0 += 1;
        x.max(y) + 1
    }
}

/// The depth of the tree, and how many nodes were lowered.
fn lower(expr: &Shared) -> (usize, usize) {
    let mut count = Count(0);
    (Count::rules().unwrap().lower(&Tree::new(expr), &mut count).unwrap()[0], count.0)
}

#[test]
fn one_rc_is_one_node_and_equal_subtrees_stay_apart() {
    let leaf = || Rc::new(Shared::Leaf(0.0));
    let one = leaf();
    assert_eq!(lower(&Shared::Pair(one.clone(), one)), (1, 2));
    assert_eq!(lower(&Shared::Pair(leaf(), leaf())), (1, 3));
}

const DEPTH: usize = 100_000;

fn on_a_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(256 << 10).spawn(test).unwrap().join().unwrap();
}

#[test]
fn deep_boxes_need_no_stack() {
    on_a_small_stack(|| {
        let chain = || (0..DEPTH).fold(Input(0), |x, _| Add(x.into(), Input(1).into()));
        let padded = Add(chain().into(), Number(0).into());
        let expr = Add(Sub(padded.into(), chain().into()).into(), chain().into());
        let simpler = simplify(&expr, true).unwrap();
        assert_eq!(Tree::new(&simpler).ids().count(), 2 * DEPTH + 1);
        dismantle(expr);
        dismantle(simpler);
    });
}

#[test]
fn deep_shared_pointers_need_no_stack_and_stay_shared() {
    on_a_small_stack(|| {
        let pairs = (0..DEPTH).fold(Shared::Leaf(1.0), |x, _| {
            let x = Rc::new(x);
            Shared::Pair(x.clone(), x)
        });
        let copy = Tree::new(&pairs).rebuild().unwrap();
        assert_eq!(lower(&copy), (DEPTH, DEPTH + 1));
        let lists =
            (0..DEPTH).fold(copy, |x, _| Shared::Many([Shared::Leaf(2.0).into()], [x].into()));
        let rebuilt = Tree::new(&lists).rebuild().unwrap();
        assert_eq!(Tree::new(&rebuilt).ids().count(), 3 * DEPTH + 1);
        [pairs, lists, rebuilt].into_iter().for_each(dismantle);
    });
}
