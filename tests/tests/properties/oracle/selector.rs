//! Selection by brute force: list every derivation at a node, and keep the safe ones.

use std::collections::HashMap;
use std::rc::Rc;

use match_runtime::Effect;
use match_tests::toy::Id;

use super::checker::values_of;
use super::matcher::{Binding, bindings, product};
use super::tree::{Computation, Tree};
use crate::program::Program;
use crate::rules::Rules;
use crate::rules::spec::Type;

/// How deep the manual says that operands nest.
const NESTING: usize = 8;

/// There are too many derivations to list, or their operands cannot be judged one by one.
#[derive(Debug)]
pub struct Undecided;

/// What the matches of later nodes ask of the earlier ones.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Demand {
    results: Vec<usize>,
    is_performed: Vec<bool>,
}

impl Demand {
    pub fn new(program: &Program) -> Self {
        let length = program.nodes.len();
        let mut demand = Self { results: vec![0; length], is_performed: vec![false; length] };
        demand.need(&program.graph.outputs);
        demand
    }

    fn need(&mut self, values: &[Id]) {
        for id in values {
            self.results[id.place] = self.results[id.place].max(id.result + 1);
        }
    }

    pub fn is_root(&self, program: &Program, place: usize) -> bool {
        let has_effect_left = program.has_effect(place) && !self.is_performed[place];
        program.nodes[place].is_some() && (self.results[place] > 0 || has_effect_left)
    }

    /// What is left for the nodes before `root`, once `step` is emitted there.
    pub fn after(&self, program: &Program, root: usize, step: Option<&Tree>) -> Self {
        let mut demand = self.clone();
        demand.need(&values_of(program, root, step));
        for covering in step.iter().flat_map(|tree| tree.coverings(program)) {
            demand.is_performed[covering.place] = program.has_effect(covering.place);
        }
        demand.results.truncate(root);
        demand.is_performed.truncate(root);
        demand
    }
}

pub struct Selector<'a> {
    pub program: &'a Program,
    pub rules: &'a Rules,
    /// Whether each operand is built by its preferred rule alone. That needs a forest, where one
    /// operand's choice cannot make another's unsafe.
    pub only_preferred_operands: bool,
    /// Whether to give up at a match that gives a value a further use, which shares that.
    pub only_trees: bool,
}

#[derive(Clone)]
struct Goal {
    ty: Type,
    id: Id,
    /// The covered nodes that lead here, the outermost root first.
    above: Vec<usize>,
    /// The types that conversions are building from the same value.
    converted: Vec<Type>,
    depth: usize,
}

