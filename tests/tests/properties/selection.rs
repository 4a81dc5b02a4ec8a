//! Covers are safe, and are the ones that each strategy promises.

use std::cell::RefCell;
use std::collections::HashMap;

use match_runtime::{Match, Outcome, RuleSet, Strategy};
use match_tests::toy::{Graph, Id};

use crate::case::{Case, Cases};
use crate::census::Census;
use crate::grow::Shape;
use crate::machine::{GUARD_CALLS, Machine};
use crate::oracle::checker::{Steps, check, read_cover, read_trees};
use crate::oracle::matcher::Summary;
use crate::oracle::selector::{Demand, Selector};
use crate::oracle::tree::Tree;

const DAGS: Cases = Cases {
    sets: 150,
    graphs: 10,
    most_rules: 40,
    shape: Shape::Dag,
    graph_size: 16,
    has_placed: false,
};
const FORESTS: Cases = Cases { shape: Shape::Forest, graph_size: 10, ..DAGS };

fn steps(case: &Case<'_>, strategy: Strategy) -> Steps {
    read_cover(&case.program, case.rules, &case.select(strategy))
}

/// Checks the cover, then runs it. Returns the number of matches that fold something.
pub fn is_sound(case: &Case<'_>, strategy: Strategy) -> usize {
    let cover = case.select(strategy);
    let steps = read_cover(&case.program, case.rules, &cover);
    check(&case.program, &steps);
    let mut machine = Machine::new(case.program.clone());
    machine.announced = steps.values().flatten().flat_map(Tree::bindings).collect();
    let outputs = cover.emit(&mut machine).unwrap();
    machine.assert_agrees_with_the_graph(&outputs);
    steps.values().flatten().filter(|tree| tree.size() > 1).count()
}

#[test]
fn greedy_covers_of_every_form_are_sound() {
    let census = Census::default();
    let folds = Cases { sets: 300, ..DAGS }.check(|case| {
        let steps = steps(case, Strategy::Greedy);
        steps
            .values()
            .flatten()
            .flat_map(Tree::bindings)
            .for_each(|found| census.record(case, &found));
        is_sound(case, Strategy::Greedy)
    });
    assert!(folds > 3.0);
    assert_eq!(census.unseen(), [""; 0]);
}

#[test]
fn cheapest_covers_are_sound() {
    assert!(DAGS.check(|case| is_sound(case, Strategy::Cheapest)) > 3.0);
}

#[test]
fn matches_with_a_place_of_their_own_keep_values_and_effects() {
    // Several roots, `provides`, `at`, and a place before the last root; assembled and written.
    let seen = RefCell::new([[false; 4]; 2]);
    let placed = Cases { sets: 160, most_rules: 24, has_placed: true, ..DAGS }.check(|case| {
        let count = |strategy| {
            let cover = case.select(strategy);
            let trees = read_trees(&case.program, case.rules, &cover);
            let mut machine = Machine::new(case.program.clone());
            machine.announced = trees.iter().flat_map(|(tree, _)| tree.bindings()).collect();
            let outputs = cover.emit(&mut machine).unwrap();
            machine.assert_agrees_with_the_graph(&outputs);
            let seen = &mut seen.borrow_mut()[usize::from(case.rules.is_written)];
            for (Tree { binding, .. }, at) in &trees {
                seen[0] |= binding.roots().count() > 1;
                seen[1] |= binding.spec.provides.is_some();
                seen[2] |= binding.spec.at.is_some();
                seen[3] |= binding.spec.at.is_none() && binding.roots().any(|root| root > *at);
            }
            trees.iter().filter(|(tree, _)| tree.binding.spec.is_placed()).count()
        };
        assert_eq!(count(Strategy::SingleNode), 0);
        count(Strategy::Greedy).min(count(Strategy::Cheapest))
    });
    assert!(placed > 1.0, "{placed}");
    assert_eq!(seen.into_inner(), [[true; 4]; 2]);
}

#[test]
fn rules_with_a_place_of_their_own_can_be_checked_listed_and_explained() {
    let cases = Cases { sets: 24, graphs: 3, most_rules: 12, has_placed: true, ..DAGS };
    let placed = cases.check(|case| {
        let listing = format!("{}{}", case.compiled, case.compiled.check());
        let cover = case.select(Strategy::Greedy);
        let placed = cover.matches().filter(|it| case.rules.spec(it.rule()).is_placed());
        let is_explained = |found: &Match<'_, Graph>| {
            let method = format!("`{}`", found.rule().method());
            for node in found.roots().into_iter().chain(found.provided()) {
                let why = case.compiled.explain(&case.program.graph, &case.machine, node).unwrap();
                assert!(why.to_string().contains(&method), "{found:?} at {node:?}:\n{why}");
            }
            assert!(listing.contains(&method));
        };
        placed.inspect(is_explained).count()
    });
    assert!(placed > 0.3, "{placed}");
}

#[test]
fn single_node_covers_are_sound_and_fold_nothing() {
    assert_eq!(Cases { sets: 50, ..DAGS }.check(|case| is_sound(case, Strategy::SingleNode)), 0.0);
}

