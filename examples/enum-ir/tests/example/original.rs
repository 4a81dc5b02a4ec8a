//! A compiler's own IR: a list of instructions, each of which names earlier ones by position.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value(pub usize);

#[derive(Debug)]
pub enum Inst {
    Argument(u8),
    Const(i64),
    Add(Value, Value),
    Mul(Value, Value),
    Load(Value),
    Call(String, Vec<Value>),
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
