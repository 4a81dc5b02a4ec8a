//! Makes a failing witness as small as it can be, and puts it into words.

use super::explore::with;
use super::{Failure, Finding, Search};
use crate::claim::Solved;
use crate::report::{Counterexample, Evidence, Verdict};
use crate::trial::Outcome;
use crate::witness::recipe::{Choice, Fill, Kind};

/// The inputs that a smaller witness gets to fail on, after those of the larger one.
const INPUTS: usize = 100;

const MAX_TRIALS: usize = 400;
const MAX_QUERIES: usize = 12;

/// Plainer values for a choice, the plainest first.
fn plainer(choice: &Choice) -> Vec<i128> {
    let value = choice.value;
    let mut values = match choice.kind {
        Kind::Pick(_) => Vec::from_iter(0..value.min(4)),
        Kind::Growth(_) | Kind::Float(_) => vec![0],
        Kind::Integer(low, _) => {
            let top = 1 << value.unsigned_abs().max(1).ilog2().min(126);
            vec![0, 1, -1, 2, 3, 4, 7, 8, low.max(0), top, value / 256, value / 2]
        }
    };
    let size = |value: i128| (value.unsigned_abs(), value < 0);
    values.retain(|&plainer| size(plainer) < size(value) && choice.kind.wrap(plainer) == plainer);
    values
}

impl Search<'_> {
    pub(super) fn shrink(&mut self, mut failure: Failure) -> Finding {
        let (mut trials, mut queries, mut has_shrunk) = (0, 0, true);
        while std::mem::take(&mut has_shrunk) {
            let mut nth = 0;
            while let Some(choice) = failure.recipe.get(nth) {
                for value in plainer(choice).into_iter().take(MAX_TRIALS.saturating_sub(trials)) {
                    trials += 1;
                    if let Some(smaller) = self.fails_with(&failure, nth, value, &mut queries) {
                        (failure, has_shrunk) = (smaller, true);
                        break;
                    }
                }
                nth += 1;
            }
        }
        let trial = self.trial(&failure.recipe, Fill::First, failure.runs, false, true);
        let evidence = match (trial.outcome, failure.inputs) {
            (Outcome::Claim(claim), Some(inputs)) => {
                Evidence::Difference(claim.describe(claim.shrink(inputs)))
            }
            (Outcome::Executed(Err(difference)), _) => Evidence::Difference(difference),
            (Outcome::Fault(fault), _) => Evidence::Fault(fault),
            _ => Evidence::Fault("a failure that did not come again".to_owned()),
        };
        let rules = &self.subject.grammar().rules;
        let others = trial.others.iter().map(|&other| rules[other]).collect();
        let counterexample = Some(Counterexample { texts: trial.texts, evidence, others });
        Finding {
            verdict: Verdict::Wrong,
            note: String::new(),
            counterexample,
            others: trial.others,
        }
    }

    fn fails_with(
        &mut self,
        known: &Failure,
        nth: usize,
        value: i128,
        queries: &mut usize,
    ) -> Option<Failure> {
        let trial =
            self.trial(&with(&known.recipe, nth, value), Fill::First, known.runs, false, false);
        if let Err(failure) = self.test(&trial, INPUTS, known.runs) {
            return Some(*failure);
        }
        let Outcome::Claim(claim) = &trial.outcome else { return None };
        let inputs =
            known.inputs.clone().filter(|inputs| claim.is_refuted_by(inputs)).or_else(|| {
                let solver = self
                    .solver
                    .as_mut()
                    .filter(|_| known.needs_solver && *queries < MAX_QUERIES)?;
                *queries += 1;
                match claim.solve(solver) {
                    Solved::Differs(inputs) => return Some(inputs),
                    Solved::Open(_) => *queries = MAX_QUERIES,
                    Solved::Proved => {}
                }
                None
            })?;
        Some(Failure { recipe: trial.recipe, inputs: Some(inputs), ..*known })
    }
}
