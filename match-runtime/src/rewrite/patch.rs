//! Where a rewrite's method stages its new nodes.

use std::fmt;

use rustc_hash::FxHashMap;

use super::intern::{Here, Interner, Key};
use super::rewritable::Rewritable;
use crate::backend::{Call, Missing};
use crate::facts::flag;
use crate::node::Node;

/// What lies behind a [`Patch`].
pub(super) struct Stage<NewNode, Id> {
    pub nodes: Vec<NewNode>,
    pub interner: Interner<Id>,
    /// Those of the nodes that were interned.
    interned: FxHashMap<Key<Id>, Id>,
    /// False while a method is called again, because it overwrote a value after sharing one.
    pub may_share: bool,
    pub has_shared: bool,
    /// Why `build!` could not make a node.
    pub fault: Option<String>,
}

impl<NewNode, Id: Copy + Eq> Stage<NewNode, Id> {
    pub fn new() -> Self {
        let (nodes, interned, has_shared, fault) = Default::default();
        Self { nodes, interner: Interner::new(), interned, may_share: true, has_shared, fault }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.has_shared = false;
        self.forget_interned();
    }

    #[inline]
    fn forget_interned(&mut self) {
        if !self.interned.is_empty() {
            crate::select::empty(&mut self.interned);
        }
    }
}

/// Where a rewrite's method adds nodes. Take it as `patch: &mut Patch<Graph>`.
///
/// The nodes reach the graph only after the method has returned, so a method that fails leaves
/// the graph as it was. [`build!`](crate::build) interns several at once.
pub struct Patch<'a, I: Rewritable> {
    here: Here<'a, I>,
    stage: &'a mut Stage<I::NewNode, I::Id>,
}

impl<I: Rewritable> Patch<'_, I> {
    /// Stages a node, and returns the id that it will have.
    #[inline]
    pub fn add(&mut self, node: impl Into<I::NewNode>) -> I::Id {
        // It may be a write, between two nodes that read what it overwrites.
        if self.here.facts.has_overwrites {
            self.stage.forget_interned();
        }
        self.push(node.into())
    }

    /// Returns an equal pure node that is available here, or else stages this one.
    ///
    /// Available are the nodes before the root in its block and region, and those that this patch
    /// has interned. Floats compare by their bits, and the inputs of a commutative node in either
    /// order. A phi, and a node with regions or with data that cannot be compared, is always new.
    ///
    /// A value that is overwritten in place is never shared. If the patch shares a node and also
    /// stages one that overwrites, it is dropped, and the method is called again with nothing shared.
    pub fn intern(&mut self, node: impl Node<I::Id> + Into<I::NewNode>) -> I::Id {
        let Self { here, stage } = self;
        let may_share = stage.may_share && !here.facts.at(here.root).is(flag::OVERWRITTEN);
        let Some(key) = may_share.then(|| stage.interner.key(here, &node)).flatten() else {
            return self.add(node);
        };
        let staged = stage.interned.get(&key).copied();
        if let Some(id) = staged.or_else(|| stage.interner.find(here, node.class(), &key)) {
            stage.has_shared = true;
            return id;
        }
        let id = self.push(node.into());
        self.stage.interned.insert(key, id);
        id
    }

    #[inline]
    fn push(&mut self, node: I::NewNode) -> I::Id {
        let id = self.here.graph.next_id(&self.stage.nodes);
        self.stage.nodes.push(node);
        id
    }

    /// Makes the rewrite fail, and gives an id for the method to go on with.
    #[cold]
    pub(super) fn fail(&mut self, cause: String) -> I::Id {
        self.stage.fault.get_or_insert(cause);
        self.here.facts.id(self.here.root)
    }
}

impl<I: Rewritable> fmt::Debug for Patch<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Patch of {} nodes", self.stage.nodes.len())
    }
}

#[doc(hidden)]
#[inline]
pub fn patch<'a, I: Rewritable, V>(
    call: &'a mut Call<'_, '_, I, V>,
) -> Result<Patch<'a, I>, Missing> {
    let (stage, order) = call.patch.as_mut().ok_or(Missing)?;
    let here = Here { graph: call.site.graph, facts: call.facts, order, root: call.site.slots[0] };
    Ok(Patch { here, stage: stage.downcast_mut().ok_or(Missing)? })
}
