//! Rewriting an IR that keeps no use lists.

use std::error::Error;

use match_runtime::{
    Backend, Ir, Patch, Replacement, Rewritable, RewriteError, Schedule, match_backend, match_rule,
    match_rules, matchable_node,
};

type Id = usize;
type Refusal = Box<dyn Error + Send + Sync>;

#[matchable_node(id = Id)]
#[derive(Clone, Debug, PartialEq)]
enum Op {
    Input(u8),
    #[node(shareable)]
    Const(i64),
    #[node(commutative)]
    Add(Id, Id),
    #[node(commutative)]
    Mul(Id, Id),
    Shl(Id, Id),
    Countdown(u32),
    Faulty(u8, Id),
    #[node(reads)]
    Load(Id),
    #[node(reads)]
    AddLoad(Id, Id),
    #[node(writes, results = 0)]
    Store(Id, Id),
    #[node(writes)]
    Helper(Id),
    Slow(Id),
    Twice(Id),
    Early(Id),
    #[node(in_place(0))]
    Clobber(Id),
    #[node(results = 2)]
    Pair(Id, Id),
}
use Op::*;

/// Added to a node's id, it names the second result.
const SECOND: Id = 1 << 40;

#[derive(Clone, Debug, Default, PartialEq)]
struct Function {
    ops: Vec<Option<Op>>,
    /// The ops that were inserted right before each op.
    before: Vec<Vec<Id>>,
    original: usize,
    outputs: Vec<Id>,
}

impl Function {
    fn new(ops: impl IntoIterator<Item = Op>, outputs: &[Id]) -> Self {
        let ops: Vec<_> = ops.into_iter().map(Some).collect();
        Self {
            before: vec![Vec::new(); ops.len()],
            original: ops.len(),
            ops,
            outputs: outputs.to_vec(),
        }
    }

    fn order(&self) -> Vec<Id> {
        let (mut stack, mut order): (Vec<Id>, Vec<Id>) = ((0..self.original).collect(), Vec::new());
        while let Some(id) = stack.pop() {
            order.extend(self.ops[id].is_some().then_some(id));
            stack.extend(&self.before[id]);
        }
        order.reverse();
        order
    }

    fn listing(&self) -> Vec<Op> {
        self.order().into_iter().filter_map(|id| self.ops[id].clone()).collect()
    }
}

impl Ir for Function {
    type Id = Id;
    type Node<'a> = &'a Op;

    fn index(&self, id: Id) -> usize {
        id
    }

    fn node(&self, id: Id) -> Option<&Op> {
        self.ops.get(id)?.as_ref()
    }

    fn schedule(&self, schedule: &mut Schedule<Id>) {
        schedule.nodes(self.order());
        schedule.outputs(self.outputs.iter().copied());
    }

    fn result_of(&self, id: Id) -> Option<(Id, usize)> {
        Some((id.checked_sub(SECOND)?, 1))
    }
}

impl Rewritable for Function {
    type NewNode = Op;

    fn next_id(&self, staged: &[Op]) -> Id {
        self.ops.len() + staged.len()
    }

    fn insert(&mut self, op: Op, before: Id) -> Result<(), Refusal> {
        if op == Input(99) {
            return Err("there is no such input".into());
        }
        self.before[before].push(self.ops.len());
        self.before.push(Vec::new());
        self.ops.push(Some(op));
        Ok(())
    }

    fn replace(&mut self, replacement: &Replacement<Id>) -> Result<(), Refusal> {
        for &user in replacement.users() {
            replacement.map_edges(self.ops[user].as_mut().unwrap());
        }
        self.outputs.iter_mut().for_each(|output| *output = replacement.map(*output));
        Ok(())
    }

    fn remove(&mut self, id: Id) {
        self.ops[id].take().expect("a node is removed once");
    }
}

#[derive(Default)]
struct Simplify {
    flips: bool,
}

#[match_backend]
impl Backend for Simplify {
    type Ir = Function;
    type Value = Id;
    type Error = String;
}

#[match_rules]
impl Simplify {
    #[match_rule("(Add x Const{0: 0})")]
    fn add_zero(&mut self, x: Id) -> Id {
        x
    }

    #[match_rule("(Add Const=a Const=b)")]
    fn fold(&mut self, a: &ConstNode, b: &ConstNode, patch: &mut Patch<Function>) -> Id {
        patch.add(Const(a.0 + b.0))
    }

