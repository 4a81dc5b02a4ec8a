//! Checks patterns and node declarations against the types that they name, in const evaluation.
//!
//! The macro sees only names, so it leaves these checks to a constant beside each rule.

use super::message::Message;
use crate::node::{Field, FieldKind, Kinds, Shape};
use crate::rule::{Argument, NamedPattern, Position};

/// A node type's fields, or `None` after a mistake in its declaration.
pub type FieldNames = Option<&'static [(&'static str, Reach)]>;

/// Whether patterns and guards can read a field, or why a variant's copy leaves it out.
#[derive(Clone, Copy, Debug)]
pub enum Reach {
    Readable,
    Borrowed,
    EdgeList,
    Region,
}

/// Returns the first `Some` that `$check` gives for a shape in `$kinds`.
macro_rules! for_each_shape {
    ($shape:ident in $kinds:expr => $check:expr) => {
        let mut index = 0;
        while let Ok($shape) = nth($kinds, index) {
            let found: Option<Message> = $check;
            if found.is_some() {
                return found;
            }
            index += 1;
        }
    };
}

/// The shape at `index`, with groups flattened, or else what is left of `index`.
const fn nth(kinds: &[Kinds], mut index: usize) -> Result<&'static Shape, usize> {
    let mut rest = kinds;
    while let [first, others @ ..] = rest {
        index = match *first {
            Kinds::One(shape, _) if index == 0 => return Ok(shape),
            Kinds::One(..) => index - 1,
            Kinds::Any(members) => match nth(members, index) {
                Ok(shape) => return Ok(shape),
                Err(left) => left,
            },
        };
        rest = others;
    }
    Err(index)
}

pub(super) const fn same_text(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}

const fn same_class(a: &Shape, b: &Shape) -> bool {
    same_text(a.name, b.name) && same_text(a.module, b.module)
}

/// Checks the arguments and the result of a typed position. `covered` has a bit for each argument
/// in which a node is covered.
pub const fn check_node(
    kinds: &[Kinds],
    result: u8,
    arguments: Option<&[Argument]>,
    covered: u128,
) -> Option<Message> {
    let Ok(first) = nth(kinds, 0) else { return None };
    let mut slot = 0;
    while first.flags.has_special_edges && slot < first.inputs && slot < 128 {
        if first.edges[slot].is_ordering() && covered >> slot & 1 != 0 {
            let message = about(&first.edges[slot], first);
            return Some(message.text(
                " only orders nodes, so nothing is covered through it: put `&` before that node",
            ));
        }
        slot += 1;
    }
    for_each_shape!(shape in kinds => match (shape.results, arguments) {
        (Some(results), _) if result > 0 && result as usize >= results => {
            let message = Message::new("").name(shape.name).text(" has no result ").number(result as usize);
            Some(message.text(": results count from 0, and it has ").number(results))
        }
        (_, Some(_)) => check_same_inputs(first, shape),
        _ => None,
    });
    match arguments {
        Some(arguments) if first.flags.associative && arguments.len() > 2 => {
            check_grouping(kinds, first, arguments)
        }
        Some(arguments) => check_arguments(first, arguments),
        None => None,
    }
}

const fn check_grouping(
    kinds: &[Kinds],
    first: &Shape,
    mut arguments: &[Argument],
) -> Option<Message> {
    if arguments.len() > 4 {
        let message =
            Message::new("an associative node takes at most 4 operands, but the pattern gives ");
        return Some(
            message
                .name(first.name)
                .text(" ")
                .number(arguments.len())
                .text(": put some of them in a node of their own"),
        );
    }
    while let [argument, rest @ ..] = arguments {
        if !matches!(argument, Argument::One) {
            let message = Message::new("each operand of ").name(first.name);
            return Some(message.text(" is a single node: write it without `..` or brackets"));
        }
        arguments = rest;
    }
    for_each_shape!(shape in kinds => if !shape.flags.associative || shape.flags.commutative != first.flags.commutative {
        let message = Message::new("").name(first.name).text(" and ").name(shape.name);
        Some(message.text(" are not regrouped alike, since they differ in `associative` or `commutative`: write a pattern for each"))
    } else {
        None
    });
    None
}

