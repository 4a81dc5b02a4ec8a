//! Calls, terminators, and nodes that own regions.

use std::fmt;

use match_runtime::{matchable_node, reflect::Data};

use crate::{BlockId, NodeId, RegionId, Type};

/// Calls a function by its number.
#[matchable_node(inputs(args), writes, results = many)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallNode {
    /// Which function.
    pub function: u32,
    /// The arguments.
    pub args: Vec<NodeId>,
    /// The types of the results.
    pub results: Vec<Type>,
}

/// Calls the function whose number is a value.
#[matchable_node(inputs(callee, args), writes, results = many)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallIndirectNode {
    /// Which function: an integer.
    pub callee: NodeId,
    /// The arguments.
    pub args: Vec<NodeId>,
    /// The types of the results.
    pub results: Vec<Type>,
}

/// Goes on at another block.
#[matchable_node(inputs(args), terminator)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JumpNode {
    /// Where to go.
    pub target: BlockId,
    /// The values of the target's parameters.
    pub args: Vec<NodeId>,
}

/// Goes on at one of two blocks.
#[matchable_node(inputs(cond, then_args, else_args), terminator)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BranchNode {
    /// An integer.
    pub cond: NodeId,
    /// Where to go if `cond` is not zero.
    pub then_block: BlockId,
    /// The values of that block's parameters.
    pub then_args: Vec<NodeId>,
    /// Where to go if `cond` is zero.
    pub else_block: BlockId,
    /// The values of that block's parameters.
    pub else_args: Vec<NodeId>,
}

/// Goes on at a block that is chosen by number.
#[matchable_node(inputs(index, args), terminator)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SwitchNode {
    /// An unsigned integer.
    pub index: NodeId,
    /// The values of the chosen block's parameters, whichever it is.
    pub args: Vec<NodeId>,
    /// Where to go for each index.
    pub cases: Vec<BlockId>,
    /// Where to go if the index is past the cases.
    pub default: BlockId,
}

/// Leaves the region that it stands in: at the top, the function.
#[matchable_node(inputs(values), terminator)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReturnNode {
    /// The results.
    pub values: Vec<NodeId>,
}

/// Why a program stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Data)]
#[non_exhaustive]
pub enum TrapCode {
    /// Control reached code that it must not reach.
    Unreachable,
    /// A load or store went past the end of memory.
    OutOfBounds,
    /// An integer was divided by zero.
    DivisionByZero,
    /// A quotient or a converted float does not fit its type.
    IntegerOverflow,
    /// NaN was converted to an integer.
    InvalidConversion,
    /// A reason of your own.
    User(u32),
}

impl fmt::Display for TrapCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unreachable => "unreachable",
            Self::OutOfBounds => "out of bounds memory access",
            Self::DivisionByZero => "integer divide by zero",
            Self::IntegerOverflow => "integer overflow",
            Self::InvalidConversion => "invalid conversion to integer",
            Self::User(code) => return write!(f, "user trap {code}"),
        })
    }
}

/// Stops the program.
#[matchable_node(terminator)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrapNode {
    /// Why.
    pub code: TrapCode,
}

/// Runs one of two regions, and gives its results. It has the effects of what they hold.
#[matchable_node(inputs(cond, args), regions(then_region, else_region), results = many)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IfNode {
    /// An integer.
    pub cond: NodeId,
    /// The values of either region's parameters.
    pub args: Vec<NodeId>,
    /// Runs if `cond` is not zero.
    pub then_region: RegionId,
    /// Runs if `cond` is zero.
    pub else_region: RegionId,
    /// The types of the results.
    pub results: Vec<Type>,
}

/// Replaces a state by what `body` makes of it while `condition` holds, and gives the last state.
///
/// It counts as a write because it may never end.
#[matchable_node(inputs(args), regions(condition, body), writes, results = many)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WhileNode {
    /// The first state.
    pub args: Vec<NodeId>,
    /// Takes the state, and gives one integer: zero to stop.
    pub condition: RegionId,
    /// Takes the state, and gives the next.
    pub body: RegionId,
    /// The types of the state.
    pub results: Vec<Type>,
}

/// Calls a region, and gives its results. It has the effects of what the region holds.
#[matchable_node(inputs(args), regions(body), results = many)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvokeNode {
    /// The values of the region's parameters.
    pub args: Vec<NodeId>,
    /// What runs.
    pub body: RegionId,
    /// The types of the results.
    pub results: Vec<Type>,
}
