//! Names of one spelling from different macro levels.

use super::*;

#[test]
fn a_binding_and_a_capture() {
    printer!();
    macro_rules! halved {
        ($half:ident) => {
            #[match_rule("Const=k", when = let Some($half) = k.value.checked_div(2) && k.value > $half)]
            fn constant(_: &mut Printer, k: &ConstNode, $half: i64) -> String {
                format!("{} {}", k.value, $half)
            }
        };
    }
    halved!(k);
    assert_eq!(lower(Printer, &constants(&[10])), ["10 5"]);
}

#[test]
fn two_bindings_and_a_reserved_name() {
    printer!();
    macro_rules! rule {
        ($a:ident $b:ident) => {
            #[match_rule("Const", when = let $a = 1 && let n = 2 && let $b = 3)]
            fn constant(_: &mut Printer, n: i32, $a: i32, graph: &Graph, $b: i32) -> String {
                format!("{} {n} {} {}", $a, $b, graph.results().count())
            }
        };
    }
    rule!(n graph);
    assert_eq!(lower(Printer, &constants(&[10])), ["1 2 3 1"]);
}

#[test]
fn a_name_that_nothing_else_binds_finds_its_capture() {
    printer!();
    macro_rules! rule {
        ($pattern:literal, $($guard:tt)*) => {
            #[match_rule($pattern, when = $($guard)* && k.value < 256)]
            fn small(_: &mut Printer, k: &ConstNode, twice: i64) -> String {
                format!("{} {twice}", k.value)
            }
        };
    }
    rule!("Const=k", [8].iter().any(|k| *k > 7) && let twice = 2 * k.value);
    assert_eq!(lower(Printer, &constants(&[5])), ["5 10"]);
}

#[test]
fn two_captures() {
    printer!();
    macro_rules! rule {
        ($other:ident) => {
            #[match_rule((Sub x $other), when = x_id.index() == 0)]
            fn sub(_: &mut Printer, $other: String, x: String) -> String {
                format!("{x} - {}", $other)
            }
        };
    }
    rule!(x);
    assert_eq!(lower(Printer, &differences()), ["p0 - p1", "p0 - p0"]);
}

#[test]
fn a_capture_that_its_level_never_uses_joins_its_namesake() {
    printer!();
    macro_rules! rule {
        ($other:tt) => {
            #[match_rule((Sub x $other))]
            fn same(_: &mut Printer, x: String) -> String {
                format!("0 * {x}")
            }

            #[match_rule("Sub")]
            fn other(_: &mut Printer) -> String {
                "other".into()
            }
        };
    }
    rule!(x);
    assert_eq!(lower(Printer, &differences()), ["other", "0 * p0"]);
}

#[test]
fn a_functions_backend_and_a_capture() {
    printer!();
    impl Printer {
        fn limit(&self) -> i64 {
            9
        }
    }
    macro_rules! rule {
        ($backend:ident) => {
            #[match_rule("Const=k", when = k.value < $backend.limit())]
            fn small($backend: &mut Printer, k: &ConstNode) -> String {
                format!("{} < {}", k.value, $backend.limit())
            }
        };
    }
    rule!(k);
    assert_eq!(lower(Printer, &constants(&[5])), ["5 < 9"]);
}

#[test]
fn captures_that_are_spelt_like_the_macros_own_names() {
    printer!();
    macro_rules! rule {
        ($root:ident $right:ident) => {
            #[match_rule((Sub=$root x $right), when = graph.results().count() == 2 && x_id.index() == 0)]
            fn sub(_: &mut Printer, x_id: NodeId, $right: String, $root: &SubNode, graph: &Graph) -> String {
                format!("{} {} {}", x_id == $root.x, $right, graph.results().count())
            }
        };
    }
    rule!(graph x_id);
    assert_eq!(lower(Printer, &differences()), ["true p1 2", "true p0 2"]);
}
