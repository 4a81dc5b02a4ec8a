//! One trial: builds a witness, fires the rule on it, and gathers what a comparison needs.

use std::panic::{AssertUnwindSafe, catch_unwind};

use match_runtime::{Backend, LowerError, Rewritable, RewriteError, RuleSet};
use rustc_hash::FxHashMap;

use crate::claim::Claim;
use crate::model::{IdOf, Machine, Model};
use crate::witness::recipe::{Chooser, Fill, Recipe};
use crate::witness::{self, Built, Grammar};
use crate::{Difference, Inputs, State, Term, Terms};

/// What is asked of a trial.
pub(crate) struct Request<'a> {
    pub routes: &'a [Vec<usize>],
    /// Says whether a recipe is worth firing, once it is complete.
    pub is_wanted: &'a mut dyn FnMut(&Recipe) -> bool,
    /// How often to run code that has no model.
    pub runs: usize,
    pub shows: bool,
}

pub(crate) struct Trial {
    pub recipe: Recipe,
    pub has_sampled: bool,
    pub outcome: Outcome,
    /// The other rules that the code comes from.
    pub others: Vec<usize>,
    /// The graph and what became of it, if the request shows them.
    pub texts: [String; 2],
}

pub(crate) enum Outcome {
    /// The model has no such graph.
    Unbuilt,
    Unwanted,
    Refused,
    /// The rule fired, but nothing can be compared, for this reason.
    Unmodelled(String),
    Claim(Box<Claim>),
    Executed(Result<(), Difference>),
    /// The rule panicked, or left something malformed.
    Fault(String),
}

/// The rules under test. The search sees only this, and so is compiled once.
pub(crate) trait Subject {
    fn grammar(&self) -> &Grammar;
    fn trial(&mut self, chooser: Chooser<'_>, request: Request<'_>) -> Trial;
}

/// The graph's side of a trial.
pub(crate) struct Source<'a, M> {
    model: &'a M,
    grammar: Grammar,
    refines: bool,
}

impl<'a, M: Model> Source<'a, M> {
    pub fn new<B: Backend>(model: &'a M, rules: RuleSet<B>, refines: bool) -> Self {
        let mut grammar = Grammar::new(
            rules.iter().collect(),
            rules.iter().map(|rule| rules.subpatterns(rule)).collect(),
        );
        witness::keep_known_classes(model, &mut grammar);
        Self { model, grammar, refines }
    }

    /// Builds a witness and hands it to `fire`, with its route and a way to build it again.
    fn trial(
        &self,
        Chooser { given, fill, rng, literals, .. }: Chooser<'_>,
        request: Request<'_>,
        fire: impl FnOnce(Built<M::Ir>, &[usize], &mut Trial) -> Outcome,
    ) -> Trial {
        let chooser = Chooser::new(given, fill, rng, literals);
        let (built, recipe) = witness::build(self.model, &self.grammar, request.routes, chooser);
        let (others, texts) = Default::default();
        let mut trial =
            Trial { recipe, has_sampled: false, outcome: Outcome::Unbuilt, others, texts };
        let Some(built) = built else { return trial };
        let route = built.route;
        trial.has_sampled = built.has_sampled;
        if !(request.is_wanted)(&trial.recipe) {
            return Trial { outcome: Outcome::Unwanted, ..trial };
        }
        if request.shows {
            trial.texts[0] = self.model.show(&built.graph);
        }
        let fired =
            catch_unwind(AssertUnwindSafe(|| fire(built, &request.routes[route], &mut trial)));
        trial.outcome = fired.unwrap_or_else(|panic| {
            let message = panic.downcast_ref::<String>().map(String::as_str);
            let message = message.or(panic.downcast_ref::<&str>().copied());
            Outcome::Fault(format!("a panic: {}", message.unwrap_or("no message")))
        });
        let is_fault = matches!(trial.outcome, Outcome::Fault(_));
        if is_fault && self.rebuild(&trial.recipe, request.routes).is_none() {
            trial.outcome = Outcome::Unbuilt;
        }
        trial
    }

    /// The witness as it was before the rule fired, if it is well formed.
    fn rebuild(&self, given: &Recipe, routes: &[Vec<usize>]) -> Option<M::Ir> {
        let rng = &mut fastrand::Rng::with_seed(0);
        let chooser = Chooser::new(given, Fill::First, rng, &[]);
        let built = witness::build(self.model, &self.grammar, routes, chooser).0?;
        self.model.check(&built.graph).is_ok().then_some(built.graph)
    }

