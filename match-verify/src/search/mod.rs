//! Verifies one rule.
//!
//! `explore` finds witnesses on which the rule fires, and each is tested on a few inputs at once.
//! The most telling of them then get many inputs, and go to the solver. What fails, `shrink` makes
//! small.

mod explore;
mod shrink;

use fastrand::Rng;
use match_runtime::Rule;
use rustc_hash::FxHashSet;

use crate::claim::{Assignment, Solved, Tested};
use crate::report::{Counterexample, Verdict};
use crate::solver::Solver;
use crate::trial::{Outcome, Request, Subject, Trial};
use crate::witness::recipe::{self, Choice, Chooser, Fill, Recipe};

/// The inputs that every witness gets.
const QUICK_INPUTS: usize = 12;

/// The inputs that code without a model gets. It costs more to prepare than to run.
const RUNS: usize = 64;

/// A solver that has failed so often on one rule is not asked again.
const MAX_OPEN: usize = 2;

/// What the search says of a rule.
pub(crate) struct Finding {
    pub verdict: Verdict,
    pub note: String,
    pub counterexample: Option<Counterexample>,
    /// The other rules in the counterexample.
    pub others: Vec<usize>,
}

/// A witness that shows the rule to be wrong.
struct Failure {
    recipe: Recipe,
    inputs: Option<Assignment>,
    runs: usize,
    needs_solver: bool,
}

type Searched<T> = Result<T, Box<Failure>>;

/// Why a witness is worth a proof. Earlier ones go first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Interest {
    /// One of all the witnesses that the rule has.
    Counted,
    /// It has the least or the greatest constant that the rule accepts, or one that bisection found.
    Extreme,
    /// The rule refuses a neighbour of its constant.
    Edge,
    Sampled,
}

pub(crate) struct Search<'a> {
    subject: &'a mut dyn Subject,
    solver: Option<&'a mut Solver>,
    /// Called often, to show progress.
    tick: &'a mut dyn FnMut(),
    rule: &'static Rule,
    routes: Vec<Vec<usize>>,
    /// Whether the pattern is all that the rule can see of a graph.
    is_closed: bool,
    /// Witnesses that use one of these rules are left out.
    avoided: &'a [usize],
    effort: usize,
    rng: Rng,
    literals: Vec<(i128, f64)>,
    /// The work so far, in witnesses that were refused.
    spent: usize,
    refused: FxHashSet<u64>,
    accepted: FxHashSet<u64>,
    /// The witnesses that were compared.
    passed: Vec<(Interest, Recipe)>,
    /// Whether one was built, and why one on which the rule fired could not be compared.
    has_built: bool,
    unmodelled: Option<String>,
    /// Those on which code was run.
    executed: FxHashSet<u64>,
}

pub(crate) struct Settings<'a> {
    pub solver: Option<&'a mut Solver>,
    pub tick: &'a mut dyn FnMut(),
    pub avoided: &'a [usize],
    pub effort: usize,
    pub seed: u64,
}

pub(crate) fn verify<'a>(
    subject: &'a mut dyn Subject,
    index: usize,
    settings: Settings<'a>,
) -> Finding {
    let Settings { solver, tick, avoided, effort, seed } = settings;
    let grammar = subject.grammar();
    let rule = grammar.rules[index];
    let has_operands = rule.operand_type().is_some() || !grammar.takes[index].is_empty();
    let mut search = Search {
        routes: grammar.routes(index),
        is_closed: !has_operands && !rule.sees_graph(),
        // Other rules, and where this one stands, do not change its witnesses.
        rng: Rng::with_seed(recipe::hash((seed, rule.method(), rule.pattern()))),
        literals: explore::literals(rule),
        subject,
        solver,
        tick,
        rule,
        avoided,
        effort,
        spent: 0,
        refused: FxHashSet::default(),
        accepted: FxHashSet::default(),
        passed: Vec::new(),
        has_built: false,
        unmodelled: None,
        executed: FxHashSet::default(),
    };
    match search.explore().and_then(|is_complete| search.conclude(is_complete)) {
        Ok((verdict, note)) => Finding { verdict, note, counterexample: None, others: Vec::new() },
        Err(failure) => search.shrink(*failure),
    }
}

