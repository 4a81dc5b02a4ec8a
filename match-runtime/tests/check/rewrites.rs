//! The mistakes that only a rewrite can make.

use match_runtime::FindingKind::{ExtraResults, NamesNoNode};
use match_runtime::{Backend, match_backend, match_rule, match_rules};

use crate::ir::*;

struct Simplify;

#[match_backend(rewrites)]
impl Backend for Simplify {
    type Ir = Graph;
    type Value = Id;
}

#[match_rules]
impl Simplify {
    // It never runs, so its priority shadows nothing.
    #[match_rule("x", priority = 1)]
    fn anything(&mut self, x: Id) -> Id {
        x
    }

    #[match_rule("x", allow(shadowed))]
    fn intended(&mut self, x: Id) -> Id {
        x
    }

    #[match_rule("(Add x y)")]
    #[match_rule("(Mul x y)", allow(extra_results))]
    #[match_rule("(DivRem x y)")]
    fn pair(&mut self, x: Id, y: Id) -> (Id, Id) {
        (x, y)
    }

    #[match_rule("(Store x Const)")]
    fn store(&mut self, x: Id) -> Id {
        x
    }

    #[match_rule("(Store _ _)")]
    fn declines(&mut self, root_id: Id) -> Id {
        root_id
    }

    #[match_rule("(Neg x)")]
    fn list(&mut self, x: Id) -> Vec<Id> {
        vec![x]
    }
}

#[test]
fn a_bare_name_and_extra_ids_are_reported_unless_allowed() {
    let findings = Simplify::rules().unwrap().check();
    let found = findings.iter().map(|finding| (finding.kind(), finding.rules()[0].method()));
    let expected = [(NamesNoNode, "anything"), (ExtraResults, "store"), (ExtraResults, "pair")];
    assert_eq!(Vec::from_iter(found), expected, "{findings}");
    let text = findings.to_string();
    assert!(text.contains("`anything` can never fire: its pattern names no node"), "{text}");
    assert!(text.contains("`pair` returns 2 ids, but `Add` has 1 result\n"), "{text}");
    assert!(text.contains("help: return `()`, or mark it `allow(extra_results)`"), "{text}");
}
