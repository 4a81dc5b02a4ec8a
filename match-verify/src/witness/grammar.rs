//! What witnesses are made from: the rules' patterns, and the classes that a leaf can grow into.

use match_runtime::reflect::Schema;
use match_runtime::{Effect, NodeClass, Rule, Subpattern};

/// Rules are named by their places in the set.
pub(crate) struct Grammar {
    pub rules: Vec<&'static Rule>,
    /// By rule, then by expansion: the roots.
    pub forms: Vec<Vec<Vec<Subpattern>>>,
    /// By rule, the operand types that it takes.
    pub takes: Vec<Vec<&'static str>>,
    /// Those with one result.
    pub classes: Vec<&'static NodeClass>,
    /// Stores and the like.
    pub writers: Vec<&'static NodeClass>,
}

impl Grammar {
    pub fn new(rules: Vec<&'static Rule>, forms: Vec<Vec<Vec<Subpattern>>>) -> Self {
        let mut classes: Vec<&'static NodeClass> = Vec::new();
        let takes = forms.iter().map(|forms| {
            let positions = positions(forms.iter().flatten());
            classes.extend(positions.iter().flat_map(Subpattern::classes));
            positions.iter().filter_map(Subpattern::operand_type).collect()
        });
        let takes = takes.collect();
        classes.extend(Schema::all().iter().map(|schema| schema.class()));

        // A model knows a class by its name. The sort is stable, so those of the rules stay.
        classes.sort_by_key(|class| class.name());
        classes.dedup_by_key(|class| class.name());
        let is_writer = |class: &&NodeClass| {
            class.results() == Some(0) && class.effect() == Effect::Writes && !class.is_terminator()
        };
        let writers = classes.iter().copied().filter(is_writer).collect();
        classes.retain(|class| class.results() == Some(1));
        Self { rules, forms, takes, classes, writers }
    }

    pub fn builders(&self, operand_type: &str) -> Vec<usize> {
        let builds = |&rule: &usize| self.rules[rule].operand_type() == Some(operand_type);
        (0..self.rules.len()).filter(builds).collect()
    }

    /// The ways in which `rule` can come to be used. Each lists `rule`, then a rule that takes its
    /// operand, and so on up to one that gives a value.
    pub fn routes(&self, rule: usize) -> Vec<Vec<usize>> {
        if self.rules[rule].operand_type().is_none() {
            return vec![vec![rule]];
        }
        self.consumers(rule).filter_map(|consumer| self.complete(vec![rule, consumer])).collect()
    }

    fn consumers(&self, rule: usize) -> impl Iterator<Item = usize> {
        let built = self.rules[rule].operand_type();
        let takes = move |other: usize| self.takes[other].iter().any(|&it| Some(it) == built);
        (0..self.rules.len()).filter(move |&other| other != rule && takes(other))
    }

    /// The shortest route that starts so, by way of the plainest consumers.
    fn complete(&self, start: Vec<usize>) -> Option<Vec<usize>> {
        let (mut seen, mut routes) = (start.clone(), std::collections::VecDeque::from([start]));
        while let Some(route) = routes.pop_front() {
            let last = *route.last()?;
            if self.rules[last].operand_type().is_none() {
                return Some(route);
            }
            let mut next = Vec::from_iter(self.consumers(last).filter(|it| !seen.contains(it)));
            next.sort_by_key(|&it| {
                (self.rules[it].guard().is_some(), self.rules[it].pattern().len())
            });
            routes.extend(next.iter().map(|&consumer| [&route[..], &[consumer]].concat()));
            seen.extend(next);
        }
        None
    }
}

/// The roots, and every position beneath them.
fn positions<'a>(roots: impl Iterator<Item = &'a Subpattern>) -> Vec<Subpattern> {
    let (mut open, mut all) = (Vec::from_iter(roots.cloned()), Vec::new());
    while let Some(position) = open.pop() {
        let mut fields = Vec::from_iter(position.classes().iter().flat_map(|class| class.edges()));
        let inputs = position.classes().first().map_or(0, |class| class.inputs().len());
        // All the classes share the patterns of their inputs.
        let mut nth = 0..;
        fields.retain(|field| nth.next() < Some(inputs) || field.slot() >= Some(inputs));
        open.extend(fields.into_iter().flat_map(|field| position.edges(field)));
        all.push(position);
    }
    all
}
