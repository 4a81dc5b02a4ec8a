use fastrand::Rng;
use graph_ir::ParseErrorKind::*;
use graph_ir::nodes::*;
use graph_ir::{Builder, Graph, Interpreter, NodeId, PrintError, Type, Value};

use crate::programs::{observe, program};
use crate::tensors::*;

pub const SAMPLE: &str = include_str!("../data/v1.graph");

/// Parses the statements of a block with the parameters `%a` and `%b`.
fn in_block(statements: &str) -> Result<Graph, graph_ir::ParseError> {
    Graph::parse(&format!("graph v1 {{\n^0(%a: i32, %b: i32):\n{statements}\n}}"))
}

#[track_caller]
fn round_trip(graph: &Graph, width: usize) -> Graph {
    let text = graph.to_text(width).unwrap();
    let parsed = Graph::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert!(parsed.same_as(graph).unwrap(), "{text}");
    assert_eq!(parsed.to_string(), graph.try_clone().unwrap().to_string());
    parsed
}

#[test]
fn the_stored_version_1_sample_keeps_its_meaning() {
    let graph = Graph::parse(SAMPLE).unwrap();
    assert_eq!(graph.name(), "sample \"one\"");
    let mut interpreter = Interpreter::new(vec![0, 0, 0, 0, 0, 0, 0, 0xfd, 0xff]);
    let results = interpreter.run(&graph, &[Value::I32(3), Value::I64(0)]).unwrap();
    assert_eq!(results, [Value::I64(-24), Value::F32(f32::from_bits(0xffc0_0123))]);
    let without_numbers = |text: &str| text.replace(|c: char| c.is_ascii_digit() || c == '\r', "");
    assert_eq!(without_numbers(&graph.to_string()), without_numbers(SAMPLE));
}

#[test]
fn random_programs_read_back_and_run_the_same() {
    for seed in 0..150 {
        let graph = program(seed);
        let parsed = round_trip(&graph, [0, 40, 100, usize::MAX][seed as usize % 4]);
        assert_eq!(observe(&parsed, seed), observe(&graph, seed), "seed {seed}");
    }
}

fn awkward_text(rng: &mut Rng) -> String {
    let pieces = [
        "\"", "\\", "\n", "\r\n", "\t", "\0", "'", "é", "e\u{301}", "名", "🦀", "//", "}", "%1",
        "\u{feff}", "\u{2028}", "\\u{41}",
    ];
    (0..rng.usize(..6)).map(|_| rng.choice(pieces).unwrap()).collect()
}

fn awkward_float(rng: &mut Rng) -> f64 {
    let nan = f64::from_bits(rng.u64(..) | 0x7ff0_0000_0000_0001);
    let any = f64::from_bits(rng.u64(..));
    rng.choice([nan, any, any, -0.0, f64::INFINITY, f64::NEG_INFINITY, 5e-324, 1e300]).unwrap()
}

