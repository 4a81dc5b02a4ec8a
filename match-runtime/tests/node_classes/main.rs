//! What `#[matchable_node]` records about a type.

mod configured;
mod lints;
mod queries;

use match_runtime::{
    Access, Edges, Effect, FieldKind, GraphId, Mirror, Node, NodeType, matchable_node, node_group,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Id(u32);
impl GraphId for Id {}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Less(bool);
impl Mirror for Less {
    fn mirror(&self) -> Option<Self> {
        Some(Self(!self.0))
    }
}

struct Target(Vec<Id>);
impl Edges<Id> for Target {
    fn for_each(&self, visit: &mut dyn FnMut(Id)) {
        self.0.iter().copied().for_each(visit);
    }
    fn for_each_mut(&mut self, visit: &mut dyn FnMut(&mut Id)) {
        self.0.iter_mut().for_each(visit);
    }
}

#[matchable_node(inputs(y, x), mirror = cond)]
struct CmpNode {
    cond: Less,
    x: Id,
    y: Id,
}

#[matchable_node(inputs(index, targets), edges(state), terminator, name = Table)]
struct Switch {
    state: Option<Id>,
    index: Id,
    targets: Vec<Target>,
}

#[matchable_node(shareable)]
struct ConstNode(i64);

#[matchable_node(id = Id)]
#[derive(Debug)]
enum Op<'a> {
    #[node(commutative)]
    Add(u8, Id, Id),
    #[node(in_place(buffer), results = many)]
    Call { name: &'a str, buffer: Id, args: &'a [Id] },
    #[cfg(any())]
    Absent(Missing),
}

#[matchable_node(transparent, id = Id)]
enum Wrapped {
    Const(ConstNode),
}

#[node_group]
#[derive(Debug, PartialEq)]
enum Leaf {
    Const,
    Sum(AddNode),
}

fn edges(node: &impl Node<Id>) -> Vec<(usize, u32)> {
    let mut edges = Vec::new();
    node.for_each_edge(&mut |slot, id| edges.push((slot, id.0)));
    edges
}

#[test]
fn slots_follow_the_inputs_list_and_fields_the_declaration() {
    let node = CmpNode { cond: Less(true), x: Id(1), y: Id(2) };
    let fields: Vec<_> = node.class().fields().iter().map(|f| (f.name(), f.slot())).collect();
    assert_eq!(fields, [("cond", None), ("x", Some(1)), ("y", Some(0))]);
    assert_eq!(edges(&node), [(0, 2), (1, 1)]);
    assert!(node.has_mirror());
}

#[test]
fn nested_lists_and_unmatched_edges_are_edges() {
    let targets = vec![Target(vec![Id(2)]), Target(vec![]), Target(vec![Id(3), Id(4)])];
    let node = Switch { state: Some(Id(9)), index: Id(1), targets };
    assert_eq!(edges(&node), [(0, 1), (1, 2), (1, 3), (1, 4), (2, 9)]);
    assert_eq!([node.edge(1, 2), node.edge(1, 3)], [Some(Id(4)), None]);
    let class = TableNode::classes()[0];
    let kinds: Vec<_> = class.edges().iter().map(|field| field.kind()).collect();
    assert_eq!(kinds, [FieldKind::Input, FieldKind::InputList, FieldKind::OptionalInput]);
    assert_eq!((class.name(), class.effect(), class.results()), ("Table", Effect::Writes, Some(0)));
}

#[test]
fn variants_take_their_id_fields_as_inputs() {
    let call = Op::Call { name: "f", buffer: Id(1), args: &[Id(2), Id(3)] };
    assert_eq!(edges(&call), [(0, 1), (1, 2), (1, 3)]);
    assert_eq!(call.class().inputs()[0].access(), Access::InPlace);
    assert_eq!(edges(&Op::Add(8, Id(5), Id(6))), [(0, 5), (1, 6)]);
}

#[test]
fn a_group_lists_its_members() {
    let constant = Wrapped::Const(ConstNode(1));
    assert_eq!(LeafNode::classes(), [constant.class(), Op::Add(8, Id(0), Id(0)).class()]);
}

#[matchable_node(id = Id)]
enum Ssa {
    #[node(phi)]
    Phi(Vec<Id>),
    #[node(writes, edges(state), late(state), ordering(memory))]
    Store { memory: Id, state: Option<Id>, address: Id },
    #[node(associative)]
    Concat(Id, Id),
}

#[test]
fn late_and_ordering_edges_follow_the_inputs() {
    let store = Ssa::Store { memory: Id(1), state: Some(Id(2)), address: Id(3) };
    assert_eq!(edges(&store), [(0, 3), (1, 2), (2, 1)]);
    let marks: Vec<_> =
        store.class().edges().iter().map(|f| (f.is_late(), f.is_ordering())).collect();
    assert_eq!(marks, [(false, false), (true, false), (false, true)]);
    assert_eq!(store.class().inputs().len(), 1);
}

#[test]
fn phis_and_associative_nodes_say_so() {
    let flags = |node: Ssa| (node.class().is_phi(), node.class().is_associative());
    assert_eq!(flags(Ssa::Phi(vec![])), (true, false));
    assert_eq!(flags(Ssa::Concat(Id(0), Id(1))), (false, true));
}
