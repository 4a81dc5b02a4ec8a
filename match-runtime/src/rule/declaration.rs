//! The static tables that `#[match_rule]` generates.

use std::any::{TypeId, type_name};

use super::Origin;
use crate::node::Kinds;

/// One `#[match_rule]`.
#[doc(hidden)]
#[derive(Debug)]
pub struct Declaration {
    pub method: &'static str,
    pub pattern: &'static str,
    pub positions: &'static [Position],
    pub guard: Option<&'static str>,
    pub priority: i32,
    /// `None` if the rule's body computes it.
    pub cost: Option<u32>,
    pub duplicate: bool,
    pub phase: i32,
    pub exclusive: bool,
    pub free: bool,
    pub overrides: Option<&'static str>,
    /// The kinds of finding that the rule's author intends.
    pub allow: &'static [&'static str],
    pub set: Option<&'static str>,
    pub module: &'static str,
    /// Its block. Without one, `line` and `column` alone place it in source order.
    pub origin: Option<&'static Origin>,
    /// Its place among the rules of its block.
    pub ordinal: u32,
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
}

/// One subpattern. A pattern's positions are listed in preorder.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub parent: u8,
    /// Which of the parent's arguments this is, or is inside of.
    pub argument: u8,
    /// Its place between the brackets, if that argument is a list.
    pub element: Option<u8>,
    /// The capture's name, or "".
    pub name: &'static str,
    /// The first position with the same name.
    pub same_as: Option<u8>,
    /// Whether it is `name..`.
    pub rest: bool,
    /// The alternatives, or none if any value matches.
    pub kinds: &'static [Kinds],
    pub fields: &'static [FieldTest],
    pub result: u8,
    /// `None` unless it is in parentheses.
    pub arguments: Option<&'static [Argument]>,
    /// Whether its two arguments differ, so that swapping them makes another variant.
    pub asymmetric: bool,
    pub form: Form,
    /// Whether its one input may stand in its place.
    pub optional: bool,
    /// Whether `&` stands before it. In an expansion, also if `&` stands above it.
    pub looks: bool,
    /// The `Type` of `(Node Type..)` or `(_ Type..)`, which the rule's guard tests.
    pub each: &'static [Kinds],
    /// Its place among the roots, if there are several. A further root is no input of its parent.
    pub root: Option<u8>,
    /// Each entry of `provides` that names it: its place there, and the result.
    pub provides: &'static [(u8, u8)],
    /// Whether `at` names it.
    pub is_place: bool,
    /// Whether it is covered by a rule with a place of its own, whose method takes its id.
    pub is_kept: bool,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// A node, a name or `_`. An expansion has no other.
    Plain,
    /// One of its arguments.
    Either,
    /// `@name`, whose arguments are that pattern's inputs.
    Named(&'static NamedPattern),
}

/// One `#[match_pattern]`.
#[doc(hidden)]
#[derive(Debug)]
pub struct NamedPattern {
    pub name: &'static str,
    pub positions: &'static [Position],
    /// The first position of each input.
    pub inputs: &'static [u8],
    pub guard: Option<&'static str>,
}

impl Position {
    pub const ANY: Self = Self {
        parent: 0,
        argument: 0,
        element: None,
        name: "",
        same_as: None,
        rest: false,
        kinds: &[],
        fields: &[],
        result: 0,
        arguments: None,
        asymmetric: false,
        form: Form::Plain,
        optional: false,
        looks: false,
        each: &[],
        root: None,
        provides: &[],
        is_place: false,
        is_kept: false,
    };
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Argument {
    One,
    /// `name..` outside brackets.
    Rest,
    List {
        fixed: u8,
        rest: bool,
    },
}

/// A Rust pattern on a data field of one alternative.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct FieldTest {
    pub alternative: u8,
    pub field: &'static str,
    pub pattern: &'static str,
    /// The sides of the pattern's `|`, for `check`.
    pub accepted: &'static [Accepted],
}

/// The values that a field pattern without `|` matches.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Accepted {
    Any,
    /// Integers, with both ends.
    Range(i128, i128),
    /// Any other pattern, in a spelling that equal patterns mostly share.
    Word(&'static str),
}

/// What a rule's parameter and return types mean.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Signature {
    /// The parameters that take values, operands or handles, in pattern order.
    pub parameters: Vec<Parameter>,
    pub output: Output,
    /// What the consumer must be, if the rule looks at it. No alternatives stand for any node.
    pub consumer: Option<&'static [Kinds]>,
    pub takes_patch: bool,
    pub takes_root_id: bool,
    /// Whether it takes the graph, or its uses.
    pub takes_graph: bool,
}

impl Signature {
    pub fn new(
        parameters: &[Parameter],
        output: Output,
        consumer: Option<&'static [Kinds]>,
        takes_patch: bool,
    ) -> Self {
        Self {
            parameters: parameters.to_vec(),
            output,
            consumer,
            takes_patch,
            takes_root_id: false,
            takes_graph: false,
        }
    }

    /// Takes constants, so that a rule's `signature` compiles to one call.
    #[inline(never)]
    pub fn declared(
        parameters: &[DeclaredParameter],
        output: fn() -> Output,
        consumer: Option<&'static [Kinds]>,
        takes_patch: bool,
        takes_root_id: bool,
        takes_graph: bool,
    ) -> Self {
        let parameter = |&(position, field, kind): &DeclaredParameter| Parameter {
            position,
            field,
            kind: kind(),
        };
        let parameters = parameters.iter().map(parameter).collect();
        Self { parameters, output: output(), consumer, takes_patch, takes_root_id, takes_graph }
    }
}

/// The fields of a [`Parameter`].
type DeclaredParameter = (u8, Option<&'static str>, fn() -> ParameterKind);

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub position: u8,
    /// The edge field of that position, if the parameter takes one.
    pub field: Option<&'static str>,
    pub kind: ParameterKind,
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum ParameterKind {
    Handle,
    Value,
    Operand(OperandType),
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub enum Output {
    /// `None` if the number is known only at run time.
    Values(Option<usize>),
    Operand(OperandType),
}

impl Output {
    /// That of a method with no return type.
    pub fn nothing() -> Self {
        Self::Values(Some(0))
    }
}

#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct OperandType {
    pub(crate) id: TypeId,
    pub(crate) name: &'static str,
}

impl OperandType {
    pub fn of<T: 'static>() -> Self {
        Self { id: TypeId::of::<T>(), name: type_name::<T>() }
    }

    /// The name less the path of its outermost type.
    pub(crate) fn short_name(&self) -> &'static str {
        let head = self.name.find(['<', '(', '[']).unwrap_or(self.name.len());
        &self.name[self.name[..head].rfind("::").map_or(0, |colons| colons + 2)..]
    }
}
