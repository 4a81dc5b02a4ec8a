//! An IR that does everything the slow and obvious way, with its interpreter and its generator.

use std::cell::Cell;
use std::error::Error;
use std::rc::Rc;

use fastrand::Rng;
use match_runtime::{Ir, Node, Replacement, Rewritable, Schedule, matchable_node};

pub type Id = usize;

/// Added to a node's id, it names the second result.
pub const SECOND: Id = 1 << 20;

#[matchable_node(id = Id)]
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Input(i64),
    #[node(shareable)]
    Const(i64),
    #[node(commutative)]
    Add(Id, Id),
    Sub(Id, Id),
    Neg(Id),
    Sum(Vec<Id>),
    /// The sum and the difference.
    #[node(results = 2)]
    Both(Id, Id),
    #[node(reads)]
    Load(Id),
    #[node(reads)]
    AddLoad(Id, Id),
    #[node(writes, results = 0)]
    Store(Id, Id),
    /// Stores, and gives what was there.
    #[node(writes)]
    Swap(Id, Id),
    #[node(writes)]
    NegSwap(Id, Id),
    /// Adds 1 to its input's storage, which its result shares.
    #[node(in_place(0))]
    Bump(Id),
    /// One more than its input.
    Next(Id),
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub ops: Vec<Op>,
    pub blocks: Vec<Vec<Id>>,
    pub outputs: Vec<Id>,
    /// The method that was called last, which the backend sets.
    pub method: Rc<Cell<&'static str>>,
    pub log: Vec<Rewrite>,
}

#[derive(Clone, Copy, Debug)]
pub struct Rewrite {
    pub method: &'static str,
    pub root: Id,
    /// Whether something outside the match used a covered node that is not shareable.
    pub was_shared: bool,
}

/// The outputs, the memory at the end, and each write.
pub type Behaviour = (Vec<i64>, [i64; 2], Vec<(usize, i64)>);

impl Function {
    pub fn random(rng: &mut Rng) -> Self {
        let (ops, blocks) = (vec![Op::Input(17), Op::Input(-6)], vec![vec![0, 1]]);
        let (mut f, mut values) = (Self { ops, blocks, ..Self::default() }, vec![0, 1]);
        let (kinds, size) = (rng.u8(13..=18), rng.usize(3..30));
        for id in 2..size {
            let mut pick =
                || values[values.len() - 1 - rng.usize(..values.len()).min(rng.usize(..5))];
            let (x, y) = (pick(), pick());
            let op = match rng.u8(..kinds) {
                0 | 1 => Op::Const(rng.i64(0..3)),
                2..=4 => Op::Add(x, y),
                5 | 6 => Op::Sub(x, y),
                7 | 8 => Op::Neg(x),
                9 => Op::Sum(vec![x, y, x][..rng.usize(..4)].into()),
                10 => Op::Both(x, y),
                11 => Op::Load(x),
                12 => Op::Load(0),
                13 | 14 => Op::Store(x, y),
                15 => Op::Swap(x, y),
                16 => Op::Next(x),
                _ => Op::Bump(x),
            };
            values.extend([id, id + SECOND].iter().take(Node::<Id>::class(&op).results().unwrap()));
            f.blocks.extend((rng.u8(..12) == 0).then(Vec::new));
            f.blocks.last_mut().unwrap().push(id);
            f.ops.push(op);
        }
        let last = values.len() - 1;
        f.outputs
            .extend((0..=last).filter(|&at| at == last || rng.u8(..6) == 0).map(|at| values[at]));
        f
    }

    pub fn order(&self) -> Vec<Id> {
        self.blocks.concat()
    }

