//! The decision automaton over all rules.
//!
//! # Contract
//!
//! [`Automaton::candidates`] lists, in the rule set's order, every rule of a goal whose pattern
//! matches at a node. It may list others too. A candidate with a proven variant does match, and
//! that variant is the first that does; any other candidate must be tried with `Variants`.
//!
//! A state reads the class of one input of a node that an earlier state read, and jumps through a
//! dense row. States are built when first reached, into one table that all threads share. When
//! the table is full, a missing state becomes the list of all rules for the root's class, none of
//! them proven. So neither the budget nor the order of queries changes a result.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use super::states::{Builder, Candidate, Jump, REGISTERS};
use crate::ir::Ir;
use crate::node::Node;
use crate::rule::{Goal, Rule};

pub(crate) struct Automaton {
    table: Box<[AtomicU32]>,
    /// The column of each class number. Column 0 is for everything that no pattern names.
    columns: Box<[u32]>,
    /// The length of a row. The table starts with the root row of each goal.
    width: usize,
    builder: Mutex<Builder>,
}

impl Automaton {
    /// `budget` is the size of the table in words; `None` sizes it by the rules.
    pub fn new(rules: &[Rule], goals: usize, budget: Option<usize>) -> Self {
        let (builder, table) = Builder::new(rules, goals, budget);
        Self {
            table,
            columns: builder.columns().into(),
            width: builder.width(),
            builder: Mutex::new(builder),
        }
    }

    #[inline]
    pub fn candidates<I: Ir>(
        &self,
        graph: &I,
        goal: Goal,
        root: I::Id,
    ) -> impl Iterator<Item = Candidate> + '_ {
        let mut registers = [root; REGISTERS];
        let mut jump = self.jump(goal.index() * self.width, self.column(graph, Some(root)));
        let mut filled = 1;
        while !jump.is_leaf() {
            let parent = graph.node(registers[jump.register()]);
            let input = parent
                .and_then(|node| node.edge(jump.slot(), jump.index()))
                .map(|id| graph.resolve(id));
            registers[filled % REGISTERS] = input.unwrap_or(root);
            filled += 1;
            jump = self.jump(jump.offset(), self.column(graph, input));
        }
        let words = self.table[jump.offset()..].iter();
        words.map_while(|word| Candidate::decode(word.load(Ordering::Relaxed)))
    }

    #[inline]
    fn column<I: Ir>(&self, graph: &I, id: Option<I::Id>) -> usize {
        let number = id.and_then(|id| graph.node(id)).map_or(0, |node| node.class().number());
        self.columns.get(number).map_or(0, |&column| column as usize)
    }

    #[inline]
    fn jump(&self, row: usize, column: usize) -> Jump {
        Jump::decode(self.table[row + column].load(Ordering::Acquire))
            .unwrap_or_else(|| self.build(row, column))
    }

    #[cold]
    fn build(&self, row: usize, column: usize) -> Jump {
        let mut builder = self.builder.lock().unwrap_or_else(PoisonError::into_inner);
        let jump = builder.successor(&self.table, row, column);
        // Release publishes the words that the builder wrote for the new state.
        self.table[row + column].store(jump.encode(), Ordering::Release);
        jump
    }
}
