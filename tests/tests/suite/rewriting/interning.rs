//! `patch.intern` shares exactly the nodes that are available.

use match_runtime::{Backend, match_backend, match_rule};

use super::function::{Op::*, *};

/// Replaces each `(Todo x)` with what a function makes of `x`.
pub struct Replace(pub fn(Id, &mut Changes) -> Id);

#[match_backend]
impl Backend for Replace {
    type Ir = Function;
    type Value = Id;
}

#[match_rule("(Todo x)")]
fn replace(with: &mut Replace, x: Id, patch: &mut Changes) -> Id {
    with.0(x, patch)
}

const ONE: Op = Const { value: 1 };
const NEGATE: Replace = Replace(|x, patch| patch.intern(Neg(x)));

fn outputs(ops: &[Op], outputs: &[Id], with: Replace) -> Vec<Id> {
    let mut f = Function::new([Input('x')].iter().chain(ops).cloned(), outputs);
    f.rewrite(with);
    f.outputs
}

#[test]
fn an_earlier_node_is_shared_and_a_later_or_dead_one_is_not() {
    assert_eq!(outputs(&[Neg(0), Todo(0)], &[1, 2], NEGATE), [1, 1]);
    assert_eq!(outputs(&[Todo(0), Neg(0)], &[1, 2], NEGATE), [3, 2]);
    assert_eq!(outputs(&[Neg(0), Todo(0)], &[2], NEGATE), [3]);
    assert_eq!(outputs(&[Todo(0), Todo(0)], &[1, 2], NEGATE), [3, 3]);
}

#[test]
fn data_slots_and_holes_count_but_not_the_order_of_commutative_inputs() {
    let zero = || Replace(|_, patch| patch.intern(Float(0.0)));
    assert_eq!(outputs(&[Float(-0.0), Todo(0)], &[1, 2], zero()), [1, 3]);
    assert_eq!(outputs(&[Float(0.0), Todo(0)], &[1, 2], zero()), [1, 1]);
    let nan = Replace(|_, patch| patch.intern(Float(f64::NAN)));
    assert_eq!(outputs(&[Float(f64::NAN), Todo(0)], &[1, 2], nan), [1, 1]);
    let sum = Replace(|x, patch| patch.intern(Add(x, 0)));
    assert_eq!(outputs(&[ONE, Add(0, 1), Todo(1)], &[2, 3], sum), [2, 2]);
    let difference = Replace(|x, patch| patch.intern(Sub(x, 0)));
    assert_eq!(outputs(&[ONE, Sub(0, 1), Todo(1)], &[2, 3], difference), [2, 4]);
    let choice = Replace(|x, patch| patch.intern(Choose(x, vec![], [x].into())));
    assert_eq!(outputs(&[Choose(0, vec![0], [].into()), Todo(0)], &[1, 2], choice), [1, 3]);
    fn slice(bounds: [Option<Id>; 2]) -> Op {
        Slice { x: 0, bounds: bounds.into(), step: 1, label: None }
    }
    let ops = [slice([Some(0), None]), slice([None, Some(0)]), Todo(0)];
    let high = Replace(|x, patch| patch.intern(slice([None, Some(x)])));
    assert_eq!(outputs(&ops, &[1, 2, 3], high), [1, 2, 2]);
}

#[test]
fn a_patch_shares_its_own_pure_nodes() {
    let mut f = Function::new([Input('x'), Todo(0)], &[1]);
    f.rewrite(Replace(|x, patch| {
        let ids = [Neg(x), Neg(x), Load(x), Load(x)].map(|op| patch.intern(op));
        patch.add(List(ids.into()))
    }));
    assert_eq!(f.listing()[1..], [Neg(0), Load(0), Load(0), List(vec![2, 2, 3, 4])]);
}

#[test]
fn a_node_whose_effect_is_raised_is_not_shared() {
    let mut f = Function::new([Input('x'), Neg(0), Todo(0)], &[2]);
    f.volatile.push(1);
    f.rewrite(NEGATE);
    assert_eq!(f.outputs, [3]);
}