    pub fn run(&self) -> Behaviour {
        let (mut cells, mut cell_of) = (Vec::<i64>::new(), vec![None; self.ops.len()]);
        let (mut memory, mut writes) = ([3_i64, 1_000], Vec::new());
        let cell = |cell_of: &[Option<usize>], id: Id| {
            cell_of[id % SECOND].expect("used early") + id / SECOND
        };
        for id in self.order() {
            let get = |id| cells[cell(&cell_of, id)];
            let at = |id| (get(id) & 1) as usize;
            let mut swap = |p, v| {
                writes.push((at(p), get(v)));
                std::mem::replace(&mut memory[at(p)], get(v))
            };
            let results = match self.ops[id] {
                Op::Input(value) | Op::Const(value) => [value, 0],
                Op::Add(x, y) => [get(x) + get(y), 0],
                Op::Sub(x, y) => [get(x) - get(y), 0],
                Op::Neg(x) => [-get(x), 0],
                Op::Next(x) => [get(x) + 1, 0],
                Op::Sum(ref terms) => [terms.iter().map(|&term| get(term)).sum(), 0],
                Op::Both(x, y) => [get(x) + get(y), get(x) - get(y)],
                Op::Load(p) => [memory[at(p)], 0],
                Op::AddLoad(x, p) => [get(x) + memory[at(p)], 0],
                Op::Store(p, v) | Op::Swap(p, v) => [swap(p, v), 0],
                Op::NegSwap(p, v) => [-swap(p, v), 0],
                Op::Bump(x) => {
                    cells[cell(&cell_of, x)] += 1;
                    cell_of[id] = Some(cell(&cell_of, x));
                    continue;
                }
            };
            cell_of[id] = Some(cells.len());
            cells.extend(results);
        }
        (self.outputs.iter().map(|&id| cells[cell(&cell_of, id)]).collect(), memory, writes)
    }

    pub fn uses(&self, user: Id, node: Id) -> bool {
        let mut found = false;
        self.ops[user].for_each_edge(&mut |_, input: Id| found |= input % SECOND == node);
        found
    }
}

impl Ir for Function {
    type Id = Id;
    type Node<'a> = &'a Op;

    fn index(&self, id: Id) -> usize {
        id % SECOND
    }

    fn node(&self, id: Id) -> Option<&Op> {
        self.ops.get(id)
    }

    fn result_of(&self, id: Id) -> Option<(Id, usize)> {
        Some((id.checked_sub(SECOND)?, 1))
    }

    fn schedule(&self, schedule: &mut Schedule<Id>) {
        for (number, block) in self.blocks.iter().enumerate() {
            schedule.block(number);
            schedule.nodes(block.iter().copied());
        }
        schedule.outputs(self.outputs.iter().copied());
    }
}

impl Rewritable for Function {
    type NewNode = Op;

    fn next_id(&self, staged: &[Op]) -> Id {
        self.ops.len() + staged.len()
    }

    fn insert(&mut self, op: Op, before: Id) -> Result<(), Box<dyn Error + Send + Sync>> {
        let block = self.blocks.iter_mut().find(|block| block.contains(&before)).unwrap();
        block.insert(block.iter().position(|&id| id == before).unwrap(), self.ops.len());
        self.ops.push(op);
        Ok(())
    }

    fn replace(&mut self, change: &Replacement<Id>) -> Result<(), Box<dyn Error + Send + Sync>> {
        let is_outside =
            |id: &Id| !change.covered().contains(id) && !change.inserted().contains(id);
        let is_shared = |&node: &Id| {
            let is_output = self.outputs.iter().any(|output| output % SECOND == node);
            let is_used = self.order().into_iter().filter(is_outside).any(|it| self.uses(it, node));
            let is_replaced = change.values().iter().any(|&(old, _)| old % SECOND == node);
            (is_output || is_used) && !is_replaced && !matches!(self.ops[node], Op::Const(_))
        };
        let was_shared = change.covered()[1..].iter().any(is_shared);
        self.log.push(Rewrite { method: self.method.get(), root: change.root(), was_shared });

        // The two ways to replace agree.
        let mut mapped = self.clone();
        change.users().iter().for_each(|&user| change.map_edges(&mut mapped.ops[user]));
        mapped.outputs.iter_mut().for_each(|output| *output = change.map(*output));
        change.edges().for_each(|edge| edge.apply(&mut self.ops[edge.user()]));
        change.outputs().iter().for_each(|&(index, value)| self.outputs[index] = value);
        assert_eq!((&self.ops, &self.outputs), (&mapped.ops, &mapped.outputs));
        Ok(())
    }

    fn remove(&mut self, node: Id) {
        self.blocks.iter_mut().for_each(|block| block.retain(|&id| id != node));
        assert!(self.order().into_iter().all(|user| !self.uses(user, node)), "{node} is in use");
    }
}
