//! Draws small rule sets from a pool, and compares the findings with what selection does on every
//! small graph.

use std::collections::BTreeSet;

use match_runtime::__private::{Declaration, Declared, Entry, build, registered};
use match_runtime::{FindingKind, NodeType, RuleSet, Strategy, match_pattern};

use crate::ir::*;

// Rules whose names start with `plain` use only what the check claims to decide completely.
partial_backend! { Pool;
    plain_any(x: Reg, y: Reg) -> Reg = ("(Add x y)");
    plain_leaf() -> Reg = ("Add");
    plain_sub(x: Reg, y: Reg) -> Reg = ("(Sub x y)");
    plain_group(x: Reg, y: Reg) -> Reg = ("(Alu x y)");
    plain_right(x: Reg) -> Reg = ("(Add|Sub x Const)");
    plain_left(x: Reg) -> Reg = ("(Alu Const x)");
    plain_zero(x: Reg) -> Reg = ("(Add x Const{value: 0})");
    plain_positive(x: Reg) -> Reg = ("(Alu x Const{value: 1..})");
    plain_low(x: Reg) -> Reg = ("(Alu x Const{value: ..=1})");
    plain_constants() -> Reg = ("(Add Const Const{value: 1 | 2})");
    plain_madd(a: Reg, b: Reg, c: Reg) -> Reg = ("(Add (Mul a b) c)");
    plain_msub(a: Reg, b: Reg, c: Reg) -> Reg = ("(Alu c (Mul a b))");
    plain_scaled(a: Reg, c: Reg) -> Reg = ("(Add c (Mul Const a))");
    plain_product_and_constant() -> Reg = ("(Add Mul Const)");
    plain_products() -> Reg = ("(Add Mul Mul)");
    plain_negated(x: Reg, y: Reg) -> Reg = ("(Add (Neg x) y)");
    plain_unary(y: Reg) -> Reg = ("(Alu Neg|Load y)");
    plain_signed(y: Reg) -> Reg = ("(Add Load{signed: true} y)");
    plain_unsigned(y: Reg) -> Reg = ("(Add Load{signed: false} y)");
    plain_guarded(x: Reg, y: Reg) -> Reg = ("(Alu x y)", when = x.id() == 0 && y.id() == 1);
    double(x: Reg) -> Reg = ("(Alu x x)");
    square(a: Reg, c: Reg) -> Reg = ("(Add (Mul a a) c)");
    factor(a: Reg, b: Reg) -> Reg = ("(Add (Mul a b) a)");
    twice() -> Reg = ("(Add Mul=m m)");
    same_load() -> Reg = ("(Add Load=l l)");
    two_loads() -> Reg = ("(Add Load Load)");
    beneath() -> Reg = ("(Add Mul=m (Neg m))");
    apart(x: Reg) -> Reg = ("(Add Mul (Neg x))");
    takes_covered(m: Reg) -> Reg = ("(Add Mul=m _)");
    discards() -> () = ("(Add x y)");
    memory_operand(x: Reg, y: Memory) -> Reg = ("(Alu x y)");
    memory_and_constant(y: Memory) -> Reg = ("(Add Const y)");
    memory_twice(y: Memory) -> Reg = ("(Add y y)");
    address_operand(x: Reg, y: Address) -> Reg = ("(Add x y)");
    product_and_address(y: Address) -> Reg = ("(Add Mul y)");
    load_edge(y: Reg, l_at: Address) -> Reg = ("(Add Load=l y)");
    convert(x: Memory) -> Reg = ("x");
    operand_load(at: Reg) -> Memory = ("(Load at)");
    operand_signed() -> Memory = ("Load{signed: true}");
    operand_spill(x: Address) -> Memory = ("x");
    operand_base(x: Reg) -> Address = ("x");
    operand_index(a: Reg, b: Reg) -> Address = ("(Mul a b)");
    operand_scale(a: Reg) -> Address = ("(Mul a Const)");
    operand_load_times() -> Address = ("(Mul Load _)");
    operand_load_squared() -> Address = ("(Mul Load=l l)");
    operand_for_add(consumer: &AddNode) -> Address = ("Mul|Const");
    form_either(x: Reg) -> Reg = ("(Add (Neg|Load | (Mul _ Const)) x)");
    form_either_root(x: Reg) -> Reg = ("((Add x Const) | (Sub x Mul))");
    form_optional(x: Reg, y: Reg) -> Reg = ("(Add (Neg? x) y)");
    form_named(x: Reg, y: Reg) -> Reg = ("(Alu (@product x) y)");
    form_named_with_guard(x: Reg) -> Reg = ("(Add @odd x)");
    form_binding(x: Reg, value: i64) -> Reg = ("(Add x Const{value})");
    form_look(x: Reg, y: Reg) -> Reg = ("(Add &Mul=x y)");
    form_look_beneath(a: Reg, c: Reg) -> Reg = ("(Alu &(Mul a _) c)");
    form_look_at_a_load(y: Reg) -> Reg = ("(Add &Load y)");
    form_look_and_cover(x: Reg) -> Reg = ("(Add (Neg x) &Neg|Mul)");
    form_look_for_an_operand(a: Memory) -> Reg = ("(Add &(Mul a _) _)");
    compare(x: Reg, y: Reg) -> Reg = ("(Cmp x y)");
    compare_right(x: Reg) -> Reg = ("(Cmp x Const)");
    compare_left(x: Reg) -> Reg = ("(Cmp Const x)");
    compare_less(x: Reg, y: Reg) -> Reg = ("(Cmp{cond: Cond::Less} x y)");
    compare_less_leaf() -> Reg = ("Cmp{cond: Cond::Less}");
    compare_carry(x: Reg) -> Reg = ("(Cmp{cond: Cond::Carry} x Const)");
    compare_negated(x: Reg, y: Reg) -> Reg = ("(Cmp (Neg x) y)");
}

