//! The static description of a node type.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU32, Ordering};

/// What a node does besides computing its results. Later variants are stronger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Effect {
    /// Nothing. It may move anywhere, and is dropped when unused.
    #[default]
    Pure,
    /// It observes state. It may move past pure nodes and other reads.
    Reads,
    /// It changes state, traps, calls or branches. Nothing that reads or writes moves past it.
    Writes,
}

/// What a field of a node holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FieldKind {
    /// One edge.
    Input,
    /// One edge or none. Patterns treat it as a list.
    OptionalInput,
    /// Any number of edges.
    InputList,
    /// Nested regions.
    Region,
    /// Anything else.
    Data,
}

/// What a node does with the value on an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// It does not look at the contents (only at the shape, say).
    Ignorable,
    /// It reads the contents.
    ReadOnly,
    /// It overwrites the contents, and its result is an alias of the value.
    InPlace,
}

/// One field of a node type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    name: &'static str,
    kind: FieldKind,
    access: Access,
    slot: Option<usize>,
    is_late: bool,
    is_ordering: bool,
    has_holes: bool,
    holds_data: bool,
}

impl Field {
    #[doc(hidden)]
    pub const fn edge(name: &'static str, kind: FieldKind, access: Access, slot: usize) -> Self {
        Self { access, slot: Some(slot), ..Self::other(name, kind) }
    }

    #[doc(hidden)]
    pub const fn other(name: &'static str, kind: FieldKind) -> Self {
        let (access, slot) = (Access::ReadOnly, None);
        Self {
            name,
            kind,
            access,
            slot,
            is_late: false,
            is_ordering: false,
            has_holes: false,
            holds_data: false,
        }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn late(self) -> Self {
        Self { is_late: true, ..self }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn ordering(self) -> Self {
        Self { is_ordering: true, ..self }
    }

    #[doc(hidden)]
    #[must_use]
    pub const fn with_contents(self, has_holes: bool, holds_data: bool) -> Self {
        Self { has_holes, holds_data, ..self }
    }

    /// The field's name, or its number in a tuple.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// What the field holds.
    pub const fn kind(&self) -> FieldKind {
        self.kind
    }

    /// What the node does with the values on this field's edges.
    pub const fn access(&self) -> Access {
        self.access
    }

    /// The field's place in [`NodeClass::edges`], if it holds edges.
    pub const fn slot(&self) -> Option<usize> {
        self.slot
    }

    /// Whether its edges may name the node itself, or a later one.
    pub const fn is_late(&self) -> bool {
        self.is_late
    }

    /// Whether its edges only order nodes, and use no value.
    pub const fn is_ordering(&self) -> bool {
        self.is_ordering
    }

    /// Whether it is a list of optional ids, in which an absent one keeps its place.
    pub const fn has_holes(&self) -> bool {
        self.has_holes
    }

    #[doc(hidden)]
    pub const fn any_is_special(mut fields: &[Self]) -> bool {
        while let [field, rest @ ..] = fields {
            if field.is_late || field.is_ordering || field.has_holes {
                return true;
            }
            fields = rest;
        }
        false
    }

    /// Whether it is an edge field that holds more than ids and holes.
    pub(crate) const fn holds_data(&self) -> bool {
        self.holds_data
    }

    pub(crate) const fn is_list(&self) -> bool {
        !matches!(self.kind, FieldKind::Input)
    }
}

/// The yes-or-no options of `#[matchable_node]`.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Flags {
    pub commutative: bool,
    pub mirror: bool,
    pub shareable: bool,
    pub terminator: bool,
    /// Whether a field is written in place.
    pub in_place: bool,
    pub phi: bool,
    pub associative: bool,
    /// Whether it is a phi, or has a late or an ordering field or a list with holes.
    pub has_special_edges: bool,
}

/// The part of a class that const evaluation may read, to check patterns at compile time.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Shape {
    pub name: &'static str,
    pub module: &'static str,
    pub fields: &'static [Field],
    /// The edge fields by slot. The first `inputs` of them are matchable.
    pub edges: &'static [Field],
    pub inputs: usize,
    pub effect: Effect,
    pub results: Option<usize>,
    pub view_of: Option<usize>,
    pub flags: Flags,
    /// The classes of the same declaration: a struct's own, or those of an enum's variants.
    pub family: fn() -> &'static [&'static NodeClass],
}

