//! A backend that runs what it is asked to emit.
//!
//! A value is a hash of how it was computed. Reads mix in a hash of the earlier writes to their
//! domains, so any effect that is lost, repeated or moved changes the outcome.

use std::cell::Cell;
use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::rc::Rc;

use match_runtime::{Backend, Effect, Operand, match_backend};
use match_tests::toy::{Graph, Id, Item};

use crate::oracle::checker::depends;
use crate::oracle::matcher::{Binding, bindings};
use crate::program::Program;
use crate::rules::spec::Guard;

fn mix(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(1, |hash, word| fastrand::Rng::with_seed(hash ^ word).u64(..))
}

pub fn key(id: Id) -> u64 {
    (id.place * 2 + id.result) as u64
}

thread_local! {
    /// A hash of the calls of guards so far, in their order and with what each saw.
    pub static GUARD_CALLS: Cell<u64> = const { Cell::new(0) };
}

/// The guard of every generated rule: arbitrary, but the same for the same captures.
pub fn permit(rule: usize, seen: &[u64]) -> Option<u64> {
    let token = mix([rule as u64, mix(seen.iter().copied())]);
    GUARD_CALLS.set(mix([GUARD_CALLS.get(), token]));
    Some(token).filter(|token| token % 3 > 0)
}

pub fn price(rule: usize, seen: &[u64]) -> u32 {
    (mix([mix(seen.iter().copied()), rule as u64]) % 5) as u32
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    id: Id,
    bits: u64,
}

/// A call of a method. An operand keeps it, since its nodes run when the consumer does.
pub struct Received {
    binding: Rc<Binding>,
    arguments: Vec<Argument>,
}

pub struct Near(pub Received);
pub struct Far(pub Received);
impl<B> Operand<B> for Near {}
impl<B> Operand<B> for Far {}

pub enum Argument {
    Value(Value),
    Operand(Received),
}

impl From<Value> for Argument {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Near> for Argument {
    fn from(Near(call): Near) -> Self {
        Self::Operand(call)
    }
}

impl From<Far> for Argument {
    fn from(Far(call): Far) -> Self {
        Self::Operand(call)
    }
}

pub fn arguments(all: impl IntoIterator<Item: Into<Argument>>) -> Vec<Argument> {
    all.into_iter().map(Into::into).collect()
}

pub const DOMAINS: usize = 3;

type Values = HashMap<Id, u64>;

/// What a run leaves behind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct World {
    /// By domain. Every write also touches the last.
    memory: [u64; DOMAINS + 1],
    /// A sum, since reads may pass each other.
    reads: u64,
}

impl World {
    fn run(&mut self, program: &Program, place: usize, inputs: Vec<u64>, values: &mut Values) {
        let mask = match program.effects[place] {
            Effect::Pure => 0,
            Effect::Reads => program.domains(place),
            _ => program.domains(place) | 1 << DOMAINS,
        };
        let touched = || (0..=DOMAINS).filter(|domain| mask >> domain & 1 != 0);
        let bits = mix(touched().map(|it| self.memory[it]).chain([place as u64]).chain(inputs));
        match program.effects[place] {
            Effect::Writes => touched().for_each(|domain| self.memory[domain] = bits),
            Effect::Reads => self.reads = self.reads.wrapping_add(bits),
            _ => {}
        }
        values.extend([(Id::at(place), bits), (Id::at(place).second(), !bits)]);
    }

    fn cross_border(&mut self) {
        self.memory = self.memory.map(|bits| mix([bits]));
    }
}

pub struct Machine {
    program: Rc<Program>,
    /// The calls that the cover announced.
    pub announced: VecDeque<Rc<Binding>>,
    world: World,
    /// The nodes in the order in which they ran.
    trace: Vec<usize>,
    /// Where the open regions begin.
    regions: Vec<usize>,
    /// What running the graph node by node gives.
    reference: (World, Values),
}

impl Machine {
    pub fn new(program: Rc<Program>) -> Self {
        let (mut world, mut values) = (World::default(), Values::new());
        for (place, item) in program.graph.items.iter().enumerate() {
            let inputs = program.nodes[place].iter().flat_map(|node| node.inputs());
            let inputs = inputs.map(|id| values[&id]).collect();
            match item {
                Item::Node(_) | Item::Parameter => world.run(&program, place, inputs, &mut values),
                _ => world.cross_border(),
            }
        }
        Self {
            program,
            announced: VecDeque::new(),
            world: World::default(),
            trace: Vec::new(),
            regions: Vec::new(),
            reference: (world, values),
        }
    }