#[match_pattern("(Mul x _)", inputs(x))]
fn product(_: &Graph) {}

#[match_pattern("Const{value}", when = value % 2 != 0)]
fn odd(_: &Graph) {}

/// A rule of the pool, with options of its own.
#[derive(Clone, Copy)]
struct Drawn {
    entry: &'static Entry<<Pool as Declared>::Body>,
    priority: i32,
    duplicate: bool,
    cost: Option<u32>,
    line: u32,
}

fn rule_set(drawn: &[Drawn]) -> RuleSet<Pool> {
    let entries = drawn.iter().map(|&Drawn { entry, priority, duplicate, cost, line }| {
        let declaration =
            Declaration { priority, duplicate, cost, line, origin: None, ..*entry.declaration };
        Entry { declaration: Box::leak(Box::new(declaration)), ..*entry }
    });
    build(entries.collect()).unwrap()
}

/// Appends one of the inputs that a root can have. `other` is the root's other input.
fn input(graph: &mut Graph, shape: usize, other: Id) -> Id {
    let op = match shape {
        0 | 1 => return shape,
        2 => return other,
        3..=6 => Op::Const { value: shape as i64 - 4 },
        7 => Op::Mul(0, 1),
        8 => Op::Mul(0, 0),
        9 => Op::Mul(graph.push(Op::Const { value: 1 }), 0),
        10 => Op::Mul(other, other),
        11 => Op::Mul(other, 1),
        12 => Op::Neg(other),
        13 => Op::Neg(0),
        14 | 15 => Op::Load { at: 0, signed: shape == 14 },
        16 => Op::Load { at: graph.push(Op::Mul(0, 1)), signed: true },
        _ => {
            let load = graph.push(Op::Load { at: 0, signed: true });
            Op::Mul(load, load)
        }
    };
    graph.push(op)
}

