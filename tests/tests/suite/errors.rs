//! Bad graphs, rule sets and backends give typed errors.

use std::error::Error;

use match_runtime::{
    Backend, IrError, LowerError, Outcome, RuleSetError, Strategy, match_backend, match_rule,
    match_rules,
};
use match_tests::toy::*;

use crate::support::{graph, plus};

/// Has values for two parameters, and no fallback.
#[derive(Default)]
struct Strict {
    calls: usize,
}

#[match_backend]
impl Backend for Strict {
    type Ir = Graph;
    type Value = usize;

    fn parameter(&mut self, _: &Graph, id: Id) -> Option<usize> {
        (id.place < 2).then_some(id.place)
    }
}

#[match_rules]
impl Strict {
    #[match_rule("(Add x Const=k)", when = k.value < 256)]
    #[match_rule("(Add (Mul x _) _)")]
    #[match_rule("(Neg x)")]
    #[match_rule("(Repeat x)")]
    fn unary(&mut self, x: usize) -> usize {
        self.calls += 1;
        x
    }

    #[match_rule("(DivRem x _)")]
    fn too_few(&mut self, x: usize) -> Vec<usize> {
        vec![x]
    }
}

/// Also checks that no method ran, and that the rule set still works.
fn error_of(graph: &Graph) -> LowerError<Id> {
    let (rules, mut backend) = (Strict::rules().unwrap(), Strict::default());
    let [cheapest, greedy] = [Strategy::Cheapest, Strategy::Greedy]
        .map(|by| rules.with_strategy(by).lower(graph, &mut backend).unwrap_err());
    assert_eq!((cheapest.to_string(), backend.calls), (greedy.to_string(), 0));
    assert_eq!(rules.lower(&plus(1), &mut backend).unwrap(), [0]);
    greedy
}

fn malformed(graph: &Graph) -> IrError<Id> {
    let LowerError::Graph(error) = error_of(graph) else { panic!("{graph:?} is taken as valid") };
    let explained = Strict::rules().unwrap().explain(graph, &Strict::default(), Id::at(0));
    assert_eq!(explained.unwrap_err(), error);
    error
}

#[test]
fn an_uncovered_node_says_why_each_candidate_failed() {
    let mut graph = plus(256);
    graph.outputs = vec![graph.neg(graph.last())];
    let error = error_of(&graph);
    let LowerError::Uncovered(why) = &error else { panic!("{error}") };
    assert_eq!(why.node(), Id::at(2));
    assert!(why.trials().map(|trial| trial.outcome()).eq([Outcome::Guard, Outcome::Mismatch]));
    let explained = Strict::rules().unwrap().explain(&graph, &Strict::default(), Id::at(2));
    assert_eq!(error.to_string(), explained.unwrap().to_string());
    for part in ["no rule covers Add %2", "k.value < 256", "errors.rs:"] {
        assert!(error.to_string().contains(part), "{error}");
    }
}

#[test]
fn an_effect_needs_a_rule_although_it_is_unused_and_a_pure_node_does_not() {
    let mut graph = plus(1);
    graph.view(Id::at(0));
    assert!(Strict::rules().unwrap().lower(&graph, &mut Strict::default()).is_ok());
    let load = graph.load(Id::at(0));
    assert!(matches!(error_of(&graph), LowerError::Uncovered(why) if why.node() == load));
}

#[test]
fn an_empty_graph_is_no_error() {
    let outputs = Strict::rules().unwrap().lower(&Graph::default(), &mut Strict::default());
    assert_eq!(outputs.unwrap(), []);
}

#[test]
fn an_input_that_dangles_or_closes_a_cycle() {
    for wrong in [1, 2, 99, usize::MAX].map(Id::at) {
        let error = malformed(&graph(|g, [_]| {
            let first = g.neg(wrong);
            g.neg(first)
        }));
        let IrError::UseBeforeDefinition { user, value, .. } = error else { panic!("{error}") };
        assert_eq!((user, value), (Id::at(1), wrong));
    }
}

#[test]
fn a_result_that_the_node_lacks() {
    let of_a_store = graph(|g, [p]| {
        let store = g.store(p, p);
        g.neg(store)
    });
    assert_eq!(malformed(&of_a_store), IrError::NoSuchResult(Id::at(1)));
    let second = graph(|g, [x]| g.neg(x).second());
    assert_eq!(malformed(&second), IrError::NoSuchResult(Id::at(1).second()));
}

#[test]
fn an_output_or_ordering_that_the_schedule_contradicts() {
    assert_eq!(malformed(&graph(|_, [_]| Id::at(7))), IrError::NotScheduled(Id::at(7)));
    let mut graph = plus(1);
    graph.orderings.push((Id::at(2), Id::at(1)));
    assert_eq!(malformed(&graph), IrError::OutOfOrder(Id::at(2), Id::at(1)));
}

#[test]
fn a_region_without_its_beginning_end_or_owner() {
    for border in [Item::BeginRegion, Item::EndRegion] {
        let graph = graph(|g, [x]| {
            g.push(border);
            g.repeat(x)
        });
        assert_eq!(malformed(&graph), IrError::UnbalancedRegions);
    }
    let mut ownerless = plus(1);
    ownerless.items.extend([Item::BeginRegion, Item::EndRegion]);
    assert_eq!(malformed(&ownerless), IrError::UnbalancedRegions);
}

#[test]
fn a_parameter_without_a_value_matters_only_if_it_is_used() {
    let unused = graph(|g, [x, _, _]| g.neg(x));
    assert!(Strict::rules().unwrap().lower(&unused, &mut Strict::default()).is_ok());
    let error = error_of(&graph(|g, [_, _, z]| g.neg(z)));
    assert!(matches!(error, LowerError::NoParameterValue(id) if id == Id::at(2)), "{error}");
}

#[test]
fn a_method_that_returns_too_few_values() {
    let error = error_of(&graph(|g, [x, y]| g.div_rem(x, y).second()));
    assert!(matches!(error, LowerError::TooFewValues { returned: 1, needed: 2, .. }), "{error}");
    assert!(error.to_string().contains("`too_few`"), "{error}");
}

struct Idle;

#[match_backend]
impl Backend for Idle {
    type Ir = Graph;
    type Value = u8;
}

#[test]
fn an_empty_rule_set_names_its_backend() {
    let error = Idle::rules().unwrap_err();
    assert!(matches!(error, RuleSetError::Empty { backend, .. } if backend.ends_with("Idle")));
    assert!(error.to_string().contains("Idle` has no rules"), "{error}");
}

#[test]
fn errors_can_be_boxed_and_sent_to_another_thread() {
    let errors: [Box<dyn Error + Send + Sync>; 2] =
        [Idle::rules().unwrap_err().into(), error_of(&plus(256)).into()];
    let messages = std::thread::spawn(|| errors.map(|error| error.to_string())).join().unwrap();
    assert!(messages.iter().all(|message| message.contains("no rule")), "{messages:?}");
}
