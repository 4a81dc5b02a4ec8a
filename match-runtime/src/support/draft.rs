//! Checks a node of `build!` against its type, in const evaluation.

use super::check::{about, same_text};
use super::message::Message;
use crate::node::{Field, FieldKind, Kinds};
use crate::rewrite::build::DraftFields;

/// The form of one argument.
#[derive(Clone, Copy, Debug)]
pub enum Given {
    One,
    /// `_`
    Hole,
    /// `name..`
    Rest,
    List(&'static [Given]),
}

pub const fn check_draft_type(
    name: &str,
    kinds: Option<Kinds>,
    draft: Option<DraftFields>,
) -> Option<Message> {
    let why = match (kinds, draft) {
        (Some(Kinds::Any(_)), None) => " is a group of node types: name the member to build",
        (Some(_), None) => {
            " borrows, or stands for a type of another crate, so `build!` cannot make it: use `patch.add`"
        }
        _ => return None,
    };
    Some(Message::new("").name(name).text(why))
}

/// Checks that the field `name` can be given in braces.
pub const fn check_draft_field(
    kinds: Option<Kinds>,
    draft: Option<DraftFields>,
    name: &str,
) -> Option<Message> {
    let (Some(Kinds::One(shape, _)), Some(draft)) = (kinds, draft) else { return None };
    let mut message = Message::new("").name(shape.name).text(" has no field ").name(name);
    let mut index = 0;
    while index < draft.len() {
        if same_text(draft[index].0, name) {
            return None;
        }
        message = message.text(if index == 0 { "; it has " } else { ", " }).name(draft[index].0);
        index += 1;
    }
    let mut inputs = shape.inputs();
    while let [input, rest @ ..] = inputs {
        if same_text(input.name(), name) {
            let message = about(input, shape).text(" is written after the braces, as in `(");
            return Some(message.text(shape.name).text(" ...)`"));
        }
        inputs = rest;
    }
    Some(message)
}

/// Checks that each field without a default is `given`.
pub const fn check_draft_fields(
    kinds: Option<Kinds>,
    draft: Option<DraftFields>,
    given: &[&str],
) -> Option<Message> {
    let (Some(Kinds::One(shape, _)), Some(mut draft)) = (kinds, draft) else { return None };
    let (mut message, mut first) = (Message::new("").name(shape.name).text(" needs "), None);
    while let [(name, is_required), rest @ ..] = draft {
        let mut index = 0;
        while index < given.len() && !same_text(given[index], name) {
            index += 1;
        }
        if *is_required && index == given.len() {
            message = message.text(if first.is_some() { ", " } else { "" }).name(name);
            first = if first.is_some() { first } else { Some(*name) };
        }
        draft = rest;
    }
    let Some(first) = first else { return None };
    Some(message.text(": write `").text(shape.name).text("{").text(first).text(": ...}`"))
}

/// Each argument fills one input. A last list takes any number, and optional ones may be left off.
pub const fn check_draft_inputs(kinds: Option<Kinds>, given: &[Given]) -> Option<Message> {
    let Some(Kinds::One(shape, _)) = kinds else { return None };
    let (inputs, mut slot) = (shape.inputs(), 0);
    let mut fits = given.len() <= inputs.len();
    while slot < inputs.len() {
        let (input, is_last) = (&inputs[slot], slot + 1 == inputs.len());
        let own: &[Given] = if slot < given.len() { given.split_at(slot).1 } else { &[] };
        let problem = match (input.kind(), own) {
            (FieldKind::InputList, [] | [Given::One | Given::Hole | Given::Rest, ..])
                if is_last =>
            {
                fits = true;
                check_list(input, own)
            }
            (FieldKind::OptionalInput, []) => None,
            (_, []) => {
                fits = false;
                None
            }
            (FieldKind::Input, [Given::One, ..]) | (FieldKind::InputList, [Given::Rest, ..]) => {
                None
            }
            (FieldKind::Input, [Given::Hole, ..]) => Some(" cannot be left out: give it a value"),
            (FieldKind::Input, _) => {
                Some(" is a single node, not a list: give it one value, without `..` or brackets")
            }
            (FieldKind::InputList, [Given::List(elements), ..]) => check_list(input, elements),
            (FieldKind::InputList, _) => Some(" is a list: write `[...]` around it, or `name..`"),
            (_, [Given::List([_, _, ..]), ..]) => {
                Some(" is optional, so it takes at most one value")
            }
            _ => None,
        };
        if let Some(problem) = problem {
            return Some(about(input, shape).text(problem));
        }
        slot += 1;
    }
    if fits {
        return None;
    }
    let message = Message::new("").name(shape.name).text(" has ").fields(inputs, "input");
    Some(message.text(", but is given ").number(given.len()))
}

const fn check_list(input: &Field, mut elements: &[Given]) -> Option<&'static str> {
    while let [element, rest @ ..] = elements {
        match element {
            Given::Hole if !input.has_holes() => return Some(" has no holes: remove the `_`"),
            Given::List(_) => return Some(" is one list: write all of it in one pair of brackets"),
            _ => elements = rest,
        }
    }
    None
}
