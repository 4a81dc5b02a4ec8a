//! A match together with the matches that build its operands.

use std::cmp::Reverse;
use std::fmt;
use std::rc::Rc;

use match_tests::toy::Id;

use super::matcher::{Binding, Bound};
use crate::program::{Edge, Program};
use crate::rules::spec::{Kind, Type};

#[derive(Clone)]
pub struct Tree {
    pub binding: Rc<Binding>,
    /// One for each input that is no plain value.
    pub operands: Vec<Tree>,
}

/// One place where a tree computes a node.
#[derive(Clone, Debug)]
pub struct Computation {
    pub place: usize,
    /// The edges that this one computation serves. The outermost root has none.
    pub edges: Vec<Edge>,
    pub can_copy: bool,
}

impl Tree {
    /// In the order in which the methods are called.
    pub fn bindings(&self) -> Vec<Rc<Binding>> {
        self.operands.iter().flat_map(Self::bindings).chain([self.binding.clone()]).collect()
    }

    pub fn cost(&self) -> u64 {
        self.binding.cost() + self.operands.iter().map(Self::cost).sum::<u64>()
    }

    pub fn size(&self) -> usize {
        self.binding.covered().count() + self.operands.iter().map(Self::size).sum::<usize>()
    }

    /// Greater is better.
    pub fn preference(&self) -> (i32, usize, usize, Reverse<usize>) {
        let (spec, looks) = (self.binding.spec, self.binding.looked_at().count());
        (spec.priority, self.size(), looks, Reverse(spec.number))
    }

    /// The values that must be lowered before it.
    pub fn values(&self, program: &Program) -> Vec<Id> {
        let inputs = self.bindings().into_iter().flat_map(|binding| binding.inputs(program));
        inputs.filter(|input| input.ty == Type::Value).map(|input| input.id).collect()
    }

    pub fn coverings(&self, program: &Program) -> Vec<Computation> {
        let mut coverings = Vec::new();
        self.collect(program, &[], &mut coverings);
        coverings
    }

    fn collect(&self, program: &Program, reached_by: &[Edge], coverings: &mut Vec<Computation>) {
        let binding = &self.binding;
        let or_outer =
            |edges: Vec<Edge>| if edges.is_empty() { reached_by.to_vec() } else { edges };
        for bound in binding.covered() {
            let place = bound.id.place;
            let may_copy = binding.spec.duplicate || program.node(place).kind == Kind::Const;
            coverings.push(Computation {
                place,
                edges: or_outer(binding.namesakes(bound).filter_map(|other| other.edge).collect()),
                can_copy: may_copy
                    && !program.has_effect(place)
                    && !program.is_overwritten(Id::at(place)),
            });
        }
        let inputs = binding.inputs(program).into_iter().filter(|input| input.ty != Type::Value);
        for (input, operand) in inputs.zip(&self.operands) {
            // A node that is only looked at stays, so an edge from it absorbs nothing.
            let stays = |&(user, ..): &Edge| {
                let is_user = |bound: &Bound| bound.id.place == user;
                binding.looked_at().any(is_user) && !binding.covered().any(is_user)
            };
            let edges = or_outer(input.edges).into_iter().filter(|edge| !stays(edge));
            operand.collect(program, &Vec::from_iter(edges), coverings);
        }
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ids: Vec<_> = self.binding.bounds.iter().map(|bound| bound.id).collect();
        write!(f, "rule_{} on {ids:?} with {:?}", self.binding.spec.number, self.operands)
    }
}