impl Selector<'_> {
    pub fn safe_trees(&self, root: usize, demand: &Demand) -> Result<Vec<Tree>, Undecided> {
        let mut trees = self.all_trees(root)?;
        trees.retain(|tree| {
            tree.binding.spec.results >= demand.results[root] && self.shares_safely(tree, demand)
        });
        Ok(trees)
    }

    /// Whether the rule of `tree` has another choice of operands, which shares a node unsafely that
    /// `tree` covers. Selection may try that first, and then leaves the node out of the match.
    pub fn is_masked(&self, tree: &Tree, demand: &Demand) -> bool {
        let (program, root) = (self.program, tree.binding.root().place);
        let covers = |tree: &Tree, place| {
            tree.coverings(program).iter().any(|site| site.place == place && !site.can_copy)
        };
        self.all_trees(root).into_iter().flatten().any(|other| {
            let is_taken = |place| other.values(program).iter().any(|id| id.place == place);
            let is_shared = |&place: &usize| program.uses[place].len() > 1 || is_taken(place);
            other.binding.spec.number == tree.binding.spec.number
                && !other.operands.is_empty()
                && !self.shares_safely(&other, demand)
                && (0..root)
                    .filter(is_shared)
                    .any(|place| covers(tree, place) && covers(&other, place))
        })
    }

    fn all_trees(&self, root: usize) -> Result<Vec<Tree>, Undecided> {
        let (ty, id) = (Type::Value, Id::at(root));
        self.trees(&Goal { ty, id, above: vec![], converted: vec![ty], depth: 0 })
    }

    /// The least cost of all covers of the nodes that `demand` speaks of.
    pub fn least_cost(
        &self,
        demand: &Demand,
        known: &mut HashMap<Demand, u64>,
    ) -> Result<u64, Undecided> {
        let is_root = |place: &usize| demand.is_root(self.program, *place);
        let Some(root) = (0..demand.results.len()).rfind(is_root) else { return Ok(0) };
        if let Some(&cost) = known.get(demand) {
            return Ok(cost);
        }
        let trees = self.safe_trees(root, demand)?;
        let mut least = u64::MAX;
        for step in trees.iter().map(Some).chain(trees.is_empty().then_some(None)) {
            let rest = self.least_cost(&demand.after(self.program, root, step), known)?;
            least = least.min(step.map_or(1, Tree::cost) + rest);
        }
        known.insert(demand.clone(), least);
        if known.len() > 200 { Err(Undecided) } else { Ok(least) }
    }

    fn trees(&self, goal: &Goal) -> Result<Vec<Tree>, Undecided> {
        let mut trees = Vec::new();
        for spec in self.rules.specs.iter().filter(|spec| spec.returns == goal.ty) {
            if goal.depth > NESTING && !spec.pattern.head.is_empty() {
                continue;
            }
            for binding in bindings(self.program, spec, goal.id).into_iter().map(Rc::new) {
                if self.only_trees && binding.adds_a_use(self.program) {
                    return Err(Undecided);
                }
                let consumer = goal.above.last().map_or(goal.id.place, |&parent| parent);
                let root = goal.above.first().map_or(goal.id.place, |&root| root);
                if binding.suits(self.program, consumer)
                    && binding.may_look(self.program, root)
                    && binding.covered().all(|bound| self.may_sink(goal, &binding, bound.id.place))
                {
                    let choices = self.operands(goal, &binding)?.into_iter();
                    trees.extend(
                        choices.map(|operands| Tree { binding: binding.clone(), operands }),
                    );
                }
            }
        }
        if self.only_preferred_operands && goal.ty != Type::Value {
            let best = trees.iter().map(Tree::preference).max();
            trees.retain(|tree| Some(tree.preference()) == best);
        }
        Ok(trees)
    }

    fn operands(&self, goal: &Goal, binding: &Binding) -> Result<Vec<Vec<Tree>>, Undecided> {
        let mut choices = vec![Vec::new()];
        for input in binding.inputs(self.program) {
            let (ty, id) = (input.ty, input.id);
            let inner = match input.edges.first() {
                None if goal.converted.contains(&ty) => return Ok(Vec::new()),
                None => {
                    Goal { ty, converted: [&goal.converted[..], &[ty]].concat(), ..goal.clone() }
                }
                Some(&(parent, ..)) => {
                    let above = [path_to(goal, binding, parent), vec![parent]].concat();
                    Goal { ty, id, above, converted: vec![ty], depth: goal.depth + 1 }
                }
            };
            if ty != Type::Value {
                let options: Vec<_> =
                    self.trees(&inner)?.into_iter().map(|tree| vec![tree]).collect();
                if choices.len() * options.len() > 100 {
                    return Err(Undecided);
                }
                choices = product(&choices, &options);
            }
        }
        Ok(choices)
    }

    /// Whether `place` may move down to the outermost root.
    fn may_sink(&self, goal: &Goal, binding: &Binding, place: usize) -> bool {
        let (program, above) = (self.program, path_to(goal, binding, place));
        let Some(&root) = above.first() else { return true };
        // A write passes no effect, whatever their domains.
        let is_write = program.effects[place] == Effect::Writes;
        let is_in_the_way = |other| {
            (program.conflict(place, other) || (is_write && program.has_effect(other)))
                && !above.contains(&other)
        };
        let is_passed = |&(first, second): &(Id, Id)| first.place == place && second.place < root;
        program.regions[place] == program.regions[root]
            && !(place + 1..root).any(is_in_the_way)
            && !program.graph.orderings.iter().any(is_passed)
    }

    /// Whether every covered node either ends in this match, or may be copied.
    fn shares_safely(&self, tree: &Tree, demand: &Demand) -> bool {
        let (coverings, taken) = (tree.coverings(self.program), tree.values(self.program));
        let root = tree.binding.root().place;
        let mut absorbed = vec![root];
        for place in (0..root).rev() {
            let sites: Vec<&Computation> =
                coverings.iter().filter(|site| site.place == place).collect();
            let is_followed = |edge| sites.iter().any(|site| site.edges.contains(edge));
            let mut uses = self.program.uses[place].iter();
            if !sites.is_empty()
                && uses.all(|edge| absorbed.contains(&edge.0) && is_followed(edge))
                && demand.results[place] == 0
                && taken.iter().all(|id| id.place != place)
                && (sites.len() == 1 || !self.program.has_effect(place))
            {
                absorbed.push(place);
            } else if sites.iter().any(|site| !site.can_copy) {
                return false;
            }
        }
        true
    }
}

/// The covered nodes above `place`, the outermost first.
fn path_to(goal: &Goal, binding: &Binding, place: usize) -> Vec<usize> {
    let bound =
        binding.covered().chain(binding.looked_at()).find(|bound| bound.id.place == place).unwrap();
    match bound.edge {
        Some((parent, ..)) => [path_to(goal, binding, parent), vec![parent]].concat(),
        None => goal.above.clone(),
    }
}
