//! Rules as plain data. The build script and the tests share this file.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Const,
    Add,
    Mul,
    Sub,
    Neg,
    Cmp,
    Select,
    DivRem,
    Load,
    Store,
    Call,
    Zip,
    Clamp,
    Check,
    Bump,
    View,
    Length,
    Repeat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    One,
    Optional,
    List,
}

impl Kind {
    /// The inputs that patterns match.
    pub fn inputs(self) -> &'static [Slot] {
        use Slot::{List, One, Optional};
        match self {
            Self::Const => &[],
            Self::Add | Self::Mul | Self::Sub | Self::Cmp | Self::DivRem | Self::Store => {
                &[One, One]
            }
            Self::Select => &[One, One, One],
            Self::Call => &[One, List],
            Self::Zip => &[List, List],
            Self::Clamp => &[One, Optional],
            _ => &[One],
        }
    }

    pub fn results(self) -> usize {
        match self {
            Self::Store => 0,
            Self::DivRem => 2,
            _ => 1,
        }
    }
}

/// A node type or a group.
#[derive(Clone, Debug)]
pub struct Alternative {
    pub name: String,
    pub kinds: Vec<Kind>,
    /// The values, or the numbers of the conditions, that its field pattern accepts.
    pub data: Option<Vec<i64>>,
}

#[derive(Clone, Debug, Default)]
pub struct Pattern {
    pub head: Vec<Alternative>,
    pub result: usize,
    pub name: Option<String>,
    pub is_rest: bool,
    /// The patterns for each input field.
    pub arguments: Option<Vec<Vec<Pattern>>>,
    /// Whether a last list is written without brackets.
    pub is_spread: bool,
}

impl Pattern {
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.head.iter().flat_map(|alternative| alternative.kinds.iter().copied())
    }

    pub fn slots(&self) -> &'static [Slot] {
        self.kinds().next().map_or(&[], Kind::inputs)
    }

    pub fn preorder(&self) -> Vec<&Self> {
        let children = self.arguments.iter().flatten().flatten();
        std::iter::once(self).chain(children.flat_map(Self::preorder)).collect()
    }

    /// The first subpattern with each name.
    pub fn captures(&self) -> Vec<(&str, &Self)> {
        let mut captures: Vec<(&str, &Self)> = Vec::new();
        for pattern in self.preorder() {
            if let Some(name) = pattern.name.as_deref()
                && captures.iter().all(|(other, _)| *other != name)
            {
                captures.push((name, pattern));
            }
        }
        captures
    }
}

/// The backend's value type, and its two operand types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Value,
    Near,
    Far,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    List,
    /// The input `x` of a typed leaf.
    InputX,
}

/// A parameter that lowers something.
#[derive(Clone, Debug)]
pub struct Take {
    pub name: String,
    pub part: Part,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    None,
    Test,
    Bind,
}

/// What a guard or a cost reads of a capture.
#[derive(Clone, Copy, Debug)]
pub enum Reading {
    Id,
    Length,
    Condition,
}

#[derive(Clone, Debug)]
pub struct Spec {
    /// Its place in source order.
    pub number: usize,
    pub pattern: Pattern,
    /// In pattern order.
    pub takes: Vec<Take>,
    pub returns: Type,
    pub results: usize,
    pub guard: Guard,
    pub priority: i32,
    /// `None` if it is computed from the captures.
    pub cost: Option<u32>,
    pub duplicate: bool,
    /// The type that the consumer of the operand must have.
    pub consumer: Option<Kind>,
}

impl Spec {
    pub fn is_quoted(&self) -> bool {
        !self.number.is_multiple_of(3)
    }

    pub fn readings(&self) -> Vec<(&str, Reading)> {
        let mut readings = vec![("root", Reading::Id)];
        for (name, pattern) in self.pattern.captures() {
            readings.push((name, if pattern.is_rest { Reading::Length } else { Reading::Id }));
            if pattern.kinds().eq([Kind::Cmp]) {
                readings.push((name, Reading::Condition));
            }
        }
        readings
    }
}

fn joined(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

impl fmt::Display for Alternative {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CONDITIONS: [&str; 4] = ["Cond::Lt", "Cond::Gt", "Cond::Eq", "Cond::Divides"];
        match &self.data {
            None => f.write_str(&self.name),
            Some(data) if self.kinds == [Kind::Cmp] => {
                let conditions = data.iter().map(|&number| CONDITIONS[number as usize]);
                write!(f, "Cmp{{cond: {}}}", joined(conditions, " | "))
            }
            Some(data) => write!(f, "Const{{value: {}}}", joined(data, " | ")),
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.head.is_empty() {
            let dots = if self.is_rest { ".." } else { "" };
            return write!(f, "{}{dots}", self.name.as_deref().unwrap_or("_"));
        }
        let mut words = vec![joined(&self.head, "|")];
        words[0].extend((self.result > 0).then(|| format!(".{}", self.result)));
        words[0].extend(self.name.as_ref().map(|name| format!("={name}")));
        let Some(arguments) = &self.arguments else { return f.write_str(&words[0]) };
        for (&slot, patterns) in self.slots().iter().zip(arguments) {
            if slot == Slot::One || self.is_spread {
                words.extend(patterns.iter().map(Self::to_string));
            } else {
                words.push(format!("[{}]", joined(patterns, " ")));
            }
        }
        write!(f, "({})", words.join(" "))
    }
}
