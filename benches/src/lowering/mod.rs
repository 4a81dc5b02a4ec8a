//! The whole of `RuleSet::lower`, beside peers that emit the same instructions.

mod by_hand;

use std::hint::black_box;

use anyhow::{Result, ensure};
use match_runtime::Strategy;
use plain_ir::Selector;
use plain_ir::ir::Function;

use crate::race::{race, report, time};
use by_hand::ByHand;

/// A selector by its name. `build` makes one that has no buffers yet.
#[derive(Clone, Copy)]
pub struct Contender {
    pub name: &'static str,
    pub rules: usize,
    pub build: fn() -> Box<dyn Selector>,
}

/// A rule set of ours, and the peers that hold the same rules.
struct Set {
    ours: Contender,
    fired: fn(&[Function]) -> usize,
    peers: &'static [Contender],
}

const HAND: Contender = Contender { name: "hand", rules: 30, build: || Box::<ByHand>::default() };

const CHEAPEST: Contender = Contender {
    name: "cheapest",
    rules: 30,
    build: || {
        let rules = rules_30::ByRules::fresh().rules.with_strategy(Strategy::Cheapest);
        Box::new(rules_30::ByRules::new(rules))
    },
};

macro_rules! set {
    ($rules:literal, $ours:ident, $peers:expr) => {
        Set {
            ours: Contender {
                name: "ours",
                rules: $rules,
                build: || Box::new($ours::ByRules::fresh()),
            },
            fired: |functions| $ours::ByRules::fresh().fired(functions),
            peers: $peers,
        }
    };
}

#[cfg(feature = "isle")]
const fn isle<S: Selector + Default + 'static>(rules: usize) -> Contender {
    Contender { name: "isle", rules, build: || Box::<S>::default() }
}

const SETS: &[Set] = &[
    set!(
        30,
        rules_30,
        &[
            HAND,
            #[cfg(feature = "isle")]
            isle::<isle_30::ByIsle>(30),
        ]
    ),
    #[cfg(feature = "medium")]
    set!(300, rules_300, &[isle::<isle_300::ByIsle>(300)]),
    #[cfg(feature = "large")]
    set!(3000, rules_3000, &[isle::<isle_3000::ByIsle>(3000)]),
];

pub fn contenders() -> impl Iterator<Item = Contender> {
    SETS.iter().flat_map(|set| [&set.ours].into_iter().chain(set.peers)).copied().chain([CHEAPEST])
}

pub fn run(functions: &[Function], rounds: usize) -> Result<()> {
    for Set { ours, fired, peers } in SETS {
        let emitted = instructions(ours, functions);
        println!("set rules={} fired={} instructions={emitted}", ours.rules, fired(functions));
        for peer in *peers {
            check(ours, peer, functions)?;
            warm("lower", ours, peer, functions, rounds);
            first(ours, peer, functions, rounds.div_ceil(4));
        }
    }
    println!("set rules=30 strategy=cheapest instructions={}", instructions(&CHEAPEST, functions));
    warm("cheapest", &CHEAPEST, &Contender { name: "greedy", ..SETS[0].ours }, functions, rounds);
    Ok(())
}

pub fn lower_all(selector: &mut dyn Selector, functions: &[Function]) {
    for function in functions {
        black_box(selector.lower(function));
    }
}

fn instructions(contender: &Contender, functions: &[Function]) -> usize {
    let mut selector = (contender.build)();
    functions.iter().map(|function| selector.lower(function).len()).sum()
}

fn check(ours: &Contender, peer: &Contender, functions: &[Function]) -> Result<()> {
    let (mut our_selector, mut their_selector) = ((ours.build)(), (peer.build)());
    for (number, function) in functions.iter().enumerate() {
        let (our_code, their_code) = (our_selector.lower(function), their_selector.lower(function));
        ensure!(
            our_code == their_code,
            "with {} rules, the peer `{}` emits other code for function {number}; \
             ours and its last differ in {:?}",
            peer.rules,
            peer.name,
            our_code.iter().rev().zip(their_code.iter().rev()).find(|(a, b)| a != b),
        );
    }
    Ok(())
}

fn warm(job: &str, ours: &Contender, peer: &Contender, functions: &[Function], rounds: usize) {
    let [a, b] = &mut [ours, peer].map(|contender| {
        let mut selector = (contender.build)();
        lower_all(&mut *selector, functions);
        move || time(|| lower_all(&mut *selector, functions))
    });
    report(job, peer.name, peer.rules, functions, race(rounds, [a, b]));
}

fn first(ours: &Contender, peer: &Contender, functions: &[Function], rounds: usize) {
    let [a, b] =
        &mut [ours, peer].map(|contender| move || time(|| first_pass(contender, functions)));
    report("first-lower", peer.name, peer.rules, functions, race(rounds, [a, b]));
}

/// Builds a selector and lowers all functions once. The caller drops it, outside the timing.
pub fn first_pass(contender: &Contender, functions: &[Function]) -> Box<dyn Selector> {
    let mut selector = (contender.build)();
    lower_all(&mut *selector, functions);
    selector
}
