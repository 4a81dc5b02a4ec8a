//! Gives each variant its bit, and fills the bit sets.

use super::{Index, List, PROBES, Sets};
use crate::facts::flag;
use crate::matcher::Variant;
use crate::node::NodeClass;
use crate::rule::{Goal, NodeTest, Rule, way};
use crate::safety::can_copy;

/// In a shorter list, reading the inputs' inputs costs more than the candidates that it saves.
const LONG_LIST: usize = 16;

/// By number, the classes that the rules name.
type Classes = [Option<&'static NodeClass>];

impl Index {
    pub fn new(rules: &'static [Rule], goals: usize) -> Self {
        let mut classes = vec![None];
        let matched = rules.iter().flat_map(|rule| &rule.pattern.steps).flat_map(|s| &s.classes);
        for &class in matched.chain(rules.iter().flat_map(|rule| &rule.consumers)) {
            classes.resize(classes.len().max(class.number() + 1), None);
            classes[class.number()] = Some(class);
        }
        let inner =
            |rule: &'static Rule| &rule.pattern.steps[usize::from(rule.goal == Goal::VALUE)..];
        let mut folded = rules.iter().flat_map(inner).flat_map(|step| &step.classes);
        let mut index = Self {
            rules,
            variants: Vec::new(),
            lists: Vec::new(),
            sets: Vec::new(),
            with_operands: Vec::new(),
            words: 0,
            classes: classes.len() as u32,
            folds_writes: folded.any(|class| class.flags() & flag::WRITES != 0),
        };
        (0..goals).for_each(|goal| index.add_goal(Goal(goal as u8), &classes));
        index.words = index.variants.len().div_ceil(64);
        index.sets = vec![Sets::default(); 2 * classes.len() * index.words];
        (0..index.words).for_each(|word| index.fill_sets(word, &classes));
        index
    }

    fn add_goal(&mut self, goal: Goal, classes: &Classes) {
        let by_class = by_root_class(self.rules, goal, classes.len());
        let conversions = self.add_list(&by_class[0]);
        for (variants, class) in by_class.iter().zip(classes) {
            let is_own = variants.len() > by_class[0].len();
            let list = if is_own { self.add_list(variants) } else { conversions };
            let is_barred = |variant: &Variant| {
                let duplicate = variant.rule.declaration.duplicate;
                variant.rule.pattern.steps[0].covers()
                    && class.is_some_and(|it| !can_copy(it.flags(), duplicate))
            };
            let barred = mask(variants.iter().map(is_barred)) << (list.bits.trailing_zeros() % 64);
            for bits in [list.bits, list.bits & !barred] {
                let only =
                    bits.is_power_of_two().then(|| 64 * list.first_word + bits.trailing_zeros());
                let is_leaf = only.is_some_and(|number| self.variant(number).is_leaf());
                self.lists.push(List {
                    bits,
                    only: only.filter(|_| !list.has_probes || is_leaf),
                    is_leaf,
                    ..list
                });
            }
        }
    }

    /// A long list has words of its own, and a short one lies within a word.
    fn add_list(&mut self, variants: &[Variant]) -> List {
        let Some(&first) = variants.first() else { return List::default() };
        let (all, is_long) = (&mut self.variants, variants.len() > LONG_LIST);
        let gap = Variant { number: u32::MAX, ..first };
        if is_long || all.len() % 64 + variants.len() > 64 {
            all.resize(all.len().next_multiple_of(64), gap);
        }
        let start = all.len();
        all.extend(
            variants.iter().zip(start as u32..).map(|(&it, number)| Variant { number, ..it }),
        );
        let list = List { first_word: (start / 64) as u32, ..List::default() };
        if is_long {
            all.resize(all.len().next_multiple_of(64), gap);
            return List { words: variants.len().div_ceil(64) as u32, ..list };
        }
        let has_probes = variants.iter().any(|variant| variant.tests.len() > 1);
        List { bits: ((1 << variants.len()) - 1) << (start % 64), has_probes, ..list }
    }

    fn fill_sets(&mut self, word: usize, classes: &Classes) {
        let mut by_key = vec![Sets::default(); 2 * classes.len()];
        let (mut everywhere, mut with_operands) = (Sets::default(), 0);
        let variants = self.variants[64 * word..].iter().take(64);
        for variant in variants.filter(|variant| variant.number != u32::MAX) {
            let (rule, bit) = (variant.rule, 1 << (variant.number % 64));
            for (probe, test) in probes(variant).into_iter().enumerate() {
                let tested = test.map(|test| &rule.pattern.steps[usize::from(test.slot)].classes);
                everywhere.accepted[probe] |= if test.is_none() { bit } else { 0 };
                for class in tested.into_iter().flatten() {
                    let is_accepted = test.is_some_and(|test| accepts(test, variant, class));
                    let looks =
                        test.is_some_and(|it| !rule.pattern.steps[usize::from(it.slot)].covers());
                    let can_copy = looks
                        || rule.placing.is_some()
                        || can_copy(class.flags(), rule.declaration.duplicate);
                    let keys = &mut by_key[2 * class.number()..][..1 + usize::from(can_copy)];
                    keys.iter_mut()
                        .for_each(|it| it.accepted[probe] |= bit * u64::from(is_accepted));
                }
            }
            with_operands |= bit * u64::from(rule.has_operands);
            for need in &rule.operands {
                let is_at = |&input: &usize| {
                    input_slot(variant, root(variant), input) == Some(need.position)
                };
                match (0..2).find(is_at).filter(|_| !variant.has_other_operands) {
                    Some(input) => {
                        let grows = |&(key, _): &(usize, _)| !self.list(need.goal, key).is_leaf;
                        let keys = by_key.iter_mut().enumerate().filter(grows);
                        keys.for_each(|(_, sets)| sets.growing[input] |= bit);
                    }
                    None => everywhere.growing[0] |= bit,
                }
            }
        }
        self.with_operands.push(with_operands);
        for (key, own) in by_key.iter().enumerate() {
            self.sets[key * self.words + word] = Sets {
                accepted: std::array::from_fn(|it| own.accepted[it] | everywhere.accepted[it]),
                growing: std::array::from_fn(|it| own.growing[it] | everywhere.growing[it]),
            };
        }
    }
}

/// The variants for `goal` by the number of their root's class. Conversions are in every list.
fn by_root_class(rules: &'static [Rule], goal: Goal, classes: usize) -> Vec<Vec<Variant>> {
    let mut lists = vec![Vec::new(); classes];
    for rule in rules.iter().filter(|rule| rule.goal == goal) {
        let variants = Variant::all(rule);
        match rule.pattern.tests.first() {
            Some(root) if root.result() == 0 => {
                for class in &rule.pattern.steps[0].classes {
                    let fits = |variant: &Variant| accepts(root, variant, class);
                    lists[class.number()].extend(variants.clone().filter(fits));
                }
            }
            // A further result has no class.
            _ => lists.iter_mut().for_each(|list| list.extend(variants.clone())),
        }
    }
    lists
}

/// The root's test, if the variant says which input is where.
fn root(variant: &Variant) -> Option<&'static NodeTest> {
    variant.tests.first().filter(|test| !variant.rule.pattern.is_wide() && test.result() == 0)
}

/// The slot that one of the first two edges of a node fills.
fn input_slot(variant: &Variant, node: Option<&NodeTest>, input: usize) -> Option<u8> {
    node.map(|test| test.fills[input ^ usize::from(variant.swaps & test.swap != 0)])
}

/// The test at each probe.
fn probes(variant: &Variant) -> [Option<&'static NodeTest>; PROBES] {
    let beneath = |parent, input| {
        let slot = input_slot(variant, parent, input)?;
        variant.tests.iter().find(|test| test.slot == slot && test.result() == 0)
    };
    let (x, y) = (beneath(root(variant), 0), beneath(root(variant), 1));
    [x, y, beneath(x, 0), beneath(x, 1), beneath(y, 0), beneath(y, 1)]
}

fn accepts(test: &NodeTest, variant: &Variant, class: &NodeClass) -> bool {
    let wanted = if variant.swaps & test.swap == 0 { way::AS_WRITTEN } else { !way::AS_WRITTEN };
    test.ways(class.number() as u32) & wanted != 0
}

/// The first 64 of `bits`, as a word.
fn mask(bits: impl Iterator<Item = bool>) -> u64 {
    (0..64).zip(bits).map(|(place, bit)| u64::from(bit) << place).sum()
}
