//! Finds the witnesses on which a rule fires, and the bounds that its guard hides.

use match_runtime::Rule;
use rustc_hash::FxHashSet;

use super::{Interest, Search, Searched};
use crate::sample::{self, BOUNDARIES};
use crate::witness::recipe::{self, Fill, Kind, Recipe};

/// Of the gaps between an accepted and a refused value of one constant.
const MAX_BISECTIONS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Sweep {
    /// The rule's own constants, through the boundaries.
    Coarse,
    /// Also through the landmarks: all of them if the rule refuses a boundary.
    Fine,
    /// Every constant of the witness to its ends, since a sum overflows where two bounds meet.
    Corners,
}

/// The numbers in the rule's pattern and guard.
pub(super) fn literals(rule: &Rule) -> Vec<(i128, f64)> {
    let text = format!("{} {}", rule.pattern(), rule.guard().unwrap_or_default());
    let text = text.replace('_', "").replace("..", " ");
    let number = |word: &str| {
        let hex = word.strip_prefix("0x");
        let digits = hex
            .map_or_else(|| word.split(['i', 'u', 'f']).next(), |it| it.split(['i', 'u']).next())?;
        match u64::from_str_radix(digits, if hex.is_some() { 16 } else { 10 }) {
            Ok(integer) => Some((integer.into(), integer as f64)),
            Err(_) => digits.parse().ok().map(|float: f64| ((float as i64).into(), float)),
        }
    };
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '.');
    words.filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).filter_map(number).collect()
}

/// First the recipes that make a choice which no earlier one made, then those of a new shape. The
/// rule's own choices count most.
pub(super) fn novel_first<'a>(recipes: impl Iterator<Item = &'a Recipe>) -> Vec<Recipe> {
    let mut recipes = Vec::from_iter(recipes);
    let is_growth = |it: &&recipe::Choice| matches!(it.kind, Kind::Growth(_)) && it.value > 0;
    recipes.sort_by_cached_key(|recipe| recipe.iter().filter(is_growth).count());
    let (mut choices, mut shapes) = (FxHashSet::default(), FxHashSet::default());
    let mut ranked = Vec::from_iter(recipes.into_iter().map(|recipe| {
        let [own, others] = [true, false].map(|is_own| {
            let shape = recipe::shape(recipe, is_own);
            let new_choices = shape.iter().filter(|&&choice| choices.insert(choice)).count();
            (new_choices == 0, !shapes.insert(shape))
        });
        ((own.0, others.0 && own.1, others.1), recipe)
    }));
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, recipe)| recipe.clone()).collect()
}

