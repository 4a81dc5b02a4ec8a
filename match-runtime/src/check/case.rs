//! What one position of a pattern asks of a node: a class, field values and list lengths.

use super::values::Values;
use crate::node::{FieldKind, Kinds, NodeClass};
use crate::rule::Pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Field(&'static str),
    /// The length of the list in this slot.
    Length(u32),
}

/// The nodes of one class whose fields and lengths lie in given sets.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Case {
    pub class: &'static NodeClass,
    pub limits: Vec<(Key, Values)>,
}

impl Case {
    pub fn any(class: &'static NodeClass) -> Self {
        Self { class, limits: Vec::new() }
    }

    pub fn values(&self, key: Key) -> Values {
        match (self.limits.iter().find(|(other, _)| *other == key), key) {
            (Some((_, values)), _) => values.clone(),
            (None, Key::Field(_)) => Values::any(),
            (None, Key::Length(slot)) => match self.class.edges()[slot as usize].kind() {
                FieldKind::OptionalInput => Values::range(0, 1),
                _ => Values::range(0, i128::MAX),
            },
        }
    }

    /// `None` if no node is left.
    pub fn limited(mut self, key: Key, values: &Values) -> Option<Self> {
        let left = self.values(key).intersection(values);
        let is_empty = left.is_empty();
        self.limits.retain(|(other, _)| *other != key);
        self.limits.push((key, left));
        (!is_empty).then_some(self)
    }

    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let start = (self.class == other.class).then(|| self.clone())?;
        other.limits.iter().try_fold(start, |case, (key, values)| case.limited(*key, values))
    }

    pub fn meets(&self, other: &Self) -> bool {
        let agrees = |(key, values): &(Key, Values)| {
            other.limits.iter().all(|(theirs, limit)| key != theirs || values.meets(limit))
        };
        self.class == other.class && self.limits.iter().all(agrees)
    }

    /// A limit of `test` that some of these nodes break.
    pub fn broken_limit<'a>(&self, test: &'a Self) -> Option<&'a (Key, Values)> {
        test.limits.iter().find(|(key, values)| !self.values(*key).is_within(values))
    }

    pub fn limits_fields(&self) -> bool {
        self.limits.iter().any(|(key, _)| matches!(key, Key::Field(_)))
    }
}

/// The cases that `position` accepts, or `None` if they cannot be told.
pub(super) fn cases_at(pattern: &Pattern, position: usize) -> Option<Vec<Case>> {
    let step = &pattern.steps[position];
    let mut cases = Vec::new();
    for (alternative, kinds) in step.position.kinds.iter().enumerate() {
        let mut classes = Vec::new();
        kinds.collect(&mut classes);
        let mut limits = lengths(pattern, position);
        for test in step.position.fields {
            if usize::from(test.alternative) != alternative {
                continue;
            }
            let values = Values::of(test.accepted);
            if test.field == "kind" && matches!(kinds, Kinds::Any(_)) {
                classes = members_named(&classes, &values)?;
            } else {
                limits.push((Key::Field(test.field), values));
            }
        }
        cases.extend(classes.into_iter().filter_map(|class| {
            let mut limits = limits.iter();
            limits.try_fold(Case::any(class), |case, (key, values)| case.limited(*key, values))
        }));
    }
    (cases.is_empty() != step.is_typed()).then_some(cases)
}

/// A group's `kind` names its members, most often by the names of their classes.
fn members_named(
    members: &[&'static NodeClass],
    kinds: &Values,
) -> Option<Vec<&'static NodeClass>> {
    let member = |word: &&str| {
        let mut named =
            members.iter().filter(|class| word.rsplit("::").next() == Some(class.name()));
        named.next().filter(|_| named.next().is_none()).copied()
    };
    kinds.only_words()?.iter().map(member).collect()
}

fn lengths(pattern: &Pattern, position: usize) -> Vec<(Key, Values)> {
    let step = &pattern.steps[position];
    let exact = step.ends.iter().map(|end| (end.slot, end.index.into(), end.index.into()));
    let elements = pattern.children(position).map(|child| &pattern.steps[child]).filter(|child| {
        !child.position.rest && step.classes[0].edges()[child.edge.slot as usize].is_list()
    });
    let least =
        elements.map(|child| (child.edge.slot, i128::from(child.edge.index) + 1, i128::MAX));
    exact
        .chain(least)
        .map(|(slot, low, high)| (Key::Length(slot), Values::range(low, high)))
        .collect()
}
