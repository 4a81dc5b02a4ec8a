//! Enumerates the variants of one pattern that match at one node, by backtracking.

use rustc_hash::FxHashMap;

use crate::ir::Ir;
use crate::node::Node;
use crate::rule::{Pattern, Step};

/// How many orders of one pattern are tried at one node before the rule is given up there.
pub(crate) const MAX_ORDERS: u32 = 1 << 16;

/// Whether a subpattern fits a node in some order, by position and node index.
pub(crate) type FitMemo = FxHashMap<(usize, usize), bool>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Class,
    ListTooShort,
    ListTooLong,
    Fields,
    NotTheSame,
}

/// Where a variant stopped matching.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mismatch<Id> {
    pub position: usize,
    /// The value at the position, or at its parent if there is none.
    pub id: Id,
    pub reason: Reason,
}

/// A pattern and the graph to match it in.
pub(crate) struct Attempt<'a, I: Ir, Fields> {
    pub graph: &'a I,
    pub pattern: &'a Pattern,
    /// Tests the field patterns of a position on a node, which may be swapped.
    pub fields: Fields,
    /// Tests a name that is used twice.
    pub is_same: &'a dyn Fn(I::Id, I::Id) -> bool,
}

/// The state of an enumeration. Variants come in ascending order of `swaps`.
pub(crate) struct Variants<Id> {
    pub swaps: u64,
    /// The swap bits that are clear and could be set.
    untried: u64,
    orders: u32,
    /// The mismatch of the variant that got furthest.
    pub furthest: Option<Mismatch<Id>>,
}

impl<Id: Copy + Eq> Variants<Id> {
    #[inline]
    pub fn new() -> Self {
        Self { swaps: 0, untried: 0, orders: 0, furthest: None }
    }

    pub fn gave_up(&self) -> bool {
        self.orders > MAX_ORDERS
    }

    /// Fills `ids`, whose first element is the root, with the next variant that matches.
    #[inline]
    pub fn advance<I: Ir<Id = Id>>(
        &mut self,
        attempt: &Attempt<'_, I, impl Fn(usize, Id, bool) -> bool>,
        ids: &mut [Id],
        memo: &mut FitMemo,
    ) -> bool {
        let pattern = attempt.pattern;
        if self.orders == 0 && pattern.is_wide() {
            memo.clear();
        }
        'orders: while let Some(start) = self.next_order(pattern) {
            for position in start..pattern.steps.len() {
                if let Err(mismatch) = self.bind(attempt, position, ids, memo) {
                    if self.furthest.is_none_or(|furthest| furthest.position < position) {
                        self.furthest = Some(mismatch);
                    }
                    continue 'orders;
                }
            }
            return true;
        }
        false
    }

    /// Takes the latest untried swap, and returns the position to go on from.
    #[inline]
    fn next_order(&mut self, pattern: &Pattern) -> Option<usize> {
        if self.orders == 0 {
            self.orders = 1;
            return Some(0);
        }
        let position = *pattern.swap_positions.get(self.untried.trailing_zeros() as usize)?;
        let bit = pattern.steps[position].swap;
        self.untried &= !bit;
        self.swaps = self.swaps & !(bit - 1) | bit;
        self.orders += 1;
        (!self.gave_up()).then_some(position)
    }

    #[inline]
    fn bind<I: Ir<Id = Id>>(
        &mut self,
        attempt: &Attempt<'_, I, impl Fn(usize, Id, bool) -> bool>,
        position: usize,
        ids: &mut [Id],
        memo: &mut FitMemo,
    ) -> Result<(), Mismatch<Id>> {
        let Attempt { graph, pattern, .. } = *attempt;
        let step = &pattern.steps[position];
        let mismatch = |id, reason| Mismatch { position, id, reason };
        if position > 0 {
            let parent = ids[step.parent];
            let id = pattern.follow(graph, position, parent, self.swaps);
            ids[position] = id.ok_or(mismatch(parent, Reason::ListTooShort))?;
        }
        let id = ids[position];
        if step.position.same_as.is_some_and(|first| {
            let first = ids[usize::from(first)];
            !(attempt.is_same)(first, id) && !graph.is_same(first, id)
        }) {
            return Err(mismatch(id, Reason::NotTheSame));
        }
        if !step.is_typed() {
            return Ok(());
        }
        let shape = match shape(graph, step, id) {
            Ok(_) if pattern.is_wide() && position > 0 && !attempt.fits(position, id, memo) => {
                Err(attempt.first_misfit(position, id, memo))
            }
            other => other.map_err(|reason| mismatch(id, reason)),
        };
        // Reordering this position's elder siblings cannot cure its shape.
        let (node, can_swap) = shape.inspect_err(|_| self.untried &= !step.sibling_swaps)?;
        let swapped = self.swaps & step.swap != 0;
        if can_swap && !swapped {
            self.untried |= step.swap;
        }
        if !step.position.fields.is_empty() && !(attempt.fields)(position, node, swapped) {
            return Err(mismatch(id, Reason::Fields));
        }
        Ok(())
    }
}

