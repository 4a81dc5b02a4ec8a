//! Restates the rules for the automaton: each variant of a pattern as the tags that it asks for.

use rustc_hash::FxHashMap;

use super::words::{MAX_INDEX, MAX_SLOT, SWAP_BITS};
use crate::node::{NodeClass, Tag};
use crate::rule::{Edge, Pattern, Rule, Step};

/// A pattern with more telling swaps than this is tested at its root alone.
const MAX_TELLING_SWAPS: u32 = 4;

/// The column of each tag. Column 0 is for everything that no pattern names.
pub(super) type ColumnsByTag = Box<[u32; Tag::COUNT]>;

/// A way from the root to a node.
pub(super) type Path = u32;

pub(super) const ROOT: Path = 0;

/// Numbers the paths.
pub(super) struct Paths {
    steps: Vec<(Path, Edge)>,
    numbers: FxHashMap<(Path, Edge), Path>,
}

impl Paths {
    pub fn new() -> Self {
        Self { steps: vec![(ROOT, Edge { slot: 0, index: 0 })], numbers: FxHashMap::default() }
    }

    pub fn child(&mut self, parent: Path, edge: Edge) -> Path {
        *self.numbers.entry((parent, edge)).or_insert_with(|| {
            self.steps.push((parent, edge));
            self.steps.len() as Path - 1
        })
    }

    /// The parent of `path`, and the edge from there.
    pub fn last_step(&self, path: Path) -> (Path, Edge) {
        self.steps[path as usize]
    }
}

/// Numbers the tags that the rules tell apart.
pub(super) struct Columns {
    pub by_tag: ColumnsByTag,
    pub count: usize,
}

impl Columns {
    pub fn new(rules: &[Rule]) -> Self {
        // By way of a `Vec`, so that it is never on the stack, and most pages stay untouched.
        let mut by_tag: ColumnsByTag = vec![0; Tag::COUNT].try_into().expect("the lengths agree");
        let mut count = 1;
        let steps = rules.iter().flat_map(|rule| &rule.pattern.steps);
        for tag in steps.flat_map(|step| &step.classes).flat_map(|class| tags(class, false)) {
            if by_tag[tag.index()] == 0 {
                by_tag[tag.index()] = count as u32;
                count += 1;
            }
        }
        Self { by_tag, count }
    }

    fn passing(&self, step: &Step, swaps: u64) -> Vec<u32> {
        let tags = step.classes.iter().flat_map(|class| tags(class, swaps & step.swap != 0));
        let mut columns: Vec<u32> = tags.map(|tag| self.by_tag[tag.index()]).collect();
        columns.sort_unstable();
        columns
    }
}

/// The tags of those nodes of `class` that can be matched in the written or the swapped order.
fn tags(class: &NodeClass, is_swapped: bool) -> impl Iterator<Item = Tag> {
    let always = !is_swapped || class.is_commutative();
    let with_mirror = class.is_mirrored().then(|| Tag::new(class, true));
    always.then(|| Tag::new(class, false)).into_iter().chain(with_mirror)
}

/// One order of one pattern.
pub(super) struct Checks {
    pub rule: u32,
    pub swaps: u64,
    /// Each path with the columns that pass there, in ascending order.
    tests: Vec<(Path, Vec<u32>)>,
    /// Whether passing every test proves the match.
    is_complete: bool,
    pub is_guarded: bool,
}

impl Checks {
    /// The variants of `rule` that could be the first to match, in order.
    pub fn of(rule: &Rule, columns: &Columns, paths: &mut Paths) -> impl Iterator<Item = Self> {
        let telling = telling_swaps(&rule.pattern);
        let is_expanded = telling.count_ones() <= MAX_TELLING_SWAPS && telling < 1 << SWAP_BITS;
        let mask = if is_expanded { telling } else { 0 };
        let submasks = std::iter::successors(Some(0_u64), move |&swaps| {
            (swaps != mask).then(|| swaps.wrapping_sub(mask) & mask)
        });
        submasks.map(move |swaps| Self::new(rule, swaps, is_expanded, columns, paths))
    }

    fn new(
        rule: &Rule,
        swaps: u64,
        is_expanded: bool,
        columns: &Columns,
        paths: &mut Paths,
    ) -> Self {
        let pattern = &rule.pattern;
        let (mut tests, mut is_complete) = (Vec::new(), is_expanded);
        let mut reached: Vec<Option<Path>> = Vec::new();
        for (position, step) in pattern.steps.iter().enumerate() {
            let edge = step.edge_in(swaps);
            let is_readable = is_expanded && edge.slot <= MAX_SLOT && edge.index <= MAX_INDEX;
            let path = match reached.get(step.parent) {
                _ if !step.is_typed() || step.position.result > 0 => None,
                None => Some(ROOT),
                Some(parent) => parent.filter(|_| is_readable).map(|at| paths.child(at, edge)),
            };
            let may_be_absent =
                position > 0 && !step.position.rest && is_list_element(pattern, step);
            is_complete &= step.is_plain();
            is_complete &=
                step.classes.iter().flat_map(|class| tags(class, false)).all(|t| t != Tag::SHARED);
            is_complete &= path.is_some() || !(step.is_typed() || may_be_absent);
            tests.extend(path.map(|path| (path, columns.passing(step, swaps))));
            reached.push(path);
        }
        let is_guarded = rule.guard().is_some();
        Self { rule: rule.index as u32, swaps, tests, is_complete, is_guarded }
    }

    pub fn paths(&self) -> impl Iterator<Item = Path> {
        self.tests.iter().map(|(path, _)| *path)
    }

    pub fn admits(&self, path: Path, column: usize) -> bool {
        let test = self.tests.iter().find(|(tested, _)| *tested == path);
        test.is_none_or(|(_, columns)| columns.binary_search(&(column as u32)).is_ok())
    }

    /// Whether the variant matches, given that it has survived the paths that were `read`.
    pub fn is_proven(&self, read: &[Path]) -> bool {
        self.is_complete && self.paths().all(|path| read.contains(&path))
    }
}

/// The swaps that move a typed position. Any other swap asks for nothing that its absence does not.
fn telling_swaps(pattern: &Pattern) -> u64 {
    let typed = pattern.steps.iter().filter(|step| step.is_typed());
    typed.fold(0, |swaps, step| swaps | step.parent_swap)
}

fn is_list_element(pattern: &Pattern, step: &Step) -> bool {
    let classes = &pattern.steps[step.parent].classes;
    classes.iter().any(|class| class.edges()[step.edge.slot as usize].is_list())
}
