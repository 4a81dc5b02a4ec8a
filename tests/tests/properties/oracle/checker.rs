//! Judges a finished cover from the graph and the public `Cover` alone.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use match_runtime::Cover;
use match_tests::toy::Id;

use super::matcher::{Summary, bindings};
use super::tree::{Computation, Tree};
use crate::machine::Machine;
use crate::program::Program;
use crate::rules::Rules;
use crate::rules::spec::Type;

/// What is emitted at each place: a tree, or `None` for the fallback.
pub type Steps = BTreeMap<usize, Option<Tree>>;

/// For rules that are all emitted at their one root.
pub fn read_cover(program: &Program, rules: &Rules, cover: &Cover<'_, Machine>) -> Steps {
    let mut steps = Steps::new();
    for (tree, emitted_at) in read_trees(program, rules, cover) {
        assert_eq!(tree.binding.root(), emitted_at);
        assert!(steps.keys().all(|&place| place < emitted_at.place), "{tree:?} is out of order");
        steps.insert(emitted_at.place, Some(tree));
    }
    for id in cover.fallbacks() {
        assert!(steps.insert(id.place, None).is_none(), "{id:?} is emitted twice");
    }
    steps
}

/// Each outermost match with its place. Checks that every match is real, and that operands come
/// right before their consumers.
pub fn read_trees(program: &Program, rules: &Rules, cover: &Cover<'_, Machine>) -> Vec<(Tree, Id)> {
    let (mut trees, mut waiting) = (Vec::new(), Vec::<(Tree, Id)>::new());
    for found in cover.matches() {
        let (spec, summary) = (rules.spec(found.rule()), Summary::of(&found));
        let real = bindings(program, spec, found.root()).into_iter();
        // Orders that look alike from outside may differ in what a cost reads.
        let real = real.filter(|binding| binding.summary(program) == summary);
        let real = real.filter(|binding| binding.may_look(program, found.emitted_at().place));
        // So may expansions, in what they look at.
        let binding = real.min_by_key(|it| (it.cost(), Reverse(it.looked_at().count())));
        let binding = binding.unwrap_or_else(|| panic!("{summary:?} is no match"));
        let inputs = binding.inputs(program).into_iter().filter(|input| input.ty != Type::Value);
        let wanted: Vec<_> = inputs.map(|input| (input.id, input.ty, found.emitted_at())).collect();
        let operands = waiting.split_off(waiting.len() - wanted.len());
        let built =
            operands.iter().map(|(tree, at)| (tree.binding.root(), tree.binding.spec.returns, *at));
        assert_eq!(built.collect::<Vec<_>>(), wanted, "the operands of {summary:?}");
        let operands = operands.into_iter().map(|(tree, _)| tree).collect();
        let tree = Tree { binding: Rc::new(binding), operands };
        if spec.returns != Type::Value {
            waiting.push((tree, found.emitted_at()));
            continue;
        }
        assert!(waiting.is_empty(), "nothing takes the operands {waiting:?}");
        trees.push((tree, found.emitted_at()));
    }
    assert!(waiting.is_empty(), "nothing takes the operands {waiting:?}");
    trees
}

pub fn values_of(program: &Program, place: usize, step: Option<&Tree>) -> Vec<Id> {
    step.map_or_else(|| program.node(place).inputs().collect(), |tree| tree.values(program))
}

pub fn check(program: &Program, steps: &Steps) {
    check_values(program, steps);
    // For each node, where it is computed and how.
    let mut computed: Vec<Vec<(usize, Computation)>> = vec![Vec::new(); program.nodes.len()];
    for (&root, step) in steps {
        step.iter().for_each(|tree| check_consumers(program, tree, root));
        let alone = || vec![Computation { place: root, edges: Vec::new(), can_copy: false }];
        let coverings = step.as_ref().map_or_else(alone, |tree| tree.coverings(program));
        assert_eq!(coverings.iter().filter(|covering| covering.place == root).count(), 1);
        coverings.into_iter().for_each(|covering| computed[covering.place].push((root, covering)));
    }
    check_sharing(program, &computed);
    check_order(program, &computed);
}

fn check_consumers(program: &Program, tree: &Tree, consumer: usize) {
    assert!(tree.binding.suits(program, consumer), "{tree:?} is not for %{consumer}");
    let inputs = tree.binding.inputs(program).into_iter().filter(|input| input.ty != Type::Value);
    for (input, operand) in inputs.zip(&tree.operands) {
        check_consumers(program, operand, input.edges.first().map_or(consumer, |edge| edge.0));
    }
}

/// Every value is there before it is needed, and no pure node is emitted in vain.
fn check_values(program: &Program, steps: &Steps) {
    let mut needed: Vec<_> = program.graph.outputs.iter().map(|&id| (id, usize::MAX)).collect();
    for (&root, step) in steps {
        needed.extend(values_of(program, root, step.as_ref()).into_iter().map(|id| (id, root)));
    }
    for &(id, user) in needed.iter().filter(|(id, _)| program.nodes[id.place].is_some()) {
        let step =
            steps.get(&id.place).unwrap_or_else(|| panic!("{id:?} is needed but not emitted"));
        let results = step.as_ref().map_or(usize::MAX, |tree| tree.binding.spec.results);
        assert!(id.place < user && id.result < results, "{id:?} has no value at %{user}");
    }
    for &root in steps.keys() {
        let is_needed = needed.iter().any(|(id, _)| id.place == root);
        assert!(is_needed || program.has_effect(root), "%{root} is emitted in vain");
    }
}

fn check_sharing(program: &Program, computed: &[Vec<(usize, Computation)>]) {
    for (place, sites) in computed.iter().enumerate() {
        if program.nodes[place].is_some() && program.has_effect(place) {
            assert_eq!(sites.len(), 1, "the effect of %{place} is lost or repeated");
        }
        let is_original =
            |(root, covering): &&(usize, Computation)| !covering.can_copy || *root == place;
        let mut roots: Vec<_> = sites.iter().filter(is_original).map(|(root, _)| root).collect();
        roots.dedup();
        assert!(roots.len() <= 1, "%{place} may not be copied, but is computed at {roots:?}");
        for &(root, _) in sites {
            assert_eq!(program.regions[root], program.regions[place], "%{place} leaves its region");
        }
    }
}

fn check_order(program: &Program, computed: &[Vec<(usize, Computation)>]) {
    let emitted = |place: usize| match program.nodes[place] {
        Some(_) => computed[place].iter().map(|&(root, _)| root).collect(),
        None => vec![place],
    };
    for second in program.places() {
        for first in 0..second {
            let is_ordered = program.graph.orderings.contains(&(Id::at(first), Id::at(second)));
            if !is_ordered && !program.conflict(first, second) {
                continue;
            }
            for (a, b) in emitted(first)
                .iter()
                .flat_map(|a| emitted(second).into_iter().map(move |b| (*a, b)))
            {
                // Within one match, only the flow of data orders two nodes.
                let is_kept = a < b || (a == b && depends(program, second, first));
                assert!(is_kept, "%{first} moves past %{second}");
            }
        }
    }
}

pub fn depends(program: &Program, user: usize, place: usize) -> bool {
    let mut inputs = program.nodes[user].iter().flat_map(|node| node.inputs());
    user == place || (user > place && inputs.any(|input| depends(program, input.place, place)))
}