impl Search<'_> {
    fn trial(
        &mut self,
        given: &[Choice],
        fill: Fill,
        runs: usize,
        is_new: bool,
        shows: bool,
    ) -> Trial {
        (self.tick)();
        let Self { rng, literals, routes, refused, accepted, .. } = self;
        let is_wanted = &mut |recipe: &Recipe| {
            let key = recipe::hash(recipe);
            !is_new || !(refused.contains(&key) || accepted.contains(&key))
        };
        let chooser = Chooser::new(given, fill, rng, literals);
        let mut trial = self.subject.trial(chooser, Request { routes, is_wanted, runs, shows });
        if trial.others.iter().any(|other| self.avoided.contains(other)) {
            trial.outcome = Outcome::Refused;
        }
        trial
    }

    /// Tries a witness, unless it was tried before. Returns it, and whether the rule fires on it.
    fn attempt(
        &mut self,
        given: &[Choice],
        fill: Fill,
        interest: Interest,
    ) -> Searched<(Trial, bool)> {
        let trial = self.trial(given, fill, RUNS, true, false);
        let key = recipe::hash(&trial.recipe);
        self.spent += 1;
        self.has_built |= !matches!(trial.outcome, Outcome::Unbuilt);
        match &trial.outcome {
            Outcome::Unbuilt | Outcome::Unwanted => {}
            Outcome::Refused => _ = self.refused.insert(key),
            outcome => {
                self.accepted.insert(key);
                self.spent += if matches!(outcome, Outcome::Executed(_)) { 16 } else { 1 };
                if self.test(&trial, QUICK_INPUTS, RUNS)? || interest == Interest::Counted {
                    self.passed.push((interest, trial.recipe.clone()));
                }
            }
        }
        Ok((trial, self.accepted.contains(&key)))
    }

    /// Returns whether anything was compared.
    fn test(&mut self, trial: &Trial, rounds: usize, runs: usize) -> Searched<bool> {
        let inputs = match &trial.outcome {
            Outcome::Claim(claim) => match claim.test(&mut self.rng, rounds) {
                Tested::Agrees => return Ok(true),
                Tested::Vacuous => return Ok(false),
                Tested::Differs(inputs) => Some(inputs),
            },
            Outcome::Executed(Ok(())) => {
                self.executed.insert(recipe::hash(&trial.recipe));
                return Ok(true);
            }
            Outcome::Executed(Err(_)) | Outcome::Fault(_) => None,
            Outcome::Unmodelled(reason) => {
                self.unmodelled = Some(reason.clone());
                return Ok(false);
            }
            Outcome::Unbuilt | Outcome::Unwanted | Outcome::Refused => return Ok(false),
        };
        Err(Box::new(Failure { recipe: trial.recipe.clone(), inputs, runs, needs_solver: false }))
    }

    /// Tests the most telling witnesses at length, and proves them. `is_complete` says that the
    /// counted ones are all that the rule has.
    fn conclude(&mut self, is_complete: bool) -> Searched<(Verdict, String)> {
        let (total, chosen) = (self.passed.len(), self.choose(is_complete));
        let rounds = (16 * self.effort / chosen.len().max(1)).max(QUICK_INPUTS);
        let (mut compared, mut proved, mut open) = (0, 0, Vec::new());
        let mut is_complete = is_complete;
        let mut claims = Vec::new();
        for (interest, recipe) in &chosen {
            let trial = self.trial(recipe, Fill::First, rounds, false, false);
            let is_compared = self.test(&trial, rounds, rounds)?;
            compared += usize::from(is_compared);
            match trial.outcome {
                Outcome::Claim(claim) if is_compared => claims.push((claim, trial.recipe)),
                _ => is_complete &= *interest != Interest::Counted,
            }
        }
        for (claim, recipe) in claims {
            let Some(solver) = self.solver.as_mut().filter(|_| open.len() < MAX_OPEN) else {
                break;
            };
            (self.tick)();
            match claim.solve(solver) {
                Solved::Proved => proved += 1,
                Solved::Open(reason) => open.push(reason),
                Solved::Differs(inputs) => {
                    let inputs = Some(inputs);
                    return Err(Box::new(Failure {
                        recipe,
                        inputs,
                        runs: RUNS,
                        needs_solver: true,
                    }));
                }
            }
        }
        let witnesses = format!("{total} {}", if total == 1 { "witness" } else { "witnesses" });
        let run = match self.executed.len() {
            0 => String::new(),
            count if count >= total => ", by running the code".to_owned(),
            count => format!(", {count} by running the code"),
        };
        Ok(match open.pop() {
            _ if compared == 0 => (Verdict::Unreached, self.why_unreached()),
            Some(reason) => (Verdict::Tested, format!("{witnesses}{run}; {reason}")),
            None if proved == 0 => (Verdict::Tested, format!("{witnesses}{run}")),
            None if is_complete => (Verdict::Proved, String::new()),
            None => (Verdict::ProvedOnWitnesses, format!("{proved} proved of {witnesses}{run}")),
        })
    }

    fn choose(&mut self, is_complete: bool) -> Vec<(Interest, Recipe)> {
        let mut passed = std::mem::take(&mut self.passed);
        let is_counted = |it: &&(Interest, Recipe)| is_complete && it.0 == Interest::Counted;
        let counted = Vec::from_iter(passed.iter().filter(is_counted).cloned());
        self.rng.shuffle(&mut passed);
        // Each kind gets its share, and those that are left over go to the sampled ones.
        let share = (self.effort / 64).max(2);
        let mut chosen = counted;
        let limit = chosen.len() + if is_complete { share } else { 3 * share };
        for interest in [Interest::Extreme, Interest::Edge, Interest::Sampled] {
            let is_of_kind = |it: &&(Interest, Recipe)| match it.0 {
                Interest::Counted => !is_complete && interest == Interest::Sampled,
                own => own == interest,
            };
            let recipes = explore::novel_first(passed.iter().filter(is_of_kind).map(|it| &it.1));
            let room = limit.saturating_sub(chosen.len());
            let count = if interest == Interest::Sampled { room } else { share };
            chosen.extend(recipes.into_iter().take(count).map(|recipe| (interest, recipe)));
        }
        chosen
    }

    fn why_unreached(&mut self) -> String {
        self.unmodelled.take().unwrap_or_else(|| match self.rule.operand_type() {
            Some(operand) if self.routes.is_empty() => format!("no rule takes `{operand}`"),
            _ if !self.has_built => "the model builds no graph for its pattern".to_owned(),
            _ if !self.accepted.is_empty() => "no input met the model's assumptions".to_owned(),
            _ => format!("it fired on none of {} witnesses", self.refused.len()),
        })
    }
}