/// Checks the arguments of a named pattern. Each is `true` if it is a bare name or `_`.
pub const fn check_use(pattern: &NamedPattern, arguments: &[bool]) -> Option<Message> {
    let NamedPattern { name, positions, inputs, .. } = *pattern;
    let mut index = 0;
    if arguments.len() != inputs.len() {
        let mut message = Message::new("`@").text(name).text("` is used as `(@").text(name);
        while index < inputs.len() {
            message = message.text(" ").text(positions[inputs[index] as usize].name);
            index += 1;
        }
        let message =
            message.text(")`, with a pattern for each of its `inputs(...)`, but here it is given ");
        return Some(message.number(arguments.len()));
    }
    while index < inputs.len() {
        let input = &positions[inputs[index] as usize];
        if !arguments[index] && !input.kinds.is_empty() {
            let message = Message::new("the input ").name(input.name).text(" of `@").text(name);
            return Some(message.text("` has its type there: give it a plain name here"));
        }
        index += 1;
    }
    None
}

const fn check_same_inputs(first: &Shape, other: &Shape) -> Option<Message> {
    let (mut a, mut b) = (first.inputs(), other.inputs());
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if x.is_list() != y.is_list() {
            break;
        }
        (a, b) = (a_rest, b_rest);
    }
    if a.is_empty() && b.is_empty() {
        return None;
    }
    let message = Message::new("alternatives must have the same inputs, but ");
    let message = message.name(first.name).text(" has ").fields(first.inputs(), "input");
    Some(message.text(" and ").name(other.name).text(" has ").fields(other.inputs(), "input"))
}

const fn check_arguments(shape: &Shape, arguments: &[Argument]) -> Option<Message> {
    let inputs = shape.inputs();
    let is_spread = is_spread(inputs, arguments);
    let fits = if is_spread {
        arguments.len() + 1 >= inputs.len()
    } else {
        arguments.len() == inputs.len()
    };
    let mut index = 0;
    while index < arguments.len() && index < inputs.len() {
        let (input, is_single) = (&inputs[index], matches!(arguments[index], Argument::One));
        if !input.is_list() && !is_single {
            return Some(about(input, shape).text(
                " is a single node, not a list: give it one pattern, without `..` or brackets",
            ));
        }
        if input.is_list() && is_single && fits && !is_spread {
            return Some(
                about(input, shape)
                    .text(" is a list: write `[...]` around its patterns, or `name..`"),
            );
        }
        index += 1;
    }
    if !fits {
        let message = Message::new("").name(shape.name).text(" has ").fields(inputs, "input");
        let message = message.text(", but the pattern gives it ").number(arguments.len());
        return Some(match first_data_field(shape) {
            Some(field) if arguments.len() > inputs.len() => {
                let message =
                    message.text("; ").name(field).text(" is data, which is matched as in `");
                message.text(shape.name).text("{").text(field).text(": ...}`")
            }
            _ if shape.flags.commutative && matches!(arguments.len(), 3 | 4) => {
                message.text("; to match any grouping, declare it `associative`")
            }
            _ => message,
        });
    }
    while is_spread && index > 0 && index < arguments.len() {
        if matches!(arguments[index - 1], Argument::Rest) {
            return Some(Message::new(
                "`name..` takes the rest of the list, so nothing may follow it",
            ));
        }
        index += 1;
    }
    None
}

const fn first_data_field(shape: &Shape) -> Option<&'static str> {
    let mut fields = shape.fields;
    while let [field, rest @ ..] = fields {
        if matches!(field.kind(), FieldKind::Data) {
            return Some(field.name());
        }
        fields = rest;
    }
    None
}

/// Whether the only list is the last input, and its patterns are written without brackets.
const fn is_spread(inputs: &[Field], mut arguments: &[Argument]) -> bool {
    let Some((last, mut fixed)) = inputs.split_last() else { return false };
    while let [input, rest @ ..] = fixed {
        if input.is_list() {
            return false;
        }
        fixed = rest;
    }
    while let [argument, rest @ ..] = arguments {
        if matches!(argument, Argument::List { .. }) {
            return false;
        }
        arguments = rest;
    }
    last.is_list()
}

pub(super) const fn about(input: &Field, shape: &Shape) -> Message {
    Message::new("the input ").name(input.name()).text(" of ").name(shape.name)
}

/// Checks that the node type `owner` has the field `name`.
pub const fn check_field(owner: &str, fields: FieldNames, name: &str) -> Option<Message> {
    let Some(fields) = fields else { return None };
    let mut index = 0;
    while index < fields.len() {
        if same_text(fields[index].0, name) {
            let why = match fields[index].1 {
                Reach::Readable => return None,
                Reach::Borrowed => {
                    " borrows through a type that patterns cannot see into: read it from `graph` in a guard, or give it an owned type"
                }
                Reach::EdgeList => {
                    " is a list of edges, so rules get no copy of it: match it as an input, or take it as a parameter"
                }
                Reach::Region => {
                    " holds regions, so rules get no copy of it: read it from `graph` in a guard"
                }
            };
            return Some(Message::new("the field ").name(name).text(" of ").name(owner).text(why));
        }
        index += 1;
    }
    let mut message = Message::new("").name(owner).text(" has no field ").name(name);
    index = 0;
    while index < fields.len() {
        message = message.text(if index == 0 { "; it has " } else { ", " }).name(fields[index].0);
        index += 1;
    }
    Some(message)
}