#[test]
fn users_nodes_keep_every_bit_and_character() {
    for seed in 0..200 {
        let (mut rng, mut g) = (Rng::with_seed(seed), Builder::new());
        let [x, y] = g.parameters([Type::Opaque; 2]);
        let (name, label) = (awkward_text(&mut rng), awkward_text(&mut rng));
        let weights: Vec<_> =
            (0..rng.usize(..9)).map(|_| (awkward_float(&mut rng), rng.bool())).collect();
        let bits = |weights: &[(f64, bool)]| Vec::from_iter(weights.iter().map(|w| w.0.to_bits()));
        let fill = Padding::Fill { value: f32::from_bits(rng.u32(..)), r#type: Some(rng.char(..)) };
        let padding = rng.choice([Padding::Same, Padding::Fixed(255, i128::MIN), fill]).unwrap();
        let bodies =
            (0..rng.usize(..3)).map(|_| g.region([], |g, []| [g.push(Layer::Zeros)])).collect();
        let conv = g.push(ConvNode {
            name: name.clone(),
            state: vec![y; rng.usize(..3)].into(),
            pair: [y, x],
            window: Window { size: [rng.u16(..), 3], padding },
            bias: rng.bool().then_some(x),
            weights: weights.clone(),
            bodies,
            results: vec![Type::Opaque; rng.usize(1..4)],
        });
        let scaled = g.push(Layer::Scale(conv, u128::MAX));
        let sum = g.push(Layer::Add { left: scaled, right: x });
        g.set_name(&name);
        g.set_label(sum, &label);

        let parsed = round_trip(&g.finish([sum]).unwrap(), rng.usize(..120));
        let conv = parsed.all_nodes().find_map(|id| parsed.get::<ConvNode>(id)).unwrap();
        assert_eq!(
            (parsed.name(), &conv.name, bits(&conv.weights)),
            (&*name, &name, bits(&weights))
        );
        assert_eq!(parsed.label(parsed.results().next().unwrap()), Some(&*label));
    }
}

#[test]
fn a_class_with_the_name_of_a_ready_node_goes_by_its_path() {
    let graph =
        in_block("%c = suite::tensors::Layer::Add(%a, %b) %d = Add(%c, %c, ty: i32)").unwrap();
    let [own, ready] = graph.all_nodes().collect::<Vec<_>>()[..] else { panic!() };
    assert!(matches!(graph.get(own), Some(Layer::Add { .. })));
    assert!(graph.get::<graph_ir::nodes::AddNode>(ready).is_some());
    assert!(graph.to_string().contains("%2 = suite::tensors::Layer::Add(%0, %1)"));
}

#[test]
fn long_lists_break_at_the_page_width() {
    let mut g = Builder::new();
    let args: Vec<NodeId> = (0..30).map(|_| g.parameter(Type::I32)).collect();
    let call = g.push(CallNode { function: 1, args, results: vec![Type::I32; 12] });
    let results = g.graph().results_of(call);
    let graph = g.finish(results).unwrap();
    for width in [24, 40, 80] {
        let text = graph.to_text(width).unwrap();
        assert!(text.lines().all(|line| line.len() <= width && !line.ends_with(' ')), "{text}");
    }
    assert_eq!(graph.to_text(1000).unwrap().lines().count(), 5);
}

#[test]
fn spacing_comments_and_line_ends_change_nothing() {
    let sample = SAMPLE.replace('\r', "");
    let clean = Graph::parse(&sample).unwrap();
    let spellings = [
        sample.replace('\n', "\r\n"),
        sample.replace('\n', " // \"note\" }\r"),
        sample.replace('\n', " "),
        sample.replace(", ", ",").replace(" = ", "=").replace(": ", ":"),
        sample.replace("  ", "\t\u{a0}").replace('(', " ( \n\n"),
        sample
            .replace("%8]", "%8,]")
            .replace("%10", "%größe")
            .replace("offset: 4", "offset: 0x0_4"),
        format!("\u{feff}// heading\n{sample}// no newline"),
    ];
    for text in spellings {
        assert_eq!(Graph::parse(&text).unwrap().to_string(), clean.to_string(), "{text}");
    }
    assert_eq!(Graph::parse_all(&sample.repeat(3)).unwrap().len(), 3);
}

#[test]
fn an_error_shows_its_line_with_a_caret() {
    let error = in_block("\t%名 = Mull(%a, %b, ty: i32)\r").unwrap_err();
    let expected =
        "line 3, column 7: no node class `Mull` is linked into this program; did you mean `Mul`?
   %名 = Mull(%a, %b, ty: i32)
         ^";
    assert_eq!((error.kind(), error.to_string().as_str()), (UnknownClass, expected));
}

#[test]
fn each_mistake_names_its_cause() {
    let cases = [
        ("Add(%a, ty: i32)", WrongFields, 1, "`Add` takes 2 input(s) (`x`, `y`), not 1"),
        ("Add(%a, %a, %b, ty: i32)", WrongFields, 13, "not more"),
        ("Add(%a, %b)", WrongFields, 1, "field `ty` of `Add` is missing"),
        ("Add(%a, %b, type: i32)", WrongFields, 13, "no data field `type`; it has `ty`"),
        ("Add(%a, %b, ty: i33)", WrongFields, 17, "expected a type"),
        ("Add(%a, %b, ty: i32, ty: i64)", Duplicate, 22, "`ty` is given twice"),
        ("Add(%a, %c, ty: i32)", Undefined, 9, "`%c` is not defined"),
        ("Jump([], target: ^9)", Undefined, 18, "`^9` is not defined"),
        ("%a = Zeros()", Duplicate, 1, "`%a` is defined twice"),
        ("%c, %d = Zeros()", WrongFields, 10, "takes 1 name(s), not 2"),
        ("Zeros() after [%a]", Undefined, 16, "`%a` is no node"),
        ("Invoke([], results: [])", WrongFields, 1, "needs one `body { ... }`"),
        ("Call([], function: -1, results: [])", WrongFields, 20, "an integer from 0 to 4294967295"),
        ("FConst(value: 1e99_f32)", Syntax, 15, "a number in range"),
        ("FConst(value: nan_f32(0x1))", Syntax, 23, "bits of a NaN"),
        ("Conv([%a], [], [])", WrongFields, 6, "not 1, for field `pair`"),
        ("%c \"a\\qb\" = Zeros()", Syntax, 6, "unknown escape"),
        ("%c \"open = Zeros()", Syntax, 4, "does not end on its line"),
        ("%c “x” = Zeros()", Syntax, 4, "plain `\"`"),
        ("# note", Syntax, 1, "comments start with `//`"),
    ];
    for (statement, kind, column, cause) in cases {
        let error = in_block(statement).unwrap_err();
        assert_eq!((error.kind(), error.line(), error.column()), (kind, 3, column), "{error}");
        assert!(error.message().contains(cause), "{error}");
    }
    assert_eq!(Graph::parse("graph v2 [").unwrap_err().kind(), UnsupportedVersion);
    assert!(Graph::parse("").unwrap_err().message().ends_with("found the end of the text"));
}

#[test]
fn nesting_past_the_limits_is_refused() {
    round_trip(&nested_regions(256), 80);
    assert_eq!(nested_regions(257).to_text(80), Err(PrintError::TooDeep));
    let too_deep = [
        nested_regions(257).to_string(),
        format!("graph v1 {{ ^0: Const(ty: {}", "[".repeat(20_000)),
    ];
    for text in too_deep {
        let error = Graph::parse(&text).unwrap_err();
        assert_eq!(error.kind(), Limit);
        assert!(error.to_string().len() < 400, "{error}");
    }
}

#[test]
fn mutated_text_is_refused_or_gives_a_graph_that_every_tool_survives() {
    let mut rng = Rng::with_seed(1);
    let words: Vec<&str> = SAMPLE.split_inclusive([' ', '(', ')', '[', ']', ',']).collect();
    let mut accepted = 0;
    for _ in 0..3000 {
        let mut mutant: Vec<String> = words.iter().map(ToString::to_string).collect();
        let (at, other) = (rng.usize(..words.len()), rng.choice(&words).unwrap());
        mutant[at] = match rng.u8(..8) {
            0 => awkward_text(&mut rng),
            1 => other.to_string(),
            _ => words[at].replacen(|c: char| c.is_ascii_digit(), &rng.u8(..10).to_string(), 1),
        };
        let text = mutant.concat();
        match Graph::parse(&text) {
            Ok(graph) if mutant[at] != words[at] => {
                accepted += 1;
                assert!(Graph::parse(&graph.to_string()).unwrap().same_as(&graph).unwrap());
                let mut interpreter = Interpreter::new(vec![0; 16]).with_step_limit(200);
                let run = interpreter.run(&graph, &[Value::I32(3), Value::I64(0)]);
                assert!(run.is_err() || graph.try_clone().is_ok(), "{}", graph.to_dot());
            }
            Ok(_) => {}
            Err(error) => assert!(error.line() <= text.lines().count() + 1, "{error}"),
        }
    }
    assert!(accepted > 100, "{accepted}");
}
