//! Expands a declared pattern into plain ones, which are all that the matcher knows.
//!
//! # Contract
//!
//! Each alternative, optional node, grouping and root to start from is a choice, and each way
//! to make all choices is one *expansion*. Named patterns are spliced in, with the choices of each
//! use made apart. An expansion is a position table in preorder, and a pattern without any of these
//! forms is its own. They come in the order of the alternatives, with an optional node before its
//! absence.

use super::declaration::{Argument, Form, NamedPattern, Position};
use super::frame::{ADDRESS_BASE, Frame, first};
use crate::node::NodeClass;

const MAX_EXPANSIONS: usize = 4096;
const MAX_POSITIONS: usize = 128;
const MAX_USES: usize = 128;

/// Why a pattern cannot be expanded, as the end of a sentence about its rule.
type Expanded<T> = Result<T, &'static str>;

const TOO_MANY: &str = "has more than 4,096 combinations of alternatives, optional nodes and groupings: split it into several rules";
const TOO_LARGE: &str = "has more than 128 nodes and names once its named patterns are written out";
const TOO_NESTED: &str = "has more than 128 uses of named patterns, or nests them more than 8 deep";
const NO_NAME: &str =
    "gives a named pattern a subtree for an input that has a type there: pass a name";

/// One position of an expansion.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub position: Position,
    pub address: usize,
    /// Whether it is an inner node of a grouping.
    pub is_regrouped: bool,
}

pub(crate) struct Expansion {
    pub(super) parts: Vec<Part>,
    pub(super) frame: Frame,
    /// The named patterns that it holds, each once.
    pub(super) named: Vec<&'static NamedPattern>,
    /// Whether it is the declared pattern itself.
    pub(super) is_plain: bool,
}

pub(crate) fn expand(positions: &'static [Position]) -> Expanded<Vec<Expansion>> {
    let (mut expansions, mut choices) = (Vec::new(), Choices::default());
    while expansions.len() < MAX_EXPANSIONS {
        expansions.push(Builder::build(positions, &mut choices)?);
        if !choices.advance() {
            return Ok(expansions);
        }
    }
    Err(TOO_MANY)
}

/// Counts through all sequences of choices, of which the later may depend on the earlier.
#[derive(Default)]
struct Choices {
    /// Each with the number of its options.
    made: Vec<(usize, usize)>,
    next: usize,
}

impl Choices {
    fn pick(&mut self, options: usize) -> usize {
        self.made.extend((self.next == self.made.len()).then_some((0, options)));
        self.next += 1;
        self.made[self.next - 1].0
    }

    fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((choice, options)) = self.made.pop() {
            if choice + 1 < options {
                self.made.push((choice + 1, options));
                return true;
            }
        }
        false
    }
}

/// The rule's pattern, or one use of a named one.
struct Scope {
    positions: &'static [Position],
    frame: Frame,
    /// Where it is used.
    caller: Option<At>,
    /// Its inputs that have not been met: the first position of each, and the caller's pattern.
    inputs: Vec<(usize, At)>,
    /// The address of its position 0, and the distance to that of the next.
    address: (usize, usize),
}

/// A declared position.
#[derive(Clone, Copy, PartialEq)]
struct At {
    scope: usize,
    position: usize,
}

/// Where in the expansion a subpattern goes.
#[derive(Clone, Copy, Default)]
struct Gap {
    parent: u8,
    argument: u8,
    element: Option<u8>,
    looks: bool,
}

struct Builder<'a> {
    choices: &'a mut Choices,
    scopes: Vec<Scope>,
    parts: Vec<Part>,
    /// Each name, by its first position, with a slot that has it. One slot may have several.
    names: Vec<(At, u8)>,
    named: Vec<&'static NamedPattern>,
}

