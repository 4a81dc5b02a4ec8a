//! Finds the names of a pattern that cannot mean one thing.

use syn::ext::IdentExt;

use super::tree::Alternative;
use super::{Location, Mistake, Table};

/// What a name gives a rule. Every alternative must give the same.
#[derive(Clone, Copy, PartialEq)]
enum Gives {
    Value,
    List,
    Found,
    Field,
}

struct Name<'a> {
    text: String,
    gives: Gives,
    is_optional: bool,
    position: usize,
    at: &'a Location,
}

pub fn find(table: &Table) -> Vec<Mistake> {
    let names = names(table);
    let mut mistakes: Vec<_> = (0..table.0.len()).filter_map(|at| capture(table, at)).collect();
    mistakes.extend((0..names.len()).filter_map(|index| binding(table, &names, index)));
    mistakes.extend(table.0.iter().filter_map(|row| uneven_types(&row.pattern.alternatives)));
    if mistakes.is_empty() {
        // An inner mistake would be one of each `|` above it too.
        let eithers = (0..table.0.len()).rev().filter(|&at| table.0[at].is_either());
        mistakes.extend(eithers.filter_map(|at| uneven_branches(table, &names, at)).take(1));
    }
    mistakes
}

fn names(table: &Table) -> Vec<Name<'_>> {
    let mut names = Vec::new();
    for (position, row) in table.0.iter().enumerate() {
        let (pattern, is_optional) = (&row.pattern, row.pattern.is_optional);
        let name = |text, gives, at| Name { text, gives, is_optional, position, at };
        let gives = match () {
            () if pattern.is_rest => Gives::List,
            () if row.is_use() => Gives::Found,
            () => Gives::Value,
        };
        names.extend(pattern.name.as_ref().map(|word| name(word.to_string(), gives, &word.at)));
        for first in pattern.alternatives.iter().take(1) {
            let at = first.braces.as_ref().unwrap_or(&pattern.at);
            for (_, field) in &first.fields {
                // Each side of a field pattern's `|` binds the name again.
                let mut bound: Vec<_> = crate::tokens::bound_names(field);
                bound.sort();
                bound.dedup();
                names.extend(bound.iter().map(|it| name(it.unraw().to_string(), Gives::Field, at)));
            }
        }
    }
    names
}

fn capture(table: &Table, position: usize) -> Option<Mistake> {
    let row = &table.0[position];
    let name = row.pattern.name.as_ref()?;
    let text = &name.text;
    let earlier = table
        .aliases(position)
        .find(|&other| other < position && !table.are_exclusive(other, position))
        .map(|other| &table.0[other]);
    let message = if position == 0 {
        // The name of a named pattern is that of what it finds.
        (row.pattern.is_optional && (!row.is_use() || text == "root")).then_some(())?;
        "the outermost node is `root`, whether or not it is this one: remove the name".to_owned()
    } else if text == "root" {
        "`root` always names the whole match: give this another name".to_owned()
    } else if table.upwards(row.parent).any(|above| table.0[above].is_named(name)) {
        format!(
            "`{text}` names both a node and one of its own inputs, which cannot be the same: rename one of them"
        )
    } else if row.pattern.is_rest | earlier?.pattern.is_rest {
        format!("`{text}` names a list, so it can be used only once: rename one of them")
    } else if row.pattern.is_optional | earlier?.pattern.is_optional {
        format!("`{text}` names an optional node, so it can be used only once: rename one of them")
    } else if row.is_use() != earlier?.is_use() {
        format!(
            "`{text}` names what a named pattern finds, so it cannot name a node too: rename one of them"
        )
    } else {
        return None;
    };
    Some(Mistake::new(&name.at, message))
}

fn binding(table: &Table, names: &[Name], index: usize) -> Option<Mistake> {
    let Name { text, gives, position, at, .. } = &names[index];
    (*gives == Gives::Field).then_some(())?;
    let same = || names.iter().enumerate().filter(|(_, other)| other.text == *text);
    let is_twice = |(earlier, other): (usize, &Name)| {
        earlier < index && !table.are_exclusive(other.position, *position)
    };
    let message = if text == "root" || same().any(|(_, other)| other.gives != Gives::Field) {
        format!("`{text}` names both a field and a capture: rename one of them")
    } else if same().any(is_twice) {
        format!("`{text}` is bound twice: rename one of them, and compare the two in the guard")
    } else {
        return None;
    };
    Some(Mistake::new(at, message))
}

fn uneven_types(types: &[Alternative]) -> Option<Mistake> {
    types.iter().flat_map(Alternative::bindings).find_map(|name| {
        let lacking = types.iter().find(|other| other.bindings().all(|own| own != name))?;
        Some(unbound(&name.unraw().to_string(), &lacking.name.at))
    })
}

fn uneven_branches(table: &Table, names: &[Name], either: usize) -> Option<Mistake> {
    let within = |top: usize| {
        names.iter().filter(move |name| table.upwards(name.position).any(|at| at == top))
    };
    within(either).find_map(|name| {
        // Then the name only asks for the same value as elsewhere.
        let is_bound_outside = names.iter().any(|other| {
            let is_sure = table.upwards(other.position).all(|above| {
                !table.0[above].is_either() || table.upwards(either).skip(1).any(|at| at == above)
            });
            other.text == name.text && is_sure && !table.are_exclusive(other.position, either)
        });
        table.children(either).find_map(|branch| {
            match within(branch).find(|other| other.text == name.text) {
                None if is_bound_outside => None,
                None => Some(unbound(&name.text, &table.0[branch].pattern.at)),
                Some(other)
                    if (other.gives, other.is_optional) == (name.gives, name.is_optional) =>
                {
                    None
                }
                Some(other) => Some(Mistake::new(
                    other.at,
                    format!(
                        "`{}` is {} here, but {} in another alternative: make them alike",
                        name.text,
                        describe(other),
                        describe(name)
                    ),
                )),
            }
        })
    })
}

fn describe(name: &Name) -> &'static str {
    match name.gives {
        _ if name.is_optional => "optional",
        Gives::Value => "one value",
        Gives::List => "a list",
        Gives::Found => "what a named pattern finds",
        Gives::Field => "a field",
    }
}

fn unbound(name: &str, at: &Location) -> Mistake {
    let message = format!(
        "this alternative does not bind `{name}`, as another does: bind it in each, or in none"
    );
    Mistake::new(at, message)
}
