//! What the types that [`operations!`](crate::operations!) declares give and hold.

use std::error::Error;
use std::fmt;

/// An operation, taken apart so that a node of your own type can be built from it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parts<Opcode, Id, Attribute> {
    /// Its opcode.
    pub opcode: Opcode,
    /// Its inputs. One that is left out is `None`, unless it comes after all the others.
    pub inputs: Vec<Option<Id>>,
    /// Its attributes, in the order of declaration: all but the optional ones that are `None`.
    pub attributes: Vec<(&'static str, Attribute)>,
    /// The number of its results.
    pub results: usize,
}

impl<Opcode, Id, Attribute> Parts<Opcode, Id, Attribute> {
    #[doc(hidden)]
    pub fn new(
        opcode: Opcode,
        mut inputs: Vec<Option<Id>>,
        attributes: Vec<(&'static str, Option<Attribute>)>,
        results: usize,
    ) -> Self {
        drop_trailing_holes(&mut inputs);
        let attributes = attributes.into_iter().filter_map(|(name, value)| Some((name, value?)));
        Self { opcode, inputs, attributes: attributes.collect(), results }
    }
}

/// An `Unknown` operation cannot be built, since it has no opcode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownOperation;

impl fmt::Display for UnknownOperation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an `Unknown` operation has no opcode: declare the operation to build it")
    }
}

impl Error for UnknownOperation {}

/// Stands for what a node may have beyond its declaration. Since that is not known, it never
/// equals another, and so no two such nodes are taken for the same.
#[derive(Clone, Copy, Debug, Default)]
pub struct Unlisted;

impl PartialEq for Unlisted {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

/// Visits each attribute of a node, with its name.
type ForEach<'a, Attribute> = &'a dyn Fn(&mut dyn FnMut(&str, &Attribute));

/// Takes a node's inputs and attributes as one declaration lists them. `None` means that the node
/// does not fit.
#[doc(hidden)]
pub struct Reader<'a, Inputs, Attribute> {
    inputs: Inputs,
    attributes: ForEach<'a, Attribute>,
    taken: usize,
}

impl<'a, Id, Inputs: Iterator<Item = Option<Id>>, Attribute> Reader<'a, Inputs, Attribute> {
    pub fn new(inputs: Inputs, attributes: ForEach<'a, Attribute>) -> Self {
        Self { inputs, attributes, taken: 0 }
    }

    pub fn input(&mut self) -> Option<Id> {
        self.inputs.next().flatten()
    }

    pub fn rest_with_holes(&mut self) -> Vec<Option<Id>> {
        let mut rest: Vec<_> = self.inputs.by_ref().collect();
        drop_trailing_holes(&mut rest);
        rest
    }

    pub fn rest(&mut self) -> Option<Vec<Id>> {
        self.rest_with_holes().into_iter().collect()
    }

    /// `Some(None)` if the node has no such attribute.
    pub fn attribute<T>(
        &mut self,
        name: &str,
        read: fn(&Attribute) -> Option<T>,
    ) -> Option<Option<T>> {
        let (mut found, earlier) = (Some(None), self.taken);
        (self.attributes)(&mut |other, value| {
            if other == name {
                self.taken += 1;
                found = read(value).map(Some);
            }
        });
        found.filter(|_| self.taken <= earlier + 1)
    }

    /// Whether every input was taken, and every attribute unless the declaration `is_open`.
    pub fn is_done(mut self, is_open: bool) -> bool {
        let mut count = 0;
        (self.attributes)(&mut |_, _| count += 1);
        self.inputs.all(|input| input.is_none()) && (is_open || self.taken == count)
    }
}

impl<Inputs, Attribute> fmt::Debug for Reader<'_, Inputs, Attribute> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").finish_non_exhaustive()
    }
}

fn drop_trailing_holes<Id>(inputs: &mut Vec<Option<Id>>) {
    inputs.truncate(inputs.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
}
