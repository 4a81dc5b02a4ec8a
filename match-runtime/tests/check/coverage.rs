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
    let classes =
        ["Add", "Call", "Cmp", "Const", "DivRem", "Load", "Mul", "Neg", "Return", "Store", "Sub"];
    let findings = Partial::rules().unwrap().check();
    assert_eq!(summary(&findings), classes.map(|class| format!("partial {class}")));
    let text = findings.to_string();
    assert!(text.contains("`Mul` has no rule of its own\n  only folded by: `madd`"), "{text}");
    assert!(text.contains("`Store` has no rule of its own\n  help:"), "{text}");
    assert!(text.contains("`Const` has no unconditional rule\n  may not apply: `small`"), "{text}");
}

#[test]
fn types_groups_and_any_other_findings_can_be_allowed() {
    let findings = (Partial::rules().unwrap().check())
        .allow_partial::<AluNode>()
        .allow_partial::<CmpNode>()
        .allow(|finding| finding.rules().is_empty());
    let classes = ["Const", "DivRem", "Load", "Mul", "Neg"];
    assert_eq!(summary(&findings), classes.map(|class| format!("partial {class}")));
}

#[test]
fn a_backend_with_a_fallback_can_demand_rules_for_some_types() {
    partial_backend! { Target;
        add() -> Reg = ("(Add x y)");
    }
    let findings = Target::rules().unwrap().check();
    assert!(findings.is_empty(), "{findings}");
    let classes = [AluNode::classes(), SubNode::classes(), NegNode::classes()].concat();
    assert_eq!(
        summary(&findings.allow_partial::<NegNode>().with_classes(classes)),
        ["partial Sub"]
    );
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
    let unnamed = ["Call", "Cmp", "DivRem", "Mul", "Neg", "Store", "Sub"];
    assert_eq!(summary(&findings), unnamed.map(|class| format!("partial {class}")));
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

#[test]
fn a_rule_without_a_result_points_at_the_declaration() {
    backend! { Target {}
        negate() -> () = ("(Neg x)");
    }
    let text = Target::rules().unwrap().check().to_string();
    assert!(text.contains("a `Neg` has a result: declare it with `results = 0`"), "{text}");
}