impl Shape {
    pub(crate) const fn inputs(&self) -> &'static [Field] {
        self.edges.split_at(self.inputs).0
    }
}

/// The static description of a node type: its name, fields and flags.
///
/// There is one for each type, so classes compare by address.
pub struct NodeClass {
    /// Dense among the classes that some rule or tag names, and 0 for the rest.
    number: AtomicU32,
    /// Beside the number, since each node that is read needs both.
    flags: u32,
    shape: Shape,
}

impl NodeClass {
    #[doc(hidden)]
    pub const fn new(shape: Shape) -> Self {
        Self { number: AtomicU32::new(0), flags: crate::facts::class_flags(&shape), shape }
    }

    /// The name that patterns use.
    pub fn name(&self) -> &'static str {
        self.shape.name
    }

    /// The path of the module that declares the type, which tells same-named classes apart.
    pub fn module(&self) -> &'static str {
        self.shape.module
    }

    /// Every field, in the order of declaration.
    pub fn fields(&self) -> &'static [Field] {
        self.shape.fields
    }

    /// The fields that hold edges: [`NodeClass::inputs`], then those that patterns do not match.
    #[inline]
    pub fn edges(&self) -> &'static [Field] {
        self.shape.edges
    }

    /// The fields that patterns match, in pattern order.
    #[inline]
    pub fn inputs(&self) -> &'static [Field] {
        self.shape.inputs()
    }

    /// The least effect of a node of this class.
    #[inline]
    pub fn effect(&self) -> Effect {
        self.shape.effect
    }

    /// The number of results, or `None` if it differs from node to node.
    #[inline]
    pub fn results(&self) -> Option<usize> {
        self.shape.results
    }

    /// The slot of the edge whose value the result is a declared view of.
    #[inline]
    pub fn view_of(&self) -> Option<usize> {
        self.shape.view_of
    }

    /// Whether the two inputs may match in either order.
    #[inline]
    pub fn is_commutative(&self) -> bool {
        self.shape.flags.commutative
    }

    /// Whether nested nodes of this class, with equal data, may be grouped in any way.
    #[inline]
    pub fn is_associative(&self) -> bool {
        self.shape.flags.associative
    }

    /// Whether it is a phi, whose edges are its incoming values, in order.
    #[inline]
    pub fn is_phi(&self) -> bool {
        self.shape.flags.phi
    }

    /// Whether the two inputs may swap when a condition is mirrored.
    #[inline]
    pub fn is_mirrored(&self) -> bool {
        self.shape.flags.mirror
    }

    /// Whether a match may cover such a node although it has other users.
    #[inline]
    pub fn is_shareable(&self) -> bool {
        self.shape.flags.shareable
    }

    /// Whether such a node ends a block.
    #[inline]
    pub fn is_terminator(&self) -> bool {
        self.shape.flags.terminator
    }

    #[inline]
    pub(crate) fn shape(&self) -> &Shape {
        &self.shape
    }

    #[inline]
    pub(crate) fn flags(&self) -> u32 {
        self.flags
    }

    #[inline]
    pub(crate) fn number(&self) -> usize {
        self.number.load(Ordering::Relaxed) as usize
    }

    /// Numbers the class if it has no number yet.
    pub(crate) fn assign_number(&self) -> usize {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        if self.number() == 0 {
            let fresh = NEXT.fetch_add(1, Ordering::Relaxed);
            // Losing the race is fine: the winner's number stays.
            let _ = self.number.compare_exchange(0, fresh, Ordering::AcqRel, Ordering::Acquire);
        }
        self.number()
    }
}

impl PartialEq for NodeClass {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for NodeClass {}

impl Hash for NodeClass {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for NodeClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.module(), self.name())
    }
}
