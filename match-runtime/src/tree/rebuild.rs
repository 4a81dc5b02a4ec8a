//! Turns a numbered tree back into the user's enum.
//!
//! After rewriting, the nodes form a graph in a program order. A tree can say neither that a boxed
//! value is used twice, nor that an unused one is computed, nor any order but its own. For pure
//! nodes that makes no difference; for the others it is checked before anything is built.

use std::error::Error;
use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::subtrees::{Holder, Part};
use super::{Tree, TreeId, TreeType};
use crate::node::{Effect, Node};

/// How many nodes copying may add.
const MAX_COPIES: u64 = 1 << 24;

/// Why rewritten nodes do not form a tree that means the same. They can still be lowered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TreeError {
    /// This node reads or writes, but no longer has a parent.
    EffectLost(TreeId),
    /// This node reads or writes, and a second copy of it would not do the same.
    EffectRepeated(TreeId),
    /// This node reads or writes, and would change places with a write.
    EffectMoved(TreeId),
    /// Copying the subtrees that have several parents would add more than 2²⁴ nodes.
    TooLarge,
}

impl fmt::Display for TreeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (id, fate) = match self {
            Self::EffectLost(id) => (id, "drop"),
            Self::EffectRepeated(id) => (id, "repeat"),
            Self::EffectMoved(id) => (id, "reorder"),
            Self::TooLarge => {
                let fix = "hold children in an `Rc`, or lower the `Tree` as it is";
                return write!(
                    f,
                    "copying shared subtrees would add over {MAX_COPIES} nodes: {fix}"
                );
            }
        };
        write!(
            f,
            "the rewritten tree would {fate} the effect of {id:?}: guard the rule with `graph.is_pure(...)`, or lower the `Tree` as it is"
        )
    }
}

impl Error for TreeError {}

#[derive(Clone, Copy)]
enum Task {
    /// Left in a plan, it stands for a shared node that is already built.
    Visit(TreeId, Holder),
    /// With the number of its children.
    Build(TreeId, Holder, usize),
}

impl<T: TreeType> Tree<T> {
    /// The tree as your enum. A node with several parents is shared by those that hold an `Rc` or
    /// an `Arc`, and copied for the others.
    ///
    /// # Errors
    ///
    /// If a rewrite dropped, repeated or reordered a subtree that reads or writes.
    pub fn rebuild(&self) -> Result<T, TreeError> {
        self.check_reach()?;
        let plan = self.plan();
        self.check_order(&plan)?;
        let (mut parts, mut shared) = (Vec::new(), FxHashMap::default());
        for step in plan {
            let part = match step {
                Task::Build(id, holder, children) => {
                    let first = parts.len() - children;
                    let node = T::__rebuild(&self.nodes[id.0], &mut parts.drain(first..));
                    let part = node.map(|node| Part::new(node, holder));
                    shared.extend(
                        part.as_ref().and_then(Part::share).map(|part| ((id, holder), part)),
                    );
                    part
                }
                Task::Visit(id, holder) => shared[&(id, holder)].share(),
            };
            parts.push(part.expect("the plan lists each node's children, as it holds them"));
        }
        Ok(parts.pop().and_then(Part::into_inner).expect("the plan ends with the root"))
    }

    fn effect_of(&self, id: TreeId) -> Effect {
        self.nodes[id.0].class().effect()
    }

    /// Counts the copies of each node, parents first.
    fn check_reach(&self) -> Result<(), TreeError> {
        let (mut copies, mut shared) = (vec![0_u64; self.nodes.len()], FxHashSet::default());
        copies[self.root().0] = 1;
        let mut added = 0_u64;
        for id in Vec::from_iter(self.ids()).into_iter().rev() {
            let own = copies[id.0];
            if own == 0 && self.effect_of(id) != Effect::Pure {
                return Err(TreeError::EffectLost(id));
            }
            added = added.saturating_add(own.saturating_sub(1));
            T::__links(&self.nodes[id.0], &mut |child, holder| {
                let more = match holder {
                    Holder::Owned => own,
                    _ => u64::from(own > 0 && shared.insert((child, holder))),
                };
                copies[child.0] = copies[child.0].saturating_add(more);
            });
        }
        if added > MAX_COPIES { Err(TreeError::TooLarge) } else { Ok(()) }
    }

    /// The nodes of the rebuilt tree, in the order in which it runs them.
    fn plan(&self) -> Vec<Task> {
        let (mut plan, mut shared) = (Vec::new(), FxHashSet::default());
        let mut steps = vec![Task::Visit(self.root(), Holder::Owned)];
        while let Some(step) = steps.pop() {
            match step {
                Task::Visit(id, holder)
                    if holder == Holder::Owned || shared.insert((id, holder)) =>
                {
                    let first = steps.len();
                    T::__links(&self.nodes[id.0], &mut |child, holder| {
                        steps.push(Task::Visit(child, holder))
                    });
                    steps.push(Task::Build(id, holder, steps.len() - first));
                    steps[first..].reverse();
                }
                done => plan.push(done),
            }
        }
        plan
    }

    /// Each read and write must follow as many writes as it does in the program order.
    fn check_order(&self, plan: &[Task]) -> Result<(), TreeError> {
        let (mut expected, mut writes) = (vec![(0, false); self.nodes.len()], 0_usize);
        for id in self.ids() {
            expected[id.0].0 = writes;
            writes += usize::from(self.effect_of(id) == Effect::Writes);
        }
        writes = 0;
        for step in plan {
            let &Task::Build(id, ..) = step else { continue };
            let (effect, (before, was_seen)) = (self.effect_of(id), &mut expected[id.0]);
            if effect != Effect::Pure && *before != writes {
                return Err(if *was_seen {
                    TreeError::EffectRepeated(id)
                } else {
                    TreeError::EffectMoved(id)
                });
            }
            *was_seen = true;
            writes += usize::from(effect == Effect::Writes);
        }
        Ok(())
    }
}