#[test]
fn nothing_is_shared_between_blocks_or_regions() {
    let mut f = Function::new([Input('x'), Neg(0)], &[1]);
    f.border(Border::Block);
    f.output(Not(0));
    f.border(Border::BeginRegion);
    let inner = [f.push(Todo(0)), f.push(Neg(2)), f.push(Not(0))];
    let list = f.push(List(inner.into()));
    f.border(Border::EndRegion(list));
    f.push(Loop);
    f.output(Todo(0));
    f.output(Todo(2));
    let mut nots = f.clone();
    f.rewrite(NEGATE);
    assert_eq!((f.count(&Neg(0)), f.count(&Neg(2))), (3, 2));
    // The block goes on after the region.
    nots.rewrite(Replace(|x, patch| patch.intern(Not(x))));
    assert_eq!(nots.outputs[2], 2);
}

#[test]
fn a_value_that_is_overwritten_is_never_shared() {
    assert_eq!(outputs(&[Neg(0), Todo(0), Clobber(1)], &[2], NEGATE), [4]);
    assert_eq!(outputs(&[Neg(0), Todo(0), Clobber(2)], &[1, 2], NEGATE), [1, 4]);
    assert_eq!(outputs(&[Neg(0), Clobber(0), Todo(0)], &[1, 3], NEGATE), [1, 4]);

    let mut f = Function::new([Input('x'), Neg(0), Todo(0), Todo(0)], &[1, 2, 3]);
    f.rewrite(Replace(|x, patch| {
        let [own, other] = [Neg(x), Neg(x)].map(|op| patch.intern(op));
        let clobbered = patch.add(Clobber(own));
        patch.add(Sub(clobbered, other))
    }));
    let targets = f.listing().into_iter().filter_map(|op| match op {
        Clobber(target) => Some(target),
        _ => None,
    });
    for target in targets {
        let mut uses = f.outputs.iter().filter(|&&id| id == target).count();
        let mut count = |_, id| uses += usize::from(id == target);
        f.listing().iter().for_each(|op| match_runtime::Node::for_each_edge(op, &mut count));
        assert_eq!(uses, 1, "{:?}", f.listing());
    }
    assert_eq!(f.text(), format!("(Neg x){}", " (Sub (Clobber (Neg x)) (Neg x))".repeat(2)));
}

rewriter!(Late);

/// Waits until the sweep has passed its users, since only `negate` removes the other use of `x`.
#[match_rule("(Not x)", when = uses.count(x) == 1)]
fn unwrap(_: &mut Late, x: Id) -> Id {
    x
}

#[match_rule("(Sub x _)")]
fn negate(_: &mut Late, x: Id, patch: &mut Changes) -> Id {
    patch.intern(Neg(x))
}

#[match_rule("(Todo (Neg x))", when = *x == 0)]
fn again(_: &mut Late, x: Id, patch: &mut Changes) -> Id {
    patch.intern(Neg(x))
}

#[test]
fn a_node_is_found_by_the_edges_that_it_has_now() {
    let mut f = Function::new([Input('x'), Not(0), Neg(1), Sub(1, 0), Todo(2)], &[3, 4]);
    f.rewrite(Late);
    assert_eq!((f.listing(), f.outputs), (vec![Input('x'), Neg(0)], vec![2, 2]));
}

#[test]
fn a_constant_with_very_many_users_or_twins_takes_linear_work() {
    for twins in [0, 1] {
        assert_linear(|size| {
            let mut f = Function::new([Input('x')], &[]);
            (0..size * twins).for_each(|_| _ = f.output(ONE));
            let last = (0..size).fold(0, |x, _| f.push(Todo(x)));
            f.outputs.push(last);
            f.rewrite(Replace(|x, patch| {
                let one = patch.intern(ONE);
                patch.intern(Add(x, one))
            }));
            assert_eq!(f.count(&ONE), 1.max(size * twins));
            f
        });
    }
}
