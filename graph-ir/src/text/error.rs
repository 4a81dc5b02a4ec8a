//! Why a graph has no text, or a text is no graph.

use match_runtime::reflect::ReflectError;
use unicode_width::UnicodeWidthStr;

use super::{MAX_LITERAL_DEPTH, MAX_REGION_DEPTH};

/// Why a graph cannot be written as text that reads back.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PrintError {
    /// A field's type has no text form.
    #[error(transparent)]
    Reflect(#[from] ReflectError),
    /// Two linked classes have the same name and path.
    #[error("two node types have the path `{0}`: rename one")]
    AmbiguousClass(&'static str),
    /// A hand-written `Data` gave a record or a field a name that is no identifier.
    #[error("{0:?} cannot name a record or its field: use an identifier")]
    BadName(String),
    /// Regions or data nest past the format's limits.
    #[error(
        "regions nest more than {MAX_REGION_DEPTH} deep, or data more than {MAX_LITERAL_DEPTH}"
    )]
    TooDeep,
}

/// The kinds of [`ParseError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParseErrorKind {
    /// The text does not follow the grammar.
    Syntax,
    /// The text is of another version of the format.
    UnsupportedVersion,
    /// No linked class has the name, or several do.
    UnknownClass,
    /// A value or a block is used but not defined.
    Undefined,
    /// A value, a block or a field is given twice.
    Duplicate,
    /// A node's inputs, fields or results do not fit its class.
    WrongFields,
    /// Nesting or size is past a limit.
    Limit,
}

/// Where and why a text is not a graph. It prints the line, with a caret under the place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct ParseError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}\n  {before}{after}\n  {}^", " ".repeat(.before.width()))]
struct Details {
    kind: ParseErrorKind,
    message: String,
    line: usize,
    column: usize,
    /// The nearby text on the same line.
    before: String,
    after: String,
}

impl ParseError {
    pub(super) fn new(text: &str, offset: usize, kind: ParseErrorKind, message: String) -> Self {
        const CONTEXT: usize = 60;
        let (head, tail) = text.split_at(offset);
        let before = head.rsplit('\n').next().unwrap_or_default();
        let after = tail.lines().next().unwrap_or_default();
        let column = before.chars().count() + 1;
        let visible = |c: char| if c.is_control() { ' ' } else { c };
        Self(Box::new(Details {
            kind,
            message,
            line: head.matches('\n').count() + 1,
            column,
            before: before.chars().skip(column.saturating_sub(CONTEXT)).map(visible).collect(),
            after: after.chars().take(CONTEXT).map(visible).collect(),
        }))
    }

    /// What kind of mistake it is.
    pub fn kind(&self) -> ParseErrorKind {
        self.0.kind
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The column, in characters from 1.
    pub fn column(&self) -> usize {
        self.0.column
    }
}
