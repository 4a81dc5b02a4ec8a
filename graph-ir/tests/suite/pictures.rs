use std::io::Write;
use std::process::{Command, Stdio};

use graph_ir::{Builder, Dot, Graph, Type};

use crate::programs::program;
use crate::text::SAMPLE;

fn awkward_graph() -> Graph {
    let mut g = Builder::new();
    let x = g.parameter(Type::I32);
    g.set_name("\" ] } &lt; \\N\n名");
    g.set_label(x, "\\".repeat(20_000));
    g.finish([x]).unwrap()
}

#[test]
fn users_text_stays_text() {
    let dot = awkward_graph().to_dot();
    assert!(dot.contains(r#"label="\" ] } &amp;lt; \\N\\n名""#), "{dot}");
    assert!(dot.len() < 1000);
}

#[test]
fn no_character_that_xml_forbids_reaches_a_label() {
    let is_xml = |c| matches!(c, '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'..);
    for forbidden in ('\0'..=char::MAX).filter(|&c| !is_xml(c)) {
        let mut g = Builder::new();
        let x = g.parameter(Type::I32);
        let sum = g.add(x, x);
        g.set_name(forbidden);
        g.set_label(x, forbidden);
        g.set_label(sum, forbidden);
        let graph = g.finish([sum]).unwrap();
        let dot = Dot::new().add_grouped(&graph, [(forbidden, [sum])]).to_string();
        assert!(dot.chars().all(is_xml), "{dot:?}");
        assert_eq!(dot.matches(&format!("\\{}", forbidden.escape_debug())).count(), 4, "{dot}");
    }
}

#[test]
fn a_shared_node_stays_outside_its_groups() {
    let mut g = Builder::new();
    let (x, k) = (g.parameter(Type::I32), g.constant(3));
    let product = g.mul(x, k);
    let sum = g.add(product, x);
    let last = g.xor(sum, k);
    let groups = [("madd", vec![sum, product, k]), ("xor_imm", vec![last, k])];
    let dot = Dot::new().add_grouped(&g.finish([last]).unwrap(), groups).to_string();
    let frame = |name| dot.split_once(name).unwrap().1.split_once('}').unwrap().0;
    assert!(frame("madd").contains("Mul") && frame("madd").contains("Add"), "{dot}");
    assert!(frame("xor_imm").contains("Xor") && !frame("xor_imm").contains("Const"), "{dot}");
    assert_eq!([dot.matches("Const").count(), dot.matches("Mul").count()], [1, 1]);
}

#[test]
#[ignore = "needs Graphviz's `dot`"]
fn graphviz_reads_several_graphs_without_a_warning() {
    let graphs =
        [Graph::parse(SAMPLE).unwrap(), awkward_graph(), Graph::new(), program(1), program(2)];
    let mut dot = Dot::new();
    for graph in &graphs {
        dot.add_grouped(
            graph,
            graph.all_nodes().step_by(3).map(|id| (id, [id].into_iter().chain(graph.inputs(id)))),
        );
    }
    let mut command = Command::new("dot");
    command.arg("-Tplain").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(dot.to_string().as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let drawn = String::from_utf8_lossy(&output.stdout).matches("\nnode ").count();
    assert!(drawn > graphs.iter().map(Graph::node_count).sum());
}
