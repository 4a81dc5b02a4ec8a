//! An IR that keeps no use lists, edits in constant time, and counts the work that is asked of it.

use std::cell::Cell;
use std::error::Error;

use match_runtime::{
    Backend, Coverage, Effect, Ir, Node, Patch, Replacement, Rewritable, RuleSet, Schedule,
    matchable_node,
};

pub type Id = usize;
pub type Changes<'a> = Patch<'a, Function>;

#[matchable_node(id = Id)]
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    Input(char),
    #[node(shareable)]
    Const {
        value: i64,
    },
    Float(f64),
    #[node(commutative)]
    Add(Id, Id),
    Sub(Id, Id),
    Neg(Id),
    Not(Id),
    /// Stands for whatever a test's rule replaces.
    Todo(Id),
    List(Vec<Id>),
    #[node(defaults(step = 1))]
    Slice {
        x: Id,
        bounds: Vec<Option<Id>>,
        step: i8,
        label: Option<char>,
    },
    Choose(Id, Vec<Id>, Box<[Id]>),
    Pair([Id; 2]),
    #[node(reads)]
    Load(Id),
    #[node(writes, results = 0)]
    Store(Id, Id),
    #[node(in_place(0))]
    Clobber(Id),
    /// Owns the region that ends before it.
    #[node(writes)]
    Loop,
}

/// What the schedule says before a node.
#[derive(Clone, Copy, Debug)]
pub enum Border {
    Block,
    BeginRegion,
    EndRegion(Id),
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    pub ops: Vec<Option<Op>>,
    pub outputs: Vec<Id>,
    pub volatile: Vec<Id>,
    /// The first ops, each with its borders.
    first: Vec<(Vec<Border>, Id)>,
    borders: Vec<Border>,
    /// The ops that were inserted right before each op.
    before: Vec<Vec<Id>>,
    /// How often a node was looked up, or an id indexed.
    pub work: Cell<usize>,
}

impl Function {
    /// The ops get the ids from 0 on.
    pub fn new(ops: impl IntoIterator<Item = Op>, outputs: &[Id]) -> Self {
        let mut function = Self { outputs: outputs.to_vec(), ..Self::default() };
        ops.into_iter().for_each(|op| _ = function.push(op));
        function
    }

    pub fn push(&mut self, op: Op) -> Id {
        self.first.push((std::mem::take(&mut self.borders), self.ops.len()));
        self.before.push(Vec::new());
        self.ops.push(Some(op));
        self.ops.len() - 1
    }

    pub fn output(&mut self, op: Op) -> Id {
        let id = self.push(op);
        self.outputs.push(id);
        id
    }

    pub fn border(&mut self, border: Border) {
        self.borders.push(border);
    }

    /// `last`, after all that was inserted before it.
    fn run(&self, last: Id) -> impl Iterator<Item = Id> {
        let (mut stack, mut order) = (vec![last], Vec::new());
        while let Some(id) = stack.pop() {
            order.extend(self.ops[id].is_some().then_some(id));
            stack.extend(&self.before[id]);
        }
        order.into_iter().rev()
    }

    pub fn listing(&self) -> Vec<Op> {
        let ids = self.first.iter().flat_map(|&(_, last)| self.run(last));
        ids.filter_map(|id| self.ops[id].clone()).collect()
    }

    pub fn count(&self, op: &Op) -> usize {
        self.ops.iter().flatten().filter(|other| *other == op).count()
    }

    /// The outputs as trees.
    pub fn text(&self) -> String {
        Vec::from_iter(self.outputs.iter().map(|&id| self.tree(id))).join(" ")
    }

    fn tree(&self, id: Id) -> String {
        match self.ops[id].as_ref().unwrap() {
            Op::Input(name) => name.to_string(),
            Op::Const { value } => value.to_string(),
            op => {
                let mut text = format!("({}", Node::<Id>::class(op).name());
                op.for_each_edge(&mut |_, input| text += &format!(" {}", self.tree(input)));
                text + ")"
            }
        }
    }

    pub fn rewrite<B: Backend<Ir = Self, Value = Id>>(&mut self, mut backend: B) -> Coverage
    where
        B::Error: std::fmt::Debug,
    {
        RuleSet::new().unwrap().rewrite(self, &mut backend).unwrap()
    }
}

impl Ir for Function {
    type Id = Id;
    type Node<'a> = &'a Op;

    fn index(&self, id: Id) -> usize {
        self.work.update(|work| work + 1);
        id
    }

    fn node(&self, id: Id) -> Option<&Op> {
        self.work.update(|work| work + 1);
        self.ops.get(id)?.as_ref()
    }

    fn effect(&self, id: Id) -> Effect {
        if self.volatile.contains(&id) { Effect::Writes } else { Effect::Pure }
    }

    fn schedule(&self, schedule: &mut Schedule<Id>) {
        for (borders, last) in &self.first {
            for &border in borders {
                match border {
                    Border::Block => schedule.block(*last),
                    Border::BeginRegion => schedule.begin_region(),
                    Border::EndRegion(result) => {
                        schedule.outputs([result]);
                        schedule.end_region();
                    }
                }
            }
            schedule.nodes(self.run(*last));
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
        self.before[before].push(self.ops.len());
        self.before.push(Vec::new());
        self.ops.push(Some(op));
        Ok(())
    }

    fn replace(&mut self, change: &Replacement<Id>) -> Result<(), Box<dyn Error + Send + Sync>> {
        self.work.update(|work| work + change.edges().len() + change.outputs().len());
        change.edges().for_each(|edge| edge.apply(self.ops[edge.user()].as_mut().unwrap()));
        change.outputs().iter().for_each(|&(index, value)| self.outputs[index] = value);
        Ok(())
    }

    fn remove(&mut self, id: Id) {
        self.ops[id].take().expect("a node is removed once");
    }
}

/// Declares a backend that rewrites a [`Function`].
macro_rules! rewriter {
    ($name:ident) => {
        #[derive(Clone, Copy)]
        struct $name;

        #[match_runtime::match_backend(rewrites)]
        impl match_runtime::Backend for $name {
            type Ir = $crate::rewriting::function::Function;
            type Value = usize;
        }
    };
}

pub(super) use rewriter;

/// Asserts that `run`, which is given a size, does work in proportion to it.
#[track_caller]
pub fn assert_linear(run: impl Fn(usize) -> Function) {
    let [small, large] = [500, 4_000].map(|size| run(size).work.get());
    assert!(large < 9 * small, "{small} steps grew to {large} at 8 times the size");
}