impl Builder<'_> {
    fn build(positions: &'static [Position], choices: &mut Choices) -> Expanded<Expansion> {
        let frame = Frame::new(positions.len());
        let scopes =
            vec![Scope { positions, frame, caller: None, inputs: Vec::new(), address: (0, 1) }];
        let mut builder =
            Builder { choices, scopes, parts: Vec::new(), names: Vec::new(), named: Vec::new() };
        builder.add_roots()?;
        builder.join_names();
        let Builder { mut scopes, parts, named, choices, .. } = builder;
        let (is_plain, mut frame) = (choices.made.is_empty() && named.is_empty(), Frame::default());
        while let Some(mut scope) = scopes.pop() {
            scope.frame.fill_absent(scope.positions);
            match scope.caller {
                Some(at) => scopes[at.scope].frame.adopt(at.position, scope.frame),
                None => frame = scope.frame,
            }
        }
        Ok(Expansion { parts, frame, named, is_plain })
    }

    /// Starts at any of several roots, and goes on with one that shares a name with those so far.
    fn add_roots(&mut self) -> Expanded<()> {
        let positions = self.scopes[0].positions;
        let is_root = |&at: &usize| at == 0 || positions[at].root.is_some();
        let mut roots: Vec<_> = (0..positions.len()).filter(is_root).collect();
        let mut next = if roots.len() > 1 { self.choices.pick(roots.len()) } else { 0 };
        while !roots.is_empty() {
            self.add(At { scope: 0, position: roots.remove(next) }, Gap::default())?;
            let is_joined = |&root: &usize| {
                let mut inner = (root + 1..positions.len()).take_while(|at| !is_root(at));
                let name = |at| At { scope: 0, position: first(positions, at) };
                inner.any(|at| self.names.iter().any(|(known, _)| *known == name(at)))
            };
            next = roots.iter().position(is_joined).unwrap_or(0);
        }
        Ok(())
    }

    fn declared(&self, at: At) -> &'static Position {
        &self.scopes[at.scope].positions[at.position]
    }

    fn children(&self, at: At) -> Vec<At> {
        let later = self.scopes[at.scope].positions.iter().enumerate().skip(at.position + 1);
        let children = later
            .filter(|(_, child)| usize::from(child.parent) == at.position && child.root.is_none());
        children.map(|(position, _)| At { position, ..at }).collect()
    }

    fn add(&mut self, at: At, gap: Gap) -> Expanded<()> {
        let (declared, children, slot) =
            (self.declared(at), self.children(at), self.parts.len() as u8);
        let gap = Gap { looks: gap.looks || declared.looks, ..gap };
        if declared.optional && self.choices.pick(2) == 1 {
            self.scopes[at.scope].frame.set(at.position, slot, false);
            return self.add(children[0], gap);
        }
        let argument = self.visit(at, slot);
        match (declared.form, argument) {
            (Form::Either, _) => {
                let branch = children[self.choices.pick(children.len())];
                self.add(branch, gap)
            }
            (Form::Named(pattern), _) => {
                let root = self.enter(pattern, at, children)?;
                self.add(root, gap)
            }
            (Form::Plain, Some(argument)) if declared.kinds.is_empty() => self.add(argument, gap),
            (Form::Plain, argument) => {
                self.name_node(argument, slot)?;
                match associative_class(declared).filter(|_| children.len() > 2) {
                    Some(class) => self.group(at, &children, class.is_commutative(), gap, false),
                    None => self.add_node(at, &children, gap),
                }
            }
        }
    }

    /// Notes that `at` has `slot`. If it is the first place of an input, gives the caller's pattern.
    fn visit(&mut self, at: At, slot: u8) -> Option<At> {
        let scope = &mut self.scopes[at.scope];
        let name = first(scope.positions, at.position);
        scope.frame.set(at.position, slot, true);
        if !scope.positions[at.position].name.is_empty() {
            self.names.push((At { position: name, ..at }, slot));
        }
        let input = scope.inputs.iter().position(|(first, _)| *first == name)?;
        Some(scope.inputs.swap_remove(input).1)
    }

    /// Gives a node that is an input of its pattern the names that the callers have for it.
    fn name_node(&mut self, mut argument: Option<At>, slot: u8) -> Expanded<()> {
        while let Some(at) = argument {
            let Position { kinds: [], form: Form::Plain, .. } = self.declared(at) else {
                return Err(NO_NAME);
            };
            argument = self.visit(at, slot);
        }
        Ok(())
    }

    /// Opens the scope of a named pattern, and gives its root.
    fn enter(
        &mut self,
        pattern: &'static NamedPattern,
        at: At,
        arguments: Vec<At>,
    ) -> Expanded<At> {
        let stride = self.scopes[at.scope].address.1.checked_mul(ADDRESS_BASE);
        let fits = |stride: &usize| stride.checked_mul(ADDRESS_BASE).is_some();
        let stride =
            stride.filter(fits).filter(|_| self.scopes.len() <= MAX_USES).ok_or(TOO_NESTED)?;
        // A constant has no one address.
        let key = |it: &NamedPattern| (it.name, it.guard);
        if self.named.iter().all(|known| key(known) != key(pattern)) {
            self.named.push(pattern);
        }
        self.scopes.push(Scope {
            positions: pattern.positions,
            frame: Frame::new(pattern.positions.len()),
            caller: Some(at),
            inputs: pattern.inputs.iter().map(|&first| first.into()).zip(arguments).collect(),
            address: (self.address(at), stride),
        });
        Ok(At { scope: self.scopes.len() - 1, position: 0 })
    }

    fn address(&self, at: At) -> usize {
        let (start, stride) = self.scopes[at.scope].address;
        start + at.position * stride
    }

    /// Gives the gap of the new part's first input.
    fn push(&mut self, at: At, position: Position, gap: Gap, is_regrouped: bool) -> Expanded<Gap> {
        if self.parts.len() == MAX_POSITIONS {
            return Err(TOO_LARGE);
        }
        let (Gap { parent, argument, element, looks }, slot) = (gap, self.parts.len() as u8);
        let position = Position {
            parent,
            argument,
            element,
            looks,
            optional: false,
            name: "",
            same_as: None,
            ..position
        };
        self.parts.push(Part { position, address: self.address(at), is_regrouped });
        Ok(Gap { parent: slot, argument: 0, element: None, looks })
    }

    fn add_node(&mut self, at: At, children: &[At], gap: Gap) -> Expanded<()> {
        let inner = self.push(at, *self.declared(at), gap, false)?;
        children.iter().try_for_each(|&child| {
            let Position { argument, element, .. } = *self.declared(child);
            self.add(child, Gap { argument, element, ..inner })
        })
    }

    /// Adds one binary tree over `operands`. Swaps give the mirror images of a commutative one, so
    /// its first operand stays on the left.
    fn group(
        &mut self,
        at: At,
        operands: &[At],
        commutes: bool,
        gap: Gap,
        is_inner: bool,
    ) -> Expanded<()> {
        if let [only] = *operands {
            return self.add(only, gap);
        }
        let declared = *self.declared(at);
        let node =
            if is_inner { Position { kinds: declared.kinds, ..Position::ANY } } else { declared };
        let binary = Position { arguments: Some(&[Argument::One; 2]), asymmetric: true, ..node };
        let inner = self.push(at, binary, gap, is_inner)?;
        // The bits of `right` are the operands on the right, from the last one back.
        let last = operands.len() - 1;
        let right = match commutes {
            true => 1 + self.choices.pick((1 << last) - 1),
            false => (2 << self.choices.pick(last)) - 1,
        };
        (0..2).try_for_each(|argument| {
            let side =
                (0..=last).filter(|index| right >> (last - index) & 1 == usize::from(argument));
            let side: Vec<_> = side.map(|index| operands[index]).collect();
            self.group(at, &side, commutes, Gap { argument, ..inner }, true)
        })
    }

    /// Makes one value of all slots that names connect, and calls it by its outermost name.
    fn join_names(&mut self) {
        let mut firsts: Vec<u8> = (0..self.parts.len() as u8).collect();
        for (index, &(name, slot)) in self.names.iter().enumerate() {
            let Some(&(_, other)) = self.names[..index].iter().find(|(it, _)| *it == name) else {
                continue;
            };
            let [a, b] = [slot, other].map(|slot| firsts[usize::from(slot)]);
            firsts
                .iter_mut()
                .filter(|first| **first == a.max(b))
                .for_each(|first| *first = a.min(b));
        }
        self.names.sort_by_key(|(name, _)| name.scope);
        for (slot, &first) in firsts.iter().enumerate() {
            let name = self.names.iter().find(|(_, other)| firsts[usize::from(*other)] == first);
            let name = name.map_or("", |&(at, _)| self.declared(at).name);
            let position = &mut self.parts[slot].position;
            (position.name, position.same_as) =
                (name, (usize::from(first) < slot).then_some(first));
        }
    }
}

fn associative_class(position: &Position) -> Option<&'static NodeClass> {
    let mut classes = Vec::new();
    position.kinds.first()?.collect(&mut classes);
    classes.first().copied().filter(|class| class.is_associative())
}
