//! Builds the automaton's states, one at a time, and lays them out in its table.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxHashMap;

use super::checks::{Checks, Columns, Path, Paths, ROOT};
use super::words::{Candidate, Jump, MAX_TABLE_WORDS, REGISTERS};
use crate::rule::{Edge, Goal, Rule};

/// What a search for the first match always reads after the root, as a register and a slot.
///
/// Expressions lean left, since compilers put constants second.
pub(super) const OPENING: [(usize, usize); 4] = [(0, 0), (0, 1), (1, 0), (1, 1)];

/// What the builder's records of a state take beside its survivors, in words.
const STATE_RECORD: usize = 48;

/// A question that the automaton answers. Each has a row for the root.
#[derive(Clone, Copy)]
pub(super) enum Start {
    First,
    All(Goal),
}

impl Start {
    #[inline]
    pub fn row(self, width: usize) -> usize {
        match self {
            Self::First => width,
            Self::All(goal) => (goal.index() + 2) * width,
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
struct State {
    wants_first: bool,
    /// The path in each register. The last is the one that this state reads.
    registers: Vec<Path>,
    /// Indices into `Builder::variants`, in order of preference.
    survivors: Vec<u32>,
}

pub(super) struct Builder {
    width: usize,
    paths: Paths,
    variants: Vec<Checks>,
    /// Each state by the offset of its row, with the leaf to use if the table is full.
    rows: FxHashMap<usize, (Arc<State>, Option<Jump>)>,
    states: FxHashMap<Arc<State>, Jump>,
    leaves: FxHashMap<Vec<Candidate>, Jump>,
    /// The unproven leaf of each entry of the root rows.
    root_leaves: Vec<Jump>,
    used: usize,
    /// How many more words the table and the builder's own records may take.
    budget: usize,
}

impl Builder {
    pub fn new(
        rules: &[Rule],
        columns: &Columns,
        goals: usize,
        budget: Option<usize>,
    ) -> (Self, Box<[AtomicU32]>) {
        let (mut paths, mut variants) = (Paths::new(), Vec::new());
        for rule in rules {
            variants.extend(Checks::of(rule, columns, &mut paths));
        }
        let fitting = (variants.len() + 64) * (columns.count + STATE_RECORD) * 16;
        let mut builder = Self {
            width: columns.count,
            paths,
            variants,
            rows: FxHashMap::default(),
            states: FxHashMap::default(),
            leaves: FxHashMap::from_iter([(Vec::new(), Jump::NO_CANDIDATES)]),
            root_leaves: Vec::new(),
            used: 0,
            budget: 0,
        };
        let roots = builder.lay_out_roots(rules, goals);
        builder.used = roots.len();
        builder.budget = budget.unwrap_or(fitting).min(MAX_TABLE_WORDS.saturating_sub(roots.len()));
        // Zeroed memory costs nothing until it is touched.
        let mut words = vec![0; builder.used + builder.budget];
        words[..roots.len()].copy_from_slice(&roots);
        (builder, words.into_iter().map(AtomicU32::new).collect())
    }

    /// The start of the table: a row that stays empty, one for each [`Start`], then the leaves to
    /// fall back on.
    fn lay_out_roots(&mut self, rules: &[Rule], goals: usize) -> Vec<u32> {
        let width = self.width;
        let mut words = vec![0; (goals + 2) * width];
        self.root_leaves = vec![Jump::NO_CANDIDATES; words.len()];
        for start in (0..goals).map(|goal| Start::All(Goal(goal as u8))).chain([Start::First]) {
            let takes_part = |&variant: &u32| {
                let rule = &rules[self.checks(variant).rule as usize];
                match start {
                    Start::First => rule.goal == Goal::VALUE && !rule.is_conversion(),
                    Start::All(goal) => rule.goal == goal,
                }
            };
            let root = State {
                wants_first: matches!(start, Start::First),
                registers: vec![ROOT],
                survivors: (0..self.variants.len() as u32).filter(takes_part).collect(),
            };
            for column in 0..width {
                let candidates = self.candidates(&self.filter(&root, column), &[]);
                self.root_leaves[start.row(width) + column] =
                    *self.leaves.entry(candidates).or_insert_with_key(|candidates| {
                        let leaf = Jump::to_leaf(words.len());
                        words.extend(candidates.iter().map(|candidate| candidate.0).chain([0]));
                        leaf
                    });
            }
            self.rows.insert(start.row(width), (Arc::new(root), None));
        }
        words
    }

    /// What follows the state at `row` when it reads `column`.
    pub fn successor(&mut self, table: &[AtomicU32], row: usize, column: usize) -> Jump {
        let (state, fallback) = &self.rows[&row];
        let fallback = fallback.unwrap_or_else(|| self.root_leaves[row + column]);
        let survivors = self.filter(state, column);
        let mut next = State { registers: state.registers.clone(), survivors, ..**state };
        let opening = OPENING.get(next.registers.len() - 1).filter(|_| next.wants_first);
        let path = match opening {
            Some(&(parent, slot)) => {
                Some(self.paths.child(next.registers[parent], Edge { slot: slot as u32, index: 0 }))
            }
            None => self.next_test(&next),
        };
        let Some(path) = path else { return self.finish(table, &next).unwrap_or(fallback) };
        next.registers.push(path);
        if let Some(&known) = self.states.get(&next) {
            return known;
        }
        let Some(offset) = self.reserve(self.width, next.survivors.len() + STATE_RECORD) else {
            return fallback;
        };
        let (parent, edge) = self.paths.last_step(path);
        let jump = match next.registers.iter().position(|&read| read == parent) {
            Some(register) if opening.is_none() => Jump::to_state(offset, register, edge),
            _ => Jump::to_row(offset),
        };
        let next = Arc::new(next);
        self.rows.insert(offset, (Arc::clone(&next), Some(fallback)));
        self.states.insert(next, jump);
        jump
    }

    fn checks(&self, variant: u32) -> &Checks {
        &self.variants[variant as usize]
    }

    fn filter(&self, state: &State, column: usize) -> Vec<u32> {
        let path = state.registers.last().copied().unwrap_or(ROOT);
        let mut survivors = Vec::new();
        for &variant in &state.survivors {
            if self.checks(variant).admits(path, column) {
                survivors.push(variant);
                if self.ends_search(variant, state) {
                    break;
                }
            }
        }
        survivors
    }

    fn ends_search(&self, variant: u32, state: &State) -> bool {
        let checks = self.checks(variant);
        state.wants_first && !checks.is_guarded && checks.is_proven(&state.registers)
    }

    /// The path that most survivors test, among those whose parent has been read. A search for the
    /// first match keeps to the paths of the best survivor that has any left.
    fn next_test(&self, state: &State) -> Option<Path> {
        let State { wants_first, registers, survivors } = state;
        if registers.len() == REGISTERS {
            return None;
        }
        let mut votes: Vec<(Path, usize)> = Vec::new();
        for &variant in survivors {
            let may_propose = !wants_first || votes.is_empty();
            for path in self.checks(variant).paths() {
                if let Some(vote) = votes.iter_mut().find(|vote| vote.0 == path) {
                    vote.1 += 1;
                } else if may_propose
                    && !registers.contains(&path)
                    && registers.contains(&self.paths.last_step(path).0)
                {
                    votes.push((path, 1));
                }
            }
        }
        votes.into_iter().rev().max_by_key(|vote| vote.1).map(|vote| vote.0)
    }

    /// One candidate for each rule, proven if its first surviving variant has passed every test.
    fn candidates(&self, survivors: &[u32], read: &[Path]) -> Vec<Candidate> {
        let candidates = survivors.iter().map(|&variant| {
            let checks = self.checks(variant);
            Candidate::new(checks.rule, checks.is_proven(read).then_some(checks.swaps))
        });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.dedup_by_key(|candidate| candidate.rule());
        candidates
    }

    /// The winner or the leaf of a state that has nothing left to read, if there is room.
    fn finish(&mut self, table: &[AtomicU32], state: &State) -> Option<Jump> {
        let candidates = self.candidates(&state.survivors, &state.registers);
        if state.survivors.first().is_some_and(|&variant| self.ends_search(variant, state)) {
            return Some(Jump::to_winner(candidates[0]));
        }
        if let Some(&known) = self.leaves.get(&candidates) {
            return Some(known);
        }
        let offset = self.reserve(candidates.len() + 1, candidates.len())?;
        for (word, candidate) in table[offset..].iter().zip(&candidates) {
            word.store(candidate.0, Ordering::Relaxed);
        }
        self.leaves.insert(candidates, Jump::to_leaf(offset));
        Some(Jump::to_leaf(offset))
    }

    /// Takes `words` of the table, and charges the budget for `records` more.
    fn reserve(&mut self, words: usize, records: usize) -> Option<usize> {
        self.budget = self.budget.checked_sub(words + records)?;
        self.used += words;
        Some(self.used - words)
    }
}
