use fastrand::Rng;
use graph_ir::nodes::*;
use graph_ir::{Builder, Graph, NodeId, ProblemKind, Type};

use crate::programs::program;

/// The problems of a graph whose first block has the parameters `%0: i32` and `%1: i64`.
fn problems(body: &str) -> Vec<String> {
    let graph = Graph::parse(&format!("graph v1 {{ ^0(%0: i32, %1: i64): {body} }}")).unwrap();
    let error = graph.verify().err();
    error.iter().flat_map(|error| error.problems()).map(ToString::to_string).collect()
}

#[test]
fn random_programs_verify() {
    for seed in 0..200 {
        assert_eq!(program(seed).verify(), Ok(()), "seed {seed}");
    }
}

#[test]
fn every_dangling_use_is_reported() {
    let mut g = Builder::new();
    let one = g.constant(1);
    let sum = g.add(one, one);
    let mut graph = g.finish([one, sum]).unwrap();
    graph.force_remove(one).unwrap();
    let error = graph.verify().unwrap_err();
    let found: Vec<_> = error.problems().iter().map(|p| (p.node, p.kind.clone())).collect();
    assert_eq!(found, [Some(sum), Some(sum), None].map(|node| (node, ProblemKind::Dangling(one))));
}

#[test]
fn cycles_are_told_from_mere_disorder() {
    let body = "%2 = Clz(%3, ty: i32)  %3 = Clz(%2, ty: i32)  %4 = Clz(%4, ty: i32)
        %5 = Clz(%6, ty: i32)  %6 = Clz(%0, ty: i32)  %7 = Zeros() after [%8]  %8 = View(%7)";
    let expected = [
        "%2: is on a cycle through %3",
        "%4: is on a cycle through %4",
        "%5: needs %6, which comes later: move the node or its block",
        "%7: is on a cycle through %8",
    ];
    assert_eq!(problems(body), expected);
}

#[test]
fn terminators_and_block_arguments_are_checked() {
    let body = "%2 = Branch(%0, [], [%1], then_block: ^1, else_block: ^1)
        ^1(%3: i32): %4 = Return([%3])  %5 = Zeros()
        ^2: %6 = Return([])
        ^3:";
    let expected = [
        "%2: gives 0 value(s) to the parameters of ^1, not 1",
        "%2: gives %1, an i64, to the parameters of ^1 where an i32 belongs",
        "%5: block ^1 does not end in a terminator",
        "%4: is a terminator, but not the last node of its block",
        "%6: gives 0 value(s) to the results of region 0, not 1",
        "the graph: block ^3 does not end in a terminator",
    ];
    assert_eq!(problems(body), expected);
}

#[test]
fn regions_are_closed_and_match_their_owner() {
    let body = "%6 = If(%0, [%0], results: [i32])
            then_region { ^1: %2 = Clz(%0, ty: i32)  %3 = Jump([%2, %2], target: ^0) }
            else_region { ^2(%4: i32, %5: i32): yield [%4, %5] }
        %7 = Invoke([], results: []) body { }
        yield [%4]";
    let expected = [
        "%6: gives 1 value(s) to the parameters of region 1, not 0",
        "%6: gives 1 value(s) to the parameters of region 2, not 2",
        "%2: needs %0 of another region: values enter a region only as parameters",
        "%3: goes to ^0, which is not a block of its region",
        "%6: gives 2 value(s) to the results of region 2, not 1",
        "%7: region 3 has no block",
        "the graph: needs %4 of another region: values enter a region only as parameters",
    ];
    assert_eq!(problems(body), expected);
}

#[test]
fn operands_of_ready_nodes_are_checked() {
    let body = "%2 = Add(%0, %1, ty: i32)  %3 = FAdd(%0, %0, ty: i32)
        %4 = Store(%0, %1, ty: i64, width: W8, offset: 0)  %5 = Clz(%4, ty: i64)";
    let expected = [
        "%2: gives %1, an i64, to its inputs where an i32 belongs",
        "%3: is not defined for i32",
        "%5: uses %4, which has no result",
    ];
    assert_eq!(problems(body), expected);
}

#[test]
fn a_block_that_was_never_entered_is_no_target() {
    let mut g = Builder::new();
    let forgotten = g.block([]);
    g.jump(forgotten, []);
    let error = g.finish([]).unwrap().verify().unwrap_err();
    assert_eq!(error.problems()[0].kind, ProblemKind::UnknownTarget(forgotten));
}

/// Whether a path from block 0 reaches `target` without passing `avoided`.
fn reaches(successors: &[Vec<usize>], avoided: usize, target: usize) -> bool {
    let (mut is_seen, mut pending) = (vec![false; successors.len()], vec![0]);
    while let Some(block) = pending.pop() {
        if block != avoided && !std::mem::replace(&mut is_seen[block], true) {
            pending.extend(&successors[block]);
        }
    }
    is_seen[target]
}

#[test]
fn dominance_agrees_with_brute_force() {
    for seed in 0..400 {
        let (mut rng, mut g) = (Rng::with_seed(seed), Builder::new());
        let count = rng.usize(1..14);
        let mut targets = || (0..rng.usize(1..4)).map(|_| rng.usize(..count)).collect();
        let successors: Vec<Vec<usize>> = (0..count).map(|_| targets()).collect();
        let mut blocks = vec![g.current_block()];
        blocks.extend((1..count).map(|_| g.block([])));
        let mut constant_in = |&block| {
            g.switch_to(block);
            g.constant(0)
        };
        let values: Vec<NodeId> = blocks.iter().map(&mut constant_in).collect();
        let mut expected = Vec::new();
        for user in 0..count {
            g.switch_to(blocks[user]);
            let call =
                g.push(CallNode { function: 0, args: values.clone(), results: vec![Type::I32] });
            let cases: Vec<_> = successors[user].iter().map(|&to| blocks[to]).collect();
            g.push(SwitchNode { index: call, args: Vec::new(), default: cases[0], cases });
            let undominated = (0..count).filter(|&home| reaches(&successors, home, user));
            expected.extend(
                undominated.map(|home| (Some(call), ProblemKind::NotDominated(values[home]))),
            );
        }
        let error = g.finish([]).unwrap().verify().err();
        let found =
            error.iter().flat_map(|error| error.problems()).map(|p| (p.node, p.kind.clone()));
        let found: Vec<_> =
            found.filter(|(_, kind)| !matches!(kind, ProblemKind::OutOfOrder(_))).collect();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn constants_callees_conditions_and_extensions_are_checked() {
    let body = "%2 = Const(ty: i32, value: 0xffffffff)  %3 = Const(ty: i32, value: -1)
        %4 = Extend(%0, ty: i64, from: W64, signed: true)
        %5 = Bitcast(%1, ty: f64)  %6 = CallIndirect(%5, [], results: [])
        %9 = While([%5], results: [f64])
            condition { ^1(%7: f64): yield [%7] } body { ^2(%8: f64): yield [%8] }";
    let expected = [
        "%2: holds 4294967295, which is not a sign-extended i32: `ConstNode::new` makes one",
        "%4: gives %0, an i32, to its inputs where an i64 belongs",
        "%6: gives %5, an f64, to its inputs where an i32 belongs",
        "%9: gives %7, an f64, to the results of region 1 where an i32 belongs",
    ];
    assert_eq!(problems(body), expected);
}
