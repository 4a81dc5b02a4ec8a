//! Why a rule did not fire, what did fire, and the listing of a rule set.

use match_runtime::{Explanation, IrError, Operand, Outcome, Strategy, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{backend, graph, multiply_add, plus};

backend!(Curious);

struct Small;
impl<B> Operand<B> for Small {}

#[match_rules]
impl Curious {
    #[match_rule("(Add _ _)")]
    fn add(&mut self) -> String {
        String::new()
    }

    #[match_rule("(Add (Mul a b) c)")]
    fn madd(&mut self) -> String {
        String::new()
    }

    #[match_rule("(Add (Load p) x)")]
    fn add_memory(&mut self) -> String {
        String::new()
    }

    #[match_rule("(Add x Const=k)", priority = 1, when = k.value < 256)]
    fn add_immediate(&mut self) -> String {
        String::new()
    }

    #[match_rule("(Neg x)")]
    fn negate_small(&mut self, _x: Small) -> String {
        String::new()
    }

    #[match_rule("(Neg _)")]
    fn valueless(&mut self) {}

    #[match_rule("Const{value: 0..8}")]
    fn small(&mut self) -> Small {
        Small
    }
}

fn explain(graph: &Graph, node: Id) -> Explanation<Id> {
    Curious::rules().unwrap().explain(graph, &Curious::default(), node).unwrap()
}

/// Checks what stopped `method` at the first output.
#[track_caller]
fn assert_stopped(graph: &Graph, method: &str, outcome: Outcome, mentions: &[&str]) {
    let why = explain(graph, graph.outputs[0]);
    let trial = why.trials().find(|trial| trial.rule().method() == method).unwrap();
    assert_eq!(trial.outcome(), outcome, "{why}");
    assert!(mentions.iter().all(|part| trial.reason().contains(part)), "{why}");
    assert!(why.to_string().contains(trial.reason()));
}

#[test]
fn candidates_come_in_order_of_preference() {
    let why = explain(&multiply_add(), Id::at(4));
    let expected = [
        ("add_immediate", Outcome::Mismatch),
        ("madd", Outcome::Won),
        ("add_memory", Outcome::Mismatch),
        ("add", Outcome::Outranked),
    ];
    assert!(why.trials().map(|trial| (trial.rule().method(), trial.outcome())).eq(expected));
}

#[test]
fn it_names_the_input_of_another_type() {
    assert_stopped(&multiply_add(), "add_memory", Outcome::Mismatch, &["`Load`", "Mul %3"]);
}

#[test]
fn it_quotes_the_guard() {
    assert_stopped(&plus(256), "add_immediate", Outcome::Guard, &["k.value < 256"]);
}

#[test]
fn it_names_the_better_rule_and_why_that_won() {
    assert_stopped(&multiply_add(), "add", Outcome::Outranked, &["`madd`", "2 nodes"]);
    assert_stopped(&plus(1), "add", Outcome::Outranked, &["`add_immediate`", "priority"]);
}

#[test]
fn it_names_the_other_user() {
    let mut stored = multiply_add();
    stored.store(Id::at(0), Id::at(3));
    assert_stopped(&stored, "madd", Outcome::Shared, &["Mul %3", "Store %5"]);
    let mut returned = multiply_add();
    returned.outputs.push(Id::at(3));
    assert_stopped(&returned, "madd", Outcome::Shared, &["Mul %3", "output"]);
}

#[test]
fn it_names_the_store_in_the_way() {
    let graph = graph(|g, [p, x]| {
        let loaded = g.load(p);
        g.load(x);
        g.store(p, x);
        g.add(x, loaded)
    });
    assert_stopped(&graph, "add_memory", Outcome::Effect, &["Load %2", "Store %4"]);
}

#[test]
fn it_names_the_missing_operand_and_the_missing_value() {
    let graph = graph(|g, [x]| g.neg(x));
    assert_stopped(&graph, "negate_small", Outcome::Operand, &["`Small`", "%0"]);
    assert_stopped(&graph, "valueless", Outcome::Results, &["`()`"]);
}

#[test]
fn it_says_what_became_of_a_node_that_is_no_root() {
    let mut graph = multiply_add();
    let unused = graph.view(Id::at(0));
    let summaries =
        [(Id::at(3), "into Add %4 by `madd`"), (unused, "dropped"), (Id::at(0), "parameter")];
    for (node, summary) in summaries {
        let why = explain(&graph, node).to_string();
        assert!(why.lines().next().unwrap().contains(summary), "{why}");
    }
    let unknown = Curious::rules().unwrap().explain(&graph, &Curious::default(), Id::at(99));
    assert_eq!(unknown.unwrap_err(), IrError::NotScheduled(Id::at(99)));
}

#[test]
fn it_follows_the_strategy() {
    let rules = Curious::rules().unwrap().with_strategy(Strategy::SingleNode);
    let why = rules.explain(&multiply_add(), &Curious::default(), Id::at(4)).unwrap();
    let madd = why.trials().find(|trial| trial.rule().method() == "madd").unwrap();
    assert_eq!(madd.outcome(), Outcome::Limit);
}

#[test]
fn coverage_counts_rules_and_operands_over_many_graphs() {
    let negated = graph(|g, []| {
        let k = g.int(3);
        g.neg(k)
    });
    let rules = Curious::rules().unwrap();
    let [mut coverage, other] = [[plus(1), plus(2)], [plus(3), negated]].map(|graphs| {
        let mut coverage = rules.coverage();
        for graph in &graphs {
            coverage.record(&rules.select(graph, &Curious::default()).unwrap());
        }
        coverage
    });
    coverage.merge(&other);
    let fired = coverage.counts().filter(|&(_, count)| count > 0);
    let fired: Vec<_> = fired.map(|(rule, count)| (rule.method(), count)).collect();
    assert_eq!(fired, [("add_immediate", 3), ("negate_small", 1), ("small", 1)]);
    let never: Vec<_> = coverage.never_fired().map(|rule| rule.method()).collect();
    assert_eq!(never, ["madd", "add_memory", "add", "valueless"]);
    assert!(coverage.to_string().ends_with("3 of 7 rules fired"), "{coverage}");
}

#[test]
fn the_listing_has_sources_variants_and_positions() {
    let listing = Curious::rules().unwrap().to_string();
    let parts = [
        "`madd` (Add (Mul a b) c) at ",
        "explaining.rs:",
        "(Add c (Mul b a))",
        "root.x.y is b",
        "when k.value < 256",
        "builds `Small`",
    ];
    for part in parts {
        assert!(listing.contains(part), "{part} is not in\n{listing}");
    }
}

backend!(Verbose);

#[match_rule(
    "(Select (Neg (Neg condition)) (Sub (Sub minuend subtrahend) (Neg (Load address))) otherwise)"
)]
fn large(_: &mut Verbose) -> String {
    String::new()
}

#[test]
fn a_large_pattern_is_laid_out_with_the_part_that_failed_marked() {
    let graph = graph(|g, [x]| {
        let (once, difference) = (g.neg(x), g.sub(x, x));
        let (twice, not_a_load) = (g.neg(once), g.neg(difference));
        let y = g.sub(difference, not_a_load);
        g.select(twice, y, x)
    });
    let why = Verbose::rules().unwrap().explain(&graph, &Verbose::default(), graph.outputs[0]);
    let why = why.unwrap().to_string();
    let marked = why.lines().filter_map(|line| line.strip_suffix("<-- here")).map(str::trim);
    assert!(
        matches!(Vec::from_iter(marked)[..], [it] if it.starts_with("(Load address)")),
        "{why}"
    );
}
