//! Random valid programs of ready nodes, which favour the shapes that simplifiers look for.

use fastrand::Rng;
use graph_ir::nodes::*;
use graph_ir::{Builder, Graph, Interpreter, NodeId, RegionId, RunError, Type, Value};

const INTEGERS: [Type; 2] = [Type::I32, Type::I64];
const STATE: [Type; 3] = [Type::I32, Type::I64, Type::F64];
const MEMORY: usize = 72;

pub fn program(seed: u64) -> Graph {
    let mut g = Builder::new();
    let values = g.parameters(STATE).to_vec();
    let mut maker = Maker { g, rng: Rng::with_seed(seed), values, depth: 0 };
    let results = maker.body();
    maker.g.finish(results).unwrap()
}

/// Everything that can be seen of a run: results or trap, memory, and calls.
pub type Outcome = (Result<Vec<Value>, RunError>, Vec<u8>, Vec<Vec<Value>>);

pub fn observe(graph: &Graph, seed: u64) -> Outcome {
    let (mut rng, mut calls) = (Rng::with_seed(seed), Vec::new());
    let memory = (0..MEMORY).map(|_| rng.u8(..)).collect();
    let arguments = [(integer(&mut rng) as i32).into(), integer(&mut rng).into(), rng.f64().into()];
    let mut interpreter = Interpreter::new(memory).with_host(|_, arguments, memory| {
        calls.push(arguments.to_vec());
        memory[0] ^= 0x55;
        Ok(vec![Value::I32(memory[1].into()), Value::I64(calls.len() as i64)])
    });
    let results = interpreter.run(graph, &arguments);
    let memory = interpreter.memory().to_vec();
    drop(interpreter);
    (results, memory, calls)
}

fn integer(rng: &mut Rng) -> i64 {
    let edges = [0, 0, 1, 1, -1, 2, 4, 32, 1 << 31, 1 << 32, i32::MAX.into(), i64::MIN, i64::MAX];
    if rng.u8(..4) == 0 { rng.i64(..) } else { rng.choice(edges).unwrap() }
}

struct Maker {
    g: Builder,
    rng: Rng,
    /// The values that may be used here.
    values: Vec<NodeId>,
    depth: usize,
}

impl Maker {
    fn body(&mut self) -> [NodeId; 3] {
        self.depth += 1;
        for _ in 0..self.rng.usize(..24 / self.depth) {
            match self.rng.u8(..24) {
                0..=2 => self.effect(),
                3 if self.depth < 3 => self.nested(),
                4 if self.depth < 3 => self.diamond(),
                5 => self.float(),
                _ => self.arithmetic(),
            }
        }
        self.depth -= 1;
        self.state()
    }

    fn state(&mut self) -> [NodeId; 3] {
        STATE.map(|ty| self.value(ty))
    }

    fn value(&mut self, ty: Type) -> NodeId {
        if self.rng.u8(..3) == 0 {
            let bits = if ty.is_float() { self.rng.u64(..) } else { integer(&mut self.rng) as u64 };
            return self.g.constant(Value::from_bits(ty, bits).unwrap());
        }
        let fitting =
            self.values.iter().rev().filter(|&&id| self.g.graph().type_of(id) == Some(ty));
        self.rng.choice(fitting.take(3).copied().collect::<Vec<_>>()).unwrap()
    }

    fn arithmetic(&mut self) {
        let ty = self.rng.choice(INTEGERS).unwrap();
        let (x, y, cond) = (self.value(ty), self.value(ty), self.value(Type::I32));
        let (g, relation) =
            (&mut self.g, self.rng.choice([Cond::Eq, Cond::LtS, Cond::GeU]).unwrap());
        let result = match self.rng.u8(..24) {
            0..=5 => g.add(x, y),
            6..=8 => g.sub(x, y),
            9..=12 => g.mul(x, y),
            13 | 14 => g.and(x, y),
            15 => g.or(x, y),
            16 | 17 => g.xor(x, y),
            18 => g.shl(x, y),
            19 => g.cmp(relation, x, y),
            20 => g.select(cond, x, y),
            21 => g.div_s(x, y),
            22 => g.div_u(x, y),
            _ => g.push(ExtendNode { ty, from: Width::W8, signed: true, x }),
        };
        self.values.push(result);
    }

    fn float(&mut self) {
        let (x, y) = (self.value(Type::F64), self.value(Type::F64));
        let sum = self.g.fadd(x, y);
        self.values.extend([sum, self.g.fcmp(FCond::Lt, sum, x)]);
    }

    fn effect(&mut self) {
        let (ty, raw) = (self.rng.choice(INTEGERS).unwrap(), self.value(Type::I32));
        // The wider mask sometimes leaves memory.
        let mask = self.g.constant(if self.rng.u8(..8) == 0 { 127 } else { 15 });
        let (address, value) = (self.g.and(raw, mask), self.value(ty));
        let node = match self.rng.u8(..5) {
            0 | 1 => self.g.load(ty, address),
            2 | 3 => self.g.store(address, value),
            _ => self.g.push(CallNode { function: 7, args: vec![value], results: INTEGERS.into() }),
        };
        let graph = self.g.graph();
        self.values.extend(graph.results_of(node));
        let earlier: Vec<_> =
            graph.nodes(self.g.current_block()).filter(|&id| id != node).collect();
        if let Some(first) = self.rng.choice(earlier).filter(|_| self.rng.bool()) {
            self.g.order(first, node);
        }
    }

    fn region(&mut self, counts_down: bool) -> RegionId {
        self.g.begin_region();
        let parameters = self.g.parameters(STATE);
        let outer = std::mem::replace(&mut self.values, parameters.into());
        let mut results = self.body();
        if counts_down {
            let eight = self.g.constant(8);
            results[0] = self.g.shr_u(parameters[0], eight);
        }
        self.values = outer;
        self.g.end_region(results)
    }

    fn nested(&mut self) {
        let (args, results) = (self.state().to_vec(), STATE.to_vec());
        let node = if self.rng.bool() {
            let (then_region, else_region) = (self.region(false), self.region(false));
            self.g.push(IfNode { cond: args[0], args, then_region, else_region, results })
        } else {
            let (condition, body) = (self.g.region(STATE, |_, [n, ..]| [n]), self.region(true));
            self.g.push(WhileNode { args, condition, body, results })
        };
        self.values.extend(self.g.graph().results_of(node));
    }

    fn diamond(&mut self) {
        let (state, side, join) = (self.state(), self.g.block([]), self.g.block(STATE));
        self.g.branch(state[0], (side, []), (join, state));
        self.g.switch_to(side);
        let dominating = self.values.len();
        let results = self.body();
        self.g.jump(join, results);
        self.values.truncate(dominating);
        self.g.switch_to(join);
        self.values.extend(self.g.graph().parameters(join));
    }
}
