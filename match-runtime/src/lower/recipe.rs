//! A chosen match with its operands, apart from the values that it matched.

use std::ops::Range;

use crate::rule::Rule;

/// One call of a rule's method.
#[derive(Clone, Copy, Debug)]
pub(super) struct Invocation {
    pub rule: &'static Rule,
    pub swaps: u64,
    /// Where the names of its positions and its consumer start in `Book::names`.
    pub names: u32,
    /// Whether it goes through the bindings of its guard.
    pub is_bound: bool,
}

/// What choosing a recipe entails, beyond its first needs.
#[derive(Clone, Copy, Debug)]
pub(super) enum Duty {
    /// Keeps the bindings of the n-th guard that made any.
    Keep(u32),
    Need(u32),
    /// The named node's effect is performed by this match.
    Absorb(u32),
    NeedField {
        node: u32,
        slot: u32,
        start: u32,
    },
    NeedAllInputs,
    /// Adds the computed cost of the call at this index of `Book::calls`.
    Charge(u32),
}

/// How many needs a recipe holds in itself.
pub(super) const NEEDS: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct Recipe {
    /// In the order of calling. There are none if the root goes to the backend's fallback.
    pub calls: Range<u32>,
    /// The names of values that it takes, filled up with the root's, which is settled by then.
    /// A fixed number spares the sweep a branch that it could not predict.
    pub needs: [u32; NEEDS],
    pub duties: Range<u32>,
    /// How many values its names refer to.
    pub window: u32,
    /// The sum of the costs that are constant.
    pub cost: u64,
}

#[derive(Debug, Default)]
pub(super) struct Book {
    pub recipes: Vec<Recipe>,
    pub calls: Vec<Invocation>,
    pub duties: Vec<Duty>,
    pub names: Vec<u32>,
}

impl Book {
    #[inline]
    pub fn calls_of(&self, recipe: &Recipe) -> &[Invocation] {
        &self.calls[recipe.calls.start as usize..recipe.calls.end as usize]
    }

    #[inline]
    pub fn names_of(&self, call: &Invocation) -> &[u32] {
        &self.names[call.names as usize..]
    }
}

/// An index into a book, doubled, plus the number of that book.
#[derive(Clone, Copy, Debug)]
pub(super) struct RecipeId(u32);

/// The recipes that serve one root of one graph, and those that the tree has learnt.
#[derive(Debug, Default)]
pub(super) struct Recipes([Book; 2]);

impl Recipes {
    #[inline]
    pub fn get(&self, RecipeId(id): RecipeId) -> (&Book, &Recipe) {
        let book = &self.0[id as usize % 2];
        (book, &book.recipes[id as usize / 2])
    }

    pub fn add(&mut self, is_learnt: bool, write: impl FnOnce(&mut Book) -> Recipe) -> RecipeId {
        let book = &mut self.0[usize::from(is_learnt)];
        let recipe = write(book);
        book.recipes.push(recipe);
        RecipeId((book.recipes.len() as u32 - 1) * 2 + u32::from(is_learnt))
    }

    pub fn forget_passing(&mut self) {
        let Book { recipes, calls, duties, names } = &mut self.0[0];
        recipes.clear();
        calls.clear();
        duties.clear();
        names.clear();
    }

    pub fn free_passing(&mut self) {
        self.0[0] = Book::default();
    }
}
