//! The trait that makes a graph matchable.

use std::fmt::Debug;

use crate::node::{Effect, Node, NodeType, Tag};

/// A graph that rules can match. Three methods are required.
///
/// An id names a value or a node: a block parameter, a node together with its first result, or a
/// further result of a node. Use counts and the order of effects are computed from the
/// [`Schedule`], so the IR need not keep them.
pub trait Ir {
    /// The type of the ids in the nodes' edge fields.
    type Id: Copy + Eq + Debug + Send + Sync + 'static;

    /// What [`Ir::node`] returns: a reference to a node, or a matchable enum built on the spot.
    /// Node types that are structs must be returned by reference.
    type Node<'a>: Node<Self::Id> + 'a
    where
        Self: 'a;

    /// A number that no other node or block parameter has. Memory grows with the largest.
    ///
    /// For a further result, any number will do.
    fn index(&self, id: Self::Id) -> usize;

    /// The node that `id` names, or `None` for a parameter, a further result or an unknown id.
    fn node(&self, id: Self::Id) -> Option<Self::Node<'_>>;

    /// Lists the graph in program order, with every definition before its uses. Only a phi's
    /// edges and `late` ones may lead forwards.
    fn schedule(&self, schedule: &mut Schedule<Self::Id>);

    /// For a result other than a node's first: the node, and the number of the result.
    #[inline]
    fn result_of(&self, _id: Self::Id) -> Option<(Self::Id, usize)> {
        None
    }

    /// Raises the effect of one node above its class's, as for a volatile load.
    #[inline]
    fn effect(&self, _node: Self::Id) -> Effect {
        Effect::Pure
    }

    /// The alias classes that a read or write touches, as bits. A read may move past a write that
    /// shares none with it.
    ///
    /// A read that may trap must keep the default, all ones, since the trap would show the order.
    /// It then passes no write at all.
    #[inline]
    fn domains(&self, _node: Self::Id) -> u64 {
        u64::MAX
    }

    /// The number of the block from which a phi gets the incoming value at `index` of its edges.
    #[inline]
    fn predecessor(&self, _phi: Self::Id, _index: usize) -> Option<usize> {
        None
    }

    /// The id that an edge to `id` really means, in an IR with value aliases.
    #[inline]
    fn resolve(&self, id: Self::Id) -> Self::Id {
        id
    }

    /// Whether a name that a pattern repeats may stand for both values. A [tree](crate::tree)
    /// compares pure subtrees by structure.
    #[inline]
    fn is_same(&self, a: Self::Id, b: Self::Id) -> bool {
        a == b
    }

    /// The node that `id` names, through any alias, if it is a `T`.
    #[inline]
    fn get<T: NodeType>(&self, id: Self::Id) -> Option<T::Ref<'_>> {
        T::view(&self.node(self.resolve(id))?, false)
    }

    /// The tag of the node that `id` names, or [`Tag::NONE`]. The matcher does not call it.
    #[inline]
    fn tag(&self, id: Self::Id) -> Tag {
        self.node(id).map_or(Tag::NONE, |node| Tag::new(node.class(), node.has_mirror()))
    }

    /// The resolved [`Node::edge`] of the node `id`, with its tag. The matcher does not call it.
    ///
    /// If there is no such node or edge, it gives [`Tag::NONE`] and any id that this method takes.
    #[inline]
    fn tagged_edge(&self, id: Self::Id, slot: usize, index: usize) -> (Self::Id, Tag) {
        let input = self.node(id).and_then(|node| node.edge(slot, index));
        input.map(|input| self.resolve(input)).map_or((id, Tag::NONE), |id| (id, self.tag(id)))
    }
}

/// A line of a schedule that is no node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    /// With their number.
    Parameters(usize),
    Block(usize),
    /// With the place of its owner, once that is known.
    BeginRegion(u32),
    /// With the range of its results in `Schedule::outputs`.
    EndRegion(u32, u32),
    /// Lowering adds this before each phi.
    Phi,
    /// Lowering adds this, with an index into `Facts::phi_edges`.
    PhiMoves(usize),
}

impl Mark {
    /// Whether no effect moves past it.
    pub fn is_border(self) -> bool {
        matches!(self, Self::Block(_) | Self::BeginRegion(_) | Self::EndRegion(..))
    }
}

/// The part of a schedule that names no id.
#[derive(Debug, Default)]
pub(crate) struct Outline {
    /// Each mark with the place that follows it.
    pub marks: Vec<(usize, Mark)>,
    pub has_regions: bool,
    /// Each loop depth with the place from which it holds.
    pub loops: Vec<(usize, u32)>,
}

