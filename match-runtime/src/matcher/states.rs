//! Builds the automaton's states, one at a time, and lays them out in its table.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use rustc_hash::FxHashMap;

use crate::node::NodeClass;
use crate::rule::{Edge, Rule, Step};

/// How many nodes one walk of the automaton can read.
pub(super) const REGISTERS: usize = 16;

const MAX_TABLE_WORDS: usize = 1 << 22;
const MAX_SLOT: u32 = 7;
const MAX_INDEX: u32 = 3;

/// An entry of a row: a leaf's offset, or a state's offset together with the input that it reads.
#[derive(Clone, Copy, Debug)]
pub(super) struct Jump(u32);

impl Jump {
    fn leaf(offset: usize) -> Self {
        Self((offset as u32) << 10 | 1)
    }

    fn state(offset: usize, register: usize, edge: Edge) -> Self {
        Self((offset as u32) << 10 | (register as u32) << 6 | edge.slot << 3 | edge.index << 1)
    }

    /// Zero stands for a state that is not built yet.
    #[inline]
    pub fn decode(word: u32) -> Option<Self> {
        (word != 0).then_some(Self(word))
    }

    pub fn encode(self) -> u32 {
        self.0
    }

    #[inline]
    pub fn is_leaf(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline]
    pub fn offset(self) -> usize {
        (self.0 >> 10) as usize
    }

    #[inline]
    pub fn register(self) -> usize {
        (self.0 >> 6) as usize % REGISTERS
    }

    #[inline]
    pub fn slot(self) -> usize {
        (self.0 >> 3 & MAX_SLOT) as usize
    }

    #[inline]
    pub fn index(self) -> usize {
        (self.0 >> 1 & MAX_INDEX) as usize
    }
}

/// A rule that may match. A leaf is a run of these that ends with a zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Candidate(u32);

impl Candidate {
    fn new(rule: u32, proven: Option<u64>) -> Self {
        Self(rule << 6 | proven.map_or(0, |swaps| (swaps as u32) << 2 | 2) | 1)
    }

    #[inline]
    pub(super) fn decode(word: u32) -> Option<Self> {
        (word != 0).then_some(Self(word))
    }

    #[inline]
    pub fn rule(self) -> usize {
        (self.0 >> 6) as usize
    }

    /// The swaps of the first variant that matches, if the automaton proved it.
    #[inline]
    pub fn proven(self) -> Option<u64> {
        (self.0 & 2 != 0).then_some(u64::from(self.0 >> 2 & 15))
    }
}

/// A way from the root to a node, as an index into `Builder::paths`. The root's is 0.
type Path = u32;

/// One order of one pattern, as the classes that it asks for.
struct Variant {
    rule: u32,
    swaps: u64,
    /// Each path with the columns that pass there, in ascending order.
    tests: Vec<(Path, Vec<u32>)>,
    /// Whether passing every test proves the match.
    is_complete: bool,
}

#[derive(PartialEq, Eq, Hash)]
struct State {
    /// The path in each register. The last is the one that this state reads.
    registers: Vec<Path>,
    survivors: Vec<u32>,
}

pub(super) struct Builder {
    columns: Vec<u32>,
    width: usize,
    /// The parent and edge of each path.
    paths: Vec<(Path, Edge)>,
    variants: Vec<Variant>,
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
    pub fn new(rules: &[Rule], goals: usize, budget: Option<usize>) -> (Self, Box<[AtomicU32]>) {
        let (columns, width) = columns(rules);
        let mut builder = Self {
            columns,
            width,
            paths: vec![(0, Edge { slot: 0, index: 0 })],
            variants: Vec::new(),
            rows: FxHashMap::default(),
            states: FxHashMap::default(),
            leaves: FxHashMap::default(),
            root_leaves: Vec::new(),
            used: 0,
            budget: 0,
        };
        let mut path_numbers = FxHashMap::default();
        for rule in rules {
            let count =
                if rule.pattern.is_wide() { 1 } else { rule.pattern.variant_count() as u64 };
            for swaps in 0..count {
                let variant = builder.variant(rule, swaps, &mut path_numbers);
                builder.variants.push(variant);
            }
        }
        let mut words = builder.lay_out_roots(rules, goals);
        builder.used = words.len();
        let fitting = (builder.variants.len() + 64) * (width + 32) * 24;
        builder.budget = budget.unwrap_or(fitting).min(MAX_TABLE_WORDS.saturating_sub(words.len()));
        words.resize(builder.used + builder.budget, 0);
        (builder, words.into_iter().map(AtomicU32::new).collect())
    }

