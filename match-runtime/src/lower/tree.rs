//! A decision tree that remembers searches.
//!
//! # Contract
//!
//! A greedy search is a function of the answers on its trail. So a root that gives the same answers
//! as an earlier one gets the same recipe, and no search runs. The tree asks each question of the
//! real graph, guards included. Where it has no branch for an answer, the search takes over with
//! the answers so far, and its trail becomes a new branch. What the tree holds, and whether it is
//! full, therefore changes no result.

use super::inspector::Inspector;
use super::recipe::RecipeId;
use super::trail::{BINDS, NO, Name, Question, Test, Trail, Window, YES, open};
use crate::backend::{Backend, IdOf, Kept, Site, Verdict};
use crate::program::{Facts, Place, Program};
use crate::rule::Rule;
use crate::safety::{Sight, Viewpoint};

/// With eight bytes an entry and about 200 a recipe, the tree stays under 16 MB.
const MAX_ENTRIES: usize = 1 << 20;
const MAX_RECIPES: usize = 1 << 15;

/// What to do after an answer. A question has a row of entries, one for each answer.
#[derive(Clone, Copy, Debug)]
enum Entry {
    Unknown,
    Look {
        name: Name,
        fresh: Name,
        row: u32,
    },
    /// An index into `Tree::checks`.
    Check(u32),
    Follow(RecipeId),
}

#[derive(Clone, Copy, Debug)]
struct Check {
    test: Test,
    fresh: Name,
    row: u32,
    /// Where a guard's names start in `Tree::names`.
    names: u32,
}

/// An entry that is still unknown.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap(usize);

#[derive(Debug, Default)]
pub(super) struct Tree {
    /// It starts with four entries for each class of root.
    entries: Vec<Entry>,
    classes: usize,
    checks: Vec<Check>,
    names: Vec<u32>,
    /// The start of each row, with the entry that leads to it.
    origins: Vec<(usize, usize)>,
    recipes: usize,
}

impl Tree {
    pub fn prepare(&mut self, rules: &[Rule]) {
        if self.entries.is_empty() {
            let steps = rules.iter().flat_map(|rule| &rule.pattern.steps);
            let numbers = steps.flat_map(|step| &step.classes).map(|class| class.number());
            self.classes = numbers.max().unwrap_or(0) + 1;
            self.entries.resize(4 * self.classes, Entry::Unknown);
        }
    }

    pub fn is_full(&self) -> bool {
        self.entries.len() > MAX_ENTRIES || self.recipes > MAX_RECIPES
    }

    /// Asks questions about `root`, of which at most one result is needed, until its recipe is
    /// known. `window` gets the named values, and `bindings` those of the guards that pass.
    #[inline]
    pub fn walk<'g, B: Backend + ?Sized + 'g>(
        &self,
        inspector: &Inspector<'_, 'g, B>,
        program: &Program<IdOf<B>>,
        (root, folds): (Place, bool),
        window: &mut Window,
        bindings: &mut Vec<Option<Kept<'g, B>>>,
    ) -> Result<RecipeId, Gap> {
        let facts = program.at(root);
        let (from, sights) = (Viewpoint::of(facts), &inspector.rules.sights);
        window[0] = root;
        open(window, 1, &program.links, facts);
        let mut at = self.start(facts, folds);
        loop {
            let entry = self.entries[at];
            if let Entry::Look { name, fresh, row } = entry {
                let def = window[usize::from(name)];
                let sight = program.facts.get(def as usize).map_or(Sight::HIDDEN, |facts| {
                    open(window, fresh, &program.links, facts);
                    sights.of(facts, def, from)
                });
                at = (row + sight.0) as usize;
            } else if let Entry::Follow(recipe) = entry {
                return Ok(recipe);
            } else {
                at = self.check(at, inspector, program, window, bindings).ok_or(Gap(at))?;
            }
        }
    }

    #[inline]
    fn start(&self, root: &Facts, folds: bool) -> usize {
        let class = if (root.class as usize) < self.classes { root.class as usize } else { 0 };
        4 * class + 2 * root.needed as usize + usize::from(folds)
    }

