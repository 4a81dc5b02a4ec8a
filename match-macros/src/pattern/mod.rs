//! The pattern language: from a string or from tokens, to a tree, to a table of positions.

mod lex;
mod misnamed;
mod parse;
mod roots;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod tree;

pub use source::{Location, Source};
pub use table::{Row, Table};
pub use tree::{Alternative, Argument, Form, Pattern, Word};

/// The most subpatterns that one pattern may have. The runtime's buffers rely on it.
const MAX_POSITIONS: usize = 128;

/// The deepest that brackets of any kind may nest.
const MAX_DEPTH: usize = 64;

/// A mistake in a pattern.
#[derive(Debug)]
pub struct Mistake {
    pub at: Location,
    pub message: String,
}

impl Mistake {
    fn new(at: &Location, message: impl Into<String>) -> Self {
        Self { at: at.clone(), message: message.into() }
    }
}

pub fn parse(source: &Source) -> Result<Pattern, Mistake> {
    parse::pattern(lex::tokens(source)?, source.end())
}
