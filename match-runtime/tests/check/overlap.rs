//! Shadowed and ambiguous rules.

use match_runtime::{FindingKind, Strategy};

use crate::ir::*;

/// A test that the rules give exactly these findings.
macro_rules! finds {
    ($test:ident: [$($expected:literal),*] $($rules:tt)*) => {
        #[test]
        fn $test() {
            partial_backend!(Target; $($rules)*);
            let expected: &[&str] = &[$($expected),*];
            assert_eq!(summary(&Target::rules().unwrap().check()), expected);
        }
    };
}

#[test]
fn a_general_rule_with_a_priority_shadows_and_the_report_names_both() {
    partial_backend! { Target;
        add() -> Reg = ("(Add a b)", priority = 1);
        madd() -> Reg = ("(Add (Mul a b) c)");
    }
    let findings = Target::rules().unwrap().check();
    let [madd, add] = findings.iter().next().unwrap().rules() else { panic!("{findings}") };
    let expected = format!(
        "`madd` can never fire
  the rule: `madd` (Add (Mul a b) c) at {}:{}
  shadowed by: `add` (Add a b) at {}:{}, priority 1
  help: remove it, raise its `priority`, guard what shadows it, or mark it `allow(shadowed)`",
        madd.file(),
        madd.line(),
        add.file(),
        add.line(),
    );
    assert_eq!(findings.to_string(), expected);
}

finds! { a_guard_or_a_repeated_name_does_not_shadow: []
    guarded() -> Reg = ("(Add a b)", priority = 2, when = a != b);
    double() -> Reg = ("(Add x x)", priority = 1);
    madd() -> Reg = ("(Add (Mul a b) c)");
}

finds! { a_fold_does_not_shadow_the_smaller_rule: []
    madd() -> Reg = ("(Add (Mul a b) c)", priority = 1);
    add() -> Reg = ("(Add a b)");
}

finds! { commutative_variants_shadow: ["left behind right"]
    right() -> Reg = ("(Add x Const)", priority = 1);
    left() -> Reg = ("(Add Const{value: 1} (Neg x))");
    sub_right() -> Reg = ("(Sub x Const)", priority = 1);
    sub_left() -> Reg = ("(Sub Const x)");
}

finds! { a_condition_may_have_no_mirror: ["less behind right"]
    right() -> Reg = ("(Cmp x Const)", priority = 1);
    left() -> Reg = ("(Cmp Const (Neg x))");
    less() -> Reg = ("(Cmp{cond: Cond::Less} x Const)");
}

finds! { a_rule_that_sharing_can_stop_leaves_room: ["negated behind madd"]
    madd() -> Reg = ("(Add (Mul a b) c)", priority = 4);
    negated() -> Reg = ("(Add (Mul a b) (Neg c))", priority = 3);
    both_uses() -> Reg = ("(Add (Mul=m a b) (Neg m))", priority = 2);
    maybe_one_node() -> Reg = ("(Add (Mul a b) (Mul c d))", priority = 1);
    copying() -> Reg = ("(Add (Mul a b) c)", duplicate);
}

finds! { sharing_cannot_stop_a_rule_that_duplicates: ["two behind madd"]
    madd() -> Reg = ("(Add (Mul a b) c)", priority = 1, duplicate);
    two() -> Reg = ("(Add (Mul a b) (Mul c d))");
}

finds! { several_rules_shadow_together: ["group behind add, sub", "small behind low, high"]
    add() -> Reg = ("(Add x y)", priority = 2);
    sub() -> Reg = ("(Alu{kind: Alu::Sub} x y)", priority = 1);
    group() -> Reg = ("(Alu x Const)");
    low() -> Reg = ("Const{value: 0 | 1}", priority = 3);
    high() -> Reg = ("Const{value: 2..8}", priority = 2);
    small() -> Reg = ("Const{value: 0..=7}", priority = 1);
    larger() -> Reg = ("Const{value: 0..=8}");
}

