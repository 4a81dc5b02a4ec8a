//! Checks a pattern against the classes that it names, in const evaluation.
//!
//! The macro sees only names, so it leaves these checks to a constant beside each rule.

use super::message::Message;
use crate::node::{Field, FieldKind, Kinds, Shape};
use crate::rule::{Argument, Position};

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

const fn same_text(a: &str, b: &str) -> bool {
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

/// Checks the arguments and the result of a typed position.
pub const fn check_node(position: &Position) -> Option<Message> {
    let Ok(first) = nth(position.kinds, 0) else { return None };
    for_each_shape!(shape in position.kinds => match (shape.results, position.arguments) {
        (Some(results), _) if position.result > 0 && position.result as usize >= results => {
            let message = Message::new("").name(shape.name).text(" has no result ").number(position.result as usize);
            Some(message.text(": results count from 0, and it has ").number(results))
        }
        (_, Some(_)) => check_same_inputs(first, shape),
        _ => None,
    });
    match position.arguments {
        Some(arguments) => check_arguments(first, arguments),
        None => None,
    }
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
        return Some(message.text(", but the pattern gives it ").number(arguments.len()));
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

const fn about(input: &Field, shape: &Shape) -> Message {
    Message::new("the input ").name(input.name()).text(" of ").name(shape.name)
}

/// Checks that a parameter's node type, `taken`, can hold every node that the position matches.
pub const fn check_reference(position: &Position, taken: Kinds, capture: &str) -> Option<Message> {
    for_each_shape!(shape in position.kinds => if holds(taken, shape) {
        None
    } else {
        let message = Message::new("").name(capture).text(" captures a node of type `").text(shape.name);
        let message = message.text("`, which this parameter cannot hold: take `&").text(shape.name).text("Node`");
        Some(if nth(position.kinds, 1).is_ok() { message.text(" in a rule of its own, or a group of all the alternatives") } else { message })
    });
    None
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

/// Checks a parameter that takes the edge field `name` of a position, as `taken_as`.
pub const fn check_edge(position: &Position, name: &str, taken_as: FieldKind) -> Option<Message> {
    for_each_shape!(shape in position.kinds => {
        let mut slot = 0;
        while slot < shape.edges.len() && !same_text(shape.edges[slot].name(), name) {
            slot += 1;
        }
        if slot == shape.edges.len() {
            let message = Message::new("this name is not captured, and ").name(shape.name).text(" has no edge ").name(name);
            Some(message.text(": it has ").fields(shape.edges, "edge"))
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