/// Tests class and list lengths. Gives the node, and whether swapping it makes another variant.
#[inline]
fn shape<I: Ir>(graph: &I, step: &Step, id: I::Id) -> Result<(I::Id, bool), Reason> {
    let node_id = step.node_id(graph, id).ok_or(Reason::Class)?;
    let node = graph.node(node_id).ok_or(Reason::Class)?;
    let class = node.class();
    if !step.accepts(class) {
        return Err(Reason::Class);
    }
    if step.ends.iter().any(|end| node.edge(end.slot as usize, end.index as usize).is_some()) {
        return Err(Reason::ListTooLong);
    }
    let can_swap = step.swap != 0
        && if class.is_commutative() {
            step.position.asymmetric && node.edge(0, 0) != node.edge(1, 0)
        } else {
            class.is_mirrored() && node.has_mirror()
        };
    Ok((node_id, can_swap))
}

impl<I: Ir, Fields: Fn(usize, I::Id, bool) -> bool> Attempt<'_, I, Fields> {
    /// Whether the subpattern matches in some order, repeated names aside.
    ///
    /// Looking ahead with this keeps a wide pattern from trying orders that cannot match.
    fn fits(&self, position: usize, id: I::Id, memo: &mut FitMemo) -> bool {
        let step = &self.pattern.steps[position];
        if !step.is_typed() {
            return true;
        }
        let Ok((node, can_swap)) = shape(self.graph, step, id) else { return false };
        let key = (position, self.graph.index(node));
        if let Some(&known) = memo.get(&key) {
            return known;
        }
        let fits = [Some(0), can_swap.then_some(step.swap)].into_iter().flatten().any(|swaps| {
            (step.position.fields.is_empty() || (self.fields)(position, node, swaps != 0))
                && self.misfit_child(position, id, swaps, memo).is_none()
        });
        memo.insert(key, fits);
        fits
    }

    fn misfit_child(
        &self,
        position: usize,
        id: I::Id,
        swaps: u64,
        memo: &mut FitMemo,
    ) -> Option<(usize, Option<I::Id>)> {
        let children = self.pattern.children(position);
        let mut values =
            children.map(|child| (child, self.pattern.follow(self.graph, child, id, swaps)));
        values.find(|&(child, value)| !value.is_some_and(|value| self.fits(child, value, memo)))
    }

    /// Why a subpattern that does not fit fails in its written order.
    #[cold]
    fn first_misfit(&self, position: usize, id: I::Id, memo: &mut FitMemo) -> Mismatch<I::Id> {
        if let Err(reason) = shape(self.graph, &self.pattern.steps[position], id) {
            return Mismatch { position, id, reason };
        }
        match self.misfit_child(position, id, 0, memo) {
            Some((child, Some(value))) => self.first_misfit(child, value, memo),
            Some((child, None)) => Mismatch { position: child, id, reason: Reason::ListTooShort },
            None => Mismatch { position, id, reason: Reason::Fields },
        }
    }
}