finds! { lists_shadow_by_length: ["any behind none, some", "two behind some"]
    none() -> Reg = ("(Call)", priority = 3);
    some() -> Reg = ("(Call x rest..)", priority = 2);
    two() -> Reg = ("(Call x y)", priority = 1);
    any() -> Reg = ("(Call all..)");
}

finds! { a_rule_with_too_few_results_does_not_shadow: []
    discard() -> () = ("Call", priority = 1);
    call() -> Reg = ("Call");
}

finds! { only_an_operand_that_cannot_fail_shadows: ["load behind addressed"]
    addressed(at: Address) -> Reg = ("(Load at)", priority = 1);
    load() -> Reg = ("(Load (Neg x))");
    neg_memory(x: Memory) -> Reg = ("(Neg x)", priority = 1);
    neg() -> Reg = ("(Neg x)");
    base(x: Reg) -> Address = ("x");
    memory() -> Memory = ("Load");
}

finds! { a_consumer_narrows_an_operand_rule: ["stored behind any"]
    loaded(consumer: &LoadNode) -> Address = ("(Add x y)", priority = 2);
    any() -> Address = ("(Add x y)", priority = 1);
    stored(consumer: &StoreNode) -> Address = ("(Add x y)");
}

finds! { a_tie_comes_with_a_graph: ["immediate or madd on (Add (Mul a b) Const{value: 4})"]
    immediate() -> Reg = ("(Add x Const{value: 4..})");
    madd() -> Reg = ("(Add (Mul a b) c)");
}

finds! { a_third_rule_settles_a_tie: []
    immediate() -> Reg = ("(Add x Const)");
    madd() -> Reg = ("(Add (Mul a b) c)");
    both() -> Reg = ("(Add (Mul a b) Const)");
}

finds! { a_third_rule_may_leave_a_tie: ["left or right on (Sub Const{value: 1} Const)"]
    left() -> Reg = ("(Sub Const x)");
    right() -> Reg = ("(Sub x Const)");
    zero() -> Reg = ("(Sub Const{value: i64::MIN..=0} Const)");
}

finds! { a_third_rule_that_sharing_stops_leaves_a_tie:
    ["immediate or madd on (Add (Mul=a b c) Const), with another user of a"]
    immediate() -> Reg = ("(Add x Const)");
    madd() -> Reg = ("(Add (Mul a b) c)", duplicate);
    both() -> Reg = ("(Add (Mul a b) Const)");
}

finds! { a_third_rule_may_settle_a_tie_in_the_mirror: []
    left() -> Reg = ("(Cmp{cond: Cond::Greater} Const x)");
    right() -> Reg = ("(Cmp{cond: Cond::Greater} x Const)");
    less() -> Reg = ("(Cmp{cond: Cond::Less} x y)", priority = 1);
}

finds! { disjoint_fields_and_guards_do_not_tie: []
    signed() -> Reg = ("Load{signed: true}");
    unsigned() -> Reg = ("Load{signed: false}");
    small() -> Reg = ("Const=k", when = k.value < 8);
    wide() -> Reg = ("Const");
    quotient() -> Reg = ("(Neg (DivRem a b))");
    remainder() -> Reg = ("(Neg (DivRem.1 a b))");
}

finds! { mirrored_variants_tie: ["a or b on (Cmp Const (Neg a))"]
    a() -> Reg = ("(Cmp (Neg x) Const)");
    b() -> Reg = ("(Cmp Const (Neg x))");
}

finds! { operands_count_towards_a_tie: ["folded or immediate on (Add Const (Load a))"]
    folded(y: Memory) -> Reg = ("(Add x y)");
    immediate() -> Reg = ("(Add Const x)");
    plain() -> Reg = ("(Add x y)");
    memory() -> Memory = ("Load");
}

