//! A compiler's own IR: a list of instructions, each of which names earlier ones by position.

use match_runtime::{Ir, Schedule, matchable_node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value(pub usize);

#[matchable_node(id = Value)]
#[derive(Debug)]
pub enum Inst {
    Argument(u8),
    #[node(shareable)]
    Const(i64),
    #[node(commutative)]
    Add(Value, Value),
    #[node(commutative)]
    Mul(Value, Value),
    #[node(reads)]
    Load(Value),
    #[node(writes)]
    Call(String, Vec<Value>),
    #[node(terminator)]
    Return(Value),
}

#[derive(Debug, Default)]
pub struct Function {
    insts: Vec<Inst>,
}

impl Function {
    pub fn push(&mut self, inst: Inst) -> Value {
        self.insts.push(inst);
        Value(self.insts.len() - 1)
    }
}

impl Ir for Function {
    type Id = Value;
    type Node<'a> = &'a Inst;
    fn index(&self, value: Value) -> usize {
        value.0
    }

    fn node(&self, value: Value) -> Option<&Inst> {
        self.insts.get(value.0)
    }

    fn schedule(&self, schedule: &mut Schedule<Value>) {
        schedule.nodes((0..self.insts.len()).map(Value));
    }
}
