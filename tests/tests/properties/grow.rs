//! Grows graphs out of the rules' own patterns, with sharing and obstacles in between.

use std::collections::HashMap;

use fastrand::Rng;
use match_tests::toy::{Graph, Id, Item, Op};

use crate::program::{Node, Program};
use crate::rules::Rules;
use crate::rules::invent::{KINDS, chance, pick};
use crate::rules::spec::{Form, Kind, Pattern, Slot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// No node has two uses.
    Forest,
    Dag,
}

pub fn program(rng: &mut Rng, rules: &Rules, shape: Shape, size: usize) -> Program {
    let (graph, parameters) = Graph::with_parameters::<3>();
    let (noise, sharing) = (pick(rng, &[0, 8, 25]), pick(rng, &[10, 30]));
    let visible = parameters.to_vec();
    let mut grower = Grower { rng, rules, shape, size, noise, sharing, graph, visible };
    while grower.has_room() {
        let root = grower.tree(3, true);
        if grower.visible.contains(&root) || (shape == Shape::Forest && grower.has_result(root)) {
            let is_output = chance(grower.rng, 85);
            grower.graph.outputs.extend(is_output.then_some(root));
        }
    }
    grower.add_orderings();
    grower.add_domains();
    Program::new(grower.graph)
}

/// One of the plain patterns that `pattern` stands for. `inputs` are those of its definition.
fn choose(rng: &mut Rng, pattern: &Pattern, inputs: &[Pattern]) -> Pattern {
    let mut plain = pattern.clone();
    plain.arguments.iter_mut().flatten().flatten().for_each(|it| *it = choose(rng, it, inputs));
    plain.partners.iter_mut().for_each(|it| *it = choose(rng, it, inputs));
    let mut operands: Vec<_> = plain.operands().into_iter().cloned().collect();
    match &pattern.form {
        Form::Either => pick(rng, &operands),
        Form::Named(definition) => choose(rng, &definition.pattern, &operands),
        Form::Input(number) => inputs[*number].clone(),
        Form::Plain if pattern.is_optional && rng.bool() => operands.remove(0),
        Form::Plain if pattern.is_grouping() => {
            while operands.len() > 1 {
                rng.shuffle(&mut operands);
                let arguments = Some(operands.drain(..2).map(|it| vec![it]).collect());
                operands.push(Pattern {
                    head: pattern.head.clone(),
                    arguments,
                    ..Pattern::default()
                });
            }
            Pattern { name: plain.name, ..operands.remove(0) }
        }
        Form::Plain => plain,
    }
}

struct Grower<'a> {
    rng: &'a mut Rng,
    rules: &'a Rules,
    shape: Shape,
    size: usize,
    /// How often an obstacle comes before a node, in percent.
    noise: u32,
    /// How often an input is an earlier value, in percent.
    sharing: u32,
    graph: Graph,
    /// The values that may be used again.
    visible: Vec<Id>,
}

