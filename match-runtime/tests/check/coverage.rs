//! Node types without an unconditional rule, and operand types without a producer.

use match_runtime::NodeType;

use crate::ir::*;

backend! { Partial {}
    madd() -> Reg = ("(Add (Mul a b) c)");
    small() -> Reg = ("Const=k", when = k.value < 8);
    square() -> Reg = ("(Sub x x)");
    negate(x: Memory) -> Reg = ("(Neg x)");
    memory() -> Memory = ("Load");
    quotient() -> Reg = ("(DivRem a b)");
    less() -> Reg = ("Cmp{cond: Cond::Less}");
    other() -> Reg = ("Cmp{cond: Cond::Greater | Cond::Carry}");
}

#[test]
fn folds_guards_names_operands_and_results_are_conditions() {
    let classes = ["Add", "Cmp", "Const", "DivRem", "Load", "Mul", "Neg", "Sub"];
    let findings = Partial::rules().unwrap().check();
    assert_eq!(summary(&findings), classes.map(|class| format!("partial {class}")));
    let text = findings.to_string();
    assert!(text.contains("`Mul` has no rule\n"), "{text}");
    assert!(text.contains("`Const` has no unconditional rule\n  may not apply: `small`"), "{text}");
}

#[test]
fn types_and_groups_can_be_allowed_and_more_can_be_demanded() {
    let findings = (Partial::rules().unwrap().check())
        .allow_partial::<AluNode>()
        .allow_partial::<CmpNode>()
        .allow_partial::<CallNode>()
        .with_classes([StoreNode::classes(), CallNode::classes(), MulNode::classes()].concat());
    let classes = ["Const", "DivRem", "Load", "Mul", "Neg", "Store"];
    assert_eq!(summary(&findings), classes.map(|class| format!("partial {class}")));
}

#[test]
fn rules_may_cover_a_type_between_them_or_through_a_conversion() {
    backend! { Target {}
        signed(at: Address) -> Reg = ("(Load{signed: true} at)");
        unsigned() -> Reg = ("Load{signed: false}");
        negative() -> Reg = ("Const{value: ..0}");
        natural() -> Reg = ("Const{value: 0..}");
        leave() -> () = ("(Return)");
        give() -> () = ("(Return x)");
        base(x: Reg) -> Address = ("x");
        sum() -> Address = ("(Add x y)");
        lea(x: Address) -> Reg = ("x");
    }
    let findings = Target::rules().unwrap().check();
    assert!(findings.is_empty(), "{findings}");
    assert_eq!(summary(&findings.with_classes(NegNode::classes())), ["partial Neg"]);
}

#[test]
fn an_operand_type_needs_a_producer_that_does_not_need_it() {
    partial_backend! { Missing;
        negate(x: Memory) -> Reg = ("(Neg x)");
        memory(at: Address) -> Memory = ("(Load at)");
    }
    partial_backend! { Circular;
        offset(x: Address) -> Address = ("(Add x Const)");
    }
    assert_eq!(summary(&Missing::rules().unwrap().check()), ["no Address for memory"]);
    assert_eq!(summary(&Circular::rules().unwrap().check()), ["no Address for offset"]);
}
