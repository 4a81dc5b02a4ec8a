//! The chosen matches of a graph, in a form that emitting can run straight through.

use super::recipe::{RecipeId, Recipes};
use super::trail::{WINDOW, Window};
use crate::ir::Ir;
use crate::matcher::Match;
use crate::program::{Def, Place, Program};

/// One root, with the recipe that lowers it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub root: Place,
    pub recipe: RecipeId,
    /// How many results it must give.
    pub results: u32,
    /// Where its window starts in `Plan::windows`.
    pub window: usize,
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    /// From the last root to the first.
    pub steps: Vec<Step>,
    pub windows: Vec<Def>,
    /// How much of `windows` the steps take. The rest is scratch space.
    pub filled: usize,
    pub cost: u64,
}

impl Plan {
    pub fn clear(&mut self) {
        self.steps.clear();
        (self.filled, self.cost) = (0, 0);
    }

    /// The window of the next step, in which the tree works so that nothing need be copied.
    #[inline]
    pub fn next_window(&mut self) -> &mut Window {
        if self.windows.len().saturating_sub(self.filled) < WINDOW {
            self.windows.resize(self.filled + 4 * WINDOW, 0);
        }
        self.windows[self.filled..].first_chunk_mut().expect("it has just been made long enough")
    }

    pub fn set_next_window(&mut self, defs: &[Def]) {
        let end = self.filled + defs.len();
        self.windows.resize(self.windows.len().max(end), 0);
        self.windows[self.filled..end].copy_from_slice(defs);
    }

    /// The matches in the order of their calls.
    pub fn matches<'g, I: Ir>(
        &self,
        recipes: &Recipes,
        program: &Program<I::Id>,
        graph: &'g I,
    ) -> impl Iterator<Item = Match<'g, I>> {
        self.steps.iter().rev().flat_map(move |step| {
            let (book, recipe) = recipes.get(step.recipe);
            book.calls_of(recipe).iter().map(move |call| Match {
                graph,
                rule: call.rule,
                root: program.id(self.windows[step.window + book.names_of(call)[0] as usize]),
                swaps: call.swaps,
                emitted_at: program.id(step.root),
            })
        })
    }
}
