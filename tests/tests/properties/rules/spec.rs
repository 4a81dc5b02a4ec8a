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
    /// The name that its field pattern binds.
    pub binding: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub enum Form {
    #[default]
    Plain,
    /// One of its arguments.
    Either,
    Named(Box<Definition>),
    /// In a definition, the input with this number.
    Input(usize),
}

/// A `#[match_pattern]`. It captures nothing but its inputs.
#[derive(Clone, Debug)]
pub struct Definition {
    pub number: usize,
    pub pattern: Pattern,
    pub is_guarded: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Pattern {
    pub form: Form,
    pub looks: bool,
    pub is_optional: bool,
    pub head: Vec<Alternative>,
    pub result: usize,
    pub name: Option<String>,
    pub is_rest: bool,
    /// The patterns for each input field.
    pub arguments: Option<Vec<Vec<Pattern>>>,
    /// Whether a last list is written without brackets.
    pub is_spread: bool,
    /// The roots after this one.
    pub partners: Vec<Pattern>,
}

impl Pattern {
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.head.iter().flat_map(|alternative| alternative.kinds.iter().copied())
    }

    pub fn slots(&self) -> &'static [Slot] {
        let own = self.kinds().next().map_or(&[][..], Kind::inputs);
        match self.arguments.as_ref().map_or(0, Vec::len) {
            count if count > own.len() => &[Slot::One; 32][..count],
            _ => own,
        }
    }

    pub fn is_grouping(&self) -> bool {
        self.kinds().eq([Kind::Add]) && self.slots().len() > 2
    }

    /// Whether it stands for several plain patterns, or may.
    pub fn expands(&self) -> bool {
        let is_plain =
            |it: &&Self| matches!(it.form, Form::Plain) && !it.is_optional && !it.is_grouping();
        !self.preorder().iter().all(is_plain)
    }

    /// The patterns of its single inputs.
    pub fn operands(&self) -> Vec<&Self> {
        self.arguments.iter().flatten().flatten().collect()
    }

    pub fn preorder(&self) -> Vec<&Self> {
        let children = self.arguments.iter().flatten().flatten().chain(&self.partners);
        std::iter::once(self).chain(children.flat_map(Self::preorder)).collect()
    }

    pub fn roots(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.partners)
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
    /// What the field pattern of a constant binds.
    Binding,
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
    /// A capture, and the result of its node that the method returns last.
    pub provides: Option<(String, usize)>,
    pub at: Option<String>,
}

impl Spec {
    pub fn is_placed(&self) -> bool {
        !self.pattern.partners.is_empty() || self.provides.is_some() || self.at.is_some()
    }

    pub fn is_quoted(&self) -> bool {
        !self.number.is_multiple_of(3)
    }

    /// Its named patterns, those within others too.
    pub fn definitions(&self) -> Vec<&Definition> {
        let (mut definitions, mut pending) = (Vec::new(), self.pattern.preorder());
        while let Some(pattern) = pending.pop() {
            if let Form::Named(definition) = &pattern.form {
                definitions.push(&**definition);
                pending.extend(definition.pattern.preorder());
            }
        }
        definitions
    }

    pub fn readings(&self) -> Vec<(&str, Reading)> {
        let mut readings = vec![("root", Reading::Id)];
        for (name, pattern) in self.pattern.captures() {
            readings.push((name, if pattern.is_rest { Reading::Length } else { Reading::Id }));
            if pattern.kinds().eq([Kind::Cmp]) {
                readings.push((name, Reading::Condition));
            }
            if pattern.head.iter().any(|alternative| alternative.binding.is_some()) {
                readings.push((name, Reading::Binding));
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
            Some(data) => match &self.binding {
                Some(name) => write!(f, "Const{{value: {name} @ ({})}}", joined(data, " | ")),
                None => write!(f, "Const{{value: {}}}", joined(data, " | ")),
            },
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.partners.is_empty() {
            let first = Self { partners: Vec::new(), ..self.clone() };
            return write!(f, "[{first} {}]", joined(&self.partners, " "));
        }
        f.write_str(if self.looks { "&" } else { "" })?;
        let mut words = vec![match &self.form {
            Form::Either => return write!(f, "({})", joined(self.operands(), " | ")),
            Form::Input(number) => return write!(f, "i{number}"),
            Form::Named(definition) => format!("@part_{}", definition.number),
            Form::Plain if self.head.is_empty() => {
                let dots = if self.is_rest { ".." } else { "" };
                return write!(f, "{}{dots}", self.name.as_deref().unwrap_or("_"));
            }
            Form::Plain => joined(&self.head, "|"),
        }];
        words[0].extend(self.is_optional.then_some('?'));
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

impl fmt::Display for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, pattern, is_guarded } = self;
        let inputs = pattern.preorder().into_iter().filter(|it| matches!(it.form, Form::Input(_)));
        let guard =
            is_guarded.then(|| format!(", when = permit({number}, &[key(root_id)]).is_some()"));
        let attribute =
            format!("{pattern}, inputs({}){}", joined(inputs, ", "), guard.unwrap_or_default());
        writeln!(f, "#[match_pattern({attribute})] fn part_{number}(_: &Graph) {{}}")
    }
}
