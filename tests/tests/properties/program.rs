//! A graph as the oracles see it, with its facts found the slow and obvious way.

use std::fmt;

use match_runtime::{Effect, Ir};
use match_tests::toy::{Cond, Graph, Id, Item, Op};

use crate::rules::spec::{Kind, Pattern};

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    /// A constant's value, or the number of a condition.
    pub data: i64,
    /// The ids in each edge field, the matchable ones first.
    pub slots: Vec<Vec<Id>>,
}

/// A user, one of its fields, and an index into that.
pub type Edge = (usize, usize, usize);

impl Node {
    pub fn of(op: &Op) -> Self {
        let singles = |ids: &[Id]| ids.iter().map(|&id| vec![id]).collect();
        let (kind, data, slots) = match op.clone() {
            Op::Const { value } => (Kind::Const, value, Vec::new()),
            Op::Add { x, y } => (Kind::Add, 0, singles(&[x, y])),
            Op::Mul { x, y } => (Kind::Mul, 0, singles(&[x, y])),
            Op::Sub { x, y } => (Kind::Sub, 0, singles(&[x, y])),
            Op::Neg { x } => (Kind::Neg, 0, singles(&[x])),
            Op::Cmp { cond, x, y } => (Kind::Cmp, cond as i64, singles(&[x, y])),
            Op::Select { x, y, z } => (Kind::Select, 0, singles(&[x, y, z])),
            Op::DivRem { x, y } => (Kind::DivRem, 0, singles(&[x, y])),
            Op::Load { x } => (Kind::Load, 0, singles(&[x])),
            Op::Store { x, y } => (Kind::Store, 0, singles(&[x, y])),
            Op::Call { x, args } => (Kind::Call, 0, vec![vec![x], args]),
            Op::Zip { left, right } => (Kind::Zip, 0, vec![left, right]),
            Op::Clamp { x, limit } => (Kind::Clamp, 0, vec![vec![x], Vec::from_iter(limit)]),
            Op::Check { x, state } => (Kind::Check, 0, vec![vec![x], Vec::from_iter(state)]),
            Op::Bump { x } => (Kind::Bump, 0, singles(&[x])),
            Op::View { x } => (Kind::View, 0, singles(&[x])),
            Op::Length { x } => (Kind::Length, 0, singles(&[x])),
            Op::Repeat { x } => (Kind::Repeat, 0, singles(&[x])),
        };
        Self { kind, data, slots }
    }

    pub fn add_to(&self, graph: &mut Graph) -> Id {
        let (one, list) =
            (|slot: usize| self.slots[slot][0], |slot: usize| self.slots[slot].clone());
        let cond = [Cond::Lt, Cond::Gt, Cond::Eq, Cond::Divides][self.data as usize];
        match self.kind {
            Kind::Const => graph.int(self.data),
            Kind::Add => graph.add(one(0), one(1)),
            Kind::Mul => graph.mul(one(0), one(1)),
            Kind::Sub => graph.sub(one(0), one(1)),
            Kind::Neg => graph.neg(one(0)),
            Kind::Cmp => graph.compare(cond, one(0), one(1)),
            Kind::Select => graph.select(one(0), one(1), one(2)),
            Kind::DivRem => graph.div_rem(one(0), one(1)),
            Kind::Load => graph.load(one(0)),
            Kind::Store => graph.store(one(0), one(1)),
            Kind::Call => graph.call(one(0), list(1)),
            Kind::Zip => graph.zip(list(0), list(1)),
            Kind::Clamp => graph.clamp(one(0), list(1).pop()),
            Kind::Check => graph.check(one(0), list(1).pop()),
            Kind::Bump => graph.bump(one(0)),
            Kind::View => graph.view(one(0)),
            Kind::Length => graph.length(one(0)),
            Kind::Repeat => graph.repeat(one(0)),
        }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Id> {
        self.slots.iter().flatten().copied()
    }

    pub fn can_swap(&self) -> bool {
        matches!((self.kind, self.data), (Kind::Add | Kind::Mul, _) | (Kind::Cmp, 0..=2))
    }

    /// Swapping turns `Lt` into `Gt` and back.
    pub fn data_when(&self, swapped: bool) -> i64 {
        self.data ^ i64::from(swapped && self.kind == Kind::Cmp && self.data < 2)
    }

    /// Whether one of the pattern's alternatives accepts its type and fields.
    pub fn fits(&self, pattern: &Pattern, swapped: bool) -> bool {
        pattern.head.iter().any(|alternative| {
            alternative.kinds.contains(&self.kind)
                && alternative
                    .data
                    .as_ref()
                    .is_none_or(|data| data.contains(&self.data_when(swapped)))
        })
    }
}

pub struct Program {
    pub graph: Graph,
    pub nodes: Vec<Option<Node>>,
    /// The border of a block or region counts as a write.
    pub effects: Vec<Effect>,
    /// The edges from live nodes to each place.
    pub uses: Vec<Vec<Edge>>,
    pub regions: Vec<Option<usize>>,
}

impl Program {
    pub fn new(graph: Graph) -> Self {
        let node = |item: &Item| if let Item::Node(op) = item { Some(Node::of(op)) } else { None };
        let nodes: Vec<_> = graph.items.iter().map(node).collect();
        let (uses, regions) = (vec![Vec::new(); nodes.len()], regions(&graph));
        let mut program = Self { graph, nodes, effects: Vec::new(), uses, regions };
        program.effects = program.places().map(|place| program.effect(place)).collect();
        for user in program.places().rev() {
            let Some(node) = program.nodes[user].as_ref().filter(|_| program.is_live(user)) else {
                continue;
            };
            for (slot, ids) in node.slots.iter().enumerate() {
                for (index, id) in ids.iter().enumerate() {
                    program.uses[id.place].push((user, slot, index));
                }
            }
        }
        program
    }