finds! { intended_findings_can_be_allowed: []
    neg() -> Reg = ("(Neg x)", priority = 1);
    twice() -> Reg = ("(Neg (Neg x))", allow(shadowed));
    left() -> Reg = ("(Sub Const x)", allow(ambiguous));
    right() -> Reg = ("(Sub x Const)");
}

#[test]
fn a_backend_is_meant_to_beat_what_it_inherits() {
    trait Base {}
    #[match_runtime::match_backend]
    impl match_runtime::Backend for dyn Base + '_ {
        type Ir = Graph;
        type Value = Reg;
    }
    rules! { dyn Base + '_;
        base_add() -> Reg = ("(Add x y)");
        base_left() -> Reg = ("(Sub Const x)");
        base_neg() -> Reg = ("(Neg x)", priority = 1);
    }
    partial_backend! { Target [inherits(dyn Base)];
        add() -> Reg = ("(Add x y)");
        right() -> Reg = ("(Sub x Const)");
        neg() -> Reg = ("(Neg x)");
    }
    impl Base for Target {}
    assert_eq!(summary(&Target::rules().unwrap().check()), ["neg behind base_neg"]);
}

#[test]
fn a_cheaper_rule_is_not_shadowed_in_the_cheapest_cover() {
    partial_backend! { Target;
        add(x: Reg, y: Reg) -> Reg = ("(Add x y)", priority = 1, cost = 2);
        cheap(x: Reg, y: Reg) -> Reg = ("(Add x y)");
        dear(x: Reg, y: Reg) -> Reg = ("(Add x y)", cost = 3);
    }
    let rules = Target::rules().unwrap();
    assert_eq!(summary(&rules.check()), ["cheap behind add", "dear behind add"]);
    assert_eq!(summary(&rules.with_strategy(Strategy::Cheapest).check()), ["dear behind add"]);
}

#[test]
fn a_rule_that_takes_the_value_of_what_it_covers_never_fires() {
    partial_backend! { Target;
        add_memory(l: Reg) -> Reg = ("(Add Load=l x)");
        add_constant(k: Reg) -> Reg = ("(Sub x Const=k)");
        negate_product(m: Reg) -> Reg = ("(Neg Mul=m)", duplicate);
    }
    let findings = Target::rules().unwrap().check();
    assert_eq!(findings.len(), 1, "{findings}");
    let text = findings.to_string();
    assert!(text.starts_with("`add_memory` can never fire: it covers `l` and also"), "{text}");
    assert!(text.contains("help: take the node as `l: &LoadNode`, or its input as `l_"), "{text}");
}

#[test]
fn duplicate_is_advised_only_where_it_makes_the_rule_safe() {
    partial_backend! { Target;
        product(m: Reg) -> Reg = ("(Neg (Mul=m a b))");
        load(l: Reg) -> Reg = ("(Add Load=l x)");
        product_of_load(m: Reg) -> Reg = ("(Sub (Mul=m Load b) x)");
        product_and_load(m: Reg, l: Reg) -> Reg = ("(Mul Mul=m Load=l)");
        marked_in_vain(m: Reg) -> Reg = ("(Cmp (Neg=m Load) x)", duplicate);
    }
    let findings = Target::rules().unwrap().check();
    assert!(findings.iter().all(|finding| finding.kind() == FindingKind::NeverSafe));
    assert_eq!(findings.len(), 5, "{findings}");
    let advised = findings.iter().filter(|finding| finding.to_string().contains("`duplicate`"));
    assert_eq!(Vec::from_iter(advised.map(|finding| finding.rules()[0].method())), ["product"]);
}

finds! { spellings_of_one_set_of_integers_are_equal: ["range behind list", "wide behind limits"]
    list() -> Reg = ("(Neg Const{value: 1 | 0x2 | 3i64})");
    range() -> Reg = ("(Neg Const{value: 1..4})");
    beyond() -> Reg = ("(Neg Const{value: 4})");
    limits() -> Reg = ("(Sub x Const{value: -128..=255})");
    wide() -> Reg = ("(Sub x Const{value: -128..0 | 0..256})");
}
