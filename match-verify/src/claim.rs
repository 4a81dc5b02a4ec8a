//! The claim that two runs agree, and the search for inputs on which they do not.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::report::Difference;
use crate::sample;
use crate::solver::{Answer, Query, Solver};
use crate::state::{State, UNDEFINED};
use crate::term::{Dag, Op, Term, mask, signed, smt};

/// A finished run: its state and its results.
pub(crate) type Run<'t> = (State<'t>, Vec<Term<'t>>);

/// Terms are named by their numbers, and pairs are before and after.
pub(crate) struct Claim {
    dag: Dag,
    /// The nodes that matter, in order.
    nodes: Vec<usize>,
    assumed: u32,
    refuted: u32,
    traps: [u32; 2],
    results: [Vec<u32>; 2],
    variables: Vec<(String, [u32; 2])>,
    /// The last byte at each address that either run stores to.
    bytes: Vec<(u32, [u32; 2])>,
}

/// What a run starts from. Whatever is left out is zero.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assignment {
    inputs: BTreeMap<String, u128>,
    memory: BTreeMap<u128, u128>,
}

pub(crate) enum Tested {
    Agrees,
    /// No input met the assumptions.
    Vacuous,
    Differs(Assignment),
}

pub(crate) enum Solved {
    Proved,
    Differs(Assignment),
    /// With the reason.
    Open(String),
}