    pub fn assert_agrees_with_the_graph(&self, outputs: &[Value]) {
        let expected = self.program.graph.outputs.iter();
        let expected: Vec<_> =
            expected.map(|&id| Value { id, bits: self.reference.1[&id] }).collect();
        assert_eq!((outputs, &self.world), (&expected[..], &self.reference.0));
        assert!(self.announced.is_empty(), "some methods were not called");
        for (first, second) in &self.program.graph.orderings {
            let last = self.trace.iter().rposition(|&place| place == first.place);
            let earliest = self.trace.iter().position(|&place| place == second.place);
            assert!(
                last.zip(earliest).is_none_or(|(a, b)| a < b),
                "{first:?} runs after {second:?}"
            );
        }
    }

    fn run(&mut self, place: usize, inputs: Vec<u64>, values: &mut Values) {
        let region = self.regions.last().copied();
        assert_eq!(region, self.program.regions[place], "%{place} leaves its region");
        self.trace.push(place);
        self.world.run(&self.program, place, inputs, values);
    }

    pub fn receive(
        &mut self,
        rule: usize,
        token: Option<u64>,
        taken: Vec<Vec<Argument>>,
    ) -> Received {
        let binding = self.announced.pop_front().expect("no further call was announced");
        assert_eq!(rule, binding.spec.number);
        // Both orders of `x < x` look alike from outside, but its guard tells them apart.
        let orders = bindings(&self.program, binding.spec, binding.root());
        let mut alike = orders
            .iter()
            .filter(|order| order.summary(&self.program) == binding.summary(&self.program));
        let is_bound = binding.spec.guard == Guard::Bind;
        assert!(alike.any(|order| token == order.token().filter(|_| is_bound)), "wrong bindings");
        let arguments: Vec<_> = taken.into_iter().flatten().collect();
        let given = arguments.iter().map(|argument| match argument {
            Argument::Value(value) => value.id,
            Argument::Operand(call) => call.binding.root(),
        });
        let wanted = binding.inputs(&self.program).into_iter().filter(|input| input.is_passed);
        assert_eq!(Vec::from_iter(given), Vec::from_iter(wanted.map(|input| input.id)));
        Received { binding, arguments }
    }

    pub fn perform<const RESULTS: usize>(&mut self, call: &Received) -> [Value; RESULTS] {
        self.perform_any(call, RESULTS).try_into().unwrap()
    }

    pub fn perform_any(&mut self, call: &Received, results: usize) -> Vec<Value> {
        let (values, ids) = (self.evaluate(call), call.binding.returned(&self.program, results));
        ids.into_iter().map(|id| Value { id, bits: values[&id] }).collect()
    }

    fn evaluate(&mut self, call: &Received) -> Values {
        let mut values = Values::new();
        for argument in &call.arguments {
            let (id, bits) = match argument {
                Argument::Value(value) => (value.id, value.bits),
                Argument::Operand(inner) => {
                    (inner.binding.root(), self.evaluate(inner)[&inner.binding.root()])
                }
            };
            values.insert(id, bits);
        }
        let mut covered: Vec<_> = call.binding.covered().map(|bound| bound.id.place).collect();
        // A method knows no order of its roots but the pattern's.
        let needs = |place, root: Id| depends(&self.program, root.place, place);
        covered.sort_by_key(|&it| (call.binding.roots().position(|root| needs(it, root)), it));
        for place in covered {
            // A rule that leaves an input out claims to know enough about it.
            let known = |id| *values.get(&id).unwrap_or(&self.reference.1[&id]);
            let inputs = self.program.node(place).inputs().map(known).collect();
            self.run(place, inputs, &mut values);
        }
        values
    }
}

#[match_backend]
impl Backend for Machine {
    type Ir = Graph;
    type Value = Value;

    fn parameter(&mut self, _: &Graph, id: Id) -> Option<Value> {
        Some(Value { id, bits: self.reference.1[&id] })
    }

    fn begin_block(&mut self, _: &Graph, _: usize) {
        self.world.cross_border();
    }

    fn begin_region_of(&mut self, _: &Graph, owner: Id) {
        self.regions.extend(self.program.regions[owner.place - 2]);
        self.world.cross_border();
    }

    fn end_region(&mut self, _: &Graph, _: &[Value]) {
        self.regions.pop();
        self.world.cross_border();
    }

    fn fallback(&mut self, _: &Graph, id: Id, inputs: &[Value]) -> Result<Vec<Value>, Infallible> {
        let (inputs, mut values) = (inputs.iter().map(|value| value.bits).collect(), Values::new());
        self.run(id.place, inputs, &mut values);
        Ok([id, id.second()].map(|id| Value { id, bits: values[&id] }).to_vec())
    }
}
