//! Flattens a pattern into its position table, and says what its names stand for.

use syn::Ident;

use super::tree::{Argument, Form, Pattern, Word};
use super::{Mistake, misnamed, roots};

/// One subpattern.
pub struct Row {
    pub pattern: Pattern,
    pub parent: usize,
    pub argument: usize,
    /// Its place between the brackets, if that argument is a list.
    pub element: Option<usize>,
    /// The first position with the same name.
    pub same_as: Option<usize>,
    /// Its place among the roots, if there are several. Each has the first for its parent.
    pub root: Option<usize>,
}

impl Row {
    pub fn name(&self) -> Option<&str> {
        self.pattern.name.as_ref().map(|name| name.text.as_str())
    }

    pub(super) fn is_named(&self, name: &Word) -> bool {
        let own = self.pattern.name.as_ref();
        own.is_some_and(|own| own.text == name.text && own.namesake == name.namesake)
    }

    pub fn is_typed(&self) -> bool {
        !self.pattern.alternatives.is_empty()
    }

    pub fn is_either(&self) -> bool {
        matches!(self.pattern.form, Form::Either)
    }

    /// Whether it is `@name`.
    pub fn is_use(&self) -> bool {
        matches!(self.pattern.form, Form::Named(_))
    }

    /// The names that its field patterns bind. All its types bind the same.
    pub fn bindings(&self) -> impl Iterator<Item = Ident> {
        self.pattern.alternatives.iter().take(1).flat_map(|first| first.bindings())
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
        let partners = pattern.partners.clone();
        for (index, root) in [pattern].iter().chain(&partners).enumerate() {
            let position = table.0.len();
            table.add(root.clone(), 0, 0, None);
            table.0[position].root = (!partners.is_empty()).then_some(index);
        }
        let mistakes = roots::find(&table).map_or_else(|| misnamed::find(&table), |it| vec![it]);
        if mistakes.is_empty() { Ok(table) } else { Err(mistakes) }
    }

    fn add(&mut self, pattern: Pattern, parent: usize, argument: usize, element: Option<usize>) {
        let position = self.0.len();
        let same_as =
            pattern.name.as_ref().and_then(|name| self.0.iter().position(|row| row.is_named(name)));
        let arguments = pattern.arguments.clone().unwrap_or_default();
        self.0.push(Row { pattern, parent, argument, element, same_as, root: None });
        for (index, argument) in arguments.iter().enumerate() {
            for (element, child) in argument.patterns().iter().enumerate() {
                let element = matches!(argument, Argument::List(_)).then_some(element);
                self.add(child.clone(), position, index, element);
            }
        }
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        (parent + 1..self.0.len()).filter(move |&child| self.0[child].parent == parent)
    }

    /// `position` and those above it.
    pub(super) fn upwards(&self, position: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(position), |&at| (at > 0).then(|| self.0[at].parent))
    }

    /// Whether `&` stands before `position` or above it.
    pub fn is_looked_at(&self, position: usize) -> bool {
        self.upwards(position).any(|at| self.0[at].pattern.looks)
    }

    /// Whether two positions lie in different alternatives, and so never in one match.
    pub fn are_exclusive(&self, first: usize, second: usize) -> bool {
        let fork = self.upwards(first).find(|&above| self.upwards(second).any(|at| at == above));
        fork.is_some_and(|fork| fork != first && fork != second && self.0[fork].is_either())
    }

    /// The positions with the name of `position`, itself included.
    pub fn aliases(&self, position: usize) -> impl Iterator<Item = usize> {
        let first = |at: usize| self.0[at].same_as.unwrap_or(at);
        (0..self.0.len()).filter(move |&other| first(other) == first(position))
    }

    /// The positions that give the capture at `position` its type: one for each alternative. There
    /// are none unless it has a type in every match.
    pub fn typings(&self, position: usize) -> Vec<usize> {
        self.typings_in(0, position).unwrap_or_default()
    }

    fn typings_in(&self, top: usize, capture: usize) -> Option<Vec<usize>> {
        let row = &self.0[top];
        let mut beneath = self.children(top).map(|child| self.typings_in(child, capture));
        if row.is_either() {
            return Some(beneath.collect::<Option<Vec<_>>>()?.concat());
        }
        if capture == 0 {
            return (row.is_typed() && !row.pattern.is_optional).then(|| vec![top]);
        }
        let is_alias = row.same_as.unwrap_or(top) == self.0[capture].same_as.unwrap_or(capture);
        if is_alias && row.is_typed() { Some(vec![top]) } else { beneath.find_map(|found| found) }
    }

    /// As bits, the arguments of `position` in which it covers a node.
    pub fn covered_arguments(&self, position: usize) -> u128 {
        let covers = |&child: &usize| {
            self.0[child].is_typed() && self.upwards(child).all(|at| !self.0[at].pattern.looks)
        };
        self.children(position).filter(covers).fold(0, |bits, at| bits | 1 << self.0[at].argument)
    }

    /// Whether `position` is the root, or an alternative for it.
    pub fn is_outermost(&self, position: usize) -> bool {
        self.upwards(position).skip(1).all(|above| self.0[above].is_either())
    }

    /// Whether the capture at `position` may be absent. The root never is.
    pub fn is_optional(&self, position: usize) -> bool {
        position > 0 && self.0[position].pattern.is_optional
    }

    /// Whether the runtime may expand the pattern, and so give its positions other numbers. Only
    /// the runtime knows whether a node with three or four inputs is associative.
    pub fn may_expand(&self) -> bool {
        self.0.iter().any(|Row { pattern, .. }| {
            let arguments = pattern.arguments.as_deref().unwrap_or_default();
            let is_single = |it: &Argument| matches!(it, Argument::One(one) if !one.is_rest);
            !matches!(pattern.form, Form::Plain)
                || pattern.is_optional
                || !pattern.partners.is_empty()
                || (matches!(arguments.len(), 3 | 4) && arguments.iter().all(is_single))
        })
    }

    /// Each name that a field pattern binds, with its position.
    pub fn bindings(&self) -> impl Iterator<Item = (Ident, usize)> {
        let rows = self.0.iter().enumerate();
        rows.flat_map(|(position, row)| row.bindings().map(move |name| (name, position)))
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
