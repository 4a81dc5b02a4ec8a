//! The matcher finds what the naive matcher finds.

use std::cmp::Reverse;
use std::sync::Barrier;

use fastrand::Rng;
use match_tests::toy::Id;

use crate::case::{Case, Cases};
use crate::census::Census;
use crate::grow::{self, Shape};
use crate::oracle::matcher::{Binding, Summary, bindings};
use crate::rules::Rules;
use crate::rules::spec::Type;

const CASES: Cases = Cases {
    sets: 120,
    graphs: 10,
    most_rules: 60,
    shape: Shape::Dag,
    graph_size: 24,
    has_placed: false,
};

fn distinct(summaries: impl IntoIterator<Item = Summary>) -> Vec<Summary> {
    let mut distinct = Vec::new();
    for summary in summaries {
        if !distinct.contains(&summary) {
            distinct.push(summary);
        }
    }
    distinct
}

/// Sorts the matches of one size of a rule that expands, whose order the naive matcher does not know.
fn settled(mut summaries: Vec<Summary>, rules: &Rules) -> Vec<Summary> {
    for run in summaries.chunk_by_mut(|a, b| (&a.rule, a.nodes.len()) == (&b.rule, b.nodes.len())) {
        if rules.find(&run[0].rule).unwrap().pattern.expands() {
            run.sort();
        }
    }
    summaries
}

/// Returns the number of matches.
fn agrees_with_the_naive_matcher(case: &Case<'_>) -> usize {
    compare(case, |_| {})
}

fn compare(case: &Case<'_>, witness: impl Fn(&Binding)) -> usize {
    let Case { rules, compiled, program, machine } = case;
    let specs = rules.specs.iter().filter(|spec| !spec.pattern.head.is_empty());
    let specs: Vec<_> = specs.filter(|spec| spec.returns == Type::Value).collect();
    let mut count = 0;
    for id in program.places().flat_map(|place| [Id::at(place), Id::at(place).second()]) {
        let mut naive: Vec<_> = specs.iter().flat_map(|spec| bindings(program, spec, id)).collect();
        naive.iter().for_each(&witness);
        naive.sort_by_key(|found| {
            (
                Reverse((found.spec.priority, found.covered().count(), found.looked_at().count())),
                found.spec.number,
            )
        });
        let naive = distinct(naive.iter().map(|found| found.summary(program)));
        let all =
            distinct(compiled.all_matches(&program.graph, machine, id).iter().map(Summary::of));
        let best = compiled.best_match(&program.graph, machine, id);
        assert_eq!(best.as_ref().map(Summary::of).as_ref(), all.first(), "at {id:?}");
        count += naive.len();
        assert_eq!(settled(all, rules), settled(naive, rules), "at {id:?}");
    }
    count
}

#[test]
fn the_matcher_agrees_with_the_naive_matcher_on_every_form() {
    let census = Census::default();
    assert!(CASES.check(|case| compare(case, |found| census.record(case, found))) > 100.0);
    // Matching alone leaves these out.
    assert_eq!(census.unseen(), ["consumer", "conversion", "operand", "operand of a later result"]);
}

#[test]
fn the_index_loses_no_match_in_long_lists() {
    let cases = Cases { sets: 6, graphs: 4, most_rules: 900, ..CASES };
    assert!(cases.check(agrees_with_the_naive_matcher) > 100.0);
}

#[test]
fn two_threads_share_one_rule_set() {
    for seed in 0..4 {
        let rules = Rules::new(seed, &mut Rng::with_seed(seed), 100, 0);
        let (compiled, start) = (rules.compile(), Barrier::new(2));
        let run = || {
            let program = grow::program(&mut Rng::with_seed(seed), &rules, Shape::Dag, 100);
            let case = Case::new(&rules, compiled, program);
            start.wait();
            assert!(agrees_with_the_naive_matcher(&case) > 0);
            crate::selection::is_sound(&case, match_runtime::Strategy::Greedy);
        };
        std::thread::scope(|scope| {
            scope.spawn(run);
            scope.spawn(run);
        });
    }
}
