//! The text form of a graph. `docs/graph-text.md` gives its grammar.

mod class_name;
mod error;
mod lex;
mod literal;
mod open_node;
mod parse;
mod parse_node;
mod print;

pub use error::{ParseError, ParseErrorKind, PrintError};
pub(crate) use print::summary;

/// The version of the format that is written, and the only one that is read.
const VERSION: &str = "v1";
/// How deeply regions may nest. Indentation makes a text grow with the square of this.
const MAX_REGION_DEPTH: usize = 256;
/// How deeply lists and records may nest in a data field, which is read by recursion.
const MAX_LITERAL_DEPTH: usize = 32;