impl Claim {
    /// Takes the terms out of their store.
    pub fn new((old, old_results): &Run<'_>, (new, new_results): &Run<'_>, refines: bool) -> Self {
        let sides = [old, new];
        let widths = |results: &[Term<'_>]| Vec::from_iter(results.iter().map(|it| it.width()));
        let mut same_results = old.constant(1, widths(old_results) == widths(new_results));
        if same_results.value() == Some(1) {
            let pairs = old_results.iter().zip(new_results);
            same_results = pairs.fold(same_results, |all, (&old, &new)| all & old.equals(new));
        }
        let mut same = old.trap.equals(new.trap) & (!old.trap.is(0) | same_results);
        let mut compare = |[before, after]: [_; 2]| {
            same = same & Term::equals(before, after);
            [before.index, after.index]
        };
        let (mut variables, mut bytes) = (Vec::new(), Vec::new());
        for (name, value) in sides.iter().flat_map(|side| &side.variables) {
            variables.push((name.clone(), compare(sides.map(|it| it.get(name, value.width())))));
        }
        for address in sides.iter().flat_map(|side| &side.stores).map(|store| store.address) {
            if !bytes.iter().any(|&(other, _)| other == address.index) {
                bytes.push((address.index, compare(sides.map(|side| side.load(address, 1)))));
            }
        }
        variables.sort();
        variables.dedup();
        let assumed = if refines { old.assumed & !old.has_trapped(UNDEFINED) } else { old.assumed };
        let (refuted, traps) = ((assumed & !same).index, sides.map(|side| side.trap.index));
        let results: [Vec<u32>; 2] =
            [old_results, new_results].map(|it| it.iter().map(|term| term.index).collect());
        let dag = old.terms.take_dag();
        let mut roots = [&[refuted, assumed.index], &traps[..], &results[0], &results[1]].concat();
        roots.extend(variables.iter().flat_map(|(_, values)| *values));
        roots.extend(bytes.iter().flat_map(|&(address, [old, new])| [address, old, new]));
        let nodes = dag.reachable(roots);
        Self { dag, nodes, assumed: assumed.index, refuted, traps, results, variables, bytes }
    }

    /// Tries `rounds` sampled inputs.
    pub fn test(&self, rng: &mut Rng, rounds: usize) -> Tested {
        let (mut known, mut compared, mut inputs) = (Vec::new(), Vec::<u32>::new(), Vec::new());
        for node in self.nodes.iter().map(|&index| &self.dag.nodes[index]) {
            match node.op {
                Op::Constant(bits) if node.width > 16 => known.push(signed(bits, node.width)),
                Op::Equal | Op::LessU | Op::LessS => compared.extend(&node.arguments[..2]),
                Op::Input(name) => inputs.push((&self.dag.names[name as usize], node.width)),
                _ => {}
            }
        }
        let (constants, has_floats) = (known.len(), !self.dag.functions.is_empty());
        let (mut values, mut start) = (vec![0; self.dag.nodes.len()], Assignment::default());
        let mut outcome = Tested::Vacuous;
        inputs.iter().for_each(|&(name, _)| _ = start.inputs.insert(name.clone(), 0));
        for round in 0..rounds {
            let steered = sample::one_of(rng, &compared).zip(sample::one_of(rng, &inputs));
            // A comparison flips where an input meets one of its sides, as at the end of memory.
            let steered = steered.filter(|_| round % 3 == 2);
            known.truncate(constants);
            for &(name, width) in &inputs {
                let Some(value) = start.inputs.get_mut(name) else { continue };
                match steered {
                    None => {
                        *value = sample::input(rng, width, &known, has_floats || round % 8 == 7)
                    }
                    Some((side, (chosen, _))) if chosen == name => {
                        let side: u128 = values[side as usize];
                        *value = side.wrapping_add_signed(rng.i128(-1..=1)) & mask(width);
                    }
                    Some(_) => {}
                }
                known.push(signed(*value, width));
            }
            start.memory.clear();
            self.evaluate(&mut start, &mut values, &mut || {
                let width = 8 << rng.u32(..4);
                sample::input(rng, width, &known, has_floats)
            });
            if values[self.refuted as usize] == 1 {
                return Tested::Differs(start);
            }
            if values[self.assumed as usize] == 1 {
                outcome = Tested::Agrees;
            }
        }
        outcome
    }

    /// Asks the solver. What it finds counts only if evaluation confirms it.
    pub fn solve(&self, solver: &mut Solver) -> Solved {
        let nodes = self.dag.reachable([self.refuted]);
        let ops = || nodes.iter().map(|&index| self.dag.nodes[index].op);
        let mut wanted = Vec::new();
        for &index in &nodes {
            match self.dag.nodes[index].op {
                Op::Input(_) => wanted.push(index),
                Op::Byte => wanted.extend([index, self.dag.nodes[index].arguments[0] as usize]),
                _ => {}
            }
        }
        let query = Query {
            assertion: smt::assertion(&self.dag, &nodes, self.refuted),
            wanted: &wanted,
            divides: ops().any(|op| matches!(op, Op::DivU | Op::DivS | Op::RemU | Op::RemS)),
            multiplies: ops().any(|op| op == Op::Mul),
        };
        let values = match solver.check(&query) {
            Answer::Unsatisfiable => return Solved::Proved,
            Answer::Unknown(reason) => return Solved::Open(reason.to_owned()),
            Answer::Satisfiable(values) => values,
        };
        let (mut start, mut found) = (Assignment::default(), wanted.iter().zip(values));
        while let Some((&index, value)) = found.next() {
            if let Op::Input(name) = self.dag.nodes[index].op {
                start.inputs.insert(self.dag.names[name as usize].clone(), value);
            } else if let Some((_, address)) = found.next() {
                start.memory.insert(address, value);
            }
        }
        if self.is_refuted_by(&start) {
            return Solved::Differs(start);
        }
        Solved::Open(match self.dag.functions.first() {
            Some(function) => format!("no formula for {}", self.dag.names[function.key.0 as usize]),
            None => "the solver's counterexample is none".to_owned(),
        })
    }

    pub fn is_refuted_by(&self, start: &Assignment) -> bool {
        self.values(&mut start.clone())[self.refuted as usize] == 1
    }

    /// Makes each value of a counterexample as plain as it can be.
    pub fn shrink(&self, mut start: Assignment) -> Assignment {
        for _ in 0..2 {
            for (name, value) in start.inputs.clone() {
                self.lessen(&mut start, value, |it, value| {
                    _ = it.inputs.insert(name.clone(), value)
                });
            }
            for (address, byte) in start.memory.clone() {
                self.lessen(&mut start, byte, |it, byte| _ = it.memory.insert(address, byte));
            }
        }
        start
    }

    fn lessen(&self, start: &mut Assignment, mut value: u128, set: impl Fn(&mut Assignment, u128)) {
        let mut attempt = |smaller: u128, value: &mut u128| {
            if smaller < *value {
                set(start, smaller);
                *value = if self.is_refuted_by(start) { smaller } else { *value };
                set(start, *value);
            }
        };
        (0..=16).for_each(|small| attempt(small, &mut value));
        (0..128).rev().for_each(|bit| attempt(value & !(1 << bit), &mut value));
    }

    /// The inputs and both outcomes, in words.
    pub fn describe(&self, mut start: Assignment) -> Difference {
        let values = self.values(&mut start);
        let value = |index: u32| values[index as usize];
        let show = |index: u32| number(value(index), self.dag.nodes[index as usize].width);
        let (mut inputs, mut read) = (Vec::new(), BTreeMap::new());
        for &index in &self.nodes {
            let node = &self.dag.nodes[index];
            match node.op {
                Op::Input(name) => {
                    inputs.push(format!(
                        "{} = {}",
                        self.dag.names[name as usize],
                        show(index as u32)
                    ));
                }
                Op::Byte => _ = read.insert(value(node.arguments[0]), values[index]),
                _ => {}
            }
        }
        inputs.extend(memory(&read));
        let [before, after] = [0, 1].map(|side| {
            let mut parts = match value(self.traps[side]).checked_sub(1) {
                Some(name) => vec![format!("trap: {}", self.dag.names[name as usize])],
                None => self.results[side].iter().map(|&result| show(result)).collect(),
            };
            let differs = |pair: &[u32; 2]| value(pair[0]) != value(pair[1]);
            let variables = self.variables.iter().filter(|(_, pair)| differs(pair));
            parts.extend(variables.map(|(name, pair)| format!("{name} = {}", show(pair[side]))));
            let bytes = self.bytes.iter().filter(|(_, pair)| differs(pair));
            parts
                .extend(memory(&bytes.map(|(at, pair)| (value(*at), value(pair[side]))).collect()));
            list(&parts, "no trap")
        });
        Difference::new(list(&inputs, "none"), before, after)
    }

    fn values(&self, start: &mut Assignment) -> Vec<u128> {
        let mut values = vec![0; self.dag.nodes.len()];
        self.evaluate(start, &mut values, &mut || 0);
        values
    }

    /// `word` gives eight bytes wherever memory is read for the first time.
    fn evaluate(
        &self,
        start: &mut Assignment,
        values: &mut [u128],
        word: &mut dyn FnMut() -> u128,
    ) {
        for &index in &self.nodes {
            let node = &self.dag.nodes[index];
            let [x, y, z] = node.arguments;
            let arguments = [values[x as usize], values[y as usize], values[z as usize]];
            values[index] = match node.op {
                Op::Constant(bits) => bits,
                Op::Input(name) => {
                    let value = start.inputs.get(&self.dag.names[name as usize]);
                    value.map_or(0, |value| value & mask(node.width))
                }
                Op::Byte => {
                    if !start.memory.contains_key(&arguments[0]) {
                        for (address, &byte) in (arguments[0]..).zip(&word().to_le_bytes()[..8]) {
                            start.memory.entry(address).or_insert(byte.into());
                        }
                    }
                    start.memory[&arguments[0]]
                }
                _ => self.dag.compute(node, arguments),
            };
        }
    }
}

fn list(parts: &[String], empty: &str) -> String {
    if parts.is_empty() { empty.to_owned() } else { parts.join(", ") }
}

fn number(bits: u128, width: u32) -> String {
    match signed(bits, width) {
        _ if bits < 256 => bits.to_string(),
        small @ -256..0 => format!("{bits:#x} ({small})"),
        _ => format!("{bits:#x}"),
    }
}

/// Each run of neighbouring bytes.
fn memory(bytes: &BTreeMap<u128, u128>) -> Vec<String> {
    let bytes = Vec::from_iter(bytes);
    let run = |run: &[(&u128, &u128)]| {
        let digits = Vec::from_iter(run.iter().map(|(_, byte)| format!("{byte:02x}")));
        format!("memory[{}..] = {}", number(*run[0].0, 128), digits.join(" "))
    };
    bytes.chunk_by(|a, b| a.0 + 1 == *b.0).map(run).collect()
}
