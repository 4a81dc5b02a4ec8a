//! A small IR with a node of every sort, and a short way to write rule sets for it.

use match_runtime::{FindingKind, Findings, Ir, Mirror, Operand, Schedule};
use match_runtime::{matchable_node, node_group};

pub type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cond {
    Less,
    Greater,
    Carry,
}

impl Mirror for Cond {
    fn mirror(&self) -> Option<Self> {
        match self {
            Self::Less => Some(Self::Greater),
            Self::Greater => Some(Self::Less),
            Self::Carry => None,
        }
    }
}

#[matchable_node(id = Id)]
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    #[node(shareable)]
    Const {
        value: i64,
    },
    #[node(commutative)]
    Add(Id, Id),
    #[node(commutative)]
    Mul(Id, Id),
    Sub(Id, Id),
    Neg(Id),
    #[node(mirror = cond)]
    Cmp {
        cond: Cond,
        x: Id,
        y: Id,
    },
    #[node(reads)]
    Load {
        at: Id,
        signed: bool,
    },
    #[node(writes, results = 0)]
    Store(Id, Id),
    #[node(results = 2)]
    DivRem(Id, Id),
    #[node(writes)]
    Call(Vec<Id>),
    #[node(terminator)]
    Return(Option<Id>),
}

#[node_group]
pub enum Alu {
    Add,
    Sub,
}

/// The first two ids are parameters.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub nodes: Vec<Op>,
    pub outputs: Vec<Id>,
}

impl Graph {
    pub fn push(&mut self, op: Op) -> Id {
        self.nodes.push(op);
        self.nodes.len() + 1
    }
}

impl Ir for Graph {
    type Id = Id;
    type Node<'a> = &'a Op;

    fn index(&self, id: Id) -> usize {
        id
    }

    fn node(&self, id: Id) -> Option<&Op> {
        self.nodes.get(id.checked_sub(2)?)
    }

    fn schedule(&self, schedule: &mut Schedule<Id>) {
        schedule.parameters(0..2);
        schedule.nodes(2..self.nodes.len() + 2);
        schedule.outputs(self.outputs.iter().copied());
    }
}

#[derive(Clone)]
pub struct Reg;

/// Operand types.
pub struct Address;
pub struct Memory;
impl<B> Operand<B> for Address {}
impl<B> Operand<B> for Memory {}

/// Declares a backend with a rule for each `name(parameters) -> Result = (pattern, options);`.
macro_rules! backend {
    ($backend:ident $([$($options:tt)*])? { $($item:item)* } $($rules:tt)*) => {
        struct $backend;

        #[match_runtime::match_backend($($($options)*)?)]
        impl match_runtime::Backend for $backend {
            type Ir = Graph;
            type Value = Reg;
            $($item)*
        }

        rules!($backend; $($rules)*);
    };
}

macro_rules! rules {
    ($backend:ty; $($name:ident($($parameter:ident: $ty:ty),*) -> $result:tt = $rule:tt;)*) => {
        #[match_runtime::match_rules]
        impl $backend {
            $(
                #[match_runtime::match_rule $rule]
                fn $name(&mut self, $($parameter: $ty),*) -> $result {
                    $(let _ = $parameter;)*
                    $result
                }
            )*
        }
    };
}

/// Like `backend!`, with a fallback, so that only the given rules are judged.
macro_rules! partial_backend {
    ($backend:ident $([$($options:tt)*])?; $($rules:tt)*) => {
        backend! {
            $backend $([$($options)*])? {
                fn fallback(&mut self, _: &Graph, _: Id, _: &[Reg]) -> Result<Vec<Reg>, Self::Error> {
                    Ok(vec![Reg])
                }
            }
            $($rules)*
        }
    };
}

pub(crate) use {backend, partial_backend, rules};

/// Each finding on one line, in alphabetical order.
pub fn summary(findings: &Findings) -> Vec<String> {
    let lines = findings.iter().map(|finding| {
        let mut methods: Vec<_> = finding.rules().iter().map(|rule| rule.method()).collect();
        match finding.kind() {
            FindingKind::Shadowed => format!("{} behind {}", methods[0], methods[1..].join(", ")),
            FindingKind::Ambiguous => {
                methods.sort_unstable();
                format!("{} on {}", methods.join(" or "), finding.witness().unwrap())
            }
            FindingKind::NoUnconditionalRule => {
                format!("partial {}", finding.class().unwrap().name())
            }
            _ => format!("no {} for {}", finding.operand_type().unwrap(), methods.join(", ")),
        }
    });
    let mut lines: Vec<_> = lines.collect();
    lines.sort();
    lines
}