/// Each root over each pair of inputs, each of which may also be an output.
fn graphs(roots: &[fn(Id, Id) -> Op]) -> Vec<Graph> {
    let mut graphs = Vec::new();
    for (first, second) in (0..18).flat_map(|first| (0..18).map(move |second| (first, second))) {
        let mut graph = Graph::default();
        let x = input(&mut graph, first, 0);
        let y = input(&mut graph, second, x);
        let ops = roots.iter().flat_map(|root| [root(x, y), root(y, x)]);
        for (op, shared) in ops.flat_map(|op| [0, x, y].map(|shared| (op.clone(), shared))) {
            let mut graph = graph.clone();
            graph.outputs = vec![graph.push(op), shared];
            graph.outputs.retain(|&id| {
                !matches!(
                    id.checked_sub(2).map(|at| &graph.nodes[at]),
                    None | Some(Op::Const { .. })
                )
            });
            graphs.push(graph);
        }
    }
    graphs.sort_by_cached_key(|graph| format!("{graph:?}"));
    graphs.dedup_by(|a, b| (&a.nodes, &a.outputs) == (&b.nodes, &b.outputs));
    graphs
}

/// The methods that fire on each graph.
fn fired(drawn: &[Drawn], graphs: &[Graph]) -> Vec<BTreeSet<&'static str>> {
    let rules = rule_set(drawn);
    let methods = |graph| {
        let cover = rules.select(graph, &Pool).unwrap();
        cover.matches().map(|found| found.rule().method()).collect()
    };
    graphs.iter().map(methods).collect()
}

/// Whether some graph goes from `winner` to `loser` when the loser moves to the top of the source.
fn order_decides(drawn: &[Drawn], graphs: &[Graph], winner: Option<&str>, loser: &str) -> bool {
    let mut moved = drawn.to_vec();
    moved.iter_mut().filter(|rule| method(rule) == loser).for_each(|rule| rule.line = 0);
    let is_winner = |name: &&str| winner.map_or(*name != "plain_guarded", |winner| *name == winner);
    fired(drawn, graphs).iter().zip(fired(&moved, graphs)).any(|(before, after)| {
        before.iter().any(is_winner) && !before.contains(loser) && after.contains(loser)
    })
}

fn method(rule: &Drawn) -> &'static str {
    rule.entry.declaration.method
}

fn draw(sets: u64, is_in_pool: fn(&str) -> bool) -> impl Iterator<Item = Vec<Drawn>> {
    let mut pool = Vec::from_iter(&*registered::<Pool>().unwrap().leak());
    pool.retain(|entry| is_in_pool(entry.declaration.method));
    (0..sets).map(move |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        random.shuffle(&mut pool);
        let drawn = (1..=random.u32(3..7)).zip(&pool).map(|(line, &entry)| Drawn {
            entry,
            priority: i32::from(random.u8(..4) == 0),
            duplicate: random.u8(..4) == 0,
            cost: Some(random.u32(1..3)),
            line,
        });
        drawn.collect()
    })
}

/// Checks `sets` rule sets, and returns how many rules were shadowed and how many ambiguous.
fn compare(
    sets: u64,
    graphs: &[Graph],
    is_in_pool: fn(&str) -> bool,
    is_complete: bool,
) -> [u32; 2] {
    let mut counts = [0; 2];
    for (seed, drawn) in draw(sets, is_in_pool).enumerate() {
        let (rules, fired) = (rule_set(&drawn), fired(&drawn, graphs));
        let findings = rules.check();
        for name in drawn.iter().map(method) {
            let context = || format!("seed {seed}, `{name}` in\n{rules}\n{findings}");
            let fires = fired.iter().any(|methods| methods.contains(name));
            let finding = |kind, place: usize| {
                findings.iter().find(|f| f.kind() == kind && f.rules()[place].method() == name)
            };
            if finding(FindingKind::Shadowed, 0).is_some() {
                assert!(!fires, "fires after all: {}", context());
                counts[0] += 1;
            } else if let Some(finding) = finding(FindingKind::Ambiguous, 1) {
                let winner = Some(finding.rules()[0].method());
                // An operand rule fires only if the set happens to have a consumer for it.
                let is_tie =
                    name.starts_with("operand") || order_decides(&drawn, graphs, winner, name);
                assert!(is_tie, "no tie: {}", context());
                counts[1] += 1;
            } else if is_complete && name != "plain_guarded" {
                assert!(fires, "never fires: {}", context());
                assert!(!order_decides(&drawn, graphs, None, name), "ties: {}", context());
            }
        }
    }
    counts
}