    fn compare(
        &self,
        before: &M::Ir,
        after: impl for<'t> FnOnce(&mut State<'t>) -> Option<Vec<Term<'t>>>,
    ) -> Outcome {
        let terms = Terms::new();
        let (mut old, mut new) = (State::new(&terms), State::new(&terms));
        let unmodelled =
            || Outcome::Unmodelled("it fires, but an operation has no model".to_owned());
        let Some(old_results) = self.model.run(before, &mut old) else { return unmodelled() };
        if let Some(mistake) = terms.mistake() {
            return Outcome::Unmodelled(format!("it fires, but in the model {mistake}"));
        }
        let Some(new_results) = after(&mut new) else { return unmodelled() };
        match terms.mistake() {
            Some(mistake) => Outcome::Fault(format!("widths that do not fit: {mistake}")),
            None => {
                let claim = Claim::new(&(old, old_results), &(new, new_results), self.refines);
                Outcome::Claim(Box::new(claim))
            }
        }
    }
}

pub(crate) struct Rewrites<'a, M, B: Backend> {
    pub source: Source<'a, M>,
    pub rules: RuleSet<B>,
    pub backend: &'a dyn Fn() -> B,
}

impl<M, B> Subject for Rewrites<'_, M, B>
where
    M: Model<Ir: Rewritable>,
    B: Backend<Ir = M::Ir, Value = IdOf<M>>,
{
    fn grammar(&self) -> &Grammar {
        &self.source.grammar
    }

    fn trial(&mut self, chooser: Chooser<'_>, request: Request<'_>) -> Trial {
        let (source, model) = (&self.source, self.source.model);
        let Request { routes, shows, .. } = request;
        source.trial(chooser, request, |Built { mut graph, root, .. }, route, trial| {
            let rule = source.grammar.rules[route[0]];
            match self.rules.rewrite_once(&mut graph, &mut (self.backend)(), root, rule) {
                Ok(true) => {}
                Err(RewriteError::BadReplacement { cause, .. }) => {
                    return Outcome::Fault(format!("a replacement that cannot be used: {cause}"));
                }
                _ => return Outcome::Refused,
            }
            let Some(before) = source.rebuild(&trial.recipe, routes) else {
                return Outcome::Unbuilt;
            };
            if shows {
                trial.texts[1] = model.show(&graph);
            }
            match model.check(&graph) {
                Ok(()) => source.compare(&before, |state| model.run(&graph, state)),
                Err(problem) => Outcome::Fault(format!("a malformed graph: {problem}")),
            }
        })
    }
}

pub(crate) struct Lowering<'a, M, T: Machine> {
    pub source: Source<'a, M>,
    pub rules: RuleSet<T::Backend>,
    pub machine: &'a T,
    /// By route, the set in which its rules outrank all others.
    pub preferring: FxHashMap<Vec<usize>, Option<RuleSet<T::Backend>>>,
}

impl<M: Model, T: Machine<Backend: Backend<Ir = M::Ir>>> Subject for Lowering<'_, M, T> {
    fn grammar(&self) -> &Grammar {
        &self.source.grammar
    }

    fn trial(&mut self, chooser: Chooser<'_>, request: Request<'_>) -> Trial {
        let Self { source, rules, machine, preferring } = self;
        let Request { runs, shows, .. } = request;
        source.trial(chooser, request, |Built { graph, .. }, route, trial| {
            let all = &source.grammar.rules;
            let first = Vec::from_iter(route.iter().map(|&rule| all[rule]));
            let set =
                preferring.entry(route.to_vec()).or_insert_with(|| rules.preferring(&first).ok());
            let mut backend = machine.backend(&graph);
            let Some(Ok(cover)) = set.map(|set| set.select(&graph, &backend)) else {
                return Outcome::Refused;
            };
            let rest = (0..all.len()).filter(|rule| !route.contains(rule));
            let original = Vec::from_iter(route.iter().copied().chain(rest));
            let mut used = Vec::from_iter(cover.matches().map(|it| original[it.rule().index()]));
            if !used.contains(&route[0]) {
                return Outcome::Refused;
            }
            if source.model.check(&graph).is_err() {
                return Outcome::Unbuilt;
            }
            used.sort_unstable();
            used.dedup();
            trial.others = used.into_iter().filter(|&rule| rule != route[0]).collect();
            let code = match cover.emit(&mut backend) {
                Ok(outputs) => machine.finish(backend, outputs),
                Err(LowerError::Backend(_)) => return Outcome::Refused,
                Err(_) => Err("a value that is needed is left out".to_owned()),
            };
            let code = match code {
                Ok(code) => code,
                Err(problem) => return Outcome::Fault(format!("malformed code: {problem}")),
            };
            if shows {
                trial.texts[1] = code.to_string();
            }
            match source.compare(&graph, |state| machine.run(&graph, &code, state)) {
                unmodelled @ Outcome::Unmodelled(_) => {
                    // A recipe always gets the same inputs, so that a failure can be shown again.
                    let rng = fastrand::Rng::with_seed(witness::recipe::hash(&trial.recipe));
                    let inputs = &mut Inputs { rng, left: runs };
                    machine.execute(&graph, &code, inputs).map_or(unmodelled, Outcome::Executed)
                }
                outcome => outcome,
            }
        })
    }
}