/// The program order of a graph, which [`Ir::schedule`] fills in.
///
/// A graph of one block needs only [`Schedule::nodes`] and [`Schedule::outputs`].
#[derive(Debug)]
pub struct Schedule<Id> {
    /// Parameters and nodes. An index into it is called a *place*.
    pub(crate) order: Vec<Id>,
    pub(crate) outline: Outline,
    /// The results of each region, then those of the graph from `own_outputs` on.
    pub(crate) outputs: Vec<Id>,
    pub(crate) own_outputs: usize,
    /// The outputs of the graph and of the open regions, and for each region where its own start
    /// and the loop depth around it.
    pending: (Vec<Id>, Vec<(usize, u32)>),
    pub(crate) orderings: Vec<(Id, Id)>,
    pub(crate) overwritten: Vec<Id>,
    pub(crate) wants_loop_depths: bool,
}

impl<Id> Schedule<Id> {
    /// Starts a block. `number` is yours, and is handed to the backend's `begin_block`.
    #[inline]
    pub fn block(&mut self, number: usize) {
        self.outline.marks.push((self.order.len(), Mark::Block(number)));
    }

    /// Says in how many loops the nodes from here on lie, until the next call or the end of the
    /// region. It starts at 0, and counts only under [`with_loop_depths`](crate::RuleSet::with_loop_depths).
    pub fn loop_depth(&mut self, depth: u32) {
        if depth != self.current_depth() {
            self.outline.loops.push((self.order.len(), depth));
        }
    }

    /// Whether loop depths count in this call, for an IR that must first work them out.
    pub fn wants_loop_depths(&self) -> bool {
        self.wants_loop_depths
    }

    fn current_depth(&self) -> u32 {
        self.outline.loops.last().map_or(0, |&(_, depth)| depth)
    }

    /// Appends values that no node computes. The backend supplies them.
    pub fn parameters(&mut self, ids: impl IntoIterator<Item = Id>) {
        let start = self.order.len();
        self.order.extend(ids);
        if self.order.len() > start {
            self.outline.marks.push((start, Mark::Parameters(self.order.len() - start)));
        }
    }

    /// Appends nodes to the current block.
    pub fn nodes(&mut self, ids: impl IntoIterator<Item = Id>) {
        self.order.extend(ids);
    }

    /// Appends results of the graph, or of the region that is open: values that are needed
    /// although no node uses them.
    pub fn outputs(&mut self, ids: impl IntoIterator<Item = Id>) {
        self.pending.0.extend(ids);
    }

    /// Starts a nested region. A node's regions come right before it, and go with it if it is
    /// unused. No match crosses the border of a region.
    pub fn begin_region(&mut self) {
        self.outline.has_regions = true;
        self.pending.1.push((self.pending.0.len(), self.current_depth()));
        self.outline.marks.push((self.order.len(), Mark::BeginRegion(0)));
    }

    /// Ends the innermost region. The block that it interrupted goes on.
    pub fn end_region(&mut self) {
        self.outline.has_regions = true;
        let (first, (start, depth)) =
            (self.outputs.len(), self.pending.1.pop().unwrap_or_default());
        self.loop_depth(depth);
        self.outputs.extend(self.pending.0.drain(start..));
        self.outline
            .marks
            .push((self.order.len(), Mark::EndRegion(first as u32, self.outputs.len() as u32)));
    }

    /// Keeps the node `first` before the later node `second`, although no data flows between them.
    pub fn order(&mut self, first: Id, second: Id) {
        self.orderings.push((first, second));
    }

    /// Says that `value` is overwritten in place, so that its users count as reads.
    /// Inputs that a class declares `in_place` are found without this.
    pub fn overwritten(&mut self, value: Id) {
        self.overwritten.push(value);
    }

    pub(crate) fn new() -> Self {
        Self {
            order: Vec::new(),
            outline: Outline::default(),
            outputs: Vec::new(),
            own_outputs: 0,
            pending: (Vec::new(), Vec::new()),
            orderings: Vec::new(),
            overwritten: Vec::new(),
            wants_loop_depths: false,
        }
    }

    /// Replaces the contents with the schedule of `graph`, keeping the buffers.
    pub(crate) fn refill(&mut self, graph: &impl Ir<Id = Id>) {
        self.order.clear();
        self.outline.marks.clear();
        self.outline.loops.clear();
        self.outputs.clear();
        self.orderings.clear();
        self.overwritten.clear();
        self.outline.has_regions = false;
        graph.schedule(self);
        self.own_outputs = self.outputs.len();
        self.outputs.append(&mut self.pending.0);
        self.pending.1.clear();
    }
}
