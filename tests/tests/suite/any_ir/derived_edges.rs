//! Ids inside the user's own structs and enums.

use std::error::Error;

use match_runtime::__private::{holes, same_data};
use match_runtime::{
    Backend, Edges, FieldKind, Ir, Node, Replacement, Rewritable, Schedule, match_backend,
    match_rule, matchable_node,
};

#[derive(Debug, PartialEq, Edges)]
#[edges(id = usize)]
struct Use(usize);

#[derive(Debug, PartialEq, Edges)]
#[edges(id = usize)]
enum Argument {
    Value(#[edges] Use),
    Immediate(i64),
}

#[derive(Debug, PartialEq, Edges)]
#[edges(id = usize)]
struct Target {
    #[edges(data)]
    block: usize,
    guard: Option<usize>,
    #[edges]
    arguments: Vec<Argument>,
}

#[matchable_node(id = usize)]
#[derive(Debug, PartialEq)]
enum Op {
    Input,
    Copy(usize),
    #[node(inputs(0), terminator)]
    Switch(Vec<Target>),
}

#[matchable_node(id = usize, inputs(0))]
struct KeepNode(Use);

#[matchable_node(id = usize, inputs(0))]
struct PassNode(Argument);

struct Function(Vec<Option<Op>>);

impl Ir for Function {
    type Id = usize;
    type Node<'a> = &'a Op;

    fn index(&self, id: usize) -> usize {
        id
    }

    fn node(&self, id: usize) -> Option<&Op> {
        self.0.get(id)?.as_ref()
    }

    fn schedule(&self, schedule: &mut Schedule<usize>) {
        schedule.nodes((0..self.0.len()).filter(|&id| self.0[id].is_some()));
    }
}

impl Rewritable for Function {
    type NewNode = Op;

    fn next_id(&self, staged: &[Op]) -> usize {
        self.0.len() + staged.len()
    }

    fn insert(&mut self, _: Op, _: usize) -> Result<(), Box<dyn Error + Send + Sync>> {
        Err("no rule here adds a node".into())
    }

    fn replace(&mut self, change: &Replacement<usize>) -> Result<(), Box<dyn Error + Send + Sync>> {
        for &user in change.users() {
            change.map_edges(self.0[user].as_mut().unwrap());
        }
        Ok(())
    }

    fn remove(&mut self, node: usize) {
        self.0[node] = None;
    }
}

struct Forward;

#[match_backend(rewrites)]
impl Backend for Forward {
    type Ir = Function;
    type Value = usize;
}

#[match_rule("(Copy x)")]
fn forward(_: &mut Forward, x: usize) -> usize {
    x
}

fn switch(value: usize) -> Op {
    let arguments = vec![Argument::Immediate(1), Argument::Value(Use(value))];
    let first = Target { block: 1, guard: None, arguments };
    Op::Switch(vec![first, Target { block: 1, guard: Some(value), arguments: vec![] }])
}

#[test]
fn rewriting_reaches_nested_ids_and_leaves_data_alone() {
    let mut function = Function(vec![Some(Op::Input), Some(Op::Copy(0)), Some(switch(1))]);
    Forward::rules().unwrap().rewrite(&mut function, &mut Forward).unwrap();
    assert_eq!(function.0, [Some(Op::Input), None, Some(switch(0))]);
}

#[test]
fn a_type_is_one_input_an_optional_one_or_a_list_with_holes() {
    let kinds = [
        <Use as Edges<usize>>::KIND,
        <Argument as Edges<usize>>::KIND,
        <Target as Edges<usize>>::KIND,
    ];
    assert_eq!(kinds, [FieldKind::Input, FieldKind::OptionalInput, FieldKind::InputList]);
    assert_eq!((holes(&switch(7), 0), switch(7).edge(0, 1)), (vec![0, 1], Some(7)));
}

#[test]
fn data_among_the_edges_keeps_nodes_apart() {
    assert!(same_data(&KeepNode(Use(1)), &KeepNode(Use(2))));
    assert!(!same_data(&PassNode(Argument::Immediate(1)), &PassNode(Argument::Immediate(2))));
}
