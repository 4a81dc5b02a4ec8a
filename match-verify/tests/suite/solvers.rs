//! A solver that is missing, hangs, dies or talks nonsense never gives "proved".

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use graph_ir::NodeId;
use graph_ir::nodes::*;
use match_runtime::match_rule;
use match_verify::graph::Ready;
use match_verify::{Verdict, Verifier};

use crate::rewriter;

rewriter!(Cancel);

#[match_rule(
    "(Wrap (Extend{ty: graph_ir::Type::I64, from: Width::W32, signed: true} (Wrap=low _)))"
)]
fn cancel(_: &mut Cancel, low_id: NodeId) -> NodeId {
    low_id
}

/// Answers the first two questions rightly, and does `action` for each real query.
fn working_until(action: &str) -> String {
    format!(
        r#"while read -r line; do case "$line" in
  "(assert true)") echo sat ;;
  "(assert false)") echo unsat ;;
  "(check-sat-using"*) {action} ;;
  "(echo"*) echo end-of-reply ;;
esac; done"#
    )
}

fn outcome(program: &Path) -> (Verdict, String) {
    let verifier = Verifier::new().with_effort(16).with_time_limit(Duration::from_millis(100));
    let report = verifier.with_solver(program).rewrites(&Ready, || Cancel);
    (report.iter().next().unwrap().verdict(), report.to_string())
}

#[test]
fn only_a_complete_answer_proves() {
    let always_unsat = r#"while read -r line; do case "$line" in "(echo"*) echo unsat; echo end-of-reply ;; esac; done"#;
    let mocks = [
        (working_until("echo unsat"), Verdict::Proved, "1 proved"),
        ("exit 1".to_owned(), Verdict::Tested, "does not work: the solver died"),
        ("exec sleep 60".to_owned(), Verdict::Tested, "does not work: the solver timed out"),
        (always_unsat.to_owned(), Verdict::Tested, "does not work"),
        (working_until("exec sleep 60"), Verdict::Tested, "; the solver timed out"),
        (working_until("exit 1"), Verdict::Tested, "; the solver died"),
        (working_until("echo unsat; exit 1"), Verdict::Tested, "; the solver died"),
        (working_until("echo unknown"), Verdict::Tested, "; the solver timed out"),
        (working_until("echo '(error 1)'; echo unsat"), Verdict::Tested, "made no sense"),
        (working_until("echo sat"), Verdict::Tested, "the solver's counterexample is none"),
    ];
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mock solvers");
    std::fs::create_dir_all(&folder).unwrap();
    // All are written before any runs, since a file that a child holds open cannot be executed.
    for (nth, (script, ..)) in mocks.iter().enumerate() {
        let path = folder.join(nth.to_string());
        std::fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
    }
    for (nth, (script, expected, reason)) in mocks.iter().enumerate() {
        let (verdict, report) = outcome(&folder.join(nth.to_string()));
        assert!(verdict == *expected && report.contains(reason), "{script}\n{report}");
    }
    let (verdict, report) = outcome(&folder.join("missing"));
    assert!(verdict == Verdict::Tested && report.contains("could not be started"), "{report}");
}
