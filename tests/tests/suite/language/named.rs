//! `#[match_pattern]`.

use match_runtime::{Ir, RuleSetError, match_pattern, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{Logging, backend, graph};

mod library {
    use match_runtime::match_pattern;
    use match_tests::toy::{AddNode, ConstNode, Graph, Id, MulNode, ViewNode};

    #[derive(Debug)]
    pub struct Affine {
        pub scale: i64,
        pub bias: i64,
    }

    #[match_pattern("(View? Const{value})", when = value < 100)]
    fn small(_: &Graph, value: i64) -> i64 {
        value
    }

    /// `x * scale + bias`
    #[match_pattern((Add (View? (Mul x @small=scale)) Const=bias), inputs(x), when = *scale != 0)]
    pub fn affine(_: &Graph, scale: i64, bias: &ConstNode) -> Affine {
        Affine { scale, bias: bias.value }
    }

    #[match_pattern("(Mul x x)", inputs(x))]
    pub fn square(_: &Graph, root: Id) -> Id {
        root
    }
}

use library::{Affine, affine};

backend!(Printer);

/// Tests a leaf, whatever defines it.
#[match_pattern("x", inputs(x), when = graph.node(x_id).is_none() && let place @ 1.. = x_id.place)]
fn later_parameter(graph: &Graph, place: usize) -> usize {
    graph.items.len() - place
}

#[match_pattern("(Cmp{cond: Cond::Lt}=c _ _)", inputs(c), when = printer.0.is_empty())]
fn less(printer: &Printer) -> usize {
    printer.0.len()
}

#[match_pattern("(@affine?=outer (Neg x))", inputs(x), when = outer.is_none_or(|it| it.bias > 0))]
fn negated(_: &Graph, outer: Option<Affine>) -> i64 {
    outer.map_or(-1, |it| -it.scale)
}

#[match_rules]
impl Printer {
    #[match_rule("(Sub (@negated=scale x) x)")]
    fn optional_outermost(&mut self, x: String, scale: i64) -> String {
        format!("{}{x}", scale - 1)
    }

    #[match_rule("(Select (@affine=q x) (@affine=k x) (@affine=v x))", when = q.scale != k.scale)]
    fn attention(&mut self, x: String, q: Affine, k: Affine, v: Affine) -> String {
        let [q, k, v] = [q, k, v].map(|it| format!("{}x+{}", it.scale, it.bias));
        format!("attention({x}: {q}, {k}, {v})")
    }

    #[match_rule((Neg (@library::square=at (@affine?=inner (Load p)))), duplicate)]
    fn nested(&mut self, p: String, at: Id, inner: Option<Affine>) -> String {
        format!("nested({p}, {at:?}, {:?})", inner.map(|it| it.bias))
    }

    #[match_rule("(Length (@later_parameter=distance x))")]
    fn leaf(&mut self, x: String, distance: usize) -> String {
        format!("leaf({x}, {distance})")
    }

    #[match_rule("(Repeat (@less c))")]
    fn typed_input(&mut self, c_id: Id) -> String {
        format!("less at {c_id:?}")
    }
}

fn project(g: &mut Graph, x: Id, [scale, bias]: [i64; 2], views: u8) -> Id {
    let (scale, bias) = (g.int(scale), g.int(bias));
    let scale = if views & 1 == 0 { scale } else { g.view(scale) };
    let product = g.mul(scale, x);
    let product = if views & 2 == 0 { product } else { g.view(product) };
    g.add(bias, product)
}

fn three_projections(scales: [i64; 3], views: u8, last_input: usize) -> Graph {
    graph(|g, inputs: [Id; 2]| {
        let q = project(g, inputs[0], [scales[0], 1], views);
        let k = project(g, inputs[0], [scales[1], 2], views >> 2);
        let v = project(g, inputs[last_input], [scales[2], 3], views >> 4);
        g.select(q, k, v)
    })
}

#[test]
fn each_use_makes_its_own_choices_and_finds_its_own_value() {
    for views in 0..64 {
        let graph = three_projections([4, 5, 6], views, 0);
        assert_eq!(Printer::outputs(&graph), "attention(p0: 4x+1, 5x+2, 6x+3)");
    }
}

#[test]
fn an_optional_named_pattern_may_be_outermost_and_have_a_name() {
    let lowered = |affine: Option<[i64; 2]>| {
        Printer::outputs(&graph(|g, [x]: [Id; 1]| {
            let negated = g.neg(x);
            let left = affine.map_or(negated, |affine| project(g, negated, affine, 0));
            g.sub(left, x)
        }))
    };
    assert_eq!([lowered(None), lowered(Some([4, 1]))], ["-2p0", "-5p0"]);
    assert!(lowered(Some([4, 0])).starts_with("Sub("));
}

#[test]
fn every_guard_and_a_shared_input_must_hold() {
    for (scales, last_input) in [([4, 5, 6], 1), ([4, 4, 6], 0), ([4, 5, 0], 0), ([4, 100, 6], 0)] {
        let graph = three_projections(scales, 0b01_10_11, last_input);
        assert!(Printer::outputs(&graph).starts_with("Select("), "{scales:?}");
    }
    let graph = three_projections([4, 5, 0], 0, 0);
    let text = Printer::rules()
        .unwrap()
        .explain(&graph, &Printer::default(), graph.last())
        .unwrap()
        .to_string();
    assert_eq!(text.matches("`attention`").count(), 1, "{text}");
    assert!(
        text.contains("@affine && q.scale != k.scale; `@affine` asks for *scale != 0"),
        "{text}"
    );
}

#[test]
fn an_input_is_a_pattern_that_may_be_used_twice() {
    for (is_scaled, code) in [(false, "nested(p0, %2, None)"), (true, "nested(p0, %6, Some(7))")] {
        let graph = graph(|g, [p]| {
            let loaded = g.load(p);
            let x = if is_scaled { project(g, loaded, [2, 7], 0) } else { loaded };
            let square = g.mul(x, x);
            g.neg(square)
        });
        assert_eq!(Printer::outputs(&graph), code);
    }
}

#[test]
fn a_leaf_is_tested_and_what_was_found_is_passed_on() {
    assert_eq!(Printer::outputs(&graph(|g, [_, y]| g.length(y))), "leaf(p1, 2)");
    assert_eq!(Printer::outputs(&graph(|g, [x, _]| g.length(x))), "Length(p0)");
}

#[test]
fn an_input_may_name_a_node_and_a_guard_may_ask_the_backend() {
    let graph = graph(|g, [x, y]| {
        let compared = g.compare(Cond::Gt, x, y);
        g.repeat(compared)
    });
    assert_eq!(Printer::outputs(&graph), "less at %2");
    let busy = Printer(vec![String::new()]);
    assert!(Printer::rules().unwrap().best_match(&graph, &busy, graph.last()).is_none());
}

#[match_pattern("(View? (Neg? (View? (Neg? x))))", inputs(x))]
fn sixteen(_: &Graph) {}

backend!(AtTheLimit);
backend!(PastTheLimit);

#[match_rule("(Select (@sixteen x) (@sixteen y) (@sixteen z))")]
fn at_the_limit(_: &mut AtTheLimit, x: String, y: String, z: String) -> String {
    x + &y + &z
}

#[match_rule("(Select (@sixteen _) (@sixteen _) (@sixteen (Length? _)))")]
fn past_the_limit(_: &mut PastTheLimit) {}

#[test]
fn a_rule_has_at_most_4096_expansions() {
    let graph = graph(|g, [x, y, z]| {
        let (x, z) = (g.neg(x), g.view(z));
        g.select(x, y, z)
    });
    assert_eq!(AtTheLimit::outputs(&graph), "p0p1p2");
    let error = PastTheLimit::rules().unwrap_err();
    assert!(
        matches!(error, RuleSetError::BadRule { cause, .. } if cause.contains("more than 4,096")),
        "{error}"
    );
}

backend!(Abroad, fixture_base::Graph);

#[match_rule("(fixture_alpha::Rotate _ @fixture_alpha::count=by)")]
fn rotate(_: &mut Abroad, by: u8) -> String {
    format!("by {by}")
}

#[test]
fn a_named_pattern_of_another_crate_needs_no_imports_for_its_nodes() {
    for (value, code) in [(7, "by 7"), (64, "Rotate(Number, Number)")] {
        let rotate = fixture_alpha::RotateNode { x: 0, by: 0 };
        let nodes: Vec<Box<dyn match_runtime::Node<usize>>> =
            vec![Box::new(fixture_base::NumberNode { value }), Box::new(rotate)];
        assert_eq!(Abroad::outputs(&fixture_base::Graph(nodes)), code);
    }
}
