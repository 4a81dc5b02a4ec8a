//! The operations of terms, and what each computes. They mean what SMT-LIB says.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Constant(u128),
    /// With the number of its name.
    Input(u32),
    /// Of the initial memory.
    Byte,
    Not,
    Add,
    Sub,
    Mul,
    DivU,
    DivS,
    RemU,
    RemS,
    And,
    Or,
    Xor,
    Shl,
    ShrU,
    ShrS,
    Equal,
    LessU,
    LessS,
    Select,
    /// With its lowest bit.
    Extract(u32),
    ZeroExtend,
    SignExtend,
    Concat,
    /// With the number of the function.
    Apply(u32),
}

impl Op {
    pub fn arity(self) -> usize {
        match self {
            Self::Constant(_) | Self::Input(_) => 0,
            Self::Byte | Self::Not | Self::Extract(_) | Self::ZeroExtend | Self::SignExtend => 1,
            Self::Select => 3,
            _ => 2,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub op: Op,
    pub width: u32,
    pub arguments: [u32; 3],
}

impl Node {
    pub fn leaf(op: Op, width: u32) -> Self {
        Self { op, width, arguments: [0; 3] }
    }
}

pub(crate) struct Function {
    /// The number of its name, and the widths of its arguments and result.
    pub key: (u32, [u32; 3]),
    pub compute: Box<dyn Fn(u128, u128) -> u128>,
}

/// Terms, each after its arguments.
#[derive(Default)]
pub(crate) struct Dag {
    pub nodes: Vec<Node>,
    /// Of inputs, functions and traps.
    pub names: Vec<String>,
    pub functions: Vec<Function>,
}

pub(crate) fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

pub(crate) fn signed(bits: u128, width: u32) -> i128 {
    (bits << (128 - width)) as i128 >> (128 - width)
}

impl Dag {
    /// The value of `node`, given those of its arguments. Inputs and memory are zero.
    pub fn compute(&self, node: &Node, [x, y, z]: [u128; 3]) -> u128 {
        let width = node.width;
        let width_of = |nth: usize| self.nodes[node.arguments[nth] as usize].width;
        let bits = match node.op {
            Op::Constant(bits) => bits,
            Op::Input(_) | Op::Byte => 0,
            Op::Not => !x,
            Op::Add => x.wrapping_add(y),
            Op::Sub => x.wrapping_sub(y),
            Op::Mul => x.wrapping_mul(y),
            Op::DivU => x.checked_div(y).unwrap_or(u128::MAX),
            Op::DivS if y == 0 && signed(x, width) < 0 => 1,
            Op::DivS if y == 0 => u128::MAX,
            Op::DivS => signed(x, width).wrapping_div(signed(y, width)) as u128,
            Op::RemU | Op::RemS if y == 0 => x,
            Op::RemU => x % y,
            Op::RemS => signed(x, width).wrapping_rem(signed(y, width)) as u128,
            Op::And => x & y,
            Op::Or => x | y,
            Op::Xor => x ^ y,
            Op::Shl | Op::ShrU if y >= width.into() => 0,
            Op::Shl => x << y,
            Op::ShrU => x >> y,
            Op::ShrS => (signed(x, width) >> y.min(127)) as u128,
            Op::Equal => (x == y).into(),
            Op::LessU => (x < y).into(),
            Op::LessS => (signed(x, width_of(0)) < signed(y, width_of(0))).into(),
            Op::Select if x == 0 => z,
            Op::Select => y,
            Op::Extract(low) => x >> low,
            Op::ZeroExtend => x,
            Op::SignExtend => signed(x, width_of(0)) as u128,
            Op::Concat => x << width_of(1) | y,
            Op::Apply(number) => (self.functions[number as usize].compute)(x, y),
        };
        bits & mask(width)
    }

    /// The nodes that `roots` depend on, in order.
    pub fn reachable(&self, roots: impl IntoIterator<Item = u32>) -> Vec<usize> {
        let mut is_reached = vec![false; self.nodes.len()];
        roots.into_iter().for_each(|root| is_reached[root as usize] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if is_reached[index] {
                node.arguments[..node.op.arity()]
                    .iter()
                    .for_each(|&it| is_reached[it as usize] = true);
            }
        }
        (0..self.nodes.len()).filter(|&index| is_reached[index]).collect()
    }
}
