//! Other ways to write the same rule.

use match_runtime::{match_rule, match_rules};
use match_tests::toy::{self, *};

use crate::support::{Logging, backend, graph, multiply_add};

backend!(Speller);

#[match_rules]
impl Speller {
    #[match_rule("(Add (Mul a b) c)")]
    fn plain(&mut self) {}

    #[match_rule((Add (Mul a b) c))]
    fn unquoted(&mut self) {}

    #[match_rule(r#"(Add (Mul a b) c)"#)]
    fn raw(&mut self) {}

    #[match_rule(
        "(Add
            (Mul a b) // the product
            c)"
    )]
    fn on_several_lines(&mut self) {}

    #[match_rule("\r\n(Add\t(Mul a\r\n\tb) /* the sum */ c)\r\n")]
    fn with_tabs_and_carriage_returns(&mut self) {}

    #[match_rule("(Select type r#match größe)", when = *r#type != *r#match)]
    fn keywords(&mut self, größe: String, r#match: String, r#type: String) -> String {
        format!("{} {} {größe}", r#type, r#match)
    }

    #[match_rule((Sub|toy::Mul (DivRem.1=ref fn _) Const{value: -1 | 1}=const))]
    fn unquoted_keywords(&mut self, r#fn: String, r#const: &ConstNode, ref_id: Id) -> String {
        format!("{} {} {ref_id:?}", r#fn, r#const.value)
    }

    #[match_rule("(Store graph consumer)")]
    fn no_name_but_root_is_reserved(&mut self, graph: String, consumer: String) {
        self.emit(format!("{graph} {consumer}"));
    }
}

#[test]
fn quotes_and_white_space_change_nothing() {
    let graph = multiply_add();
    let all = Speller::rules().unwrap().all_matches(&graph, &Speller::default(), graph.last());
    let mut methods: Vec<_> = all.iter().map(|found| found.rule().method()).collect();
    methods.dedup();
    assert_eq!((methods.len(), all.len()), (5, 10));
    for (found, first) in all.iter().zip(all[..2].iter().cycle()) {
        assert_eq!(found.rule().pattern(), "(Add (Mul a b) c)");
        assert_eq!(found.captures(), first.captures());
    }
}

#[test]
fn captures_may_be_keywords_or_not_ascii() {
    assert_eq!(Speller::outputs(&graph(|g, [x, y, z]| g.select(x, y, z))), "p0 p1 p2");
    assert_eq!(Speller::outputs(&graph(|g, [x, z]| g.select(x, x, z))), "Select(p0, p0, p1)");
}

#[test]
fn the_unquoted_form_has_paths_results_fields_and_keywords() {
    let graph = graph(|g, [x, y]| {
        let (remainder, k) = (g.div_rem(x, y).second(), g.int(-1));
        g.mul(k, remainder)
    });
    assert_eq!(Speller::outputs(&graph), "p0 -1 %2.1");
}

#[test]
fn a_capture_hides_the_special_parameter_of_its_name() {
    let (mut graph, [p, x]) = Graph::with_parameters();
    graph.store(p, x);
    assert_eq!(Speller::code(&graph), ["p0 p1"]);
}
