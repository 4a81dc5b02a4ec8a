//! Loop depths, and the nodes that a fold could take into a deeper loop.

use super::{Facts, Place, flag};

impl Facts {
    #[inline]
    pub fn loop_depth(&self, place: Place) -> u32 {
        self.loop_depths.get(place as usize).copied().unwrap_or(0)
    }

    #[inline]
    pub fn has_loops(&self) -> bool {
        !self.loop_depths.is_empty()
    }

    /// Lets every fold ignore the loops again.
    pub fn forget_loops(&mut self) {
        self.loop_depths.clear();
    }

    /// Only a node with a deeper user, directly or through pure nodes, needs a closer look.
    #[cold]
    pub(super) fn find_loops(&mut self, is_rewriting: bool) {
        let ends = self.outline.loops.iter().map(|it| it.0).chain([self.scheduled as usize]);
        for (end, depth) in
            ends.zip([0].into_iter().chain(self.outline.loops.iter().map(|it| it.1)))
        {
            self.loop_depths.resize(end, depth);
        }
        let mut deepest = self.loop_depths.clone();
        for place in (0..self.scheduled).rev() {
            let (record, reach) = (*self.at(place), deepest[place as usize]);
            // A rewrite can give any node a deeper user.
            if is_rewriting || reach > self.loop_depth(place) {
                self.at_mut(place).flags |= u32::from(!record.is(flag::SHAREABLE)) * flag::CONFINED;
            }
            if record.is(flag::LIVE) {
                let inputs = self.inputs(place).map(|def| self.place(def) as usize);
                inputs.for_each(|input| deepest[input] = deepest[input].max(reach));
            }
        }
    }
}
