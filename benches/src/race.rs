//! Measures time and memory, and prints the lines that report them.

use std::hint::black_box;
use std::time::{Duration, Instant};

use match_runtime::{__private as internal, Backend, RuleSet};

/// Runs once and gives the time that counts, so that it can leave its set-up out.
pub type Contender<'a> = &'a mut dyn FnMut() -> Duration;

/// The time of `work`, without dropping its result or counting allocations.
pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let mut elapsed = Duration::ZERO;
    allocation_counter::opt_out(|| {
        let start = Instant::now();
        let _result = black_box(work());
        elapsed = start.elapsed();
    });
    elapsed
}

/// The most bytes of heap that `work` holds at once. It must not call [`time`].
pub fn peak_memory<T>(work: impl FnOnce() -> T) -> f64 {
    allocation_counter::measure(|| drop(black_box(work()))).bytes_max as f64
}

/// The rule set of `B` with no state built yet, and at most `budget` words for its states.
pub fn fresh<B: Backend>(budget: Option<usize>) -> RuleSet<B> {
    let built = internal::registered::<B>().and_then(|entries| internal::build(entries, budget));
    built.expect("the benchmark's rules are sound")
}

/// The least time of each contender, in seconds. They take turns, and each round starts with the
/// next one, so that a change in the machine's speed meets all alike.
pub fn race<const N: usize>(rounds: usize, contenders: [Contender<'_>; N]) -> [f64; N] {
    let mut best = [f64::INFINITY; N];
    for round in 0..rounds {
        for index in (round..round + N).map(|turn| turn % N) {
            best[index] = best[index].min(contenders[index]().as_secs_f64());
        }
    }
    best
}

/// Prints both times for each node, and then ours over the peer's.
pub fn report(peer: &str, subject: &str, nodes: usize, [ours, theirs]: [f64; 2]) {
    let per_node = |seconds: f64| seconds * 1e9 / nodes as f64;
    println!(
        "time peer={peer} {subject} ours={:.1} theirs={:.1} ns/node",
        per_node(ours),
        per_node(theirs)
    );
    let ratio = ours / theirs;
    println!("ratio peer={peer} {subject} {ratio:.*}", if ratio < 0.1 { 4 } else { 2 });
}
