//! The syntax tree of a pattern. Printing it gives text that parses to the same tree.

use std::fmt;

use syn::{Ident, Member, Pat};

use super::Location;
use crate::node::member_name;
use crate::tokens::{bound_names, tidy};

#[derive(Clone)]
pub struct Pattern {
    pub form: Form,
    /// Whether `&` stands before it.
    pub looks: bool,
    /// Whether `?` follows its type.
    pub is_optional: bool,
    /// Empty unless it names node types.
    pub alternatives: Vec<Alternative>,
    pub result: u8,
    pub name: Option<Word>,
    /// Whether it is `name..`.
    pub is_rest: bool,
    /// `None` unless it is in parentheses.
    pub arguments: Option<Vec<Argument>>,
    /// The `Const` of `(Concat Const..)` or `(_ Const..)`, which every input must fit.
    pub each: Option<Box<Pattern>>,
    /// The further roots, if it is the first of several.
    pub partners: Vec<Pattern>,
    /// Its first type, or else its name.
    pub at: Location,
}

#[derive(Clone)]
pub enum Form {
    /// A node, a name or `_`.
    Plain,
    /// One of its arguments.
    Either,
    /// `@path`
    Named(Vec<Word>),
}

#[derive(Clone)]
pub enum Argument {
    One(Pattern),
    List(Vec<Pattern>),
}

#[derive(Clone)]
pub struct Alternative {
    pub modules: Vec<Word>,
    pub name: Word,
    pub fields: Vec<(Member, Pat)>,
    /// Where the field patterns stand.
    pub braces: Option<Location>,
}

#[derive(Clone)]
pub struct Word {
    pub text: String,
    pub at: Location,
    /// Numbers the captures that have one spelling, but come from different macro levels.
    pub namesake: usize,
}

impl Word {
    pub fn new(text: String, at: Location) -> Self {
        Self { text, at, namesake: 0 }
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.text, "'".repeat(self.namesake))
    }
}

impl Pattern {
    /// Visits the name of each capture, in preorder.
    pub fn for_each_name(&mut self, visit: &mut impl FnMut(&mut Word)) {
        self.name.iter_mut().for_each(&mut *visit);
        for argument in self.arguments.iter_mut().flatten() {
            match argument {
                Argument::One(pattern) => pattern.for_each_name(visit),
                Argument::List(list) => list.iter_mut().for_each(|one| one.for_each_name(visit)),
            }
        }
        self.partners.iter_mut().for_each(|root| root.for_each_name(visit));
    }
}

impl Alternative {
    /// The names that its field patterns bind.
    pub fn bindings(&self) -> impl Iterator<Item = Ident> {
        self.fields.iter().flat_map(|(_, pattern)| bound_names(pattern))
    }
}

impl Argument {
    pub fn patterns(&self) -> &[Pattern] {
        match self {
            Self::One(pattern) => std::slice::from_ref(pattern),
            Self::List(patterns) => patterns,
        }
    }
}

fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.partners.is_empty() {
            let first = Self { partners: Vec::new(), ..self.clone() };
            return write!(f, "[{first} {}]", joined(&self.partners, " "));
        }
        let name = self.name.as_ref().map(Word::to_string);
        f.write_str(if self.looks { "&" } else { "" })?;
        let mut head = match &self.form {
            Form::Either => {
                return write!(f, "({})", joined(self.arguments.iter().flatten(), " | "));
            }
            Form::Named(path) => format!("@{}", joined(path, "::")),
            Form::Plain if self.alternatives.is_empty() && self.each.is_some() => "_".to_owned(),
            Form::Plain if self.alternatives.is_empty() => {
                let dots = if self.is_rest { ".." } else { "" };
                return write!(f, "{}{dots}", name.as_deref().unwrap_or("_"));
            }
            Form::Plain => joined(&self.alternatives, "|"),
        };
        if self.result > 0 {
            head += &format!(".{}", self.result);
        }
        head.extend(self.is_optional.then_some('?'));
        head.extend(name.map(|name| format!("={name}")));
        if let Some(each) = &self.each {
            return write!(f, "({head} {each}..)");
        }
        match self.arguments.as_deref() {
            None => f.write_str(&head),
            Some([]) => write!(f, "({head})"),
            Some(arguments) => write!(f, "({head} {})", joined(arguments, " ")),
        }
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::One(pattern) => pattern.fmt(f),
            Self::List(patterns) => write!(f, "[{}]", joined(patterns, " ")),
        }
    }
}

impl fmt::Display for Alternative {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.modules.iter().chain([&self.name]);
        f.write_str(&joined(path.map(|word| &word.text), "::"))?;
        if self.fields.is_empty() {
            return Ok(());
        }
        let fields = self
            .fields
            .iter()
            .map(|(field, pattern)| format!("{}: {}", member_name(field), tidy(pattern)));
        write!(f, "{{{}}}", joined(fields, ", "))
    }
}
