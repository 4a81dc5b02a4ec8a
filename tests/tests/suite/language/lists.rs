//! Input lists, optional inputs, unmatched edges and several results.

use match_runtime::{Handle, match_rule, match_rules};
use match_tests::toy::*;

use crate::support::{Logging, backend, graph};

backend!(Lister);

#[match_rules]
impl Lister {
    #[match_rule("(Call f)")]
    fn no_arguments(&mut self, f: String) -> String {
        format!("{f}()")
    }

    #[match_rule("(Call f (Neg first) rest..)", when = rest.len() < 3)]
    fn negated_first(&mut self, f: String, first: String, rest: Vec<String>) -> String {
        format!("{f}(-{first}; {})", rest.join(" "))
    }

    #[match_rule("(Zip [x left..] [x right..])")]
    fn same_heads(&mut self, right: &[String], x: String, left: &[Handle<Id>]) -> String {
        format!("{x}; {:?}; {}", Vec::from_iter(left.iter().map(|id| id.place)), right.join(" "))
    }

    #[match_rule("(Zip [] [_ _..])")]
    fn only_right(&mut self) -> String {
        "only right".to_owned()
    }

    #[match_rule("(Clamp x Const=k)")]
    fn constant_limit(&mut self, x: String, k: &ConstNode) -> String {
        format!("{x} up to {}", k.value)
    }

    #[match_rule("(Clamp x limit..)")]
    fn any_limit(&mut self, x: String, limit: Option<String>) -> String {
        format!("{x} up to {limit:?}")
    }

    #[match_rule("(Neg (Check x))")]
    fn ignores_state(&mut self, x: String) -> String {
        self.emit(format!("checked -{x}"))
    }

    #[match_rule("(Check=check x)")]
    fn takes_state(&mut self, x: String, check_state: Option<String>) -> String {
        format!("{x} in {check_state:?}")
    }

    #[match_rule("(View Call=call)")]
    fn typed_leaf(&mut self, call_args: Vec<String>) -> String {
        self.emit(format!("view of {}", call_args.join(" ")))
    }

    #[match_rule("(DivRem _ _)")]
    fn quotient(&mut self) -> String {
        "quotient alone".to_owned()
    }

    #[match_rule("(DivRem _ _)")]
    fn both(&mut self) -> (String, String) {
        ("quotient".to_owned(), "remainder".to_owned())
    }
}

#[test]
fn a_list_matches_by_length_unless_it_has_a_rest() {
    let call = |count: usize| {
        Lister::outputs(&graph(|g, [f, x, y]| {
            let arguments = [g.neg(x), y, f, y];
            g.call(f, arguments[..count].to_vec())
        }))
    };
    let expected = ["p0()", "p0(-p1; )", "p0(-p1; p2 p0)", "Call(p0, Neg(p1), p2, p0, p2)"];
    assert_eq!([0, 1, 3, 4].map(call), expected);
}

#[test]
fn each_of_several_lists_has_its_own_patterns() {
    let zip = |left: &[usize], right: &[usize]| {
        let ids = |places: &[usize]| places.iter().copied().map(Id::at).collect();
        Lister::outputs(&graph(|g, [_, _, _]| g.zip(ids(left), ids(right))))
    };
    assert_eq!(zip(&[0, 1, 2], &[0, 2, 1]), "p0; [1, 2]; p2 p1");
    assert_eq!(zip(&[], &[0, 1]), "only right");
    assert_eq!([zip(&[0], &[1]), zip(&[0, 1], &[])], ["Zip(p0, p1)"; 2]);
    assert_eq!(zip(&[], &[]), "Zip");
}

#[test]
fn an_optional_input_is_matched_or_taken_as_an_option() {
    let constant = graph(|g, [x]| {
        let k = g.int(9);
        g.clamp(x, Some(k))
    });
    assert_eq!(Lister::outputs(&constant), "p0 up to 9");
    assert_eq!(Lister::outputs(&graph(|g, [x]| g.clamp(x, None))), "p0 up to None");
    assert_eq!(Lister::outputs(&graph(|g, [x]| g.clamp(x, Some(x)))), r#"p0 up to Some("p0")"#);
}

#[test]
fn an_unmatched_edge_is_lowered_whether_or_not_the_method_takes_it() {
    let mut graph = graph(|g, [x]| {
        let state = g.length(x);
        g.check(x, Some(state))
    });
    assert_eq!(Lister::outputs(&graph), r#"p0 in Some("Length(p0)")"#);
    graph.outputs = vec![graph.neg(graph.last())];
    assert_eq!(Lister::code(&graph), ["Length(p0)", "checked -p0"]);
}

#[test]
fn the_inputs_of_a_typed_leaf_are_lowered_and_can_be_taken() {
    let graph = graph(|g, [x, y]| {
        let target = g.length(x);
        let call = g.call(target, vec![y, x]);
        g.view(call)
    });
    assert_eq!(Lister::code(&graph), ["Length(p0)", "view of p1 p0"]);
}

#[test]
fn a_rule_is_chosen_only_if_it_returns_every_needed_result() {
    let mut graph = graph(|g, [x, y]| g.div_rem(x, y));
    assert_eq!(Lister::outputs(&graph), "quotient alone");
    graph.outputs.insert(0, graph.last().second());
    assert_eq!(Lister::outputs(&graph), "remainder; quotient");
}
