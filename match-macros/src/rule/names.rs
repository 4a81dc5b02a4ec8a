//! What a name means in a rule's signature, guard or cost.

use syn::Ident;
use syn::ext::IdentExt;

use super::model::Subject;
use crate::hygiene::same_level;
use crate::pattern::{Pattern, Table, Word};

#[derive(Clone, PartialEq)]
pub enum Meaning {
    Capture(usize),
    /// What the named pattern at this position has found.
    Found(usize),
    /// What a field pattern binds.
    Field(Ident),
    Graph,
    Patch,
    Consumer,
    /// `x_id`
    Id(Subject),
    /// `l_address`
    Edge(usize, String),
}

impl Meaning {
    fn position(&self) -> Option<usize> {
        match *self {
            Self::Capture(at)
            | Self::Found(at)
            | Self::Id(Subject::Position(at))
            | Self::Edge(at, _) => Some(at),
            _ => None,
        }
    }
}

/// Captures come first, so that no name but `root` is reserved. Of several with one spelling, a
/// name means that of its own macro level, or else the first.
pub fn meaning(ident: &Ident, table: &Table) -> Option<Meaning> {
    let name = ident.unraw().to_string();
    let plain = name.trim_start_matches('_');
    let field = |name: &str| table.bindings().find(|(binding, _)| binding.unraw() == name);
    let capture = |name: &str| {
        let spelt = |spell: fn(&str) -> String| {
            let named = table.captures().filter(|(capture, _)| spell(capture) == name);
            let positions: Vec<_> = named.map(|(_, position)| position).collect();
            let own = positions
                .iter()
                .find(|&&position| positions.len() > 1 && is_at_level(ident, position, table));
            own.or(positions.first()).copied()
        };
        spelt(str::to_owned).or_else(|| spelt(snake_case))
    };
    let id_of = plain
        .strip_suffix("_id")
        .and_then(capture)
        .filter(|&position| !table.0[position].pattern.is_rest);
    let edge = plain.rmatch_indices('_').find_map(|(split, _)| {
        let position = table.typed_alias(capture(&plain[..split])?);
        (!table.typings(position).is_empty())
            .then(|| Meaning::Edge(position, plain[split + 1..].to_owned()))
    });
    let other = match (id_of, plain) {
        (Some(position), _) => Some(Meaning::Id(Subject::Position(position))),
        (_, "graph") => Some(Meaning::Graph),
        (_, "patch") => Some(Meaning::Patch),
        (_, "consumer") => Some(Meaning::Consumer),
        (_, "consumer_id") if edge.is_none() => Some(Meaning::Id(Subject::Consumer)),
        _ => edge,
    };
    let Some(position) = capture(&name).or_else(|| capture(plain)) else {
        return field(&name)
            .or_else(|| field(plain))
            .map(|(name, _)| Meaning::Field(name))
            .or(other);
    };
    // A capture from another macro level hides nothing that the name means at its own.
    let is_own = |other: &Meaning| other.position().is_none_or(|of| is_at_level(ident, of, table));
    let other = other.filter(|other| !is_at_level(ident, position, table) && is_own(other));
    let is_found = table.0[position].is_use() && plain != "root";
    other.or(Some(if is_found { Meaning::Found(position) } else { Meaning::Capture(position) }))
}

/// Whether `name` means a capture, or its id or edge, that was written at its own macro level.
pub fn capture_at_level(name: &Ident, table: &Table) -> bool {
    let position = meaning(name, table).and_then(|meaning| meaning.position());
    position.is_some_and(|position| is_at_level(name, position, table))
}

fn is_at_level(name: &Ident, position: usize, table: &Table) -> bool {
    let pattern = &table.0[position].pattern;
    same_level(name.span(), pattern.name.as_ref().map_or(&pattern.at, |name| &name.at).span)
}

/// Separates the captures that share only their spelling.
///
/// A capture stands alone if one of `uses`, the names in the signature, guard and cost, was written
/// for it at its own macro level. Any other joins the first of its spelling.
pub fn separate_namesakes(pattern: &mut Pattern, uses: &[Ident]) {
    let is_used = |word: &Word| {
        uses.iter().any(|name| {
            let text = name.unraw().to_string();
            let is_for = |capture: &str| {
                let rest =
                    [&text, text.trim_start_matches('_')].map(|text| text.strip_prefix(capture));
                rest.into_iter().flatten().any(|rest| rest.is_empty() || rest.starts_with('_'))
            };
            (is_for(&word.text) || is_for(&snake_case(&word.text)))
                && same_level(name.span(), word.at.span)
        })
    };
    let mut used: Vec<Word> = Vec::new();
    pattern.for_each_name(&mut |word| {
        if !is_used(word) {
            return;
        }
        let namesakes = || used.iter().filter(|other| other.text == word.text);
        let known = namesakes().position(|other| same_level(other.at.span, word.at.span));
        word.namesake = known.unwrap_or(namesakes().count());
        if known.is_none() {
            used.push(word.clone());
        }
    });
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