/// `CHECK_SETS` asks for a longer run.
fn sets(default: u64) -> u64 {
    std::env::var("CHECK_SETS").map_or(default, |sets| sets.parse().unwrap())
}

#[test]
fn findings_on_plain_patterns_are_exactly_what_selection_does() {
    let counts =
        compare(sets(12), &graphs(&[Op::Add, Op::Sub]), |name| name.starts_with("plain"), true);
    assert!(counts.iter().all(|&count| count >= 3), "{counts:?}");
}

#[test]
fn findings_on_names_and_operands_are_true() {
    let graphs = graphs(&[Op::Add, Op::Sub]);
    let is_in_pool = |name: &str| {
        ["plain_any", "plain_madd", "plain_right", "plain_unary"].contains(&name)
            || !(name.starts_with("compare")
                || name.starts_with("plain")
                || name.starts_with("form"))
    };
    let counts = compare(sets(40), &graphs, is_in_pool, false);
    assert!(counts.iter().all(|&count| count >= 3), "{counts:?}");
}

#[test]
fn findings_on_expansions_and_looks_are_true() {
    let is_in_pool = |name: &str| {
        name.starts_with("form")
            || ["plain_any", "plain_madd", "plain_right", "plain_unary", "operand_load"]
                .contains(&name)
    };
    let counts = compare(sets(30), &graphs(&[Op::Add, Op::Sub]), is_in_pool, false);
    assert!(counts.iter().all(|&count| count >= 3), "{counts:?}");
}

#[test]
fn findings_on_mirrored_nodes_are_true() {
    let graphs = graphs(&[
        |x, y| Op::Cmp { cond: Cond::Less, x, y },
        |x, y| Op::Cmp { cond: Cond::Greater, x, y },
        |x, y| Op::Cmp { cond: Cond::Carry, x, y },
    ]);
    let counts = compare(sets(24), &graphs, |name| name.starts_with("compare"), false);
    assert!(counts.iter().all(|&count| count >= 3), "{counts:?}");
}

#[test]
fn no_rule_that_is_called_shadowed_is_in_a_cheapest_cover() {
    let (graphs, mut count) = (graphs(&[Op::Add, Op::Sub]), 0);
    for drawn in draw(sets(120), |name| !name.starts_with("compare")) {
        let rules = rule_set(&drawn).with_strategy(Strategy::Cheapest);
        let findings = rules.check().allow(|finding| finding.kind() != FindingKind::Shadowed);
        for finding in &findings {
            for graph in &graphs {
                let cover = rules.select(graph, &Pool).unwrap();
                let fires =
                    cover.matches().any(|found| found.rule().index() == finding.rules()[0].index());
                assert!(!fires, "{finding}\n{rules}\n{graph:?}");
            }
        }
        count += findings.len();
    }
    assert!(count >= 3, "{count}");
}

#[test]
fn a_type_lacks_an_unconditional_rule_exactly_if_some_graph_needs_the_fallback() {
    let (graphs, mut counts) = (graphs(&[Op::Sub]), [0; 2]);
    for drawn in draw(sets(40), |name| !name.starts_with("compare")) {
        let rules = rule_set(&drawn);
        let findings = rules.check().with_classes(SubNode::classes());
        let is_reported = findings.iter().any(|finding| finding.class().is_some());
        let falls_back = graphs.iter().any(|graph| {
            rules.select(graph, &Pool).unwrap().fallbacks().any(|node| node == graph.outputs[0])
        });
        assert_eq!(is_reported, falls_back, "{rules}\n{findings}");
        counts[usize::from(is_reported)] += 1;
    }
    assert!(counts.iter().all(|&count| count >= 3), "{counts:?}");
}
