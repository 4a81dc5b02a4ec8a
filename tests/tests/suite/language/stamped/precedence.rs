//! An argument is one operand wherever it lands.

use super::*;

/// Checks an expression in `k` in each place that takes code, against a plain closure.
macro_rules! everywhere {
    ($k:ident => $($code:tt)*) => {{
        printer!();
        let expected = (|$k: &ConstNode| -> i64 { $($code)* })(&ConstNode { ty: Type::I64, value: 10 });
        #[match_rules]
        impl Printer {
            #[match_rule(Const=$k, when = let guard = { $($code)* })]
            fn method(&mut self, $k: &ConstNode, guard: i64) -> String {
                let body: i64 = { $($code)* };
                format!("{guard} {body}")
            }
        }
        assert_eq!(lower(Printer, &constants(&[10])), [format!("{expected} {expected}")]);
    }};
}

#[derive(PartialEq)]
struct Point {
    x: i64,
}

#[test]
#[allow(clippy::redundant_closure_call, reason = "it is the oracle")]
fn fragments_of_each_kind_in_guards_and_bodies() {
    macro_rules! double {
        ($one:tt) => {
            2 * $one
        };
    }
    macro_rules! cases {
        ($sum:expr, $negative:literal, $closure:expr, $point:expr, $branch:expr, $or:pat, $list:path, $int:ty) => {
            everywhere!(k => k.value * $sum);
            everywhere!(k => k.value - $sum - -$sum * 3);
            everywhere!(k => k.value + $sum.pow(2));
            everywhere!(k => k.value + $negative.abs());
            everywhere!(k => i64::from(matches!(k.value, $negative..=10)));
            everywhere!(k => $closure(k.value));
            everywhere!(k => if (Point { x: k.value }) == $point { 1 } else { 2 });
            everywhere!(k => k.value * $branch - 1);
            everywhere!(k => match k.value { found @ $or => found, _ => 0 });
            everywhere!(k => match &k.value { &$or => 1, _ => 0 });
            everywhere!(k => <$list>::from([k.value])[0]);
            everywhere!(k => i64::from(k.value as $int < 11));
            everywhere!(k => k.value + double!($sum));
            everywhere!(k => format!("{}", k.value * $sum).parse().unwrap());
            everywhere!(k => k.value + stringify!($sum).len() as i64);
        };
    }
    cases!(
        3_i64 + 1,
        -5_i64,
        |v: i64| v + 1,
        Point { x: 10 },
        if 1 < std::hint::black_box(2) { 7 } else { 8 },
        9 | 10,
        Vec<i64>,
        u8
    );
}

#[test]
fn options_field_patterns_and_other_items() {
    struct Printer;
    struct Width<const N: i64>;
    macro_rules! rules {
        ($n:expr, $either:expr, $or:pat, $low:literal) => {
            #[match_backend]
            impl Backend for Printer {
                type Ir = Graph;
                type Value = String;

                fn parameter(&mut self, _: &Graph, _: NodeId) -> Option<String> {
                    Some((2 * $n).to_string())
                }
            }

            #[match_rules]
            impl Printer {
                const EIGHT: i64 = 2 * $n;

                fn width(&self, _: Width<{ 2 * $n }>) -> i64 {
                    3 * $n
                }

                #[match_rule("Const=k", when = k.value == 99 && $either, priority = 100)]
                fn either(&mut self) -> String {
                    "either".into()
                }

                #[match_rule(Const{value: $or | $low..=-1}, priority = 10 * $n)]
                fn field(&mut self) -> String {
                    Self::EIGHT.to_string()
                }

                #[match_rule("Const=k", when = matches!(self.width(Width::<8>) / $n, 3) && k.value == 2 * $n)]
                #[match_rule("Const{value: 50}", cost = 7)]
                fn guarded(&mut self) -> String {
                    "guarded".into()
                }
            }

            #[match_rule("Const", cost = 2 * $n, priority = -$n)]
            fn free(_: &mut Printer) -> String {
                (5 * $n).to_string()
            }
        };
    }
    rules!(3 + 1, Printer::EIGHT < 0 || Printer::EIGHT > 7, 1 | 2, -3);
    let rules = Printer::rules().unwrap();
    let priorities: Vec<_> = rules.iter().map(|rule| rule.priority()).collect();
    assert_eq!(priorities, [100, 40, 0, 0, -4]);
    assert!(rules.iter().nth(2).unwrap().guard().unwrap().ends_with("k.value == 2 * (3 + 1)"));
    let graph = constants(&[2, -2, 7, 8, 99]);
    assert_eq!(lower(Printer, &graph), ["8", "8", "20", "guarded", "either"]);
    let cheapest = rules.with_strategy(Strategy::Cheapest);
    assert_eq!(cheapest.lower(&constants(&[50]), &mut Printer).unwrap(), ["guarded"]);
    assert_eq!(Printer.parameter(&graph, graph.results().next().unwrap()).unwrap(), "8");
}

#[test]
fn items_blocks_and_types_as_arguments() {
    printer!();
    macro_rules! rules {
        ($shown:ty, $body:block, $($item:item)*) => {
            #[match_rules]
            impl Printer {
                $(#[inline] $item)*

                fn show(value: &$shown) -> String {
                    value.to_string()
                }

                #[match_rule("Const")]
                fn other(&mut self) -> String $body
            }
        };
    }
    rules! {
        dyn std::fmt::Display + Send,
        { Printer::show(&0) },
        #[match_rule("Const{value: 1}")]
        fn one(&mut self) -> String { Self::show(&1) }
    }
    assert_eq!(lower(Printer, &constants(&[1, 2])), ["1", "0"]);
}

#[test]
fn node_declarations() {
    macro_rules! nodes {
        ($n:expr) => {
            #[match_runtime::matchable_node(id = usize)]
            #[derive(Clone, Copy)]
            enum Op {
                Nop = 2 * $n,
            }

            #[match_runtime::matchable_node(id = usize)]
            struct BytesNode([u8; 2 * $n]);
        };
    }
    nodes!(3 + 1);
    assert_eq!((Op::Nop as u8, BytesNode(Default::default()).0.len()), (8, 8));
}

#[test]
fn a_macro_call_in_a_guard_that_also_takes_self() {
    printer!();
    impl Printer {
        fn two(&self) -> i64 {
            2
        }
    }
    macro_rules! scaled {
        ($backend:expr, $($factor:tt)*) => { $backend.two() * $($factor)* };
    }
    macro_rules! rules {
        ($n:expr, $point:expr) => {
            #[match_rules]
            impl Printer {
                #[match_rule("Const=k", when = let n = scaled!(self, $n) && Point { x: k.value } == $point)]
                fn constant(&mut self, n: i64) -> String {
                    n.to_string()
                }
            }
        };
    }
    rules!(3 + 1, Point { x: 1 });
    assert_eq!(lower(Printer, &constants(&[1])), ["8"]);
}
