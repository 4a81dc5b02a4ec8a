//! Holes, data keys and copies reach a node through whatever wraps it.

use std::any::Any;
use std::collections::HashSet;

use match_runtime::__private::{DataKey, holes, same_data};
use match_runtime::{Node, NodeClass, NodeType, matchable_node};

use super::{Id, edges};

type Optional = Vec<Option<Id>>;

#[derive(Clone, Debug, PartialEq)]
struct Float(f64);

#[derive(Clone, PartialEq, Eq)]
struct Width(u8);

#[derive(Clone)]
struct Secret;

#[matchable_node(id = Id)]
enum Op<'a> {
    #[node(inputs(0, 1, 2))]
    Clip(Option<Id>, Optional, &'a [[Option<Id>; 2]]),
    Number(f64, Id),
    Wrapped(Float, Width),
    Call(&'a str, &'a [f32]),
    Hidden(Secret),
}

#[matchable_node(id = Id)]
enum Bounded<'a, 'b: 'a> {
    Pair(&'a &'b str, u8),
}

#[matchable_node(inputs(bounds))]
struct PadNode {
    bounds: [Option<Id>; 2],
    value: i8,
}

#[matchable_node(id = Id, transparent)]
enum Either<'a> {
    Op(Op<'a>),
    Pad(PadNode),
}

mod foreign {
    pub enum Op {
        Slice(Vec<Option<super::Id>>, u8),
    }
}

#[matchable_node(id = Id, remote = foreign::Op)]
enum Remote {
    Slice(Vec<Option<Id>>, u8),
}

/// Forwards only the documented methods.
struct ByHand<'a>(&'a dyn Node<Id>);

impl Node<Id> for ByHand<'_> {
    fn class(&self) -> &'static NodeClass {
        self.0.class()
    }
    fn edge(&self, slot: usize, index: usize) -> Option<Id> {
        self.0.edge(slot, index)
    }
    fn for_each_edge(&self, visit: &mut dyn FnMut(usize, Id)) {
        self.0.for_each_edge(visit);
    }
    fn copy_to(&self, slot: &mut dyn Any) {
        self.0.copy_to(slot);
    }
}

fn holes_in(node: &dyn Node<Id>, slot: usize) -> Vec<u32> {
    holes(&ByHand(node), slot)
}

#[test]
fn holes_keep_their_places_and_are_no_edges() {
    let id = Some(Id(7));
    let pairs = [[id, id], [None, id]];
    let clip = Op::Clip(None, vec![None, id, None], &pairs);
    let marks: Vec<_> = clip.class().edges().iter().map(|field| field.has_holes()).collect();
    assert_eq!(marks, [false, true, true]);
    assert_eq!((clip.edge(1, 0), edges(&clip).len()), (id, 4));
    let clip = Either::Op(clip);
    assert_eq!([0, 1, 2].map(|slot| holes_in(&clip, slot)), [vec![], vec![0, 2], vec![2]]);
    assert_eq!(holes_in(&Either::Pad(PadNode { bounds: [None, id], value: 0 }), 0), [0]);
    assert_eq!(holes_in(&Remote(&foreign::Op::Slice(vec![id, None], 1)), 0), [1]);
}

#[test]
fn data_compares_by_bits_and_edges_do_not_count() {
    let nodes = |id| {
        let ops = [
            Op::Number(0.0, id),
            Op::Number(-0.0, id),
            Op::Number(f64::NAN, id),
            Op::Wrapped(Float(0.0), Width(8)),
            Op::Wrapped(Float(-0.0), Width(8)),
            Op::Wrapped(Float(0.0), Width(16)),
            Op::Call("f", &[0.0]),
            Op::Call("f", &[-0.0]),
            Op::Call("g", &[0.0]),
        ];
        let pads = [1, 2].map(|value| Either::Pad(PadNode { bounds: [Some(id); 2], value }));
        ops.map(Either::Op).into_iter().chain(pads).collect::<Vec<_>>()
    };
    let (first, second) = (nodes(Id(1)), nodes(Id(2)));
    for (i, a) in first.iter().enumerate() {
        for (j, b) in second.iter().enumerate() {
            assert_eq!(same_data(a, &ByHand(b)), i == j, "{i} and {j}");
        }
    }
    let keys: HashSet<_> =
        first.iter().chain(&second).map(|node| DataKey::of(node).unwrap()).collect();
    assert_eq!(keys.len(), first.len());
}

#[test]
fn data_that_cannot_be_compared_is_never_equal() {
    // The edges of a list of lists do not tell its shape.
    for node in
        [Op::Clip(None, vec![], &[]), Op::Hidden(Secret), Op::Wrapped(Float(f64::NAN), Width(8))]
    {
        assert!(!same_data(&node, &node));
    }
}

#[test]
fn a_variant_is_copied_directly_and_through_a_wrapper() {
    let number = Op::Number(1.5, Id(3));
    assert_eq!(NumberNode::view(&number, false).unwrap().0, 1.5);
    assert_eq!(NumberNode::view(&ByHand(&number), false).unwrap().1, Id(3));
    assert!(WrappedNode::view(&number, false).is_none());
    assert!(SliceNode::view(&number, false).is_none());
    assert_eq!(SliceNode::view(&Remote(&foreign::Op::Slice(vec![], 4)), false).unwrap().1, 4);
    assert_eq!(PairNode::view(&Bounded::Pair(&"", 2), false).unwrap().1, 2);
}
