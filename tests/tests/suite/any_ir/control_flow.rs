//! Phis, frame states, memory tokens and loops.

use std::convert::Infallible;

use match_runtime::{Backend, IrError, LowerError, Patch, match_backend, match_rule, match_rules};
use match_tests::ssa::Op::*;
use match_tests::ssa::*;

use crate::support::{Logging, backend};

#[derive(Default)]
struct Printer(Vec<String>);

impl Logging for Printer {
    fn lines(&mut self) -> &mut Vec<String> {
        &mut self.0
    }
}

#[match_backend]
impl Backend for Printer {
    type Ir = Function;
    type Value = String;

    fn phi_value(&mut self, _: &Function, phi: Id) -> Option<String> {
        Some(format!("v{phi}"))
    }

    fn phi_moves(
        &mut self,
        _: &Function,
        from: usize,
        to: usize,
        moves: &[(String, String)],
    ) -> Result<(), Infallible> {
        let moves = moves.iter().map(|(phi, value)| format!("{phi} = {value}"));
        self.emit(format!("{from} -> {to}: {}", Vec::from_iter(moves).join(", ")));
        Ok(())
    }

    fn late_values(&mut self, _: &Function, node: Id, values: &[String]) -> Result<(), Infallible> {
        self.emit(format!("state of {node}: {}", values.join(", ")));
        Ok(())
    }

    fn fallback(
        &mut self,
        f: &Function,
        id: Id,
        inputs: &[String],
    ) -> Result<Vec<String>, Infallible> {
        self.emit_node(f, id, inputs);
        Ok(vec![format!("v{id}")])
    }
}

#[match_rules]
impl Printer {
    #[match_rule("(Add (Mul a b) c)")]
    fn madd(&mut self, root_id: Id, a: String, b: String, c: String) -> String {
        self.emit(format!("madd({a}, {b}, {c})"));
        format!("v{root_id}")
    }

    #[match_rule("(Add (Load p) x)")]
    fn add_memory(&mut self, root_id: Id, p: String, x: String) -> String {
        self.emit(format!("add_memory({p}, {x})"));
        format!("v{root_id}")
    }

    #[match_rule("(Store p (Add (Load p) x))")]
    fn add_to_memory(&mut self, p: String, x: String) {
        self.emit(format!("add_to_memory({p}, {x})"));
    }

    #[match_rule("(Load (Add p offset))", free)]
    fn load_indexed(&mut self, root_id: Id, p: String, offset: String) -> String {
        self.emit(format!("load_indexed({p}, {offset})"));
        format!("v{root_id}")
    }
}

fn phi(values: &[Id], from: &[usize]) -> Op {
    Phi { values: values.to_vec(), from: from.to_vec() }
}

/// Two inputs, a loop of one block, and a return of node 3.
fn in_a_loop(mut body: Vec<Op>) -> Function {
    body.push(Branch(0, 1, 2));
    Function::of([(0, vec![Input(0), Input(1), Jump(1)]), (1, body), (0, vec![Return(vec![3])])])
}

#[test]
fn two_phis_that_swap_are_moved_together() {
    let code = Printer::code(&in_a_loop(vec![phi(&[0, 4], &[0, 1]), phi(&[1, 3], &[0, 1])]));
    assert_eq!(
        code,
        ["0 -> 1: v3 = v0, v4 = v1", "1 -> 1: v3 = v4, v4 = v3", "Branch(v0)", "Return(v3)"]
    );
}

#[test]
fn what_only_feeds_a_back_edge_is_emitted_and_not_folded() {
    let code = Printer::code(&in_a_loop(vec![phi(&[0, 4], &[0, 1]), Mul(3, 1)]));
    assert_eq!(code[..3], ["0 -> 1: v3 = v0", "Mul(v3, v1)", "1 -> 1: v3 = v4"]);
}

#[test]
fn phis_that_only_feed_each_other_are_dead() {
    let body = vec![phi(&[0, 0], &[0, 1]), phi(&[1, 6], &[0, 1]), phi(&[1, 4], &[0, 1]), Mul(5, 5)];
    let code = Printer::code(&in_a_loop(body));
    assert_eq!(code, ["0 -> 1: v3 = v0", "1 -> 1: v3 = v0", "Branch(v0)", "Return(v3)"]);
}

