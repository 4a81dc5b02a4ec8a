//! The tests of `match-verify`, in one program so that they are linked once.
//!
//! Those that are ignored need `z3` on the `PATH`.

mod folklore;
mod forms;
mod lowering;
mod own_ir;
mod ready;
mod right;
#[path = "../../../graph-ir/examples/simplify.rs"]
mod simplifier;
#[cfg(unix)]
mod solvers;
mod terms;
mod wrong;

use match_verify::graph::Ready;
use match_verify::{Report, Verdict, Verifier};

/// Declares a backend whose rules rewrite `graph-ir`.
macro_rules! rewriter {
    ($name:ident) => {
        pub struct $name;

        #[match_runtime::match_backend]
        impl match_runtime::Backend for $name {
            type Ir = graph_ir::Graph;
            type Value = graph_ir::NodeId;
        }
    };
}

use rewriter;

/// Needs no solver, and little time in a debug build.
fn quick() -> Verifier {
    Verifier::new().without_solver().with_effort(100)
}

fn methods(report: &Report, verdict: Verdict) -> Vec<&'static str> {
    report.iter().filter(|rule| rule.verdict() == verdict).map(|rule| rule.method()).collect()
}

#[test]
fn the_simplifier_passes_its_tests() {
    let report = quick().rewrites(&Ready, || simplifier::Simplify);
    report.assert_verified();
    assert_eq!(report.count(Verdict::Tested), report.iter().count(), "{report}");
    assert!(report.to_string().contains("Tested only, with no proofs"), "{report}");
}

#[test]
#[ignore = "needs z3"]
fn the_simplifier_is_proved() {
    let report = match_verify::graph::rewrites(|| simplifier::Simplify);
    println!("{report}");
    report.assert_verified();
    assert_eq!(report.count(Verdict::Tested), 0);
}