    #[match_rule("(Add (Add x Const=a) Const=b)")]
    fn reassociate(&mut self, x: Id, a: Id, b: Id, patch: &mut Patch<Function>) -> Id {
        let sum = patch.add(Add(a, b));
        patch.add(Add(x, sum))
    }

    #[match_rule("(Add (Load p) x)")]
    fn add_load(&mut self, p: Id, x: Id, patch: &mut Patch<Function>) -> Id {
        patch.add(AddLoad(p, x))
    }

    #[match_rule("(Mul x Const{0: 0})")]
    fn times_zero(&mut self, patch: &mut Patch<Function>) -> Id {
        patch.add(Const(0))
    }

    #[match_rule("(Mul x Const{0: 2})")]
    fn use_shift(&mut self, x: Id, patch: &mut Patch<Function>) -> Id {
        let one = patch.add(Const(1));
        patch.add(Shl(x, one))
    }

    #[match_rule("(Shl x Const{0: 1})", when = self.flips)]
    fn use_product(&mut self, x: Id, patch: &mut Patch<Function>) -> Id {
        let two = patch.add(Const(2));
        patch.add(Mul(x, two))
    }

    #[match_rule("Countdown", when = let Some(left) = root.0.checked_sub(1))]
    fn count_down(&mut self, left: u32, patch: &mut Patch<Function>) -> Id {
        patch.add(Countdown(left))
    }

    #[match_rule("(Slow x)")]
    fn call_helper(&mut self, x: Id, patch: &mut Patch<Function>) -> Id {
        patch.add(Helper(x))
    }

    #[match_rule("(Pair a b)")]
    fn unpair(&mut self, a: Id, b: Id) -> (Id, Id) {
        (a, b)
    }

    #[match_rule("(Store p (Load p))")]
    fn store_back(&mut self) {}

    #[match_rule("(Faulty x)")]
    fn faulty(
        &mut self,
        root: &FaultyNode,
        root_id: Id,
        x: Id,
        patch: &mut Patch<Function>,
    ) -> Result<Id, String> {
        let first = patch.add(Helper(x));
        match root.0 {
            0 => Err("no".to_owned()),
            1 => Ok(patch.add(Add(first, root_id))),
            2 => Ok(patch.add(Add(first, 1_000))),
            3 => Ok(root_id + 1),
            4 => Ok(patch.add(Input(99))),
            _ => Ok(root_id),
        }
    }
}

fn rewrite(function: &mut Function) -> Result<u64, RewriteError<Id, String>> {
    Ok(Simplify::rules().unwrap().rewrite(function, &mut Simplify::default())?.total())
}

fn rewritten(ops: &[Op], outputs: &[Id]) -> Function {
    let mut function = Function::new(ops.to_vec(), outputs);
    rewrite(&mut function).unwrap();
    assert_eq!(rewrite(&mut function.clone()).unwrap(), 0, "not a fixpoint");
    function
}

#[test]
fn inserted_nodes_are_rewritten_and_dead_nodes_go() {
    let ops = [Input(0), Const(3), Const(-3), Add(1, 0), Add(3, 2), Mul(0, 0)];
    let function = rewritten(&ops, &[4]);
    assert_eq!((function.listing(), function.outputs), (vec![Input(0)], vec![0]));
}

#[test]
fn a_shared_pure_node_survives_for_its_other_users() {
    let function = rewritten(&[Input(0), Const(1), Add(0, 1), Add(2, 1)], &[2, 3]);
    assert_eq!(function.listing(), [Input(0), Const(1), Add(0, 1), Const(2), Add(0, 6)]);
    assert_eq!(function.outputs, [2, 5]);
}

#[test]
fn a_covered_read_moves_into_the_replacement() {
    let function = rewritten(&[Input(0), Load(0), Add(0, 1)], &[2]);
    assert_eq!(function.listing(), [Input(0), AddLoad(0, 0)]);
}

#[test]
fn a_read_that_is_shared_or_behind_a_write_stays() {
    let shared = [Input(0), Load(0), Add(0, 1)];
    assert_eq!(rewritten(&shared, &[1, 2]).listing(), shared);
    let stored = [Input(0), Load(0), Store(0, 0), Add(0, 1)];
    assert_eq!(rewritten(&stored, &[3]).listing(), stored);
}

#[test]
fn a_write_that_a_rewrite_inserts_stops_later_folds() {
    let function = rewritten(&[Input(0), Load(0), Slow(0), Add(2, 1)], &[3]);
    assert_eq!(function.listing(), [Input(0), Load(0), Helper(0), Add(4, 1)]);
}

