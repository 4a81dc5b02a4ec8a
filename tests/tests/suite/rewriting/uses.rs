//! Use counts and users, in guards, costs and methods.

use match_runtime::{Backend, Uses, build, match_backend, match_rule, match_rules};

use super::function::{Op::*, *};

/// Describes the uses of the input of each `Todo`.
struct Describe;

#[match_backend]
impl Backend for Describe {
    type Ir = Function;
    type Value = String;
}

fn describe(uses: &Uses<Function>, id: Id) -> String {
    let mut users = Vec::from_iter(uses.users(id));
    users.sort_unstable();
    format!("{} {users:?} {}", uses.count(id), uses.is_output(id))
}

#[match_rules]
impl Describe {
    #[match_rule("(Todo x)", when = let seen = describe(uses.table(), *x), cost = uses.count(x) as u32)]
    fn todo(&self, x_id: Id, seen: String, uses: &Uses<Function>) -> String {
        assert_eq!((&seen, uses.count(99)), (&describe(uses, x_id), 0));
        seen
    }

    #[match_rule("(Sub x _)", when = uses.count(x) == 3 && uses.users(x).all(|user| user < 3))]
    #[match_rule("Input")]
    fn other(&self) -> String {
        String::new()
    }
}

#[test]
fn lowering_and_matching_see_outputs_and_live_users() {
    let mut f = Function::new([Input('x'), Sub(0, 0), Todo(0), Neg(0), Todo(1)], &[2, 4, 1]);
    let rules = Describe::rules().unwrap();
    assert_eq!(rules.lower(&f, &mut Describe).unwrap(), ["3 [1, 1, 2] false", "2 [4] true", ""]);
    assert!(rules.best_match(&f, &Describe, 1).is_some());
    f.outputs.push(3);
    assert!(rules.best_match(&f, &Describe, 1).is_none());
}

rewriter!(Count);

#[match_rule("(Todo x)")]
fn count(_: &mut Count, x: Id, uses: &Uses<Function>, patch: &mut Changes) -> Id {
    assert_eq!(uses.users(x).count(), uses.count(x));
    build!(patch, Const { value: uses.count(x) as i64 })
}

#[test]
fn rewriting_keeps_the_counts_true() {
    let mut f = Function::new([Input('x'), Todo(0), Todo(0), Todo(0), Todo(3)], &[1, 2, 4]);
    f.rewrite(Count);
    assert_eq!(f.text(), "3 2 1");
}

rewriter!(Namesakes);

mod function_named_uses {
    use super::*;

    fn uses(id: Id) -> bool {
        id == 0
    }

    #[match_rule("(Neg x)", when = uses(*x) && Some(*x).is_some_and(uses))]
    fn called(_: &mut Namesakes, x: Id) -> Id {
        x
    }

    #[match_rule("(Not uses)", when = *uses == 0)]
    #[match_rule("(Todo x)", when = let uses = *x && uses == 0)]
    fn captured_or_bound(_: &mut Namesakes, uses: Id) -> Id {
        uses
    }
}

#[expect(non_upper_case_globals)]
const _: () = {
    const uses: std::ops::Range<Id> = 0..1;

    #[match_rule("(Sub x _)", when = uses.count() == 1 && uses.contains(&x))]
    fn constant(_: &mut Namesakes, x: Id) -> Id {
        x
    }
};

#[test]
fn the_name_is_not_reserved() {
    let mut f = Function::new([Input('x'), Neg(0), Not(1), Todo(2), Sub(3, 0)], &[4]);
    assert_eq!((f.rewrite(Namesakes).total(), &*f.text()), (4, "x"));
}