impl Search<'_> {
    /// Returns whether the counted witnesses are all that the rule has.
    pub(super) fn explore(&mut self) -> Searched<bool> {
        let is_complete = self.is_closed && self.count_through()?;
        self.sample(if is_complete { self.effort / 8 } else { self.effort })?;
        if self.accepted.is_empty() && self.has_built {
            self.twin()?;
        }
        let mut shapes = novel_first(self.passed.iter().map(|(_, recipe)| recipe));
        shapes.sort_by_key(|recipe| self.was_executed(recipe));
        self.for_each_within(&shapes, self.effort / 4, |search, it| search.share(it))?;
        if !is_complete {
            self.for_each_within(&shapes, self.effort, |search, it| search.relate(it))?;
            self.for_each_within(&shapes, self.effort, |search, it| search.pair(it))?;
            self.for_each_within(&shapes, 2 * self.effort, |search, it| {
                search.sweep(it, Sweep::Coarse)
            })?;
            self.for_each_within(&shapes, 3 * self.effort, |search, it| {
                search.sweep(it, Sweep::Fine)
            })?;
            let extremes = self.passed.iter().filter(|it| it.0 == Interest::Extreme);
            let mut extremes = Vec::from_iter(extremes.map(|(_, recipe)| recipe.clone()));
            self.rng.shuffle(&mut extremes);
            self.for_each_within(&extremes, 2 * self.effort, |search, it| {
                search.sweep(it, Sweep::Corners)
            })?;
        }
        Ok(is_complete)
    }

    /// Tries every combination of picks. Gives up if there are too many, or a constant is sampled.
    fn count_through(&mut self) -> Searched<bool> {
        let mut next = Recipe::new();
        for _ in 0..4 * self.effort {
            let (trial, _) = self.attempt(&next, Fill::First, Interest::Counted)?;
            if trial.has_sampled || self.passed.len() > self.effort / 2 {
                break;
            }
            match recipe::successor(&trial.recipe) {
                Some(successor) => next = successor,
                None => return Ok(!self.passed.is_empty()),
            }
        }
        Ok(false)
    }

    /// Draws witnesses afresh, or changes a few choices of one on which the rule fired. It goes on
    /// for longer while there are few of those.
    fn sample(&mut self, budget: usize) -> Searched<()> {
        let start = self.spent;
        while self.spent - start < budget * self.patience() {
            let earlier = self.rng.choice(&self.passed).filter(|_| self.rng.bool());
            let mut given = earlier.map(|(_, recipe)| recipe.clone()).unwrap_or_default();
            for _ in 0..self.rng.usize(1..=3).min(given.len()) {
                given.swap_remove(self.rng.usize(..given.len()));
            }
            let grows = self.rng.u8(..10) < if self.is_closed { 2 } else { 7 };
            let plain = if self.rng.bool() { Fill::Relating } else { Fill::Random };
            self.attempt(&given, if grows { Fill::Growing } else { plain }, Interest::Sampled)?;
        }
        Ok(())
    }

    /// Looks for a guard that wants two nodes alike, and samples around what it finds.
    fn twin(&mut self) -> Searched<()> {
        for _ in 0..16 * self.effort {
            self.attempt(&Recipe::new(), Fill::Twinning, Interest::Sampled)?;
        }
        self.sample(if self.accepted.is_empty() { 0 } else { self.effort })
    }

    /// Running code is slow, and proves nothing.
    fn was_executed(&self, recipe: &Recipe) -> bool {
        self.executed.contains(&recipe::hash(recipe))
    }

    fn patience(&self) -> usize {
        match self.accepted.len() {
            0 if self.has_built => 16,
            0..16 => 3,
            _ => 1,
        }
    }

    fn for_each_within(
        &mut self,
        recipes: &[Recipe],
        budget: usize,
        work: impl Fn(&mut Self, &Recipe) -> Searched<()>,
    ) -> Searched<()> {
        let end = self.spent + budget;
        recipes.iter().try_for_each(|it| if self.spent < end { work(self, it) } else { Ok(()) })
    }

    /// Gives one value at a time a second use: a leaf repeats another, or an inner node is an output.
    fn share(&mut self, recipe: &Recipe) -> Searched<()> {
        for nth in (0..recipe.len()).filter(|&nth| matches!(recipe[nth].kind, Kind::Growth(_))) {
            self.attempt(&with(recipe, nth, 1), Fill::Random, Interest::Sampled)?;
        }
        Ok(())
    }

    /// Changes one constant together with those that seem to be made from it, since a guard that
    /// relates them refuses a change of one alone.
    fn relate(&mut self, recipe: &Recipe) -> Searched<()> {
        let constants = integers(recipe);
        for &leader in &constants {
            let relatives = |value, nth: usize| {
                let kind = recipe[nth].kind;
                sample::relatives(value, kind.width()).map(|it| kind.wrap(it))
            };
            let mut followers = Vec::new();
            for &nth in constants.iter().filter(|&&nth| nth != leader) {
                let fitting = (0..)
                    .zip(relatives(recipe[leader].value, nth))
                    .filter(|it| it.1 == recipe[nth].value);
                followers
                    .extend(self.rng.choice(Vec::from_iter(fitting)).map(|(way, _)| (nth, way)));
            }
            for value in BOUNDARIES
                .into_iter()
                .chain(4..63)
                .take(self.effort / 8)
                .filter(|_| !followers.is_empty())
            {
                let mut changed = with(recipe, leader, value);
                followers.iter().for_each(|&(nth, way): &(usize, usize)| {
                    changed[nth].value = relatives(value, nth)[way]
                });
                self.attempt(&changed, Fill::First, Interest::Sampled)?;
            }
        }
        Ok(())
    }

    /// Gives two of the constants every pair of boundaries, or as many as the effort allows.
    fn pair(&mut self, recipe: &Recipe) -> Searched<()> {
        let mut constants = integers(recipe);
        self.rng.shuffle(&mut constants);
        constants.sort_by_key(|&constant| !recipe[constant].is_own);
        let [first, second, ..] = constants[..] else { return Ok(()) };
        let (mut recipe, end) = (recipe.clone(), self.spent + self.effort);
        for (a, b) in BOUNDARIES.iter().flat_map(|&a| BOUNDARIES.map(|b| (a, b))) {
            (recipe[first].value, recipe[second].value) = (a, b);
            if self.spent < end {
                self.attempt(&recipe, Fill::First, Interest::Sampled)?;
            }
        }
        Ok(())
    }

    /// Changes one constant at a time, and bisects wherever the rule's answer changes.
    fn sweep(&mut self, recipe: &Recipe, sweep: Sweep) -> Searched<()> {
        for constant in
            integers(recipe).into_iter().filter(|&it| recipe[it].is_own || sweep == Sweep::Corners)
        {
            let (kind, own) = (recipe[constant].kind, recipe[constant].value);
            let ends = [
                kind.bounds().0,
                kind.bounds().1,
                own,
                own.saturating_sub(1),
                own.saturating_add(1),
            ];
            let mut values = Vec::from_iter(
                BOUNDARIES.into_iter().filter(|_| sweep != Sweep::Corners).chain(ends),
            );
            let mut answers = self.answers(recipe, constant, &values)?;
            if sweep == Sweep::Fine {
                let mut landmarks = Vec::from_iter(sample::landmarks());
                self.rng.shuffle(&mut landmarks);
                let is_picky =
                    answers.iter().any(|&(_, fires)| !fires) && !self.was_executed(recipe);
                landmarks.truncate(if is_picky { self.effort } else { self.effort / 16 });
                values.extend(landmarks);
                answers = self.answers(recipe, constant, &values)?;
            }
            let mut accepted = answers.iter().filter(|it| it.1).map(|it| it.0);
            for extreme in [accepted.next(), accepted.next_back()].into_iter().flatten() {
                self.promote(recipe, constant, extreme, Interest::Extreme);
            }
            let mut changes = Vec::from_iter(answers.windows(2).filter(|it| it[0].1 != it[1].1));
            self.rng.shuffle(&mut changes);
            let mut bisections = 0;
            for change in changes {
                let (inside, outside) =
                    (change[usize::from(change[1].1)].0, change[usize::from(change[0].1)].0);
                if inside.abs_diff(outside) == 1 {
                    self.promote(recipe, constant, inside, Interest::Edge);
                } else if bisections < MAX_BISECTIONS {
                    bisections += 1;
                    let edge = self.bisect(recipe, constant, inside, outside)?;
                    self.promote(recipe, constant, edge, Interest::Extreme);
                }
            }
        }
        Ok(())
    }

    /// Each value, in order, with whether the rule fires on it.
    fn answers(
        &mut self,
        recipe: &Recipe,
        constant: usize,
        values: &[i128],
    ) -> Searched<Vec<(i128, bool)>> {
        let mut values = Vec::from_iter(values.iter().map(|&it| recipe[constant].kind.wrap(it)));
        values.sort_unstable();
        values.dedup();
        values.into_iter().map(|it| Ok((it, self.fires_with(recipe, constant, it)?))).collect()
    }

    /// The last value from `inside` on that the rule accepts.
    fn bisect(
        &mut self,
        recipe: &Recipe,
        constant: usize,
        mut inside: i128,
        mut outside: i128,
    ) -> Searched<i128> {
        // Most sets that a guard accepts are single values, which one step shows.
        let mut middle = inside + if outside > inside { 1 } else { -1 };
        while inside.abs_diff(outside) > 1 {
            *if self.fires_with(recipe, constant, middle)? { &mut inside } else { &mut outside } =
                middle;
            middle = inside.min(outside) + (inside.abs_diff(outside) / 2) as i128;
        }
        Ok(inside)
    }

    fn fires_with(&mut self, recipe: &Recipe, constant: usize, value: i128) -> Searched<bool> {
        let recipe = with(recipe, constant, value);
        match recipe::hash(&recipe) {
            key if self.accepted.contains(&key) => Ok(true),
            key if self.refused.contains(&key) => Ok(false),
            _ => Ok(self.attempt(&recipe, Fill::First, Interest::Sampled)?.1),
        }
    }

    fn promote(&mut self, recipe: &Recipe, constant: usize, value: i128, interest: Interest) {
        let recipe = with(recipe, constant, value);
        if let Some((known, _)) = self.passed.iter_mut().rev().find(|(_, other)| *other == recipe) {
            *known = interest.min(*known);
        }
    }
}

fn integers(recipe: &Recipe) -> Vec<usize> {
    (0..recipe.len()).filter(|&nth| matches!(recipe[nth].kind, Kind::Integer(..))).collect()
}

pub(super) fn with(recipe: &Recipe, nth: usize, value: i128) -> Recipe {
    let mut changed = recipe.clone();
    changed[nth].value = value;
    changed
}
