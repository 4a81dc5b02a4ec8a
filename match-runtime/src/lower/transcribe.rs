//! Writes the derivation that a search chose as a recipe.

use super::derivation::Derivation;
use super::recipe::{Book, Duty, Invocation, NEEDS, Recipe};
use super::scene::Spot;
use super::search::Search;
use crate::backend::Backend;
use crate::node::Effect;
use crate::program::Def;
use crate::rule::{Goal, Source};

impl<'g, B: Backend + ?Sized + 'g> Search<'_, '_, 'g, B> {
    /// Lists the calls of `derivation` from last to first. Only then is it settled whether the
    /// scene has recorded the whole search.
    pub fn list_calls(&mut self, mut derivation: Derivation) {
        if let Some(index) = derivation.kept {
            // An operand that one match uses twice needs bindings for each use.
            if self.forest.spent_bindings.insert(index, ()).is_some() {
                self.scene.stop_recording();
                derivation.kept = self.run_guard(&derivation).ok().flatten();
            }
        }
        for &spot in self.forest.ids_of(&derivation).iter().chain([&derivation.consumer]) {
            self.scene.name(spot);
        }
        self.forest.calls.push(derivation);
        for index in (derivation.inputs.0..derivation.inputs.1).rev() {
            if let (_, Some(operand)) = self.forest.inputs[index as usize] {
                self.list_calls(operand);
            }
        }
    }

    /// Writes the listed calls into `book`, and the values that they name into `window`.
    pub fn transcribe(&self, book: &mut Book, window: &mut Vec<Def>) -> Recipe {
        let (trail, is_learnt) = (self.scene.trail.borrow(), self.scene.is_recording.get());
        window.clear();
        match is_learnt {
            true => window.extend(&trail.window[..usize::from(trail.fresh)]),
            false => window.push(self.scene.root),
        }
        let (calls, duties) = (book.calls.len() as u32, book.duties.len() as u32);
        let recipe =
            Recipe { calls: calls..calls, needs: [0; NEEDS], duties: 0..0, window: 0, cost: 0 };
        let mut writer = Writer { book, window, is_learnt, recipe, needs: 0 };
        self.forest.calls.iter().rev().for_each(|call| self.write_call(call, &mut writer));
        // The plan keeps bindings with those of the first call last.
        let bindings = self.forest.calls.iter().filter_map(|call| call.kept);
        writer.book.duties.extend(bindings.map(Duty::Keep));
        if self.forest.calls.is_empty() {
            writer.book.duties.push(Duty::NeedAllInputs);
            writer.recipe.cost = 1;
        }
        Recipe {
            calls: calls..writer.book.calls.len() as u32,
            duties: duties..writer.book.duties.len() as u32,
            window: writer.window.len() as u32,
            ..writer.recipe
        }
    }

    fn write_call(&self, call: &Derivation, writer: &mut Writer<'_>) {
        let (Derivation { rule, swaps, .. }, program) = (*call, self.scene.program);
        let (spots, names) = (self.forest.ids_of(call), writer.book.names.len());
        spots.iter().chain([&call.consumer]).for_each(|&spot| writer.add_name(spot));
        match rule.declaration.cost {
            Some(cost) => writer.recipe.cost += u64::from(cost),
            None => writer.book.duties.push(Duty::Charge(writer.book.calls.len() as u32)),
        }
        let is_bound = call.kept.is_some();
        writer.book.calls.push(Invocation { rule, swaps, names: names as u32, is_bound });
        for &position in &rule.pattern.covered {
            let place = program.place(spots[position].def);
            if place != self.scene.root && program.at(place).effect != Effect::Pure {
                writer.book.duties.push(Duty::Absorb(writer.book.names[names + position]));
            }
        }
        for (source, _) in rule.needs().filter(|&(_, goal)| goal == Goal::VALUE) {
            match *source {
                Source::One(position) => writer.need(writer.book.names[names + position]),
                Source::Edges { position, ref slots, start } => {
                    let node = writer.book.names[names + position];
                    let class = program.at(program.place(spots[position].def)).class as usize;
                    let own = slots.iter().filter(|(owner, _)| owner.number() == class);
                    let duties = own.map(|&(_, slot)| Duty::NeedField { node, slot, start });
                    writer.book.duties.extend(duties);
                }
            }
        }
    }
}

struct Writer<'a> {
    book: &'a mut Book,
    window: &'a mut Vec<Def>,
    is_learnt: bool,
    recipe: Recipe,
    needs: usize,
}

impl Writer<'_> {
    fn add_name(&mut self, spot: Spot) {
        let name = spot.name.filter(|_| self.is_learnt).map(u32::from).unwrap_or_else(|| {
            self.window.push(spot.def);
            self.window.len() as u32 - 1
        });
        self.book.names.push(name);
    }

    fn need(&mut self, name: u32) {
        match self.recipe.needs.get_mut(self.needs) {
            Some(need) => *need = name,
            None => self.book.duties.push(Duty::Need(name)),
        }
        self.needs += 1;
    }
}
