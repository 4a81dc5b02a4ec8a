//! A tiny IR that the cases share, so that each is short and builds fast.

use match_runtime::{GraphId, Ir, Mirror, Node, Operand, Schedule, matchable_node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Id(pub usize);

impl GraphId for Id {}

#[matchable_node(inputs(x, y), commutative)]
pub struct AddNode {
    pub x: Id,
    pub y: Id,
}

#[matchable_node(inputs(x, y))]
pub struct SubNode {
    pub x: Id,
    pub y: Id,
}

#[matchable_node(inputs(x, y), commutative)]
pub struct MulNode {
    pub x: Id,
    pub y: Id,
}

#[matchable_node(inputs(x))]
pub struct NegNode {
    pub x: Id,
}

#[matchable_node(inputs(x, y), results = 2)]
pub struct DivRemNode {
    pub x: Id,
    pub y: Id,
}

#[matchable_node(shareable)]
pub struct ConstNode {
    pub value: i64,
}

#[matchable_node(inputs(address), reads)]
pub struct LoadNode {
    pub address: Id,
}

#[matchable_node(inputs(x, y), mirror = cond)]
pub struct CmpNode {
    pub cond: Cond,
    pub x: Id,
    pub y: Id,
}

#[matchable_node(inputs(target, args), writes)]
pub struct CallNode {
    pub target: Id,
    pub args: Vec<Id>,
}

#[matchable_node(inputs(cond, then, otherwise), terminator)]
pub struct BranchNode {
    pub cond: Id,
    pub then: Vec<Id>,
    pub otherwise: Vec<Id>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cond {
    Less,
    Greater,
}

impl Mirror for Cond {
    fn mirror(&self) -> Option<Self> {
        Some(if *self == Self::Less { Self::Greater } else { Self::Less })
    }
}

/// One block, whose last node is its output.
#[derive(Default)]
pub struct Graph(Vec<Box<dyn Node<Id>>>);

impl Graph {
    pub fn add(&mut self, node: impl Node<Id> + 'static) -> Id {
        self.0.push(Box::new(node));
        Id(self.0.len() - 1)
    }
}

impl Ir for Graph {
    type Id = Id;
    type Node<'a> = &'a dyn Node<Id>;

    fn index(&self, id: Id) -> usize {
        id.0
    }

    fn node(&self, id: Id) -> Option<Self::Node<'_>> {
        Some(&**self.0.get(id.0)?)
    }

    fn schedule(&self, schedule: &mut Schedule<Id>) {
        schedule.nodes((0..self.0.len()).map(Id));
        schedule.outputs(self.0.len().checked_sub(1).map(Id));
    }
}

/// A value, as the text of the expression that computes it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reg(pub String);

#[derive(Debug, Default)]
pub struct Address(pub String);

impl<B> Operand<B> for Address {}

/// Declares a backend that lowers a [`Graph`] to [`Reg`]s.
#[macro_export]
macro_rules! backend {
    ($name:ident) => {
        struct $name;

        #[match_runtime::match_backend]
        impl match_runtime::Backend for $name {
            type Ir = $crate::Graph;
            type Value = $crate::Reg;
        }
    };
}

/// A body for a rule that never runs, which uses its parameters.
#[macro_export]
macro_rules! emit {
    ($($parameter:expr),*) => {{
        let _ = ($(&$parameter),*);
        ::core::default::Default::default()
    }};
}

/// A rule for constants, whose pattern names a node of this crate from another.
#[macro_export]
macro_rules! constant_rule {
    ($backend:ty) => {
        #[match_runtime::match_rule($crate::Const)]
        fn constant(_: &mut $backend) -> $crate::Reg {
            $crate::Reg::default()
        }
    };
}

/// A graph that can be rewritten, for the cases of `build!`.
pub mod rewrites {
    use match_runtime::tree::Tree;
    pub use match_runtime::tree::TreeId;
    use match_runtime::{matchable_node, node_group};

    #[matchable_node(tree)]
    pub enum Expr {
        Number { value: i64, bits: u8 },
        Sum(Box<Expr>, Box<Expr>),
        Minus { x: Box<Expr> },
        Invoke { target: Box<Expr>, args: Vec<Expr> },
        Fork { then: Vec<Expr>, otherwise: Vec<Expr>, extra: Option<Box<Expr>> },
    }

    #[node_group]
    pub enum Unary {
        Minus,
    }

    pub type Changes<'a> = match_runtime::Patch<'a, Tree<Expr>>;
}