/// Compares each choice, given the later ones. Returns the number of folds that were compared.
fn takes_the_preferred_match(case: &Case<'_>, only_preferred_operands: bool) -> usize {
    let (program, steps) = (&*case.program, steps(case, Strategy::Greedy));
    let selector = Selector {
        program,
        rules: case.rules,
        only_preferred_operands,
        only_trees: only_preferred_operands,
    };
    let (mut demand, mut folds) = (Demand::new(program), 0);
    for (&root, step) in steps.iter().rev() {
        assert!(demand.is_root(program, root));
        if let Ok(trees) = selector.safe_trees(root, &demand) {
            let mut operands =
                trees.iter().flat_map(|tree| &tree.operands).flat_map(Tree::bindings);
            // Otherwise an operand's priority competes with the size of the whole match.
            if only_preferred_operands || operands.all(|operand| operand.spec.priority == 0) {
                let best = trees.iter().max_by_key(|tree| tree.preference());
                let (taken, wanted) =
                    (step.as_ref().map(Tree::preference), best.map(Tree::preference));
                let is_masked = || best.is_some_and(|tree| selector.is_masked(tree, &demand));
                assert!(taken == wanted || is_masked(), "at %{root}: took {step:?}, not {best:?}");
                folds += usize::from(best.is_some_and(|tree| tree.size() > 1));
            }
        }
        demand = demand.after(program, root, step.as_ref());
    }
    folds
}

#[test]
fn greedy_takes_the_preferred_match_in_a_forest() {
    assert!(FORESTS.check(|case| takes_the_preferred_match(case, true)) > 3.0);
}

#[test]
fn greedy_refuses_no_safe_fold_among_shared_nodes() {
    assert!(DAGS.check(|case| takes_the_preferred_match(case, false)) > 3.0);
}

#[test]
fn earlier_graphs_and_strategies_change_no_later_choice() {
    let folds = Cases { sets: 8, graphs: 150, most_rules: 16, ..DAGS }.check(|case| {
        for strategy in [Strategy::SingleNode, Strategy::Cheapest, Strategy::Greedy] {
            is_sound(case, strategy);
        }
        takes_the_preferred_match(case, false)
    });
    assert!(folds > 30.0);
}

#[test]
fn a_used_rule_set_calls_guards_and_chooses_as_a_new_one_does() {
    let cases = Cases { sets: 24, graphs: 120, most_rules: 12, graph_size: 10, ..DAGS };
    let guarded = cases.check(|case| {
        let choices = |rules: RuleSet<Machine>| {
            GUARD_CALLS.set(0);
            let cover = rules.select(&case.program.graph, &case.machine).unwrap();
            let guards = GUARD_CALLS.get();
            (Vec::from_iter(cover.matches().map(|found| Summary::of(&found))), cover.cost(), guards)
        };
        let used = choices(case.compiled);
        assert_eq!(used, choices(case.rules.compile()));
        usize::from(!used.0.is_empty() && used.2 != 0)
    });
    assert!(guarded > 10.0);
}

#[test]
fn cheapest_equals_brute_force_in_a_forest() {
    let beats_greedy = FORESTS.check(|case| {
        let program = &*case.program;
        let selector = Selector {
            program,
            rules: case.rules,
            only_preferred_operands: false,
            only_trees: true,
        };
        let Ok(least) = selector.least_cost(&Demand::new(program), &mut HashMap::new()) else {
            return 0;
        };
        let steps = steps(case, Strategy::Cheapest);
        let cost: u64 = steps.values().map(|step| step.as_ref().map_or(1, Tree::cost)).sum();

        let greedy = case.select(Strategy::Greedy).cost();
        assert_eq!([case.select(Strategy::Cheapest).cost(), cost], [least; 2], "{steps:#?}");
        usize::from(least < greedy)
    });
    assert!(beats_greedy > 1.0);
}

#[test]
fn cheapest_is_never_dearer_than_greedy() {
    let beats_greedy = DAGS.check(|case| {
        let [cheapest, greedy] =
            [Strategy::Cheapest, Strategy::Greedy].map(|by| case.select(by).cost());
        assert!(cheapest <= greedy);
        usize::from(cheapest < greedy)
    });
    assert!(beats_greedy > 1.0);
}

#[test]
fn explanations_name_the_rule_that_selection_chose() {
    for strategy in [Strategy::Greedy, Strategy::Cheapest, Strategy::SingleNode] {
        let explained = Cases { sets: 12, ..DAGS }.check(|case| {
            let (rules, steps) = (case.compiled.with_strategy(strategy), steps(case, strategy));
            for place in case.program.places().filter(|&place| case.program.nodes[place].is_some())
            {
                let account =
                    rules.explain(&case.program.graph, &case.machine, Id::at(place)).unwrap();
                let Some(step) = steps.get(&place) else { continue };
                let mut own =
                    account.trials().filter(|trial| trial.rule().operand_type().is_none());
                let winner = own.find(|trial| trial.outcome() == Outcome::Won);
                let winner = winner.map(|trial| case.rules.spec(trial.rule()).number);
                assert_eq!(winner, step.as_ref().map(|tree| tree.binding.spec.number), "{account}");
            }
            steps.len()
        });
        assert!(explained > 10.0);
    }
}
