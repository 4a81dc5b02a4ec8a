//! Checks a class's options against each other.

use syn::Ident;

use super::model::{Effect, Field};
use super::options::Options;
use crate::errors::Errors;

pub fn effect(options: &Options) -> Effect {
    let in_place = !options.in_place.0.is_empty();
    if options.writes || options.terminator || in_place {
        Effect::Writes
    } else if options.reads {
        Effect::Reads
    } else {
        Effect::Pure
    }
}

fn given<'a>(options: &'a Options, name: &str) -> Option<&'a Ident> {
    options.given.iter().find(|option| *option == name)
}

pub fn check_binary(
    name: &Ident,
    options: &Options,
    inputs: usize,
    not_single: Option<&Field>,
    errors: &mut Errors,
) {
    let binary = ["commutative", "mirror", "associative"];
    let Some(option) = binary.iter().find_map(|name| given(options, name)) else { return };
    let verb = if option == "associative" { "groups" } else { "swaps" };
    if inputs != 2 {
        errors
            .at(option, format!("`{option}` needs exactly two inputs, but `{name}` has {inputs}"));
    } else if let Some(field) = not_single.map(Field::name) {
        errors.at(
            option,
            format!("`{option}` {verb} two single inputs, but `{field}` is a list or optional"),
        );
    }
}

pub fn check_flags(options: &Options, errors: &mut Errors) {
    const SHARED: &str = "a shared node may be computed more than once, so it must be pure";
    const WRITES: &str = "a node that writes may read as well, so drop `reads`";
    const PHI: &str = "a phi only chooses one of its incoming values, so drop the other option";
    const GROUPED: &str = "only a pure node with two inputs and nothing more can be regrouped, so drop one of the two";
    let beside_phi = [
        "reads",
        "writes",
        "terminator",
        "in_place",
        "view_of",
        "commutative",
        "associative",
        "mirror",
        "shareable",
        "regions",
    ];
    let beside_associative = [
        "reads",
        "writes",
        "terminator",
        "in_place",
        "view_of",
        "mirror",
        "edges",
        "late",
        "ordering",
        "regions",
    ];
    let conflicts = [
        ("results", "phi", "a phi has one result, so drop `results`"),
        ("late", "phi", "every edge of a phi may name a later node, so drop `late`"),
        ("ordering", "phi", "every edge of a phi is an incoming value, so drop `ordering`"),
        ("reads", "writes", WRITES),
        ("reads", "terminator", WRITES),
        ("reads", "in_place", WRITES),
        ("shareable", "reads", SHARED),
        ("shareable", "writes", SHARED),
        ("shareable", "terminator", SHARED),
        ("shareable", "in_place", SHARED),
        ("commutative", "mirror", "a symmetric condition is its own mirror, so drop `commutative`"),
    ];
    let phi = beside_phi.map(|other| (other, "phi", PHI));
    let associative = beside_associative.map(|other| ("associative", other, GROUPED));
    let conflict =
        phi.iter().chain(&conflicts).chain(&associative).find_map(|(first, second, reason)| {
            given(options, second)?;
            Some((given(options, first)?, format!("`{first}` contradicts `{second}`: {reason}")))
        });
    if let Some((option, message)) = conflict {
        errors.at(option, message);
    } else if let (Some(option), Some(results)) = (given(options, "associative"), options.results) {
        if results.0 != Some(1) {
            errors.at(option, "`associative` needs exactly one result: drop it, or `results`");
        }
    }
    if let (Some(option), None) = (given(options, "mirror_with"), &options.mirror) {
        errors.at(option, "`mirror_with` needs `mirror = ...` to name the condition's field");
    }
}