    pub fn places(&self) -> std::ops::Range<usize> {
        0..self.nodes.len()
    }

    pub fn node(&self, place: usize) -> &Node {
        self.nodes[place].as_ref().unwrap()
    }

    pub fn is_output(&self, place: usize) -> bool {
        self.graph.outputs.iter().any(|output| output.place == place)
    }

    pub fn is_live(&self, place: usize) -> bool {
        self.has_effect(place) || !self.uses[place].is_empty() || self.is_output(place)
    }

    pub fn has_effect(&self, place: usize) -> bool {
        self.effects[place] != Effect::Pure
    }

    /// Whether the two must keep their order.
    pub fn conflict(&self, a: usize, b: usize) -> bool {
        match (self.effects[a], self.effects[b]) {
            (Effect::Writes, Effect::Writes) => true,
            (Effect::Pure, _) | (_, Effect::Pure) | (Effect::Reads, Effect::Reads) => false,
            _ => self.domains(a) & self.domains(b) != 0,
        }
    }

    /// A border, and whatever touches a value that is overwritten in place, has them all.
    pub fn domains(&self, place: usize) -> u64 {
        let is_narrow = |node: &Node| !node.inputs().any(|input| self.is_overwritten(input));
        match self.nodes[place].as_ref().is_some_and(is_narrow) {
            true => self.graph.domains(Id::at(place)),
            false => u64::MAX,
        }
    }

    fn effect(&self, place: usize) -> Effect {
        let Some(node) = &self.nodes[place] else {
            let is_parameter = matches!(self.graph.items[place], Item::Parameter);
            return if is_parameter { Effect::Pure } else { Effect::Writes };
        };
        match node.kind {
            _ if self.graph.volatile.contains(&Id::at(place)) => Effect::Writes,
            Kind::Store | Kind::Call | Kind::Bump => Effect::Writes,
            Kind::Load => Effect::Reads,
            Kind::Length => Effect::Pure,
            _ if node.inputs().any(|input| self.is_overwritten(input)) => Effect::Reads,
            _ => Effect::Pure,
        }
    }

    pub fn is_overwritten(&self, value: Id) -> bool {
        let bumps = self.nodes.iter().flatten().filter(|node| node.kind == Kind::Bump);
        let mut written = bumps.flat_map(Node::inputs).chain(self.graph.overwritten.clone());
        written.any(|other| self.storage(other) == self.storage(value))
    }

    /// The value that views and in-place writes are aliases of.
    fn storage(&self, value: Id) -> usize {
        match &self.nodes[value.place] {
            Some(Node { kind: Kind::Bump | Kind::View, slots, .. }) => self.storage(slots[0][0]),
            _ => value.place,
        }
    }
}

/// Where the innermost region around each item begins.
fn regions(graph: &Graph) -> Vec<Option<usize>> {
    let mut open = Vec::new();
    let regions = graph.items.iter().enumerate().map(|(place, item)| {
        match item {
            Item::BeginRegion => open.push(place),
            Item::EndRegion => drop(open.pop()),
            _ => {}
        }
        open.last().copied()
    });
    regions.collect()
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Graph { items, outputs, orderings, domains, .. } = &self.graph;
        for (place, item) in items.iter().enumerate() {
            writeln!(f, "%{place} = {item:?}, {:?}", self.effects[place])?;
        }
        write!(f, "outputs {outputs:?}, orderings {orderings:?}, domains {domains:?}")
    }
}
