//! Matching alone: the variants of the rules that match at a node and whose guards pass.

use std::cell::Cell;
use std::ops::ControlFlow;

use super::subject::{Direct, Subject};
use super::{FitMemo, Match, Matcher, Orders, SLOTS};
use crate::backend::{Backend, IdOf, Site, Verdict};
use crate::registry::CompiledFor;
use crate::rule::{Goal, MAX_ROOTS, Rule};

thread_local! {
    /// Kept so that a warm query allocates nothing.
    static MEMO: Cell<FitMemo> = Cell::default();
}

pub(crate) struct Query<'a, 'g, B: Backend + ?Sized> {
    pub rules: &'static CompiledFor<B>,
    pub graph: &'g B::Ir,
    pub backend: &'a B,
}

impl<'g, B: Backend + ?Sized + 'g> Query<'_, 'g, B> {
    /// Calls `visit` with each match at `node`, the best first.
    pub fn each_match<T>(
        &self,
        node: IdOf<B>,
        visit: impl FnMut(Match<'g, B::Ir>) -> ControlFlow<T>,
    ) -> Option<T> {
        let mut memo = MEMO.try_with(Cell::take).unwrap_or_default();
        let found = self.search(crate::Ir::resolve(self.graph, node), &mut memo, visit);
        MEMO.try_with(|kept| kept.set(memo)).ok();
        found.break_value()
    }

    fn search<T>(
        &self,
        root: IdOf<B>,
        memo: &mut FitMemo,
        mut visit: impl FnMut(Match<'g, B::Ir>) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let (graph, index) = (self.graph, &self.rules.index);
        let fields = |rule: &Rule, address: usize, node, is_swapped| {
            self.rules.body::<B>(rule).fields(graph, address, node, is_swapped)
        };
        let probe = |id| {
            let (class, inputs) = Direct(graph, fields).outline(id);
            (if class < index.classes { 2 * class as usize } else { 0 }, inputs)
        };
        let (mut candidates, mut slots) =
            (index.candidates(index.list(Goal::VALUE, probe(root).0), root, probe), [root; SLOTS]);
        while let Some(variant) =
            candidates.next(index, root, probe).map(|number| index.variant(number))
        {
            let (rule, mut orders) = (variant.rule, Orders::new(variant));
            let matcher = Matcher { subject: Direct(graph, fields), rule };
            while let Some(swaps) = orders.next(&matcher, &mut slots, memo) {
                if (rule.is_conversion() && !rule.matches_any_node())
                    || rule.has_partners()
                    || matcher.bind(variant.tests, swaps, &mut slots, drop).is_err()
                {
                    continue;
                }
                let site = Site::of_ids(graph, rule, swaps, &slots);
                let verdict = self.rules.body::<B>(rule).guard(self.backend, &site, []);
                if !matches!(verdict, Ok(Verdict::Fail) | Err(_)) {
                    visit(Match {
                        graph,
                        rule,
                        root,
                        swaps,
                        emitted_at: root,
                        partners: [root; MAX_ROOTS - 1],
                    })?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}
