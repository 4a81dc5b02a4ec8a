//! Narrows all rules down to the variants that may match at a node.
//!
//! # Contract
//!
//! [`Index::candidates`] lists, in the rule set's order, every variant for a goal that matches at a
//! node and may be safe there. It may list others too.
//!
//! The variants for one goal and root class get consecutive bits. A *probe* is a node beneath the
//! root: one of its first two inputs, or one of theirs. For each probe and class there is a bit set
//! of the variants that accept such a node there, and the candidates are the `&` of those sets.

use crate::node::NodeClass;
use crate::rule::{Goal, NodeTest, Rule, way};
use crate::safety::can_copy;

const PROBES: usize = 6;

/// In a shorter list, reading the inputs' inputs costs more than the candidates that it saves.
const LONG_LIST: usize = 16;

/// One order of the inputs of one rule's pattern, or all orders of a wide one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variant {
    pub rule: &'static Rule,
    pub swaps: u64,
}

/// The variants for one goal and one key.
#[derive(Clone, Copy, Debug, Default)]
struct List {
    first_word: u32,
    /// Only a long list has any.
    more_words: u32,
    is_long: bool,
    /// Its bits in the first word.
    bits: u64,
}

/// A *key* is twice the number of a node's class, plus 1 if the node is kept.
#[derive(Debug)]
pub(crate) struct Index {
    pub rules: &'static [Rule],
    /// By bit.
    variants: Vec<Variant>,
    /// By goal, then by key.
    lists: Vec<List>,
    /// By key, then by word, then by probe.
    accepted: Vec<[u64; PROBES]>,
    /// By word: the variants that take operands, and so may beat one that comes before them.
    with_operands: Vec<u64>,
    words: usize,
    /// No rule names a class with this number or a higher one.
    pub classes: u32,
}

/// The candidates that are left. It borrows nothing, so the graph may change in between.
pub(crate) struct Candidates {
    word: usize,
    last_word: usize,
    bits: u64,
    /// Where the words of each probe's key start.
    rows: [usize; PROBES],
    only_with_operands: bool,
}

impl Index {
    pub fn new(rules: &'static [Rule], goals: usize) -> Self {
        let mut classes: Vec<Option<&NodeClass>> = vec![None];
        let matched = rules.iter().flat_map(|rule| &rule.pattern.steps).flat_map(|s| &s.classes);
        for &class in matched.chain(rules.iter().flat_map(|rule| &rule.consumers)) {
            classes.resize(classes.len().max(class.number() + 1), None);
            classes[class.number()] = Some(class);
        }
        let (mut bits, mut lists) = (Vec::new(), Vec::new());
        for goal in 0..goals {
            let by_class = by_root_class(rules, Goal(goal as u8), classes.len());
            let conversions = add_list(&mut bits, &by_class[0]);
            for (variants, class) in by_class.iter().zip(&classes) {
                let is_own = variants.len() > by_class[0].len();
                let list = if is_own { add_list(&mut bits, variants) } else { conversions };
                let is_barred = |variant: &Variant| {
                    !variant.rule.is_conversion()
                        && class.is_some_and(|class| {
                            !can_copy(class.flags(), variant.rule.declaration.duplicate)
                        })
                };
                let barred =
                    mask(variants.iter().map(is_barred)) << (list.bits.trailing_zeros() % 64);
                lists.extend([list, List { bits: list.bits & !barred, ..list }]);
            }
        }
        let words: Vec<_> = bits.chunks(64).collect();
        let mut accepted = vec![[0; PROBES]; 2 * classes.len() * words.len()];
        for (word, variants) in words.iter().enumerate() {
            for (key, probes) in accepted_in(variants, &classes).into_iter().enumerate() {
                accepted[key * words.len() + word] = probes;
            }
        }
        let has_operands = |bit: &Option<Variant>| bit.is_some_and(|it| it.rule.has_operands);
        let unused = Variant { rule: &rules[0], swaps: 0 };
        Self {
            rules,
            variants: bits.iter().map(|bit| bit.unwrap_or(unused)).collect(),
            lists,
            accepted,
            with_operands: words.iter().map(|word| mask(word.iter().map(has_operands))).collect(),
            words: words.len(),
            classes: classes.len() as u32,
        }
    }

    #[inline]
    pub fn variant(&self, number: u32) -> &Variant {
        &self.variants[number as usize]
    }

    /// The numbers of the variants of `rule`, in order, whether or not they could match.
    pub fn variants_of(&self, rule: &Rule) -> Vec<u32> {
        let numbered = (0..).zip(&self.variants).filter(|(_, it)| it.rule.index == rule.index);
        let mut numbers: Vec<u32> = numbered.map(|(number, _)| number).collect();
        numbers.sort_by_key(|&number| self.variant(number).swaps);
        numbers.dedup_by_key(|number| self.variant(*number).swaps);
        numbers
    }

    /// `root` is the key and the first two edges of the root, and `probe` gives those of an input.
    #[inline(always)]
    pub fn candidates<Value: Copy>(
        &self,
        goal: Goal,
        (key, [x, y]): (usize, [Value; 2]),
        probe: impl Fn(Value) -> (usize, [Value; 2]),
    ) -> Candidates {
        let list = self.lists[2 * self.classes as usize * goal.index() + key];
        let word = list.first_word as usize;
        let mut found = Candidates {
            word,
            last_word: word + list.more_words as usize,
            bits: list.bits,
            rows: [0; PROBES],
            only_with_operands: false,
        };
        if list.bits == 0 && !list.is_long {
            return found;
        }
        let row = |value| probe(value).0 * self.words;
        if list.is_long {
            let ([a, b], [c, d]) = (probe(x).1, probe(y).1);
            found.rows = [row(x), row(y), row(a), row(b), row(c), row(d)];
            found.bits &= self.accepted_by_all(&found);
        } else {
            found.bits &= self.accepted[row(x) + word][0] & self.accepted[row(y) + word][1];
        }
        found
    }