/// Whether a field that is taken for data holds ids.
pub const fn has_strays(mut fields: &[(&str, bool)]) -> bool {
    while let [(_, false), rest @ ..] = fields {
        fields = rest;
    }
    !fields.is_empty()
}

/// Checks that the field at `index` is really data. The message names the later strays too.
pub const fn check_data(fields: &[(&str, bool)], index: usize) -> Option<Message> {
    let [(name, true), later @ ..] = fields.split_at(index).1 else { return None };
    let (mut message, mut rest) = (Message::new("").name(name), later);
    while let [(name, is_stray), others @ ..] = rest {
        if *is_stray {
            message = message.text(if has_strays(others) { ", " } else { " and " }).name(name);
        }
        rest = others;
    }
    let message = message.text(if has_strays(later) { " hold" } else { " holds" });
    Some(message.text(
        " node ids: list each such field in `inputs(...)`, or in `edges(...)` if patterns should \
         not match it, or in `data(...)` if it is no edge",
    ))
}

/// Whether a parameter's type, if it is a node type, can hold every node of the `matched` kinds.
pub const fn can_hold(taken: Option<Kinds>, matched: &[Kinds]) -> bool {
    let Some(taken) = taken else { return false };
    let mut index = 0;
    while let Ok(shape) = nth(matched, index) {
        if !holds(taken, shape) {
            return false;
        }
        index += 1;
    }
    true
}

const fn holds(kinds: Kinds, wanted: &Shape) -> bool {
    let mut index = 0;
    while let Ok(shape) = nth(&[kinds], index) {
        if same_class(shape, wanted) {
            return true;
        }
        index += 1;
    }
    false
}

/// Checks that a name which is used twice can match both of its types.
pub const fn check_repeated(first: &Position, second: &Position) -> Option<Message> {
    let mut index = 0;
    while let Ok(shape) = nth(second.kinds, index) {
        if holds(Kinds::Any(first.kinds), shape) {
            return None;
        }
        index += 1;
    }
    let (Ok(a), Ok(b)) = (nth(first.kinds, 0), nth(second.kinds, 0)) else { return None };
    let message = Message::new("")
        .name(first.name)
        .text(" cannot be both ")
        .name(a.name)
        .text(" and ")
        .name(b.name);
    Some(message.text(": a name that is used twice stands for one node, so rename one of them"))
}

/// Checks that `parameter` can take the edge field `name` of a position, as `taken_as`.
///
/// `hint` names a capture that the parameter may be a typo of.
pub const fn check_edge(
    position: &Position,
    name: &str,
    taken_as: FieldKind,
    parameter: &str,
    hint: &str,
) -> Option<Message> {
    for_each_shape!(shape in position.kinds => {
        let mut slot = 0;
        while slot < shape.edges.len() && !same_text(shape.edges[slot].name(), name) {
            slot += 1;
        }
        if slot == shape.edges.len() {
            let message = Message::new("").name(parameter).text(" is not captured, and ").name(name).text(" is no edge of ");
            Some(message.name(shape.name).text(", which has ").fields(shape.edges, "edge").text(hint))
        } else if slot < shape.inputs && position.arguments.is_some() {
            Some(about(&shape.edges[slot], shape).text(" is matched by the pattern: capture it there"))
        } else {
            check_container(&shape.edges[slot], shape, taken_as)
        }
    });
    None
}

/// Checks a parameter that takes `name..`, the argument `argument` of `parent`, as an `Option`.
pub const fn check_optional(parent: &Position, argument: usize) -> Option<Message> {
    for_each_shape!(shape in parent.kinds => match shape.inputs() {
        inputs if argument < inputs.len() && inputs[argument].is_list() => check_container(&inputs[argument], shape, FieldKind::OptionalInput),
        [.., last] if last.is_list() => check_container(last, shape, FieldKind::OptionalInput),
        _ => None,
    });
    None
}

const fn check_container(field: &Field, shape: &Shape, taken_as: FieldKind) -> Option<Message> {
    let fix = match (field.kind(), taken_as) {
        (FieldKind::OptionalInput, FieldKind::Input) => " is optional: take it as an `Option`",
        (FieldKind::InputList, FieldKind::Input | FieldKind::OptionalInput) => {
            " is a list: take it as a `Vec` or a slice"
        }
        _ => return None,
    };
    Some(about(field, shape).text(fix))
}
