//! A small rule on an inner node destroys the match of a larger one.

use match_runtime::{FindingKind, build, match_rule, match_rules};

use super::function::{Op::*, *};

/// The pair, with these options for the larger rule and for the smaller.
macro_rules! pair {
    ($name:ident, [$($large:tt)*], [$($small:tt)*]) => {
        rewriter!($name);

        #[match_rules]
        impl $name {
            #[match_rule((Sub (Todo (Add x Const{value: 2})) x), priority = 10, $($large)*)]
            fn large(&self, x: Id) -> Id {
                x
            }

            #[match_rule($($small)*)]
            fn small(&self, patch: &mut Changes) -> Id {
                build!(patch, Input{0: 's'})
            }
        }
    };
}

pair!(Always, [], ["(Add Const _)"]);
pair!(Earlier, [], ["Todo", phase = -1]);
pair!(BothExclusive, [exclusive], ["(Todo Add)", exclusive]);
pair!(Allowed, [allow(shadowed)], ["(Add Const _)"]);
pair!(Later, [], ["(Add Const _)", phase = 1]);
pair!(Guarded, [], ["(Add Const=k _)", when = k.value > 0]);
pair!(Narrower, [], ["(Add Const Neg)"]);
pair!(Exclusive, [], ["(Todo Add)", exclusive]);

#[test]
fn check_reports_the_pair_only_where_the_larger_rule_can_never_fire() {
    macro_rules! findings {
        ($($name:ident),*) => { [$($name::rules().unwrap().check()),*] };
    }
    for findings in findings!(Always, Earlier, BothExclusive) {
        let [finding] = findings.iter().as_slice() else { panic!("{findings}") };
        assert_eq!(finding.kind(), FindingKind::Preempted);
        assert!(finding.rules().iter().map(|rule| rule.method()).eq(["large", "small"]));
        assert!(finding.to_string().contains("as in `phase = 1`"), "{finding}");
    }
    for findings in findings!(Allowed, Later, Guarded, Narrower, Exclusive) {
        assert!(findings.is_empty(), "{findings}");
    }
}

fn function() -> Function {
    let ops = [Input('x'), Const { value: 2 }, Add(1, 0), Todo(2), Sub(3, 0), Sub(3, 1)];
    Function::new(ops, &[4, 5])
}

#[test]
fn explain_names_the_rule_that_comes_first() {
    let why = Guarded::rules().unwrap().explain(&function(), &Guarded, 4).unwrap().to_string();
    assert!(why.contains("by `large`\n  but `small` rewrites Add 2 first"), "{why}");
    let why = Later::rules().unwrap().explain(&function(), &Later, 4).unwrap().to_string();
    assert!(!why.contains("small"), "{why}");
}

#[test]
fn the_coverage_counts_the_matches_that_were_lost() {
    let mut fired = function().rewrite(Guarded);
    assert!(fired.to_string().contains("lost 1 match to `small`"), "{fired}");
    fired.merge(&fired.clone());
    let lost =
        fired.preempted().map(|(large, small, count)| (large.method(), small.method(), count));
    assert!(lost.eq([("large", "small", 2)]));

    let fired = function().rewrite(Later);
    assert_eq!((fired.total(), fired.preempted().count()), (2, 0));
}