    #[inline]
    fn accepted_by_all(&self, candidates: &Candidates) -> u64 {
        let rows = candidates.rows.iter().enumerate();
        rows.fold(u64::MAX, |bits, (probe, row)| bits & self.accepted[row + candidates.word][probe])
    }
}

impl Candidates {
    /// The number of the next variant.
    #[inline(always)]
    pub fn next(&mut self, index: &Index) -> Option<u32> {
        while self.bits == 0 {
            if self.word == self.last_word {
                return None;
            }
            self.word += 1;
            let wanted = if self.only_with_operands { index.with_operands[self.word] } else { !0 };
            self.bits = if wanted == 0 { 0 } else { wanted & index.accepted_by_all(self) };
        }
        let bit = self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(self.word as u32 * 64 + bit)
    }

    /// Leaves out those that cannot be preferred to one that came before.
    #[inline]
    pub fn keep_those_with_operands(&mut self, index: &Index) {
        self.only_with_operands = true;
        self.bits &= index.with_operands[self.word];
    }
}

/// The variants for `goal` by the number of their root's class. Conversions are in every list.
fn by_root_class(rules: &'static [Rule], goal: Goal, classes: usize) -> Vec<Vec<Variant>> {
    let mut lists = vec![Vec::new(); classes];
    for rule in rules.iter().filter(|rule| rule.goal == goal) {
        let count = if rule.pattern.is_wide() { 1 } else { 1 << rule.pattern.swaps };
        let variants = (0..count).map(|swaps| Variant { rule, swaps });
        match rule.pattern.tests.first() {
            Some(root) if root.result() == 0 => {
                for class in rule.pattern.steps[0].classes.iter().map(|class| class.number()) {
                    let fits = |variant: &Variant| accepts(root, variant.swaps, class);
                    lists[class].extend(variants.clone().filter(fits));
                }
            }
            // A further result has no class.
            _ => lists.iter_mut().for_each(|list| list.extend(variants.clone())),
        }
    }
    lists
}

/// A list shares a word only if it fits into that. `None` fills the gaps.
fn add_list(bits: &mut Vec<Option<Variant>>, variants: &[Variant]) -> List {
    let finish_word = |bits: &mut Vec<_>| bits.resize(bits.len().next_multiple_of(64), None);
    if bits.len() % 64 + variants.len() > 64 {
        finish_word(bits);
    }
    let start = bits.len();
    bits.extend(variants.iter().copied().map(Some));
    if variants.len() > 64 {
        finish_word(bits);
    }
    List {
        first_word: (start / 64) as u32,
        more_words: (variants.len().saturating_sub(1) / 64) as u32,
        is_long: variants.len() > LONG_LIST,
        bits: mask(variants.iter().map(|_| true)) << (start % 64),
    }
}

/// The bit sets of one word, by key.
fn accepted_in(word: &[Option<Variant>], classes: &[Option<&NodeClass>]) -> Vec<[u64; PROBES]> {
    let mut by_key = vec![[0; PROBES]; 2 * classes.len()];
    let mut untested = [0; PROBES];
    for (bit, variant) in word.iter().enumerate() {
        let Some(Variant { rule, swaps }) = *variant else { continue };
        let root = rule.pattern.tests.first().filter(|_| !rule.pattern.is_wide());
        let beneath = |parent: Option<&NodeTest>, input: usize| {
            let parent = parent.filter(|parent| parent.result() == 0)?;
            let slot = parent.fills[input ^ usize::from(swaps & parent.swap != 0)];
            rule.pattern.tests.iter().find(|test| test.slot == slot && test.result() == 0)
        };
        let (x, y) = (beneath(root, 0), beneath(root, 1));
        let probes = [x, y, beneath(x, 0), beneath(x, 1), beneath(y, 0), beneath(y, 1)];
        for (probe, test) in probes.into_iter().enumerate() {
            let Some(test) = test else {
                untested[probe] |= 1 << bit;
                continue;
            };
            let step = &rule.pattern.steps[usize::from(test.slot)];
            for class in &step.classes {
                let accepted = u64::from(accepts(test, swaps, class.number())) << bit;
                by_key[2 * class.number()][probe] |= accepted;
                by_key[2 * class.number() + 1][probe] |= accepted
                    * u64::from(
                        !step.covers() || can_copy(class.flags(), rule.declaration.duplicate),
                    );
            }
        }
    }
    by_key.iter().map(|probes| std::array::from_fn(|i| probes[i] | untested[i])).collect()
}

fn accepts(test: &NodeTest, swaps: u64, class: usize) -> bool {
    let wanted = if swaps & test.swap == 0 { way::AS_WRITTEN } else { !way::AS_WRITTEN };
    test.ways(class as u32) & wanted != 0
}

/// The first 64 of `bits`, as a word.
fn mask(bits: impl Iterator<Item = bool>) -> u64 {
    (0..64).zip(bits).map(|(place, bit)| u64::from(bit) << place).sum()
}
