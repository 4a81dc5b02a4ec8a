//! `cfg` and `cfg_attr` inside a declaration mean what they mean in plain Rust.

use match_runtime::{Effect, Node, NodeType, matchable_node, node_group};

use super::{Id, edges};

#[matchable_node(id = Id)]
enum Op {
    #[cfg_attr(test, node(commutative), cfg_attr(not(test), node(writes)), node(shareable))]
    #[cfg_attr(not(test), cfg(not(test)))]
    Add(Id, Id),
    #[cfg_attr(test, cfg_attr(test, doc = "Absent.", cfg(not(test))))]
    Absent(Missing),
    #[cfg(not(test))]
    Load(Id),
    #[cfg(test)]
    #[cfg_attr(test, node(reads))]
    Load(#[cfg(not(test))] Missing, Id, #[cfg(test)] Id),
}

#[matchable_node(id = Id, transparent)]
enum Either {
    Op(Op),
    #[cfg_attr(test, cfg(not(test)))]
    Absent(Missing),
}

#[node_group]
enum Some {
    Add,
    #[cfg_attr(test, cfg_attr(test, cfg(not(test))))]
    Absent,
    #[cfg_attr(not(test), cfg(not(test)))]
    Load,
}

#[node_group]
enum Empty {
    #[cfg(not(test))]
    Absent,
}

#[test]
fn only_the_options_that_hold_apply() {
    let add = Op::Add(Id(0), Id(1)).class();
    assert_eq!(
        (add.is_commutative(), add.is_shareable(), add.effect()),
        (true, true, Effect::Pure)
    );
    let load = Either::Op(Op::Load(Id(4), Id(5)));
    assert_eq!((load.class().effect(), edges(&load)), (Effect::Reads, vec![(0, 4), (1, 5)]));
}

#[test]
fn a_group_has_only_the_members_that_exist() {
    let names: Vec<_> = SomeNode::classes().iter().map(|class| class.name()).collect();
    assert_eq!(names, ["Add", "Load"]);
    assert!(EmptyNode::classes().is_empty());
}