impl Grower<'_> {
    fn has_room(&self) -> bool {
        self.graph.items.len() < self.size
    }

    fn has_result(&self, id: Id) -> bool {
        matches!(&self.graph.items[id.place], Item::Node(op) if Node::of(op).kind != Kind::Store)
    }

    /// Recent values are likelier, so that the users of a shared node often lie in one match.
    fn earlier(&mut self) -> Id {
        let reach = if self.rng.bool() { 3 } else { self.visible.len() };
        pick(self.rng, &self.visible[self.visible.len() - reach..])
    }

    fn value(&mut self, depth: usize) -> Id {
        match depth > 0 && self.has_room() && !chance(self.rng, self.sharing) {
            true if chance(self.rng, 65) => self.tree(depth - 1, false),
            _ if self.shape == Shape::Dag && chance(self.rng, self.sharing * 3) => self.earlier(),
            _ => Id::at(self.rng.usize(..3)),
        }
    }

    fn tree(&mut self, depth: usize, may_store: bool) -> Id {
        let spec = pick(self.rng, &self.rules.specs);
        let fits = spec.pattern.kinds().any(|kind| may_store || kind != Kind::Store);
        if fits && chance(self.rng, 85) {
            let (pattern, named) = (choose(self.rng, &spec.pattern, &[]), &mut HashMap::new());
            let mut roots: Vec<_> = pattern.roots().enumerate().collect();
            if roots.len() > 1 && chance(self.rng, 30) {
                self.rng.shuffle(&mut roots);
            }
            let mut ids: Vec<_> =
                roots.iter().map(|(at, it)| (at, self.plant(it, depth, named))).collect();
            ids.sort();
            let provided = spec.provides.iter().filter_map(|(name, _)| named.get(name));
            let others: Vec<_> =
                ids[1..].iter().map(|(_, id)| id).chain(provided).copied().collect();
            return self.use_too(ids[0].1, others);
        }
        let kind = Some(pick(self.rng, KINDS)).filter(|&kind| kind != Kind::Store);
        self.node(kind.unwrap_or(Kind::Load), &Pattern::default(), depth, &mut HashMap::new())
    }

    /// Gives most of `others` a use, and returns `value` or something that uses it.
    fn use_too(&mut self, mut value: Id, mut others: Vec<Id>) -> Id {
        others.retain(|&other| self.has_result(other));
        for other in others {
            match self.rng.u8(..5) {
                0 => {}
                1.. if self.has_result(value) => value = self.graph.select(value, other, other),
                _ => drop(self.graph.store(other, other)),
            }
        }
        value
    }

    /// A value that probably matches `pattern`.
    fn plant(&mut self, pattern: &Pattern, depth: usize, named: &mut HashMap<String, Id>) -> Id {
        let is_dag = self.shape == Shape::Dag;
        if let Some(&id) = pattern.name.as_ref().and_then(|name| named.get(name))
            && (id.place < 3 || is_dag)
            && chance(self.rng, 90)
        {
            let is_other_result =
                matches!(self.graph.items[id.place], Item::Node(Op::DivRem { .. }))
                    && !pattern.head.is_empty();
            return if is_other_result { Id { result: pattern.result, ..id } } else { id };
        }
        let kinds: Vec<_> = pattern.kinds().collect();
        let mut fitting = self.visible.iter().rev().copied().filter(|id| {
            matches!(&self.graph.items[id.place], Item::Node(op) if kinds.contains(&Node::of(op).kind))
        });
        let id = match fitting.next() {
            Some(id) if chance(self.rng, self.sharing / 2) => id,
            _ if kinds.is_empty() => self.value(depth),
            _ => {
                let kind = pick(self.rng, &kinds);
                Id { result: pattern.result, ..self.node(kind, pattern, depth, named) }
            }
        };
        named.extend(pattern.name.clone().map(|name| (name, id)));
        id
    }

    fn node(
        &mut self,
        kind: Kind,
        pattern: &Pattern,
        depth: usize,
        named: &mut HashMap<String, Id>,
    ) -> Id {
        let mut slots = Vec::new();
        for (index, &slot) in kind.inputs().iter().enumerate() {
            let patterns = pattern.arguments.as_ref().map(|arguments| &arguments[index][..]);
            slots.push(self.field(slot, patterns, depth, named));
        }
        if kind == Kind::Check {
            slots.push(self.field(Slot::Optional, None, depth, named));
        }
        let data = if matches!(kind, Kind::Const | Kind::Cmp) { self.rng.i64(0..4) } else { 0 };
        let mut node = Node { kind, data, slots };
        if chance(self.rng, if node.can_swap() { 50 } else { 10 })
            && kind.inputs() == [Slot::One, Slot::One]
        {
            node.slots.swap(0, 1);
        }
        if chance(self.rng, self.noise) {
            self.obstacle();
        }
        let id = node.add_to(&mut self.graph);
        self.graph.volatile.extend(chance(self.rng, self.noise / 4).then_some(id));
        self.graph.overwritten.extend(chance(self.rng, self.noise / 8).then_some(id));
        if self.shape == Shape::Dag {
            self.visible.extend((0..kind.results()).map(|result| Id { result, ..id }));
        }
        id
    }

    fn field(
        &mut self,
        slot: Slot,
        patterns: Option<&[Pattern]>,
        depth: usize,
        named: &mut HashMap<String, Id>,
    ) -> Vec<Id> {
        let fixed = patterns.into_iter().flatten().filter(|pattern| !pattern.is_rest);
        let mut ids: Vec<_> = fixed.map(|pattern| self.plant(pattern, depth, named)).collect();
        let is_open = patterns.is_none_or(|all| all.len() > ids.len()) || chance(self.rng, 10);
        let length = match slot {
            Slot::One => 1,
            _ if !is_open => ids.len(),
            Slot::Optional => self.rng.usize(..2),
            Slot::List => self.rng.usize(..4),
        };
        ids.resize_with(length, || self.value(depth));
        ids
    }

    fn obstacle(&mut self) {
        let (x, y) = (self.earlier(), self.earlier());
        match self.rng.u32(..7) {
            0 | 1 => drop(self.graph.store(x, y)),
            2 | 3 => drop(self.graph.load(x)),
            4 => {
                self.graph.push(Item::Block);
                self.visible.push(self.graph.push(Item::Parameter));
            }
            5 => drop(self.graph.neg(x)),
            _ if self.has_room() => self.region(x),
            _ => {}
        }
    }

    fn region(&mut self, count: Id) {
        let outside = self.visible.len();
        self.graph.push(Item::BeginRegion);
        let value = self.tree(1, false);
        self.graph.store(Id::at(0), value);
        self.graph.push(Item::EndRegion);
        self.visible.truncate(outside);
        let owner = self.graph.repeat(count);
        self.graph.volatile.push(owner);
    }

    fn add_domains(&mut self) {
        let share = pick(self.rng, &[0, 0, 50, 100]);
        for id in (0..self.graph.items.len()).map(Id::at) {
            let mask = pick(self.rng, &[1, 2, 3, 4]);
            self.graph.domains.extend(chance(self.rng, share).then_some((id, mask)));
        }
    }

    fn add_orderings(&mut self) {
        let is_node = |place: &usize| matches!(self.graph.items[*place], Item::Node(_));
        let nodes: Vec<_> = (0..self.graph.items.len()).filter(is_node).map(Id::at).collect();
        for (index, &first) in nodes.iter().enumerate() {
            while let Some(&second) = nodes.get(index + self.rng.usize(1..4))
                && chance(self.rng, self.noise / 2)
            {
                self.graph.orderings.push((first, second));
            }
        }
    }
}
