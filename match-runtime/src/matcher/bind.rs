//! Matches one variant of one pattern at one node, and fills a slot for each position.

use super::subject::Subject;
use crate::rule::{NodeTest, RareTests, Rule, SPARE_SLOT, way};

/// So many that any `u8` is an index, which saves checking it.
pub(crate) const SLOTS: usize = SPARE_SLOT as usize + 1;

/// The value at each position.
pub(crate) type Slots<Value> = [Value; SLOTS];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Class,
    /// The node has no other order of its inputs.
    NoSwap,
    ListTooShort,
    ListTooLong,
    Hole,
    Fields,
    NotTheSame,
    /// An inner node of a grouping differs from its parent in its class or data.
    OtherData,
}

/// Where a variant stopped matching.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mismatch<Value> {
    pub position: u8,
    /// The value at the position, or at its parent if there is none.
    pub value: Value,
    pub reason: Reason,
}

/// A rule and the graph to match it in.
#[derive(Clone, Copy)]
pub(crate) struct Matcher<'a, S> {
    pub subject: S,
    pub rule: &'a Rule,
}

impl<S: Subject> Matcher<'_, S> {
    /// Matches the variant `swaps` of the rule's `tests` at the value in the first slot, whose class
    /// is known to fit. Calls `on_inner` with each other value that passes a test.
    #[inline(always)]
    pub fn bind(
        self,
        tests: &[NodeTest],
        swaps: u64,
        slots: &mut Slots<S::Value>,
        mut on_inner: impl FnMut(S::Value),
    ) -> Result<(), Mismatch<S::Value>> {
        let Some((root, inner)) = tests.split_first() else { return Ok(()) };
        if root.rare.is_none() && swaps & root.swap == 0 {
            fill(root, self.subject.outline(slots[0]).1, false, slots);
        } else {
            self.pass(root, swaps, slots)?;
        }
        for test in inner {
            self.pass(test, swaps, slots)?;
            on_inner(slots[usize::from(test.slot)]);
        }
        Ok(())
    }

    #[inline(always)]
    fn pass(
        self,
        test: &NodeTest,
        swaps: u64,
        slots: &mut Slots<S::Value>,
    ) -> Result<(), Mismatch<S::Value>> {
        let is_swapped = swaps & test.swap != 0;
        match &test.rare {
            None => self.enter(test, slots[usize::from(test.slot)], is_swapped, slots),
            Some(rare) => self.pass_rare(test, rare, is_swapped, slots),
        }
    }

    #[inline(never)]
    fn pass_rare(
        self,
        test: &NodeTest,
        rare: &RareTests,
        is_swapped: bool,
        slots: &mut Slots<S::Value>,
    ) -> Result<(), Mismatch<S::Value>> {
        self.test_node(test, is_swapped, slots)?;
        self.test_repeats(rare, slots)
    }

    /// Tests a node's class, and fills the slots of its first two inputs.
    #[inline(always)]
    fn enter(
        &self,
        test: &NodeTest,
        node: S::Value,
        is_swapped: bool,
        slots: &mut Slots<S::Value>,
    ) -> Result<(), Mismatch<S::Value>> {
        let (class, [first, second]) = self.subject.outline(node);
        let ways = test.ways(class);
        let mismatch = |reason| Err(Mismatch { position: test.slot, value: node, reason });
        if ways == 0 {
            return mismatch(Reason::Class);
        }
        if is_swapped {
            let commutes = ways & way::COMMUTED != 0 && first != second;
            let mirrors = || ways & way::MIRRORED != 0 && self.subject.has_mirror(node);
            if !commutes && !mirrors() {
                return mismatch(Reason::NoSwap);
            }
        }
        fill(test, [first, second], is_swapped, slots);
        Ok(())
    }

    /// All of a test that depends on its node alone.
    #[inline]
    pub(super) fn test_node(
        &self,
        test: &NodeTest,
        is_swapped: bool,
        slots: &mut Slots<S::Value>,
    ) -> Result<(), Mismatch<S::Value>> {
        let (subject, value) = (&self.subject, slots[usize::from(test.slot)]);
        let Some(rare) = &test.rare else { return self.enter(test, value, is_swapped, slots) };
        let mismatch = |position, reason| Mismatch { position, value, reason };
        let node = self.node_of(test, value).ok_or(mismatch(test.slot, Reason::Class))?;
        self.enter(test, node, is_swapped, slots)?;
        if rare.ends.iter().any(|&end| subject.elements(node, end).any(|element| element.is_some()))
        {
            return Err(mismatch(test.slot, Reason::ListTooLong));
        }
        if rare.fields.is_some_and(|address| !subject.fields(self.rule, address, node, is_swapped))
        {
            return Err(mismatch(test.slot, Reason::Fields));
        }
        for &(slot, edge, may_be_hole) in &rare.elements {
            slots[usize::from(slot)] = match subject.elements(node, edge).next() {
                Some(Some(element)) => element,
                Some(None) if may_be_hole => value,
                Some(None) => return Err(mismatch(slot, Reason::Hole)),
                None => return Err(mismatch(slot, Reason::ListTooShort)),
            };
        }
        Ok(())
    }

    /// The node whose result is `value`, if that is the result which `test` asks for.
    #[inline]
    pub(super) fn node_of(&self, test: &NodeTest, value: S::Value) -> Option<S::Value> {
        if test.result() == 0 { Some(value) } else { self.subject.producer(value, test.result()) }
    }

    #[inline]
    pub(super) fn test_repeats(
        &self,
        rare: &RareTests,
        slots: &Slots<S::Value>,
    ) -> Result<(), Mismatch<S::Value>> {
        rare.repeats.iter().try_for_each(|&(first, position)| {
            let (first, value) = (slots[usize::from(first)], slots[usize::from(position)]);
            let is_same = self.subject.is_same(first, value);
            is_same.then_some(()).ok_or(Mismatch { position, value, reason: Reason::NotTheSame })
        })?;
        if rare.siblings.is_empty() && rare.regrouped.is_empty() {
            return Ok(());
        }
        self.test_relatives(rare, slots)
    }

    #[inline(never)]
    fn test_relatives(
        &self,
        rare: &RareTests,
        slots: &Slots<S::Value>,
    ) -> Result<(), Mismatch<S::Value>> {
        let value = |slot: u8| slots[usize::from(slot)];
        let mismatch =
            |position, reason| Err(Mismatch { position, value: value(position), reason });
        for &results in &rare.siblings {
            let nodes = results.map(|(slot, result)| match result {
                0 => Some(value(slot)),
                _ => self.subject.producer(value(slot), result),
            });
            if !matches!(nodes, [Some(first), Some(second)] if self.subject.is_same(first, second))
            {
                return mismatch(results[1].0, Reason::NotTheSame);
            }
        }
        let differs =
            |&&(slot, parent): &&(u8, u8)| !self.subject.has_same_data(value(slot), value(parent));
        rare.regrouped
            .iter()
            .find(differs)
            .map_or(Ok(()), |&(slot, _)| mismatch(slot, Reason::OtherData))
    }
}

#[inline(always)]
fn fill<Value>(
    test: &NodeTest,
    [first, second]: [Value; 2],
    is_swapped: bool,
    slots: &mut Slots<Value>,
) {
    slots[usize::from(test.fills[usize::from(is_swapped)])] = first;
    slots[usize::from(test.fills[usize::from(!is_swapped)])] = second;
}
