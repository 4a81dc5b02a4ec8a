//! Flattens a pattern into its position table, and checks its names.

use super::Mistake;
use super::tree::{Argument, Pattern, Word};

/// One subpattern.
pub struct Row {
    pub pattern: Pattern,
    pub parent: usize,
    pub argument: usize,
    /// Its place between the brackets, if that argument is a list.
    pub element: Option<usize>,
    /// The first position with the same name.
    pub same_as: Option<usize>,
}

impl Row {
    pub fn name(&self) -> Option<&str> {
        self.pattern.name.as_ref().map(|name| name.text.as_str())
    }

    fn is_named(&self, name: &Word) -> bool {
        let own = self.pattern.name.as_ref();
        own.is_some_and(|own| own.text == name.text && own.namesake == name.namesake)
    }

    pub fn is_typed(&self) -> bool {
        !self.pattern.alternatives.is_empty()
    }

    /// Whether swapping its two arguments gives another pattern. Twins make no second variant.
    pub fn is_asymmetric(&self) -> bool {
        matches!(self.pattern.arguments.as_deref(), Some([left, right]) if left.to_string() != right.to_string())
    }
}

/// The positions of a pattern, in preorder.
pub struct Table(pub Vec<Row>);

impl Table {
    pub fn new(pattern: Pattern) -> Result<Self, Vec<Mistake>> {
        let mut table = Self(Vec::new());
        table.add(pattern, 0, 0, None);
        let mistakes: Vec<_> =
            (1..table.0.len()).filter_map(|position| table.misnamed(position)).collect();
        if mistakes.is_empty() { Ok(table) } else { Err(mistakes) }
    }

    fn add(&mut self, pattern: Pattern, parent: usize, argument: usize, element: Option<usize>) {
        let position = self.0.len();
        let same_as =
            pattern.name.as_ref().and_then(|name| self.0.iter().position(|row| row.is_named(name)));
        let arguments = pattern.arguments.clone().unwrap_or_default();
        self.0.push(Row { pattern, parent, argument, element, same_as });
        for (index, argument) in arguments.iter().enumerate() {
            for (element, child) in argument.patterns().iter().enumerate() {
                let element = matches!(argument, Argument::List(_)).then_some(element);
                self.add(child.clone(), position, index, element);
            }
        }
    }

    fn misnamed(&self, position: usize) -> Option<Mistake> {
        let row = &self.0[position];
        let name = row.pattern.name.as_ref()?;
        let text = &name.text;
        let mut ancestors = std::iter::successors(Some(row.parent), |&above| {
            (above > 0).then(|| self.0[above].parent)
        });
        let message = if text == "root" {
            "`root` always names the whole match: give this another name".to_owned()
        } else if ancestors.any(|above| self.0[above].is_named(name)) {
            format!(
                "`{text}` names both a node and one of its own inputs, which cannot be the same: rename one of them"
            )
        } else if row.pattern.is_rest | self.0[row.same_as?].pattern.is_rest {
            format!("`{text}` names a list, so it can be used only once: rename one of them")
        } else {
            return None;
        };
        Some(Mistake::new(&name.at, message))
    }

    /// The position that stands for the same value as `position` and has a type, or else `position`.
    pub fn typed_alias(&self, position: usize) -> usize {
        let is_alias = |other: usize| other == position || self.0[other].same_as == Some(position);
        (position..self.0.len())
            .find(|&other| is_alias(other) && self.0[other].is_typed())
            .unwrap_or(position)
    }

    /// Each name with its first position, `root` last.
    pub fn captures(&self) -> impl Iterator<Item = (&str, usize)> {
        let firsts = self.0.iter().enumerate().filter(|(_, row)| row.same_as.is_none());
        let named = firsts.filter_map(|(position, row)| Some((row.name()?, position)));
        named.filter(|(name, _)| *name != "root").chain([("root", 0)])
    }
}