    /// The entry that follows the check at `at`, unless that is a gap.
    #[inline(never)]
    fn check<'g, B: Backend + ?Sized + 'g>(
        &self,
        at: usize,
        inspector: &Inspector<'_, 'g, B>,
        program: &Program<IdOf<B>>,
        window: &mut Window,
        bindings: &mut Vec<Option<Kept<'g, B>>>,
    ) -> Option<usize> {
        let Entry::Check(index) = self.entries[at] else { return None };
        let check = &self.checks[index as usize];
        Some((check.row + self.answer(check, inspector, program, window, bindings)) as usize)
    }

    #[inline]
    fn answer<'g, B: Backend + ?Sized + 'g>(
        &self,
        check: &Check,
        inspector: &Inspector<'_, 'g, B>,
        program: &Program<IdOf<B>>,
        window: &mut Window,
        bindings: &mut Vec<Option<Kept<'g, B>>>,
    ) -> u32 {
        let def = |name: Name| window[usize::from(name)];
        let rule = |index: u32| &inspector.rules.rules[index as usize];
        u32::from(match check.test {
            Test::Guard { rule: index, swaps, .. } => {
                let mut site = Site::new(inspector.graph, program, rule(index), swaps, window);
                site.names = &self.names[check.names as usize..];
                return match inspector.guard(&site) {
                    Ok(Verdict::Pass) => YES,
                    Ok(Verdict::Keep(kept)) => {
                        bindings.push(Some(kept));
                        BINDS
                    }
                    Ok(Verdict::Fail) | Err(_) => NO,
                };
            }
            Test::Fields { rule: index, position, node, swapped } => {
                inspector.fields(rule(index), position.into(), program.id(def(node)), swapped)
            }
            Test::HasMirror(node) => inspector.has_mirror(program.id(def(node))),
            Test::IsSame(first, second) => def(first) == def(second),
            Test::IsFurtherResult(value) => program.source(def(value)).1 > 0,
            Test::HasEdge(node, edge) => {
                let link = program.field(def(node), edge.slot, edge.index).first();
                link.inspect(|link| window[usize::from(check.fresh)] = link.def).is_some()
            }
        })
    }

    /// Puts the answers that lead to `gap` on the trail.
    pub fn recall(&self, Gap(at): Gap, trail: &mut Trail) {
        let rows = self.origins.partition_point(|&(row, _)| row <= at);
        let Some(&(row, origin)) = self.origins[..rows].last() else { return };
        self.recall(Gap(origin), trail);
        let question = match self.entries[origin] {
            Entry::Look { name, .. } => Question::Look(name),
            Entry::Check(index) => Question::Test(self.checks[index as usize].test),
            Entry::Unknown | Entry::Follow(_) => return,
        };
        trail.note(question, (at - row) as u32);
    }

    /// Fills `gap` with the answers after the first `recalled`, and then with `recipe`.
    pub fn learn(
        &mut self,
        (Gap(mut at), recalled): (Gap, usize),
        trail: &Trail,
        rules: &[Rule],
        sights: usize,
        recipe: RecipeId,
    ) {
        let mut names = self.names.len();
        self.names.extend(&trail.guard_names);
        for answer in &trail.answers[recalled..] {
            let (row, fresh) = (self.entries.len(), answer.fresh);
            let (entry, width) = match answer.question {
                Question::Look(name) => (Entry::Look { name, fresh, row: row as u32 }, sights),
                Question::Test(test) => {
                    self.checks.push(Check { test, fresh, row: row as u32, names: names as u32 });
                    if let Test::Guard { rule, .. } = test {
                        names += rules[rule as usize].pattern.steps.len() + 1;
                    }
                    (Entry::Check(self.checks.len() as u32 - 1), BINDS as usize + 1)
                }
            };
            self.entries[at] = entry;
            self.entries.resize(row + width, Entry::Unknown);
            self.origins.push((row, at));
            at = row + answer.value as usize;
        }
        self.entries[at] = Entry::Follow(recipe);
        self.recipes += 1;
    }
}
