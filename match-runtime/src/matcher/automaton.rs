//! The decision automaton over all rules.
//!
//! # Contract
//!
//! [`Automaton::candidates`] lists, in the rule set's order, every rule of a goal whose pattern
//! matches at a node. It may list others too. A candidate with a proven variant does match, and
//! that variant is the first that does; any other candidate must be tried with `Variants`. It
//! reads only the nodes that some pattern asks about.
//!
//! [`Automaton::decide`] serves those who want the first match alone. It leaves out conversions,
//! and all that follows a proven rule with no guard. Mispredicted branches are most of the cost of
//! matching, so it starts by reading a fixed [`OPENING`] of nodes, whatever they are.
//!
//! A state reads the tag of one input of a node that an earlier state read, and jumps through a
//! dense row. States are built when first reached, into one table that all threads share. When
//! the table is full, a missing state becomes the list of all rules for the root's class, none of
//! them proven. So neither the budget nor the order of queries changes a result.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

use super::checks::{Columns, ColumnsByTag};
use super::states::{Builder, OPENING, Start};
use super::words::{Candidate, Jump, REGISTERS};
use crate::ir::Ir;
use crate::node::Tag;
use crate::rule::{Goal, Rule};

/// The root and the opening.
const OPENED: usize = OPENING.len() + 1;

pub(crate) struct Automaton {
    table: Box<[AtomicU32]>,
    columns: ColumnsByTag,
    /// The length of a row.
    width: usize,
    builder: Mutex<Builder>,
}

/// What the automaton knows of the first match at a node.
pub(crate) enum Decision<Candidates> {
    NoMatch,
    /// It is proven, and has no guard.
    Winner(Candidate),
    /// These must be tried in turn.
    Open(Candidates),
}

impl Automaton {
    /// `budget` is the size of the table in words; `None` sizes it by the rules.
    pub fn new(rules: &[Rule], goals: usize, budget: Option<usize>) -> Self {
        let columns = Columns::new(rules);
        let (builder, table) = Builder::new(rules, &columns, goals, budget);
        Self { table, columns: columns.by_tag, width: columns.count, builder: Mutex::new(builder) }
    }

    #[inline]
    pub fn candidates<I: Ir>(
        &self,
        graph: &I,
        goal: Goal,
        root: I::Id,
    ) -> impl Iterator<Item = Candidate> + '_ {
        let jump = self.jump(Start::All(goal).row(self.width), graph.tag(root));
        self.leaf(self.walk(graph, jump, [root]))
    }

    #[inline(always)]
    pub fn decide<I: Ir>(
        &self,
        graph: &I,
        root: I::Id,
    ) -> Decision<impl Iterator<Item = Candidate> + '_> {
        let (table, columns) =
            (&*self.table, opening(graph, root).map(|(_, tag)| self.column(tag)));
        // An unbuilt state stays unbuilt, and a leaf that comes early is out of bounds.
        let end = columns.into_iter().try_fold(Start::First.row(self.width), |row, column| {
            Some(table.get(row + column)?.load(Ordering::Acquire) as usize)
        });
        let mut jump = end.map_or(Jump::UNBUILT, |word| Jump(word as u32));
        if !jump.is_final() {
            jump = self.walk_past_opening(graph, jump, root);
        }
        match jump.winner() {
            Some(winner) => Decision::Winner(winner),
            None if jump == Jump::NO_CANDIDATES => Decision::NoMatch,
            None => Decision::Open(self.leaf(jump)),
        }
    }

    /// Follows `jump` to its end. `read` holds the nodes that led to it.
    #[inline(always)]
    fn walk<I: Ir, const N: usize>(&self, graph: &I, mut jump: Jump, read: [I::Id; N]) -> Jump {
        let mut registers = [read[0]; REGISTERS];
        registers[..N].copy_from_slice(&read);
        let mut filled = N;
        while !jump.is_final() {
            let (id, tag) =
                graph.tagged_edge(registers[jump.register()], jump.slot(), jump.index());
            registers[filled % REGISTERS] = id;
            filled += 1;
            jump = self.jump(jump.offset(), tag);
        }
        jump
    }

    #[inline]
    fn leaf(&self, jump: Jump) -> impl Iterator<Item = Candidate> + '_ {
        let words = self.table[jump.offset()..].iter();
        words.map_while(|word| Candidate::decode(word.load(Ordering::Relaxed)))
    }

    #[inline]
    fn column(&self, tag: Tag) -> usize {
        self.columns[tag.index()] as usize
    }

    #[inline]
    fn jump(&self, row: usize, tag: Tag) -> Jump {
        let column = self.column(tag);
        match Jump(self.table[row + column].load(Ordering::Acquire)) {
            Jump::UNBUILT => self.build(row, column),
            jump => jump,
        }
    }

    /// Reads the opening again, so that the usual way need not keep it.
    #[inline(never)]
    fn walk_past_opening<I: Ir>(&self, graph: &I, mut jump: Jump, root: I::Id) -> Jump {
        let opened = opening(graph, root);
        if jump == Jump::UNBUILT {
            jump = self.build_opening(opened.map(|(_, tag)| tag));
        }
        self.walk(graph, jump, opened.map(|(id, _)| id))
    }

    #[cold]
    fn build_opening(&self, tags: [Tag; OPENED]) -> Jump {
        tags.into_iter().fold(Jump::to_row(Start::First.row(self.width)), |jump, tag| {
            if jump.is_final() { jump } else { self.jump(jump.offset(), tag) }
        })
    }

    #[cold]
    fn build(&self, row: usize, column: usize) -> Jump {
        let mut builder = self.builder.lock().unwrap_or_else(PoisonError::into_inner);
        let jump = builder.successor(&self.table, row, column);
        // Release publishes the words that the builder wrote for the new state.
        self.table[row + column].store(jump.0, Ordering::Release);
        jump
    }
}

#[inline(always)]
fn opening<I: Ir>(graph: &I, root: I::Id) -> [(I::Id, Tag); OPENED] {
    let mut opened = [(root, graph.tag(root)); OPENED];
    for (register, (parent, slot)) in (1..).zip(OPENING) {
        opened[register] = graph.tagged_edge(opened[parent].0, slot, 0);
    }
    opened
}
