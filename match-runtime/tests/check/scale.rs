//! Patterns with many commutative operators, and sets of many rules.

use match_runtime::__private::{
    Accepted, Declaration, Entry, FieldTest, Position, build, registered,
};
use match_runtime::FindingKind;

use crate::ir::*;

#[test]
fn thirteen_commutative_operators_shadow_in_any_order() {
    partial_backend! { Target;
        straight() -> Reg = ("(Add (Add (Add (Add (Add (Add (Add (Add (Add (Add (Add (Add (Add Const x0) x1) x2)
            x3) x4) x5) x6) x7) x8) x9) x10) x11) x12)", priority = 1);
        zigzag() -> Reg = ("(Add (Add x11 (Add (Add x9 (Add (Add x7 (Add (Add x5 (Add (Add x3 (Add (Add x1 (Add
            Const x0)) x2)) x4)) x6)) x8)) x10)) x12)");
        negated() -> Reg = ("(Add (Add x11 (Add (Add x9 (Add (Add x7 (Add (Add x5 (Add (Add x3 (Add (Add x1 (Add
            Neg x0)) x2)) x4)) x6)) x8)) x10)) x12)");
    }
    assert_eq!(summary(&Target::rules().unwrap().check()), ["zigzag behind straight"]);
}

#[test]
fn thirty_one_commutative_operators_tie() {
    partial_backend! { Target;
        constant() -> Reg = ("(Add (Add (Add (Add (Add Const x0) (Add x1 x2)) (Add (Add x3 x4) (Add x5 x6))) (Add
            (Add (Add x7 x8) (Add x9 x10)) (Add (Add x11 x12) (Add x13 x14)))) (Add (Add (Add
            (Add x15 x16) (Add x17 x18)) (Add (Add x19 x20) (Add x21 x22))) (Add (Add (Add x23
            x24) (Add x25 x26)) (Add (Add x27 x28) (Add x29 y)))))");
        negated() -> Reg = ("(Add (Add (Add (Add (Add y x0) (Add x1 x2)) (Add (Add x3 x4) (Add x5 x6))) (Add (Add
            (Add x7 x8) (Add x9 x10)) (Add (Add x11 x12) (Add x13 x14)))) (Add (Add (Add (Add
            x15 x16) (Add x17 x18)) (Add (Add x19 x20) (Add x21 x22))) (Add (Add (Add x23 x24)
            (Add x25 x26)) (Add (Add x27 x28) (Add x29 Neg)))))");
        // No order of the operands of the others satisfies this repeated name.
        repeated() -> Reg = ("(Add (Add (Add (Add (Add y x0) (Add x1 x2)) (Add (Add x3 x4) (Add x5 x6))) (Add (Add
            (Add x7 x8) (Add x9 x10)) (Add (Add x11 x12) (Add x13 x14)))) (Add (Add (Add (Add
            x15 x16) (Add x17 x18)) (Add (Add x19 x20) (Add x21 x22))) (Add (Add (Add x23 x24)
            (Add x25 x26)) (Add (Add x27 x28) (Add x29 y)))))", priority = 1);
    }
    let findings = summary(&Target::rules().unwrap().check());
    assert!(findings.iter().all(|finding| finding.starts_with("constant or negated on (Add")));
    assert_eq!(findings.len(), 1);
}

#[test]
fn nine_hundred_rules_give_at_most_one_finding_each() {
    partial_backend! { Target;
        add() -> Reg = ("(Add x Const)");
        mul() -> Reg = ("(Mul x Const)");
        sub() -> Reg = ("(Sub x Const)");
    }
    // Each rule shares one constant with the rule before it, and with no other.
    let templates = registered::<Target>().unwrap();
    let entries = (0..300).flat_map(|line| templates.iter().map(move |entry| (line, entry)));
    let entries = entries.map(|(line, entry)| {
        let pattern = format!("{line} | {}", line + 1).leak();
        let accepted = vec![Accepted::Range(line.into(), i128::from(line) + 1)].leak();
        let fields = vec![FieldTest { alternative: 0, field: "value", pattern, accepted }].leak();
        let positions = entry.declaration.positions.to_vec().leak();
        positions[2] = Position { fields, ..positions[2] };
        let declaration = Declaration { positions, line, origin: None, ..*entry.declaration };
        Entry { declaration: Box::leak(Box::new(declaration)), ..*entry }
    });
    let findings = build::<Target>(entries.collect()).unwrap().check();
    assert!(findings.iter().all(|finding| finding.kind() == FindingKind::Ambiguous));
    assert_eq!(findings.len(), 3 * 299);
}
