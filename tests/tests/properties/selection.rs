//! Covers are safe, and are the ones that each strategy promises.

use std::collections::HashMap;

use match_runtime::{Outcome, RuleSet, Strategy};
use match_tests::toy::Id;

use crate::case::{Case, Cases};
use crate::census::Census;
use crate::grow::Shape;
use crate::machine::Machine;
use crate::oracle::checker::{Steps, check, read_cover};
use crate::oracle::matcher::Summary;
use crate::oracle::selector::{Demand, Selector};
use crate::oracle::tree::Tree;

const DAGS: Cases =
    Cases { sets: 150, graphs: 10, most_rules: 40, shape: Shape::Dag, graph_size: 16 };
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
fn a_used_rule_set_chooses_what_a_new_one_does() {
    let cases = Cases { sets: 24, graphs: 120, most_rules: 12, graph_size: 10, ..DAGS };
    let matches = cases.check(|case| {
        let choices = |rules: RuleSet<Machine>| {
            let cover = rules.select(&case.program.graph, &case.machine).unwrap();
            (Vec::from_iter(cover.matches().map(|found| Summary::of(&found))), cover.cost())
        };
        let used = choices(case.compiled);
        assert_eq!(used, choices(case.rules.compile()));
        used.0.len()
    });
    assert!(matches > 100.0);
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
