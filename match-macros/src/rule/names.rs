//! What a name means in a rule's signature, guard or cost.

use syn::Ident;
use syn::ext::IdentExt;

use super::model::Subject;
use crate::pattern::Table;

#[derive(Clone, PartialEq)]
pub enum Meaning {
    Capture(usize),
    Graph,
    Patch,
    Consumer,
    /// `x_id`
    Id(Subject),
    /// `l_address`
    Edge(usize, String),
}

/// Captures come first, so that no name but `root` is reserved.
pub fn meaning(name: &Ident, table: &Table) -> Option<Meaning> {
    let name = name.unraw().to_string();
    let plain = name.trim_start_matches('_');
    let capture = |name: &str| {
        let exact = table.captures().find(|(capture, _)| *capture == name);
        exact
            .or_else(|| table.captures().find(|(capture, _)| snake_case(capture) == name))
            .map(|(_, position)| position)
    };
    if let Some(position) = capture(&name).or_else(|| capture(plain)) {
        return Some(Meaning::Capture(position));
    }
    let id_of = plain
        .strip_suffix("_id")
        .and_then(capture)
        .filter(|&position| !table.0[position].pattern.is_rest);
    let edge = plain.rmatch_indices('_').find_map(|(split, _)| {
        let position = table.typed_alias(capture(&plain[..split])?);
        table.0[position].is_typed().then(|| Meaning::Edge(position, plain[split + 1..].to_owned()))
    });
    match (id_of, plain) {
        (Some(position), _) => Some(Meaning::Id(Subject::Position(position))),
        (_, "graph") => Some(Meaning::Graph),
        (_, "patch") => Some(Meaning::Patch),
        (_, "consumer") => Some(Meaning::Consumer),
        (_, "consumer_id") if edge.is_none() => Some(Meaning::Id(Subject::Consumer)),
        _ => edge,
    }
}

/// Lets the parameter `true_value` take the capture `trueValue`.
fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut previous = '_';
    for character in name.chars() {
        if character.is_uppercase() && previous != '_' && !previous.is_uppercase() {
            snake.push('_');
        }
        snake.extend(character.to_lowercase());
        previous = character;
    }
    snake
}
