//! A user's enum IR with a node of two results and undefined behaviour, and its model.

use match_runtime::{Ir, Schedule, matchable_node};
use match_verify::{Model, State, Term, Witness};

pub type Id = usize;

#[matchable_node(id = Id)]
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Input,
    #[node(shareable)]
    Int {
        value: i16,
    },
    #[node(commutative, associative)]
    Plus(Id, Id),
    #[node(writes)]
    Quotient(Id, Id),
    #[node(writes)]
    Remainder(Id, Id),
    /// The low half of the product, and the high half.
    #[node(results = 2)]
    Product(Id, Id),
    #[node(reads)]
    Read(Id),
    #[node(writes, results = 0)]
    Write(Id, Id),
}

/// The id of a node's second result is its own plus this.
const SECOND: Id = 1 << 16;

#[derive(Default)]
pub struct Function {
    ops: Vec<Op>,
    results: Vec<Id>,
}

impl Ir for Function {
    type Id = Id;
    type Node<'a> = &'a Op;

    fn index(&self, id: Id) -> usize {
        id
    }

    fn node(&self, id: Id) -> Option<&Op> {
        self.ops.get(id)
    }

    fn schedule(&self, schedule: &mut Schedule<Id>) {
        schedule.nodes(0..self.ops.len());
        schedule.outputs(self.results.iter().copied());
    }

    fn result_of(&self, id: Id) -> Option<(Id, usize)> {
        Some((id.checked_sub(SECOND)?, 1))
    }
}

impl Function {
    fn push(&mut self, op: Op) -> Option<Id> {
        self.ops.push(op);
        Some(self.ops.len() - 1)
    }
}

pub struct Meaning;

impl Model for Meaning {
    type Ir = Function;
    type Type = ();
    const TYPES: &[()] = &[()];

    fn parameter(&self, function: &mut Function, _: (), _: &str) -> Option<Id> {
        function.push(Op::Input)
    }

    fn node(&self, class: &str, _: (), w: &mut Witness<Function, ()>) -> Option<Id> {
        let op = match class {
            "Input" => Op::Input,
            "Int" => Op::Int { value: w.integer("value", i16::MIN..=i16::MAX)? },
            "Plus" => Op::Plus(w.input(())?, w.input(())?),
            "Quotient" => Op::Quotient(w.input(())?, w.input(())?),
            "Remainder" => Op::Remainder(w.input(())?, w.input(())?),
            "Product" => Op::Product(w.input(())?, w.input(())?),
            "Read" => Op::Read(w.input(())?),
            "Write" => Op::Write(w.input(())?, w.input(())?),
            _ => return None,
        };
        w.graph().push(op)
    }

    fn finish(&self, function: &mut Function, outputs: &[Id]) -> Option<()> {
        function.results = outputs.to_vec();
        Some(())
    }

    fn run<'t>(&self, function: &Function, state: &mut State<'t>) -> Option<Vec<Term<'t>>> {
        let mut v = std::collections::HashMap::<Id, Term<'t>>::new();
        for (id, &op) in function.ops.iter().enumerate() {
            if let Op::Quotient(_, y) | Op::Remainder(_, y) = op {
                state.undefined_if(v[&y].is(0));
            }
            let value = match op {
                Op::Input => state.get(&format!("v{id}"), 16),
                Op::Int { value } => state.constant(16, value),
                Op::Plus(x, y) => v[&x] + v[&y],
                Op::Quotient(x, y) => v[&x].div_u(v[&y]),
                Op::Remainder(x, y) => v[&x].rem_u(v[&y]),
                Op::Product(x, y) => {
                    let product = v[&x].unsigned(32) * v[&y].unsigned(32);
                    v.insert(id + SECOND, product.extract(16, 16));
                    product.extract(0, 16)
                }
                Op::Read(address) => state.load(v[&address], 2),
                Op::Write(address, value) => {
                    state.store(v[&address], v[&value]);
                    continue;
                }
            };
            v.insert(id, value);
        }
        Some(function.results.iter().map(|id| v[id]).collect())
    }

    fn show(&self, function: &Function) -> String {
        format!("{:?}", function.ops)
    }

    fn results(&self, function: &Function, node: Id) -> Vec<Id> {
        match function.ops[node] {
            Op::Write(..) => vec![],
            Op::Product(..) => vec![node, node + SECOND],
            _ => vec![node],
        }
    }
}