    pub fn columns(&self) -> &[u32] {
        &self.columns
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The start of the table: an empty row for each goal, then the leaves to fall back on.
    fn lay_out_roots(&mut self, rules: &[Rule], goals: usize) -> Vec<u32> {
        let mut words = vec![0; goals * self.width];
        for goal in 0..goals {
            let has_goal = |&variant: &u32| {
                rules[self.variants[variant as usize].rule as usize].goal.index() == goal
            };
            let survivors = (0..self.variants.len() as u32).filter(has_goal).collect();
            let root = State { registers: vec![0], survivors };
            for column in 0..self.width {
                let survivors = self.filter(&root, column);
                let leaf = self.leaves.entry(self.candidates(&survivors, &[])).or_insert_with_key(
                    |candidates| {
                        let leaf = Jump::leaf(words.len());
                        words.extend(candidates.iter().map(|candidate| candidate.0).chain([0]));
                        leaf
                    },
                );
                self.root_leaves.push(*leaf);
            }
            self.rows.insert(goal * self.width, (Arc::new(root), None));
        }
        words
    }

    /// A wide pattern is tested at its root alone.
    fn variant(
        &mut self,
        rule: &Rule,
        swaps: u64,
        numbers: &mut FxHashMap<(Path, Edge), Path>,
    ) -> Variant {
        let pattern = &rule.pattern;
        let mut variant =
            Variant { rule: rule.index as u32, swaps, tests: Vec::new(), is_complete: true };
        let mut paths: Vec<Option<Path>> = Vec::new();
        for (position, step) in pattern.steps.iter().enumerate() {
            let edge = step.edge_in(swaps);
            let is_readable =
                !pattern.is_wide() && edge.slot <= MAX_SLOT && edge.index <= MAX_INDEX;
            let path = match paths.get(step.parent) {
                _ if !step.is_typed() || step.position.result > 0 => None,
                None => Some(0),
                Some(parent) => parent.filter(|_| is_readable).map(|parent| {
                    *numbers.entry((parent, edge)).or_insert_with(|| {
                        self.paths.push((parent, edge));
                        self.paths.len() as Path - 1
                    })
                }),
            };
            let may_be_absent =
                position > 0 && !step.position.rest && is_list_element(pattern, step);
            variant.is_complete &= step.is_plain() && !pattern.is_wide();
            variant.is_complete &= path.is_some() || !(step.is_typed() || may_be_absent);
            variant.tests.extend(path.map(|path| (path, self.passing(step, swaps))));
            paths.push(path);
        }
        variant
    }

    fn passing(&self, step: &Step, swaps: u64) -> Vec<u32> {
        let can_swap = |class: &NodeClass| class.is_commutative() || class.is_mirrored();
        let classes = step.classes.iter().filter(|class| swaps & step.swap == 0 || can_swap(class));
        let mut columns: Vec<u32> = classes.map(|class| self.columns[class.number()]).collect();
        columns.sort_unstable();
        columns
    }

    /// The state or leaf that follows the state at `row` when it reads `column`.
    pub fn successor(&mut self, table: &[AtomicU32], row: usize, column: usize) -> Jump {
        let (state, fallback) = &self.rows[&row];
        let fallback = fallback.unwrap_or_else(|| self.root_leaves[row + column]);
        let survivors = self.filter(state, column);
        let mut registers = state.registers.clone();
        let Some((path, parent)) = self.next_test(&survivors, &registers) else {
            return self
                .add_leaf(table, self.candidates(&survivors, &registers))
                .unwrap_or(fallback);
        };
        registers.push(path);
        let state = State { registers, survivors };
        if let Some(&known) = self.states.get(&state) {
            return known;
        }
        let Some(offset) = self.reserve(self.width, state.survivors.len() + REGISTERS) else {
            return fallback;
        };
        let (jump, state) =
            (Jump::state(offset, parent, self.paths[path as usize].1), Arc::new(state));
        self.rows.insert(offset, (Arc::clone(&state), Some(fallback)));
        self.states.insert(state, jump);
        jump
    }

    fn filter(&self, state: &State, column: usize) -> Vec<u32> {
        let passes = |&variant: &u32| {
            let mut tests = self.variants[variant as usize].tests.iter();
            let test = tests.find(|(path, _)| Some(path) == state.registers.last());
            test.is_none_or(|(_, columns)| columns.binary_search(&(column as u32)).is_ok())
        };
        state.survivors.iter().copied().filter(passes).collect()
    }

    /// The unread path that most survivors test, and the register of its parent.
    fn next_test(&self, survivors: &[u32], registers: &[Path]) -> Option<(Path, usize)> {
        if registers.len() == REGISTERS {
            return None;
        }
        let mut votes: Vec<(Path, usize, usize)> = Vec::new();
        for (path, _) in
            survivors.iter().flat_map(|&variant| &self.variants[variant as usize].tests)
        {
            if let Some(vote) = votes.iter_mut().find(|vote| vote.0 == *path) {
                vote.2 += 1;
            } else if !registers.contains(path) {
                let parent =
                    registers.iter().position(|&read| read == self.paths[*path as usize].0);
                votes.extend(parent.map(|parent| (*path, parent, 1)));
            }
        }
        votes.into_iter().rev().max_by_key(|vote| vote.2).map(|(path, parent, _)| (path, parent))
    }

    /// One candidate for each rule, proven if its first surviving variant has passed every test.
    fn candidates(&self, survivors: &[u32], read: &[Path]) -> Vec<Candidate> {
        let candidates = survivors.iter().map(|&variant| {
            let Variant { rule, swaps, tests, is_complete } = &self.variants[variant as usize];
            let is_proven = *is_complete && tests.iter().all(|(path, _)| read.contains(path));
            Candidate::new(*rule, is_proven.then_some(*swaps))
        });
        let mut candidates: Vec<_> = candidates.collect();
        candidates.dedup_by_key(|candidate| candidate.rule());
        candidates
    }

    fn add_leaf(&mut self, table: &[AtomicU32], candidates: Vec<Candidate>) -> Option<Jump> {
        if let Some(&known) = self.leaves.get(&candidates) {
            return Some(known);
        }
        let offset = self.reserve(candidates.len() + 1, candidates.len())?;
        for (word, candidate) in table[offset..].iter().zip(&candidates) {
            word.store(candidate.0, Ordering::Relaxed);
        }
        self.leaves.insert(candidates, Jump::leaf(offset));
        Some(Jump::leaf(offset))
    }

    /// Takes `words` of the table, and charges the budget for `records` more.
    fn reserve(&mut self, words: usize, records: usize) -> Option<usize> {
        self.budget = self.budget.checked_sub(words + records)?;
        self.used += words;
        Some(self.used - words)
    }
}

fn is_list_element(pattern: &crate::rule::Pattern, step: &Step) -> bool {
    let classes = &pattern.steps[step.parent].classes;
    classes.iter().any(|class| class.edges()[step.edge.slot as usize].is_list())
}

/// The column of each class number, and the number of columns.
fn columns(rules: &[Rule]) -> (Vec<u32>, usize) {
    let (mut columns, mut width) = (Vec::new(), 1);
    for class in rules.iter().flat_map(|rule| &rule.pattern.steps).flat_map(|step| &step.classes) {
        columns.resize(columns.len().max(class.number() + 1), 0);
        if columns[class.number()] == 0 {
            columns[class.number()] = width;
            width += 1;
        }
    }
    (columns, width as usize)
}
