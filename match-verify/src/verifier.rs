//! Verifies each rule of a set, and decides which is to blame where several fail together.

use std::fmt;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use match_runtime::{Backend, Rewritable, Rule, RuleSet};

use crate::model::{IdOf, Machine, Model};
use crate::report::{Report, RuleReport, Verdict};
use crate::search::{self, Finding, Settings};
use crate::solver::Solver;
use crate::trial::{Lowering, Rewrites, Source, Subject};

/// Between two lines of progress.
const QUIET: Duration = Duration::from_secs(10);

/// How often a wrong rule is tried again without the other wrong rules of its counterexample.
const RETRIES: usize = 4;

/// The settings of a verification. The same settings give the same witnesses and inputs.
///
/// A run of more than ten seconds shows its progress on standard error.
pub struct Verifier {
    seed: u64,
    effort: usize,
    solver: Option<PathBuf>,
    time_limit: Duration,
    refines: bool,
    filter: Box<dyn Fn(&Rule) -> bool>,
}

impl Verifier {
    /// The seed 0, an effort of 1,000, and `z3` from the `PATH` with two seconds for a query.
    #[must_use]
    pub fn new() -> Self {
        Self {
            seed: 0,
            effort: 1000,
            solver: Some("z3".into()),
            time_limit: Duration::from_secs(2),
            refines: false,
            filter: Box::new(|_| true),
        }
    }

    /// Draws other witnesses and inputs.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Scales the number of witnesses, inputs and queries for each rule. It is 16 to 1,000,000.
    #[must_use]
    pub fn with_effort(self, effort: usize) -> Self {
        Self { effort: effort.clamp(16, 1_000_000), ..self }
    }

    /// Runs this program as `z3`.
    #[must_use]
    pub fn with_solver(self, program: impl Into<PathBuf>) -> Self {
        Self { solver: Some(program.into()), ..self }
    }

    /// Only tests.
    #[must_use]
    pub fn without_solver(self) -> Self {
        Self { solver: None, ..self }
    }

    /// Limits each query. A solver that is two seconds late is killed.
    #[must_use]
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Lets a rule do anything where the original graph's behaviour is
    /// [undefined](crate::State::undefined_if).
    #[must_use]
    pub fn with_refinement(self) -> Self {
        Self { refines: true, ..self }
    }

    /// Verifies only the rules that `filter` accepts.
    #[must_use]
    pub fn only(self, filter: impl Fn(&Rule) -> bool + 'static) -> Self {
        Self { filter: Box::new(filter), ..self }
    }

    /// Verifies the rewrites of `B`. Each witness gets a new backend.
    pub fn rewrites<M, B>(&self, model: &M, backend: impl Fn() -> B) -> Report
    where
        M: Model<Ir: Rewritable>,
        B: Backend<Ir = M::Ir, Value = IdOf<M>>,
    {
        RuleSet::<B>::new().map_or_else(Report::failed, |rules| {
            let source = Source::new(model, rules, self.refines);
            self.run(&mut Rewrites { source, rules, backend: &backend })
        })
    }

    /// Verifies the rules that lower to `machine`, those that build operands among them.
    pub fn lowering<M, T>(&self, model: &M, machine: &T) -> Report
    where
        M: Model,
        T: Machine<Backend: Backend<Ir = M::Ir>>,
    {
        RuleSet::<T::Backend>::new().map_or_else(Report::failed, |rules| {
            let source = Source::new(model, rules, self.refines);
            self.run(&mut Lowering { source, rules, machine, preferring: Default::default() })
        })
    }

    fn run(&self, subject: &mut dyn Subject) -> Report {
        let rules = subject.grammar().rules.clone();
        let mut chosen = Vec::from_iter((0..rules.len()).filter(|&it| (self.filter)(rules[it])));
        chosen.sort_by_key(|&rule| (rules[rule].file(), rules[rule].line()));
        let mut solver = match &self.solver {
            Some(program) => Solver::start(program, self.time_limit),
            None => Err("the solver is turned off".to_owned()),
        };
        let mut shown = Instant::now();
        let mut verify = |nth: usize, avoided: &[usize]| {
            let tick = &mut || {
                if shown.elapsed() >= QUIET {
                    // `eprintln!` would be captured until the test ends.
                    let (rule, total) = (rules[chosen[nth]], chosen.len());
                    writeln!(std::io::stderr(), "verifying {} of {total}: {rule}", nth + 1).ok();
                    shown = Instant::now();
                }
            };
            let (solver, effort, seed) = (solver.as_mut().ok(), self.effort, self.seed);
            search::verify(subject, chosen[nth], Settings { solver, tick, avoided, effort, seed })
        };
        let mut findings = Vec::from_iter((0..chosen.len()).map(|nth| verify(nth, &[])));
        acquit(&chosen, &mut findings, verify);
        let report = |(rule, finding): (&usize, Finding)| {
            let Finding { verdict, note, counterexample, .. } = finding;
            RuleReport { rule: rules[*rule], verdict, note, counterexample }
        };
        Report {
            rules: chosen.iter().zip(findings).map(report).collect(),
            no_solver: solver.err(),
            error: None,
        }
    }
}

/// A witness for lowering needs other rules too, so one wrong rule fails many. A rule is cleared if
/// it passes without the other failing rules, and one of those is not cleared likewise.
fn acquit(
    rules: &[usize],
    findings: &mut [Finding],
    mut verify: impl FnMut(usize, &[usize]) -> Finding,
) {
    let is_wrong = |&nth: &usize| findings[nth].verdict == Verdict::Wrong;
    let suspects = Vec::from_iter((0..rules.len()).filter(is_wrong));
    let is_suspect = |rule: &usize| suspects.iter().any(|&nth| rules[nth] == *rule);
    let mut cleared = Vec::new();
    for &nth in &suspects {
        let mut avoided = Vec::new();
        for _ in 0..RETRIES {
            let count = avoided.len();
            avoided.extend(findings[nth].others.iter().copied().filter(is_suspect));
            if avoided.len() == count {
                break;
            }
            match verify(nth, &avoided) {
                again if again.verdict == Verdict::Wrong => findings[nth] = again,
                again if again.verdict == Verdict::Unreached => break,
                again => {
                    cleared.push((nth, again, avoided));
                    break;
                }
            }
        }
    }
    let passing = Vec::from_iter(cleared.iter().map(|&(nth, ..)| rules[nth]));
    for (nth, mut finding, avoided) in cleared {
        if avoided.iter().any(|other| !passing.contains(other)) {
            // Witnesses were left out, so a proof no longer covers them all.
            if finding.verdict == Verdict::Proved {
                finding.verdict = Verdict::ProvedOnWitnesses;
            }
            findings[nth] = finding;
        }
    }
}

impl Default for Verifier {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Verifier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Verifier");
        fields
            .field("seed", &self.seed)
            .field("effort", &self.effort)
            .field("solver", &self.solver);
        fields.finish_non_exhaustive()
    }
}