#[test]
fn a_fold_that_a_later_rewrite_allows_is_found() {
    let function = rewritten(&[Input(0), Load(0), Add(0, 1), Const(0), Mul(1, 3)], &[2, 4]);
    assert_eq!(function.listing(), [Input(0), AddLoad(0, 0), Const(0)]);
}

#[test]
fn a_read_that_is_not_covered_stays_when_its_user_goes() {
    let function = rewritten(&[Input(0), Load(0), Const(0), Mul(1, 2)], &[3]);
    assert_eq!(function.listing(), [Input(0), Load(0), Const(0)]);
}

#[test]
fn a_rule_that_returns_nothing_deletes_an_effect() {
    assert_eq!(rewritten(&[Input(0), Load(0), Store(0, 1)], &[]).listing(), []);
}

#[test]
fn a_copy_that_is_overwritten_is_not_replaced_by_its_original() {
    let ops = [Input(0), Const(0), Add(0, 1), Clobber(2)];
    assert_eq!(rewritten(&ops, &[0, 3]).listing(), ops);
}

#[test]
fn each_result_gets_its_own_replacement() {
    let ops = [Input(0), Input(1), Pair(0, 1), Pair(2 + SECOND, 2), Shl(3, 3 + SECOND)];
    let function = rewritten(&ops, &[4, 3 + SECOND, 2 + SECOND]);
    assert_eq!(
        (function.listing(), function.outputs),
        (vec![Input(0), Input(1), Shl(1, 0)], vec![4, 0, 1])
    );
}

#[test]
fn rules_that_undo_each_other_are_named() {
    let mut function = Function::new([Input(0), Const(0), Add(0, 1), Const(2), Mul(2, 3)], &[4]);
    let error = Simplify::rules()
        .unwrap()
        .rewrite(&mut function, &mut Simplify { flips: true })
        .unwrap_err();
    let RewriteError::NoFixpoint { rules, .. } = &error else { panic!("{error}") };
    assert_eq!(
        rules.iter().map(|rule| rule.method()).collect::<Vec<_>>(),
        ["use_shift", "use_product"]
    );
    rewrite(&mut function).unwrap();
    assert!(matches!(function.listing()[..], [Input(0), Const(1), Shl(0, _)]));
}

#[test]
fn a_long_chain_that_ends_is_no_error_until_the_limit() {
    let chain = Function::new([Countdown(10_000)], &[0]);
    assert_eq!(rewrite(&mut chain.clone()).unwrap(), 10_000);
    let limited = Simplify::rules().unwrap().with_rewrite_limit(5_000);
    let error = limited.rewrite(&mut chain.clone(), &mut Simplify::default()).unwrap_err();
    assert!(error.to_string().contains("`count_down`"), "{error}");
}

#[test]
fn a_failed_or_declined_rewrite_leaves_the_graph_as_it_was() {
    let causes = [
        "no",
        "uses the node that it replaces",
        "uses 1000",
        "uses 2, which is not defined before",
        "no such input",
        "",
    ];
    for (fault, cause) in (0..).zip(causes) {
        let ops = [Input(0), Faulty(fault, 0), Shl(1, 1)];
        let mut function = Function::new(ops.clone(), &[2]);
        let message =
            rewrite(&mut function).err().map(|error| error.to_string()).unwrap_or_default();
        assert!(message.contains(cause) && message.is_empty() == cause.is_empty(), "{message}");
        assert_eq!((function.listing(), function.outputs), (ops.to_vec(), vec![2]));
    }
}

#[test]
fn a_pattern_does_not_look_through_a_value_that_is_overwritten() {
    let ops = [Input(0), Const(1), Add(0, 1), Clobber(2), Add(2, 1)];
    assert_eq!(rewritten(&ops, &[4]).listing(), ops);
}

#[match_rule("(Twice x)")]
fn twice(_: &mut Simplify, x: Id, patch: &mut Patch<Function>) -> Id {
    let early = patch.add(Early(x));
    patch.add(Shl(early, early))
}

#[match_rule("(Early _)")]
fn next_sibling(_: &mut Simplify, root_id: Id) -> Id {
    root_id + 1
}

#[test]
fn an_inserted_node_cannot_be_replaced_by_one_inserted_after_it() {
    let mut function = Function::new([Input(0), Twice(0)], &[1]);
    assert!(matches!(rewrite(&mut function), Err(RewriteError::BadReplacement { .. })));
    assert_eq!(function.listing(), [Input(0), Early(0), Shl(2, 2)]);
}