fn error_of(function: &Function) -> IrError<Id> {
    match Printer::rules().unwrap().lower(function, &mut Printer::default()) {
        Err(LowerError::Graph(error)) => error,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_wrong_phi_is_an_error_that_names_it() {
    let error =
        |values: &[Id], from: &[usize]| error_of(&in_a_loop(vec![phi(values, from), Mul(3, 3)]));
    assert!(matches!(error(&[0, 4], &[0]), IrError::NoPredecessor { phi: 3, index: 1, .. }));
    assert!(matches!(error(&[0, 4], &[0, 7]), IrError::NoPredecessor { phi: 3, index: 1, .. }));
    assert!(matches!(error(&[4, 0], &[0, 1]), IrError::NotAvailable { phi: 3, value: 4, .. }));
    assert!(matches!(error(&[0, 1], &[0, 0]), IrError::TwoIncomingValues { phi: 3, block: 0, .. }));
    assert!(matches!(error(&[0, 99], &[0, 1]), IrError::UseBeforeDefinition { user: 3, .. }));
    assert_eq!(error(&[0, 2], &[0, 1]), IrError::NoSuchResult(2));
}

#[test]
fn a_use_before_its_definition_points_to_phi_and_late() {
    let message = error_of(&in_a_loop(vec![Add(0, 4), Mul(3, 1)])).to_string();
    assert!(
        message.starts_with("3 uses 4") && message.contains("`phi`") && message.contains("`late`")
    );
}

backend!(Unprepared, Function);

#[match_rule("Const")]
fn constant(_: &mut Unprepared) -> String {
    String::new()
}

#[test]
fn a_backend_without_the_method_for_a_phi_or_a_late_edge_is_told_so() {
    for (op, method) in
        [(phi(&[0, 1], &[0, 1]), "phi_moves"), (Call { x: 0, state: vec![3] }, "late_values")]
    {
        let result =
            Unprepared::rules().unwrap().lower(&in_a_loop(vec![op]), &mut Unprepared::default());
        let message = result.unwrap_err().to_string();
        assert!(message.starts_with(&format!("3 needs `Backend::{method}`")), "{message}");
    }
}

#[test]
fn a_state_reaches_the_backend_once_its_values_exist() {
    let ops =
        vec![Input(0), Call { x: 0, state: vec![1, 2] }, Mul(1, 1), Add(2, 0), Return(vec![3])];
    let code = Printer::code(&Function::of([(0, ops)]));
    assert_eq!(
        code,
        ["Call(v0)", "Mul(v1, v1)", "state of 1: v1, v2", "Add(v2, v0)", "Return(v3)"]
    );
}

fn with_memory(ops: impl IntoIterator<Item = Op>) -> Vec<String> {
    Printer::code(&Function::of([(
        0,
        [Input(0), Input(1), Start].into_iter().chain(ops).collect(),
    )]))
}

#[test]
fn a_memory_token_blocks_no_fold() {
    let load = || Load { p: 0, memory: 2 };
    let code = with_memory([load(), Add(1, 3), Store { p: 1, v: 4, memory: 3 }]);
    assert_eq!(code, ["add_memory(v0, v1)", "Store(v1, v4)"]);
    for memory in [2, 3] {
        let code = with_memory([load(), Add(1, 3), Store { p: 0, v: 4, memory }]);
        assert_eq!(code, ["add_to_memory(v0, v1)"]);
    }
}

#[test]
fn a_load_does_not_sink_past_a_node_that_takes_its_token() {
    let loads = [Load { p: 0, memory: 2 }, Load { p: 1, memory: 3 }];
    let code = with_memory(loads.into_iter().chain([Add(1, 3), Return(vec![4, 5])]));
    assert_eq!(code, ["Load(v0)", "Load(v1)", "Add(v1, v3)", "Return(v4, v5)"]);
}

/// `before` is node 3, and `inside` is node 5, in a loop.
fn across_a_loop(before: Op, inside: Op) -> Function {
    let entry = vec![Input(0), Input(1), Start, before, Jump(1)];
    Function::of([(0, entry), (1, vec![inside, Branch(5, 1, 2)]), (0, vec![Return(vec![])])])
}

fn first_line(function: &Function, heeds_loops: bool) -> String {
    let (rules, mut printer) = (Printer::rules().unwrap(), Printer::default());
    rules.with_loop_depths(heeds_loops).lower(function, &mut printer).unwrap();
    printer.0.remove(0)
}

#[test]
fn with_the_option_a_product_stays_out_of_a_loop_and_an_address_still_folds() {
    let product = across_a_loop(Mul(0, 1), Add(3, 0));
    assert_eq!(
        [false, true].map(|it| first_line(&product, it)),
        ["madd(v0, v1, v0)", "Mul(v0, v1)"]
    );
    assert_eq!(
        first_line(&across_a_loop(Add(0, 1), Load { p: 3, memory: 2 }), true),
        "load_indexed(v0, v1)"
    );

    let why =
        Printer::rules().unwrap().with_loop_depths(true).explain(&product, &Printer::default(), 5);
    let why = why.unwrap().to_string();
    assert!(why.contains("loop") && why.contains("`free`"), "{why}");
}

struct OnlyFused;

#[match_backend]
impl Backend for OnlyFused {
    type Ir = Function;
    type Value = ();
}

#[match_rule("Input|Jump|Branch|Return")]
#[match_rule("(Add (Mul _ _) _)")]
fn anything(_: &mut OnlyFused) -> [(); 1] {
    [()]
}

#[test]
fn a_node_that_nothing_else_covers_enters_a_loop() {
    let rules = OnlyFused::rules().unwrap().with_loop_depths(true);
    let function = across_a_loop(Mul(0, 1), Add(3, 0));
    let cover = rules.select(&function, &OnlyFused).unwrap();
    assert!(cover.matches().any(|found| found.nodes() == [5, 3]));
}

struct Rewrites;

#[match_backend]
impl Backend for Rewrites {
    type Ir = Function;
    type Value = Id;
}

#[match_rules]
impl Rewrites {
    #[match_rule("(Add (Mul a b) b)")]
    fn factor(&self, a: Id, b: Id, patch: &mut Patch<Function>) -> Id {
        let one = patch.add(Const(1));
        let sum = patch.add(Add(a, one));
        patch.add(Mul(sum, b))
    }

    #[match_rule("(Mul x Const{0: 1})")]
    fn identity(&self, x: Id) -> Id {
        x
    }
}

#[test]
fn rewrites_heed_loops_too() {
    let (rules, function) = (Rewrites::rules().unwrap(), across_a_loop(Mul(0, 1), Add(3, 0)));
    let factor = rules.iter().find(|rule| rule.method() == "factor").unwrap();
    for heeds_loops in [false, true] {
        let rules = rules.with_loop_depths(heeds_loops);
        let fired = rules.rewrite(&mut function.clone(), &mut Rewrites).unwrap();
        let once = rules.rewrite_once(&mut function.clone(), &mut Rewrites, 5, factor).unwrap();
        assert_eq!([fired.total() > 0, once], [!heeds_loops; 2]);
    }
}

#[test]
fn a_rewrite_redirects_back_edges_and_states_and_keeps_tokens() {
    let call = Call { x: 3, state: vec![4, 8] };
    let rest = [Start, Load { p: 0, memory: 5 }, Const(1), Mul(4, 7)];
    let mut function = in_a_loop([phi(&[0, 8], &[0, 1]), call].into_iter().chain(rest).collect());
    Rewrites::rules().unwrap().rewrite(&mut function, &mut Rewrites).unwrap();
    let expected =
        [phi(&[0, 4], &[0, 1]), Call { x: 3, state: vec![4, 4] }, Start, Load { p: 0, memory: 5 }];
    assert_eq!(function.live_ops()[2..6], expected.each_ref());
}
