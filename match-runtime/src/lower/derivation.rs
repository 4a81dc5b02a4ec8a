//! A derivation is a matched rule with a derivation for each operand. This holds those of one root.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::scene::Spot;
use crate::matcher::{FitMemo, Mismatch};
use crate::program::{Def, Place, Program};
use crate::rule::{Goal, Input, Rule};
use crate::safety::{Covering, Footprint, Hazard, Standing, can_copy};

/// Why a rule does not apply.
#[derive(Clone, Copy, Debug)]
pub(super) enum Refusal {
    Mismatch(Mismatch<Spot>),
    TooManyOrders,
    TooManyConversions,
    TooLarge,
    TooFewResults,
    TooDeep,
    Consumer,
    Guard,
    /// The IR did not give the guard a node that it names.
    Unreadable,
    Fold(Place, Hazard),
    /// No rule builds this operand of this value.
    Operand(Goal, Def),
    /// A conversion would come back to a type that it started from.
    Cycle,
}

/// What a derivation is wanted for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Request {
    pub goal: Goal,
    pub id: Spot,
    /// The covered node whose edge leads to `id`, or `None` if `id` is the outermost root.
    pub from: Option<Standing>,
    /// That node, or the outermost root.
    pub consumer: Spot,
    /// How many operands lie above this one.
    pub depth: u8,
    /// The goals of the conversions that led here on the same value, as bits.
    pub visited: u128,
    /// How many results are needed.
    pub results: u32,
    /// The part of the price of what lies beneath that this match pays.
    pub share: f64,
}

impl Request {
    #[inline]
    pub fn root(id: Spot, results: u32) -> Self {
        Self {
            goal: Goal::VALUE,
            id,
            from: None,
            consumer: id,
            depth: 0,
            visited: 1,
            results,
            share: 1.0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Derivation {
    pub rule: &'static Rule,
    pub swaps: u64,
    /// Where its positions start in `Forest::ids`.
    pub ids: u32,
    /// Its range in `Forest::inputs`.
    pub inputs: (u32, u32),
    /// The node that consumes it, if it is an operand.
    pub consumer: Spot,
    /// The index of its guard's bindings, if the guard kept any.
    pub kept: Option<u32>,
    /// How many nodes it covers, with its operands.
    pub covered: u32,
    /// Its price, with its operands, when the strategy asks for one.
    pub price: f64,
    /// Whether only its footprint can tell if it is safe.
    pub is_unsure: bool,
}

/// Identifies a nested request by the edge that it follows.
pub(super) type MemoKey = (Standing, Goal, u8, crate::rule::Edge, u64);

/// The buffers that hold every derivation tried for one root.
#[derive(Debug, Default)]
pub(super) struct Forest {
    pub ids: Vec<Spot>,
    /// Parallel to `ids`, and valid at covered positions.
    pub standings: Vec<Standing>,
    pub inputs: Vec<(Input<Spot>, Option<Derivation>)>,
    /// Without this, operands that nest would be derived exponentially often.
    pub memo: FxHashMap<MemoKey, (Spot, Option<Derivation>)>,
    /// Each node that a rule, by its index, may not cover within the variant being tried.
    pub banned: FxHashMap<(Place, usize), Hazard>,
    /// Whether it may cover no node with several uses, since banning them one by one takes too long.
    pub bans_unsure: bool,
    pub fits: FitMemo,
    /// The values of a match whose guard or cost is running.
    pub defs: Vec<Def>,
    /// The chosen derivation and its operands, from the last call to the first.
    pub calls: Vec<Derivation>,
    pub spent_bindings: FxHashMap<u32, ()>,
    footprint: Footprint,
}

/// Clearing a map takes as long as it is large, so one that an outlier has grown is shrunk.
#[inline]
pub(super) fn empty<K: Eq + Hash, V>(map: &mut FxHashMap<K, V>) {
    let used = map.len();
    map.clear();
    if used > 0 && map.capacity() > 16 * used.max(64) {
        map.shrink_to(used);
    }
}

impl Forest {
    #[inline]
    pub fn clear(&mut self) {
        self.ids.clear();
        self.standings.clear();
        self.inputs.clear();
        empty(&mut self.memo);
        self.calls.clear();
        empty(&mut self.spent_bindings);
    }

    #[inline]
    pub fn ids_of(&self, derivation: &Derivation) -> &[Spot] {
        &self.ids[derivation.ids as usize..][..derivation.rule.pattern.steps.len()]
    }

    #[inline]
    pub fn inputs_of(&self, derivation: &Derivation) -> &[(Input<Spot>, Option<Derivation>)] {
        &self.inputs[derivation.inputs.0 as usize..derivation.inputs.1 as usize]
    }

    /// Bans each node that the whole of `derivation` may not cover. Returns whether there is any.
    pub fn ban_unsafe<Id: Copy + Eq>(
        &mut self,
        program: &Program<Id>,
        root: Place,
        derivation: &Derivation,
    ) -> bool {
        let mut footprint = std::mem::take(&mut self.footprint);
        footprint.clear();
        self.trace(program, derivation, &mut footprint);
        let before = self.banned.len();
        footprint.judge(program, root, |covering, hazard| {
            self.banned.insert((covering.place, covering.rule), hazard);
        });
        self.footprint = footprint;
        self.banned.len() > before
    }

    /// Adds what `derivation` covers beneath its own root, and what it takes.
    fn trace<Id: Copy + Eq>(
        &self,
        program: &Program<Id>,
        derivation: &Derivation,
        footprint: &mut Footprint,
    ) {
        let Derivation { rule, swaps, .. } = *derivation;
        let place_at = |position: usize| self.standings[derivation.ids as usize + position].place;
        let cover = |footprint: &mut Footprint, place, (parent, edge), rule: &Rule, runs| {
            let can_copy = can_copy(program.at(place), rule.declaration.duplicate);
            footprint.coverings.push(Covering {
                place,
                parent,
                edge,
                rule: rule.index,
                can_copy,
                runs,
            });
        };
        let edge_to = |position: usize| {
            let step = &rule.pattern.steps[position];
            (place_at(step.parent), step.edge_in(swaps))
        };
        for &position in
            rule.pattern.covered.iter().filter(|&&p| p > 0 && !rule.pattern.steps[p].is_echo)
        {
            for alias in rule.pattern.aliases(position) {
                cover(footprint, place_at(position), edge_to(alias), rule, alias == position);
            }
        }
        for (input, operand) in self.inputs_of(derivation) {
            let Some(operand) = operand else {
                footprint.taken.push(program.place(input.id.def));
                continue;
            };
            self.trace(program, operand, footprint);
            let position = usize::from(input.position);
            match (self.covering_root(operand), input.edge) {
                (Some((place, inner)), Some(edge)) => {
                    cover(footprint, place, (place_at(position), edge), inner, true)
                }
                // A conversion's consumer adds the edge.
                (Some((place, inner)), None) if position > 0 => {
                    for alias in rule.pattern.aliases(position) {
                        cover(footprint, place, edge_to(alias), inner, alias == position);
                    }
                }
                _ => {}
            }
        }
    }

    /// The operand's own node and the rule that covers it, seen through conversions.
    fn covering_root<'a>(
        &'a self,
        mut derivation: &'a Derivation,
    ) -> Option<(Place, &'static Rule)> {
        while derivation.rule.is_conversion() {
            derivation = self.inputs_of(derivation).first()?.1.as_ref()?;
        }
        Some((self.standings[derivation.ids as usize].place, derivation.rule))
    }
}
