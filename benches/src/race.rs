//! Measures time and memory, and prints the lines that report them.

use std::hint::black_box;
use std::time::{Duration, Instant};

use plain_ir::ir::Function;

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

pub fn nodes(functions: &[Function]) -> usize {
    functions.iter().map(Function::node_count).sum()
}

/// Prints both times for each node, and then ours over the peer's.
pub fn report(job: &str, peer: &str, rules: usize, functions: &[Function], times: [f64; 2]) {
    let [ours, theirs] = times.map(|seconds| seconds * 1e9 / nodes(functions) as f64);
    println!("time job={job} peer={peer} rules={rules} ours={ours:.1} theirs={theirs:.1} ns/node");
    let ratio = ours / theirs;
    println!(
        "ratio job={job} peer={peer} rules={rules} {ratio:.*}",
        if ratio < 0.1 { 3 } else { 2 }
    );
}
