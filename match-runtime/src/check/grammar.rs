//! The rule set as a tree grammar: the rules of each goal, and what each operand type can do.

use rustc_hash::{FxHashMap, FxHashSet};

use super::case::{Case, cases_at};
use crate::node::NodeClass;
use crate::rule::{Goal, Pattern, Rule};

/// A rule whose pattern is understood.
pub(super) struct Production {
    pub rule: &'static Rule,
    /// What each position accepts. Empty for any value.
    pub cases: Vec<Vec<Case>>,
    /// The positions right beneath each, without `name..`.
    pub children: Vec<Vec<usize>>,
}

impl Production {
    fn new(rule: &'static Rule) -> Option<Self> {
        let pattern = &rule.pattern;
        let positions = 0..pattern.steps.len();
        let children = |position| {
            pattern
                .children(position)
                .filter(|&child| !pattern.steps[child].position.rest)
                .collect()
        };
        Some(Self {
            rule,
            cases: positions.clone().map(|p| cases_at(pattern, p)).collect::<Option<_>>()?,
            children: positions.map(children).collect(),
        })
    }

    pub fn pattern(&self) -> &'static Pattern {
        &self.rule.pattern
    }

    pub fn repeats_a_name(&self) -> bool {
        self.pattern().steps.iter().any(|step| step.position.same_as.is_some())
    }
}

pub(super) struct Grammar {
    pub rules: &'static [Rule],
    productions: Vec<Option<Production>>,
    /// The unguarded rules by goal and the number of the root's class. Conversions have none.
    unguarded: FxHashMap<(Goal, Option<usize>), Vec<usize>>,
    /// The goals that can be derived of any value.
    total: FxHashSet<Goal>,
    /// The numbers of the classes that an operand of each type may cover.
    covers: FxHashMap<Goal, FxHashSet<usize>>,
}

impl Grammar {
    pub fn new(rules: &'static [Rule], is_rewriting: bool) -> Self {
        // A rewrite that names no node never runs, so it is no rule's rival.
        let runs = |production: &Production| !(is_rewriting && production.rule.is_conversion());
        let productions: Vec<_> =
            rules.iter().map(|rule| Production::new(rule).filter(runs)).collect();
        let mut unguarded: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for Production { rule, .. } in productions.iter().flatten() {
            let roots = rule.pattern.steps[0].classes.iter().map(|class| Some(class.number()));
            for root in roots.chain(rule.is_conversion().then_some(None)) {
                let bucket = unguarded.entry((rule.goal, root)).or_default();
                bucket.extend(rule.is_unconditional().then_some(rule.index));
            }
        }
        let total = derivable(rules, |rule| {
            rule.is_conversion() && rule.is_unconditional() && rule.consumers().is_none()
        });
        let goals: FxHashSet<Goal> = rules.iter().flat_map(Rule::operand_goals).collect();
        let covers = goals.into_iter().map(|goal| (goal, covered_classes(rules, goal))).collect();
        Self { rules, productions, unguarded, total, covers }
    }

    pub fn production(&self, rule: &Rule) -> Option<&Production> {
        self.productions[rule.index].as_ref()
    }

    /// The unguarded rules for `goal` that can start at one of `cases`, the preferred first.
    pub fn unguarded_at(&self, goal: Goal, cases: &[Case]) -> Vec<&Production> {
        let roots = cases.iter().map(|case| Some(case.class.number())).chain([None]);
        let buckets = roots.filter_map(|root| self.unguarded.get(&(goal, root)));
        let mut indices: Vec<usize> = buckets.flatten().copied().collect();
        indices.sort_unstable();
        indices.dedup();
        indices.into_iter().filter_map(|index| self.productions[index].as_ref()).collect()
    }

    pub fn unguarded_for(&self, goal: Goal) -> impl Iterator<Item = &Production> {
        let productions = self.productions.iter().flatten();
        productions.filter(move |p| p.rule.goal == goal && p.rule.is_unconditional())
    }

    /// Whether each operand of `rule`, which is no conversion, can be built of any value.
    pub fn operands_are_certain(&self, rule: &Rule) -> bool {
        rule.operand_goals().all(|goal| self.total.contains(&goal))
    }

    pub fn operands_may_cover(&self, rule: &Rule, class: &'static NodeClass) -> bool {
        rule.operand_goals().any(|goal| self.covers[&goal].contains(&class.number()))
    }

    /// Whether a match of `rule` may cover more nodes than its pattern does.
    pub fn may_grow(&self, rule: &Rule) -> bool {
        rule.operand_goals().any(|goal| !self.covers[&goal].is_empty())
    }
}

/// `start`, and the operand types that it leads to through the rules that pass `follows`.
pub(super) fn reachable(rules: &[Rule], start: Goal, follows: impl Fn(&Rule) -> bool) -> Vec<Goal> {
    let (mut goals, mut next) = (vec![start], 0);
    while let Some(&goal) = goals.get(next) {
        let own = rules.iter().filter(|rule| rule.goal == goal && follows(rule));
        for operand in own.flat_map(Rule::operand_goals) {
            if !goals.contains(&operand) {
                goals.push(operand);
            }
        }
        next += 1;
    }
    goals
}

/// The goals that some finite derivation reaches with the rules that pass `counts`.
pub(super) fn derivable(rules: &[Rule], counts: impl Fn(&Rule) -> bool) -> FxHashSet<Goal> {
    let mut goals = FxHashSet::default();
    loop {
        let before = goals.len();
        for rule in rules.iter().filter(|rule| counts(rule)) {
            if rule.operand_goals().all(|operand| goals.contains(&operand)) {
                goals.insert(rule.goal);
            }
        }
        if goals.len() == before {
            return goals;
        }
    }
}

fn covered_classes(rules: &[Rule], goal: Goal) -> FxHashSet<usize> {
    let goals = reachable(rules, goal, |_| true);
    let steps =
        rules.iter().filter(|rule| goals.contains(&rule.goal)).flat_map(|rule| &rule.pattern.steps);
    steps.flat_map(|step| &step.classes).map(|class| class.number()).collect()
}

impl Rule {
    pub(super) fn operand_goals(&self) -> impl Iterator<Item = Goal> {
        self.needs().map(|(_, goal)| goal).filter(|&goal| goal != Goal::VALUE)
    }

    /// The classes that its consumer must be one of, if it asks.
    pub(super) fn consumers(&self) -> Option<Vec<&'static NodeClass>> {
        let kinds = self.signature.consumer.filter(|kinds| !kinds.is_empty())?;
        let mut classes = Vec::new();
        kinds.iter().for_each(|kinds| kinds.collect(&mut classes));
        Some(classes)
    }

    /// Whether it builds an operand for a node of `class`. `None` is a class that no rule names.
    pub(super) fn serves(&self, class: Option<&'static NodeClass>) -> bool {
        self.consumers().is_none_or(|served| class.is_some_and(|class| served.contains(&class)))
    }
}
