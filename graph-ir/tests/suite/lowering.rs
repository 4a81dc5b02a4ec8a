use graph_ir::nodes::{CallNode, InvokeNode, JumpNode, SwitchNode};
use graph_ir::{Dot, Graph, NodeId};
use match_runtime::{Backend, match_backend, match_rule, match_rules};

use crate::tensors::{ReadNode, UpdateNode};

/// Writes down each method that is called.
#[derive(Default)]
struct Log(Vec<String>);

#[match_backend]
impl Backend for Log {
    type Ir = Graph;
    type Value = String;

    fn parameter(&mut self, _: &Graph, id: NodeId) -> Option<String> {
        Some(id.to_string())
    }

    fn end_region(&mut self, _: &Graph, results: &[String]) {
        self.0.push(format!("yield {}", results.join(" ")));
    }
}

#[match_rules]
impl Log {
    #[match_rule("(Read (Read x))")]
    fn read_twice(&mut self, x: String) -> String {
        self.emit(format!("twice({x})"))
    }

    #[match_rule("(Read x)")]
    fn read(&mut self, x: String) -> String {
        self.emit(format!("read({x})"))
    }

    #[match_rule("(Update x)")]
    #[match_rule("(Invoke x)")]
    fn other(&mut self, x: String) -> String {
        self.emit(format!("other({x})"))
    }

    #[match_rule("Jump|Switch")]
    fn jump(&mut self) {}

    #[match_rule("(Call)")]
    fn call(&mut self) -> [String; 2] {
        [self.emit("first".into()), "second".into()]
    }

    fn emit(&mut self, line: String) -> String {
        self.0.push(line.clone());
        line
    }
}

fn parse(body: &str) -> Graph {
    format!("graph v1 {{ ^0(%0: opaque, %1: opaque): {body} }}").parse().unwrap()
}

fn lower(body: &str) -> (Vec<String>, Vec<String>) {
    let mut log = Log::default();
    let results = Log::rules().unwrap().lower(&parse(body), &mut log).unwrap();
    (log.0, results)
}

const AROUND_A_REGION: &str = "%2 = Read([%0])
    %5 = Invoke([%1], results: [opaque]) body { ^1(%3: opaque): %4 = Update(%3, []) yield [%4] }
    %6 = Read([%2])
    yield [%6]";

#[test]
fn a_read_does_not_fold_past_a_region_that_overwrites_its_value() {
    let (log, results) = lower(AROUND_A_REGION);
    assert_eq!(log, ["other(%3)", "yield other(%3)", "other(%1)", "twice(%0)"]);
    assert_eq!(results, ["twice(%0)"]);
    let (log, _) = lower(&AROUND_A_REGION.replace("[%1]", "[%0]"));
    assert_eq!(log, ["read(%0)", "other(%3)", "yield other(%3)", "other(%0)", "read(read(%0))"]);
}

#[test]
fn a_node_does_not_fold_past_the_end_of_its_ordering_edge() {
    let body = "%2 = Read([%0])  %3, %4 = Call([], function: 0, results: [i32, i32]) after [%2]
        %5 = Read([%2])  yield [%5, %4]";
    assert_eq!(lower(body).1, ["read(read(%0))", "second"]);
    assert_eq!(lower(&body.replace("after [%2]", "")).1, ["twice(%0)", "second"]);
}

#[test]
fn chosen_matches_are_drawn_under_their_rules_names() {
    let graph = parse(AROUND_A_REGION);
    let cover = Log::rules().unwrap().select(&graph, &Log::default()).unwrap();
    let dot = Dot::new().add_matches(&graph, cover.matches()).to_string();
    let frame = dot.split_once("\"read_twice\"").unwrap().1.split_once('}').unwrap().0;
    assert!(frame.contains("%2 Read") && frame.contains("%6 Read"), "{dot}");
}

#[test]
fn with_loop_depths_nothing_folds_into_a_loop_of_blocks() {
    let graph = parse(
        "%2 = Read([%0])  %3 = Read([%1])  Jump([], target: ^loop)
        ^loop: %4 = Read([%2])  Switch(%4, [], cases: [^loop], default: ^end)
        ^end: %5 = Read([%3])  yield [%5]",
    );
    let folds = |heeds_loops| {
        let rules = Log::rules().unwrap().with_loop_depths(heeds_loops);
        let cover = rules.select(&graph, &Log::default()).unwrap();
        cover.matches().filter(|found| found.nodes().len() == 2).count()
    };
    assert_eq!([false, true].map(folds), [2, 1]);
}
